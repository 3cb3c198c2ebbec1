//! The chances of what a reel's window shows, and of the counts on the whole board.

use super::given::Spins;
use super::reels::{ReelCells, reel_names};
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Grid, Reel, Strip, Symbol};

impl Audit<'_> {
    /// Returns the weight of the stops at which `symbol` shows in this row.
    pub fn weight_of(&self, cells: &ReelCells, reel: &Reel, symbol: Symbol, row: usize, stop_row: usize) -> Term {
        match reel {
            Reel::Strip(strip) => {
                let test = format!("--EXACT({},{})", cells.rows(strip, row), self.names[usize::from(symbol)].text);
                cells.weight_where(strip, stop_row, &test, |top| strip.downwards(top).nth(row) == Some(symbol))
            }
            Reel::Cells(table) => table
                .entries
                .iter()
                .position(|&entry| entry == symbol)
                .map_or(Term::number(0), |at| cells.weights[at].clone()),
        }
    }

    /// Whether a symbol's chance may differ from row to row, as it can on a weighted strip with several rows.
    pub fn rows_differ(&self, Spins { set, grid, .. }: Spins) -> bool {
        let is_weighted = |reel: &Reel| matches!(reel, Reel::Strip(strip) if !strip.weights.is_even());
        grid.most_cells() as usize > grid.reels() && self.slot.reel_sets[set].reels.iter().any(is_weighted)
    }

    /// Returns the weight with which one cell of the board shows any of `symbols`.
    pub fn in_cell(
        &mut self,
        spins @ Spins { set, grid, .. }: Spins,
        (reel, row): (usize, usize),
        symbols: &[Symbol],
    ) -> Term {
        let (slot, stop_row) = (self.slot, grid.stop_row);
        if row == stop_row || !self.rows_differ(spins) {
            return symbols.iter().map(|&symbol| self.sets[set].reels[reel].counts[usize::from(symbol)].clone()).sum();
        }
        let title =
            format!("Symbols on {} in row {}, with the stop in row {}", self.sets[set].name, row + 1, stop_row + 1);
        let counts: Vec<Term> = self.once(title.clone(), |audit| {
            audit.counts.table(title, ["Symbol".into()].into_iter().chain(reel_names(grid.reels())));
            let mut counts = Vec::new();
            for symbol in 0..slot.symbols.len() as Symbol {
                audit.counts.line(slot.name(symbol));
                for (cells, reel) in audit.sets[set].clone().reels.iter().zip(&slot.reel_sets[set].reels) {
                    let count = audit.weight_of(cells, reel, symbol, row, stop_row);
                    counts.push(audit.counts.formula(count, Style::Plain));
                }
            }
            counts
        });
        symbols.iter().map(|&symbol| counts[usize::from(symbol) * grid.reels() + reel].clone()).sum()
    }

    /// Returns the weight of the stops that show `symbol` in a cell, and just so many of the condition's symbol on its reel.
    pub fn in_cell_with(&self, spins: Spins, (reel, row): (usize, usize), symbol: Symbol, count: u32) -> Term {
        let (Reel::Strip(strip), Some(given)) = (&self.slot.reel_sets[spins.set].reels[reel], spins.given) else {
            unreachable!("a condition is followed only on strips")
        };
        let (cells, rows) = (&self.sets[spins.set].reels[reel], usize::from(spins.grid.most_rows(reel)));
        let counted = self.count_test(cells, strip, rows, &[given.symbol], count);
        let test = format!("--EXACT({},{}),{counted}", cells.rows(strip, row), self.names[usize::from(symbol)].text);
        let holds = |top: usize| {
            strip.downwards(top).nth(row) == Some(symbol) && count_in(strip, top, rows, &[given.symbol]) == count
        };
        cells.weight_where(strip, spins.grid.stop_row, &test, holds)
    }

    /// Returns the test, for each position of a strip, that a window of so many rows shows just `count` of `symbols`.
    fn count_test(&self, cells: &ReelCells, strip: &Strip, rows: usize, symbols: &[Symbol], count: u32) -> String {
        let of_row = |row: usize| {
            symbols.iter().map(move |&symbol| {
                format!("EXACT({},{})", cells.rows(strip, row), self.names[usize::from(symbol)].text)
            })
        };
        format!("--({}+0={count})", Vec::from_iter((0..rows).flat_map(of_row)).join("+"))
    }

    /// Returns each height that the reel may have, with its chance.
    pub fn heights(&mut self, grid: &Grid, reel: usize) -> Vec<(u32, Term)> {
        let table = &grid.heights[reel];
        let own =
            if *grid == self.slot.grid { None } else { self.slot.stages.iter().find(|stage| stage.grid == *grid) };
        let title =
            format!("Heights of reel {}{}", reel + 1, own.map_or(String::new(), |stage| format!(" in {}", stage.name)));
        let chances =
            self.chances(title, table.entries.iter().map(|rows| format!("{rows} rows")).collect(), &table.weights);
        let heights = table.entries.iter().map(|&rows| rows.into()).zip(chances);
        heights.filter(|(rows, _)| *rows <= grid.most_rows(reel).into()).collect()
    }

    /// Returns the chance that a reel shows exactly `count` of `symbols`, and does not show `barred`. With `of_given`, it
    /// must also show just so many of the condition's symbol.
    pub fn showing(
        &mut self,
        spins @ Spins { set, grid, given }: Spins,
        reel: usize,
        (symbols, barred): (&[Symbol], Option<Symbol>),
        count: u32,
        of_given: Option<u32>,
    ) -> Term {
        let counted = given.map(|given| [given.symbol]);
        let wanted = [(symbols, count), (barred.as_slice(), 0)]
            .into_iter()
            .chain(counted.as_ref().map(|symbol| &symbol[..]).zip(of_given));
        let wanted = Vec::from_iter(wanted.filter(|(symbols, _)| !symbols.is_empty()));
        let at_height = |audit: &mut Self, rows: u32| {
            let total = audit.sets[set].reels[reel].total.clone();
            let Reel::Strip(strip) = &audit.slot.reel_sets[set].reels[reel] else {
                let [hit, bar] = [symbols, barred.as_slice()]
                    .map(|symbols| audit.in_cell(spins, (reel, 0), symbols) / total.clone());
                return Term::binomial(count, rows, &hit, &(Term::number(1) - hit.clone() - bar));
            };
            let cells = &audit.sets[set].reels[reel];
            let tests = Vec::from_iter(
                wanted.iter().map(|&(symbols, count)| audit.count_test(cells, strip, rows as usize, symbols, count)),
            );
            let holds = |top: usize| {
                wanted.iter().all(|&(symbols, count)| count_in(strip, top, rows as usize, symbols) == count)
            };
            cells.weight_where(strip, grid.stop_row, &tests.join(","), holds) / total
        };
        self.heights(grid, reel)
            .into_iter()
            .filter(|&(rows, _)| rows >= count)
            .map(|(rows, chance)| chance * at_height(self, rows))
            .sum()
    }

    /// For each count, returns the chance that the board shows exactly that many of `symbols`, and no `barred`.
    ///
    /// Reels are independent, so their chances are convolved one reel at a time:
    /// `up_to(r, n) = Σ over k of up_to(r − 1, n − k) × reel(r, k)`.
    pub fn count_chances(&mut self, spins: Spins, symbols: &[Symbol], barred: Option<Symbol>) -> Vec<Term> {
        self.once(format!("counts {} {symbols:?} {barred:?}", self.spins_key(spins)), |audit| {
            let without = barred.map_or(String::new(), |barred| format!(", with no {}", audit.slot.name(barred)));
            let (grid, shown) = (spins.grid, audit.names_of(symbols, " or ") + &without);
            let subject = format!("{shown} on {}", audit.spins_name(spins));
            if let Some(given) = spins.given {
                let chances = audit.count_chances_given(spins, given, (symbols, barred), &shown);
                audit.counts.table(
                    format!("Chances of {subject}"),
                    ["Count".into()].into_iter().chain((0..chances.len()).map(|count| count.to_string())),
                );
                audit.counts.line("All reels");
                return chances.into_iter().map(|chance| audit.counts.formula(chance, Style::Plain)).collect();
            }
            let of_reel = |reel: usize| {
                let counts = 0..=grid.most_rows(reel).into();
                counts.map(|count| audit.showing(spins, reel, (symbols, barred), count, None)).collect()
            };
            let by_reel: Vec<Vec<Term>> = (0..grid.reels()).map(of_reel).collect();
            let (sheet, columns) = (&mut audit.counts, |most: usize| {
                ["Count".into()].into_iter().chain((0..most).map(|count| count.to_string()))
            });
            sheet.table(
                format!("Chances of {subject}, by reel"),
                columns(by_reel.iter().map(Vec::len).max().unwrap_or(0)),
            );
            let mut write = |(name, chances): (String, Vec<Term>)| -> Vec<Term> {
                sheet.line(name);
                chances.into_iter().map(|chance| sheet.formula(chance, Style::Plain)).collect()
            };
            let by_reel: Vec<Vec<Term>> = reel_names(grid.reels()).zip(by_reel).map(&mut write).collect();
            sheet.table(format!("Chances of {subject}, added up"), columns(grid.most_cells() as usize + 1));
            by_reel.iter().zip(1..).fold(vec![Term::number(1)], |before, (reel, number)| {
                sheet.line(format!("Up to reel {number}"));
                let ways = |count: usize| {
                    let splits = reel.iter().zip(0..=count);
                    splits.filter_map(|(own, taken)| Some(before.get(count - taken)?.clone() * own.clone())).sum()
                };
                (0..before.len() + reel.len() - 1).map(|count| sheet.formula(ways(count), Style::Plain)).collect()
            })
        })
    }
}

impl ReelCells {
    /// Returns the range of cells that show in this row, as each position of the strip comes to the top.
    fn rows(&self, strip: &Strip, row: usize) -> String {
        Term::range(&self.symbols[row..row + strip.symbols.len()])
    }

    /// Returns the weight of the windows that pass `tests`. `holds` must make the same test in Rust, given the position
    /// at the top of the window.
    fn weight_where(&self, strip: &Strip, stop_row: usize, tests: &str, holds: impl Fn(usize) -> bool) -> Term {
        let (stops, weights) = (strip.symbols.len(), self.weights.get(stop_row..stop_row + strip.symbols.len()));
        let value =
            (0..stops).filter(|&top| holds(top)).map(|top| weights.map_or(1.0, |weights| weights[top].value)).sum();
        Term::of_text(
            format!(
                "SUMPRODUCT({tests}{})",
                weights.map_or(String::new(), |weights| format!(",{}", Term::range(weights)))
            ),
            value,
        )
    }
}

/// Counts `symbols` in the window of so many rows whose top is at this position.
fn count_in(strip: &Strip, top: usize, rows: usize, symbols: &[Symbol]) -> u32 {
    strip.downwards(top).take(rows).filter(|shown| symbols.contains(shown)).count() as u32
}
