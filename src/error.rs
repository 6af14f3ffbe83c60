//! The library's one error type. A message names the cause and, where there is one, the way out.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. Damage that can be worked around is a [`Loss`](crate::Loss) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused a file operation.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder concerned.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// A transcript, request or other input cannot be understood, or is past a limit.
    #[error("{0}")]
    Input(String),
    /// A request's messages are in the shape of this framework, and not in that of an API.
    #[error(
        "this looks like {0}, not a request to a known API; compact the request that the framework \
         sends, by giving it snapctx's `http_client()` in Python or `compactingFetch()` in Node"
    )]
    Foreign(&'static str),
    /// An option or a setting has a value that cannot work.
    #[error("{0}")]
    Options(String),
    /// A folder is not the bundle that was expected.
    #[error("{0}")]
    Bundle(String),
    /// What must be kept does not fit the budget or the route's limits.
    #[error("{0}")]
    Budget(Obstacle),
    /// The job cannot be done as it was asked for, but can with another option or folder.
    #[error("{0}")]
    Avoidable(Obstacle),
    /// A coding client or a provider failed or could not be found.
    #[error("{0}")]
    Client(String),
}

impl Error {
    /// The cause and the way out apart, for a caller that acts on it or has its own words for it.
    pub fn obstacle(&self) -> Option<&Obstacle> {
        match self {
            Self::Budget(obstacle) | Self::Avoidable(obstacle) => Some(obstacle),
            _ => None,
        }
    }
}

/// A failure that has a known way out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// What is wrong.
    pub cause: String,
    /// What to change.
    pub remedy: Remedy,
}

/// What a caller can change to get past an [`Obstacle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Raise the budget to this many tokens.
    Budget(u64),
    /// Choose a smaller frame.
    SmallerFrame,
    /// Choose a smaller frame, or none.
    SmallerFrameOrNone,
    /// Do not insist on frames.
    OptionalImages,
    /// Read the input as [`Format::Text`](crate::Format::Text).
    PlainText,
    /// Search for the pattern as it is written.
    FixedPattern,
    /// Render into a new or empty folder.
    OtherFolder,
}

/// The budget that is named is twice what was needed, since the text grows with the budget.
pub(crate) const BUDGET_SUFFICES: &str = "is enough, and as little as half of that may be";

impl Remedy {
    pub(crate) fn to(self, cause: impl Into<String>) -> Obstacle {
        Obstacle { cause: cause.into(), remedy: self }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; ", self.cause)?;
        f.write_str(match self.remedy {
            Remedy::Budget(tokens) => return write!(f, "a budget of {tokens} {BUDGET_SUFFICES}"),
            Remedy::SmallerFrame => "choose a smaller frame",
            Remedy::SmallerFrameOrNone => "choose a smaller frame, or no images",
            Remedy::OptionalImages => "do not ask for images",
            Remedy::PlainText => "the format `text` reads it as plain text",
            Remedy::FixedPattern => "to search for plain text, set `fixed`",
            Remedy::OtherFolder => "name a new or empty folder",
        })
    }
}

/// Adds the action and the path to an I/O failure.
pub(crate) trait IoContext<T> {
    fn cannot(self, action: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.as_ref().to_owned(), cause })
    }
}
