//! A message in, the lines that its speaker wrote out.
//!
//! Code fences, quotations and tagged blocks are nobody's own words. Users also paste logs and
//! documents with no markup at all, so their lines are judged by how they look and by what
//! introduces them.

use super::Sentence;
use super::phrase::Phrases;
use super::words::{WordSet, key};
use crate::handoff::verdict::is_verdict_line;
use crate::slice::offset_in;

/// A line ending in a colon that announces a machine's output.
static OUTPUT_FOLLOWS: Phrases = Phrases::new(&[
    "log|logs|output|trace|traceback|stacktrace|stderr|stdout|error|errors|message|warning|dump \
     * $",
    "get|got|getting|see|seeing|prints|printed|shows|returns|gives|throws|with this? $",
]);
/// A line ending in a colon that announces someone else's prose.
static DOCUMENT_FOLLOWS: Phrases = Phrases::new(&[
    "says|said|wrote|writes|reads|replied|sent|posted|paste|pasted|pasting|copied|quote|forwarded",
    "here|this|below|from * email|mail|readme|doc|docs|page|article|comment|thread|ticket|file",
]);
/// A short line that does so with no colon.
static SOMEONE_SENT: Phrases =
    Phrases::new(&["says|said|wrote|replied|sent|posted|forwarded|emailed me|us|with? this $"]);
const SHORT_LINE_BYTES: usize = 60;

/// Tags in which a harness hands over the task itself.
const TASK_TAGS: &[&str] = &["task", "pr_description", "issue", "rules", "constraints", "goal"];
const PROMPTS: &[&str] = &["$ ", "❯", "➜", "% ", "PS ", ">>> "];
const LEVELS: &[&str] = &["ERROR", "WARN", "INFO", "DEBUG", "FATAL", "TRACE", "FAIL", "PANIC"];

/// The lines of a reply outside code and quotations.
pub fn written_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut block: Option<Block> = None;
    text.lines().filter(move |line| {
        let trimmed = line.trim();
        if let Some(open) = &block {
            if open.is_closed_by(trimmed) {
                block = None;
            }
            return false;
        }
        block = Block::opened_by(trimmed);
        let indented = (line.starts_with("    ") || line.starts_with('\t')) && !is_item(trimmed);
        block.is_none() && !indented && !trimmed.starts_with(['>', '|', '<'])
    })
}

/// The lines of a user's message that they typed rather than pasted.
pub fn typed_lines(text: &str) -> Vec<&str> {
    let mut typed: Vec<&str> = Vec::new();
    let mut paste = Paste::No;
    let last_paragraph = text.trim_end().rfind("\n\n").map_or(0, |at| at + 2);
    let offset = |line: &str| offset_in(text, line);
    let mut end = 0;
    for line in written_lines(text) {
        // A fence or a quotation was skipped: that was the paste that had been announced.
        if matches!(paste, Paste::Announced { .. }) && !text[end..offset(line)].trim().is_empty() {
            paste = Paste::No;
        }
        end = offset(line) + line.len();
        let blank = line.trim().is_empty();
        paste = match paste {
            Paste::Announced { document: true } if !blank => Paste::Document,
            Paste::Announced { .. } if !blank => Paste::Output,
            Paste::Output if blank => Paste::No,
            Paste::Document if offset(line) == last_paragraph => Paste::No,
            same => same,
        };
        if blank || paste != Paste::No {
            continue;
        }
        let own = &line[..output_start(line).unwrap_or(line.len())];
        paste = if own.len() < line.len() { Paste::Output } else { announced_by(line) };
        let wrapped = typed
            .last()
            .filter(|last| offset(last) + last.len() + 2 >= offset(line) && is_wrapped(last, own));
        let start = wrapped.map_or(offset(line), |last| offset(last));
        typed.truncate(typed.len() - usize::from(wrapped.is_some()));
        typed.extend(
            Some(&text[start..offset(line) + own.len()]).filter(|own| !own.trim().is_empty()),
        );
    }
    typed
}

/// Whether `next` only continues a sentence that an editor or a terminal broke at its margin.
fn is_wrapped(last: &str, next: &str) -> bool {
    const MARGIN_BYTES: usize = 60;
    static OPENERS: WordSet =
        WordSet::new("never always don dont do no please also only keep make");
    let (width, next) = (last.len() - last.rfind('\n').unwrap_or(0), next.trim_start());
    let first = next.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
    width >= MARGIN_BYTES
        && !last.trim_end().ends_with(['.', '!', '?', ':', '。'])
        && !next.starts_with(|c: char| c.is_uppercase() || c == '#')
        && !OPENERS.has(key(first))
        && !is_item(next)
        && !is_verdict_line(last)
}

/// Whether a line is an item of a list.
pub fn is_item(line: &str) -> bool {
    item_text(line).len() < line.trim().len()
}

/// A line without its bullet or number.
pub fn item_text(line: &str) -> &str {
    let line = line.trim();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] =
        if unnumbered.len() < line.len() { &['.', ')'] } else { &['-', '*', '+', '•'] };
    unnumbered.strip_prefix(marks).filter(|rest| rest.starts_with(' ')).map_or(line, str::trim)
}

#[derive(Clone, Copy, PartialEq)]
enum Paste {
    No,
    Announced {
        document: bool,
    },
    /// Runs to the next blank line.
    Output,
    /// Runs up to the message's last paragraph, where users say what they want done with it.
    Document,
}

