//! Which stages can be followed by what their rules read, and which only cell by cell.

use parsheet_model::{
    BLANK, Becomes, Expr, FIRST_HELD, Formula, Ratio, Reading, Rule, Shape, Slot, SpinStage, StageId, StageKind, nested,
};

/// Whether the stage's law, and the counts and totals of its boards, are enough to follow it.
pub(crate) fn is_by_counts(slot: &Slot, id: StageId) -> bool {
    let stage = &slot.stages[id];
    let (needs, after_spin) = (stage.needs, || nested(stage.start.iter().chain(&stage.each_spin).chain(&stage.finish)));
    let reads_held = |rules: &[Rule]| nested(rules).flat_map(Rule::formulas).any(reads_held_symbol);
    let by_kind = match &stage.kind {
        StageKind::Hold(hold) => {
            let sets_counter = stage.rules().any(|rule| rule.respins.is_some())
                || slot.reads(id, |part| *part == Expr::Reading(Reading::Respins));
            hold.open.is_none()
                && hold.passing.is_empty()
                && !sets_counter
                && !needs.landed
                && !reads_held(&stage.each_spin)
        }
        StageKind::Spin(spin) => {
            // Such a symbol is looked for as the reels land, so it must be the same when it is read.
            let is_steady = !reads_held(&stage.each_spin)
                || nested(&stage.each_spin).flat_map(Rule::assigned).all(|var| !stage.symbol_vars.contains(&var));
            let needs_sweep = needs.landed || !spin.on_land.is_empty();
            is_steady
                && spin.on_win.is_empty()
                && spin.on_drop.is_empty()
                && spin.on_land.iter().all(|rule| is_within_reel(slot, id, rule))
                && !(needs_sweep && (needs.hits || ties_reels(slot, spin)))
        }
    };
    by_kind
        && !(needs.paid || needs.history || needs.marks || needs.keeps)
        && !(stage.custom.is_some() || reads_round_win(slot, id) || callee_writes_state(slot, id))
        && !(reads_held(&stage.start) || reads_held(&stage.finish))
        && after_spin().all(|rule| rule.cells.is_none())
}

pub fn ties_reels(slot: &Slot, stage: &SpinStage) -> bool {
    stage.cascade.is_some() || stage.wins.iter().any(|&rule| matches!(slot.win_rules[rule].shape, Shape::Cluster))
}

fn reads_held_symbol(formula: &Formula) -> bool {
    formula.expr.parts().any(|part| match *part {
        Expr::Count(symbol)
        | Expr::CountOnReel(symbol, _)
        | Expr::Shows(symbol, _)
        | Expr::Reading(Reading::Landed(symbol)) => symbol >= FIRST_HELD,
        _ => false,
    })
}

/// Whether an `on_land` rule does to each reel something that depends on no other.
fn is_within_reel(slot: &Slot, id: StageId, rule: &Rule) -> bool {
    let stays_on_reel = |part: &Expr| match part {
        Expr::CountOnReel(_, reel) => **reel == Expr::Reading(Reading::Reel),
        _ => !part.reads_board(),
    };
    // A gap would be filled from the strip, whose place a column doesn't know.
    let may_be_blank = |becomes: &Becomes| match becomes {
        Becomes::Drawn(table) => table.entries.contains(&BLANK),
        Becomes::Symbol(formula) => may_give_blank(slot, id, &formula.expr),
    };
    let only_changes_cell = |rule: &Rule| {
        rule.assigned().next().is_none()
            && rule
                .change
                .as_ref()
                .is_none_or(|change| !change.moves() && !change.becomes.as_ref().is_some_and(may_be_blank))
            && rule.formulas().all(|formula| formula.expr.parts().all(stays_on_reel))
    };
    rule.chance.is_none()
        && rule.cells.as_ref().is_some_and(|cells| cells.pick.is_none() && cells.limit.is_none())
        && nested(&rule.inner).all(|inner| inner.cells.is_none())
        && nested([rule]).all(only_changes_cell)
}

/// No cell is blank as the reels land.
fn may_give_blank(slot: &Slot, id: StageId, symbol: &Expr) -> bool {
    match symbol {
        Expr::Number(index) => *index == Ratio::whole(BLANK.into()),
        Expr::Reading(Reading::Symbol) => false,
        Expr::If(parts) => parts[1..].iter().any(|branch| may_give_blank(slot, id, branch)),
        // `next` has an entry for each symbol, and a last one for a blank.
        Expr::Nth(parts) => {
            let is_next = matches!(parts[0].operands(), [Expr::Reading(Reading::Symbol), _]);
            parts[1..parts.len() - usize::from(is_next)].iter().any(|entry| may_give_blank(slot, id, entry))
        }
        Expr::Var(var) => {
            let is_set = slot.stages[id].rules().flat_map(|rule| &rule.set).any(|(set, _)| set == var);
            let calls = slot.stages.iter().flat_map(|stage| stage.calls()).filter(|call| call.stage == id);
            is_set
                || calls.flat_map(|call| &call.with).any(|(given, value)| {
                    given == var && value.expr.as_number().is_none_or(|index| index == Ratio::whole(BLANK.into()))
                })
        }
        _ => true,
    }
}

/// These three take in the stages that it plays.
pub(crate) fn reads_round_win(slot: &Slot, id: StageId) -> bool {
    slot.stages_from([id]).into_iter().any(|id| slot.reads(id, |part| *part == Expr::Reading(Reading::RoundWin)))
}

pub(crate) fn changes_state(slot: &Slot, id: StageId) -> bool {
    slot.stages_from([id]).into_iter().any(|id| slot.writes_state(id))
}

pub(crate) fn uses_state(slot: &Slot, id: StageId) -> bool {
    let reads = |id| slot.reads(id, |part| matches!(*part, Expr::Var(var) if var < slot.state.len()));
    changes_state(slot, id) || slot.stages_from([id]).into_iter().any(reads)
}

fn callee_writes_state(slot: &Slot, id: StageId) -> bool {
    slot.stages[id].calls().any(|call| changes_state(slot, call.stage))
}
