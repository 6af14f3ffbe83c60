//! OpenAI Responses.

pub(super) mod read;

#[cfg(feature = "cli")]
pub(super) mod reply;

use std::borrow::Cow;

use serde_json::{Value, json};

use super::dialect::{Dialect, EntryKind, EntryRules, with};
use crate::encoded::data_url;
use crate::transcript::json::{Json, Object};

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

    fn history_key(&self) -> &'static str {
        "input"
    }

    /// A request that opens with its tools is for a backend that takes no `detail`.
    fn fit_frame(&self, frame: &mut Value, _: &Object, first: &Object) {
        if let ("additional_tools", Some(frame)) = (first.kind(), frame.as_object_mut()) {
            frame.shift_remove("detail");
        }
    }

    fn tool(&self, name: &str, description: &str, schema: Value) -> Value {
        json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": false})
    }

    /// One reply is several items, most of them with no role.
    fn rules(&self, entry: &Object) -> EntryRules {
        let rules = match entry.kind() {
            "" | "message" => EntryRules::by_role(entry),
            kind if kind == "reasoning" || kind.ends_with("_call") => {
                EntryRules::of(EntryKind::Reply)
            }
            kind if kind.ends_with("_output") => EntryRules::of(EntryKind::Input),
            _ => EntryRules::of(EntryKind::Sealed),
        };
        EntryRules {
            stays: entry.kind() == "tool_search_output",
            is_reference: entry.kind() == "item_reference",
            ..rules
        }
    }

    fn is_partial(&self, request: &Object) -> bool {
        request.get("previous_response_id").or(request.get("conversation")).is_some()
    }

    /// Updates may not stand side by side, so they become one.
    fn settings_of(&self, standing: &mut Vec<Cow<str>>) -> Option<Value> {
        let is_update = |it: &mut Cow<str>| {
            Json::parse(it).is_ok_and(|it| it.get("type").word() == "configuration_update")
        };
        let updates =
            standing.extract_if(.., is_update).filter_map(|it| serde_json::from_str(&it).ok());
        updates.reduce(overlaid)
    }

    fn is_attachment(&self, part: &Object) -> bool {
        matches!(part.kind(), "input_image" | "input_file")
    }

    fn outputs<'a>(&self, entry: Json<'a>) -> Vec<Json<'a>> {
        let item = entry.object();
        let takes_images =
            matches!(item.kind(), "function_call_output" | "custom_tool_call_output");
        takes_images.then(|| item.get("output")).into_iter().collect()
    }
}

/// `old` with each field that `new` sets.
fn overlaid(old: Value, new: Value) -> Value {
    let (Value::Object(mut fields), Value::Object(changes)) = (old, &new) else { return new };
    for (key, change) in changes {
        let field = fields.entry(key).or_insert(Value::Null);
        *field = overlaid(field.take(), change.clone());
    }
    Value::Object(fields)
}
