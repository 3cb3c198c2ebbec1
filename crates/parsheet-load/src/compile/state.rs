//! What is kept between paid rounds: `state`, and the pots of `jackpots`.

use super::reader::{Named, NodeReader, all};
use super::slot::Compiler;
use crate::read::{Node, NodeKind};
use parsheet_model::{Jackpot, Ratio, Stage};

impl NodeReader {
    /// Appends a stage that pays the pot for each jackpot, so that it has its own trigger odds and share of the RTP.
    pub fn add_jackpot_stages(&self, root: &mut Node) -> Option<()> {
        let Some(jackpots) = root.get("jackpots").cloned() else { return Some(()) };
        for jackpot @ Named { name, key, .. } in self.map(&jackpots, "jackpots")? {
            self.name(&jackpot, "jackpot")?;
            let Some(stages) =
                root.get_mut("stages").filter(|stages| stages.entries().is_some_and(|all| !all.is_empty()))
            else {
                break;
            };
            self.require(stages.get(name).is_none(), key.span, format!("`{name}` is also the name of a stage"))?;
            let text = |text: &str| Node::from_text(text, key.span);
            let rule = Node::of_entries([("pay", text(&format!("pot({name})"))), ("label", text(name))], key.span);
            let start = Node { kind: NodeKind::List(vec![rule]), span: key.span };
            stages.set(
                key.clone(),
                Node::of_entries([("type", text("bonus")), ("spins", text("0")), ("start", start)], key.span),
            );
        }
        Some(())
    }
}

impl Compiler<'_> {
    pub fn read_state(&self) -> Option<Vec<(String, Ratio)>> {
        all(self.state.iter().map(|entry| {
            self.own_name(entry, "variable").and(self.number(entry.value)).map(|value| (entry.name.into(), value))
        }))
    }

    /// Reads the jackpots, and links each one's stage to it. Those stages are the last in `stages`.
    pub fn read_jackpots(&self, stages: &mut [Stage]) -> Option<Vec<Jackpot>> {
        let entries = self.root.get("jackpots").map_or(Some(Vec::new()), |node| self.map(node, "jackpots"))?;
        let first = stages.len() - entries.len();
        let jackpots = all(entries.iter().zip(first..).map(|(entry, stage)| self.jackpot(entry, stage)))?;
        stages[first..].iter_mut().zip(0..).for_each(|(stage, index)| stage.jackpot = Some(index));
        let pays = stages[..first].iter().flat_map(Stage::rules).filter_map(|rule| rule.pay());
        let mut clashing = pays.filter(|pay| jackpots.iter().any(|jackpot| pay.label == Some(jackpot.label)));
        clashing.next().map_or(Some(jackpots), |pay| {
            self.error(pay.amount.span, "this pay's label is a jackpot's name; `play` awards a jackpot")
        })
    }

    fn jackpot(&self, entry: &Named, stage: usize) -> Option<Jackpot> {
        let fields =
            self.fields(entry.value, "a jackpot", &["seed", "contribution", "outside_cap"])?.named_at(entry.key.span);
        let seed = fields.need("seed").and_then(|seed| self.above_zero(seed, "a seed"));
        let contribution = fields.need("contribution").and_then(|node| {
            let share = self.at_least_zero(node, "a contribution")?;
            self.require(share < Ratio::ONE, node.span, "a contribution is a share of the stake, such as 1%")
                .and(Some(share))
        });
        let outside_cap = fields.or("outside_cap", false, |flag| self.flag(flag));
        Some(Jackpot {
            stage,
            label: self.label(entry.key)?,
            seed: seed?,
            contribution: contribution?,
            outside_cap: outside_cap?,
        })
    }
}
