//! Counts what the tables of the mechanics are made from, by observing the plain player with the cap taken off.

use super::memory::{StateMemory, Stretches};
use super::sitting::{FirstStreamSitting, Sitting};
use super::trajectories::{LEAST_WARM_UP, PLAYERS, shift};
use super::{Control, Run, Tally};
use crate::observer::Multipliers;
use crate::plain::{Award, Spin};
use crate::{Env, Kernels, Observer, Player, Rng};
use parsheet_model::{Cascade, Combination, Fault, Mode, Ratio, Rule, Scope, Slot, StageId};
use parsheet_stats::bands;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A batch ends with the round in which it passes this many spins, since a round's work varies a thousandfold.
const SPINS_IN_BATCH: u64 = 10_000;
/// The size of a batch where the rounds are counted instead of the spins.
const ROUNDS_IN_BATCH: u64 = 5_000;
/// With state, a player may play this many rounds for each spin that is recorded, to forget the reset.
const WARM_UP_PER_SPIN: u64 = 32;

/// Something that a stage adds up over a round. Amounts are in bets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Quantity {
    Visits,
    /// The spins or respins.
    Spins,
    RulePaid(usize),
    Paid(Combination),
    DropPaid(u32),
    RuleHits(usize),
    Hits(Combination),
    /// The spins with so many refills.
    Drops(u32),
    /// The spins whose chain was ended by `max_drops`.
    CutShort,
    /// The spins that reached the top of the cascade's ladder.
    LadderTop,
    VisitWin,
    /// The visits whose win lies in this band.
    Band(u32),
    /// The visits whose win lies in this bucket.
    Won(u64),
    /// The hold-and-win visits that started with so many cells held.
    Started(u32),
    /// The hold-and-win visits that ended with so many cells held.
    Ended(u32),
    /// The hold-and-win visits with so many respins.
    Respins(u32),
    FullBoard,
    /// The spins with so many wins at once.
    WinsAtOnce(u32),
    /// The spins that fall one symbol short of the stage's trigger with this index.
    OneShort(u32),
}

impl Quantity {
    /// Lists what one win adds to. `drop` is `None` for a rule that pays once.
    #[inline]
    pub fn of_award(
        combination: Combination,
        drop: Option<u32>,
        hits: f64,
        bets: f64,
    ) -> impl Iterator<Item = (Quantity, f64)> {
        use Quantity::*;
        let rule = combination.rule;
        let of_all =
            [(Hits(combination), hits), (RuleHits(rule), hits), (Paid(combination), bets), (RulePaid(rule), bets)];
        of_all.into_iter().chain(drop.map(|drop| (DropPaid(drop), bets)))
    }

    /// Lists what one spin of a stage that cascades adds to.
    #[inline]
    pub fn of_chain(cascade: &Cascade, first_rung: u32, drops: u32, boards_won: u32) -> [(Quantity, f64); 3] {
        let at_top = cascade.ladder.top().is_some_and(|top| first_rung.saturating_add(drops) >= top);
        [
            (Quantity::Drops(drops), 1.0),
            (Quantity::CutShort, (boards_won > drops).into()),
            (Quantity::LadderTop, at_top.into()),
        ]
    }

    /// Lists what one visit adds to, which has paid so many ticks with the stages that it played.
    #[inline]
    pub fn of_visit(
        slot: &Slot,
        stage: StageId,
        spins: u32,
        paid: Ratio,
    ) -> impl Iterator<Item = (Quantity, f64)> + use<> {
        use Quantity::*;
        let ticks = paid.floor().max(paid.ceil().min(1)) as u64;
        let (bets, band) = (paid.to_f64() / slot.ticks as f64, bands::index(ticks, slot.ticks as u64) as u32);
        let of_all = [
            (Visits, 1.0),
            (Spins, spins.into()),
            (VisitWin, bets),
            (Band(band), 1.0),
            (Won(Tally::bucket(ticks)), 1.0),
        ];
        of_all.into_iter().chain(slot.stages[stage].as_hold().map(|_| (Respins(spins), 1.0)))
    }

