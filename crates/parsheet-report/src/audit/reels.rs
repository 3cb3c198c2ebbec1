//! The strips as inputs, and the counts of their symbols.

use super::{Audit, Content, Term};
use crate::number::Style;
use parsheet_model::limits::ROWS;
use parsheet_model::{Reel, ReelSet, Symbol};
use std::rc::Rc;

/// Longer strips, or more of them, would make a workbook that no one opens.
const MOST_STOPS: usize = 5_000;
const MOST_COLUMNS: usize = 1_000;

/// The spreadsheet cells of a reel set. It has no reels if the set is too large, or its reels aren't independent.
#[derive(Default)]
pub(super) struct ReelSetCells {
    /// The set's name, with that of a mode if this is that mode's own version.
    pub name: String,
    pub reels: Vec<ReelCells>,
}

/// The spreadsheet cells of one reel.
pub(super) struct ReelCells {
    /// The symbol at each position of the strip, with the first few repeated so that a window can wrap round. It is
    /// empty for a reel that draws each cell from a table.
    pub symbols: Vec<Term>,
    /// The weight of each of those positions, or of each entry of the table. It is empty for a strip whose stops are
    /// equally likely.
    pub weights: Vec<Term>,
    /// The sum of `counts`.
    pub total: Term,
    /// The weight of each symbol in the row where the chosen stop shows.
    pub counts: Vec<Term>,
}

impl Audit<'_> {
    /// Writes the strips of the mode in hand, but for those that are written already.
    pub fn write_sets(&mut self) {
        let (slot, key) = (self.slot, |set: &ReelSet| {
            format!(
                "set {} {:?}",
                set.name,
                Vec::from_iter(set.reels.iter().map(|reel| Vec::from_iter(reel.weighted())))
            )
        });
        self.sets =
            slot.reel_sets.iter().map(|set| self.once(key(set), |audit| Rc::new(audit.write_set(set)))).collect();
    }

    /// Writes the strips of a reel set, and the count of each symbol on them, if the formulas can follow it.
    fn write_set(&mut self, set: &ReelSet) -> ReelSetCells {
        let slot = self.slot;
        (self.strips.frozen, self.strips.column) = (3, self.strips.column.max(1));
        let fits = |reel: &Reel| !matches!(reel, Reel::Strip(strip) if strip.symbols.len() > MOST_STOPS);
        if !set.is_simple()
            || set.reels.is_empty()
            || !set.reels.iter().all(fits)
            || usize::from(self.strips.column) > MOST_COLUMNS
        {
            return ReelSetCells::default();
        }
        let name = self.title(set.name.clone());
        let mut reels: Vec<ReelCells> =
            set.reels.iter().enumerate().map(|(at, reel)| self.reel_inputs(&name, at, reel)).collect();
        self.strips.column += 1;
        self.counts.table(format!("Symbols on {name}"), ["Symbol".into()].into_iter().chain(reel_names(reels.len())));
        for symbol in 0..slot.symbols.len() as Symbol {
            self.counts.line(slot.name(symbol));
            for (cells, reel) in reels.iter_mut().zip(&set.reels) {
                let count = self.weight_of(cells, reel, symbol, 0, 0);
                cells.counts.push(self.counts.formula(count, Style::Plain));
            }
        }
        self.counts.line("All");
        reels.iter_mut().for_each(|cells| cells.total = self.counts.formula(Term::sum_of(&cells.counts), Style::Plain));
        if set.reels.iter().all(|reel| matches!(reel, Reel::Strip(_))) {
            self.counts.line("Cycle").formula(reels.iter().map(|cells| cells.total.clone()).product(), Style::Plain);
        }
        self.counts.line("Stops with an unknown symbol");
        for (cells, reel) in reels.iter().zip(&set.reels) {
            let all = if cells.weights.is_empty() {
                Term::number(stops(reel) as u32)
            } else {
                Term::sum_of(&cells.weights[..stops(reel)])
            };
            self.counts.formula(all - cells.total.clone(), Style::Plain);
        }
        ReelSetCells { name, reels }
    }

    /// Numbers the rows of the strips.
    pub fn number_stops(&mut self) {
        let longest =
            self.strips.cells.iter().filter(|cell| matches!(cell.2, Content::InputText(_))).map(|cell| cell.0).max();
        for row in (2..=longest.unwrap_or(0)).take_while(|_| longest.is_some()) {
            (self.strips.row, self.strips.column) = (row, 0);
            if row == 2 {
                self.strips.put(Content::Header("Stop".into()), 0.0)
            } else {
                self.strips.count(row - 2)
            };
        }
    }

    /// Writes one reel as inputs. The caller fills in its counts and its total.
    fn reel_inputs(&mut self, set: &str, at: usize, reel: &Reel) -> ReelCells {
        let (total, counts) = (Term::number(0), Vec::new());
        let strip = match reel {
            Reel::Strip(strip) => strip,
            Reel::Cells(table) => {
                let names = table.entries.iter().map(|&symbol| self.slot.name(symbol).into()).collect();
                let weights = self.weights(format!("Cells of reel {} in {set}", at + 1), names, &table.weights);
                return ReelCells { symbols: Vec::new(), weights, total, counts };
            }
        };
        let grids = self.slot.stages.iter().map(|stage| &stage.grid);
        let rows = grids.flat_map(|grid| (0..grid.reels()).map(|reel| grid.most_rows(reel))).max();
        let (sheet, stops, wrap) =
            (&mut self.strips, strip.symbols.len(), usize::from(rows.unwrap_or(1)).min(ROWS) - 1);
        if at == 0 {
            sheet.cells.push((1, sheet.column, Content::Title(set.into())));
        }
        let mut column = |header: String, input: &dyn Fn(usize) -> (Content, f64)| {
            let (column, mut cells) = (sheet.column, Vec::<Term>::new());
            for position in 0..stops + wrap {
                (sheet.row, sheet.column) = (3 + position as u32, column);
                cells.push(match input(position % stops) {
                    (content, value) if position < stops => sheet.put(content, value),
                    (Content::InputText(name), _) => {
                        sheet.put(Content::Copy(cells[position % stops].text.clone(), name), 0.0)
                    }
                    _ => sheet.formula(cells[position % stops].clone(), Style::Plain),
                });
            }
            sheet.cells.push((2, column, Content::Header(header)));
            cells
        };
        let symbols = column(format!("Reel {}", at + 1), &|stop| {
            (Content::InputText(self.slot.name(strip.symbols[stop]).into()), 0.0)
        });
        let weight = |stop: usize| {
            (Content::Input(strip.weights.as_slice()[stop] as f64, Style::Plain), strip.weights.as_slice()[stop] as f64)
        };
        let weights = if strip.weights.is_even() { Vec::new() } else { column("Weight".into(), &weight) };
        ReelCells { symbols, weights, total, counts }
    }
}

fn stops(reel: &Reel) -> usize {
    match reel {
        Reel::Strip(strip) => strip.symbols.len(),
        Reel::Cells(table) => table.entries.len(),
    }
}

pub(super) fn reel_names(reels: usize) -> impl Iterator<Item = String> {
    (1..=reels).map(|reel| format!("Reel {reel}"))
}
