//! What a win rule pays on a board of bit masks.
//!
//! The common cases are scored here. The rest, and any board on which an amount overflows, go to the plain rules.

mod groups;
mod lines;
mod ways;

use crate::Game;
use crate::board::{Board, Marks, SymbolSet, place};
use crate::layout::{CellSet, Layout};
use fearless_simd::{Simd, dispatch};
use lines::Paylines;
use parsheet_model::limits::ROWS;
use parsheet_model::{Combination, Combine, Direction, Ratio, Shape, Slot, Symbol, WinRule, Winner};
use parsheet_play::bits;
use parsheet_play::plain::{Award, WinFilter, score_filtered};

/// One win that a rule has found.
#[derive(Clone, Copy)]
pub(crate) struct Win {
    pub combination: Combination,
    /// The run's length, or the cells counted.
    pub count: u32,
    /// The number of ways, which is 1 for other shapes of win.
    pub ways: u64,
    /// The number of the payline, from 1. It is 0 in a rule without lines.
    pub line: u32,
    /// The pay, with the multipliers of its wilds and marks.
    pub ticks: Ratio,
    pub cells: CellSet,
}

/// The sum of a rule's wins in ticks, and all their cells. A rule has won if it has any cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scored {
    pub ticks: Ratio,
    pub cells: CellSet,
}

/// One row of a paytable.
struct Entry {
    symbol: Symbol,
    /// The wilds that stand for the symbol.
    wilds: SymbolSet,
    /// The fewest cells that pay.
    least: u32,
    /// The pay of each count up to 64, in ticks. A rule that pays no money has its pays as they are listed.
    pays: Vec<Ratio>,
}

/// The method by which a rule's wins are found.
enum Method {
    Lines(Paylines),
    Ways,
    Anywhere,
    Cluster,
    Plain,
}

/// A win rule, prepared for scoring.
pub(crate) struct Scorer<'a> {
    index: usize,
    pub rule: &'a WinRule,
    method: Method,
    entries: Vec<Entry>,
    /// The symbol of each entry, from the last to the first.
    symbols_backwards: Vec<Symbol>,
    wilds: SymbolSet,
    direction: Direction,
    wilds_listed: Vec<Symbol>,
    /// The last bit of each reel that the shortest run from the left must show on, where no cell is closed.
    shortest_run: CellSet,
    /// The wilds that have a multiplier.
    multiplying_wilds: SymbolSet,
    /// The symbols that multiply a win without being part of it.
    multipliers: SymbolSet,
    /// The symbols whose values must have been drawn before a board is scored.
    pub valued: SymbolSet,
    /// The fewest cells that pay for any entry.
    shortest: usize,
    filter: Option<WinFilter>,
}

fn set_of(symbols: impl Iterator<Item = Symbol>) -> SymbolSet {
    symbols.fold(0, |set, symbol| set | 1 << place(symbol))
}

