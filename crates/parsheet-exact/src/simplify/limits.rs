//! Stops a total from rising once no rule can tell how large it is.
//!
//! If a variable is only added to or set afresh, and everything that reads it is the same for all values from `limit`
//! on, then `min(limit, value)` serves as well. The same goes for a stage that is handed the variable.

use super::each_rule;
use crate::variables::{added, is_seen_outside, reads};
use parsheet_model::{
    Action, Arithmetic, Comparison, Expr, Formula, Ratio, Reading, Rule, Slot, Stage, StageId, StageKind, nested,
};

/// How an expression goes as a variable grows without limit.
#[derive(Clone, Copy)]
enum Trend {
    /// It is `slope · variable + base`.
    Line {
        slope: Ratio,
        base: Ratio,
    },
    /// It depends on other things, but no longer on the variable.
    Level,
    Unknown,
}

impl Trend {
    fn constant(base: Ratio) -> Trend {
        Trend::Line { slope: Ratio::ZERO, base }
    }

    fn truth(holds: bool) -> Trend {
        Trend::constant(Ratio::whole(holds.into()))
    }

    fn as_constant(self) -> Option<Ratio> {
        if let Trend::Line { slope: Ratio::ZERO, base } = self { Some(base) } else { None }
    }

    fn is_level(self) -> bool {
        matches!(self, Trend::Level) || self.as_constant().is_some()
    }
}

/// Finds the value of one variable from which the trends hold.
struct Search<'a> {
    slot: &'a Slot,
    id: StageId,
    var: usize,
    limit: Ratio,
}

pub(super) fn stop_totals(slot: &mut Slot) {
    let all = slot.stages.iter().enumerate().flat_map(|(id, stage)| (0..stage.vars.len()).map(move |var| (id, var)));
    let is_added_to = |&(id, var): &(StageId, usize)| {
        slot.stages[id].rules().flat_map(Rule::sets).any(|(set, to)| *set == var && added(&to.expr, var).is_some())
    };
    let limits: Vec<_> =
        all.filter(is_added_to).filter_map(|(id, var)| Some((id, var, limit(slot, id, var)?))).collect();
    for (id, var, limit) in limits {
        let mut stop = |rule: &mut Rule| {
            for action in &mut rule.actions {
                let Action::Set(sets) = action else { continue };
                for (_, to) in sets.iter_mut().filter(|(set, _)| *set == var) {
                    to.expr = Expr::Min(vec![to.expr.clone(), Expr::Number(limit)]);
                }
            }
        };
        let Stage { start, before_spin, each_spin, finish, kind, .. } = &mut slot.stages[id];
        let on_land = if let StageKind::Spin(spin) = kind { Some(&mut spin.on_land) } else { None };
        [start, before_spin, each_spin, finish].into_iter().chain(on_land).for_each(|list| each_rule(list, &mut stop));
    }
}

/// Returns a value from which nothing can tell the variable's values apart.
fn limit(slot: &Slot, id: StageId, var: usize) -> Option<Ratio> {
    let (stage, mut search) = (&slot.stages[id], Search { slot, id, var, limit: Ratio::ZERO });
    let entries = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let mut of_keys = stage.formulas_of_keys().into_iter().chain(entries.flat_map(|entry| &entry.given));
    let on_board = stage.as_spin().into_iter().flat_map(|spin| spin.board_rules());
    let mut rules =
        on_board.chain([&stage.start, &stage.before_spin, &stage.each_spin, &stage.finish].into_iter().flatten());
    // A label's share of a pay is found by taking its variable away, which a limit would change.
    let is_drawn = stage.drawn().any(|(drawn, _)| drawn == var) || stage.symbol_vars.contains(&var);
    let settles = !is_drawn
        && !is_seen_outside(slot, id, var)
        && of_keys.all(|formula| search.trend(&formula.expr).is_level())
        && rules.all(|rule| search.settles(rule));
    settles.then_some(search.limit)
}

