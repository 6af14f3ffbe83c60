//! Cleaned turns in, the [`Document`] that frames draw out.
//!
//! Folding draws less and loses nothing: the spans of the turns kept whole are enough to rebuild
//! their exact text. A turn's spans depend on that turn and earlier ones only, and a reference
//! starts only at text that is drawn. Time is linear in the input.

mod brief;
mod folder;
mod history;
mod lines;
mod paths;
mod pen;
mod phrases;
mod script;

use std::borrow::Cow;
use std::fmt::Write;

use crate::transcript::{Role, Turn, TurnNo, numbered};
pub use brief::has_error_line;
use folder::Folder;
use pen::Pen;

/// How badges and marks read, for the guide that goes with the frames.
pub const LEGEND: &str = "\
A badge opens each turn with its number and role: user, agent, call (and the tool), out (a tool's \
result), context (injected by the client) or summary. Marks stand for text that is not drawn again:
- `=41@9+7`: this line and the next 7 go on as in turn 41, from the line there that opens with the \
same words, shifted like this one. `=41@9,30+60`: the words go on as in turn 41.
- `x5`: this line 5 times. `*40`: this character 40 times. `^`, `^/`: the file or folder of the line \
above. `root`: the path first shown after `root=`.
- `120:` is the number of the line that it opens, and the next line is 121. `%d` and `end` enclose \
numbered lines.
- `diff`: an edit, with `-` on old lines and `+` on new ones. `cut`: left out to fit. `as text`: given \
after the frames.";

/// How a span is drawn. Content is always [`Ink::Text`], so it cannot imitate a badge or a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// The transcript's own characters, line breaks, tabs and indentation included.
    Text,
    /// A note of ours inside a turn: a back-reference, a count, a line number, a gap.
    Mark,
    /// The number and role that open a turn.
    Badge,
}

/// A run of characters in one ink.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    pub ink: Ink,
    pub text: Cow<'a, str>,
}

/// What is drawn for one turn, or for one gap of cut turns. It opens with a badge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage<'a> {
    /// The first and last turn that it stands for; they differ only for a gap.
    pub turns: [TurnNo; 2],
    pub spans: Vec<Span<'a>>,
}

/// Everything that the frames hold, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document<'a> {
    pub passages: Vec<Passage<'a>>,
    /// Lines that need shaping or right-to-left order. They go as text; a mark holds their place.
    pub as_text: Vec<(TurnNo, &'a str)>,
}

/// How much of a turn the frames hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All of it.
    Whole,
    /// Its badge, its first line, its error lines, and a mark that says how much went.
    Brief,
    /// About this many bytes, half from each end, with the error lines and marks between them.
    Ends(usize),
    /// Nothing; neighbouring dropped turns share one gap mark that names them.
    Dropped,
}

/// Folds a history. `keep` has one entry a turn, and `root` is the project's folder.
pub fn fold<'a>(turns: &'a [Turn], root: Option<&str>, keep: &[Keep]) -> Document<'a> {
    let mut document = Document::default();
    let mut folder = Folder::new(root);
    let mut turns = numbered(turns).zip(keep).peekable();
    while let Some(((no, turn), &keep)) = turns.next() {
        if keep == Keep::Dropped {
            let mut last = no;
            while let Some(((next, _), _)) = turns.next_if(|(_, keep)| **keep == Keep::Dropped) {
                last = next;
            }
            document.passages.push(gap(no, last));
            continue;
        }
        let mut pen = Pen::new(no, &turn.text, badge(no, turn), &mut document.as_text);
        match brief::kept(&turn.text, keep) {
            Some(parts) => brief::draw(&mut pen, &turn.text, &parts),
            None => folder.draw(&mut pen, turn),
        }
        document.passages.push(Passage { turns: [no, no], spans: pen.finish() });
    }
    document
}

fn gap(first: TurnNo, last: TurnNo) -> Passage<'static> {
    let text = if first == last { format!("{first} cut") } else { format!("{first}-{last} cut") };
    Passage { turns: [first, last], spans: vec![Span { ink: Ink::Badge, text: text.into() }] }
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

impl Passage<'_> {
    /// What the frames hold, as text: `⟪badge⟫` and `⟦mark⟧`. Where the content itself has one of
    /// these brackets it is spelled `⟦U+27E6⟧`, so that it cannot imitate either.
    pub fn drawn(&self) -> String {
        let mut drawn = String::new();
        for Span { ink, text } in &self.spans {
            match ink {
                Ink::Badge => drawn.extend(["⟪", text, "⟫"]),
                Ink::Mark => drawn.extend(["⟦", text, "⟧"]),
                Ink::Text => text.chars().for_each(|c| match c {
                    '⟪' | '⟫' | '⟦' | '⟧' => drawn += &format!("⟦U+{:X}⟧", u32::from(c)),
                    c => drawn.push(c),
                }),
            }
        }
        drawn
    }
}
