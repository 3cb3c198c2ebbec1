//! A compiled slot. Names have become indices, and reels and rows count from 0.

mod cells;
mod custom;
mod operations;
mod reels;
mod rule;
mod stage;
mod uses;
mod wins;

pub use cells::*;
pub use custom::*;
pub use operations::*;
pub use reels::*;
pub use rule::*;
pub use stage::*;
pub use uses::*;
pub use wins::*;

use crate::{Expr, Formula, LabelId, Ratio, Reading, Rounding, Span, StageId, Symbol, Table, TableId, TickRounding};
use std::borrow::Cow;

/// A slot game. A round starts in one of its modes, and is made of visits to its stages.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The number of credits in a bet.
    pub bet: Ratio,
    /// The cap on the win of a round, in bets.
    pub max_win: Option<Ratio>,
    /// How the win of a round is rounded once the round is over. Stages and labels are paid their own amounts.
    pub round_win: Option<Rounding>,
    /// The number of ticks in a bet. The engines count money in ticks, which are chosen so that amounts are whole
    /// wherever that can be proven.
    pub ticks: i64,
    /// Whether every amount is proven to be a whole number of ticks. If not, a simulation tallies each round to the
    /// nearest tick.
    pub amounts_are_whole: bool,
    /// The grid of every stage that has none of its own.
    pub grid: Grid,
    pub symbols: Vec<String>,
    pub symbol_spans: Vec<Span>,
    /// Every table of values. Equal ones are held once.
    pub tables: Vec<Table<Value>>,
    /// For each symbol, the table from which its cells draw their value, if they have one.
    pub values: Vec<Option<TableId>>,
    pub reel_sets: Vec<ReelSet>,
    pub win_rules: Vec<WinRule>,
    pub stages: Vec<Stage>,
    /// The names under which pays get rows of their own in the PAR sheet.
    pub labels: Vec<String>,
    pub modes: Vec<Mode>,
    /// The tables whose values are symbols.
    pub symbol_tables: Vec<TableId>,
    /// The variables that are kept between rounds, each with its value at a reset.
    pub state: Vec<(String, Ratio)>,
    pub jackpots: Vec<Jackpot>,
    /// The names of the strategies by which a player may make choices.
    pub strategies: Vec<String>,
    /// The index of the strategy that is in force.
    pub strategy: usize,
}

/// A progressive jackpot. Amounts are in bets.
#[derive(Clone, Debug)]
pub struct Jackpot {
    /// The stage that a rule plays to award the pot.
    pub stage: StageId,
    pub label: LabelId,
    /// The size of the pot at the start, and after it is won.
    pub seed: Ratio,
    /// The share of a round's cost that goes into the pot when the round is over.
    pub contribution: Ratio,
    /// Whether the pot is paid on top of the cap, and doesn't count towards it.
    pub outside_cap: bool,
}

impl Jackpot {
    pub fn grows(&self) -> bool {
        !self.contribution.is_zero()
    }
}

/// What a cell or a variable holds. A label gives a table's entry its own row in the PAR sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value {
    pub amount: Ratio,
    pub label: Option<LabelId>,
    /// How many symbols more than one a cell counts as.
    pub added_size: u16,
    /// A number from 1 that the cells of one giant share. It is 0 in any other cell.
    pub giant: u8,
}

impl Value {
    /// The number of symbols that a cell counts as.
    #[inline]
    pub fn size(&self) -> u32 {
        1 + u32::from(self.added_size)
    }

    /// Returns a bit that stands for the cell's giant, or 0 if it is in none.
    #[inline]
    pub fn giant_bit(&self) -> u64 {
        if self.giant == 0 { 0 } else { 1 << (self.giant - 1) }
    }
}

impl From<Ratio> for Value {
    #[inline]
    fn from(amount: Ratio) -> Value {
        Value { amount, ..Value::default() }
    }
}

/// A bet that a player can make, such as the base game, an ante bet or a feature buy.
#[derive(Clone, Debug)]
pub struct Mode {
    pub name: String,
    pub span: Span,
    /// The price of a round, in bets.
    pub cost: Ratio,
    pub entries: Table<Entry>,
    /// Whether every round starts from a reset, so that rounds are independent. No mode that a model declares does so;
    /// see [`Mode::at_reset`].
    pub fresh: bool,
}

impl Mode {
    /// Returns a copy of this mode in which every round starts from a reset.
    pub fn at_reset(&self) -> Mode {
        Mode { fresh: true, ..self.clone() }
    }

