//! Runs the `on_land` rules on every board at once, by splitting the boards into cases with independent reels.
//!
//! A `for` whose actions keep to each cell's own reel changes every reel's columns on their own (`on_reels`). All else
//! runs once for the whole board, here, and whatever it reads of the board splits the case (`case`).

mod case;
mod on_reels;
mod scope;

pub(super) use case::{Case, is_within};

use super::column::Column;
use crate::effort::{Attempt, Budget, NEEDS_CELLS, Obstacle};
use crate::odds::Odds;
use crate::support::keeps_to_reel;
use parsheet_model::{Action, Among, Fault, Formula, Ratio, Rule, Selection, Slot, StageId, Value};
use scope::{Answers, LandScope};

/// No list of rules is followed through more cases than this.
const MOST_CASES: usize = 3_000;

/// A reel and a row.
type Place = (usize, usize);

/// Runs the rules of one stage, for one spin.
pub(super) struct Lander<'a> {
    pub slot: &'a Slot,
    pub id: StageId,
    pub spin: u32,
    pub budget: &'a mut Budget,
}

impl Lander<'_> {
    /// Returns the cases after these rules. `cell` is the cell in hand.
    pub fn run(&mut self, rules: &[Rule], cell: Place, case: Case) -> Attempt<Vec<Case>> {
        rules.iter().try_fold(vec![case], |cases, rule| self.each(cases, |this, case| this.apply(rule, cell, case)))
    }

    fn each<T, U>(&mut self, all: Vec<T>, step: impl Fn(&mut Self, T) -> Attempt<Vec<U>>) -> Attempt<Vec<U>> {
        let mut after = Vec::new();
        for one in all {
            after.extend(step(self, one)?);
            self.budget.spend(100).and(self.budget.require(after.len() <= MOST_CASES))?;
        }
        Ok(after)
    }

    fn scope<'s>(&'s self, vars: &'s [Value], cell: Place, answers: Answers<'s>) -> LandScope<'s> {
        LandScope { stage: &self.slot.stages[self.id], vars, spin: self.spin, cell, answers }
    }

    /// Splits a case until `read` has one result in each part.
    fn evaluate<T>(
        &mut self,
        case: Case,
        cell: Place,
        read: &impl Fn(&LandScope) -> Result<T, Fault>,
    ) -> Attempt<Vec<(Case, T)>> {
        let scope = self.scope(&case.vars, cell, Answers::Known(&case.known, None.into()));
        let result = read(&scope);
        if let Answers::Known(_, missing) = scope.answers
            && let Some(query) = missing.get()
        {
            let cases = case.split(query, self.budget)?;
            return self.each(cases, |this, case| this.evaluate(case, cell, read));
        }
        let result = result.map_err(|fault| mistake_in(&case, fault))?;
        Ok(vec![(case, result)])
    }

    fn apply(&mut self, rule: &Rule, cell: Place, case: Case) -> Attempt<Vec<Case>> {
        let chance = |scope: &LandScope| match rule.when.as_ref().map_or(Ok(true), |when| when.holds(scope))? {
            true => rule.chance.as_ref().map_or(Ok(Ratio::ONE), |chance| chance.formula.probability(scope)),
            false => Ok(Ratio::ZERO),
        };
        let cases = self.evaluate(case, cell, &chance)?;
        self.each(cases, |this, (case, chance)| {
            let (firing, all) = (chance.numerator() as u64, chance.denominator() as u64);
            let mut cases = Vec::from_iter((firing < all).then(|| case.clone().times(Odds::new(all - firing, all))));
            if firing > 0 {
                cases.extend(this.fire(rule, cell, case.times(Odds::new(firing, all)))?);
            }
            Ok(cases)
        })
    }

    fn fire(&mut self, rule: &Rule, cell: Place, case: Case) -> Attempt<Vec<Case>> {
        let count = rule.cells.as_ref().map_or(&rule.repeat, |selection| &selection.pick);
        let read =
            |scope: &LandScope| count.as_ref().map(|count| count.count_of("cells or repeats", scope)).transpose();
        let cases = self.evaluate(case, cell, &read)?;
        self.each(cases, |this, (case, count)| match &rule.cells {
            None => (0..count.unwrap_or(1)).try_fold(vec![case], |cases, _| this.act_in_each(rule, cell, cases)),
            Some(selection) if keeps_to_reel(this.slot, this.id, rule) => {
                this.on_reels(rule, selection, count, cell, case)
            }
            Some(selection) => {
                let cases = this.select(selection, count, cell, case)?;
                this.each(cases, |this, (case, cells)| {
                    cells.into_iter().try_fold(vec![case], |cases, cell| this.act_in_each(rule, cell, cases))
                })
            }
        })
    }

    /// Splits a case by the cells that a `for` goes over, of which `pick` are taken at random.
    fn select(
        &mut self,
        selection: &Selection,
        pick: Option<u32>,
        cell: Place,
        case: Case,
    ) -> Attempt<Vec<(Case, Vec<Place>)>> {
        let mut cases = vec![(case, Vec::new())];
        for reel in 0..self.slot.grid.reels() {
            cases = self.each(cases, |this, (case, cells): (Case, Vec<Place>)| {
                let mut budget = *this.budget;
                let parts =
                    case.split_reel(reel, |column| this.candidates(selection, cell, &case, reel, column), &mut budget)?;
                *this.budget = budget;
                let with = |rows: u16| cells.iter().copied().chain(rows_in(rows).map(|row| (reel, row))).collect();
                Ok(parts.into_iter().map(|(case, rows)| (case, with(rows))).collect())
            })?;
        }
        let Some(pick) = pick else { return Ok(cases) };
        self.each(cases, |this, (case, cells)| {
            let taken = cells.len().min(pick as usize);
            let ways = ways_to_take(cells.len(), taken).filter(|&ways| ways <= MOST_CASES as u64);
            this.budget.require(ways.is_some())?;
            let case = case.times(Odds::new(1, ways.unwrap_or(1)));
            Ok(subsets(&cells, taken).into_iter().map(|cells| (case.clone(), cells)).collect())
        })
    }

    /// Returns a bit for each row of a column that a `for` may go over. `around` is the cell of an outer `for`.
    fn candidates(
        &self,
        selection: &Selection,
        around: Place,
        case: &Case,
        reel: usize,
        column: &Column,
    ) -> Attempt<u16> {
        let mut rows = 0;
        for (row, &(shown, _)) in column.cells.iter().enumerate() {
            let scope = self.scope(&case.vars, (reel, row), Answers::Column(column));
            let is_among = match selection.among {
                Among::Cells => true,
                Among::Reels => row == 0,
                Among::Neighbours => reel.abs_diff(around.0) + row.abs_diff(around.1) == 1,
                Among::Connected | Among::Wins(_) => unreachable!("these are followed cell by cell"),
            };
            let shows = |symbols: &Vec<u8>| symbols.iter().any(|&symbol| scope.resolve(symbol) == shown);
            let passes = |test: &Formula| test.holds(&scope).map_err(|fault| mistake_in(case, fault));
            let is_chosen = is_among
                && selection.symbols.as_ref().is_none_or(shows)
                && selection.test.as_ref().map_or(Ok(true), passes)?;
            rows |= u16::from(is_chosen) << row;
        }
        Ok(rows)
    }

    fn act_in_each(&mut self, rule: &Rule, cell: Place, cases: Vec<Case>) -> Attempt<Vec<Case>> {
        rule.actions.iter().try_fold(cases, |cases, action| self.each(cases, |this, case| this.act(action, cell, case)))
    }

    fn act(&mut self, action: &Action, cell: Place, case: Case) -> Attempt<Vec<Case>> {
        match action {
            &Action::Draw(var, table, _) => {
                let table = &self.slot.tables[table];
                let weights = |scope: &LandScope| match table.weights.vary() {
                    true => table.weights.in_play(scope),
                    false => Ok(table.weights.as_slice().into()),
                };
                let cases = self.evaluate(case, cell, &weights)?;
                self.each(cases, |_, (case, weights)| {
                    let drawn = |(&value, &weight): (&Value, &u64)| {
                        let mut case = case.clone().times(Odds::new(weight, weights.iter().sum()));
                        case.vars[var] = value;
                        case
                    };
                    Ok(table.entries.iter().zip(&weights).filter(|(_, weight)| **weight > 0).map(drawn).collect())
                })
            }
            Action::Set(sets) => {
                let values =
                    |scope: &LandScope| sets.iter().map(|(_, to)| to.value(scope)).collect::<Result<Vec<_>, _>>();
                let assigned = |(mut case, values): (Case, Vec<Ratio>)| {
                    sets.iter().zip(values).for_each(|(&(var, _), value)| case.vars[var] = value.into());
                    case
                };
                Ok(self.evaluate(case, cell, &values)?.into_iter().map(assigned).collect())
            }
            Action::Change(_) => self.on_cell(action, cell, case),
            Action::Do(rules) => self.run(rules, cell, case),
            _ => unreachable!("a stage that does this as it lands is followed cell by cell"),
        }
    }
}

/// A case that stands for certain totals also holds boards that it doesn't stand for. A mistake there may be on one of
/// those, so only playing the boards out can tell.
fn mistake_in(case: &Case, fault: Fault) -> Obstacle {
    if case.totals.is_empty() { fault.into() } else { NEEDS_CELLS }
}

fn rows_in(rows: u16) -> impl Iterator<Item = usize> {
    parsheet_play::bits(rows.into())
}

/// Returns the binomial coefficient, or `None` if it doesn't fit.
fn ways_to_take(all: usize, taken: usize) -> Option<u64> {
    (0..taken as u64).try_fold(1u64, |ways, before| Some(ways.checked_mul(all as u64 - before)? / (before + 1)))
}

/// Lists every way to take so many of the cells, each in their own order.
fn subsets(cells: &[Place], taken: usize) -> Vec<Vec<Place>> {
    let Some(fewer) = taken.checked_sub(1) else { return vec![Vec::new()] };
    let ending = |last: usize| {
        subsets(&cells[..last], fewer).into_iter().map(move |before| [before, vec![cells[last]]].concat())
    };
    (fewer..cells.len()).flat_map(ending).collect()
}
