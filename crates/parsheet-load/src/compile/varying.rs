//! Tables whose weights are formulas, and reel sets that a formula chooses.

use super::formulas::{Moment, RuleSite};
use super::reader::{all, words_of};
use super::slot::{Compiler, names};
use crate::formula::Type;
use crate::read::{Node, NodeKind};
use parsheet_model::{Comparison, Diagnostic, Expr, FIRST_SET, Formula, Ratio, Table, Weights};

/// The built-in names that make a weight a formula, as the name of a variable does.
const READINGS: [&str; 14] = [
    "spin",
    "empty",
    "respins",
    "drops",
    "round_win",
    "count",
    "cells",
    "total",
    "reel",
    "row",
    "value",
    "mark",
    "size",
    "symbol",
];

impl Compiler<'_> {
    /// Whether a number must be worked out in play.
    pub fn varies(&self, node: &Node) -> bool {
        let is_parameter = |word: &str| self.parameters.iter().any(|(name, _)| name == word);
        let varies = |word: &str| READINGS.contains(&word) || self.variables.borrow().iter().any(|var| var == word);
        words_of(node.text().unwrap_or_default()).any(|word| varies(word) && !is_parameter(word))
    }

    /// Reads a table with `read`, allowing its weights to be formulas.
    pub fn varying_table<T>(
        &self,
        node: &Node,
        site: RuleSite,
        read: impl Fn(&Node) -> Option<Table<T>>,
    ) -> Option<Table<T>> {
        let named = self.named_tables.iter().find(|table| Some(table.name) == node.text());
        let mut even = named.map_or(node, |table| table.value).clone();
        let NodeKind::Map(entries) = &mut even.kind else { return read(node) };
        let mut weights = Vec::new();
        for (_, entry) in entries {
            let weight = if entry.get("weight").is_some() { entry.get_mut("weight")? } else { entry };
            weights.push(std::mem::replace(weight, Node::from_text("1", weight.span)));
        }
        if !weights.iter().any(|weight| self.varies(weight)) {
            return read(node);
        }
        let formulas = all(weights.iter().map(|weight| self.formula(weight, site, Type::Number)));
        let (entries, formulas) = (read(&even)?.entries, formulas?);
        (entries.len() == formulas.len()).then(|| Table { entries, weights: Weights::varying(formulas) })
    }

    /// Reads an `if` or an `nth` that gives a reel set, as a table in which that set has all the weight.
    pub fn chosen_reel_set(&self, node: &Node, site: RuleSite) -> Option<Table<usize>> {
        let sets =
            names(&self.reel_sets).into_iter().zip(FIRST_SET..).map(|(name, set)| (name.into(), Ratio::whole(set)));
        let known: Vec<(String, Ratio)> = sets.chain(self.parameters.iter().cloned()).collect();
        let formula = self.formula_with(node, site.at(Moment::BeforeSpin), Type::Number, &known)?;
        let mut entries = Vec::new();
        if add_results(&formula.expr, self.reel_sets.len(), &mut entries).is_none() {
            let help =
                "choose between the names of reel sets, as in `if(level >= 2, rich, usual)` or `nth(level, a, b, c)`";
            return self.report(Diagnostic::error(node.span, "this doesn't always give a reel set").help(help));
        }
        let weight = |&set: &usize| {
            let sides = [formula.expr.clone(), Expr::Number(Ratio::whole(FIRST_SET + set as i64))];
            Formula { expr: Expr::Compare(Comparison::Equal, sides.into()), ..formula.clone() }
        };
        Some(Table { weights: Weights::varying(entries.iter().map(weight).collect()), entries })
    }
}

/// Lists the reel sets that an expression may give, each once. Returns `None` if it may give anything else.
fn add_results(expr: &Expr, sets: usize, results: &mut Vec<usize>) -> Option<()> {
    if let Expr::If(_) | Expr::Nth(_) = expr {
        return expr.operands()[1..].iter().try_for_each(|branch| add_results(branch, sets, results));
    }
    let set = usize::try_from(expr.as_number()?.as_whole()?.checked_sub(FIRST_SET)?).ok().filter(|&set| set < sets)?;
    results.extend((!results.contains(&set)).then_some(set));
    Some(())
}
