//! Text in, an estimate of its tokens out, with no tokenizer.

use serde::{Deserialize, Serialize};

use crate::transcript::Turn;

/// How a model splits text into tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vocabulary {
    /// OpenAI's `o200k_base`.
    O200k,
    /// Not published, and taken to be `o200k_base`.
    O200kAssumed,
    /// OpenAI's `cl100k_base`.
    Cl100k,
    /// Claude up to 4.6.
    Claude,
    /// Claude from 4.7 on.
    #[serde(rename = "claude-4.7")]
    Claude47,
    /// Gemini.
    Gemini,
    /// Any other.
    Other,
}

impl Vocabulary {
    pub(super) fn estimate(self, text: &str) -> u64 {
        let bytes_per_token = match self {
            Self::Claude47 => 2.1,
            Self::Claude => 2.8,
            _ => 3.5,
        };
        (text.len() as f64 / bytes_per_token).ceil() as u64
    }

    pub(super) fn estimate_turns(self, turns: &[Turn]) -> u64 {
        turns.iter().map(|turn| self.estimate(&turn.text)).sum()
    }
}
