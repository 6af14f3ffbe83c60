//! Turns folded and laid out with certain cuts, kept so that the next turn is simply added.

use crate::fold::{Cut, Folding, Paper};
use crate::frame::{Drawing, Layout, Page};
use crate::model::{Model, Profile, Size};
use crate::turn::{Losses, Turn, TurnNo};

/// What the message adds to a line that goes as text, and to each turn that has such lines.
const QUOTE_TOKENS: u64 = 3;
const HEADING_TOKENS: u64 = 30;

/// The frames of some turns, laid out but not drawn.
#[derive(Default)]
pub struct Plan {
    pub pages: Vec<Page>,
    /// Lines that cannot be drawn and go as text. The budget allows for them.
    pub as_text: Vec<(TurnNo, String)>,
    /// The tokens to set aside for it. A smaller budget that leaves as many gives the same plan.
    pub tokens: u64,
    /// What was cut, or drawn as an escape.
    pub losses: Losses,
    /// The turns that are not whole, in order.
    pub cuts: Vec<Cut>,
}

/// What frames are made for.
pub(super) struct Setting {
    pub model: Model,
    pub profile: Profile,
    pub size: Size,
    /// The project's folder.
    pub root: Option<String>,
}

pub(super) struct Trial {
    pub cuts: Vec<Cut>,
    /// It is let go once it overflows, since it may have stopped in mid-turn.
    work: Option<(Folding, Layout)>,
    /// The turns are known not to fit in so many pages, and more turns never will.
    overflows: Option<usize>,
}

impl Trial {
    pub fn new(cuts: Vec<Cut>) -> Self {
        Self { cuts, work: None, overflows: None }
    }

    /// Folds and lays out the turns that are new, unless they pass `max_pages`.
    pub fn advance(
        &mut self,
        turns: &[Turn],
        setting: &Setting,
        max_pages: usize,
        drawing: Drawing,
    ) -> Option<&(Folding, Layout)> {
        if self.overflows.is_some_and(|pages| max_pages <= pages) {
            return None;
        }
        let (folding, layout) = self.work.get_or_insert_with(|| {
            (Folding::new(setting.root.as_deref()), Layout::new(setting.profile, setting.size, 0))
        });
        (layout.max_pages, layout.drawing) = (max_pages, drawing);
        let before = folding.turns;
        folding.extend(turns, &self.cuts, layout);
        if folding.turns > before && layout.is_full() {
            (self.work, self.overflows) = (None, Some(max_pages));
        }
        self.work.as_ref()
    }

    /// The plan, if it has at most `max_pages`. Its `tokens` are those of text.
    pub fn plan(&mut self, turns: &[Turn], setting: &Setting, max_pages: usize) -> Option<Plan> {
        let (folding, layout) = self.advance(turns, setting, max_pages, Drawing::OnRequest)?;
        let (pages, as_text) = (layout.pages()?, folding.as_text.clone());
        let quoted = as_text.iter().map(|(_, it)| setting.model.estimate_tokens(it) + QUOTE_TOKENS);
        let headings = as_text.chunk_by(|a, b| a.0 == b.0).count() as u64;
        let tokens = quoted.sum::<u64>() + headings * HEADING_TOKENS;
        Some(Plan { pages, as_text, tokens, losses: layout.losses().clone(), cuts: Vec::new() })
    }
}
