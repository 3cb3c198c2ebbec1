//! Plays every spin of a cycle with a kernel. Spins are scored in batches, and one by one where that isn't enough, as
//! when they cascade.

use super::board_pay::BoardPay;
use super::counts::CountsWanted;
use crate::effort::OutOfReach;
use crate::odds::Groups;
use parsheet_model::{BLANK, Strip};
use parsheet_play::{BatchScorer, Board, Kernel, MOST_REELS, Stops, Visit, Window};
use smallvec::SmallVec;

pub(super) const MOST_OUTCOMES: usize = 1_500_000;
/// The most chains that are followed past `max_drops`, for each stop of the first reel.
pub(super) const MOST_FOLLOWED: usize = 500;
/// The last reels form the *tail*, whose landings are listed once. It takes more reels while their cycle is at most
/// this long.
const LONGEST_TAIL: usize = 1 << 14;
/// The counts of this many probes fit in a word, at a byte each.
const MOST_PROBES: usize = 8;

/// A spin as a list of numbers: the probes' counts, the hits, the drops, the pay after the cascade, and the chain.
pub(super) type PackedSpin = SmallVec<[u64; 8]>;

/// The spins that have one stop on the first reel.
#[derive(Default)]
pub(super) struct ScanPart {
    pub outcomes: Groups<PackedSpin, f64>,
    /// The stops and weights of the spins whose cascade was cut short.
    pub cut_short: Vec<(Stops, f64)>,
    /// Whether some board's pay couldn't be worked out.
    pub has_mistake: bool,
}

/// The tables that are shared by the scans of all the first reel's stops.
pub(super) struct Scan<'a> {
    kernel: &'a Kernel,
    strips: &'a [Strip],
    heights: &'a [u8],
    spec: &'a CountsWanted,
    pay: Option<BoardPay<'a>>,
    /// For each probe, a mask of its rows on each reel, and whether it counts each symbol.
    probes: Vec<(Vec<u16>, [bool; 256])>,
    /// The first reel of the tail.
    split: usize,
    /// For each reel of the tail, its stop in each of the tail's landings.
    tail_stops: Vec<Vec<u32>>,
    /// The weight and the packed probe counts of each of the tail's landings.
    tails: Vec<(f64, u64)>,
}

impl<'a> Scan<'a> {
    pub fn new(
        kernel: &'a Kernel,
        strips: &'a [Strip],
        heights: &'a [u8],
        spec: &'a CountsWanted,
        pay: Option<BoardPay<'a>>,
    ) -> Scan<'a> {
        let reels = strips.len();
        let probe = |probe: &crate::liveness::Probe| {
            let counts = std::array::from_fn(|symbol| symbol < BLANK.into() && probe.symbols.contains(&(symbol as u8)));
            (probe.cells.0[..reels].into(), counts)
        };
        let cycle_from =
            |reel: usize| strips[reel..].iter().fold(1usize, |cycle, strip| cycle.saturating_mul(strip.symbols.len()));
        let split = (1..reels).find(|&reel| cycle_from(reel) <= LONGEST_TAIL).unwrap_or(reels - 1);
        let (probes, tail_stops) = (spec.probes.iter().map(probe).collect(), vec![Vec::new(); reels - split]);
        let mut scan = Scan { kernel, strips, heights, spec, pay, probes, split, tail_stops, tails: Vec::new() };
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

    /// Returns the weight of these reels' stops, and the probes' counts on them, packed at a byte each.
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

