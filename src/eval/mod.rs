//! Measures how well a model reads frames.
//!
//! [`make`] plants seeded values in a transcript and draws it through the same stages as a render.
//! What a reader may see (the [`EvalSheet`]) is kept apart from the [`Key`], and a [`Score`] holds the
//! reader's answers against that key.

pub mod carry;
mod endpoint;
mod examinee;
mod eye;
mod filler;
mod folder;
mod ladder;
mod lines;
mod make;
mod offer;
mod plant;
mod probe;
mod question;
mod run;
mod score;
mod squad;
mod wire;
mod words;

pub use endpoint::Endpoint;
pub use examinee::Examinee;
pub use eye::{EyeOutcome, EyeTest};
pub use folder::EvalFolder;
pub use make::{EvalSheet, EvalSource, Key, Spec, Test, make};
pub use offer::{agrees, note_offered, offer_at_launch, offer_eye_test};
pub use question::{Answers, Kind, Question};
pub use run::{Estimate, Run};
pub use score::{Advice, Arm, Marked, Score, ScoreRow};
pub use squad::Squad;
pub use words::Script;
