//! Paylines, and tables of weights.

use super::numbers::{is_number, whole};
use super::sheet::{Cell, Sheet, count_up};
use super::{Table, all, has_word, list, map};
use crate::read::Node;

pub(super) const LINE_KEYS: &[&str] = &["lines_in", "rows_from"];

/// From the first row that has so many numbers to the last, without the rows and columns that are empty there.
fn body(sheet: &Sheet, numbers: usize) -> (Option<Vec<&Cell>>, Vec<Vec<&Cell>>) {
    let is_data = |row: &Vec<Cell>| row.iter().filter(|cell| is_number(cell)).count() >= numbers;
    let is_filled = |row: &&Vec<Cell>| row.iter().any(|cell| !cell.is_blank());
    let Some((first, last)) = sheet.rows.iter().position(is_data).zip(sheet.rows.iter().rposition(is_data)) else {
        return (None, Vec::new());
    };
    // A row that touches those, and has some number, is one of them with a slip.
    let has_number = |row: &&Vec<Cell>| row.iter().any(is_number);
    let first = first - sheet.rows[..first].iter().rev().take_while(has_number).count();
    let last = last + sheet.rows[last + 1..].iter().take_while(|row| is_filled(row)).count();
    let rows = || sheet.rows[first..=last].iter().filter(is_filled);
    let used: Vec<usize> = (0..sheet.width()).filter(|&column| rows().any(|row| !row[column].is_blank())).collect();
    let header = sheet.rows[..first].last().map(|row| used.iter().map(|&column| &row[column]).collect());
    (header, rows().map(|row| used.iter().map(|&column| &row[column]).collect()).collect())
}

impl Table<'_> {
    pub(super) fn lines(&self, reels: usize) -> Option<Node> {
        let from = self.fields.or("rows_from", 1, |from| self.reader.whole(from, "`rows_from`", 0..=1))?;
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
            self.doubt(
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
            None if numbers_reels && deepest >= Some(reels as i64 - 1 + i64::from(from)) => {
                return self.doubt(
                    lines[0][0].span,
                    "this row may number the reels, or be a payline",
                    "`header: true` or `header: false`",
                );
            }
            None | Some(true) if numbers_reels => drop(lines.remove(0)),
            _ => {}
        }
        let row = |cell: &Cell| match whole(&cell.text) {
            Some(0) if from == 1 => {
                self.doubt(cell.span, "there is no row 0, since rows count from 1", "`rows_from: 0`")
            }
            Some(row) => Some(Node::from_text(&row.saturating_add(1 - i64::from(from)).to_string(), cell.span)),
            None => self.reader.expected(&Node::from_text(&cell.text, cell.span), "a row"),
        };
        let line =
            |line: &Vec<&Cell>| Some(list(line.iter().map(|cell| row(cell)).collect::<Option<_>>()?, line[0].span));
        Some(list(lines.iter().map(line).collect::<Option<_>>()?, self.span))
    }

    /// Without a first column that names or numbers the lines, and a last one of notes.
    fn line_cells<'a>(&self, sheet: &'a Sheet, reels: usize) -> Option<Vec<Vec<&'a Cell>>> {
        let (_, rows) = body(sheet, reels);
        let columns = (0..rows.first()?.len()).filter(|&column| rows.iter().any(|row| is_number(row[column])));
        let columns: Vec<usize> = columns.collect();
        let is_numbered = columns.len() == reels + 1
            && count_up(rows.iter().map(|row| row[columns[0]]).skip_while(|cell| !is_number(cell)));
        let columns = &columns[usize::from(is_numbered)..];
        (columns.len() == reels)
            .then(|| rows.iter().map(|row| columns.iter().map(|&column| row[column]).collect()).collect())
    }

    /// An entry and its weight; or a label, which may be empty, a value and a weight.
    pub(super) fn weights(&self) -> Option<Node> {
        let (header, mut rows) = body(&self.sheet, 1);
        let titled =
            |words: &[&str]| header.iter().find_map(|header| header.iter().position(|cell| has_word(cell, words)));
        let weight = titled(&["weight", "gewicht", "chance", "prob"]);
        // Words after the weights are notes, unless their title says that they are labels.
        while let Some(last) = rows.first().map(|row| row.len() - 1).filter(|&last| last > 1 && weight != Some(last))
            && titled(&["label", "name", "jackpot"]) != Some(last)
            && !rows.iter().any(|row| is_number(row[last]))
        {
            rows.iter_mut().for_each(|row| row.truncate(last));
        }
        let width = rows.first().map_or(0, Vec::len);
        if !(2..=3).contains(&width) {
            return self.doubt(
                self.span,
                "a table has two columns, of entries and weights, or three, of labels, values and weights",
                "`range`",
            );
        }
        let weight = weight.filter(|&weight| weight < width).unwrap_or(width - 1);
        rows.iter_mut().for_each(|row| row[weight..].rotate_left(1));
        if width == 3 && rows.iter().all(|row| is_number(row[0])) && !rows.iter().all(|row| is_number(row[1])) {
            rows.iter_mut().for_each(|row| row.swap(0, 1));
        }
        let is_value = |cell: &Cell| width == 3 || is_number(cell) && !self.names.has(cell);
        let cells =
            rows.iter().flat_map(|row| [Some(row[width - 1]), Some(row[width - 2]).filter(|cell| is_value(cell))]);
        let mut numbers = self.numbers(&cells.flatten().collect::<Vec<_>>())?.into_iter();
        let entry = |row: &Vec<&Cell>| {
            let weight = numbers.next()?;
            let key = if is_value(row[width - 2]) { numbers.next()? } else { self.names.node(row[0]) };
            match row[0] {
                label if width == 3 && is_number(label) => {
                    self.doubt(label.span, "a label can't be a number", "`range`")
                }
                label if width == 3 && !label.is_blank() => Some((
                    Node::from_text(&label.text, label.span),
                    Node::of_entries([("value", key), ("weight", weight)], label.span),
                )),
                _ => Some((key, weight)),
            }
        };
        Some(map(all(rows.iter().map(entry))?, self.span))
    }
}
