//! Parameters. A row has a name and a value, and may go on with notes.

use super::numbers::is_number;
use super::sheet::{Cell, Row};
use super::{TableImport, map};
use crate::read::Node;

impl TableImport<'_> {
    pub(super) fn parameters(&self) -> Option<Node> {
        let is_filled = |column: &usize| self.sheet.column(*column).any(|cell| !cell.is_blank());
        let columns: Vec<usize> = (0..self.sheet.width()).filter(is_filled).take(2).collect();
        let rows = self.sheet.rows.iter().map(|row| columns.iter().map(|&column| &row[column]).collect::<Row>());
        let rows: Vec<Row> = rows.filter(|row| row.iter().any(|cell| !cell.is_blank())).collect();
        // The first parameter can read no other, so a first row without a number is a header.
        let has_header =
            self.header.unwrap_or_else(|| rows.first().is_some_and(|row| !row.iter().any(|cell| is_number(cell))));
        let rows = &rows[rows.len().min(has_header.into())..];
        if columns.len() < 2 || rows.is_empty() {
            return self.ambiguous(self.span, "parameters have a column of names, and then one of values", "`range`");
        }
        self.mark_used(rows.iter().flatten().copied());
        let is_expression =
            |cell: &Cell| cell.text.contains(char::is_alphabetic) && !is_number(cell) && !cell.is_broken();
        let values: Vec<&Cell> = rows.iter().map(|row| row[1]).filter(|cell| !is_expression(cell)).collect();
        let mut numbers = self.numbers(&values)?.into_iter();
        let as_written = |cell: &Cell| Node::from_text(&cell.text, cell.span);
        let entry = |row: &Row| {
            Some((as_written(row[0]), if is_expression(row[1]) { as_written(row[1]) } else { numbers.next()? }))
        };
        Some(map(rows.iter().map(entry).collect::<Option<_>>()?, self.span))
    }
}
