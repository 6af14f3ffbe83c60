//! Commands and hooks, each as a whole process.

use std::fs;

use serde_json::json;

use crate::Timings;
use crate::home::{FILE, Home, REQUEST};
use crate::inputs::{MODEL, SESSION};

pub fn time(home: &Home) -> anyhow::Result<Timings> {
    let mut timings = Timings::new();
    let mut time = |name: &str, line: &str, prepare: &dyn Fn() -> anyhow::Result<()>| {
        home.best_ms(prepare, || home.run(line)).map(|ms| timings.push((name.to_owned(), ms)))
    };
    let nothing = || Ok(());
    let render = |file: &str| format!("render {file} -o b --model {MODEL}");
    let fresh = || home.remove("b");
    // The copy of the command stays, as it does for a user.
    let forget = || {
        [".local/share/snapctx/bundles", ".local/share/snapctx/weighed", ".cache"]
            .into_iter()
            .try_for_each(|kept| home.remove(kept))
    };

    let transcript = fs::read_to_string(home.path(FILE))?;
    let before_last_turn = transcript.trim_end().rfind('\n').unwrap_or(transcript.len());
    fs::write(home.path("earlier.jsonl"), &transcript[..before_last_turn])?;
    time("`snap render`", &render(FILE), &fresh)?;
    time("`snap render` again, one turn later", &render(FILE), &|| {
        fresh().and_then(|()| home.run(&render("earlier.jsonl")))
    })?;
    let resume = format!("resume {FILE} --to claude --no-launch --model {MODEL}");
    time("`snap resume`, until the client starts", &resume, &forget)?;
    for (name, line) in [
        ("`snap show`", "show b 2-3"),
        ("`snap grep`", "grep b -i src.*[.]TS|error"),
        ("`snap check`", "check b"),
        ("`snap cost`", &format!("cost {FILE} --model {MODEL}")),
        ("`snap report`", "report b -o report.html"),
        ("`snap show`, by a session's id", &format!("show {SESSION} 2-3")),
        ("`snap grep`, by a session's id", &format!("grep {SESSION} -i src.*[.]TS|error")),
    ] {
        time(name, line, &nothing)?;
    }
    if home.path(REQUEST).exists() {
        time("`snap compact`", &format!("compact < {REQUEST}"), &nothing)?;
    }

    for (name, event, tokens) in [
        ("The hook after each turn", "threshold", 1_000),
        ("The same, when it weighs a switch", "threshold", 900_000),
        ("The hook that starts `/snap`", "begin", 0),
        ("The hook that switches", "switch", 0),
        ("The hook before a client's compaction", "rescue", 0),
        ("The hook in place of pi's compaction", "replace", 0),
    ] {
        let request = json!({"client": "claude", "id": SESSION, "transcript": home.path(FILE), "cwd": home.path(""),
            "model": MODEL, "window": 1_000_000, "tokens": tokens});
        fs::write(home.path("hook.json"), request.to_string())?;
        time(name, &format!("hook {event} < hook.json"), &forget)?;
    }
    Ok(timings)
}
