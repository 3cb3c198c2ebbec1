//! The weight of a spin that must meet a mode's `given`.
//!
//! A tilted round has one try at that spin, and is void if it fails. Its weight must therefore be divided by the true
//! chance of the condition, which may depend on what the round did before. The number of natural tries that it takes to
//! meet the condition from there is an unbiased estimate of 1 over that chance, and is independent of the tilted spin.

use super::Search;
use parsheet_model::{Fault, Formula, Mode, Table, Weights};
use parsheet_play::{Chance, Env, Observer, Player, Rng, Site};

/// The tries are counted this many times for a round. Their noise then adds an eighth to its weight's mean square.
const COUNTS: u32 = 8;
/// A pilot needs only a rough number of tries for each entry, which is the mean of this many counts.
const COUNTS_FOR_PILOTS: u32 = 32;

/// A source of chance that repeats the recorded choices, and then makes natural ones.
struct Replay<'a> {
    choices: std::slice::Iter<'a, u64>,
    rng: &'a mut Rng,
}

impl Chance for Replay<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        self.choices.next().map_or_else(|| self.rng.pick(site, weights), |&entry| entry as usize)
    }

    fn among_at(&mut self, _: Site, odds: &[u64]) -> usize {
        self.choices.next().map_or_else(|| self.rng.among(odds), |&entry| entry as usize)
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.choices.next().map_or_else(|| self.rng.below(bound), |&choice| choice)
    }

    fn bulk(&mut self) -> Option<&mut Rng> {
        if self.choices.len() == 0 { Some(self.rng) } else { None }
    }
}

/// An observer that counts the tries at a `given`: those that were tested, and those that a kernel threw away.
#[derive(Default)]
struct Tries {
    tested: u64,
    skipped: u64,
}

impl Observer for Tries {
    fn tests_given(&mut self, _: &Formula, _: &Env, skipped: u64) {
        (self.tested, self.skipped) = (self.tested + 1, skipped);
    }
}

/// Returns an unbiased estimate of 1 over the chance that the `given` is met after the choices `before`.
pub(super) fn mean_tries(player: &mut Player, before: &[u64], rng: &mut Rng) -> Result<f64, Fault> {
    count(player, before, rng, COUNTS)
}

fn count(player: &mut Player, before: &[u64], rng: &mut Rng, times: u32) -> Result<f64, Fault> {
    let mut sum = 0;
    for _ in 0..times {
        let mut tries = Tries::default();
        player.play(&mut Replay { choices: before.iter(), rng }, &mut tries)?;
        sum += (tries.tested + tries.skipped).max(1);
    }
    Ok(sum as f64 / f64::from(times))
}

impl Search<'_> {
    /// Returns, for each entry of the mode, about how many tries its `given` takes. An entry without one gets 1.
    pub(super) fn rough_tries(&self) -> Result<Vec<f64>, Fault> {
        let mut rng = self.rng("counting tries", 0, 0);
        let entries = self.mode.entries.entries.iter().zip(self.mode.entries.weights.as_slice());
        let mut tries = Vec::new();
        for (entry, &weight) in entries {
            if entry.given.is_none() || weight == 0 {
                tries.push(1.0);
                continue;
            }
            let alone = Mode { entries: Table::certain(entry.clone()), ..self.mode.clone() };
            tries.push(count(&mut Player::new(self.slot, &alone, self.kernels), &[], &mut rng, COUNTS_FOR_PILOTS)?);
        }
        Ok(tries)
    }
}
