//! What the caller says about the layout of a table.

/// What is known about a text table. `None` leaves it to the content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TableOptions {
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// Whether the first column names the rows.
    pub row_names: Option<bool>,
}
