//! The messages after a cut in; the same, within Claude's rules on thinking, out. Gateways carry its
//! thinking in a field beside a reply's content, and give it back to Anthropic as it is.

use std::borrow::Cow;

use serde_json::json;

use crate::api::dialect::{CLOSER, Stretch};
use crate::transcript::json::{Json, Object};

/// LiteLLM's field, and OpenRouter's, which other providers' reasoning shares.
fn is_thinking(key: &str, value: Json) -> bool {
    match key {
        "thinking_blocks" => value.first().is_some(),
        "reasoning_details" => value.first().get("format").word().starts_with("anthropic"),
        _ => false,
    }
}

pub(super) fn has_thinking(message: &Object) -> bool {
    message.fields().iter().any(|&(key, value)| is_thinking(key.word(), value))
}

/// Takes out thinking that is bound to the old history, and closes a loop that has lost its first.
pub(super) fn mend(entries: &mut Vec<Cow<str>>, stretch: Stretch) -> u64 {
    // Whether the loop thinks as it came, and whether it opens with thinking as it goes.
    let (mut thinks, mut opens_so, mut removed) = (stretch.loop_thinks, None, 0);
    let is_result =
        |entry: &str| Json::parse(entry).is_ok_and(|it| it.get("role").word() == "tool");
    let mut old = std::mem::take(entries).into_iter().enumerate().peekable();
    while let Some((index, entry)) = old.next() {
        let message = Json::parse(&entry).unwrap_or_default().object();
        let (mut mended, mut closes) = (None, false);
        match message.word("role") {
            "assistant" => {
                let has = has_thinking(&message);
                thinks |= has;
                opens_so.get_or_insert(has && !stretch.is_unbound);
                mended = (has && stretch.is_unbound).then(|| without_thinking(&message));
            }
            "user" => (thinks, opens_so) = (false, None),
            "tool" if thinks && index >= stretch.sent_from => {
                let is_last = old.peek().is_none_or(|(_, next)| !is_result(next));
                closes = opens_so.take_if(|opens| is_last && !*opens).is_some();
            }
            _ => {}
        }
        removed += u64::from(mended.is_some());
        entries.push(mended.map_or(entry, Cow::Owned));
        entries
            .extend(closes.then(|| json!({"role": "user", "content": CLOSER}).to_string().into()));
    }
    removed
}

fn without_thinking(message: &Object) -> String {
    let others = message.fields().iter().filter(|&&(key, value)| !is_thinking(key.word(), value));
    let others: Vec<_> = others.map(|(key, value)| [key.raw(), value.raw()].join(":")).collect();
    format!("{{{}}}", others.join(","))
}
