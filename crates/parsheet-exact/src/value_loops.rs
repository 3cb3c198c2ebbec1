//! The `for` rules of hold and win that can be followed by counts and totals, since no position matters to them.

use parsheet_model::{
    Action, Among, Arithmetic, Change, Expr, FIRST_SYMBOL_VAR, HoldStage, Reading, Rule, Selection, Slot, Stage,
    Symbol, nested,
};

const VALUE: Expr = Expr::Reading(Reading::Value);

#[derive(Clone, Copy)]
pub(crate) enum ValueLoop<'r> {
    /// It runs once for each cell of this symbol that has just landed, as a collector or a multiplier does.
    New(Symbol),
    /// It multiplies the value of every cell of these symbols by this.
    Times(&'r [Symbol], &'r Expr),
    /// It adds this to the value of every cell of these symbols.
    Plus(&'r [Symbol], &'r Expr),
}

impl<'r> ValueLoop<'r> {
    pub fn of(rule: &'r Rule) -> Option<ValueLoop<'r>> {
        let Selection {
            among: Among::Cells,
            symbols: Some(symbols),
            test,
            pick: None,
            order: None,
            limit: None,
            choice: None,
        } = rule.cells.as_ref()?
        else {
            return None;
        };
        symbols.iter().all(|&symbol| symbol < FIRST_SYMBOL_VAR).then_some(())?;
        match (test.as_ref().map(|test| &test.expr), &symbols[..], &rule.actions[..]) {
            (Some(Expr::Reading(Reading::New)), &[symbol], _) => Some(ValueLoop::New(symbol)),
            (None, _, [Action::Change(change)]) => {
                let Expr::Arithmetic(operation, sides) = new_value(change)? else { return None };
                let ([VALUE, by] | [by, VALUE]) = &**sides else { return None };
                let is_steady = !by.parts().any(|part| matches!(part, Expr::Total(_) | &VALUE));
                match operation {
                    Arithmetic::Multiply if is_steady => Some(ValueLoop::Times(symbols, by)),
                    Arithmetic::Add if is_steady => Some(ValueLoop::Plus(symbols, by)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The counts that it needs, besides those that its formulas read.
    pub fn counts(self) -> Vec<Expr> {
        match self {
            ValueLoop::New(symbol) => vec![Expr::Reading(Reading::Landed(symbol))],
            ValueLoop::Times(..) => Vec::new(),
            ValueLoop::Plus(symbols, _) => symbols.iter().copied().map(Expr::Count).collect(),
        }
    }
}

/// Returns the formula of a cell's new value, if that is all that changes.
pub(crate) fn new_value(change: &Change) -> Option<&Expr> {
    let is_all = change.formulas().len() == 1 && change.becomes.is_none() && !change.keep;
    change.value.as_ref().filter(|_| is_all).map(|value| &value.expr)
}

/// Says whether a `for`, or a rule inside it, reads or changes the value of its cell.
pub(crate) fn uses_own_value(rule: &Rule) -> bool {
    let reads = |formula: &parsheet_model::Formula| formula.expr.parts().any(|part| *part == VALUE);
    let in_gates = |rule: &Rule| rule.when.iter().chain(rule.chance.iter().map(|chance| &chance.formula)).any(reads);
    let inside = |inner: &Rule| {
        in_gates(inner) || inner.cells.is_none() && (inner.formulas().any(reads) || uses_own_value(inner))
    };
    rule.change().is_some()
        || rule.actions.iter().flat_map(Action::formulas).any(reads)
        || rule.lists().flatten().any(inside)
}

/// Says whether every `for` in this rule of a hold-and-win stage can be followed.
pub(crate) fn can_follow_loops(slot: &Slot, stage: &Stage, hold: &HoldStage, rule: &Rule) -> bool {
    let is_labelled = |symbol: &Symbol| {
        slot.tables_of(*symbol).any(|table| slot.tables[table].entries.iter().any(|value| value.label.is_some()))
    };
    let touches = |other: &Rule, symbol: Symbol| match ValueLoop::of(other) {
        Some(ValueLoop::New(of)) => of == symbol && uses_own_value(other),
        Some(ValueLoop::Times(symbols, _) | ValueLoop::Plus(symbols, _)) => symbols.contains(&symbol),
        None => false,
    };
    let is_new_loop = |rule: &Rule| matches!(ValueLoop::of(rule), Some(ValueLoop::New(_)));
    nested([rule]).all(|rule| {
        let has_new_loop_inside = rule.lists().flat_map(nested).any(is_new_loop);
        let can_follow = match ValueLoop::of(rule) {
            // A new cell's value is a fresh draw only if no other rule has changed it.
            Some(ValueLoop::New(symbol)) if uses_own_value(rule) => {
                let is_plain = |table: usize| slot.tables[table].entries.iter().all(|value| value.label.is_none());
                hold.values[usize::from(symbol)].is_none_or(is_plain)
                    && stage.rules().filter(|rule| touches(rule, symbol)).count() == 1
            }
            Some(ValueLoop::Plus(symbols, _)) => !symbols.iter().any(is_labelled),
            Some(ValueLoop::New(_) | ValueLoop::Times(..)) => true,
            None => rule.cells.is_none(),
        };
        let reads_new = rule
            .formulas()
            .flat_map(|formula| formula.expr.parts())
            .filter(|part| **part == Expr::Reading(Reading::New));
        can_follow
            && reads_new.count() == usize::from(is_new_loop(rule))
            && !(rule.loops() && has_new_loop_inside)
            && rule.change().is_none_or(|change| new_value(change).is_some())
    })
}
