//! Limits on a strip's counts, stacks and spacing, as `tune` and `strips` both take them.

use super::reader::{Fields, NodeReader, all};
use crate::read::Node;
use crate::{Mistakes, Spec, StripRequest, StripRules};
use parsheet_model::{Symbol, limits};
use std::ops::RangeInclusive;

pub(super) const KEYS: [&str; 3] = ["counts", "stacks", "apart"];

/// Compiles the file that tells the `strips` command what to build.
pub fn compile_strip_request(spec: &Spec) -> Result<StripRequest, Mistakes> {
    let reader = NodeReader::outside_model();
    let order = reader.strip_order(&spec.root);
    let diagnostics = reader.into_mistakes();
    match order {
        Some(order) if diagnostics.is_empty() => Ok(order),
        _ => Err(Mistakes { diagnostics, sources: spec.sources.clone() }),
    }
}

impl NodeReader {
    fn strip_order(&self, root: &Node) -> Option<StripRequest> {
        let fields = self.fields(root, "an order for strips", &[&["format", "reels", "rows"][..], &KEYS].concat())?;
        let format = fields.need("format").and_then(|format| self.find(format, "format", &["1"]));
        let [reels, rows] = ["reels", "rows"]
            .map(|key| fields.need(key).and_then(|size| self.whole(size, key, 1..=limits::REELS as u32)));
        let counts = self.filled_map(fields.need("counts")?, "symbols and their counts")?;
        self.require(
            counts.len() <= limits::SYMBOLS,
            fields.span,
            format!("there may be {} symbols", limits::SYMBOLS),
        )?;
        let symbols: Vec<String> = counts.iter().map(|entry| entry.name.into()).collect();
        let usual =
            StripRules { counts: vec![0..=0; symbols.len()], stacks: vec![1..=1; symbols.len()], apart: Vec::new() };
        let of_reel = |reel: usize| {
            let rules = self.strip_rules(&fields, &symbols, (reel, reels? as usize), rows? as usize, usual.clone())?;
            let is_fixed = rules.counts.iter().all(|count| count.start() == count.end());
            self.require(is_fixed, fields.get("counts")?.span, "here each count is one number")?;
            let stops: usize = rules.counts.iter().map(RangeInclusive::start).sum();
            let message =
                format!("a strip has from 1 to {} stops, and reel {} would have {stops}", limits::STOPS, reel + 1);
            self.require((1..=limits::STOPS).contains(&stops), fields.get("counts")?.span, message).and(Some(rules))
        };
        let reels = all((0..reels? as usize).map(of_reel))?;
        format.and(Some(StripRequest { symbols, reels }))
    }

    /// Reads the limits for `reel`, which is one of `reels` reels, and lays them over the defaults in `rules`.
    ///
    /// Symbols that are kept `apart` without a `gap` never share a window of `rows` rows.
    pub fn strip_rules(
        &self,
        fields: &Fields,
        symbols: &[String],
        (reel, reels): (usize, usize),
        rows: usize,
        mut rules: StripRules,
    ) -> Option<StripRules> {
        let symbol = |node: &Node| self.find(node, "symbol", symbols).map(|symbol| symbol as Symbol);
        let apart = fields.or("apart", Vec::new(), |entries| {
            self.list_of(entries, "symbols to keep apart", |entry| {
                let own = entry.entries().map(|_| self.fields(entry, "a spacing", &["symbols", "gap"]));
                let (named, gap) = match own {
                    Some(own) => {
                        let own = own?;
                        (
                            own.need("symbols")?,
                            self.whole(own.need("gap")?, "`gap`", 0..=limits::STOPS as u32)? as usize,
                        )
                    }
                    None => (entry, rows - 1),
                };
                Some((all(named.items().unwrap_or(std::slice::from_ref(named)).iter().map(symbol))?, gap))
            })
        })?;
        for (group, gap) in apart {
            group.iter().for_each(|&symbol| rules.stacks[usize::from(symbol)] = 1..=1);
            rules.apart.retain(|(known, _)| *known != group);
            rules.apart.push((group, gap));
        }
        for (key, least, ranges) in [("counts", 0, &mut rules.counts), ("stacks", 1, &mut rules.stacks)] {
            for entry in fields.or(key, Vec::new(), |entries| self.filled_map(entries, "symbols"))? {
                ranges[usize::from(symbol(entry.key)?)] = self.sizes_on(entry.value, (reel, reels), least)?;
            }
        }
        Some(rules)
    }

    /// Reads the range of sizes for one reel, which may be given for all reels or in a list by reel.
    pub fn sizes_on(&self, node: &Node, (reel, reels): (usize, usize), least: u32) -> Option<RangeInclusive<usize>> {
        let Some(by_reel) = node.items() else { return self.sizes(node, least) };
        self.require(by_reel.len() == reels, node.span, format!("this needs an entry for each of {reels} reels"))?;
        self.sizes(&by_reel[reel], least)
    }

    /// Reads a number, or a map of `at_least` and `at_most`, as a range that starts at `least` or above.
    fn sizes(&self, node: &Node, least: u32) -> Option<RangeInclusive<usize>> {
        let size = |node: &Node| self.whole(node, "this", least..=limits::STOPS as u32).map(|size| size as usize);
        if node.entries().is_none() {
            return size(node).map(|size| size..=size);
        }
        let fields = self.fields(node, "a range", &["at_least", "at_most"])?;
        let range = fields.or("at_least", least as usize, size)?..=fields.or("at_most", usize::MAX, size)?;
        self.require(!range.is_empty(), node.span, "nothing lies in this range").and(Some(range))
    }
}
