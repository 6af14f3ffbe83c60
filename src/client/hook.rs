//! What the code installed in a client asks of `snap`: one JSON request in, one JSON answer out.
//! The user's text travels inside the request, so no shell ever sees it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::install::own_path;
use super::reader::Reader;
use super::restrictions::Restrictions;
use super::resume::Packed;
use super::saved::Saved;
use super::threshold::{Fill, marker};
use super::{Client, VERDICTS_PROMPT, codex, kept, rescue};
use crate::bundle::{Bundle, Manifest};
use crate::conversation::Options;
use crate::error::{Error, IoContext, Result};
use crate::handoff::{self, Wishes};
use crate::message::Part;
use crate::model::{Images, Profile};
use crate::settings::{Settings, Switch};
use crate::store::{self, Folder, Input, Loaded};
use crate::turn::{LossKind, Role, Turn};
use crate::{clean, files};

/// Claude Code shows the model a preview in place of hook context over 10,000 characters.
const CLAUDE_CONTEXT_UNITS: usize = 9_900;
/// Codex takes any length, but has just made room by compacting.
const CODEX_CONTEXT_UNITS: usize = 30_000;
/// How long a client gets to write its last reply to the session file, which it does on a timer.
const FLUSH: Duration = Duration::from_secs(3);

/// What a client can ask for.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Event {
    /// The prompt that `/snap` starts with
    Begin,
    /// A fresh session
    Switch,
    /// Whether to switch, after a turn
    Threshold,
    /// The handoff to put back after the client's own compaction
    Rescue,
    /// The message to use in place of a compaction
    Replace,
    /// Codex's Stop hook
    CodexStop,
    /// Codex's PreCompact hook
    CodexPreCompact,
    /// Codex's SessionStart hook, after a compaction
    CodexCompacted,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    #[serde(default = "codex")]
    client: Client,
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
}

/// Codex's request is its own hook input, which does not name it.
fn codex() -> Client {
    Client::Codex
}

/// The answer to `request`.
pub fn answer(event: Event, request: &str) -> Result<Value> {
    let answer = Hook::new(request).and_then(|hook| match event {
        Event::Begin => hook.begin(),
        Event::Switch => hook.switch(),
        Event::Threshold => hook.threshold(),
        Event::Rescue => hook.rescue(),
        Event::Replace => hook.replace(),
        Event::CodexStop => hook.notice(),
        Event::CodexPreCompact => hook.put_aside(),
        Event::CodexCompacted => hook.put_back(),
    });
    match (event, answer) {
        // Codex does not show why a hook failed, and takes exit status 2 for "keep working".
        (Event::CodexStop | Event::CodexPreCompact, Err(error)) => {
            Ok(json!({"systemMessage": format!("snap: {error}")}))
        }
        (Event::CodexCompacted, Err(error)) => {
            let mut answer = after_compaction(rescue::FRAMES_GONE);
            answer["systemMessage"] = format!("snap: {error}").into();
            Ok(answer)
        }
        (_, answer) => answer,
    }
}

struct Hook {
    request: Request,
    options: Options,
}

impl Hook {
    fn new(request: &str) -> Result<Self> {
        let request: Request = serde_json::from_str(request).map_err(|error| {
            Error::Input(format!(
                "the hook's request is not understood ({error}); run `snap install` again"
            ))
        })?;
        let focus = request.focus.as_deref().map(str::trim).filter(|focus| !focus.is_empty());
        let options = Options {
            model: request.model.clone(),
            images: if request.vision == Some(false) { Images::Never } else { Images::Auto },
            wishes: Wishes { focus: focus.map(str::to_owned), ..Wishes::default() },
            settings: Settings::load()?,
            ..Options::default()
        };
        Ok(Self { request, options })
    }

    fn begin(&self) -> Result<Value> {
        let model = self.options.settings.model(Some(&self.reader(&self.load()?)?.id));
        let offered = marker("eye-test-offered", &model.id)?;
        let could_gain =
            model.vision && self.request.vision != Some(false) && model.profile == Profile::Large;
        if !self.request.attended || !could_gain || offered.exists() {
            return Ok(json!({"prompt": VERDICTS_PROMPT, "eyeTest": null}));
        }
        files::put(&offered, &model.id)?;
        let question = format!(
            "{} gets large type until it passes a short eye test; then frames hold about three times as much. Test it first?",
            model.id
        );
        let prompt = format!(
            "First take snap's eye test: call its eye_test tool with the model {}, and follow what that returns.",
            json!(model.id)
        );
        Ok(json!({"prompt": VERDICTS_PROMPT, "eyeTest": {"question": question, "prompt": prompt}}))
    }

    fn switch(&self) -> Result<Value> {
        let loaded = self.load()?;
        let restrictions = Restrictions::carried(&self.saved(&loaded)?, self.request.client)?;
        let mut packed = self.pack(&loaded, &self.options)?;
        packed.restrictions = restrictions;
        let summary = summary(&packed.manifest);
        let handoff = Folder::open(&packed.path)?.handoff()?;
        let fresh = packed.into_session(&self.request.cwd)?;
        Ok(
            json!({"id": fresh.id, "summary": format!("{summary} The old session is {}.", self.request.id), "refused": handoff.refused()}),
        )
    }

    fn threshold(&self) -> Result<Value> {
        let fill =
            Fill { tokens: self.request.tokens, window: self.request.window.unwrap_or(u64::MAX) };
        let automatic = self.options.settings.switch(&self.request.cwd) == Switch::Auto;
        Ok(json!(
            self.reason_to_switch(fill)?
                .map(|reason| json!({"automatic": automatic, "reason": reason}))
        ))
    }

