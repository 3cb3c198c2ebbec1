//! Strips from a CSV or XLSX file: a column for each reel, perhaps under a header and beside the stops' numbers.

use super::reader::all;
use super::slot::Compiler;
use crate::read::{Node, Sheet, SheetCell};
use crate::{Diagnostic, Symbol, limits};

impl Compiler<'_> {
    pub fn strips_of_sheet(&self, sheet: &Sheet, path: &Node) -> Option<Vec<Vec<Symbol>>> {
        let reels = self.grid()?.reels();
        let is_blank = |row: &&Vec<SheetCell>| row.iter().all(|cell| cell.text.is_empty());
        let mut rows: Vec<&[SheetCell]> = sheet.rows.iter().skip_while(is_blank).map(Vec::as_slice).collect();
        let used = |row: &&[SheetCell]| row.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
        let columns = rows.iter().map(used).max().unwrap_or(0);
        let first_reel = usize::from(columns == reels + 1);
        if rows.first().is_some_and(|row| self.is_header(row, first_reel)) {
            let header = rows.remove(0);
            let over_reels = &header[first_reel.min(header.len())..];
            self.refuse_doubtful_header(over_reels).and(self.refuse_shuffled_header(over_reels))?;
        }
        while rows.pop_if(|row| used(row) == 0).is_some() {}
        if columns != reels && !(first_reel == 1 && numbers_stops(&rows)) {
            let message = format!("this file has {columns} columns, but the grid has {reels} reels");
            let help = "give each reel a column; a first column may number the stops, from 0 or 1";
            return self.report(Diagnostic::error(path.span, message).help(help));
        }
        all((0..reels).map(|reel| self.column(&rows, first_reel + reel, reel, path)))
    }

    /// A header names no symbol, unless it just numbers the reels.
    fn is_header(&self, row: &[SheetCell], first_reel: usize) -> bool {
        let over_reels = row.get(first_reel..).unwrap_or_default();
        let numbers_reels = over_reels.iter().zip(1..).all(|(cell, reel)| cell.text == format!("{reel}"));
        let is_symbol = |cell: &SheetCell| self.symbols.contains(&cell.text);
        !over_reels.iter().any(is_symbol) || numbers_reels && !over_reels.iter().all(is_symbol)
    }

    /// A first row of mistyped symbols must not be dropped as a header.
    fn refuse_doubtful_header(&self, header: &[SheetCell]) -> Option<()> {
        let texts = || header.iter().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty());
        let in_another_case = |text: &str| self.symbols.iter().any(|name| name.to_lowercase() == text.to_lowercase());
        let repeats = texts().collect::<std::collections::HashSet<_>>().len() < texts().count();
        if !repeats && !texts().all(in_another_case) {
            return Some(());
        }
        let message = "this row is neither a header, with a name for each reel, nor a row of symbols";
        self.report(Diagnostic::error(header.first()?.span, message).help("case matters in a symbol's name"))
    }

    /// Columns are read from the left, so a header that numbers them otherwise would be misread.
    fn refuse_shuffled_header(&self, header: &[SheetCell]) -> Option<()> {
        let number =
            |cell: &SheetCell| cell.text.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u32>().ok();
        let numbers: Vec<u32> =
            header.iter().filter(|cell| !cell.text.is_empty()).map(number).collect::<Option<_>>().unwrap_or_default();
        let Some(at) = numbers.windows(2).position(|pair| pair[0] > pair[1]) else { return Some(()) };
        let mistake = Diagnostic::error(header[at + 1].span, "the header numbers the reels out of order");
        self.report(mistake.help("put the columns in the order of the reels, from the left"))
    }

    fn column(&self, rows: &[&[SheetCell]], column: usize, reel: usize, path: &Node) -> Option<Vec<Symbol>> {
        let filled = |row: &&[SheetCell]| row.get(column).is_some_and(|cell| !cell.text.is_empty());
        let stops = rows.iter().rposition(filled).map_or(0, |last| last + 1);
        let message = format!("a strip has from 1 to {} stops, and reel {} has {stops}", limits::STOPS, reel + 1);
        self.require((1..=limits::STOPS).contains(&stops), path.span, message)?;
        all(rows[..stops].iter().map(|row| match row.get(column).or(row.last())? {
            cell if filled(row) => self.symbol(&Node::from_text(&cell.text, cell.span)),
            cell => {
                let help = "remove the gap, or write a symbol there; a reel may only end early at the bottom";
                self.report(Diagnostic::error(cell.span, format!("reel {} has a blank inside it", reel + 1)).help(help))
            }
        }))
    }
}

fn numbers_stops(rows: &[&[SheetCell]]) -> bool {
    let counts_from = |first: usize| {
        let numbers = rows.iter().filter_map(|row| row.first()).filter(|cell| !cell.text.is_empty());
        numbers.zip(first..).all(|(cell, stop)| cell.text.parse() == Ok(stop))
    };
    counts_from(0) || counts_from(1)
}
