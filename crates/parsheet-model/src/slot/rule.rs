//! The rules of a stage. Each has a condition, says how often it runs, and has actions.

use super::{LabelId, Slot, StageId, Symbol, TableId, Value};
use crate::{Diagnostic, Fault, Formula, Ratio, Scope, Span, Table, Weights};

/// One rule of a stage. The fields are in the order in which they take effect.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub span: Span,
    pub when: Option<Formula>,
    pub chance: Option<RuleChance>,
    pub repeat: Option<Formula>,
    /// The rule's `for`. The actions run once on each of these cells.
    pub cells: Option<Selection>,
    /// The variables to draw, each with its table.
    pub draw: Vec<(usize, TableId)>,
    pub take: Vec<Take>,
    pub set: Vec<(usize, Formula)>,
    pub change: Option<Change>,
    pub pay: Option<Pay>,
    pub add_spins: Option<Formula>,
    /// The number to which the respin counter of hold and win is set.
    pub respins: Option<Formula>,
    pub play: Option<Call>,
    pub choice: Option<Choice>,
    /// The rules under `do`.
    pub inner: Vec<Rule>,
    /// Whether the rule skips the visit's remaining rules and spins. The stage's `finish` still runs.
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
    /// The lists of rules directly inside this one. Each option's list comes first, and that of `do` last.
    pub fn lists(&self) -> impl Iterator<Item = &[Rule]> {
        let options = self.choice.iter().flat_map(|choice| &choice.options).map(|option| &option.rules[..]);
        options.chain([&self.inner[..]])
    }

    /// The formulas that this rule evaluates itself, starting with its `when`. Nested rules are not included.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let of_cells = self.cells.iter().flat_map(|cells| [&cells.test, &cells.pick, &cells.order, &cells.limit]);
        let of_change = self.change.iter().flat_map(|change| {
            let symbol = if let Some(Becomes::Symbol(symbol)) = &change.becomes { Some(symbol) } else { None };
            [&change.value, &change.mark, &change.to_reel, &change.to_row].into_iter().flatten().chain(symbol)
        });
        let of_call =
            self.play.iter().flat_map(|call| call.spins.iter().chain(call.with.iter().map(|(_, value)| value)));
        let of_choice = self.choice.iter().flat_map(|choice| &choice.policy).filter_map(|(_, test)| test.as_ref());
        (self.when.iter().chain(self.chance.iter().map(|chance| &chance.formula)).chain(&self.repeat))
            .chain(of_cells.flatten())
            .chain(self.set.iter().map(|(_, value)| value))
            .chain(of_change)
            .chain(self.pay.iter().map(|pay| &pay.amount))
            .chain(self.add_spins.iter().chain(&self.respins))
            .chain(of_call)
            .chain(of_choice)
    }

    /// The variables that this rule assigns itself. Nested rules are not included.
    pub fn assigned(&self) -> impl Iterator<Item = usize> {
        let drawn = self.draw.iter().map(|&(var, _)| var).chain(self.take.iter().map(|take| take.var));
        drawn.chain(self.set.iter().map(|&(var, _)| var))
    }
}

/// A rule's `chance`.
#[derive(Clone, Debug)]
pub struct RuleChance {
    pub formula: Formula,
    /// If the chance is a constant, these are the weights of the rule running and of it not running.
    pub weights: Option<Weights>,
}

/// The cells of a `for`. They are chosen before any action runs.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The symbols that a cell may show to be chosen. `None` allows every cell.
    pub symbols: Option<Vec<Symbol>>,
    /// The test under `where`, which a cell must pass.
    pub test: Option<Formula>,
    /// The number of those cells to pick at random.
    pub pick: Option<Formula>,
    /// The key by which the cells are sorted, lowest first.
    pub order: Option<Formula>,
    /// The number of cells to keep after sorting.
    pub limit: Option<Formula>,
}

/// A draw without replacement. The table's weights are the pieces in the deck.
#[derive(Clone, Debug)]
pub struct Take {
    pub span: Span,
    pub var: usize,
    pub table: TableId,
    /// The unnamed variables that count how many pieces of each entry are gone.
    pub gone: std::ops::Range<usize>,
    /// The unnamed variable that `taken` reads. It counts the pieces that are gone of the entry that `var` last got.
    pub taken: usize,
}

