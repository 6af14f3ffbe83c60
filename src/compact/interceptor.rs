//! Any request of an HTTP client in, the body to send for it out. It never fails.

use std::fmt;

use bytes::Bytes;
use serde::Serialize;

use super::figures::{Figures, Unchanged};
use super::live::guarded;
use super::setup::CompactOptions;
use super::slips::{self, SlipAnswers};
use super::switchboard::{Caller, Switchboard};
use crate::api::Endpoint;
use crate::transcript::json::Json;

/// With one of these a body is not plain JSON, or is signed.
const KEEP_OFF: [&str; 5] =
    ["content-encoding", "content-digest", "content-md5", "x-amz-content-sha256", "x-amz-date"];

const SEND_IT_ALL: &str = "send all of it each time, by setting `thread` or `store` to false and \
    giving no `previous_response_id`, `conversation` or `cachedContent`";

/// Compacts the requests of many conversations, from any thread, as the middleware of an HTTP client.
/// It tells the API by a request's path, and the conversation by its history.
///
/// ```
/// use snapctx::compact::{CompactOptions, Interceptor, MAX_CONVERSATIONS};
///
/// let interceptor = Interceptor::new(CompactOptions::default(), MAX_CONVERSATIONS);
/// assert!(Interceptor::takes("POST", "/v1/chat/completions", ["content-type"]));
/// let request = r#"{"model": "gpt-5.5", "messages": [{"role": "user", "content": "Hello"}]}"#;
/// // Frames would not pay for so short a history.
/// assert_eq!(interceptor.rewrite("/v1/chat/completions", request.into()).body, None);
/// ```
pub struct Interceptor {
    switchboard: Switchboard<()>,
    options: CompactOptions,
    answers: SlipAnswers,
}

/// What an [`Interceptor`] made of a request.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Intercepted {
    /// The body to send; `None` if the original goes.
    #[serde(skip)]
    pub body: Option<String>,
    /// What was done, if the request is a conversation's.
    pub figures: Option<Figures>,
    /// Why it could not be compacted, if that is more than that no cut pays yet.
    pub warning: Option<String>,
}

impl Interceptor {
    /// Holds up to `conversations` in memory, each for an hour after its last request. One that was
    /// let go is drawn again from its next request.
    pub fn new(options: CompactOptions, conversations: usize) -> Self {
        let options = CompactOptions { api: None, ..options };
        let switchboard = Switchboard::new(options.clone(), conversations, ());
        Self { switchboard, options, answers: SlipAnswers::default() }
    }

    /// Whether a request with these header names may be rewritten. No other's body need be read.
    pub fn takes<'a>(method: &str, path: &str, headers: impl IntoIterator<Item = &'a str>) -> bool {
        let keeps_off = |name: &str| KEEP_OFF.iter().any(|it| it.eq_ignore_ascii_case(name));
        method.eq_ignore_ascii_case("POST")
            && Endpoint::of(path).is_some()
            && !headers.into_iter().any(keeps_off)
    }

    /// The result to give for a call of the lookup tool with this JSON. [`rewrite`](Self::rewrite)
    /// puts the answer in its place, from the history of the request that it is found in.
    pub fn lookup_slip(arguments: &str) -> String {
        slips::write(arguments)
    }

    /// Rewrites a request that it [`takes`](Self::takes). `path` has no query.
    pub fn rewrite(&self, path: &str, body: Vec<u8>) -> Intercepted {
        let endpoint = Endpoint::of(path);
        endpoint.and_then(|it| self.switch(&it, body.into())).unwrap_or_default()
    }

    fn switch(&self, endpoint: &Endpoint, json: Bytes) -> Option<Intercepted> {
        let text = str::from_utf8(&json).ok()?;
        // One prompt is often tried on several models at once, and frames are drawn for one.
        let scope = format!("{:?} {}", endpoint.api, Json::parse(text).ok()?.get("model").word());
        let filled = guarded(|| self.answers.fill(text, endpoint.api, &self.options)).flatten();
        let filled = filled.map(Bytes::from);
        let agent = blake3::hash(&[]);
        let caller = Caller { endpoint, scope: &scope, agent, is_unmarked: false };
        self.switchboard.tidy();
        let switched = self.switchboard.prepare(caller, filled.as_ref().unwrap_or(&json));
        let (body, figures, failure) =
            switched.map(|it| (it.body, it.figures, it.failure)).unwrap_or_default();
        let lasting = figures.as_ref().and_then(|it| match it.unchanged.as_ref()? {
            Unchanged::TooEarly | Unchanged::NotSmaller => None,
            why @ Unchanged::HeldByProvider => Some(format!("{why}; {SEND_IT_ALL}")),
            why => Some(why.to_string()),
        });
        Some(Intercepted {
            body: body.or_else(|| String::from_utf8(filled?.into()).ok()),
            warning: failure.map(|it| it.to_string()).or(lasting),
            figures,
        })
    }
}

impl fmt::Debug for Interceptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interceptor").finish_non_exhaustive()
    }
}
