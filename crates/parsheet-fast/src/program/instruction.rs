//! The instructions that a stage is compiled to. They are carried out in order, unless one jumps.

use super::Guard;
use crate::board::SymbolSet;
use crate::{PauseId, TableId};
use parsheet_model::{Call, Change, Choice, Expr, Formula, Pay, Rule, Selection, Take};
use std::ops::Range;

/// The place of an instruction in its stage's list.
pub(crate) type Address = usize;

pub(crate) enum Instruction<'a> {
    Jump(Address),
    Pause(PauseId),

    /// Starts a try at the stage's `min_win`.
    StartTry,
    /// Ends that try. If it has fallen short, the visit starts again.
    EndTry,
    /// Jumps if the visit has another spin, and otherwise goes on.
    IfSpinsLeft(Address),
    /// Jumps if the visit has no more spins.
    UnlessSpinsLeft(Address),
    /// Ends the visit, and goes back to the stage that played it.
    Return,

    /// Counts a spin as started. `Land` does that itself if nothing comes between the two.
    CountSpin,
    /// Saves the visit, if the spin must meet the mode's `given`.
    StartGiven,
    /// Reads the stage's multiplier, and lands the reels.
    Land {
        counts_spin: bool,
    },
    /// Stands for `Land` in a bonus stage.
    ClearBoard {
        counts_spin: bool,
    },
    /// Pays the win rules under `pay_first`.
    PayFirst,
    /// Lays the kept cells over the board, and applies the modifiers.
    Modify,
    /// Reads `open` again, and fills any gaps that rules have left.
    Fill,
    ForgetWinners,
    /// Pays the cascading rules. It jumps to `won` if cells are to go, and to `cut_short` if `max_drops` forbids that.
    PayBoard {
        won: Address,
        cut_short: Address,
    },
    /// Works out which cells go, now that `on_win` has run.
    FindGaps,
    /// Lets cells fall into the gaps, and refills the reels.
    Drop,
    /// Plays all of a cascade that has no rules or pauses inside it.
    Cascade,
    StartSettle,
    /// Jumps to `refilled` if `on_settle` has left gaps, and to `changed` if it has changed the board in another way.
    EndSettle {
        refilled: Address,
        changed: Address,
    },
    /// Pays the final board, and works out the spin's win. It credits that too, unless the mode's `given` comes first.
    EndSpin {
        credits: bool,
    },
    /// Jumps back for another try, if the spin fails the mode's `given`.
    TestGiven(Address),
    CreditSpin,
    /// Records the cells that a list of rules has kept.
    CarryOver,

    /// Counts the cells that hold and win starts with, and leaves the caller's board for `start` to run on.
    CountHeld,
    /// Clears all but the held cells off the caller's board.
    TakeHeld {
        is_first: bool,
    },
    Respin,
    /// Takes the passing symbols off, and counts the cells again after the rules.
    EndRespin,
    EndHold,

    /// Jumps if the counts of symbols show that some rules can't do anything.
    SkipByCounts(Guard, Address),
    SkipUnless(&'a Formula, Address),
    /// Jumps unless a rule's `chance` comes up. A chance that is a constant has a table.
    SkipByChance(&'a Formula, Option<TableId>, Address),
    /// Draws the values that the next instruction may read.
    DrawValues(ValuesRead),
    /// Starts a `repeat` or a `while`.
    Repeat(Option<&'a Formula>),
    /// Starts a turn of that loop, or ends the loop and jumps.
    NextTurn(Turn<'a>, Address),
    /// Starts a `for`, and jumps to its `NextItem`. If it has nothing to go over, it jumps past that.
    For(Box<Selector<'a>>, Address),
    /// Takes the next item in hand and jumps back, or ends the loop.
    NextItem(Turn<'a>, Address),
    /// Stands for a whole `for` whose only action changes its cells where they are.
    ChangeEach(Box<(Selector<'a>, CellChange<'a>)>),
    Change(Box<CellChange<'a>>),
    /// Draws a variable from one of the slot's tables of values.
    Draw {
        var: usize,
        values: usize,
        table: Option<TableId>,
    },
    Take(&'a Take),
    Set(&'a [(usize, Formula)]),
    Nudge(&'a Formula),
    Hold(&'a Range<usize>),
    Stake(&'a Formula),
    Pay(&'a Pay),
    AddSpins(&'a Formula),
    Respins(&'a Formula),
    Play(&'a Call),
    /// Takes back the state and the `returns` of the stage that has just been played.
    TakeReturns(&'a Call),
    /// Jumps to the rules of the option that the player takes.
    Choose(&'a Choice, Vec<Address>),
    /// Ends the visit and all its loops, and jumps to the end of the list of rules.
    End(Address),
}

/// A turn of a rule's loop. The turns inside a spin are counted apart from the others.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub rule: &'a Rule,
    pub is_in_spin: bool,
}

/// The values that some formulas may read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ValuesRead {
    /// They may read the value of every cell of these symbols.
    pub symbols: SymbolSet,
    pub of_cell_in_hand: bool,
}

/// What a `for` goes over.
pub(crate) struct Selector<'a> {
    pub of: &'a Selection,
    /// The symbols that are named outright, and the variables that hold others. It is `None` if any symbol will do.
    pub symbols: Option<(SymbolSet, Vec<u8>)>,
    /// The parts of `where` that read no value. They are tested first, so that fewer values are drawn.
    pub first_tests: Vec<&'a Expr>,
    pub later_tests: Vec<&'a Expr>,
    /// Whether the later tests, the order or the choice read the value of each cell.
    pub reads_values: bool,
    /// Whether it has `pick`, `order`, `limit` or `choose`.
    pub narrows: bool,
}

/// What a rule does to a cell.
pub(crate) struct CellChange<'a> {
    pub of: &'a Change,
    /// The table of a drawn `become`, unless its weights vary.
    pub table: Option<TableId>,
    pub values: ValuesRead,
    pub shortcut: Shortcut,
}

/// A common kind of change that needs less work than the others.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    None,
    /// It only sets the mark to 0.
    ClearMark,
    /// It only sets the mark, by a formula that reads nothing else. Its results are remembered under this index.
    MarkFromMark(usize),
    /// It only sets the value.
    Value,
    Keep,
}