impl Search<'_> {
    /// Says whether a rule does the same for all large values.
    fn settles(&mut self, rule: &Rule) -> bool {
        // A `when` that keeps large values out does so only until the rule itself has added to the variable.
        let when = rule.when.as_ref().map(|when| self.trend(&when.expr).as_constant());
        if when == Some(Some(Ratio::ZERO)) && !reads_after_setting(rule, self.var) {
            return true;
        }
        let settles = |formula: &Formula| {
            let is = |&(_, other): &&(usize, Formula)| std::ptr::eq(other, formula);
            let is_own = rule.sets().iter().find(is).is_some_and(|&(set, _)| set == self.var);
            let handed = rule.play().and_then(|call| Some((call.stage, call.with.iter().find(is)?.0)));
            match (added(&formula.expr, self.var), handed) {
                (Some(terms), _) if is_own => {
                    terms.into_iter().all(|term| self.trend(term).is_level() && self.is_never_negative(term, 0))
                }
                (Some(terms), Some((stage, var))) if terms.is_empty() => {
                    limit(self.slot, stage, var).map(|limit| self.limit = self.limit.max(limit)).is_some()
                }
                _ => self.trend(&formula.expr).is_level(),
            }
        };
        rule.formulas().all(settles) && rule.lists().flatten().all(|inner| self.settles(inner))
    }

    /// Returns the sign that a difference ends up with, and raises the limit past the value at which it changes.
    fn last_order(&mut self, left: Trend, right: Trend) -> Option<std::cmp::Ordering> {
        let (Trend::Line { slope, base }, Trend::Line { slope: other_slope, base: other_base }) = (left, right) else {
            return None;
        };
        if slope != other_slope {
            let meeting = other_base.sub(base)?.div(slope.sub(other_slope)?)?;
            self.limit = self.limit.max(Ratio::whole(meeting.floor().checked_add(1)?));
        }
        Some(slope.cmp(&other_slope).then(base.cmp(&other_base)))
    }

    fn trend(&mut self, expr: &Expr) -> Trend {
        let mut all: Vec<Trend> = Vec::new();
        for operand in expr.operands() {
            all.push(self.trend(operand));
            // What comes after the test that decides is never read.
            match (expr, all[all.len() - 1].as_constant()) {
                (Expr::And(_) | Expr::Or(_), Some(test)) if test.is_zero() == matches!(expr, Expr::And(_)) => {
                    let is_sure = all.iter().all(|trend| trend.is_level());
                    return if is_sure { Trend::truth(!test.is_zero()) } else { Trend::Unknown };
                }
                (Expr::If(parts), Some(test)) if all.len() == 1 => {
                    return self.trend(&parts[1 + usize::from(test.is_zero())]);
                }
                _ => {}
            }
        }
        let found = match (expr, &all[..]) {
            (&Expr::Number(number), _) => Some(Trend::constant(number)),
            (&Expr::Var(var), _) if var == self.var => Some(Trend::Line { slope: Ratio::ONE, base: Ratio::ZERO }),
            (Expr::Arithmetic(operation, _), &[left, right]) => combined(*operation, left, right),
            (Expr::Compare(comparison, _), &[left, right]) => {
                self.last_order(left, right).map(|order| Trend::truth(holds(*comparison, order)))
            }
            (Expr::Not(_), &[test]) => test.as_constant().map(|test| Trend::truth(test.is_zero())),
            (Expr::Min(_) | Expr::Max(_), [first, others @ ..]) => others.iter().try_fold(*first, |best, &next| {
                Some(if self.last_order(next, best)?.is_lt() == matches!(expr, Expr::Min(_)) { next } else { best })
            }),
            _ => None,
        };
        found.unwrap_or(if all.iter().all(|trend| trend.is_level()) { Trend::Level } else { Trend::Unknown })
    }

    /// `depth` counts the variables that have been followed to what is assigned to them.
    fn is_never_negative(&self, expr: &Expr, depth: usize) -> bool {
        let (slot, stage) = (self.slot, &self.slot.stages[self.id]);
        let is_positive = |table: usize| slot.tables[table].entries.iter().all(|value| !value.amount.is_negative());
        let mut operands = expr.operands().iter().map(|operand| self.is_never_negative(operand, depth));
        match *expr {
            Expr::Max(_) => operands.any(|is_so| is_so),
            Expr::Compare(..) | Expr::Pays(..) | Expr::CountOnReel(..) | Expr::Shows(..) => true,
            Expr::If(_) | Expr::Nth(_) => operands.skip(1).all(|is_so| is_so),
            Expr::Number(number) => !number.is_negative(),
            Expr::Arithmetic(Arithmetic::Subtract, _) => false,
            Expr::Total(_) | Expr::Reading(Reading::Value | Reading::Mark) => {
                let mut changes = slot.stages.iter().flat_map(Stage::rules).filter_map(Rule::change);
                (0..slot.tables.len()).all(is_positive)
                    && changes.all(|change| change.value.is_none() && change.mark.is_none())
            }
            Expr::Var(var) => {
                let calls = slot.stages.iter().flat_map(Stage::calls).filter(|call| call.stage == self.id);
                let entries =
                    slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == self.id);
                let handed = calls.flat_map(|call| &call.with).map(|(var, value)| (*var, value.expr.as_number()));
                let mut given =
                    handed.chain(entries.flat_map(|entry| &entry.with).map(|&(var, value)| (var, Some(value))));
                let mut sets = stage.rules().flat_map(Rule::sets).filter(|(set, _)| *set == var);
                let is_returned = stage.calls().flat_map(|call| &call.returns).any(|&(mine, _)| mine == var);
                (depth < 4 && var >= slot.state.len() && !is_returned && !stage.vars[var].is_negative())
                    && given.all(|(other, value)| other != var || value.is_some_and(|value| !value.is_negative()))
                    && stage.drawn().all(|(drawn, table)| drawn != var || is_positive(table))
                    && sets.all(|(_, to)| {
                        let terms = added(&to.expr, var).unwrap_or(vec![&to.expr]);
                        terms.into_iter().all(|term| self.is_never_negative(term, depth + 1))
                    })
            }
            _ => operands.all(|is_so| is_so),
        }
    }
}

