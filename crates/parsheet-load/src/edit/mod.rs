//! Changes a model's text. All that isn't changed stays as it was written, with its comments.
//!
//! `values` replaces strips and numbers, `keys` adds entries to maps, `variant` moves changes into a variant, `mode`
//! writes one mode anew, `instant` writes the pays of an instant game, and `copy` prepares the files that save the
//! result, with `cells` for workbooks. `to_workbook` moves all of a model's tables into one workbook.
//! `tables` lists a model's values for an editor, and `by_hand` writes what is typed there.

mod by_hand;
mod cells;
mod copy;
mod extent;
mod instant;
mod keys;
mod mode;
mod tables;
mod to_workbook;
mod values;
mod variant;

pub use by_hand::CellChange;
pub use copy::is_same_file;
pub use keys::NewKey;
pub use tables::{EditableCell, EditableTable, TableKind};
pub use to_workbook::WorkbookModel;

/// Returns the text as a YAML value. It is put in quotes unless YAML would take it as it is anywhere.
pub fn as_yaml(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && !text.ends_with(' ')
        && text.chars().all(|letter| letter.is_alphanumeric() || " _-./*%".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', "''")) }
}
