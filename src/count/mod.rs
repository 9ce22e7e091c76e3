//! Estimates of how many matches are right: from the increments of the cost, and from spatial order.

mod evidence;
mod increments;
mod jump_rule;
mod order;
mod probability;
mod tally;

pub(crate) use evidence::{Evidence, NEIGHBOURS};
pub use increments::{by_jump, by_limit};
pub use jump_rule::{JumpRule, TooFewDimensions};
pub(crate) use order::by_order_with;
pub use order::{OrderEstimate, Search, by_order};
pub(crate) use probability::Form;
pub(crate) use tally::Tally;