    /// Returns a copy of this mode in which every round starts from a reset, but with this state.
    pub fn in_state(&self, state: &[Ratio]) -> Mode {
        let mut mode = self.at_reset();
        mode.entries.entries.iter_mut().for_each(|entry| entry.with.extend(state.iter().copied().enumerate()));
        mode
    }
}

/// One way in which a mode's round starts.
#[derive(Clone, Debug)]
pub struct Entry {
    pub stage: StageId,
    /// The spins of the first visit, if they differ from the stage's own.
    pub spins: Option<u32>,
    /// Starting values that replace those of the stage's variables.
    pub with: Vec<(usize, Ratio)>,
    /// A condition on the final board of the first spin. That spin is drawn from those that meet it.
    pub given: Option<Formula>,
}

impl Slot {
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.iter().position(|known| known == name).map(|index| index as Symbol)
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.symbols[usize::from(symbol)]
    }

    /// Returns the slot with this stage's grid as its own, for code that prepares a single stage.
    pub fn on_grid_of(&self, stage: StageId) -> Cow<'_, Slot> {
        match &self.stages[stage].grid {
            grid if *grid == self.grid => Cow::Borrowed(self),
            grid => Cow::Owned(Slot { grid: grid.clone(), ..self.clone() }),
        }
    }

    /// Whether a formula names the symbol.
    pub fn is_read(&self, symbol: Symbol) -> bool {
        use Expr::{Count, CountOnReel, Shows, Total};
        let names = |part: &Expr| matches!(*part, Count(read) | CountOnReel(read, _) | Shows(read, _) | Total(read) | Expr::Reading(Reading::Landed(read)) if read == symbol);
        let given = self.modes.iter().flat_map(|mode| &mode.entries.entries).filter_map(|entry| entry.given.as_ref());
        self.stages.iter().flat_map(Stage::formulas).chain(given).any(|formula| formula.expr.parts().any(names))
    }

    /// Whether a modifier of some stage expands, sticks or reveals the symbol.
    pub fn is_modified(&self, symbol: Symbol) -> bool {
        use Modifier::{Expand, Reveal, Stick};
        let mut modifiers = self.stages.iter().filter_map(Stage::as_spin).flat_map(|spin| &spin.modifiers);
        modifiers
            .any(|modifier| matches!(*modifier, Expand(own) | Stick(own) | Reveal { symbol: own, .. } if own == symbol))
    }

    /// Whether a user's own code plays the rounds.
    pub fn is_custom(&self) -> bool {
        self.stages[0].custom.is_some()
    }

    /// Whether the stage has no reels, and is only its rules.
    #[inline]
    pub fn is_bonus(&self, stage: &SpinStage) -> bool {
        self.reel_sets[stage.reels.entries[0]].reels.is_empty()
    }

    #[inline]
    pub fn to_ticks(&self, bets: Ratio) -> Option<Ratio> {
        bets.mul(Ratio::whole(self.ticks))
    }

    pub fn to_bets(&self, ticks: Ratio) -> Option<Ratio> {
        ticks.div(Ratio::whole(self.ticks))
    }

    /// Returns how a win in ticks is rounded, if it is.
    pub fn win_rounding(&self) -> Option<TickRounding> {
        let unit = self.to_ticks(self.round_win?.unit())?.as_whole()? as u64;
        Some(TickRounding { unit, to_nearest: matches!(self.round_win, Some(Rounding::Nearest(_))) })
    }

    /// Returns what a round that has won so many ticks is paid.
    #[inline]
    pub fn paid(&self, ticks: Ratio) -> Ratio {
        self.win_rounding().map_or(ticks, |rounding| Ratio::whole(rounding.of(ticks) as i64))
    }

    /// The cap in ticks, which the compiler has made sure fits.
    pub fn cap(&self) -> Option<Ratio> {
        self.max_win.and_then(|bets| self.to_ticks(bets))
    }

    /// Returns the stages in `first` and all that their rules lead to, whether or not the rules' conditions can hold.
    pub fn stages_from(&self, first: impl IntoIterator<Item = StageId>) -> Vec<StageId> {
        let mut reached = vec![false; self.stages.len()];
        let mut waiting: Vec<StageId> = first.into_iter().collect();
        while let Some(stage) = waiting.pop() {
            if !std::mem::replace(&mut reached[stage], true) {
                waiting.extend(self.stages[stage].calls().map(|call| call.stage));
            }
        }
        (0..reached.len()).filter(|&stage| reached[stage]).collect()
    }

    /// Returns the stages that a round of this mode may reach.
    pub fn stages_of(&self, mode: &Mode) -> Vec<StageId> {
        self.stages_from(mode.entries.possible().map(|(entry, _)| entry.stage))
    }

    /// Returns the rows of a win rule's combination table, with their pays. Each symbol's rows start with its highest
    /// count, and the combos come last. Rows that pay 0 are left out.
    pub fn combinations(&self, rule: usize) -> impl Iterator<Item = (Combination, Ratio)> {
        let of_symbols = self.win_rules[rule].pays.iter().flat_map(|(symbol, steps)| {
            steps.0.iter().rev().map(|&(count, pay)| (Winner::Symbol(*symbol), count, pay))
        });
        let combos = self.win_rules[rule].combos().iter().enumerate();
        let of_combos = combos.map(|(index, combo)| (Winner::Combo(index), combo.orders[0].len() as u32, combo.pay));
        let paying = of_symbols.chain(of_combos).filter(|(.., pay)| !pay.is_zero());
        paying.map(move |(winner, count, pay)| (Combination { rule, winner, count }, pay))
    }

    /// Returns the name of the row's symbol, or the text of its combo, such as `[B1|B2] B3 any`.
    pub fn combination_name(&self, combination: Combination) -> String {
        let position = |symbols: &Option<Vec<Symbol>>| match symbols.as_deref() {
            None => "any".to_owned(),
            Some(&[symbol]) => self.name(symbol).to_owned(),
            Some(symbols) => format!("[{}]", symbols.iter().map(|&s| self.name(s)).collect::<Vec<_>>().join("|")),
        };
        match combination.winner {
            Winner::Symbol(symbol) => self.name(symbol).to_owned(),
            Winner::Combo(index) => {
                let combo = &self.win_rules[combination.rule].combos()[index];
                let order = if combo.orders.len() > 1 { ", in any order" } else { "" };
                combo.orders[0].iter().map(position).collect::<Vec<_>>().join(" ") + order
            }
        }
    }

    /// The tables from which a cell of `symbol` may have its value.
    pub fn tables_of(&self, symbol: Symbol) -> impl Iterator<Item = TableId> {
        let of_stages = self.stages.iter().filter_map(Stage::as_hold).map(|hold| &hold.values);
        of_stages.chain([&self.values]).filter_map(move |values| values[usize::from(symbol)])
    }

    /// The labels under which a rule of `stage` may pay: its own, and those of the table entries that its pay reads.
    pub fn labels_of_rule(&self, stage: &Stage, rule: &Rule) -> Vec<LabelId> {
        let Some(pay) = rule.pay() else { return Vec::new() };
        let of_vars = stage.drawn().filter(|(var, _)| pay.vars.contains(var)).map(|(_, table)| table);
        // A cell may have changed its symbol, and kept its value.
        let any_cell = pay.reads_cell || !pay.totals.is_empty() && self.changes_cells();
        let symbols = (0..self.symbols.len() as Symbol).filter(|symbol| any_cell || pay.totals.contains(symbol));
        let tables = symbols.flat_map(|symbol| self.tables_of(symbol)).chain(of_vars);
        let of_entries = tables.flat_map(|table| self.tables[table].possible()).filter_map(|(value, _)| value.label);
        pay.label.into_iter().chain(of_entries).collect()
    }

    /// Whether some win rule takes a cell's value as a multiplier.
    pub fn values_multiply(&self) -> bool {
        self.win_rules.iter().any(|rule| rule.value_wilds().next().is_some())
    }

    /// Whether some rule makes a cell count as several symbols.
    pub fn has_sizes(&self) -> bool {
        self.stages.iter().flat_map(Stage::rules).filter_map(Rule::change).any(|change| change.size.is_some())
    }

    /// Whether a round of this mode may stake more than its cost.
    pub fn has_stakes(&self, mode: &Mode) -> bool {
        self.uses_of_mode(mode).does(Operation::Stake)
    }

    pub fn changes_cells(&self) -> bool {
        self.stages.iter().flat_map(Stage::rules).any(|rule| rule.change().is_some())
    }

    /// Returns the labels under which a round of this mode may pay, in rising order.
    pub fn labels_of(&self, mode: &Mode) -> Vec<LabelId> {
        if self.is_custom() {
            return (0..self.labels.len() as LabelId).collect();
        }
        let stages = self.stages_of(mode).into_iter().map(|stage| &self.stages[stage]);
        let mut labels: Vec<LabelId> =
            stages.flat_map(|stage| stage.rules().flat_map(|rule| self.labels_of_rule(stage, rule))).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}
