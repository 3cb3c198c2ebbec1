//! The stages of a slot, which spin reels, play hold and win, or only run rules.

use super::{Call, Custom, Grid, Rule, nested};
use crate::{
    Comparison, Diagnostic, Expr, FIRST_SYMBOL_VAR, Fault, Formula, Ratio, Span, Steps, Symbol, Table, TableId, limits,
};

/// One part of a game, such as the base game or the free spins. One play of it, from `start` to `finish`, is a visit.
#[derive(Clone, Debug)]
pub struct Stage {
    pub name: String,
    pub span: Span,
    pub kind: StageKind,
    pub grid: Grid,
    /// The names of the stage's variables. The model's `state` comes first in every stage.
    pub var_names: Vec<String>,
    /// The starting values of the named variables, followed by those of the unnamed ones that decks need.
    pub vars: Vec<Ratio>,
    /// The variables that hold a symbol. Where a symbol is expected, they stand as `FIRST_SYMBOL_VAR` and up.
    pub symbol_vars: Vec<usize>,
    /// The number of spins in a visit whose caller gives none.
    pub spins: u32,
    /// The most spins in a visit, retriggers included.
    pub max_spins: Option<u32>,
    /// A visit that has paid fewer bets than this, with the stages that it played, is discarded and played again.
    pub min_win: Option<Ratio>,
    pub start: Vec<Rule>,
    pub before_spin: Vec<Rule>,
    pub each_spin: Vec<Rule>,
    pub finish: Vec<Rule>,
    pub needs: Needs,
    /// The jackpot that this stage stands for. Its one rule pays the pot.
    pub jackpot: Option<usize>,
    /// The user's own code, which is run in place of `start`.
    pub custom: Option<Custom>,
}

/// The extra work that a stage's spins must do, because its formulas read something or its rules change something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// A formula reads `hits`.
    pub hits: bool,
    /// A formula reads `paid`.
    pub paid: bool,
    /// A formula reads `landed`.
    pub landed: bool,
    /// A formula reads `new` or `winning`.
    pub history: bool,
    /// A rule sets a `mark`.
    pub marks: bool,
    /// A rule has `keep`.
    pub keeps: bool,
    /// The first of the variables in which `hold` saves the reels' positions: those of the visit, and those of `state`.
    pub holds: [Option<usize>; 2],
    /// A `start` or `finish` rule changes cells, so the visit needs its own copy of the caller's board.
    pub own_start_board: bool,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "stages are few, and a box would cost the spin loop a load")]
pub enum StageKind {
    Spin(SpinStage),
    Hold(HoldStage),
}

impl Stage {
    #[inline]
    pub fn as_spin(&self) -> Option<&SpinStage> {
        if let StageKind::Spin(spin) = &self.kind { Some(spin) } else { None }
    }

    #[inline]
    pub fn as_hold(&self) -> Option<&HoldStage> {
        if let StageKind::Hold(hold) = &self.kind { Some(hold) } else { None }
    }

