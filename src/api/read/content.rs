//! A message's content in, its parts out. The APIs spell their blocks differently but never in
//! conflict, and clients mix the spellings, so each block is offered to every API.

use crate::api::{anthropic, chat, gemini, responses};
use crate::transcript::MAX_NESTING;
use crate::transcript::attachment::Media;
use crate::transcript::content::{ContentPart, append};
use crate::transcript::events::Events;
use crate::transcript::json::{Json, Object};
use crate::turn::Role;

/// A block that holds or names a file, in any API's spelling.
pub(crate) fn media<'a>(block: &Object<'a>) -> Media<'a> {
    let holders = [anthropic::read::HOLDERS, gemini::read::HOLDERS, chat::read::HOLDERS];
    let inner = holders.iter().fold(Json::default(), |found, keys| found.or(block.any_of(keys)));
    Media::new(block, &inner.object())
}

fn is_media(kind: &str) -> bool {
    let kinds = [anthropic::read::MEDIA, chat::read::MEDIA, responses::read::MEDIA];
    kinds.iter().any(|kinds| kinds.contains(&kind))
}

fn is_text(kind: &str) -> bool {
    kind == "text" || responses::read::TEXT.contains(&kind)
}

impl<'a> Events<'a> {
    /// Adds a message that the record gives to the user.
    pub fn prompt(&mut self, content: Json<'a>) {
        let parts = self.parts(content);
        self.prompt_parts(parts, Role::User);
    }

    /// Adds a user message that the record marks as the client's.
    pub fn injected(&mut self, content: Json<'a>) {
        let parts = self.parts(content);
        self.prompt_parts(parts, Role::Context);
    }

    /// Adds a message that is not the user's.
    pub fn message(&mut self, role: Role, content: Json<'a>) {
        let parts = self.parts(content);
        self.message_parts(role, parts);
    }

    /// The blocks of a string, of one block or of a list of either.
    pub fn parts(&mut self, content: Json<'a>) -> Vec<ContentPart<'a>> {
        if let Some(blocks) = content.objects()
            && blocks.iter().all(is_block)
        {
            let parts = blocks.iter().filter_map(|block| self.block(block, 0)).collect();
            let has_results = blocks.iter().any(gemini::read::is_result);
            return if has_results { self.with_files_in_results(parts) } else { parts };
        }
        let items = if content.is_list() { content.items() } else { vec![content] };
        let part = |item: Json<'a>| match item.object() {
            block if is_block(&block) => self.block(&block, 0),
            _ => item.is_some().then(|| ContentPart::Text(self.text(item))),
        };
        items.into_iter().filter_map(part).collect()
    }

    /// Gemini's older models take no file in a function's response, so clients put it right after.
    fn with_files_in_results(&mut self, parts: Vec<ContentPart<'a>>) -> Vec<ContentPart<'a>> {
        let mut joined = Vec::new();
        for part in parts {
            match (joined.last_mut(), part) {
                (Some(ContentPart::Result { text, .. }), ContentPart::Media(file)) => {
                    append(text, self.placeholder(file))
                }
                (_, part) => joined.push(part),
            }
        }
        joined
    }

    fn block(&mut self, block: &Object<'a>, depth: usize) -> Option<ContentPart<'a>> {
        let kind = block.kind();
        let result = if kind.is_empty() {
            gemini::read::result(block)
        } else {
            anthropic::read::result(block)
        };
        if let Some((id, content, failed)) = result {
            let mut text = self.nested_output(content, depth);
            for file in gemini::read::files(block) {
                append(&mut text, self.placeholder(media(&file)));
            }
            return Some(ContentPart::Result { id, text, failed });
        }
        let known = match kind {
            "" if gemini::read::is_only_signature(block) => return None,
            "" => gemini::read::block(block, self),
            _ if is_text(kind) => Some(ContentPart::Text(self.text(block.get("text")))),
            _ => anthropic::read::block(block, self)
                .or_else(|| chat::read::block(block, self))
                .or_else(|| responses::read::block(block, self)),
        };
        let part = known.or_else(|| {
            (kind.is_empty() || is_media(kind)).then(|| ContentPart::Media(media(block)))
        });
        if part.is_none() {
            self.unknown(kind);
        }
        part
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
            let Some(part) = self.block(block, depth + 1) else { continue };
            match part {
                ContentPart::Text(more)
                | ContentPart::Quoted(more)
                | ContentPart::Result { text: more, .. } => {
                    append(&mut text, more);
                }
                ContentPart::Media(media) => append(&mut text, self.placeholder(media)),
                ContentPart::Call { arguments, .. } => {
                    append(&mut text, self.nested_output(arguments, depth + 1))
                }
                ContentPart::Reasoning => self.add_part(part),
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
        kind if is_text(kind) => block.has("text"),
        kind if is_media(kind) => FILE_KEYS.iter().any(|key| block.has(key)),
        _ => anthropic::read::is_output(block) || responses::read::is_output(block),
    }
}

/// Whether an object in a message is a block.
fn is_block(object: &Object) -> bool {
    !object.kind().is_empty() || gemini::read::is_block(object)
}
