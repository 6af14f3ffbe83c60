//! A schedule's cuts in, the record of the last one that pays out. It is made once and then kept.

use serde::{Deserialize, Serialize};

use super::entries::chained;
use super::figures::Unchanged;
use super::record::{CutRecord, CutTarget, Scribe};
use super::schedule::{CutPoint, Terms};
use super::setup::Setup;
use super::working;
use crate::bundle::{Bundle, History};
use crate::conversation::Conversation;
use crate::error::Result;
use crate::message::Lookup;
use crate::model::Images;

/// How many cuts are tried, from the last back, before the history goes as it came.
const TRIES: usize = 8;
const VERSION: u32 = 2;
/// Builds of one version can differ in their type, and then draw the same output differently.
pub(super) const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("SNAP_GLYPHS"));

/// The cut that a [`Compactor`](super::Compactor) last sent, so that another can go on with the same
/// bytes after a restart or an upgrade. It holds the text of the record, so store it privately.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    version: u32,
    pub(super) at: usize,
    pub(super) made_at: usize,
    /// The digest of the entries that the record stands for; in version 1, of all before the cut.
    digest: [u8; 16],
    /// The model that it was drawn for, which version 1 does not say.
    pub(super) model: Option<String>,
    /// The length of the history when this record was first sent. Earlier thinking is not bound to it.
    pub(super) sent_at: usize,
    pub(super) draws: bool,
    /// The release that wrote the notes and drew the output after the cut.
    pub(super) release: String,
    pub(super) record: CutRecord,
}

impl Saved {
    pub(super) fn cut(&self) -> CutPoint {
        CutPoint { at: self.at, made_at: self.made_at }
    }

    /// Whether the history still opens with what this stands for, and names none of it.
    pub(super) fn holds(&self, CutTarget { entries, .. }: CutTarget) -> bool {
        let CutRecord { parts, settled, .. } = &self.record;
        let is_sound = (1..=VERSION).contains(&self.version)
            && *settled < parts.len()
            && parts.iter().all(|it| it.ends_with('}'));
        let digest = || match self.version {
            1 => entries.all[..self.at].iter().fold([0; 16], chained),
            _ => entries.before(self.at).digest,
        };
        is_sound
            && (entries.start + 1..entries.all.len()).contains(&self.at)
            && digest() == self.digest
            && entries.may_cut_since(self.at, self.at, entries.all.len())
    }
}

#[derive(Default)]
pub(super) struct Cutter {
    pub current: Option<Saved>,
    pub conversation: Conversation,
    /// How many entries it holds, and their digest.
    fed: (usize, [u8; 16]),
    /// The bundle of the current record, if the conversation has gone past it.
    earlier: Option<Bundle>,
    /// The digests before the cuts at which a record was of no use, and why.
    useless: Vec<([u8; 16], Unchanged)>,
    pub scribe: Scribe,
}

impl Cutter {
    pub fn bundle(&self) -> Option<&Bundle> {
        self.current.as_ref().and(self.earlier.as_ref().or(self.conversation.last_bundle()))
    }

    /// Makes the last of the cuts that pays the current one, and says whether that is new. A later
    /// cut that does not pay leaves the one before it standing: going back to the original history
    /// would lose the cache, and break the thinking that was bound to the frames.
    pub fn follow(
        &mut self,
        cuts: impl Iterator<Item = CutPoint>,
        target: CutTarget,
        setup: &Setup,
        terms: &Terms,
        lookup: &Lookup,
    ) -> Result<bool, Unchanged> {
        let standing = self.current.as_ref().filter(|it| it.holds(target)).map(|it| it.at);
        let mut why = None;
        for cut in cuts.take(TRIES).take_while(|cut| Some(cut.at) > standing) {
            let digest = target.entries.before(cut.at).digest;
            if let Some((_, known)) = self.useless.iter().find(|(known, _)| *known == digest) {
                why.get_or_insert(known.clone());
                continue;
            }
            match self.record(cut, target, setup, terms, lookup) {
                Ok(record) => {
                    let (CutPoint { at, made_at }, sent_at) = (cut, target.list.len());
                    let (draws, release) = (target.reader.may_draw(), RELEASE.into());
                    self.current = Some(Saved {
                        version: VERSION,
                        at,
                        made_at,
                        digest,
                        model: Some(target.reader.model.id.clone()),
                        sent_at,
                        draws,
                        release,
                        record,
                    });
                    self.earlier = None;
                    return Ok(true);
                }
                Err(reason) => self.useless.push((digest, why.get_or_insert(reason).clone())),
            }
        }
        let Some(at) = standing else { return Err(why.unwrap_or(Unchanged::TooEarly)) };
        // Lookups need the turns behind a record that was restored, or that a useless cut passed.
        if self.earlier.is_none() && self.fed.0 != at {
            self.feed(at, target).map_err(|error| Unchanged::CannotDraw(error.to_string()))?;
            self.earlier = self.conversation.bundle(&setup.render).ok().cloned();
        }
        Ok(false)
    }

    fn record(
        &mut self,
        cut: CutPoint,
        target: CutTarget,
        setup: &Setup,
        terms: &Terms,
        lookup: &Lookup,
    ) -> Result<CutRecord, Unchanged> {
        let (entries, cannot) =
            (target.entries, |error: crate::Error| Unchanged::CannotDraw(error.to_string()));
        self.feed(cut.at, target).map_err(cannot)?;
        let bundle = self.conversation.bundle(&setup.render).map_err(cannot)?;
        let (asked, as_text) = (setup.render.images, bundle.manifest.tokens.as_text);
        let is_smaller = bundle.manifest.tokens.message() < as_text;
        if asked != Images::Always
            && !(is_smaller
                && (asked == Images::Never || bundle.manifest.history == History::Frames))
        {
            return Err(Unchanged::NotSmaller);
        }
        let kept = working::chosen(
            &entries.touches,
            cut.at,
            entries.before(cut.made_at),
            terms.working_tokens(),
        );
        let files = working::text(&kept, &bundle.turns);
        let last = self.current.take().map(|it| it.record);
        Ok(self.scribe.write(bundle, (cut.at, files), last, lookup, target, setup.binds_thinking))
    }

    /// Brings the conversation to the entries before `place`.
    fn feed(
        &mut self,
        place: usize,
        CutTarget { api, list, entries, .. }: CutTarget,
    ) -> Result<()> {
        let (count, digest) = self.fed;
        let goes_on = (1..=place).contains(&count) && entries.before(count).digest == digest;
        if !goes_on {
            self.conversation = Conversation::default();
        }
        let range = if goes_on { count } else { entries.start }..place;
        let (part, starts) = entries.read(list, range.clone(), api)?;
        self.scribe.note(&part.turns, &starts, range, entries, self.conversation.turns().len());
        self.conversation.append(part);
        self.fed = (place, entries.before(place).digest);
        Ok(())
    }
}