    /// All the rules of this stage, including the nested ones.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        let on_board = self.as_spin().into_iter().flat_map(SpinStage::board_rules);
        nested(self.start.iter().chain(&self.before_spin).chain(on_board).chain(&self.each_spin).chain(&self.finish))
    }

    /// All the formulas of this stage, which are those of its rules and of its own keys.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        self.rules().flat_map(Rule::formulas).chain(self.formulas_of_keys())
    }

    /// The formulas of the stage's own keys, without those of its rules.
    pub fn formulas_of_keys(&self) -> Vec<&Formula> {
        match &self.kind {
            StageKind::Spin(spin) => spin.multipliers().chain(spin.landing_formulas()).collect(),
            StageKind::Hold(hold) => {
                hold.open.iter().chain(hold.tables().flat_map(|table| table.weights.formulas())).collect()
            }
        }
    }

    /// Whether this is a hold and win stage in which more than plain landings may change which cells are held or open.
    /// It is also true of any hold and win stage that has [`Needs`].
    pub fn recounts(&self) -> bool {
        self.as_hold().is_some_and(|hold| {
            let changes = self.rules().any(|rule| rule.change().is_some());
            hold.open.is_some() || !hold.passing.is_empty() || changes || self.needs != Needs::default()
        })
    }

    /// The formula of the first `add_spins` among the `each_spin` rules.
    pub fn retrigger(&self) -> Option<&Formula> {
        nested(&self.each_spin).find_map(|rule| rule.add_spins())
    }

    /// The `each_spin` rules that play a stage or add spins from so many of one symbol, each with that symbol and that
    /// count. A trigger that needs only one symbol is left out.
    pub fn triggers(&self) -> impl Iterator<Item = (Symbol, u32, &Rule)> {
        let awards = self.each_spin.iter().filter(|rule| rule.play().is_some() || rule.add_spins().is_some());
        awards.filter_map(|rule| {
            let Expr::Compare(comparison, sides) = &rule.when.as_ref()?.expr else { return None };
            let [Expr::Count(symbol @ ..FIRST_SYMBOL_VAR), Expr::Number(count)] = **sides else { return None };
            let needed = match comparison {
                Comparison::AtLeast | Comparison::Equal => count.as_whole()?,
                Comparison::Greater => count.as_whole()?.checked_add(1)?,
                _ => return None,
            };
            Some((symbol, u32::try_from(needed).ok().filter(|&needed| needed > 1)?, rule))
        })
    }

    /// Whether retriggers can make a visit last for any number of spins.
    pub fn has_unlimited_spins(&self) -> bool {
        self.max_spins.is_none() && self.retrigger().is_some()
    }

    /// The variables that this stage's rules draw or take, each with its table.
    pub fn drawn(&self) -> impl Iterator<Item = (usize, TableId)> {
        self.rules().flat_map(Rule::drawn)
    }

    /// The calls by which this stage's rules play other stages.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.rules().filter_map(|rule| rule.play())
    }

    /// Returns the fault of a stage whose tries all fall short of its `min_win`.
    #[cold]
    pub fn never_pays_enough(&self) -> Fault {
        let message = format!("`{}` didn't pay its `min_win` in millions of spins", self.name);
        let help = "lower `min_win`, or top the win up with a `pay` in `finish`";
        Diagnostic::error(self.span, message).help(help).into()
    }

    /// Returns the fault of a visit that goes on for ever. It points at the rule that keeps the visit going.
    #[cold]
    pub fn endless(&self, evidence: &str) -> Fault {
        let span = self.retrigger().map_or(self.span, |adds| adds.span);
        let help = "a spin must add fewer than one spin on average: add fewer, make that rarer, or set `max_spins`";
        Diagnostic::error(span, format!("`{}` may never end: {evidence}", self.name)).help(help).into()
    }
}

/// The parts of a stage that spins reels. A bonus stage is one whose reel set is empty.
#[derive(Clone, Debug)]
pub struct SpinStage {
    /// The table from which each spin draws the index of its reel set.
    pub reels: Table<usize>,
    /// The indices of the win rules that are in force.
    pub wins: Vec<usize>,
    /// The stage's multiplier, which applies to what its win rules pay.
    pub multiplier: Option<Formula>,
    /// A further multiplier of the same wins. It is read on the final board, if the spin paid.
    pub final_multiplier: Option<Formula>,
    /// The test that says whether a cell is on the board. Without it, every cell is.
    pub open: Option<Formula>,
    pub modifiers: Vec<Modifier>,
    pub cascade: Option<Cascade>,
    /// The win rules among `wins` that pay on the board as it landed, before any modifier or rule.
    pub pay_first: Vec<usize>,
    /// Whether what the win rules pay is credited. If it isn't, the rules read `win` and pay what they will of it.
    pub credit_wins: bool,
    pub on_land: Vec<Rule>,
    pub on_win: Vec<Rule>,
    pub on_drop: Vec<Rule>,
    /// The rules for a board on which the cascade has no wins. If they change it, it is paid again.
    pub on_settle: Vec<Rule>,
}

impl SpinStage {
    /// Returns the fault of a spin whose `on_settle` goes on changing the board.
    #[cold]
    pub fn never_settles(&self) -> Fault {
        let message = format!("`on_settle` changed the board more than {} times in one spin", limits::DROPS);
        let help = "it runs again after each change, so its rules must use up whatever sets them off";
        Diagnostic::error(self.on_settle[0].span, message).help(help).into()
    }

    /// The rules that run inside a spin.
    pub fn board_rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.on_land.iter().chain(&self.on_win).chain(&self.on_drop).chain(&self.on_settle)
    }

    /// The formulas that multiply what the win rules pay.
    pub fn multipliers(&self) -> impl Iterator<Item = &Formula> + Clone {
        let of_cascade = self.cascade.iter().flat_map(|cascade| [&cascade.final_multiplier, &cascade.board_multiplier]);
        [&self.multiplier, &self.final_multiplier].into_iter().chain(of_cascade).flatten()
    }

    /// The formulas that decide which reel set lands, and in which cells.
    pub fn landing_formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        self.reels.weights.formulas().iter().chain(&self.open)
    }

    /// The win rules that pay at every drop.
    #[inline]
    pub fn removing(&self) -> &[usize] {
        self.cascade.as_ref().map_or(&[], |cascade| &cascade.remove)
    }

    /// The win rules that pay once, on the final board.
    pub fn paid_once(&self) -> impl Iterator<Item = usize> {
        self.wins.iter().copied().filter(|rule| !self.removing().contains(rule) && !self.pay_first.contains(rule))
    }
}

