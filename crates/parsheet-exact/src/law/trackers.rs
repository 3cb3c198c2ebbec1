//! Turns the win rules into automata that read the reels from left to right. No code is shared with the plain player.

use super::automaton::{Automaton, Award, Awards, Tracker};
use super::column::{Cell, Column};
use super::scenario::Scenario;
use crate::effort::{Budget, Reach};
use crate::odds::Interner;
use parsheet_model::{Combination, Combine, Direction, Ratio, Shape, Slot, SpinStage, Symbol, WinRule, Winner};
use std::{collections::BTreeMap, hash::Hash, rc::Rc};

/// Returns the trackers of all the stage's win rules.
pub(super) fn of_stage(
    slot: &Slot,
    stage: &SpinStage,
    scenario: &Scenario,
    budget: &mut Budget,
) -> Reach<Vec<Tracker>> {
    let of_rules = stage.wins.iter().map(|&rule| as_paid(slot, stage, rule, scenario, budget));
    Ok(of_rules.collect::<Reach<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Returns the trackers of a win rule on the board on which the stage pays it, and none if it doesn't.
pub(super) fn as_paid(
    slot: &Slot,
    stage: &SpinStage,
    rule: usize,
    scenario: &Scenario,
    budget: &mut Budget,
) -> Reach<Vec<Tracker>> {
    if stage.pay_first.contains(&rule) {
        of_rule(slot, rule, &scenario.as_landed(), budget)
    } else if stage.wins.contains(&rule) {
        of_rule(slot, rule, scenario, budget)
    } else {
        Ok(Vec::new())
    }
}

/// Returns a tracker for each payline, or else for each symbol and each direction of its ways.
pub(super) fn of_rule(slot: &Slot, index: usize, scenario: &Scenario, budget: &mut Budget) -> Reach<Vec<Tracker>> {
    let reader = WinReader { index, rule: &slot.win_rules[index], reels: slot.grid.reels() };
    let symbols = reader.rule.pays.iter().map(|&(symbol, _)| symbol);
    match reader.rule.shape {
        Shape::Lines { ref lines, direction, .. } => reader.lines(lines, direction, scenario, budget),
        Shape::Ways { direction } => {
            let is_read = |&(_, from_right): &(Symbol, bool)| match from_right {
                true => direction.reads_right() || direction == Direction::Any,
                false => direction.reads_left(),
            };
            let sides = symbols.flat_map(|symbol| [(symbol, false), (symbol, true)]).filter(is_read);
            sides.map(|(symbol, from_right)| reader.ways(symbol, from_right, direction, scenario, budget)).collect()
        }
        Shape::Anywhere => symbols.map(|symbol| reader.anywhere(symbol, scenario, budget)).collect(),
        Shape::Cluster => unreachable!("clusters are enumerated"),
    }
}

/// Builds the trackers of one win rule. Its arithmetic gives `None` on overflow.
struct WinReader<'a> {
    index: usize,
    rule: &'a WinRule,
    reels: usize,
}

/// Cells that count for one symbol.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Run {
    length: u32,
    /// Whether some cell shows the symbol itself, and not a wild.
    has_real: bool,
    /// The combined multiplier of the wilds, if any has one.
    factor: Option<Ratio>,
}

/// A win on a payline, with what ranks it beside its pay.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LineWin {
    award: Award,
    length: u32,
    /// Whether the rule puts it before any win of wilds alone.
    comes_first: bool,
}

/// What a payline must remember of the reels so far.
#[derive(Clone, PartialEq, Eq, Hash)]
struct LineState {
    /// The symbols whose runs from the left go on.
    left: Vec<(Symbol, Run)>,
    /// The combos that still match, each in one of its orders, with their wilds' multiplier.
    combos: Vec<((usize, usize), Option<Ratio>)>,
    only_wilds: bool,
    /// The best win that has ended so far, while others may still beat it.
    best: Option<LineWin>,
    /// What the rule's `multipliers` on the line come to so far.
    multiplier: Option<Ratio>,
    /// The runs that reach the latest reel.
    right: Vec<(Symbol, Run)>,
}

/// The ways so far, counted by whether they have a real cell and by their multiplier.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Ways {
    length: u32,
    kinds: BTreeMap<(bool, Option<Ratio>), u64>,
    /// Where wilds multiply the whole win, these are the wilds of the reels without a real cell, and of those with one.
    whole: [Option<Ratio>; 2],
    /// The reels with a real cell, up to two. With just one, the wilds beside that cell are in no winning way.
    real_reels: u8,
}

