//! Seeded sessions of any size, in English or Japanese, that nothing in `snap` was tuned on.
//!
//! Words follow a Zipf law over a made-up vocabulary. A fifth of the file reads repeat an earlier
//! one, which is less than real sessions do, so folding does not flatter these timings.

use serde_json::{Value, json};

pub const SESSION: &str = "5e551000-0000-4000-8000-000000000000";
pub const MODEL: &str = "claude-fable-5-2";

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Japanese,
}

/// The messages of a session, as an Anthropic request holds them.
pub struct Session(Vec<Value>);

impl Session {
    /// A session whose Claude Code file has about `bytes`.
    pub fn new(language: Language, bytes: usize) -> Self {
        let mut writer = Writer::new(language);
        let (mut messages, mut written) = (Vec::new(), 0);
        while written < bytes {
            for message in writer.step(messages.len()) {
                written += record(messages.len(), &message).len();
                messages.push(message);
            }
        }
        Self(messages)
    }

    /// Its Claude Code file.
    pub fn transcript(&self) -> String {
        self.0.iter().enumerate().map(|(index, message)| record(index, message)).collect()
    }

    /// Its request, unless that is larger than Anthropic's API takes.
    pub fn request(&self) -> Option<String> {
        let request = json!({"model": MODEL, "max_tokens": 4096, "messages": self.0}).to_string();
        Some(request).filter(|request| request.len() <= 32_000_000)
    }
}

pub fn record(index: usize, message: &Value) -> String {
    let uuid = |index: usize| format!("00000000-0000-4000-8000-{index:012}");
    let mut message = message.clone();
    if message["role"] == "assistant" {
        message["id"] = format!("msg_{index}").into();
        message["model"] = MODEL.into();
    }
    let record = json!({
        "parentUuid": index.checked_sub(1).map(uuid), "isSidechain": false, "cwd": "/srv/bench/project",
        "sessionId": SESSION, "type": message["role"], "message": message, "uuid": uuid(index),
        "timestamp": "2027-01-01T00:00:00.000Z",
    });
    format!("{record}\n")
}

pub struct Writer {
    state: u64,
    language: Language,
    names: Vec<String>,
    words: Vec<String>,
    files: Vec<(String, String)>,
}

impl Writer {
    pub fn new(language: Language) -> Self {
        let mut writer = Self { state: 7, language, names: vec![], words: vec![], files: vec![] };
        writer.names = (0..4_000).map(|_| writer.coin(Language::English)).collect();
        writer.words = (0..4_000).map(|_| writer.coin(language)).collect();
        writer
    }

    /// A reply with a call, and the call's result; now and then a prompt before them.
    fn step(&mut self, index: usize) -> Vec<Value> {
        let mut messages = Vec::new();
        if index == 0 || self.below(8) == 0 {
            messages.push(json!({"role": "user", "content": self.prose(25)}));
        }
        let path = format!("/srv/bench/project/src/{}.ts", self.name());
        let (name, input, output) = match self.below(10) {
            0 if !self.files.is_empty() => {
                let again = self.below(self.files.len());
                let (path, text) = self.files[again].clone();
                ("Read", json!({"file_path": path}), text)
            }
            0..5 => {
                let text = self.lines(|writer, line| format!("{line:6}\t{}", writer.code()));
                self.files.push((path.clone(), text.clone()));
                ("Read", json!({"file_path": path}), text)
            }
            5..7 => {
                let old = self.lines(|writer, _| writer.code());
                let new = format!("{}\n{old}", self.code());
                (
                    "Edit",
                    json!({"file_path": path, "old_string": old, "new_string": new}),
                    "Updated.".into(),
                )
            }
            _ => (
                "Bash",
                json!({"command": format!("npm run {}", self.name())}),
                self.lines(|writer, _| writer.log()),
            ),
        };
        let id = format!("toolu_{index}");
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        messages.push(json!({"role": "assistant", "content": [{"type": "text", "text": self.prose(30)}, call]}));
        messages.push(json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": output}]}));
        messages
    }

    pub fn prose(&mut self, words: usize) -> String {
        let (gap, stop) =
            if self.language == Language::English { (" ", ". ") } else { ("", "。") };
        let word = |at| {
            let rank = self.zipf();
            format!("{}{}", self.words[rank], if at % 12 == 11 { stop } else { gap })
        };
        (0..words).map(word).collect::<String>().trim_end().to_owned()
    }

    /// A line of words that never repeat.
    pub fn random_hex(&mut self) -> String {
        (0..8).map(|_| format!("{:08x}", self.below(1 << 31))).collect::<Vec<_>>().join(" ")
    }

    fn lines(&mut self, line: impl Fn(&mut Self, usize) -> String) -> String {
        let count = 5 + self.below(50);
        (1..=count).map(|number| line(self, number)).collect::<Vec<_>>().join("\n")
    }

    fn code(&mut self) -> String {
        let indent = "  ".repeat(self.below(4));
        match self.below(6) {
            0 => format!("{indent}}}"),
            1 | 2 => format!("{indent}// {}", self.prose(9)),
            _ => format!(
                "{indent}const {} = {}.{}({});",
                self.name(),
                self.name(),
                self.name(),
                self.below(100)
            ),
        }
    }

    fn log(&mut self) -> String {
        format!("{:05} INFO {} id={:08x}", self.below(100_000), self.prose(7), self.below(1 << 31))
    }

    fn name(&mut self) -> String {
        let rank = self.zipf();
        self.names[rank].clone()
    }

    fn coin(&mut self, language: Language) -> String {
        let syllable = |_| match language {
            Language::English => {
                [b"bcdfghlmnprstw"[self.below(14)] as char, b"aeiou"[self.below(5)] as char]
            }
            Language::Japanese => {
                let at = |code: usize| char::from_u32(code as u32).expect("no surrogate");
                [at(0x4e00 + self.below(1_500) * 13), at(0x3042 + self.below(80))]
            }
        };
        let mut word: Vec<char> = (0..4).flat_map(syllable).collect();
        word.truncate(if language == Language::English {
            2 + self.below(7)
        } else {
            2 + self.below(2)
        });
        word.into_iter().collect()
    }

    fn zipf(&mut self) -> usize {
        4_000f64.powf(self.below(1 << 20) as f64 / f64::from(1 << 20)) as usize - 1
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }
}
