//! A history in; what each way of carrying on costs, and which to choose, out.
//!
//! The baseline is what the client would really send next. Frames are priced as a render would lay
//! them out. A model without prices gets tokens and no money. `docs/cost.md` has the formulas.

mod advice;
mod context;
mod forecast;
mod strategy;
mod tokenizer;

use rayon::prelude::*;
use serde::Serialize;

pub use advice::{Choice, Recommendation};
pub use context::Context;
pub use forecast::{Assumptions, Cache};
pub use strategy::Strategy;
pub use tokenizer::Counter;

use crate::conversation::{Conversation, Options, Prepared};
use crate::error::{Error, Result};
use crate::handoff;
use crate::model::{Images, Model, Prices, Profile, Size};
use crate::transcript::Session;
use advice::Candidates;
use forecast::Forecast;

/// The ways of carrying on, side by side.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The reader's id.
    pub model: String,
    /// Its context window in tokens, or the client's where the transcript records one.
    pub window: u64,
    /// Its prices, if they are known.
    pub prices: Option<Prices>,
    /// The profile that a render would use.
    pub profile: Profile,
    /// What was assumed about the requests to come.
    pub assumptions: Assumptions,
    /// What the client would send next.
    pub context: Context,
    /// Keeping the text comes first; the others are measured against it.
    pub strategies: Vec<Strategy>,
    /// Why a way of carrying on is missing from `strategies`.
    pub left_out: Vec<String>,
    /// What to do now.
    pub recommendation: Recommendation,
}

/// Whether to load a tokenizer for the models whose vocabulary is public.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// Never.
    Estimated,
    /// Where there is one.
    Exact,
}

/// Compares the ways of carrying on from a history.
pub fn compare(
    conversation: &impl AsRef<Conversation>,
    options: &Options,
    assumptions: Assumptions,
    counting: Counting,
) -> Result<Comparison> {
    assumptions.check()?;
    let conversation = conversation.as_ref();
    let transcript = conversation.transcript();
    let own = transcript.session.model.as_deref();
    let model = reader(&transcript.session, options);
    let bills = options.settings.model(own).vocabulary == model.vocabulary;
    let counter = || match counting {
        Counting::Estimated => Counter::estimating(&model),
        Counting::Exact => Counter::exact_if_possible(&model),
    };
    let (context, drafted) = rayon::join(
        || Context::of(transcript, &model, counter(), bills),
        || drafts(conversation, options, &model),
    );
    let (drafts, left_out) = drafted?;

    let forecast = Forecast { model: &model, assumptions: &assumptions };
    let strategies = strategy::all(&context, &drafts, &forecast);
    let profile = options.profile.unwrap_or(model.profile);
    let named = |name| strategies.iter().find(|strategy| strategy.name == name);
    let focus = options.wishes.focus.as_deref();
    let candidates = Candidates {
        text: &strategies[0],
        frames: named(profile.name()),
        handoff: named(strategy::HANDOFF),
        related: focus.map(|focus| handoff::shared_with_history(focus, &transcript.turns)),
        compacted_turns: context.compacted_turns,
    };
    let recommendation = advice::recommend(candidates, &assumptions);
    let Model { id, window, prices, .. } = model;
    Ok(Comparison {
        model: id,
        window,
        prices,
        profile,
        assumptions,
        context,
        strategies,
        left_out,
        recommendation,
    })
}

/// The model, with the window that the session's client gives it, which can be far less than it takes.
fn reader(session: &Session, options: &Options) -> Model {
    let own = session.model.as_deref();
    let mut model = options.settings.model(options.model.as_deref().or(own));
    if Some(model.id.as_str()) == own {
        model.window = session.window.unwrap_or(model.window);
    }
    model
}

/// An image's tokens by Anthropic's former estimate, which published figures use. No model bills it.
pub fn former_area_tokens(size: Size) -> u64 {
    (u64::from(size.width) * u64::from(size.height)).div_ceil(750)
}

/// A render in each profile and one without frames, and the reasons why any does not fit.
fn drafts(
    conversation: &Conversation,
    options: &Options,
    model: &Model,
) -> Result<(Vec<Prepared>, Vec<String>)> {
    let may_draw = model.vision && options.images != Images::Never;
    let profiles = Profile::ALL.into_iter().filter(|_| may_draw).map(Some).chain([None]);
    let prepare = |profile: Option<Profile>| {
        let images = if profile.is_some() { Images::Always } else { Images::Never };
        let budget_tokens = options.budget_tokens.or(Some(model.default_budget()));
        let options = Options { profile, images, budget_tokens, ..options.clone() };
        conversation.prepare(&options, None, None)
    };
    let profiles: Vec<_> = profiles.collect();
    let prepared: Vec<_> = profiles.into_par_iter().map(prepare).collect();
    let (mut drafts, mut left_out) = (Vec::new(), Vec::new());
    if !model.vision {
        left_out.push(format!("{} reads only text", model.id));
    }
    for draft in prepared {
        match draft {
            Ok(draft) => drafts.push(draft),
            Err(Error::Budget(why)) => left_out.push(why),
            Err(other) => return Err(other),
        }
    }
    left_out.dedup();
    Ok((drafts, left_out))
}
