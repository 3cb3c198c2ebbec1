//! What rules read: which variables, and the count of which symbol.

use parsheet_model::{Action, Expr, Formula, Rule, Symbol, nested};
use std::collections::BTreeSet;
use std::slice::from_ref;

/// Some of a stage's variables, by their indices.
pub(in crate::audit) type Variables = BTreeSet<usize>;

fn variables_in<'f>(formulas: impl IntoIterator<Item = &'f Formula>) -> impl Iterator<Item = usize> {
    let parts = formulas.into_iter().flat_map(|formula| formula.expr.parts());
    parts.filter_map(|part| if let Expr::Var(var) = *part { Some(var) } else { None })
}

/// Returns the variables whose values before these rules may be read: by the rules, `later`, or after an `end` at the end.
pub(in crate::audit) fn read_before(rules: &[Rule], later: &Variables, at_end: &Variables) -> Variables {
    let before_rule = |after: Variables, rule: &Rule| {
        let mut read = after.clone();
        for action in rule.actions.iter().rev() {
            match action {
                Action::Draw(var, ..) => _ = read.remove(var),
                Action::Take(take) => {
                    read.retain(|var| ![take.var, take.taken].contains(var));
                    read.extend(take.gone.clone());
                }
                Action::Set(sets) => read.retain(|var| sets.iter().all(|(set, _)| set != var)),
                Action::Do(rules) => read = read_before(rules, &read, at_end),
                Action::Choose(choice) => {
                    read = choice.options.iter().flat_map(|option| read_before(&option.rules, &read, at_end)).collect()
                }
                Action::End => read.extend(at_end),
                _ => {}
            }
            read.extend(variables_in(action.formulas()));
        }
        if rule.when.is_some() || rule.chance.is_some() || rule.loops() {
            let gates = [
                rule.when.as_ref(),
                rule.chance.as_ref().map(|gate| &gate.formula),
                rule.repeat.as_ref(),
                rule.repeat_while.as_ref(),
            ];
            read.extend(after.into_iter().chain(variables_in(gates.into_iter().flatten())));
        }
        read
    };
    rules.iter().rev().fold(later.clone(), before_rule)
}

pub(in crate::audit) fn reads_board(rules: &[Rule]) -> bool {
    nested(rules).flat_map(Rule::formulas).any(|formula| formula.expr.parts().any(Expr::reads_board))
}

/// Returns the one symbol whose count or total a rule reads, or `Some(None)` if it reads none. Returns `None` if it reads
/// several.
pub(super) fn counted_symbol(rule: &Rule) -> Option<Option<Symbol>> {
    let parts = nested(from_ref(rule)).flat_map(Rule::formulas).flat_map(|formula| formula.expr.parts());
    let mut symbols = parts
        .filter_map(|part| if let Expr::Count(symbol) | Expr::Total(symbol) = *part { Some(symbol) } else { None });
    let first = symbols.next();
    symbols.all(|symbol| Some(symbol) == first).then_some(first)
}

fn assigned(rule: &Rule) -> impl Iterator<Item = usize> {
    let of_decks = |rule| Rule::takes(rule).flat_map(|take| take.gone.clone().chain([take.taken]));
    nested(from_ref(rule)).flat_map(move |rule| rule.assigned().chain(of_decks(rule)))
}

/// Whether a rule may change what follows it, given the variables that are read `later`.
pub(super) fn steers(rule: &Rule, later: &Variables) -> bool {
    nested(from_ref(rule)).any(|rule| rule.ends() || rule.add_spins().is_some())
        || assigned(rule).any(|var| later.contains(&var))
}

/// Whether the counts of different symbols can be taken one at a time. That needs all rules that steer by a count to
/// count the same symbol, and no rule on another symbol to depend on them.
pub(super) fn counts_are_apart(rules: &[Rule], later: &Variables, at_end: &Variables) -> bool {
    let (mut steering, mut swayed, mut may_end) = (None, Variables::new(), false);
    for (at, rule) in rules.iter().enumerate() {
        let Some(symbol) = counted_symbol(rule) else { return false };
        let does_steer = steers(rule, &read_before(&rules[at + 1..], later, at_end));
        if symbol.is_some() && steering.is_some() && symbol != steering {
            let read = read_before(from_ref(rule), &Variables::new(), &Variables::new());
            if does_steer || may_end || !read.is_disjoint(&swayed) {
                return false;
            }
        }
        steering = steering.or(symbol.filter(|_| does_steer));
        if steering.is_some() {
            swayed.extend(assigned(rule));
            may_end |= nested(from_ref(rule)).any(Rule::ends);
        }
    }
    true
}
