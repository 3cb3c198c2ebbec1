//! Splits a spin into scenarios in which the reels are independent, and lists what each reel can show in them.

use super::column::{Cell, Column};
use super::key::{LawKey, with_values_of};
use super::lister::{ColumnLister, odds_of};
use super::on_land::{Case, Lander};
use crate::effort::{Attempt, Budget, Reach};
use crate::odds::{Interner, Mixture, Odds, WHOLE_LIMIT, add_to};
use crate::variables::is_scratch;
use num_integer::Integer;
use parsheet_model::{Modifier, Ratio, Reel, ReelSet, Slot, SpinStage, Symbol, Value};
use parsheet_play::plain::{Kept, KeptCell};

/// One draw of the reel set, the mysteries and the stops that reels share. Given those, the reels are independent.
#[derive(Clone)]
pub(super) struct Scenario {
    pub odds: Odds,
    /// The distinct columns of each reel.
    pub columns: Vec<Vec<Column>>,
    /// The weight of each column of each reel. They are whole numbers if `total` says so, and else probabilities.
    pub weights: Vec<Vec<f64>>,
    pub total: TotalWeight,
    /// The cases of the `on_land` rules that end with these reels.
    pub cases: Vec<EndedCase>,
    /// The limit on each of the columns' `parts`.
    pub limits: Vec<Option<Ratio>>,
}

/// The odds of a case, the totals of the columns' `parts` that it stands for, and the variables that it sets.
pub(super) type EndedCase = (Odds, Vec<Ratio>, Vec<(usize, Value)>);
/// For each way in which a reel's sticky cells can lie, every column with its chance and the way that it leaves.
pub(super) type StuckColumns = Vec<Vec<(Column, f64, usize)>>;

/// Lists each reel set with each choice of what the modifiers reveal, and the odds of that draw.
pub(super) fn draws_of_spin(stage: &SpinStage, budget: &mut Budget) -> Reach<Vec<(Odds, usize, Vec<Symbol>)>> {
    let mut draws: Vec<_> = odds_of(&stage.reels).map(|(&set, odds)| (odds, set, Vec::new())).collect();
    for modifier in &stage.modifiers {
        let options: Vec<(&Symbol, Odds)> = match modifier {
            Modifier::Reveal { becomes, .. } => odds_of(becomes).collect(),
            Modifier::Expand(symbol) | Modifier::Stick(symbol) => vec![(symbol, Odds::ONE)],
        };
        budget.require(draws.len() * options.len() <= 10_000)?;
        let extend = |(odds, set, revealed): (Odds, usize, Vec<Symbol>)| {
            options
                .iter()
                .map(move |&(&symbol, of_symbol)| (odds * of_symbol, set, [&revealed[..], &[symbol]].concat()))
        };
        draws = draws.into_iter().flat_map(extend).collect();
    }
    Ok(draws)
}

/// Lists every draw of the stops that several reels depend on: one for each linked group, and then the top reel's.
fn shared_stops(set: &ReelSet, budget: &mut Budget) -> Reach<Vec<(Odds, Vec<usize>)>> {
    let leaders = set
        .linked
        .iter()
        .filter_map(|group| if let Reel::Strip(strip) = &set.reels[group[0]] { Some(strip) } else { None });
    let mut all = vec![(Odds::ONE, Vec::new())];
    for weights in leaders.chain(set.top.iter().map(|top| &top.strip)).map(|strip| &strip.weights) {
        budget.require(all.len() * weights.as_slice().len() <= 10_000)?;
        let stops = weights.as_slice().iter().enumerate().filter(|(_, weight)| **weight > 0);
        let extend = |(odds, before): (Odds, Vec<usize>)| {
            stops.clone().map(move |(stop, &weight)| {
                (odds * Odds::new(weight, weights.total()), [&before[..], &[stop]].concat())
            })
        };
        all = all.into_iter().flat_map(extend).collect();
    }
    Ok(all)
}

impl Scenario {
    pub fn all(slot: &Slot, terms: &LawKey, kept: &Kept, budget: &mut Budget) -> Attempt<Vec<Scenario>> {
        let (stage, tied) = (slot.stages[terms.id].as_spin().expect("only spin stages spin"), &terms.spec.tied);
        let keeps_landed = !stage.pay_first.is_empty() || slot.stages[terms.id].needs.landed;
        let for_rules = (!stage.on_land.is_empty()).then(|| with_values_of(slot, tied));
        let mut scenarios = Vec::new();
        for (of_draws, set, revealed) in draws_of_spin(stage, budget)? {
            let set = &slot.reel_sets[set];
            for (of_stops, stops) in shared_stops(set, budget)? {
                let mut reels = Vec::new();
                for (reel, source) in set.reels.iter().enumerate() {
                    let stop = set.linked.iter().position(|group| group.contains(&reel)).map(|group| stops[group]);
                    let on_top = set.top.as_ref().and_then(|top| {
                        top.strip.downwards(stops[stops.len() - 1]).nth(top.over.iter().position(|&over| over == reel)?)
                    });
                    let mut lister = ColumnLister { slot, tied, budget };
                    let mut columns = lister.land(reel, source, stop, on_top)?;
                    if keeps_landed {
                        columns = columns
                            .into_iter()
                            .map(|(column, odds)| (Column { landed: column.cells.clone(), ..column }, odds))
                            .collect();
                    }
                    reels.push(lister.modify_all(columns, reel, stage, &revealed, kept)?);
                }
                match &for_rules {
                    Some(slot) => {
                        scenarios.extend(Scenario::after_rules(slot, terms, of_draws * of_stops, reels, budget)?)
                    }
                    None => scenarios.push(Scenario::new(of_draws * of_stops, &reels)),
                }
            }
        }
        Ok(scenarios)
    }

