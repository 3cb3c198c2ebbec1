//! Every way in which one round can go, played out by the plain player.

use parsheet_model::{Combination, Fault, Mode, Ratio, Rule, Slot, StageId, Weights};
use parsheet_play::plain::{Award, Spin};
use parsheet_play::{Chance, Env, Fork, Kernels, Multipliers, Observer, Player, Round, Site, Walk};
use std::cell::Cell;
use std::collections::BTreeMap;

const MOST_ROUNDS: usize = 4_000;

/// This is why the rounds couldn't all be written out.
pub enum Unwritten {
    TooMany,
    Mistake(Fault),
    GivenNeverHolds,
}

/// This is something that the tables of a stage add up. Money is in bets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// A visit has ended with this win, in ticks.
    VisitWon(Ratio),
    /// A visit has ended after so many spins.
    VisitLasted(u32),
    Spin,
    Hits(Combination),
    Paid(Combination),
    /// A hit of a combination has paid so many bets, which are given by their bits.
    HitPaid(Combination, u64),
    PaidAtDrop(u32),
    Drops(u32),
    CutShort,
    LadderTop,
    StartedWith(u32),
    EndedWith(u32),
    FullBoard,
}

pub struct Way {
    /// This takes account of the mode's `given`, so it is 0 for a way whose first spin fails that.
    pub chance: f64,
    pub round: Round,
    /// The win in ticks, as it is paid after any rounding.
    pub paid: Ratio,
    pub state_after: Vec<Ratio>,
    pub events: Vec<(StageId, Event, f64)>,
    forks: Vec<Fork>,
    /// So many forks come before the first spin. A `given` conditions the forks after them, and only those.
    forks_before_spin: usize,
}

/// This walk counts the choices that it has made, so that an observer can tell where the first spin starts.
struct CountingWalk<'a> {
    walk: Walk,
    forks: &'a Cell<usize>,
}

impl Chance for CountingWalk<'_> {
    fn pick(&mut self, _: Site, weights: &Weights) -> usize {
        self.among(weights.as_slice())
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.forks.update(|forks| forks + 1);
        self.walk.below(bound)
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        self.forks.update(|forks| forks + usize::from(weights.len() > 1));
        self.walk.among(weights)
    }

    fn decide(&mut self, options: usize) -> Option<usize> {
        self.walk.decide(options).inspect(|_| self.forks.update(|forks| forks + 1))
    }

    fn retries(&self) -> bool {
        false
    }
}

struct Recorder<'a> {
    slot: &'a Slot,
    forks: &'a Cell<usize>,
    open_visits: usize,
    forks_before_spin: Option<usize>,
    awards: Vec<(usize, Option<u32>, Award)>,
    events: Vec<(StageId, Event, f64)>,
}

impl Recorder<'_> {
    fn note_start_of_spin(&mut self) {
        if self.open_visits == 1 {
            self.forks_before_spin.get_or_insert(self.forks.get());
        }
    }
}

impl Observer for Recorder<'_> {
    fn visit_starts(&mut self, _: StageId) {
        self.open_visits += 1;
    }

    fn visit_ends(&mut self, stage: StageId, spins: u32, paid: Ratio) {
        self.open_visits -= 1;
        self.events.extend([(stage, Event::VisitWon(paid), 1.0), (stage, Event::VisitLasted(spins), 1.0)]);
    }

    fn rule(&mut self, stage: StageId, rule: &Rule, _: &Env) {
        if self.slot.stages[stage].before_spin.first().is_some_and(|first| std::ptr::eq(first, rule)) {
            self.note_start_of_spin();
        }
    }

    fn spin_starts(&mut self) {
        self.note_start_of_spin();
        self.awards.clear();
    }

    fn award(&mut self, rule: usize, drop: Option<u32>, award: &Award) {
        self.awards.push((rule, drop, award.clone()));
    }

    fn spin_ends(&mut self, stage: StageId, spin: &Spin, multipliers: &Multipliers) {
        let rules = self.slot.stages[stage].as_spin().unwrap();
        let mut note = |event, amount| self.events.push((stage, event, amount));
        note(Event::Spin, 1.0);
        for &(rule, drop, ref award) in &self.awards {
            let multiplier = multipliers.on(self.slot, rules, spin, rule, drop).unwrap();
            let bets = award.amount.to_f64() * self.slot.win_rules[rule].unit.to_f64() * multiplier.to_f64();
            let combination = Combination { rule, winner: award.winner, count: award.step };
            note(Event::Hits(combination), award.hits as f64);
            note(Event::Paid(combination), bets);
            note(Event::HitPaid(combination, (bets / award.hits as f64).to_bits()), award.hits as f64);
            drop.into_iter().for_each(|drop| note(Event::PaidAtDrop(drop), bets));
        }
        if let Some(cascade) = &rules.cascade {
            let rung = multipliers.first_rung + spin.drops;
            note(Event::Drops(spin.drops), 1.0);
            note(Event::CutShort, self.awards.iter().any(|award| award.1 == Some(cascade.max_drops)).into());
            note(Event::LadderTop, cascade.ladder.top().is_some_and(|top| rung >= top).into());
        }
    }

    fn hold_starts(&mut self, stage: StageId, held: u32) {
        self.events.push((stage, Event::StartedWith(held), 1.0));
    }

    fn hold_ends(&mut self, stage: StageId, held: u32, empty: u32) {
        self.events.extend([(stage, Event::EndedWith(held), 1.0), (stage, Event::FullBoard, (empty == 0).into())]);
    }
}

