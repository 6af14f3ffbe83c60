//! What an API has to say about itself for requests to be written in it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub(crate) trait Dialect: Sync {
    /// A message of the user's with these parts.
    fn user(&self, parts: Vec<Value>) -> Value {
        with(json!({"role": "user"}), "content", parts)
    }

    fn text(&self, text: &str) -> Value {
        json!({"type": "text", "text": text})
    }

    /// A PNG, to be read at this level of detail.
    fn frame(&self, png: &[u8], detail: &str) -> Value;
}

/// `object` with one more field. Unlike `json!`, this does not copy a frame's half megabyte.
pub(super) fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    object[key] = value.into();
    object
}

pub(super) fn base64(png: &[u8]) -> String {
    BASE64_STANDARD.encode(png)
}

pub(super) fn data_url(png: &[u8]) -> String {
    let mut url = "data:image/png;base64,".to_owned();
    BASE64_STANDARD.encode_string(png, &mut url);
    url
}