impl<'a> Scorer<'a> {
    pub fn new(slot: &'a Slot, index: usize, layout: &Layout) -> Scorer<'a> {
        let rule = &slot.win_rules[index];
        let in_ticks = |pay: Ratio| if rule.unit.is_zero() { Some(pay) } else { slot.to_ticks(pay.mul(rule.unit)?) };
        let entries = rule.pays.iter().map(|(symbol, steps)| {
            let wilds = set_of(
                rule.wilds.iter().map(|wild| wild.symbol).filter(|&wild| rule.stand_in(wild, *symbol).is_some()),
            );
            let pays = (0..=64).map(|count| in_ticks(steps.at(count).copied().unwrap_or_default()));
            let least = steps.0.first()?.0.max(1);
            Some(Entry { symbol: *symbol, wilds, least, pays: pays.collect::<Option<_>>()? })
        });
        let entries: Option<Vec<Entry>> = entries.collect();
        let method = match &rule.shape {
            _ if entries.is_none() || rule.direction() == Some(Direction::Any) => Method::Plain,
            Shape::Lines { lines, combos, .. } if combos.is_empty() => {
                Paylines::new(lines, layout).map_or(Method::Plain, Method::Lines)
            }
            Shape::Ways { .. } => Method::Ways,
            Shape::Anywhere => Method::Anywhere,
            Shape::Cluster if layout.stride == 8 => Method::Cluster,
            Shape::Lines { .. } | Shape::Cluster => Method::Plain,
        };
        let entries = entries.unwrap_or_default();
        let shortest = entries.iter().map(|entry| entry.least as usize).min().unwrap_or(1);
        Scorer {
            index,
            rule,
            method,
            shortest,
            symbols_backwards: entries.iter().rev().map(|entry| entry.symbol).collect(),
            entries,
            wilds: set_of(rule.wilds.iter().map(|wild| wild.symbol)),
            wilds_listed: rule.wilds.iter().map(|wild| wild.symbol).collect(),
            shortest_run: layout.last_row & layout.first_reels(shortest),
            direction: rule.direction().unwrap_or(Direction::Left),
            multiplying_wilds: set_of(
                rule.wilds.iter().filter(|wild| wild.multiplier.is_some()).map(|wild| wild.symbol),
            ),
            multipliers: set_of(rule.options.multipliers.iter().map(|&(symbol, _)| symbol)),
            valued: set_of(rule.value_wilds()),
            filter: WinFilter::new(rule, slot),
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.method, Method::Plain)
    }

    /// Scores a board, and adds its single wins to `wins` in the order of the plain rules. Returns `None` if an amount
    /// doesn't fit.
    #[inline(always)]
    pub fn score(&self, game: &Game, board: &Board, marks: &Marks, wins: Option<&mut Vec<Win>>) -> Option<Scored> {
        let (layout, mut wilds) = (&game.layout, 0);
        for &wild in &self.wilds_listed {
            wilds |= board.showing[place(wild)];
        }
        let scoring = Scoring { scorer: self, layout, board, marks, wilds };
        let entries = match self.method {
            Method::Ways => scoring.entries_with_runs(),
            _ if board.has_shapes => u64::MAX,
            Method::Lines(_) => scoring.entries_with_runs(),
            Method::Anywhere => scoring.entries_with_enough(),
            Method::Cluster | Method::Plain => u64::MAX,
        };
        if entries == 0 {
            return Some(Scored::default());
        }
        dispatch!(game.level, simd => self.score_entries(simd, game, board, marks, [wilds, entries], wins))
    }

    /// Scores the entries that may win. The vectors aren't used, but with them come the instructions that count bits.
    #[inline(always)]
    fn score_entries<S: Simd>(
        &self,
        _: S,
        game: &Game,
        board: &Board,
        marks: &Marks,
        [wilds, entries]: [u64; 2],
        wins: Option<&mut Vec<Win>>,
    ) -> Option<Scored> {
        let listed = wins.as_ref().map_or(0, |wins| wins.len());
        let mut found = Found { sum: Scored::default(), wins };
        if (Scoring { scorer: self, layout: &game.layout, board, marks, wilds })
            .find_wins(entries, &mut found)
            .is_none()
        {
            found.wins.iter_mut().for_each(|wins| wins.truncate(listed));
            return self.score_plainly(game, board, marks, found.wins);
        } else if self.rule.unit.is_zero() {
            found.wins.into_iter().flat_map(|wins| &mut wins[listed..]).for_each(|win| win.ticks = Ratio::ZERO);
            found.sum.ticks = Ratio::ZERO;
        }
        Some(found.sum)
    }

    #[inline(never)]
    fn score_plainly(
        &self,
        game: &Game,
        board: &Board,
        marks: &Marks,
        mut wins: Option<&mut Vec<Win>>,
    ) -> Option<Scored> {
        let (layout, rule, round) = (&game.layout, self.rule, &game.fresh_round);
        let mut by_reel = vec![[Ratio::ZERO; ROWS]; if marks.set == 0 { 0 } else { board.reels }];
        bits(marks.set & board.grid)
            .for_each(|cell| by_reel[layout.reel(cell)][layout.row(cell)] = marks.amounts[cell]);
        let in_ticks = |amount: Ratio| round.product(round.in_ticks(game.slot, amount)?, rule.unit);
        let mut winning = 0;
        let mut sink = |award: &Award| {
            let cells = award.cells.iter().fold(0, |cells, (reel, row)| cells | layout.only(reel, row));
            winning |= cells;
            // The sum is at least as large as this win, so it overflows too if this does.
            if let Some((wins, ticks)) = wins.as_mut().zip(in_ticks(award.amount)) {
                let combination = Combination { rule: self.index, winner: award.winner, count: award.step };
                let line = rule.lines().map_or(0, |_| award.line + 1);
                wins.push(Win { combination, count: award.count, ways: award.hits, line, ticks, cells });
            }
        };
        let amount =
            score_filtered(rule, self.filter.as_ref(), &board.to_plain(layout), &by_reel, round.saturates, &mut sink)?;
        Some(Scored { ticks: in_ticks(amount)?, cells: winning })
    }
}

/// A win of one entry, before it is added to the others.
#[derive(Clone, Copy)]
struct EntryWin<'s> {
    entry: &'s Entry,
    count: u32,
    ways: u64,
    ticks: Ratio,
    cells: CellSet,
}

