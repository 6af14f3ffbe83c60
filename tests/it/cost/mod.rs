//! Models and settings, the token estimate, the planner, and `snap cost`.

mod agreement;
mod bills;
mod compare;
mod estimate;
mod models;
mod plan;

use snapctx::Settings;
use snapctx::internals::Models;
use snapctx::internals::model::Model;

const FABLE: &str = "claude-fable-5-2";

fn model(id: &str) -> Model {
    Settings::default().model(Some(id))
}
