//! All that a visit in progress consists of, in a form that is quick to copy.

use crate::board::{Board, Marks};
use crate::layout::CellSet;
use crate::score::Win;
use parsheet_model::{Combination, Ratio, Stage, Symbol, Value};

/// The working memory of one stage. Stages don't call each other in a circle, so one of each is enough.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub board: Board,
    /// The instruction with which the visit goes on.
    pub next: usize,
    pub visit: Visit,
    pub spin: Spin,
    pub loops: Loops,
}

impl Frame {
    #[inline]
    pub fn copy_from(&mut self, other: &Frame) {
        self.next = other.next;
        self.board.copy_from(&other.board);
        self.visit.copy_from(&other.visit);
        self.spin.copy_from(&other.spin);
        self.loops.copy_from(&other.loops);
    }
}

/// Makes one list the same as another. Most are empty, and then nothing is called.
#[inline(always)]
pub(crate) fn copy_list<T: Copy>(list: &mut Vec<T>, other: &[T]) {
    list.clear();
    if !other.is_empty() {
        list.extend_from_slice(other);
    }
}

/// What lasts from one spin of a visit to the next.
#[derive(Clone, Default)]
pub(crate) struct Visit {
    pub counts: VisitCounts,
    pub vars: Vec<Value>,
    pub marks: Marks,
    /// What `keep` lays over the next spin, each with its cell.
    pub carried: Vec<(usize, Symbol, Value)>,
    /// The cells that `stick` puts back, each with the index of its modifier.
    pub stuck: Vec<(usize, usize, Value)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct VisitCounts {
    /// The number of the spin in progress, counted from 1.
    pub spin: u32,
    pub spins_left: u32,
    /// Whether a rule has ended the visit.
    pub ended: bool,
    /// The rung of the cascade's ladder on which the next spin starts.
    pub rung: u32,
    /// The open cells that aren't held, in a hold-and-win stage.
    pub free: CellSet,
    pub held: u32,
    /// What the round had won when the visit started, in ticks. It is set only if the host watches.
    pub won_before: Ratio,
}

impl Visit {
    #[inline(always)]
    pub fn restart(&mut self, stage: &Stage, spins: u32) {
        self.counts = VisitCounts { spins_left: spins, ..VisitCounts::default() };
        self.vars.clear();
        if !stage.vars.is_empty() {
            self.vars.extend(stage.vars.iter().copied().map(Value::from));
        }
        self.marks.clear(u64::MAX);
        self.carried.clear();
        self.stuck.clear();
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Visit) {
        self.counts = other.counts;
        self.marks.copy_from(&other.marks);
        copy_list(&mut self.vars, &other.vars);
        copy_list(&mut self.carried, &other.carried);
        copy_list(&mut self.stuck, &other.stuck);
    }
}

/// What has happened in the spin in progress.
#[derive(Clone)]
pub(crate) struct Spin {
    pub cells: SpinCells,
    pub pays: SpinPays,
    /// How many of each symbol landed. It is kept only if a formula reads that.
    pub landed: [u8; 64],
    /// What each mystery modifier's symbol is in this spin, once one has shown.
    pub revealed: Vec<Option<Symbol>>,
    /// What each win rule has paid on each board. It is kept only if a formula reads `hits` or `paid`.
    pub by_rule: Vec<(usize, PaidAs, Ratio)>,
    /// The single wins, which are kept only if the host watches.
    pub awards: Vec<Award>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct SpinCells {
    pub new: CellSet,
    pub winning: CellSet,
    /// The cells that were given a `become`, and so are not removed with the win.
    pub changed: CellSet,
    /// The cells that `keep` has named in the list of rules that is running.
    pub keeping: CellSet,
    /// The cells that the next drop removes.
    pub gone: CellSet,
}

/// A spin's pays in ticks, and what multiplies them.
#[derive(Clone, Copy, Default)]
pub(crate) struct SpinPays {
    /// The stage's multiplier. Once the spin is over, it includes the stage's final multiplier.
    pub multiplier: Ratio,
    /// The cascade's final multiplier. It is set once the spin is over, if the chain has paid.
    pub of_chain: Ratio,
    /// What the cascading rules have paid, with the multiplier of each board.
    pub chain: Ratio,
    /// What the other rules have paid, if the stage's multiplier applies to them.
    pub once: Ratio,
    pub unmultiplied: Ratio,
    /// The number of boards on which the cascading rules have won.
    pub boards_won: u32,
    /// The number of times that `on_settle` has changed the board.
    pub restarts: u32,
}

/// Which of the spin's multipliers apply to a pay.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PaidAs {
    /// It is part of the chain, after so many drops.
    Chain(u32),
    Once,
    Unmultiplied,
}

/// One win of the spin, for the tables of its stage.
#[derive(Clone, Copy)]
pub(crate) struct Award {
    pub combination: Combination,
    pub paid_as: PaidAs,
    pub hits: f64,
    /// The pay, with the multiplier of its board.
    pub ticks: f64,
}

impl Default for Spin {
    fn default() -> Spin {
        let (cells, pays, revealed, by_rule, awards) = Default::default();
        Spin { cells, pays, landed: [0; 64], revealed, by_rule, awards }
    }
}

impl Spin {
    #[inline]
    fn copy_from(&mut self, other: &Spin) {
        (self.cells, self.pays, self.landed) = (other.cells, other.pays, other.landed);
        copy_list(&mut self.revealed, &other.revealed);
        copy_list(&mut self.by_rule, &other.by_rule);
        copy_list(&mut self.awards, &other.awards);
    }
}

/// The `for`, `repeat` and `while` loops that are in progress, from the outermost.
#[derive(Clone, Default)]
pub(crate) struct Loops {
    /// The cell in hand.
    pub cell: usize,
    /// The index of the win in hand, among `wins`.
    pub win: usize,
    pub open: Vec<Loop>,
    /// The cells or wins that the loops have yet to take. The next is last.
    pub waiting: Vec<u32>,
    /// The wins that the loops over wins have found.
    pub wins: Vec<Win>,
    /// The moves that wait for their `for` to end. A move to `None` leaves the board.
    pub moves: Vec<(usize, Option<usize>)>,
}

/// One loop, with what was in hand and how long each list was before it started.
#[derive(Clone, Copy)]
pub(crate) struct Loop {
    /// The turns that a `repeat` or a `while` has left. It is `None` for a `for`.
    pub turns_left: Option<u32>,
    pub cell: usize,
    pub win: usize,
    pub waiting: usize,
    pub wins: usize,
    pub moves: usize,
}

impl Loops {
    /// Returns a loop that starts from how things now stand.
    #[inline]
    pub fn start(&self, turns_left: Option<u32>) -> Loop {
        let (waiting, wins, moves) = (self.waiting.len(), self.wins.len(), self.moves.len());
        Loop { turns_left, cell: self.cell, win: self.win, waiting, wins, moves }
    }

    /// Forgets the loops that the cap or a mistake has left in progress.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.open.clear();
        self.waiting.clear();
        self.wins.clear();
        self.moves.clear();
    }

    #[inline]
    fn copy_from(&mut self, other: &Loops) {
        (self.cell, self.win) = (other.cell, other.win);
        copy_list(&mut self.open, &other.open);
        copy_list(&mut self.waiting, &other.waiting);
        copy_list(&mut self.wins, &other.wins);
        copy_list(&mut self.moves, &other.moves);
    }
}
