//! Modes: what a round costs, and where it starts.

use super::formulas::RuleSite;
use super::reader::{Fields, Named, all};
use super::slot::{Compiler, names};
use crate::read::Node;
use parsheet_model::{Entry, Mode, Ratio, Table, limits};

const ENTRY_KEYS: [&str; 4] = ["play", "spins", "with", "given"];

impl Compiler<'_> {
    /// Reads the model's `modes`. Without them, it has one mode, `base`, which costs one bet and plays the first stage.
    pub fn modes(&self, node: Option<&Node>) -> Option<Vec<Mode>> {
        let Some(node) = node else {
            let entries = Table::certain(Entry { stage: 0, spins: None, with: Vec::new(), given: None });
            return Some(vec![Mode {
                name: "base".into(),
                span: self.stages[0].key.span,
                cost: Ratio::ONE,
                entries,
                fresh: false,
            }]);
        };
        all(self.filled_map(node, "modes")?.into_iter().map(|mode| self.mode(mode)))
    }

    fn mode(&self, mode: Named) -> Option<Mode> {
        let fields = self.fields(
            mode.value,
            "a mode",
            &[&["cost", "max_win", "reels", "parameters", "entries"][..], &ENTRY_KEYS].concat(),
        )?;
        let cost = fields.or("cost", Ratio::ONE, |cost| self.above_zero(cost, "the cost"));
        let entries = match fields.get("entries") {
            None => Table::certain(self.entry(&fields)?),
            Some(node) => {
                ENTRY_KEYS.iter().for_each(|key| fields.refuse(key, "goes into each of the `entries`"));
                let (entries, weights): (Vec<_>, Vec<_>) =
                    self.list_of(node, "entries", |entry| self.weighted_entry(entry))?.into_iter().unzip();
                Table { entries, weights: self.weights(&weights, node.span)? }
            }
        };
        Some(Mode { name: mode.name.into(), span: mode.key.span, cost: cost?, entries, fresh: false })
    }

    fn weighted_entry(&self, node: &Node) -> Option<(Entry, Ratio)> {
        let fields = self.fields(node, "an entry", &[&["weight"][..], &ENTRY_KEYS].concat())?;
        let weight = fields.need("weight").and_then(|weight| self.at_least_zero(weight, "a weight"));
        self.entry(&fields).zip(weight)
    }

    /// Reads one way in which a mode's round may start.
    fn entry(&self, fields: &Fields) -> Option<Entry> {
        let spins = fields.optional("spins", |spins| self.whole(spins, "`spins`", 0..=limits::SPINS));
        let stage = fields.or("play", 0, |stage| self.find(stage, "stage", &names(&self.stages)))?;
        let (vars, hold) = (self.vars_of(stage), self.is_hold(stage));
        self.use_grid_of(stage);
        if hold {
            fields.refuse("spins", "doesn't apply to a hold-and-win stage");
            fields.refuse("given", "is a condition on a spin: leave out `play`, and let that spin trigger the feature");
        }
        if self.stages[stage].value.get("min_win").is_some() {
            fields.refuse("given", "doesn't go with a stage that has `min_win`: start in a stage that plays that one");
        }
        let with = fields.or("with", Vec::new(), |with| {
            self.starting_values(with, stage, |var, value| self.starting_value(vars.symbols.contains(&var), value))
        });
        let site = RuleSite::after_spin(&vars, hold);
        let given = fields.optional("given", |given| self.condition(given, site));
        self.require(vars.unnamed.borrow().is_empty(), fields.span, "`given` can't read `taken`")?;
        Some(Entry { stage, spins: spins?, with: with?, given: given? })
    }
}
