//! Finds the records of a file and has a reader turn them into events, in parallel.
//!
//! Records may share a line, span lines or be the items of a list. A damaged one costs only its
//! own line. The pieces come back in file order, whatever the number of threads.

use rayon::prelude::*;

use super::events::Events;
use super::json::{Json, JsonRecord};

/// The share of the input that one thread takes at a time: about 0.1 ms of work.
const PIECE_BYTES: usize = 64 << 10;
/// How many pieces are read before any is handed on, which bounds the memory that they hold.
const PIECES_AT_ONCE: usize = 64;

/// So few do not repay waking the threads.
const FEW_PIECES: usize = 3;

/// Where records come from.
#[derive(Clone, Copy)]
pub(crate) enum Records<'s, 'a> {
    /// A run of JSON objects.
    Text(&'a str),
    /// The items of a JSON list.
    List(&'s [Json<'a>]),
}

/// The events of some adjacent records.
pub(crate) struct RecordBatch<'a, T> {
    /// What the reader returned for each record, and how many of the events are that record's.
    pub records: Vec<(T, usize)>,
    pub events: Events<'a>,
}

impl<'s, 'a> Records<'s, 'a> {
    pub fn read<T: Send>(
        mut self,
        reader: impl Fn(JsonRecord<'a>, &mut Events<'a>) -> T + Sync,
    ) -> impl Iterator<Item = RecordBatch<'a, T>> {
        let batches = std::iter::from_fn(move || -> Option<Vec<_>> {
            let batch: Vec<_> = (0..PIECES_AT_ONCE).map_while(|_| self.split_off_piece()).collect();
            match batch.len() {
                0 => None,
                1..=FEW_PIECES => {
                    Some(batch.iter().map(|piece| piece.read_piece(&reader)).collect())
                }
                _ => Some(batch.par_iter().map(|piece| piece.read_piece(&reader)).collect()),
            }
        });
        batches.flatten()
    }

    /// Each record, or the text from where a damaged one starts.
    pub fn records(self) -> Box<dyn Iterator<Item = Result<JsonRecord<'a>, &'a str>> + 's>
    where
        'a: 's,
    {
        match self {
            Self::Text(text) => Box::new(Scanner { text, at: 0, damaged_until: 0, line_end: 0 }),
            Self::List(items) => Box::new(items.iter().map(|&item| match item.is_object() {
                true => Ok(JsonRecord::from(item)),
                false => Err(item.raw()),
            })),
        }
    }

    fn read_piece<T>(
        self,
        reader: impl Fn(JsonRecord<'a>, &mut Events<'a>) -> T,
    ) -> RecordBatch<'a, T> {
        let (mut records, mut events) = (Vec::new(), Events::default());
        for record in self.records() {
            let before = events.list.len();
            match record {
                Ok(record) => {
                    records.push((reader(record, &mut events), events.list.len() - before))
                }
                Err(place) => events.damaged.push(place),
            }
        }
        // A file with branches holds all its pieces at once.
        records.shrink_to_fit();
        events.list.shrink_to_fit();
        RecordBatch { records, events }
    }

    fn split_off_piece(&mut self) -> Option<Self> {
        match self {
            Self::Text("") | Self::List([]) => None,
            Self::Text(text) => {
                let piece;
                (piece, *text) = text.split_at(piece_end(text));
                Some(Self::Text(piece))
            }
            Self::List(items) => {
                let mut bytes = 0;
                let last = items.iter().position(|item| {
                    bytes += item.raw().len();
                    bytes >= PIECE_BYTES
                });
                items.split_off(..last.map_or(items.len(), |last| last + 1)).map(Self::List)
            }
        }
    }
}

/// The first line break past a piece's length that lies between `}` and `{`: no value holds one.
fn piece_end(text: &str) -> usize {
    let beyond = text.as_bytes().get(PIECE_BYTES..).unwrap_or_default();
    let mut starts = memchr::memchr_iter(b'\n', beyond).map(|at| PIECE_BYTES + at + 1);
    let between = |&at: &usize| text[at..].starts_with('{') && text[..at].trim_end().ends_with('}');
    starts.find(between).unwrap_or(text.len())
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// How far a failed parse ran. Up to there each line is tried alone, which keeps time linear.
    damaged_until: usize,
    line_end: usize,
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Result<JsonRecord<'a>, &'a str>;

    fn next(&mut self) -> Option<Self::Item> {
        // Joined files bring byte-order marks, a crash can leave zeros, and a list's lines end in commas.
        let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | ',');
        let rest = self.text[self.at..].trim_start_matches(is_padding);
        self.at = self.text.len() - rest.len();
        if self.at >= self.line_end {
            self.line_end = self.at + memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        }
        let line = &self.text[self.at..self.line_end];
        let scope = if self.at < self.damaged_until { line } else { rest };
        let mut values = serde_json::Deserializer::from_str(scope).into_iter();
        match values.next()? {
            Ok(record) => {
                self.at += values.byte_offset();
                Some(Ok(record))
            }
            Err(error) => {
                let lines = scope.split_inclusive('\n').take(error.line().saturating_sub(1));
                let reached = self.at + lines.map(str::len).sum::<usize>();
                self.damaged_until = self.damaged_until.max(reached);
                self.at = self.line_end;
                Some(Err(rest))
            }
        }
    }
}