    /// Returns what the quantity's mean is taken over, or `None` if that is a round.
    pub fn per(self) -> Option<Quantity> {
        use Quantity::*;
        match self {
            Visits | RulePaid(_) | Paid(_) | DropPaid(_) => None,
            RuleHits(_) | Hits(_) | Drops(_) | CutShort | LadderTop | WinsAtOnce(_) | OneShort(_) => Some(Spins),
            Spins | VisitWin | Band(_) | Won(_) | Started(_) | Ended(_) | Respins(_) | FullBoard => Some(Visits),
        }
    }
}

type Key = (StageId, Quantity);

/// Sums over the rounds of what a quantity came to in each.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RoundSums {
    pub sum: f64,
    pub squares: f64,
    /// The sum of the quantity's products with what its mean is taken over.
    pub(super) products: f64,
    /// The number of rounds in which the quantity was above 0.
    pub(super) rounds: u64,
    /// The most that the quantity was in one round.
    pub(super) most: f64,
}

impl RoundSums {
    /// Returns the sums of one round. `per` is how many of what the quantity's mean is taken over that round had.
    pub fn of_round(amount: f64, per: f64) -> RoundSums {
        RoundSums { sum: amount, squares: amount * amount, products: amount * per, rounds: 1, most: amount }
    }

    /// Returns the sums that rounds would have in which the quantity is so many times as large.
    pub fn scaled(self, factor: f64) -> RoundSums {
        let RoundSums { sum, squares, products, rounds, most } = self;
        RoundSums {
            sum: sum * factor,
            squares: squares * factor * factor,
            products: products * factor,
            rounds,
            most: most * factor,
        }
    }

    pub fn merge(&mut self, other: &RoundSums) {
        self.sum += other.sum;
        self.squares += other.squares;
        self.products += other.products;
        self.rounds += other.rounds;
        self.most = self.most.max(other.most);
    }
}

/// The sums of every quantity of every stage, over the rounds that were recorded.
#[derive(Clone, Default)]
pub struct Details {
    pub rounds: u64,
    pub(super) sums: BTreeMap<Key, RoundSums>,
    /// The part of each independent player, where rounds depend on those before them.
    pub(super) players: Vec<Details>,
    /// The number of rounds in such a player's warm-up.
    pub(super) warm_up: u64,
    /// How the state moved in that warm-up.
    pub(super) stretches: Vec<Stretches>,
}

/// Plays about `run.rounds` spins, in whole rounds. The kernels play only the rounds that move the state on, which
/// aren't recorded.
pub fn details(slot: &Slot, mode: &Mode, kernels: &Kernels, run: Run, control: &Control) -> Result<Details, Fault> {
    let (uncapped, plain, carries) =
        (&Slot { max_win: None, ..slot.clone() }, Kernels::none(), slot.carries_state(mode));
    let spins = if carries { run.rounds.div_ceil(PLAYERS) } else { SPINS_IN_BATCH.min(run.rounds) }.max(1);
    let batch = |batch: u64| {
        let (mut player, mut recorder) = (Player::new(uncapped, mode, &plain), DetailsRecorder::new(uncapped));
        let rng = Rng::new(run.seed, run.stream, batch);
        let mut capped = FirstStreamSitting::in_full(Player::new(slot, mode, kernels), rng);
        if carries {
            let (played, memory) = play_warm_up(&mut capped, WARM_UP_PER_SPIN * spins, control)?;
            // A random shift puts the players out of step in any regular cycle.
            let shift = shift(run, batch, played);
            for _ in (0..shift).take_while(|_| !control.is_cancelled()) {
                capped.play(None)?;
            }
            (recorder.details.warm_up, recorder.details.stretches) = (played, memory.stretches());
            player.take_state_of(&capped.player);
        }
        while recorder.work < spins && !control.is_cancelled() {
            // The state goes on as it does under the cap, which may end a round before the round has changed it.
            if carries && slot.max_win.is_some() {
                player.take_state_of(&capped.player);
                capped.play(None)?;
            }
            player.play(&mut capped.rng, &mut recorder)?;
            recorder.round_ends();
        }
        Ok(recorder.details)
    };
    let batches: Vec<Details> =
        (0..run.rounds.div_ceil(spins)).into_par_iter().map(batch).collect::<Result<_, Fault>>()?;
    let whole = batches.iter().fold(Details::default(), Details::merged);
    Ok(Details { players: if carries { batches } else { Vec::new() }, ..whole })
}

