//! Rows that sum up a table of weights, and entries that only look like those.

use super::TableImport;
use super::numbers::{is_number, number_in};
use super::sheet::{Cell, Row};
use super::titles::{is_only_summary, is_summary};
use parsheet_model::Ratio;

/// The code of the finding that an entry may be a total.
pub(super) const CODE: &str = "total-read-as-entry";
/// The keys that a message offers if a row may be either a total or an entry.
const TOTALS_KEYS: &str = "`totals: true` or `totals: false`";

/// Whether a spreadsheet could show `amount` as this cell, with as many decimal places as the cell has.
pub(super) fn shows(cell: &Cell, amount: f64) -> bool {
    let places = cell.text.rsplit_once(['.', ',']).map(|(_, places)| places.matches(char::is_numeric).count());
    let unit =
        places.map_or(0.0, |places| 0.1f64.powi(places as i32)) / if cell.text.ends_with('%') { 100.0 } else { 1.0 };
    number_in(cell).is_some_and(|shown| (shown.to_f64() - amount).abs() <= unit / 2.0 + 1e-9 * amount)
}

impl TableImport<'_> {
    /// Returns the cell, such as `Total`, which suggests that this row is a total or an average.
    pub(super) fn summary_title<'s>(&self, row: &Row<'s>) -> Option<&'s Cell> {
        row.iter().copied().find(|cell| is_summary(cell) && !self.names.has(cell))
    }

    /// Returns the rows that are entries. `columns` are the table's columns, with the weights last.
    ///
    /// From `first_titled` on, each row has a title such as `Total`.
    pub(super) fn without_totals<'s>(
        &self,
        rows: Vec<Row<'s>>,
        first_titled: usize,
        columns: &[usize],
    ) -> Option<Vec<Row<'s>>> {
        let has_totals = self.fields.optional("totals", |flag| self.reader.flag(flag))?;
        let (key, weight) = (columns[columns.len() - 2], columns[columns.len() - 1]);
        let numeric: Vec<usize> = columns
            .iter()
            .copied()
            .filter(|&column| rows[..first_titled].iter().all(|row| is_number(row[column])))
            .collect();
        let (mut entries, mut sum, count) = (Vec::<Row>::new(), 0.0, rows.len());
        for (at, row) in rows.into_iter().enumerate() {
            let is_total = match (has_totals, self.summary_title(&row)) {
                (Some(has_totals), _) => has_totals && at >= first_titled.min(count - 1),
                (None, None) => false,
                (None, Some(title)) => {
                    let is_sum = !entries.is_empty() && shows(row[weight], sum);
                    let is_mean = !entries.is_empty() && shows(row[weight], sum / entries.len() as f64);
                    let could_be_entry = first_titled == 0
                        || is_number(row[weight])
                            && !row[key].is_blank()
                            && numeric.iter().all(|&column| is_number(row[column]));
                    match (at >= first_titled, is_only_summary(title)) {
                        (true, _) if !could_be_entry => true,
                        (true, true) if is_sum || is_mean => true,
                        (true, true) if first_titled > 0 => {
                            let cause = format!(
                                "this row is titled `{}`, but its weight is not the sum of those above it",
                                title.text
                            );
                            return self.ambiguous(title.span, cause, TOTALS_KEYS);
                        }
                        _ if is_sum && entries.len() > 1 => {
                            let cause = "this row may be an entry, or the total of the weights above it";
                            return self.ambiguous(title.span, cause, TOTALS_KEYS);
                        }
                        _ => false,
                    }
                }
            };
            if is_total {
                self.leave_out(row, "total");
            } else {
                sum += number_in(row[weight]).map_or(0.0, Ratio::to_f64);
                entries.push(row);
            }
        }
        Some(entries)
    }

    /// Reports a last weight that is the sum of three or more others, since it may be a total without a title.
    ///
    /// `cell` holds that weight.
    pub(super) fn refuse_untitled_total(&self, weights: &[Ratio], cell: &Cell) -> Option<()> {
        let Some((&last, others)) = weights.split_last() else { return Some(()) };
        if others.len() < 3 || Ratio::sum(others.iter().copied()) != Some(last) || self.fields.get("totals").is_some() {
            return Some(());
        }
        let cause = "this may be the total of the weights";
        match self.range {
            None => return self.ambiguous(cell.span, cause, TOTALS_KEYS),
            // A range that ends at this very row says that it is an entry.
            Some(range) if range.bottom == cell.position.0 => {}
            Some(_) => {
                let help = "write `totals: true` beside the path to leave it out, or `totals: false` if it is an entry";
                self.warn(CODE, cell.span, format!("{cause}, and is read as an entry"), help);
            }
        }
        Some(())
    }
}
