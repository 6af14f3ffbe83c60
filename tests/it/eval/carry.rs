//! `snap eval carry`: what each arm holds, how lookups are counted, and how answers are scored.

use serde_json::{Value, json};

use crate::support::{Sandbox, fixture};

const ARMS: [&str; 6] = ["snap", "handoff", "summary", "masked", "full", "none"];

fn sample_items() -> Value {
    serde_json::from_slice(&std::fs::read(fixture("carry/items.json")).unwrap()).unwrap()
}

/// The command that makes a test of `items` on `transcript` in the folder `name`.
fn making(sandbox: &Sandbox, transcript: &str, name: &str, items: &Value) -> assert_cmd::Command {
    sandbox.write("items.json", items.to_string());
    let mut command = sandbox.snap(&["eval", "carry", "make", transcript, "-o", name, "--json"]);
    command.args(["--items", "items.json", "--summary", &fixture("carry/summary.md")]);
    command.args(["--draft", &fixture("carry/draft.md")]);
    command
}

fn make(sandbox: &Sandbox, name: &str, items: &Value) -> Value {
    let made = making(sandbox, &fixture("sample.jsonl"), name, items).assert().success();
    serde_json::from_slice(&made.get_output().stdout).unwrap()
}

/// The right answers to the test in the folder `name`, by item number.
fn right_answers(sandbox: &Sandbox, name: &str) -> Value {
    let key: Value = serde_json::from_str(&sandbox.read(&format!("{name}/key.json"))).unwrap();
    let items = (1..).zip(key["items"].as_array().unwrap());
    items
        .map(|(number, item): (u32, _)| (number.to_string(), item["accepted"][0].clone()))
        .collect()
}

/// The text of an arm's context.
fn context(sandbox: &Sandbox, folder: &str) -> String {
    let files = sandbox.files(folder).into_iter();
    let texts = files.filter(|(name, _)| name.starts_with('0') && name.ends_with(".txt"));
    texts.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
}

fn row<'a>(score: &'a Value, kind: &str, arm: &str) -> &'a Value {
    let mut rows = score["rows"].as_array().unwrap().iter();
    rows.find(|row| row["kind"] == kind && row["arm"] == arm).unwrap()
}

#[test]
fn each_arm_holds_its_own_context_and_no_other() {
    let sandbox = Sandbox::new();
    let made = make(&sandbox, "t", &sample_items());
    for (words, holders) in [
        ("client_max_body_size 2m", &["full"][..]),
        ("[old output cleared]", &["masked"]),
        ("characters that were split between two", &["summary"]),
        ("without a body instead of stopping", &["snap", "handoff"]),
        ("I would rather find the cause", &["masked", "full"]),
        ("Should we ask baltex to resend", &ARMS[..5]),
    ] {
        let holds = |arm: &&str| context(&sandbox, &format!("t/{arm}")).contains(words);
        assert_eq!(ARMS.into_iter().filter(holds).collect::<Vec<_>>(), holders, "{words}");
    }
    let masked = context(&sandbox, "t/masked");
    assert_eq!(masked.matches(", result ").count() - masked.matches("cleared]").count(), 10);
    assert!(context(&sandbox, "t/full").ends_with(&sandbox.stdout(&["show", "t/bundle"])));

    let frames = |folder| {
        let files = sandbox.files(folder).into_iter();
        files.filter(|(name, _)| name.ends_with(".png")).map(|it| it.1).collect::<Vec<_>>()
    };
    assert!(frames("t/snap").len() > 1 && frames("t/snap") == frames("t/bundle"));
    assert!(frames("t/handoff").is_empty());
    let tokens = |arm: &str| made["arms"][arm]["tokens"].as_u64().unwrap();
    assert!(["none", "handoff", "snap", "summary", "full"].map(tokens).is_sorted());
    for arm in ARMS {
        let read = |name| sandbox.read(&format!("t/{arm}/{name}"));
        assert_eq!(read("questions.txt"), sandbox.read("t/none/questions.txt"));
        assert_eq!(read("start.txt").contains("carry lookup"), ARMS[..4].contains(&arm));
    }
    let again = making(&sandbox, &fixture("sample.jsonl"), "t", &sample_items()).assert().code(1);
    assert!(String::from_utf8_lossy(&again.get_output().stderr).contains("t is not empty"));
}

#[test]
fn long_text_comes_in_files_and_lines_that_a_viewer_shows_whole() {
    let sandbox = Sandbox::new();
    let long = format!("{} the port is 6432 {}", "é€".repeat(30_000), "some words ".repeat(9_000));
    let chat = json!([{"role": "user", "content": "Go."}, {"role": "assistant", "content": long}]);
    sandbox.write("chat.json", chat.to_string());
    let item = json!({"question": "Port?", "answers": ["6432"], "turn": 2, "quote": "is 6432"});
    making(&sandbox, "chat.json", "t", &json!({"past": [item], "next": []})).assert().success();
    for bytes in sandbox.files("t/full").into_values() {
        let text = String::from_utf8(bytes).unwrap();
        assert!(text.len() <= 90_000 && text.lines().all(|line| line.len() <= 2_000));
    }
    assert!(context(&sandbox, "t/full").replace('\n', "").ends_with(&long));
}

