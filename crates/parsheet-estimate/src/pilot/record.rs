//! The steps of a pilot run, as it records them.

use crate::draws::MOST_FAVOURED_DRAWS;
use crate::paths::{Outcome, Recorder, Step};
use parsheet_fast::PauseId;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A path that has come to a pause.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub pause: u32,
    /// The index of its levels among those that the pause has seen.
    pub levels: u32,
}

/// A step that has been played. Each comes after the one that led to its arrival.
#[derive(Clone)]
pub(super) struct PlayedStep {
    pub from: u32,
    /// The arrival that it has led to, unless it ended the round.
    pub to: Option<u32>,
    /// The weight with which it started.
    pub weight: f64,
    /// What its odds multiplied that by.
    pub ratio: f32,
    /// What the path had won before it and after it, in ticks.
    pub won: [f64; 2],
    /// What that scores. It is set once the pass is over.
    pub score: f32,
    pub work: f32,
    /// Its draws among those of the record, if they were kept.
    pub draws: Option<Range<u32>>,
}

/// The distinct levels that one pause has seen.
#[derive(Default)]
pub(super) struct SeenLevels {
    /// The levels one after another.
    pub all: Vec<u8>,
    /// The index of each, by a hash. Two that share a hash are taken as one, which can only blur the plan.
    indices: FxHashMap<u64, u32>,
    draws_kept: usize,
}

#[derive(Default)]
pub(super) struct Record {
    pub arrivals: Vec<Arrival>,
    pub steps: Vec<PlayedStep>,
    pub pauses: Vec<SeenLevels>,
    pub draws: Vec<(u16, u16)>,
    /// The arrivals at which rounds have started.
    pub starts: Vec<u32>,
    /// The most draws that are kept for one pause.
    most_draws: usize,
}

impl SeenLevels {
    fn index_of(&mut self, levels: &[u8]) -> u32 {
        let (hash, next) =
            (std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, levels), self.indices.len() as u32);
        *self.indices.entry(hash).or_insert_with(|| {
            self.all.extend_from_slice(levels);
            next
        })
    }

    pub fn count(&self) -> usize {
        self.indices.len()
    }

    pub fn levels(&self, index: usize) -> &[u8] {
        let length = self.all.len() / self.count();
        &self.all[index * length..][..length]
    }
}

impl Record {
    pub fn new(pauses: usize, most_draws: usize) -> Record {
        Record { pauses: (0..pauses).map(|_| SeenLevels::default()).collect(), most_draws, ..Record::default() }
    }

    /// Adds the steps of another record after its own.
    pub fn append(&mut self, other: Record) {
        let (arrivals, draws) = (self.arrivals.len() as u32, self.draws.len() as u32);
        let pauses = self.pauses.iter_mut().zip(&other.pauses);
        let indices: Vec<Vec<u32>> = pauses
            .map(|(own, other)| (0..other.count()).map(|index| own.index_of(other.levels(index))).collect())
            .collect();
        self.arrivals.extend(
            other
                .arrivals
                .iter()
                .map(|&Arrival { pause, levels }| Arrival { pause, levels: indices[pause as usize][levels as usize] }),
        );
        self.steps.extend(other.steps.into_iter().map(|step| PlayedStep {
            from: step.from + arrivals,
            to: step.to.map(|to| to + arrivals),
            draws: step.draws.clone().map(|own| own.start + draws..own.end + draws),
            ..step
        }));
        self.starts.extend(other.starts.iter().map(|start| start + arrivals));
        self.draws.extend(other.draws);
    }
}

impl Recorder for Record {
    #[inline]
    fn pauses(&mut self, pause: PauseId, levels: &[u8]) -> u32 {
        let number = self.arrivals.len() as u32;
        self.arrivals.push(Arrival { pause: pause as u32, levels: self.pauses[pause].index_of(levels) });
        if self.steps.last().is_none_or(|step| step.to != Some(number)) {
            self.starts.push(number);
        }
        number
    }

    #[inline]
    fn wants_draws(&self, pause: PauseId) -> bool {
        self.pauses[pause].draws_kept < self.most_draws
    }

    #[inline]
    fn steps(&mut self, step: &Step, Outcome { ratio, won, work, ends_round }: Outcome, drawn: Option<&[(u16, u16)]>) {
        let draws = drawn.map(|drawn| {
            let (start, kept) = (self.draws.len() as u32, &drawn[..drawn.len().min(MOST_FAVOURED_DRAWS)]);
            self.draws.extend_from_slice(kept);
            self.pauses[step.pause].draws_kept += kept.len().max(1);
            start..self.draws.len() as u32
        });
        let to = (!ends_round).then_some(self.arrivals.len() as u32);
        self.steps.push(PlayedStep {
            from: step.from,
            to,
            weight: step.weight,
            ratio: ratio as f32,
            won: [step.won, won],
            score: 0.0,
            work: work as f32,
            draws,
        });
    }
}
