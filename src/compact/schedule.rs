//! Where a history is cut.
//!
//! The conversation is replayed from its start, and nothing after a request has a say in what was
//! done at it, so a cut stays where it is as the conversation grows.
//!
//! Text that could be frames costs a little at every request, and a cut costs a lot once, since all
//! after the last full frame is written to the cache again. So a cut is made when waiting has cost as
//! much as cutting would, which is the cheapest rhythm for a history that grows steadily. But the
//! session may end at any request, so a cut that would take long to earn back waits for a better
//! moment. One comes when the agent moves on from its files, which are most of what a cut writes again.

use super::entries::Entries;
use super::totals::Sums;
use super::{lean, working};
use crate::api::{Api, EntryKind};
use crate::model::{Images, Reader};

/// How much shorter folding makes the frames, and the tokens of the guide and of the handoff.
const FOLDING: f64 = 1.6;
const GUIDE_TOKENS: u64 = 700;
const HANDOFF_TOKENS: u64 = 800;
/// A cut that frees less is not worth a misread frame, whatever it costs.
const LEAST_GAIN_TOKENS: u64 = 15_000;
/// A cut has to be earned back within so many requests, and this share of those that the session has
/// had. `benches/replay` gives the same total within 1% from 9 to 12, and from a 30th to a 16th.
const PAYBACK: (f64, f64) = (11.0, 0.05);
/// A full window is cut whatever that costs, if it frees this share.
const LEAST_GAIN_WHEN_FULL: f64 = 0.05;
/// A window is full when less than this is left: Claude Code compacts by itself 33,000 tokens from
/// the end, and one read may add 25,000.
const HEADROOM_TOKENS: f64 = 60_000.0;
/// The least and the most of a window that counts as full. Gemini CLI compacts by itself at a half.
const FULL: [f64; 2] = [0.42, 0.6];
/// The files being worked on take at most this many tokens, and this share of the window.
const WORKING_TOKENS: u64 = 30_000;
const WORKING_SHARE: u64 = 10;
/// Images outside the record may be this many and this heavy before they are cut.
const LOOSE_IMAGES: u64 = 24;
pub(super) const LOOSE_IMAGE_BYTES: u64 = 3 << 20;
/// The agent is asked for its verdicts when a cut is this near, and would take this much.
const NEAR: f64 = 0.75;
const LEAST_ASKED_TOKENS: u64 = 12_000;
/// A tool loop that thinks only at its start stays whole, with that thinking, up to this length.
const WHOLE_LOOP_TOKENS: u64 = 32_000;

/// Places are counts of the history's entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct CutPoint {
    /// The entries before this place become a record.
    pub at: usize,
    /// The length of the history when the cut was made.
    pub made_at: usize,
}

/// What does not change as a conversation grows.
pub(super) struct Terms<'a> {
    pub api: Api,
    pub reader: &'a Reader,
    /// The system prompt and the tools.
    pub fixed_tokens: u64,
    /// What the provider has billed beyond our estimate. A restart forgets it, so it may bring a cut,
    /// which is stored, but has no say in a note, which has to be worked out again.
    pub surplus_tokens: u64,
    pub step_tokens: Option<u64>,
    /// Whether thinking outlasts a cut.
    pub keeps_thinking: bool,
    pub is_lean: bool,
}

impl Terms<'_> {
    pub fn working_tokens(&self) -> u64 {
        let room = WORKING_TOKENS.min(self.reader.model.window / WORKING_SHARE);
        if self.is_lean { 0 } else { room }
    }

    /// The length of prompt past which the client may soon compact by itself.
    fn full_tokens(&self) -> f64 {
        let window = self.reader.model.window as f64;
        let [least, most] = FULL.map(|share| window * share);
        if self.api == Api::Gemini { least } else { (window - HEADROOM_TOKENS).clamp(least, most) }
    }
}

/// How things stand after a request.
#[derive(Clone, Copy, Default)]
struct AfterRequest {
    /// The length of the history in that request.
    end: usize,
    cut: CutPoint,
    /// The tokens of the record, and of its start that the next cut leaves alone.
    record: u64,
    settled: u64,
    /// What it has cost not to cut since the last cut.
    waste: f64,
    /// The length of the history when the agent was asked for its verdicts, since that cut.
    asked_at: Option<usize>,
}

