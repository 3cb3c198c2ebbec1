//! The counts and totals of a spin that matter afterwards.

use super::column::Cell;
use super::open_tests::find_tests;
use crate::effort::{Reach, too_fine};
use crate::liveness::{BoardInputs, Liveness, Probe, ProbeId, WinMeasure};
use crate::view::{Bags, BoardView};
use parsheet_model::{BLANK, Expr, FIRST_SYMBOL_VAR, Formula, Ratio, Rule, Slot, StageId, Symbol, Value, nested};
use parsheet_play::plain::KeptCell;
use smallvec::SmallVec;

/// What goes into the [`SpinCounts`].
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct CountsWanted {
    pub probes: Vec<Probe>,
    pub totals: Vec<Symbol>,
    /// The symbols whose values are enumerated with the spin.
    pub tied: Vec<Symbol>,
    pub measures: Vec<WinMeasure>,
    /// All that the rules can tell of the counts, with a variable for each probe. If it is empty, they tell everything.
    pub tests: Vec<Expr>,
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
        CountsWanted { probes, totals: inputs.totals.iter().copied().collect(), tied, ..CountsWanted::default() }
    }

    /// Lists the tests that a stage and a mode's condition make of the counts. A count that they use in any other way is a
    /// test itself.
    pub fn with_tests(
        self,
        liveness: &Liveness,
        id: StageId,
        inputs: &BoardInputs,
        given: Option<&Formula>,
    ) -> CountsWanted {
        let (stage, mut tests) = (&liveness.slot.stages[id], Vec::new());
        let index = |probe: ProbeId| inputs.probes.iter().position(|&known| known == probe);
        let count = |part: &Expr| index(liveness.fixed_probe(part)?).map(Expr::Var);
        let rules = nested(stage.each_spin.iter().chain(&stage.finish));
        let formulas = rules.clone().flat_map(Rule::formulas).chain(stage.formulas_of_keys()).chain(given);
        formulas.clone().for_each(|formula| find_tests(&formula.expr, &count, &mut tests));
        let parts =
            formulas.flat_map(|formula| formula.expr.parts()).filter(|part| liveness.fixed_probe(part).is_none());
        let of_calls = rules.filter_map(Rule::play).flat_map(|call| liveness.of_visit(call.stage, None).probes);
        let whole = parts.flat_map(|part| liveness.probes_of(part)).chain(of_calls).filter_map(index);
        tests.extend(whole.chain(inputs.probes.len()..self.probes.len()).map(Expr::Var));
        CountsWanted { tests, ..self }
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

/// The counts, totals, sticky cells, drops and wins of a spin, as far as they matter afterwards.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SpinCounts {
    /// The count of each probe that is read, in order, and then the cells of each symbol whose total is read.
    pub(super) counts: SmallVec<[u16; 12]>,
    /// The total of each symbol whose total is read, if its values are tied to the spin.
    pub(super) sums: SmallVec<[Option<Ratio>; 1]>,
    /// The cells that stick for the next spin.
    pub kept: Vec<KeptCell>,
    pub drops: u32,
    /// Each measure of the wins that is read, in order. `paid` is taken before the stage's multipliers.
    pub(super) of_wins: SmallVec<[Ratio; 1]>,
    /// The sum of each of the columns' `parts`.
    pub(super) parts: Vec<Ratio>,
    /// The variables that `on_land` has changed, with their new values.
    pub set_vars: Vec<(usize, Value)>,
}

impl SpinCounts {
    /// Converts the tally to the form that formulas read. `inputs` must be those that the law was derived for.
    pub fn view(&self, slot: &Slot, inputs: &BoardInputs, bags: &mut Bags) -> Reach<BoardView> {
        let mut view = BoardView::default();
        view.drops = self.drops;
        let measures = inputs.of_wins.iter().copied().zip(self.of_wins.iter().copied());
        view.of_wins.extend(measures.filter(|(_, value)| !value.is_zero()));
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
            parts: self.parts.iter().zip(&other.parts).map(|(one, other)| one.add(*other)).collect::<Option<_>>()?,
            ..SpinCounts::default()
        })
    }
}
