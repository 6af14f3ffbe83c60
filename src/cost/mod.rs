//! A history in; what each way of carrying on costs, and which to choose, out.
//!
//! The baseline is what the client would really send next. Frames are priced as a render would lay
//! them out. A model without prices gets tokens and no money. `docs/cost.md` has the formulas.

mod advice;
mod baseline;
mod case;
mod forecast;
mod strategy;
pub(crate) mod tokenizer;

use serde::Serialize;

pub use crate::model::Prices;
pub use advice::{Choice, Recommendation};
pub use baseline::Baseline;
pub use forecast::{Assumptions, Cache};
pub use strategy::Strategy;

use crate::bundle::{History, Manifest, Tokens};
use crate::conversation::{Conversation, Options, Prepared};
use crate::error::Result;
use crate::fold::Cut;
use crate::handoff::{Project, VerdictKind};
use crate::model::{Profile, Size};
use case::{Case, Drafts};
use tokenizer::Counter;

/// The ways of carrying on, side by side.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The reader's id.
    pub model: String,
    /// The context that its client gives it, in tokens.
    pub window: u64,
    /// Its prices, if they are known.
    pub prices: Option<Prices>,
    /// The profile that a render would use.
    pub profile: Profile,
    /// What was assumed about the requests to come.
    pub assumptions: Assumptions,
    /// What the client would send next.
    pub context: Baseline,
    /// What a render with these options makes, unless that does not fit the budget.
    pub render: Option<RenderOutline>,
    /// Keeping the text comes first; the others are measured against it.
    pub strategies: Vec<Strategy>,
    /// Why a way of carrying on is missing from `strategies`.
    pub left_out: Vec<String>,
    /// What to do now.
    pub recommendation: Recommendation,
}

/// What a render's manifest says of its message.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RenderOutline {
    /// How the message carries the history.
    pub history: History,
    /// How many frames it has.
    pub frames: usize,
    /// The turns that those hold in part, or not at all.
    pub cuts: Vec<Cut>,
    /// What the history takes as text, and what the message takes.
    pub tokens: Tokens,
}

/// Whether to load a tokenizer for the models whose vocabulary is public. It changes
/// [`Baseline::text`] and what eliding saves, and never the advice.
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
    compare_in(None, conversation.as_ref(), options, assumptions, counting)
}

/// The same for a handoff that describes `project` too, as that of a bundle on disk does.
pub(crate) fn compare_in(
    project: Option<&Project>,
    conversation: &Conversation,
    options: &Options,
    assumptions: Assumptions,
    counting: Counting,
) -> Result<Comparison> {
    assumptions.check()?;
    let (transcript, reader) =
        (conversation.transcript(), options.reader(conversation.transcript())?);
    let case = Case { conversation, options, model: &reader.model, assumptions: &assumptions };
    let count = || {
        let counter = match counting {
            Counting::Estimated => Counter::estimating(case.model),
            Counting::Exact => Counter::exact_if_possible(case.model),
        };
        let context = case.baseline(None);
        let live = &transcript.turns[context.compacted_turns..];
        context.with_text(live, &counter.each(live), counter.is_exact())
    };
    let (context, drafted) = rayon::join(count, || case.drafts(project, reader.profile));
    let Drafts { own, others, left_out } = drafted?;

    let scales = case.scales(context);
    let mut drafts: Vec<_> = own.iter().chain(&others).collect();
    let verdicts = drafts.first().map(|draft| draft.handoff.verdicts()).unwrap_or_default();
    let dead_ends = verdicts.iter().filter(|it| it.kind == VerdictKind::RuledOut).count();
    drafts.retain(|draft| draft.manifest.history != History::Text);
    drafts.sort_by_key(|Prepared { manifest, .. }| {
        (manifest.frames.is_empty(), manifest.profile as u8)
    });
    let fresh = drafts.iter().map(|draft| scales.fresh(&draft.manifest));
    let strategies: Vec<_> =
        [scales.text()].into_iter().chain(fresh).chain(scales.lossy(dead_ends)).collect();
    let own = own.map(|own| own.manifest);
    let handoff_tokens = || Some(strategies.iter().find(|it| it.name == "handoff")?.tokens);
    Ok(Comparison {
        recommendation: case.advice(context, own.as_ref(), &handoff_tokens),
        model: reader.model.id.clone(),
        window: reader.model.window,
        prices: reader.model.prices.clone(),
        profile: reader.profile,
        assumptions,
        context,
        render: own.map(|Manifest { history, frames, cuts, tokens, .. }| RenderOutline {
            history,
            frames: frames.len(),
            cuts,
            tokens,
        }),
        strategies,
        left_out,
    })
}

/// The part of a [`Comparison`] that bears on one render, under the usual assumptions.
#[cfg(feature = "cli")]
pub(crate) struct Outlook {
    pub model: crate::model::Model,
    /// The next prompt if the text is kept.
    pub kept_tokens: u64,
    /// The first prompt of a fresh session.
    pub fresh_tokens: u64,
    pub recommendation: Recommendation,
}

/// Weighs a bundle that has been rendered from `conversation` with `options`. Nothing is laid out.
#[cfg(feature = "cli")]
pub(crate) fn outlook(conversation: &Conversation, options: &Options, made: &Manifest) -> Outlook {
    let Options { mut wishes, draft, settings, .. } = options.clone();
    let stored = Options::of(made, None);
    wishes.focus.clone_from(&stored.wishes.focus);
    let (options, transcript) =
        (Options { wishes, draft, settings, ..stored }, conversation.transcript());
    let (model, assumptions) = (options.model_for(transcript), Assumptions::default());
    let case = Case { conversation, options: &options, model: &model, assumptions: &assumptions };
    let context = case.baseline(Some(made.tokens.as_text));
    let fresh = |manifest: &Manifest| context.fixed.saturating_add(manifest.tokens.message());
    let handoff_tokens = || {
        let alone =
            case.draft(Project::inspect(transcript).as_ref(), made.profile, crate::Images::Never);
        Some(fresh(&alone.ok()?.manifest))
    };
    let recommendation = case.advice(context, Some(made), &handoff_tokens);
    Outlook { kept_tokens: context.tokens, fresh_tokens: fresh(made), recommendation, model }
}

/// An image's tokens by Anthropic's former estimate, which published figures use. No model bills it.
pub fn former_area_tokens(size: Size) -> u64 {
    (u64::from(size.width) * u64::from(size.height)).div_ceil(750)
}
