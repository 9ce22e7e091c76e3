//! The sources of hypotheses, one to a file. A proposer only suggests, and has no verdict of its own.

mod copies;
mod depth;
mod edges;
mod growth;
mod identity;
mod propagation;
mod proposer;
mod sampling;
mod seeds;
mod stationary;
#[cfg(test)]
mod tests;

pub(crate) use copies::Copies;
pub(crate) use depth::Depth;
pub(crate) use edges::Edges;
pub(crate) use growth::Growth;
pub(crate) use identity::Identity;
pub(crate) use propagation::Propagation;
pub(crate) use proposer::{Context, Hypothesis, Proposer};
pub(crate) use sampling::{Leftovers, Sampling};
pub(crate) use seeds::Seeds;
pub(crate) use stationary::{Stationary, is_stationary};
