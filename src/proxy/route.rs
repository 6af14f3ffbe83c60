//! A request's path in; where it goes and what it asks for out. Every upstream is fixed at the start.

use std::collections::BTreeMap;
use std::net::IpAddr;

use hyper::{HeaderMap, Uri};
use serde_json::Value;

use crate::api::{Endpoint, Purpose};
use crate::error::{Error, Result};

/// A provider and a way of logging in to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    /// With a key or a subscription.
    Anthropic,
    /// With a key. A request that names a ChatGPT account takes the next route instead.
    OpenAi,
    ChatGpt,
    /// With a key.
    Gemini,
    /// Gemini with a Google login.
    CodeAssist,
    /// Any further upstream, for a client that is set up with several.
    Gateway(usize),
}

impl Route {
    pub const ALL: [Self; 5] =
        [Self::Anthropic, Self::OpenAi, Self::ChatGpt, Self::Gemini, Self::CodeAssist];

    /// The first segment of its paths.
    pub fn name(self) -> String {
        let name = match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::ChatGpt => "chatgpt",
            Self::Gemini => "gemini",
            Self::CodeAssist => "code-assist",
            Self::Gateway(number) => return format!("gateway-{number}"),
        };
        name.into()
    }

    /// The route that goes to this base URL when no upstream is named for it.
    pub fn of_provider(base: &str) -> Option<Self> {
        let base = base.trim_end_matches('/');
        Self::ALL
            .into_iter()
            .find(|it| matches!(it.provider().strip_prefix(base), Some("" | "/codex")))
    }

    fn provider(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::ChatGpt => "https://chatgpt.com/backend-api/codex",
            Self::Gemini => "https://generativelanguage.googleapis.com",
            Self::CodeAssist => "https://cloudcode-pa.googleapis.com",
            Self::Gateway(_) => "",
        }
    }

    /// The route of a path without a prefix, where there can be no doubt: a guess could send one
    /// provider's key to another.
    fn of_plain(path: &str, headers: &HeaderMap) -> Option<Self> {
        let under = |prefixes: &[&str]| prefixes.iter().any(|prefix| path.starts_with(prefix));
        if under(&["/v1/messages", "/api/hello"]) || headers.contains_key("anthropic-version") {
            Some(Self::Anthropic)
        } else if under(&["/v1/responses", "/v1/chat/", "/responses", "/chat/"]) {
            Some(Self::OpenAi)
        } else if under(&["/v1internal"]) {
            Some(Self::CodeAssist)
        } else {
            (under(&["/v1beta/"]) || headers.contains_key("x-goog-api-key")).then_some(Self::Gemini)
        }
    }
}

/// The upstreams that the user has named, each without a final slash.
pub(super) struct Routes(BTreeMap<Route, String>);

impl Routes {
    pub fn new(given: &BTreeMap<Route, String>, own_port: u16) -> Result<Self> {
        let checked =
            given.iter().map(|(&route, base)| Ok((route, check_upstream(base, own_port)?)));
        checked.collect::<Result<_>>().map(Self)
    }

    /// The route that a request takes, and its address there.
    pub fn resolve(&self, uri: &Uri, headers: &HeaderMap) -> Option<(Route, Uri)> {
        let whole = uri.path_and_query()?.as_str();
        let prefixed = (Route::ALL.iter().chain(self.0.keys()))
            .find_map(|&route| Some((route, after_segment(whole, &route.name())?)));
        let is_one = || Route::ALL.iter().all(|&it| self.base(it) == self.base(Route::Anthropic));
        let (mut route, mut rest) = prefixed
            .or_else(|| Some((Route::of_plain(uri.path(), headers)?, whole)))
            .or_else(|| is_one().then_some((Route::OpenAi, whole)))?;
        // Codex has one setting for both logins. A gateway of the user's is never gone around.
        let has_gateway = self.0.contains_key(&route) && !self.0.contains_key(&Route::ChatGpt);
        if route == Route::OpenAi && headers.contains_key("chatgpt-account-id") && !has_gateway {
            route = Route::ChatGpt;
        }
        let base = self.base(route);
        if base.ends_with("/codex") {
            rest = after_segment(rest, "v1").unwrap_or(rest);
        }
        // Clients differ in whether a base URL ends with these, or each path starts with them.
        for segment in ["v1", "v1beta", "codex"] {
            if base.rsplit('/').next() == Some(segment) {
                rest = after_segment(rest, segment).unwrap_or(rest);
            }
        }
        rest.chars().next().is_none_or(|first| "/?".contains(first)).then_some(())?;
        Some((route, [base, rest].concat().parse().ok()?))
    }

