//! Every spin of a cycle, by a kernel: screened many at a time, and settled where they cascade.

use super::cycle::{MOST_OUTCOMES, interrupted, too_varied};
use super::sight::Watch;
use crate::effort::OutOfReach;
use crate::odds::Groups;
use parsheet_model::{BLANK, Strip};
use parsheet_play::{Kernel, Lanes, MOST_REELS, Stops, Window};
use smallvec::SmallVec;

/// Chains that are followed past `max_drops`, for each stop of the first reel.
pub(super) const MOST_FOLLOWED: usize = 500;
/// The last reels are laid out together while their cycle is at most this.
const LONGEST_TAIL: usize = 1 << 14;
/// Whose counts fit in a word, a byte each.
const MOST_PROBES: usize = 8;

/// The counts of the probes, the hits, the drops, the pay after the cascade, and then the chain.
pub(super) type Outcome = SmallVec<[u64; 8]>;

#[derive(Default)]
pub(super) struct Part {
    pub outcomes: Groups<Outcome, f64>,
    pub cut_short: Vec<(Stops, f64)>,
}

pub(super) struct Scan<'a> {
    kernel: &'a Kernel,
    strips: &'a [Strip],
    heights: &'a [u8],
    watch: &'a Watch,
    /// By probe: its rows on each reel, and by symbol whether it counts.
    probes: Vec<(Vec<u16>, [bool; 256])>,
    /// The first reel of the tail.
    split: usize,
    /// By reel of the tail: its stop in each of the tail's landings.
    tail_stops: Vec<Vec<u32>>,
    /// Of each of those landings: its weight, and the probes' counts.
    tails: Vec<(f64, u64)>,
}

impl<'a> Scan<'a> {
    pub fn new(kernel: &'a Kernel, strips: &'a [Strip], heights: &'a [u8], watch: &'a Watch) -> Scan<'a> {
        let reels = strips.len();
        let probe = |probe: &crate::reads::Probe| {
            let counts = std::array::from_fn(|symbol| symbol < BLANK.into() && probe.symbols.contains(&(symbol as u8)));
            (probe.cells.0[..reels].into(), counts)
        };
        let cycle_from =
            |reel: usize| strips[reel..].iter().fold(1usize, |cycle, strip| cycle.saturating_mul(strip.symbols.len()));
        let split = (1..reels).find(|&reel| cycle_from(reel) <= LONGEST_TAIL).unwrap_or(reels - 1);
        let (probes, tail_stops) = (watch.probes.iter().map(probe).collect(), vec![Vec::new(); reels - split]);
        let mut scan = Scan { kernel, strips, heights, watch, probes, split, tail_stops, tails: Vec::new() };
        let mut stops: Stops = [0; MOST_REELS];
        loop {
            let tail = scan.landing(&stops, split..reels);
            if tail.0 > 0.0 {
                scan.tails.push(tail);
                scan.tail_stops.iter_mut().zip(&stops[split..]).for_each(|(all, &stop)| all.push(stop));
            }
            if !scan.turn(&mut stops, split..reels) {
                return scan;
            }
        }
    }

    /// Moves these reels on to their next landing, if they have one.
    fn turn(&self, stops: &mut Stops, reels: std::ops::Range<usize>) -> bool {
        let turning = reels.clone().rev().find(|&reel| stops[reel] as usize + 1 < self.strips[reel].symbols.len());
        turning
            .inspect(|&reel| {
                stops[reel] += 1;
                stops[reel + 1..reels.end].fill(0);
            })
            .is_some()
    }

    /// The weight of these reels' stops, and the probes' counts on them.
    fn landing(&self, stops: &Stops, reels: std::ops::Range<usize>) -> (f64, u64) {
        reels.fold((1.0, 0), |(weight, counts), reel| {
            let column = self.kernel.landed(reel, stops[reel]);
            let more =
                (0..self.probes.len().min(MOST_PROBES)).map(|probe| self.count(probe, reel, column) << (8 * probe));
            (weight * self.strips[reel].weights.as_slice()[stops[reel] as usize] as f64, counts + more.sum::<u64>())
        })
    }

    #[inline]
    fn count(&self, probe: usize, reel: usize, column: u64) -> u64 {
        let (rows, counts) = &self.probes[probe];
        let cells = column.to_le_bytes().into_iter().take(self.heights[reel].into()).enumerate();
        cells.map(|(row, symbol)| u64::from(counts[usize::from(symbol)]) & u64::from(rows[reel] >> row)).sum()
    }

    /// Every spin with this stop on the first reel. `progress` takes a number of spins, and says whether to go on.
    pub fn part(&self, first: u32, progress: &dyn Fn(u64) -> bool) -> Result<Part, OutOfReach> {
        let (mut lanes, mut stops) = (Lanes::new(self.kernel, self.heights), [0; MOST_REELS]);
        let (mut settler, mut quiet, mut spins) = (Settler::default(), Sums::<(u64, u32)>::default(), 0);
        // The screen doesn't say which rule has won.
        let most_quiet = if self.watch.hits.is_empty() { u32::MAX } else { 0 };
        stops[0] = first;
        loop {
            let (before, counts) = self.landing(&stops, 0..self.split);
            (0..self.split).for_each(|reel| lanes.stops(reel).fill(stops[reel]));
            for (tails, start) in
                self.tails.chunks(Lanes::SPINS).zip((0..).step_by(Lanes::SPINS)).filter(|_| before > 0.0)
            {
                for (all, reel) in self.tail_stops.iter().zip(self.split..) {
                    lanes.stops(reel)[..tails.len()].copy_from_slice(&all[start..start + tails.len()]);
                }
                for ((win, &(weight, more)), tail) in lanes.screen().zip(tails).zip(start..) {
                    match win.filter(|&win| win <= most_quiet && self.probes.len() <= MOST_PROBES) {
                        Some(win) => quiet.add(&(counts + more, win), before * weight),
                        None => {
                            stops[self.split..]
                                .iter_mut()
                                .zip(&self.tail_stops)
                                .for_each(|(stop, all)| *stop = all[tail]);
                            settler.settle(self, &stops, before * weight);
                        }
                    }
                }
            }
            spins += self.tails.len() as u64;
            let goes_on = self.turn(&mut stops, 1..self.split);
            if (spins > 1 << 20 || !goes_on) && !progress(std::mem::take(&mut spins)) {
                return Err(interrupted());
            } else if settler.outcomes.all.len() + quiet.all.len() > MOST_OUTCOMES / 4 {
                return Err(too_varied());
            } else if !goes_on {
                break;
            }
        }
        for ((counts, win), weight) in quiet.all {
            let counts = counts.to_le_bytes().into_iter().take(self.probes.len()).map(u64::from);
            settler
                .outcomes
                .add(&counts.chain(self.watch.hits.iter().map(|_| 0)).chain([0, win.into()]).collect(), weight);
        }
        Ok(Part { outcomes: settler.outcomes.all, cut_short: settler.cut_short })
    }
}

