//! A board as the rules see it: just the counts and totals that they read.

use crate::effort::{Budget, Reach, too_fine};
use crate::odds::{Interner, Mixture, Odds, add_to};
use crate::reads::{ProbeId, Readings, Reads};
use parsheet_model::{LabelId, Ratio, Reading, Scope, Slot, StageId, Symbol, TableId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct View {
    /// Sorted, and without the counts of 0.
    counts: SmallVec<[(ProbeId, u32); 4]>,
    /// Sorted.
    pub lots: SmallVec<[Lot; 2]>,
    /// In bets.
    pub win: Ratio,
    pub drops: u32,
    /// By win rule, sorted, and without those of 0.
    pub hits: SmallVec<[(u32, u32); 1]>,
}

/// Cells of one symbol whose values were drawn independently of all else. Their sum is drawn only when it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Lot {
    pub symbol: Symbol,
    pub sum: Option<Ratio>,
    /// Once the sum is known, it is kept only if it may hold labelled values.
    pub bag: BagId,
}

impl View {
    pub fn count(&self, probe: ProbeId) -> u32 {
        self.counts.iter().find(|(id, _)| *id == probe).map_or(0, |&(_, count)| count)
    }

    pub fn add_count(&mut self, probe: ProbeId, more: u32) {
        match self.counts.binary_search_by_key(&probe, |&(id, _)| id) {
            Ok(at) => self.counts[at].1 += more,
            Err(at) if more > 0 => self.counts.insert(at, (probe, more)),
            Err(_) => {}
        }
    }

    /// Adds cells whose values are still to be drawn.
    pub fn add_undrawn(&mut self, symbol: Symbol, table: TableId, cells: u32, bags: &mut Bags) {
        match self.lots.iter_mut().find(|lot| lot.symbol == symbol && lot.sum.is_none()) {
            Some(lot) => lot.bag = bags.with(lot.bag, table, cells),
            None if cells > 0 => self.lots.push(Lot { symbol, sum: None, bag: bags.with(EMPTY, table, cells) }),
            None => {}
        }
        self.lots.sort_unstable();
    }

    /// Adds a sum that holds no labelled values.
    pub fn add_sum(&mut self, symbol: Symbol, more: Ratio) -> Reach<()> {
        match self.lots.iter_mut().find(|lot| lot.symbol == symbol && lot.bag == EMPTY) {
            Some(lot) => lot.sum = Some(lot.sum.and_then(|sum| sum.add(more)).ok_or_else(too_fine)?),
            None if !more.is_zero() => self.lots.push(Lot { symbol, sum: Some(more), bag: EMPTY }),
            None => {}
        }
        self.lots.sort_unstable();
        Ok(())
    }

    /// Forgets what isn't read.
    pub fn keep(&mut self, reads: &Reads) {
        self.counts.retain(|(probe, _)| reads.probes.contains(probe));
        self.lots.retain(|lot| reads.totals.contains(&lot.symbol));
        self.hits.retain(|(rule, _)| reads.hits.contains(&(*rule as usize)));
        self.win = if reads.win { self.win } else { Ratio::ZERO };
        self.drops = if reads.drops { self.drops } else { 0 };
    }

    pub fn kept(&self, reads: &Reads) -> View {
        let mut view = self.clone();
        view.keep(reads);
        view
    }
}

pub(crate) type BagId = u32;
const EMPTY: BagId = 0;
type SumLaw = Rc<Mixture<Ratio>>;

/// Bags of independent draws, as counts by table, and the laws of their sums.
pub(crate) struct Bags<'a> {
    slot: &'a Slot,
    bags: Interner<Vec<(TableId, u32)>>,
    sums: FxHashMap<BagId, SumLaw>,
}

