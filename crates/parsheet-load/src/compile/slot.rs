//! A slot's top-level keys, and the names that its parts share.

use super::reader::{Fields, Named, NodeReader, all, words_of};
use super::{needs, ticks};
use crate::Spec;
use crate::read::Node;
use parsheet_model::{Grid, LabelId, Ratio, ReelSet, Slot, Symbol, Table, TableId, Value, WinRule, limits};
use std::cell::{Cell, RefCell};
use std::ops::Deref;

pub(super) const KEYS: &[&str] = &[
    "bet",
    "grid",
    "symbols",
    "groups",
    "tables",
    "values",
    "reels",
    "wins",
    "state",
    "jackpots",
    "stages",
    "strategies",
    "modes",
];

/// The names and tables that the parts of one slot share while it is compiled.
///
/// The sibling files add a method for each part. The compiler derefs to its `NodeReader`.
pub(super) struct Compiler<'a> {
    reader: &'a NodeReader,
    pub spec: &'a Spec,
    /// The model's tree, with its variant and every `extends` written out.
    pub root: &'a Node,
    pub symbols: Vec<String>,
    pub groups: Vec<(String, Vec<Symbol>)>,
    /// Each stage's grid with its node, followed by the model's. A grid that has a mistake is `None`, and checks
    /// against it are skipped.
    grids: Vec<(Option<Grid>, Option<&'a Node>)>,
    /// The index in `grids` of the grid that applies to what is being compiled.
    in_use: Cell<usize>,
    pub named_tables: Vec<Named<'a>>,
    pub reel_sets: Vec<Named<'a>>,
    /// A mode's `reels`, as pairs of indices: the reel set that a stage names, and the set that replaces it.
    pub swaps: &'a [(usize, usize)],
    pub win_rules: Vec<Named<'a>>,
    /// Each win rule with its name. A rule that has a mistake is `None`.
    pub compiled_wins: Vec<(String, Option<WinRule>)>,
    pub state: Vec<Named<'a>>,
    pub jackpots: Vec<String>,
    pub stages: Vec<Named<'a>>,
    pub strategies: Vec<Named<'a>>,
    /// The index of the strategy in force.
    pub strategy: usize,
    pub tables: RefCell<Vec<Table<Value>>>,
    /// The tables in `tables` whose values are symbols.
    pub symbol_tables: RefCell<Vec<TableId>>,
    pub labels: RefCell<Vec<String>>,
}

impl Deref for Compiler<'_> {
    type Target = NodeReader;

    fn deref(&self) -> &NodeReader {
        self.reader
    }
}

pub(super) fn names<'a>(entries: &[Named<'a>]) -> Vec<&'a str> {
    entries.iter().map(|entry| entry.name).collect()
}

/// Compiles a slot. `swaps` are a mode's replacements of reel sets, and `labels` are labels to declare although no rule
/// names them, as a custom game needs.
pub(super) fn compile<'a>(
    reader: &'a NodeReader,
    spec: &'a Spec,
    root: &'a Node,
    fields: &Fields<'a>,
    swaps: &'a [(usize, usize)],
    labels: &[Node],
) -> Option<Slot> {
    let bet = fields.need("bet").and_then(|bet| reader.above_zero(bet, "the bet"));
    let max_win = fields.optional("max_win", |cap| reader.above_zero(cap, "`max_win`"));
    let section = |key: &str, what: &str| fields.get(key).and_then(|node| reader.map(node, what)).unwrap_or_default();
    let stages = fields.need("stages").and_then(|stages| reader.filled_map(stages, "stages"));
    let symbols = fields.need("symbols").and_then(|symbols| symbol_names(reader, symbols));
    let mut compiler = Compiler {
        reader,
        spec,
        root,
        symbols: symbols?,
        groups: Vec::new(),
        grids: Vec::new(),
        in_use: Cell::new(0),
        named_tables: section("tables", "tables"),
        reel_sets: section("reels", "reel sets"),
        swaps,
        win_rules: section("wins", "win rules"),
        compiled_wins: Vec::new(),
        state: section("state", "variables"),
        jackpots: section("jackpots", "jackpots").iter().map(|jackpot| jackpot.name.into()).collect(),
        stages: stages.unwrap_or_default(),
        strategies: section("strategies", "strategies"),
        strategy: 0,
        tables: RefCell::default(),
        symbol_tables: RefCell::default(),
        labels: RefCell::default(),
    };
    let vars = (0..compiler.stages.len()).flat_map(|stage| compiler.vars_of(stage).names).collect();
    reader.variables.replace(vars);
    compiler.strategy = compiler.chosen_strategy()?;
    compiler.read_groups(&section("groups", "groups of symbols"));
    compiler.read_grids(fields.need("grid"));
    compiler.check_named_tables()?;
    all(labels.iter().map(|label| compiler.label(label)));
    let none = vec![None; compiler.symbols.len()];
    let values = fields.or("values", none.clone(), |values| compiler.values(values, none));
    let reel_sets = all(compiler.reel_sets.iter().map(|set| {
        compiler.use_grid(|stage| may_spin(root, stage, set.name));
        compiler.reel_set(*set)
    }));
    let win_rule = |rule: &Named| {
        compiler.use_grid(|stage| pays_by(stage, rule.name));
        (rule.name.into(), compiler.win_rule(*rule, bet.unwrap_or(Ratio::ONE)))
    };
    compiler.compiled_wins = compiler.win_rules.iter().map(win_rule).collect();
    // If one of these sections is misspelt, every stage would repeat that mistake.
    if compiler.stages.is_empty()
        || ["tables", "values", "reels", "wins", "state", "groups"].iter().any(|key| fields.misspelt(key))
    {
        return None;
    }
    let state = compiler.read_state();
    let stages = compiler.all_stages(values.as_deref(), reel_sets.as_deref());
    let modes = compiler.modes(fields.get("modes"));
    let (mut stages, mut reel_sets) = (stages?, reel_sets?);
    let jackpots = compiler.read_jackpots(&mut stages);
    compiler.refuse_unknown_choices(&stages)?;
    // Bonus stages spin this set of no reels.
    if (0..stages.len()).any(|stage| compiler.is_bonus(stage)) {
        reel_sets.push(ReelSet {
            name: String::new(),
            span: root.span,
            reels: Vec::new(),
            linked: Vec::new(),
            top: None,
        });
    }
    let mut slot = Slot {
        bet: bet?,
        max_win: max_win?,
        round_win: reader.round_win(fields)?,
        ticks: 1,
        amounts_are_whole: false,
        grid: compiler.grids.pop()?.0?,
        symbol_spans: fields.get("symbols")?.items()?.iter().map(|symbol| symbol.span).collect(),
        symbols: compiler.symbols,
        tables: compiler.tables.into_inner(),
        values: values?,
        reel_sets,
        win_rules: compiler.compiled_wins.into_iter().map(|(_, rule)| rule).collect::<Option<_>>()?,
        stages,
        labels: compiler.labels.into_inner(),
        modes: modes?,
        symbol_tables: compiler.symbol_tables.into_inner(),
        state: state?,
        jackpots: jackpots?,
        strategies: compiler.strategies.iter().map(|strategy| strategy.name.into()).collect(),
        strategy: compiler.strategy,
    };
    needs::find(reader, &mut slot)?;
    (slot.ticks, slot.amounts_are_whole) = ticks::per_bet(&slot);
    if let Some(node) = fields.get("round_win") {
        let is_stateless = slot.state.is_empty() && slot.jackpots.is_empty();
        reader.require(
            is_stateless,
            node.span,
            "`round_win` doesn't go with `state` or `jackpots`; a `wallet` can round such a game's wins",
        )?;
        reader.require(
            slot.win_rounding().is_some(),
            node.span,
            "the game's amounts are too finely divided to be rounded so",
        )?;
    }
    if let Some(cap) = fields.get("max_win") {
        reader.require(slot.cap().is_some(), cap.span, "`max_win` is too large")?;
    }
    Some(slot)
}

