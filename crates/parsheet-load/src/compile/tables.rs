//! Weighted tables and step tables.

use super::reader::{Named, NodeReader, all};
use super::slot::{Compiler, names};
use crate::read::Node;
use parsheet_model::{Diagnostic, Ratio, Span, Steps, Table, TableId, Value, Weights};
use std::{collections::HashSet, hash::Hash};

impl NodeReader {
    /// Scales fractional weights to whole numbers in the same proportions. Whole weights stay as they were written.
    pub fn weights(&self, weights: &[Ratio], span: Span) -> Option<Weights> {
        self.require(weights.iter().any(|weight| !weight.is_zero()), span, "these weights are all 0")?;
        let scaled = || {
            let unit = weights.iter().try_fold(Ratio::ONE, |unit, &weight| unit.gcd(weight))?;
            Weights::new(
                weights.iter().map(|weight| Some(weight.div(unit)?.numerator() as u64)).collect::<Option<_>>()?,
            )
        };
        scaled().or_else(|| self.error(span, "these weights are too large or too finely divided to add up exactly"))
    }

    /// Reads a map from counts to entries, and sorts it by count. No count may be below `least`.
    pub fn steps<T>(&self, node: &Node, least: u32, read: impl Fn(&Node) -> Option<T>) -> Option<Steps<T>> {
        let mut seen = HashSet::new();
        let mut steps = all(self.filled_map(node, "counts")?.iter().map(|entry| {
            self.refuse_thousands(entry)?;
            let count = self.whole(entry.key, "a count", least..=1_000_000).and_then(|count| {
                self.require(seen.insert(count), entry.key.span, format!("{count} is given twice")).and(Some(count))
            });
            count.zip(read(entry.value))
        }))?;
        steps.sort_by_key(|&(count, _)| count);
        Some(Steps(steps))
    }

    /// Reports a comma between thousands, since YAML reads `{5: 10,000}` as the entry `5: 10` and a key `000`.
    pub(super) fn refuse_thousands(&self, entry: &Named) -> Option<()> {
        if entry.value.text() != Some("") || !entry.name.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(());
        }
        let help = "a comma parts entries: write numbers without one, as in 10000 or 2.5";
        self.report(Diagnostic::error(entry.key.span, format!("`{}` has no value", entry.name)).help(help))
    }
}

impl Compiler<'_> {
    /// Returns the table that `node` names, or `node` itself if it is a table that is written in place.
    pub fn resolve_table<'n>(&'n self, node: &'n Node) -> Option<&'n Node> {
        match node.text() {
            Some(text) if Ratio::parse(text).is_some() && !names(&self.named_tables).contains(&text) => {
                self.expected(node, "a table such as `{1: 5, 2: 1}`, or a table's name")
            }
            Some(_) => Some(self.named_tables[self.find(node, "table", &names(&self.named_tables))?].value),
            None => Some(node),
        }
    }

    /// Reads a weighted table, whose keys are read by `read`.
    pub fn table<T: Eq + Hash + Clone>(&self, node: &Node, read: impl Fn(&Node) -> Option<T>) -> Option<Table<T>> {
        self.table_of(node, |entry| read(entry.key).zip(self.at_least_zero(entry.value, "a weight")))
    }

    fn table_of<T>(&self, node: &Node, read: impl Fn(&Named) -> Option<(T, Ratio)>) -> Option<Table<T>>
    where
        T: Eq + Hash + Clone,
    {
        let node = self.resolve_table(node)?;
        let mut seen = HashSet::new();
        let read = all(self.filled_map(node, "entries with weights")?.iter().map(|entry| {
            self.refuse_thousands(entry)?;
            let (value, weight) = read(entry)?;
            self.require(seen.insert(value.clone()), entry.key.span, "the table has this value already")?;
            Some((value, weight))
        }))?;
        let (entries, weights): (Vec<T>, Vec<Ratio>) = read.into_iter().unzip();
        Some(Table { entries, weights: self.weights(&weights, node.span)? })
    }

    /// Reads and stores a table of numbers, in which an entry may be `Label: {value: 20, weight: 3}`.
    pub fn value_table(&self, node: &Node) -> Option<TableId> {
        Some(self.add_table(self.numbers(node)?, false))
    }

    pub fn numbers(&self, node: &Node) -> Option<Table<Value>> {
        self.table_of(node, |entry| {
            if entry.value.entries().is_none() {
                return self.number(entry.key).map(Value::from).zip(self.at_least_zero(entry.value, "a weight"));
            }
            let (amount, weight) = self.labelled_entry(entry)?;
            Some((Value { label: Some(self.label(entry.key)?), ..amount.into() }, weight))
        })
    }

    /// Stores the table unless an equal one is there already, and returns its id.
    pub fn add_table(&self, table: Table<Value>, of_symbols: bool) -> TableId {
        let (mut tables, mut symbol_tables) = (self.tables.borrow_mut(), self.symbol_tables.borrow_mut());
        (0..tables.len()).find(|id| tables[*id] == table && symbol_tables.contains(id) == of_symbols).unwrap_or_else(
            || {
                symbol_tables.extend(of_symbols.then_some(tables.len()));
                tables.push(table);
                tables.len() - 1
            },
        )
    }

    /// Returns the value and the weight of an entry such as `Mini: {value: 20, weight: 3}`.
    fn labelled_entry(&self, entry: &Named) -> Option<(Ratio, Ratio)> {
        if Ratio::parse(entry.name).is_some() && entry.value.get("value").is_none() {
            let help = format!("write it as `Mini: {{value: {}, weight: 3}}`", entry.name);
            return self.report(Diagnostic::error(entry.key.span, "a labelled entry starts with its label").help(help));
        }
        let fields = self.fields(entry.value, "a labelled entry", &["value", "weight"])?;
        let value = fields.need("value").and_then(|value| self.number(value));
        value.zip(fields.need("weight").and_then(|weight| self.at_least_zero(weight, "a weight")))
    }

    /// Checks the name and the weights of each named table, even an unused one. Its keys are checked where it is used,
    /// since their meaning depends on that.
    pub fn check_named_tables(&self) -> Option<()> {
        for table in &self.named_tables {
            if table.value.entries().is_none() {
                self.expected::<()>(table.value, "a map of entries with weights");
                continue;
            }
            self.table_of(table.value, |entry| {
                let weight = match entry.value.entries() {
                    _ if self.varies(entry.value.get("weight").unwrap_or(entry.value)) => Ratio::ONE,
                    Some(_) => self.labelled_entry(entry)?.1,
                    None => self.at_least_zero(entry.value, "a weight")?,
                };
                Some((entry.name.to_owned(), weight))
            });
            let clashes = names(&self.reel_sets).contains(&table.name);
            let message =
                format!("`{}` is also the name of a reel set, and a stage's `reels` may name either", table.name);
            self.require(!clashes, table.key.span, message)?;
        }
        Some(())
    }
}
