//! The stages, opened to the tests, the benches and the fuzzers. None of this is supported.

macro_rules! open {
    ($($stage:ident),*) => {$(pub mod $stage { pub use crate::$stage::*; })*};
}
open!(clean, conversation, fold, formats, frame, handoff, message, model, plan, transcript, turn);

pub use crate::cost::tokenizer::Counter;
use crate::{Conversation, Images, Input, Options, Profile, Result, Size, Turn};

/// The models that some settings describe.
pub trait Models {
    fn model(&self, id: Option<&str>) -> model::Model;
    fn models(&self) -> Vec<model::Model>;
}

impl Models for crate::Settings {
    fn model(&self, id: Option<&str>) -> model::Model {
        crate::Settings::model(self, id)
    }

    fn models(&self) -> Vec<model::Model> {
        crate::Settings::models(self)
    }
}

/// The cleaned transcript of an input.
pub fn cleaned(input: Input) -> Result<transcript::Transcript> {
    Ok(crate::load(input, None)?.transcript().clone())
}

/// A conversation of turns that count as cleaned.
pub fn conversation_of(transcript: &transcript::Transcript) -> Conversation {
    Conversation::cleaned(transcript.clone(), Default::default(), None)
}

/// A render with nothing drawn.
pub fn prepare(
    transcript: &transcript::Transcript,
    options: &Options,
) -> Result<conversation::Prepared> {
    conversation_of(transcript).prepare(options, None, None)
}

/// The frames of some turns, with `total` tokens for them alone.
pub fn plan_frames(
    turns: &[Turn],
    model: &model::Model,
    profile: Profile,
    frame: Size,
    total: u64,
) -> Result<plan::Plan> {
    let (model, images) = (model.clone(), Images::Always);
    let reader =
        model::Reader { model, profile, frame, images, budget_tokens: total, tail_tokens: 0 };
    plan::Planner::new(&reader, None)?.plan(turns, plan::Budget { total, ..Default::default() })
}

/// A handoff from scratch.
pub fn write_handoff(
    transcript: &transcript::Transcript,
    wishes: &handoff::Wishes,
    draft: Option<&str>,
    earlier: Option<&handoff::Handoff>,
    project: Option<&handoff::Project>,
) -> handoff::Handoff {
    handoff::write(
        transcript,
        handoff::Inputs { wishes, draft, earlier, project },
        &mut Default::default(),
    )
}
