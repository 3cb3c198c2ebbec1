//! Stages, and the pipeline of a spin stage.

use super::reader::{Fields, Named, all};
use super::rules::Place;
use super::slot::{Compiler, names};
use crate::read::Node;
use crate::{Cascade, Diagnostic, Expr, Ladder, Modifier, Ratio, SpinStage, Stage, StageKind, Table, TableId, limits};

const SPIN_KEYS: &[&str] = &[
    "type",
    "reels",
    "wins",
    "spins",
    "max_spins",
    "vars",
    "multiplier",
    "modifiers",
    "cascade",
    "start",
    "each_spin",
    "finish",
];
const HOLD_KEYS: &[&str] =
    &["type", "hold", "respins", "lands", "values", "max_spins", "vars", "start", "each_spin", "finish"];

impl Compiler<'_> {
    pub fn is_hold(&self, stage: usize) -> bool {
        let node = self.stages[stage].value;
        node.get("type")
            .map_or(node.get("lands").is_some(), |kind| kind.text() != Some("spin") && node.get("reels").is_none())
    }

    /// Known before the stage is compiled, so that its callers can name them.
    pub fn var_names(&self, stage: usize) -> Vec<String> {
        let vars = self.stages[stage].value.get("vars").and_then(Node::entries).unwrap_or_default();
        vars.iter().filter_map(|(name, _)| name.text()).map(String::from).collect()
    }

    /// `values` are the model's, unless they have a mistake.
    pub fn all_stages(&self, values: Option<&[Option<TableId>]>) -> Option<Vec<Stage>> {
        if let Some(extra) = self.stages.get(limits::STAGES) {
            return self.error(extra.key.span, format!("a model may have {} stages", limits::STAGES));
        }
        let stages = all((0..self.stages.len()).map(|index| self.stage(index, values)))?;
        self.refuse_circles(&stages).and(Some(stages))
    }

    fn stage(&self, index: usize, values: Option<&[Option<TableId>]>) -> Option<Stage> {
        let (stage, hold) = (self.stages[index], self.is_hold(index));
        let (what, keys) = if hold { ("a hold-and-win stage", HOLD_KEYS) } else { ("a spin stage", SPIN_KEYS) };
        let fields = self.fields(stage.value, what, keys)?.named_at(stage.key.span);
        let kind = if hold { fields.need("type") } else { fields.get("type") };
        if let Some((node, said)) =
            kind.and_then(|node| Some((node, self.find(node, "type", &["spin", "hold_and_win"])?)))
        {
            self.require((said == 1) == hold, node.span, "a hold-and-win stage has `lands` and no `reels`");
        }
        let var_names = self.var_names(index);
        let vars =
            fields.or("vars", Vec::new(), |vars| all(self.map(vars, "variables")?.iter().map(|var| self.var(var))));
        let place = Place { vars: &var_names, hold, finishing: false };
        let kind = match hold {
            true => self.hold_stage(&fields, values).map(StageKind::Hold),
            false => self.spin_stage(&fields, place).map(StageKind::Spin),
        };
        let spins = fields.or("spins", 1, |spins| self.whole(spins, "`spins`", 0..=limits::SPINS));
        let max_spins = fields.optional("max_spins", |spins| self.whole(spins, "`max_spins`", 1..=limits::SPINS));
        let [start, each_spin, finish] = ["start", "each_spin", "finish"].map(|key| {
            fields.or(key, Vec::new(), |rules| self.rules(rules, Place { finishing: key == "finish", ..place }))
        });
        Some(Stage {
            name: stage.name.into(),
            span: stage.key.span,
            kind: kind?,
            vars: vars?,
            spins: spins?,
            max_spins: max_spins?,
            start: start?,
            each_spin: each_spin?,
            finish: finish?,
            var_names,
        })
    }

    fn var(&self, &Named { name, key, value }: &Named) -> Option<Ratio> {
        let is_name = !name.starts_with(|first: char| first.is_numeric())
            && name.chars().all(|character| character.is_alphanumeric() || character == '_')
            && !["and", "or", "not"].contains(&name);
        self.require(
            is_name,
            key.span,
            "a variable's name is a word of letters, digits and `_`, starting with a letter",
        );
        let clashes = self.symbols.iter().any(|symbol| symbol == name);
        self.require(!clashes, key.span, format!("`{name}` is also the name of a symbol"));
        self.number(value)
    }

    fn spin_stage(&self, fields: &Fields, place: Place) -> Option<SpinStage> {
        let reels = fields.need("reels").and_then(|reels| self.stage_reels(reels));
        let wins = self.wins_in_force(fields);
        let multiplier = fields.optional("multiplier", |node| {
            let formula = self.amount(node, place)?;
            let reads_board = formula.expr.parts().any(|part| {
                use Expr::*;
                matches!(part, Count(_) | CountOnReel(..) | Shows(..) | Total(_) | Win | Drops)
            });
            let message = "a stage's multiplier is set before the spin, so it can read only variables and `spin`";
            self.require(!reads_board, node.span, message).and(Some(formula))
        });
        let modifiers = fields
            .or("modifiers", Vec::new(), |list| all(self.list(list, "modifiers")?.iter().map(|m| self.modifier(m))));
        let cascade =
            fields.entry("cascade").map_or(Some(None), |entry| self.cascade(entry, wins.as_deref(), place).map(Some));
        Some(SpinStage {
            reels: reels?,
            wins: wins?,
            multiplier: multiplier?,
            modifiers: modifiers?,
            cascade: cascade?,
        })
    }

    fn stage_reels(&self, node: &Node) -> Option<Table<usize>> {
        let set = |name: &Node| self.find(name, "reel set", &names(&self.reel_sets));
        match node.text() {
            Some(name) if !names(&self.named_tables).contains(&name) => set(node).map(Table::certain),
            None if node.items().is_some() => self.expected(node, "the name of a reel set under the model's `reels`"),
            _ => self.table(node, set),
        }
    }

    fn wins_in_force(&self, fields: &Fields) -> Option<Vec<usize>> {
        if let Some(listed) = fields.get("wins") {
            return self.find_each(listed, "win rule", &names(&self.win_rules));
        }
        match self.stages.iter().find(|stage| stage.value.get("wins").is_some()) {
            Some(other) => {
                let help =
                    format!("`{}` lists its win rules, so every spin stage must; `wins: []` is none", other.name);
                self.report(Diagnostic::error(fields.span, "this stage needs `wins`").help(help))
            }
            None => Some((0..self.win_rules.len()).collect()),
        }
    }

    fn modifier(&self, node: &Node) -> Option<Modifier> {
        let fields = self.fields(node, "a modifier", &["expand", "stick", "reveal"])?;
        let keys = node.entries()?.len();
        self.require(
            keys == 1,
            node.span,
            "a modifier is one of `expand`, `stick` and `reveal`, each in an item of its own",
        )?;
        let Named { name, key, value } = *fields.entries.first()?;
        match name {
            "expand" => self.symbol(value).map(Modifier::Expand),
            "stick" => {
                let fixed = self.grid.as_ref().is_none_or(|grid| grid.is_fixed());
                self.require(fixed, key.span, "`stick` needs fixed heights, or a kept cell's row may not exist");
                self.symbol(value).map(Modifier::Stick)
            }
            _ => {
                let fields = self.fields(value, "`reveal`", &["symbol", "as"])?;
                let symbol = fields.need("symbol").and_then(|symbol| self.symbol(symbol));
                let becomes = fields.need("as").and_then(|table| self.table(table, |symbol| self.symbol(symbol)));
                Some(Modifier::Reveal { symbol: symbol?, becomes: becomes? })
            }
        }
    }

    fn cascade(&self, entry: Named, in_force: Option<&[usize]>, place: Place) -> Option<Cascade> {
        let keys = ["remove", "max_drops", "multiplier", "keep_multiplier", "final_multiplier"];
        let fields = self.fields(entry.value, "a cascade", &keys)?.named_at(entry.key.span);
        let remove = fields.need("remove").and_then(|node| {
            let rules = self.find_each(node, "win rule", &names(&self.win_rules))?;
            self.require(!rules.is_empty(), node.span, "a cascade needs a win rule to remove")?;
            let all_in_force = in_force.is_none_or(|wins| rules.iter().all(|rule| wins.contains(rule)));
            self.require(all_in_force, node.span, "these must all be among the stage's `wins`").and(Some(rules))
        });
        let max_drops = fields.need("max_drops").and_then(|drops| self.whole(drops, "`max_drops`", 0..=limits::DROPS));
        let ladder = fields.or("multiplier", Ladder::flat(), |ladder| self.ladder(ladder));
        let keep_multiplier = fields.or("keep_multiplier", false, |keep| self.flag(keep));
        let final_multiplier = fields.optional("final_multiplier", |node| {
            let formula = self.amount(node, place)?;
            let circular = formula.expr.parts().any(|part| *part == Expr::Win);
            self.require(!circular, node.span, "`win` includes this multiplier, so it can't read it").and(Some(formula))
        });
        Some(Cascade {
            span: entry.key.span,
            remove: remove?,
            max_drops: max_drops?,
            ladder: ladder?,
            keep_multiplier: keep_multiplier?,
            final_multiplier: final_multiplier?,
        })
    }

    fn ladder(&self, node: &Node) -> Option<Ladder> {
        let rung = |node: &Node| self.at_least_zero(node, "a multiplier");
        if node.text().is_some() {
            return Some(Ladder::Listed(vec![rung(node)?]));
        } else if node.items().is_some() {
            return self.list_of(node, "multipliers", rung).map(Ladder::Listed);
        }
        let fields = self.fields(node, "a ladder", &["start", "step", "max"])?;
        let [start, step] = ["start", "step"].map(|key| fields.need(key).and_then(rung));
        let max = fields.optional("max", |node| {
            let max = rung(node)?;
            self.require(max >= start?, node.span, "`max` is below `start`").and(Some(max))
        });
        Some(Ladder::Rising { start: start?, step: step?, max: max? })
    }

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
