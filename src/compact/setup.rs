//! A request's other fields in; its API, its reader and what it offers the model out.

use super::body::{Envelope, WRAPPERS, not_json};
use super::schedule::LOOSE_IMAGE_BYTES;
use super::tool::LOOKUP_TOOL;
use crate::api::Api;
use crate::conversation::Options;
use crate::error::Result;
use crate::message::Lookup;
use crate::model::{Images, Reader};
use crate::transcript::json::{Json, Object};
use crate::transcript::{Format, Transcript};

/// Above this many bytes of images, providers fail more and more requests.
const IMAGE_BYTES: u64 = 18 << 20;

/// What a caller can choose about compacting requests.
#[derive(Clone, Debug)]
pub struct CompactOptions {
    /// How old turns are rendered. Its `tail_tokens` is how much stays as the original messages.
    pub render: Options,
    /// The API that requests are for; by default their shape tells.
    pub api: Option<Api>,
    /// Cut whenever the history has grown by so many tokens. By default the model's prices decide.
    pub step_tokens: Option<u64>,
    /// Trust that every request so far was compacted with these options, though not by this compactor.
    /// It then keeps the thinking that Claude wrote since the last cut, as it does for what it has seen.
    pub keep_thinking: bool,
    /// Draw large output of tools as it arrives, which is cheaper and less exact.
    pub lean: bool,
    /// How the model gets at exact text; by default the lookup tool, if the request offers it.
    pub lookup: Option<Lookup>,
    /// Add no cache marks, for a route that refuses them.
    pub unmarked: bool,
}

impl Default for CompactOptions {
    fn default() -> Self {
        Self {
            // The files being worked on stay text anyway, so the last exchange is tail enough.
            render: Options { tail_tokens: 0, ..Options::default() },
            api: None,
            step_tokens: None,
            keep_thinking: false,
            lean: false,
            lookup: None,
            unmarked: false,
        }
    }
}

/// All that follows from the fields around a history. They seldom change, so this is kept.
pub(super) struct Setup {
    /// The request with an empty history, and where that is.
    skeleton: String,
    head_bytes: usize,
    pub api: Api,
    /// The options of a record's render, and their reader, whose tail is that of a cut.
    pub render: Options,
    pub reader: Reader,
    /// Whether those are the conversation's, and not for the model that this request names.
    pub is_lent: bool,
    /// Whether the model that it names gets frames, or the handoff alone was asked for.
    pub takes_records: bool,
    pub fixed_tokens: u64,
    pub is_partial: bool,
    /// Whether thinking is refused once its history has changed.
    pub binds_thinking: bool,
}

impl Setup {
    pub fn is_of(&self, envelope: &Envelope) -> bool {
        self.skeleton.split_at(self.head_bytes) == (envelope.head, envelope.tail)
    }

    /// `known` is the API of the conversation's earlier requests.
    pub fn new(
        body: &str,
        envelope: &Envelope,
        known: Option<Api>,
        options: &CompactOptions,
    ) -> Result<Self> {
        let skeleton = [envelope.head, envelope.tail].concat();
        let outer = Json::parse(&skeleton).map_err(|_| not_json(body))?.object();
        let api = options.api.or(known).unwrap_or_else(|| Api::of(&fields_of(body), body));
        let (dialect, fields) = (api.dialect(), fields_of(&skeleton));
        let named = Some(outer.get("model").str().into_owned()).filter(|id| !id.is_empty());
        let model = options.render.model.clone().or(named).or(dialect.family().map(str::to_owned));
        let mut render = Options { model, ..options.render.clone() };
        let nothing = Transcript::new(Format::Text, Vec::new());
        // A model that reads no images gets its request back, whatever was asked for.
        let model = render.model_for(&nothing);
        render.images = if model.vision || render.images == Images::Never {
            render.images
        } else {
            Images::Auto
        };
        let bytes = model.limits.request_bytes.min(IMAGE_BYTES - LOOSE_IMAGE_BYTES);
        render.settings = render.settings.within(&model.route, bytes);
        let reader = render.reader(&nothing)?;
        // The last turns follow as they are, so a record need not quote them.
        render.tail_tokens = 0;
        Ok(Self {
            fixed_tokens: model.estimate_tokens(&skeleton),
            is_partial: dialect.is_partial(&fields),
            binds_thinking: model.binds_thinking && dialect.checks_thinking(&fields),
            is_lent: false,
            takes_records: reader.may_draw() || reader.images == Images::Never,
            head_bytes: envelope.head.len(),
            skeleton,
            api,
            render,
            reader,
        })
    }

    pub fn borrow_reader(&mut self, from: Self) {
        (self.render, self.reader, self.is_lent) = (from.render, from.reader, true);
    }

    pub fn fields(&self) -> Object<'_> {
        fields_of(&self.skeleton)
    }

    /// `opening` is the history before the first reply, where some clients list their tools.
    pub fn offers_record<'a>(&'a self, opening: impl Iterator<Item = &'a str>) -> bool {
        let names = |text: &str| {
            ["snap__record", "snap_record", "mcp__snap"].iter().any(|it| text.contains(it))
        };
        opening.chain([&*self.skeleton]).any(names)
    }

    pub fn lookup(&self) -> Lookup {
        let is_offered = self.skeleton.contains(&format!("\"{LOOKUP_TOOL}\""));
        if is_offered { Lookup::Tool(LOOKUP_TOOL.into()) } else { Lookup::None }
    }
}

/// A request's fields, also if it is wrapped in another object.
fn fields_of(body: &str) -> Object<'_> {
    let outer = Json::checked(body.trim_ascii()).object();
    Some(outer.any_of(&WRAPPERS)).filter(|inner| inner.is_object()).map_or(outer, Json::object)
}
