//! A compiled slot. Names have become indices, and reels and rows count from 0.

mod reels;
mod stage;
mod wins;

pub use reels::*;
pub use stage::*;
pub use wins::*;

use crate::{Formula, Ratio, Span, Table};

pub type Symbol = u8;
pub type LabelId = u16;
pub type StageId = usize;
/// An index into [`Slot::tables`].
pub type TableId = usize;

#[derive(Clone, Debug)]
pub struct Slot {
    /// Credits in a bet.
    pub bet: Ratio,
    /// In bets.
    pub max_win: Option<Ratio>,
    /// Ticks in a bet. The engines count money in ticks, chosen so that amounts are whole wherever that can be proven.
    pub ticks: i64,
    pub grid: Grid,
    pub symbols: Vec<String>,
    /// Every table of values. Equal ones are held once.
    pub tables: Vec<Table<Value>>,
    /// By symbol.
    pub values: Vec<Option<TableId>>,
    pub reel_sets: Vec<ReelSet>,
    pub win_rules: Vec<WinRule>,
    pub stages: Vec<Stage>,
    pub labels: Vec<String>,
    pub modes: Vec<Mode>,
}

/// What a cell or a variable holds. A label gives a table's entry its own row in the PAR sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value {
    pub amount: Ratio,
    pub label: Option<LabelId>,
}

impl From<Ratio> for Value {
    #[inline]
    fn from(amount: Ratio) -> Value {
        Value { amount, label: None }
    }
}

#[derive(Clone, Debug)]
pub struct Mode {
    pub name: String,
    pub span: Span,
    /// In bets.
    pub cost: Ratio,
    pub entries: Table<Entry>,
}

/// One way in which a mode's round starts.
#[derive(Clone, Debug)]
pub struct Entry {
    pub stage: StageId,
    pub spins: Option<u32>,
    /// Starting values that replace those of the stage's variables.
    pub with: Vec<(usize, Ratio)>,
    pub given: Option<Formula>,
}

impl Slot {
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.iter().position(|known| known == name).map(|index| index as Symbol)
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.symbols[usize::from(symbol)]
    }

    #[inline]
    pub fn to_ticks(&self, bets: Ratio) -> Option<Ratio> {
        bets.mul(Ratio::whole(self.ticks))
    }

    pub fn to_bets(&self, ticks: Ratio) -> Option<Ratio> {
        ticks.div(Ratio::whole(self.ticks))
    }

    /// The cap in ticks, which the compiler has made sure fits.
    pub fn cap(&self) -> Option<Ratio> {
        self.max_win.and_then(|bets| self.to_ticks(bets))
    }

    /// The stages that the rules lead to from `first`, those included, whether or not their conditions can hold.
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

    pub fn stages_of(&self, mode: &Mode) -> Vec<StageId> {
        self.stages_from(mode.entries.possible().map(|(entry, _)| entry.stage))
    }

    /// The rows of a win rule's combination table, with their pays: by symbol from the longest, then the combos.
    pub fn combinations(&self, rule: usize) -> impl Iterator<Item = (Combination, Ratio)> {
        let of_symbols = self.win_rules[rule].pays.iter().flat_map(|(symbol, steps)| {
            steps.0.iter().rev().map(|&(count, pay)| (Winner::Symbol(*symbol), count, pay))
        });
        let combos = self.win_rules[rule].combos().iter().enumerate();
        let of_combos = combos.map(|(index, combo)| (Winner::Combo(index), combo.positions.len() as u32, combo.pay));
        let paying = of_symbols.chain(of_combos).filter(|(.., pay)| !pay.is_zero());
        paying.map(move |(winner, count, pay)| (Combination { rule, winner, count }, pay))
    }

    /// A symbol's name, or a combo as in `[B1|B2] B3 any`.
    pub fn combination_name(&self, combination: Combination) -> String {
        let position = |symbols: &Option<Vec<Symbol>>| match symbols.as_deref() {
            None => "any".to_owned(),
            Some(&[symbol]) => self.name(symbol).to_owned(),
            Some(symbols) => format!("[{}]", symbols.iter().map(|&s| self.name(s)).collect::<Vec<_>>().join("|")),
        };
        match combination.winner {
            Winner::Symbol(symbol) => self.name(symbol).to_owned(),
            Winner::Combo(index) => {
                let positions = &self.win_rules[combination.rule].combos()[index].positions;
                positions.iter().map(position).collect::<Vec<_>>().join(" ")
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
        let Some(pay) = &rule.pay else { return Vec::new() };
        let draws = stage.rules().flat_map(|rule| &rule.draw);
        let of_vars = draws.filter(|(var, _)| pay.vars.contains(var)).map(|&(_, table)| table);
        let tables = pay.totals.iter().flat_map(|&symbol| self.tables_of(symbol)).chain(of_vars);
        let of_entries = tables.flat_map(|table| self.tables[table].possible()).filter_map(|(value, _)| value.label);
        pay.label.into_iter().chain(of_entries).collect()
    }

    pub fn labels_of(&self, mode: &Mode) -> Vec<LabelId> {
        let stages = self.stages_of(mode).into_iter().map(|stage| &self.stages[stage]);
        let mut labels: Vec<LabelId> =
            stages.flat_map(|stage| stage.rules().flat_map(|rule| self.labels_of_rule(stage, rule))).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}