impl Take {
    /// Returns how many pieces of each entry are still in the deck. An empty deck is a fault.
    pub fn left(&self, slot: &Slot, vars: &[Value]) -> Result<impl Iterator<Item = u64>, Fault> {
        let pieces = slot.tables[self.table].weights.as_slice().iter().zip(&vars[self.gone.clone()]);
        let left = pieces.map(|(pieces, gone)| pieces - gone.amount.floor() as u64);
        if left.clone().all(|pieces| pieces == 0) {
            let help = "a deck has as many pieces as its weights add up to: end the visit sooner, or add pieces";
            return Err(Diagnostic::error(self.span, "in some round, this takes from an empty deck").help(help).into());
        }
        Ok(left)
    }

    /// Takes one piece of this entry out of the deck, and assigns its value to `var`.
    pub fn remove(&self, slot: &Slot, entry: usize, vars: &mut [Value]) {
        let gone = Value::from(Ratio::whole(vars[self.gone.start + entry].amount.floor() + 1));
        (vars[self.gone.start + entry], vars[self.taken]) = (gone, gone);
        vars[self.var] = slot.tables[self.table].entries[entry];
    }
}

/// What a rule does to its cell. All the formulas are evaluated before the cell is changed.
#[derive(Clone, Debug)]
pub struct Change {
    pub span: Span,
    pub becomes: Option<Becomes>,
    pub value: Option<Formula>,
    /// Whether the new value is worked out from the old, and so keeps its label.
    pub builds_on_value: bool,
    /// The number to set on the cell's position, which stays there when cells fall.
    pub mark: Option<Formula>,
    pub to_reel: Option<Formula>,
    pub to_row: Option<Formula>,
    /// Whether the cell is laid over the visit's next spin.
    pub keep: bool,
}

impl Change {
    pub fn moves(&self) -> bool {
        self.to_reel.is_some() || self.to_row.is_some()
    }
}

/// The symbol that a rule's `become` puts in a cell.
#[derive(Clone, Debug)]
pub enum Becomes {
    Symbol(Formula),
    Drawn(Table<Symbol>),
}

/// A rule's `pay`, in bets.
///
/// The last three fields list the values that the amount reads. A labelled value among those gets as its share what the
/// pay would lose without it.
#[derive(Clone, Debug)]
pub struct Pay {
    pub amount: Formula,
    pub label: Option<LabelId>,
    /// The symbols whose `total` the amount reads. Each is listed once.
    ///
    /// A labelled value among those gets as its share what the pay would lose without it.
    pub totals: Vec<Symbol>,
    /// The variables that the amount reads. Each is listed once.
    pub vars: Vec<usize>,
    /// Whether the amount reads the `value` of the cell in hand.
    pub reads_cell: bool,
}

/// A rule's `play`, which plays a whole visit of another stage.
#[derive(Clone, Debug)]
pub struct Call {
    pub span: Span,
    pub stage: StageId,
    pub spins: Option<Formula>,
    /// Starting values that replace those of the called stage's variables.
    pub with: Vec<(usize, Formula)>,
}

/// A decision that the player makes.
#[derive(Clone, Debug)]
pub struct Choice {
    pub name: String,
    pub span: Span,
    pub options: Vec<Alternative>,
    /// The strategy in force, as options with their tests. The player takes the first option whose test holds, and the
    /// last has no test. If the list is empty, the player takes any option at random.
    pub policy: Vec<(usize, Option<Formula>)>,
}

impl Choice {
    /// Returns the option that the strategy in force takes, or `None` if the player picks at random.
    pub fn by_strategy(&self, scope: &impl Scope) -> Result<Option<usize>, Fault> {
        for (option, test) in &self.policy {
            if test.as_ref().map_or(Ok(true), |test| test.holds(scope))? {
                return Ok(Some(*option));
            }
        }
        Ok(None)
    }
}

/// One option of a [`Choice`], with the rules that run if the player takes it.
#[derive(Clone, Debug)]
pub struct Alternative {
    pub name: String,
    pub rules: Vec<Rule>,
}
