//! Paylines.

use super::numbers::{is_number, whole};
use super::sheet::{Cell, Sheet, count_up};
use super::{TableImport, list};
use crate::read::Node;
use parsheet_model::limits;

pub(super) const KEYS: &[&str] = &["lines_in", "rows_from"];

impl TableImport<'_> {
    pub(super) fn lines(&self, reels: usize) -> Option<Node> {
        let from = self.fields.or("rows_from", 1, |from| {
            let top = from.text().and_then(whole).filter(|top| (-(limits::ROWS as i64)..=1).contains(top));
            top.or_else(|| self.reader.expected(from, "the number of the top row, such as 0 or -1"))
        })?;
        let across = self.sheet.transposed();
        let (down, across) = (self.line_cells(&self.sheet, reels), self.line_cells(&across, reels));
        let lines = match self.in_rows("lines_in")? {
            Some(in_rows) => {
                if in_rows {
                    down
                } else {
                    across
                }
            }
            None => down.or(across),
        };
        let mut lines = lines.or_else(|| {
            self.ambiguous(
                self.span,
                format!("this doesn't have just {reels} rows for each payline"),
                "`range` or `lines_in: columns`",
            )
        })?;
        let numbers_reels = lines.len() > 1
            && reels > 1
            && lines[0].iter().zip(1..).all(|(cell, reel)| whole(&cell.text) == Some(reel));
        let deepest = lines[1..].iter().flatten().filter_map(|cell| whole(&cell.text)).max();
        match self.header {
            None if numbers_reels && deepest >= Some(reels as i64 - 1 + from) => {
                return self.ambiguous(
                    lines[0][0].span,
                    "this row may number the reels, or be a payline",
                    "`header: true` or `header: false`",
                );
            }
            None | Some(true) if numbers_reels => drop(lines.remove(0)),
            _ => {}
        }
        self.mark_used(lines.iter().flatten().copied());
        let highest = lines.iter().flatten().filter_map(|cell| Some((whole(&cell.text)?, cell.span))).min();
        if let Some((top, span)) = highest.filter(|&(top, _)| top < from.min(0)) {
            let cause = "these rows look like offsets from a middle row, since some are below 0";
            return self.ambiguous(span, cause, &format!("`rows_from: {top}`, if {top} is the top row"));
        }
        let row = |cell: &Cell| match whole(&cell.text) {
            Some(0) if from == 1 => {
                self.ambiguous(cell.span, "there is no row 0, since rows count from 1", "`rows_from: 0`")
            }
            Some(row) => Some(Node::from_text(&row.saturating_add(1 - from).to_string(), cell.span)),
            None => self.reader.expected(&Node::from_text(&cell.text, cell.span), "a row"),
        };
        let line =
            |line: &Vec<&Cell>| Some(list(line.iter().map(|cell| row(cell)).collect::<Option<_>>()?, line[0].span));
        Some(list(lines.iter().map(line).collect::<Option<_>>()?, self.span))
    }

    /// Returns the cells of each payline, without any column that names or numbers the lines or holds notes.
    ///
    /// It returns `None` unless that leaves one column for each reel.
    fn line_cells<'a>(&self, sheet: &'a Sheet, reels: usize) -> Option<Vec<Vec<&'a Cell>>> {
        let (_, rows) = self.body(sheet, reels)?;
        let columns = (0..rows.first()?.len()).filter(|&column| rows.iter().any(|row| is_number(row[column])));
        let columns: Vec<usize> = columns.collect();
        let is_numbered = columns.len() == reels + 1
            && count_up(rows.iter().map(|row| row[columns[0]]).skip_while(|cell| !is_number(cell)));
        let columns = &columns[usize::from(is_numbered)..];
        (columns.len() == reels)
            .then(|| rows.iter().map(|row| columns.iter().map(|&column| row[column]).collect()).collect())
    }
}
