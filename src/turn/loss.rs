//! What a stage skipped, cut or replaced. Each stage returns its own; the manifest adds them up.

use serde::{Deserialize, Serialize};

/// The ways in which a bundle can differ from its transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LossKind {
    /// A secret was replaced by a marker.
    Secret,
    /// Encoded or binary data was replaced by its kind and size.
    Blob,
    /// A terminal escape or a redraw was resolved.
    TerminalEscape,
    /// A block of model reasoning was left out.
    Reasoning,
    /// An attachment is present as a placeholder only.
    Attachment,
    /// The user took a prompt back, so it and what followed it are not in the history.
    Rewound,
    /// A record could not be parsed.
    DamagedRecord,
    /// A record or block is of a kind that the reader does not know.
    UnknownRecord,
    /// Bytes or escapes that are not valid Unicode became U+FFFD.
    InvalidText,
    /// A character that the fonts lack is drawn as an escape or by its name.
    EscapedCharacter,
    /// A turn is missing from the frames, or shortened there, to fit the budget.
    CutTurn,
    /// The transcript opens with a bundle that can no longer be found.
    MissingBundle,
    /// The transcript carries on another file, which is missing or cut short.
    MissingHistory,
}

impl LossKind {
    /// The words that follow a count in a summary.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Secret => "secrets redacted",
            Self::Blob => "blobs replaced by their size",
            Self::TerminalEscape => "terminal escapes removed",
            Self::Reasoning => "reasoning blocks left out",
            Self::Attachment => "attachments left as placeholders",
            Self::Rewound => "rewound prompts left out, with their replies",
            Self::DamagedRecord => "damaged records skipped",
            Self::UnknownRecord => "unknown records skipped",
            Self::InvalidText => "invalid characters replaced",
            Self::EscapedCharacter => "characters drawn as escapes or names",
            Self::CutTurn => "turns cut from the frames to fit the budget",
            Self::MissingBundle => "earlier bundles not found (their text is carried)",
            Self::MissingHistory => {
                "earlier files of the session not found (their turns are missing)"
            }
        }
    }
}

/// How often one kind of loss happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loss {
    /// What happened.
    pub kind: LossKind,
    /// How many times.
    pub count: u64,
    /// The first few cases by name: a record type, a line number, a kind of secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

/// Losses by kind, always in the order of [`LossKind`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Losses(Vec<Loss>);

impl Losses {
    pub(crate) const MAX_NAMES: usize = 8;

    pub(crate) fn add(&mut self, kind: LossKind, count: u64) {
        if count > 0 {
            self.entry(kind).count += count;
        }
    }

    /// Counts one loss and remembers what it was.
    pub(crate) fn add_named(&mut self, kind: LossKind, name: &str) {
        self.add(kind, 1);
        self.name(kind, name);
    }

    pub(crate) fn merge(&mut self, other: &Losses) {
        for loss in other.iter() {
            self.add(loss.kind, loss.count);
            for name in &loss.names {
                self.name(loss.kind, name);
            }
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(LossKind) -> bool) {
        self.0.retain(|loss| keep(loss.kind));
    }

    /// How many losses of this kind there were.
    pub fn count(&self, kind: LossKind) -> u64 {
        self.iter().find(|l| l.kind == kind).map_or(0, |l| l.count)
    }

    /// Each kind that happened at least once.
    pub fn iter(&self) -> impl Iterator<Item = &Loss> {
        self.0.iter()
    }

    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().flat_map(|loss| &mut loss.names)
    }

    fn name(&mut self, kind: LossKind, name: &str) {
        let names = &mut self.entry(kind).names;
        if names.len() < Self::MAX_NAMES && !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }

    fn entry(&mut self, kind: LossKind) -> &mut Loss {
        let at = self.0.partition_point(|loss| loss.kind < kind);
        if self.0.get(at).is_none_or(|loss| loss.kind != kind) {
            let (count, names) = (0, Vec::new());
            self.0.insert(at, Loss { kind, count, names });
        }
        &mut self.0[at]
    }
}
