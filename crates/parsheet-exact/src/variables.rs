//! What the rules of a stage do with its variables, and how many spins they have to do it in.

use parsheet_model::{Action, Arithmetic, Expr, Rule, Slot, Stage, StageId, nested};

pub(crate) fn reads(expr: &Expr, var: usize) -> bool {
    expr.parts().any(|part| *part == Expr::Var(var))
}

/// Returns the other terms of an expression that is a sum, if one of its terms is the variable itself.
pub(crate) fn added(expr: &Expr, var: usize) -> Option<Vec<&Expr>> {
    match expr {
        Expr::Var(read) => (*read == var).then(Vec::new),
        Expr::Arithmetic(Arithmetic::Add, sides) => [[&sides[0], &sides[1]], [&sides[1], &sides[0]]]
            .into_iter()
            .find_map(|[with, other]| Some([added(with, var)?, vec![other]].concat())),
        _ => None,
    }
}

/// Says whether these rules do nothing with a variable but add to it.
pub(crate) fn is_only_added_to<'r>(rules: impl IntoIterator<Item = &'r Rule>, var: usize) -> bool {
    nested(rules).all(|rule| {
        let own = rule.sets().iter().find(|(set, _)| *set == var).map(|(_, to)| to);
        let mut others = rule.formulas().filter(|&formula| own.is_none_or(|own| !std::ptr::eq(own, formula)));
        let adds = |terms: Vec<&Expr>| !terms.into_iter().any(|term| reads(term, var));
        rule.assigned().filter(|&assigned| assigned == var).count() == usize::from(own.is_some())
            && own.is_none_or(|to| added(&to.expr, var).is_some_and(adds))
            && !others.any(|formula| reads(&formula.expr, var))
    })
}

/// Says whether a variable is part of the state, or is handed back to a caller.
pub(crate) fn is_seen_outside(slot: &Slot, id: StageId, var: usize) -> bool {
    let mut calls = slot.stages.iter().flat_map(Stage::calls).filter(|call| call.stage == id);
    var < slot.state.len() || calls.any(|call| call.returns.iter().any(|&(_, theirs)| theirs == var))
}

/// Says whether a variable lasts no longer than one turn of a rule, because every rule that reads it assigns it first.
pub(crate) fn is_scratch(slot: &Slot, id: StageId, var: usize) -> bool {
    let stage = &slot.stages[id];
    let on_board = stage.as_spin().into_iter().flat_map(|spin| spin.board_rules());
    let mut rules =
        on_board.chain([&stage.start, &stage.before_spin, &stage.each_spin, &stage.finish].into_iter().flatten());
    let givens = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let of_keys = stage.formulas_of_keys().into_iter().chain(givens.flat_map(|entry| &entry.given));
    !is_seen_outside(slot, id, var)
        && !slot.uses_of_formulas(id, of_keys).vars_read.contains(&var)
        && rules.all(|rule| assigns_before_reading(slot, id, rule, var))
}

fn assigns_before_reading(slot: &Slot, id: StageId, rule: &Rule, var: usize) -> bool {
    let assigns = |action: &Action| match action {
        Action::Draw(drawn, ..) => *drawn == var,
        Action::Set(sets) => sets.iter().any(|(set, _)| *set == var),
        _ => false,
    };
    // The rule is cut off after the action that assigns the variable, or else before the rules inside it.
    let first = rule.actions.iter().position(assigns);
    let early = rule.actions[..first.map_or(rule.actions.len(), |at| at + 1)].iter();
    let early =
        Rule { actions: early.filter(|action| !matches!(action, Action::Do(_))).cloned().collect(), ..rule.clone() };
    !slot.uses_of_rules(id, [&early]).vars_read.contains(&var)
        && (first.is_some() || rule.inner().iter().all(|inner| assigns_before_reading(slot, id, inner, var)))
}

/// Says whether no visit of a spin stage has a second spin, in any of the slot's modes.
pub(crate) fn has_one_spin(slot: &Slot, id: StageId) -> bool {
    let stage = &slot.stages[id];
    let mut entries = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let mut calls = slot.stages.iter().flat_map(Stage::calls).filter(|call| call.stage == id);
    let is_never_longer = stage.spins <= 1
        && stage.rules().all(|rule| rule.add_spins().is_none())
        && entries.all(|entry| entry.spins.is_none_or(|spins| spins <= 1))
        && calls.all(|call| call.spins.is_none());
    stage.as_spin().is_some() && (is_never_longer || stage.max_spins == Some(1))
}
