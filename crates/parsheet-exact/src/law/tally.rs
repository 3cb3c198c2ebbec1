//! The tally of a spin, which is all that the rules will read of it but its win, added up reel by reel.

use super::column::Cell;
use super::scenario::Scenario;
use crate::effort::{Budget, Reach, too_fine};
use crate::liveness::{BoardInputs, Liveness, Probe, ProbeId};
use crate::odds::Interner;
use crate::view::{Bags, BoardView};
use parsheet_model::{BLANK, FIRST_SYMBOL_VAR, Ratio, Slot, Symbol};
use parsheet_play::plain::KeptCell;
use smallvec::SmallVec;

/// The counts, totals, sticky cells, drops and hits of a spin, as far as they matter afterwards.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Tally {
    /// The count of each probe that is read, in order, and then the cells of each symbol whose total is read.
    pub(super) counts: SmallVec<[u16; 12]>,
    /// The total of each symbol whose total is read, if its values are tied to the spin.
    pub(super) sums: SmallVec<[Option<Ratio>; 1]>,
    /// The cells that stick for the next spin.
    pub kept: Vec<KeptCell>,
    pub drops: u32,
    /// The hits of each win rule whose hits are read, in order.
    pub(super) hits: SmallVec<[u16; 4]>,
}

impl Tally {
    /// Converts the tally to the form that formulas read. `inputs` must be those that the law was derived for.
    pub fn view(&self, slot: &Slot, inputs: &BoardInputs, bags: &mut Bags) -> Reach<BoardView> {
        let mut view = BoardView::default();
        view.drops = self.drops;
        let winning = inputs.hits.iter().zip(&self.hits).filter(|(_, hits)| **hits > 0);
        view.hits.extend(winning.map(|(&rule, &hits)| (rule as u32, hits.into())));
        let (of_probes, of_totals) = self.counts.split_at(inputs.probes.len());
        inputs.probes.iter().zip(of_probes).for_each(|(&probe, &count)| view.add_count(probe, count.into()));
        for ((&symbol, &cells), sum) in inputs.totals.iter().zip(of_totals).zip(&self.sums) {
            match (sum, slot.values[usize::from(symbol)]) {
                (Some(sum), _) => view.add_sum(symbol, *sum)?,
                (None, Some(table)) => view.add_undrawn(symbol, table, cells.into(), bags),
                (None, None) => {}
            }
        }
        Ok(view)
    }

    /// Adds the tallies of different reels. Returns `None` on overflow.
    pub(super) fn plus(&self, other: &Tally) -> Option<Tally> {
        let sums = self
            .sums
            .iter()
            .zip(&other.sums)
            .map(|(one, other)| one.zip(*other).map_or(Some(None), |(a, b)| a.add(b).map(Some)));
        Some(Tally {
            counts: self.counts.iter().zip(&other.counts).map(|(one, other)| one + other).collect(),
            sums: sums.collect::<Option<_>>()?,
            kept: [&self.kept[..], &other.kept].concat(),
            ..Tally::default()
        })
    }
}

/// What goes into a [`Tally`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TallySpec {
    pub probes: Vec<Probe>,
    totals: Vec<Symbol>,
    /// The symbols whose values are enumerated with the spin.
    pub tied: Vec<Symbol>,
    pub hits: Vec<usize>,
}

impl TallySpec {
    /// `held` are the symbols that the stage's variables hold.
    pub fn new(liveness: &Liveness, inputs: &BoardInputs, held: &[Symbol], tied: Vec<Symbol>) -> TallySpec {
        let cells = parsheet_play::Cells([u16::MAX; _]);
        let of_totals = inputs.totals.iter().map(|&symbol| Probe { symbols: [symbol].into(), cells, landed: false });
        let resolved = |&probe: &ProbeId| {
            let mut probe = liveness.probe(probe).clone();
            if let Some(var) = probe
                .symbols
                .first()
                .filter(|&&first| first != BLANK)
                .and_then(|first| first.checked_sub(FIRST_SYMBOL_VAR))
            {
                probe.symbols =
                    held.get(usize::from(var)).copied().filter(|&symbol| symbol != BLANK).into_iter().collect();
            }
            probe
        };
        let probes = inputs.probes.iter().map(resolved).chain(of_totals).collect();
        TallySpec {
            probes,
            totals: inputs.totals.iter().copied().collect(),
            tied,
            hits: inputs.hits.iter().copied().collect(),
        }
    }