/// Weights by key. Neighbouring stops mostly have the same one, which then needs no look-up.
#[derive(Default)]
struct Sums<K> {
    all: Groups<K, f64>,
    latest: usize,
}

impl<K: Clone + Eq + std::hash::Hash> Sums<K> {
    #[inline]
    fn add(&mut self, key: &K, weight: f64) {
        match self.all.get_index_mut(self.latest) {
            Some((known, sum)) if known == key => *sum += weight,
            _ => {
                self.latest = self.all.get_index_of(key).unwrap_or_else(|| self.all.insert_full(key.clone(), 0.0).0);
                self.all[self.latest] += weight;
            }
        }
    }
}

#[derive(Default)]
struct Settler {
    outcomes: Sums<Outcome>,
    cut_short: Vec<(Stops, f64)>,
    window: Window,
    outcome: Outcome,
}

impl Settler {
    fn settle(&mut self, scan: &Scan, stops: &Stops, weight: f64) {
        let Settler { window, outcome, .. } = self;
        scan.kernel.spin_at(stops, window);
        outcome.clear();
        for probe in 0..scan.probes.len() {
            outcome.push((0..scan.strips.len()).map(|reel| scan.count(probe, reel, window.columns[reel])).sum());
        }
        for &rule in &scan.watch.hits {
            outcome.push(scan.kernel.hits(window).find(|hits| hits.0 == rule).map_or(0, |hits| hits.1.into()));
        }
        outcome.push(window.drops.into());
        outcome.push(window.once);
        window.chain.iter().for_each(|&pay| outcome.push(pay));
        self.outcomes.add(outcome, weight);
        if window.is_cut_short() && self.cut_short.len() <= MOST_FOLLOWED {
            self.cut_short.push((*stops, weight));
        }
    }
}
