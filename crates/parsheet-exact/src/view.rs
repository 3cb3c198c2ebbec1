//! A board as the rules see it: just the counts and totals that they read.

use crate::effort::{Budget, Reach, too_fine};
use crate::liveness::{BoardInputs, Liveness, ProbeId, WinMeasure};
use crate::odds::{Interner, Mixture, Odds, add_to};
use parsheet_model::{
    EvalFailure, Expr, Fault, LabelId, Over, Ratio, Reading, Scope, Slot, StageId, Symbol, TableId, Value, Weights,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{cell::RefCell, cmp::Ordering, rc::Rc};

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
    /// Each measure of the wins that isn't 0, sorted by its index.
    pub of_wins: Vec<(usize, Ratio)>,
    /// The counter of hold and win, while its rules run.
    pub respins: u32,
    /// The symbol and the value of the cell that a `for` of hold and win has in hand.
    pub in_hand: Option<(Symbol, Ratio)>,
}

/// Cells of one symbol whose values were drawn independently of all else. Their sum is drawn only when it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ValueGroup {
    pub symbol: Symbol,
    /// The sum of the values, once it has been drawn.
    pub sum: Option<Ratio>,
    /// The draws that make up the sum. Once the sum is known, they are kept only if they may hold labelled values.
    pub bag: BagId,
    /// What rules have multiplied the values by. It isn't part of the sum.
    pub times: Ratio,
}

impl ValueGroup {
    fn is_as_landed(&self) -> bool {
        self.sum.is_none() && self.times == Ratio::ONE
    }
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
        match self.groups.iter_mut().find(|group| group.symbol == symbol && group.is_as_landed()) {
            Some(group) => group.bag = bags.with(group.bag, table, cells),
            None if cells > 0 => self.groups.push(ValueGroup {
                symbol,
                sum: None,
                bag: bags.with(EMPTY, table, cells),
                times: Ratio::ONE,
            }),
            None => {}
        }
        self.groups.sort_unstable();
    }

    /// Adds a sum that holds no labelled values.
    pub fn add_sum(&mut self, symbol: Symbol, more: Ratio) -> Reach<()> {
        match self.groups.iter_mut().find(|group| group.symbol == symbol && group.bag == EMPTY) {
            Some(group) => group.sum = Some(group.sum.and_then(|sum| sum.add(more)).ok_or_else(too_fine)?),
            None if !more.is_zero() => {
                self.groups.push(ValueGroup { symbol, sum: Some(more), bag: EMPTY, times: Ratio::ONE })
            }
            None => {}
        }
        self.groups.sort_unstable();
        Ok(())
    }

    /// Takes out one draw from this table that nothing has looked at or changed, and says whether there was one.
    pub fn take_undrawn(&mut self, symbol: Symbol, table: TableId, bags: &mut Bags) -> bool {
        let has_draw = |group: &ValueGroup| bags.bags[group.bag as usize].iter().any(|draws| draws.0 == table);
        let found =
            self.groups.iter().position(|group| group.symbol == symbol && group.is_as_landed() && has_draw(group));
        let Some(at) = found else { return false };
        self.groups[at].bag = bags.changed(self.groups[at].bag, table, -1);
        self.groups.retain(|group| group.bag != EMPTY || group.sum.is_some());
        self.groups.sort_unstable();
        true
    }

    /// Multiplies the value of every cell of a symbol.
    pub fn multiply(&mut self, symbol: Symbol, by: Ratio) -> Reach<()> {
        self.groups.retain(|group| group.symbol != symbol || !by.is_zero());
        for group in self.groups.iter_mut().filter(|group| group.symbol == symbol) {
            let amount = if group.bag == EMPTY { group.sum.get_or_insert_default() } else { &mut group.times };
            *amount = amount.mul(by).ok_or_else(too_fine)?;
        }
        self.groups.sort_unstable();
        Ok(())
    }

    /// Forgets the counts of some probes and the values of some symbols.
    pub fn forget(&mut self, is_gone: impl Fn(ProbeId) -> bool, symbols: &[Symbol]) {
        self.counts.retain(|&mut (probe, _)| !is_gone(probe));
        self.groups.retain(|group| !symbols.contains(&group.symbol));
    }

    /// Forgets everything that isn't among `inputs`.
    pub fn keep(&mut self, inputs: &BoardInputs) {
        self.counts.retain(|(probe, _)| inputs.probes.contains(probe));
        self.groups.retain(|group| inputs.totals.contains(&group.symbol));
        self.of_wins.retain(|(measure, _)| inputs.of_wins.contains(measure));
        self.win = if inputs.win { self.win } else { Ratio::ZERO };
        self.drops = if inputs.drops { self.drops } else { 0 };
    }

    /// Returns the board as a stage sees it that is played on it and reads `inputs`.
    pub fn handed_on(&self, inputs: &BoardInputs) -> BoardView {
        BoardView { respins: 0, in_hand: None, ..self.kept(inputs) }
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

    fn mean(&self, bag: BagId) -> Option<Ratio> {
        self.bags[bag as usize].iter().try_fold(Ratio::ZERO, |sum, &(table, draws)| {
            let table = &self.slot.tables[table];
            table.possible().try_fold(sum, |sum, (value, weight)| {
                sum.add(
                    value
                        .amount
                        .mul(Ratio::new(i128::from(weight) * i128::from(draws), table.weights.total().into())?)?,
                )
            })
        })
    }

    /// Returns the view once for each result of drawing the totals of `symbols`, with the odds of that result. The
    /// totals of those that are `averaged` are taken to be their means.
    pub fn draw(
        &mut self,
        view: &BoardView,
        symbols: &[Symbol],
        averaged: &[Symbol],
        budget: &mut Budget,
    ) -> Reach<Vec<(Odds, BoardView)>> {
        let mut views = vec![(Odds::ONE, view.clone())];
        for group in view.groups.iter().filter(|group| group.sum.is_none() && symbols.contains(&group.symbol)) {
            let law = match averaged.contains(&group.symbol) {
                true => Mixture::from_iter([(self.mean(group.bag).ok_or_else(too_fine)?, Odds::ONE)]).into(),
                false => self.sum_law(group.bag, budget)?,
            };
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
                    view.add_sum(
                        group.symbol,
                        if labelled { Ratio::ZERO } else { sum.mul(group.times).ok_or_else(too_fine)? },
                    )?;
                    views.push((odds * of_sum, view));
                }
            }
        }
        Ok(views)
    }

    /// Returns each labelled value, with the number of cells that are expected to have it, given the group's sum `s`.
    ///
    /// One of `n` draws is `v` with chance `p(v) · P(the others sum to s − v) / P(all sum to s)`.
    pub fn labelled(
        &mut self,
        group: &ValueGroup,
        is_averaged: bool,
        budget: &mut Budget,
    ) -> Reach<SmallVec<[(LabelId, Ratio, f64); 4]>> {
        let mut found = SmallVec::new();
        let (Some(sum), slot) = (group.sum, self.slot) else { return Ok(found) };
        for (id, draws) in self.bags[group.bag as usize].clone() {
            let (fewer, table) = (self.changed(group.bag, id, -1), &slot.tables[id]);
            let laws = if is_averaged {
                None
            } else {
                Some((self.sum_law(fewer, budget)?, self.sum_law(group.bag, budget)?[&sum].value))
            };
            for (&Value { amount, label, .. }, weight) in table.possible() {
                let given_sum = || {
                    laws.as_ref().map_or(Some(1.0), |(others, all)| Some(others.get(&sum.sub(amount)?)?.value / all))
                };
                if let Some((label, times)) = label.and_then(|label| Some((label, given_sum()?))) {
                    let cells = f64::from(draws) * weight as f64 / table.weights.total() as f64 * times;
                    found.push((label, amount.mul(group.times).ok_or_else(too_fine)?, cells));
                }
            }
        }
        Ok(found)
    }
}

