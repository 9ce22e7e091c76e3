//! Measures matches on the pixels, by Lucas–Kanade alignment or by edge correlation.
//!
//! Round 2 predicts where points of A land in B, measures them there, and lets the flow decide.
//! [`Contest::new`] collects the candidates and their costs. The best matching of its graph, at the
//! size where a further match costs more than staying unmatched, is the answer: [`Contest::decide`].

mod align;
mod anchors;
mod basis;
mod contest;
mod correlation;
mod cost;
mod densify;
mod edge_field;
mod edges;
mod fit;
mod growth;
mod lattice;
mod plane;
mod polish;
mod propagation;
mod scene;
mod views;

pub use contest::{Contest, Refined};
pub(crate) use correlation::{Peak, Site, WINDOW, Window};
pub use cost::Signs;
pub(crate) use densify::{by_patches, densify, sample};
pub(crate) use lattice::Layout;
pub use views::{View, Views};
