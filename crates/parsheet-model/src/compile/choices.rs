//! The player's choices, and the strategies that make them.

use super::formulas::Place;
use super::reader::{Fields, Named, all};
use super::slot::{Compiler, names};
use crate::read::Node;
use crate::{Alternative, Choice, Diagnostic, Formula, Stage, did_you_mean};

type Policy = Vec<(usize, Option<Formula>)>;

impl Compiler<'_> {
    /// Every strategy is checked here, where the names that its tests read are known.
    pub fn player_choice(&self, node: &Node, fields: &Fields, place: Place) -> Option<Choice> {
        let name = self.text(node, "a name for this choice")?;
        let offered = self.filled_map(fields.need("options")?, "options")?;
        if let Some(option) = offered.iter().find(|option| option.name == "random") {
            return self.error(option.key.span, "`random` can't be an option's name, since strategies use it");
        }
        let option =
            |option: &Named| Some(Alternative { name: option.name.into(), rules: self.rules(option.value, place)? });
        let options = all(offered.iter().map(option));
        if self.strategies.is_empty() {
            let help = format!("add `strategies: {{usual: {{{name}: {}}}}}` to the model", offered[0].name);
            return self.report(Diagnostic::error(node.span, "no strategy says what the player chooses").help(help));
        }
        let mut policies = all(self.strategies.iter().map(|strategy| match strategy.value.get(name) {
            Some(policy) => self.policy(policy, &names(&offered), place),
            None => self.error(
                strategy.key.span,
                format!("strategy `{}` doesn't say what to choose for `{name}`", strategy.name),
            ),
        }))?;
        Some(Choice {
            name: name.into(),
            span: node.span,
            options: options?,
            policy: policies.swap_remove(self.strategy),
        })
    }

    fn policy(&self, node: &Node, options: &[&str], place: Place) -> Option<Policy> {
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
            let test = if is_last { Some(None) } else { self.condition(entry.value, place).map(Some) };
            self.find(entry.key, "option", options).zip(test)
        }))
    }

    /// The place of the strategy in force.
    pub fn chosen_strategy(&self) -> Option<usize> {
        let Some(name) = &self.spec.overrides.strategy else { return Some(0) };
        names(&self.strategies).iter().position(|known| known == name).or_else(|| {
            let help = did_you_mean(name, names(&self.strategies));
            self.report(Diagnostic::error(None, format!("the model has no strategy `{name}`")).help(help))
        })
    }

    pub fn refuse_unknown_choices(&self, stages: &[Stage]) -> Option<()> {
        let mut known: Vec<&str> =
            stages.iter().flat_map(Stage::rules).filter_map(|rule| Some(&*rule.choice.as_ref()?.name)).collect();
        known.dedup();
        let answers = all(self.strategies.iter().map(|strategy| self.map(strategy.value, "choices")))?;
        all(answers.iter().flatten().map(|answer| self.find(answer.key, "choice", &known))).map(|_| ())
    }
}
