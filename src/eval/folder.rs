//! A test on disk. Only `reader/` may be shown to the reader: the files beside it hold the answers.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Answers, Arm, Key, Test};
use crate::error::{Error, IoContext, Result};
use crate::files;

const KEY: &str = "key.json";
const CONTROL: &str = "control.txt";
const GUESS: &str = "guess.txt";
const GUIDE: &str = "guide.txt";
const QUESTIONS: &str = "questions.txt";

/// The folder of one test.
pub struct EvalFolder {
    /// Where it is.
    pub path: PathBuf,
    /// The test's key.
    pub key: Key,
}

impl EvalFolder {
    /// Writes a test to a folder that is new or empty.
    pub fn create(path: &Path, test: &Test) -> Result<Self> {
        if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::Input(format!(
                "{} is not empty; choose another folder with -o, or another --seed",
                path.display()
            )));
        }
        let mut private = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        let folder = Self { path: path.to_owned(), key: test.key.clone() };
        let reader = folder.reader();
        private.recursive(true).create(&reader).cannot("create", path)?;

        let write = |path: PathBuf, bytes: &[u8]| fs::write(&path, bytes).cannot("write", &path);
        // Like a bundle, it may hold a private transcript.
        write(path.join(".gitignore"), b"*\n")?;
        for (frame, png) in folder.frames().zip(&test.sheet.frames) {
            write(frame, png)?;
        }
        write(reader.join(GUIDE), test.sheet.guide.as_bytes())?;
        write(reader.join(QUESTIONS), test.sheet.questions.as_bytes())?;
        write(path.join(CONTROL), test.control.as_bytes())?;
        write(path.join(GUESS), folder.key.ask_for_guesses().as_bytes())?;
        files::replace_json(&path.join(KEY), &folder.key)?;
        Ok(folder)
    }

    /// Opens what [`Self::create`] wrote.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.join(KEY).exists() {
            return Err(Error::Input(format!(
                "{} holds no {KEY}; name a folder that `snap eval make` wrote",
                path.display()
            )));
        }
        let key = files::read_versioned(&path.join(KEY), Key::VERSION)?;
        Ok(Self { path: path.to_owned(), key })
    }

    /// The folder of all that the reader sees.
    pub fn reader(&self) -> PathBuf {
        self.path.join("reader")
    }

    /// Where a reader's answers are looked for.
    pub fn answers_file(&self) -> PathBuf {
        self.path.join("answers.json")
    }

    /// Reads a file of answers to this test.
    pub fn answers(&self, file: &Path) -> Result<Answers> {
        let fault = |cause: String| Error::Input(format!("{}: {cause}", file.display()));
        let answers = Answers::parse(&files::read_text(file)?).map_err(|e| fault(e.to_string()))?;
        let count = self.key.questions.len();
        match answers.0.keys().find(|number| !(1..=count).contains(number)) {
            Some(number) => Err(fault(format!(
                "it answers question {number}, but the test has questions 1 to {count}"
            ))),
            None => Ok(answers),
        }
    }

    /// The text and the frames that come before the questions.
    pub(super) fn record(&self, arm: Arm) -> Result<(String, Vec<Vec<u8>>)> {
        if arm == Arm::Text {
            return Ok((files::read_text(&self.path.join(CONTROL))?, Vec::new()));
        }
        let frames = self.frames().map(|frame| fs::read(&frame).cannot("read", &frame));
        Ok((files::read_text(&self.reader().join(GUIDE))?, frames.collect::<Result<_>>()?))
    }

    fn frames(&self) -> impl Iterator<Item = PathBuf> {
        (1..=self.key.pages).map(|page| self.reader().join(format!("frame-{page:03}.png")))
    }
}
