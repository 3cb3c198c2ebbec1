//! Records which cells of its file a table is made of, and why each other row was left out.

use super::sheet::Cell;
use super::titles::is_summary;
use super::{TableImport, TableWarning};
use crate::Spec;
use crate::read::{Node, Source};
use parsheet_model::Span;
use std::collections::{BTreeMap, BTreeSet};

/// What `check` says of the tables that a model imports.
#[derive(Clone, Debug, Default)]
pub struct TableNotes {
    pub left_out: Vec<LeftOutRow>,
    pub warnings: Vec<TableWarning>,
    /// The paths of the workbooks in which a table is made of a cell with a formula.
    pub(crate) with_formulas: Vec<String>,
}

/// A row of a file, or some cells of one, that is no part of the table.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct LeftOutRow {
    /// The table's name in words, such as "the strips of base".
    pub table: String,
    /// The file's path as the model gives it. For a pasted table, it is the name of the model's own file.
    pub file: String,
    pub sheet: Option<String>,
    /// The row's number, counted from 1.
    pub row: usize,
    /// The texts of the cells that aren't blank, joined by commas.
    pub text: String,
    pub why: &'static str,
}

const ABOVE_RANGE: &str = "above the range";
const BELOW_RANGE: &str = "below the range";
const BESIDE_RANGE: &str = "beside the range";

impl LeftOutRow {
    pub fn is_outside_range(&self) -> bool {
        [ABOVE_RANGE, BELOW_RANGE, BESIDE_RANGE].contains(&self.why)
    }
}

impl TableImport<'_> {
    pub(super) fn mark_used<'c>(&self, cells: impl IntoIterator<Item = &'c Cell>) {
        self.usage.borrow_mut().used.extend(cells.into_iter().map(|cell| cell.position));
    }

    /// Returns the symbol that a cell names, and records the cell as used.
    pub(super) fn symbol(&self, cell: &Cell) -> Node {
        self.mark_used([cell]);
        self.usage.borrow_mut().has_unknown_symbol |= !self.names.has(cell);
        self.names.node(cell)
    }

    pub(super) fn leave_out<'c>(&self, cells: impl IntoIterator<Item = &'c Cell>, why: &'static str) {
        let filled = cells.into_iter().filter(|cell| !cell.is_blank());
        self.usage.borrow_mut().reasons.extend(filled.map(|cell| (cell.position, why)));
    }

    pub(super) fn warn(&self, code: &'static str, span: Span, message: String, help: &'static str) {
        self.usage.borrow_mut().warnings.push(TableWarning { code, span, message, help });
    }

    /// Returns each unused row, and each group of cells that was left out of a used row on purpose, with the reason.
    fn left_out(&self) -> Vec<(Vec<&Cell>, &'static str)> {
        let usage = self.usage.borrow();
        let is_in_range = |cell: &Cell| self.range.is_none_or(|range| range.contains(cell.position));
        let filled_in_range = |row: &[Cell]| row.iter().filter(|cell| !cell.is_blank() && is_in_range(cell)).count();
        let first_used = usage.used.first().map_or(0, |&(row, _)| row as usize);
        let fewest_titles = usage.used.iter().map(|(_, column)| column).collect::<BTreeSet<_>>().len().min(2);
        let header = self.whole.rows[..first_used].iter().rposition(|row| filled_in_range(row) >= fewest_titles);
        let mut found = Vec::new();
        for (number, row) in self.whole.rows.iter().enumerate() {
            let filled: Vec<&Cell> = row.iter().filter(|cell| !cell.is_blank()).collect();
            let mut by_reason = BTreeMap::<_, Vec<&Cell>>::new();
            for &cell in &filled {
                if let Some(&why) = usage.reasons.get(&cell.position) {
                    by_reason.entry(why).or_default().push(cell);
                }
            }
            if filled.is_empty() || row.iter().any(|cell| usage.used.contains(&cell.position)) {
                found.extend(by_reason.into_iter().map(|(why, cells)| (cells, why)));
                continue;
            }
            let why = match (by_reason.into_keys().next(), self.range) {
                (Some(why), _) => why,
                (_, Some(range)) if number < range.top as usize => ABOVE_RANGE,
                (_, Some(range)) if number > range.bottom as usize => BELOW_RANGE,
                _ if filled_in_range(row) == 0 => BESIDE_RANGE,
                _ if header == Some(number) => "header",
                _ if number < first_used => "title",
                _ if is_summary(filled[0]) => "total",
                _ => "note",
            };
            found.push((filled, why));
        }
        found
    }
}

impl TableNotes {
    /// Adds the warnings and the left-out rows of one table.
    ///
    /// `node` is the table's source in the model, and `owner` is the reel set, win rule or table that has it.
    pub(super) fn add(&mut self, table: &TableImport, spec: &Spec, node: &Node, owner: &str) {
        let source = Source::of(node).map(|(source, _)| source);
        let facts = source.as_ref().and_then(|source| spec.sheet_facts.get(spec.sheets.get(source)?.as_ref().ok()?));
        table.warn_of_short_range(spec, source.as_ref());
        if let Some(facts) = facts {
            table.warn_of_uncalculated(facts);
            let has_formula = !table.usage.borrow().used.is_disjoint(&facts.formulas);
            self.with_formulas.extend(source.iter().filter(|_| has_formula).map(|source| source.path.clone()));
        }
        self.warnings.append(&mut table.usage.borrow_mut().warnings);
        let what = table.contents.name();
        for (cells, why) in table.left_out() {
            let (file, row) = match &source {
                Some(source) => (&*source.path, cells[0].position.0 as usize + 1),
                None => {
                    let (path, line, _) = spec.sources.place(cells[0].span);
                    (path.rsplit(['/', '\\']).next().unwrap_or(path), line)
                }
            };
            self.left_out.push(LeftOutRow {
                table: format!("the {what} of {owner}"),
                file: file.into(),
                sheet: facts.map(|facts| facts.name.clone()),
                row,
                text: cells.iter().map(|cell| &*cell.text).collect::<Vec<_>>().join(", "),
                why,
            });
        }
    }
}