/// Builds a tracker that knows each column only by its `letter`.
fn tracker<Letter: Hash + Eq, State: Hash + Eq>(
    scenario: &Scenario,
    letter: impl Fn(&Column) -> Letter,
    start: State,
    budget: &mut Budget,
    step: impl Fn(&State, usize, &Letter, &mut Awards) -> Option<State>,
) -> Reach<Tracker> {
    let (mut alphabets, mut letters) = (Vec::new(), Vec::new());
    for columns in &scenario.columns {
        budget.spend(columns.len() * 3)?;
        let mut alphabet = Interner::default();
        letters.push(columns.iter().map(|column| alphabet.insert_full(letter(column)).0 as u32).collect());
        alphabets.push(alphabet);
    }
    Ok(Tracker { automaton: Automaton::explore(&alphabets, start, budget, step)?.into(), letters, line: 0 })
}

impl WinReader<'_> {
    /// Returns a run of one cell, if the cell counts for the symbol.
    fn single(&self, (shown, value): Cell, symbol: Symbol) -> Option<Run> {
        let factor = if shown == symbol { None } else { self.rule.stand_in(shown, symbol)?.factor(value) };
        Some(Run { length: 1, has_real: shown == symbol, factor })
    }

    fn join(&self, one: Run, other: Run) -> Option<Run> {
        let factor = self.rule.wild_multipliers.join(one.factor, other.factor)?;
        Some(Run { length: one.length + other.length, has_real: one.has_real || other.has_real, factor })
    }

    fn award(&self, winner: Winner, (count, length): (u32, u32), hits: u64, pay: Ratio, times: Ratio) -> Option<Award> {
        let combination = Combination { rule: self.index, winner, count };
        let amount = pay.mul(times)?;
        Some(Award { combination, hits, length, amount, bets: amount.mul(self.rule.unit)? })
    }

    /// Returns what a whole run pays. The outer `None` is an overflow.
    fn of_run(&self, symbol: Symbol, run: Run) -> Option<Option<Award>> {
        let step = self.rule.pays_of(symbol).and_then(|steps| steps.step(run.length));
        let (Some(&(count, pay)), true) = (step, run.has_real || self.rule.options.wilds_need_no_symbol) else {
            return Some(None);
        };
        self.award(Winner::Symbol(symbol), (count, run.length), 1, pay, run.factor.unwrap_or(Ratio::ONE)).map(Some)
    }

    /// Keeps the better of two wins in `best`: the higher pay, then the length that the rule prefers, then the one listed
    /// first. `is_real` says that the rival isn't of wilds alone.
    fn contest(&self, best: &mut Option<LineWin>, rival: Option<Award>, length: u32, is_real: bool) {
        let options = &self.rule.options;
        let rank = |&LineWin { award, length, comes_first }: &LineWin| {
            let listed = match award.combination.winner {
                Winner::Symbol(symbol) => self.rule.pays.iter().position(|pays| pays.0 == symbol).unwrap_or(0),
                Winner::Combo(combo) => self.rule.pays.len() + combo,
            };
            let length = if options.ties_to_shorter { -i64::from(length) } else { length.into() };
            (comes_first, award.amount, length, std::cmp::Reverse(listed))
        };
        let of_award = |award: Award| LineWin {
            award,
            length,
            comes_first: options.pays_first_symbol && is_real && !award.amount.is_zero(),
        };
        *best = best.take().into_iter().chain(rival.map(of_award)).max_by_key(rank);
    }

    /// Lets a run that has ended contest the line's best win.
    fn end_run(&self, best: &mut Option<LineWin>, symbol: Symbol, run: Run) -> Option<()> {
        let is_real = run.has_real && self.rule.wild(symbol).is_none();
        self.contest(best, self.of_run(symbol, run)?, run.length, is_real);
        Some(())
    }

    /// Returns a tracker for each payline. They share one automaton, whose letter is the line's cell on each reel.
    fn lines(
        &self,
        lines: &[Vec<u8>],
        direction: Direction,
        scenario: &Scenario,
        budget: &mut Budget,
    ) -> Reach<Vec<Tracker>> {
        let cells = |columns: &Vec<Column>| columns.iter().flat_map(|column| column.cells.iter().copied()).collect();
        let alphabets: Vec<Interner<Cell>> = scenario.columns.iter().map(cells).collect();
        let paying = self.rule.pays.iter().filter(|_| direction.reads_left());
        let combos = self.rule.combos().iter().enumerate();
        let orders = combos.flat_map(|(at, combo)| (0..combo.orders.len()).map(move |order| ((at, order), None)));
        let left = paying.map(|&(symbol, _)| (symbol, Run::default())).collect();
        let start = LineState {
            left,
            combos: orders.collect(),
            only_wilds: true,
            best: None,
            multiplier: None,
            right: Vec::new(),
        };
        let step = |state: &LineState, reel, &cell: &Cell, awards: &mut Awards| {
            self.line_step(state, reel, cell, direction, awards)
        };
        let automaton = Rc::new(Automaton::explore(&alphabets, start, budget, step)?);
        budget.spend(lines.len() * scenario.columns.iter().map(Vec::len).sum::<usize>())?;
        let letters = |line: &Vec<u8>| {
            let on_reel = |((&row, columns), alphabet): ((&u8, &Vec<Column>), &Interner<Cell>)| {
                let letter = |column: &Column| Some(alphabet.get_index_of(&column.cells[usize::from(row)])? as u32);
                columns.iter().filter_map(letter).collect()
            };
            line.iter().zip(&scenario.columns).zip(&alphabets).map(on_reel).collect()
        };
        Ok(lines
            .iter()
            .zip(1..)
            .map(|(rows, line)| Tracker { automaton: automaton.clone(), letters: letters(rows), line })
            .collect())
    }

    /// Takes a payline over one more cell. Its best win is awarded once no run or combo is left that could beat it.
    fn line_step(
        &self,
        state: &LineState,
        reel: usize,
        cell: Cell,
        direction: Direction,
        awards: &mut Awards,
    ) -> Option<LineState> {
        let (wild, last) = (self.rule.wild(cell.0), reel + 1 == self.reels);
        let (left, combos, right) = Default::default();
        let options = &self.rule.options;
        let multiplier = self.rule.wild_multipliers.join(state.multiplier, self.rule.multiplier_of(cell.0, cell.1))?;
        let mut next = LineState {
            left,
            combos,
            right,
            only_wilds: state.only_wilds && wild.is_some(),
            best: state.best,
            multiplier,
        };
        for &(symbol, run) in &state.left {
            match self.single(cell, symbol) {
                Some(single) => next.left.push((symbol, self.join(run, single)?)),
                None => self.end_run(&mut next.best, symbol, run)?,
            }
        }
        for &(combo, factor) in &state.combos {
            match &self.rule.combos()[combo.0].orders[combo.1][reel] {
                None => next.combos.push((combo, factor)),
                Some(listed) if listed.contains(&cell.0) => {
                    let factor = self.rule.wild_multipliers.join(factor, wild.and_then(|wild| wild.factor(cell.1)))?;
                    next.combos.push((combo, factor));
                }
                Some(_) => {}
            }
        }
        let anywhere = direction == Direction::Any;
        for &(symbol, _) in self.rule.pays.iter().filter(|_| direction.reads_right() || anywhere) {
            let so_far = state.right.iter().find(|run| run.0 == symbol).map_or(Run::default(), |run| run.1);
            match self.single(cell, symbol) {
                Some(single) => next.right.push((symbol, self.join(so_far, single)?)),
                None if anywhere => self.end_run(&mut next.best, symbol, so_far)?,
                None => {}
            }
        }
        let mut from_right = None;
        if last {
            for (symbol, run) in std::mem::take(&mut next.left) {
                self.end_run(&mut next.best, symbol, run)?;
            }
            for ((combo, _), factor) in std::mem::take(&mut next.combos) {
                let times = if next.only_wilds || !self.rule.combos()[combo].multiplied {
                    Ratio::ONE
                } else {
                    factor.unwrap_or(Ratio::ONE)
                };
                let award = self.award(
                    Winner::Combo(combo),
                    (self.reels as u32, self.reels as u32),
                    1,
                    self.rule.combos()[combo].pay,
                    times,
                )?;
                self.contest(&mut next.best, Some(award), self.reels as u32, true);
            }
            for (symbol, run) in std::mem::take(&mut next.right) {
                let best = if anywhere { &mut next.best } else { &mut from_right };
                self.end_run(best, symbol, run)?;
            }
        }
        let waits_for_end = anywhere || options.pays_better_side || !options.multipliers.is_empty();
        if next.left.is_empty() && next.combos.is_empty() && (last || !waits_for_end) {
            let from_right = from_right.filter(|&right| right.length < self.reels as u32 || Some(right) != next.best);
            let sides = [from_right, next.best.take()].into_iter().flatten().map(|win| win.award);
            let better = sides.clone().max_by_key(|award| award.amount).filter(|_| options.pays_better_side);
            let times = next.multiplier.take().unwrap_or(Ratio::ONE);
            for award in sides.rev().filter(|_| better.is_none()).chain(better) {
                awards.push(Award { amount: award.amount.mul(times)?, bets: award.bets.mul(times)?, ..award });
            }
        }
        next.only_wilds &= !next.combos.is_empty();
        Some(next)
    }

    /// Returns a reel's cells that count for the symbol, in an order that doesn't depend on their rows.
    fn singles(&self, column: &Column, symbol: Symbol) -> Vec<Run> {
        let mut singles: Vec<Run> = column.cells.iter().filter_map(|&cell| self.single(cell, symbol)).collect();
        singles.sort_unstable();
        singles
    }

    /// Builds the tracker of one symbol's ways. Each reel pairs every way so far with each cell that counts.
    ///
    /// For ways from the right, a run starts afresh after every reel that breaks it, and only the last run is paid. For
    /// ways from any reel, each of those runs is paid.
    fn ways(
        &self,
        symbol: Symbol,
        from_right: bool,
        direction: Direction,
        scenario: &Scenario,
        budget: &mut Budget,
    ) -> Reach<Tracker> {
        let fresh =
            Ways { length: 0, kinds: [((self.rule.options.wilds_need_no_symbol, None), 1)].into(), ..Ways::default() };
        let step = |state: &Ways, reel: usize, singles: &Vec<Run>, awards: &mut Awards| {
            let mut next = Ways { length: state.length + 1, kinds: BTreeMap::new(), ..*state };
            let is_whole = self.rule.options.multiplies_whole_win;
            if is_whole {
                let has_real = singles.iter().any(|single| single.has_real);
                let (how, so_far) = (self.rule.wild_multipliers, &mut next.whole[usize::from(has_real)]);
                *so_far = singles.iter().try_fold(*so_far, |so_far, single| how.join(so_far, single.factor))?;
                next.real_reels = 2.min(next.real_reels + u8::from(has_real));
            }
            for ((&(has_real, factor), &ways), &single) in
                state.kinds.iter().flat_map(|kind| singles.iter().map(move |one| (kind, one)))
            {
                let run = self.join(Run { length: 0, has_real, factor }, single)?;
                let factor = run.factor.filter(|&factor| {
                    !is_whole && (factor != Ratio::ONE || self.rule.wild_multipliers != Combine::Product)
                });
                let so_far = next.kinds.entry((run.has_real, factor)).or_default();
                *so_far = so_far.checked_add(ways)?;
            }
            let (broken, last) = (next.kinds.is_empty(), reel + 1 == self.reels);
            let paid_from_left = direction == Direction::Both && next.length as usize == self.reels;
            if broken && (!from_right || direction == Direction::Any) {
                awards.extend(self.of_ways(symbol, state)?);
            } else if last && !(from_right && paid_from_left) {
                awards.extend(self.of_ways(symbol, &next)?);
            }
            Some(match (last, broken) {
                (false, false) => next,
                (false, true) if from_right => fresh.clone(),
                _ => Ways::default(),
            })
        };
        tracker(scenario, |column| self.singles(column, symbol), fresh.clone(), budget, step)
    }

    /// Returns what finished ways pay: the pay for their length times the sum of their multipliers.
    fn of_ways(&self, symbol: Symbol, ways: &Ways) -> Option<Option<Award>> {
        let Some(&(count, pay)) = self.rule.pays_of(symbol)?.step(ways.length) else { return Some(None) };
        let (mut hits, mut times) = (0u64, Ratio::ZERO);
        for (&(_, factor), &ways) in
            ways.kinds.iter().filter(|((has_real, factor), _)| *has_real && *factor != Some(Ratio::ZERO))
        {
            hits = hits.checked_add(ways)?;
            times = times.add(Ratio::whole(ways.try_into().ok()?).mul(factor.unwrap_or(Ratio::ONE))?)?;
        }
        let beside_real = ways.whole[1].filter(|_| ways.real_reels > 1 || self.rule.options.wilds_need_no_symbol);
        let whole = self.rule.wild_multipliers.join(ways.whole[0], beside_real)?.unwrap_or(Ratio::ONE);
        self.award(Winner::Symbol(symbol), (count, ways.length), hits, pay, times.mul(whole)?).map(Some)
    }

    /// Builds the tracker of a scatter, which counts its cells on all the reels and pays after the last.
    fn anywhere(&self, symbol: Symbol, scenario: &Scenario, budget: &mut Budget) -> Reach<Tracker> {
        let step = |state: &Run, reel: usize, singles: &Vec<Run>, awards: &mut Awards| {
            let run = singles.iter().try_fold(*state, |run, &single| self.join(run, single))?;
            if reel + 1 < self.reels {
                return Some(run);
            }
            awards.extend(self.of_run(symbol, run)?);
            Some(Run::default())
        };
        tracker(scenario, |column| self.singles(column, symbol), Run::default(), budget, step)
    }
}
