//! The rules of a stage. Each has a condition, says how often it runs, and has actions.

use super::{Change, Selection, Slot, Value};
use crate::{Diagnostic, Fault, Formula, LabelId, Ratio, Scope, Span, StageId, Symbol, TableId, Weights, limits};
use std::ops::Range;

/// One rule of a stage. The fields and the actions are in the order in which they take effect.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub span: Span,
    pub when: Option<Formula>,
    pub chance: Option<RuleChance>,
    pub repeat: Option<Formula>,
    /// The rule's `while`. The actions run again and again, as long as this holds.
    pub repeat_while: Option<Formula>,
    /// The rule's `for`. The actions run once on each of these cells.
    pub cells: Option<Selection>,
    pub actions: Vec<Action>,
}

/// One thing that a rule does. A rule has at most one of each kind, except for `Draw` and `Take`.
#[derive(Clone, Debug)]
pub enum Action {
    /// Draws a value for this variable from this table. The formulas are those of its weights, if they vary.
    Draw(usize, TableId, Vec<Formula>),
    Take(Take),
    /// Assigns these variables. All the formulas are evaluated before any variable changes.
    Set(Vec<(usize, Formula)>),
    Change(Box<Change>),
    /// Moves the strip of the reel in hand down by so many stops.
    Nudge(Formula),
    /// Keeps the reel in hand from spinning next time. Its position is saved in these variables, one for each reel.
    Hold(Range<usize>),
    /// Stakes so many more bets.
    Stake(Formula),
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
            Action::Take(_) | Action::Hold(_) | Action::Do(_) | Action::End => Vec::new(),
            Action::Draw(.., weights) => weights.iter().collect(),
            Action::Set(sets) => sets.iter().map(|(_, value)| value).collect(),
            Action::Change(change) => change.formulas(),
            Action::Pay(pay) => vec![&pay.amount],
            Action::AddSpins(number) | Action::Respins(number) | Action::Nudge(number) | Action::Stake(number) => {
                vec![number]
            }
            Action::Play(Call { span: _, stage: _, spins, with, returns: _ }) => {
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
        let gates = self.when.iter().chain(self.chance.iter().map(|chance| &chance.formula));
        let loops = self.repeat.iter().chain(&self.repeat_while).chain(self.cells.iter().flat_map(Selection::formulas));
        gates.chain(loops).chain(self.actions.iter().flat_map(Action::formulas))
    }

    /// The same lists as [`Rule::lists`], to be changed.
    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Rule>> {
        self.actions.iter_mut().flat_map(|action| match action {
            Action::Choose(choice) => choice.options.iter_mut().map(|option| &mut option.rules).collect(),
            Action::Do(rules) => vec![rules],
            _ => Vec::new(),
        })
    }

    /// The same formulas as [`Rule::formulas`], to be changed. Those of weights that vary are left out.
    pub fn formulas_mut(&mut self) -> Vec<&mut Formula> {
        let Rule { span: _, when, chance, repeat, repeat_while, cells, actions } = self;
        let mut all: Vec<&mut Formula> = [when, repeat, repeat_while].into_iter().flatten().collect();
        all.extend(chance.iter_mut().map(|chance| &mut chance.formula));
        all.extend(cells.iter_mut().flat_map(Selection::formulas_mut));
        for action in actions {
            match action {
                Action::Draw(..) | Action::Take(_) | Action::Hold(_) | Action::Do(_) | Action::End => {}
                Action::Set(sets) => all.extend(sets.iter_mut().map(|(_, value)| value)),
                Action::Change(change) => all.extend(change.formulas_mut()),
                Action::Pay(Pay { amount: one, .. }) | Action::AddSpins(one) | Action::Respins(one) => all.push(one),
                Action::Nudge(one) | Action::Stake(one) => all.push(one),
                Action::Play(call) => all.extend(call.spins.iter_mut().chain(call.with.iter_mut().map(|(_, to)| to))),
                Action::Choose(choice) => all.extend(choice.policy.iter_mut().flat_map(|(_, test)| test)),
            }
        }
        all
    }

    /// Whether the actions may run more than once.
    pub fn loops(&self) -> bool {
        self.repeat.is_some() || self.repeat_while.is_some() || self.cells.is_some()
    }

    /// The variables that this rule assigns itself. Nested rules are not included.
    pub fn assigned(&self) -> impl Iterator<Item = usize> {
        let returned = self.play().into_iter().flat_map(|call| &call.returns).map(|&(var, _)| var);
        let named = self.drawn().map(|(var, _)| var).chain(self.sets().iter().map(|&(var, _)| var));
        named.chain(returned).chain(self.hold().cloned().unwrap_or_default())
    }

    /// The name and the place of each choice that this rule gives the player: of a cell, or of an option.
    pub fn choices(&self) -> impl Iterator<Item = (&str, Span)> {
        let of_cell = self.cells.iter().flat_map(|cells| &cells.choice).map(|choice| (&*choice.name, choice.span));
        of_cell.chain(self.choice().map(|choice| (&*choice.name, choice.span)))
    }

    pub fn hold(&self) -> Option<&Range<usize>> {
        self.find(|action| if let Action::Hold(vars) = action { Some(vars) } else { None })
    }

    pub fn stake(&self) -> Option<&Formula> {
        self.find(|action| if let Action::Stake(bets) = action { Some(bets) } else { None })
    }

    /// The variables that this rule draws or takes, each with its table.
    pub fn drawn(&self) -> impl Iterator<Item = (usize, TableId)> {
        self.actions.iter().filter_map(|action| match action {
            Action::Draw(var, table, _) | Action::Take(Take { var, table, .. }) => Some((*var, *table)),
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

    /// Returns the fault of a round in which this rule's loop has taken the last turn that is allowed.
    #[cold]
    pub fn runs_too_often(&self) -> Fault {
        let message = format!("this rule, with others, runs more than {} times in one round", limits::TURNS);
        let error = Diagnostic::error(self.span, message);
        let help = "a `while` goes on until its own actions make its test fail";
        if self.repeat_while.is_some() { error.help(help) } else { error }.into()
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

/// A draw without replacement. The table's weights are the pieces in the deck.
#[derive(Clone, Debug)]
pub struct Take {
    pub span: Span,
    pub var: usize,
    pub table: TableId,
    /// The unnamed variables that count how many pieces of each entry are gone.
    pub gone: Range<usize>,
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
    /// Variables of the caller, each with the called stage's variable whose last value it takes.
    pub returns: Vec<(usize, usize)>,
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
