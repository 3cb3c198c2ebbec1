//! Recognizes a table of how often each symbol is on each reel, which looks like strips if the symbols are numbers.

use super::TableImport;
use super::numbers::is_number;
use super::sheet::{Cell, Sheet};
use super::strips::Layout;
use super::titles::{Title, has_word, title};
use parsheet_model::{Diagnostic, Span};

const COUNT_WORDS: &[&str] = &["count", "occur", "anzahl", "qty", "quantit", "number of", "distribution"];
const SYMBOL_WORDS: &[&str] = &["sym", "symb", "simbol", "símbol"];
const STOP_WORDS: &[&str] = &["stop", "pos", "position", "index", "idx", "row"];

impl TableImport<'_> {
    /// Returns the cells of a column that stand above its first symbol or number.
    fn titles_of<'s>(&self, sheet: &'s Sheet, column: usize) -> impl Iterator<Item = &'s Cell> {
        sheet.column(column).take_while(|cell| !is_number(cell) && !self.names.has(cell))
    }

    /// Returns the layout of a table of counts: a column that lists each symbol once, and to its right a column of
    /// numbers for each reel.
    ///
    /// It returns `None` if the sheet has another shape, or if its first column is more likely to number the stops.
    pub(super) fn as_counts(&self, sheet: &Sheet, reels: usize) -> Option<Layout> {
        let is_value = |cell: &Cell| is_number(cell) || self.names.has(cell);
        let columns: Vec<usize> = (0..sheet.width()).filter(|&column| sheet.column(column).any(is_value)).collect();
        let (&symbols, counts) = columns.split_first()?;
        let rows: Vec<&Vec<Cell>> = sheet.rows.iter().filter(|row| is_value(&row[symbols])).collect();
        let has_counts =
            |row: &&Vec<Cell>| self.names.has(&row[symbols]) && counts.iter().all(|&column| is_number(&row[column]));
        let has_shape = counts.len() == reels
            && rows.len() > 1
            && rows.iter().all(has_counts)
            && self.lists_each_once(sheet, symbols);
        let is_titled =
            |words: &[&str]| self.titles_of(sheet, symbols).last().is_some_and(|cell| has_word(cell, words));
        let numbers_stops = is_titled(STOP_WORDS)
            || !is_titled(SYMBOL_WORDS) && self.titles_of(sheet, symbols).any(|cell| title(cell) == Title::Index);
        let names_symbols = is_titled(SYMBOL_WORDS) || rows.len() >= self.names.symbols;
        (has_shape && !numbers_stops && names_symbols)
            .then(|| counts.iter().map(|&column| (symbols, Some(column))).collect())
    }

    /// Reports a table of counts that would be misread as strips. `layout` is how the sheet would be read, if it can
    /// be.
    pub(super) fn refuse_counts(
        &self,
        sheet: &Sheet,
        reels: usize,
        layout: Option<&Layout>,
        order_matters: bool,
    ) -> Option<()> {
        let says_counts = |cell: &&Cell| has_word(cell, COUNT_WORDS);
        let columns = layout.map_or(&[][..], Vec::as_slice);
        if columns.iter().any(|(_, weights)| weights.is_some()) {
            // Counts are right as weights, as long as the order of the stops can't show.
            let listed_once = columns.iter().filter(|&&(symbols, _)| self.lists_each_once(sheet, symbols));
            let mut titles = listed_once.filter_map(|&(_, weights)| self.titles_of(sheet, weights?).last());
            return match titles.find(says_counts) {
                Some(title) if order_matters => self.refuse_as_counts(title.span, "is"),
                _ => Some(()),
            };
        }
        let has_only_numbers = |column: usize| {
            let cells = sheet.column(column).skip(self.titles_of(sheet, column).count());
            cells.take_while(|cell| !cell.is_blank()).all(is_number)
        };
        let of_numbers = columns.iter().map(|&(column, _)| column).filter(|&column| has_only_numbers(column));
        let titles: Vec<&Cell> = of_numbers.filter_map(|column| self.titles_of(sheet, column).last()).collect();
        if titles.len() == reels && titles.iter().all(says_counts) {
            return self.refuse_as_counts(titles[0].span, "is");
        }
        let Some(counts) = self.as_counts(sheet, reels) else { return Some(()) };
        match self.titles_of(sheet, counts[0].0).last().filter(|cell| has_word(cell, SYMBOL_WORDS)) {
            Some(title) => self.refuse_as_counts(title.span, "is"),
            None => self.refuse_as_counts(self.span, "may be"),
        }
    }

    fn refuse_as_counts(&self, span: Span, is: &str) -> Option<()> {
        let message =
            format!("this {is} a table of counts, with how often each symbol is on each reel, and not the strips");
        let help = "give the stops in their order, which `parsheet strips` can build from counts. Beside the path, as in \
            `{file: …, weights: true}`, `weights: true` reads counts as weights, which is the same game on one row \
            without cascades; `weights: false` says that these are strips";
        self.reader.report(Diagnostic::error(span, message).help(help))
    }
}
