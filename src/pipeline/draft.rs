//! A render with everything decided and nothing drawn: what is text, what is frames, what it takes.

use rayon::prelude::*;

use crate::bundle::manifest::VERSION;
use crate::bundle::{Bundle, Context, Frame, History, Manifest, Source, Tokens};
use crate::document;
use crate::error::{Error, Result};
use crate::frame::{self, Page, Profile, Size};
use crate::handoff::{self, Handoff, Project};
use crate::message::{Body, Lookup, Wording};
use crate::model::Model;
use crate::options::{Images, Options};
use crate::plan::{self, Budget, Plan};
use crate::transcript::Transcript;

/// The user's words and the last turns each have this fraction of the budget, before any frame. The
/// words also get whatever the frames leave.
const EXCERPT_SHARE: u64 = 4;
/// Set aside for a bundle's path, which the guide gives three times and no stored figure may depend on.
const PATH_TOKENS: u64 = 120;

/// More than the headings over the user's words take.
const TITLE_TOKENS: u64 = 80;

/// A bundle without its pixels.
pub struct Draft {
    /// The reader.
    pub model: Model,
    /// Complete but for the frames' file sizes.
    pub manifest: Manifest,
    /// One for each of the manifest's frames.
    pub pages: Vec<Page>,
    pub handoff: Handoff,
    pub(super) wording: Wording,
}

/// Decides a render of a cleaned transcript. `earlier` is a handoff to carry on from.
pub fn prepare(
    transcript: &Transcript,
    options: &Options,
    earlier: Option<&Handoff>,
    project: Option<&Project>,
) -> Result<Draft> {
    let model =
        options.settings.model(options.model.as_deref().or(transcript.session.model.as_deref()));
    let job = Job::new(transcript, options, &model)?;
    let turns = &transcript.turns;

    // The handoff is written while the frames are planned, as if it took no room. That plan stands
    // unless the handoff then tips it over the budget.
    let (hopeful, (handoff, handoff_text, as_text, source)) = rayon::join(
        || job.may_draw.then(|| job.plan("")),
        || {
            let handoff = handoff::write(
                transcript,
                &options.wishes,
                options.draft.as_deref(),
                earlier,
                project,
            );
            let text = handoff::for_reader(&handoff, turns);
            (handoff, text, model.estimate_turns(turns), Source::of(transcript))
        },
    );
    let plan = hopeful.map(|hopeful| match hopeful {
        Ok(plan) if job.leaves_room(&plan, &handoff_text) => Ok(plan),
        _ => job.plan(&handoff_text),
    });
    let drawn = plan.map(|plan| plan.map(|plan| job.with_frames(plan, &handoff_text)));
    let carried = job.choose(drawn, as_text, &handoff_text)?;

    let (pages, cuts, mut losses) = match carried.plan {
        Some(plan) => (plan.pages, plan.cuts, plan.losses),
        None => Default::default(),
    };
    losses.merge(&transcript.losses);
    let manifest = Manifest {
        version: VERSION,
        model: options.model.clone().or_else(|| transcript.session.model.clone()),
        profile: job.profile,
        frame_size: job.size,
        history: carried.history,
        session: transcript.session.clone(),
        source,
        context: Context::of(transcript),
        frames: pages
            .par_iter()
            .enumerate()
            .map(|(index, page)| describe(index, page, &model))
            .collect(),
        tokens: Tokens { as_text, frames: carried.frame_tokens, text: carried.text_tokens },
        files_changed: transcript.files_changed().into_iter().map(String::from).collect(),
        losses,
        cuts,
    };
    let wording = carried.wording;
    Ok(Draft { model, manifest, pages, handoff, wording })
}

impl Draft {
    /// Draws the frames, except those that `earlier` already holds.
    pub fn draw(mut self, transcript: Transcript, earlier: Option<&Bundle>) -> Bundle {
        let described = self.manifest.frames.par_iter_mut().zip(&self.pages).enumerate();
        let frames = described.map(|(index, (frame, page))| {
            let same = earlier.filter(|old| {
                old.manifest.frames.get(index).is_some_and(|old| old.digest == frame.digest)
            });
            let png = same.map_or_else(|| page.png(), |old| old.frames[index].clone());
            frame.bytes = png.len() as u64;
            png
        });
        Bundle {
            frames: frames.collect(),
            manifest: self.manifest,
            turns: transcript.turns,
            handoff: self.handoff,
            attachments: transcript.attachments,
            wording: self.wording,
        }
    }
}

fn describe(index: usize, page: &Page, model: &Model) -> Frame {
    Frame {
        file: Frame::file_name(index),
        width: page.size.width,
        height: page.size.height,
        tokens: model.frame_tokens(page.size),
        chars: page.chars,
        turns: page.turns,
        digest: page.digest(),
        bytes: 0,
    }
}

/// The options, resolved against the model.
struct Job<'a> {
    transcript: &'a Transcript,
    model: &'a Model,
    images: Images,
    may_draw: bool,
    profile: Profile,
    size: Size,
    budget_tokens: u64,
    tail_tokens: u64,
    excerpts: Body,
}

/// One way to carry the history, and what it takes.
struct Carried {
    history: History,
    plan: Option<Plan>,
    wording: Wording,
    frame_tokens: u64,
    text_tokens: u64,
}

impl Carried {
    fn tokens(&self) -> u64 {
        self.frame_tokens + self.text_tokens
    }
}

