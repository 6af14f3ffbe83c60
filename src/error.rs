//! The library's one error type. A message names the cause and, where there is one, the way out.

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
    /// An option or a setting has a value that cannot work.
    #[error("{0}")]
    Options(String),
    /// A folder is not the bundle that was expected.
    #[error("{0}")]
    Bundle(String),
    /// What must be kept does not fit the budget or the route's limits.
    #[error("{0}")]
    Budget(String),
    /// A coding client or a provider failed or could not be found.
    #[error("{0}")]
    Client(String),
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
