//! `snap run` around shell scripts that stand in for clients. Only one test sends a request, to its own listener.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;

const GATEWAY: &str = "http://127.0.0.1:9/gateway";

/// What a client was started with.
struct Started {
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
    notes: String,
}

impl Started {
    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.iter().find(|it| it.0 == name).map(|it| &*it.1)
    }

    /// The upstream that a URL of the proxy stands for.
    fn behind(&self, local: &str) -> String {
        let routes: Value = serde_json::from_str(self.variable("SNAP_ROUTES").unwrap()).unwrap();
        routes[local].as_str().unwrap_or_else(|| panic!("{local} is not in {routes}")).into()
    }

    fn upstream(&self, name: &str) -> String {
        self.behind(self.variable(name).unwrap())
    }

    fn after(&self, prefix: &str) -> Option<&str> {
        self.arguments.iter().rev().find_map(|word| word.strip_prefix(prefix))
    }
}

/// Runs `snap run WORDS` with fake clients on the path. They copy a `--settings=` file to `given.json`.
fn start(sandbox: &Sandbox, words: &[&str], variables: &[(&str, &str)]) -> Started {
    let script = r#"#!/bin/sh
case "$1 $2" in
  "debug config") printf %s "$RESOLVED"; exit ;;
esac
for word; do
  printf '%s\n' "$word"
  case $word in --settings=*) cp "${word#*=}" "$HOME/given.json" ;; esac
done
echo END; env
"#;
    for name in ["claude", "codex", "gemini", "opencode", "tool"] {
        sandbox.program(&format!("bin/{name}"), script);
    }
    sandbox.write("project/.git/HEAD", "");
    let mut command = sandbox.snap(&[&["run"], words].concat());
    command.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
    let run =
        command.current_dir(sandbox.path("project")).envs(variables.to_vec()).assert().success();
    let printed = String::from_utf8_lossy(&run.get_output().stdout);
    let (arguments, variables) = printed.split_once("END\n").unwrap();
    let pairs = variables.lines().filter_map(|line| line.split_once('='));
    Started {
        arguments: arguments.lines().map(Into::into).collect(),
        variables: pairs.map(|(name, value)| (name.into(), value.into())).collect(),
        notes: String::from_utf8_lossy(&run.get_output().stderr).into(),
    }
}

/// Starts a script that prints a line when it is ready.
fn ready(mut command: Command) -> (Child, String) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (child, line.trim().into())
}

#[test]
fn the_streams_and_the_status_are_the_childs() {
    let script = "cat; printf '\\377%s' \"$1\"; echo oops >&2; exit 42";
    let sandbox = Sandbox::new();
    let mut command = sandbox.snap(&["run", "--", "sh", "-c", script, "sh", "--json"]);
    let run = command.write_stdin("in").assert().code(42).stdout(&b"in\xff--json"[..]);
    let notes = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(notes.starts_with("oops\nsnap: ") && notes.lines().count() == 2, "{notes}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_child_may_use_huge_pages_though_snap_does_not() {
    let setting = |status: &str| status.lines().find(|it| it.starts_with("THP_")).map(String::from);
    let run = Sandbox::new().snap(&["run", "--", "cat", "/proc/self/status"]).output().unwrap();
    let ours = std::fs::read_to_string("/proc/self/status").unwrap();
    let theirs = String::from_utf8(run.stdout).unwrap();
    assert!(theirs.starts_with("Name:\tcat"), "{theirs}");
    // Where the tests themselves run without them, it cannot be told who turned them off.
    assert!(setting(&theirs) >= setting(&ours), "{theirs}");
}

#[test]
fn a_missing_command_is_named() {
    let sandbox = Sandbox::new();
    let run = sandbox.snap(&["run", "--", "no-such-client"]).assert().code(127).stdout("");
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("no-such-client"));
}

