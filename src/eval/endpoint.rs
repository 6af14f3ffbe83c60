//! One message in, a model's reply out, over HTTP with retries.
//!
//! A key goes only to the address that it is meant for: a provider's variable is never sent to an
//! address given by option, redirects are not followed, and no key crosses a network in the clear.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

use super::wire;
use crate::api::Api;
use crate::api::reply::Reply;
use crate::clean;
use crate::error::{Error, Result};
use crate::message::Message;
use crate::turn::Losses;

const ATTEMPTS: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A longer wait is better spent with the command stopped, since it resumes.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// These come with status 429 too, but waiting does not clear them.
const SPENT: [&str; 2] = ["enforced_spend_limit_reached", "insufficient_quota"];

/// Where questions are sent.
pub struct Endpoint {
    api: Api,
    model: String,
    url: Uri,
    key: Option<String>,
    agent: Agent,
}

/// Why one attempt failed, and how long to wait if another could succeed.
struct Failure {
    cause: String,
    wait: Option<Duration>,
}

impl Endpoint {
    /// The provider's endpoint and key, from the variables that its own SDK reads.
    pub fn of_provider(api: Api, model: &str) -> Result<Self> {
        let (base, base_variable, key_variable) = match api {
            Api::Anthropic => {
                ("https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")
            }
            Api::Chat | Api::Responses => {
                ("https://api.openai.com", "OPENAI_BASE_URL", "OPENAI_API_KEY")
            }
            Api::Gemini => (
                "https://generativelanguage.googleapis.com",
                "GOOGLE_GEMINI_BASE_URL",
                variable("GOOGLE_API_KEY").map_or("GEMINI_API_KEY", |_| "GOOGLE_API_KEY"),
            ),
        };
        Self::at(api, model, variable(base_variable).as_deref().unwrap_or(base), Some(key_variable))
    }

    /// The endpoint under `base`, with the key in the variable `key_variable`, or with none.
    pub fn at(api: Api, model: &str, base: &str, key_variable: Option<&str>) -> Result<Self> {
        let url = url(api, model, base)?;
        let unset = |name| Error::Client(format!("set {name} to the key for {}", host(&url)));
        let key = key_variable.map(|name| variable(name).ok_or_else(|| unset(name))).transpose()?;
        let address = host(&url).trim_matches(['[', ']']).parse::<IpAddr>();
        let local = host(&url) == "localhost" || address.is_ok_and(|address| address.is_loopback());
        if key.is_some() && !local && url.scheme_str() != Some("https") {
            let host = host(&url);
            return Err(Error::Options(format!("a key goes to {host} only over https")));
        }
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(TIME_LIMIT));
        if local {
            config = config.proxy(None);
        }
        Ok(Self { api, model: model.to_owned(), url, key, agent: config.build().into() })
    }

    /// The machine that gets the requests.
    pub fn host(&self) -> &str {
        host(&self.url)
    }

    pub(super) fn ask(&self, message: &Message) -> Result<Reply> {
        let body = wire::request(self.api, &self.model, message).to_string();
        let mut attempt = 0;
        loop {
            let backoff = FIRST_WAIT * (1 << attempt);
            attempt += 1;
            match self.attempt(&body, backoff) {
                Ok(reply) => return Ok(reply),
                Err(Failure { wait: Some(wait), .. }) if attempt < ATTEMPTS => thread::sleep(wait),
                Err(Failure { cause, .. }) => return Err(self.error(&cause)),
            }
        }
    }

    fn attempt(&self, body: &str, backoff: Duration) -> Result<Reply, Failure> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = &self.key {
            request = match self.api {
                Api::Anthropic => request.header("x-api-key", key),
                Api::Chat | Api::Responses => {
                    request.header("authorization", format!("Bearer {key}"))
                }
                Api::Gemini => request.header("x-goog-api-key", key),
            };
        }
        let broken =
            |cause| Failure { cause: format!("did not answer: {cause}"), wait: Some(backoff) };
        let mut response = request.send(body).map_err(broken)?;
        let text = response.body_mut().read_to_string().map_err(broken)?;
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let status = response.status();
        if let Some(reply) = Reply::of(self.api, &json).filter(|_| status.is_success()) {
            return Ok(reply);
        }
        let passing = header(&response, "x-should-retry").unwrap_or_else(|| {
            matches!(status.as_u16(), 408 | 409 | 429 | 500..)
                && !SPENT.iter().any(|code| text.contains(code))
        });
        let wait = asked_wait(&response, &json).unwrap_or(backoff);
        let said =
            json["error"]["message"].as_str().unwrap_or("its body is not a reply of this API");
        Err(Failure {
            cause: format!("answered with status {}: {said}", status.as_u16()),
            wait: (passing && wait <= LONGEST_WAIT).then_some(wait),
        })
    }

    /// Some providers repeat a key that they reject.
    fn error(&self, cause: &str) -> Error {
        let cause =
            self.key.iter().fold(cause.to_owned(), |cause, key| cause.replace(key, "[key]"));
        Error::Client(format!("{} {}", self.host(), clean::text(&cause, &mut Losses::default())))
    }
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}

