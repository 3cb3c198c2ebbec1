//! Decides which stages can be followed by the counts that their rules read, and which only cell by cell.

use parsheet_model::{
    BLANK, Becomes, Expr, Input, Mode, Operation, Ratio, Reading, Rule, Shape, Slot, SpinStage, StageId, StageKind,
    Uses, WinRule, nested,
};

/// The places in which rules are followed without going cell by cell.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    SpinStage,
    HoldStage,
    /// The `on_land` rules, which are run on one reel at a time.
    OneReel,
}

/// Says whether all that is used can be followed in this place. If not, the stage is followed cell by cell, with the
/// plain player's rules.
fn can_follow(uses: &Uses, place: Place) -> bool {
    use {Input::*, Operation::*};
    let can_read = |input| match input {
        Variable | State | Count | Spin | Pot => true,
        Total | Win | Drops | Empty => place != Place::OneReel,
        SymbolInVariable => place != Place::HoldStage,
        Landed | Hits => place == Place::SpinStage,
        CellPosition | CellSymbol | CellValue => place == Place::OneReel,
        Paid | Input::Respins | RoundWin | CellMark | CellIsNew | CellIsWinning => false,
        CellSize | EveryCell | SingleWins => false,
    };
    uses.is_within(can_read, |operation| match operation {
        Chance | Repeat | Do => true,
        Draw | Take | Set | ChangeState | Stake | Pay | AddSpins | Play | Choose | End => place != Place::OneReel,
        For | Order | Become | Value => place == Place::OneReel,
        Pick | Limit | Mark | Move | Keep | Operation::Respins | CustomCode => false,
        While | ForOthers | VaryWeights | Size | Cover | Nudge | Hold | Returns => false,
        VaryLanding | Open | Settle | BoardMultiplier | FinalMultiplier | MinWin => false,
    })
}

/// Says whether the law of the stage's spin, and the counts and totals of its boards, are enough to follow it in these
/// modes.
pub(crate) fn is_by_counts(slot: &Slot, id: StageId, modes: &[Mode]) -> bool {
    let stage = &slot.stages[id];
    // A caller must follow such a visit itself, since what it does next depends on how the visit went.
    let depends_on_callee = stage.calls().any(|call| {
        let uses = slot.uses_of_visit(call.stage);
        uses.reads(Input::RoundWin) || uses.does(Operation::ChangeState)
    });
    let is_known = match &stage.kind {
        StageKind::Hold(hold) => {
            hold.passing.is_empty() && can_follow(&slot.uses_of_stage(id, modes), Place::HoldStage)
        }
        StageKind::Spin(spin) => is_spin_by_counts(slot, id, spin, modes),
    };
    is_known && !depends_on_callee
}

fn is_spin_by_counts(slot: &Slot, id: StageId, spin: &SpinStage, modes: &[Mode]) -> bool {
    let SpinStage { on_land, on_win, on_drop, .. } = spin;
    let (stage, whole) = (&slot.stages[id], slot.uses_of_stage(id, modes));
    let entries = modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let of_formulas = slot.uses_of_formulas(id, spin.multipliers().chain(entries.flat_map(|entry| &entry.given)));
    let each_spin = slot.uses_of_rules(id, &stage.each_spin);
    let at_either_end = slot.uses_of_rules(id, stage.start.iter().chain(&stage.finish));
    let is_known =
        [&slot.uses_of_keys(id), &of_formulas, &slot.uses_of_rules(id, &stage.before_spin), &each_spin, &at_either_end]
            .iter()
            .all(|uses| can_follow(uses, Place::SpinStage));
    // The symbol that a variable holds is looked for as the reels land, so it must be the same when it is read.
    let changes_symbol = stage.symbol_vars.iter().any(|var| each_spin.vars_changed.contains(var));
    let is_unsteady =
        at_either_end.reads(Input::SymbolInVariable) || each_spin.reads(Input::SymbolInVariable) && changes_symbol;
    // Some things are known only from a sweep of the reels, and others only from playing every spin.
    let needs_sweep = whole.reads(Input::Landed) || !on_land.is_empty();
    let needs_every_spin = whole.reads(Input::Hits) || ties_reels(slot, spin);
    is_known
        && !(is_unsteady || needs_sweep && needs_every_spin)
        && on_win.is_empty()
        && on_drop.is_empty()
        && on_land.iter().all(|rule| is_within_reel(slot, id, rule))
}

/// Says whether the stage's wins can't be counted reel by reel. That is so with a cascade, with clusters, with ways that
/// pay the better side, and with multipliers that reach a win from anywhere on the board.
pub fn ties_reels(slot: &Slot, stage: &SpinStage) -> bool {
    let ties = |rule: &WinRule| match rule.shape {
        Shape::Lines { .. } => false,
        Shape::Ways { .. } | Shape::Anywhere => rule.options.pays_better_side || !rule.options.multipliers.is_empty(),
        Shape::Cluster => true,
    };
    stage.cascade.is_some() || stage.wins.iter().any(|&rule| ties(&slot.win_rules[rule]))
}

/// Says why the visits of a stage with a `min_win` can't be derived by leaving out the tries that fall short, if so.
pub(crate) fn obstacle_to_min_win(slot: &Slot, id: StageId, leaves_choices_open: bool) -> Option<&'static str> {
    let (stage, uses) = (&slot.stages[id], slot.uses_of_visit(id));
    let has_labels = stage.rules().any(|rule| !slot.labels_of_rule(stage, rule).is_empty());
    if leaves_choices_open && uses.does(Operation::Choose) {
        Some("each choice in it also changes the chance of meeting its `min_win`")
    } else if slot.max_win.is_some() && (has_labels || uses.does(Operation::Play) || uses.does(Operation::Stake)) {
        Some("a try that reaches the cap is kept, so its `min_win` changes which of its parts are paid")
    } else {
        None
    }
}

/// Says whether an `on_land` rule does to each reel something that depends on no other.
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
    let keeps_to_reel = |rule: &Rule| {
        !rule.change().and_then(|change| change.becomes.as_ref()).is_some_and(may_be_blank)
            && rule.formulas().all(|formula| formula.expr.parts().all(stays_on_reel))
    };
    // A chance outside the `for` would be drawn once for all the reels.
    rule.chance.is_none()
        && rule.cells.is_some()
        && can_follow(&slot.uses_of_rules(id, [rule]), Place::OneReel)
        && !slot.uses_of_rules(id, rule.inner()).does(Operation::For)
        && nested([rule]).all(keeps_to_reel)
}

/// Says whether a formula for a symbol may give a blank. A cell's own symbol can't, since no cell lands blank.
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
            let is_set = slot.stages[id].rules().flat_map(|rule| rule.sets()).any(|(set, _)| set == var);
            let calls = slot.stages.iter().flat_map(|stage| stage.calls()).filter(|call| call.stage == id);
            is_set
                || calls.flat_map(|call| &call.with).any(|(given, value)| {
                    given == var && value.expr.as_number().is_none_or(|index| index == Ratio::whole(BLANK.into()))
                })
        }
        _ => true,
    }
}

/// Says whether a visit, with the stages that it plays, can change the state.
pub(crate) fn changes_state(slot: &Slot, id: StageId) -> bool {
    slot.uses_of_visit(id).does(Operation::ChangeState)
}

/// Says whether a visit, with the stages that it plays, can read or change the state.
pub(crate) fn uses_state(slot: &Slot, id: StageId) -> bool {
    let uses = slot.uses_of_visit(id);
    uses.reads(Input::State) || uses.does(Operation::ChangeState)
}
