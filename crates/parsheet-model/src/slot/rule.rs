//! Rules: a condition, how often they run, and their actions.

use super::{LabelId, Slot, StageId, Symbol, TableId, Value};
use crate::{Diagnostic, Fault, Formula, Ratio, Scope, Span, Table, Weights};

/// The fields are in the order in which they take effect.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub span: Span,
    pub when: Option<Formula>,
    pub chance: Option<RuleChance>,
    pub repeat: Option<Formula>,
    /// `for`: the actions run once on each of these cells.
    pub cells: Option<Selection>,
    pub draw: Vec<(usize, TableId)>,
    pub take: Vec<Take>,
    pub set: Vec<(usize, Formula)>,
    pub change: Option<Change>,
    pub pay: Option<Pay>,
    pub add_spins: Option<Formula>,
    pub respins: Option<Formula>,
    pub play: Option<Call>,
    pub choice: Option<Choice>,
    /// `do`.
    pub inner: Vec<Rule>,
    pub end: bool,
}

/// These rules and all those inside them, in the order of the file.
pub fn nested<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> std::vec::IntoIter<&'a Rule> {
    let mut all = Vec::new();
    for rule in rules {
        all.push(rule);
        rule.lists().for_each(|list| all.extend(nested(list)));
    }
    all.into_iter()
}

impl Rule {
    /// The lists of rules directly inside it: each option's, then `do`.
    pub fn lists(&self) -> impl Iterator<Item = &[Rule]> {
        let options = self.choice.iter().flat_map(|choice| &choice.options).map(|option| &option.rules[..]);
        options.chain([&self.inner[..]])
    }

    /// Its own, with `when` first.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let of_cells = self.cells.iter().flat_map(|cells| [&cells.test, &cells.pick, &cells.order, &cells.limit]);
        let of_change = self.change.iter().flat_map(|change| {
            let symbol = if let Some(Becomes::Symbol(symbol)) = &change.becomes { Some(symbol) } else { None };
            [&change.value, &change.mark, &change.to_reel, &change.to_row].into_iter().flatten().chain(symbol)
        });
        let of_call =
            self.play.iter().flat_map(|call| call.spins.iter().chain(call.with.iter().map(|(_, value)| value)));
        let of_choice = self.choice.iter().flat_map(|choice| &choice.policy).filter_map(|(_, test)| test.as_ref());
        (self.when.iter().chain(self.chance.iter().map(|luck| &luck.formula)).chain(&self.repeat))
            .chain(of_cells.flatten())
            .chain(self.set.iter().map(|(_, value)| value))
            .chain(of_change)
            .chain(self.pay.iter().map(|pay| &pay.amount))
            .chain(self.add_spins.iter().chain(&self.respins))
            .chain(of_call)
            .chain(of_choice)
    }

    /// The variables that it assigns itself.
    pub fn assigned(&self) -> impl Iterator<Item = usize> {
        let drawn = self.draw.iter().map(|&(var, _)| var).chain(self.take.iter().map(|take| take.var));
        drawn.chain(self.set.iter().map(|&(var, _)| var))
    }
}

/// A rule's `chance`.
#[derive(Clone, Debug)]
pub struct RuleChance {
    pub formula: Formula,
    /// Where it is a constant: that the rule runs, and that it doesn't.
    pub weights: Option<Weights>,
}

/// The cells of a `for`. They are chosen before any action runs.
#[derive(Clone, Debug)]
pub struct Selection {
    /// `None` is every cell.
    pub symbols: Option<Vec<Symbol>>,
    /// `where`.
    pub test: Option<Formula>,
    pub pick: Option<Formula>,
    pub order: Option<Formula>,
    pub limit: Option<Formula>,
}

/// A draw without replacement. The table's weights are the pieces in the deck.
#[derive(Clone, Debug)]
pub struct Take {
    pub span: Span,
    pub var: usize,
    pub table: TableId,
    /// Unnamed variables: how many of each entry are gone, and of the entry that `var` got.
    pub gone: std::ops::Range<usize>,
    pub taken: usize,
}

impl Take {
    /// By entry: the pieces that are still in the deck, not all 0.
    pub fn left(&self, slot: &Slot, vars: &[Value]) -> Result<impl Iterator<Item = u64>, Fault> {
        let pieces = slot.tables[self.table].weights.as_slice().iter().zip(&vars[self.gone.clone()]);
        let left = pieces.map(|(pieces, gone)| pieces - gone.amount.floor() as u64);
        if left.clone().all(|pieces| pieces == 0) {
            let help = "a deck has as many pieces as its weights add up to: end the visit sooner, or add pieces";
            return Err(Diagnostic::error(self.span, "in some round, this takes from an empty deck").help(help).into());
        }
        Ok(left)
    }

    pub fn remove(&self, slot: &Slot, entry: usize, vars: &mut [Value]) {
        let gone = Value::from(Ratio::whole(vars[self.gone.start + entry].amount.floor() + 1));
        (vars[self.gone.start + entry], vars[self.taken]) = (gone, gone);
        vars[self.var] = slot.tables[self.table].entries[entry];
    }
}

/// What a rule does to its cell. All of it is read before any is written.
#[derive(Clone, Debug)]
pub struct Change {
    pub span: Span,
    pub becomes: Option<Becomes>,
    pub value: Option<Formula>,
    /// Whether the new value is worked out from the old, and so keeps its label.
    pub builds_on_value: bool,
    pub mark: Option<Formula>,
    pub to_reel: Option<Formula>,
    pub to_row: Option<Formula>,
    pub keep: bool,
}

impl Change {
    pub fn moves(&self) -> bool {
        self.to_reel.is_some() || self.to_row.is_some()
    }
}

#[derive(Clone, Debug)]
pub enum Becomes {
    Symbol(Formula),
    Drawn(Table<Symbol>),
}

#[derive(Clone, Debug)]
pub struct Pay {
    pub amount: Formula,
    pub label: Option<LabelId>,
    /// The symbols whose `total` it reads, and the variables that it reads, each once; and whether it reads `value`.
    ///
    /// A labelled value among those gets as its share what the pay would lose without it.
    pub totals: Vec<Symbol>,
    pub vars: Vec<usize>,
    pub reads_cell: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub span: Span,
    pub stage: StageId,
    pub spins: Option<Formula>,
    pub with: Vec<(usize, Formula)>,
}

/// A decision of the player's.
#[derive(Clone, Debug)]
pub struct Choice {
    pub name: String,
    pub span: Span,
    pub options: Vec<Alternative>,
    /// The strategy in force: the first of these options whose test holds. The last has none. Empty for any at random.
    pub policy: Vec<(usize, Option<Formula>)>,
}

impl Choice {
    /// The option that the strategy in force takes; `None` for any at random.
    pub fn by_strategy(&self, scope: &impl Scope) -> Result<Option<usize>, Fault> {
        for (option, test) in &self.policy {
            if test.as_ref().map_or(Ok(true), |test| test.holds(scope))? {
                return Ok(Some(*option));
            }
        }
        Ok(None)
    }
}

#[derive(Clone, Debug)]
pub struct Alternative {
    pub name: String,
    pub rules: Vec<Rule>,
}
