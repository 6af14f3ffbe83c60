//! A [`Message`] in each provider's wire shape.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Message, Part};

/// The request formats that a message can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Api {
    /// Anthropic Messages
    Anthropic,
    /// OpenAI Chat Completions
    Chat,
    /// OpenAI Responses
    Responses,
    /// Gemini generateContent
    Gemini,
}

impl Message<'_> {
    /// The message as one user entry of `api`'s history.
    pub fn to_api(&self, api: Api) -> Value {
        let parts = self.parts.iter().map(|part| match part {
            Part::Text(text) => text_part(api, text),
            Part::Frame(png) => image_part(api, png, &self.detail),
        });
        let key = if api == Api::Gemini { "parts" } else { "content" };
        let mut message = json!({"role": "user"});
        message[key] = parts.collect();
        message
    }
}

pub(crate) fn text_part(api: Api, text: &str) -> Value {
    match api {
        Api::Anthropic | Api::Chat => json!({"type": "text", "text": text}),
        Api::Responses => json!({"type": "input_text", "text": text}),
        Api::Gemini => json!({"text": text}),
    }
}

fn image_part(api: Api, png: &[u8], detail: &str) -> Value {
    const URL: &str = "data:image/png;base64,";
    let (mut part, at, prefix) = match api {
        Api::Anthropic => {
            let source = json!({"type": "base64", "media_type": "image/png", "data": null});
            (json!({"type": "image", "source": source}), "/source/data", "")
        }
        Api::Chat => {
            let image = json!({"url": null, "detail": detail});
            (json!({"type": "image_url", "image_url": image}), "/image_url/url", URL)
        }
        Api::Responses => {
            (json!({"type": "input_image", "image_url": null, "detail": detail}), "/image_url", URL)
        }
        Api::Gemini => {
            (json!({"inlineData": {"mimeType": "image/png", "data": null}}), "/inlineData/data", "")
        }
    };
    // Set afterwards, since `json!` would copy the half megabyte once for each level.
    let mut data = prefix.to_owned();
    STANDARD.encode_string(png, &mut data);
    *part.pointer_mut(at).expect("each shape above has this place") = Value::String(data);
    part
}
