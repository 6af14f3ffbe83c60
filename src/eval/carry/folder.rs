//! A paired test on disk. An arm's folder holds all that its reader may see. The key, the source
//! and the log of what each reader did lie beside the arms.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::arm::{CarryArm, Materials};
use super::items::{AskedItem, Items};
use crate::error::{Error, IoContext, Result};
use crate::eval::Answers;
use crate::message::{Lookup, Part, shell_word};
use crate::model::Model;
use crate::{files, private_files};

const VERSION: u32 = 1;
const KEY: &str = "key.json";
const BUNDLE: &str = "bundle";
const START: &str = "start.txt";
const QUESTIONS: &str = "questions.txt";
/// Agents' file viewers cut longer files and lines short.
const FILE_BYTES: usize = 90_000;
const LINE_BYTES: usize = 2_000;

/// What a reader with lookups is told once it has answered without them.
pub const SECOND_PASS: &str = "You may now look up the session's exact text. Do so as you would in \
    real work: where you doubt an answer and the record could settle it. Each lookup is for one item, \
    and names its number. Lookups are counted, but right answers matter more. Then give all your \
    answers again.";

/// What no reader may see.
#[derive(Serialize, Deserialize)]
pub struct CarryKey {
    version: u32,
    /// The model that the arms were made for, if one was named.
    pub model: Option<String>,
    /// See [`crate::Message::detail`].
    pub detail: String,
    pub items: Vec<AskedItem>,
    pub arms: BTreeMap<CarryArm, ArmContext>,
}

#[derive(Serialize, Deserialize)]
pub struct ArmContext {
    /// In the order in which they are read.
    pub files: Vec<String>,
    pub tokens: u64,
}

/// One line of an arm's log.
#[derive(Serialize, Deserialize)]
pub(super) struct LoggedLookup {
    pub item: usize,
    call: Value,
    pub tokens: u64,
}

/// What the reader of one arm did.
pub(super) struct ArmResult {
    /// Its answers before any lookup.
    pub unaided: Answers,
    pub answers: Answers,
    pub lookups: Vec<LoggedLookup>,
}

/// The folder of one session's test.
pub struct CarryFolder {
    /// Where it is.
    pub path: PathBuf,
    /// The test's key.
    pub key: CarryKey,
}

impl CarryFolder {
    /// Writes a test to a folder that is new or empty, and says which items were refused.
    /// `program` is the `snap` that readers run for lookups.
    pub fn create(
        path: &Path,
        items: &Items,
        materials: &Materials,
        program: &Path,
    ) -> Result<(Self, Vec<String>)> {
        let bundle = &materials.whole;
        let (items, refused) = items.checked(&bundle.turns);
        if items.is_empty() {
            return Err(Error::Input(format!("no item holds\n{}", refused.join("\n"))));
        }
        if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()) {
            let path = path.display();
            return Err(Error::Input(format!("{path} is not empty; choose another with -o")));
        }
        private_files::create_folder(&path.join("log"))?;
        files::put(&path.join(".gitignore"), "*\n")?;
        bundle.save(path.join(BUNDLE))?;

