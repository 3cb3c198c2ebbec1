//! A board as the rules see it: just the counts and totals that they read.

use crate::effort::{Budget, Reach, too_fine};
use crate::liveness::{BoardInputs, Liveness, ProbeId};
use crate::odds::{Interner, Mixture, Odds, add_to};
use parsheet_model::{LabelId, Ratio, Reading, Scope, Slot, StageId, Symbol, TableId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;

/// The parts of a board and its spin that the rules can read. Boards with equal views are treated as one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BoardView {
    /// The count of each probe, sorted by probe. Counts of 0 are left out.
    counts: SmallVec<[(ProbeId, u32); 4]>,
    /// The values on the cells, in sorted groups.
    pub groups: SmallVec<[ValueGroup; 2]>,
    /// The spin's win, in bets.
    pub win: Ratio,
    pub drops: u32,
    /// The hits of each win rule, sorted by rule. Rules without hits are left out.
    pub hits: SmallVec<[(u32, u32); 1]>,
}

/// Cells of one symbol whose values were drawn independently of all else. Their sum is drawn only when it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ValueGroup {
    pub symbol: Symbol,
    /// The sum of the values, once it has been drawn.
    pub sum: Option<Ratio>,
    /// The draws that make up the sum. Once the sum is known, they are kept only if they may hold labelled values.
    pub bag: BagId,
}

impl BoardView {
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
        match self.groups.iter_mut().find(|group| group.symbol == symbol && group.sum.is_none()) {
            Some(group) => group.bag = bags.with(group.bag, table, cells),
            None if cells > 0 => {
                self.groups.push(ValueGroup { symbol, sum: None, bag: bags.with(EMPTY, table, cells) })
            }
            None => {}
        }
        self.groups.sort_unstable();
    }

    /// Adds a sum that holds no labelled values.
    pub fn add_sum(&mut self, symbol: Symbol, more: Ratio) -> Reach<()> {
        match self.groups.iter_mut().find(|group| group.symbol == symbol && group.bag == EMPTY) {
            Some(group) => group.sum = Some(group.sum.and_then(|sum| sum.add(more)).ok_or_else(too_fine)?),
            None if !more.is_zero() => self.groups.push(ValueGroup { symbol, sum: Some(more), bag: EMPTY }),
            None => {}
        }
        self.groups.sort_unstable();
        Ok(())
    }

    /// Forgets everything that isn't among `inputs`.
    pub fn keep(&mut self, inputs: &BoardInputs) {
        self.counts.retain(|(probe, _)| inputs.probes.contains(probe));
        self.groups.retain(|group| inputs.totals.contains(&group.symbol));
        self.hits.retain(|(rule, _)| inputs.hits.contains(&(*rule as usize)));
        self.win = if inputs.win { self.win } else { Ratio::ZERO };
        self.drops = if inputs.drops { self.drops } else { 0 };
    }

    /// Returns a copy that has only what is among `inputs`.
    pub fn kept(&self, inputs: &BoardInputs) -> BoardView {
        let mut view = self.clone();
        view.keep(inputs);
        view
    }
}

pub(crate) type BagId = u32;
const EMPTY: BagId = 0;
type SumLaw = Rc<Mixture<Ratio>>;

/// The bags met so far, with the laws of their sums. A bag is a number of independent draws from each value table.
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

    /// Returns the bag that has `change` more draws from `table`.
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

    /// Returns the law of a bag's sum, as that of the bag with one draw fewer convolved with that draw's table.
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

    /// Returns the view once for each result of drawing the totals of `symbols`, with the odds of that result.
    pub fn draw(&mut self, view: &BoardView, symbols: &[Symbol], budget: &mut Budget) -> Reach<Vec<(Odds, BoardView)>> {
        let mut views = vec![(Odds::ONE, view.clone())];
        for group in view.groups.iter().filter(|group| group.sum.is_none() && symbols.contains(&group.symbol)) {
            let law = self.sum_law(group.bag, budget)?;
            let mut tables = self.bags[group.bag as usize].iter().map(|&(table, _)| &self.slot.tables[table]);
            let labelled = tables.any(|table| table.possible().any(|(value, _)| value.label.is_some()));
            budget.spend(views.len() * law.len())?;
            budget.require(views.len() * law.len() < 1 << 20)?;
            for (odds, mut view) in std::mem::take(&mut views) {
                view.groups.retain(|other| other != group);
                for (&sum, &of_sum) in law.iter() {
                    let mut view = view.clone();
                    if labelled {
                        view.groups.push(ValueGroup { sum: Some(sum), ..*group });
                    }
                    view.add_sum(group.symbol, if labelled { Ratio::ZERO } else { sum })?;
                    views.push((odds * of_sum, view));
                }
            }
        }
        Ok(views)
    }

    /// Returns each labelled value, with the number of cells that are expected to have it, given the group's sum `s`.
    ///
    /// One of `n` draws is `v` with chance `p(v) · P(the others sum to s − v) / P(all sum to s)`.
    pub fn labelled(&mut self, group: &ValueGroup, budget: &mut Budget) -> Reach<SmallVec<[(LabelId, Ratio, f64); 4]>> {
        let mut found = SmallVec::new();
        let (Some(sum), slot) = (group.sum, self.slot) else { return Ok(found) };
        for (id, draws) in self.bags[group.bag as usize].clone() {
            let (fewer, table) = (self.changed(group.bag, id, -1), &slot.tables[id]);
            let (others, all) = (self.sum_law(fewer, budget)?, self.sum_law(group.bag, budget)?[&sum].value);
            for (&Value { amount, label, .. }, weight) in table.possible() {
                if let Some((label, rest)) = label.and_then(|label| Some((label, others.get(&sum.sub(amount)?)?))) {
                    let cells = f64::from(draws) * weight as f64 / table.weights.total() as f64 * rest.value / all;
                    found.push((label, amount, cells));
                }
            }
        }
        Ok(found)
    }
}

/// The scope in which the exact engine evaluates a formula.
#[derive(Clone, Copy)]
pub(crate) struct Env<'a> {
    pub slot: &'a Slot,
    pub liveness: &'a Liveness<'a>,
    pub stage: StageId,
    pub vars: &'a [Value],
    pub view: &'a BoardView,
    pub spin: u32,
    /// The number of empty cells in a hold-and-win stage.
    pub empty: u32,
    /// A value taken off a symbol's total, to find its share of a pay.
    pub less: Option<(Symbol, Ratio)>,
}

impl Env<'_> {
    fn probe(&self, symbol: Symbol, reel: Option<usize>, row: Option<usize>) -> u32 {
        self.view.count(self.liveness.named[&(symbol, reel, row, false)])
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
        // A cell that no grid has is given no probe.
        self.liveness
            .named
            .get(&(symbol, Some(reel), Some(row), false))
            .is_some_and(|&probe| self.view.count(probe) > 0)
    }

    fn total(&self, symbol: Symbol) -> Option<Ratio> {
        let mut groups = self.view.groups.iter().filter(|group| group.symbol == symbol);
        let total = groups
            .try_fold(Ratio::ZERO, |total, group| total.add(group.sum.expect("a total is drawn before it is read")))?;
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
            Reading::Landed(symbol) => self.view.count(self.liveness.named[&(symbol, None, None, true)]).into(),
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
