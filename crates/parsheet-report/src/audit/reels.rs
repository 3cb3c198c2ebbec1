//! The strips as inputs, and what follows from them: symbol counts, and the chances of what a window shows.

use super::{Audit, Content, Term};
use crate::number::Style;
use parsheet_model::limits::ROWS;
use parsheet_model::{Grid, Reel, Strip, Symbol};

/// Longer strips, or more of them, would make a workbook that no one opens.
const MOST_STOPS: usize = 5_000;
const MOST_COLUMNS: usize = 1_000;

/// The spreadsheet cells of a reel set. It has no reels if the set is too large, or its reels aren't independent.
#[derive(Default)]
pub(super) struct ReelSetCells {
    pub reels: Vec<ReelCells>,
}

/// The spreadsheet cells of one reel.
pub(super) struct ReelCells {
    /// The symbol at each position of the strip, with the first few repeated so that a window can wrap round. It is
    /// empty for a reel that draws each cell from a table.
    symbols: Vec<Term>,
    /// The weight of each of those positions, or of each entry of the table. It is empty for a strip whose stops are
    /// equally likely.
    weights: Vec<Term>,
    /// The sum of `counts`.
    pub total: Term,
    /// The weight of each symbol in the row where the chosen stop shows.
    counts: Vec<Term>,
}

