//! Rules and their expressions.

use super::reader::{Fields, Named, all};
use super::slot::{Compiler, names};
use crate::expr::{Names, parse};
use crate::read::Node;
use crate::{Call, Diagnostic, Expr, Formula, Pay, Rule, limits};

const KEYS: &[&str] = &["when", "draw", "set", "pay", "label", "add_spins", "play", "spins", "with", "end"];
const ACTIONS: [&str; 6] = ["draw", "set", "pay", "add_spins", "play", "end"];

/// Where an expression or rule stands.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub vars: &'a [String],
    pub hold: bool,
    pub finishing: bool,
}

impl Compiler<'_> {
    pub fn condition(&self, node: &Node, place: Place) -> Option<Formula> {
        self.formula(node, place, true)
    }

    /// A pay or a multiplier.
    pub fn amount(&self, node: &Node, place: Place) -> Option<Formula> {
        let formula = self.formula(node, place, false)?;
        let negative = formula.expr.as_number().is_some_and(|number| number.is_negative());
        self.require(!negative, node.span, "a pay or multiplier can't be negative").and(Some(formula))
    }

    fn spin_count(&self, node: &Node, place: Place) -> Option<Formula> {
        let formula = self.formula(node, place, false)?;
        if let Some(number) = formula.expr.as_number() {
            self.whole(&Node::from_text(&number.to_string(), node.span), "a count of spins", 0..=limits::SPINS)?;
        }
        Some(formula)
    }

    fn formula(&self, node: &Node, place: Place, test: bool) -> Option<Formula> {
        let text = self.text(node, "an expression")?;
        let sure_rows = self.grid.as_ref().map_or(&[][..], |grid| &grid.sure_rows);
        let expr = match parse(text, Names { symbols: &self.symbols, vars: place.vars, sure_rows }, test) {
            Ok(expr) => expr,
            Err(mistake) => {
                let error = Diagnostic::error(node.span_of(mistake.bytes), mistake.message);
                return self.report(Diagnostic { help: mistake.help, ..error });
            }
        };
        all(expr.parts().map(|part| match *part {
            Expr::Total(symbol) => self.require_values(symbol, node.span, true),
            Expr::Empty => self.require(place.hold, node.span, "`empty` has a meaning only in a hold-and-win stage"),
            _ => Some(()),
        }))?;
        Some(Formula { expr, text: text.into(), span: node.span })
    }

    pub fn rules(&self, node: &Node, place: Place) -> Option<Vec<Rule>> {
        if node.entries().is_some() {
            let help = "start each rule with `- `";
            return self.report(Diagnostic::error(node.span, "expected a list of rules, found a map").help(help));
        }
        all(self.list(node, "rules")?.iter().map(|rule| self.rule(rule, place)))
    }

    fn rule(&self, node: &Node, place: Place) -> Option<Rule> {
        let fields = self.fields(node, "a rule", KEYS)?;
        self.check_actions(node, &fields, place);
        let when = fields.optional("when", |when| self.condition(when, place));
        let draw =
            fields.or("draw", Vec::new(), |draws| self.assignments(draws, place.vars, |table| self.value_table(table)));
        let set = fields.or("set", Vec::new(), |sets| {
            self.assignments(sets, place.vars, |value| self.formula(value, place, false))
        });
        let pay = fields.optional("pay", |pay| self.pay(pay, &fields, place));
        let add_spins = fields.optional("add_spins", |spins| self.spin_count(spins, place));
        let play = fields.optional("play", |stage| self.call(stage, &fields, place));
        let end = fields.or("end", false, |end| self.flag(end));
        Some(Rule {
            span: node.span,
            when: when?,
            draw: draw?,
            set: set?,
            pay: pay?,
            add_spins: add_spins?,
            play: play?,
            end: end?,
        })
    }

    fn check_actions(&self, node: &Node, fields: &Fields, place: Place) {
        let rank = |entry: &Named| ACTIONS.iter().position(|action| *action == entry.name);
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
        for (key, action) in [("label", "pay"), ("spins", "play"), ("with", "play")] {
            if fields.get(action).is_none() && !fields.misspelt(action) {
                fields.refuse(key, &format!("needs a `{action}` in the same rule"));
            }
        }
        if place.hold {
            fields.refuse("add_spins", "doesn't apply to a hold-and-win stage");
        } else if place.finishing {
            fields.refuse("add_spins", "can't be in `finish`, which runs after the last spin");
        }
    }

    /// A map from variables, as their places among `vars`, to whatever `read` makes of the values.
    pub fn assignments<T>(
        &self,
        node: &Node,
        vars: &[String],
        read: impl Fn(&Node) -> Option<T>,
    ) -> Option<Vec<(usize, T)>> {
        let entries = self.filled_map(node, "variables")?;
        // A comma that cut an expression leaves its other half as a key; the first half gets the message.
        let whole = entries.iter().enumerate().filter(|&(at, entry)| at == 0 || entry.value.text() != Some(""));
        let read = all(whole.map(|(_, entry)| self.find(entry.key, "variable", vars).zip(read(entry.value))))?;
        all(entries.iter().map(|entry| entry.value.text().map_or(Some(""), |_| self.text(entry.value, "a value"))))?;
        Some(read)
    }

    fn pay(&self, node: &Node, fields: &Fields, place: Place) -> Option<Pay> {
        let label = fields.optional("label", |label| self.label(label));
        let amount = self.amount(node, place)?;
        let (mut totals, mut vars) = (Vec::new(), Vec::new());
        for part in amount.expr.parts() {
            match part {
                Expr::Total(symbol) if !totals.contains(symbol) => totals.push(*symbol),
                Expr::Var(var) if !vars.contains(var) => vars.push(*var),
                _ => {}
            }
        }
        Some(Pay { amount, label: label?, totals, vars })
    }

    fn call(&self, node: &Node, fields: &Fields, place: Place) -> Option<Call> {
        let spins = fields.optional("spins", |spins| self.spin_count(spins, place));
        let stage = self.find(node, "stage", &names(&self.stages))?;
        if self.is_hold(stage) {
            fields.refuse("spins", "doesn't apply to a hold-and-win stage");
        }
        let with = fields.or("with", Vec::new(), |with| {
            self.assignments(with, &self.var_names(stage), |value| self.formula(value, place, false))
        });
        Some(Call { span: node.span, stage, spins: spins?, with: with? })
    }
}