    fn notice(&self) -> Result<Value> {
        // A session that is not saved has no file, and cannot be carried on.
        let Some(rollout) = &self.request.transcript else { return Ok(json!({})) };
        let Some((tokens, window)) = codex::context_use(rollout)? else { return Ok(json!({})) };
        let Some(reason) = self.reason_to_switch(Fill { tokens, window })? else {
            return Ok(json!({}));
        };
        let command = format!("{} resume {}", codex::invocation(&own_path()?), self.request.id);
        Ok(
            json!({"systemMessage": format!("snap: {reason} Type $snap to record the verdicts, then run: {command}")}),
        )
    }

    fn reason_to_switch(&self, fill: Fill) -> Result<Option<String>> {
        if !fill.is_due(&self.request.id, &self.request.cwd, &self.options.settings)? {
            return Ok(None);
        }
        let loaded = self.load()?;
        let options = self.reader(&loaded)?.applied_to(&self.options);
        let draft = loaded.prepare(&options, None, None)?;
        Ok(fill.after_switch(loaded.transcript(), draft.manifest.tokens.message()).map(|fresh| {
            let (now, fresh) = (fill.tokens.div_ceil(1000), fresh.div_ceil(1000));
            format!("The context holds {now}k tokens; a fresh session with its history would start at about {fresh}k.")
        }))
    }

    fn rescue(&self) -> Result<Value> {
        let (packed, bundle) = self.pack_in_place(&self.options)?;
        Ok(json!(rescued(&packed, &bundle, CLAUDE_CONTEXT_UNITS)?))
    }

    /// Codex runs each hook in a process of its own, so the handoff waits in a file.
    fn put_aside(&self) -> Result<Value> {
        if self.request.transcript.is_some() {
            files::put(&self.aside()?, &self.codex_rescue()?)?;
        }
        Ok(json!({}))
    }

    fn put_back(&self) -> Result<Value> {
        if self.request.transcript.is_none() {
            return Ok(after_compaction(rescue::FRAMES_GONE));
        }
        let aside = self.aside()?;
        let text = match files::read_if_present(&aside)? {
            Some(text) => std::fs::remove_file(&aside).map(|()| text).cannot("remove", &aside)?,
            // The earlier hook failed or is not trusted. The file still holds the history.
            None => self.codex_rescue()?,
        };
        Ok(after_compaction(&text))
    }

    /// By the session's file, since subagents share their parent's id.
    fn aside(&self) -> Result<PathBuf> {
        marker("rescued", &self.transcript()?.to_string_lossy())
    }

    fn codex_rescue(&self) -> Result<String> {
        let (packed, bundle) = self.pack_in_place(&self.options)?;
        rescued(&packed, &bundle, CODEX_CONTEXT_UNITS)
    }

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
            json!({"summary": rescued(&packed, &bundle, usize::MAX)?, "parts": parts, "refused": bundle.handoff.refused()}),
        )
    }

    /// A bundle for the asking session's own use.
    fn pack_in_place(&self, options: &Options) -> Result<(Packed, Bundle)> {
        let packed = self.pack(&self.load()?, options)?;
        kept::Record::new(&packed.title, packed.client, self.transcript()?, None)
            .save(&packed.path)?;
        let bundle = Bundle::open(&packed.path)?;
        Ok((packed, bundle))
    }

    fn pack(&self, loaded: &Loaded, options: &Options) -> Result<Packed> {
        Packed::render(self.request.client, loaded, &self.reader(loaded)?, options)
    }

    fn saved(&self, loaded: &Loaded) -> Result<Saved<'_>> {
        Saved::of(Input::Path(self.transcript()?), loaded.transcript())
    }

    fn reader(&self, loaded: &Loaded) -> Result<Reader> {
        let (client, saved) = (self.request.client, self.saved(loaded)?);
        let mut reader = Reader::choose(client, loaded.transcript(), &saved, None, &self.options)?;
        reader.window = self.request.window.unwrap_or(reader.window);
        Ok(reader)
    }

    /// The session's history, up to and including the last reply, which is where the verdicts are.
    fn load(&self) -> Result<Loaded> {
        let (path, deadline) = (self.transcript()?, Instant::now() + FLUSH);
        let load = || store::load(Input::Path(path), None);
        let Some(reply) =
            self.request.last_reply.as_deref().filter(|reply| !reply.trim().is_empty())
        else {
            return load();
        };
        let reply = clean::text(reply, &mut Default::default()).into_owned();
        loop {
            let mut loaded = load()?;
            let last = loaded.transcript().turns.iter().rfind(|turn| turn.role == Role::Assistant);
            if last.is_some_and(|turn| {
                turn.text.trim_end().lines().last() == reply.trim_end().lines().last()
            }) {
                return Ok(loaded);
            }
            if Instant::now() > deadline {
                loaded.push(Turn::new(Role::Assistant, reply));
                return Ok(loaded);
            }
            std::thread::sleep(FLUSH / 30);
        }
    }

    fn transcript(&self) -> Result<&Path> {
        let saved = self.request.transcript.as_deref().filter(|path| path.is_file());
        saved.ok_or_else(|| Error::Client("this session has no saved history yet".into()))
    }
}

fn after_compaction(context: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})
}

fn rescued(packed: &Packed, bundle: &Bundle, limit: usize) -> Result<String> {
    let handoff = handoff::for_reader(&bundle.handoff, &bundle.turns);
    Ok(rescue::text(&handoff, Path::new(&own_path()?), &packed.path, limit))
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
