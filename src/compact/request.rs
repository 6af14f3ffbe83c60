//! A request body, opened just far enough to swap its history. All else keeps its bytes.

use std::borrow::Cow;

use super::cut::Cut;
use crate::api::Api;
use crate::error::{Error, Result};
use crate::formats;
use crate::transcript::json::{Json, Object};
use crate::transcript::{Format, Transcript};
use crate::turn::BUNDLE_OPENING;

pub(super) struct Request<'a> {
    pub api: Api,
    pub body: &'a str,
    pub fields: Object<'a>,
    /// The messages that frames can stand for.
    pub history: Vec<Json<'a>>,
    list: Json<'a>,
    /// The other entries of the list, each with the number of `history`'s messages before it.
    standing: Vec<(usize, Json<'a>)>,
}

impl<'a> Request<'a> {
    pub fn parse(body: &'a str, api: Option<Api>) -> Result<Self> {
        let json = Json::parse(body);
        let fields = json
            .map_err(|error| Error::Input(format!("the request is not JSON: {error}")))?
            .object();
        let api = api.unwrap_or_else(|| match formats::api_of(&fields, body) {
            Format::Anthropic => Api::Anthropic,
            Format::OpenaiResponses => Api::Responses,
            Format::GeminiApi => Api::Gemini,
            _ => Api::Chat,
        });
        let key = match api {
            Api::Anthropic | Api::Chat => "messages",
            Api::Responses => "input",
            Api::Gemini => "contents",
        };
        let list = fields.get(key);
        if !list.is_some() || key == "messages" && !list.is_list() {
            return Err(Error::Input(format!("the request must be an object with a `{key}` list")));
        }
        let (mut history, mut standing) = (Vec::new(), Vec::new());
        let mut is_partial =
            fields.get("previous_response_id").or(fields.get("conversation")).is_some();
        for (index, entry) in list.items().into_iter().enumerate() {
            if !entry.is_object() {
                return Err(Error::Input(format!("`{key}[{index}]` is not an object")));
            }
            let message = entry.object();
            is_partial |= message.kind() == "item_reference";
            match must_stand(&message, history.is_empty()) {
                true => standing.push((history.len(), entry)),
                false => history.push(entry),
            }
        }
        // The provider holds a part of this history, which may pair with any of these messages.
        if is_partial {
            history.clear();
        }
        Ok(Self { api, body, fields, history, list, standing })
    }

    /// The model that the body names. Where it is in the address instead, as for Gemini and for
    /// Claude on Bedrock or Vertex, only its family is known.
    pub fn model(&self) -> Option<String> {
        match (self.fields.get("model").str(), self.api) {
            (named, _) if !named.is_empty() => Some(named.into_owned()),
            (_, Api::Gemini) => Some("gemini".into()),
            (_, Api::Anthropic) => Some("claude".into()),
            _ => None,
        }
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.fields.get("tools").raw().contains(&format!("\"{tool}\""))
    }

    /// The turns of these messages, and where each message's turns start.
    pub fn read(&self, messages: std::ops::Range<usize>) -> Result<(Transcript, Vec<usize>)> {
        let format = match self.api {
            Api::Anthropic => Format::Anthropic,
            Api::Chat => Format::OpenaiChat,
            Api::Responses => Format::OpenaiResponses,
            Api::Gemini => Format::GeminiApi,
        };
        formats::read_messages(&self.history[messages], format)
    }

    /// The body with `record` in place of the messages before the cut, and `kept` for the rest.
    pub fn with_history(&self, cut: Cut, record: &str, kept: Vec<Option<Cow<str>>>) -> String {
        let mut entries = Vec::new();
        let mut standing = self.standing.iter().peekable();
        let places = [0].into_iter().chain(cut.at..);
        let messages = [Some(record)].into_iter().chain(kept.iter().map(Option::as_deref));
        for (place, message) in places.zip(messages) {
            while let Some((_, entry)) = standing.next_if(|&&(before, _)| before <= place) {
                entries.push(entry.raw());
            }
            entries.extend(message);
        }
        entries.extend(standing.map(|(_, entry)| entry.raw()));
        with_list(self.body, self.list, &entries)
    }
}

/// Whether frames cannot stand for an entry: an instruction would lose its force in them, an item
/// of the provider's own may be sealed, and an opening bundle is frames already.
fn must_stand(entry: &Object, is_first: bool) -> bool {
    let kind = entry.kind();
    let is_turn = matches!(kind, "" | "message" | "reasoning")
        || kind.ends_with("_call")
        || kind.ends_with("_output");
    let opening = || entry.get("content").or(entry.get("parts")).first().get("text");
    matches!(entry.word("role"), "system" | "developer")
        || !is_turn
        || is_first && opening().word().starts_with(BUNDLE_OPENING)
}

/// `json` with other items in `list`, which lies inside it.
pub(super) fn with_list(json: &str, list: Json, items: &[&str]) -> String {
    let (before, rest) = json.split_at(list.offset_in(json));
    [before, "[", &items.join(","), "]", &rest[list.raw().len()..]].concat()
}
