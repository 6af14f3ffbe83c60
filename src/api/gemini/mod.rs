//! Gemini generateContent.

pub(super) mod read;

use serde_json::{Value, json};

use super::dialect::{Dialect, base64, with};

pub(super) struct Gemini;

impl Dialect for Gemini {
    fn user(&self, parts: Vec<Value>) -> Value {
        with(json!({"role": "user"}), "parts", parts)
    }

    fn text(&self, text: &str) -> Value {
        json!({"text": text})
    }

    fn frame(&self, png: &[u8], _: &str) -> Value {
        with(json!({}), "inlineData", with(json!({"mimeType": "image/png"}), "data", base64(png)))
    }
}
