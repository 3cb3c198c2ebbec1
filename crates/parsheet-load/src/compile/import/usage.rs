//! What the reading of one table did with its cells, and what looked wrong.

use crate::read::Position;
use parsheet_model::Span;
use std::collections::{BTreeMap, BTreeSet};

/// A sign that a table was not read as it is meant.
#[derive(Clone, Debug)]
pub struct TableWarning {
    pub code: &'static str,
    pub span: Span,
    pub message: String,
    pub help: &'static str,
}

/// What the reading of one table did with its cells.
#[derive(Default)]
pub(super) struct CellUsage {
    pub used: BTreeSet<Position>,
    /// The cells that were left out on purpose, each with the reason.
    pub reasons: BTreeMap<Position, &'static str>,
    pub has_unknown_symbol: bool,
    pub warnings: Vec<TableWarning>,
}
