//! An agent loop that compacts each request before it would be sent.
//!
//! Run it with `cargo run --example compact`. It needs no key or network.

use serde_json::json;
use snapctx::Api;
use snapctx::compact::Compactor;

fn main() -> snapctx::Result<()> {
    let mut compactor = Compactor::default();
    let mut messages = vec![json!({"role": "user", "content": "Find the slow shard."})];

    for shard in 1..=60 {
        let id = format!("call_{shard}");
        let log: String = (1..=80)
            .map(|query| format!("shard {shard} query {query} took {} ms\n", shard * query % 997))
            .collect();
        let call = json!({"type": "tool_use", "id": id, "name": "logs", "input": {"shard": shard}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": log});
        messages.push(json!({"role": "assistant", "content": [call]}));
        messages.push(json!({"role": "user", "content": [result]}));

        // The request always holds the original history; `compacted.request` is what to send.
        let request = json!({
            "model": "claude-fable-5-2",
            "max_tokens": 1024,
            "tools": [Compactor::tool(Api::Anthropic)],
            "messages": messages,
        });
        let compacted = compactor.compact(&request.to_string())?;
        let figures = compacted.figures;
        println!(
            "request {shard}: about {} -> {} tokens",
            figures.tokens_before, figures.tokens_after
        );
    }

    // When the model calls the lookup tool, its arguments go here, and the text is the result.
    print!("{}", compactor.lookup(r#"{"pattern": "shard 3 query 41 "}"#)?);
    Ok(())
}
