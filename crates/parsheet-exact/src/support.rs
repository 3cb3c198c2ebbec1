//! Decides which stages can be followed by the counts that their rules read, and which only cell by cell.

use crate::causes::{self, Cause};
use crate::value_loops::can_follow_loops;
use crate::variables::{is_only_added_to, is_scratch};
use parsheet_model::{
    Action, Among, BLANK, Becomes, Expr, Formula, HoldStage, Input, Operation, Over, Ratio, Reading, Rule, Shape, Slot,
    SpinStage, StageId, StageKind, Uses, WinRule, nested,
};
use std::cell::Cell;

/// The places in which formulas and rules are followed without going cell by cell.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// The rules after a spin, and the formulas that are read on its final board.
    AfterSpin,
    /// The other lists of a spin stage.
    AroundSpins,
    OnLand,
    /// A cascade's multiplier, which is read on each board.
    EachBoard,
    /// The `each_spin` rules of hold and win.
    AfterRespin,
    /// Its `finish` rules.
    AfterRespins,
    /// Its `start` rules.
    BeforeRespins,
    /// The weights of what lands in it.
    Landing,
}

/// Returns the first thing that is used and can't be followed in this place.
fn refused(uses: &Uses, place: Place) -> Option<Cause> {
    use {Input::*, Operation::*, Place::*};
    let (is_hold, cause) = (matches!(place, AfterRespin | AfterRespins | BeforeRespins | Landing), Cell::new(None));
    let changes_values = matches!(place, AfterRespin | AfterRespins);
    let can_read = |input| match input {
        Variable | State | Count | Spin | Drops | Empty => true,
        Pot | Win => !matches!(place, OnLand | EachBoard),
        Total => !matches!(place, EachBoard | Landing),
        SymbolInVariable => !is_hold && place != AroundSpins,
        Landed => matches!(place, AfterSpin | AroundSpins | OnLand | AfterRespin),
        Hits | Paid => matches!(place, AfterSpin | AroundSpins),
        SingleWins => place == AfterSpin,
        Input::Respins => matches!(place, AfterRespin | BeforeRespins),
        CellPosition | CellSymbol => matches!(place, OnLand | EachBoard),
        CellValue => place == OnLand || changes_values,
        CellIsNew => place == AfterRespin,
        EveryCell => place == EachBoard,
        RoundWin | CellMark | CellIsWinning | CellSize => false,
    };
    let can_do = |operation| match operation {
        Chance | Repeat | Do | Draw | VaryWeights | Set | ChangeState => true,
        Take | Stake | Pay | AddSpins | Play | Choose | End | Operation::Respins => place != OnLand,
        For | Value => place == OnLand || changes_values,
        ForOthers | Pick | Order | Become => place == OnLand,
        VaryLanding | BoardMultiplier | FinalMultiplier => true,
        While | Limit | Mark | Move | Keep | Size | Cover | Nudge | Hold | Returns => false,
        CustomCode | Open | Settle | MinWin => false,
    };
    // What a rule does says more than what it reads.
    uses.is_within(|_| true, |of| can_do(of) || cause.replace(Some(causes::of_operation(of))).is_some());
    uses.is_within(|of| can_read(of) || cause.replace(cause.get().or(Some(causes::of_input(of)))).is_some(), |_| true);
    cause.get()
}

/// Says why the laws of a stage's spins, and the counts and totals of its boards, aren't enough to follow it, if they
/// aren't. No stage that `is_left_out` is followed anyway.
pub(crate) fn obstacle_to_counts(slot: &Slot, id: StageId, is_left_out: &dyn Fn(StageId) -> bool) -> Option<String> {
    let stage = &slot.stages[id];
    // A caller must follow such a visit itself, since what it does next depends on how the visit went.
    let of_callee = |rule: &Rule| {
        let callee = rule.play()?.stage;
        let uses = slot.uses_of_visit(callee);
        if uses.does(Operation::ChangeState) {
            Some(("plays a stage that changes the state", Some("Change the state before the `play`")))
        } else {
            (uses.reads(Input::RoundWin) && !is_left_out(callee))
                .then_some(("plays a stage that reads `round_win`", causes::of_input(Input::RoundWin).1))
        }
    };
    let in_list = |name: &str, rules: &[Rule], place: Place, more: &dyn Fn(&Rule) -> Option<Cause>| {
        rules.iter().enumerate().find_map(|(at, rule)| {
            // A rule that the engine has added has the place of its stage, and isn't counted.
            let number = 1 + rules[..at].iter().filter(|rule| rule.span != stage.span).count();
            let cause = refused(&slot.uses_of_rules(id, [rule]), place).or_else(|| more(rule));
            Some((format!("rule {number} of `{name}`"), cause.or_else(|| nested([rule]).find_map(of_callee))?))
        })
    };
    let of_keys = refused(&slot.uses_of_keys(id), Place::AfterSpin).map(|cause| ("the stage itself".into(), cause));
    let (place, (what, mend)) = of_keys.or_else(|| match &stage.kind {
        StageKind::Hold(hold) => obstacle_in_hold(slot, id, hold, &in_list),
        StageKind::Spin(spin) => obstacle_in_spin(slot, id, spin, &in_list),
    })?;
    Some(format!("The cause is {place}, which {what}{}", mend.map_or(String::new(), |mend| format!(". {mend}"))))
}

