//! Which model a client will start a fresh session on.

use super::Client;
use crate::bundle::{GivenOptions, Manifest};
use crate::conversation::Options;
use crate::error::Result;
use crate::formats;
use crate::model::Model;
use crate::transcript::{Session, Transcript};

/// The smallest window among the models that these clients start on by default.
const DEFAULT_WINDOW: u64 = 200_000;

/// What a fresh session is rendered for.
pub struct Destination {
    /// With the window that the client gives it, and on the client's route.
    pub model: Model,
    /// False when nothing tells what the client runs, so that it is left to start on its default.
    pub is_certain: bool,
}

impl Destination {
    /// The model asked for, else the one that `transcript` was (or was `rendered_for`) if `client`
    /// runs it, else the one that the client is set to or last used.
    pub fn choose(
        client: Client,
        transcript: &Transcript,
        rendered_for: Option<&str>,
        options: &Options,
    ) -> Result<Self> {
        // What another client's session shows of its window and route does not hold here.
        let is_home = Client::of(transcript.format) == Some(client);
        let session = if is_home { &transcript.session } else { &Session::default() };
        let own = transcript.session.model_as_run();
        let chosen = rendered_for.filter(|&id| Some(id) != own && client.is_made_for(id));
        let named = options.model.as_deref().or(chosen).or(session.model_as_run());
        let id =
            match named.map(str::to_owned).or_else(|| client.configured_model(&options.settings)) {
                Some(id) => Some(id),
                None => client
                    .newest_files()?
                    .into_iter()
                    .find_map(|path| formats::read_file(&path, None).ok()?.session.model),
            };
        // An id from a transcript goes on a command line, where it must not pass for an option.
        let id = id.filter(|id| !id.starts_with('-'));
        let is_certain = id.is_some();
        let listed = options.settings.model(id.as_deref().or(client.default_model()));
        let here = std::env::current_dir().unwrap_or_default();
        let route = (listed.route == "anthropic").then(|| client.route(&here)).flatten();
        let (model, route) = (Some(listed.id), route.map(str::to_owned));
        let mut model =
            Options { model, route, ..options.clone() }.model_in(client.host(), session);
        if !is_certain {
            model.window = model.window.min(DEFAULT_WINDOW);
        }
        Ok(Self { model, is_certain })
    }

    /// Whether a bundle can be sent as it is.
    pub fn takes(&self, manifest: &Manifest) -> bool {
        let Model { id, window, limits, .. } = &self.model;
        let bytes: u64 = manifest.frames.iter().map(|frame| frame.bytes.div_ceil(3) * 4).sum();
        manifest.model.as_deref().is_some_and(|it| [id, id.trim_end_matches("[1m]")].contains(&it))
            // One that was made for this window may take as much of it as the user allowed.
            && (manifest.tokens.message() <= window / 2 || manifest.reader.as_ref().is_some_and(|it| it.window == *window))
            && manifest.frames.len() as u64 <= limits.images
            // As in a render, a tenth of a request is left for its text.
            && bytes <= limits.request_bytes / 10 * 9
    }

    /// For a bundle that must be rendered again: where `options` ask for nothing, what it was
    /// `given`, as far as that suits any model.
    pub fn keeping(&self, given: Option<GivenOptions>, options: &Options) -> Options {
        let (mut options, usual) = (options.clone(), Options::default());
        let Some(given) = given else { return options };
        let budget = given.budget_tokens.filter(|&tokens| tokens <= self.model.window / 2);
        options.budget_tokens = options.budget_tokens.or(budget);
        options.wishes.focus = options.wishes.focus.or(given.focus);
        if options.tail_tokens == usual.tail_tokens {
            options.tail_tokens = given.tail_tokens;
        }
        options
    }

    /// `options` for this model.
    pub fn applied_to(&self, options: &Options) -> Options {
        let Model { id, window, route, .. } = self.model.clone();
        Options { model: Some(id), window: Some(window), route: Some(route), ..options.clone() }
    }
}
