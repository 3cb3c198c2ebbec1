//! All that the law of a spin depends on.

use super::counts::CountsWanted;
use crate::effort::{Attempt, NEEDS_CELLS, OutOfReach, Reach};
use crate::liveness::{BoardInputs, Liveness, WinMeasure};
use crate::support::ties_reels;
use parsheet_model::{
    Expr, Formula, Modifier, Ratio, Reading, Rule, Slot, SpinStage, Stage, StageId, StageKind, Symbol, Value, Weights,
    nested,
};
use parsheet_play::Visit;
use std::borrow::Cow;

/// With more counts than this, a sweep keeps only what the rules can tell of them. With fewer, stages that read the
/// same counts in different ways can share a law.
const MOST_PLAIN_COUNTS: usize = 2;

/// What the rules and formulas inside a spin can read besides the board.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct OnLandScope {
    /// The stage's variables, with 0 for those that aren't read. It is empty if nothing runs inside the spin.
    pub vars: Vec<Value>,
    pub spin: u32,
}

impl OnLandScope {
    pub fn visit(&self, slot: &Slot, id: StageId) -> Visit {
        let mut visit = Visit::new(slot, id);
        visit.vars.iter_mut().zip(&self.vars).for_each(|(var, value)| *var = *value);
        visit.spin = self.spin;
        visit
    }
}

/// The parts of a request that the law depends on. Requests with equal keys share a law.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LawKey {
    pub id: StageId,
    pub spec: CountsWanted,
    pub setting: OnLandScope,
    /// The stage's multiplier if some rule skips it, and else 1.
    pub skipped: Ratio,
    /// The weights of the reel sets, if they vary.
    pub sets: Option<Vec<u64>>,
}

impl LawKey {
    pub fn new(request: &LawRequest) -> Attempt<LawKey> {
        let (liveness, slot) = (request.liveness, request.liveness.slot);
        let (own, (read, reads_spin)) = (&slot.stages[request.id], &liveness.stage(request.id).on_land);
        let stage = own.as_spin().expect("only spin stages spin");
        let held: Vec<Symbol> = own.symbol_vars.iter().map(|&var| request.vars[var].amount.floor() as Symbol).collect();
        let vars = request
            .vars
            .iter()
            .enumerate()
            .map(|(var, value)| if read.contains(&var) { value.amount.into() } else { Value::default() });
        let is_skipped = stage.wins.iter().any(|&rule| !slot.win_rules[rule].multiplied);
        let measures: Vec<WinMeasure> =
            request.inputs.of_wins.iter().map(|&id| liveness.measures[id].clone()).collect();
        let tied = tied_values(slot, stage, request.inputs, &measures).ok_or(NEEDS_CELLS)?;
        let mut spec = CountsWanted::new(liveness, request.inputs, &held, tied);
        if request.inputs.probes.len() > MOST_PLAIN_COUNTS && !ties_reels(slot, stage) {
            spec = spec.with_tests(liveness, request.id, request.inputs, request.given);
        }
        Ok(LawKey {
            id: slot.stages.iter().position(|other| same_spin(own, other)).unwrap_or(request.id),
            spec: CountsWanted { measures, ..spec },
            setting: OnLandScope {
                vars: if has_inner_formulas(stage) { vars.collect() } else { Vec::new() },
                spin: if *reads_spin { request.spin } else { 0 },
            },
            skipped: if is_skipped { request.multiplier } else { Ratio::ONE },
            sets: request.sets.map(Vec::from),
        })
    }

    /// Returns the slot on the stage's grid. A pay that the multiplier skips is divided by it, so that all pays can be
    /// multiplied alike.
    pub fn slot<'s>(&self, slot: &'s Slot) -> Reach<Cow<'s, Slot>> {
        let mut slot = slot.on_grid_of(self.id);
        if let Some(weights) = self.sets.clone().and_then(Weights::new)
            && let StageKind::Spin(stage) = &mut slot.to_mut().stages[self.id].kind
        {
            stage.reels.weights = weights;
        }
        if slot.win_rules.iter().any(|rule| !rule.multiplied) {
            for rule in slot.to_mut().win_rules.iter_mut().filter(|rule| !rule.multiplied) {
                let unit =
                    rule.unit.div(self.skipped).ok_or_else(|| OutOfReach("a pay skips a multiplier of 0".into()))?;
                (rule.unit, rule.multiplied) = (unit, true);
            }
        }
        Ok(slot)
    }
}