    /// Plays every spin with this first stop. `progress` takes a number of spins, and says whether to go on.
    pub fn part(&self, first: u32, progress: &dyn Fn(u64) -> bool) -> Result<ScanPart, OutOfReach> {
        let (mut lanes, mut stops) = (BatchScorer::new(self.kernel, self.heights), [0; MOST_REELS]);
        let (mut scorer, mut batched, mut spins) = (SpinScorer::default(), WeightsByKey::<(u64, u32)>::default(), 0);
        // A batch doesn't say which rule has won, so where hits are read it serves only for spins that lose.
        let most_batched = if self.spec.measures.is_empty() { u32::MAX } else { 0 };
        stops[0] = first;
        loop {
            let (before, counts) = self.landing(&stops, 0..self.split);
            (0..self.split).for_each(|reel| lanes.stops(reel).fill(stops[reel]));
            for (tails, start) in
                self.tails.chunks(BatchScorer::SPINS).zip((0..).step_by(BatchScorer::SPINS)).filter(|_| before > 0.0)
            {
                for (all, reel) in self.tail_stops.iter().zip(self.split..) {
                    lanes.stops(reel)[..tails.len()].copy_from_slice(&all[start..start + tails.len()]);
                }
                for ((win, &(weight, more)), tail) in lanes.score().zip(tails).zip(start..) {
                    match win.filter(|&win| win <= most_batched && self.probes.len() <= MOST_PROBES) {
                        Some(win) => batched.add(&(counts + more, win), before * weight),
                        None => {
                            let last_stops = stops[self.split..].iter_mut().zip(&self.tail_stops);
                            last_stops.for_each(|(stop, all)| *stop = all[tail]);
                            scorer.score(self, &stops, before * weight);
                        }
                    }
                }
            }
            spins += self.tails.len() as u64;
            let goes_on = self.turn(&mut stops, 1..self.split);
            if (spins > 1 << 20 || !goes_on) && !progress(std::mem::take(&mut spins)) {
                return Err(interrupted());
            } else if scorer.outcomes.all.len() + batched.all.len() > MOST_OUTCOMES / 4 {
                return Err(too_varied());
            } else if !goes_on {
                break;
            }
        }
        for ((counts, win), weight) in batched.all {
            let counts = counts.to_le_bytes().into_iter().take(self.probes.len()).map(u64::from);
            scorer
                .outcomes
                .add(&counts.chain(self.spec.measures.iter().map(|_| 0)).chain([0, win.into()]).collect(), weight);
        }
        Ok(ScanPart { outcomes: scorer.outcomes.all, cut_short: scorer.cut_short, has_mistake: scorer.has_mistake })
    }
}

/// Sums of weights by key. Neighbouring stops mostly have the same key, which then needs no look-up.
#[derive(Default)]
struct WeightsByKey<K> {
    all: Groups<K, f64>,
    latest: usize,
}

impl<K: Clone + Eq + std::hash::Hash> WeightsByKey<K> {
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

/// Plays single spins to the end of their cascade, and adds up their weights.
#[derive(Default)]
struct SpinScorer {
    outcomes: WeightsByKey<PackedSpin>,
    cut_short: Vec<(Stops, f64)>,
    window: Window,
    outcome: PackedSpin,
    scene: Option<(Visit, Board)>,
    has_mistake: bool,
}

impl SpinScorer {
    fn score(&mut self, scan: &Scan, stops: &Stops, weight: f64) {
        let SpinScorer { window, outcome, .. } = self;
        if scan.pay.is_some() {
            window.winning_boards.get_or_insert_default().clear();
        }
        scan.kernel.spin_at(stops, window);
        outcome.clear();
        for probe in 0..scan.probes.len() {
            outcome.push((0..scan.strips.len()).map(|reel| scan.count(probe, reel, window.columns[reel])).sum());
        }
        for rule in scan.spec.measures.iter().map(crate::liveness::WinMeasure::rule) {
            outcome.push(scan.kernel.hits(window).find(|hits| hits.0 == rule).map_or(0, |hits| hits.1.into()));
        }
        outcome.push(window.drops.into());
        outcome.push(window.once);
        match scan.pay.as_ref().zip(window.winning_boards.as_ref()) {
            Some((pay, boards)) => {
                let scene = self.scene.get_or_insert_with(|| pay.scene());
                for ((columns, grains), drop) in boards.iter().zip(&window.chain).zip(0..) {
                    let ticks = pay.ticks(columns, drop, grains * scan.kernel.grain as u64, scene);
                    self.has_mistake |= ticks.is_none();
                    outcome.push(ticks.unwrap_or(0));
                }
            }
            None => window.chain.iter().for_each(|&pay| outcome.push(pay)),
        }
        self.outcomes.add(outcome, weight);
        if window.is_cut_short() && self.cut_short.len() <= MOST_FOLLOWED {
            self.cut_short.push((*stops, weight));
        }
    }
}

pub(super) fn interrupted() -> OutOfReach {
    OutOfReach("the run was interrupted".into())
}

pub(super) fn too_varied() -> OutOfReach {
    OutOfReach("its spins have too many different outcomes".into())
}
