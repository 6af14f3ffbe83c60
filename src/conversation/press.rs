//! A render with everything decided and nothing drawn, and what is kept to make the next one cheap.

use rayon::prelude::*;

use super::carry::Carrier;
use super::options::Options;
use crate::bundle::{
    Context, Frame, Manifest, ReaderRoom, Source, Tokens, VERSION, WriterProgress,
};
use crate::error::Result;
use crate::frame::{Drawing, Page};
use crate::handoff::{self, Handoff, Inputs, Notebook, Project};
use crate::message::{Fingerprint, Wording};
use crate::model::{Reader, TextSize};
use crate::plan::{Plan, Planner};
use crate::transcript::Transcript;

/// A bundle without its pixels.
pub struct Prepared {
    /// Complete but for the frames' file sizes.
    pub manifest: Manifest,
    /// One for each of the manifest's frames.
    pub pages: Vec<Page>,
    pub handoff: Handoff,
    pub(crate) wording: Wording,
}

/// Prepares one growing history for one reader.
pub(super) struct Press {
    reader: Reader,
    /// There is none for a reader that gets no frames.
    planner: Option<Planner>,
    notebook: Notebook,
    source: Source,
    size: TextSize,
    fingerprint: Fingerprint,
}

impl Press {
    pub fn new(reader: Reader, transcript: &Transcript) -> Result<Self> {
        let planner =
            reader.may_draw().then(|| Planner::new(&reader, transcript.session.cwd.clone()));
        let (notebook, source) = (Notebook::default(), Source::empty(transcript.format));
        Ok(Self {
            planner: planner.transpose()?,
            reader,
            notebook,
            source,
            size: TextSize::default(),
            fingerprint: Fingerprint::default(),
        })
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn prepare(
        &mut self,
        transcript: &Transcript,
        options: &Options,
        earlier: Option<&Handoff>,
        project: Option<&Project>,
        drawing: Drawing,
    ) -> Result<Prepared> {
        let Self { reader, planner, notebook, source, size, fingerprint } = self;
        let (turns, new) = (&transcript.turns, &transcript.turns[source.turns..]);
        let inputs =
            Inputs { wishes: &options.wishes, draft: options.draft.as_deref(), earlier, project };
        let is_much = new.len() > FEW_TURNS;
        let mut lay_out =
            || planner.iter_mut().for_each(|it| it.prepare(turns, reader.budget_tokens, drawing));
        let mut write = || {
            source.add(new);
            size.add(new);
            fingerprint.add(new);
            let handoff = handoff::write(transcript, inputs, notebook);
            let carrier = Carrier::new(
                turns,
                reader,
                handoff::for_reader(&handoff, turns),
                fingerprint.history_line(),
            );
            (handoff, carrier)
        };
        let ((), (handoff, carrier)) =
            if is_much { rayon::join(lay_out, write) } else { (lay_out(), write()) };
        let as_text = reader.model.tokens(*size);
        let carried = carrier.choose(planner.as_mut(), as_text)?;

        let Plan { pages, cuts, mut losses, .. } = carried.plan;
        losses.merge(&transcript.losses);
        let describe = |(index, page): (usize, &Page)| Frame {
            file: Frame::file_name(index),
            width: page.size.width,
            height: page.size.height,
            tokens: reader.model.frame_tokens(page.size),
            chars: page.chars,
            turns: page.turns,
            digest: page.digest(),
            bytes: 0,
        };
        let frames = pages.par_iter().with_min_len(if is_much { 1 } else { usize::MAX });
        let manifest = Manifest {
            version: VERSION,
            model: options.model_id(&transcript.session).map(str::to_owned),
            profile: reader.profile,
            frame_size: reader.frame,
            reader: Some(ReaderRoom {
                window: reader.model.window,
                route: reader.model.route.clone(),
                budget_tokens: reader.budget_tokens,
            }),
            options: Some(options.given()),
            writer: WriterProgress { seen: handoff.seen(), refused: handoff.refused().to_vec() },
            history: carried.history,
            session: transcript.session.clone(),
            source: source.clone(),
            context: Context::of(transcript),
            frames: frames.enumerate().map(describe).collect(),
            tokens: Tokens { as_text, frames: carried.frame_tokens, text: carried.text_tokens },
            files_changed: transcript.files_changed().into_iter().map(String::from).collect(),
            losses,
            cuts,
        };
        Ok(Prepared { manifest, pages, handoff, wording: carried.wording })
    }
}

/// Up to this many new turns, waking another thread takes longer than the work.
pub(super) const FEW_TURNS: usize = 8;
