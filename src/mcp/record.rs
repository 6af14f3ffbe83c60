//! The `record` tool. It only checks: the call stays in the transcript, where a render finds it.

use crate::error::{Error, IoContext, Result};
use crate::handoff::INSTRUCTIONS;
use crate::store::{self, Input, Loaded};
use crate::turn::{Losses, Role, Turn};
use crate::{clean, client};

/// The caller has just written to its session, so that is one of the project's newest.
const NEWEST_SESSIONS: usize = 4;
/// The call is at the end of its session, but for the calls made beside it and their results.
const LAST_TURNS: usize = 50;
const NOTED: &str = "Noted. Each line is kept if its quote is word for word in this conversation.";

/// What to tell the agent about `draft`.
pub fn check(draft: &str, is_proxied: bool) -> Result<String> {
    if draft.trim().is_empty() {
        return Ok(forms());
    }
    let (loaded, call) = match session_of_call(draft) {
        // The proxy takes the call from the request, so it needs no session file.
        Err(_) if is_proxied => return Ok(NOTED.into()),
        found => found?,
    };
    let verified =
        loaded.earlier.clone().unwrap_or_default().verify(draft, &loaded.turns()[..call]);
    if verified.accepted == 0 && verified.refused.is_empty() {
        return Err(Error::Input(format!("Nothing was recorded. {}", forms())));
    }
    let mut reply = format!("Lines recorded: {}.", verified.accepted);
    if !verified.refused.is_empty() {
        reply += " Record these again if you can mend them:";
        verified.refused.iter().for_each(|refusal| reply += &format!("\n{refusal}"));
    }
    Ok(reply)
}

fn forms() -> String {
    format!(
        "These are the instructions for a whole draft. Pass only the sections and lines that you \
         have as `draft`, and then go on with your work.\n\n{INSTRUCTIONS}"
    )
}

/// The calling session, and the call's index in it. A server outlives `/clear` and a switch, and several sessions
/// can be live in one project, so the session is known only by holding this call.
fn session_of_call(draft: &str) -> Result<(Loaded, usize)> {
    // A script, as in Codex, spells quotes and line breaks in its own way.
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let draft = clean::text(draft, &mut Losses::default());
    let lines: Vec<_> = draft.lines().map(letters).collect();
    let is_this_call = |turn: &Turn| {
        let text = letters(&turn.text);
        turn.role == Role::Call && lines.iter().all(|line| text.contains(line))
    };
    let cwd = std::env::current_dir().cannot("find", ".")?;
    let holder = |session: &client::Found| {
        let loaded = store::load(Input::Path(&session.path), None).ok()?;
        let back = loaded.turns().iter().rev().take(LAST_TURNS).position(is_this_call)?;
        let call = loaded.turns().len() - back - 1;
        Some((loaded, call))
    };
    let look =
        || client::sessions(&cwd).map(|all| all.iter().take(NEWEST_SESSIONS).find_map(holder));
    if let Some(found) = client::once_written(|| look().transpose()) {
        return found;
    }
    Err(Error::Client(format!(
        "The draft was not checked: no saved session of {} holds this call. If this session is \
         saved later, its next render checks the lines; a subagent's are not kept.",
        cwd.display()
    )))
}
