//! What `snap` needs of a coding client.

use std::any::Any;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::headless::{Dialogue, Stage};
use super::launch::{Launcher, command_for};
use super::places::{modified, once_each, session_files_in};
use super::restrictions::{Reach, Restrictions};
use super::saved::SavedSession;
use super::threshold::Fill;
use crate::error::{Error, Result};
use crate::message::{Message, Part};
use crate::model::Host;
use crate::settings::Settings;
use crate::transcript::Format;

/// Where one client keeps things, and how it spells them.
pub trait CodingClient: Launcher + Sync {
    /// Its command, which is also its name on our command line.
    fn name(&self) -> &'static str;

    fn writes(&self, format: Format) -> bool;

    /// The folder of its settings and sessions.
    fn home(&self) -> Result<PathBuf>;

    fn command(&self) -> Command {
        command_for(self.name().as_ref())
    }

    /// Whether it runs this model without being set up for it.
    fn is_made_for(&self, model: &str) -> bool;

    /// What the tested version starts on.
    fn default_model(&self) -> Option<&'static str>;

    /// The model in its settings, unless that is an alias which only the client can resolve.
    fn configured_model(&self, settings: &Settings) -> Option<String>;

    /// How it narrows a model's window.
    fn host(&self) -> Host {
        Host::Other
    }

    /// The route that it takes to its maker's models in a project, where their ids do not say.
    fn route(&self, _project: &Path) -> Option<&'static str> {
        None
    }

    /// The variable by which it tells the commands that it runs which session they are in.
    fn session_variable(&self) -> &'static str;

    /// Whether that variable holds the session's file, and not its id.
    fn exports_file(&self) -> bool {
        false
    }

    /// The folders of all its sessions, each with how many levels below it they may lie.
    fn session_folders(&self) -> Result<Vec<(PathBuf, usize)>>;

    /// Its session files in all projects. Each has the session's id in its name.
    fn session_files(&self) -> Result<Vec<PathBuf>> {
        let files = |(folder, depth): (PathBuf, usize)| session_files_in(&folder, depth);
        Ok(once_each(self.session_folders()?.into_iter().flat_map(files).collect()))
    }

    /// Those of `files` that a session goes on in.
    fn current_files(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        files
    }

    /// The current files in all projects, the last written first.
    fn newest_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = self.current_files(self.session_files()?);
        files.sort_by_cached_key(|path| (Reverse(modified(path)), path.clone()));
        Ok(files)
    }

    /// The current files of the main sessions that were started in these folders, and maybe in others.
    fn project_files(&self, folders: &[&Path]) -> Result<Vec<ProjectFile>>;

    /// A session's name, where that is kept apart from its file.
    fn title(&self, _id: &str) -> Option<String> {
        None
    }

    /// What one of its sessions was last held to.
    fn restrictions_of(&self, saved: &SavedSession) -> Option<Box<dyn Restrictions>>;

    /// Its widest restrictions that go no further than `reach`.
    fn restrictions_within(&self, reach: Reach) -> Box<dyn Restrictions>;

    /// Saves a session that holds `opening`.
    fn create_session(&self, opening: &Opening) -> Result<Created>;

    /// What it needs in order to run `command`, which is `snap`.
    fn kit(&self, command: &str) -> Kit;

    /// Whether a session has background shells or the like, which a switch would end or leave
    /// behind. `listed` are the ids that our script saw at the end of the last turn.
    fn has_background_work(&self, _file: &Path, _listed: &[String]) -> Result<bool> {
        Ok(false)
    }

    /// How much text a hook may put back after a compaction, in UTF-16 units.
    fn rescue_units(&self) -> usize {
        usize::MAX
    }

    /// Answers `snap hook NAME-EVENT`, for a client whose own hooks run that with no script of ours between.
    fn own_hook(&self, event: &str, _session: Result<&dyn HookedSession>) -> Result<Value> {
        Err(Error::Options(format!("{} has no hook {event}", self.name())))
    }

    /// Starts it headless, with none of its own tools and none of the user's additions.
    fn start_writer(&self, stage: &Stage) -> Result<Box<dyn Dialogue>>;
}

/// A session's file, and the folder that the session was started in.
pub struct ProjectFile {
    pub project: PathBuf,
    pub path: PathBuf,
}

/// What a new session is made of.
pub struct Opening<'a> {
    pub title: &'a str,
    pub cwd: &'a Path,
    pub model: Option<&'a str>,
    /// In the terms of the client that is to open it.
    pub restrictions: Option<&'a dyn Restrictions>,
    pub message: Message<'a>,
}

impl Opening<'_> {
    pub fn restrictions<T: Restrictions>(&self) -> Option<&T> {
        (self.restrictions? as &dyn Any).downcast_ref()
    }
}

/// A session that has been saved.
pub struct Created {
    pub id: String,
    pub path: PathBuf,
    /// What makes the client open it.
    pub arguments: Vec<String>,
    /// What it is held to, in a few words. That may be narrower than was asked for.
    pub restrictions: Option<String>,
}

/// What is installed in a client. Paths are relative to the client's home.
#[derive(Default)]
pub struct Kit {
    /// Our folder, which the client loads.
    pub folder: &'static str,
    /// Its files, by their paths in it.
    pub files: Vec<(&'static str, String)>,
    /// What the client puts there for its own use.
    pub generated: &'static [&'static str],
    /// A TOML file of the client's, and the tables to append to it.
    pub config: Option<(&'static str, String)>,
    /// What the user does next.
    pub next_step: &'static str,
}

/// The session from which a hook calls.
pub trait HookedSession {
    fn id(&self) -> &str;

    /// `None` for a session that is not saved.
    fn file(&self) -> Option<&Path>;

    /// What to say if a switch is due and pays.
    fn occasion(&self, fill: Fill) -> Result<Option<Occasion>>;

    /// Keeps a bundle, and gives its handoff as the text to put back after a compaction.
    fn rescue(&self) -> Result<String>;
}

/// A moment at which to bring up a switch.
pub struct Occasion {
    pub reason: String,
    /// Whether background work stands in its way.
    pub must_wait: bool,
}

/// A message as a client's content blocks.
pub fn content_blocks(
    message: &Message,
    text: impl Fn(&str) -> Value,
    image: impl Fn(&[u8]) -> Value,
) -> Value {
    let block = |part: &Part| match part {
        Part::Text(words) => text(words),
        Part::Frame(png) => image(png),
    };
    message.parts.iter().map(block).collect()
}

/// An option with its value, if there is one.
pub fn option_words(name: &str, value: Option<&str>) -> Vec<String> {
    value.into_iter().flat_map(|value| [name.into(), value.into()]).collect()
}

/// A client's script, with the notice of lost frames and the command's path as string literals.
pub fn script(source: &str, command: &str) -> String {
    let literal = |text: &str| Value::from(text).to_string();
    let source = source.replacen(r#""__FRAMES_GONE__""#, &literal(super::rescue::FRAMES_GONE), 1);
    source.replacen(r#""__SNAP__""#, &literal(command), 1)
}
