//! Matching two photos, on rendered pairs whose truth is exact.

mod accuracy;
#[cfg(feature = "cli")]
mod command;
mod escalation;
mod promises;
mod robustness;
mod runs;
mod scenes;
mod traps;
mod verdicts;
