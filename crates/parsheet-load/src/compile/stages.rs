//! The keys that every kind of stage has: its variables, its length and its rules.

use super::formulas::{Moment, RuleSite};
use super::reader::{Named, all};
use super::slot::{Compiler, names};
use crate::formula::Vars;
use crate::read::Node;
use parsheet_model::{Diagnostic, Needs, Ratio, ReelSet, Stage, StageKind, TableId, limits};

const KEYS: &[&str] = &["extends", "type", "max_spins", "min_win", "vars", "start", "each_spin", "finish"];
const SPIN_KEYS: &[&str] = &[
    "grid",
    "reels",
    "wins",
    "pay_first",
    "credit_wins",
    "spins",
    "multiplier",
    "final_multiplier",
    "open",
    "modifiers",
    "cascade",
    "before_spin",
    "on_land",
    "on_win",
    "on_drop",
    "on_settle",
];
const HOLD_KEYS: &[&str] = &["grid", "hold", "respins", "lands", "values", "passing", "open"];

impl Compiler<'_> {
    pub fn is_bonus(&self, stage: usize) -> bool {
        self.stages[stage].value.get("type").and_then(Node::text) == Some("bonus")
    }

    /// Whether the stage is compiled as hold-and-win. If its `type` is missing or misspelt, its other keys decide.
    pub fn is_hold(&self, stage: usize) -> bool {
        let node = self.stages[stage].value;
        let is_other = |kind: &Node| !matches!(kind.text(), Some("spin" | "bonus"));
        node.get("type").map_or(node.get("lands").is_some(), |kind| is_other(kind) && node.get("reels").is_none())
    }

    /// Returns the names of a stage's variables, starting with the model's `state`.
    ///
    /// They are known before the stage is compiled, so that its callers can name them.
    pub fn vars_of(&self, stage: usize) -> Vars {
        let own = self.stages[stage].value.get("vars").and_then(Node::entries).unwrap_or_default();
        let own = own.iter().filter_map(|(name, value)| Some((name.text()?, value)));
        let symbols =
            own.clone().zip(self.state.len()..).filter(|((_, value), _)| self.starting_symbol(value).is_some());
        Vars {
            names: names(&self.state).into_iter().chain(own.clone().map(|(name, _)| name)).map(String::from).collect(),
            symbols: symbols.map(|(_, var)| var).collect(),
            ..Vars::default()
        }
    }

    /// Returns the node of the symbol that a variable starts with, if it has one. Such a variable holds symbols.
    ///
    /// A symbol whose name looks like a number is written as `{symbol: 10}`.
    fn starting_symbol<'n>(&self, value: &'n Node) -> Option<&'n Node> {
        let is_symbol = |text: &str| Ratio::parse(text).is_none() && self.symbols.iter().any(|name| name == text);
        let has_one_key = value.entries().is_some_and(|all| all.len() == 1);
        if has_one_key { value.get("symbol") } else { value.text().is_some_and(is_symbol).then_some(value) }
    }

    /// Compiles every stage. `values` and `sets` are the model's, and each is `None` if it has a mistake.
    pub fn all_stages(&self, values: Option<&[Option<TableId>]>, sets: Option<&[ReelSet]>) -> Option<Vec<Stage>> {
        if let Some(extra) = self.stages.get(limits::STAGES) {
            return self.error(extra.key.span, format!("a model may have {} stages", limits::STAGES));
        }
        let stages = all((0..self.stages.len()).map(|index| self.stage(index, values, sets)))?;
        self.refuse_circles(&stages).and(Some(stages))
    }

    fn stage(&self, index: usize, values: Option<&[Option<TableId>]>, sets: Option<&[ReelSet]>) -> Option<Stage> {
        let (stage, hold, bonus) = (self.stages[index], self.is_hold(index), self.is_bonus(index));
        self.use_grid_of(index);
        let (what, keys) = match (hold, bonus) {
            (true, _) => ("a hold-and-win stage", HOLD_KEYS),
            (_, true) => ("a bonus stage", &["spins"][..]),
            _ => ("a spin stage", SPIN_KEYS),
        };
        let fields = self.fields(stage.value, what, &[keys, KEYS].concat())?.named_at(stage.key.span);
        let kind = if hold { fields.need("type") } else { fields.get("type") };
        if let Some((node, said)) =
            kind.and_then(|node| Some((node, self.find(node, "type", &["spin", "hold_and_win", "bonus"])?)))
        {
            self.require((said == 1) == hold, node.span, "a hold-and-win stage has `lands` and no `reels`");
        }
        let names = self.vars_of(index);
        let own = fields.or("vars", Vec::new(), |vars| {
            let message = format!("a stage may have {} variables that hold a symbol", limits::SYMBOL_VARS);
            self.require(names.symbols.len() <= limits::SYMBOL_VARS, vars.span, message);
            all(self.map(vars, "variables")?.iter().map(|var| self.var(var)))
        });
        let site = RuleSite::after_spin(&names, hold);
        let kind = match (hold, bonus) {
            (true, _) => self.hold_stage(&fields, values, site).map(StageKind::Hold),
            (_, true) => Some(StageKind::Spin(self.without_reels())),
            _ => self.spin_stage(&fields, site, sets).map(StageKind::Spin),
        };
        let spins = fields.or("spins", 1, |spins| self.whole(spins, "`spins`", 0..=limits::SPINS));
        let max_spins = fields.optional("max_spins", |spins| self.whole(spins, "`max_spins`", 1..=limits::SPINS));
        let min_win = fields.optional("min_win", |bets| self.above_zero(bets, "`min_win`"));
        let lists = [
            ("start", Moment::Start),
            ("before_spin", Moment::BeforeSpin),
            ("each_spin", Moment::AfterSpin),
            ("finish", Moment::Finish),
        ];
        let [start, before_spin, each_spin, finish] =
            lists.map(|(key, moment)| fields.or(key, Vec::new(), |rules| self.rules(rules, site.at(moment))));
        let mut vars = [all(self.state.iter().map(|entry| self.number(entry.value)))?, own?].concat();
        vars.extend(names.unnamed.borrow().iter().map(|_| Ratio::ZERO));
        Some(Stage {
            name: stage.name.into(),
            span: stage.key.span,
            kind: kind?,
            grid: self.grid()?.clone(),
            var_names: names.names,
            vars,
            symbol_vars: names.symbols,
            spins: spins?,
            max_spins: max_spins?,
            min_win: min_win?,
            start: start?,
            before_spin: before_spin?,
            each_spin: each_spin?,
            finish: finish?,
            needs: Needs::default(),
            jackpot: None,
            custom: None,
        })
    }

    fn var(&self, entry: &Named) -> Option<Ratio> {
        self.own_name(entry, "variable");
        let is_shared = names(&self.state).contains(&entry.name);
        self.require(!is_shared, entry.key.span, format!("`{}` is in the model's `state` already", entry.name));
        self.starting_value(self.starting_symbol(entry.value).is_some(), entry.value)
    }

    /// Reads the starting value of a variable. A symbol is stored as its index.
    pub fn starting_value(&self, is_symbol: bool, node: &Node) -> Option<Ratio> {
        if is_symbol {
            Some(Ratio::whole(self.symbol(self.starting_symbol(node).unwrap_or(node))?.into()))
        } else {
            self.number(node)
        }
    }

    /// Reports a call that leads back to the stage that makes it.
    fn refuse_circles(&self, stages: &[Stage]) -> Option<()> {
        for (index, stage) in stages.iter().enumerate() {
            for call in stage.calls() {
                let (mut seen, mut waiting) = (vec![false; stages.len()], vec![call.stage]);
                while let Some(next) = waiting.pop() {
                    if !std::mem::replace(&mut seen[next], true) {
                        waiting.extend(stages[next].calls().map(|call| call.stage));
                    }
                }
                if seen[index] {
                    let message =
                        format!("this leads back to `{}`, and stages may not call each other in a circle", stage.name);
                    return self.report(Diagnostic::error(call.span, message).help("to retrigger, use `add_spins`"));
                }
            }
        }
        Some(())
    }
}
