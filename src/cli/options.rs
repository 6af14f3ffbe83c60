//! The options and the input of every command that renders, resolved once into library values.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::{NonEmptyStringValueParser, PathBufValueParser, TypedValueParser};

use super::output::note;
use crate::conversation::Options;
use crate::handoff::Wishes;
use crate::model::{Images, Profile, Size};
use crate::settings::Settings;
use crate::store::{Folder, Input};
use crate::transcript::Format;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Rendering")]
pub struct RenderOptions {
    /// The model that will read the bundle [default: the transcript's own]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// The type that frames are set in: large, medium, balanced, dense or classic [default: the model's]
    #[arg(long, value_name = "NAME")]
    profile: Option<Profile>,
    /// The size of a full frame [default: the model's]
    #[arg(long, value_name = "WxH")]
    frame: Option<Size>,
    /// When to draw the history [default: auto]
    #[arg(long, value_enum, value_name = "WHEN")]
    images: Option<Images>,
    /// How much of the last turns goes as text too; 0 for none [default: 2000, and 0 in a request]
    #[arg(long, value_name = "TOKENS")]
    tail: Option<u64>,
    /// The most that the whole message may take [default: a quarter of the window]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<u64>,
    /// The transcript's format [default: detected from its content]
    #[arg(long, value_enum, value_name = "NAME")]
    format: Option<Format>,
    /// The goal, in your words
    #[arg(long, value_name = "TEXT", help_heading = "Handoff", allow_hyphen_values = true)]
    goal: Option<String>,
    /// What done means
    #[arg(long, value_name = "TEXT", help_heading = "Handoff", allow_hyphen_values = true)]
    done: Option<String>,
    /// A rule to keep under Constraints; can be repeated
    #[arg(long = "pin", value_name = "TEXT", help_heading = "Handoff", allow_hyphen_values = true)]
    pins: Vec<String>,
    /// What comes next; the handoff is shaped for it
    #[arg(long, value_name = "TEXT", help_heading = "Handoff", allow_hyphen_values = true)]
    focus: Option<String>,
    /// A draft of the handoff, by a person or a model; each line is checked
    #[arg(long, value_name = "FILE", help_heading = "Handoff")]
    draft: Option<PathBuf>,
}

impl RenderOptions {
    pub fn resolve(self) -> anyhow::Result<Options> {
        self.over(Options::default())
    }

    /// For a bundle, what is not given is as it was when the bundle was rendered.
    pub fn resolve_for(self, input: Input) -> anyhow::Result<Options> {
        let stored = match input {
            Input::Path(path) if path.is_dir() => {
                Options::of(&Folder::open(path)?.manifest, self.model.as_deref())
            }
            _ => Options::default(),
        };
        self.over(stored)
    }

    pub fn over(self, under: Options) -> anyhow::Result<Options> {
        let focus = self.focus.or(under.wishes.focus);
        Ok(Options {
            model: self.model.or(under.model),
            profile: self.profile.or(under.profile),
            frame: self.frame.or(under.frame),
            images: self.images.unwrap_or(under.images),
            tail_tokens: self.tail.unwrap_or(under.tail_tokens),
            budget_tokens: self.budget.or(under.budget_tokens),
            wishes: Wishes { goal: self.goal, done: self.done, pins: self.pins, focus },
            draft: self.draft.as_deref().map(crate::files::read_text).transpose()?,
            format: self.format,
            settings: Settings::load()?,
            ..under
        })
    }
}

/// Refuses `-o -`, which would otherwise leave private data in a file of that name.
pub fn output_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_str() {
        Some("-") => Err("this is not written to standard output; name a place on disk"),
        _ => Ok(path),
    })
}

/// A word that names no file may be a session's id.
pub fn file_or_session(path: &Path) -> anyhow::Result<PathBuf> {
    let Some(id) = path.to_str().filter(|_| !path.exists()) else { return Ok(path.into()) };
    let session = crate::client::session_by_id(id, &std::env::current_dir()?)?;
    Ok(session.map_or(path.into(), |found| found.path))
}

/// What a FILE argument stands for.
pub enum GivenInput {
    Path(PathBuf),
    StandardInput(Vec<u8>),
}

impl GivenInput {
    /// `-` is standard input, and no argument is the current session, whose title is printed.
    pub fn new(file: Option<&Path>) -> anyhow::Result<Self> {
        match file {
            Some(dash) if dash == Path::new("-") => {
                let mut bytes = Vec::new();
                let mut stdin = std::io::stdin().take(crate::transcript::MAX_BYTES + 1);
                stdin.read_to_end(&mut bytes).context("cannot read standard input")?;
                Ok(Self::StandardInput(bytes))
            }
            Some(path) => file_or_session(path).map(Self::Path),
            None => {
                let found = crate::client::current_session(&std::env::current_dir()?)?;
                note(&format!("session: {}", found.title));
                Ok(Self::Path(found.path))
            }
        }
    }

    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Path(path) => Input::Path(path),
            Self::StandardInput(bytes) => Input::Bytes(bytes),
        }
    }
}
