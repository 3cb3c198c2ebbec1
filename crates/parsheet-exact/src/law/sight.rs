//! What the rules will see of a spin, added up reel by reel.

use super::columns::{Cell, Scenario};
use crate::effort::{Budget, Reach, too_fine};
use crate::odds::Interner;
use crate::reads::{Probe, ProbeId, Readings, Reads};
use crate::view::{Bags, View};
use parsheet_model::{BLANK, FIRST_HELD, Ratio, Slot, Symbol};
use parsheet_play::plain::KeptCell;
use smallvec::SmallVec;

/// One outcome of all that is watched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Seen {
    /// The probes that are read, in their order; then the cells of each symbol whose total is read.
    pub(super) counts: SmallVec<[u16; 12]>,
    /// For each symbol whose total is read: that total, if its values are tied to the spin.
    pub(super) sums: SmallVec<[Option<Ratio>; 1]>,
    pub kept: Vec<KeptCell>,
    pub drops: u32,
    /// Of the win rules whose hits are read, in their order.
    pub(super) hits: SmallVec<[u16; 4]>,
}

impl Seen {
    /// `reads` are those that the law was derived for.
    pub fn view(&self, slot: &Slot, reads: &Reads, bags: &mut Bags) -> Reach<View> {
        let mut view = View::default();
        view.drops = self.drops;
        view.hits.extend(
            reads
                .hits
                .iter()
                .zip(&self.hits)
                .filter(|(_, hits)| **hits > 0)
                .map(|(&rule, &hits)| (rule as u32, hits.into())),
        );
        let (of_probes, of_totals) = self.counts.split_at(reads.probes.len());
        reads.probes.iter().zip(of_probes).for_each(|(&probe, &count)| view.add_count(probe, count.into()));
        for ((&symbol, &cells), sum) in reads.totals.iter().zip(of_totals).zip(&self.sums) {
            match (sum, slot.values[usize::from(symbol)]) {
                (Some(sum), _) => view.add_sum(symbol, *sum)?,
                (None, Some(table)) => view.add_undrawn(symbol, table, cells.into(), bags),
                (None, None) => {}
            }
        }
        Ok(view)
    }

    pub(super) fn plus(&self, other: &Seen) -> Option<Seen> {
        let sums = self
            .sums
            .iter()
            .zip(&other.sums)
            .map(|(one, other)| one.zip(*other).map_or(Some(None), |(a, b)| a.add(b).map(Some)));
        Some(Seen {
            counts: self.counts.iter().zip(&other.counts).map(|(one, other)| one + other).collect(),
            sums: sums.collect::<Option<_>>()?,
            kept: [&self.kept[..], &other.kept].concat(),
            ..Seen::default()
        })
    }
}

/// How to measure a [`Seen`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Watch {
    pub probes: Vec<Probe>,
    totals: Vec<Symbol>,
    pub tied: Vec<Symbol>,
    pub hits: Vec<usize>,
}

impl Watch {
    /// `held` are the symbols that the stage's variables hold.
    pub fn new(readings: &Readings, reads: &Reads, held: &[Symbol], tied: Vec<Symbol>) -> Watch {
        let cells = parsheet_play::Cells([u16::MAX; _]);
        let of_totals = reads.totals.iter().map(|&symbol| Probe { symbols: [symbol].into(), cells, landed: false });
        let resolved = |&probe: &ProbeId| {
            let mut probe = readings.probe(probe).clone();
            if let Some(var) =
                probe.symbols.first().filter(|&&first| first != BLANK).and_then(|first| first.checked_sub(FIRST_HELD))
            {
                probe.symbols =
                    held.get(usize::from(var)).copied().filter(|&symbol| symbol != BLANK).into_iter().collect();
            }
            probe
        };
        let probes = reads.probes.iter().map(resolved).chain(of_totals).collect();
        Watch {
            probes,
            totals: reads.totals.iter().copied().collect(),
            tied,
            hits: reads.hits.iter().copied().collect(),
        }
    }

