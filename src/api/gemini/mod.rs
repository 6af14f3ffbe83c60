//! Gemini generateContent.

pub(super) mod read;

#[cfg(feature = "cli")]
pub(super) mod reply;

use serde_json::{Value, json};

use super::dialect::{Dialect, EntryRules, with};
use crate::encoded::base64;
use crate::transcript::json::{Json, Object};

pub(super) struct Gemini;

impl Dialect for Gemini {
    fn history_key(&self) -> &'static str {
        "contents"
    }

    fn parts_key(&self) -> &'static str {
        "parts"
    }

    fn family(&self) -> Option<&'static str> {
        Some("gemini")
    }

    fn text(&self, text: &str) -> Value {
        json!({"text": text})
    }

    fn frame(&self, png: &[u8], _: &str) -> Value {
        with(json!({}), "inlineData", with(json!({"mimeType": "image/png"}), "data", base64(png)))
    }

    /// A level that the request sets for all its media would blur the frames, so each names its own.
    fn fit_frame(&self, frame: &mut Value, request: &Object, _: &Object) {
        let config = request.get("generationConfig").or(request.get("generation_config")).object();
        if config.get("mediaResolution").or(config.get("media_resolution")).is_some() {
            frame["mediaResolution"] = json!({"level": "MEDIA_RESOLUTION_HIGH"});
        }
    }

    fn tool(&self, name: &str, description: &str, schema: Value) -> Value {
        json!({"functionDeclarations": [{"name": name, "description": description, "parameters": schema}]})
    }

    fn rules(&self, entry: &Object) -> EntryRules {
        EntryRules::by_role(entry)
    }

    fn is_partial(&self, request: &Object) -> bool {
        request.get("cachedContent").or(request.get("cached_content")).is_some()
    }

    fn cache_mark(&self, _: bool, _: bool) -> Option<(&'static str, Value, usize)> {
        None
    }

    fn is_attachment(&self, part: &Object) -> bool {
        ["inlineData", "inline_data", "fileData", "file_data"].iter().any(|key| part.has(key))
    }

    fn outputs<'a>(&self, entry: Json<'a>) -> Vec<Json<'a>> {
        let parts = entry.get("parts").items().into_iter();
        parts.map(|part| part.get("functionResponse")).filter(|it| it.is_some()).collect()
    }

    fn output(&self, old: Json, text: &str, frames: Vec<Value>) -> String {
        let response = serde_json::from_str(old.raw()).unwrap_or_else(|_| json!({}));
        with(with(response, "response", json!({"output": text})), "parts", frames).to_string()
    }
}