/// A change that is made to the board after the reels land.
#[derive(Clone, Debug, PartialEq)]
pub enum Modifier {
    /// The symbol fills each reel that shows it.
    Expand(Symbol),
    /// The symbol stays in its cell for the later spins of the visit.
    Stick(Symbol),
    /// All the cells that show `symbol` in a spin turn into one symbol that is drawn from `becomes`.
    Reveal { symbol: Symbol, becomes: Table<Symbol> },
}

/// The terms of a cascade, in which winning cells are removed and the reels refill. Each refill is a drop.
#[derive(Clone, Debug)]
pub struct Cascade {
    pub span: Span,
    /// The win rules that pay on every board, and whose winning cells are removed.
    pub remove: Vec<usize>,
    pub max_drops: u32,
    pub ladder: Ladder,
    /// A multiplier that is read on each board that wins, in place of the ladder's.
    pub board_multiplier: Option<Formula>,
    /// Whether the visit's next spin starts at the rung of the ladder that this one reached.
    pub keep_multiplier: bool,
    /// A multiplier of the whole chain's win. It is read on the final board, if the chain paid.
    pub final_multiplier: Option<Formula>,
}

/// The multipliers of a cascade. Rungs count from 0, and each drop climbs one.
#[derive(Clone, Debug, PartialEq)]
pub enum Ladder {
    Listed(Vec<Ratio>),
    Rising { start: Ratio, step: Ratio, max: Option<Ratio> },
}

impl Ladder {
    pub fn flat() -> Ladder {
        Ladder::Listed(vec![Ratio::ONE])
    }

    /// Returns the rung from which the multiplier stays the same, or `None` if it rises without limit.
    pub fn top(&self) -> Option<u32> {
        match *self {
            Ladder::Listed(ref rungs) => Some(rungs.len() as u32 - 1),
            Ladder::Rising { step, .. } if step.is_zero() => Some(0),
            Ladder::Rising { start, step, max } => max?.sub(start)?.div(step)?.ceil().try_into().ok(),
        }
    }

    /// Returns the multiplier at a rung, or `None` on overflow.
    #[inline]
    pub fn multiplier(&self, rung: u32) -> Option<Ratio> {
        match *self {
            Ladder::Listed(ref rungs) => Some(rungs[(rung as usize).min(rungs.len() - 1)]),
            Ladder::Rising { start, step, max } => {
                let reached = start.add(step.mul(rung.into())?)?;
                Some(max.map_or(reached, |max| reached.min(max)))
            }
        }
    }
}

/// The parts of a hold and win stage.
#[derive(Clone, Debug)]
pub struct HoldStage {
    /// The cells of the caller's board that show these symbols start held.
    pub hold: Vec<Symbol>,
    /// The number at which the respin counter starts, and to which a landing sets it back.
    pub respins: u32,
    /// For each symbol, its table of values. That is the stage's own if it has one, and otherwise the model's.
    pub values: Vec<Option<TableId>>,
    /// What may land on a respin, by the number of cells that are held.
    pub lands: Steps<Landing>,
    pub lands_span: Span,
    /// The symbols that land for one respin, and aren't held.
    pub passing: Vec<Symbol>,
    /// The test that says whether a cell is in play. Without it, every cell is.
    pub open: Option<Formula>,
}

impl HoldStage {
    /// Every table from which a cell may draw on a respin.
    pub fn tables(&self) -> impl Iterator<Item = &Table<Option<Symbol>>> {
        self.lands.0.iter().flat_map(|(_, landing)| &landing.tables)
    }

    #[inline]
    pub fn landing(&self, held: u32) -> Result<&Landing, Fault> {
        self.lands.at(held).ok_or_else(|| {
            let message = format!("a respin can start with {held} cells held, and `by_held` has no entry for so few");
            Diagnostic::error(self.lands_span, message).help("start the table at 0").into()
        })
    }
}

/// What may land in each cell on a respin. An entry of `None` is a blank.
#[derive(Clone, Debug)]
pub struct Landing {
    /// The tables from which cells draw. Equal tables are held once.
    pub tables: Vec<Table<Option<Symbol>>>,
    /// The index into `tables` of each cell, by reel and row.
    pub of_cell: [[u8; limits::ROWS]; limits::REELS],
}
