//! Made-up modes that enter each feature directly.

use parsheet_model::{Entry, Expr, Mode, Ratio, Rule, Slot, Table, nested};
use parsheet_play::simulate::Tally;

/// At most this many features are entered.
const MOST: usize = 8;

fn reads_board(rule: &Rule) -> bool {
    rule.cells.is_some()
        || rule.play().is_some()
        || rule.formulas().any(|formula| formula.expr.parts().any(Expr::reads_board))
}

/// Returns the name of each feature that can be entered directly, and a mode that enters it. Each comes with the most
/// rounds that it can afford, since a rare trigger takes many tries.
pub(super) fn entrances<'s>(slot: &'s Slot, modes: &[usize], tallies: &[Tally]) -> Vec<(&'s str, Mode, u64)> {
    let mut entrances: Vec<(&str, Mode, u64)> = Vec::new();
    let callers = slot.stages_from(modes.iter().flat_map(|&mode| slot.stages_of(&slot.modes[mode])));
    for (id, caller) in callers.into_iter().map(|id| (id, &slot.stages[id])) {
        for (rule, call) in caller.rules().filter_map(|rule| Some((rule, rule.play()?))) {
            let feature = &slot.stages[call.stage];
            let after_spin = caller.as_spin().is_some() && caller.each_spin.iter().any(|other| other.span == rule.span);
            let is_constant = call
                .spins
                .iter()
                .chain(call.with.iter().map(|(_, value)| value))
                .all(|value| value.expr.as_number().is_some());
            let (entry, affordable) = if feature.jackpot.is_some() {
                continue;
            } else if feature.as_spin().is_some() && is_constant && !nested(&feature.start).any(reads_board) {
                let spins =
                    call.spins.as_ref().and_then(|spins| spins.expr.as_number()).map(|spins| spins.floor() as u32);
                let with = call.with.iter().filter_map(|(var, value)| Some((*var, value.expr.as_number()?))).collect();
                (Entry { stage: call.stage, spins, with, given: None }, u64::MAX)
            } else if after_spin {
                // The feature needs its trigger's board, so that spin is drawn from those that lead to it.
                let natural =
                    tallies.iter().map(|tally| tally.stages[call.stage].rounds).filter(|&seen| seen > 0).min();
                (Entry { stage: id, spins: Some(1), with: Vec::new(), given: rule.when.clone() }, natural.unwrap_or(0))
            } else {
                continue;
            };
            if entrances.len() < MOST && entrances.iter().all(|(known, ..)| *known != feature.name) {
                let (name, entries) = (format!("{} entered directly", feature.name), Table::certain(entry));
                let mode = Mode { name, span: call.span, cost: Ratio::ONE, entries, fresh: true };
                entrances.push((&feature.name, mode, affordable));
            }
        }
    }
    entrances
}
