//! Code mode: the model runs a script, and the script calls the tools. Those calls become turns of
//! their own, and the script's result does not repeat their output.

use foldhash::{HashMap, HashSet};

use crate::transcript::arguments::command_line;
use crate::transcript::content::{ContentPart, append};
use crate::transcript::events::{Event, Events};
use crate::transcript::json::{Json, Object};
use crate::transcript::outcome::SCRIPT_TOOLS;
use crate::turn::Turn;

/// How many of a script's calls its first parts of output are compared with, which keeps time linear.
const COMPARED: usize = 32;
/// Shorter output is left where it stands among a script's other text.
const WORTH_REPLACING: usize = 80;
const HEADER_END: &str = "\nOutput:\n";
const SHOWN_ABOVE: &str = "[the call's output, as above]";
/// All that `exec_command` returns to a script.
const RUN_KEYS: [&str; 6] =
    ["output", "exit_code", "session_id", "chunk_id", "wall_time_seconds", "original_token_count"];

/// The record that Codex writes when any tool has finished, in its recent or its older form.
pub(super) struct ScriptStep<'a> {
    tool: ScriptTool,
    fields: Object<'a>,
}

enum ScriptTool {
    Shell,
    Patch,
    Mcp,
}

impl<'a> ScriptStep<'a> {
    pub fn new(fields: Object<'a>) -> Option<Self> {
        let tool = match fields.kind() {
            "CommandExecution" | "exec_command_end" => ScriptTool::Shell,
            "FileChange" | "patch_apply_end" => ScriptTool::Patch,
            "McpToolCall" | "mcp_tool_call_end" => ScriptTool::Mcp,
            _ => return None,
        };
        (fields.word("source") != "user_shell").then_some(Self { tool, fields })
    }

    fn id(&self) -> &'a str {
        self.fields.get("call_id").or(self.fields.get("id")).word()
    }

    fn failed(&self) -> bool {
        let (fields, result) = (&self.fields, self.fields.get("result").object());
        matches!(fields.word("status"), "failed" | "declined")
            || fields.get("exit_code").integer().is_some_and(|code| code != 0)
            || fields.get("success").raw() == "false"
            || result.has("Err")
            || result.get("Ok").get("isError").is_true()
    }

    /// The call and its output.
    fn read(&self, out: &mut Events<'a>) -> (Turn, String) {
        let fields = &self.fields;
        let mut output = out.text(fields.get("aggregated_output"));
        if output.is_empty() {
            output = out.text(fields.get("stdout"));
            append(&mut output, out.text(fields.get("stderr")));
        }
        let call = match self.tool {
            ScriptTool::Shell => {
                let words = fields.get("command").items().into_iter().map(|word| out.text(word));
                shell_call(&command_line(words.collect()))
            }
            ScriptTool::Patch => {
                Turn::call("apply_patch", [("input", outline(fields.get("changes")))])
            }
            ScriptTool::Mcp => {
                let older = fields.get("invocation").object();
                let field = |key| fields.get(key).or(older.get(key));
                let result = fields.get("result").get("Ok").or(fields.get("result")).object();
                let error = fields.get("error").get("message").or(result.get("Err"));
                output = out.output(error.or(result.get("content")));
                let name = format!("mcp__{}__{}", field("server").str(), field("tool").str());
                out.call_turn(&name, field("arguments"))
            }
        };
        (call, output)
    }
}

fn shell_call(line: &str) -> Turn {
    Turn::call("exec_command", [("cmd", line)])
}

/// A patch with its files alone, since the script holds its lines.
fn outline(changes: Json) -> String {
    let mut patch = String::from("*** Begin Patch\n");
    for (path, change) in changes.object().fields() {
        let change = change.object();
        let verb = match change.kind() {
            "add" => "Add",
            "delete" => "Delete",
            _ => "Update",
        };
        patch += &format!("*** {verb} File: {}\n", path.str());
        if change.get("move_path").is_string() {
            patch += &format!("*** Move to: {}\n", change.get("move_path").str());
        }
    }
    patch + "*** End Patch"
}

fn with_status(code: Option<i64>, output: &str) -> String {
    match code {
        Some(code) if code != 0 => format!("Exit code: {code}\n{output}"),
        _ => output.to_owned(),
    }
}

#[derive(Default)]
pub(super) struct Scripts<'a> {
    /// The calls that the model made itself, whose steps only repeat them.
    direct: HashSet<&'a str>,
    /// Those of them that Codex marked as failed.
    failed: HashSet<&'a str>,
    /// The source of each script that has no result yet.
    running: HashMap<&'a str, String>,
    /// The exit status and output of the steps since the last script's result.
    shown: Vec<(Option<i64>, String)>,
    /// What scripts have printed so far of each command that was still running.
    printed: HashMap<i64, String>,
}

impl<'a> Scripts<'a> {
    pub fn note_call(&mut self, id: &'a str, call: &Turn) {
        self.direct.insert(id);
        if SCRIPT_TOOLS.contains(&call.tool_name()) {
            self.running.insert(id, call.arg(&["input"]).unwrap_or_default().to_owned());
        }
    }

    pub fn has_failed(&mut self, id: &str) -> bool {
        self.failed.remove(id)
    }

