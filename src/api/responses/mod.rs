//! OpenAI Responses.

pub(super) mod read;

use serde_json::{Value, json};

use super::dialect::{Dialect, data_url, with};

pub(super) struct Responses;

impl Dialect for Responses {
    fn text(&self, text: &str) -> Value {
        json!({"type": "input_text", "text": text})
    }

    fn frame(&self, png: &[u8], detail: &str) -> Value {
        with(
            json!({"type": "input_image", "image_url": null, "detail": detail}),
            "image_url",
            data_url(png),
        )
    }
}