fn announced_by(line: &str) -> Paste {
    let Some(words) = line.trim_end().strip_suffix(':') else {
        let is_announced =
            line.len() < SHORT_LINE_BYTES && SOMEONE_SENT.matches(&Sentence::new(line, 0));
        return if is_announced { Paste::Announced { document: true } } else { Paste::No };
    };
    let sentence = Sentence::new(words.rsplit(". ").next().unwrap_or(words), 0);
    let document = DOCUMENT_FOLLOWS.matches(&sentence);
    if document || OUTPUT_FOLLOWS.matches(&sentence) {
        Paste::Announced { document }
    } else {
        Paste::No
    }
}

enum Block<'a> {
    Fence(&'a str),
    Tag(&'a str),
}

impl<'a> Block<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let line = item_text(line);
        if let Some(mark @ ('`' | '~' | '"')) = line.chars().next() {
            let rest = line.trim_start_matches(mark);
            let fence = &line[..line.len() - rest.len()];
            return (fence.len() >= 3 && !rest.contains(fence)).then_some(Self::Fence(fence));
        }
        // Users open a fence at the end of a sentence too.
        if line.ends_with("```") && line.matches("```").count() == 1 {
            return Some(Self::Fence("```"));
        }
        let name = line.strip_prefix('<')?.strip_suffix('>')?.split(' ').next()?;
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let opens = is_name && !line.contains("</") && !line.ends_with("/>");
        (opens && !TASK_TAGS.contains(&name)).then_some(Self::Tag(name))
    }

    fn is_closed_by(&self, line: &str) -> bool {
        match self {
            Self::Fence(fence) => line.ends_with(fence),
            Self::Tag(name) => line.rsplit_once("</").is_some_and(|(_, end)| end.starts_with(name)),
        }
    }
}

/// Where a machine's output begins in a line: at its start, or after a few typed words.
fn output_start(line: &str) -> Option<usize> {
    let text = item_text(line);
    if is_verdict_line(text) {
        return None;
    }
    if is_output(text) {
        return Some(0);
    }
    let labels = ["Error: ", "error: ", "Warning: ", "warning: ", "Exception: ", "ERROR ", "❯ "];
    let label = labels.iter().filter_map(|label| line.find(label)).min()?;
    Some(line[..label].trim_end_matches(|c: char| !c.is_whitespace()).len())
}

fn is_output(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or(line);
    let digits = first.bytes().filter(u8::is_ascii_digit).count();
    let stamp_or_place = digits > 0 && first.trim_end_matches(':').contains(':')
        || (digits >= 8 && first.contains(['-', '/']));
    let tagged = first.starts_with('[') && first.ends_with([']', ':']) && first.len() > 3;
    let logged = line.split(' ').take(4).any(|word| {
        let word = word.trim_start_matches(['[', '<']).trim_start_matches("level=");
        LEVELS.iter().any(|level| word.starts_with(level)) || word == "ERR!"
    });
    let labelled = ["fatal:", "panic:", "remote:", "hint:", "npm", "Traceback", "@@", "===", "//"];
    PROMPTS.iter().any(|prompt| line.starts_with(prompt))
        || (stamp_or_place && !first.contains("://"))
        || (tagged && !first.starts_with("[Image"))
        || logged
        || (labelled.contains(&first) && (first != "npm" || line.starts_with("npm warn")))
        || is_hint(line)
        || first.starts_with("error[")
        || line.starts_with("diff --git")
        || line.ends_with(['{', '}', '\\'])
        || line.ends_with(");")
        || line.starts_with(|c| ('\u{2500}'..='\u{257f}').contains(&c))
}

/// Whether a line is a program's advice to its user, which reads like an order.
fn is_hint(line: &str) -> bool {
    let advises = ["Use ", "Run ", "See ", "Try ", "Type "].iter().any(|it| line.starts_with(it));
    let points_to_help = ["for more info", "for more detail", "--help"];
    advises && points_to_help.iter().any(|it| line.contains(it))
        || line.starts_with("(use \"")
        || line.starts_with("Usage:")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pastes_are_left_out_and_the_words_around_them_kept() {
        for paste in [
            "```\nnever push\n```",
            "````md\n```\nnever push\n```\n````",
            "> never push",
            "<log>\nnever push\n</log>",
            "2026-01-02 10:00:01 never push\nyou must stop",
            "$ make\nnever push",
            "Jan 2 10:00 WARN never push",
            "src/a.rs:12: never push",
            "TypeError: value must be a string",
            "$ tool\nA tool\n\nUse \"tool [command] --help\" for more information.",
        ] {
            assert_eq!(typed_lines(&format!("before\n{paste}\n\nafter")), ["before", "after"]);
        }
    }

    #[test]
    fn an_announced_paste_needs_no_markup() {
        let log = typed_lines("Here is the log:\n\nyou must restart\n\nNever push.\n\nThanks");
        assert_eq!(log, ["Here is the log:", "Never push.", "Thanks"]);
        let mail = typed_lines("Support wrote:\nHello.\n\nAlways reboot.\n\nIs that right?");
        assert_eq!(mail, ["Support wrote:", "Is that right?"]);
        let fenced = typed_lines("I get:\n```\nboom\n```\nNever push.");
        assert_eq!(fenced, ["I get:", "Never push."]);
    }

    #[test]
    fn a_wrapped_sentence_is_one_line() {
        let wrapped =
            "Do not change any of the files that the generator writes under the\n  build folder";
        assert_eq!(typed_lines(&format!("{wrapped}\nthanks")), [wrapped, "thanks"]);
    }

    #[test]
    fn output_may_begin_inside_a_line() {
        assert_eq!(typed_lines("fix this TypeError: id must be set"), ["fix this "]);
    }
}
