//! Turns `round_win` into a variable that every pay adds to, so that it needs no board.
//!
//! A stage that only reads what it has won since its `start` keeps that by itself. Otherwise its callers keep the
//! variable too, and hand it on. A stage can't hand it back, so nothing may read it after a `play`.

use super::{each_rule, replace_in, sum};
use crate::variables::{has_one_spin, is_seen_outside};
use parsheet_model::{Action, Arithmetic, Expr, Formula, Input, Ratio, Reading, Rule, Slot, Stage, StageId, nested};

const ROUND_WIN: Expr = Expr::Reading(Reading::RoundWin);

/// Rewrites every stage that reads `round_win`, or none if that can't be done for one of them.
pub(super) fn make_variable(slot: &mut Slot) {
    let mut givens = slot.modes.iter().flat_map(|mode| &mode.entries.entries).flat_map(|entry| &entry.given);
    let ids = || 0..slot.stages.len();
    if givens.any(reads_round_win) || !slot.stages.iter().flat_map(Stage::formulas).any(reads_round_win) {
        return;
    }
    let marks: Vec<Option<usize>> = ids().map(|id| mark_of_start(slot, id)).collect();
    let reads_whole = |id: StageId| marks[id].is_none() && slot.uses_of_stage(id, &[]).reads(Input::RoundWin);
    let is_handed: Vec<bool> = ids().map(|id| slot.stages_from([id]).into_iter().any(reads_whole)).collect();
    let keepers: Vec<StageId> = ids().filter(|&id| is_handed[id] || marks[id].is_some()).collect();
    if !keepers.iter().all(|&id| can_keep(slot, id, &is_handed)) {
        return;
    }
    let vars: Vec<usize> = slot.stages.iter().map(|stage| stage.vars.len()).collect();
    for id in keepers {
        let (stage, var) = (&mut slot.stages[id], vars[id]);
        let since_start = marks[id].filter(|_| !is_handed[id]).map(since);
        if since_start.is_some() {
            stage.start[0].actions.clear();
        }
        stage.vars.push(Ratio::ZERO);
        let credits = stage.as_spin().is_some_and(|spin| spin.credit_wins && !spin.wins.is_empty());
        let win = Formula { expr: Expr::Win, text: String::new(), span: stage.span };
        for rules in [&mut stage.start, &mut stage.before_spin, &mut stage.each_spin, &mut stage.finish] {
            replace_in(rules, &|part| (part == since_start.as_ref().unwrap_or(&ROUND_WIN)).then_some(Expr::Var(var)));
            each_rule(rules, &mut |rule| {
                for action in &mut rule.actions {
                    if let Action::Play(call) = action
                        && is_handed[call.stage]
                    {
                        call.with.push((vars[call.stage], Formula { expr: Expr::Var(var), ..win.clone() }));
                    }
                }
                count_pay(rule, var);
            });
        }
        if credits {
            stage.each_spin.insert(0, adding(var, &win));
        }
    }
}

fn reads_round_win(formula: &Formula) -> bool {
    formula.expr.parts().any(|part| *part == ROUND_WIN)
}

/// Returns `round_win − mark`.
fn since(mark: usize) -> Expr {
    Expr::Arithmetic(Arithmetic::Subtract, [ROUND_WIN, Expr::Var(mark)].into())
}

/// Returns the variable in which the first rule of `start` notes `round_win`, if the stage reads only their difference.
fn mark_of_start(slot: &Slot, id: StageId) -> Option<usize> {
    let stage = &slot.stages[id];
    let first = stage.start.first().filter(|rule| rule.formulas().count() == 1 && rule.actions.len() == 1)?;
    let [(mark, Formula { expr: ROUND_WIN, .. })] = first.sets() else { return None };
    let times = |wanted: &Expr| {
        stage.formulas().flat_map(|formula| formula.expr.parts()).filter(|part| *part == wanted).count()
    };
    let (differences, assignments) = (times(&since(*mark)), stage.rules().flat_map(Rule::assigned));
    let is_only_use = times(&Expr::Var(*mark)) == differences && times(&ROUND_WIN) == differences + 1;
    let is_set_once = assignments.filter(|var| var == mark).count() == 1 && first.cells.is_none();
    (is_only_use && is_set_once && !is_seen_outside(slot, id, *mark)).then_some(*mark)
}

/// Says whether only the stage's lists of rules need `round_win`, and whether none needs it after a `play`.
fn can_keep(slot: &Slot, id: StageId, is_handed: &[bool]) -> bool {
    let stage = &slot.stages[id];
    let lists = [&stage.start, &stage.before_spin, &stage.each_spin, &stage.finish];
    let rules: Vec<&Rule> = nested(lists.into_iter().flatten()).collect();
    let reads = |rule: &Rule| rule.formulas().filter(|formula| reads_round_win(formula)).count();
    let needs = |rule: &Rule| reads(rule) > 0 || rule.play().is_some_and(|call| is_handed[call.stage]);
    let is_late = |(at, rule): (usize, &&Rule)| {
        let around = lists.into_iter().flatten().find(|top| nested([*top]).any(|inner| std::ptr::eq(inner, *rule)));
        let runs_again = around.is_some_and(|top| nested([top]).any(Rule::loops) && nested([top]).any(needs))
            || !has_one_spin(slot, id)
                && nested(&stage.each_spin).any(|of_spin| std::ptr::eq(of_spin, *rule))
                && nested(stage.before_spin.iter().chain(&stage.each_spin)).any(needs);
        let chooses_after = rule.choice().is_some_and(|_| reads(rule) > 0);
        rule.play().is_some() && (runs_again || chooses_after || rules[at + 1..].iter().copied().any(needs))
    };
    let in_rules: usize = rules.iter().copied().map(reads).sum();
    stage.formulas().filter(|formula| reads_round_win(formula)).count() == in_rules
        && !slot.uses_of_stage(id, &[]).does(parsheet_model::Operation::VaryWeights)
        && stage.min_win.is_none()
        && !rules.iter().enumerate().any(is_late)
}

fn adding(var: usize, amount: &Formula) -> Rule {
    let total = Formula { expr: sum(Expr::Var(var), amount.expr.clone()), ..amount.clone() };
    Rule { span: amount.span, actions: vec![Action::Set(vec![(var, total)])], ..Rule::default() }
}

/// Makes a rule add its pay to the variable, before its later actions.
fn count_pay(rule: &mut Rule, var: usize) {
    let Some(at) = rule.actions.iter().position(|action| matches!(action, Action::Pay(_))) else { return };
    let mut later = rule.actions.split_off(at + 1);
    let end = later.pop_if(|action| matches!(action, Action::End));
    let counting = rule.pay().map(|pay| adding(var, &pay.amount));
    let rest = (!later.is_empty()).then(|| Rule { span: rule.span, actions: later, ..Rule::default() });
    rule.actions.push(Action::Do(counting.into_iter().chain(rest).collect()));
    rule.actions.extend(end);
}
