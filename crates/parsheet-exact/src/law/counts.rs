//! The counts and totals of a spin that matter afterwards.

use super::column::Cell;
use crate::effort::{Reach, too_fine};
use crate::liveness::{BoardInputs, Liveness, Probe, ProbeId};
use crate::view::{Bags, BoardView};
use parsheet_model::{BLANK, FIRST_SYMBOL_VAR, Ratio, Slot, Symbol};
use parsheet_play::plain::KeptCell;
use smallvec::SmallVec;

/// What goes into the [`SpinCounts`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CountsWanted {
    pub probes: Vec<Probe>,
    totals: Vec<Symbol>,
    /// The symbols whose values are enumerated with the spin.
    pub tied: Vec<Symbol>,
    pub hits: Vec<usize>,
}

impl CountsWanted {
    /// `held` are the symbols that the stage's variables hold.
    pub fn new(liveness: &Liveness, inputs: &BoardInputs, held: &[Symbol], tied: Vec<Symbol>) -> CountsWanted {
        let cells = parsheet_play::Cells([u16::MAX; _]);
        let of_totals = inputs.totals.iter().map(|&symbol| Probe { symbols: [symbol].into(), cells, landed: false });
        let resolved = |&probe: &ProbeId| {
            let mut probe = liveness.probe(probe).clone();
            if let Some(&first) = probe.symbols.first().filter(|first| (FIRST_SYMBOL_VAR..BLANK).contains(first)) {
                let symbol = held.get(usize::from(first - FIRST_SYMBOL_VAR)).copied();
                probe.symbols = symbol.filter(|&symbol| symbol != BLANK).into_iter().collect();
            }
            probe
        };
        let probes = inputs.probes.iter().map(resolved).chain(of_totals).collect();
        CountsWanted {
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
    ) -> Reach<SpinCounts> {
        let count = |probe: &Probe| match probe.landed {
            true => landed.iter().filter(|cell| probe.symbols.contains(&cell.0)).count() as u16,
            false => cells.clone().filter(|&(reel, row, cell)| probe.counts(reel, row, cell.0)).count() as u16,
        };
        let sum = |symbol: &Symbol| {
            let mut values = cells.clone().filter(|(.., cell)| cell.0 == *symbol).map(|(.., cell)| cell.1);
            let total = || values.try_fold(Ratio::ZERO, Ratio::add).ok_or_else(too_fine);
            self.tied.contains(symbol).then(total).transpose()
        };
        let sums = self.totals.iter().map(sum).collect::<Reach<_>>()?;
        Ok(SpinCounts {
            counts: self.probes.iter().map(count).collect(),
            sums,
            kept: kept.into(),
            ..SpinCounts::default()
        })
    }
}

/// The counts, totals, sticky cells, drops and hits of a spin, as far as they matter afterwards.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SpinCounts {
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

impl SpinCounts {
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
    pub(super) fn plus(&self, other: &SpinCounts) -> Option<SpinCounts> {
        let sums = self
            .sums
            .iter()
            .zip(&other.sums)
            .map(|(one, other)| one.zip(*other).map_or(Some(None), |(a, b)| a.add(b).map(Some)));
        Some(SpinCounts {
            counts: self.counts.iter().zip(&other.counts).map(|(one, other)| one + other).collect(),
            sums: sums.collect::<Option<_>>()?,
            kept: [&self.kept[..], &other.kept].concat(),
            ..SpinCounts::default()
        })
    }
}
