//! Reads a model's files, and compiles them to a game that the engines can trust. It also edits and writes such files.
//!
//! Loading has two steps. First `read` does all the I/O, and gives a [`Spec`]: the files as they were read, with the
//! place of every value. Then [`compile()`] checks all of it and gives a [`Model`], or else all the [`Mistakes`] found.
//!
//! Start reading at [`Model`], and go on to `compile/mod.rs`. The syntax of rules is in `compile/rules.rs`, that of
//! formulas in `formula`, and that of tables from spreadsheets in `compile/import`.

mod compare;
mod compile;
mod edit;
mod formula;
mod model;
mod read;
mod schema;
mod sources;
mod tunable;
mod write;

pub use compare::{Difference, changed_stops};
pub use compile::{
    LeftOutRow, TableNotes, TableWarning, compile, compile_one, compile_profile, compile_strip_request, compile_target,
    ordinary_symbols,
};
pub use edit::{CellChange, EditableCell, EditableTable, NewKey, TableKind, WorkbookModel, as_yaml, is_same_file};
pub use model::{Model, Picture};
pub use read::{IndexedMode, Overrides, Spec, decode, read_file, read_index};
pub use schema::{schema, schema_from_yaml};
pub use sources::{Mistakes, Sources};
pub use tunable::*;
pub use write::{Draft, unwritable};
