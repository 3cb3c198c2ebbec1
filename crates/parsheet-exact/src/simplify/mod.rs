//! Rewrites a slot into one that pays the same, in the words that the engine follows best.
//!
//! - A `for` over wins that doesn't look at them becomes a `repeat` (here).
//! - `round_win` becomes a variable (`round_win`).
//! - A total stops rising once no rule can tell how large it is (`limits`).

mod limits;
mod round_win;

use parsheet_model::{
    Action, Among, Arithmetic, Expr, Formula, Mode, Over, Ratio, Reading, Rule, Selection, Slot, Stage, nested,
};

/// Returns a slot that pays as this one does in these modes.
pub(crate) fn simplified(slot: &Slot, modes: &[Mode]) -> Slot {
    let mut slot = Slot { modes: modes.to_vec(), ..slot.clone() };
    for stage in &mut slot.stages {
        each_rule(&mut stage.each_spin, &mut repeat_for_each_win);
        read_only_rule_as_win(stage);
    }
    round_win::make_variable(&mut slot);
    limits::stop_totals(&mut slot);
    slot
}

/// Changes each of these rules, after those inside it.
fn each_rule(rules: &mut [Rule], change: &mut impl FnMut(&mut Rule)) {
    for rule in rules {
        rule.lists_mut().for_each(|list| each_rule(list, change));
        change(rule);
    }
}

/// Replaces the parts of these rules' formulas for which `by` has something.
fn replace_in(rules: &mut [Rule], by: &impl Fn(&Expr) -> Option<Expr>) {
    each_rule(rules, &mut |rule| rule.formulas_mut().into_iter().for_each(|formula| formula.expr.replace(by)));
}

fn sum(one: Expr, other: Expr) -> Expr {
    Expr::Arithmetic(Arithmetic::Add, [one, other].into())
}

fn repeat_for_each_win(rule: &mut Rule) {
    let Some(Selection { among: Among::Wins(wins), test, pick: None, order: None, limit, choice: None, .. }) =
        &rule.cells
    else {
        return;
    };
    let inside = rule.actions.iter().flat_map(Action::formulas);
    let inside = inside.chain(rule.lists().flat_map(nested).flat_map(Rule::formulas));
    let reads_win = |part: &Expr| matches!(part, Expr::Reading(reading) if reading.is_of_win());
    if inside.flat_map(|formula| formula.expr.parts()).any(reads_win) {
        return;
    }
    let counts = test.as_ref().map_or(Expr::Number(Ratio::ONE), |test| test.expr.clone());
    let count = Expr::Sum(Over::Wins(*wins), counts.into());
    let expr = match limit.as_ref().map(|limit| limit.expr.as_number().and_then(Ratio::as_whole)) {
        None => count,
        Some(Some(most @ 0..)) => Expr::Min(vec![count, Expr::Number(Ratio::whole(most))]),
        Some(_) => return,
    };
    let span = test.as_ref().map_or(rule.span, |test| test.span);
    (rule.repeat, rule.cells) = (Some(Formula { expr, text: String::new(), span }), None);
}

/// Reads `paid` as `win` in a stage that has one win rule, since a cascade gives only that.
fn read_only_rule_as_win(stage: &mut Stage) {
    if let Some(&[only]) = stage.as_spin().map(|spin| &spin.wins[..]) {
        replace_in(&mut stage.each_spin, &|part| (*part == Expr::Reading(Reading::Paid(only))).then_some(Expr::Win));
    }
}