/// The wins that have been found so far.
struct Found<'w> {
    sum: Scored,
    wins: Option<&'w mut Vec<Win>>,
}

/// The scoring of one board. Its functions return `None` to leave the board to the plain rules.
struct Scoring<'s> {
    scorer: &'s Scorer<'s>,
    layout: &'s Layout,
    board: &'s Board,
    marks: &'s Marks,
    /// The cells of all the rule's wilds.
    wilds: CellSet,
}

impl<'s> Scoring<'s> {
    #[inline(always)]
    fn find_wins(&self, entries: u64, found: &mut Found) -> Option<()> {
        match &self.scorer.method {
            Method::Ways => self.ways(entries, found)?,
            _ if self.board.has_shapes => return None,
            Method::Lines(lines) => self.lines(lines, entries, found)?,
            Method::Anywhere => self.anywhere(entries, found)?,
            Method::Cluster => self.clusters(found)?,
            Method::Plain => return None,
        }
        (found.sum.cells == 0 || self.board.cells_of(self.scorer.multipliers) == 0).then_some(())
    }

    /// Returns the cells that show the entry's symbol.
    #[inline(always)]
    fn real(&self, entry: &Entry) -> CellSet {
        self.board.showing[place(entry.symbol)]
    }

    /// Returns the cells that count for the entry, with its wilds.
    #[inline(always)]
    fn counting(&self, entry: &Entry) -> CellSet {
        self.real(entry) | if entry.wilds == self.scorer.wilds { self.wilds } else { self.board.cells_of(entry.wilds) }
    }

    /// Returns a bit for each entry whose cells pass a test, if every wild is taken to stand for it.
    #[inline(always)]
    fn entries_where(&self, test: impl Fn(CellSet) -> bool) -> u64 {
        let mut found = 0;
        for &symbol in &self.scorer.symbols_backwards {
            found = found << 1 | u64::from(test(self.board.showing[place(symbol)] | self.wilds));
        }
        found
    }

    /// Returns a bit for each entry that may have enough cells.
    #[inline(always)]
    fn entries_with_enough(&self) -> u64 {
        let wilds = if self.wilds == 0 { 0 } else { self.wilds.count_ones() as usize };
        let (mut found, wanted) = (0, self.scorer.shortest.saturating_sub(wilds));
        for &symbol in &self.scorer.symbols_backwards {
            found = found << 1 | u64::from(usize::from(self.board.counts[place(symbol)]) >= wanted);
        }
        found
    }

    /// Returns a bit for each entry that may show on enough reels from a side of the board.
    #[inline(always)]
    fn entries_with_runs(&self) -> u64 {
        let (layout, direction, span) = (self.layout, self.scorer.direction, self.scorer.shortest_run);
        if direction == Direction::Left && self.board.closed == 0 {
            return self.entries_where(|cells| layout.reels_with(cells) & span == span);
        }
        let reels = self.open_reels();
        let shortest = self.scorer.shortest.min(reels.len());
        let from = |first: usize| {
            let span = layout.last_row & layout.first_reels(first + shortest) & !layout.first_reels(first);
            self.entries_where(|cells| layout.reels_with(cells) & span == span)
        };
        let left = if direction.reads_left() { from(reels.start) } else { 0 };
        left | if direction.reads_right() { from(reels.end - shortest) } else { 0 }
    }

