//! One history and its reader: the baseline, the renders that could replace it, and the advice.

use rayon::prelude::*;

use super::advice::{self, Candidates, Recommendation};
use super::baseline::Baseline;
use super::forecast::{Assumptions, Forecast};
use super::strategy::Scales;
use crate::bundle::{History, Manifest};
use crate::conversation::{Conversation, Options, Prepared};
use crate::error::{Error, Result};
use crate::handoff::{self, Project};
use crate::model::{Images, Model, Profile};

pub(super) struct Case<'a> {
    pub conversation: &'a Conversation,
    pub options: &'a Options,
    pub model: &'a Model,
    pub assumptions: &'a Assumptions,
}

pub(super) struct Drafts {
    /// The render that the options ask for.
    pub own: Option<Prepared>,
    /// Those in each other profile, and one without frames.
    pub others: Vec<Prepared>,
    /// Why any is missing.
    pub left_out: Vec<String>,
}

impl Case<'_> {
    pub fn baseline(&self, as_text: Option<u64>) -> Baseline {
        let transcript = self.conversation.transcript();
        let own = transcript.session.model.as_deref();
        let bills = own == Some(&self.model.id)
            || self.options.settings.model(own).vocabulary == self.model.vocabulary;
        Baseline::of(transcript, self.model, bills, as_text)
    }

    pub fn scales(&self, context: Baseline) -> Scales<'_> {
        Scales::new(context, Forecast { model: self.model, assumptions: self.assumptions })
    }

    fn may_draw(&self) -> bool {
        self.model.gets_frames(self.options.images)
    }

    fn hindrance(&self, own: Option<&Manifest>) -> Option<&'static str> {
        Some(match self.options.images {
            _ if !self.model.vision => "the model reads no images",
            Images::Never => "frames were not asked for",
            _ if !self.may_draw() => "the model misreads frames",
            _ if own.is_some_and(|own| own.history == History::Text) => return None,
            _ => "frames do not fit the budget or the route's limits",
        })
    }

    pub fn advice(
        &self,
        context: Baseline,
        own: Option<&Manifest>,
        handoff_tokens: &dyn Fn() -> Option<u64>,
    ) -> Recommendation {
        let scales = self.scales(context);
        let frames = own.filter(|own| !own.frames.is_empty()).map(|own| scales.fresh(own));
        // As a bundle stores it.
        let focus = self.options.given().focus.filter(|focus| !focus.trim().is_empty());
        let candidates = Candidates {
            text: &scales.text(),
            frames: frames.as_ref(),
            hindrance: self.hindrance(own),
            handoff_tokens,
            related: focus.map(|it| handoff::shared_with_history(&it, self.conversation.turns())),
            compacted_turns: context.forgotten_turns,
        };
        advice::recommend(candidates, self.assumptions)
    }

    pub fn draft(
        &self,
        project: Option<&Project>,
        profile: Profile,
        images: Images,
    ) -> Result<Prepared> {
        let options = Options { profile: Some(profile), images, ..self.options.clone() };
        // Nothing is drawn, and the next layout can use the memory of these pages.
        Ok(Prepared { pages: Vec::new(), ..self.conversation.prepare(&options, None, project)? })
    }

    pub fn drafts(&self, project: Option<&Project>, profile: Profile) -> Result<Drafts> {
        let draft = |(profile, images)| self.draft(project, profile, images);
        let drawn = Profile::ALL.into_iter().filter(|&other| other != profile && self.may_draw());
        let mut jobs: Vec<_> = drawn.map(|other| (other, Images::Always)).collect();
        jobs.extend(self.may_draw().then_some((profile, Images::Never)));
        let (own, mut others) = rayon::join(
            || draft((profile, self.options.images)),
            || jobs.into_par_iter().map(draft).collect::<Vec<_>>(),
        );
        if own.as_ref().is_ok_and(|own| own.manifest.history == History::Text) {
            others.push(draft((
                profile,
                if self.may_draw() { Images::Always } else { Images::Never },
            )));
        }
        let blind = (!self.model.vision).then(|| format!("{} reads only text", self.model.id));
        let mut left_out = Vec::from_iter(blind);
        let mut fitting = |draft: Result<Prepared>| match draft {
            Err(Error::Budget(why)) => {
                let why = why.to_string();
                left_out.extend((!left_out.contains(&why)).then_some(why));
                None
            }
            other => Some(other),
        };
        let own = fitting(own).transpose()?;
        let others = others.into_iter().filter_map(fitting).collect::<Result<_>>()?;
        Ok(Drafts { own, others, left_out })
    }
}
