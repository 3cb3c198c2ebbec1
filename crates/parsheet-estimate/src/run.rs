//! The main run: a fixed number of independent groups, each of which plays its batches in order.
//!
//! A batch is seeded by its group and its number. So the result is the same on any number of threads, and however the
//! run is stopped, resumed or shared out.

use crate::paths::{Paths, USUAL_WORK};
use crate::{Group, Plan};
use parsheet_fast::Game;
use parsheet_model::Fault;
use parsheet_play::Rng;
use parsheet_play::simulate::{Control, Run};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The number of groups. Their spread gives the errors, and no run can have more shards.
pub const GROUPS: usize = 64;
/// Every so many groups, one gathers the tables of the stages too.
const WATCHING_EVERY: usize = 32;
/// A round stops splitting after so many steps, however much is at stake.
const MOST_STEPS_OF_ROUND: u64 = 2_000_000;

/// Plays batches of `run.rounds` rounds in each of these groups, until it has `run.batches.1` of them. `first` is the
/// number of the first group. Progress is reported in rounds, out of `total`.
pub fn play_groups(
    game: &Game,
    plan: &Plan,
    (first, groups): (usize, &mut [Group]),
    run: Run,
    total: u64,
    control: &Control,
) -> Result<(), Fault> {
    let done = AtomicU64::new(groups.iter().map(|group| group.rounds).sum());
    for batch in groups.iter().map(|group| group.batches).min().unwrap_or(0)..run.batches.1 {
        let play = |(group, number): (&mut Group, usize)| {
            if group.batches != batch || control.is_cancelled() {
                return Ok(());
            }
            let rng = Rng::new(run.seed, run.stream, batch * GROUPS as u64 + number as u64);
            let mut paths = Paths::new(game, plan, std::mem::take(group), rng, number.is_multiple_of(WATCHING_EVERY));
            for _ in 0..run.rounds {
                paths.splits_until = paths.group.work + MOST_STEPS_OF_ROUND * USUAL_WORK;
                paths.play_round(&mut ())?;
            }
            *group = paths.group;
            group.batches += 1;
            control.report(done.fetch_add(run.rounds, Relaxed) + run.rounds, total);
            Ok(())
        };
        let numbers = first..first + groups.len();
        // Of several faults, the one in the first group is given, so that it too is the same on any number of threads.
        let played: Vec<Result<(), Fault>> = groups.par_iter_mut().zip(numbers).with_max_len(1).map(play).collect();
        played.into_iter().collect::<Result<(), Fault>>()?;
        if control.is_cancelled() {
            break;
        }
    }
    Ok(())
}
