//! What the tests share: the binary in a throwaway home, the fixtures and the corpus.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process;

use assert_cmd::Command;

/// A temporary home and working directory, so that no test sees the user's sessions or settings.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        // macOS reaches the temporary folder through a link, and Windows by a short name.
        Self(tempfile::tempdir_in(dunce::canonicalize(std::env::temp_dir()).unwrap()).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name.replace('/', std::path::MAIN_SEPARATOR_STR))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Another process writes it. One of ours could pass the open file to a child, which keeps it busy.
    #[cfg(unix)]
    pub fn program(&self, name: &str, script: &str) {
        let (text, path) = (self.write("program.txt", script), self.write(name, ""));
        std::fs::remove_file(&path).unwrap();
        let mut shell = process::Command::new("sh");
        shell.args(["-c", r#"cp "$0" "$1" && chmod 755 "$1" && rm "$0""#]).args([text, path]);
        assert!(shell.status().unwrap().success());
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file below a folder, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        // A fixture's path is taken as it is: with backslashes, Wine would look on another drive.
        let root = if folder.starts_with('/') { folder.into() } else { self.path(folder) };
        let (mut files, mut pending) = (BTreeMap::new(), vec![root.clone()]);
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else {
                let name = path.strip_prefix(&root).unwrap().display().to_string();
                files.insert(
                    name.replace(std::path::MAIN_SEPARATOR, "/"),
                    std::fs::read(path).unwrap(),
                );
            }
        }
        files
    }

    /// A program that runs here, with a cleared environment.
    pub fn isolated(&self, program: &str) -> process::Command {
        let mut command = process::Command::new(program);
        command.env_clear().env("HOME", self.0.path()).current_dir(self.0.path());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        if cfg!(windows) {
            command.env("USERPROFILE", self.0.path()).env("APPDATA", self.path(".config"));
            for name in ["SystemRoot", "TEMP", "TMP"] {
                command.envs(std::env::var_os(name).map(|value| (name, value)));
            }
        }
        command
    }

    /// The real binary, to be started and stopped by the test.
    pub fn process(&self, args: &[&str]) -> process::Command {
        let mut command = self.isolated(env!("CARGO_BIN_EXE_snap"));
        command.args(args);
        command
    }

    /// The real binary, to be run to its end.
    pub fn snap(&self, args: &[&str]) -> Command {
        self.process(args).into()
    }

    /// What a command that must succeed prints.
    pub fn stdout(&self, args: &[&str]) -> String {
        let run = self.snap(args).assert().success();
        String::from_utf8(run.get_output().stdout.clone()).unwrap()
    }

    /// What a command that must succeed prints under `--json`.
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.stdout(&[args, &["--json"]].concat())).unwrap()
    }

    /// The message of a command that must exit with status 1.
    pub fn failure(&self, args: &[&str]) -> String {
        let run = self.snap(args).assert().code(1);
        String::from_utf8(run.get_output().stderr.clone()).unwrap()
    }
}

pub fn fixture(name: &str) -> String {
    format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The folder of real transcripts named by `SNAP_CORPUS`. A test that needs it is marked
/// `#[ignore = "needs SNAP_CORPUS"]`, and runs with `--include-ignored`.
pub fn corpus() -> PathBuf {
    std::env::var_os("SNAP_CORPUS").expect("SNAP_CORPUS names the folder of transcripts").into()
}
