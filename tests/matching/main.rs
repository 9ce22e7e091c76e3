//! Matching two photos, on rendered pairs whose truth is exact.

mod accuracy;
#[cfg(feature = "cli")]
mod command;
mod escalation;
mod robustness;
mod runs;
mod scenes;
mod verdicts;
