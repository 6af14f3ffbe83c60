//! A throwaway home that holds one session, where commands are timed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use crate::inputs::SESSION;
use crate::support::output;

pub const FILE: &str = "session.jsonl";
pub const REQUEST: &str = "request.json";

pub struct Home {
    home: tempfile::TempDir,
    /// How often each command is timed.
    pub runs: usize,
}

impl Home {
    pub fn new(transcript: &str, request: Option<String>) -> anyhow::Result<Self> {
        let home = Self {
            home: tempfile::tempdir()?,
            runs: if transcript.len() > 5_000_000 { 3 } else { 15 },
        };
        fs::write(home.path(FILE), transcript)?;
        let folder = home
            .path("")
            .components()
            .as_path()
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let project = home.path(".claude/projects").join(folder);
        fs::create_dir_all(&project)?;
        fs::hard_link(home.path(FILE), project.join(format!("{SESSION}.jsonl")))?;
        if let Some(request) = request {
            fs::write(home.path(REQUEST), request)?;
        }
        Ok(home)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// A program that runs here with a cleared environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.home.path()).current_dir(self.home.path());
        command
    }

    /// `snap` with the words of `line`, where `< FILE` at the end is its standard input.
    pub fn snap(&self, line: &str) -> anyhow::Result<Command> {
        let (args, input) =
            line.split_once(" < ").map_or((line, None), |(args, file)| (args, Some(file)));
        let mut command = self.command(env!("CARGO_BIN_EXE_snap"));
        command.args(args.split(' '));
        if let Some(file) = input {
            command.stdin(File::open(self.path(file))?);
        }
        Ok(command)
    }

    pub fn run(&self, line: &str) -> anyhow::Result<()> {
        output(&mut self.snap(line)?).map(drop)
    }

    pub fn remove(&self, folder: &str) -> anyhow::Result<()> {
        if self.path(folder).exists() {
            fs::remove_dir_all(self.path(folder))?;
        }
        Ok(())
    }

    /// The best time of `work` in milliseconds; `prepare` runs before each, untimed.
    pub fn best_ms<T>(
        &self,
        mut prepare: impl FnMut() -> anyhow::Result<()>,
        mut work: impl FnMut() -> anyhow::Result<T>,
    ) -> anyhow::Result<f64> {
        (0..self.runs).try_fold(f64::INFINITY, |best, _| {
            prepare()?;
            let start = Instant::now();
            std::hint::black_box(work()?);
            Ok(best.min(start.elapsed().as_secs_f64() * 1e3))
        })
    }
}
