//! Plays plain rounds on random numbers that are the same for every design of a game.
//!
//! Each step has a generator of its own, seeded by its round, its stage, and its place among that stage's spins and
//! drops. So where two designs part ways in one spin, they still draw alike in the next. Entries are drawn by their
//! running weights, so a small change of a weight changes few draws.

use crate::Group;
use crate::draws::Pending;
use crate::paths::MOST_SPINS_PAST_CAP;
use parsheet_fast::{Event, Game, Host, LANDING_TABLES, Landing, Player, Step, Stop, Table, TableId};
use parsheet_model::Fault;
use parsheet_play::Rng;
use parsheet_play::simulate::{Control, Run, Tally};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

struct PairedDraws<'g> {
    rng: Rng,
    tables: &'g [Table],
    pending: Pending,
    watches: bool,
}

impl Host for PairedDraws<'_> {
    const WANTS_LUCK: bool = true;

    fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    #[inline]
    fn pick(&mut self, table: TableId) -> usize {
        let weights = &self.tables[table].weights;
        weights.owner(self.rng.below(weights.total()))
    }

    #[inline]
    fn land(&mut self, landing: &Landing, entries: &mut [u64; LANDING_TABLES]) {
        entries.iter_mut().zip(&landing.tables).for_each(|(entry, &table)| *entry = self.pick(table) as u64);
    }

    #[inline]
    fn pick_bytes(&mut self, table: TableId, count: usize) -> u64 {
        // One word seeds them all, so that the draws after these don't depend on how many they are.
        let (mut own, weights) = (Rng::new(self.rng.word(), 0, 0), &self.tables[table].weights);
        (0..count).fold(0, |word, byte| word | (weights.owner(own.below(weights.total())) as u64) << (8 * byte))
    }

    #[inline]
    fn tell(&mut self, event: Event) {
        self.pending.add(event);
    }

    fn watches(&self) -> bool {
        self.watches
    }
}

/// The number of rounds by their win, in buckets of ticks.
type RoundsByWin = FxHashMap<u64, u64>;

/// Plays `run.rounds` rounds in so many groups, of a game that has pauses and no state. If it `watches`, the groups
/// gather the tables of the stages too.
pub fn play_paired(
    game: &Game,
    run: Run,
    groups: u64,
    watches: bool,
    control: &Control,
) -> Result<Vec<(Group, RoundsByWin)>, Fault> {
    let play = |number: u64| {
        let (mut group, mut wins, mut player) = (Group::new(game.slot), FxHashMap::default(), Player::new(game));
        let mut draws =
            PairedDraws { rng: Rng::new(0, 0, 0), tables: &game.tables, pending: Pending::default(), watches };
        let mut spins = vec![0u64; game.slot.stages.len()];
        for round in (0..run.rounds.div_ceil(groups)).take_while(|&round| round == 0 || !control.is_cancelled()) {
            if !game.slot.jackpots.is_empty() {
                player.reset();
            }
            draws.rng = Rng::new(run.seed, run.stream, round * groups + number);
            let (key, mut drops) = (draws.rng.word(), 0);
            spins.fill(0);
            player.start_round(&mut draws);
            let end = loop {
                match player.play_on(&mut draws)? {
                    Stop::Paused(pause) => {
                        let (stage, is_drop) = (game.pauses[pause].stage, game.pauses[pause].before == Step::Drop);
                        (spins[stage], drops) = if is_drop { (spins[stage], drops + 1) } else { (spins[stage] + 1, 0) };
                        draws.rng = Rng::new(key, stage as u64, spins[stage] << 24 | drops);
                    }
                    end => break end,
                }
            };
            let ticks = player.position.ticks_won();
            group.add_outcome(game.slot, ticks, end == Stop::Capped, 1.0);
            *wins.entry(Tally::bucket(ticks.ceil() as u64)).or_default() += 1;
            if end == Stop::Capped && !group.stops_at_cap {
                let last_spin = player.position.spins().saturating_add(MOST_SPINS_PAST_CAP);
                let mut stop = player.lift_cap(&mut draws).ok().map(|()| end);
                while stop.is_some_and(|stop| stop != Stop::Over) {
                    stop = player.play_on(&mut draws).ok().filter(|_| player.position.spins() < last_spin);
                }
                group.stops_at_cap = stop.is_none();
            }
            draws.pending.tries.clear();
            draws.pending.events.drain(..).for_each(|event| group.add(event, 1.0));
            group.end_round(watches);
        }
        Ok((group, wins))
    };
    (0..groups).into_par_iter().map(play).collect::<Vec<_>>().into_iter().collect()
}
