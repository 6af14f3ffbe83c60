//! Small Claude Code sessions, built turn by turn.

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Chat {
    id: String,
    records: Vec<Value>,
}

impl Chat {
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), records: Vec::new() }
    }

    /// A user message: a string, or a list of blocks.
    pub fn user(self, content: impl Into<Value>) -> Self {
        self.push("user", json!({"role": "user", "content": content.into()}))
    }

    pub fn reply(self, text: &str) -> Self {
        self.assistant(json!({"type": "text", "text": text}))
    }

    /// A shell call and its result: two turns.
    pub fn shell(self, command: &str, output: &str) -> Self {
        let id = format!("call-{}", self.records.len());
        self.assistant(
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}),
        )
        .user(json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))
    }

    /// Shell calls with about 2,000 characters of output each, none of which repeats.
    pub fn work(self, calls: usize) -> Self {
        (0..calls).fold(self, |chat, _| {
            let seed = format!("{}-{}", chat.id, chat.records.len());
            chat.shell(&format!("cat logs/{seed}.log"), &filler(&seed, 2_000))
        })
    }

    pub fn jsonl(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    pub fn assistant(self, block: Value) -> Self {
        let id = format!("msg-{}", self.records.len());
        self.push(
            "assistant",
            json!({"id": id, "role": "assistant", "model": "claude-fable-5-2", "content": [block]}),
        )
    }

    fn push(mut self, kind: &str, message: Value) -> Self {
        let uuid = |index: usize| format!("{}-{index}", self.id);
        let parent = self.records.len().checked_sub(1).map(uuid);
        let uuid = uuid(self.records.len());
        self.records.push(json!({"type": kind, "uuid": uuid, "parentUuid": parent, "sessionId": self.id, "message": message}));
        self
    }
}

/// Lines of made-up words, the same for the same seed.
pub fn filler(seed: &str, chars: usize) -> String {
    let mut random = vec![0; chars];
    blake3::Hasher::new().update(seed.as_bytes()).finalize_xof().fill(&mut random);
    let letter = |(at, byte): (usize, u8)| match at {
        at if at % 66 == 65 => '\n',
        at if at % 6 == 5 => ' ',
        _ => (b'a' + byte % 26) as char,
    };
    random.into_iter().enumerate().map(letter).collect()
}
