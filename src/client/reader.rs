//! Which model will read a bundle in a client, and how much room it has there.

use super::Client;
use super::saved::Saved;
use crate::bundle::Manifest;
use crate::conversation::Options;
use crate::error::Result;
use crate::formats;
use crate::model::Model;
use crate::settings::Settings;
use crate::transcript::Transcript;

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
        let own = own.map(|id| client.model_as_run(saved, id).unwrap_or(id.to_owned()));
        let named = options.model.as_deref().or(chosen).map(str::to_owned).or(own);
        let id = match named.or_else(|| client.configured_model(&options.settings)) {
            Some(id) => Some(id),
            None => client
                .newest_files()?
                .into_iter()
                .find_map(|path| formats::read_file(&path, None).ok()?.session.model),
        };
        // An id from a transcript goes on a command line, where it must not pass for an option.
        let id = id.filter(|id| !id.starts_with('-'));
        let is_certain = id.is_some();
        let model = options.settings.model(id.as_deref().or(client.default_model()));
        let limit = if is_certain { client.host().window(&model) } else { DEFAULT_WINDOW };
        let route = (model.route == "anthropic")
            .then(|| client.route(saved, &std::env::current_dir().unwrap_or_default()))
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
