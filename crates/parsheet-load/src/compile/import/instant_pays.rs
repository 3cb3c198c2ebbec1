//! The pays of an instant game. Under a header, each row has the keys of its setting and then its pays.

use super::sheet::{Cell, Row};
use super::titles::has_word;
use super::{TableImport, list, map};
use crate::read::{Node, NodeKind};
use parsheet_model::Diagnostic;

impl TableImport<'_> {
    pub(super) fn instant_pays(&self) -> Option<Node> {
        let filled = self.sheet.rows.iter().filter(|row| row.iter().any(|cell| !cell.is_blank()));
        let filled: Vec<&Vec<Cell>> = filled.collect();
        let (header, rows) = filled.split_first()?;
        let titled = |word: &'static str| (0..header.len()).filter(move |&column| has_word(&header[column], &[word]));
        let (pays, counts): (Vec<usize>, Vec<usize>) = (titled("pay").collect(), titled("count").collect());
        let columns = if pays.is_empty() { &counts[..counts.len().min(1)] } else { &pays[..] };
        let (Some(&first), false) = (columns.first(), rows.is_empty()) else {
            let help = "title the columns of pays `Pay 1`, `Pay 2` and so on, or those of prizes `Prize` and `Count`; any keys of settings come first";
            return self.reader.report(Diagnostic::error(header[0].span, "this has no pays under a header").help(help));
        };
        let keys: Vec<usize> = (0..first).filter(|&column| !header[column].is_blank()).collect();
        let mut amounts: Vec<Row> = Vec::new();
        for row in rows {
            let mut past = (first..row.len()).filter(|&column| header[column].is_blank() && !row[column].is_blank());
            if let Some(column) = past.next() {
                return self.reader.error(row[column].span, "this cell's column has no title");
            }
            let length = columns.iter().rposition(|&column| !row[column].is_blank()).unwrap_or(0) + 1;
            amounts.push(columns[..length].iter().map(|&column| &row[column]).collect());
        }
        self.mark_used(amounts.iter().flatten().copied());
        let (mut numbers, mut table) = (self.numbers(&amounts.concat())?.into_iter(), None);
        for (row, cells) in rows.iter().zip(&amounts) {
            let own = if pays.is_empty() {
                numbers.next()?
            } else {
                list(numbers.by_ref().take(cells.len()).collect(), cells[0].span)
            };
            let keys: Row = keys.iter().map(|&column| &row[column]).filter(|cell| !cell.is_blank()).collect();
            let nested = keys
                .iter()
                .rev()
                .fold(own, |below, key| map(vec![(Node::from_text(&key.text, key.span), below)], key.span));
            match &mut table {
                None => table = Some(nested),
                Some(table) => self.reader.require(
                    join(table, nested),
                    cells[0].span,
                    "this row has the keys of an earlier one",
                )?,
            }
        }
        table
    }
}

/// Adds one row's nested keys and pays to a table. Returns `false` if those keys have pays already.
fn join(table: &mut Node, row: Node) -> bool {
    let (NodeKind::Map(known), NodeKind::Map(mut own)) = (&mut table.kind, row.kind) else { return false };
    let (key, below) = own.remove(0);
    match known.iter().position(|(other, _)| other.text() == key.text()) {
        Some(at) => join(&mut known[at].1, below),
        None => {
            known.push((key, below));
            true
        }
    }
}
