//! Which model will read a bundle in a client, and how much room it has there.

use super::saved::Saved;
use super::{Client, claude, codex, json_file};
use crate::bundle::Manifest;
use crate::conversation::Options;
use crate::error::Result;
use crate::model::{Host, Model};
use crate::settings::Settings;
use crate::transcript::{Format, Transcript};
use crate::{files, formats};

/// The smallest window among the models that these clients start on by default.
const DEFAULT_WINDOW: u64 = 200_000;

/// The model that a fresh session is rendered for.
pub struct Reader {
    pub id: String,
    /// False when nothing tells what the client runs, so that it is left to start on its default.
    pub is_certain: bool,
    /// The context that the client gives it.
    pub window: u64,
    /// The route that the client takes to it, where its id does not say.
    route: Option<&'static str>,
}

impl Reader {
    /// The model asked for, else the one that `transcript` was (or was `rendered_for`) if `client`
    /// runs it, else the one that the client is set to or last used.
    pub fn choose(
        client: Client,
        transcript: &Transcript,
        saved: &Saved,
        rendered_for: Option<&str>,
        options: &Options,
    ) -> Result<Self> {
        let own = transcript.session.model.as_deref();
        let chosen = rendered_for.filter(|&id| Some(id) != own && client.is_made_for(id));
        let own = own.filter(|_| Client::of(transcript.format) == Some(client));
        let own = own.map(|id| claude::id_as_run(saved, id).unwrap_or(id.to_owned()));
        let named = options.model.as_deref().or(chosen).map(str::to_owned).or(own);
        let id = match named.or_else(|| client.configured_model(&options.settings)) {
            Some(id) => Some(id),
            None => client
                .newest_files()?
                .find_map(|path| formats::read_file(&path, None).ok()?.session.model),
        };
        // An id from a transcript goes on a command line, where it must not pass for an option.
        let id = id.filter(|id| !id.starts_with('-'));
        let is_certain = id.is_some();
        let model = options.settings.model(id.as_deref().or(client.default_model()));
        let limit = match client {
            _ if !is_certain => DEFAULT_WINDOW,
            Client::Codex => codex::WINDOW,
            Client::Claude => Host::ClaudeCode.window(&model),
            Client::Pi => u64::MAX,
        };
        let route = (client == Client::Claude && model.route == "anthropic")
            .then(|| claude::route(saved, &std::env::current_dir().unwrap_or_default()))
            .flatten();
        let session = &transcript.session;
        let is_own = Client::of(transcript.format) == Some(client) && session.model == id;
        let window = session.window.filter(|_| is_own).unwrap_or(model.window.min(limit));
        Ok(Self { window, id: model.id, is_certain, route })
    }

    /// Whether a bundle can be sent as it is.
    pub fn takes(&self, manifest: &Manifest, settings: &Settings) -> bool {
        let Model { limits, .. } =
            self.route.map_or(settings.clone(), |it| settings.through(it)).model(Some(&self.id));
        let bytes: u64 = manifest.frames.iter().map(|frame| frame.bytes.div_ceil(3) * 4).sum();
        manifest.model.as_deref().is_some_and(|id| [&self.id, self.id.trim_end_matches("[1m]")].contains(&id))
            && manifest.tokens.message() <= self.window / 2
            && manifest.frames.len() as u64 <= limits.images
            // As in a render, a tenth of a request is left for its text.
            && bytes <= limits.request_bytes / 10 * 9
    }

    /// `options` for this reader. A message that overfills the client's window would be compacted
    /// at once, frames and all, so the default budget is a share of that window.
    pub fn applied_to(&self, options: &Options) -> Options {
        let (window, route) = (Some(self.window), self.route.map(str::to_owned));
        Options { model: Some(self.id.clone()), window, route, ..options.clone() }
    }
}

impl Client {
    /// The client that writes this format.
    pub fn of(format: Format) -> Option<Self> {
        match format {
            Format::ClaudeCode | Format::ClaudeStream => Some(Self::Claude),
            Format::Codex => Some(Self::Codex),
            Format::Pi => Some(Self::Pi),
            _ => None,
        }
    }

    fn is_made_for(self, model: &str) -> bool {
        match self {
            Self::Claude => model.contains("claude"),
            Self::Codex => model.contains("gpt"),
            Self::Pi => true,
        }
    }

    /// What the tested versions start on.
    fn default_model(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("claude-opus-5-6"),
            Self::Codex => Some("gpt-6.3-astra"),
            Self::Pi => None,
        }
    }

    pub(super) fn json_settings(self) -> Option<serde_json::Value> {
        json_file(&self.home().ok()?.join("settings.json"))
    }

    /// The model in the client's settings, unless that is an alias which only the client can resolve.
    fn configured_model(self, settings: &Settings) -> Option<String> {
        let id = match self {
            Self::Claude => self.json_settings()?["model"].as_str()?.to_owned(),
            Self::Pi => self.json_settings()?["defaultModel"].as_str()?.to_owned(),
            Self::Codex => {
                let config = files::read_text(&self.home().ok()?.join("config.toml")).ok()?;
                config.parse::<toml::Table>().ok()?.get("model")?.as_str()?.to_owned()
            }
        };
        (self != Self::Claude || settings.model(Some(&id)).known).then_some(id)
    }
}
