//! A request with the original history in; one that is ready to send, with old turns as frames, out.
//!
//! Where the history is cut depends on the request alone, and what a cut draws depends only on the
//! messages before it. So between cuts each request starts with the bytes of the one before, and a
//! new [`Compactor`] returns the same bytes as one that has seen the conversation grow.

mod attached;
mod cache;
mod cut;
mod request;
mod thinking;
mod tool;

use std::collections::HashSet;

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::api::Api;
use crate::bundle::{Bundle, History};
use crate::conversation::{Conversation, Options};
use crate::error::{Error, Result};
use crate::message::Lookup;
use crate::model::{Images, Model};
use crate::turn::{LossKind, Losses};
use cut::{Cut, Schedule};
use request::Request;
use thinking::Thinking;
pub use tool::LOOKUP_TOOL;

/// What a caller can choose about compacting requests.
#[derive(Clone, Debug, Default)]
pub struct CompactOptions {
    /// How old turns are rendered. Its `tail_tokens` is how much stays as the original messages.
    pub render: Options,
    /// The API that requests are for; by default their shape tells.
    pub api: Option<Api>,
    /// How many tokens a history grows between cuts; by default 16,000 at first and 64,000 at most.
    pub step_tokens: Option<u64>,
    /// Keep the thinking that Claude wrote since the last cut, on models that bind it to the
    /// messages before it. Safe only if every request so far was compacted with these options.
    pub keep_thinking: bool,
}

/// A request that is ready to send.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Compacted {
    /// Its body, as JSON.
    #[serde(serialize_with = "as_json")]
    pub request: String,
    /// The handoff inside it; `None` if the request is unchanged.
    pub handoff: Option<String>,
    /// What was done.
    pub figures: Figures,
}

/// What compacting did to a request. Tokens are estimates, and count the history alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The API that the request was taken to be for.
    pub api: Api,
    /// How many messages one has replaced. It changes only at a cut, and is 0 if nothing changed.
    pub replaced_messages: usize,
    /// The frames in the request.
    pub frames: usize,
    /// The history as it came.
    pub tokens_before: u64,
    /// The history as it goes.
    pub tokens_after: u64,
    /// What was redacted, cut or left out.
    pub losses: Losses,
    /// Set if the model is not known, and so gets cautious frames.
    pub warning: Option<String>,
}

/// Holds one conversation's source and frames in memory. It touches no file or network.
///
/// ```
/// use snapctx::compact::{CompactOptions, Compactor};
///
/// let mut compactor = Compactor::new(CompactOptions::default());
/// let request = r#"{"model": "gpt-5.5", "messages": [{"role": "user", "content": "Hello"}]}"#;
/// // Frames would not pay for so short a history.
/// assert_eq!(compactor.compact(request)?.request, request);
/// # Ok::<(), snapctx::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Compactor {
    options: CompactOptions,
    conversation: Conversation,
    /// How many messages it holds, and their hash.
    fed: Option<(usize, blake3::Hash)>,
    latest: Option<Rendered>,
    /// The keys of the cuts at which frames would not pay.
    unpaid: HashSet<blake3::Hash>,
    frames_drawn: usize,
}

/// What came of the messages before a cut.
#[derive(Debug)]
struct Rendered {
    /// A hash of those messages and of their reader.
    key: blake3::Hash,
    bundle: Bundle,
}

