//! The manual is held to the product: its examples run, its links lead somewhere, its help is whole.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name))).collect()
}

/// A page's `sh` blocks run as one script. Blocks that need a client or a network are marked `shell`.
#[cfg(unix)]
#[test]
fn every_example_runs() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_snap")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut ran = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let script = blocks.collect::<String>().replace("cargo run --release --", "snap");
        ran += script.lines().count();
        let sandbox = Sandbox::new();
        let mut shell = sandbox.isolated("sh");
        let script = format!("cp -R \"$0/fixtures\" .\ngit init -q\n{script}");
        let ended = shell.env("PATH", &path).args(["-exc", &script, ROOT]).output().unwrap();
        assert!(
            ended.status.success(),
            "{}:\n{}",
            page.display(),
            String::from_utf8_lossy(&ended.stderr)
        );
    }
    assert!(ran > 0);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let exists = match found.get(2) {
                None => target.exists(),
                Some(wanted) => fs::read_to_string(&target).is_ok_and(|text| {
                    text.lines()
                        .any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
                }),
            };
            assert!(exists, "{}: {}", page.display(), &found[0]);
        }
    }
}

#[test]
fn every_command_has_an_example_a_manual_page_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.stdout(&["man", "man"]);
    let completions = sandbox.stdout(&["completions", "fish"]);
    let help = sandbox.stdout(&["--help"]);
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"render"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = sandbox.stdout(&[command, "--help"]);
        let example = help.split_once("Example").map_or("", |(_, example)| example);
        assert!(example.contains(&format!("snap {command}")), "{command} has no example");
        assert!(sandbox.read(&format!("man/snap-{command}.1")).contains(".SH SYNOPSIS"));
        assert!(completions.contains(&format!("-a \"{command}\"")), "{command}");
    }
}