    pub fn step(&mut self, step: &ScriptStep<'a>, out: &mut Events<'a>) {
        let id = step.id();
        if self.direct.contains(id) && !self.running.contains_key(id) {
            // A command's result has its own status, and may be from before it ended.
            self.failed
                .extend((!matches!(step.tool, ScriptTool::Shell) && step.failed()).then_some(id));
        } else if !self.running.is_empty() || id.starts_with("exec-") {
            let (call, output) = step.read(out);
            let code = step.fields.get("exit_code").integer();
            let process = step.fields.get("process_id").integer();
            let printed = process.and_then(|id| self.printed.remove(&id)).unwrap_or_default();
            let text = with_status(code, output.strip_prefix(&printed).unwrap_or(&output));
            out.list.push(Event::Step { call, text, failed: step.failed() });
            if self.shown.len() < COMPARED {
                self.shown.push((code, output));
            }
        }
    }

    /// Adds the result of a script. `false` if that is not what this is.
    pub fn result(&mut self, id: &'a str, output: Json<'a>, out: &mut Events<'a>) -> bool {
        let Some(source) = self.running.remove(id) else { return false };
        if !output.first().get("text").or(output).word().starts_with("Script ") {
            self.shown.clear();
            return false;
        }
        let parts = out.parts(output).into_iter().map(|part| match part {
            ContentPart::Text(text) | ContentPart::Quoted(text) => text,
            ContentPart::Media(media) => out.placeholder(media),
            _ => String::new(),
        });
        let mut parts: Vec<String> = parts.collect();
        if let [only] = &mut parts[..]
            && let Some(at) = only.find(HEADER_END)
        {
            let printed = only.split_off(at + HEADER_END.len());
            parts.push(printed);
        }
        let mut failed = parts.first().is_some_and(|header| header.starts_with("Script failed"));
        let runs: Vec<_> = parts.iter().map(|text| run(text)).collect();
        let lines = command_lines(&source).filter(|it| it.len() == runs.iter().flatten().count());
        let mut lines = lines.into_iter().flatten();
        let mut text = String::new();
        for (at, (part, run)) in parts.iter().zip(runs).enumerate() {
            if at > 2 * COMPARED {
                self.shown.clear();
            }
            let Some(run) = run else {
                let is_header = text.is_empty();
                append(
                    &mut text,
                    self.without_shown(if is_header { part.trim_end() } else { part }),
                );
                continue;
            };
            let (code, output) = (run.get("exit_code").integer(), run.get("output").str());
            let line = lines.next();
            if self.shown.iter().any(|it| it.0 == code && is_echo(&output, &it.1)) {
                continue;
            }
            match (line, code, run.get("session_id").integer()) {
                // Older releases record no step for a command.
                (Some(line), Some(status), _) => out.list.push(Event::Step {
                    call: shell_call(&line),
                    text: with_status(code, &output),
                    failed: status != 0,
                }),
                (_, None, Some(process)) => {
                    *self.printed.entry(process).or_default() += &output;
                    append(
                        &mut text,
                        format!("Process running with session ID {process}\n{output}"),
                    );
                }
                _ => {
                    failed |= code.is_some_and(|code| code != 0);
                    append(&mut text, with_status(code, &output));
                }
            }
        }
        self.shown.clear();
        out.result(id, text, Some(failed));
        true
    }

    fn without_shown(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for output in self.shown.iter().map(|(_, output)| output.trim()) {
            if text.trim() == output {
                return String::new();
            } else if (WORTH_REPLACING..=text.len()).contains(&output.len()) {
                let quoted = serde_json::Value::from(output).to_string();
                text = text.replace(output, SHOWN_ABOVE);
                text = text.replace(&quoted[1..quoted.len() - 1], SHOWN_ABOVE);
            }
        }
        text
    }
}

/// What `exec_command` returned, if a script printed just that.
fn run(text: &str) -> Option<Object<'_>> {
    let run = text.starts_with('{').then(|| Json::parse(text).ok())??.object();
    let is_run = run.fields().iter().all(|(key, _)| RUN_KEYS.contains(&key.word()));
    (is_run && run.get("output").is_string() && run.fields().len() > 1).then_some(run)
}

/// Whether a script's copy of a command's output, which Codex may have cut, adds nothing to it.
fn is_echo(copy: &str, output: &str) -> bool {
    output.contains(copy)
        || copy.contains(" truncated") && copy.lines().last() == output.lines().last()
}

/// The command of each `exec_command` in a script, if all are plain literals.
fn command_lines(source: &str) -> Option<Vec<String>> {
    let literal = |call: &str| {
        let (_, value) = call.split_once("cmd")?;
        let value =
            value.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')?.trim_start();
        let (line, rest) = match value.chars().next()? {
            '"' => {
                let mut strings = serde_json::Deserializer::from_str(value).into_iter::<String>();
                (strings.next()?.ok()?, &value[strings.byte_offset()..])
            }
            quote @ ('\'' | '`') => {
                let (line, rest) = value[1..].split_once(quote)?;
                (!line.contains('\\') && !line.contains("${")).then(|| (line.to_owned(), rest))?
            }
            _ => return None,
        };
        rest.trim_start().starts_with([',', '}']).then_some(line)
    };
    source.split("exec_command(").skip(1).map(literal).collect()
}
