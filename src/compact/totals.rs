//! Sums over a history's entries, so that any stretch is measured by one subtraction.

/// Sums over the entries before some place.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    /// As they came, and as they go while they are not in frames.
    pub tokens: u64,
    pub sent_tokens: u64,
    /// The bytes of their turns' text, and the tokens of what stays text in a record.
    pub text_bytes: u64,
    pub word_tokens: u64,
    pub turns: usize,
    pub prompts: u64,
    pub requests: u64,
    pub images: u64,
    pub image_bytes: u64,
    /// Of those that a record may stand for.
    pub digest: [u8; 16],
}