#[test]
fn unsound_items_are_refused_by_name() {
    let sandbox = Sandbox::new();
    let mut items = sample_items();
    let flaws = [
        ("next", "wrong", json!(["--rate 15", "--rate 25", "--rate 50"]), "all different"),
        ("next", "wrong", json!(["--rate 25"]), "three wrong"),
        ("next", "right", json!("--rate 15, as the cluster is shared"), "twice as long"),
        ("next", "quote", json!(" "), "does not hold"),
        ("past", "turn", json!(41), "turn 41 does not hold"),
        ("past", "turn", json!(0), "no turn 0"),
        ("past", "answers", json!(["3m"]), "none of its answers"),
        ("past", "answers", json!(["2m", "."]), "is empty"),
        ("past", "question", json!("Is it 2m?"), "gives the answer"),
    ];
    let mut expected = Vec::new();
    for (kind, field, value, cause) in flaws {
        let mut item = items[kind][0].clone();
        item[field] = value;
        let list = items[kind].as_array_mut().unwrap();
        list.push(item);
        expected.push((format!("{kind} {}: ", list.len()), cause));
    }
    let made = make(&sandbox, "t", &items);
    assert_eq!(made["items"], 4);
    for (index, (name, cause)) in expected.iter().enumerate() {
        let refusal = made["refused"][index].as_str().unwrap();
        assert!(refusal.starts_with(name) && refusal.contains(cause), "{refusal}");
    }
    making(&sandbox, &fixture("formats/pi.jsonl"), "other", &items).assert().code(1);
    assert!(!sandbox.path("other").exists());
}

#[test]
fn the_right_move_takes_every_letter() {
    let sandbox = Sandbox::new();
    make(&sandbox, "t", &json!({"past": [], "next": vec![&sample_items()["next"][0]; 40]}));
    let (questions, answers) = (sandbox.read("t/none/questions.txt"), right_answers(&sandbox, "t"));
    let shown = questions.lines().filter_map(|line| line.trim().strip_suffix(". --rate 15"));
    let shown: Vec<_> = shown.collect();
    assert!((1..=40).all(|number| answers[number.to_string()] == shown[number - 1]));
    assert!(["A", "B", "C", "D"].iter().all(|letter| shown.contains(letter)));
}

