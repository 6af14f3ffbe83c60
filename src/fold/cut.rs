//! How much of each turn the frames hold.

use serde::{Deserialize, Serialize};

use crate::turn::TurnNo;

/// How much of a turn the frames hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All of it.
    Whole,
    /// Its badge, its first line, its error lines, and a mark that says how much went.
    Brief,
    /// About this many bytes, half from each end, with the error lines and marks between them.
    Ends(usize),
    /// Nothing; neighbouring dropped turns share one gap mark that names them.
    Dropped,
}

/// Neighbouring turns that were cut in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// The first and the last of them.
    pub turns: [TurnNo; 2],
    /// Whether they are missing from the frames, and not just shortened.
    pub dropped: bool,
    /// For outsize turns, about how many bytes are kept from their two ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<usize>,
}

impl Cut {
    /// The first `count` turns, dropped.
    pub(crate) fn dropping(count: usize) -> Option<Self> {
        (count > 0).then_some(Self { turns: [1, count as TurnNo], dropped: true, ends: None })
    }

    pub(crate) fn keep(&self) -> Keep {
        if self.dropped { Keep::Dropped } else { self.ends.map_or(Keep::Brief, Keep::Ends) }
    }
}

/// The runs of turns that are not whole.
pub fn cuts_of(keep: &[Keep]) -> Vec<Cut> {
    let mut last = 0;
    let cut = |run: &[Keep]| {
        let first = last + 1;
        last += run.len() as TurnNo;
        let dropped = run[0] == Keep::Dropped;
        let ends = if let Keep::Ends(bytes) = run[0] { Some(bytes) } else { None };
        (run[0] != Keep::Whole).then_some(Cut { turns: [first, last], dropped, ends })
    };
    keep.chunk_by(PartialEq::eq).filter_map(cut).collect()
}
