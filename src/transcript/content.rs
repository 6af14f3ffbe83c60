//! A message's content in, events out. The providers and clients spell their blocks differently
//! but never in conflict, so one reader serves them all.

use super::attachment::Media;
use super::events::{Event, Events};
use super::json::{Json, Object};
use super::{MAX_NESTING, Role};

/// The kinds of block that hold or name a file.
const MEDIA: [&str; 10] = [
    "image",
    "image_url",
    "input_image",
    "document",
    "file",
    "input_file",
    "audio",
    "input_audio",
    "computer_screenshot",
    "container_upload",
];

/// One block of content.
pub(crate) enum Part<'a> {
    Text(String),
    /// A document or a search result, which is nobody's words.
    Quoted(String),
    Media(Media<'a>),
    Reasoning,
    Call {
        id: &'a str,
        name: Json<'a>,
        arguments: Json<'a>,
    },
    Result {
        id: &'a str,
        content: Json<'a>,
        failed: Option<bool>,
    },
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

    fn block(&mut self, block: &Object<'a>) -> Option<Part<'a>> {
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
            "document" if matches!(block.get("source").get("type").word(), "text" | "content") => {
                let source = block.get("source").object();
                self.quoted(block, source.get("data").or(source.get("content")))
            }
            "search_result" => self.quoted(block, block.get("content")),
            "logs" => Part::Text(self.text(block.get("logs"))),
            _ if MEDIA.contains(&kind) => Part::Media(Media::new(block)),
            "compaction" => Part::Text(self.text(block.get("content"))),
            "tool_reference" => Part::Text(self.text(block.get("tool_name"))),
            "web_search_result" => {
                Part::Text(format!("{} {}", block.get("title").str(), block.get("url").str()))
            }
            _ => {
                self.unknown(kind);
                return None;
            }
        })
    }

    /// A document's text under its title and source.
    fn quoted(&mut self, block: &Object<'a>, content: Json<'a>) -> Part<'a> {
        let mut text = block.get("title").str().into_owned();
        append(&mut text, block.get("source").str().into_owned());
        for part in if content.is_list() { content.items() } else { vec![content] } {
            let part = match part.object() {
                inner if MEDIA.contains(&inner.kind()) => self.placeholder(Media::new(&inner)),
                inner => self.text(inner.get("text").or(part)),
            };
            append(&mut text, part);
        }
        Part::Quoted(text)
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
            Part::Quoted(text) => self.say(Role::Context, text),
            Part::Text(_) | Part::Media(_) => {}
        }
    }

    /// All the text of some content, with a placeholder for each file.
    pub fn output(&mut self, content: Json<'a>) -> String {
        self.nested_output(content, 0)
    }

    fn nested_output(&mut self, content: Json<'a>, depth: usize) -> String {
        self.too_deep |= depth > MAX_NESTING;
        let blocks = content.objects().unwrap_or_else(|| vec![content.object()]);
        // Anything but blocks is a string, or data that the tool returned as JSON.
        if self.too_deep || !(blocks.is_empty() || blocks.iter().any(is_output_block)) {
            return self.text(content);
        }
        let mut text = String::new();
        for block in &blocks {
            let Some(part) = self.block(block) else { continue };
            match part {
                Part::Text(more) | Part::Quoted(more) => append(&mut text, more),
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

/// Whether an object in a result is a block. Data can have a `type` or a `text` of its own.
fn is_output_block(block: &Object) -> bool {
    const FILE_KEYS: [&str; 5] = ["source", "data", "image_url", "file_data", "file_id"];
    match block.kind() {
        "" => is_block(block) && block.fields().len() == 1,
        "text" | "input_text" | "output_text" => block.has("text"),
        "tool_reference" | "web_search_result" => true,
        "search_result" => block.has("content") && block.has("source"),
        "logs" => block.has("logs") && block.fields().len() == 2,
        kind => MEDIA.contains(&kind) && FILE_KEYS.iter().any(|key| block.has(key)),
    }
}

/// Whether an object in a message is a block.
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
fn gemini_response(response: Json) -> (Json, Option<bool>) {
    let object = response.object();
    let failed = object.get("error").is_some() && object.get("error").raw() != "false";
    let content = match object.fields() {
        [(_, only)] if only.is_string() => *only,
        _ => response,
    };
    (content, failed.then_some(true))
}

/// Adds a block of text on a line of its own. The first block is moved, never copied.
pub(crate) fn append(text: &mut String, more: String) {
    if text.is_empty() {
        *text = more;
    } else if !more.is_empty() {
        text.push('\n');
        text.push_str(&more);
    }
}
