//! Rules: when each one runs, and what it does.

use super::formulas::{Moment, RuleSite};
use super::reader::{Fields, Named, all};
use super::slot::{Compiler, names};
use crate::formula::Type;
use crate::read::Node;
use parsheet_model::{Action, Call, Diagnostic, Expr, Pay, Ratio, Reading, Rule, RuleChance, TableId, Take, Weights};

/// The keys that say whether a rule runs, and how many times.
const GATES: &[&str] = &["when", "chance", "repeat", "for"];
/// The actions of a rule, in the order in which they run.
const ACTIONS: &[&str] = &[
    "draw",
    "take",
    "set",
    "become",
    "value",
    "mark",
    "move",
    "keep",
    "pay",
    "add_spins",
    "respins",
    "play",
    "choose",
    "do",
    "end",
];
/// The part of `ACTIONS` that acts on a cell.
const ON_CELL: std::ops::Range<usize> = 3..8;
/// The keys that qualify another key, each paired with that key.
const DETAILS: [(&str, &str); 8] = [
    ("label", "pay"),
    ("spins", "play"),
    ("with", "play"),
    ("options", "choose"),
    ("where", "for"),
    ("pick", "for"),
    ("order", "for"),
    ("limit", "for"),
];

impl Compiler<'_> {
    pub fn rules(&self, node: &Node, site: RuleSite) -> Option<Vec<Rule>> {
        if node.entries().is_some() {
            let help = "start each rule with `- `";
            return self.report(Diagnostic::error(node.span, "expected a list of rules, found a map").help(help));
        }
        all(self.list(node, "rules")?.iter().map(|rule| self.rule(rule, site)))
    }

    fn rule(&self, node: &Node, outside: RuleSite) -> Option<Rule> {
        let fields = self.fields(node, "a rule", &[GATES, ACTIONS, &DETAILS.map(|(key, _)| key)].concat())?;
        let site =
            RuleSite { on_cell: outside.on_cell || fields.get("for").is_some() || fields.misspelt("for"), ..outside };
        self.check_actions(node, &fields, site);
        let when = fields.optional("when", |when| self.condition(when, outside));
        let chance = fields.optional("chance", |chance| self.rule_chance(chance, outside));
        let repeat = fields.optional("repeat", |times| self.count_of("repeats", times, outside));
        let cells = fields.optional("for", |cells| self.selection(cells, &fields, outside));
        let (names, change) = (&site.vars.names, ACTIONS[ON_CELL].iter().find(|key| fields.get(key).is_some()));
        let one = |key: &str, read: &dyn Fn(&Node) -> Option<Action>| fields.optional(key, read).map(Vec::from_iter);
        let actions = [
            fields.or("draw", Vec::new(), |draws| {
                let draws = self.assignments(draws, names, |var, table| self.table_for(var, table, site))?;
                Some(draws.into_iter().map(|(var, table)| Action::Draw(var, table)).collect())
            }),
            fields.or("take", Vec::new(), |takes| {
                let takes = self.assignments(takes, names, |var, deck| self.take(var, deck, site))?;
                Some(takes.into_iter().map(|(_, take)| Action::Take(take)).collect())
            }),
            one("set", &|sets| {
                self.assignments(sets, names, |var, value| self.value_for(site.vars, var, value, site)).map(Action::Set)
            }),
            change.map_or(Some(Vec::new()), |_| Some(vec![Action::Change(self.change(&fields, site)?.into())])),
            one("pay", &|pay| self.pay(pay, &fields, site).map(Action::Pay)),
            one("add_spins", &|spins| self.count_of("spins", spins, site).map(Action::AddSpins)),
            one("respins", &|spins| self.count_of("spins", spins, site).map(Action::Respins)),
            one("play", &|stage| self.call(stage, &fields, site).map(Action::Play)),
            one("choose", &|name| self.player_choice(name, &fields, site).map(Action::Choose)),
            fields.or("do", Vec::new(), |rules| {
                self.rules(rules, site).map(|rules| Vec::from_iter((!rules.is_empty()).then_some(Action::Do(rules))))
            }),
            fields.or("end", Vec::new(), |end| Some(Vec::from_iter(self.flag(end)?.then_some(Action::End)))),
        ];
        let actions = all(actions)?.concat();
        Some(Rule { span: node.span, when: when?, chance: chance?, repeat: repeat?, cells: cells?, actions })
    }

    /// Reports a rule that has no action, whose actions are out of order, or that has a key which its site doesn't
    /// allow.
    fn check_actions(&self, node: &Node, fields: &Fields, site: RuleSite) {
        // What is done to a cell happens at once, so those keys may come in any order.
        let rank = |entry: &Named| {
            let at = ACTIONS.iter().position(|action| *action == entry.name)?;
            Some(if ON_CELL.contains(&at) { ON_CELL.start } else { at })
        };
        let actions: Vec<&Named> = fields.entries.iter().filter(|entry| rank(entry).is_some()).collect();
        if actions.is_empty() && node.entries().map(<[_]>::len) == Some(fields.entries.len()) {
            let help = format!("give it one of `{}`", ACTIONS.join("`, `"));
            self.report::<()>(Diagnostic::error(node.span, "this rule has no action").help(help));
        }
        for pair in actions.windows(2).filter(|pair| rank(pair[0]) > rank(pair[1])) {
            let message = format!("`{}` runs before `{}`, so it must be written first", pair[1].name, pair[0].name);
            let help = "to run them in the order written, make them two rules";
            self.report::<()>(Diagnostic::error(pair[1].key.span, message).help(help));
        }
        for (key, action) in DETAILS {
            if fields.get(action).is_none() && !fields.misspelt(action) {
                fields.refuse(key, &format!("needs a `{action}` in the same rule"));
            }
        }
        let refuse = |applies: bool, keys: &[&str], reason: &str| {
            if applies {
                keys.iter().for_each(|key| fields.refuse(key, reason));
            }
        };
        let is_early = matches!(site.moment, Moment::BeforeSpin | Moment::InSpin);
        refuse(fields.get("for").is_some(), &["repeat"], "doesn't go with `for`: put one of them under `do`");
        refuse(!site.on_cell, &ACTIONS[ON_CELL], "acts on a cell, so it needs a `for`");
        refuse(site.moment == Moment::BeforeSpin, &["for"], "needs a board, and `before_spin` has none");
        refuse(
            is_early,
            &["keep", "pay", "add_spins", "play", "choose", "end"],
            "must wait for the spin's end: put it in `each_spin`",
        );
        refuse(site.hold, &["add_spins", "keep"], "doesn't apply to a hold-and-win stage");
        refuse(!site.hold, &["respins"], "applies only to a hold-and-win stage");
        let late: &[&str] = if site.hold { &["respins"] } else { &["add_spins", "keep"] };
        refuse(site.moment == Moment::Finish, late, "can't be in `finish`, which runs after the last spin");
    }

    fn rule_chance(&self, node: &Node, site: RuleSite) -> Option<RuleChance> {
        let formula = self.formula(node, site, Type::Number)?;
        let Some(chance) = formula.expr.as_number() else { return Some(RuleChance { formula, weights: None }) };
        if !(Ratio::ZERO..=Ratio::ONE).contains(&chance) {
            return self
                .report(Diagnostic::error(node.span, "a chance must be from 0 to 1").help("write it like 1/50 or 2%"));
        }
        let (above, below) = (chance.numerator() as u64, chance.denominator() as u64);
        Some(RuleChance { formula, weights: Weights::new(vec![above, below - above]) })
    }

    /// Reads the table that `var` draws from, which holds symbols if the variable does and numbers otherwise.
    fn table_for(&self, var: usize, node: &Node, site: RuleSite) -> Option<TableId> {
        if site.vars.symbols.contains(&var) { self.symbol_value_table(node) } else { self.value_table(node) }
    }

    /// Compiles a draw without replacement. All the rules of a stage that take from the same named deck share it.
    fn take(&self, var: usize, node: &Node, site: RuleSite) -> Option<Take> {
        let table = self.table_for(var, node, site)?;
        let entries = self.tables.borrow()[table].entries.len();
        let written = node.text().and_then(|name| self.root.get("tables")?.get(name)).unwrap_or(node);
        all(written.entries().unwrap_or_default().iter().map(|(_, entry)| {
            let pieces = entry.get("weight").unwrap_or(entry);
            let message = "the weights of a deck are its pieces, so each must be a whole number";
            self.require(self.number(pieces)?.as_whole().is_some(), pieces.span, message)
        }))?;
        let deck = node.text().map_or_else(|| format!("deck at {:?}", node.span), |name| format!("deck {name}"));
        let first = site.vars.unnamed(&deck, entries);
        Some(Take { span: node.span, var, table, gone: first..first + entries, taken: site.vars.taken(var) })
    }

    /// Reads a map from variables to values. Returns each variable's index in `vars`, with what `read` makes of its
    /// value.
    pub fn assignments<T>(
        &self,
        node: &Node,
        vars: &[String],
        read: impl Fn(usize, &Node) -> Option<T>,
    ) -> Option<Vec<(usize, T)>> {
        let entries = self.filled_map(node, "variables")?;
        // YAML cuts an expression at a comma, and leaves the second half as a key. The first half gets the message.
        let whole = entries.iter().enumerate().filter(|&(at, entry)| at == 0 || entry.value.text() != Some(""));
        let read = all(whole.map(|(_, entry)| {
            let var = self.find(entry.key, "variable", vars);
            var.zip(read(var.unwrap_or(usize::MAX), entry.value))
        }))?;
        all(entries.iter().map(|entry| entry.value.text().map_or(Some(""), |_| self.text(entry.value, "a value"))))?;
        Some(read)
    }

    /// Reads a `with`, which gives starting values to a stage's own variables.
    pub fn starting_values<T>(
        &self,
        node: &Node,
        stage: usize,
        read: impl Fn(usize, &Node) -> Option<T>,
    ) -> Option<Vec<(usize, T)>> {
        let with = self.assignments(node, &self.vars_of(stage).names, read)?;
        let is_own = with.iter().all(|&(var, _)| var >= self.state.len());
        self.require(is_own, node.span, "`with` can't give the model's `state`: every stage shares that already")
            .and(Some(with))
    }

    fn pay(&self, node: &Node, fields: &Fields, site: RuleSite) -> Option<Pay> {
        let label = fields.optional("label", |label| self.label(label));
        let amount = self.amount(node, site)?;
        let (mut totals, mut vars, mut reads_cell) = (Vec::new(), Vec::new(), false);
        for part in amount.expr.parts() {
            match part {
                Expr::Total(symbol) if !totals.contains(symbol) => totals.push(*symbol),
                Expr::Var(var) if !vars.contains(var) => vars.push(*var),
                Expr::Reading(Reading::Value) => reads_cell = true,
                _ => {}
            }
        }
        Some(Pay { amount, label: label?, totals, vars, reads_cell })
    }

    fn call(&self, node: &Node, fields: &Fields, site: RuleSite) -> Option<Call> {
        let spins = fields.optional("spins", |spins| self.count_of("spins", spins, site));
        let stage = self.find(node, "stage", &names(&self.stages))?;
        if self.is_hold(stage) {
            fields.refuse("spins", "doesn't apply to a hold-and-win stage");
        } else if self.jackpots.iter().any(|name| name == self.stages[stage].name) {
            fields.refuse("spins", "doesn't apply to a jackpot");
        }
        let with = fields.or("with", Vec::new(), |with| {
            self.starting_values(with, stage, |var, value| self.value_for(&self.vars_of(stage), var, value, site))
        });
        Some(Call { span: node.span, stage, spins: spins?, with: with? })
    }
}
