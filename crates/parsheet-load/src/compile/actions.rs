//! The actions of a rule that draw, pay and play other stages.

use super::formulas::RuleSite;
use super::reader::{Fields, all};
use super::slot::{Compiler, names};
use crate::read::Node;
use parsheet_model::{Action, Call, Diagnostic, Expr, Pay, Reading, Symbol, Table, Take, Value};

impl Compiler<'_> {
    /// Reads the table that `var` draws from, which holds symbols if the variable does and numbers otherwise.
    fn table_for(&self, var: usize, node: &Node, site: RuleSite) -> Option<Table<Value>> {
        if site.vars.symbols.contains(&var) { self.symbol_values(node) } else { self.numbers(node) }
    }

    pub fn draw(&self, var: usize, node: &Node, site: RuleSite) -> Option<Action> {
        let table = self.varying_table(node, site, |table| self.table_for(var, table, site))?;
        let weights = table.weights.formulas().to_vec();
        Some(Action::Draw(var, self.add_table(table, site.vars.symbols.contains(&var)), weights))
    }

    /// Compiles a draw without replacement. All the rules of a stage that take from the same named deck share it.
    pub fn take(&self, var: usize, node: &Node, site: RuleSite) -> Option<Take> {
        let table = self.add_table(self.table_for(var, node, site)?, site.vars.symbols.contains(&var));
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

    pub fn pay(&self, node: &Node, fields: &Fields, site: RuleSite) -> Option<Pay> {
        let label = fields.optional("label", |label| self.label(label));
        let amount = self.amount(node, site)?;
        let (mut totals, mut vars, mut reads_cell) = (Vec::new(), Vec::new(), false);
        for part in amount.expr.parts() {
            match part {
                Expr::Total(symbol) if !totals.contains(symbol) => totals.push(*symbol),
                Expr::Var(var) if !vars.contains(var) => vars.push(*var),
                Expr::Reading(Reading::Value) => reads_cell = true,
                Expr::Sum(_, term) if term.parts().any(|part| *part == Expr::Reading(Reading::Value)) => {
                    totals = (0..self.symbols.len() as Symbol).collect();
                }
                _ => {}
            }
        }
        Some(Pay { amount, label: label?, totals, vars, reads_cell })
    }

    pub fn call(&self, node: &Node, fields: &Fields, site: RuleSite) -> Option<Call> {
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
        let returns = fields.or("returns", Vec::new(), |returns| {
            let theirs = self.vars_of(stage);
            self.assignments(returns, &site.vars.names, |var, source| {
                let Some(from) = theirs.names.iter().position(|name| Some(&**name) == source.text()) else {
                    let message = format!("this must be a variable of `{}`", self.stages[stage].name);
                    let help = "work the result out in that stage's `finish`, and set one of its `vars` to it";
                    return self.report(Diagnostic::error(source.span, message).help(help));
                };
                let is_alike = var == usize::MAX || site.vars.symbols.contains(&var) == theirs.symbols.contains(&from);
                self.require(is_alike, source.span, "one of these variables holds a symbol, and the other a number")
                    .and(Some(from))
            })
        });
        Some(Call { span: node.span, stage, spins: spins?, with: with?, returns: returns? })
    }
}
