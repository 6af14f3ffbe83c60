//! From a history to a fresh session that opens with it, in two steps, so that the handoff can be
//! edited in between. The old session is only read.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;

use super::destination::Destination;
use super::interface::{Created, Opening};
use super::places::project_folders;
use super::restrictions::{Reach, Restrictions};
use super::saved::SavedSession;
use super::sessions::{saved_session, short_title};
use super::{Client, kept, lasting_path};
use crate::bundle::{Manifest, Turns};
use crate::conversation::Options;
use crate::error::{Error, Result};
use crate::message::Lookup;
use crate::model::Images;
use crate::settings::Settings;
use crate::store::{self, Folder, Input, Loaded};
use crate::transcript::{Format, Transcript};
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
    pub(super) restrictions: Option<Box<dyn Restrictions>>,
    /// Whether those are the narrowest, for want of the old session's file.
    is_guess: bool,
    turns: Turns,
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
        let saved = saved_session(input, loaded.transcript())?;
        let restrictions = if restricted { carried_restrictions(&saved, client)? } else { None };
        let bundle = match input {
            Input::Path(path) if path.is_dir() => Some(Folder::open(path)?),
            _ => None,
        };
        let rendered_for = bundle.as_ref().and_then(|bundle| bundle.manifest.model.as_deref());
        let destination = Destination::choose(client, loaded.transcript(), rendered_for, options)?;
        // What the user looked at is what is sent, if it suits and `options` ask for nothing.
        let suits =
            |bundle: &Folder| destination.takes(&bundle.manifest) && !shapes_a_render(options);
        let given = bundle.as_ref().and_then(|bundle| bundle.manifest.options.clone());
        let packed = match bundle.filter(suits) {
            Some(bundle) => Self::copy(client, loaded, &destination, &bundle),
            None => {
                Self::render(client, loaded, &destination, &destination.keeping(given, options))
            }
        };
        Ok(Self { restrictions, is_guess: saved.is_gone(), ..packed? })
    }

    fn copy(
        client: Client,
        loaded: &Loaded,
        destination: &Destination,
        bundle: &Folder,
    ) -> Result<Self> {
        let path = kept::new_path()?;
        store::copy(bundle, &path)?;
        Ok(Self::at(path, bundle.manifest.clone(), client, loaded, destination))
    }

    pub(super) fn render(
        client: Client,
        loaded: &Loaded,
        destination: &Destination,
        options: &Options,
    ) -> Result<Self> {
        let path = kept::new_path()?;
        let manifest = store::save(loaded, &path, &destination.applied_to(options))?;
        Ok(Self::at(path, manifest, client, loaded, destination))
    }

    fn at(
        path: PathBuf,
        manifest: Manifest,
        client: Client,
        loaded: &Loaded,
        destination: &Destination,
    ) -> Self {
        let first_words = loaded.transcript().turns.iter().find(|turn| turn.role == Role::User);
        let title =
            manifest.session.title.as_deref().or(first_words.map(|turn| turn.text.as_str()));
        let title = title.unwrap_or("untitled").trim_start_matches(TITLE_PREFIX);
        let title = short_title(Some(&format!("{TITLE_PREFIX}{title}")));
        let model = destination.is_certain.then(|| destination.model.id.clone());
        let turns = loaded.shared_turns();
        Self { client, path, manifest, title, model, restrictions: None, is_guess: false, turns }
    }

    pub(super) fn lookup(&self) -> Result<Lookup> {
        Ok(Lookup::Command { program: lasting_path()?.into(), bundle: self.path.clone() })
    }

    /// Creates the session, with the handoff as it now stands, for the project that holds `here`.
    pub fn into_session(self, here: &Path) -> Result<Fresh> {
        let recorded = self.manifest.session.cwd.as_deref().map(Path::new);
        let cwd = project_folders(here).find(|&folder| Some(folder) == recorded).unwrap_or(here);
        let bundle = Folder::open(&self.path)?.load_with(self.turns.clone())?;
        let message = bundle.message(&self.lookup()?);
        let (model, restrictions) = (self.model.as_deref(), self.restrictions.as_deref());
        let opening = Opening { title: &self.title, cwd, model, restrictions, message };
        let Created { id, path, arguments, restrictions } = self.client.create_session(&opening)?;
        kept::Record::new(&self.title, self.client, &path, self.manifest.session.id)
            .save(&self.path)?;
        let Self { client, title, model, path: bundle, is_guess, .. } = self;
        let command = [vec![client.name().to_owned()], arguments].concat();
        let why = if is_guess { ", since the old session's file was not found" } else { "" };
        let restrictions = restrictions.map(|restrictions| restrictions + why);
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

/// The model that `client` is set to, or last used, or else starts on.
pub fn usual_model(client: Client, settings: &Settings) -> Result<Option<String>> {
    let nothing = Transcript::new(Format::Text, Vec::new());
    let options = Options { settings: settings.clone(), ..Options::default() };
    let Destination { model, is_certain } = Destination::choose(client, &nothing, None, &options)?;
    Ok((is_certain || client.default_model().is_some()).then_some(model.id))
}

/// What a session in `client` needs in order to be no wider than the `saved` one. If that is gone,
/// it may have had any restrictions, so the narrowest apply.
pub(super) fn carried_restrictions(
    saved: &SavedSession,
    client: Client,
) -> Result<Option<Box<dyn Restrictions>>> {
    if saved.is_gone() {
        return Ok(Some(client.restrictions_within(Reach::Plan)));
    }
    let from = Client::of(saved.format);
    let Some(own) = from.and_then(|from| from.restrictions_of(saved)) else { return Ok(None) };
    let (stays, reach) = (from == Some(client), own.reach());
    if !own.can_be_kept(stays) {
        return Err(Error::Client(format!(
            "this session's sandbox hid files from the agent, which a fresh session in {} \
             would not; --drop-restrictions carries on with that client's own settings",
            client.name()
        )));
    }
    Ok((reach < Reach::All).then(|| if stays { own } else { client.restrictions_within(reach) }))
}

fn shapes_a_render(options: &Options) -> bool {
    let Options { profile, frame, images, tail_tokens, budget_tokens, wishes, .. } = options;
    (*profile, *frame, *images, *tail_tokens, *budget_tokens)
        != (None, None, Images::Auto, Options::DEFAULT_TAIL_TOKENS, None)
        || *wishes != Default::default()
        || options.draft.is_some()
}
