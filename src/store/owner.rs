//! Whether a bundle is a session's own, and so may be replaced by its next render.

use super::remains::Remains;
use crate::conversation::Conversation;
use crate::error::{Error, Remedy, Result};
use crate::turn::{Turn, TurnRange};

const REDACTION: &str = "[redacted: ";

/// Refuses the bundle of another session.
pub(super) fn ensure_own(old: &Remains, new: &Conversation) -> Result<()> {
    let is_own = match (old.session_id(), new.transcript().session.id.as_deref()) {
        (Some(old), Some(new)) if old == new => true,
        (Some(_), _) if new.earlier.is_none() => false,
        // With no id, or in a session that opened with a bundle, the history itself is the proof.
        _ => {
            old.turns(TurnRange::ALL).is_ok_and(|old| continues(&old, new.turns()))
                || old.origin().is_some_and(|origin| origin.is_start_of(new.turns()))
        }
    };
    if is_own {
        return Ok(());
    }
    let whose = match old.manifest.as_ref().map(|manifest| &manifest.session) {
        Some(session) => match session.title.as_ref().or(session.id.as_ref()) {
            Some(name) => format!("the bundle of another session ({name})"),
            None => "the bundle of another session".into(),
        },
        None => "a damaged bundle that does not hold this session's turns".into(),
    };
    Err(Error::Avoidable(Remedy::OtherFolder.to(format!("{} is {whose}", old.path.display()))))
}

/// Whether `new` holds all of `old`, whose last turn may have been unfinished. Either may have a
/// marker where the other has a secret.
fn continues(old: &[Turn], new: &[Turn]) -> bool {
    let Some((last, settled)) = old.split_last() else { return true };
    let is_same = |old: &str, new: &str| after(old, new) == Some("") || after(new, old) == Some("");
    // A file that was still being written may have ended inside a character.
    let begun = last.text.trim_end_matches(char::REPLACEMENT_CHARACTER);
    let has_grown = |new: &str| {
        let as_many_lines = new.match_indices('\n').nth(begun.trim_end().matches('\n').count());
        let start = as_many_lines.map_or(new, |(end, _)| &new[..end]);
        after(begun, new).is_some()
            || is_same(begun, new)
            || is_same(begun.trim_end(), start.trim_end())
    };
    new.get(settled.len()).is_some_and(|turn| has_grown(&turn.text))
        && (settled.iter().zip(new))
            .all(|(old, new)| old.role == new.role && is_same(&old.text, &new.text))
}

/// What is left of `text` after a start that reads as `redacted`, whose markers stand for anything.
fn after<'a>(redacted: &str, text: &'a str) -> Option<&'a str> {
    let mut pieces = redacted.split(REDACTION).peekable();
    let mut rest = text.strip_prefix(pieces.next()?)?;
    while let Some(piece) = pieces.next() {
        let (_, known) = piece.split_once(']').unwrap_or_default();
        let at = if pieces.peek().is_some() { rest.find(known) } else { rest.rfind(known) }?;
        rest = &rest[at + known.len()..];
    }
    Some(rest)
}