/// Finds the first rule of a named list that can't be followed in its place, or that fails a further test.
type ListTest<'t> = dyn Fn(&str, &[Rule], Place, &dyn Fn(&Rule) -> Option<Cause>) -> Option<(String, Cause)> + 't;

fn obstacle_in_hold(slot: &Slot, id: StageId, hold: &HoldStage, in_list: &ListTest) -> Option<(String, Cause)> {
    let stage = &slot.stages[id];
    let by_position = (
        "tells cells apart",
        Some(
            "A `for` may go over the `new` cells of one symbol, or multiply or add to the values of all the cells of some",
        ),
    );
    let of_loops = |rule: &Rule| (!can_follow_loops(slot, stage, hold, rule)).then_some(by_position);
    let of_weights = refused(&slot.uses_of_formulas(id, stage.formulas_of_keys()), Place::Landing);
    (of_weights.map(|cause| ("its `lands`".into(), cause)))
        .or_else(|| in_list("start", &stage.start, Place::BeforeRespins, &|_| None))
        .or_else(|| in_list("each_spin", &stage.each_spin, Place::AfterRespin, &of_loops))
        .or_else(|| in_list("finish", &stage.finish, Place::AfterRespins, &of_loops))
}

fn obstacle_in_spin(slot: &Slot, id: StageId, spin: &SpinStage, in_list: &ListTest) -> Option<(String, Cause)> {
    let (stage, is_tied) = (&slot.stages[id], ties_reels(slot, spin));
    // The symbol that a variable holds is looked for as the reels land, so it must be the same when it is read.
    let changed = slot.uses_of_rules(id, spin.on_land.iter().chain(&stage.each_spin)).vars_changed;
    let changes_symbol = stage.symbol_vars.iter().any(|var| changed.contains(var));
    let of_formula = |formula: &Formula| {
        let is_unsteady = changes_symbol && slot.uses_of_formulas(id, [formula]).reads(Input::SymbolInVariable);
        let unsteady = ("counts a symbol that a rule changes during the spin", Some("Set the symbol in `before_spin`"));
        is_unsteady
            .then_some(unsteady)
            .or_else(|| formula.expr.parts().find_map(|part| obstacle_in_part(slot, part, is_tied)))
    };
    let of_formulas = |rule: &Rule| nested([rule]).flat_map(Rule::formulas).find_map(of_formula);
    let in_cascade =
        |_: &Rule| Some(("runs between the boards of a cascade, or on a board whose reels are tied", None));
    let of_landing = |rule: &Rule| if is_tied { in_cascade(rule) } else { obstacle_on_land(slot, id, rule) };
    let entries = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let of_boards = spin.cascade.as_ref().and_then(|cascade| cascade.board_multiplier.as_ref());
    let of_key = |formula: &Formula| {
        let is_of_boards = of_boards.is_some_and(|of_boards| std::ptr::eq(of_boards, formula));
        let place = if is_of_boards { Place::EachBoard } else { Place::AfterSpin };
        let cause = refused(&slot.uses_of_formulas(id, [formula]), place).or_else(|| of_formula(formula))?;
        Some((format!("the formula `{}`", formula.text), cause))
    };
    let reads_pays = |formula: &Formula| {
        [Input::Win, Input::Paid].into_iter().any(|of| slot.uses_of_formulas(id, [formula]).reads(of))
    };
    let skips_multiplier = spin.wins.iter().any(|&rule| !slot.win_rules[rule].multiplied);
    let of_last = spin.final_multiplier.as_ref().filter(|last| skips_multiplier || reads_pays(last));
    let reads_board = spin.landing_formulas().find(|formula| formula.expr.parts().any(Expr::reads_board));
    (stage.formulas_of_keys().into_iter().chain(entries.flat_map(|entry| &entry.given)).find_map(of_key))
        .or_else(|| of_last.map(|_| ("its `final_multiplier`".into(), ("depends on which rules have paid", None))))
        .or_else(|| reads_board.map(|_| ("its `reels`".into(), ("read the last board", None))))
        .or_else(|| in_list("start", &stage.start, Place::AroundSpins, &of_formulas))
        .or_else(|| in_list("before_spin", &stage.before_spin, Place::AfterSpin, &|_| None))
        .or_else(|| in_list("on_land", &spin.on_land, Place::OnLand, &of_landing))
        .or_else(|| in_list("on_win", &spin.on_win, Place::OnLand, &in_cascade))
        .or_else(|| in_list("on_drop", &spin.on_drop, Place::OnLand, &in_cascade))
        .or_else(|| in_list("each_spin", &stage.each_spin, Place::AfterSpin, &of_formulas))
        .or_else(|| in_list("finish", &stage.finish, Place::AroundSpins, &of_formulas))
}

