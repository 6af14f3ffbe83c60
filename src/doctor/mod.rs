//! This machine's clients, installs, settings and stored data in; findings out.
//!
//! Nothing is changed, and one check that fails does not stop the others.

mod installs;
mod programs;

use serde::Serialize;

use crate::clean;
use crate::client::{Client, data_folder, kept, resume};
use crate::error::Result;
use crate::model::Model;
use crate::numbers::thousands;
use crate::settings::{self, Settings};

/// How much a finding matters.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    /// It works, but may not as well as it could.
    Warning,
    /// It does not work, or not as this version does.
    Fault,
}

#[derive(Serialize)]
pub struct Diagnosis {
    pub area: &'static str,
    pub subject: String,
    pub level: Severity,
    pub message: String,
    /// Every warning and fault has one.
    pub remedy: Option<String>,
}

impl Diagnosis {
    fn ok(area: &'static str, subject: &str, message: impl AsRef<str>) -> Self {
        // An error may quote a line of a settings file, and that may hold a key.
        let message = clean::text(message.as_ref(), &mut Default::default()).into_owned();
        Self { area, subject: subject.into(), level: Severity::Ok, message, remedy: None }
    }

    fn warning(self, remedy: impl Into<String>) -> Self {
        Self { level: Severity::Warning, remedy: Some(remedy.into()), ..self }
    }

    fn fault(self, remedy: impl Into<String>) -> Self {
        Self { level: Severity::Fault, ..self.warning(remedy) }
    }
}

pub fn examine() -> Result<Vec<Diagnosis>> {
    let (mut found, present) = programs::examine();
    found
        .extend(Client::all().filter_map(|it| installs::examine(it, present.contains(&it.name()))));
    let (loaded, file) = (Settings::load(), settings::path().unwrap_or_default());
    let about = |message: String| Diagnosis::ok("settings", "file", message);
    match &loaded {
        Ok(settings) => {
            let state = if file.exists() { "is valid" } else { "is absent, so the defaults apply" };
            found.push(about(format!("{} {state}", file.display())));
            found.extend(models(settings, &present));
        }
        Err(error) => found.push(
            about(error.to_string())
                .fault("mend the file, or move it away; no render works until then"),
        ),
    }
    found.extend(disk()?);
    Ok(found)
}

/// The models that the clients here start on, and those that the settings put on another rung.
fn models(settings: &Settings, present: &[&str]) -> Vec<Diagnosis> {
    let mut models: Vec<(Model, Vec<&str>)> = Vec::new();
    for client in Client::all().filter(|client| present.contains(&client.name())) {
        let Ok(Some(id)) = resume::usual_model(client, settings) else { continue };
        match models.iter_mut().find(|(model, _)| model.id == id) {
            Some((_, clients)) => clients.push(client.name()),
            None => models.push((settings.model(Some(&id)), vec![client.name()])),
        }
    }
    for model in settings.models() {
        let usual = Settings::default().model(Some(&model.id));
        let is_moved = (model.profile, model.misreads) != (usual.profile, usual.misreads);
        if is_moved && models.iter().all(|(listed, _)| listed.id != model.id) {
            models.push((model, Vec::new()));
        }
    }
    let describe = |(model, clients): (Model, Vec<&str>)| {
        let is_set = settings.decides_profile(&model.id);
        let rung = match (model.vision, model.misreads) {
            (false, _) => "text only".into(),
            (true, true) => "misreads `large`, so it gets no frames".into(),
            (true, false) => format!("`{}` type", model.profile),
        };
        let basis = if is_set { "by the settings or an eye test" } else { "by default" };
        let users = if clients.is_empty() {
            String::new()
        } else {
            format!("; used by {}", clients.join(", "))
        };
        let unknown = if model.known { "" } else { "unknown; " };
        let found = Diagnosis::ok("model", &model.id, format!("{unknown}{rung}, {basis}{users}"));
        match model {
            Model { known: false, .. } => {
                found.warning("describe it in the settings, as `snap models` does the known ones")
            }
            Model { vision: true, misreads: true, .. } if !is_set => {
                found.warning("`snap eval run` gives it the eye test, and frames if it passes")
            }
            _ => found,
        }
    };
    models.into_iter().map(describe).collect()
}

fn disk() -> Result<Vec<Diagnosis>> {
    let data = data_folder()?;
    let parts = [
        ("bundles", "kept bundles; `snap bundles --prune` removes those that nothing needs"),
        ("proxy", "the proxy's cuts, which it removes when they are old"),
        ("stats", "the proxy's log, of which it removes old runs"),
        ("bin", "the copy of snap that clients and sessions run"),
    ];
    let measure = |(name, what): (&str, &str)| {
        let folder = data.join(name);
        let about = |message: String| Diagnosis::ok("disk", name, message);
        match folder.read_dir() {
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                about(format!("cannot read {}: {cause}", folder.display()))
                    .fault("make it a folder of your own, or move away what is in its place")
            }
            _ => {
                let size = thousands(kept::size([folder.clone()]).div_ceil(1000));
                about(format!("{size} KB in {}: {what}", folder.display()))
            }
        }
    };
    Ok(parts.map(measure).into())
}
