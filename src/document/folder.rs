//! Draws a turn that is kept whole, choosing for each line the mark that can stand for it.

use super::history::{History, Run, Seen, margin};
use super::lines::{self, Gutter, Line};
use super::paths::{Root, ditto};
use super::pen::Pen;
use super::phrases::{Phrase, Phrases, character_run, opening};
use crate::transcript::Turn;

/// Readers miscount line breaks, so a line with this much in it has its number or follows a line
/// that has. Numbering only every fifth line would draw under 1% less of the corpus.
const MIN_NUMBERED_BYTES: usize = 4;
/// What a reference must hide to be worth a reader's look back. The mark takes about ten bytes.
const MIN_RUN_BYTES: usize = 20;
/// Lines are folded this many at a time, which bounds memory on endless output.
const BATCH_LINES: usize = 1 << 16;

/// What has been drawn so far.
pub struct Folder<'a> {
    history: History<'a>,
    phrases: Phrases,
    root: Option<Root>,
    root_is_defined: bool,
    batch: Vec<Line<'a>>,
}

/// How far the drawing of a turn has come.
#[derive(Default)]
struct Place<'a> {
    lines: u32,
    /// Where the present line is in the history.
    index: usize,
    above: Option<Line<'a>>,
    /// The line above was not drawn.
    after_fold: bool,
    /// The line above has its number drawn.
    after_number: bool,
    mentions_root: bool,
}

impl<'a> Folder<'a> {
    pub fn new(root: Option<&str>) -> Self {
        Self {
            history: History::default(),
            phrases: Phrases::default(),
            root: root.and_then(Root::new),
            root_is_defined: false,
            batch: Vec::new(),
        }
    }

    pub fn draw(&mut self, pen: &mut Pen<'a, '_>, turn: &'a Turn) {
        let mentions_root = self.root.as_ref().is_some_and(|root| root.find(&turn.text).is_some());
        let mut place = Place { mentions_root, ..Place::default() };
        let mut batch = std::mem::take(&mut self.batch);
        lines::split(turn, |line| {
            batch.push(line);
            if batch.len() == BATCH_LINES {
                self.draw_batch(pen, &mut batch, &mut place);
            }
        });
        self.draw_batch(pen, &mut batch, &mut place);
        self.batch = batch;
    }

    fn draw_batch(
        &mut self,
        pen: &mut Pen<'a, '_>,
        lines: &mut Vec<Line<'a>>,
        place: &mut Place<'a>,
    ) {
        lines::lift_numbers(lines);
        let first = self.history.extend(pen.turn, place.lines, lines);
        if first == 0 {
            self.phrases.reset();
        }
        let mut at = 0;
        while at < lines.len() {
            place.index = first + at;
            let taken = self.draw_first(pen, &lines[at..], place);
            at += taken;
            place.above = Some(lines[at - 1]);
            place.after_fold = taken > 1;
        }
        place.lines += lines.len() as u32;
        lines.clear();
    }

