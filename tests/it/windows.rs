//! What only Windows has: batch files, `cmd`, and files that cannot be moved while they are open.
#![cfg(windows)]

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;

use serde_json::Value;

use crate::chat::Chat;
use crate::support::Sandbox;

fn with_chat() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", Chat::new("a").user("Fix the total.").work(3).jsonl());
    sandbox
}

#[test]
fn a_batch_file_runs_behind_the_proxy_by_its_bare_name_and_keeps_its_status() {
    let sandbox = Sandbox::new();
    sandbox.write("npm bin/tool", "#!/bin/sh\n");
    sandbox.write("npm bin/tool.cmd", "@echo %ANTHROPIC_BASE_URL%\r\n@echo %*\r\n@exit /b 300\r\n");
    let mut command = sandbox.snap(&["run", "--", "tool", "a & b"]);
    let run = command.env("PATH", sandbox.path("npm bin")).assert().code(300);
    let printed = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(printed.starts_with("http://127.0.0.1:"), "{printed}");
    assert!(printed.trim_end().ends_with("\"a & b\""), "{printed}");
}

#[test]
fn the_lookup_command_runs_in_cmd_from_folders_with_spaces() {
    let sandbox = with_chat();
    let mut resume = sandbox.snap(&["resume", "a.jsonl", "--no-launch", "--json"]);
    let printed = resume.env("APPDATA", sandbox.path("my data")).output().unwrap().stdout;
    let fresh: Value = serde_json::from_slice(&printed).unwrap();
    let session = fs::read_to_string(fresh["path"].as_str().unwrap()).unwrap();
    let request: Value = serde_json::from_str(session.lines().next().unwrap()).unwrap();
    let prompt = request["message"]["content"][0]["text"].as_str().unwrap();
    let line = prompt.split('`').find_map(|it| it.strip_suffix(" 41-45")).unwrap();
    let shown = sandbox.isolated("cmd").raw_arg(format!("/D /C {line} 1")).output().unwrap();
    assert!(String::from_utf8_lossy(&shown.stdout).contains("Fix the total."), "{line}: {shown:?}");
}

#[test]
fn a_render_that_an_open_file_stops_is_finished_once_it_is_closed() {
    let sandbox = with_chat();
    sandbox.stdout(&["render", "a.jsonl"]);
    sandbox
        .write("a.jsonl", Chat::new("a").user("Fix the total.").work(3).user("And tax.").jsonl());
    // Others may read and write it, but not move it.
    let held = File::options().read(true).share_mode(3).open(sandbox.path("a.snap/manifest.json"));
    assert!(sandbox.failure(&["render", "a.jsonl"]).contains("manifest.json"));
    drop(held.unwrap());
    assert!(sandbox.stdout(&["grep", "a.snap", "And tax"]).contains("And tax."));
}
