//! What the code installed in a client asks of `snap`: one JSON request in, one JSON answer out.
//! The user's text travels inside the request, so no shell ever sees it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::destination::Destination;
use super::interface::{HookedSession, Occasion};
use super::launch::{COMPACTING_VARIABLE, variable};
use super::resume::{Packed, carried_restrictions};
use super::saved::{SavedSession, once_written};
use super::sessions::saved_session;
use super::threshold::{Fill, marker};
use super::{Client, kept, lasting_path, rescue};
use crate::bundle::{Bundle, Manifest};
use crate::conversation::Options;
use crate::error::{Error, Result};
use crate::handoff::{self, Handoff, INSTRUCTIONS, Wishes};
use crate::message::Part;
use crate::model::{Images, Profile};
use crate::settings::{Settings, Switch};
use crate::store::{self, Folder, Input, Loaded};
use crate::turn::{LossKind, Role, Turn};
use crate::{clean, files};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    /// A client's own hook input does not name it.
    client: Option<Client>,
    #[serde(alias = "session_id")]
    id: String,
    #[serde(alias = "transcript_path")]
    transcript: Option<PathBuf>,
    cwd: PathBuf,
    model: Option<String>,
    vision: Option<bool>,
    window: Option<u64>,
    #[serde(default)]
    tokens: u64,
    /// Whether someone is there to answer a question.
    #[serde(default)]
    attended: bool,
    focus: Option<String>,
    last_reply: Option<String>,
    /// Whether the last reply answers `/snap`.
    #[serde(default)]
    asked: bool,
    /// The ids of the background work at the end of the last turn.
    #[serde(default)]
    background: Vec<String>,
}

/// The answer to `request`. Our scripts ask for one of these events, and a client's own hooks for `CLIENT-EVENT`.
pub fn answer(event: &str, request: &str) -> Result<Value> {
    for client in Client::all() {
        if let Some(event) = event.strip_prefix(&format!("{}-", client.name())) {
            return match Hook::new(request, Some(client)) {
                Ok(hook) => client.own_hook(event, Ok(&hook)),
                Err(error) => client.own_hook(event, Err(error)),
            };
        }
    }
    let hook = Hook::new(request, None)?;
    match event {
        "begin" => hook.begin(),
        "switch" => hook.switch(),
        "threshold" => hook.threshold(),
        "rescue" => hook.rescue().map(Value::from),
        "replace" => hook.replace(),
        _ => Err(Error::Options(format!("there is no hook {event}; run `snap install` again"))),
    }
}

struct Hook {
    client: Client,
    request: Request,
    options: Options,
}

impl Hook {
    fn new(request: &str, client: Option<Client>) -> Result<Self> {
        let wrong = |why: &dyn std::fmt::Display| {
            Error::Input(format!(
                "the hook's request is not understood ({why}); run `snap install` again"
            ))
        };
        let request: Request = serde_json::from_str(request).map_err(|error| wrong(&error))?;
        let client = client.or(request.client).ok_or_else(|| wrong(&"it names no client"))?;
        let focus = request.focus.as_deref().map(str::trim).filter(|focus| !focus.is_empty());
        let options = Options {
            model: request.model.clone(),
            images: if request.vision == Some(false) { Images::Never } else { Images::Auto },
            wishes: Wishes { focus: focus.map(str::to_owned), ..Wishes::default() },
            settings: Settings::load()?,
            ..Options::default()
        };
        Ok(Self { client, request, options })
    }

    /// The prompt that `/snap` starts with, unless the turn would be spent in vain.
    fn begin(&self) -> Result<Value> {
        // The record of a task that the user has just stopped may be yet to come.
        if self.is_busy()? && self.await_file(|| self.is_busy().ok().filter(|&it| !it)).is_none() {
            return Ok(json!({"mustWait": true}));
        }
        let model = self.destination(&self.load()?)?.model;
        let offered = marker("eye-test-offered", &model.id)?;
        let could_gain =
            model.vision && self.request.vision != Some(false) && model.profile == Profile::Large;
        if !self.request.attended || !could_gain || offered.exists() {
            return Ok(json!({"prompt": INSTRUCTIONS, "eyeTest": null}));
        }
        files::put(&offered, &model.id)?;
        let stake = match model.misreads {
            true => "is known to misread frames, so it gets none until it passes a short eye test",
            false => {
                "gets large type until it passes a short eye test; then it may get smaller type, which takes fewer tokens"
            }
        };
        let question = format!("{} {stake}. Test it first?", model.id);
        let prompt = format!(
            "First take snap's eye test: call its eye_test tool with the model {}, and follow what that returns.",
            json!(model.id)
        );
        Ok(json!({"prompt": INSTRUCTIONS, "eyeTest": {"question": question, "prompt": prompt}}))
    }

