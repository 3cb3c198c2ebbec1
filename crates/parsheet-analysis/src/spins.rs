//! The figures of single spins: wins that coincide, and spins that fall one symbol short of a trigger.

use crate::{Engines, Stream};
use indexmap::IndexMap;
use parsheet_exact::{Exact, Wanted};
use parsheet_model::{
    Action, Comparison, Entry, Expr, Formula, Mode, Modifier, Needs, Pay, Ratio, Rule, Slot, SpinStage, Stage, StageId,
    StageKind, Table,
};
use parsheet_play::simulate::{Quantity, details};
use parsheet_stats::{CountChance, Distribution, Figure, ModeFigures};
use serde::Serialize;

/// The most spins that the plain player plays for one stage, and the rounds of the main run for each of those spins.
const MOST_SPINS: u64 = 150_000;
const ROUNDS_PER_SPIN: u64 = 20;
/// The share of the exact engine's effort that one stage gets.
const EFFORT: f64 = 0.1;
/// The number of totals that are listed.
const MOST_TOTALS: usize = 300;

/// The figures of one spin of a stage, before any cap.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SpinFigures {
    /// The chance of each number of wins at once. A win is a line, a group, or all the ways of one symbol.
    pub wins_at_once: Vec<CountChance>,
    /// The chance of each total that those wins can come to, before the stage's multiplier. It is given where it is exact.
    pub totals: Vec<SpinTotal>,
    /// The totals that are too many to list, as their mean and their chance together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_totals: Option<SpinTotal>,
    pub near_misses: Vec<NearMiss>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SpinTotal {
    /// The total, in bets.
    pub win: f64,
    pub probability: Figure,
}

/// The spins that show just one symbol fewer than a trigger needs.
#[derive(Clone, Debug, Serialize)]
pub struct NearMiss {
    pub symbol: String,
    pub needed: u32,
    /// The stage that the trigger plays, or to which it adds spins.
    pub stage: String,
    pub probability: Figure,
}

/// Returns a slot whose stage `id` plays one spin with only these rules, and a mode that is that spin. Returns `None`
/// unless all of the stage's spins are alike, and their first board is their last.
fn one_spin(slot: &Slot, id: StageId, rules: Vec<Rule>) -> Option<(Slot, Mode)> {
    let (stage, spin) = (&slot.stages[id], slot.stages[id].as_spin()?);
    let is_alike = spin.cascade.is_none()
        && spin.board_rules().next().is_none()
        && spin.landing_formulas().next().is_none()
        && spin.final_multiplier.is_none()
        && !spin.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Stick(_)))
        && !stage.needs.keeps
        && !stage.needs.marks
        && stage.needs.holds == [None; 2]
        && slot.state.is_empty()
        && slot.jackpots.is_empty();
    is_alike.then_some(())?;
    let (wins, pay_first) =
        if rules.is_empty() { (spin.wins.clone(), spin.pay_first.clone()) } else { Default::default() };
    let kind = StageKind::Spin(SpinStage { wins, pay_first, multiplier: None, credit_wins: true, ..spin.clone() });
    let (start, before_spin, finish, needs) = (Vec::new(), Vec::new(), Vec::new(), Needs::default());
    let mut alone = Slot { max_win: None, round_win: None, ..slot.clone() };
    alone.stages[id] = Stage {
        kind,
        start,
        before_spin,
        each_spin: rules,
        finish,
        needs,
        max_spins: None,
        min_win: None,
        ..stage.clone()
    };
    let entries = Table::certain(Entry { stage: id, spins: Some(1), with: Vec::new(), given: None });
    alone.modes = vec![Mode { name: stage.name.clone(), span: stage.span, cost: Ratio::ONE, entries, fresh: true }];
    let mode = alone.modes[0].clone();
    Some((alone, mode))
}

fn solved(engines: &Engines, (slot, mode): &(Slot, Mode)) -> Option<ModeFigures> {
    let mut exact = Exact::new(slot, EFFORT * engines.settings.effort);
    exact.figures(std::slice::from_ref(mode), Wanted::Wins, &engines.settings.control).ok()?.pop()
}

/// Lists the likeliest totals in rising order, and sums up the others.
fn likeliest_totals(wins: &Distribution) -> (Vec<SpinTotal>, Option<SpinTotal>) {
    let mut atoms = wins.atoms.clone();
    atoms.sort_by(|one, other| other.1.total_cmp(&one.1));
    let others = atoms.split_off(MOST_TOTALS.min(atoms.len()));
    atoms.sort_by_key(|atom| atom.0);
    let (chance, paid) =
        others.iter().fold((0.0, 0.0), |sums, &(steps, chance)| (sums.0 + chance, sums.1 + chance * wins.bets(steps)));
    let total = |win: f64, chance: f64| SpinTotal { win, probability: Figure::exact(chance) };
    (
        atoms.iter().map(|&(steps, chance)| total(wins.bets(steps), chance)).collect(),
        (chance > 0.0).then(|| total(paid / chance, chance)),
    )
}