fn chance_of(forks: &[Fork]) -> f64 {
    forks.iter().map(|fork| fork.weight as f64 / fork.total as f64).product()
}

/// `mode` must be one whose rounds start afresh.
pub fn every_way(slot: &Slot, mode: &Mode, walk: Walk) -> Result<Vec<Way>, Unwritten> {
    let (kernels, forks) = (Kernels::none(), Cell::new(0));
    let (mut player, mut walk) = (Player::new(slot, mode, &kernels), CountingWalk { walk, forks: &forks });
    let mut ways = Vec::new();
    loop {
        forks.set(0);
        let (awards, events) = Default::default();
        let mut recorder = Recorder { slot, forks: &forks, open_visits: 0, forks_before_spin: None, awards, events };
        let played = player.play(&mut walk, &mut recorder).cloned();
        if ways.len() == MOST_ROUNDS || forks.get() > 200 {
            return Err(Unwritten::TooMany);
        }
        let round =
            played.map_err(|fault| if fault.is_overflow { Unwritten::TooMany } else { Unwritten::Mistake(fault) })?;
        ways.push(Way {
            chance: if round.void { 0.0 } else { walk.walk.probability() },
            paid: paid(slot, round.win).ok_or(Unwritten::TooMany)?,
            round,
            state_after: player.state().into(),
            events: recorder.events,
            forks: walk.walk.forks().into(),
            forks_before_spin: recorder.forks_before_spin.unwrap_or(forks.get()),
        });
        if !walk.walk.advance() {
            break;
        }
    }
    let opening = |way: &Way| Vec::from_iter(way.forks[..way.forks_before_spin].iter().map(|fork| fork.taken));
    let mut failing: BTreeMap<Vec<u64>, f64> = BTreeMap::new();
    for way in ways.iter().filter(|way| way.round.void) {
        *failing.entry(opening(way)).or_default() += chance_of(&way.forks[way.forks_before_spin..]);
    }
    if failing.values().any(|&chance| chance > 1.0 - 1e-9) {
        return Err(Unwritten::GivenNeverHolds);
    }
    ways.iter_mut().for_each(|way| way.chance /= 1.0 - failing.get(&opening(way)).unwrap_or(&0.0));
    ways.retain(|way| !way.round.void);
    Ok(ways)
}

/// Gives the mean win in ticks when every decision takes the `better` option. The ways agree in their first `depth` forks.
pub fn expectimax(ways: &[Way], depth: usize, better: fn(f64, f64) -> f64) -> f64 {
    let Some(fork) = ways[0].forks.get(depth) else { return ways[0].paid.to_f64() };
    let branches = ways.chunk_by(|one, other| one.forks[depth].taken == other.forks[depth].taken);
    if fork.is_decision {
        return branches.map(|ways| expectimax(ways, depth + 1, better)).reduce(better).unwrap();
    }
    // A branch is weighed by the ways in it that take the first option of every later decision.
    let takes_first = |way: &&Way| way.forks[depth..].iter().all(|fork| !fork.is_decision || fork.taken == 0);
    let weight = |ways: &[Way]| ways.iter().filter(takes_first).map(|way| way.chance).sum::<f64>();
    branches.map(|branch| weight(branch) * expectimax(branch, depth + 1, better)).sum::<f64>() / weight(ways)
}

fn paid(slot: &Slot, win: Ratio) -> Option<Ratio> {
    let Some(rounding) = slot.round_win else { return Some(win) };
    let half = if matches!(rounding, parsheet_model::Rounding::Down(_)) { Ratio::ZERO } else { Ratio::new(1, 2)? };
    let unit = slot.to_ticks(rounding.unit())?;
    Ratio::whole(win.div(unit)?.add(half)?.floor()).mul(unit)
}
