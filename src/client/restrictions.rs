//! What a session's agent was allowed to do, and the nearest in another client that is no wider.
//!
//! Restrictions only take away: a session that had none, or whose file says nothing, gets its
//! client's defaults, so that no transcript can turn a sandbox or the prompts off.

use super::Client;
use super::claude::Mode;
use super::codex::Policy;
use super::pi::Tools;
use super::saved::Saved;
use crate::error::{Error, Result};

/// Restrictions in one client's own terms.
#[derive(Clone, Debug, PartialEq)]
pub enum Restrictions {
    Claude(Mode),
    Codex(Policy),
    Pi(Tools),
}

/// What an agent can do without its user's consent: the scale on which clients are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It reads and plans.
    Plan,
    /// It reads.
    Read,
    /// It reads, and asks before each change.
    Ask,
    /// It edits the project's files, and runs no command unasked.
    Edit,
    /// It edits and runs commands, inside a sandbox or past a check.
    Guarded,
    /// Anything.
    All,
}

impl Restrictions {
    /// What a session in `client` needs in order to be no wider than the `saved` one. If that
    /// is gone, it may have had any restrictions, so the narrowest apply.
    pub fn carried(saved: &Saved, client: Client) -> Result<Option<Self>> {
        let recorded = match saved.client {
            _ if saved.is_gone() => return Ok(Self::nearest(Reach::Plan, client)),
            Some(Client::Claude) => Mode::of(saved).map(Self::Claude),
            Some(Client::Codex) => Policy::of(saved).map(Self::Codex),
            Some(Client::Pi) => Tools::of(saved).map(Self::Pi),
            None => None,
        };
        let stays = saved.client == Some(client);
        match recorded {
            Some(Self::Codex(policy)) if !policy.can_be_kept(stays) => Err(Error::Client(format!(
                "this session's sandbox hid files from the agent, which a fresh session in {} \
                 would not; --drop-restrictions carries on with that client's own settings",
                client.name()
            ))),
            Some(own) if !stays => Ok(Self::nearest(own.reach(), client)),
            own => Ok(own.filter(|own| own.reach() < Reach::All)),
        }
    }

    fn nearest(reach: Reach, client: Client) -> Option<Self> {
        (reach < Reach::All).then(|| match client {
            Client::Claude => Self::Claude(Mode::within(reach)),
            Client::Codex => Self::Codex(Policy::within(reach)),
            Client::Pi => Self::Pi(Tools::for_reading()),
        })
    }

    fn reach(&self) -> Reach {
        match self {
            Self::Claude(mode) => mode.reach(),
            Self::Codex(policy) => policy.reach(),
            Self::Pi(tools) => tools.reach(),
        }
    }

    /// The client's arguments for them. Codex has them from the session's file, more exactly than
    /// its options could say.
    pub fn arguments(&self) -> Vec<String> {
        match self {
            Self::Claude(mode) => vec!["--permission-mode".into(), mode.name().into()],
            Self::Codex(_) => Vec::new(),
            Self::Pi(tools) => tools.arguments(),
        }
    }

    /// A few words for the user.
    pub fn describe(&self) -> String {
        match self {
            Self::Codex(policy) => policy.describe(),
            _ => self.arguments().join(" "),
        }
    }
}