    /// Tallies some cells, each given with its reel and row. `landed` are the cells that first landed there.
    pub fn measure(
        &self,
        cells: impl Iterator<Item = (usize, usize, Cell)> + Clone,
        landed: &[Cell],
        kept: &[KeptCell],
    ) -> Reach<Tally> {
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
        Ok(Tally { counts: self.probes.iter().map(count).collect(), sums, kept: kept.into(), ..Tally::default() })
    }
}

/// An automaton over the reels' columns, whose states are the tallies of the reels so far.
pub(super) struct Tallies {
    pub reels: Vec<ReelTallies>,
    /// The tally of each state after the last reel.
    pub ends: Vec<Tally>,
}

/// The transitions of [`Tallies`] on one reel.
pub(super) struct ReelTallies {
    /// The letter of each column. Columns with the same tally share a letter.
    pub letters: Vec<u32>,
    pub letter_count: usize,
    /// The next state, for each state and letter.
    next: Vec<u32>,
    pub states_after: usize,
}

impl ReelTallies {
    #[inline]
    pub fn next(&self, state: u32, letter: u32) -> u32 {
        self.next[state as usize * self.letter_count + letter as usize]
    }
}

impl Tallies {
    pub fn new(spec: &TallySpec, scenario: &Scenario, budget: &mut Budget) -> Reach<Tallies> {
        let mut states = Interner::from_iter([spec.measure(std::iter::empty(), &[], &[])?]);
        let mut reels = Vec::new();
        for (reel, columns) in scenario.columns.iter().enumerate() {
            let (mut alphabet, mut letters) = (Interner::default(), Vec::new());
            for column in columns {
                let cells = column.cells.iter().enumerate().map(|(row, &cell)| (reel, row, cell));
                letters.push(alphabet.insert_full(spec.measure(cells, &column.landed, &column.kept)?).0 as u32);
            }
            budget.require(states.len() * alphabet.len() < 1_000_000)?;
            budget.spend(states.len() * alphabet.len() * 10)?;
            let (mut after, mut next) = (Interner::default(), Vec::new());
            for (state, letter) in states.iter().flat_map(|state| alphabet.iter().map(move |letter| (state, letter))) {
                next.push(after.insert_full(state.plus(letter).ok_or_else(too_fine)?).0 as u32);
            }
            reels.push(ReelTallies { letters, letter_count: alphabet.len(), next, states_after: after.len() });
            states = after;
        }
        Ok(Tallies { reels, ends: states.into_iter().collect() })
    }

    /// Returns the expected weight of the final tally, for each reel and each state after that reel.
    ///
    /// It works backwards from `weights`: `ahead[r − 1][s] = Σ chance(column) · ahead[r][next(s, column)]`.
    pub fn ahead(&self, scenario: &Scenario, weights: Vec<f64>) -> Vec<Vec<f64>> {
        let mut ahead = vec![weights];
        for (reel, tallies) in self.reels.iter().enumerate().skip(1).rev() {
            let (after, chances) = (&ahead[ahead.len() - 1], scenario.chances(reel));
            let expect = |state| {
                chances
                    .iter()
                    .zip(&tallies.letters)
                    .map(|(chance, &letter)| chance * after[tallies.next(state, letter) as usize])
                    .sum()
            };
            ahead.push((0..self.reels[reel - 1].states_after as u32).map(expect).collect());
        }
        ahead.reverse();
        ahead
    }
}