        let numbered = (1..).zip(&items).map(|(number, it)| format!("\n{number}. {}\n", it.text));
        let questions = include_str!("reader.md").to_owned() + &numbered.collect::<String>();
        let mut arms = BTreeMap::new();
        for arm in CarryArm::ALL {
            let folder = std::path::absolute(path.join(arm.name())).cannot("find", path)?;
            let (parts, tokens) = arm.context(materials);
            files::put(&folder.join(QUESTIONS), &wrapped(&questions))?;
            let mut names = Vec::new();
            for (number, (extension, bytes)) in (1..).zip(parts.iter().flat_map(viewable)) {
                let name = format!("{number:03}.{extension}");
                fs::write(folder.join(&name), bytes).cannot("write", folder.join(&name))?;
                names.push(name);
            }
            files::put(&folder.join(START), &start(arm, &folder, &names, program))?;
            arms.insert(arm, ArmContext { files: names, tokens });
        }
        let (model, detail) = (bundle.manifest.model.clone(), bundle.message(&Lookup::None).detail);
        let key = CarryKey { version: VERSION, model, detail, items, arms };
        files::replace_json(&path.join(KEY), &key)?;
        Ok((Self { path: path.to_owned(), key }, refused))
    }

    /// Opens what [`Self::create`] wrote.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.join(KEY).exists() {
            return Err(Error::Input(format!(
                "{} holds no {KEY}; name a folder that `snap eval carry make` wrote",
                path.display()
            )));
        }
        Ok(Self { path: path.to_owned(), key: files::read_versioned(&path.join(KEY), VERSION)? })
    }

    /// A file in an arm's folder.
    pub fn file(&self, arm: CarryArm, name: &str) -> PathBuf {
        self.path.join(arm.name()).join(name)
    }

    /// The items, under the instructions for answering them.
    pub fn questions(&self, arm: CarryArm) -> Result<String> {
        files::read_text(&self.file(arm, QUESTIONS))
    }

    /// Where a reader's answers are looked for.
    pub fn answers_file(&self, arm: CarryArm) -> PathBuf {
        self.file(arm, "answers.json")
    }

    fn log_file(&self, arm: CarryArm, ending: &str) -> PathBuf {
        self.path.join("log").join(format!("{}-{ending}", arm.name()))
    }

    /// Keeps the answers that a reader gave before any lookup, and starts its log afresh.
    pub fn seal(&self, arm: CarryArm, unaided: &Answers) -> Result<()> {
        files::put(&self.log_file(arm, "lookups.jsonl"), "")?;
        files::replace_json(&self.log_file(arm, "unaided.json"), unaided)
    }

    /// Has `answer` look in the source for one item, and logs the `call` with the tokens that came
    /// back. The first lookup seals the answers so far, and is refused while there are none.
    pub fn look_up(
        &self,
        (arm, item): (CarryArm, usize),
        call: Value,
        model: &Model,
        answer: impl FnOnce(&Path) -> String,
    ) -> Result<String> {
        let count = self.key.items.len();
        if !arm.has_lookups() {
            return Err(Error::Input(format!("the arm `{}` has no lookups", arm.name())));
        }
        if !(1..=count).contains(&item) {
            return Err(Error::Input(format!("name the item that this is for, from 1 to {count}")));
        }
        let path = self.log_file(arm, "lookups.jsonl");
        let mut log = private_files::open(&path)?;
        // Agents make several calls at once.
        log.lock().cannot("lock", &path)?;
        let sealed = self.log_file(arm, "unaided.json");
        if !sealed.exists() {
            let file = self.answers_file(arm);
            let early = || Error::Input(format!("answer first, in {}", file.display()));
            files::replace_json(&sealed, &answers_in(&file)?.ok_or_else(early)?)?;
        }
        let text = answer(&self.path.join(BUNDLE));
        let line = LoggedLookup { item, call, tokens: model.estimate_tokens(&text) };
        writeln!(log, "{}", serde_json::json!(line)).cannot("write", &path)?;
        Ok(text)
    }

    /// `None` if the arm has had no reader.
    pub(super) fn result(&self, arm: CarryArm) -> Result<Option<ArmResult>> {
        let Some(answers) = answers_in(&self.answers_file(arm))? else { return Ok(None) };
        let unaided = answers_in(&self.log_file(arm, "unaided.json"))?;
        let path = self.log_file(arm, "lookups.jsonl");
        let log = files::read_if_present(&path)?.unwrap_or_default();
        let lookups = log.lines().map(serde_json::from_str).collect::<Result<_, _>>();
        let lookups = lookups.map_err(|cause| fault(&path, cause))?;
        Ok(Some(ArmResult { unaided: unaided.unwrap_or(answers.clone()), answers, lookups }))
    }
}

fn answers_in(file: &Path) -> Result<Option<Answers>> {
    let text = files::read_if_present(file)?;
    text.map(|text| Answers::parse(&text).map_err(|cause| fault(file, cause))).transpose()
}

fn fault(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {cause}", file.display()))
}

/// The instructions for an agent that reads an arm from its files.
fn start(arm: CarryArm, folder: &Path, names: &[String], program: &Path) -> String {
    let (program, folder) = (shell_word(program), shell_word(folder));
    let mut text = format!(
        "This is a test of carrying on a coding session. Its files are in {folder}.\n\n\
         1. View each of the files listed at the end whole, once and in order, with your file \
         viewer. They are your context. Do not search, crop, enlarge or process them, and open \
         nothing outside this folder.\n\
         2. Only then view {QUESTIONS}. Write your answers to answers.json in this folder.\n"
    );
    if arm.has_lookups() {
        let lookup = format!("{program} eval carry lookup {folder} ITEM");
        text += &format!(
            "3. {SECOND_PASS} Write them to the same file. `show` and `grep` are these commands; \
             run no others, and do not pipe or filter what they print:\n   \
             {lookup} show 41-45 [--page N]\n   \
             {lookup} grep [-i] [-F] [-C LINES] [--page N] 'REGEX'\n"
        );
    }
    format!("{text}\nThe files:\n{}\n", names.join("\n"))
}

/// A part as the extensions and contents of files that a viewer shows whole.
fn viewable(part: &Part) -> Vec<(&'static str, Vec<u8>)> {
    match part {
        Part::Frame(png) => vec![("png", png.to_vec())],
        Part::Text(text) => {
            pieces(&wrapped(text), FILE_BYTES, '\n').map(|it| ("txt", it.into())).collect()
        }
    }
}

fn wrapped(text: &str) -> String {
    let lines = text.lines().map(|line| pieces(line, LINE_BYTES, ' ').collect::<Vec<_>>());
    lines.map(|pieces| pieces.join("\n") + "\n").collect()
}

/// Text in pieces of at most `bytes`, each cut after a `boundary` where it has one.
fn pieces(mut rest: &str, bytes: usize, boundary: char) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let fitting = &rest[..rest.floor_char_boundary(bytes)];
        let cut = fitting.rfind(boundary).filter(|_| rest.len() > bytes);
        let piece;
        (piece, rest) = rest.split_at(cut.map_or(fitting.len(), |at| at + 1));
        (!piece.is_empty()).then_some(piece)
    })
}
