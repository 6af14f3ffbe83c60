//! Text in, an estimate of its tokens out, with no tokenizer.
//!
//! Each byte has a weight that depends on it and on the byte before. The sum estimates `o200k_base`
//! tokens, and a factor turns those into the model's own. `benches/calibrate.rs` fits both.

use serde::{Deserialize, Serialize};

use crate::turn::{Role, Turn};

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

/// Hundredths of a token for each class of byte, in the order that [`weigh`] names them.
pub type Weights = [u8; 12];

/// Fitted to `o200k_base` on the turns of 20 real transcripts.
const O200K: Weights = [67, 10, 32, 164, 43, 66, 31, 61, 60, 29, 84, 65];

impl Vocabulary {
    /// Tokens for each one of `o200k_base`, and the tokens that wrap a tool call and its result.
    /// Fitted to billed prompts, but for OpenAI's factor, which is 1 by definition.
    /// `Gemini` and `Other` rest on one session each.
    fn calibration(self) -> (f64, u64) {
        match self {
            Self::O200k | Self::O200kAssumed | Self::Cl100k => (1.0, 20),
            Self::Claude => (1.24, 86),
            Self::Claude47 => (1.55, 88),
            Self::Gemini => (1.20, 0),
            Self::Other => (1.05, 54),
        }
    }

    pub(super) fn estimate(self, text: &str) -> u64 {
        self.tokens(TextSize { hundredths: weigh(text, O200K), calls: 0 })
    }

    pub(super) fn tokens(self, TextSize { hundredths, calls }: TextSize) -> u64 {
        let (factor, wrapping) = self.calibration();
        (hundredths as f64 * factor / 100.0).ceil() as u64 + calls * wrapping
    }
}

/// The size of some turns, in no model's tokens yet. It adds up without rounding.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextSize {
    hundredths: u64,
    calls: u64,
}

impl TextSize {
    pub fn add(&mut self, turns: &[Turn]) {
        for turn in turns {
            self.hundredths += weigh(&turn.text, O200K);
            self.calls += u64::from(turn.role == Role::Call);
        }
    }
}

/// The sum of the weights of the bytes of `text`.
// Inlined so that the weights are constants.
#[inline(always)]
pub fn weigh(text: &str, weights: Weights) -> u64 {
    let bytes = text.as_bytes();
    let Some((&first, rest)) = bytes.split_first() else { return 0 };
    let mut sum = u64::from(weight(b' ', first, weights));
    // Weighing and adding in one loop would widen every lane to 16 bits, and take twice as long.
    let mut weighed = [0; 256];
    for (before, bytes) in bytes.chunks(weighed.len()).zip(rest.chunks(weighed.len())) {
        for ((slot, &before), &byte) in weighed.iter_mut().zip(before).zip(bytes) {
            *slot = weight(before, byte, weights);
        }
        sum += u64::from(weighed[..bytes.len()].iter().map(|&w| u16::from(w)).sum::<u16>());
    }
    sum
}

/// Written without branches, so that the loop around it is vectorised.
#[inline(always)]
fn weight(before: u8, byte: u8, weights: Weights) -> u8 {
    let [word, lower, upper, number, digit, signs, sign, line, indent, alphabet, cjk, symbol] =
        weights;
    let within = |byte: u8, first: u8, last: u8| byte.wrapping_sub(first) <= last - first;
    let is_letter = |byte: u8| within(byte | 0x20, b'a', b'z');
    let is_digit = |byte: u8| within(byte, b'0', b'9');
    let is_sign = |byte: u8| within(byte, b'!', b'~') & !is_letter(byte) & !is_digit(byte);
    let when = |holds: bool, weight: u8| u8::from(holds).wrapping_neg() & weight;
    let either = |holds: bool, yes: u8, no: u8| no ^ when(holds, yes ^ no);

    let in_word = either(within(byte, b'a', b'z'), lower, upper);
    let indents = (byte == b' ') & (before == b'\n') | (byte == b'\t') & (before != b'\t');
    when(is_letter(byte), either(is_letter(before), in_word, word))
        | when(is_digit(byte), either(is_digit(before), digit, number))
        | when(is_sign(byte) & (byte != before), either(is_sign(before), sign, signs))
        | when(byte == b'\n', line)
        | when(indents, indent)
        // The first byte of a character: of Cyrillic and other alphabets, of CJK, or of the rest.
        | when(within(byte, 0xc2, 0xdf), alphabet)
        | when(byte >= 0xe0, either(within(byte, 0xe3, 0xed), cjk, symbol))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_counts_once_across_chunks() {
        let one_for_letters = [1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0];
        for length in [0, 1, 2, 256, 257, 258, 1000] {
            assert_eq!(weigh(&"a".repeat(length), one_for_letters), length as u64);
        }
        assert_eq!(weigh(&"a1".repeat(500), [255; 12]), 255_000);
    }
}
