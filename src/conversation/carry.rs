//! Turns and their handoff in; whether the history goes as frames, as text or not at all, out.

use crate::bundle::History;
use crate::error::{Error, Remedy, Result};
use crate::message::{Body, Lookup, PATH_TOKENS, Wording};
use crate::model::{Images, Reader};
use crate::plan::{Budget, Plan, Planner};
use crate::turn::Turn;
use crate::{fold, frame};

/// The user's words and the last turns each have this fraction of the budget, before any frame. The
/// words also get whatever the frames leave.
pub(super) const EXCERPT_SHARE: u64 = 4;
/// More than the headings over the user's words take.
const TITLE_TOKENS: u64 = 80;

/// One way to carry the history, and what it takes.
pub(super) struct Carried {
    pub history: History,
    pub plan: Plan,
    pub wording: Wording,
    pub frame_tokens: u64,
    pub text_tokens: u64,
}

impl Carried {
    fn tokens(&self) -> u64 {
        self.frame_tokens + self.text_tokens
    }
}

pub(super) struct Carrier<'a> {
    turns: &'a [Turn],
    reader: &'a Reader,
    handoff: String,
    history_line: String,
    excerpts: Body,
}

impl<'a> Carrier<'a> {
    pub fn new(
        turns: &'a [Turn],
        reader: &'a Reader,
        handoff: String,
        history_line: String,
    ) -> Self {
        let share = reader.budget_tokens / EXCERPT_SHARE;
        let excerpts = Body::excerpts(turns, reader, share);
        Self { turns, reader, handoff, history_line, excerpts }
    }

    /// `as_text` is what the whole history takes as text.
    pub fn choose(&self, planner: Option<&mut Planner>, as_text: u64) -> Result<Carried> {
        let budget = self.reader.budget_tokens;
        let drawn = planner.map(|planner| self.with_frames(planner));
        let to_beat = match &drawn {
            Some(Ok(frames)) => frames.tokens().min(budget),
            _ => budget,
        };
        if self.reader.images == Images::Auto && as_text <= to_beat {
            let whole = self.without_frames(History::Text, &Body::whole(self.turns));
            if whole.tokens() <= to_beat {
                return Ok(whole);
            }
        }
        let carried = drawn.unwrap_or_else(|| {
            let bare = self.without_frames(History::Omitted, &self.excerpts);
            let fuller = self.fuller(bare.tokens());
            Ok(fuller.map_or(bare, |body| self.without_frames(History::Omitted, &body)))
        })?;
        if carried.tokens() > budget {
            return Err(Error::Budget(Remedy::Budget(carried.tokens() * 2).to(format!(
                "the handoff and the other text that must be kept do not fit in {budget} tokens"
            ))));
        }
        Ok(carried)
    }

    fn with_frames(&self, planner: &mut Planner) -> Result<Carried> {
        let Reader { model, profile, budget_tokens, .. } = self.reader;
        let legend = format!("{}\n{}", fold::LEGEND.trim_end(), frame::legend(*profile).trim_end());
        let mut wording = self.wording(legend, String::new());
        let own = self.text_tokens(&wording, &Plan::default());
        let text = own + self.excerpts.reserve_tokens();
        let idle = text.saturating_sub(
            own + model.estimate_tokens(&self.excerpts.text(1, &[], &self.history_line)),
        );
        let plan = planner.plan(self.turns, Budget { total: *budget_tokens, text, idle })?;
        // After a cut, the room that is left is for the turns to come.
        let fuller =
            plan.cuts.is_empty().then(|| self.fuller(plan.tokens.saturating_add(text))).flatten();
        wording.body = fuller.as_ref().unwrap_or(&self.excerpts).text(
            plan.pages.len(),
            &plan.as_text,
            &self.history_line,
        );
        Ok(Carried {
            history: History::Frames,
            frame_tokens: plan.pages.iter().map(|page| model.frame_tokens(page.size)).sum(),
            text_tokens: self.text_tokens(&wording, &plan),
            wording,
            plan,
        })
    }

    fn without_frames(&self, history: History, body: &Body) -> Carried {
        let (plan, wording) =
            (Plan::default(), self.wording(String::new(), body.text(0, &[], &self.history_line)));
        Carried {
            history,
            text_tokens: self.text_tokens(&wording, &plan),
            plan,
            wording,
            frame_tokens: 0,
        }
    }

    /// The excerpts with more of the user's words, if some were shortened and `taken` leaves room.
    fn fuller(&self, taken: u64) -> Option<Body> {
        let spare =
            self.reader.budget_tokens.checked_sub(taken).filter(|_| self.excerpts.is_shortened)?;
        let words = (self.excerpts.words_tokens() + spare).saturating_sub(TITLE_TOKENS);
        Some(Body::excerpts(self.turns, self.reader, words))
    }

    fn wording(&self, legend: String, body: String) -> Wording {
        Wording { legend, body, detail: self.reader.model.detail_to_send(self.reader.frame) }
    }

    fn text_tokens(&self, wording: &Wording, plan: &Plan) -> u64 {
        let lookup = Lookup::Command { program: "snap".into(), bundle: Default::default() };
        let frames = plan.pages.iter().map(|page| (page.turns[0], &[][..]));
        let message = wording.message(frames, &self.handoff, &lookup);
        message.texts().map(|text| self.reader.model.estimate_tokens(text)).sum::<u64>()
            + PATH_TOKENS
    }
}
