//! What the session's folder looks like now.

use crate::transcript::Transcript;

/// The state of the session's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {}

impl Project {
    /// Looks at the session's folder, if it exists on this machine.
    pub fn inspect(transcript: &Transcript) -> Option<Self> {
        std::path::Path::new(transcript.session.cwd.as_ref()?).is_dir().then(Self::default)
    }
}
