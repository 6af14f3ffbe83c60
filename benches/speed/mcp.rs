//! MCP calls, from request to reply on a server that is already running.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::Timings;
use crate::home::Home;

pub fn time(home: &Home) -> anyhow::Result<Timings> {
    let mut server = home.snap("mcp b")?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut requests = server.stdin.take().context("no pipe")?;
    let mut replies = BufReader::new(server.stdout.take().context("no pipe")?).lines();
    let mut id = 0;
    let mut ask = move |method: &str, params: &Value| {
        id += 1;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        requests.write_all(format!("{request}\n").as_bytes())?;
        let reply = replies.next().context("the server left")??;
        ensure!(reply.contains("\"result\":") && !reply.contains("\"isError\":true"), "{reply}");
        Ok(())
    };
    let client = json!({"name": "bench", "version": "0"});
    ask(
        "initialize",
        &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    )?;

    let mut timings = Timings::new();
    for (name, arguments) in [
        ("show", json!({"turns": "2-3"})),
        ("grep", json!({"pattern": "error"})),
        ("load", json!({})),
    ] {
        let call = json!({"name": name, "arguments": arguments});
        let ms = home.best_ms(|| Ok(()), || ask("tools/call", &call))?;
        timings.push((format!("`{name}` over MCP"), ms));
    }
    drop(ask);
    server.wait()?;
    Ok(timings)
}
