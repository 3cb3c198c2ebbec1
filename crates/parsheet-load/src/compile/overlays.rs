//! Strips that lie over other cells: linked reels, giant symbols and a top reel.

use super::reader::{Fields, all};
use super::slot::Compiler;
use crate::read::Node;
use parsheet_model::{Reel, ReelSet, Strip, TopReel, Weights, limits};

impl Compiler<'_> {
    /// Applies the keys `giant`, `linked` and `top` to a reel set.
    pub fn lay_strips(&self, fields: &Fields, mut set: ReelSet) -> Option<ReelSet> {
        for node in fields.get("giant").into_iter().flat_map(|node| node.items().unwrap_or(std::slice::from_ref(node)))
        {
            let (reels, strip) = self.giant(node)?;
            set.reels[reels[0]] = Reel::Strip(strip);
            self.link(&mut set, reels, node)?;
        }
        if let Some(node) = fields.get("linked") {
            for group in self.list_of(node, "lists of reels", Some)? {
                self.link(&mut set, self.reel_list(group)?, group)?;
            }
        }
        set.top = fields.optional("top", |node| self.top_reel(node))?.or(set.top);
        Some(set)
    }

    fn reel_list(&self, node: &Node) -> Option<Vec<usize>> {
        let most = self.grid()?.reels() as u32;
        let reels = self.list_of(node, "reels", |reel| Some(self.whole(reel, "a reel", 1..=most)? as usize - 1))?;
        self.require(reels.is_sorted_by(|one, other| one < other), node.span, "list the reels from the left, each once")
            .and(Some(reels))
    }

    /// Makes these reels stop together, all with the strip of the first.
    fn link(&self, set: &mut ReelSet, reels: Vec<usize>, node: &Node) -> Option<()> {
        let is_free = set.linked.iter().flatten().all(|reel| !reels.contains(reel));
        self.require(is_free, node.span, "one of these reels is linked already")?;
        let leader = set.reels[reels[0]].clone();
        self.require(
            matches!(leader, Reel::Strip(_)),
            node.span,
            "linked reels show the first one's strip, and it has none",
        )?;
        reels.iter().for_each(|&reel| set.reels[reel] = leader.clone());
        set.linked.push(reels);
        Some(())
    }

    /// Returns the reels that a giant covers and their strip, on which each symbol is a stack of `rows` stops.
    ///
    /// Unless `whole` is false, the reels stop only where a stack begins in the top row.
    fn giant(&self, node: &Node) -> Option<(Vec<usize>, Strip)> {
        let fields = self.fields(node, "a giant", &["reels", "rows", "strip", "whole"])?;
        let reels = fields.need("reels").and_then(|reels| self.reel_list(reels));
        let rows = fields.need("rows").and_then(|rows| self.whole(rows, "`rows`", 1..=limits::ROWS as u32));
        let (giants, whole) = (
            fields.need("strip").and_then(|strip| self.strip(strip)),
            fields.or("whole", true, |flag| self.flag(flag)),
        );
        let (rows, whole, stop_row) = (rows? as usize, whole?, self.grid()?.stop_row);
        let symbols: Vec<_> = giants?.into_iter().flat_map(|symbol| std::iter::repeat_n(symbol, rows)).collect();
        let weights = (0..symbols.len()).map(|stop| (!whole || stop % rows == stop_row % rows).into()).collect();
        Some((reels?, Strip { symbols, weights: Weights::new(weights)? }))
    }

    fn top_reel(&self, node: &Node) -> Option<TopReel> {
        let fields = self.fields(node, "a top reel", &["reels", "strip", "refill"])?;
        let over = fields.need("reels").and_then(|reels| self.reel_list(reels));
        let symbols = fields.need("strip").and_then(|strip| self.strip(strip));
        let from_right =
            fields.or("refill", true, |side| self.choice(side, "side", &[("right", true), ("left", false)]));
        let (mut over, mut symbols, grid) = (over?, symbols?, self.grid()?);
        all(over.iter().map(|&reel| {
            let message = format!("the top reel takes the first row, so reel {} needs at least 2", reel + 1);
            self.require(grid.sure_rows[reel] > 1, node.span, message)
        }))?;
        if from_right? {
            over.reverse();
            symbols.reverse();
        }
        Some(TopReel { over, strip: Strip { weights: Weights::even(symbols.len()), symbols } })
    }
}