    /// Returns the reels from the first that has an open cell to the last.
    #[inline(always)]
    fn open_reels(&self) -> std::ops::Range<usize> {
        match self.board.open() {
            _ if self.board.closed == 0 => 0..self.board.reels,
            0 => 0..0,
            open => self.layout.reel(open.trailing_zeros() as usize)..self.layout.reel(open.ilog2() as usize) + 1,
        }
    }

    /// Returns the wilds among these cells that multiply, and the cells whose marks do.
    #[inline(always)]
    fn multiplying(&self, entry: &Entry, cells: CellSet) -> [CellSet; 2] {
        let wilds = cells & !self.real(entry) & self.board.cells_of(self.scorer.multiplying_wilds);
        [wilds, if self.scorer.rule.marks.is_some() { cells & self.marks.multiplying } else { 0 }]
    }

    #[inline]
    fn wild_factor(&self, cell: usize) -> Option<Ratio> {
        self.scorer.rule.wild(self.board.symbols[cell])?.factor(self.board.value(cell).amount)
    }

    /// Multiplies a pay by the wilds and the marks of these cells.
    #[inline(always)]
    fn multiplied(&self, entry: &Entry, cells: CellSet, mut pay: Ratio) -> Option<Ratio> {
        let [wilds, marks] = self.multiplying(entry, cells);
        if wilds != 0 {
            let once = self.board.giants_once(wilds);
            pay = pay.mul(combined(self.scorer.rule.wild_multipliers, once, |cell| self.wild_factor(cell))?)?;
        }
        if marks != 0 {
            pay = pay.mul(combined(self.scorer.rule.marks?, marks, |cell| Some(self.marks.amounts[cell]))?)?;
        }
        Some(pay)
    }

    /// Returns what these cells, which all count for the entry, pay as one win. That may be 0.
    #[inline(always)]
    fn group(&self, entry: &'s Entry, cells: CellSet) -> Option<EntryWin<'s>> {
        let count = cells.count_ones();
        let has_symbol = cells & self.real(entry) != 0 || cells != 0 && self.scorer.rule.options.wilds_need_no_symbol;
        let ticks = if has_symbol { self.multiplied(entry, cells, entry.pays[count as usize])? } else { Ratio::ZERO };
        Some(EntryWin { entry, count, ways: 1, ticks, cells })
    }

    /// Adds a win to those found, unless it pays nothing.
    #[inline(always)]
    fn add(&self, win: EntryWin, line: u32, found: &mut Found) -> Option<()> {
        let EntryWin { entry, count, ways, ticks, cells } = win;
        if ticks.is_zero() {
            return Some(());
        }
        found.sum = Scored { ticks: found.sum.ticks.add(ticks)?, cells: found.sum.cells | cells };
        if let Some(wins) = &mut found.wins {
            let step = self.scorer.rule.pays_of(entry.symbol)?.step(count)?.0;
            let combination =
                Combination { rule: self.scorer.index, winner: Winner::Symbol(entry.symbol), count: step };
            wins.push(Win { combination, count, ways, line, ticks, cells });
        }
        Some(())
    }
}

/// Combines the multipliers of these cells, of which there is at least one.
#[inline]
fn combined(how: Combine, cells: CellSet, factor: impl Fn(usize) -> Option<Ratio>) -> Option<Ratio> {
    let (first, mut others) = (factor(cells.trailing_zeros() as usize)?, bits(cells & (cells - 1)));
    match how {
        Combine::Product => others.try_fold(first, |product, cell| product.mul(factor(cell)?)),
        Combine::Sum => others.try_fold(first, |sum, cell| sum.add(factor(cell)?)),
        Combine::Max => others.try_fold(first, |most, cell| Some(most.max(factor(cell)?))),
    }
}
