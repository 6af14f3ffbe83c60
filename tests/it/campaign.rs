//! `snap campaign`, through the real binary.

use std::thread;

use serde_json::{Value, json};

use crate::support::Sandbox;

const FILE: &str = "snap-campaign.json";

fn started(units: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "");
    sandbox.stdout(&[&["campaign", "init", "--goal", "Port it"], units].concat());
    sandbox
}

#[test]
fn a_fresh_session_resumes_from_any_folder_of_the_repository() {
    let sandbox = started(&["a.js", "b.js"]);
    sandbox.stdout(&["campaign", "done", "a.js", "--note", "two casts left"]);
    let deep = sandbox.write("src/deep/file", "").with_file_name("");
    sandbox.snap(&["campaign", "next"]).current_dir(deep).assert().success().stdout("b.js\n");
    assert_eq!(
        sandbox.stdout(&["campaign", "status"]),
        "Goal: Port it\nDONE    a.js  (two casts left)\nPENDING b.js\n1 of 2 done\n"
    );
    assert_eq!(sandbox.json(&["campaign", "done", "b.js", "a.js"])["pending"], 0);
    assert!(sandbox.read(FILE).contains("two casts left"));
    sandbox.snap(&["campaign", "next"]).assert().code(1).stdout("");
}

#[test]
fn units_come_from_a_list_as_an_editor_saves_it() {
    let sandbox = Sandbox::new();
    let mut init = sandbox.snap(&["campaign", "init", "--from", "-"]);
    init.write_stdin("\u{feff}a b.js\r\n\r\n日本.js\r\n").assert().success();
    let stored: Value = serde_json::from_str(&sandbox.read(FILE)).unwrap();
    let units = ["a b.js", "日本.js"].map(|name| json!({"name": name, "status": "PENDING"}));
    assert_eq!(stored, json!({"version": 1, "units": units}));
}

#[test]
fn concurrent_workers_each_get_their_own_units_and_lose_none() {
    let names: Vec<_> = (10..42).map(|number| format!("unit-{number}")).collect();
    let sandbox = started(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let work = |worker: &str| {
        let next = || sandbox.snap(&["campaign", "next", "--worker", worker]).output().unwrap();
        let taken = std::iter::repeat_with(next).take_while(|run| run.status.success());
        let taken = taken.map(|run| String::from_utf8(run.stdout).unwrap().trim().to_owned());
        taken.inspect(|unit| drop(sandbox.stdout(&["campaign", "done", unit]))).collect::<Vec<_>>()
    };
    let mut finished = thread::scope(|scope| {
        let workers = ["a", "b", "c", "d", "e", "f"].map(|name| scope.spawn(move || work(name)));
        workers.map(|worker| worker.join().unwrap()).concat()
    });
    finished.sort();
    assert_eq!(finished, names);
    assert_eq!(sandbox.json(&["campaign", "status"])["done"], names.len());
}

#[test]
fn the_unit_of_a_worker_that_died_stays_pending() {
    let sandbox = started(&["a", "b"]);
    let next = |worker| sandbox.stdout(&["campaign", "next", "--worker", worker]);
    assert_eq!([next("one"), next("two"), next("one")], ["a\n", "b\n", "a\n"]);
    assert!(sandbox.failure(&["campaign", "next", "--worker", "three"]).contains("other workers"));
    assert_eq!(sandbox.stdout(&["campaign", "next"]), "a\n");
}

#[test]
fn a_refused_command_changes_nothing() {
    let sandbox = started(&["a", "b"]);
    let before = sandbox.read(FILE);
    assert!(sandbox.failure(&["campaign", "done", "a", "c"]).contains("no unit is named `c`"));
    assert!(sandbox.failure(&["campaign", "init", "c"]).contains("exists"));
    assert_eq!(sandbox.read(FILE), before);

    for (content, cause) in [(r#"{"version": 2}"#, "newer snap"), ("<<<<<<< HEAD", "line 1")] {
        sandbox.write(FILE, content);
        assert!(sandbox.failure(&["campaign", "done", "a"]).contains(cause));
        assert_eq!(sandbox.read(FILE), content);
    }

    let empty = Sandbox::new();
    assert!(empty.failure(&["campaign", "init", "a", "a"]).contains("two units"));
    assert!(empty.failure(&["campaign", "init", "a\nb"]).contains("one line"));
    assert!(empty.failure(&["campaign", "next"]).contains("snap campaign init"));
}

#[test]
fn fields_that_a_person_added_stay() {
    let sandbox = Sandbox::new();
    let edited = |status| json!({"version": 1, "units": [{"name": "a", "status": status, "risk": 3}], "team": "web"});
    sandbox.write(FILE, format!("\u{feff}{}", edited("PENDING")));
    sandbox.stdout(&["campaign", "done", "a"]);
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read(FILE)).unwrap(), edited("DONE"));
}

#[test]
fn a_name_is_found_as_it_was_given_and_a_worker_needs_one() {
    let sandbox = started(&["a.js\r"]);
    // Workers whose variable is unset would all take the same unit.
    sandbox.snap(&["campaign", "next", "--worker", ""]).assert().code(2);
    assert_eq!(sandbox.stdout(&["campaign", "done", "a.js\r"]), "1 of 1 done\n");
}
