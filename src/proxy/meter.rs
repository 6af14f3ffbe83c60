//! A reply's body in, the same frames out as they come; and its account, however it ends.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use hyper::http::response::Parts;

use super::Proxy;
use super::conversations::Outgoing;
use super::ledger::Answered;
use super::route::Asked;
use crate::api::reply::ToolCall;
use crate::api::stream::ReplyReader;
use crate::compact::LOOKUP_TOOL;
use crate::stats::Exchange;

/// Headers that tell how much of a plan's shortest usage window is spent, and what means all of it.
const PLAN_HEADERS: [(&str, f64); 2] =
    [("anthropic-ratelimit-unified-5h-utilization", 1.0), ("x-codex-primary-used-percent", 100.0)];

/// Accounts for one request when it is dropped, so also for one that failed or was cancelled.
pub(super) struct Meter {
    proxy: Arc<Proxy>,
    open: Option<(Answered, ReplyReader)>,
}

impl Meter {
    pub fn new(
        proxy: Arc<Proxy>,
        asked: Asked,
        json: Bytes,
        prepared: Option<Outgoing>,
        on_plan: bool,
    ) -> Self {
        let reader = ReplyReader::new(asked.endpoint.api);
        let time = jiff::Timestamp::now().as_second();
        let exchange = Exchange { time, on_plan, ..Exchange::default() };
        Self { proxy, open: Some((Answered { asked, json, prepared, exchange }, reader)) }
    }

    /// The work of storing this request's cut, if it made or changed one.
    pub fn saving(&self) -> Option<impl FnOnce() + use<>> {
        let prepared =
            self.open.as_ref()?.0.prepared.as_ref().filter(|it| it.conversation.is_unsaved())?;
        let (proxy, conversation) = (self.proxy.clone(), prepared.conversation.clone());
        Some(move || proxy.ledger.report(conversation.save()))
    }

    pub fn begin(&mut self, head: &Parts, waited: Duration) {
        let Some((Answered { exchange, .. }, _)) = &mut self.open else { return };
        exchange.status = Some(head.status.as_u16());
        exchange.first_byte_ms = Some(waited.as_millis() as u64);
        exchange.plan_used = PLAN_HEADERS.into_iter().find_map(|(name, all)| {
            let used: f64 = head.headers.get(name)?.to_str().ok()?.parse().ok()?;
            used.is_finite().then_some(used / all)
        });
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let Some((mut answered, reader)) = self.open.take() else { return };
        let reply = reader.finish();
        // The conversation's next request may be here before the ledger has read this one.
        if let Some(prepared) = &answered.prepared {
            answered.exchange.stopped_drawing = prepared.hear(&reply);
        }
        answered.exchange.usage = reply.usage;
        answered.exchange.refused = reply.is_refusal;
        answered.exchange.lookups = reply.calls.iter().filter(|it| is_lookup(it)).count() as u64;
        self.proxy.ledger.enter(answered);
    }
}

/// By a tool of the MCP server, under whatever prefix the client gives it, or by the command.
fn is_lookup(ToolCall { name, arguments }: &ToolCall) -> bool {
    let is_by = |verb: &str| {
        name.contains("snap") && name.ends_with(verb)
            || ["snap ", "snap' ", "snapctx "]
                .iter()
                .any(|it| arguments.contains(&[it, verb].concat()))
    };
    name.ends_with(LOOKUP_TOOL) || is_by("show") || is_by("grep")
}

pub(super) struct Relayed {
    body: Incoming,
    meter: Option<Meter>,
    failure: Option<hyper::Error>,
}

impl Relayed {
    pub fn new(body: Incoming, meter: Option<Meter>) -> Self {
        Self { body, meter, failure: None }
    }
}

impl Body for Relayed {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        if let Some(failure) = self.failure.take() {
            return Poll::Ready(Some(Err(failure)));
        }
        match ready!(Pin::new(&mut self.body).poll_frame(context)) {
            // The server discards what it has not yet written when a body fails, so it gets a turn.
            Some(Err(failure)) => {
                self.failure = Some(failure);
                context.waker().wake_by_ref();
                Poll::Pending
            }
            next => {
                let data = next.iter().flatten().find_map(Frame::data_ref);
                let open = self.meter.as_mut().and_then(|meter| meter.open.as_mut());
                if let (Some(data), Some((_, reader))) = (data, open) {
                    reader.feed(data);
                }
                Poll::Ready(next)
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.failure.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