/// Some things are known only from a sweep of the reels, which can't be made where those are tied.
fn obstacle_in_part(slot: &Slot, part: &Expr, is_tied: bool) -> Option<Cause> {
    let is_of_win_alone = |part: &Expr| match part {
        Expr::Reading(reading) => reading.is_of_win() && !reading.is_of_cell(),
        _ => !part.reads_board() && !matches!(part, Expr::Var(_) | Expr::Spin),
    };
    match part {
        Expr::Reading(Reading::Landed(_) | Reading::Paid(_)) | Expr::Sum(Over::Wins(_), _) if is_tied => Some((
            "reads `landed`, `paid` or `wins` where a cascade or a cluster ties the reels",
            Some("`hits` is followed there"),
        )),
        Expr::Sum(Over::Wins(rule), term) if is_tying(&slot.win_rules[*rule]) || !term.parts().all(is_of_win_alone) => {
            Some(("tests wins by more than the wins themselves, or counts clusters", None))
        }
        _ => None,
    }
}

/// Says whether the stage's wins can't be counted reel by reel. That is so with a cascade, with clusters, with ways that
/// pay the better side, and with multipliers that reach a win from anywhere on the board.
pub fn ties_reels(slot: &Slot, stage: &SpinStage) -> bool {
    stage.cascade.is_some() || stage.wins.iter().any(|&rule| is_tying(&slot.win_rules[rule]))
}

fn is_tying(rule: &WinRule) -> bool {
    match rule.shape {
        Shape::Lines { .. } => false,
        Shape::Ways { .. } | Shape::Anywhere => rule.options.pays_better_side || !rule.options.multipliers.is_empty(),
        Shape::Cluster => true,
    }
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

/// Says whether a formula reads nothing of the board but the reel of the cell in hand.
fn stays_on_reel(formula: &Formula) -> bool {
    formula.expr.parts().all(|part| match part {
        Expr::CountOnReel(_, reel) => **reel == Expr::Reading(Reading::Reel),
        _ => !part.reads_board(),
    })
}

/// Says whether what a `for` in `on_land` does to each reel depends on no other. Of its variables, each must last for
/// only one cell, or be only added to.
pub(crate) fn keeps_to_reel(slot: &Slot, id: StageId, rule: &Rule) -> bool {
    let is_around = |outer: &&Rule| nested(outer.inner()).any(|inner| std::ptr::eq(inner, rule));
    let of_outer: Vec<usize> = slot.stages[id].rules().filter(is_around).flat_map(Rule::assigned).collect();
    let is_own = |var: usize| is_only_added_to([rule], var) || is_scratch(slot, id, var) && !of_outer.contains(&var);
    rule.cells.as_ref().is_some_and(|cells| {
        matches!(cells.among, Among::Cells | Among::Neighbours) && cells.order.iter().all(stays_on_reel)
    }) && rule.actions.iter().flat_map(Action::formulas).all(stays_on_reel)
        && nested(rule.inner()).all(|inner| inner.cells.is_none() && inner.formulas().all(stays_on_reel))
        && nested([rule]).flat_map(Rule::assigned).all(is_own)
}

fn obstacle_on_land(slot: &Slot, id: StageId, rule: &Rule) -> Option<Cause> {
    // A gap would be filled from the strip, whose place a column doesn't know.
    let may_be_blank = |becomes: &Becomes| match becomes {
        Becomes::Drawn(table) => table.entries.contains(&BLANK),
        Becomes::Symbol(formula) => may_give_blank(slot, id, &formula.expr),
    };
    nested([rule]).find_map(|rule| {
        let (change, cells) = (rule.change(), rule.cells.as_ref());
        let of_each_cell =
            change.into_iter().flat_map(|change| change.formulas()).chain(cells.and_then(|cells| cells.test.as_ref()));
        if change.and_then(|change| change.becomes.as_ref()).is_some_and(may_be_blank) {
            Some(("may leave a gap for cells to fall into", None))
        } else if !{ of_each_cell }.all(stays_on_reel) {
            Some((
                "reads other reels for each cell",
                Some("`set` a variable to that first, and let the `for` read the variable"),
            ))
        } else if cells.is_some_and(|cells| cells.among == Among::Connected) {
            Some(("goes over `connected` cells", None))
        } else {
            let is_sorted = cells.is_some_and(|cells| cells.order.is_some()) && !keeps_to_reel(slot, id, rule);
            is_sorted.then_some(("takes cells of different reels in an `order`", None))
        }
    })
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
