//! The named kinds of type that a frame can be drawn in.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// How small the type is. `docs/legibility.md` has the measurements behind each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// 14 px type, for readers that have not been measured.
    Large,
    /// A step between, for readers that miss too much of `balanced`.
    Medium,
    /// The smallest type that a strong reader reads almost without error.
    Balanced,
    /// Smaller still, at the price of one misread id in ten.
    Dense,
    /// The published reference shape: black and white, on a 6x10 grid.
    Classic,
}

impl Profile {
    /// Every profile.
    pub const ALL: [Self; 5] =
        [Self::Large, Self::Medium, Self::Balanced, Self::Dense, Self::Classic];

    /// Square pixels for a character of English transcript, before folding.
    pub(crate) fn px_per_char(self) -> f64 {
        match self {
            Self::Large => 110.0,
            Self::Medium => 60.0,
            Self::Balanced => 42.0,
            Self::Dense => 32.0,
            Self::Classic => 60.0,
        }
    }

    /// The name used in options, settings and manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Large => "large",
            Self::Medium => "medium",
            Self::Balanced => "balanced",
            Self::Dense => "dense",
            Self::Classic => "classic",
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|profile| profile.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::Options(format!("no profile is named `{name}`; choose one of {known}"))
        })
    }
}
