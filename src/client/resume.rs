//! From a history to a fresh session that opens with it, in two steps, so that the handoff can be
//! edited in between. The old session is only read.

use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::Value;

use super::install::own_path;
use super::reader::Reader;
use super::restrictions::Restrictions;
use super::saved::Saved;
use super::sessions::{project_folders, short_title};
use super::{Client, claude, codex, kept, pi};
use crate::bundle::{Bundle, Manifest};
use crate::conversation::Options;
use crate::error::Result;
use crate::files;
use crate::message::{Lookup, Message, Part};
use crate::model::Images;
use crate::store::{self, Folder, Input, Loaded};
use crate::turn::Role;

const TITLE_PREFIX: &str = "snap: ";

/// A kept bundle that has no session yet.
pub struct Packed {
    pub client: Client,
    pub path: PathBuf,
    pub manifest: Manifest,
    pub title: String,
    /// The model to start the client on.
    pub model: Option<String>,
    /// What the session is to be held to.
    pub(super) restrictions: Option<Restrictions>,
    /// Whether those are the narrowest, for want of the old session's file.
    is_guess: bool,
}

/// A session that opens with a bundle.
#[derive(Serialize)]
pub struct Fresh {
    pub id: String,
    pub client: Client,
    pub title: String,
    pub model: Option<String>,
    /// The session's file.
    pub path: PathBuf,
    pub bundle: PathBuf,
    /// Where the client is to run.
    pub cwd: PathBuf,
    /// The command line that opens it.
    pub command: Vec<String>,
    /// What it is held to, in a few words.
    pub restrictions: Option<String>,
}

/// What a client's new session is made of.
pub(super) struct Opening<'a> {
    pub title: &'a str,
    pub cwd: &'a Path,
    pub model: Option<&'a str>,
    pub restrictions: Option<&'a Restrictions>,
    message: Message<'a>,
}

impl Packed {
    /// Makes a kept bundle for `client` from what was `loaded` from `input`. With `restricted`, its
    /// session will be allowed no more than the old one was.
    pub fn new(
        client: Client,
        input: Input,
        loaded: &Loaded,
        restricted: bool,
        options: &Options,
    ) -> Result<Self> {
        let saved = Saved::of(input, loaded.transcript())?;
        let restrictions = if restricted { Restrictions::carried(&saved, client)? } else { None };
        let bundle = match input {
            Input::Path(path) if path.is_dir() => Some(Folder::open(path)?),
            _ => None,
        };
        let rendered_for = bundle.as_ref().and_then(|bundle| bundle.manifest.model.as_deref());
        let reader = Reader::choose(client, loaded.transcript(), &saved, rendered_for, options)?;
        // What the user looked at is what is sent, if it suits and `options` ask for nothing.
        let suits = |bundle: &Folder| {
            reader.takes(&bundle.manifest, &options.settings) && !shapes_a_render(options)
        };
        let packed = match bundle.filter(suits) {
            Some(bundle) => Self::copy(client, loaded, &reader, &bundle),
            None => Self::render(client, loaded, &reader, options),
        };
        Ok(Self { restrictions, is_guess: saved.is_gone(), ..packed? })
    }

    fn copy(client: Client, loaded: &Loaded, reader: &Reader, bundle: &Folder) -> Result<Self> {
        let path = kept::new_path()?;
        store::copy(bundle, &path)?;
        Ok(Self::at(path, bundle.manifest.clone(), client, loaded, reader))
    }

    pub(super) fn render(
        client: Client,
        loaded: &Loaded,
        reader: &Reader,
        options: &Options,
    ) -> Result<Self> {
        let path = kept::new_path()?;
        let manifest = store::save(loaded, &path, &reader.applied_to(options))?;
        Ok(Self::at(path, manifest, client, loaded, reader))
    }

    fn at(
        path: PathBuf,
        manifest: Manifest,
        client: Client,
        loaded: &Loaded,
        reader: &Reader,
    ) -> Self {
        let first_words = loaded.transcript().turns.iter().find(|turn| turn.role == Role::User);
        let title =
            manifest.session.title.as_deref().or(first_words.map(|turn| turn.text.as_str()));
        let title = title.unwrap_or("untitled").trim_start_matches(TITLE_PREFIX);
        let title = short_title(Some(&format!("{TITLE_PREFIX}{title}")));
        let model = reader.is_certain.then(|| reader.id.clone());
        Self { client, path, manifest, title, model, restrictions: None, is_guess: false }
    }

