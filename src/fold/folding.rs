//! Draws turns as they come, choosing for each line the mark that can stand for it.

use std::fmt::Write;

use super::brief;
use super::cut::{Cut, Keep};
use super::lines::{self, FoldLine, Gutter};
use super::paths::{Root, ditto};
use super::pen::{Ink, LINE_BYTES, Paper, Pen};
use super::phrases::{Phrase, PhraseSource, Phrases, character_run};
use super::seen::{Repeat, SeenLines, core, margin};
use super::words;
use crate::turn::{Role, Turn, TurnNo};

/// Readers miscount line breaks, so of any three lines one has its number.
const MAX_UNNUMBERED_LINES: usize = 2;
/// A line with less than this in it, such as `}`, leaves its number to the next.
const MIN_NUMBERED_BYTES: usize = 4;
/// What a reference must hide to be worth a reader's look back. The mark is as wide as about 11
/// repeated letters.
const MIN_RUN_BYTES: usize = 22;
/// Lines are folded this many at a time, which bounds memory on endless output.
const BATCH_LINES: usize = 1 << 16;

/// What has been drawn so far.
pub struct Folding {
    /// How many turns that is.
    pub turns: usize,
    /// Lines that need shaping or right-to-left order. They go as text; a mark holds their place.
    pub as_text: Vec<(TurnNo, String)>,
    memory: Memory,
}

/// What later lines can refer to.
struct Memory {
    seen: SeenLines,
    phrases: Phrases,
    root: Option<Root>,
    root_is_defined: bool,
}

/// How far the drawing of a turn has come.
#[derive(Default)]
struct FoldPlace<'a> {
    turns: &'a [Turn],
    lines: u32,
    /// Where the present line is in the history.
    index: usize,
    above: Option<FoldLine<'a>>,
    /// The line above was not drawn.
    after_fold: bool,
    /// How many lines in a row, up to the one above, lack their number.
    unnumbered: usize,
    /// The indent of the last line that is not empty, if it shows.
    indent: &'a str,
    mentions_root: bool,
}

impl Folding {
    /// `root` is the project's folder.
    pub fn new(root: Option<&str>) -> Self {
        let (seen, phrases, root) =
            (SeenLines::default(), Phrases::default(), root.and_then(Root::new));
        Self {
            turns: 0,
            as_text: Vec::new(),
            memory: Memory { seen, phrases, root, root_is_defined: false },
        }
    }

    /// Draws those of `turns` that are not drawn yet, or as many as it takes to fill the paper.
    pub fn extend(&mut self, turns: &[Turn], cuts: &[Cut], paper: &mut dyn Paper) {
        let mut cuts = &cuts[cuts.partition_point(|cut| cut.turns[1] as usize <= self.turns)..];
        let mut batch = Vec::new();
        while let Some(turn) = turns.get(self.turns).filter(|_| !paper.is_full()) {
            let no = self.turns as TurnNo + 1;
            let cut = cuts.first().filter(|cut| cut.turns[0] <= no);
            let keep = cut.map_or(Keep::Whole, Cut::keep);
            let last = cut.filter(|cut| cut.dropped).map_or(no, |cut| cut.turns[1].max(no));
            cuts = &cuts[usize::from(cut.is_some_and(|cut| cut.turns[1] <= last))..];
            self.turns = last as usize;
            paper.open([no, last]);
            if keep == Keep::Dropped {
                let gap = if no == last { format!("{no} cut") } else { format!("{no}-{last} cut") };
                paper.write(Ink::Badge, &gap);
                continue;
            }
            paper.write(Ink::Badge, &badge(no, turn));
            let mut pen = Pen::new(no, &turn.text, paper, &mut self.as_text);
            match brief::kept(&turn.text, keep) {
                Some(parts) => brief::draw(&mut pen, &turn.text, &parts),
                None => self.memory.draw(&mut pen, turns, &mut batch),
            }
            pen.flush();
        }
    }
}

