//! The path of a POST in; its API and what it asks for out.

use super::Api;

/// Where a request that carries a history goes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Endpoint {
    pub api: Api,
    pub purpose: Purpose,
    /// The model, if the path names it.
    pub model: Option<String>,
    /// The field that holds the request proper, if it is wrapped.
    pub wrapper: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// The next step of a conversation.
    Turn,
    /// A title, a summary or a classifier's verdict. It gets the cut of a conversation whose history
    /// it repeats, and never one of its own.
    Aside,
    /// The same, but not billed.
    Count,
}

impl Endpoint {
    pub fn of(path: &str) -> Option<Self> {
        use {Api::*, Purpose::*};
        const ENDINGS: [(&str, Api, Purpose); 9] = [
            ("/v1/messages", Anthropic, Turn),
            ("/v1/messages/count_tokens", Anthropic, Count),
            ("/chat/completions", Chat, Turn),
            ("/responses", Responses, Turn),
            ("/responses/compact", Responses, Aside),
            ("/responses/input_tokens", Responses, Count),
            (":generateContent", Gemini, Turn),
            (":streamGenerateContent", Gemini, Turn),
            (":countTokens", Gemini, Count),
        ];
        let (ending, api, purpose) = ENDINGS.into_iter().find(|it| path.ends_with(it.0))?;
        let before = &path[..path.len() - ending.len()];
        Some(Self {
            api,
            purpose,
            model: before.rsplit_once("/models/").map(|(_, model)| model.to_owned()),
            wrapper: before.ends_with("/v1internal").then_some("request"),
        })
    }
}
