//! Folded turns held as values, for those that read the spans and do not draw them.

use super::cut::Cut;
use super::folding::Folding;
use super::pen::{Ink, Paper};
use crate::turn::{Turn, TurnNo};

/// A run of characters in one ink.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub ink: Ink,
    pub text: String,
}

/// What is drawn for one turn, or for one gap of cut turns. It opens with a badge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// The first and last turn that it stands for; they differ only for a gap.
    pub turns: [TurnNo; 2],
    pub spans: Vec<Span>,
}

/// Everything that the frames hold, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    pub passages: Vec<Passage>,
    /// Lines that need shaping or right-to-left order. They go as text; a mark holds their place.
    pub as_text: Vec<(TurnNo, String)>,
}

/// Folds a whole history. `root` is the project's folder.
pub fn fold(turns: &[Turn], root: Option<&str>, cuts: &[Cut]) -> Document {
    let (mut document, mut folding) = (Document::default(), Folding::new(root));
    folding.extend(turns, cuts, &mut document);
    Document { as_text: folding.as_text, ..document }
}

impl Paper for Document {
    fn open(&mut self, turns: [TurnNo; 2]) {
        self.passages.push(Passage { turns, spans: Vec::new() });
    }

    fn write(&mut self, ink: Ink, text: &str) {
        let passage = self.passages.last_mut();
        passage.into_iter().for_each(|it| it.spans.push(Span { ink, text: text.to_owned() }));
    }

    fn is_full(&self) -> bool {
        false
    }
}

impl Passage {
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
