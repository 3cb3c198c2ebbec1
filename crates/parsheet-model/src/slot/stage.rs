//! Stages and their rules.

use super::{LabelId, StageId, Symbol, TableId};
use crate::{Diagnostic, Fault, Formula, Ratio, Span, Steps, Table, limits};

#[derive(Clone, Debug)]
pub struct Stage {
    pub name: String,
    pub span: Span,
    pub kind: StageKind,
    pub var_names: Vec<String>,
    /// Their starting values.
    pub vars: Vec<Ratio>,
    /// In a visit, where the caller gives none.
    pub spins: u32,
    pub max_spins: Option<u32>,
    pub start: Vec<Rule>,
    pub each_spin: Vec<Rule>,
    pub finish: Vec<Rule>,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "stages are few, and a box would cost the spin loop a load")]
pub enum StageKind {
    Spin(SpinStage),
    Hold(HoldStage),
}

impl Stage {
    pub fn as_spin(&self) -> Option<&SpinStage> {
        if let StageKind::Spin(spin) = &self.kind { Some(spin) } else { None }
    }

    pub fn as_hold(&self) -> Option<&HoldStage> {
        if let StageKind::Hold(hold) = &self.kind { Some(hold) } else { None }
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.start.iter().chain(&self.each_spin).chain(&self.finish)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.rules().filter_map(|rule| rule.play.as_ref())
    }

    /// The fault of a visit that goes on for ever, pointing at the rule that keeps it going.
    #[cold]
    pub fn endless(&self, evidence: &str) -> Fault {
        let span = self.each_spin.iter().find_map(|rule| rule.add_spins.as_ref()).map_or(self.span, |adds| adds.span);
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
}

impl SpinStage {
    /// The win rules that pay at every drop.
    pub fn removing(&self) -> &[usize] {
        self.cascade.as_ref().map_or(&[], |cascade| &cascade.remove)
    }

    /// The win rules that pay once, on the final board.
    pub fn paid_once(&self) -> impl Iterator<Item = usize> {
        self.wins.iter().copied().filter(|rule| !self.removing().contains(rule))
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

/// The fields are in the order in which the actions run.
#[derive(Clone, Debug)]
pub struct Rule {
    pub span: Span,
    pub when: Option<Formula>,
    pub draw: Vec<(usize, TableId)>,
    pub set: Vec<(usize, Formula)>,
    pub pay: Option<Pay>,
    pub add_spins: Option<Formula>,
    pub play: Option<Call>,
    pub end: bool,
}

impl Rule {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let of_call =
            self.play.iter().flat_map(|call| call.spins.iter().chain(call.with.iter().map(|(_, value)| value)));
        let of_set = self.set.iter().map(|(_, value)| value);
        self.when
            .iter()
            .chain(of_set)
            .chain(self.pay.iter().map(|pay| &pay.amount))
            .chain(&self.add_spins)
            .chain(of_call)
    }
}

#[derive(Clone, Debug)]
pub struct Pay {
    pub amount: Formula,
    pub label: Option<LabelId>,
    /// The symbols whose `total` it reads, and the variables that it reads, each once.
    ///
    /// A labelled value among those gets as its share what the pay would lose without it.
    pub totals: Vec<Symbol>,
    pub vars: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub span: Span,
    pub stage: StageId,
    pub spins: Option<Formula>,
    pub with: Vec<(usize, Formula)>,
}
