//! What `show`, `grep`, `check` and `report` are about: a bundle, or a session that has been saved.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::batch::bundle_name;
use super::options::RenderOptions;
use super::output::note;
use crate::client::launch::{COMPACTING_VARIABLE, variable};
use crate::client::{current_session, session_by_id};
use crate::error::Result;
use crate::lookup::{Place, Thread};
use crate::store::{self, Folder, Input, Loaded, Subagent};
use crate::turn::LossKind;

pub enum Subject {
    /// As it was given.
    Path(PathBuf),
    /// Its file.
    Session(PathBuf),
}

/// A subject's turns.
pub enum Searchable {
    Bundle(Box<Folder>),
    Session(Box<Loaded>),
}

impl Subject {
    /// A path that exists goes before an id, and no argument is the current session.
    pub fn new(given: Option<&Path>) -> anyhow::Result<Self> {
        let found = match given {
            None => current_session(&std::env::current_dir()?)?,
            Some(path) => {
                let is_word = path.file_name() == Some(path.as_os_str());
                let Some(id) = path.to_str().filter(|_| is_word && !path.exists()) else {
                    return Ok(Self::Path(path.into()));
                };
                session_by_id(id, &std::env::current_dir()?)?.with_context(|| {
                    format!(
                        "cannot open {id}: there is no such bundle, and no session with that id"
                    )
                })?
            }
        };
        note(&format!("session: {}", found.title));
        Ok(Self::Session(found.path))
    }

    /// The path, or the session's bundle where `snap render` puts it, brought up to date.
    pub fn into_path(self) -> anyhow::Result<PathBuf> {
        let file = match self {
            Self::Path(path) => return Ok(path),
            Self::Session(file) => file,
        };
        let bundle = bundle_name(&file);
        let earlier = if store::is_bundle(&bundle) { &bundle } else { &file };
        let options = RenderOptions::default().resolve_for(Input::Path(earlier))?;
        store::render_into(Input::Path(&file), &bundle, &options)?;
        note(&format!("rendered into {}", bundle.display()));
        Ok(bundle)
    }
}

impl Searchable {
    /// A session is read, and nothing is written.
    pub fn open(given: Option<&Path>) -> anyhow::Result<Self> {
        // The proxy counts the turns of requests, which the session's file does not hold one for one.
        ensure!(
            given.is_some() || variable(COMPACTING_VARIABLE).is_none(),
            "behind the proxy, turns have other numbers than in the saved session; \
             name the bundle that the record names, or the session's id"
        );
        Ok(match Subject::new(given)? {
            Subject::Path(path) => Self::Bundle(Folder::open(path)?.into()),
            Subject::Session(file) => {
                let own = bundle_name(&file);
                Self::Session(store::load_beside(Input::Path(&file), None, Some(&own))?.into())
            }
        })
    }

    /// Why the turns have other numbers than in the frames that the session was given, if they do.
    pub fn renumbering(&self) -> Option<&'static str> {
        let Self::Session(loaded) = self else { return None };
        (loaded.transcript().losses.count(LossKind::MissingBundle) > 0).then_some(
            "the bundle that this session opened with is gone, so its turns have lost their numbers",
        )
    }

    pub fn subagents(self) -> Result<Vec<Subagent>> {
        match self {
            Self::Bundle(folder) => folder.subagents(),
            Self::Session(loaded) => Ok(loaded.subagent_list()),
        }
    }

    /// The turns at `place`, or all that there are. A bundle's lock is let go before they are
    /// printed, so that a pager keeps no render waiting.
    pub fn threads(self, place: Option<Place>) -> Result<Vec<Thread>> {
        match (self, place) {
            (Self::Bundle(folder), Some(place)) => Ok(vec![folder.thread(place)?]),
            (Self::Session(loaded), Some(place)) => Ok(vec![loaded.thread(place)?]),
            (Self::Bundle(folder), None) => folder.threads(),
            (Self::Session(loaded), None) => loaded.threads(),
        }
    }
}
