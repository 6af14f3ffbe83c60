//! `snap proxy` and `snap stats`, always against a mock of the test's own.
#![cfg(unix)]

mod company;
mod cuts;
mod failures;
mod limits;
mod rig;
mod stats;
mod thinking;
mod transport;

use serde_json::{Value, json};
use snapctx::Api;

use crate::compact::conversation::request;

const MESSAGES: &str = "/v1/messages?beta=true";
const DATA: &str = ".local/share/snapctx";
/// Enough steps of the shared conversation for a cut.
const LONG: usize = 60;

fn claude(steps: usize) -> Value {
    let mut body = request(Api::Anthropic, steps);
    body["cache_control"] = json!({"type": "ephemeral"});
    body
}