    pub(super) fn lookup(&self) -> Result<Lookup> {
        Ok(Lookup::Command { program: own_path()?.into(), bundle: self.path.clone() })
    }

    /// Creates the session, with the handoff as it now stands, for the project that holds `here`.
    pub fn into_session(mut self, here: &Path) -> Result<Fresh> {
        let recorded = self.manifest.session.cwd.as_deref().map(Path::new);
        let cwd = project_folders(here).find(|&folder| Some(folder) == recorded).unwrap_or(here);
        let bundle = Bundle::open(&self.path)?;
        let message = bundle.message(&self.lookup()?);
        if let Some(Restrictions::Claude(mode)) = &mut self.restrictions {
            *mode = mode.granted(cwd);
        }
        let (model, restrictions) = (self.model.as_deref(), self.restrictions.as_ref());
        let opening = Opening { title: &self.title, cwd, model, restrictions, message };
        let (id, path) = match self.client {
            Client::Claude => claude::create_session(&opening),
            Client::Codex => codex::create_session(&opening),
            Client::Pi => pi::create_session(&opening),
        }?;
        if let Some(Restrictions::Codex(policy)) = &mut self.restrictions
            && let Some(given) = codex::Policy::of(&Saved::at(self.client, &path))
        {
            // It may be narrower than was asked for.
            *policy = given;
        }
        kept::Record::new(&self.title, self.client, &path, self.manifest.session.id)
            .save(&self.path)?;
        let Self { client, title, model, path: bundle, restrictions, is_guess, .. } = self;
        let mut command = command_line(client, &id, model.as_deref());
        command.extend(restrictions.iter().flat_map(Restrictions::arguments));
        let why = if is_guess { ", since the old session's file was not found" } else { "" };
        let restrictions = restrictions.map(|restrictions| restrictions.describe() + why);
        let cwd = cwd.to_owned();
        Ok(Fresh { id, client, title, model, path, bundle, cwd, command, restrictions })
    }
}

impl Fresh {
    /// The client, about to open this session.
    pub fn launcher(&self) -> Command {
        let mut command = self.client.command();
        command.args(&self.command[1..]).current_dir(&self.cwd);
        command
    }
}

impl Opening<'_> {
    /// The message as a client's content blocks. `image` is given a frame in base64.
    pub fn content(&self, text: impl Fn(&str) -> Value, image: impl Fn(String) -> Value) -> Value {
        let block = |part: &Part| match part {
            Part::Text(words) => text(words),
            Part::Frame(png) => image(BASE64_STANDARD.encode(png)),
        };
        self.message.parts.iter().map(block).collect()
    }
}

/// Writes a session file, which a running client then sees whole or not at all.
pub(super) fn write_records(path: &Path, records: &[Value]) -> Result<()> {
    files::put(path, &records.iter().map(|record| format!("{record}\n")).collect::<String>())
}

fn command_line(client: Client, id: &str, model: Option<&str>) -> Vec<String> {
    let resume = match client {
        Client::Claude => "--resume",
        Client::Codex => "resume",
        Client::Pi => "--session",
    };
    let provider = model.filter(|_| client == Client::Pi).and_then(pi::provider_of);
    let mut words = vec![client.name(), resume, id];
    words.extend(model.iter().flat_map(|model| ["--model", model]));
    words.extend(provider.iter().flat_map(|provider| ["--provider", provider]));
    words.into_iter().map(str::to_owned).collect()
}

fn shapes_a_render(options: &Options) -> bool {
    let Options { profile, frame, images, tail_tokens, budget_tokens, wishes, .. } = options;
    (*profile, *frame, *images, *tail_tokens, *budget_tokens)
        != (None, None, Images::Auto, Options::DEFAULT_TAIL_TOKENS, None)
        || *wishes != Default::default()
        || options.draft.is_some()
}
