//! Formulas of a workbook whose values were never calculated. They are a mistake only where the table needs them.

use super::TableImport;
use super::sheet::Cell;
use crate::read::{NO_VALUE, SheetFacts, cell_name};
use parsheet_model::Diagnostic;

const HELP: &str = "open the workbook in a spreadsheet and save it, so that its formulas are calculated; LibreOffice needs Ctrl+Shift+F9 first";

impl TableImport<'_> {
    /// Reports an uncalculated formula in a cell that the table needs.
    ///
    /// `is_read` says whether the table was read without a mistake. If it wasn't, any such formula may be the cause.
    pub(super) fn refuse_uncalculated(&self, facts: Option<&SheetFacts>, is_read: bool) -> Option<()> {
        let is_uncalculated = |cell: &&Cell| {
            cell.text == NO_VALUE || facts.is_some_and(|facts| facts.uncalculated.contains(&cell.position))
        };
        let uncalculated: Vec<&Cell> = self.sheet.cells().filter(is_uncalculated).collect();
        if uncalculated.is_empty() {
            return Some(());
        }
        // A column of such cells may have passed for notes, so the table is also read with a number in each.
        let mut with_numbers = self.sheet.clone();
        for cell in with_numbers.rows.iter_mut().flatten().filter(|cell| cell.text == NO_VALUE) {
            cell.text = "1".into();
        }
        let mut needed = self.usage_with(with_numbers).unwrap_or_default().used;
        needed.extend(&self.usage.borrow().used);
        let cell = match uncalculated.iter().find(|cell| needed.contains(&cell.position)) {
            Some(cell) => cell,
            None if is_read => return Some(()),
            None => &uncalculated[0],
        };
        let message = format!("cell {} has a formula that was never calculated", cell_name(cell.position));
        self.reader.report(Diagnostic::error(cell.span, message).help(HELP))
    }

    /// Warns if the table uses a formula whose stored value may be out of date.
    pub(super) fn warn_of_uncalculated(&self, facts: &SheetFacts) {
        let first = self.usage.borrow().used.intersection(&facts.perhaps_uncalculated).next().copied();
        if let Some(position @ (row, column)) = first {
            let cell = &self.whole.rows[row as usize][column as usize];
            let message = format!(
                "cell {} is read as {}, but the workbook says that its formulas are still to be calculated",
                cell_name(position),
                cell.text
            );
            self.warn("formula-not-calculated", cell.span, message, HELP);
        }
    }
}
