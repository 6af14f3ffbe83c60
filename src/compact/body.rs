//! A request's text in, its history's entries and all that stands around them out.
//!
//! Entries that the last request also had are found by comparing bytes, and are not parsed again.

use std::ops::Range;

use serde_json::value::RawValue;

use crate::api::Api;
use crate::error::{Error, Result};
use crate::formats;
use crate::transcript::Format;
use crate::transcript::json::Json;

/// The largest request that is compacted.
pub const MAX_REQUEST_BYTES: usize = 256 << 20;

/// The fields in which Google's subscription route, and its count of tokens, hold a whole request.
pub(super) const WRAPPERS: [&str; 2] = ["request", "generateContentRequest"];

/// Refuses a body that is larger.
pub(crate) fn check_size(body: &[u8]) -> Result<()> {
    let limit = MAX_REQUEST_BYTES >> 20;
    let too_large = || Error::Input(format!("the request is larger than the limit of {limit} MiB"));
    (body.len() <= MAX_REQUEST_BYTES).then_some(()).ok_or_else(too_large)
}

/// The inside of a history's list, and where each entry lies in it.
#[derive(Default)]
pub(super) struct List {
    text: String,
    places: Vec<Range<usize>>,
}

/// What stands around the list.
pub(super) struct Envelope<'a> {
    /// Up to and with its opening bracket.
    pub head: &'a str,
    /// From its closing bracket on.
    pub tail: &'a str,
}

impl List {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn raw(&self, index: usize) -> &str {
        &self.text[self.places[index].clone()]
    }

    pub fn start_of(&self, index: usize) -> Option<usize> {
        Some(self.places.get(index)?.start)
    }

    pub fn entry(&self, index: usize) -> Json<'_> {
        Json::checked(self.raw(index))
    }

    /// How many entries a history opens with that are these to the byte, and where they end.
    fn shared(&self, history: &str) -> (usize, usize) {
        let bytes = shared_len(self.text.as_bytes(), history.as_bytes());
        let same = self.places.partition_point(|place| place.end <= bytes);
        (same, same.checked_sub(1).map_or(0, |last| self.places[last].end))
    }

    /// How many of a body's entries are these to the byte, and the ones that follow.
    pub fn beyond<'a>(&self, body: &'a str) -> (usize, impl Iterator<Item = Json<'a>> + use<'a>) {
        let history = history_onwards(body).unwrap_or_default();
        let (same, end) = self.shared(history);
        (same, entries_of(&history[end..]))
    }

    /// Becomes the list of `body`, and says how many entries stayed the same to the byte. It is
    /// `None` if the body has no list of entries. After an error the list is as it was.
    pub fn read<'a>(&mut self, body: &'a str) -> Result<Option<(Envelope<'a>, usize)>> {
        let Some(start) = list_start(body)? else { return Ok(None) };
        let inside = &body[start..];
        let (same, known) = self.shared(inside);
        let (mut scanner, mut places) = (ListScanner { text: inside, at: known }, Vec::new());
        while !scanner.skips(']') {
            (same + places.len() == 0 || scanner.skips(','))
                .then_some(())
                .ok_or_else(|| not_json(body))?;
            let entry = scanner.value().ok_or_else(|| not_json(body))?;
            if !entry.starts_with('{') {
                let key = body[..start].rsplit('"').nth(1).unwrap_or_default();
                return Err(Error::Input(format!(
                    "`{key}[{}]` is not an object",
                    same + places.len()
                )));
            }
            places.push(scanner.at - entry.len()..scanner.at);
        }
        let (text, tail) = inside.split_at(scanner.at - 1);
        self.text.truncate(known);
        self.text.push_str(&text[known..]);
        self.places.truncate(same);
        self.places.append(&mut places);
        Ok(Some((Envelope { head: &body[..start], tail }, same)))
    }
}

/// A body from its history's first entry on.
pub(super) fn history_onwards(body: &str) -> Option<&str> {
    Some(&body[list_start(body).ok()??..])
}

/// The entries that a body's history opens with. The rest of it is not read.
pub(super) fn first_entries(body: &str) -> impl Iterator<Item = Json<'_>> {
    entries_of(history_onwards(body).unwrap_or_default())
}

fn entries_of(text: &str) -> impl Iterator<Item = Json<'_>> {
    let mut scanner = ListScanner { text, at: 0 };
    std::iter::from_fn(move || {
        scanner.skips(',');
        scanner.value().map(Json::checked)
    })
}

pub(super) fn not_json(body: &str) -> Error {
    match Json::parse(body) {
        Err(error) => Error::Input(format!("the request is not JSON: {error}")),
        Ok(json) => {
            let messages = Some(json.items()).filter(|all| all.iter().all(|it| it.is_object()));
            match formats::read_messages(&messages.unwrap_or_default(), Format::OpenaiResponses) {
                Err(foreign @ Error::Foreign(_)) => foreign,
                _ => Error::Input("the request must be an object with a `messages` list".into()),
            }
        }
    }
}

/// Where the first entry of the history would be. A request may be wrapped in another object.
fn list_start(body: &str) -> Result<Option<usize>> {
    check_size(body.as_bytes())?;
    let mut scanner = ListScanner { text: body, at: 0 };
    scanner.skips('{').then_some(()).ok_or_else(|| not_json(body))?;
    loop {
        let key = scanner.value().filter(|_| scanner.skips(':')).ok_or_else(|| not_json(body))?;
        let key = key.trim_matches('"');
        if Api::ALL.iter().any(|api| api.dialect().history_key() == key) {
            return match scanner.skips('[') {
                // A prompt of plain text, which has no history.
                false if key != "messages" => {
                    Json::parse(body).map(|_| None).map_err(|_| not_json(body))
                }
                false => Err(not_json(body)),
                true => Ok(Some(scanner.at)),
            };
        }
        if !(WRAPPERS.contains(&key) && scanner.skips('{')) {
            scanner.value().filter(|_| scanner.skips(',')).ok_or_else(|| not_json(body))?;
        }
    }
}

fn shared_len(old: &[u8], new: &[u8]) -> usize {
    const BLOCK: usize = 4096;
    let blocks = old.chunks(BLOCK).zip(new.chunks(BLOCK)).take_while(|(old, new)| old == new);
    let whole: usize = blocks.map(|(old, _)| old.len()).sum();
    whole + old[whole..].iter().zip(&new[whole..]).take_while(|(old, new)| old == new).count()
}

/// Steps through JSON one value at a time.
struct ListScanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> ListScanner<'a> {
    /// Passes `mark` if it comes next.
    fn skips(&mut self, mark: char) -> bool {
        let rest = self.text[self.at..].trim_ascii_start().strip_prefix(mark);
        rest.inspect(|rest| self.at = self.text.len() - rest.len()).is_some()
    }

    fn value(&mut self) -> Option<&'a str> {
        let mut values =
            serde_json::Deserializer::from_str(&self.text[self.at..]).into_iter::<&RawValue>();
        let value = values.next()?.ok()?;
        self.at += values.byte_offset();
        Some(value.get())
    }
}