#[derive(Default)]
pub(super) struct Schedule(Vec<AfterRequest>);

impl Schedule {
    /// Decides each request that is new. The first `known` entries are as they were. `earlier` is a
    /// cut that was made, whatever would be decided now.
    pub fn follow(
        &mut self,
        entries: &Entries,
        known: usize,
        terms: &Terms,
        earlier: Option<CutPoint>,
    ) {
        let len = entries.all.len();
        self.0.truncate(self.0.partition_point(|standing| standing.end <= known));
        let ends_on_input = entries
            .last_spoken(len)
            .is_some_and(|at| entries.all[at].rules.kind == EntryKind::Input);
        let first = self.0.last().map_or(entries.start, |last| last.end) + 1;
        for end in (first..=len)
            .filter(|&end| if end < len { entries.opens_reply(end) } else { ends_on_input })
        {
            let last = self.last();
            // An entry that names one in the record takes the cut back.
            let holds = |it: &&AfterRequest| entries.may_cut_since(it.cut.at, last.end, end);
            let before = AfterRequest {
                end: last.end,
                ..self.0.iter().rfind(holds).copied().unwrap_or_default()
            };
            self.0.push(match earlier {
                Some(cut) if end == cut.made_at => {
                    AfterRequest { end, ..after_cut(cut, entries, terms) }
                }
                Some(cut) if end < cut.made_at => AfterRequest { end, ..before },
                _ => decide(before, end, entries, terms),
            });
        }
    }

    /// The cuts that stand, from the last back.
    pub fn cuts(&self) -> impl Iterator<Item = CutPoint> {
        let mut limit = self.last().cut.at + 1;
        let cuts = self.0.iter().rev().map(|standing| standing.cut);
        cuts.filter(move |cut| (1..limit).contains(&cut.at).then(|| limit = cut.at).is_some())
    }

    /// The lengths of the history from `place` on at which the agent was asked for its verdicts.
    pub fn asked_after(&self, place: usize) -> Vec<usize> {
        let later = self.0.iter().rev().take_while(|standing| standing.end >= place);
        later.filter(|it| it.asked_at == Some(it.end)).map(|it| it.end).collect()
    }

    fn last(&self) -> AfterRequest {
        self.0.last().copied().unwrap_or_default()
    }
}

fn decide(before: AfterRequest, end: usize, entries: &Entries, terms: &Terms) -> AfterRequest {
    let (reader, stays) = (terms.reader, AfterRequest { end, ..before });
    let Some(at) = tail_start(before.cut.at, end, entries, terms) else { return stays };
    let cut = AfterRequest { end, ..after_cut(CutPoint { at, made_at: end }, entries, terms) };
    let (from, now) = (entries.before(before.cut.at.max(entries.start)), entries.before(end));
    let fixed = terms.fixed_tokens + entries.before(entries.start).tokens;
    let sent =
        |record: u64, from: Sums, to: Sums| fixed + record + to.sent_tokens - from.sent_tokens;
    let (whole, less) = (sent(before.record, from, now), sent(cut.record, entries.before(at), now));
    let drawn = entries.before(at).tokens - from.tokens;
    if let Some(step) = terms.step_tokens.or((reader.images == Images::Always).then_some(1)) {
        return if drawn >= step { cut } else { stays };
    }

    let ([read, write], [read_less, write_less]) = (prices(reader, whole), prices(reader, less));
    let fresh = now.sent_tokens - entries.before(before.end.max(entries.start)).sent_tokens;
    let gain = whole as f64 * read - less as f64 * read_less;
    let price = (less - fixed).saturating_sub(before.settled) as f64 * (write_less - read_less)
        - fresh as f64 * (write - read);
    let (freed, window) = (whole.saturating_sub(less) as f64, reader.model.window as f64);
    let waste = before.waste + gain.max(0.0);
    let is_ripe = |share: f64| freed >= LEAST_GAIN_TOKENS as f64 * share && waste >= price * share;
    let is_full = |tokens: u64, share: f64| {
        tokens as f64 > terms.full_tokens() * share && freed > window * LEAST_GAIN_WHEN_FULL * share
    };
    let pays_soon = price <= gain * (PAYBACK.0 + PAYBACK.1 * now.requests as f64);
    let has_too_many_images = entries.before(at).images > from.images
        && (now.images - from.images > LOOSE_IMAGES
            || now.image_bytes - from.image_bytes > LOOSE_IMAGE_BYTES);
    if is_ripe(1.0) && pays_soon
        || is_full(whole + terms.surplus_tokens, 1.0)
        || has_too_many_images
    {
        return cut;
    }
    let may_ask = (is_ripe(NEAR) || is_full(whole, NEAR))
        && drawn >= LEAST_ASKED_TOKENS.min(reader.model.window / WORKING_SHARE)
        && entries.may_be_noted(at, end);
    AfterRequest { waste, asked_at: before.asked_at.or(may_ask.then_some(end)), ..stays }
}