    /// A fresh session.
    fn switch(&self) -> Result<Value> {
        let loaded = self.load()?;
        let restrictions = carried_restrictions(&self.saved(&loaded)?, self.client)?;
        let mut packed = self.pack(&loaded, &self.options)?;
        packed.restrictions = restrictions;
        let summary = summary(&packed.manifest);
        let handoff = Folder::open(&packed.path)?.handoff()?;
        let fresh = packed.into_session(&self.request.cwd)?;
        Ok(
            json!({"id": fresh.id, "summary": format!("{summary} The old session is {}.", self.request.id), "refused": handoff.refused(), "warning": no_draft(&handoff, loaded.turns())}),
        )
    }

    /// Whether to switch, after a turn.
    fn threshold(&self) -> Result<Value> {
        let fill =
            Fill { tokens: self.request.tokens, window: self.request.window.unwrap_or(u64::MAX) };
        let automatic = self.options.settings.switch(&self.request.cwd) == Switch::Auto;
        Ok(json!(self.occasion(fill)?.map(|Occasion { reason, must_wait }| {
            json!({"automatic": automatic, "reason": reason, "mustWait": must_wait})
        })))
    }

    fn is_busy(&self) -> Result<bool> {
        self.client.has_background_work(self.transcript()?, &self.request.background)
    }

    /// The message to use in place of a compaction.
    fn replace(&self) -> Result<Value> {
        // The client keeps the last turns itself.
        let (packed, bundle) =
            self.pack_in_place(&Options { tail_tokens: 0, ..self.options.clone() })?;
        let mut frames = packed.manifest.frames.iter().map(|frame| packed.path.join(&frame.file));
        let part = |part: Part| match part {
            Part::Text(text) => json!({"text": text}),
            Part::Frame(_) => json!({"frame": frames.next().unwrap_or_default().to_string_lossy()}),
        };
        let parts: Value = bundle.message(&packed.lookup()?).parts.into_iter().map(part).collect();
        Ok(
            json!({"summary": rescued(&packed, &bundle, usize::MAX)?, "parts": parts, "refused": bundle.handoff.refused(), "warning": self.request.asked.then(|| no_draft(&bundle.handoff, &bundle.turns))}),
        )
    }

    /// A bundle for the asking session's own use.
    fn pack_in_place(&self, options: &Options) -> Result<(Packed, Bundle)> {
        let loaded = self.load()?;
        let packed = self.pack(&loaded, options)?;
        kept::Record::new(&packed.title, packed.client, self.transcript()?, None)
            .save(&packed.path)?;
        let bundle = Folder::open(&packed.path)?.load_with(loaded.shared_turns())?;
        Ok((packed, bundle))
    }

    fn pack(&self, loaded: &Loaded, options: &Options) -> Result<Packed> {
        Packed::render(self.client, loaded, &self.destination(loaded)?, options)
    }

