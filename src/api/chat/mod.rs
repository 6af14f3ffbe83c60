//! OpenAI Chat Completions.

pub(super) mod read;

mod thinking;

#[cfg(feature = "cli")]
pub(super) mod reply;

use std::borrow::Cow;

use serde_json::{Value, json};

use super::dialect::{Dialect, EntryRules, Stretch, with};
use crate::encoded::data_url;
use crate::transcript::json::Object;

pub(super) struct Chat;

impl Dialect for Chat {
    fn frame(&self, png: &[u8], detail: &str) -> Value {
        let image = with(json!({"url": null, "detail": detail}), "url", data_url(png));
        with(json!({"type": "image_url"}), "image_url", image)
    }

    fn tool(&self, name: &str, description: &str, schema: Value) -> Value {
        json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema}})
    }

    fn rules(&self, entry: &Object) -> EntryRules {
        EntryRules { thinks: thinking::has_thinking(entry), ..EntryRules::by_role(entry) }
    }

    fn checks_thinking(&self, _: &Object) -> bool {
        true
    }

    fn mend(&self, entries: &mut Vec<Cow<str>>, stretch: Stretch) -> u64 {
        thinking::mend(entries, stretch)
    }

    fn relays_marks(&self) -> bool {
        true
    }

    fn is_attachment(&self, part: &Object) -> bool {
        matches!(part.kind(), "image_url" | "file")
    }
}
