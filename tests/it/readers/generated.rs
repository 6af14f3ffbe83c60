//! Sessions made up from a seed, with rewinds, compactions and the faults of real files. The maker
//! knows which prompts and calls stand, and the reader must find exactly those.

use fastrand::Rng;
use serde_json::{Value, json};
use snapctx::{LossKind, Role};

use super::others::{rollout, said};
use super::{call, lines, read, result};

const SESSIONS: u64 = 400;

#[derive(Clone, Copy, PartialEq)]
enum Client {
    Claude,
    Pi,
    Codex,
    Gemini,
}

/// A prompt that can still be taken back.
struct Mark {
    id: String,
    parent: Option<String>,
    /// How many prompts and calls stood before it.
    standing: usize,
}

struct Session {
    client: Client,
    rng: Rng,
    records: Vec<Value>,
    leaf: Option<String>,
    standing: Vec<String>,
    marks: Vec<Mark>,
    rewound: usize,
}

impl Session {
    fn fresh(&self, kind: &str) -> String {
        format!("{kind}{}", self.records.len())
    }

    /// Writes a record after the leaf, sometimes twice, and returns its id.
    fn write(&mut self, mut record: Value) -> String {
        let id = self.fresh("r");
        record["timestamp"] = json!(id);
        match self.client {
            Client::Claude => {
                (record["uuid"], record["parentUuid"]) = (json!(id), json!(self.leaf))
            }
            Client::Pi => (record["id"], record["parentId"]) = (json!(id), json!(self.leaf)),
            Client::Gemini => record["id"] = json!(id),
            Client::Codex => {}
        }
        let is_twice = self.client != Client::Codex && self.rng.u8(..10) == 0;
        self.records.extend(vec![record; 1 + usize::from(is_twice)]);
        self.leaf = Some(id.clone());
        id
    }

    fn prompt(&mut self) {
        let (words, parent) = (self.fresh("prompt"), self.leaf.clone());
        let id = self.write(match self.client {
            Client::Claude => json!({"type": "user", "message": {"content": words}}),
            Client::Pi => json!({"type": "message", "message": said("user", &words)}),
            Client::Codex => rollout("response_item", said("user", &words)),
            Client::Gemini => json!({"type": "user", "content": words}),
        });
        self.marks.push(Mark { id, parent, standing: self.standing.len() });
        self.standing.push(words);
        self.work();
    }

    fn work(&mut self) {
        let name = self.fresh("call");
        self.write(match self.client {
            Client::Claude => json!({"type": "assistant", "message": {"content": [call("t", &name, json!({}))]}}),
            Client::Pi => json!({"type": "message", "message": {"role": "assistant", "content": [{"type": "toolCall", "name": name}]}}),
            Client::Codex => rollout("response_item", json!({"type": "function_call", "name": name})),
            Client::Gemini => json!({"type": "gemini", "toolCalls": [{"id": "t", "name": name}]}),
        });
        self.standing.push(name);
        if self.client == Client::Claude {
            self.write(json!({"type": "user", "message": {"content": [result("t", "ok", false)]}}));
        }
    }

    fn rewind(&mut self) {
        let gone = self.marks.split_off(self.rng.usize(..self.marks.len()));
        let undone = self.standing.split_off(gone[0].standing);
        self.rewound += undone.iter().filter(|it| it.starts_with("prompt")).count();
        self.leaf.clone_from(&gone[0].parent);
        self.records.extend(match self.client {
            Client::Codex => Some(rollout(
                "event_msg",
                json!({"type": "thread_rolled_back", "num_turns": gone.len()}),
            )),
            Client::Gemini => Some(json!({"$rewindTo": gone[0].id})),
            _ => None,
        });
        self.prompt();
    }

    fn compact(&mut self) {
        match self.client {
            Client::Claude => {
                // The boundary may name any earlier record, or one that is not there.
                let stale = format!("r{}", self.rng.usize(..2 * self.records.len()));
                self.leaf = None;
                self.write(json!({"type": "system", "subtype": "compact_boundary", "logicalParentUuid": stale}));
                self.write(json!({"type": "user", "isCompactSummary": true, "message": {"content": "recap"}}));
            }
            Client::Pi => _ = self.write(json!({"type": "compaction", "summary": "recap"})),
            Client::Codex => _ = self.write(rollout("compacted", json!({"message": "recap"}))),
            Client::Gemini => {
                let id = self.write(
                    json!({"type": "user", "content": "<state_snapshot>a</state_snapshot>"}),
                );
                let old: Vec<_> = self.marks.iter().map(|mark| &mark.id).collect();
                self.records.push(json!({"$patch": {"removeIds": old, "orderIds": [id]}}));
            }
        }
        self.marks.clear();
    }

    /// What Claude Code's files have been seen to hold.
    fn fault(&mut self) {
        match self.rng.u8(..5) {
            0 => {
                let words = self.fresh("prompt");
                self.records.push(
                    json!({"type": "queue-operation", "operation": "enqueue", "content": words}),
                );
                self.records.push(json!({"type": "queue-operation", "operation": "remove"}));
                self.standing.push(words);
            }
            1 => {
                let (name, time) = (self.fresh("call"), self.fresh("t"));
                let content = [call("t", &name, json!({}))];
                self.records.push(json!({"type": "assistant", "parentUuid": self.leaf, "timestamp": time, "message": {"content": content}}));
                self.standing.push(name);
            }
            2 => self.leaf = Some(self.fresh("gone")),
            3 => {
                self.leaf = None;
                self.write(json!({"type": "progress"}));
                self.marks.clear();
            }
            _ => {
                let has_id = self.records.iter().filter(|record| record["uuid"].is_string());
                let replay: Vec<_> = has_id.take(self.rng.usize(1..20)).cloned().collect();
                self.records.extend(replay);
                self.compact();
            }
        }
        self.work();
    }
}

#[test]
fn exactly_the_prompts_and_calls_that_stand_are_turns() {
    for client in [Client::Claude, Client::Pi, Client::Codex, Client::Gemini] {
        let mut rewinds = 0;
        for seed in 0..SESSIONS {
            let (rng, records, standing, marks) =
                (Rng::with_seed(seed), Vec::new(), Vec::new(), Vec::new());
            let mut session =
                Session { client, rng, records, leaf: None, standing, marks, rewound: 0 };
            session.write(match client {
                Client::Claude => json!({"type": "progress"}),
                Client::Pi => json!({"type": "session"}),
                Client::Codex => rollout("session_meta", json!({})),
                Client::Gemini => json!({"sessionId": "s", "projectHash": "h"}),
            });
            session.prompt();
            for _ in 0..session.rng.u8(..30) {
                match session.rng.u8(..10) {
                    0 | 1 if !session.marks.is_empty() => session.rewind(),
                    2 => session.compact(),
                    3..6 if client == Client::Claude => session.fault(),
                    6 => session.work(),
                    _ => session.prompt(),
                }
            }
            let file = lines(&session.records);
            let transcript = read(&file);
            let found = transcript.turns.iter().filter_map(|turn| match turn.role {
                Role::User => Some(turn.text.as_str()),
                Role::Call => Some(turn.tool_name()),
                _ => None,
            });
            assert_eq!(found.collect::<Vec<_>>(), session.standing, "seed {seed}:\n{file}");
            let counted = transcript.losses.count(LossKind::Rewound);
            assert_eq!(counted, session.rewound as u64, "seed {seed}:\n{file}");
            rewinds += counted;
        }
        assert!(rewinds > SESSIONS);
    }
}
