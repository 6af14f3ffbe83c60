//! A message's content in, events out. The providers and clients spell their blocks differently
//! but never in conflict, so one reader serves them all.

use super::attachment::Media;
use super::events::{Event, Events};
use super::json::{Json, Object};
use super::{MAX_NESTING, Role};

/// One block of content.
pub(super) enum Part<'a> {
    Text(String),
    Media(Media<'a>),
    Reasoning,
    Call { id: &'a str, name: Json<'a>, arguments: Json<'a> },
    Result { id: &'a str, content: Json<'a>, failed: Option<bool> },
}

impl<'a> Events<'a> {
    /// The blocks of a string, of one block or of a list of either.
    pub fn parts(&mut self, content: Json<'a>) -> Vec<Part<'a>> {
        if let Some(blocks) = content.objects()
            && blocks.iter().all(is_block)
        {
            return blocks.iter().filter_map(|block| self.block(block)).collect();
        }
        let items = if content.is_list() { content.items() } else { vec![content] };
        let part = |item: Json<'a>| match item.object() {
            block if is_block(&block) => self.block(&block),
            _ => item.is_some().then(|| Part::Text(self.text(item))),
        };
        items.into_iter().filter_map(part).collect()
    }

    pub fn block(&mut self, block: &Object<'a>) -> Option<Part<'a>> {
        let kind = block.kind();
        Some(match kind {
            "" => return self.gemini_part(block),
            "text" | "input_text" | "output_text" | "refusal" => {
                Part::Text(self.text(block.get("text").or(block.get("refusal"))))
            }
            "thinking" | "redacted_thinking" | "redactedThinking" | "reasoning" => Part::Reasoning,
            "tool_use" | "server_tool_use" | "mcp_tool_use" | "toolCall" => Part::Call {
                id: block.word("id"),
                name: block.get("name"),
                arguments: block.get("input").or(block.get("arguments")),
            },
            _ if kind.ends_with("tool_result") => Part::Result {
                id: block.word("tool_use_id"),
                content: block.get("content"),
                failed: Some(is_failure(block)),
            },
            "document" if block.get("source").get("type").word() == "text" => {
                Part::Text(self.text(block.get("source").get("data")))
            }
            "image"
            | "image_url"
            | "input_image"
            | "document"
            | "file"
            | "input_file"
            | "audio"
            | "input_audio"
            | "computer_screenshot"
            | "container_upload" => Part::Media(Media::new(block)),
            _ => {
                // What a provider's own tools return: a few readable fields beside sealed ones.
                let keys = ["tool_name", "title", "url", "text", "stdout", "stderr", "error_code"];
                let fields = keys.iter().map(|key| block.get(key)).filter(|field| field.is_some());
                let lines: Vec<_> = fields.map(|field| self.text(field)).collect();
                if !matches!(kind, "tool_reference" | "web_search_result") {
                    self.unknown(kind);
                }
                let is_output =
                    !lines.is_empty() && !kind.contains("think") && !kind.contains("reason");
                return is_output.then(|| Part::Text(lines.join("\n")));
            }
        })
    }

    /// Gemini's parts have no `type`: the key says what they are.
    fn gemini_part(&mut self, part: &Object<'a>) -> Option<Part<'a>> {
        let id = |function: &Object<'a>| function.get("id").or(function.get("name")).word();
        let call = part.get("functionCall").or(part.get("function_call"));
        let response = part.get("functionResponse").or(part.get("function_response"));
        Some(if part.get("thought").is_true() {
            Part::Reasoning
        } else if call.is_some() {
            let call = call.object();
            Part::Call { id: id(&call), name: call.get("name"), arguments: call.get("args") }
        } else if response.is_some() {
            let response = response.object();
            let (content, failed) = gemini_response(response.get("response"));
            Part::Result { id: id(&response), content, failed }
        } else if part.get("text").is_some() {
            Part::Text(self.text(part.get("text")))
        } else if let code = part.get("executableCode").or(part.get("codeExecutionResult")).object()
            && !code.fields().is_empty()
        {
            Part::Text(self.text(code.get("code").or(code.get("output"))))
        } else if part.fields().len() == 1 && part.has("thoughtSignature") {
            return None;
        } else {
            Part::Media(Media::new(part))
        })
    }

    /// Adds a message that is not the user's: adjacent text as one turn, and its calls in place.
    pub fn message(&mut self, role: Role, content: Json<'a>) {
        let mut text = String::new();
        for part in self.parts(content) {
            match part {
                Part::Text(more) => append(&mut text, more),
                Part::Media(media) => append(&mut text, self.placeholder(media)),
                other => {
                    self.say(role, std::mem::take(&mut text));
                    self.add_part(other);
                }
            }
        }
        self.say(role, text);
    }

    /// Adds a part that is neither text nor a file.
    pub fn add_part(&mut self, part: Part<'a>) {
        match part {
            Part::Call { id, name, arguments } => self.call(id, &name.str(), arguments),
            Part::Result { id, content, failed } => {
                let text = self.output(content);
                self.result(id, text, failed);
            }
            Part::Reasoning => self.list.push(Event::Reasoning),
            Part::Text(_) | Part::Media(_) => {}
        }
    }

    /// All the text of some content, with a placeholder for each file.
    pub fn output(&mut self, content: Json<'a>) -> String {
        self.nested_output(content, 0)
    }

    fn nested_output(&mut self, content: Json<'a>, depth: usize) -> String {
        let mut text = String::new();
        self.too_deep |= depth > MAX_NESTING;
        if content.is_string() || self.too_deep {
            return self.text(content);
        }
        for part in self.parts(content) {
            match part {
                Part::Text(more) => append(&mut text, more),
                Part::Media(media) => append(&mut text, self.placeholder(media)),
                Part::Result { content, .. } | Part::Call { arguments: content, .. } => {
                    append(&mut text, self.nested_output(content, depth + 1));
                }
                Part::Reasoning => self.add_part(part),
            }
        }
        text
    }
}

/// Whether an object is a block of content rather than data that a tool returned.
fn is_block(object: &Object) -> bool {
    const GEMINI_KEYS: [&str; 13] = [
        "text",
        "thought",
        "thoughtSignature",
        "functionCall",
        "function_call",
        "functionResponse",
        "function_response",
        "inlineData",
        "inline_data",
        "fileData",
        "file_data",
        "executableCode",
        "codeExecutionResult",
    ];
    !object.kind().is_empty() || GEMINI_KEYS.iter().any(|key| object.has(key))
}

fn is_failure(result: &Object) -> bool {
    let content = result.get("content").object();
    result.get("is_error").is_true()
        || content.kind().ends_with("_error")
        || content.get("return_code").integer().is_some_and(|code| code != 0)
}

/// The text of a Gemini function response, and whether it is an error.
pub(super) fn gemini_response(response: Json) -> (Json, Option<bool>) {
    let object = response.object();
    let failed = object.get("error").is_some() && object.get("error").raw() != "false";
    let content = match object.fields() {
        [(_, only)] if only.is_string() => *only,
        _ => response,
    };
    (content, failed.then_some(true))
}

/// Adds a block of text on a line of its own. The first block is moved, never copied.
pub(super) fn append(text: &mut String, more: String) {
    if text.is_empty() {
        *text = more;
    } else if !more.is_empty() {
        text.push('\n');
        text.push_str(&more);
    }
}
