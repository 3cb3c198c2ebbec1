//! A slot's top-level keys, and the names that its parts share.

use super::reader::{Fields, Named, Reader, all};
use super::{needs, symbols, ticks};
use crate::read::Node;
use crate::{Grid, LabelId, Ratio, ReelSet, Slot, Spec, Symbol, Table, TableId, Value, WinRule, limits};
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

pub(super) struct Compiler<'a> {
    reader: &'a Reader,
    pub spec: &'a Spec,
    /// With its variant and every `extends` written out.
    pub root: &'a Node,
    pub symbols: Vec<String>,
    pub groups: Vec<(String, Vec<Symbol>)>,
    /// By stage, and then the model's. `None` if it has a mistake; checks against it are then left out.
    grids: Vec<(Option<Grid>, Option<&'a Node>)>,
    /// Which of those applies to what is being compiled.
    in_use: Cell<usize>,
    pub named_tables: Vec<Named<'a>>,
    pub reel_sets: Vec<Named<'a>>,
    /// A mode's `reels`: the set that a stage names, and the one that it gets.
    pub swaps: &'a [(usize, usize)],
    pub win_rules: Vec<Named<'a>>,
    pub compiled_wins: Vec<(String, Option<WinRule>)>,
    pub state: Vec<Named<'a>>,
    pub jackpots: Vec<String>,
    pub stages: Vec<Named<'a>>,
    pub strategies: Vec<Named<'a>>,
    pub strategy: usize,
    pub tables: RefCell<Vec<Table<Value>>>,
    pub symbol_tables: RefCell<Vec<TableId>>,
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

/// `labels` are those that no rule names.
pub(super) fn compile<'a>(
    reader: &'a Reader,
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
    let symbols = fields.need("symbols").and_then(|symbols| symbols::symbols(reader, symbols));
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
    // Without these, every stage would repeat their mistake.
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
    if let Some(cap) = fields.get("max_win") {
        reader.require(slot.cap().is_some(), cap.span, "`max_win` is too large")?;
    }
    Some(slot)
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

    /// That of the first such stage, or else the model's.
    fn use_grid(&self, such: impl Fn(&Node) -> bool) {
        self.use_grid_of(self.stages.iter().position(|stage| such(stage.value)).unwrap_or(self.stages.len()));
    }

    pub fn label(&self, node: &Node) -> Option<LabelId> {
        let name = self.text(node, "a label")?;
        self.require(name != "max_win", node.span, "`max_win` can't be a label, since it names the cap")?;
        let mut labels = self.labels.borrow_mut();
        let index = labels.iter().position(|known| known == name).unwrap_or(labels.len());
        if index == labels.len() {
            // Only the first that is too many is named, since there may be thousands.
            (index <= limits::LABELS).then(|| labels.push(name.into()))?;
            self.require(index < limits::LABELS, node.span, format!("a model may have {} labels", limits::LABELS))?;
        }
        Some(index as LabelId)
    }
}

/// Whether the stage names this reel set, or one that some mode exchanges for it.
pub(super) fn may_spin(root: &Node, stage: &Node, set: &str) -> bool {
    let Some(reels) = stage.get("reels") else { return false };
    let reels = reels.text().and_then(|name| root.get("tables")?.get(name)).unwrap_or(reels);
    let modes = root.get("modes").and_then(Node::entries).unwrap_or_default();
    let swaps = modes.iter().filter_map(|(_, mode)| mode.get("reels")?.entries()).flatten();
    let replaced = swaps.filter(|(_, by)| by.text() == Some(set)).filter_map(|(name, _)| name.text());
    replaced.chain([set]).any(|name| reels.text() == Some(name) || reels.get(name).is_some())
}

pub(super) fn pays_by(stage: &Node, rule: &str) -> bool {
    let lists = |wins: &Node| wins.items().unwrap_or_default().iter().any(|name| name.text() == Some(rule));
    stage.get("reels").is_some() && stage.get("wins").is_none_or(lists)
}
