//! Reel sets and paytables that are given only by their rules, for `tune` to write.
//!
//! Such a model compiles with stand-ins, so that all its other mistakes are found. No other command may use those.

use super::reader::{NodeReader, all};
use super::tune::TuneReader;
use crate::read::Node;
use crate::{Orders, PayOrder, SetOrder, StripRules};
use parsheet_model::{Ratio, Symbol, limits};

/// The keys of a reel set that has its strips.
pub(super) const OF_LAID_SET: [&str; 4] = ["strips", "linked", "giant", "top"];
/// The keys by which a reel set states its rules.
pub(super) const OF_SET: [&str; 5] = ["length", "symbols", "counts", "stacks", "apart"];

impl NodeReader {
    /// Reads the `pay_order` of the win rule that has this name.
    pub(super) fn pay_order(&self, name: &str, node: &Node, symbols: &[String]) -> Option<PayOrder> {
        let fields = self.fields(node, "an order of pays", &["symbols", "counts", "step", "top"])?;
        let rank = |rank: &Node| {
            let names = rank.items().unwrap_or(std::slice::from_ref(rank));
            all(names.iter().map(|name| Some(self.find(name, "symbol", symbols)? as Symbol)))
        };
        let ranks = fields.need("symbols").and_then(|list| self.list_of(list, "symbols, from the best down", rank));
        let counts = fields
            .need("counts")
            .and_then(|list| self.list_of(list, "counts", |count| self.whole(count, "a count", 1..=256)));
        let step = fields.or("step", Ratio::ONE, |step| self.above_zero(step, "a step"));
        let top = fields.optional("top", |top| self.above_zero(top, "the top pay"));
        let (ranks, counts, step, top): (Vec<Vec<Symbol>>, Vec<u32>, _, _) = (ranks?, counts?, step?, top?);
        let listed: std::collections::BTreeSet<&Symbol> = ranks.iter().flatten().collect();
        self.require(
            !listed.is_empty() && listed.len() == ranks.concat().len(),
            fields.get("symbols")?.span,
            "list each symbol once",
        )?;
        self.require(
            counts.is_sorted_by(|one, other| one < other),
            fields.get("counts")?.span,
            "list the counts from the lowest up",
        )?;
        let least = step.mul(Ratio::whole(counts.len() as i64))?;
        self.require(
            top.is_none_or(|top| top >= least),
            node.span,
            format!("with this step, the top pay must be at least {least}"),
        )?;
        Some(PayOrder { name: name.into(), span: node.span, ranks, counts, step, top })
    }
}

impl TuneReader<'_> {
    pub fn orders(&self) -> Option<Orders> {
        let Some(slot) = self.slot else { return Some(Orders::default()) };
        let unwritten = |section: &str, rules: &'static str, written: &'static str| {
            let entries = self.root.get(section).and_then(Node::entries).unwrap_or_default().iter();
            entries.filter(move |(_, node)| node.get(rules).is_some() && node.get(written).is_none())
        };
        let sets = all(unwritten("reels", "length", "strips").map(|(key, set)| self.set_order(key, set)));
        let of_rule =
            |(key, rule): &(Node, Node)| self.reader.pay_order(key.text()?, rule.get("pay_order")?, &slot.symbols);
        Some(Orders {
            setting: None,
            paytables: all(unwritten("wins", "pay_order", "pays").map(of_rule))?,
            sets: sets?,
        })
    }

    fn set_order(&self, key: &Node, set: &Node) -> Option<SetOrder> {
        let (reader, slot) = (self.reader, self.slot?);
        let fields = reader.fields(set, "a reel set", &[&OF_LAID_SET[..], &OF_SET].concat())?;
        let reels = slot.reel_sets.iter().find(|set| Some(&*set.name) == key.text())?.reels.len();
        let shown = fields.or("symbols", (0..slot.symbols.len() as Symbol).collect(), |list| self.symbols_in(list))?;
        let counts = (0..slot.symbols.len())
            .map(|symbol| if shown.contains(&(symbol as Symbol)) { 1..=usize::MAX } else { 0..=0 });
        let usual = StripRules { counts: counts.collect(), stacks: vec![1..=1; slot.symbols.len()], apart: Vec::new() };
        let of_reel = |reel: usize| {
            let length = reader.sizes_on(fields.get("length")?, (reel, reels), 1)?;
            let rules = reader.strip_rules(&fields, &slot.symbols, (reel, reels), self.rows_of(reel), usual.clone())?;
            let fewest: usize = rules.counts.iter().map(|count| count.start()).sum();
            let most = rules.counts.iter().fold(0, |sum: usize, count| sum.saturating_add(*count.end()));
            let fitting = fewest.max(*length.start())..=most.min(*length.end()).min(limits::STOPS);
            let message = format!(
                "the counts of reel {} add up to {}, which doesn't fit this length",
                reel + 1,
                if fewest > *length.end() { format!("at least {fewest}") } else { format!("at most {most}") }
            );
            reader.require(!fitting.is_empty(), fields.get("length")?.span, message).and(Some((fitting, rules)))
        };
        Some(SetOrder {
            name: key.text()?.into(),
            span: key.span,
            reels: (0..reels).map(of_reel).collect::<Option<_>>()?,
        })
    }

    /// Returns the most rows that this reel has in any stage that spins.
    pub(super) fn rows_of(&self, reel: usize) -> usize {
        let stages = self.slot.iter().flat_map(|slot| &slot.stages);
        let stages = stages.filter(|stage| stage.as_spin().is_some() && reel < stage.grid.reels());
        stages.map(|stage| stage.grid.most_rows(reel)).max().unwrap_or(1).into()
    }
}