fn reads_after_setting(rule: &Rule, var: usize) -> bool {
    let is_set = |rule: &Rule| rule.assigned().any(|assigned| assigned == var);
    let mut from_first_set = nested([rule]).skip_while(|rule| !is_set(rule));
    let Some(first) = from_first_set.next() else { return false };
    let later_actions = first.actions.iter().skip_while(|action| !matches!(action, Action::Set(_))).skip(1);
    let mut later = later_actions.flat_map(Action::formulas).chain(from_first_set.flat_map(Rule::formulas));
    nested([rule]).any(Rule::loops) || later.any(|formula| reads(&formula.expr, var))
}

fn holds(comparison: Comparison, order: std::cmp::Ordering) -> bool {
    comparison.holds(Ratio::whole(order as i64), Ratio::ZERO)
}

fn combined(operation: Arithmetic, left: Trend, right: Trend) -> Option<Trend> {
    let (Trend::Line { slope, base }, Trend::Line { slope: other_slope, base: other_base }) = (left, right) else {
        return None;
    };
    let slope = match operation {
        Arithmetic::Add | Arithmetic::Subtract => operation.apply(slope, other_slope).ok()?,
        Arithmetic::Multiply | Arithmetic::Divide if other_slope.is_zero() => {
            operation.apply(slope, other_base).ok()?
        }
        Arithmetic::Multiply if slope.is_zero() => base.mul(other_slope)?,
        Arithmetic::Multiply | Arithmetic::Divide => return None,
    };
    Some(Trend::Line { slope, base: operation.apply(base, other_base).ok()? })
}