/// Returns the figures of a stage. What isn't exact comes from rounds of `mode`, or from single spins if those are alike.
fn of_stage(engines: &Engines, mode: usize, id: StageId, spins: u64) -> Option<SpinFigures> {
    let slot = engines.model.slot_of(mode)?;
    let (stage, alone) = (&slot.stages[id], one_spin(slot, id, Vec::new()));
    let wins = alone.as_ref().and_then(|alone| solved(engines, alone)?.distribution).filter(|wins| wins.tail.is_none());
    let (totals, other_totals) = wins.as_ref().map(likeliest_totals).unwrap_or_default();
    let (run, control) = engines.run(mode, Stream::Spins(&stage.name), &format!("watching {}", stage.name), spins);
    let (played, in_mode) = alone.as_ref().map_or((slot, &slot.modes[mode]), |(slot, mode)| (slot, mode));
    // A game that only its cap ends can't be watched without it, and then has only its exact figures.
    let details = details(played, in_mode, engines.kernels(mode), run, &control).unwrap_or_default();
    let near_miss = |((symbol, needed, rule), at): ((_, u32, &Rule), u32)| {
        let formula = |expr: Expr| Some(Formula { expr, ..rule.when.clone()? });
        let when =
            formula(Expr::Compare(Comparison::Equal, [Expr::Count(symbol), Expr::Number((needed - 1).into())].into()));
        let pay = Pay {
            amount: formula(Expr::Number(Ratio::ONE))?,
            label: None,
            totals: Vec::new(),
            vars: Vec::new(),
            reads_cell: false,
        };
        let counting = Rule { span: rule.span, when, actions: vec![Action::Pay(pay)], ..Rule::default() };
        let exact = one_spin(slot, id, vec![counting]).and_then(|alone| solved(engines, &alone)?.hit_rate);
        let seen = || details.per_spin(played, in_mode, id, Quantity::OneShort(at)).filter(|_| alone.is_none());
        let (symbol, stage) =
            (slot.name(symbol).into(), slot.stages[rule.play().map_or(id, |call| call.stage)].name.clone());
        Some(NearMiss { symbol, needed, stage, probability: exact.or_else(seen)? })
    };
    let at_once = details.seen(id).filter_map(|(quantity, _)| match quantity {
        Quantity::WinsAtOnce(count) => {
            Some(CountChance { count, probability: details.per_spin(played, in_mode, id, quantity)? })
        }
        _ => None,
    });
    Some(SpinFigures {
        wins_at_once: at_once.collect(),
        totals,
        other_totals,
        near_misses: stage.triggers().zip(0..).filter_map(near_miss).collect(),
    })
}

/// Returns the figures of each stage that spins reels, by its name. `all` are the figures of the modes, and `rounds` is
/// the length of the longest main run.
pub(crate) fn spin_figures(
    engines: &Engines,
    modes: &[usize],
    all: &[ModeFigures],
    rounds: u64,
) -> IndexMap<String, SpinFigures> {
    let Some(slot) = engines.model.slot().filter(|slot| !slot.is_custom()) else { return IndexMap::new() };
    let has_reels = |stage: &Stage| stage.as_spin().is_some_and(|spin| !slot.is_bonus(spin));
    let of_one = |(id, stage): (StageId, &Stage)| {
        // The stage is taken from the first mode that spins it naturally, and if possible as the model has it.
        let is_natural = |&(&mode, figures): &(&usize, &ModeFigures)| {
            figures
                .stages
                .get(&stage.name)
                .and_then(|stage| stage.visits.as_ref())
                .is_some_and(|visits| visits.value > 0.0)
                && slot.modes[mode].entries.possible().all(|(entry, _)| entry.stage != id || entry.given.is_none())
        };
        let (&mode, _) =
            modes.iter().zip(all).filter(is_natural).min_by_key(|(mode, _)| engines.slot_number(**mode))?;
        Some((stage.name.clone(), of_stage(engines, mode, id, (rounds / ROUNDS_PER_SPIN).clamp(1, MOST_SPINS))?))
    };
    slot.stages.iter().enumerate().filter(|(_, stage)| has_reels(stage)).filter_map(of_one).collect()
}