    /// Runs the `on_land` rules, and returns a scenario for each set of reels that they can end with.
    fn after_rules(
        slot: &Slot,
        terms: &LawKey,
        odds: Odds,
        reels: Vec<Mixture<Column>>,
        budget: &mut Budget,
    ) -> Attempt<Vec<Scenario>> {
        let (id, before) = (terms.id, terms.setting.visit(slot, terms.id).vars);
        let rules = &slot.stages[id].as_spin().expect("only spin stages spin").on_land;
        let assigned = slot.uses_of_rules(id, rules).vars_changed;
        let lasting: Vec<usize> = assigned.into_iter().filter(|&var| !is_scratch(slot, id, var)).collect();
        let mut lander = Lander { slot, id, spin: terms.setting.spin, budget };
        let (mut firsts, mut scenarios): (Vec<Case>, Vec<Scenario>) = Default::default();
        for case in lander.run(rules, (0, 0), Case::new(before, reels))? {
            let set_vars = lasting.iter().map(|&var| (var, case.vars[var])).collect();
            let ended = (case.odds, case.totals.clone(), set_vars);
            budget.spend(10 * firsts.len())?;
            match firsts.iter().position(|first| first.limits == case.limits && first.reels == case.reels) {
                Some(alike) => scenarios[alike].cases.push(ended),
                None => {
                    let reels: Vec<Mixture<Column>> = case.reels.iter().map(|reel| Mixture::clone(reel)).collect();
                    scenarios.push(Scenario {
                        cases: vec![ended],
                        limits: case.limits.clone(),
                        ..Scenario::new(odds, &reels)
                    });
                    firsts.push(case);
                }
            }
        }
        Ok(scenarios)
    }

    /// Lists what each reel can show from each way in which its cells can have stuck. The result is `None` unless the
    /// reels are then independent.
    ///
    /// Values that each cell has drawn for itself are left out of a way, and are drawn again for each spin. That changes no
    /// mean, since nothing but the wins reads them.
    pub fn by_sticking(
        slot: &Slot,
        stage: &SpinStage,
        tied: &[Symbol],
        budget: &mut Budget,
    ) -> Reach<Option<Vec<StuckColumns>>> {
        let [(_, set, revealed)] = &draws_of_spin(stage, budget)?[..] else { return Ok(None) };
        if !slot.reel_sets[*set].is_simple() {
            return Ok(None);
        }
        let shares_value = |cell: &KeptCell| stage.modifiers.contains(&Modifier::Expand(revealed[cell.modifier]));
        let (mut lister, mut reels) = (ColumnLister { slot, tied, budget }, Vec::new());
        for (reel, source) in slot.reel_sets[*set].reels.iter().enumerate() {
            let landed = lister.land(reel, source, None, None)?;
            let (mut ways, mut by_way) = (Interner::<Vec<KeptCell>>::from_iter([Vec::new()]), Vec::new());
            while let Some(way) = ways.get_index(by_way.len()).cloned() {
                let mut valued = vec![(Vec::new(), Odds::ONE)];
                for cell in way {
                    let values = match shares_value(&cell) {
                        true => vec![((0, cell.value.amount), Odds::ONE)],
                        false => lister.entering(revealed[cell.modifier], Odds::ONE),
                    };
                    lister.budget.spend(20 * landed.len() * valued.len() * values.len())?;
                    let with = |(before, odds): (Vec<KeptCell>, Odds)| {
                        let with = move |&((_, value), of_value): &(Cell, Odds)| {
                            ([&before[..], &[KeptCell { value: value.into(), ..cell }]].concat(), odds * of_value)
                        };
                        values.iter().map(with)
                    };
                    valued = valued.into_iter().flat_map(with).collect();
                }
                let mut columns = Vec::new();
                for (kept, of_kept) in valued {
                    for (mut column, odds) in lister.modify_all(landed.clone(), reel, stage, revealed, &Kept(kept))? {
                        let mut next = std::mem::take(&mut column.kept);
                        next.iter_mut()
                            .filter(|cell| !shares_value(cell))
                            .for_each(|cell| cell.value = Value::default());
                        columns.push((column, (of_kept * odds).value, ways.insert_full(next).0));
                    }
                }
                by_way.push(columns);
            }
            reels.push(by_way);
        }
        Ok(Some(reels))
    }

