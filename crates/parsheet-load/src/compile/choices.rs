//! The player's choices, and the strategies that make them.

use super::formulas::RuleSite;
use super::reader::{Fields, Named, all};
use super::slot::{Compiler, names};
use crate::formula::Type;
use crate::read::Node;
use parsheet_model::{
    Alternative, Arithmetic, CellChoice, Choice, Diagnostic, Expr, Formula, Ratio, Stage, did_you_mean,
};

/// The options that a strategy takes, each with its test. The first whose test holds is taken, and the last has no
/// test. An empty policy chooses at random.
type Policy = Vec<(usize, Option<Formula>)>;

impl Compiler<'_> {
    /// Compiles a rule's `choose`, with the policy of the strategy in force.
    ///
    /// Every strategy is checked here, where the names that its tests read are known.
    pub fn player_choice(&self, node: &Node, fields: &Fields, site: RuleSite) -> Option<Choice> {
        let name = self.text(node, "a name for this choice")?;
        let offered = self.filled_map(fields.need("options")?, "options")?;
        if let Some(option) = offered.iter().find(|option| option.name == "random") {
            return self.error(option.key.span, "`random` can't be an option's name, since strategies use it");
        }
        let option =
            |option: &Named| Some(Alternative { name: option.name.into(), rules: self.rules(option.value, site)? });
        let options = all(offered.iter().map(option));
        let policy = self.in_force(node, name, offered[0].name, |policy| self.policy(policy, &names(&offered), site));
        Some(Choice { name: name.into(), span: node.span, options: options?, policy: policy? })
    }

    /// Compiles a `choose` of one of the cells of a `for`. A strategy takes one at random, or by its highest or lowest
    /// value of a formula.
    pub fn cell_choice(&self, node: &Node, site: RuleSite) -> Option<CellChoice> {
        let name = self.text(node, "a name for this choice")?;
        let lowest = self.in_force(node, name, "random", |policy| {
            if policy.text() == Some("random") {
                return Some(None);
            } else if policy.entries().is_none_or(|keys| keys.len() != 1) {
                return self
                    .expected(policy, "`random`, `{highest: …}` or `{lowest: …}`, since this choice has no `options`");
            }
            let key = *self.fields(policy, "a way to pick a cell", &["highest", "lowest"])?.entries.first()?;
            let mut formula = self.formula(key.value, site, Type::Number)?;
            if key.name == "highest" {
                formula.expr = Expr::Arithmetic(Arithmetic::Subtract, [Expr::Number(Ratio::ZERO), formula.expr].into());
            }
            Some(Some(formula))
        });
        Some(CellChoice { name: name.into(), span: node.span, lowest: lowest? })
    }

    /// Reads every strategy's answer to a choice, and returns that of the strategy in force. `example` is one answer.
    fn in_force<T>(&self, node: &Node, name: &str, example: &str, read: impl Fn(&Node) -> Option<T>) -> Option<T> {
        if self.strategies.is_empty() {
            let help = format!("add `strategies: {{usual: {{{name}: {example}}}}}` to the model");
            return self.report(Diagnostic::error(node.span, "no strategy says what the player chooses").help(help));
        }
        let mut answers = all(self.strategies.iter().map(|strategy| {
            let message = || format!("strategy `{}` doesn't say what to choose for `{name}`", strategy.name);
            strategy.value.get(name).map_or_else(|| self.error(strategy.key.span, message()), &read)
        }))?;
        Some(answers.swap_remove(self.strategy))
    }

    fn policy(&self, node: &Node, options: &[&str], site: RuleSite) -> Option<Policy> {
        match node.text() {
            Some("random") => return Some(Vec::new()),
            Some(_) => return Some(vec![(self.find(node, "option", options)?, None)]),
            None => {}
        }
        let entries = self.filled_map(node, "options, each with its test")?;
        all(entries.iter().enumerate().map(|(at, entry)| {
            let is_last = at + 1 == entries.len();
            let message = "the last option, and only that, is taken `otherwise`";
            self.require(is_last == (entry.value.text() == Some("otherwise")), entry.value.span, message)?;
            let test = if is_last { Some(None) } else { self.condition(entry.value, site).map(Some) };
            self.find(entry.key, "option", options).zip(test)
        }))
    }

    /// Returns the index of the strategy in force, which is the first unless an override names another.
    pub fn chosen_strategy(&self) -> Option<usize> {
        let Some(name) = &self.spec.overrides.strategy else { return Some(0) };
        names(&self.strategies).iter().position(|known| known == name).or_else(|| {
            let help = did_you_mean(name, names(&self.strategies));
            self.report(Diagnostic::error(None, format!("the model has no strategy `{name}`")).help(help))
        })
    }

    /// Reports each choice that a strategy answers but no rule offers.
    pub fn refuse_unknown_choices(&self, stages: &[Stage]) -> Option<()> {
        let mut known: Vec<&str> =
            stages.iter().flat_map(Stage::rules).flat_map(|rule| rule.choices()).map(|(name, _)| name).collect();
        known.dedup();
        let answers = all(self.strategies.iter().map(|strategy| self.map(strategy.value, "choices")))?;
        all(answers.iter().flatten().map(|answer| self.find(answer.key, "choice", &known))).map(|_| ())
    }
}