/// While this holds a list, the result of every comparison is added to it.
pub(crate) type Comparisons = RefCell<Option<Vec<Ordering>>>;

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
    pub comparisons: &'a Comparisons,
}

impl Env<'_> {
    /// Returns the weights of a table as they now are.
    pub fn weights(&self, weights: &Weights) -> Result<SmallVec<[u64; 8]>, Fault> {
        if weights.vary() { weights.in_play(self) } else { Ok(weights.as_slice().into()) }
    }

    fn measure(&self, measure: &WinMeasure) -> Ratio {
        let index = self.liveness.measures.get_index_of(measure);
        self.view.of_wins.iter().find(|known| Some(known.0) == index).map_or(Ratio::ZERO, |known| known.1)
    }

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
        let total = groups.try_fold(Ratio::ZERO, |total, group| {
            total.add(group.sum.expect("a total is drawn before it is read").mul(group.times)?)
        })?;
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
            Reading::Hits(rule) => self.measure(&WinMeasure::Hits(rule)),
            Reading::Paid(rule) => self.measure(&WinMeasure::Paid(rule)),
            Reading::Respins => self.view.respins.into(),
            Reading::Value => self.view.in_hand?.1,
            _ => unreachable!("a stage that reads this is followed cell by cell"),
        })
    }

    fn sum(&self, over: Over, term: &Expr) -> Result<Ratio, EvalFailure> {
        let Over::Wins(rule) = over else { unreachable!("a stage that sums over cells is followed cell by cell") };
        Ok(self.measure(&WinMeasure::Sum(rule, term.clone())))
    }

    fn compares(&self, one: Ratio, other: Ratio) {
        self.comparisons.borrow_mut().iter_mut().for_each(|results| results.push(one.cmp(&other)));
    }

    fn sure_rows(&self) -> &[u8] {
        &self.slot.stages[self.stage].grid.sure_rows
    }
}