fn symbol_names(reader: &NodeReader, node: &Node) -> Option<Vec<String>> {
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
            Some(name) if reader.parameters.iter().any(|(known, _)| known == name) => {
                reader.error(item.span, format!("`{name}` is also the name of a parameter"))
            }
            name => name.map(|name| symbols.push(name.into())),
        };
    }
    Some(symbols)
}

impl<'a> Compiler<'a> {
    fn read_grids(&mut self, of_model: Option<&'a Node>) {
        let usual = (of_model.and_then(|grid| self.read_grid(grid)), of_model);
        let own = |stage: &Named<'a>| {
            stage.value.get("grid").map_or_else(|| usual.clone(), |grid| (self.read_grid(grid), Some(grid)))
        };
        self.grids = self.stages.iter().map(own).chain([usual.clone()]).collect();
    }

    pub fn grid(&self) -> Option<&Grid> {
        self.grids[self.in_use.get()].0.as_ref()
    }

    pub fn grid_node(&self) -> Option<&'a Node> {
        self.grids[self.in_use.get()].1
    }

    pub fn use_grid_of(&self, stage: usize) {
        self.in_use.set(stage);
    }

    /// Switches to the grid of the first stage for which `such` holds, or to the model's grid if there is none.
    fn use_grid(&self, such: impl Fn(&Node) -> bool) {
        self.use_grid_of(self.stages.iter().position(|stage| such(stage.value)).unwrap_or(self.stages.len()));
    }

    /// Returns the id of the label that the node names, and adds the label if this is its first use.
    pub fn label(&self, node: &Node) -> Option<LabelId> {
        let name = self.text(node, "a label")?;
        self.require(name != "max_win", node.span, "`max_win` can't be a label, since it names the cap")?;
        let mut labels = self.labels.borrow_mut();
        let index = labels.iter().position(|known| known == name).unwrap_or(labels.len());
        if index == labels.len() {
            // Only the first label over the limit is reported, since there may be thousands.
            (index <= limits::LABELS).then(|| labels.push(name.into()))?;
            self.require(index < limits::LABELS, node.span, format!("a model may have {} labels", limits::LABELS))?;
        }
        Some(index as LabelId)
    }
}

/// Whether the stage names this reel set, or names one that some mode replaces with it.
pub(super) fn may_spin(root: &Node, stage: &Node, set: &str) -> bool {
    let Some(reels) = stage.get("reels") else { return false };
    let reels = reels.text().and_then(|name| root.get("tables")?.get(name)).unwrap_or(reels);
    let modes = root.get("modes").and_then(Node::entries).unwrap_or_default();
    let swaps = modes.iter().filter_map(|(_, mode)| mode.get("reels")?.entries()).flatten();
    let replaced = swaps.filter(|(_, by)| by.text() == Some(set)).filter_map(|(name, _)| name.text());
    let is_chosen =
        |name: &str| reels.text().is_some_and(|text| text.contains('(') && words_of(text).any(|word| word == name));
    replaced.chain([set]).any(|name| reels.text() == Some(name) || reels.get(name).is_some() || is_chosen(name))
}

/// Whether the stage has reels and uses this win rule. A stage without `wins` uses every rule.
pub(super) fn pays_by(stage: &Node, rule: &str) -> bool {
    let lists = |wins: &Node| wins.items().unwrap_or_default().iter().any(|name| name.text() == Some(rule));
    stage.get("reels").is_some() && stage.get("wins").is_none_or(lists)
}