    fn saved(&self, loaded: &Loaded) -> Result<SavedSession<'_>> {
        saved_session(Input::Path(self.transcript()?), loaded.transcript())
    }

    fn destination(&self, loaded: &Loaded) -> Result<Destination> {
        let mut chosen =
            Destination::choose(self.client, loaded.transcript(), None, &self.options)?;
        chosen.model.window = self.request.window.unwrap_or(chosen.model.window);
        Ok(chosen)
    }

    /// The session's history, up to and including the last reply, which is where the verdicts are.
    fn load(&self) -> Result<Loaded> {
        let path = self.transcript()?;
        let load = || store::load(Input::Path(path), None);
        let reply = self.request.last_reply.as_deref().filter(|reply| !reply.trim().is_empty());
        let reply = reply.map(|reply| clean::text(reply, &mut Default::default()));
        let missing_reply = |loaded: &Loaded| {
            let last = loaded.turns().iter().rfind(|turn| turn.role == Role::Assistant);
            let ending = last.and_then(|turn| turn.text.trim_end().lines().last());
            reply.as_deref().filter(|reply| reply.trim_end().lines().last() != ending)
        };
        // Early on, the file holds only the client's own notes, and cannot be read as a session.
        if let Some(whole) =
            self.await_file(|| load().ok().filter(|it| missing_reply(it).is_none()))
        {
            return Ok(whole);
        }
        let mut loaded = load()?;
        if let Some(reply) = missing_reply(&loaded) {
            loaded.push(Turn::new(Role::Assistant, reply));
        }
        Ok(loaded)
    }

    fn transcript(&self) -> Result<&Path> {
        let named = self.request.transcript.as_deref();
        let saved = named.and_then(|path| self.await_file(|| path.is_file().then_some(path)));
        saved.ok_or_else(|| Error::Client("this session has no saved history yet".into()))
    }

    /// Waits for the client's writing, unless the session has had no reply to write.
    fn await_file<T>(&self, mut look: impl FnMut() -> Option<T>) -> Option<T> {
        let has_begun = self.request.tokens > 0 || self.request.last_reply.is_some();
        if has_begun { once_written(look) } else { look() }
    }
}

impl HookedSession for Hook {
    fn id(&self) -> &str {
        &self.request.id
    }

    fn file(&self) -> Option<&Path> {
        self.request.transcript.as_deref()
    }

    fn occasion(&self, fill: Fill) -> Result<Option<Occasion>> {
        let Request { id, cwd, .. } = &self.request;
        let Some(must_wait) = fill.due(id, cwd, &self.options.settings, || self.is_busy())? else {
            return Ok(None);
        };
        let loaded = self.load()?;
        let destination = self.destination(&loaded)?;
        // The proxy keeps such a session small by itself, if it may draw for the model.
        if variable(COMPACTING_VARIABLE).is_some()
            && destination.model.gets_frames(self.options.images)
        {
            return Ok(None);
        }
        let options = destination.applied_to(&self.options);
        let draft = loaded.prepare(&options, None, None)?;
        Ok(fill.after_switch(loaded.transcript(), draft.manifest.tokens.message()).map(|fresh| {
            let (now, fresh) = (fill.tokens.div_ceil(1000), fresh.div_ceil(1000));
            let reason = format!("The context holds {now}k tokens; a fresh session with its history would start at about {fresh}k.");
            Occasion { reason, must_wait }
        }))
    }

    fn rescue(&self) -> Result<String> {
        let (packed, bundle) = self.pack_in_place(&self.options)?;
        rescued(&packed, &bundle, self.client.rescue_units())
    }
}

/// What to tell the user if the last reply, which was asked for a draft, holds none.
fn no_draft(handoff: &Handoff, turns: &[Turn]) -> Option<&'static str> {
    let reply = turns.iter().rfind(|turn| turn.role == Role::Assistant);
    let verified = handoff.verify(reply.map_or("", |turn| &turn.text), turns);
    (verified.accepted == 0 && verified.refused.is_empty())
        .then_some("The agent's reply held no draft, so it added no rules or verdicts.")
}

fn rescued(packed: &Packed, bundle: &Bundle, limit: usize) -> Result<String> {
    let handoff = handoff::for_reader(&bundle.handoff, &bundle.turns);
    Ok(rescue::text(&handoff, Path::new(&lasting_path()?), &packed.path, limit))
}

/// What was carried, and what the user would otherwise not learn was left behind.
fn summary(manifest: &Manifest) -> String {
    let Manifest { source, frames, tokens, losses, .. } = manifest;
    let mut text = format!(
        "Fresh session: {} turns in {} frames and a handoff, about {}k tokens.",
        source.turns,
        frames.len(),
        tokens.message().div_ceil(1000),
    );
    for loss in losses.iter().filter(|loss| {
        matches!(loss.kind, LossKind::CutTurn | LossKind::MissingBundle | LossKind::MissingHistory)
    }) {
        text += &format!(" Note: {}: {}.", loss.kind.describe(), loss.count);
    }
    text
}
