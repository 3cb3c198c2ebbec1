//! Chooses the tick: a unit of money in which every amount is whole.
//!
//! Each expression gets a denominator `d`, such that `d` times any value of the expression is whole:
//!
//! ```text
//! d(p/q)   = q
//! d(a + b) = lcm(d(a), d(b))    and likewise for -, min, max and the branches of an if
//! d(a * b) = d(a) * d(b)
//! d(a / c) = d(a) * |p|         where c is the constant p/q
//! d(var)   = the lcm of d over its starting value and all that is assigned to it
//! ```
//!
//! The last equation is recursive, so it is iterated until nothing changes. A bet has as many ticks as the lcm of the
//! denominators of all the amounts.
//!
//! Amounts stay exact fractions in any case. The tick only keeps them on the fast path, and lets the simulator tally in
//! integers.

use num_integer::Integer;
use parsheet_model::{Arithmetic, Expr, Formula, Ladder, Ratio, Reading, Slot, Stage, WildMultiplier, WinRule};

/// The least common multiple of 1 to 16, by which the tick is refined where some amount has no proven denominator.
const FINE: i64 = 720_720;
/// A denominator above this limit counts as unproven.
const LIMIT: i64 = 1_000_000_000;

/// A number whose product with an amount is always whole. It is `None` if no such number is proven.
type Denominator = Option<i64>;

fn lcm(all: impl IntoIterator<Item = Denominator>) -> Denominator {
    all.into_iter().try_fold(1, |so_far: i64, next| within_limit(i128::from(so_far).lcm(&next?.into())))
}

fn product(all: impl IntoIterator<Item = Denominator>) -> Denominator {
    all.into_iter().try_fold(1, |so_far: i64, next| within_limit(i128::from(so_far) * i128::from(next?)))
}

fn within_limit(number: i128) -> Denominator {
    (1..=LIMIT.into()).contains(&number).then_some(number as i64)
}

fn of_numbers(numbers: impl IntoIterator<Item = Ratio>) -> Denominator {
    lcm(numbers.into_iter().map(|number| Some(number.denominator())))
}

/// Returns the number of ticks in a bet, and whether every amount is proven to be a whole number of ticks.
pub(super) fn per_bet(slot: &Slot) -> (i64, bool) {
    let mut known = Denominators {
        slot,
        of_cells: Some(1),
        of_marks: Some(1),
        vars: slot.stages.iter().map(|stage| stage.vars.iter().map(|v| of_numbers([*v])).collect()).collect(),
    };
    // A denominator at least doubles when it grows, so it passes the limit after growing 30 times.
    while known.widen() {}
    let mut amounts = vec![of_numbers(slot.round_win.map(|rounding| rounding.unit())), of_numbers(slot.max_win)];
    amounts.extend(slot.win_rules.iter().map(of_pays));
    for (index, stage) in slot.stages.iter().enumerate() {
        amounts.push(known.of_win(index));
        amounts.extend(stage.rules().filter_map(|rule| rule.stake()).map(|stake| known.of(&stake.expr, index)));
        amounts.extend(stage.rules().filter_map(|rule| rule.pay()).map(|pay| known.of(&pay.amount.expr, index)));
    }
    let proven = amounts.iter().fold(1, |so_far, &next| lcm([Some(so_far), next]).unwrap_or(so_far));
    let is_proven = lcm(amounts).is_some();
    (if is_proven { proven } else { product([Some(proven), Some(FINE)]).unwrap_or(proven) }, is_proven)
}

fn of_pays(rule: &WinRule) -> Denominator {
    lcm(rule.amounts().map(|pay| of_numbers([pay.mul(rule.unit)?])))
}

/// The denominators found so far for everything that a rule can assign to.
struct Denominators<'a> {
    slot: &'a Slot,
    /// The denominator of each variable, indexed by stage and then by variable.
    vars: Vec<Vec<Denominator>>,
    /// The denominator of the values that rules give to cells.
    of_cells: Denominator,
    /// The denominator of the marks that rules give to cells.
    of_marks: Denominator,
}

