//! Turns in, their tokens out: exact where the vocabulary is public, and otherwise estimated.

use rayon::prelude::*;
use tiktoken_rs::CoreBPE;

use crate::model::{Model, Vocabulary};
use crate::turn::Turn;

/// The tokenizer takes quadratic time on a long run without a break, and can fail on one.
const PIECE_BYTES: usize = 8192;

/// Counts tokens for one model.
#[derive(Clone, Copy)]
pub struct Counter<'a> {
    model: &'a Model,
    tokenizer: Option<&'static CoreBPE>,
}

impl<'a> Counter<'a> {
    /// Estimates, and loads nothing.
    pub fn estimating(model: &'a Model) -> Self {
        Self { model, tokenizer: None }
    }

    /// Loads the model's tokenizer if it is public, which takes about a tenth of a second.
    pub fn exact_if_possible(model: &'a Model) -> Self {
        let tokenizer = match model.vocabulary {
            Vocabulary::O200k | Vocabulary::O200kAssumed => {
                Some(tiktoken_rs::o200k_base_singleton())
            }
            Vocabulary::Cl100k => Some(tiktoken_rs::cl100k_base_singleton()),
            _ => None,
        };
        Self { model, tokenizer }
    }

    /// Whether [`Self::text`] counts with the model's own tokenizer.
    pub fn is_exact(self) -> bool {
        self.tokenizer.is_some() && self.model.vocabulary != Vocabulary::O200kAssumed
    }

    /// The tokens of a text.
    pub fn text(self, text: &str) -> u64 {
        let Some(tokenizer) = self.tokenizer else { return self.model.estimate_tokens(text) };
        let pieces: Vec<&str> = pieces(text).collect();
        pieces.into_par_iter().map(|piece| tokenizer.count_ordinary(piece) as u64).sum()
    }

    /// The tokens of each turn's text.
    pub(super) fn each(self, turns: &[Turn]) -> Vec<u64> {
        turns.par_iter().map(|turn| self.text(&turn.text)).collect()
    }
}

/// Splits text where the tokenizer would, so that the pieces' counts add up to that of the whole.
/// A piece with no such place is cut at its end, which can add one token.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = text.floor_char_boundary(PIECE_BYTES);
        let word_ends =
            |pair: &[u8]| pair[0].is_ascii_alphanumeric() && pair[1].is_ascii_whitespace();
        let at_break = text.as_bytes()[..most].windows(2).rposition(word_ends);
        let end = at_break.filter(|_| most < text.len()).map_or(most, |at| at + 1);
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    #[test]
    fn counting_in_pieces_equals_counting_the_whole() {
        let model = Settings::default().model(Some("gpt-5.5"));
        let text = include_str!("../model/models.toml").repeat(2) + "日本語 <|endoftext|>";
        let whole = tiktoken_rs::o200k_base_singleton().count_ordinary(&text) as u64;
        assert!(pieces(&text).count() > 2);
        assert_eq!(Counter::exact_if_possible(&model).text(&text), whole);
    }

    #[test]
    fn a_run_without_a_break_is_cut_between_characters() {
        let text = "é".repeat(PIECE_BYTES) + "!";
        assert!(pieces(&text).all(|piece| piece.len() <= PIECE_BYTES));
        assert_eq!(pieces(&text).collect::<String>(), text);
    }
}
