//! A call's JSON arguments in, flat `name: value` pairs with no JSON quoting out.

use super::events::{Event, Events};
use super::json::Json;
use super::{MAX_NESTING, Turn};

/// Each value repeats its whole name, so under a longer one a value is left as JSON.
const MAX_NAME_BYTES: usize = 512;

impl<'a> Events<'a> {
    /// Adds a call. `arguments` is an object, a string of JSON, or a string of free text.
    pub fn call(&mut self, id: &'a str, name: &str, arguments: Json) {
        let turn = self.call_turn(name, arguments);
        self.list.push(Event::Call { id, turn });
    }

    pub fn call_turn(&mut self, name: &str, arguments: Json) -> Turn {
        let mut pairs = Vec::new();
        if arguments.is_string() {
            let text = self.text(arguments);
            match Json::parse(&text) {
                Ok(inner) if inner.is_object() => self.flatten("", inner, 0, &mut pairs),
                _ if text.is_empty() => {}
                _ => pairs.push(("input".to_owned(), text)),
            }
        } else if arguments.is_some() {
            let name = if arguments.is_object() { "" } else { "input" };
            self.flatten(name, arguments, 0, &mut pairs);
        }
        Turn::call(name, pairs)
    }

    fn flatten(&mut self, name: &str, value: Json, depth: usize, out: &mut Vec<(String, String)>) {
        if depth > MAX_NESTING {
            self.too_deep = true;
            return;
        }
        let (object, items) = (value.object(), value.items());
        let is_number = |item: &Json| !item.is_string() && item.integer().is_some();
        let text = if name.len() > MAX_NAME_BYTES || value.is_null() {
            value.raw().to_owned()
        } else if depth == 0 && value.is_object() || !object.fields().is_empty() {
            let dot = if name.is_empty() { "" } else { "." };
            for &(key, value) in object.fields() {
                self.flatten(&format!("{name}{dot}{}", key.str()), value, depth + 1, out);
            }
            return;
        } else if !value.is_list() {
            self.text(value)
        } else if items.iter().all(is_number) {
            format!("[{}]", items.iter().map(|item| item.raw()).collect::<Vec<_>>().join(", "))
        } else if matches!(name, "command" | "cmd") && items.iter().all(|item| item.is_string()) {
            command_line(items.into_iter().map(|item| self.text(item)).collect())
        } else {
            for (index, item) in items.into_iter().enumerate() {
                self.flatten(&format!("{name}[{index}]"), item, depth + 1, out);
            }
            return;
        };
        out.push((name.to_owned(), text));
    }
}

/// The line that a person would type to run these words.
pub(crate) fn command_line(words: Vec<String>) -> String {
    if let [shell, flag, script] = &words[..]
        && shell.ends_with("sh")
        && matches!(flag.as_str(), "-c" | "-lc")
    {
        return script.clone();
    }
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=:,@%+".contains(c);
    let quoted =
        words.into_iter().map(|word| match !word.is_empty() && word.chars().all(is_plain) {
            true => word,
            false => format!("'{}'", word.replace('\'', r"'\''")),
        });
    quoted.collect::<Vec<_>>().join(" ")
}
