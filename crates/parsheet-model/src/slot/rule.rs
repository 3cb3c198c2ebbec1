//! The rules of a stage. Each has a condition, says how often it runs, and has actions.

use super::{Slot, Value};
use crate::{Diagnostic, Fault, Formula, LabelId, Ratio, Scope, Span, StageId, Symbol, Table, TableId, Weights};

/// One rule of a stage. The fields and the actions are in the order in which they take effect.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub span: Span,
    pub when: Option<Formula>,
    pub chance: Option<RuleChance>,
    pub repeat: Option<Formula>,
    /// The rule's `for`. The actions run once on each of these cells.
    pub cells: Option<Selection>,
    pub actions: Vec<Action>,
}

/// One thing that a rule does. A rule has at most one of each kind, except for `Draw` and `Take`.
#[derive(Clone, Debug)]
pub enum Action {
    /// Draws a value for this variable from this table.
    Draw(usize, TableId),
    Take(Take),
    /// Assigns these variables. All the formulas are evaluated before any variable changes.
    Set(Vec<(usize, Formula)>),
    Change(Box<Change>),
    Pay(Pay),
    AddSpins(Formula),
    /// Sets the respin counter of hold and win.
    Respins(Formula),
    Play(Call),
    Choose(Choice),
    /// Runs these rules, of which there is at least one.
    Do(Vec<Rule>),
    /// Skips the visit's remaining rules and spins. The stage's `finish` still runs.
    End,
}

impl Action {
    /// The formulas that this action evaluates itself. Those of nested rules are not included.
    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Action::Draw(..) | Action::Take(_) | Action::Do(_) | Action::End => Vec::new(),
            Action::Set(sets) => sets.iter().map(|(_, value)| value).collect(),
            Action::Change(change) => {
                let Change { span: _, becomes, value, builds_on_value: _, mark, to_reel, to_row, keep: _ } = &**change;
                let symbol = if let Some(Becomes::Symbol(symbol)) = becomes { Some(symbol) } else { None };
                [value, mark, to_reel, to_row].into_iter().flatten().chain(symbol).collect()
            }
            Action::Pay(pay) => vec![&pay.amount],
            Action::AddSpins(count) | Action::Respins(count) => vec![count],
            Action::Play(Call { span: _, stage: _, spins, with }) => {
                spins.iter().chain(with.iter().map(|(_, value)| value)).collect()
            }
            Action::Choose(choice) => choice.policy.iter().flat_map(|(_, test)| test).collect(),
        }
    }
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
        let options = self.choice().into_iter().flat_map(|choice| &choice.options);
        options.map(|option| &option.rules[..]).chain([self.inner()])
    }

    /// The formulas that this rule evaluates itself, starting with its `when`. Nested rules are not included.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let of_cells = self.cells.iter().flat_map(|cells| [&cells.test, &cells.pick, &cells.order, &cells.limit]);
        let gates = self.when.iter().chain(self.chance.iter().map(|chance| &chance.formula)).chain(&self.repeat);
        gates.chain(of_cells.flatten()).chain(self.actions.iter().flat_map(Action::formulas))
    }

    /// The variables that this rule assigns itself. Nested rules are not included.
    pub fn assigned(&self) -> impl Iterator<Item = usize> {
        self.drawn().map(|(var, _)| var).chain(self.sets().iter().map(|&(var, _)| var))
    }

    /// The variables that this rule draws or takes, each with its table.
    pub fn drawn(&self) -> impl Iterator<Item = (usize, TableId)> {
        self.actions.iter().filter_map(|action| match action {
            Action::Draw(var, table) | Action::Take(Take { var, table, .. }) => Some((*var, *table)),
            _ => None,
        })
    }

    pub fn takes(&self) -> impl Iterator<Item = &Take> {
        self.actions.iter().filter_map(|action| if let Action::Take(take) = action { Some(take) } else { None })
    }

    pub fn sets(&self) -> &[(usize, Formula)] {
        self.find(|action| if let Action::Set(sets) = action { Some(&sets[..]) } else { None }).unwrap_or_default()
    }

    pub fn change(&self) -> Option<&Change> {
        self.find(|action| if let Action::Change(change) = action { Some(&**change) } else { None })
    }

    pub fn pay(&self) -> Option<&Pay> {
        self.find(|action| if let Action::Pay(pay) = action { Some(pay) } else { None })
    }

    pub fn add_spins(&self) -> Option<&Formula> {
        self.find(|action| if let Action::AddSpins(spins) = action { Some(spins) } else { None })
    }

    pub fn play(&self) -> Option<&Call> {
        self.find(|action| if let Action::Play(call) = action { Some(call) } else { None })
    }

    pub fn choice(&self) -> Option<&Choice> {
        self.find(|action| if let Action::Choose(choice) = action { Some(choice) } else { None })
    }

    /// The rules under `do`.
    pub fn inner(&self) -> &[Rule] {
        self.find(|action| if let Action::Do(rules) = action { Some(&rules[..]) } else { None }).unwrap_or_default()
    }

    pub fn ends(&self) -> bool {
        matches!(self.actions.last(), Some(Action::End))
    }

    fn find<'r, T>(&'r self, part: impl Fn(&'r Action) -> Option<T>) -> Option<T> {
        self.actions.iter().find_map(part)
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
