//! Commands and hooks, each as a whole process.

use std::fs;

use serde_json::json;

use crate::Timings;
use crate::inputs::{MODEL, SESSION};
use crate::site::{FILE, REQUEST, Site};

pub fn time(site: &Site) -> anyhow::Result<Timings> {
    let mut timings = Timings::new();
    let mut door = |name: &str, line: &str, prepare: &dyn Fn() -> anyhow::Result<()>| {
        site.best_ms(prepare, || site.run(line)).map(|ms| timings.push((name.to_owned(), ms)))
    };
    let nothing = || Ok(());
    let render = |file: &str| format!("render {file} -o b --model {MODEL}");
    let fresh = || site.remove("b");

    let transcript = fs::read_to_string(site.path(FILE))?;
    let before_last_turn = transcript.trim_end().rfind('\n').unwrap_or(transcript.len());
    fs::write(site.path("earlier.jsonl"), &transcript[..before_last_turn])?;
    door("`render --profile large`", &format!("{} --profile large", render(FILE)), &fresh)?;
    door("`render`", &render(FILE), &fresh)?;
    door("`render`, one turn later", &render(FILE), &|| {
        fresh().and_then(|()| site.run(&render("earlier.jsonl")))
    })?;

    let cost = format!("cost {FILE} --model {MODEL}");
    let exact_cost = format!("cost {FILE} --model gpt-5.5");
    for (name, line) in [
        ("`show`", "show b 2-3"),
        ("`grep`", "grep b -i src.*[.]TS|error"),
        ("`check`", "check b"),
        ("`prompt`", "prompt b --api anthropic"),
        ("`cost`", &cost),
        ("`cost`, exact tokenizer", &exact_cost),
        ("`report`", "report b -o report.html"),
        ("`sessions`", "sessions"),
        ("`models`", "models"),
        ("`install --dry-run`", "install pi --dry-run"),
    ] {
        door(name, line, &nothing)?;
    }
    if site.path(REQUEST).exists() {
        door("`compact`", &format!("compact < {REQUEST}"), &nothing)?;
    }
    door("`eval make`", "eval make -o test --seed 3", &|| site.remove("test"))?;
    site.run("campaign init --goal port one two")?;
    door("`campaign status`", "campaign status", &nothing)?;

    let forget = || [".local", ".cache"].into_iter().try_for_each(|kept| site.remove(kept));
    door(
        "`resume --no-launch`",
        &format!("resume {FILE} --to claude --no-launch --model {MODEL}"),
        &forget,
    )?;
    door("`bundles`", "bundles", &nothing)?;
    for (name, event, tokens) in [
        ("hook after a turn", "threshold", 1_000),
        ("hook at the threshold", "threshold", 900_000),
        ("hook that switches", "switch", 0),
        ("hook before a compaction", "rescue", 0),
    ] {
        let request = json!({"client": "claude", "id": SESSION, "transcript": site.path(FILE), "cwd": site.path(""),
            "model": MODEL, "window": 1_000_000, "tokens": tokens});
        fs::write(site.path("hook.json"), request.to_string())?;
        door(name, &format!("hook {event} < hook.json"), &forget)?;
    }
    Ok(timings)
}
