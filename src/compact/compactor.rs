//! One conversation's requests, from the bytes that came to the bytes that go.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

use super::body::{Envelope, List};
use super::cutter::{Cutter, RELEASE, Saved};
use super::entries::Entries;
use super::figures::{Compacted, Figures, Unchanged};
use super::record::CutTarget;
use super::schedule::{Schedule, Terms};
use super::setup::{CompactOptions, Setup};
use super::{assemble, identity, tool};
use crate::api::{Api, Stretch};
use crate::bundle::Bundle;
use crate::conversation::Conversation;
use crate::error::{Error, Result};
use crate::model::{Images, plain_name};
use crate::turn::{LossKind, Losses};

const ASK: &str = "[snap: the older turns of this conversation will soon be drawn as small type, to save \
    room. If you have ruled out, confirmed or decided something since the last record, or the user has \
    set a standing rule, pass it now as `draft` to snap's tool `record`, in lines such as \
    `- RULED OUT: cause. Why. [\"exact words of the output\"]` (or CONFIRMED, or DECIDED), and rules as \
    `- \"the user's words\"` under `## Constraints`. Then carry on. This needs no reply.]";

/// Holds one conversation's source and frames in memory. It touches no file or network.
///
/// ```
/// use snapctx::compact::{CompactOptions, Compactor};
///
/// let mut compactor = Compactor::new(CompactOptions::default());
/// let request = r#"{"model": "gpt-5.5", "messages": [{"role": "user", "content": "Hello"}]}"#;
/// // Frames would not pay for so short a history.
/// assert_eq!(compactor.compact(request)?.request, request);
/// # Ok::<(), snapctx::Error>(())
/// ```
#[derive(Default)]
pub struct Compactor {
    options: CompactOptions,
    list: List,
    setup: Option<Setup>,
    entries: Entries,
    schedule: Schedule,
    cutter: Cutter,
    lean: assemble::Drawn,
    /// The length of the history from which this compactor has sent each request, with no record or with this one.
    seen_from: Option<usize>,
    /// Whether any of those was changed, and whether one before them was, for another reader.
    has_changed: bool,
    had_changed: bool,
    /// Our estimate of the last request, and what the provider billed beyond that.
    last_tokens: u64,
    surplus_tokens: u64,
}