/// A spin whose law is wanted.
#[derive(Clone, Copy)]
pub(crate) struct LawRequest<'a> {
    pub liveness: &'a Liveness<'a>,
    pub id: StageId,
    pub inputs: &'a BoardInputs,
    /// The mode's condition on the spin, whose inputs are among the others.
    pub given: Option<&'a Formula>,
    /// The weights of the reel sets, if they vary.
    pub sets: Option<&'a [u64]>,
    pub vars: &'a [Value],
    pub spin: u32,
    pub multiplier: Ratio,
}

/// Returns the symbols whose values are tied to the rest of the spin, by multiplying wins or being copied or kept.
///
/// Those values are enumerated. All others are independent of the spin, and come in later by convolution. Enumerated
/// values lose their labels, so the result is `None` if such a label may be read.
pub(super) fn tied_values(
    slot: &Slot,
    stage: &SpinStage,
    inputs: &BoardInputs,
    measures: &[WinMeasure],
) -> Option<Vec<Symbol>> {
    let rules = stage.wins.iter().copied().chain(measures.iter().map(WinMeasure::rule));
    let mut tied: Vec<Symbol> = rules.flat_map(|rule| slot.win_rules[rule].value_wilds()).collect();
    tied.extend(stage.modifiers.iter().filter_map(|modifier| match *modifier {
        Modifier::Expand(symbol) | Modifier::Stick(symbol) => inputs.totals.contains(&symbol).then_some(symbol),
        Modifier::Reveal { .. } => None,
    }));
    tied.retain(|&symbol| slot.values[usize::from(symbol)].is_some());
    if touches_values(stage) {
        tied = (0..slot.symbols.len() as Symbol).collect();
    }
    let labelled = |symbol: &&Symbol| {
        slot.tables_of(**symbol).any(|table| slot.tables[table].entries.iter().any(|v| v.label.is_some()))
    };
    // A rule can move a label from one symbol to another.
    let is_read =
        |symbol: &&Symbol| inputs.totals.contains(symbol) || touches_values(stage) && !inputs.totals.is_empty();
    tied.iter().filter(is_read).all(|symbol| !labelled(&symbol)).then_some(tied)
}

/// Says whether two stages spin alike, so that they can share their laws.
fn same_spin(one: &Stage, other: &Stage) -> bool {
    let (Some(ours), Some(theirs)) = (one.as_spin(), other.as_spin()) else { return false };
    let max_drops = |stage: &SpinStage| stage.cascade.as_ref().map(|cascade| cascade.max_drops);
    let are_plain = [ours, theirs].iter().all(|stage| !has_inner_formulas(stage));
    are_plain
        && (&one.grid, one.needs, &ours.pay_first) == (&other.grid, other.needs, &theirs.pay_first)
        && (&ours.reels, &ours.wins, &ours.modifiers, ours.removing(), max_drops(ours))
            == (&theirs.reels, &theirs.wins, &theirs.modifiers, theirs.removing(), max_drops(theirs))
}

/// Says whether the law itself depends on some of the stage's rules or formulas.
fn has_inner_formulas(stage: &SpinStage) -> bool {
    stage.board_rules().next().is_some()
        || stage.cascade.as_ref().is_some_and(|cascade| cascade.board_multiplier.is_some())
}

/// Says whether an `on_land` rule reads or sets the value of a cell.
fn touches_values(stage: &SpinStage) -> bool {
    let is_value = |part: &Expr| matches!(part, Expr::Reading(Reading::Value) | Expr::Total(_));
    let reads = |rule: &Rule| rule.formulas().any(|formula| formula.expr.parts().any(is_value));
    nested(&stage.on_land).any(|rule| reads(rule) || rule.change().is_some_and(|change| change.value.is_some()))
}

/// Returns the slot with only these symbols' values, so that a walk doesn't go through the others.
pub(super) fn with_values_of(slot: &Slot, tied: &[Symbol]) -> Slot {
    let mut slot = slot.clone();
    slot.values.iter_mut().zip(0..).filter(|(_, symbol)| !tied.contains(symbol)).for_each(|(table, _)| *table = None);
    slot
}