#[test]
fn lookups_follow_first_answers_and_are_counted_by_kind() {
    let sandbox = Sandbox::new();
    make(&sandbox, "t", &sample_items());
    let lookup =
        |arm, item, call: &[&'static str]| [&["eval", "carry", "lookup", arm, item], call].concat();
    let grep = ["grep", "-i", "MAX_BODY"];
    assert!(sandbox.failure(&lookup("t/summary", "3", &grep)).contains("answer first"));
    sandbox.write("t/summary/answers.json", r#"{"3": "a guess"}"#);
    assert!(sandbox.failure(&lookup("t/summary", "5", &grep)).contains("from 1 to 4"));
    assert!(sandbox.failure(&lookup("t/none", "3", &grep)).contains("has no lookups"));
    assert!(sandbox.failure(&lookup("t/log", "3", &grep)).contains("no arm's folder"));
    assert!(sandbox.stdout(&lookup("t/summary", "3", &grep)).starts_with("40:result"));
    sandbox.write("t/summary/answers.json", right_answers(&sandbox, "t").to_string());
    let page = sandbox.stdout(&lookup("t/summary", "4", &["show", "1-105", "--page", "2"]));
    assert!(page.contains("[page 2 of"));

    let score = sandbox.json(&["eval", "carry", "score", "t"]);
    let (past, next) = (row(&score, "past", "summary"), row(&score, "next", "summary"));
    assert_eq!([&past["unaided"]["right"], &past["answers"]["right"]], [0, 2]);
    assert_eq!([&past["lookups"], &next["lookups"], &next["lookup_tokens"]], [2, 0, 0]);
    assert!(past["lookup_tokens"].as_u64().unwrap() > page.len() as u64 / 5);
    assert_eq!(score["unread"].as_array().unwrap().len(), 5);
}

#[test]
fn sessions_are_pooled_in_pairs_and_only_one_whole_answer_passes() {
    let sandbox = Sandbox::new();
    let items = sample_items();
    for (name, index) in [("a", 0), ("b", 1)] {
        let half = json!({"next": [items["next"][index]], "past": [items["past"][index]]});
        make(&sandbox, name, &half);
    }
    assert!(sandbox.failure(&["eval", "carry", "score", "a"]).contains("no arm has answers"));
    let letter = |name| right_answers(&sandbox, name)["1"].as_str().unwrap().to_owned();
    for (folder, answers) in [
        ("a/snap", json!({"1": letter("a").to_lowercase(), "2": " `2  mb`."})),
        ("b/snap", json!({"1": letter("b") + ".", "2": 1873})),
        ("a/handoff", json!({"1": "A, B, C or D", "2": "2m or 1m"})),
        ("b/handoff", json!({"2": "1,873"})),
        ("a/full", json!({"1": [letter("a"), "E"], "2": ""})),
    ] {
        sandbox.write(&format!("{folder}/answers.json"), answers.to_string());
    }
    let score = sandbox.json(&["eval", "carry", "score", "a", "b", "--misses"]);
    for (kind, arm, right, asked, lead) in [
        ("past", "snap", 2, 2, Value::Null),
        ("next", "snap", 2, 2, Value::Null),
        ("past", "handoff", 1, 2, json!(0.5)),
        ("next", "handoff", 0, 2, json!(1.0)),
        ("past", "full", 0, 1, json!(1.0)),
        ("next", "full", 0, 1, json!(1.0)),
    ] {
        let row = row(&score, kind, arm);
        assert_eq!([&row["answers"]["right"], &row["asked"]], [right, asked], "{kind} {arm}");
        assert_eq!(row["answers"]["snap_leads_by"]["share"], lead, "{kind} {arm}");
    }
    assert_eq!(score["misses"].as_array().unwrap().len(), 5);
    let text = sandbox.stdout(&["eval", "carry", "score", "a", "b", "--misses"]);
    assert!(
        text.contains("+50.0") && text.replace('\\', "/").contains("b/handoff, item 1 (turn 35)"),
        "{text}"
    );
    assert!(sandbox.failure(&["eval", "carry", "score", "a", "./a"]).contains("repeats a test"));
    sandbox.write("a/none/answers.json", "I cannot say.");
    let missing = sandbox.failure(&["eval", "carry", "score", "a"]).replace('\\', "/");
    assert!(missing.contains("a/none/answers.json"));
}

#[cfg(unix)]
#[test]
fn a_client_answers_unaided_then_with_lookups_and_a_failed_arm_is_retried() {
    let sandbox = Sandbox::new();
    make(&sandbox, "t", &sample_items());
    let reply = |answers: &Value| json!({"type": "result", "result": answers.to_string()});
    let params = json!({"name": "grep", "arguments": {"pattern": "max_body", "item": 3}});
    let call = json!({"id": 1, "method": "tools/call", "params": params});
    let lookup =
        json!({"type": "control_request", "request": {"subtype": "mcp_message", "message": call}});
    let (guess, right) = (reply(&json!({"3": "1m"})), reply(&right_answers(&sandbox, "t")));
    let run = |lines: &[&Value]| {
        sandbox.write("lines", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        let script = "#!/bin/sh\n/bin/cp session.jsonl ~\nwhile read -r say <&3 && read -r heard; \
            do printf '%s\\n' \"$heard\" >>~/heard; printf '%s\\n' \"$say\"; done 3<~/lines\n";
        sandbox.program("bin/claude", script);
        let args = ["eval", "carry", "run", "t", "--with", "claude", "--arms", "snap"];
        sandbox.snap(&args).env("PATH", sandbox.path("bin")).assert()
    };
    run(&[&guess, &lookup]).code(1);
    assert!(!sandbox.path("t/snap/answers.json").exists());
    sandbox.write("heard", "");
    run(&[&lookup, &guess, &lookup, &right]).success();
    let heard = sandbox.read("heard");
    let heard: Vec<_> = heard.lines().collect();
    assert!(heard[0].contains("4. Question:") && heard[1].contains("no lookups now"));
    assert!(heard[3].contains("client_max_body_size 2m"));
    assert!(sandbox.read("session.jsonl").contains("iVBORw0KGgo"));
    run(&[]).success();

    let score = sandbox.json(&["eval", "carry", "score", "t"]);
    let past = row(&score, "past", "snap");
    assert_eq!([&past["unaided"]["right"], &past["answers"]["right"], &past["lookups"]], [0, 2, 1]);
}

#[test]
fn without_a_session_it_prints_what_to_ask_of_the_writers() {
    let sandbox = Sandbox::new();
    let text = sandbox.stdout(&["eval", "carry", "make"]);
    assert!(["11 items", "compact it", "# Handoff draft"].iter().all(|it| text.contains(it)));
    sandbox.snap(&["eval", "carry", "make", &fixture("sample.jsonl")]).assert().code(2);
}

#[test]
fn a_version_1_test_is_scored_and_takes_more_lookups() {
    let sandbox = Sandbox::new();
    for (name, content) in sandbox.files(&fixture("stored/carry-1")) {
        sandbox.write(&format!("t/{name}"), content);
    }
    let found = sandbox.stdout(&["eval", "carry", "lookup", "t/handoff", "2", "grep", "listening"]);
    assert!(found.contains("6432"));
    let score = sandbox.json(&["eval", "carry", "score", "t"]);
    let past = row(&score, "past", "handoff");
    assert_eq!([&past["unaided"]["right"], &past["answers"]["right"], &past["lookups"]], [0, 1, 2]);
    assert_eq!(row(&score, "next", "snap")["answers"]["right"], 1);
}
