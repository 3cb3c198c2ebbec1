//! The records of what formulas, rules and stages read, which the analysis fills in.

use parsheet_model::{Expr, Over, Reading, Symbol};
use parsheet_play::Cells;
use std::collections::BTreeSet;

pub(crate) type ProbeId = u32;

/// A count of the cells in an area that show one of some symbols. Formulas read symbols only through probes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Probe {
    /// The symbols to count. With `BLANK` among them, the probe counts the cells that exist.
    pub symbols: BTreeSet<Symbol>,
    pub cells: Cells,
    /// Whether the probe looks at the board as it landed.
    pub landed: bool,
}

/// What a formula counts: a symbol, its reel and row unless all are meant, and whether that is as the board landed.
pub(crate) type CountKey = (Symbol, Option<usize>, Option<usize>, bool);

impl Probe {
    pub fn counts(&self, reel: usize, row: usize, symbol: Symbol) -> bool {
        self.cells.contains(reel, row) && self.symbols.contains(&symbol)
    }
}

/// A sum over the wins of the win rule with this index.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum WinMeasure {
    Hits(usize),
    Paid(usize),
    /// It is the sum of a term that reads each win.
    Sum(usize, Expr),
}

impl WinMeasure {
    pub fn of(part: &Expr) -> Option<WinMeasure> {
        match *part {
            Expr::Reading(Reading::Hits(rule)) => Some(WinMeasure::Hits(rule)),
            Expr::Reading(Reading::Paid(rule)) => Some(WinMeasure::Paid(rule)),
            Expr::Sum(Over::Wins(rule), ref term) => Some(WinMeasure::Sum(rule, Expr::clone(term))),
            _ => None,
        }
    }

    pub fn rule(&self) -> usize {
        let (WinMeasure::Hits(rule) | WinMeasure::Paid(rule) | WinMeasure::Sum(rule, _)) = self;
        *rule
    }
}

/// The parts of a board and its spin that some formulas read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BoardInputs {
    pub probes: BTreeSet<ProbeId>,
    /// The symbols whose total value is read.
    pub totals: BTreeSet<Symbol>,
    /// The measures of the wins that are read, by their index.
    pub of_wins: BTreeSet<usize>,
    pub win: bool,
    pub drops: bool,
    /// Whether single cells may be needed, as they are by a `for` or by a hold-and-win stage.
    pub cells: bool,
}

impl BoardInputs {
    pub fn extend(&mut self, other: &BoardInputs) {
        self.probes.extend(&other.probes);
        self.totals.extend(&other.totals);
        self.of_wins.extend(&other.of_wins);
        self.cells |= other.cells;
        self.win |= other.win;
        self.drops |= other.drops;
    }
}

/// The parts of the board and the variables that may still be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Live {
    pub board: BoardInputs,
    pub vars: BTreeSet<usize>,
}

impl Live {
    pub fn of_all<T>(vars: &[T]) -> Live {
        Live { board: BoardInputs::default(), vars: (0..vars.len()).collect() }
    }

    pub(super) fn extend(&mut self, other: &Live) {
        self.board.extend(&other.board);
        self.vars.extend(&other.vars);
    }
}

/// What one rule reads, and what is live around it.
#[derive(Clone, Default)]
pub(crate) struct RuleInputs {
    /// The totals to be drawn before the condition is tested.
    pub when_totals: Vec<Symbol>,
    /// The totals to be drawn before the actions run.
    pub action_totals: Vec<Symbol>,
    /// What the stage that the rule plays reads of this board.
    pub call: BoardInputs,
    /// What is live after the rule.
    pub after: Live,
    /// All that is live anywhere in the rule, if it is compound.
    pub inside: Live,
    /// The inputs of the lists that are nested in a compound rule.
    pub lists: Vec<ListInputs>,
}

/// What is live before a list of rules, with the inputs of each rule.
#[derive(Clone, Default)]
pub(crate) struct ListInputs {
    pub before: Live,
    pub rules: Vec<RuleInputs>,
}

impl ListInputs {
    /// Keeps `live` live through every rule, nested ones included, so that none of it is forgotten.
    pub fn keep_live(&mut self, live: &Live) {
        for rule in &mut self.rules {
            rule.after.extend(live);
            rule.inside.extend(live);
            rule.lists.iter_mut().for_each(|list| list.keep_live(live));
        }
    }
}

/// What a stage reads, in each of its lists of rules and as a whole.
#[derive(Clone, Default)]
pub(crate) struct StageInputs {
    pub start: ListInputs,
    pub before_spin: ListInputs,
    pub each_spin: ListInputs,
    pub finish: ListInputs,
    /// The variables that matter when a spin starts.
    pub spin_vars: BTreeSet<usize>,
    /// What the multipliers and the `each_spin` and `finish` rules read of a spin's final board.
    pub spin: BoardInputs,
    pub final_multiplier_totals: Vec<Symbol>,
    /// From this spin on, no rule can tell the spins apart by their number.
    pub last_distinct_spin: u32,
    pub hold: HoldInputs,
    /// The variables that the rules and formulas inside a spin need, and whether those read `spin`.
    pub on_land: (BTreeSet<usize>, bool),
    /// Whether this stage, or a stage that it plays, reads or changes the model's state.
    pub uses_state: bool,
}

/// What a hold-and-win stage must know of its board.
#[derive(Clone, Default)]
pub(crate) struct HoldInputs {
    pub zones: Vec<Zone>,
    /// Each probe of the held board, with the one that gives its starting count on the caller's.
    pub from_caller: Vec<(ProbeId, ProbeId)>,
    /// The held symbols whose total value is read.
    pub totals: BTreeSet<Symbol>,
}

/// Cells that neither the landing odds nor any probe can tell apart.
#[derive(Clone)]
pub(crate) struct Zone {
    pub cells: Cells,
    /// The probe that counts the zone's held cells.
    pub held: ProbeId,
    /// The probe that counts the zone's cells that exist. It is needed only where heights vary.
    pub size: Option<ProbeId>,
}