impl<'a> Job<'a> {
    fn new(transcript: &'a Transcript, options: &Options, model: &'a Model) -> Result<Self> {
        if options.images == Images::Always && !model.vision {
            return Err(Error::Options(format!(
                "{} cannot read images; leave out --images always",
                model.id
            )));
        }
        let may_draw = model.vision && options.images != Images::Never;
        let size = options.frame.unwrap_or(model.frame);
        if may_draw {
            model.check_frame(size)?;
        }
        let budget_tokens = options.budget_tokens.unwrap_or_else(|| model.default_budget());
        let share = budget_tokens / EXCERPT_SHARE;
        // A tail longer than the default was asked for, so it is not shortened behind the user's back.
        let tail_tokens = match options.tail_tokens {
            asked if asked > Options::DEFAULT_TAIL_TOKENS => asked,
            usual => usual.min(share),
        };
        Ok(Self {
            transcript,
            model,
            images: options.images,
            may_draw,
            profile: options.profile.unwrap_or(model.profile),
            size,
            budget_tokens,
            tail_tokens,
            excerpts: Body::excerpts(&transcript.turns, model, share, tail_tokens),
        })
    }

    fn choose(
        &self,
        drawn: Option<Result<Carried>>,
        as_text: u64,
        handoff: &str,
    ) -> Result<Carried> {
        let to_beat = match &drawn {
            Some(Ok(frames)) => frames.tokens().min(self.budget_tokens),
            _ => self.budget_tokens,
        };
        if self.images == Images::Auto && as_text <= to_beat {
            let whole =
                self.without_frames(History::Text, &Body::whole(&self.transcript.turns), handoff);
            if whole.tokens() <= to_beat {
                return Ok(whole);
            }
        }
        let carried = drawn.unwrap_or_else(|| {
            let bare = self.without_frames(History::Omitted, &self.excerpts, handoff);
            let fuller = self.fuller(bare.tokens());
            Ok(fuller.map_or(bare, |body| self.without_frames(History::Omitted, &body, handoff)))
        })?;
        if carried.tokens() > self.budget_tokens {
            return Err(Error::Budget(format!(
                "the handoff and the other text that must be kept do not fit in {} tokens; \
                 a --budget of {} would do",
                self.budget_tokens,
                carried.tokens() * 2,
            )));
        }
        Ok(carried)
    }

    fn plan(&self, handoff: &str) -> Result<Plan> {
        let text = self.reserve_tokens(handoff);
        let as_it_is = self.wording(self.legend(), self.excerpts.text(1, &[]));
        let idle = text.saturating_sub(self.text_tokens(&as_it_is, &[], handoff));
        let budget = Budget { total: self.budget_tokens, text, idle };
        plan::frames(self.transcript, self.model, self.profile, self.size, budget)
    }

    /// Whether the planner would find the same plan if it knew of the handoff.
    fn leaves_room(&self, plan: &Plan, handoff: &str) -> bool {
        plan.tokens.saturating_add(self.reserve_tokens(handoff)) <= self.budget_tokens
    }

    /// What to set aside for all of the message's text.
    fn reserve_tokens(&self, handoff: &str) -> u64 {
        let bare = self.wording(self.legend(), String::new());
        self.text_tokens(&bare, &[], handoff) + self.excerpts.reserve_tokens(self.model)
    }

    /// The excerpts with more of the user's words, if some were shortened and `taken` leaves room.
    fn fuller(&self, taken: u64) -> Option<Body> {
        let spare = self.budget_tokens.checked_sub(taken).filter(|_| self.excerpts.is_shortened)?;
        let words = self.excerpts.words_tokens(self.model) + spare;
        Some(Body::excerpts(
            &self.transcript.turns,
            self.model,
            words.saturating_sub(TITLE_TOKENS),
            self.tail_tokens,
        ))
    }

    fn with_frames(&self, plan: Plan, handoff: &str) -> Carried {
        // After a cut, the room that is left is for the turns to come.
        let taken = plan.tokens.saturating_add(self.reserve_tokens(handoff));
        let fuller = self.fuller(taken).filter(|_| plan.cuts.is_empty());
        let body = fuller.as_ref().unwrap_or(&self.excerpts);
        let wording = self.wording(self.legend(), body.text(plan.pages.len(), &plan.as_text));
        Carried {
            history: History::Frames,
            frame_tokens: plan.pages.iter().map(|page| self.model.frame_tokens(page.size)).sum(),
            text_tokens: self.text_tokens(&wording, &plan.pages, handoff),
            wording,
            plan: Some(plan),
        }
    }

    fn without_frames(&self, history: History, body: &Body, handoff: &str) -> Carried {
        let wording = self.wording(String::new(), body.text(0, &[]));
        let text_tokens = self.text_tokens(&wording, &[], handoff);
        Carried { history, plan: None, wording, frame_tokens: 0, text_tokens }
    }

    fn legend(&self) -> String {
        format!("{}\n{}", document::LEGEND.trim_end(), frame::legend(self.profile).trim_end())
    }

    fn wording(&self, legend: String, body: String) -> Wording {
        Wording { legend, body, detail: self.model.detail_to_send(self.size) }
    }

    fn text_tokens(&self, wording: &Wording, pages: &[Page], handoff: &str) -> u64 {
        let lookup = Lookup::Command { program: "snap".into(), bundle: Default::default() };
        let message =
            wording.message(pages.iter().map(|page| (page.turns[0], &[][..])), handoff, &lookup);
        message.texts().map(|text| self.model.estimate_tokens(text)).sum::<u64>() + PATH_TOKENS
    }
}
