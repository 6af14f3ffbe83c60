//! One request in, its reply out. No header, field or event is on an allow-list: all that the
//! proxy has no reason to change passes as it came.

use std::convert::Infallible;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{HeaderMap, Method, Request, Response, StatusCode, Version};
use serde_json::json;

use super::Proxy;
use super::body::{self, BodyFault};
use super::meter::{Meter, Relayed};
use super::route::{Asked, Route, is_loopback};
use super::upstream::{Outgoing, UpstreamLink};
use crate::api::Purpose;
use crate::compact::MAX_REQUEST_BYTES;
use crate::transcript::json::Json;

/// A request with this header is relayed as it is, without the header.
const BYPASS: &str = "x-snap-bypass";
/// These concern one connection, and so end here.
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "expect",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

type Answer = Response<Either<Full<Bytes>, Relayed>>;

/// An answer of the proxy's own: a status, a code and a message.
struct Declined(StatusCode, &'static str, String);

pub(super) async fn answer(
    proxy: &Arc<Proxy>,
    link: &UpstreamLink<'_>,
    request: Request<Incoming>,
) -> Result<Answer, Infallible> {
    Ok(relay(proxy, link, request).await.unwrap_or_else(|Declined(status, code, message)| {
        // Every API's clients look for `error.message`, and Anthropic's SDKs for the code in `details`.
        let (message, details) = (format!("snap: {message}"), json!({"error_code": code}));
        let error = json!({"type": code, "code": code, "message": message, "details": details});
        let body = json!({"type": "error", "error": error}).to_string();
        let answer = Response::builder().status(status);
        let answer = answer.header(header::CONTENT_TYPE, "application/json");
        answer.body(Either::Left(body.into())).expect("the header is valid")
    }))
}

async fn relay(
    proxy: &Arc<Proxy>,
    link: &UpstreamLink<'_>,
    request: Request<Incoming>,
) -> Result<Answer, Declined> {
    let (mut head, body) = request.into_parts();
    admit(&head)?;
    let (route, uri) = proxy.routes.resolve(&head.uri, &head.headers).ok_or_else(|| {
        let prefixes = Route::ALL.map(|route| format!("/{}", route.name())).join(", ");
        let message = format!("this path names no provider; start it with one of {prefixes}");
        Declined(StatusCode::NOT_FOUND, "not_found_error", message)
    })?;
    let is_bypass = head.headers.remove(BYPASS).is_some();
    let asked = Asked::of(route, head.uri.path(), &head.headers);
    let asked = asked.filter(|_| head.method == Method::POST && !is_bypass);
    let host = uri.host().unwrap_or_default().to_owned();
    (head.uri, head.version) = (uri, Version::HTTP_11);
    head.headers.remove(header::HOST);
    drop_hop_by_hop(&mut head.headers);

    let (body, mut meter) = match asked {
        Some(asked) => prepare(proxy, asked, &mut head.headers, body).await?,
        None => (Either::Right(body), None),
    };
    let began = Instant::now();
    let sent = link.send(Request::from_parts(head, body));
    // A new cut is stored while the request travels, and before its reply can ask for a lookup.
    let saving = meter.as_ref().and_then(Meter::saving).map(|it| proxy.workers.start(it));
    let response = sent.await.map_err(|failure| {
        let causes = std::iter::successors(failure.source(), |&cause| cause.source());
        let causes: String = causes.map(|cause| format!(": {cause}")).collect();
        Declined(StatusCode::BAD_GATEWAY, "api_error", format!("no reply from {host}{causes}"))
    })?;
    let (mut head, body) = response.into_parts();
    if let Some(meter) = &mut meter {
        meter.begin(&head, began.elapsed());
    }
    if let Some(saving) = saving {
        // It reports its own failure.
        _ = saving.await;
    }
    head.version = Version::HTTP_11;
    drop_hop_by_hop(&mut head.headers);
    Ok(Response::from_parts(head, Either::Right(Relayed::new(body, meter))))
}

/// A web page can reach loopback too: by its own name once that resolves here, or from its own origin.
fn admit(head: &Parts) -> Result<(), Declined> {
    let mut hosts = head.headers.get_all(header::HOST).iter().map(HeaderValue::as_bytes);
    let host = hosts.next().filter(|_| hosts.next().is_none()).unwrap_or_default();
    let is_own = |origin: &HeaderValue| origin.as_bytes().strip_prefix(b"http://") == Some(host);
    if !Authority::try_from(host).is_ok_and(|host| is_loopback(host.host()))
        || head.uri.authority().is_some()
        || !head.headers.get_all(header::ORIGIN).iter().all(is_own)
    {
        let message = "this proxy serves programs on this machine: the Host or Origin is foreign";
        return Err(Declined(StatusCode::FORBIDDEN, "permission_error", message.into()));
    }
    // Over a WebSocket, Codex sends only what is new. This status makes it use HTTP at once.
    if head
        .headers
        .get(header::UPGRADE)
        .is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"))
    {
        let message = "WebSockets are not relayed; use HTTP";
        return Err(Declined(StatusCode::UPGRADE_REQUIRED, "upgrade_required", message.into()));
    }
    Ok(())
}

/// The body to send in place of one that carries a history, and what will account for its reply.
async fn prepare(
    proxy: &Arc<Proxy>,
    asked: Asked,
    headers: &mut HeaderMap,
    body: Incoming,
) -> Result<(Outgoing, Option<Meter>), Declined> {
    let original = body::read(body).await?;
    let json = body::decode(&original, headers)?.unwrap_or_default();
    let mut prepared = None;
    let mut body = original;
    if !proxy.measure {
        if continues_a_thread(&json) {
            let message = "the whole history is needed in each request";
            let code = "thread_unsupported_request";
            return Err(Declined(StatusCode::BAD_REQUEST, code, format!("{code}: {message}")));
        }
        let (conversations, asked, json) =
            (proxy.conversations.clone(), asked.clone(), json.clone());
        prepared = proxy.workers.finish(move || conversations.prepare(&asked, &json)).flatten();
    }
    if let Some(changed) = prepared.as_mut().and_then(|prepared| prepared.body.take()) {
        body = changed.into();
        headers.remove(header::CONTENT_ENCODING);
    }
    headers.insert(header::CONTENT_LENGTH, body.len().into());
    let meter = (asked.endpoint.purpose != Purpose::Count).then(|| {
        // A compressed reply could not be read as it passes.
        headers.remove(header::ACCEPT_ENCODING);
        let on_plan = is_on_a_plan(asked.route, headers);
        Meter::new(proxy.clone(), asked, json, prepared, on_plan)
    });
    Ok((Either::Left(Full::new(body)), meter))
}

/// Claude Code may leave its history with the provider and send only what is new. Told that this
/// is not supported, it sends the whole.
fn continues_a_thread(json: &[u8]) -> bool {
    let kind = || {
        let body = Json::parse(str::from_utf8(json).ok()?).ok()?;
        Some(body.get("thread").get("type").word())
    };
    memchr::memmem::find(json, b"\"thread\":").is_some() && kind() == Some("continue")
}

fn is_on_a_plan(route: Route, headers: &HeaderMap) -> bool {
    let login = headers.get(header::AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
    matches!(route, Route::ChatGpt | Route::CodeAssist) || login.starts_with(b"Bearer sk-ant-oat")
}

fn drop_hop_by_hop(headers: &mut HeaderMap) {
    let lists = headers.get_all(header::CONNECTION).iter().filter_map(|list| list.to_str().ok());
    let named: Vec<String> =
        lists.flat_map(|it| it.split(',')).map(|it| it.trim().into()).collect();
    for name in named.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}

impl From<BodyFault> for Declined {
    fn from(fault: BodyFault) -> Self {
        match fault {
            BodyFault::TooLarge => {
                let message = format!(
                    "the request is over {} MiB; go on in a new session with `snap resume`",
                    MAX_REQUEST_BYTES >> 20
                );
                Self(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", message)
            }
            BodyFault::BrokenOff => {
                Self(StatusCode::BAD_REQUEST, "invalid_request_error", "the body broke off".into())
            }
        }
    }
}
