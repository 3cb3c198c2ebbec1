//! Symbols, their groups and their values.

use super::reader::{Named, all};
use super::slot::Compiler;
use crate::read::Node;
use parsheet_model::{Diagnostic, Ratio, Span, Symbol, Table, TableId, Value, Weights};

impl Compiler<'_> {
    pub fn symbol(&self, node: &Node) -> Option<Symbol> {
        self.find(node, "symbol", &self.symbols).map(|index| index as Symbol)
    }

    pub fn group(&self, name: &str) -> Option<&[Symbol]> {
        self.groups.iter().find(|(known, _)| known == name).map(|(_, symbols)| &symbols[..])
    }

    /// Returns the symbol that the node names, or all the symbols of the group that it names.
    pub fn members(&self, node: &Node) -> Option<Vec<Symbol>> {
        node.text()
            .and_then(|name| self.group(name))
            .map_or_else(|| Some(vec![self.symbol(node)?]), |group| Some(group.into()))
    }

    /// Reads a list of symbols and groups, or the name of one group.
    pub fn symbol_list(&self, node: &Node) -> Option<Vec<Symbol>> {
        if let Some(group) = node.text().and_then(|name| self.group(name)) {
            return Some(group.into());
        }
        let listed = all(self.list(node, "symbols")?.iter().map(|item| Some((item, self.members(item)?))))?;
        self.each_once(listed.into_iter().map(|(item, symbols)| (item, symbols, ())))
            .map(|all| all.into_iter().map(|(symbol, ())| symbol).collect())
    }

    /// Reads a map whose keys are symbols or groups, and returns an entry for each symbol.
    pub fn by_symbol<T: Clone>(
        &self,
        entries: &[Named],
        read: impl Fn(&Node) -> Option<T>,
    ) -> Option<Vec<(Symbol, T)>> {
        let read = all(entries.iter().map(|entry| self.members(entry.key).zip(read(entry.value))))?;
        self.each_once(entries.iter().zip(read).map(|(entry, (symbols, value))| (entry.key, symbols, value)))
    }

    /// Pairs each symbol with its item's value, and reports a symbol that comes twice.
    fn each_once<'n, T: Clone>(
        &self,
        items: impl Iterator<Item = (&'n Node, Vec<Symbol>, T)>,
    ) -> Option<Vec<(Symbol, T)>> {
        let mut each: Vec<(Symbol, T)> = Vec::new();
        for (node, symbols, value) in items {
            for symbol in symbols {
                let message = format!("`{}` is listed twice", self.symbols[usize::from(symbol)]);
                self.require(each.iter().all(|(known, _)| *known != symbol), node.span, message)?;
                each.push((symbol, value.clone()));
            }
        }
        Some(each)
    }

    /// Reads the groups in order. A group may name the groups before it.
    pub fn read_groups(&mut self, groups: &[Named]) {
        for entry in groups {
            self.own_name(entry, "group");
            self.require(
                !["any", "blank"].contains(&entry.name),
                entry.key.span,
                format!("`{}` has a meaning of its own", entry.name),
            );
            let symbols = self.list_of(entry.value, "symbols", Some).and_then(|_| self.symbol_list(entry.value));
            self.groups.push((entry.name.into(), symbols.unwrap_or(vec![0])));
        }
    }

    /// Checks that the entry has a valid name, which no symbol, group or parameter has.
    pub fn own_name(&self, entry: &Named, what: &str) -> Option<()> {
        let owners = [
            ("symbol", self.symbols.iter().any(|name| name == entry.name)),
            ("group", self.group(entry.name).is_some()),
            ("parameter", self.parameters.iter().any(|(name, _)| name == entry.name)),
        ];
        self.name(entry, what)?;
        let owner = owners.iter().find(|(_, clashes)| *clashes);
        owner.map_or(Some(()), |(owner, _)| {
            self.error(entry.key.span, format!("`{}` is also the name of a {owner}", entry.name))
        })
    }

    /// Reads a weighted table of symbols. The node may also be a group or a list, whose symbols are equally likely.
    pub fn symbol_table(&self, node: &Node, read: impl Fn(&Node) -> Option<Symbol>) -> Option<Table<Symbol>> {
        let is_table = |name: &str| self.named_tables.iter().any(|table| table.name == name);
        if node.items().is_none() && node.text().is_none_or(|name| is_table(name) || self.group(name).is_none()) {
            return self.table(node, read);
        }
        let entries = self.symbol_list(node)?;
        self.require(!entries.is_empty(), node.span, "this list of symbols is empty")?;
        Some(Table { weights: Weights::even(entries.len()), entries })
    }

    /// Reads a table of symbols for a variable to draw from, with each symbol's index as the value.
    pub fn symbol_values(&self, node: &Node) -> Option<Table<Value>> {
        let Table { entries, weights } = self.symbol_table(node, |key| self.symbol(key))?;
        Some(Table { entries: entries.into_iter().map(|symbol| Ratio::whole(symbol.into()).into()).collect(), weights })
    }

    /// Reads a `values` key, and lays its tables over the inherited `values`, which are indexed by symbol.
    pub fn values(&self, node: &Node, mut values: Vec<Option<TableId>>) -> Option<Vec<Option<TableId>>> {
        let read =
            self.by_symbol(&self.map(node, "symbols and their tables")?, |table| self.values_of_symbol(table))?;
        read.into_iter().for_each(|(symbol, table)| values[usize::from(symbol)] = Some(table));
        Some(values)
    }

    /// Reads the values of a symbol, which are a table or a single number.
    pub fn values_of_symbol(&self, node: &Node) -> Option<TableId> {
        if self.is_number(node) && self.named_tables.iter().all(|table| Some(table.name) != node.text()) {
            return Some(self.add_table(Table::certain(self.number(node)?.into()), false));
        }
        self.value_table(node)
    }

    /// Returns the symbol's entry in the `values` of `owner`, which is the model or a stage.
    pub fn values_node<'n>(&self, owner: &'n Node, symbol: Symbol) -> Option<&'n Node> {
        let names_it = |key: &str| {
            key == self.symbols[usize::from(symbol)] || self.group(key).is_some_and(|group| group.contains(&symbol))
        };
        owner.get("values")?.entries()?.iter().find(|(key, _)| key.text().is_some_and(names_it)).map(|(_, table)| table)
    }

    /// Reports a symbol whose value is read, if no `values` names it.
    pub fn require_values(&self, symbol: Symbol, span: Span, in_stages_too: bool) -> Option<()> {
        let name = &self.symbols[usize::from(symbol)];
        let stages = self.stages.iter().filter(|_| in_stages_too).map(|stage| stage.value);
        if stages.chain([self.root]).any(|owner| self.values_node(owner, symbol).is_some()) {
            return Some(());
        }
        let help = format!("give it a table, as in `values: {{{name}: {{1: 5, 2: 1}}}}`, or one value");
        self.report(Diagnostic::error(span, format!("`{name}` has no values")).help(help))
    }
}
