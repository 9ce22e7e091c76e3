//! The exit status that the commands share.

/// The exit status of an error, as for `grep`.
pub(super) const ERROR: u8 = 2;