    /// Draws the first of `lines` and returns how many of them that stands for.
    fn draw_first(
        &mut self,
        pen: &mut Pen<'a, '_>,
        lines: &[Line<'a>],
        place: &mut Place<'a>,
    ) -> usize {
        let Line { gutter, body } = lines[0];
        let copies = copies(lines);
        let needs_shaping = pen.needs_shaping(body);
        let above = place.above.filter(|_| !place.after_fold && !needs_shaping);
        let ditto = above.and_then(|above| ditto(above.body, body));
        let skipped = ditto.map_or(0, |(_, len)| len);
        let mut shown = body.len();
        let may_fold = copies == 1 && !needs_shaping && gutter.next().is_some();
        let root = self.root.as_ref().filter(|_| place.mentions_root);
        let is_worth = |run: &Run| {
            shown = recognisable(body, skipped, root);
            is_worth(run, &body[shown..])
        };
        let run = may_fold.then(|| self.history.find(place.index, lines, is_worth)).flatten();

        if let Some(above) = place.above {
            pen.line_break(above.body);
        }
        place.after_number = draw_gutter(pen, lines[0], place);
        if let Some((mark, _)) = ditto {
            pen.mark(mark);
        }
        if let Some(Run { turn, line, lines, .. }) = run {
            self.draw_paths(pen, &body[skipped..shown], place);
            pen.mark(match lines - 1 {
                0 => format!("={turn}@{line}"),
                more => format!("={turn}@{line}+{more}"),
            });
            return lines;
        }
        if needs_shaping {
            pen.unfolded(body);
        } else {
            self.draw_paths(pen, &body[skipped..], place);
        }
        if copies > 1 {
            pen.mark(format!("x{copies}"));
        }
        copies
    }

    fn draw_paths(&mut self, pen: &mut Pen<'a, '_>, mut text: &'a str, place: &Place) {
        while place.mentions_root
            && let Some(root) = self.root.as_ref().and_then(|root| root.find(text))
        {
            self.draw_phrases(pen, &text[..root.start], place);
            if std::mem::replace(&mut self.root_is_defined, true) {
                pen.mark("root");
            } else {
                pen.mark("root=");
                pen.text(&text[root.clone()]);
                pen.mark(";");
            }
            text = &text[root.end..];
        }
        self.draw_phrases(pen, text, place);
    }

    fn draw_phrases(&mut self, pen: &mut Pen<'a, '_>, mut text: &'a str, place: &Place) {
        let indent;
        (indent, text) = text.split_at(text.len() - text.trim_ascii_start().len());
        pen.text(indent);
        while let Some(Phrase { hidden, line, column }) =
            self.phrases.find(text, place.index, &self.history)
        {
            draw_characters(pen, &text[..hidden.start]);
            let Seen { turn, line, .. } = self.history[line];
            pen.mark(format!("={turn}@{line},{column}+{}", hidden.len()));
            text = &text[hidden.end..];
        }
        draw_characters(pen, text);
    }
}

fn draw_characters<'a>(pen: &mut Pen<'a, '_>, mut text: &'a str) {
    while let Some((run, c)) = character_run(text) {
        pen.text(&text[..run.start + c.len_utf8()]);
        pen.mark(format!("*{}", run.len() / c.len_utf8()));
        text = &text[run.end..];
    }
    pen.text(text);
}

/// Draws what opens a line, and returns whether that is its number.
fn draw_gutter(pen: &mut Pen, line: Line, place: &Place) -> bool {
    let above = place.above.map_or(Gutter::None, |above| above.gutter);
    match (above, line.gutter) {
        (Gutter::Number(previous, same), Gutter::Number(number, numbering))
            if same == numbering =>
        {
            let follows = number == previous + 1 && !place.after_fold;
            if follows && (place.after_number || line.body.trim_ascii().len() < MIN_NUMBERED_BYTES)
            {
                return false;
            }
            pen.mark(format!("{number}:"));
        }
        (_, Gutter::Number(number, numbering)) => pen.mark(format!("{numbering} {number}:")),
        (_, Gutter::Edit) => pen.mark("diff"),
        (_, Gutter::Old) => pen.mark("-"),
        (_, Gutter::New) => pen.mark("+"),
        (_, Gutter::Same) | (Gutter::None | Gutter::Subject, _) => {}
        (_, Gutter::None | Gutter::Subject) => pen.mark("end"),
    }
    matches!(line.gutter, Gutter::Number(..))
}

/// How often the first line stands in a row, or 1 if a count would be no shorter.
fn copies(lines: &[Line]) -> usize {
    let repeats = |pair: &&[Line]| {
        pair[0].body == pair[1].body && pair[0].gutter.next() == Some(pair[1].gutter)
    };
    let more = lines.windows(2).take_while(repeats).count();
    if more * (lines[0].body.trim_ascii_start().len() + 1) >= 8 { 1 + more } else { 1 }
}

/// How much of a line is drawn before a reference: some words past what any line might open with.
fn recognisable(body: &str, skipped: usize, root: Option<&Root>) -> usize {
    let past = |start: usize| start + opening(&body[start..]);
    let shown = past(skipped.max(margin(body)));
    let root = root.and_then(|root| root.find(body)).filter(|root| root.start < shown);
    root.map_or(shown, |root| shown.max(past(root.end)))
}

fn is_worth(run: &Run, rest_of_line: &str) -> bool {
    // A lone line with a path is left to the phrases, which keep the file's name in sight.
    let has_file = || rest_of_line.split_once('/').is_some_and(|(_, name)| name.contains('.'));
    let hides_name = run.more_bytes < MIN_RUN_BYTES && has_file();
    !hides_name && rest_of_line.len() + run.more_bytes >= MIN_RUN_BYTES
}
