//! The blocks of a message, whichever API or client spelled them, in; events out.

use super::Role;
use super::attachment::Media;
use super::events::{Event, Events};
use super::json::Json;

/// One block of content.
pub(crate) enum ContentPart<'a> {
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
        text: String,
        failed: Option<bool>,
    },
}

impl<'a> Events<'a> {
    /// Adds a message that is not the user's: adjacent text as one turn, and its calls in place.
    pub fn message_parts(&mut self, role: Role, parts: Vec<ContentPart<'a>>) {
        let mut text = String::new();
        for part in parts {
            match part {
                ContentPart::Text(more) => append(&mut text, more),
                ContentPart::Media(media) => append(&mut text, self.placeholder(media)),
                other => {
                    self.say(role, std::mem::take(&mut text));
                    self.add_part(other);
                }
            }
        }
        self.say(role, text);
    }

    /// Adds a part that is neither text nor a file.
    pub fn add_part(&mut self, part: ContentPart<'a>) {
        match part {
            ContentPart::Call { id, name, arguments } => self.call(id, &name.str(), arguments),
            ContentPart::Result { id, text, failed } => self.result(id, text, failed),
            ContentPart::Reasoning => self.list.push(Event::Reasoning),
            ContentPart::Quoted(text) => self.say(Role::Context, text),
            ContentPart::Text(_) | ContentPart::Media(_) => {}
        }
    }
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
