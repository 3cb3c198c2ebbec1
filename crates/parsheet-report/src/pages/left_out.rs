//! The rows of a model's files that aren't part of its tables.

use crate::document::{Block, Table};
use parsheet_load::LeftOutRow;

const MOST_LETTERS: usize = 60;
/// A longer run of rows than this shares one line, if all are outside a range and on the same side of it.
const LONGEST_RUN: usize = 12;

fn shortened(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    match text.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// Lists the left-out rows of each of the model's tables, unless the same rows are among those already `shown`.
pub(super) fn blocks(left_out: &[LeftOutRow], shown: &[LeftOutRow]) -> Vec<Block> {
    let same_table = |one: &LeftOutRow, other: &LeftOutRow| one.table == other.table;
    let is_new = |rows: &&[LeftOutRow]| !shown.chunk_by(same_table).any(|others| others == *rows);
    let table = |rows: &[LeftOutRow]| {
        let mut lines = Vec::new();
        for run in rows.chunk_by(|one, other| one.why == other.why) {
            if run.len() > LONGEST_RUN && run[0].is_outside_range() {
                let numbers = format!("{} to {}", run[0].row, run[run.len() - 1].row);
                lines.push(vec![numbers.into(), run[0].why.into(), shortened(&format!("{}, …", run[0].text)).into()]);
            } else {
                lines.extend(
                    run.iter().map(|row| vec![row.row.to_string().into(), row.why.into(), shortened(&row.text).into()]),
                );
            }
        }
        let sheet = rows[0].sheet.as_ref().map_or(String::new(), |sheet| format!(", sheet {sheet}"));
        let title = format!("Left out of {}, in {}{sheet}", rows[0].table, rows[0].file);
        Table::new(title, &["Row", "Why", "Text"], lines).block()
    };
    left_out.chunk_by(same_table).filter(is_new).map(table).collect()
}