/// Plays just `run.rounds` rounds of a mode whose rounds are independent, as a test of significance needs.
pub fn details_of_rounds(slot: &Slot, mode: &Mode, run: Run, control: &Control) -> Result<Details, Fault> {
    let (uncapped, plain, done) = (&Slot { max_win: None, ..slot.clone() }, Kernels::none(), AtomicU64::new(0));
    let batch = |batch: u64| {
        let (mut player, mut rng) = (Player::new(uncapped, mode, &plain), Rng::new(run.seed, run.stream, batch));
        let (mut recorder, rounds) =
            (DetailsRecorder::new(uncapped), ROUNDS_IN_BATCH.min(run.rounds - batch * ROUNDS_IN_BATCH));
        for _ in (0..rounds).take_while(|_| !control.is_cancelled()) {
            player.play(&mut rng, &mut recorder)?;
            recorder.round_ends();
        }
        control.report(done.fetch_add(rounds, Relaxed) + rounds, run.rounds);
        Ok(recorder.details)
    };
    let batches: Vec<Details> =
        (0..run.rounds.div_ceil(ROUNDS_IN_BATCH)).into_par_iter().map(batch).collect::<Result<_, Fault>>()?;
    Ok(batches.iter().fold(Details::default(), Details::merged))
}

/// Plays until the state has cycled several times and every growing pot has been won a few times, or for about `most`
/// rounds. Returns the number of rounds played, and how the state moved in their course.
fn play_warm_up(sitting: &mut FirstStreamSitting, most: u64, control: &Control) -> Result<(u64, StateMemory), Fault> {
    const WINS_OF_POT: u32 = 4;
    let (slot, mode) = (sitting.player.slot, sitting.player.mode);
    let stages = slot.stages_of(mode);
    let growing = slot.jackpots.iter().filter(|pot| !pot.contribution.is_zero() && stages.contains(&pot.stage));
    let mut pot_wins: Vec<(StageId, u32)> = growing.map(|pot| (pot.stage, 0)).collect();
    let mut played = LEAST_WARM_UP / 2;
    for _ in (0..played).take_while(|_| !control.is_cancelled()) {
        sitting.play(None)?;
    }
    let mut memory = StateMemory::starting_at(slot, mode, sitting);
    loop {
        for _ in (0..played).take_while(|_| !control.is_cancelled()) {
            let round = sitting.player.play(&mut sitting.rng, &mut ())?;
            pot_wins.iter_mut().for_each(|(stage, wins)| *wins = wins.saturating_add(round.stages[*stage].1));
            memory.follow(sitting);
        }
        played *= 2;
        let is_warmed_up = memory.is_short_beside(played) && pot_wins.iter().all(|&(_, wins)| wins >= WINS_OF_POT);
        if is_warmed_up || 2 * played > most || control.is_cancelled() {
            return Ok((played, memory));
        }
    }
}

/// The observer that adds up the quantities.
struct DetailsRecorder<'a> {
    slot: &'a Slot,
    details: Details,
    /// The wins of the spin in progress, each with its win rule and its drop.
    awards: Vec<(usize, Option<u32>, Award)>,
    /// What the round in progress has come to, sorted by key.
    round: Vec<(Key, f64)>,
    /// What the round had come to when each try at a `min_win` that is in progress started.
    before_tries: Vec<Vec<(Key, f64)>>,
    /// The number of spins and rounds so far, which measures the work done.
    work: u64,
}

impl DetailsRecorder<'_> {
    fn new(slot: &Slot) -> DetailsRecorder<'_> {
        DetailsRecorder {
            slot,
            details: Details::default(),
            awards: Vec::new(),
            round: Vec::new(),
            before_tries: Vec::new(),
            work: 0,
        }
    }

    fn add(&mut self, stage: StageId, quantity: Quantity, amount: f64) {
        match self.round.binary_search_by_key(&(stage, quantity), |(key, _)| *key) {
            Ok(at) => self.round[at].1 += amount,
            Err(at) if amount > 0.0 => self.round.insert(at, ((stage, quantity), amount)),
            Err(_) => {}
        }
    }

    fn round_ends(&mut self) {
        (self.details.rounds, self.work) = (self.details.rounds + 1, self.work + 1);
        let total =
            |key: Key| self.round.binary_search_by_key(&key, |(key, _)| *key).map_or(0.0, |at| self.round[at].1);
        for &(key @ (stage, quantity), amount) in &self.round {
            let of_round = RoundSums::of_round(amount, quantity.per().map_or(1.0, |per| total((stage, per))));
            self.details.sums.entry(key).or_default().merge(&of_round);
        }
        self.round.clear();
    }
}

