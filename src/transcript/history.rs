//! Events in, a [`Transcript`] out: numbers the turns and pairs each result with its call.
//!
//! A turn is final once it is added, so a longer file begins with the same turns, unless the user
//! took some back.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::branch::Fate;
use super::events::{Event, Events, Facts};
use super::json::Json;
use super::records::RecordBatch;
use super::{Attachment, Format, Role, Session, Transcript, Turn, TurnNo, Usage, outcome};
use crate::error::Result;
use crate::slice::offset_in;
use crate::turn::{LossKind, Losses, is_snaps};

#[derive(Default)]
pub(crate) struct TurnLog<'a> {
    pub turns: Vec<Turn>,
    pub context_start: usize,
    pub facts: Facts<'a>,
    usage: Vec<Usage>,
    attachments: Vec<Attachment>,
    losses: Losses,
    /// The calls that wait for a result, by id. Ids can repeat.
    waiting: HashMap<&'a str, VecDeque<usize>>,
    last_prompt: usize,
    /// The reply that has not been billed yet.
    reply: Option<Usage>,
    billed_reply: &'a str,
    damaged: Vec<&'a str>,
    too_deep: bool,
}

impl<'a> TurnLog<'a> {
    /// Adds what `reader` says.
    pub fn read(&mut self, reader: impl FnOnce(&mut Events<'a>)) {
        let mut events = Events::default();
        reader(&mut events);
        self.extend(events);
    }

    /// Adds every record of a file that has no branches.
    pub fn read_all(&mut self, pieces: impl Iterator<Item = RecordBatch<'a, ()>>) {
        pieces.for_each(|piece| self.extend(piece.events));
    }

    /// Adds the records whose index `keep` accepts. It is asked just before each would be added.
    pub fn read_some<T>(
        &mut self,
        pieces: Vec<RecordBatch<'a, T>>,
        mut keep: impl FnMut(usize, &Self) -> bool,
    ) {
        self.read_fated(pieces, |at, it| if keep(at, it) { Fate::Kept } else { Fate::Withdrawn });
    }

    /// Adds the records that are kept, and counts the prompts of those that were withdrawn.
    pub fn read_fated<T>(
        &mut self,
        pieces: Vec<RecordBatch<'a, T>>,
        mut fate: impl FnMut(usize, &mut Self) -> Fate,
    ) {
        let mut index = 0;
        for piece in pieces {
            let mut events = self.take_notes(piece.events).into_iter();
            for (_, count) in piece.records {
                let fate = fate(index, self);
                for event in events.by_ref().take(count) {
                    match fate {
                        Fate::Kept => self.add(event),
                        Fate::Withdrawn if event.is_prompt() => self.rewound(1),
                        _ => {}
                    }
                }
                index += 1;
            }
        }
    }

    pub fn extend(&mut self, events: Events<'a>) {
        self.take_notes(events).into_iter().for_each(|event| self.add(event));
    }

    /// Keeps what holds for the whole file, and returns the rest.
    fn take_notes(&mut self, events: Events<'a>) -> Vec<Event<'a>> {
        self.facts.extend(events.facts);
        self.losses.merge(&events.losses);
        let named = events.damaged.len().min(Losses::MAX_NAMES - self.damaged.len());
        self.damaged.extend(&events.damaged[..named]);
        self.losses.add(LossKind::DamagedRecord, (events.damaged.len() - named) as u64);
        self.too_deep |= events.too_deep;
        events.list
    }

    fn add(&mut self, event: Event<'a>) {
        match event {
            Event::Turn(turn) => self.push(turn),
            Event::Call { id, turn } => {
                let calls = self.waiting.entry(id).or_default();
                // A call from before the last prompt never ran, and must not take this one's result.
                calls.drain(..calls.partition_point(|&call| call < self.last_prompt));
                calls.push_back(self.turns.len());
                self.push(turn);
            }
            Event::Result { id, text, failed } => self.push_result(id, text, failed),
            Event::Step { call, text, failed } => {
                let number = self.turns.len() as TurnNo + 1;
                let (result, _) = outcome::settle(Some((number, &call)), text, Some(failed));
                self.turns.extend([call, result]);
            }
            Event::Typed(text) => {
                let is_it =
                    |turn: &mut Turn| turn.role == Role::Context && turn.text.trim() == text.trim();
                if !is_snaps(text.trim_start())
                    && let Some(turn) = self.turns.pop_if(is_it)
                {
                    self.push(Turn { role: Role::User, ..turn });
                }
            }
            Event::Prompted => (self.last_prompt, self.reply) = (self.turns.len(), None),
            Event::Recapped(recap) => {
                let wrote = |it: &mut Turn| {
                    it.role == Role::Assistant && recap.trim_end().ends_with(it.text.trim())
                };
                self.turns.pop_if(wrote);
            }
            Event::Image(image) => self.attachments.push(image),
            Event::Placeholder => self.losses.add(LossKind::Attachment, 1),
            Event::Reasoning => {
                self.open_reply().reasoned = true;
                self.losses.add(LossKind::Reasoning, 1);
            }
            Event::Usage { reply, prompt_tokens, output_tokens } => {
                self.bill(reply, prompt_tokens, output_tokens);
            }
            Event::Compaction => self.context_start = self.turns.len(),
            Event::RollBack(prompts) => self.roll_back(prompts),
        }
    }

    fn push(&mut self, turn: Turn) {
        match turn.role {
            Role::Assistant | Role::Call => _ = self.open_reply(),
            Role::User => (self.last_prompt, self.reply) = (self.turns.len(), None),
            _ => {}
        }
        self.turns.push(turn);
    }

    fn push_result(&mut self, id: &'a str, text: String, failed: Option<bool>) {
        let mut calls = self.waiting.remove(id).unwrap_or_default();
        let call = calls.pop_front().map(|index| (index as TurnNo + 1, &self.turns[index]));
        if !calls.is_empty() {
            self.waiting.insert(id, calls);
        }
        let (result, answer) = outcome::settle(call, text, failed);
        self.turns.push(result);
        self.turns.extend(answer);
    }

    /// Keeps the replies so far out of the next bill.
    pub fn end_reply(&mut self) {
        self.reply = None;
    }

    fn open_reply(&mut self) -> &mut Usage {
        let turns_before = self.turns.len();
        let unbilled = Usage { turns_before, prompt_tokens: 0, output_tokens: 0, reasoned: false };
        self.reply.get_or_insert(unbilled)
    }

    fn bill(&mut self, id: &'a str, prompt_tokens: u64, output_tokens: u64) {
        let Some(reply) = self.reply.take() else { return };
        match self.usage.last_mut() {
            Some(last) if !id.is_empty() && id == self.billed_reply => {
                last.output_tokens = last.output_tokens.max(output_tokens);
                last.reasoned |= reply.reasoned;
            }
            _ => self.usage.push(Usage { prompt_tokens, output_tokens, ..reply }),
        }
        self.billed_reply = id;
    }

    /// Counts prompts that the user took back.
    pub fn rewound(&mut self, prompts: usize) {
        self.losses.add(LossKind::Rewound, prompts as u64);
    }

    fn roll_back(&mut self, mut prompts: u64) {
        while prompts > 0
            && let Some(turn) = self.turns.pop()
        {
            if turn.role == Role::User || turn.role == Role::Context && turn.asks_for_draft() {
                prompts -= 1;
                self.rewound(1);
            }
        }
        let kept = self.turns.len();
        self.usage.truncate(self.usage.partition_point(|usage| usage.turns_before < kept));
        self.context_start = self.context_start.min(kept);
        (self.waiting, self.reply) = Default::default();
    }

    /// `input` is the text that the events were read from.
    pub fn finish(mut self, format: Format, input: &str) -> Result<Transcript> {
        if self.too_deep {
            return Err(super::too_deep());
        }
        for place in &self.damaged {
            let before = &input.as_bytes()[..offset_in(input, place)];
            let line = memchr::memchr_iter(b'\n', before).count() + 1;
            self.losses.add_named(LossKind::DamagedRecord, &format!("line {line}"));
        }
        let mut files = HashSet::default();
        self.attachments.retain(|image| files.insert(image.file.clone()));
        let Self { turns, context_start, usage, attachments, losses, facts, .. } = self;
        let session = session(&facts);
        let plain = Transcript::new(format, turns);
        Ok(Transcript { session, context_start, usage, attachments, losses, ..plain })
    }
}

fn session(facts: &Facts) -> Session {
    let text = |value: Json| Some(value.str().into_owned()).filter(|text| !text.is_empty());
    let time = |value: Json| match value.integer() {
        Some(ms) => jiff::Timestamp::from_millisecond(ms).ok().map(|time| time.to_string()),
        None => text(value),
    };
    Session {
        id: text(facts.agent.first).map(|id| format!("agent-{id}")).or(text(facts.id.last)),
        title: text(facts.name.last.or(facts.title.last)),
        model: text(facts.model.last),
        selected_model: text(facts.selected_model.last),
        route: [("msg_bdrk_", "bedrock"), ("msg_vrtx_", "vertex")]
            .into_iter()
            .find_map(|(id, route)| facts.reply.last.word().starts_with(id).then(|| route.into())),
        window: Some(facts.window.last.count()).filter(|&tokens| tokens > 0),
        cwd: text(facts.cwd.first),
        started: time(facts.time.first),
        updated: time(facts.time.last),
        ..Session::default()
    }
}