impl Compactor {
    /// A compactor for one conversation.
    pub fn new(options: CompactOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Compacts a request body, which must hold the whole original history each time.
    pub fn compact(&mut self, body: &str) -> Result<Compacted> {
        let request = Request::parse(body, self.options.api)?;
        let id = self.options.render.model.clone().or_else(|| request.model());
        let model = self.options.render.settings.model(id.as_deref());
        let thinking = Thinking::of(&request, &model, self.options.keep_thinking);
        let schedule = Schedule::new(&request, &model, thinking)?;
        let mut figures = Figures {
            api: request.api,
            replaced_messages: 0,
            frames: 0,
            tokens_before: schedule.tokens_from(0),
            tokens_after: schedule.tokens_from(0),
            losses: Losses::default(),
            warning: None,
        };
        let cuts = schedule.cuts(&self.options, &model);
        let cut = self.last_that_pays(&cuts, &request, &model, id.as_deref())?;
        let (Some(cut), Some(bundle)) = (cut, self.bundle()) else {
            return Ok(Compacted { request: body.to_owned(), handoff: None, figures });
        };

        figures.replaced_messages = cut.at;
        figures.frames = bundle.frames.len();
        figures.tokens_after = bundle.manifest.tokens.message() + schedule.tokens_from(cut.at);
        let attached =
            attached::blocks(&request, cut, &schedule.turns_after, figures.frames, &model);
        figures.losses = losses(bundle, attached.len());
        figures.warning = model.warning();
        let kept = thinking.kept_messages(&request, cut, &mut figures.losses);
        let record = record(bundle, attached.concat(), &request, cut, &model);
        let request = request.with_history(cut, &record.to_string(), kept);
        Ok(Compacted { request, handoff: Some(bundle.handoff.markdown.clone()), figures })
    }

    /// The definition of the lookup tool, to add to the `tools` of every request.
    pub fn tool(api: Api) -> Value {
        tool::definition(api)
    }

    /// Answers a call of the lookup tool from the latest request. `arguments` is the call's JSON.
    pub fn lookup(&self, arguments: &str) -> Result<String> {
        let none =
            || Error::Input("no turn is in frames yet: all are still in the conversation".into());
        tool::answer(arguments, &self.bundle().ok_or_else(none)?.turns)
    }

    /// The turns, frames and handoff behind the latest request, unless that went unchanged.
    pub fn bundle(&self) -> Option<&Bundle> {
        self.latest.as_ref().map(|latest| &latest.bundle)
    }

    /// How many frames this compactor has drawn in all.
    pub fn frames_drawn(&self) -> usize {
        self.frames_drawn
    }

    /// A later cut that does not pay leaves the one before it standing: going back to the original
    /// history would lose the cache, and break the thinking that was bound to the frames.
    fn last_that_pays(
        &mut self,
        cuts: &[Cut],
        request: &Request,
        model: &Model,
        id: Option<&str>,
    ) -> Result<Option<Cut>> {
        for &cut in cuts.iter().rev() {
            if self.render(request, cut, model, id)? {
                return Ok(Some(cut));
            }
        }
        self.latest = None;
        Ok(None)
    }

    /// Renders the messages before `cut`, unless that is done already, and says whether it pays.
    fn render(
        &mut self,
        request: &Request,
        cut: Cut,
        model: &Model,
        id: Option<&str>,
    ) -> Result<bool> {
        let key_of = |count: usize| {
            let mut hasher = blake3::Hasher::new();
            hasher.update(model.id.as_bytes());
            request.history[..count].iter().for_each(|it| _ = hasher.update(it.raw().as_bytes()));
            hasher.finalize()
        };
        let key = key_of(cut.at);
        let is_latest = self.latest.as_ref().is_some_and(|latest| latest.key == key);
        if is_latest || self.unpaid.contains(&key) {
            return Ok(is_latest);
        }
        let goes_on = self.fed.filter(|&(count, key)| count <= cut.at && key_of(count) == key);
        if goes_on.is_none() {
            self.conversation = Conversation::default();
        }
        self.conversation.append(request.read(goes_on.map_or(0, |(count, _)| count)..cut.at)?.0);
        self.fed = Some((cut.at, key));
        // The last turns follow as they are, so the bundle need not quote them.
        let options =
            Options { model: id.map(str::to_owned), tail_tokens: 0, ..self.options.render.clone() };
        let bundle = self.conversation.bundle(&options)?.clone();
        let tokens = bundle.manifest.tokens;
        let pays = match options.images {
            Images::Auto => {
                bundle.manifest.history == History::Frames && tokens.message() < tokens.as_text
            }
            Images::Always => true,
            Images::Never => tokens.message() < tokens.as_text,
        };
        if !pays {
            self.unpaid.insert(key);
            return Ok(false);
        }
        let old = self.bundle().map_or(&[][..], |old| &old.manifest.frames);
        let new = bundle.manifest.frames.iter().enumerate();
        self.frames_drawn += new.filter(|&(index, frame)| old.get(index) != Some(frame)).count();
        self.latest = Some(Rendered { key, bundle });
        Ok(true)
    }
}

/// The message that stands for those before the cut.
fn record(
    bundle: &Bundle,
    attached: Vec<Value>,
    request: &Request,
    cut: Cut,
    model: &Model,
) -> Value {
    let lookup =
        if request.offers(LOOKUP_TOOL) { Lookup::Tool(LOOKUP_TOOL.into()) } else { Lookup::None };
    let mut record = bundle.message(&lookup).to_api(request.api);
    let key = if request.api == Api::Gemini { "parts" } else { "content" };
    let parts = record[key].as_array_mut().expect("a message is a list of parts");
    cache::place_breakpoints(parts, request, cut, model);
    let before_handoff = parts.len() - 1;
    parts.splice(before_handoff..before_handoff, attached);
    record
}

/// A request has no folder for attachments, so each one that is not `carried` is lost to it.
fn losses(bundle: &Bundle, carried: usize) -> Losses {
    let mut losses = bundle.manifest.losses.clone();
    let all = losses.count(LossKind::Attachment) + bundle.attachments.len() as u64;
    losses.retain(|kind| kind != LossKind::Attachment);
    losses.add(LossKind::Attachment, all.saturating_sub(carried as u64));
    losses
}

fn as_json<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::from_str::<&RawValue>(json)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}