impl Observer for DetailsRecorder<'_> {
    fn try_starts(&mut self, _: StageId) {
        self.before_tries.push(self.round.clone());
    }

    fn try_ends(&mut self, _: StageId, is_kept: bool) {
        if let Some(before) = self.before_tries.pop().filter(|_| !is_kept) {
            self.round = before;
        }
    }

    fn spin_starts(&mut self) {
        self.awards.clear();
        self.work += 1;
    }

    fn award(&mut self, rule: usize, drop: Option<u32>, award: &Award) {
        self.awards.push((rule, drop, award.clone()));
    }

    fn spin_ends(&mut self, stage: StageId, spin: &Spin, multipliers: &Multipliers) {
        let rules = self.slot.stages[stage].as_spin().expect("only spin stages spin");
        let on_first_board = self.awards.iter().filter(|(_, drop, _)| drop.is_none_or(|drop| drop == 0)).count();
        self.add(stage, Quantity::WinsAtOnce(on_first_board as u32), (!rules.wins.is_empty()).into());
        while let Some((rule, drop, award)) = self.awards.pop() {
            let factors = [award.amount, self.slot.win_rules[rule].unit].into_iter();
            let bets: f64 =
                factors.chain(multipliers.on(self.slot, rules, spin, rule, drop)).map(Ratio::to_f64).product();
            let combination = Combination { rule, winner: award.winner, count: award.step };
            for (quantity, amount) in Quantity::of_award(combination, drop, award.hits as f64, bets) {
                self.add(stage, quantity, amount);
            }
        }
        let of_chain =
            |cascade| Quantity::of_chain(cascade, multipliers.first_rung, spin.drops, spin.chain.len() as u32);
        rules.cascade.iter().flat_map(of_chain).for_each(|(quantity, amount)| self.add(stage, quantity, amount));
    }

    fn rule(&mut self, stage: StageId, rule: &Rule, env: &Env) {
        let mut triggers = self.slot.stages[stage].triggers().zip(0..);
        if let Some(((symbol, needed, _), at)) = triggers.find(|((.., trigger), _)| std::ptr::eq(*trigger, rule)) {
            self.add(stage, Quantity::OneShort(at), (env.count(symbol) + 1 == needed).into());
        }
    }

    fn visit_ends(&mut self, stage: StageId, spins: u32, paid: Ratio) {
        Quantity::of_visit(self.slot, stage, spins, paid)
            .for_each(|(quantity, amount)| self.add(stage, quantity, amount));
    }

    fn hold_starts(&mut self, stage: StageId, held: u32) {
        self.add(stage, Quantity::Started(held), 1.0);
    }

    fn hold_ends(&mut self, stage: StageId, held: u32, empty: u32) {
        self.add(stage, Quantity::Ended(held), 1.0);
        self.add(stage, Quantity::FullBoard, (empty == 0).into());
    }
}

impl Details {
    /// Gathers the sums of so many independent rounds. A quantity may come more than once.
    pub fn of_sums(rounds: u64, sums: impl Iterator<Item = ((StageId, Quantity), RoundSums)>) -> Details {
        let mut details = Details { rounds, ..Details::default() };
        sums.for_each(|(key, more)| details.sums.entry(key).or_default().merge(&more));
        details
    }

    pub fn of(&self, stage: StageId, quantity: Quantity) -> RoundSums {
        self.sums.get(&(stage, quantity)).copied().unwrap_or_default()
    }

    /// The quantities of a stage that were ever above 0, in their order.
    pub fn seen(&self, stage: StageId) -> impl Iterator<Item = (Quantity, &RoundSums)> {
        let all = self.sums.range((stage, Quantity::Visits)..(stage + 1, Quantity::Visits));
        all.map(|(&(_, quantity), sums)| (quantity, sums))
    }

    fn merged(mut self, other: &Details) -> Details {
        self.rounds += other.rounds;
        other.sums.iter().for_each(|(&key, more)| self.sums.entry(key).or_default().merge(more));
        self
    }
}
