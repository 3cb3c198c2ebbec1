//! Finds the amounts that a visit uses only in straight lines, so that their size needn't be part of its state.

use crate::support::obstacle_to_counts;
use crate::value_loops::ValueLoop;
use crate::variables::{is_only_added_to, is_scratch, is_seen_outside};
use parsheet_model::{Action, Arithmetic, Expr, Formula, Input, Operation, Rule, Slot, StageId, Symbol, nested};
use std::collections::BTreeSet;

/// Returns the highest power that an expression has of the amounts which `varies` picks out. It is `None` if they
/// come into it in any other way. If it `may_bend`, they may also be subtracted and compared.
fn degree(expr: &Expr, varies: &impl Fn(&Expr) -> bool, may_bend: bool) -> Option<u32> {
    let all: Vec<u32> =
        expr.operands().iter().map(|operand| degree(operand, varies, may_bend)).collect::<Option<_>>()?;
    let most = all.iter().copied().max().unwrap_or(0);
    match expr {
        _ if varies(expr) => Some(1),
        _ if most == 0 => Some(0),
        Expr::Arithmetic(Arithmetic::Add, _) => Some(most),
        Expr::Arithmetic(Arithmetic::Multiply, _) => Some(all[0] + all[1]),
        Expr::Arithmetic(Arithmetic::Divide, _) if all[1] == 0 => Some(most),
        Expr::If(_) | Expr::Nth(_) if all[0] == 0 => Some(most),
        Expr::Arithmetic(Arithmetic::Subtract, _) | Expr::Min(_) | Expr::Max(_) if may_bend && most == 1 => Some(1),
        Expr::Compare(..) if may_bend && most == 1 => Some(0),
        _ => None,
    }
}

/// Says whether a rule has those amounts only to the first power, and only in the formulas that `may_have` them.
fn is_linear<'r>(rule: &'r Rule, may_have: &[&'r Formula], varies: &impl Fn(&Expr) -> bool, may_bend: bool) -> bool {
    rule.formulas().all(|formula| {
        let most = may_have.iter().any(|&allowed| std::ptr::eq(allowed, formula));
        degree(&formula.expr, varies, may_bend).is_some_and(|degree| degree <= most.into())
    })
}

/// Returns the variable that a spin stage only adds to while it pays nothing, and that is all that `finish` needs of
/// its spins.
pub(crate) fn total_of(slot: &Slot, id: StageId) -> Option<usize> {
    let (stage, spin) = (&slot.stages[id], slot.stages[id].as_spin()?);
    let spinning = || stage.start.iter().chain(&stage.before_spin).chain(spin.board_rules()).chain(&stage.each_spin);
    let (before, after) = (slot.uses_of_rules(id, spinning()), slot.uses_of_rules(id, &stage.finish));
    let pays = [Operation::Pay, Operation::Play, Operation::Stake].into_iter().any(|operation| before.does(operation))
        || spin.credit_wins && !spin.wins.is_empty() && !slot.is_bonus(spin);
    let mut shared = before.vars_changed.intersection(&after.vars_read).filter(|&&var| !is_scratch(slot, id, var));
    let (&var, None) = (shared.next()?, shared.next()) else { return None };
    let givens = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let of_keys =
        slot.uses_of_formulas(id, stage.formulas_of_keys().into_iter().chain(givens.flat_map(|entry| &entry.given)));
    let is_total = !pays
        && is_only_added_to(spinning(), var)
        && !of_keys.vars_read.contains(&var)
        && !is_seen_outside(slot, id, var)
        && !slot.uses_of_visit(id).does(Operation::ChangeState)
        && after.is_within(|input| matches!(input, Input::Variable | Input::State | Input::Pot), |_| true);
    is_total.then_some(var)
}

/// Says whether all that these rules pay is made of straight pieces, as a function of these variables. Only the rules'
/// comparisons then decide which piece applies.
pub(crate) fn pays_in_pieces(slot: &Slot, rules: &[&Rule], mut vars: BTreeSet<usize>) -> bool {
    let all: Vec<&Rule> = nested(rules.iter().copied()).collect();
    let has = |formula: &Formula, vars: &BTreeSet<usize>| {
        degree(&formula.expr, &|part| matches!(part, Expr::Var(var) if vars.contains(var)), true) != Some(0)
    };
    while let Some(&(var, _)) =
        all.iter().flat_map(|rule| rule.sets()).find(|(var, to)| !vars.contains(var) && has(to, &vars))
    {
        vars.insert(var);
    }
    let varies = |part: &Expr| matches!(part, Expr::Var(var) if vars.contains(var));
    let is_followed = |rule: &&Rule| {
        let handed = rule.play().into_iter().flat_map(|call| &call.with);
        let amounts =
            rule.sets().iter().chain(handed.clone()).map(|(_, to)| to).chain(rule.pay().map(|pay| &pay.amount));
        let theirs: BTreeSet<usize> = handed.filter(|(_, to)| has(to, &vars)).map(|&(var, _)| var).collect();
        let can_be_handed = |call: &parsheet_model::Call| {
            let called = &slot.stages[call.stage];
            let lists = [&called.start, &called.before_spin, &called.each_spin, &called.finish];
            called.as_spin().is_some_and(|spin| slot.is_bonus(spin))
                && obstacle_to_counts(slot, call.stage, &|_| false).is_none()
                && pays_in_pieces(slot, &Vec::from_iter(lists.into_iter().flatten()), theirs.clone())
        };
        is_linear(rule, &Vec::from_iter(amounts), &varies, true)
            && (theirs.is_empty() || rule.play().is_some_and(can_be_handed))
    };
    all.iter().all(is_followed)
}

/// Returns symbols of a hold-and-win stage whose values can be replaced by their means, without changing the mean of
/// any pay. It is `None` if no total that the stage reads is such.
pub(crate) fn averaged_symbols(slot: &Slot, id: StageId) -> Option<Vec<Symbol>> {
    let stage = &slot.stages[id];
    let parts = stage.formulas().flat_map(|formula| formula.expr.parts());
    let read: BTreeSet<Symbol> =
        parts.filter_map(|part| if let Expr::Total(symbol) = part { Some(*symbol) } else { None }).collect();
    // A value of 0 could make a pay miss where its mean doesn't.
    let is_positive = |&symbol: &Symbol| {
        slot.tables_of(symbol).all(|table| {
            slot.tables[table].only().is_some()
                || slot.tables[table].entries.iter().all(|value| value.amount > 0.into())
        })
    };
    let can_average = |symbols: &Vec<Symbol>| {
        let varies = |part: &Expr| matches!(part, Expr::Total(symbol) if symbols.contains(symbol));
        let is_followed = |rule: &Rule| {
            let collects = matches!(ValueLoop::of(rule), Some(ValueLoop::New(symbol)) if symbols.contains(&symbol) || !read.contains(&symbol));
            // The new value must not be read again, as it would be by any later action.
            let collected =
                rule.change().filter(|_| collects && matches!(rule.actions.last(), Some(Action::Change(_))));
            let amounts =
                rule.pay().map(|pay| &pay.amount).into_iter().chain(collected.and_then(|change| change.value.as_ref()));
            is_linear(rule, &Vec::from_iter(amounts), &varies, false) && rule.play().is_none()
        };
        !symbols.is_empty() && symbols.iter().all(is_positive) && stage.rules().all(is_followed)
    };
    let without = |left_out: Option<&Symbol>| read.iter().copied().filter(|symbol| Some(symbol) != left_out).collect();
    [None].into_iter().chain(read.iter().rev().map(Some)).map(without).find(can_average)
}
