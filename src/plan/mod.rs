//! Cleaned turns and a budget in; the laid-out pages, and what was cut to fit, out.
//!
//! Tokens, the number of images and their bytes are planned together. A history that fits is folded
//! and laid out once. Cuts depend on the turns and the budget alone, and come in large, rare
//! steps, between which full frames do not change.

mod order;
mod planner;
mod room;
mod trial;

pub use planner::Planner;
pub use room::Budget;
pub use trial::Plan;
