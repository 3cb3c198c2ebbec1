//! Stages.

use super::{Call, Custom, Grid, Rule, Symbol, TableId, nested};
use crate::{Diagnostic, Fault, Formula, Ratio, Span, Steps, Table, limits};

#[derive(Clone, Debug)]
pub struct Stage {
    pub name: String,
    pub span: Span,
    pub kind: StageKind,
    pub grid: Grid,
    /// The model's `state` comes first in every stage.
    pub var_names: Vec<String>,
    /// Their starting values, and then those of the unnamed ones that decks need.
    pub vars: Vec<Ratio>,
    /// The variables that hold a symbol. Where a symbol is expected, they stand as `FIRST_HELD` and up.
    pub symbol_vars: Vec<usize>,
    /// In a visit, where the caller gives none.
    pub spins: u32,
    pub max_spins: Option<u32>,
    pub start: Vec<Rule>,
    pub before_spin: Vec<Rule>,
    pub each_spin: Vec<Rule>,
    pub finish: Vec<Rule>,
    pub needs: Needs,
    /// The jackpot that this stage stands for. Its one rule pays the pot.
    pub jackpot: Option<usize>,
    /// Run in place of `start`.
    pub custom: Option<Custom>,
}

/// What a stage's formulas read, and its rules do, that a plain spin needn't provide for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub hits: bool,
    pub paid: bool,
    pub landed: bool,
    /// `new` or `winning`.
    pub history: bool,
    pub marks: bool,
    pub keeps: bool,
    /// A `start` rule changes the caller's board, so it needs a copy.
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

    /// All of them, those inside others too.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        let on_board = self.as_spin().into_iter().flat_map(SpinStage::board_rules);
        nested(self.start.iter().chain(&self.before_spin).chain(on_board).chain(&self.each_spin).chain(&self.finish))
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let own = match &self.kind {
            StageKind::Spin(spin) => {
                [spin.multiplier.as_ref(), spin.cascade.as_ref().and_then(|cascade| cascade.final_multiplier.as_ref())]
            }
            StageKind::Hold(hold) => [hold.open.as_ref(), None],
        };
        self.rules().flat_map(Rule::formulas).chain(own.into_iter().flatten())
    }

    /// For hold and win: whether more than plain landings can change which cells are held or open.
    pub fn recounts(&self) -> bool {
        self.as_hold().is_some_and(|hold| {
            let changes = self.rules().any(|rule| rule.change.is_some());
            hold.open.is_some() || !hold.passing.is_empty() || changes || self.needs != Needs::default()
        })
    }

    /// The first count of spins that a spin can add.
    pub fn retrigger(&self) -> Option<&Formula> {
        nested(&self.each_spin).find_map(|rule| rule.add_spins.as_ref())
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.rules().filter_map(|rule| rule.play.as_ref())
    }

    /// The fault of a visit that goes on for ever, pointing at the rule that keeps it going.
    #[cold]
    pub fn endless(&self, evidence: &str) -> Fault {
        let span = self.retrigger().map_or(self.span, |adds| adds.span);
        let help = "a spin must add fewer than one spin on average: add fewer, make that rarer, or set `max_spins`";
        Diagnostic::error(span, format!("`{}` may never end: {evidence}", self.name)).help(help).into()
    }
}

#[derive(Clone, Debug)]
pub struct SpinStage {
    /// Indices of reel sets.
    pub reels: Table<usize>,
    /// Indices of the win rules in force.
    pub wins: Vec<usize>,
    pub multiplier: Option<Formula>,
    pub modifiers: Vec<Modifier>,
    pub cascade: Option<Cascade>,
    /// Those of `wins` that pay on the board as it landed.
    pub pay_first: Vec<usize>,
    /// If not, the rules read `win` and pay what they will of it.
    pub credit_wins: bool,
    pub on_land: Vec<Rule>,
    pub on_win: Vec<Rule>,
    pub on_drop: Vec<Rule>,
}

impl SpinStage {
    /// The rules that run inside a spin.
    pub fn board_rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.on_land.iter().chain(&self.on_win).chain(&self.on_drop)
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

#[derive(Clone, Debug, PartialEq)]
pub enum Modifier {
    Expand(Symbol),
    Stick(Symbol),
    Reveal { symbol: Symbol, becomes: Table<Symbol> },
}

#[derive(Clone, Debug)]
pub struct Cascade {
    pub span: Span,
    pub remove: Vec<usize>,
    pub max_drops: u32,
    pub ladder: Ladder,
    pub keep_multiplier: bool,
    pub final_multiplier: Option<Formula>,
}

/// The multipliers of a cascade, by rung from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Ladder {
    Listed(Vec<Ratio>),
    Rising { start: Ratio, step: Ratio, max: Option<Ratio> },
}

impl Ladder {
    pub fn flat() -> Ladder {
        Ladder::Listed(vec![Ratio::ONE])
    }

    /// The rung that holds from there on; `None` if it rises without limit.
    pub fn top(&self) -> Option<u32> {
        match *self {
            Ladder::Listed(ref rungs) => Some(rungs.len() as u32 - 1),
            Ladder::Rising { step, .. } if step.is_zero() => Some(0),
            Ladder::Rising { start, step, max } => max?.sub(start)?.div(step)?.ceil().try_into().ok(),
        }
    }

    /// `None` on overflow.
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

#[derive(Clone, Debug)]
pub struct HoldStage {
    pub hold: Vec<Symbol>,
    pub respins: u32,
    /// By symbol: the stage's own table, else the model's.
    pub values: Vec<Option<TableId>>,
    /// By the number of cells held.
    pub lands: Steps<Landing>,
    pub lands_span: Span,
    /// These land for one respin, and aren't held.
    pub passing: Vec<Symbol>,
    /// The cells in play; all by default.
    pub open: Option<Formula>,
}

impl HoldStage {
    #[inline]
    pub fn landing(&self, held: u32) -> Result<&Landing, Fault> {
        self.lands.at(held).ok_or_else(|| {
            let message = format!("a respin can start with {held} cells held, and `by_held` has no entry for so few");
            Diagnostic::error(self.lands_span, message).help("start the table at 0").into()
        })
    }
}

/// What may land in each cell on a respin. `None` is a blank.
#[derive(Clone, Debug)]
pub struct Landing {
    /// Equal ones are held once.
    pub tables: Vec<Table<Option<Symbol>>>,
    /// By reel and row: an index into `tables`.
    pub of_cell: [[u8; limits::ROWS]; limits::REELS],
}
