//! Runs a `for` that keeps to each cell's reel on every column, by walking every sequence of its random draws.
//!
//! What the rule adds to a variable is a sum over the reels, and so is noted in the columns' `parts`. So are the cells
//! that a `pick` has to choose from, `n`, and those that it takes, `k`. Every subset of a column's cells is listed with
//! the column's own odds, and a case with the right `k` then weighs each of its boards by `1 / C(n, k)`.

use super::{Case, Lander, Place, mistake_in, ways_to_take};
use crate::effort::{Attempt, too_fine};
use crate::law::column::Column;
use crate::odds::{Mixture, Odds, add_to};
use crate::variables::is_only_added_to;
use parsheet_model::{Action, Among, Expr, Formula, Ratio, Reading, Rule, Selection, nested};
use parsheet_play::{Board, Round, Visit, Walk, run_within_spin};

/// No reel is followed with more columns than this.
const MOST_COLUMNS: usize = 300_000;

/// Returns a rule that does these actions on some rows of whatever reel it is given.
fn on_rows(rows: u16, order: Option<&Formula>, actions: &[Action]) -> Rule {
    let is_chosen = (0..u16::BITS).map(|row| Expr::Number(Ratio::whole((rows >> row & 1).into())));
    let expr = Expr::Nth([Expr::Reading(Reading::Row)].into_iter().chain(is_chosen).collect());
    let (test, order) = (Some(Formula { expr, text: String::new(), span: Default::default() }), order.cloned());
    let cells = Selection { among: Among::Cells, symbols: None, test, pick: None, order, limit: None, choice: None };
    Rule { cells: Some(cells), actions: actions.into(), ..Rule::default() }
}

impl Lander<'_> {
    /// Runs a `for` on all the reels. `around` is the cell of an outer `for`.
    pub(super) fn on_reels(
        &mut self,
        rule: &Rule,
        selection: &Selection,
        pick: Option<u32>,
        around: Place,
        mut case: Case,
    ) -> Attempt<Vec<Case>> {
        let mut summed: Vec<usize> = nested([rule]).flat_map(Rule::assigned).collect();
        summed.sort_unstable();
        summed.dedup();
        summed.retain(|&var| is_only_added_to([rule], var));
        for reel in 0..case.reels.len() {
            let mut changed = Mixture::default();
            for (column, &odds) in case.reels[reel].iter() {
                let all = self.candidates(selection, around, &case, reel, column)?;
                let is_taken =
                    |&rows: &u16| rows & !all == 0 && pick.map_or(rows == all, |most| rows.count_ones() <= most);
                for rows in (if pick.is_some() { 0 } else { all }..=all).filter(is_taken) {
                    let counts = pick.iter().flat_map(|_| [all, rows].map(|rows| Ratio::from(rows.count_ones())));
                    let column =
                        Column { parts: column.parts.iter().copied().chain(counts).collect(), ..column.clone() };
                    let rule = (rows != 0).then(|| on_rows(rows, selection.order.as_ref(), &rule.actions));
                    self.walk(rule.as_slice(), &summed, &case, reel, (column, odds), &mut changed)?;
                }
            }
            case.set_reel(reel, changed);
        }
        if nested([rule]).any(|rule| rule.change().is_some()) {
            case.known.clear();
        }
        let first = case.limits.len();
        case.limits
            .extend(pick.iter().flat_map(|&most| [None, Some(Ratio::from(most))]).chain(summed.iter().map(|_| None)));
        if case.limits.len() == first {
            return Ok(vec![case]);
        }
        let mut cases = Vec::new();
        for mut case in case.by_totals(self.budget)? {
            for (&var, &added) in summed.iter().rev().zip(case.totals.iter().rev()) {
                case.vars[var] = case.vars[var].amount.add(added).ok_or_else(too_fine)?.into();
            }
            let Some(most) = pick else {
                cases.push(case);
                continue;
            };
            let [all, taken] = [first, first + 1].map(|at| case.totals[at].floor() as usize);
            if taken == all.min(most as usize) {
                cases.push(case.times(Odds::new(1, ways_to_take(all, taken).ok_or_else(too_fine)?)));
            }
        }
        Ok(cases)
    }

    /// Changes the one cell in hand.
    pub(super) fn on_cell(&mut self, change: &Action, (reel, row): Place, mut case: Case) -> Attempt<Vec<Case>> {
        let (rule, mut changed) = ([on_rows(1 << row, None, std::slice::from_ref(change))], Mixture::default());
        for (column, &odds) in case.reels[reel].iter() {
            self.walk(&rule, &[], &case, reel, (column.clone(), odds), &mut changed)?;
        }
        case.set_reel(reel, changed);
        case.known.clear();
        Ok(vec![case])
    }

    /// Adds to `changed` all that the rules can make of a column, with what they add to the `summed` variables.
    fn walk(
        &mut self,
        rules: &[Rule],
        summed: &[usize],
        case: &Case,
        reel: usize,
        (mut column, odds): (Column, Odds),
        changed: &mut Mixture<Column>,
    ) -> Attempt<()> {
        self.budget.spend(30)?;
        if rules.is_empty() {
            column.parts.extend(summed.iter().map(|_| Ratio::ZERO));
            add_to(changed, column, odds);
            return Ok(());
        }
        let (mut visit, mut walk) = (Visit::new(self.slot, self.id), Walk::default());
        let mut board = Board::blank(&vec![0; case.reels.len()]);
        (board.heights[reel], visit.spin) = (column.cells.len() as u8, self.spin);
        loop {
            visit.vars.clone_from(&case.vars);
            summed.iter().for_each(|&var| visit.vars[var] = Default::default());
            for (row, &(symbol, value)) in column.cells.iter().enumerate() {
                board.set(reel, row, symbol, value.into());
            }
            run_within_spin(self.slot, &Round::default(), rules, &mut visit, &mut board, &mut walk, &mut ())
                .map_err(|fault| mistake_in(case, fault))?;
            self.budget.spend(200).and(self.budget.require(!walk.has_overrun() && changed.len() < MOST_COLUMNS))?;
            let cells = board.rows(reel);
            let cells = cells.map(|row| (board.symbols[reel][row], board.values[reel][row].amount)).collect();
            let parts = column.parts.iter().copied().chain(summed.iter().map(|&var| visit.vars[var].amount)).collect();
            let odds = walk.forks().iter().fold(odds, |odds, fork| odds * Odds::new(fork.weight, fork.total));
            add_to(changed, Column { cells, parts, ..column.clone() }, odds);
            if !walk.advance() {
                return Ok(());
            }
        }
    }
}