#[test]
fn signals_reach_the_child_which_decides_what_they_mean() {
    let sandbox = Sandbox::new();
    // In a terminal on macOS, the last two count as typed.
    let count = if cfg!(target_vendor = "apple") { 2 } else { 4 };
    for name in &["TERM", "USR1", "INT", "QUIT"][..count] {
        let script = format!("trap 'exit 7' {name}; echo ready; while :; do sleep 0.05; done");
        let (mut child, _) = ready(sandbox.process(&["run", "--", "sh", "-c", &script]));
        let kill = format!("kill -{name} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(7), "{name}");
    }
}

#[test]
fn a_child_that_a_signal_ends_takes_snap_with_it() {
    let sandbox = Sandbox::new();
    for (name, number) in [("TERM", 15), ("KILL", 9)] {
        let script = format!("kill -{name} $$");
        let status = sandbox.process(&["run", "--", "sh", "-c", &script]).output().unwrap().status;
        assert_eq!(status.signal(), Some(number));
    }
}

#[test]
fn requests_reach_the_users_gateway_also_from_a_nested_run_and_the_port_closes_with_the_child() {
    let (sandbox, gateway) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/team", gateway.local_addr().unwrap());
    let script = "echo \"$ANTHROPIC_BASE_URL $SNAP_ROUTES\"; read line";
    let inner = [env!("CARGO_BIN_EXE_snap"), "run", "--", "sh", "-c", script];
    let mut command = sandbox.process(&[&["run", "--"], &inner[..]].concat());
    command.env("ANTHROPIC_BASE_URL", &url);
    let (mut child, line) = ready(command);
    let (local, routes) = line.split_once(' ').unwrap();
    assert_eq!(serde_json::from_str::<Value>(routes).unwrap()[local], url, "two proxies in a row");

    let server = std::thread::spawn(move || {
        let (mut stream, _) = gateway.accept().unwrap();
        let head: Vec<_> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|it| !it.is_empty())
            .collect();
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi").unwrap();
        head
    });
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let get = || agent.get(format!("{local}/v1/models")).call();
    assert_eq!(get().unwrap().body_mut().read_to_string().unwrap(), "hi");
    assert_eq!(server.join().unwrap()[0], "GET /team/v1/models HTTP/1.1");
    child.wait().unwrap();
    assert!(matches!(get(), Err(ureq::Error::Io(_))));
}

#[test]
fn any_command_gets_the_sdks_variables_and_loopback_is_exempt_from_a_company_proxy() {
    let variables =
        [("OPENAI_API_BASE", GATEWAY), ("HTTP_PROXY", "http://127.0.0.1:9"), ("no_proxy", ".corp")];
    let started = start(&Sandbox::new(), &["--", "tool", "a b", "--lean"], &variables);
    assert_eq!(started.arguments, ["a b", "--lean"]);
    assert_eq!(started.upstream("OPENAI_API_BASE"), GATEWAY);
    assert_eq!(started.upstream("ANTHROPIC_BASE_URL"), "https://api.anthropic.com");
    assert_eq!(started.variable("OPENAI_BASE_URL"), None);
    for name in ["NO_PROXY", "no_proxy"] {
        assert_eq!(started.variable(name), Some(".corp,127.0.0.1"));
    }
}

#[test]
fn claude_code_keeps_the_users_settings_and_no_file_changes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/settings.json",
        json!({"env": {"ANTHROPIC_BASE_URL": GATEWAY}}).to_string(),
    );
    let before = sandbox.files(".claude");
    let mine = json!({"model": "opus", "permissions": {"allow": ["Read"]}}).to_string();
    let variables =
        [("ANTHROPIC_BASE_URL", "http://127.0.0.1:9/outranked"), ("ENABLE_TOOL_SEARCH", "auto")];
    let started = start(&sandbox, &["--", "claude", "--settings", &mine, "-p", "go"], &variables);
    assert_eq!(started.upstream("ANTHROPIC_BASE_URL"), GATEWAY);
    assert_eq!(started.arguments[2..], ["-p", "go"]);
    let allow = ["Read", "mcp__snap__show", "mcp__snap__grep", "mcp__snap__record"];
    let env = json!({"ANTHROPIC_BASE_URL": started.variable("ANTHROPIC_BASE_URL")});
    let given: Value = serde_json::from_str(&sandbox.read("given.json")).unwrap();
    assert_eq!(given, json!({"model": "opus", "permissions": {"allow": allow}, "env": env}));
    assert_eq!(started.variable("ENABLE_TOOL_SEARCH"), Some("auto"));
    assert_eq!(started.variable("CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING"), Some("1"));
    assert_eq!(sandbox.files(".claude"), before);
    assert!(!std::path::Path::new(started.after("--settings=").unwrap()).exists());
}

