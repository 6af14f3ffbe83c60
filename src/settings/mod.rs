//! The user's settings file: models of their own, limits of their routes, and choices by project.
//!
//! A file with an unknown key or a later version is refused.

#[cfg(feature = "cli")]
mod save;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::Deserialize;

#[cfg(feature = "cli")]
pub use save::save_reading;

use crate::error::{Error, IoContext, Result};
use crate::model::{Catalog, CatalogEntry, Host, Model, RouteEntry};

const VERSION: i64 = 1;

/// Everything that the user has set. The default is an empty file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Option<i64>,
    default_model: Option<String>,
    switch: Switch,
    switch_at: Option<u64>,
    models: BTreeMap<String, CatalogEntry>,
    routes: BTreeMap<String, RouteEntry>,
    projects: BTreeMap<PathBuf, ProjectChoices>,
    /// The client that every model runs in, and the most context that it is set to give one.
    #[serde(skip)]
    client: Option<(Host, u64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct ProjectChoices {
    switch: Option<Switch>,
    switch_at: Option<u64>,
}

/// What a client does when its context passes the threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Switch {
    /// It asks whether to switch to a fresh session.
    #[default]
    Propose,
    /// It switches.
    Auto,
    /// Nothing.
    Off,
}

impl Settings {
    /// Reads the user's file, if there is one.
    pub fn load() -> Result<Self> {
        path().map_or_else(|| Ok(Self::default()), |path| Self::parse_at(&read(&path)?, &path))
    }

    /// Reads settings from the text of a settings file.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_at(text, Path::new("settings"))
    }

    fn parse_at(text: &str, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: i64,
        }
        let parsed = match toml::from_str(text) {
            // A later version may have keys that this one lacks, so the version is read first.
            Ok(Versioned { version }) if version != VERSION => Err(format!(
                "these settings are version {version}, and this snap reads version {VERSION}"
            )),
            _ => toml::from_str::<Self>(text).map_err(|fault| fault.to_string()),
        };
        parsed
            .and_then(|settings| settings.catalog().check().map(|()| settings))
            .map_err(|fault| Error::Input(format!("{}: {}", path.display(), fault.trim_end())))
    }

    /// The model with this id in any gateway's spelling, or else the user's default model.
    pub(crate) fn model(&self, id: Option<&str>) -> Model {
        let mut model = self.catalog().model(id.or(self.default_model.as_deref()));
        if let Some((host, most)) = self.client {
            model.window = host.window(&model).min(most);
        }
        model
    }

    /// Narrows every model's window to what a client gives it, which a request does not show.
    #[cfg(feature = "cli")]
    pub(crate) fn run_in(&mut self, host: Host, window: Option<u64>) {
        self.client = Some((host, window.unwrap_or(u64::MAX)));
    }

    /// These settings with `route` for every model that the user has not given one.
    pub(crate) fn through(&self, route: &str) -> Self {
        let mut settings = self.clone();
        settings.models.entry("*".into()).or_default().route.get_or_insert(route.into());
        settings
    }

    /// These settings with a lower limit on the bytes of a request on this route.
    pub(crate) fn within(&self, route: &str, request_bytes: u64) -> Self {
        let mut settings = self.clone();
        settings.routes.entry(route.into()).or_default().request_bytes = Some(request_bytes);
        settings
    }

    /// Every model that is built in or that the user has described.
    #[cfg(any(feature = "cli", feature = "internals"))]
    pub(crate) fn models(&self) -> Vec<Model> {
        self.catalog().ids().iter().map(|id| self.model(Some(id))).collect()
    }

    /// Whether the user, or a test that they ran, has said what type this model reads.
    #[cfg(feature = "cli")]
    pub(crate) fn decides_profile(&self, id: &str) -> bool {
        self.catalog().decides_profile(id)
    }

    /// The context size at which a client switches sessions in `folder` or a project that holds it.
    #[cfg(feature = "cli")]
    pub(crate) fn switch_at(&self, folder: &Path) -> Option<u64> {
        folder
            .ancestors()
            .find_map(|folder| self.projects.get(folder)?.switch_at)
            .or(self.switch_at)
    }

    /// What a client does at that size.
    #[cfg(feature = "cli")]
    pub(crate) fn switch(&self, folder: &Path) -> Switch {
        folder
            .ancestors()
            .find_map(|folder| self.projects.get(folder)?.switch)
            .unwrap_or(self.switch)
    }

    fn catalog(&self) -> Catalog<'_> {
        Catalog { models: &self.models, routes: &self.routes }
    }
}

/// Where the settings file is, whether or not it exists. Without a home folder there is none.
pub fn path() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("snapctx/settings.toml"))
}

/// The file's text; a missing file is an empty one.
fn read(path: &Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        read => read.cannot("read", path),
    }
}