/// What reading a token from the cache and writing one cost in a prompt of this length. Only their
/// ratio counts, so a model without prices gets the usual one.
fn prices(reader: &Reader, tokens: u64) -> [f64; 2] {
    reader.model.rates(tokens).map_or([0.1, 1.25], |rates| [rates.read, rates.write])
}

/// How things would stand just after this cut, by estimate.
fn after_cut(cut: CutPoint, entries: &Entries, terms: &Terms) -> AfterRequest {
    let (reader, drawn) = (terms.reader, entries.before(cut.at));
    let frame = if reader.may_draw() { reader.model.frame_tokens(reader.frame) } else { 0 };
    let frames = lean::frames_of(drawn.text_bytes, reader) / FOLDING;
    let kept = working::chosen(
        &entries.touches,
        cut.at,
        entries.before(cut.made_at),
        terms.working_tokens(),
    );
    let message =
        GUIDE_TOKENS + (frames * frame as f64) as u64 + drawn.word_tokens + HANDOFF_TOKENS;
    let record = message.min(reader.budget_tokens) + kept.iter().map(|it| it.tokens).sum::<u64>();
    // At its budget a record loses old frames now and then, so less of it can be counted on.
    let settled = (GUIDE_TOKENS + frames as u64 * frame).min(reader.budget_tokens / 2);
    // Where steps are so large that no cut is ever near, the cut itself asks, once in half a window.
    let previous = (0..cut.made_at).rfind(|&place| entries.opens_reply(place)).unwrap_or(0);
    let [then, now] = [previous, cut.made_at].map(|place| entries.before(place).tokens);
    let (window, is_paced) = (reader.model.window, terms.step_tokens.is_none());
    let asks = is_paced
        && now - then > window / WORKING_SHARE
        && then * 2 / window < now * 2 / window
        && entries.may_be_noted(cut.at, cut.made_at);
    AfterRequest {
        cut,
        record,
        settled,
        asked_at: asks.then_some(cut.made_at),
        ..AfterRequest::default()
    }
}

/// The place after `last` that keeps the most within the tail, and at least the last exchange.
fn tail_start(last: usize, end: usize, entries: &Entries, terms: &Terms) -> Option<usize> {
    let tokens_from =
        |place: usize| entries.before(end).sent_tokens - entries.before(place).sent_tokens;
    let (mut best, mut earliest_named) = (None, end);
    for place in (last.max(entries.start) + 1..end).rev() {
        let entry = &entries.all[place];
        earliest_named =
            earliest_named.min(if entry.names < entries.start { end } else { entry.names });
        if earliest_named <= last.max(entries.start)
            || best.is_some() && tokens_from(place) > terms.reader.tail_tokens
        {
            break;
        }
        let needs_opening = terms.keeps_thinking && entry.loop_thinks && !entry.rules.thinks;
        let is_long = || {
            let opening =
                entries.all[..place].iter().rposition(|it| !it.loop_thinks || it.rules.thinks);
            tokens_from(opening.unwrap_or(0).max(last))
                > WHOLE_LOOP_TOKENS.min(terms.reader.model.window / 6)
        };
        if entries.opens_reply(place) && earliest_named >= place && (!needs_opening || is_long()) {
            best = Some(place);
        }
    }
    best
}