impl Compactor {
    /// A compactor for one conversation.
    pub fn new(options: CompactOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Compacts a request body, which must hold the whole original history each time. It fails only
    /// on a body that is no request, or is larger than [`MAX_REQUEST_BYTES`](super::MAX_REQUEST_BYTES).
    pub fn compact(&mut self, body: &str) -> Result<Compacted> {
        self.rewrite(body, true)
    }

    /// The same with the cut that was last sent and no new one, as for counting tokens.
    pub fn preview(&mut self, body: &str) -> Result<Compacted> {
        self.rewrite(body, false)
    }

    /// A name for the conversation that a request is of, made from its first message.
    pub fn conversation_id(body: &str, api: Api) -> Option<String> {
        let opening = identity::opening(body, api);
        (!opening.is_empty())
            .then(|| blake3::hash(opening.as_flattened()).to_hex()[..32].to_owned())
    }

    /// The cut that was last sent.
    pub fn saved(&self) -> Option<Saved> {
        self.cutter.current.clone()
    }

    /// How many bytes of the latest request's history lie before that cut.
    pub(super) fn cut_bytes(&self) -> Option<usize> {
        self.list.start_of(self.cutter.current.as_ref()?.at)
    }

    /// The length of the latest history, if `body` repeats it or is the request after it.
    pub(super) fn length_continued_by(&self, body: &str) -> Option<usize> {
        let api = self.setup.as_ref()?.api;
        identity::continues(body, api, &self.list, &self.entries).then_some(self.entries.all.len())
    }

    /// The length of the history from which that cut has been sent.
    pub(super) fn sent_at(&self) -> Option<usize> {
        Some(self.cutter.current.as_ref()?.sent_at)
    }

    /// Goes on with that cut, for as long as the history opens with what it stands for.
    pub fn restore(&mut self, saved: Saved) {
        if !saved.draws {
            self.stop_drawing();
        }
        let is_ours = saved.release == RELEASE;
        (self.seen_from, self.schedule) = (is_ours.then_some(saved.sent_at), Schedule::default());
        self.cutter.current = Some(saved);
    }

    /// From the next request on, sends the handoff and the user's words with no frames.
    pub fn stop_drawing(&mut self) {
        self.options.render.images = Images::Never;
        *self = Self::new(CompactOptions { lean: false, ..self.options.clone() });
    }

    /// Takes the provider's count for the last request, so that the window is judged rightly.
    pub fn billed(&mut self, prompt_tokens: u64) {
        self.surplus_tokens = prompt_tokens.saturating_sub(self.last_tokens);
    }

    /// The definition of the lookup tool, to add to the `tools` of every request.
    pub fn tool(api: Api) -> Value {
        tool::definition(api)
    }

    /// Answers a call of the lookup tool from the latest request. `arguments` is the call's JSON.
    pub fn lookup(&self, arguments: &str) -> Result<String> {
        if let Some(bundle) = self.bundle() {
            return tool::answer(arguments, &bundle.turns);
        }
        let none = || Error::Input("no request has been compacted yet".into());
        let (api, mut all) = (self.setup.as_ref().ok_or_else(none)?.api, Conversation::default());
        all.append(self.entries.read(&self.list, 0..self.entries.all.len(), api)?.0);
        tool::answer(arguments, all.turns())
    }

    /// The turns, frames and handoff behind the latest request, unless nothing in that was cut.
    pub fn bundle(&self) -> Option<&Bundle> {
        self.cutter.bundle()
    }

    /// How many frames this compactor has drawn for its records in all.
    pub fn frames_drawn(&self) -> usize {
        self.cutter.scribe.frames_drawn
    }

    fn rewrite(&mut self, body: &str, may_cut: bool) -> Result<Compacted> {
        let read = self.list.read(body)?;
        let has_history = read.is_some();
        let (envelope, same) = read.unwrap_or((Envelope { head: body, tail: "" }, 0));
        let same = self
            .set_up(body, &envelope, same, may_cut)
            .inspect_err(|_| self.list = List::default())?;
        let Self { options, list, setup: Some(setup), entries, schedule, cutter, .. } = self else {
            unreachable!("it was just set up")
        };
        let (api, reader) = (setup.api, &setup.reader);
        let is_lean = options.lean && reader.may_draw();
        let known = has_history.then(|| entries.follow(list, same, api, reader, is_lean));
        let (first, all) = (entries.before(entries.start), entries.before(entries.all.len()));
        let tokens = if has_history { all.tokens - first.tokens } else { 0 };
        let mut figures = Figures {
            api,
            unchanged: None,
            replaced_messages: 0,
            is_new_cut: false,
            frames: 0,
            tokens_before: tokens,
            tokens_after: tokens,
            fixed_tokens: setup.fixed_tokens + first.tokens,
            window: reader.model.window,
            losses: Losses::default(),
            warning: None,
        };
        self.last_tokens = figures.fixed_tokens + tokens;
        let as_it_came = |why, figures| {
            Ok(Compacted {
                request: body.to_owned(),
                handoff: None,
                figures: Figures { unchanged: Some(why), ..figures },
            })
        };
        let known = match known {
            None => return as_it_came(Unchanged::TooEarly, figures),
            Some(Err(error @ Error::Foreign(_))) => return Err(error),
            Some(Err(error)) => {
                return as_it_came(Unchanged::CannotDraw(error.to_string()), figures);
            }
            Some(Ok(known)) => known,
        };
        let is_held = setup.is_partial || entries.all.iter().any(|entry| entry.rules.is_reference);
        if is_held || !setup.takes_records {
            *schedule = Schedule::default();
            return as_it_came(
                if is_held { Unchanged::HeldByProvider } else { Unchanged::NoVision },
                figures,
            );
        }

        let fields = setup.fields();
        let target = CutTarget { api, reader, fields: &fields, list, entries };
        let terms = Terms {
            api,
            reader,
            fixed_tokens: setup.fixed_tokens,
            surplus_tokens: self.surplus_tokens,
            step_tokens: options.step_tokens,
            keeps_thinking: !setup.binds_thinking,
            is_lean,
        };
        let earlier = cutter.current.as_ref().filter(|it| it.holds(target)).map(Saved::cut);
        schedule.follow(entries, known, &terms, earlier);
        let lookup = options.lookup.clone().unwrap_or_else(|| setup.lookup());
        let outcome =
            cutter.follow(schedule.cuts().filter(|_| may_cut), target, setup, &terms, &lookup);
        let len = list.len();
        if may_cut {
            let is_fresh =
                outcome == Ok(true) || outcome.is_err() && cutter.current.take().is_some();
            self.seen_from = Some(self.seen_from.filter(|_| !is_fresh).unwrap_or(len).min(len));
            cutter.current.iter_mut().for_each(|cut| cut.sent_at = cut.sent_at.min(len));
        }
        let saved = cutter.current.as_ref().filter(|_| outcome.is_ok());
        let from = saved.map_or(entries.start, |it| it.at);

        let mut tail: Vec<Cow<str>> = (from..len).map(|at| list.raw(at).into()).collect();
        self.lean
            .retain(|(digest, _), _| entries.all[from..].iter().any(|it| it.digest == *digest));
        let made_at = saved.map_or(0, |it| it.made_at).min(len);
        let trusted = if options.keep_thinking { made_at } else { self.seen_from.unwrap_or(len) };
        // Whether the requests before our first may have gone with another history than this one's.
        let mut is_changed = saved.is_some();
        for (entry, at) in tail.iter_mut().zip(from..) {
            let frames = assemble::draw_outputs(entry, at, target, &mut self.lean);
            figures.frames += frames;
            is_changed |= frames > 0 && at < trusted;
        }
        let opening = (0..len).take_while(|&at| entries.before(at + 1).requests == 0);
        let mut asked = schedule.asked_after(made_at);
        asked.retain(|_| setup.offers_record(opening.clone().map(|at| list.raw(at))));
        // Those requests may have had a note or a record, or may have gone straight to the provider.
        let thinks = || entries.all.iter().take(trusted).any(|entry| entry.rules.thinks);
        let is_unsure = self.had_changed || asked.iter().any(|&end| end < trusted);
        is_changed |= is_unsure && setup.binds_thinking && thinks();
        asked.retain(|&end| end >= trusted);
        if !is_changed && figures.frames == 0 && asked.is_empty() {
            return as_it_came(outcome.err().unwrap_or(Unchanged::TooEarly), figures);
        }
        for at in
            asked.into_iter().filter_map(|end| entries.last_spoken(end)).filter(|&at| at >= from)
        {
            let noted = api.dialect().noted(std::mem::take(&mut tail[at - from]), ASK);
            tail[at - from] = noted.join(",").into();
        }
        let is_unbound = setup.binds_thinking && is_changed;
        let mut newer =
            tail.split_off(if is_changed { trusted } else { from }.clamp(from, len) - from);
        let loop_thinks = from > 0 && entries.all[from - 1].loop_thinks;
        let sent_from = entries.last_spoken(made_at).unwrap_or(0).saturating_sub(from);
        let removed = api.dialect().mend(&mut tail, Stretch { is_unbound, loop_thinks, sent_from });
        tail.append(&mut newer);

        let record = saved.map(|it| &it.record);
        let is_spoken = |at: &usize| entries.last_spoken(at + 1) == Some(*at);
        figures.replaced_messages = (entries.start..from).filter(is_spoken).count();
        figures.is_new_cut = outcome == Ok(true);
        figures.frames += record.map_or(0, |it| it.frames);
        figures.tokens_after =
            record.map_or(0, |it| it.tokens) + all.sent_tokens - entries.before(from).sent_tokens;
        figures.losses = record.map(|it| it.losses.clone()).unwrap_or_default();
        figures.losses.add(LossKind::Reasoning, removed);
        figures.warning = reader.model.warning();
        self.last_tokens = figures.fixed_tokens + figures.tokens_after;
        self.has_changed |= may_cut;
        let request = assemble::body(&envelope, record, &tail, target, !options.unmarked);
        Ok(Compacted { request, handoff: record.map(|it| it.handoff.clone()), figures })
    }

    /// Reads the fields around the history if they have changed, and says how many entries are still known.
    fn set_up(
        &mut self,
        body: &str,
        envelope: &Envelope,
        same: usize,
        may_cut: bool,
    ) -> Result<usize> {
        if self.setup.as_ref().is_some_and(|it| it.is_of(envelope) && !(may_cut && it.is_lent)) {
            return Ok(same);
        }
        let api = self.setup.as_ref().filter(|_| same > 1).map(|setup| setup.api);
        let mut setup = Setup::new(body, envelope, api, &self.options)?;
        // A restored cut tells which model the conversation had.
        let drawn_for = self.cutter.current.as_ref().and_then(|cut| cut.model.clone());
        let is_other = |id: &String| plain_name(id) != plain_name(&setup.reader.model.id);
        if let Some(model) = drawn_for.filter(is_other).filter(|_| self.setup.is_none()) {
            let mut options = self.options.clone();
            options.render.model = Some(model);
            self.setup = Some(Setup::new(body, envelope, api, &options)?);
        }
        match self.setup.take() {
            Some(old) if (old.api, &old.reader) == (setup.api, &setup.reader) => {}
            // A count or a title is often asked of another model, and must leave the session as it is.
            Some(old) if old.api == setup.api && !may_cut => setup.borrow_reader(old),
            // Frames are drawn for one reader.
            Some(_) => {
                self.had_changed |= self.has_changed || self.cutter.current.is_some();
                (self.entries, self.schedule, self.cutter, self.lean, self.seen_from) =
                    Default::default();
            }
            None => {}
        }
        self.setup = Some(setup);
        Ok(same)
    }
}

impl fmt::Debug for Compactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Compactor({} entries)", self.list.len())
    }
}