    fn base(&self, route: Route) -> &str {
        self.0.get(&route).map_or(route.provider(), String::as_str)
    }
}

fn after_segment<'a>(path: &'a str, segment: &str) -> Option<&'a str> {
    let rest = path.strip_prefix('/')?.strip_prefix(segment)?;
    (rest.is_empty() || rest.starts_with(['/', '?'])).then_some(rest)
}

/// A message never repeats the address, which may hold a key.
pub fn check_upstream(base: &str, own_port: u16) -> Result<String> {
    let fault = |why: &str| Err(Error::Options(format!("the upstream {why}")));
    let uri = base.parse::<Uri>().unwrap_or_default();
    let (Some("http" | "https"), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
        return fault("must be a base URL like https://host/v1");
    };
    if base.contains(['?', '#']) || authority.as_str().contains('@') {
        return fault("cannot have a query or a login in its address; send those as headers");
    }
    if is_loopback(authority.host()) && authority.port_u16() == Some(own_port) {
        return fault("is this proxy's own address");
    }
    Ok(base.trim_end_matches('/').to_owned())
}

pub(super) fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// A request that carries a history.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Asked {
    pub endpoint: Endpoint,
    pub route: Route,
    /// The client's names for its session and agent, as far as it gives them.
    pub agent: blake3::Hash,
}

impl Asked {
    /// What a POST to this path asks for.
    pub fn of(route: Route, path: &str, headers: &HeaderMap) -> Option<Self> {
        let mut endpoint = Endpoint::of(path)?;
        let header = |name| headers.get(name).map_or(&[][..], |value| value.as_bytes());
        // Codex asks for a summary in the session's own thread, and says so only here.
        let notes = serde_json::from_slice::<Value>(header("x-codex-turn-metadata"));
        let is_aside =
            matches!(header("x-claude-code-request-class"), b"auxiliary" | b"compaction")
                || matches!(header("x-openai-subagent"), b"compact" | b"guardian")
                || notes.is_ok_and(|notes| notes["request_kind"] == "compaction");
        let names = ["x-claude-code-session-id", "x-claude-code-agent-id", "thread-id"];
        if is_aside && endpoint.purpose == Purpose::Turn {
            endpoint.purpose = Purpose::Aside;
        }
        Some(Self { endpoint, route, agent: blake3::hash(&names.map(header).join(&0)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing is sent: the address is only worked out.
    fn address(given: &[(Route, &str)], path: &str, header: &'static str) -> Option<String> {
        let given = given.iter().map(|&(route, base)| (route, base.to_owned())).collect();
        let mut headers = HeaderMap::new();
        headers.insert(header, 1.into());
        let routes = Routes::new(&given, 1).unwrap();
        Some(routes.resolve(&path.parse().unwrap(), &headers)?.1.to_string())
    }

    #[test]
    fn each_path_has_one_upstream() {
        for (path, header, route, rest) in [
            ("/anthropic/v1/models?limit=9", "x", Route::Anthropic, "/v1/models?limit=9"),
            ("/v1/models", "anthropic-version", Route::Anthropic, "/v1/models"),
            ("/openai/models", "anthropic-version", Route::OpenAi, "/models"),
            ("/v1/responses", "x", Route::OpenAi, "/responses"),
            ("/v1/responses", "chatgpt-account-id", Route::ChatGpt, "/responses"),
            ("/chatgpt/codex/responses", "x", Route::ChatGpt, "/responses"),
            ("/v1beta/models/m:countTokens", "x", Route::Gemini, "/v1beta/models/m:countTokens"),
            ("/v1internal:countTokens", "x", Route::CodeAssist, "/v1internal:countTokens"),
        ] {
            assert_eq!(address(&[], path, header), Some([route.provider(), rest].concat()));
        }
        assert_eq!(address(&[], "/v1/models", "authorization"), None);
        assert_eq!(address(&[], "/anthropic.example/v1", "x"), None);
    }

    #[test]
    fn the_proxy_is_not_its_own_upstream() {
        for host in ["127.0.0.1", "localhost", "[::1]"] {
            let base = format!("http://{host}:8787/anthropic");
            assert!(check_upstream(&base, 8787).is_err() && check_upstream(&base, 8788).is_ok());
        }
    }

    #[test]
    fn a_subscription_stays_with_the_users_gateway() {
        let gateway = [(Route::OpenAi, "https://gateway.invalid/v1/")];
        let address = address(&gateway, "/openai/responses", "chatgpt-account-id");
        assert_eq!(address.unwrap(), "https://gateway.invalid/v1/responses");
    }
}
