//! A slot's top-level keys, and the names that its parts share.

use super::reader::{Fields, Named, Reader, all};
use super::ticks;
use crate::read::Node;
use crate::{Diagnostic, Grid, LabelId, Ratio, Slot, Spec, Symbol, Table, TableId, Value, limits};
use std::{cell::RefCell, ops::Deref};

pub(super) const KEYS: &[&str] = &["bet", "grid", "symbols", "tables", "values", "reels", "wins", "stages", "modes"];

pub(super) struct Compiler<'a> {
    reader: &'a Reader,
    pub spec: &'a Spec,
    pub symbols: Vec<String>,
    /// `None` if it has a mistake; checks against it are then left out.
    pub grid: Option<Grid>,
    pub named_tables: Vec<Named<'a>>,
    pub reel_sets: Vec<Named<'a>>,
    pub win_rules: Vec<Named<'a>>,
    pub stages: Vec<Named<'a>>,
    pub tables: RefCell<Vec<Table<Value>>>,
    pub labels: RefCell<Vec<String>>,
}

impl Deref for Compiler<'_> {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        self.reader
    }
}

pub(super) fn names<'a>(entries: &[Named<'a>]) -> Vec<&'a str> {
    entries.iter().map(|entry| entry.name).collect()
}

pub(super) fn compile<'a>(reader: &'a Reader, spec: &'a Spec, fields: &Fields<'a>) -> Option<Slot> {
    let bet = fields.need("bet").and_then(|bet| reader.above_zero(bet, "the bet"));
    let max_win = fields.optional("max_win", |cap| reader.above_zero(cap, "`max_win`"));
    let section = |key: &str, what: &str| fields.get(key).and_then(|node| reader.map(node, what)).unwrap_or_default();
    let stages = fields.need("stages").and_then(|stages| reader.filled_map(stages, "stages"));
    let symbols = fields.need("symbols").and_then(|symbols| self::symbols(reader, symbols));
    let mut compiler = Compiler {
        reader,
        spec,
        symbols: symbols?,
        grid: None,
        named_tables: section("tables", "tables"),
        reel_sets: section("reels", "reel sets"),
        win_rules: section("wins", "win rules"),
        stages: stages.unwrap_or_default(),
        tables: RefCell::default(),
        labels: RefCell::default(),
    };
    compiler.grid = fields.need("grid").and_then(|grid| compiler.read_grid(grid));
    compiler.check_named_tables();
    let none = vec![None; compiler.symbols.len()];
    let values = fields.or("values", none.clone(), |values| compiler.values(values, none));
    let reel_sets = all(compiler.reel_sets.iter().map(|set| compiler.reel_set(*set)));
    let win_rules = all(compiler.win_rules.iter().map(|rule| compiler.win_rule(*rule, bet.unwrap_or(Ratio::ONE))));
    // Without these, every stage would repeat their mistake.
    if compiler.stages.is_empty() || ["tables", "values", "reels", "wins"].iter().any(|key| fields.misspelt(key)) {
        return None;
    }
    let stages = compiler.all_stages(values.as_deref());
    let modes = compiler.modes(fields.get("modes"));
    let mut slot = Slot {
        bet: bet?,
        max_win: max_win?,
        ticks: 1,
        grid: compiler.grid?,
        symbols: compiler.symbols,
        tables: compiler.tables.into_inner(),
        values: values?,
        reel_sets: reel_sets?,
        win_rules: win_rules?,
        stages: stages?,
        labels: compiler.labels.into_inner(),
        modes: modes?,
    };
    slot.ticks = ticks::per_bet(&slot);
    if let Some(cap) = fields.get("max_win") {
        reader.require(slot.cap().is_some(), cap.span, "`max_win` is too large")?;
    }
    Some(slot)
}

fn symbols(reader: &Reader, node: &Node) -> Option<Vec<String>> {
    let items = reader.list(node, "symbols")?;
    let message = format!("a slot has from 1 to {} symbols", limits::SYMBOLS);
    reader.require((1..=limits::SYMBOLS).contains(&items.len()), node.span, message)?;
    let mut symbols: Vec<String> = Vec::new();
    for item in items {
        match reader.text(item, "a symbol's name") {
            Some("any") => reader.error(item.span, "`any` can't be a symbol's name, since combos use it"),
            Some(name) if symbols.iter().any(|known| known == name) => {
                reader.error(item.span, format!("`{name}` is listed twice"))
            }
            name => name.map(|name| symbols.push(name.into())),
        };
    }
    Some(symbols)
}

impl Compiler<'_> {
    pub fn symbol(&self, node: &Node) -> Option<Symbol> {
        self.find(node, "symbol", &self.symbols).map(|index| index as Symbol)
    }

    pub fn symbol_list(&self, node: &Node) -> Option<Vec<Symbol>> {
        Some(self.find_each(node, "symbol", &self.symbols)?.into_iter().map(|index| index as Symbol).collect())
    }

    pub fn label(&self, node: &Node) -> Option<LabelId> {
        let name = self.text(node, "a label")?;
        self.require(name != "max_win", node.span, "`max_win` can't be a label, since it names the cap")?;
        let mut labels = self.labels.borrow_mut();
        let index = labels.iter().position(|known| known == name).unwrap_or(labels.len());
        if index == labels.len() {
            self.require(index < limits::LABELS, node.span, format!("a model may have {} labels", limits::LABELS))?;
            labels.push(name.into());
        }
        Some(index as LabelId)
    }

    /// `values`, laid over those that apply otherwise.
    pub fn values(&self, node: &Node, mut values: Vec<Option<TableId>>) -> Option<Vec<Option<TableId>>> {
        let entries = self.map(node, "symbols and their tables")?;
        let read = all(entries.iter().map(|entry| self.symbol(entry.key).zip(self.value_table(entry.value))))?;
        read.into_iter().for_each(|(symbol, table)| values[usize::from(symbol)] = Some(table));
        Some(values)
    }

    /// Reports a symbol whose value is read, if no `values` names it.
    pub fn require_values(&self, symbol: Symbol, span: crate::Span, in_stages_too: bool) -> Option<()> {
        let name = &self.symbols[usize::from(symbol)];
        let stages = self.stages.iter().filter(|_| in_stages_too).map(|stage| stage.value);
        if stages.chain([&self.spec.root]).any(|owner| owner.get("values").is_some_and(|all| all.get(name).is_some())) {
            return Some(());
        }
        let help = format!("give it a table, as in `values: {{{name}: {{1: 5, 2: 1}}}}`");
        self.report(Diagnostic::error(span, format!("`{name}` has no values")).help(help))
    }
}
