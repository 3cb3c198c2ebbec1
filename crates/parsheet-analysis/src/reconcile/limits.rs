//! The limits that a game puts on what one round can come to.

use super::claims::ends;
use parsheet_model::{Among, LabelId, Rule, Shape, Slot, Stage, StageId};
use parsheet_stats::{Extent, Figure, ModeFigures};

fn derived(figure: &Option<Figure>) -> Option<&Figure> {
    figure.as_ref().filter(|figure| !figure.is_simulated())
}

/// Gives the limits of a round's win in bets that follow from its RTP and its deviation.
pub(super) fn by_deviation(rtp: &Option<Figure>, std_dev: &Option<Figure>, cost: f64) -> Extent {
    let mean_square =
        derived(rtp).zip(derived(std_dev)).map(|(rtp, std_dev)| ends(rtp).1.powi(2) + ends(std_dev).1.powi(2));
    Extent::new(f64::INFINITY, mean_square.map_or(f64::INFINITY, |square| square * cost * cost))
}

/// Gives the limits of a round's win that follow from the cap. There are none if a jackpot is paid outside it.
pub(super) fn by_cap(slot: &Slot) -> Extent {
    let cap = if slot.jackpots.iter().all(|jackpot| !jackpot.outside_cap) { slot.max_win } else { None };
    cap.map_or(Extent::UNKNOWN, |cap| Extent::up_to(cap.to_f64()))
}

pub(super) fn win_before_cap(exact: &ModeFigures) -> Extent {
    exact.extents.as_ref().map_or(Extent::UNKNOWN, |extents| extents.win)
}

/// Gives the tightest known limits of a round's win, in bets. Any part of that win is within them too.
pub(super) fn win(slot: Option<&Slot>, exact: &ModeFigures) -> Extent {
    let by_largest = derived(&exact.max_win).map_or(Extent::UNKNOWN, |most| Extent::up_to(ends(most).1));
    let of_figures = by_deviation(&exact.rtp, &exact.std_dev, exact.cost.unwrap_or(1.0)).and(by_largest);
    of_figures.and(slot.map_or(Extent::UNKNOWN, by_cap)).and(win_before_cap(exact))
}

pub(super) fn visits(exact: &ModeFigures, stage: StageId) -> Extent {
    exact.extents.as_ref().map_or(Extent::UNKNOWN, |extents| extents.stages[stage].visits)
}

pub(super) fn spins(exact: &ModeFigures, stage: StageId) -> Extent {
    exact.extents.as_ref().map_or(Extent::UNKNOWN, |extents| extents.stages[stage].spins)
}

fn boards_in_spin(stage: &Stage) -> f64 {
    stage.as_spin().and_then(|spin| spin.cascade.as_ref()).map_or(1.0, |cascade| f64::from(cascade.max_drops) + 1.0)
}

/// Gives the most lines, ways or groups that a win rule can pay on one symbol in a spin.
pub(super) fn hits_in_spin(slot: &Slot, stage: &Stage, rule: usize) -> f64 {
    let grid = &stage.grid;
    let on_board = match &slot.win_rules[rule].shape {
        Shape::Lines { lines, .. } => lines.len() as f64,
        Shape::Ways { .. } if slot.has_sizes() => f64::INFINITY,
        // A symbol can have a run from each end, or several that are parted by a reel without it.
        Shape::Ways { .. } => {
            grid.reels() as f64 * (0..grid.reels()).map(|reel| f64::from(grid.most_rows(reel)) + 1.0).product::<f64>()
        }
        Shape::Anywhere => 1.0,
        Shape::Cluster => grid.most_cells().into(),
    };
    let directions = if slot.win_rules[rule].direction().is_some_and(|way| way.reads_right()) { 2.0 } else { 1.0 };
    on_board * directions * boards_in_spin(stage)
}

/// Gives the limits on how often a label is hit in a round.
pub(super) fn label_hits(slot: &Slot, exact: &ModeFigures, label: LabelId) -> Extent {
    if slot.is_custom() {
        return Extent::UNKNOWN;
    }
    let of_stage = |(id, stage): (StageId, &Stage)| {
        let hits = |rules: &[Rule]| hits_of_rules(slot, stage, rules, label);
        // No other rule of a spin can pay.
        let in_spin = hits(&stage.each_spin);
        visits(exact, id).times(hits(&stage.start) + hits(&stage.finish)).plus(spins(exact, id).times(in_spin))
    };
    slot.stages.iter().enumerate().map(of_stage).fold(Extent::up_to(0.0), Extent::plus)
}

/// Gives the most shares that a label can have in one pay.
pub(super) fn shares_in_pay(slot: &Slot, label: LabelId) -> f64 {
    let of_stage =
        |stage: &Stage| stage.rules().map(|rule| shares_in_rule(slot, stage, rule, label)).fold(1.0, f64::max);
    slot.stages.iter().map(of_stage).fold(1.0, f64::max)
}

/// Gives the most cells of any stage's grid, since a `start` rule reads its caller's board, which may be on another
/// grid.
fn most_cells(slot: &Slot) -> f64 {
    slot.stages.iter().map(|stage| f64::from(stage.grid.most_cells())).fold(0.0, f64::max)
}

fn shares_in_rule(slot: &Slot, stage: &Stage, rule: &Rule, label: LabelId) -> f64 {
    match rule.pay() {
        Some(pay) if pay.label == Some(label) => 1.0,
        // Each variable and each cell that the pay reads may hold a value with this label.
        Some(pay) if slot.labels_of_rule(stage, rule).contains(&label) => {
            pay.vars.len() as f64 + if pay.totals.is_empty() { f64::from(pay.reads_cell) } else { most_cells(slot) }
        }
        _ => 0.0,
    }
}

/// Gives the most hits of a label that one run of these rules can make.
fn hits_of_rules(slot: &Slot, stage: &Stage, rules: &[Rule], label: LabelId) -> f64 {
    let of_rule = |rule: &Rule| {
        let inner: f64 = rule.lists().map(|inner| hits_of_rules(slot, stage, inner, label)).sum();
        let once = shares_in_rule(slot, stage, rule, label) + inner;
        let repeats =
            rule.repeat.as_ref().map(|times| times.expr.as_number().map_or(f64::INFINITY, |times| times.to_f64()));
        let turns = match rule.cells.as_ref().map(|cells| cells.among) {
            Some(Among::Wins(_)) => f64::INFINITY,
            Some(_) => most_cells(slot),
            None if rule.repeat_while.is_some() => f64::INFINITY,
            None => repeats.unwrap_or(1.0),
        };
        if once == 0.0 { 0.0 } else { once * turns }
    };
    rules.iter().map(of_rule).sum()
}