fn badge(no: TurnNo, turn: &Turn) -> String {
    let role = match turn.role {
        Role::User => "user",
        Role::Command => "user command",
        Role::Answer => "user answer",
        Role::Assistant => "agent",
        Role::Call => "call ",
        Role::Result => "out",
        Role::Context => "context",
        Role::Summary => "summary",
    };
    let mut badge = format!("{no} {role}");
    if turn.role == Role::Call {
        // The name is content. As one short word after "call" it cannot pass for another badge.
        let name = turn.tool_name().rsplit("__").next().unwrap_or_default();
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        badge.extend(name.chars().take(32).map(plain));
    }
    if let Some(call) = turn.call_turn().filter(|&call| call != no - 1) {
        let _ = write!(badge, " for {call}");
    }
    if turn.failed() {
        badge.push_str(" FAILED");
    }
    badge
}

impl Memory {
    fn draw<'a>(&mut self, pen: &mut Pen, turns: &'a [Turn], batch: &mut Vec<FoldLine<'a>>) {
        let turn = &turns[pen.turn as usize - 1];
        let mentions_root = self.root.as_ref().is_some_and(|root| root.find(&turn.text).is_some());
        let mut place = FoldPlace { turns, mentions_root, ..FoldPlace::default() };
        let mut is_full = pen.is_full();
        lines::split(turn, |line| {
            if !is_full {
                batch.push(line);
            }
            if batch.len() == BATCH_LINES {
                self.draw_batch(pen, batch, &mut place);
                is_full = pen.is_full();
            }
        });
        self.draw_batch(pen, batch, &mut place);
    }

    fn draw_batch<'a>(
        &mut self,
        pen: &mut Pen,
        lines: &mut Vec<FoldLine<'a>>,
        place: &mut FoldPlace<'a>,
    ) {
        lines::lift_numbers(lines);
        let first = self.seen.extend(
            pen.turn,
            &place.turns[pen.turn as usize - 1].text,
            place.lines,
            lines,
        );
        if first == 0 {
            self.phrases.reset();
        }
        self.phrases.allow(lines.iter().map(|line| line.body.len()).sum());
        let mut at = 0;
        while at < lines.len() && !pen.is_full() {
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
    fn draw_first<'a>(
        &mut self,
        pen: &mut Pen,
        lines: &[FoldLine<'a>],
        place: &mut FoldPlace<'a>,
    ) -> usize {
        let FoldLine { gutter, body } = lines[0];
        let copies = copies(lines);
        let needs_shaping = pen.needs_shaping(body);
        let above = place.above.filter(|_| !place.after_fold && !needs_shaping);
        let ditto = above.and_then(|above| ditto(above.body, body));
        let indent = indent(body);
        let core = core(&body.as_bytes()[indent.len()..]);
        let ditto = ditto.or_else(|| same_indent(place.indent, indent).filter(|_| !needs_shaping));
        if !body.is_empty() {
            place.indent = indent;
        }
        let skipped = ditto.map_or(0, |(_, len)| len);
        let may_fold = copies == 1 && !needs_shaping && gutter.next().is_some();
        let root = self.root.as_ref().filter(|_| place.mentions_root);
        let worth = |run: &Repeat, least: usize| {
            let shown = recognisable(body, skipped, least, root);
            let hidden = body.len() - shown + run.more_bytes;
            (hidden >= MIN_RUN_BYTES + last_words(lines[run.lines - 1].body).len()).then_some(shown)
        };
        let run = may_fold
            .then(|| self.seen.find(place.index, core, lines, place.turns, worth))
            .flatten();
        self.seen.show(place.index, core);

        if let Some(above) = place.above {
            pen.line_break(above.body);
        }
        place.unnumbered = if draw_gutter(pen, lines[0], place) { 0 } else { place.unnumbered + 1 };
        if let Some((mark, _)) = ditto {
            pen.mark(mark);
        }
        if let Some((run, shown)) = run {
            self.draw_paths(pen, &body[skipped..shown], place);
            self.phrases.note_mark(place.index, shown..body.len());
            pen.mark_fmt(format_args!("={}+{}", run.turn, run.lines - 1));
            pen.text(last_words(lines[run.lines - 1].body));
            place.indent = "";
            return run.lines;
        }
        if needs_shaping {
            pen.unfolded(body);
        } else {
            let mut rest = &body[skipped..];
            while !rest.is_empty() && !pen.is_full() {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(LINE_BYTES));
                self.draw_paths(pen, piece, place);
            }
        }
        if copies > 1 {
            pen.mark_fmt(format_args!("x{copies}"));
        }
        copies
    }

    fn draw_paths(&mut self, pen: &mut Pen, mut text: &str, place: &FoldPlace) {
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

    fn draw_phrases(&mut self, pen: &mut Pen, mut text: &str, place: &FoldPlace) {
        let indent;
        (indent, text) = text.split_at(text.len() - text.trim_ascii_start().len());
        pen.text(indent);
        while let Some(Phrase { hidden, source }) =
            self.phrases.find(text, place.index, &self.seen, place.turns)
        {
            draw_characters(pen, &text[..hidden.start]);
            match source {
                PhraseSource::Turn(turn) => pen.mark_fmt(format_args!("={turn}")),
                PhraseSource::Period(bytes) => {
                    let chars = text[hidden.start..][..bytes].chars().count();
                    pen.mark_fmt(format_args!("last {chars} chars x{}", 1 + hidden.len() / bytes));
                }
            }
            text = &text[hidden.end..];
        }
        draw_characters(pen, text);
    }
}

fn indent(line: &str) -> &str {
    &line[..line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

/// If an `indent` is the one `above`: the mark, and the length of that. A frame draws an indent as a
/// wide number and a sign, but one tab as a sign alone.
fn same_indent(above: &str, indent: &str) -> Option<(&'static str, usize)> {
    (!matches!(above, "" | "\t") && indent == above).then_some(("·", above.len()))
}

#[inline]
fn draw_characters(pen: &mut Pen, mut text: &str) {
    while let Some((run, c)) = character_run(text) {
        pen.text(&text[..run.start + c.len_utf8()]);
        pen.mark_fmt(format_args!("*{}", run.len() / c.len_utf8()));
        text = &text[run.end..];
    }
    pen.text(text);
}

/// Draws what opens a line, and returns whether that is its number.
fn draw_gutter(pen: &mut Pen, line: FoldLine, place: &FoldPlace) -> bool {
    let above = place.above.map_or(Gutter::None, |above| above.gutter);
    match (above, line.gutter) {
        (Gutter::Number(previous, same), Gutter::Number(number, numbering))
            if same == numbering =>
        {
            let follows = number == previous + 1 && !place.after_fold;
            if follows
                && (place.unnumbered < MAX_UNNUMBERED_LINES
                    || line.body.trim_ascii().len() < MIN_NUMBERED_BYTES)
            {
                return false;
            }
            pen.mark_fmt(format_args!("{number}:"));
        }
        (_, Gutter::Number(number, numbering)) => {
            pen.mark_fmt(format_args!("{numbering} {number}:"))
        }
        (_, Gutter::Edit) => pen.mark("diff"),
        (_, Gutter::Old) => pen.mark("-"),
        (_, Gutter::New) => pen.mark("+"),
        (_, Gutter::Same) | (Gutter::None | Gutter::Subject, _) => {}
        (_, Gutter::None | Gutter::Subject) => pen.mark("end"),
    }
    matches!(line.gutter, Gutter::Number(..))
}

/// How often the first line stands in a row, or 1 if a count would be no shorter.
fn copies(lines: &[FoldLine]) -> usize {
    let repeats = |pair: &&[FoldLine]| {
        pair[0].body == pair[1].body && pair[0].gutter.next() == Some(pair[1].gutter)
    };
    let more = lines.windows(2).take_while(repeats).count();
    if more > 0 && more * (lines[0].body.trim_ascii_start().len() + 1) >= 8 { 1 + more } else { 1 }
}

/// How much of a line is drawn before a reference: some words past what any line might open with,
/// and at `least` so many bytes.
fn recognisable(body: &str, skipped: usize, least: usize, root: Option<&Root>) -> usize {
    let past = |start: usize| start + words::opening(&body[start..]);
    let shown = past(skipped.max(margin(body.as_bytes()))).max(words::through_word(body, least));
    let root = root.and_then(|root| root.find(body)).filter(|root| root.start < shown);
    root.map_or(shown, |root| shown.max(past(root.end)))
}

/// What is drawn of a run's last line, through its last character.
fn last_words(body: &str) -> &str {
    body[words::closing(body, body.trim_ascii_end().len())..].trim_ascii_start()
}