impl<'a> Bags<'a> {
    pub fn new(slot: &'a Slot) -> Bags<'a> {
        let nothing = Rc::new(Mixture::from_iter([(Ratio::ZERO, Odds::ONE)]));
        Bags { slot, bags: Interner::from_iter([Vec::new()]), sums: FxHashMap::from_iter([(EMPTY, nothing)]) }
    }

    fn changed(&mut self, bag: BagId, table: TableId, change: i32) -> BagId {
        let mut draws = self.bags[bag as usize].clone();
        match draws.binary_search_by_key(&table, |&(table, _)| table) {
            Ok(at) => draws[at].1 = draws[at].1.saturating_add_signed(change),
            Err(at) => draws.insert(at, (table, change as u32)),
        }
        draws.retain(|&(_, count)| count > 0);
        self.bags.insert_full(draws).0 as BagId
    }

    fn with(&mut self, bag: BagId, table: TableId, more: u32) -> BagId {
        self.changed(bag, table, more as i32)
    }

    fn sum_law(&mut self, bag: BagId, budget: &mut Budget) -> Reach<SumLaw> {
        if let Some(law) = self.sums.get(&bag) {
            return Ok(law.clone());
        }
        let (last, _) = *self.bags[bag as usize].last().expect("the empty bag has its law");
        let fewer = self.changed(bag, last, -1);
        let (before, table) = (self.sum_law(fewer, budget)?, &self.slot.tables[last]);
        budget.spend(before.len() * table.entries.len())?;
        let mut law = Mixture::default();
        for (value, weight) in table.possible() {
            let odds = Odds::new(weight, table.weights.total());
            for (sum, &so_far) in before.iter() {
                add_to(&mut law, sum.add(value.amount).ok_or_else(too_fine)?, so_far * odds);
            }
        }
        Ok(self.sums.entry(bag).or_insert(law.into()).clone())
    }

    /// Every way in which the totals of `symbols` can be drawn.
    pub fn draw(&mut self, view: &View, symbols: &[Symbol], budget: &mut Budget) -> Reach<Vec<(Odds, View)>> {
        let mut views = vec![(Odds::ONE, view.clone())];
        for lot in view.lots.iter().filter(|lot| lot.sum.is_none() && symbols.contains(&lot.symbol)) {
            let law = self.sum_law(lot.bag, budget)?;
            let mut tables = self.bags[lot.bag as usize].iter().map(|&(table, _)| &self.slot.tables[table]);
            let labelled = tables.any(|table| table.possible().any(|(value, _)| value.label.is_some()));
            budget.spend(views.len() * law.len())?;
            budget.require(views.len() * law.len() < 1 << 20)?;
            for (odds, mut view) in std::mem::take(&mut views) {
                view.lots.retain(|other| other != lot);
                for (&sum, &of_sum) in law.iter() {
                    let mut view = view.clone();
                    if labelled {
                        view.lots.push(Lot { sum: Some(sum), ..*lot });
                    }
                    view.add_sum(lot.symbol, if labelled { Ratio::ZERO } else { sum })?;
                    views.push((odds * of_sum, view));
                }
            }
        }
        Ok(views)
    }

    /// Each labelled value, with the number of cells that a drawn lot is expected to have of it.
    ///
    /// One of `n` draws is `v` with chance `p(v) · P(the others sum to s − v) / P(all sum to s)`.
    pub fn labelled(&mut self, lot: &Lot, budget: &mut Budget) -> Reach<SmallVec<[(LabelId, Ratio, f64); 4]>> {
        let mut found = SmallVec::new();
        let (Some(sum), slot) = (lot.sum, self.slot) else { return Ok(found) };
        for (id, draws) in self.bags[lot.bag as usize].clone() {
            let (fewer, table) = (self.changed(lot.bag, id, -1), &slot.tables[id]);
            let (others, all) = (self.sum_law(fewer, budget)?, self.sum_law(lot.bag, budget)?[&sum].value);
            for (&Value { amount, label }, weight) in table.possible() {
                if let Some((label, rest)) = label.and_then(|label| Some((label, others.get(&sum.sub(amount)?)?))) {
                    found.push((
                        label,
                        amount,
                        f64::from(draws) * weight as f64 / table.weights.total() as f64 * rest.value / all,
                    ));
                }
            }
        }
        Ok(found)
    }
}

/// What an expression reads in the exact engine.
#[derive(Clone, Copy)]
pub(crate) struct Env<'a> {
    pub slot: &'a Slot,
    pub readings: &'a Readings<'a>,
    pub stage: StageId,
    pub vars: &'a [Value],
    pub view: &'a View,
    pub spin: u32,
    pub empty: u32,
    /// A value taken off a symbol's total, to find its share of a pay.
    pub less: Option<(Symbol, Ratio)>,
}

impl Env<'_> {
    fn probe(&self, symbol: Symbol, reel: Option<usize>, row: Option<usize>) -> u32 {
        self.view.count(self.readings.named[&(symbol, reel, row, false)])
    }
}

impl Scope for Env<'_> {
    fn var(&self, index: usize) -> Ratio {
        self.vars[index].amount
    }

    fn count(&self, symbol: Symbol) -> u32 {
        self.probe(symbol, None, None)
    }

    fn count_on_reel(&self, symbol: Symbol, reel: usize) -> u32 {
        self.probe(symbol, Some(reel), None)
    }

    fn shows(&self, symbol: Symbol, reel: usize, row: usize) -> bool {
        self.probe(symbol, Some(reel), Some(row)) > 0
    }

    fn total(&self, symbol: Symbol) -> Option<Ratio> {
        let mut lots = self.view.lots.iter().filter(|lot| lot.symbol == symbol);
        let total =
            lots.try_fold(Ratio::ZERO, |total, lot| total.add(lot.sum.expect("a total is drawn before it is read")))?;
        self.less.filter(|&(of, _)| of == symbol).map_or(Some(total), |(_, value)| total.sub(value))
    }

    fn win(&self) -> Option<Ratio> {
        Some(self.view.win)
    }

    fn drops(&self) -> u32 {
        self.view.drops
    }

    fn spin(&self) -> u32 {
        self.spin
    }

    fn empty(&self) -> u32 {
        self.empty
    }

    fn reading(&self, reading: Reading) -> Option<Ratio> {
        Some(match reading {
            Reading::Pot(jackpot) => self.slot.jackpots[jackpot].seed,
            Reading::Landed(symbol) => self.view.count(self.readings.named[&(symbol, None, None, true)]).into(),
            Reading::Hits(rule) => {
                self.view.hits.iter().find(|hits| hits.0 as usize == rule).map_or(0, |hits| hits.1).into()
            }
            _ => unreachable!("a stage that reads this is followed cell by cell"),
        })
    }

    fn sure_rows(&self) -> &[u8] {
        &self.slot.stages[self.stage].grid.sure_rows
    }
}