    /// Returns a scenario for each spin in turn, averaged over whatever may have stuck before it.
    ///
    /// The result is `None` unless the reels are independent from spin to spin too, which takes one reel set and no
    /// mystery.
    pub fn in_turn(
        slot: &Slot,
        stage: &SpinStage,
        tied: &[Symbol],
        spins: u32,
        budget: &mut Budget,
    ) -> Reach<Option<Vec<Scenario>>> {
        let [(_, set, revealed)] = &draws_of_spin(stage, budget)?[..] else { return Ok(None) };
        if !slot.reel_sets[*set].is_simple() {
            return Ok(None);
        }
        let mut lister = ColumnLister { slot, tied, budget };
        let mut by_spin = vec![Vec::new(); spins as usize];
        for (reel, source) in slot.reel_sets[*set].reels.iter().enumerate() {
            let (landed, mut stuck) =
                (lister.land(reel, source, None, None)?, Mixture::from_iter([(Kept::default(), Odds::ONE)]));
            for reels in &mut by_spin {
                let mut columns = Mixture::default();
                for (kept, of_kept) in std::mem::take(&mut stuck) {
                    lister.budget.spend(20 * landed.len())?;
                    for (mut column, odds) in lister.modify_all(landed.clone(), reel, stage, revealed, &kept)? {
                        add_to(&mut stuck, Kept(std::mem::take(&mut column.kept)), of_kept * odds);
                        add_to(&mut columns, column, of_kept * odds);
                    }
                }
                reels.push(columns);
            }
        }
        Ok(Some(by_spin.into_iter().map(|reels| Scenario::new(Odds::ONE, &reels)).collect()))
    }

    pub fn new(odds: Odds, reels: &[Mixture<Column>]) -> Scenario {
        let whole: Option<Vec<Vec<f64>>> = reels.iter().map(whole_weights).collect();
        let total = |weights: &Vec<Vec<f64>>| {
            TotalWeight::of_whole(weights.iter().map(|reel| reel.iter().sum::<f64>()).product())
        };
        let (total, weights) = match whole.filter(|weights| total(weights).whole) {
            Some(weights) => (total(&weights), weights),
            None => (
                TotalWeight::PROBABILITY,
                reels.iter().map(|reel| reel.values().map(|odds| odds.value).collect()).collect(),
            ),
        };
        let columns = reels.iter().map(|reel| reel.keys().cloned().collect()).collect();
        Scenario { odds, columns, weights, total, cases: vec![(Odds::ONE, Vec::new(), Vec::new())], limits: Vec::new() }
    }

    /// Returns the scenario with each column showing what it did as it landed.
    pub fn as_landed(&self) -> Scenario {
        let landed = |columns: &Vec<Column>| {
            columns.iter().map(|column| Column { cells: column.landed.clone(), ..Column::default() }).collect()
        };
        Scenario { columns: self.columns.iter().map(landed).collect(), ..self.clone() }
    }

    /// Returns the probability of each column of a reel.
    pub fn chances(&self, reel: usize) -> Vec<f64> {
        let total: f64 = self.weights[reel].iter().sum();
        self.weights[reel].iter().map(|weight| weight / total).collect()
    }
}

/// Returns the columns' odds as numerators over their least common denominator, if doubles hold those exactly.
fn whole_weights(columns: &Mixture<Column>) -> Option<Vec<f64>> {
    let lowest =
        |odds: &Odds| odds.fraction().map(|(above, below)| (above / above.gcd(&below), below / above.gcd(&below)));
    let fractions: Vec<(u64, u64)> = columns.values().map(lowest).collect::<Option<_>>()?;
    let common =
        fractions.iter().try_fold(1u64, |common, (_, below)| (common / common.gcd(below)).checked_mul(*below))?;
    ((common as f64) < WHOLE_LIMIT)
        .then(|| fractions.iter().map(|(above, below)| (above * (common / below)) as f64).collect())
}

/// What the weights of a scenario's outcomes add up to.
#[derive(Clone, Copy)]
pub(super) struct TotalWeight {
    pub weight: f64,
    /// Whether the weights are whole numbers that doubles hold exactly.
    pub whole: bool,
}

impl TotalWeight {
    pub const PROBABILITY: TotalWeight = TotalWeight { weight: 1.0, whole: false };

    pub fn of_whole(weight: f64) -> TotalWeight {
        TotalWeight { weight, whole: weight < WHOLE_LIMIT }
    }

    pub fn odds(self, weight: f64) -> Odds {
        if self.whole { Odds::new(weight as u64, self.weight as u64) } else { Odds::float(weight / self.weight) }
    }
}
