//! Reads the cells of a table as numbers, with its decimal mark.

use super::TableImport;
use super::numbers::{meant_by, read};
use super::sheet::Cell;
use crate::read::Node;
use parsheet_model::{Diagnostic, Ratio};

impl TableImport<'_> {
    /// Reads these cells as numbers. They are read together, since one of them may show which mark is the decimal one.
    pub(super) fn numbers(&self, cells: &[&Cell]) -> Option<Vec<Node>> {
        let only_as = |decimal: char, other: char| {
            cells.iter().find(|cell| read(&cell.text, decimal).is_some() && read(&cell.text, other).is_none())
        };
        let decimal = match (self.decimal, only_as('.', ','), only_as(',', '.')) {
            (Some(decimal), ..) => Some(decimal),
            (None, Some(point), Some(comma)) => {
                let message = format!("this has a decimal comma, but `{}` has a decimal point", point.text);
                return self
                    .reader
                    .report(Diagnostic::error(comma.span, message).help("write all the numbers in one way"));
            }
            (None, point, comma) => point.map(|_| '.').or(comma.map(|_| ',')),
        };
        // Where one cell is too fine to be exact, the others are a spreadsheet's rounded fractions too.
        let meant = |cell: &Cell| meant_by(&cell.text.replace(',', "."));
        let is_too_fine = |cell: &&Cell| {
            meant(cell).is_some()
                && Ratio::parse(&cell.text.replace(',', ".")).is_none_or(|exact| exact.denominator() > 10i64.pow(17))
        };
        let are_rounded = cells.iter().any(is_too_fine);
        let number = |cell: &&Cell| {
            let [with_point, with_comma] = ['.', ','].map(|decimal| read(&cell.text, decimal));
            // A comma that separates the cells is not the decimal mark.
            let is_plain = with_point == with_comma || self.sheet.delimiter == b',' && cell.text.contains(',');
            match (decimal, with_point, with_comma) {
                (Some('.'), Some(number), _) | (Some(','), _, Some(number)) => Some(number),
                (None, Some(number), _) if is_plain => Some(number),
                (None, Some(one), Some(other)) => self.ambiguous(
                    cell.span,
                    format!("`{}` may be {one} or {other}", cell.text),
                    "`decimal: point` or `decimal: comma`",
                ),
                _ if cell.is_blank() => self.reader.error(cell.span, "a number is missing here"),
                _ => self.reader.error(cell.span, format!("`{}` is not a number", cell.text)),
            }
            .map(|number| meant(cell).filter(|_| are_rounded).unwrap_or(number))
            .map(|number| Node::from_text(&number.to_string(), cell.span))
        };
        super::all(cells.iter().map(number))
    }
}
