//! What a caller can choose about a render. Every default is right for most sessions.

use super::carry::EXCERPT_SHARE;
use crate::bundle::{GivenOptions, Manifest};
use crate::clean;
use crate::error::{Error, Remedy, Result};
use crate::handoff::Wishes;
use crate::model::{Host, Images, Model, Profile, Reader, Size, plain_name};
use crate::settings::Settings;
use crate::transcript::{Format, Session, Transcript};

/// The options of a render.
#[derive(Clone, Debug)]
pub struct Options {
    /// The model that will read the bundle; by default the transcript's own.
    pub model: Option<String>,
    /// The context that its client gives it, in tokens; by default what the transcript's client does.
    pub window: Option<u64>,
    /// The route to it, such as `bedrock`, unless the settings give one; by default what its id or
    /// the transcript shows.
    pub route: Option<String>,
    /// The type that frames are set in; by default the model's.
    pub profile: Option<Profile>,
    /// The size of a full frame; by default the model's.
    pub frame: Option<Size>,
    /// When the history is drawn.
    pub images: Images,
    /// How many tokens of the last turns go as text as well.
    pub tail_tokens: u64,
    /// The most that the whole message may take; by default a quarter of the window.
    pub budget_tokens: Option<u64>,
    /// What the user wants the handoff to say.
    pub wishes: Wishes,
    /// A writer's draft of the handoff, in Markdown. Each line is checked, and those that hold last.
    pub draft: Option<String>,
    /// The transcript's format; by default it is detected from the content.
    pub format: Option<Format>,
    /// Models and prices. The default is the built-in table; [`Settings::load`] adds the user's.
    pub settings: Settings,
}

impl Options {
    pub(crate) const DEFAULT_TAIL_TOKENS: u64 = crate::message::USUAL_TAIL_TOKENS;

    /// The options that give this bundle again from its own history. For another `model`, only
    /// those that were asked for still apply.
    pub fn of(manifest: &Manifest, model: Option<&str>) -> Self {
        let options = Self { model: model.map(str::to_owned), ..Self::asked_of(manifest) };
        if model.is_some_and(|id| Some(id) != manifest.model.as_deref()) {
            return options;
        }
        let (window, route) = manifest.reader.clone().map(|it| (it.window, it.route)).unzip();
        let (profile, frame) = (Some(manifest.profile), Some(manifest.frame_size));
        Self { model: manifest.model.clone(), window, route, profile, frame, ..options }
    }

    /// The model of a bundle and the options that were asked for, with today's defaults for the rest.
    pub(crate) fn asked_of(manifest: &Manifest) -> Self {
        let options = Self { model: manifest.model.clone(), ..Self::default() };
        let Some(given) = manifest.options.clone() else { return options };
        let GivenOptions { profile, frame, images, tail_tokens, budget_tokens, focus } = given;
        let wishes = Wishes { focus, ..Wishes::default() };
        Self { profile, frame, images, tail_tokens, budget_tokens, wishes, ..options }
    }

    /// What a manifest keeps of these options.
    pub(crate) fn given(&self) -> GivenOptions {
        let Self { profile, frame, images, tail_tokens, budget_tokens, .. } = *self;
        let focus = self.wishes.focus.as_deref();
        let focus = focus.map(|focus| clean::text(focus, &mut Default::default()).into_owned());
        GivenOptions { profile, frame, images, tail_tokens, budget_tokens, focus }
    }

    /// The model that was asked for, or else the session's own, as its client names it.
    pub(crate) fn model_id<'a>(&'a self, session: &'a Session) -> Option<&'a str> {
        self.model.as_deref().or(session.model_as_run())
    }

    /// The model as the transcript's own client runs it.
    pub(crate) fn model_for(&self, Transcript { session, format, .. }: &Transcript) -> Model {
        let is_codex_model = |id: &str| id.contains("gpt") || is_own(id, session);
        let host = match format {
            Format::ClaudeCode | Format::ClaudeStream => Host::ClaudeCode,
            Format::Codex if self.model_id(session).is_some_and(is_codex_model) => Host::Codex,
            Format::Pi => Host::Pi,
            _ => Host::Other,
        };
        self.model_in(host, session)
    }

    /// The model on its route, with the window that `host` gives it, by what one of its sessions
    /// shows. A message that overfilled that window would be compacted at once, frames and all.
    pub(crate) fn model_in(&self, host: Host, session: &Session) -> Model {
        let id = self.model_id(session);
        let mut model = self.settings.model(id);
        let shown = session.route.as_deref().filter(|_| model.route == "anthropic");
        if let Some(route) = self.route.as_deref().or(shown).filter(|&it| it != model.route) {
            model = self.settings.through(route).model(id);
        }
        let recorded = session.window.filter(|_| is_own(&model.id, session));
        model.window = self.window.or(recorded).unwrap_or_else(|| host.window(&model)).max(1);
        model
    }

    /// Fills in each default for this transcript.
    pub(crate) fn reader(&self, transcript: &Transcript) -> Result<Reader> {
        let model = self.model_for(transcript);
        if self.images == Images::Always && !model.vision {
            let cause = format!("{} cannot read images", model.id);
            return Err(Error::Avoidable(Remedy::OptionalImages.to(cause)));
        }
        let budget_tokens = self.budget_tokens.unwrap_or_else(|| model.default_budget());
        // A tail longer than the default was asked for, so it is not shortened behind the user's back.
        let tail_tokens = match self.tail_tokens {
            asked if asked > Self::DEFAULT_TAIL_TOKENS => asked,
            usual => usual.min(budget_tokens / EXCERPT_SHARE),
        };
        let profile = self.profile.unwrap_or(model.profile);
        // Even if none is drawn, since a manifest with another size would not open.
        let frame = self.frame.unwrap_or(model.frame).for_frames()?;
        Ok(Reader { model, profile, frame, images: self.images, budget_tokens, tail_tokens })
    }
}

impl Session {
    /// The model of the last reply, under the id that its client started it with.
    pub(crate) fn model_as_run(&self) -> Option<&str> {
        self.selected_model.as_deref().filter(|id| is_own(id, self)).or(self.model.as_deref())
    }
}

/// Whether `id` is a spelling of the model that gave the session's last reply.
fn is_own(id: &str, session: &Session) -> bool {
    session.model.as_deref().is_some_and(|own| own == id || plain_name(own) == plain_name(id))
}

impl Default for Options {
    fn default() -> Self {
        Self {
            model: None,
            window: None,
            route: None,
            profile: None,
            frame: None,
            images: Images::Auto,
            tail_tokens: Self::DEFAULT_TAIL_TOKENS,
            budget_tokens: None,
            wishes: Wishes::default(),
            draft: None,
            format: None,
            settings: Settings::default(),
        }
    }
}
