//! A spin that a mode draws from those on which one symbol's count meets a condition.
//!
//! Each figure of a spin is a product over the reels. Under the condition, each reel's factor is split by how many of
//! the symbol that reel shows, and only the terms whose counts add up to an allowed total are kept:
//!
//! ```text
//! before(r, n) = Σ over k of before(r − 1, n − k) × factor(r, k)
//! after(r, n)  = Σ over k of factor(r, k) × after(r + 1, n + k), and past the last reel 1 if n is allowed
//! kept         = Σ over n of before(m, n) × after(m + 1, n), for the middle reel m
//! ```
//!
//! Counts from which the condition stays the same are taken as one.

use super::condition::Condition;
use super::rules::KnownBoard;
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Expr, Formula, Grid, Reel, StageId, Symbol};

/// The spins that a table is about: those of one reel set on one grid, perhaps under a condition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spins<'s> {
    pub set: usize,
    pub grid: &'s Grid,
    pub given: Option<&'s Condition>,
}

/// One reel's factor of a product, with its name, by the count of the condition's symbol on that reel.
pub(super) type Factor = (String, Vec<Term>);

impl Audit<'_> {
    /// Returns a mode's `given` as a condition, if it counts one symbol, on strips and on a grid of fixed heights.
    pub fn condition(&self, id: StageId, given: &Formula) -> Option<Condition> {
        let stage = &self.slot.stages[id];
        let sets = self.unmodified_spin(id)?.reels.entries.iter().map(|&set| &self.slot.reel_sets[set]);
        (stage.grid.is_fixed() && sets.flat_map(|set| &set.reels).all(|reel| matches!(reel, Reel::Strip(_))))
            .then_some(())?;
        let symbol =
            given.expr.parts().find_map(|part| if let Expr::Count(symbol) = *part { Some(symbol) } else { None })?;
        let holds = |count: u32| {
            let board = KnownBoard { count: Some((symbol, count)), ..KnownBoard::default() };
            Some(!board.value(self.slot, &given.expr)?.is_zero())
        };
        let mut allowed: Vec<bool> = (0..=stage.grid.most_cells()).map(holds).collect::<Option<_>>()?;
        while matches!(allowed[..], [.., one, other] if one == other) {
            allowed.pop();
        }
        Some(Condition { symbol, allowed, text: given.text.clone() })
    }

    /// Describes these spins, in a way that tells them from any others of the workbook.
    pub fn spins_name(&self, spins: Spins) -> String {
        let grid = self
            .slot
            .stages
            .iter()
            .find(|stage| stage.grid == *spins.grid)
            .filter(|stage| stage.grid != self.slot.grid);
        let grid = grid.map_or(String::new(), |stage| format!(", on the grid of {}", stage.name));
        let given = spins.given.map_or(String::new(), |given| format!(", given {}", given.text));
        format!("{}{grid}{given}", self.sets[spins.set].name)
    }

    /// Returns what the formulas of these spins depend on, as a key for [`Audit::once`].
    pub fn spins_key(&self, spins: Spins) -> String {
        format!("{} {:?} {:?}", self.sets[spins.set].name, spins.grid, spins.given)
    }

    /// Writes a row of terms by count on the sheet Given, once, and returns its cells.
    pub fn row_by_count(&mut self, spins: Spins, name: &str, terms: impl FnOnce(&mut Self) -> Vec<Term>) -> Vec<Term> {
        self.once(format!("by count {} {name}", self.spins_key(spins)), |audit| {
            let (terms, title) = (terms(audit), format!("Spins of {}", audit.spins_name(spins)));
            let given = spins.given.expect("only a condition splits by count");
            let counts = (0..given.allowed.len().max(terms.len()))
                .map(|count| format!("{count} of {}", audit.slot.name(given.symbol)));
            audit.given.continue_table(&title, ["Term".into()].into_iter().chain(counts)).line(name);
            terms.into_iter().map(|term| audit.given.formula(term, Style::Plain)).collect()
        })
    }

    fn before(&mut self, spins: Spins, given: &Condition, factors: &[Factor]) -> Vec<Term> {
        let Some((last, earlier)) = factors.split_last() else { return vec![Term::number(1)] };
        let name = format!("Up to here: {}", Vec::from_iter(factors.iter().map(|factor| &*factor.0)).join("; "));
        self.row_by_count(spins, &name, |audit| given.convolved(&audit.before(spins, given, earlier), &last.1))
    }

    fn after(&mut self, spins: Spins, given: &Condition, factors: &[Factor]) -> Vec<Term> {
        let Some((first, later)) = factors.split_first() else {
            return self.row_by_count(spins, "The count is allowed", |_| {
                given.allowed.iter().map(|&is| Term::number(u8::from(is))).collect()
            });
        };
        let name = format!("From here on: {}", Vec::from_iter(factors.iter().map(|factor| &*factor.0)).join("; "));
        self.row_by_count(spins, &name, |audit| {
            let later = audit.after(spins, given, later);
            let from = |count: usize| {
                first.1.iter().zip(count..).map(|(term, sum)| term.clone() * later[given.lumped(sum)].clone()).sum()
            };
            (0..later.len()).map(from).collect()
        })
    }

    /// Returns the part of the product of these factors, one for each reel, in which the condition holds.
    pub fn kept(&mut self, spins: Spins, given: &Condition, factors: &[Factor]) -> Term {
        let (left, right) = factors.split_at(factors.len().div_ceil(2));
        Term::sum_product(&self.before(spins, given, left), &self.after(spins, given, right))
    }

    /// Returns the weight of the stops that show one of these symbols in a cell, as a factor.
    pub fn cell_factor(&mut self, spins: Spins, (reel, row): (usize, usize), symbols: &[Symbol]) -> Factor {
        let is_any = symbols.len() == self.slot.symbols.len();
        let name = match symbols {
            _ if is_any => format!("reel {} has anything", reel + 1),
            _ => format!("reel {}, row {} has {}", reel + 1, row + 1, self.class_name(symbols)),
        };
        let cells = self.row_by_count(spins, &name, |audit| {
            let counts = 0..=u32::from(spins.grid.most_rows(reel));
            if let [symbol] = *symbols {
                return counts.map(|count| audit.in_cell_with(spins, (reel, row), symbol, count)).collect();
            }
            let parts =
                Vec::from_iter(symbols.iter().map(|&symbol| audit.cell_factor(spins, (reel, row), &[symbol]).1));
            counts.map(|count| parts.iter().map(|part| part[count as usize].clone()).sum()).collect()
        });
        (name, cells)
    }

    /// Returns the chance that a reel shows exactly `count` of some symbols and none of another, as a factor.
    pub fn showing_factor(
        &mut self,
        spins: Spins,
        reel: usize,
        shown: (&[Symbol], Option<Symbol>),
        count: u32,
    ) -> Factor {
        let without = shown.1.map_or(String::new(), |barred| format!(" and no {}", self.slot.name(barred)));
        let name = format!("reel {} shows {count} of {}{without}", reel + 1, self.names_of(shown.0, " or "));
        let cells = self.row_by_count(spins, &name, |audit| {
            (0..=spins.grid.most_rows(reel).into())
                .map(|own| audit.showing(spins, reel, shown, count, Some(own)))
                .collect()
        });
        (name, cells)
    }

    /// Returns the chance that a natural spin meets the condition, or 1 if there is none.
    pub fn chance_of_condition(&mut self, spins: Spins) -> Term {
        let Some(given) = spins.given else { return Term::number(1) };
        self.once(format!("condition {}", self.spins_key(spins)), |audit| {
            let natural = audit.count_chances(Spins { given: None, ..spins }, &[given.symbol], None);
            let allowed = natural.into_iter().enumerate().filter(|&(count, _)| given.allows(count));
            let title = format!("Spins of {}", audit.spins_name(spins));
            audit.features.table(title, ["", "Chance in a natural spin", "Odds"]);
            audit.features.line("The condition holds").chance(allowed.map(|(_, chance)| chance).sum())
        })
    }

    /// Does what [`Audit::count_chances`] does, among the spins that meet the condition.
    pub fn count_chances_given(
        &mut self,
        spins: Spins,
        given: &Condition,
        shown: (&[Symbol], Option<Symbol>),
        subject: &str,
    ) -> Vec<Term> {
        if shown == (&[given.symbol], None) {
            let natural = self.count_chances(Spins { given: None, ..spins }, shown.0, None).into_iter().enumerate();
            let whole = self.chance_of_condition(spins);
            return natural
                .map(|(count, chance)| if given.allows(count) { chance.per(&whole) } else { Term::number(0) })
                .collect();
        }
        // A row has the chances of one count of the symbols, by the count of the condition's symbol.
        let mut rows = vec![vec![Term::number(1)]];
        for reel in 0..spins.grid.reels() {
            let own = Vec::from_iter(
                (0..=spins.grid.most_rows(reel).into()).map(|count| self.showing_factor(spins, reel, shown, count).1),
            );
            let row = |count: usize| {
                let splits = own
                    .iter()
                    .zip(0..=count)
                    .filter_map(|(factor, taken)| Some(given.convolved(rows.get(count - taken)?, factor)));
                let sums =
                    splits.reduce(|sums, more| sums.into_iter().zip(more).map(|(one, other)| one + other).collect());
                self.row_by_count(spins, &format!("Up to reel {}: {count} of {subject}", reel + 1), |_| {
                    sums.unwrap_or_default()
                })
            };
            rows = (0..rows.len() + own.len() - 1).map(row).collect();
        }
        let (allowed, whole) = (self.after(spins, given, &[]), self.chance_of_condition(spins));
        rows.iter().map(|row| Term::sum_product(row, &allowed).per(&whole)).collect()
    }
}
