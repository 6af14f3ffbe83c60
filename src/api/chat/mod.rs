//! OpenAI Chat Completions.

pub(super) mod read;

use serde_json::{Value, json};

use super::dialect::{Dialect, data_url, with};

pub(super) struct Chat;

impl Dialect for Chat {
    fn frame(&self, png: &[u8], detail: &str) -> Value {
        let image = with(json!({"url": null, "detail": detail}), "url", data_url(png));
        with(json!({"type": "image_url"}), "image_url", image)
    }
}