impl Audit<'_> {
    /// Writes the strips of every reel set that the formulas can follow, and the count of each symbol on them.
    pub fn write_sets(&mut self) {
        let slot = self.slot;
        (self.strips.frozen, self.strips.column) = (3, 1);
        let fits = |reel: &Reel| !matches!(reel, Reel::Strip(strip) if strip.symbols.len() > MOST_STOPS);
        for set in &slot.reel_sets {
            if !set.is_simple()
                || set.reels.is_empty()
                || !set.reels.iter().all(fits)
                || usize::from(self.strips.column) > MOST_COLUMNS
            {
                self.sets.push(ReelSetCells::default());
                continue;
            }
            let mut reels: Vec<ReelCells> =
                set.reels.iter().enumerate().map(|(at, reel)| self.reel_inputs(&set.name, at, reel)).collect();
            self.strips.column += 1;
            self.counts.table(
                format!("Symbols on {}", set.name),
                ["Symbol".into()].into_iter().chain(reel_names(reels.len())),
            );
            for symbol in 0..slot.symbols.len() as Symbol {
                self.counts.line(slot.name(symbol));
                for (cells, reel) in reels.iter_mut().zip(&set.reels) {
                    let count = self.weight_of(cells, reel, symbol, 0, 0);
                    cells.counts.push(self.counts.formula(count, Style::Plain));
                }
            }
            self.counts.line("All");
            reels
                .iter_mut()
                .for_each(|cells| cells.total = self.counts.formula(Term::sum_of(&cells.counts), Style::Plain));
            if set.reels.iter().all(|reel| matches!(reel, Reel::Strip(_))) {
                self.counts
                    .line("Cycle")
                    .formula(reels.iter().map(|cells| cells.total.clone()).product(), Style::Plain);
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
            self.sets.push(ReelSetCells { reels });
        }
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

    /// Returns the weight of the stops at which `symbol` shows in this row.
    fn weight_of(&self, cells: &ReelCells, reel: &Reel, symbol: Symbol, row: usize, stop_row: usize) -> Term {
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
    pub fn rows_differ(&self, set: usize, grid: &Grid) -> bool {
        let is_weighted = |reel: &Reel| matches!(reel, Reel::Strip(strip) if !strip.weights.is_even());
        grid.most_cells() as usize > grid.reels() && self.slot.reel_sets[set].reels.iter().any(is_weighted)
    }

    /// Returns the weight with which one cell of the board shows any of `symbols`.
    pub fn in_cell(&mut self, set: usize, grid: &Grid, (reel, row): (usize, usize), symbols: &[Symbol]) -> Term {
        let (slot, stop_row) = (self.slot, grid.stop_row);
        if row == stop_row || !self.rows_differ(set, grid) {
            return symbols.iter().map(|&symbol| self.sets[set].reels[reel].counts[usize::from(symbol)].clone()).sum();
        }
        let title = format!(
            "Symbols on {} in row {}, with the stop in row {}",
            slot.reel_sets[set].name,
            row + 1,
            stop_row + 1
        );
        let counts = self.once(title.clone(), |audit| {
            audit.counts.table(title, ["Symbol".into()].into_iter().chain(reel_names(grid.reels())));
            let mut counts = Vec::new();
            for symbol in 0..slot.symbols.len() as Symbol {
                audit.counts.line(slot.name(symbol));
                for (cells, reel) in audit.sets[set].reels.iter().zip(&slot.reel_sets[set].reels) {
                    let count = audit.weight_of(cells, reel, symbol, row, stop_row);
                    counts.push(audit.counts.formula(count, Style::Plain));
                }
            }
            counts
        });
        symbols.iter().map(|&symbol| counts[usize::from(symbol) * grid.reels() + reel].clone()).sum()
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

    /// Returns the chance that a reel shows exactly `count` of `symbols`, and does not show `barred`.
    pub fn showing(
        &mut self,
        set: usize,
        grid: &Grid,
        reel: usize,
        (symbols, barred): (&[Symbol], Option<Symbol>),
        count: u32,
    ) -> Term {
        let at_height = |audit: &mut Self, rows: u32| {
            let total = audit.sets[set].reels[reel].total.clone();
            let Reel::Strip(strip) = &audit.slot.reel_sets[set].reels[reel] else {
                let [hit, bar] = [symbols, barred.as_slice()]
                    .map(|symbols| audit.in_cell(set, grid, (reel, 0), symbols) / total.clone());
                return Term::binomial(count, rows, &hit, &(Term::number(1) - hit.clone() - bar));
            };
            let cells = &audit.sets[set].reels[reel];
            let shown = |symbols: &[Symbol]| {
                let pairs =
                    (0..rows as usize).flat_map(|row| symbols.iter().map(move |&symbol| (row, usize::from(symbol))));
                let test = |(row, symbol): (_, usize)| {
                    format!("EXACT({},{})", cells.rows(strip, row), audit.names[symbol].text)
                };
                pairs.map(test).collect::<Vec<_>>().join("+")
            };
            let bar = barred.map_or(String::new(), |barred| format!(",--({}+0=0)", shown(&[barred])));
            let holds = |top: usize| {
                let window = || strip.downwards(top).take(rows as usize);
                window().filter(|shown| symbols.contains(shown)).count() == count as usize
                    && window().all(|shown| Some(shown) != barred)
            };
            cells.weight_where(strip, grid.stop_row, &format!("--({}+0={count}){bar}", shown(symbols)), holds) / total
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
    pub fn count_chances(&mut self, set: usize, grid: &Grid, symbols: &[Symbol], barred: Option<Symbol>) -> Vec<Term> {
        self.once(format!("counts {set} {grid:?} {symbols:?} {barred:?}"), |audit| {
            let without = barred.map_or(String::new(), |barred| format!(", with no {}", audit.slot.name(barred)));
            let subject = format!("{} on {}{without}", audit.names_of(symbols, " or "), audit.slot.reel_sets[set].name);
            let of_reel = |reel: usize| {
                let counts = 0..=grid.most_rows(reel).into();
                counts.map(|count| audit.showing(set, grid, reel, (symbols, barred), count)).collect()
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

fn stops(reel: &Reel) -> usize {
    match reel {
        Reel::Strip(strip) => strip.symbols.len(),
        Reel::Cells(table) => table.entries.len(),
    }
}

pub(super) fn reel_names(reels: usize) -> impl Iterator<Item = String> {
    (1..=reels).map(|reel| format!("Reel {reel}"))
}