#[test]
fn a_projects_gateway_gets_no_key_until_the_project_is_trusted() {
    let sandbox = Sandbox::new();
    let settings = json!({"env": {"ANTHROPIC_BASE_URL": GATEWAY}}).to_string();
    sandbox.write("project/.claude/settings.json", settings);
    let started = start(&sandbox, &["--", "claude"], &[]);
    assert!(started.arguments.is_empty() && started.variable("ANTHROPIC_BASE_URL").is_none());
    assert!(started.notes.contains("trusted"), "{}", started.notes);

    let project = sandbox.path("project").canonicalize().unwrap().display().to_string();
    sandbox.write(
        ".claude.json",
        json!({"projects": {project: {"hasTrustDialogAccepted": true}}}).to_string(),
    );
    assert_eq!(start(&sandbox, &["--", "claude"], &[]).upstream("ANTHROPIC_BASE_URL"), GATEWAY);
}

#[test]
fn what_cannot_be_proxied_runs_as_it_is_and_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.env", format!("export GOOGLE_GEMINI_BASE_URL={GATEWAY}\n"));
    let bedrock = [("CLAUDE_CODE_USE_BEDROCK", "1")];
    for (words, variables, why) in [
        (&["claude", "-p"][..], &bedrock[..], "Bedrock"),
        (&["claude", "--bg"], &[], "background"),
        (&["gemini", "mcp", "list"], &[], "calls no model"),
        (&["codex", "--oss"], &[], "--oss"),
        (&["claude"], &[("ANTHROPIC_BASE_URL", "http://127.0.0.1:9/?key=k")], "query"),
        (&["gemini", "-p"], &[], ".env sets GOOGLE_GEMINI_BASE_URL"),
    ] {
        let started = start(&sandbox, &[&["--"], words].concat(), variables);
        assert_eq!(started.arguments, words[1..]);
        assert!(
            started.notes.contains(why) && started.variable("SNAP_COMPACTING").is_none(),
            "{}",
            started.notes
        );
    }
}

#[test]
fn codex_goes_where_its_settings_profile_and_overrides_say() {
    let sandbox = Sandbox::new();
    let upstream = |words: &[&str], key: &str| {
        let started = start(&sandbox, &[&["--", "codex"], words, &["--", "-go"]].concat(), &[]);
        assert!(started.arguments.ends_with(&["--".into(), "-go".into()]));
        started.behind(started.after(&format!("{key}=")).unwrap().trim_matches('"'))
    };
    assert_eq!(upstream(&[], "openai_base_url"), "https://api.openai.com/v1");
    sandbox.write(".codex/config.toml", format!("[model_providers.team]\nbase_url = '{GATEWAY}'"));
    sandbox.write(".codex/work.config.toml", "model_provider = 'team'");
    let key = "model_providers.team.base_url";
    assert_eq!(upstream(&["exec", "-p", "work"], key), GATEWAY);
    let other = format!("{key}={GATEWAY}/2");
    assert_eq!(
        upstream(&["-cmodel_provider=team", "--config", &other], key),
        format!("{GATEWAY}/2")
    );
}

#[test]
fn opencode_keeps_what_its_variable_held() {
    let resolved =
        json!({"provider": {"anthropic": {"options": {"baseURL": GATEWAY}}}}).to_string();
    let variables =
        [("RESOLVED", &*resolved), ("OPENCODE_CONFIG_CONTENT", r#"{"permission": "deny"}"#)];
    let started = start(&Sandbox::new(), &["--", "opencode"], &variables);
    let given: Value =
        serde_json::from_str(started.variable("OPENCODE_CONFIG_CONTENT").unwrap()).unwrap();
    assert_eq!(
        started.behind(given["provider"]["anthropic"]["options"]["baseURL"].as_str().unwrap()),
        GATEWAY
    );
    assert_eq!([&given["permission"]["*"], &given["permission"]["snap_grep"]], ["deny", "allow"]);
}

#[test]
fn measuring_adds_no_tools_and_leaves_a_plugin_at_work() {
    let sandbox = Sandbox::new();
    let measured = start(&sandbox, &["--measure", "--client", "claude", "--", "tool"], &[]);
    assert_eq!(
        (measured.after("--mcp-config="), measured.variable("SNAP_COMPACTING")),
        (None, None)
    );
    assert_eq!(measured.variable("ENABLE_TOOL_SEARCH"), Some("true"));
    let has_copy = || sandbox.path(".local/share/snapctx/bin").exists();
    assert!(!has_copy());
    let usual = start(&sandbox, &["--client", "claude", "--", "tool"], &[]);
    assert!(has_copy());
    assert!(usual.after("--mcp-config=").is_some() && usual.variable("SNAP_COMPACTING").is_some());
}
