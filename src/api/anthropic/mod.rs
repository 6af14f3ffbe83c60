//! Anthropic Messages.

pub(super) mod read;

use serde_json::{Value, json};

use super::dialect::{Dialect, base64, with};

pub(super) struct Anthropic;

impl Dialect for Anthropic {
    fn frame(&self, png: &[u8], _: &str) -> Value {
        let source =
            with(json!({"type": "base64", "media_type": "image/png"}), "data", base64(png));
        with(json!({"type": "image"}), "source", source)
    }
}