impl Denominators<'_> {
    /// Widens each denominator to cover every assignment once. Returns whether any denominator changed.
    fn widen(&mut self) -> bool {
        let slot = self.slot;
        let (mut assigned, mut of_cells, mut of_marks) = (Vec::new(), self.of_cells, self.of_marks);
        for entry in slot.modes.iter().flat_map(|mode| &mode.entries.entries) {
            assigned.extend(entry.with.iter().map(|&(var, value)| (entry.stage, var, of_numbers([value]))));
        }
        for (index, stage) in slot.stages.iter().enumerate() {
            for rule in stage.rules() {
                assigned.extend(rule.drawn().map(|(var, table)| (index, var, self.of_table(table))));
                let given =
                    |formula: Option<&Formula>| formula.map_or(Some(1), |formula| self.of(&formula.expr, index));
                of_cells = lcm([of_cells, given(rule.change().and_then(|change| change.value.as_ref()))]);
                of_marks = lcm([of_marks, given(rule.change().and_then(|change| change.mark.as_ref()))]);
                assigned.extend(rule.sets().iter().map(|(var, value)| (index, *var, self.of(&value.expr, index))));
            }
            for call in stage.calls() {
                assigned.extend(call.with.iter().map(|(var, value)| (call.stage, *var, self.of(&value.expr, index))));
                assigned.extend(call.returns.iter().map(|&(var, from)| (index, var, self.vars[call.stage][from])));
            }
        }
        let before = (self.vars.clone(), self.of_cells, self.of_marks);
        for (stage, var, new) in assigned {
            // The first variables are the model's `state`, which every stage shares.
            let sharing = if var < slot.state.len() { 0..slot.stages.len() } else { stage..stage + 1 };
            self.vars[sharing].iter_mut().for_each(|vars| vars[var] = lcm([vars[var], new]));
        }
        (self.of_cells, self.of_marks) = (of_cells, of_marks);
        (self.vars.clone(), of_cells, of_marks) != before
    }

    fn of_table(&self, table: usize) -> Denominator {
        of_numbers(self.slot.tables[table].entries.iter().map(|value| value.amount))
    }

    fn of(&self, expr: &Expr, stage: usize) -> Denominator {
        let operands = |from: usize| expr.operands()[from..].iter().map(move |operand| self.of(operand, stage));
        match expr {
            Expr::Number(number) => of_numbers([*number]),
            Expr::Var(var) => self.vars[stage][*var],
            Expr::Total(symbol) => {
                lcm(self.slot.tables_of(*symbol).map(|table| self.of_table(table)).chain([self.of_cells]))
            }
            Expr::Reading(Reading::Value) => {
                lcm((0..self.slot.symbols.len()).map(|symbol| self.of(&Expr::Total(symbol as u8), stage)))
            }
            Expr::Reading(Reading::Mark) => self.of_marks,
            Expr::Reading(Reading::Paid(_)) => self.of_win(stage),
            Expr::Reading(Reading::WinPay) => lcm(self.slot.win_rules.iter().map(|rule| self.of_rule(rule, stage))),
            Expr::Sum(_, term) => self.of(term, stage),
            Expr::Reading(Reading::RoundWin) => None,
            Expr::Reading(Reading::Pot(pot)) => {
                let jackpot = &self.slot.jackpots[*pot];
                let shares = self.slot.modes.iter().map(|mode| of_numbers([mode.cost.mul(jackpot.contribution)?]));
                lcm(shares.chain([of_numbers([jackpot.seed])]))
            }
            Expr::Reading(_) => Some(1),
            Expr::Pays(paytable, _) => of_numbers(paytable.iter().flat_map(|(_, steps)| &steps.0).map(|step| step.1)),
            // A called stage can read its caller's win.
            Expr::Win => lcm((0..self.slot.stages.len()).map(|stage| self.of_win(stage))),
            Expr::Arithmetic(Arithmetic::Multiply, _) => product(operands(0)),
            Expr::Arithmetic(Arithmetic::Divide, sides) => {
                product([self.of(&sides[0], stage), sides[1].as_number().and_then(|by| by.numerator().checked_abs())])
            }
            Expr::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, _) | Expr::Min(_) | Expr::Max(_) => {
                lcm(operands(0))
            }
            Expr::If(_) | Expr::Nth(_) => lcm(operands(1)),
            Expr::Count(_) | Expr::CountOnReel(..) | Expr::Drops | Expr::Spin | Expr::Empty | Expr::Floor(_) => Some(1),
            Expr::Shows(..) | Expr::Compare(..) | Expr::Not(_) | Expr::And(_) | Expr::Or(_) => Some(1),
        }
    }

    /// Returns the denominator of a spin's win in this stage, with all its multipliers.
    fn of_win(&self, index: usize) -> Denominator {
        let Some(spin) = Stage::as_spin(&self.slot.stages[index]) else { return Some(1) };
        let pays = lcm(spin.wins.iter().map(|&rule| self.of_rule(&self.slot.win_rules[rule], index)));
        let ladder = spin.cascade.as_ref().map_or(Some(1), |cascade| match cascade.ladder {
            Ladder::Listed(ref rungs) => of_numbers(rungs.iter().copied()),
            Ladder::Rising { start, step, max } => of_numbers([start, step].into_iter().chain(max)),
        });
        product(spin.multipliers().map(|formula| self.of(&formula.expr, index)).chain([pays, ladder]))
    }

    /// Returns the denominator of a win of this rule, with the multipliers of its symbols and marks.
    fn of_rule(&self, rule: &WinRule, stage: usize) -> Denominator {
        let wilds = rule.wilds.iter().filter_map(|wild| Some((wild.symbol, wild.multiplier?)));
        let factors = lcm(wilds.chain(rule.options.multipliers.iter().copied()).map(|(symbol, of)| match of {
            WildMultiplier::Fixed(factor) => of_numbers([factor]),
            WildMultiplier::Value => self.of(&Expr::Total(symbol), stage),
        }));
        let has_whole_factors = factors == Some(1) && (rule.marks.is_none() || self.of_marks == Some(1));
        if has_whole_factors { of_pays(rule) } else { None }
    }
}