    /// Of some cells, each with its reel and row, and of those that had landed there.
    pub fn measure(
        &self,
        cells: impl Iterator<Item = (usize, usize, Cell)> + Clone,
        landed: &[Cell],
        kept: &[KeptCell],
    ) -> Reach<Seen> {
        let count = |probe: &Probe| match probe.landed {
            true => landed.iter().filter(|cell| probe.symbols.contains(&cell.0)).count() as u16,
            false => cells.clone().filter(|&(reel, row, cell)| probe.counts(reel, row, cell.0)).count() as u16,
        };
        let sum = |symbol: &Symbol| {
            let mut values = cells.clone().filter(|(.., cell)| cell.0 == *symbol).map(|(.., cell)| cell.1);
            self.tied
                .contains(symbol)
                .then(|| values.try_fold(Ratio::ZERO, Ratio::add).ok_or_else(too_fine))
                .transpose()
        };
        let sums = self.totals.iter().map(sum).collect::<Reach<_>>()?;
        Ok(Seen { counts: self.probes.iter().map(count).collect(), sums, kept: kept.into(), ..Seen::default() })
    }
}

/// An automaton whose states are what has been seen on the reels so far.
pub(super) struct Sight {
    pub reels: Vec<SightReel>,
    /// By state after the last reel.
    pub seen: Vec<Seen>,
}

pub(super) struct SightReel {
    /// By column. Columns of one letter look alike.
    pub letters: Vec<u32>,
    pub letter_count: usize,
    /// By state and letter.
    next: Vec<u32>,
    pub states_after: usize,
}

impl SightReel {
    #[inline]
    pub fn next(&self, state: u32, letter: u32) -> u32 {
        self.next[state as usize * self.letter_count + letter as usize]
    }
}

impl Sight {
    pub fn new(watch: &Watch, scenario: &Scenario, budget: &mut Budget) -> Reach<Sight> {
        let mut states = Interner::from_iter([watch.measure(std::iter::empty(), &[], &[])?]);
        let mut reels = Vec::new();
        for (reel, columns) in scenario.columns.iter().enumerate() {
            let (mut alphabet, mut letters) = (Interner::default(), Vec::new());
            for column in columns {
                let cells = column.cells.iter().enumerate().map(|(row, &cell)| (reel, row, cell));
                letters.push(alphabet.insert_full(watch.measure(cells, &column.landed, &column.kept)?).0 as u32);
            }
            budget.require(states.len() * alphabet.len() < 1_000_000)?;
            budget.spend(states.len() * alphabet.len() * 10)?;
            let (mut after, mut next) = (Interner::default(), Vec::new());
            for (state, letter) in states.iter().flat_map(|state| alphabet.iter().map(move |letter| (state, letter))) {
                next.push(after.insert_full(state.plus(letter).ok_or_else(too_fine)?).0 as u32);
            }
            reels.push(SightReel { letters, letter_count: alphabet.len(), next, states_after: after.len() });
            states = after;
        }
        Ok(Sight { reels, seen: states.into_iter().collect() })
    }

    /// By reel and state after it: the expected weight of what is seen in the end.
    pub fn outlook(&self, scenario: &Scenario, weights: Vec<f64>) -> Vec<Vec<f64>> {
        let mut outlook = vec![weights];
        for (reel, sight) in self.reels.iter().enumerate().skip(1).rev() {
            let (after, chances) = (&outlook[outlook.len() - 1], scenario.chances(reel));
            let expect = |state| {
                chances
                    .iter()
                    .zip(&sight.letters)
                    .map(|(chance, &letter)| chance * after[sight.next(state, letter) as usize])
                    .sum()
            };
            outlook.push((0..self.reels[reel - 1].states_after as u32).map(expect).collect());
        }
        outlook.reverse();
        outlook
    }
}