fn host(url: &Uri) -> &str {
    url.host().unwrap_or_default()
}

/// OpenAI's base addresses hold their version and the others' do not; both spellings are taken.
fn url(api: Api, model: &str, base: &str) -> Result<Uri> {
    let fault = || Error::Options(format!("`{base}` is no base address like https://host/v1"));
    let base = base.trim_end_matches('/');
    let parsed: Uri = base.parse().map_err(|_| fault())?;
    if !matches!(parsed.scheme_str(), Some("http" | "https")) || parsed.query().is_some() {
        return Err(fault());
    }
    let (version, path) = match api {
        Api::Anthropic => ("/v1", "messages".to_owned()),
        Api::Chat => ("/v1", "chat/completions".to_owned()),
        Api::Responses => ("/v1", "responses".to_owned()),
        Api::Gemini => ("/v1beta", format!("models/{model}:generateContent")),
    };
    let versioned = match api {
        Api::Chat | Api::Responses => parsed.path() != "/",
        Api::Anthropic | Api::Gemini => base.ends_with(version) || base.ends_with("/v1"),
    };
    let version = if versioned { "" } else { version };
    let url = format!("{base}{version}/{path}").parse();
    url.map_err(|_| Error::Options(format!("`{model}` cannot be part of an address")))
}

fn header<T: FromStr>(response: &Response<Body>, name: &str) -> Option<T> {
    response.headers().get(name)?.to_str().ok()?.parse().ok()
}

/// The wait that a header names, as a length or a date, or that Gemini's error does.
fn asked_wait(response: &Response<Body>, body: &Value) -> Option<Duration> {
    let until_date = || {
        let date: String = header(response, "retry-after")?;
        let date = DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64().max(0.0))
    };
    let retry_info = || {
        let mut details = body["error"]["details"].as_array()?.iter();
        details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())
    };
    let seconds = (header(response, "retry-after-ms").map(|ms: f64| ms / 1e3))
        .or_else(|| header(response, "retry-after"))
        .or_else(until_date)
        .or_else(retry_info)?;
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_address_is_taken_with_or_without_its_version() {
        for (api, base, path) in [
            (Api::Anthropic, "/gateway", "/gateway/v1/messages"),
            (Api::Anthropic, "/v1/", "/v1/messages"),
            (Api::Chat, "", "/v1/chat/completions"),
            (Api::Responses, "/api/v3", "/api/v3/responses"),
            (Api::Gemini, "", "/v1beta/models/m:generateContent"),
        ] {
            assert_eq!(url(api, "m", &format!("http://localhost{base}")).unwrap().path(), path);
        }
        assert!(url(Api::Chat, "m", "localhost:8000").is_err());
    }

    #[test]
    fn no_endpoint_is_made_that_would_send_a_key_in_the_clear() {
        // Any variable that is set stands in for a key. Nothing is sent.
        let made = |base, key| Endpoint::at(Api::Chat, "m", base, key).is_ok();
        assert!(!made("http://models.invalid", Some("PATH")));
        assert!(made("http://models.invalid", None));
        assert!(made("https://models.invalid", Some("PATH")));
        assert!(made("http://[::1]:8000", Some("PATH")));
    }
}
