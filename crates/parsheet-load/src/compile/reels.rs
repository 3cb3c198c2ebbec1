//! The grid and the reel sets.

use super::orders;
use super::reader::{Named, all};
use super::slot::Compiler;
use crate::Spec;
use crate::read::{Node, NodeKind};
use parsheet_model::{Diagnostic, Grid, Reel, ReelSet, Span, Strip, Symbol, Table, Weights, limits};

impl Compiler<'_> {
    pub fn read_grid(&self, node: &Node) -> Option<Grid> {
        let fields = self.fields(node, "the grid", &["reels", "rows", "stop_row"])?;
        let reels = fields.need("reels").and_then(|reels| self.whole(reels, "`reels`", 1..=limits::REELS as u32));
        let rows = fields.need("rows")?;
        let heights = match rows.items() {
            Some(items) => {
                let heights = all(items.iter().map(|item| self.heights(item)));
                self.one_for_each_reel(rows, items.len(), reels? as usize, "`rows`").and(heights)?
            }
            None if self.is_number(rows) => vec![self.heights(rows)?; reels? as usize],
            None => return self.expected(rows, "a number, or a list with an entry for each reel"),
        };
        let least = |heights: &Table<u8>| heights.possible().map(|(&height, _)| height).min().unwrap_or(1);
        let sure_rows: Vec<u8> = heights.iter().map(least).collect();
        let lowest = sure_rows.iter().copied().min().unwrap_or(1);
        let stop_row = fields.or("stop_row", 1, |row| self.whole(row, "`stop_row`", 1..=lowest.into()))?;
        Some(Grid { heights, sure_rows, stop_row: stop_row as usize - 1 })
    }

    /// Reads a reel's height, which is a number or a weighted table of numbers.
    fn heights(&self, node: &Node) -> Option<Table<u8>> {
        let height = |node: &Node| self.whole(node, "a height", 1..=limits::ROWS as u32).map(|rows| rows as u8);
        match self.is_number(node) {
            true => height(node).map(Table::certain),
            false => self.table(node, height),
        }
    }

    fn one_for_each_reel(&self, node: &Node, found: usize, reels: usize, what: &str) -> Option<()> {
        let entries = if found == 1 { "entry" } else { "entries" };
        self.require(found == reels, node.span, format!("{what} has {found} {entries}, but the grid has {reels} reels"))
    }

    /// Reads a list that has an entry for each reel. `read` gets the reel's index and its entry.
    pub fn by_reel<T>(&self, node: &Node, what: &str, read: impl Fn(usize, &Node) -> Option<T>) -> Option<Vec<T>> {
        let items = self.list(node, "entries, one for each reel")?;
        let entries = all(items.iter().enumerate().map(|(reel, item)| read(reel, item)));
        self.one_for_each_reel(node, items.len(), self.grid()?.reels(), what).and(entries)
    }

    pub fn reel_set(&self, set: Named) -> Option<ReelSet> {
        self.laid_set(set.value, 0).map(|laid| ReelSet { name: set.name.into(), span: set.key.span, ..laid })
    }

    /// Reads a reel set, with any linked, giant or top reels laid over its strips. The caller gives it its name.
    ///
    /// `depth` counts the sets whose `strips` have led here.
    fn laid_set(&self, node: &Node, depth: usize) -> Option<ReelSet> {
        let of_reels = |reels| ReelSet { name: String::new(), span: node.span, reels, linked: Vec::new(), top: None };
        let reels = match &node.kind {
            NodeKind::List(_) => self.by_reel(node, "this reel set", |_, reel| self.reel(reel))?,
            NodeKind::Map(_) if node.get("cells").is_some() => vec![self.reel(node)?; self.grid()?.reels()],
            NodeKind::Map(_) => {
                let fields = self.fields(node, "a reel set", &[&orders::OF_LAID_SET[..], &orders::OF_SET].concat())?;
                if fields.get("length").is_none() {
                    orders::OF_SET[1..].iter().for_each(|key| fields.refuse(key, "needs `length`"));
                } else if fields.get("strips").is_none() {
                    // Every symbol once stands in for the strips that `tune` is to write.
                    let reels = vec![even_strip((0..self.symbols.len() as Symbol).collect()); self.grid()?.reels()];
                    return self.lay_strips(&fields, of_reels(reels));
                }
                let strips = fields.need("strips")?;
                self.require(depth < limits::NESTING, strips.span, "these strips lead back to this reel set")?;
                let other = self.reel_sets.iter().find(|set| Some(set.name) == strips.text());
                return self.lay_strips(&fields, self.laid_set(other.map_or(strips, |set| set.value), depth + 1)?);
            }
            NodeKind::Text(_) => return self.expected(node, "a list of reels, or the path of a CSV or XLSX file"),
        };
        Some(of_reels(reels))
    }

    fn reel(&self, node: &Node) -> Option<Reel> {
        if node.entries().is_none() {
            return self.strip(node).map(even_strip);
        }
        let fields = self.fields(node, "a reel", &["strip", "weights", "cells"])?;
        if let Some(cells) = fields.get("cells") {
            ["strip", "weights"].iter().for_each(|key| fields.refuse(key, "doesn't go with `cells`"));
            return self.table(cells, |symbol| self.symbol(symbol)).map(Reel::Cells);
        }
        let symbols = fields.need("strip").and_then(|strip| self.strip(strip));
        let Some(weighted) = fields.entry("weights") else { return symbols.map(even_strip) };
        let weights = self.list_of(weighted.value, "weights", |weight| self.at_least_zero(weight, "a weight"));
        let several_rows = self.grid().is_some_and(|grid| grid.most_cells() as usize > grid.reels());
        if several_rows && self.grid_node()?.get("stop_row").is_none() {
            let help = "say in which row the weighted stop shows, as in `grid: {reels: 3, rows: 3, stop_row: 2}`";
            let mistake = Diagnostic::error(self.grid_node()?.span, "weighted stops need `stop_row`");
            self.report::<()>(mistake.help(help));
        }
        let (symbols, weights) = (symbols?, weights?);
        let message = format!("there are {} weights for {} stops", weights.len(), symbols.len());
        self.require(weights.len() == symbols.len(), weighted.key.span, message)?;
        Some(Reel::Strip(Strip { symbols, weights: self.weights(&weights, weighted.value.span)? }))
    }

    pub fn strip(&self, node: &Node) -> Option<Vec<Symbol>> {
        let stacks = match &node.kind {
            NodeKind::List(items) => all(items.iter().map(|item| self.stack(item)))?,
            NodeKind::Text(text) => all(words(self.spec, node, text).map(|word| self.stack(&word)))?,
            NodeKind::Map(_) => return self.expected(node, "a strip of symbols"),
        };
        let stops: usize = stacks.iter().map(|&(_, height)| height).sum();
        let message = format!("a strip has from 1 to {} stops, and this one has {stops}", limits::STOPS);
        self.require((1..=limits::STOPS).contains(&stops), node.span, message)?;
        Some(stacks.into_iter().flat_map(|(symbol, height)| std::iter::repeat_n(symbol, height)).collect())
    }

    /// Reads one word of a strip, such as `W` or `W*3`, as a symbol and its number of stops.
    fn stack(&self, node: &Node) -> Option<(Symbol, usize)> {
        let text = self.text(node, "a symbol")?;
        let is_symbol = self.symbols.iter().any(|name| name == text);
        let name_and_height = if is_symbol { None } else { text.rsplit_once('*') };
        match name_and_height {
            None if text.contains(',') && !is_symbol => {
                let help = "part the symbols with spaces alone, or put `[ ]` around them";
                self.report(Diagnostic::error(node.span, format!("unknown symbol `{text}`")).help(help))
            }
            None => Some((self.symbol(node)?, 1)),
            Some((name, height)) => {
                let symbol = self.symbol(&Node::from_text(name, node.span_of(0..name.len())));
                let height = Node::from_text(height, node.span_of(name.len() + 1..text.len()));
                symbol.zip(self.whole(&height, "a stack's height", 1..=limits::STOPS as u32).map(|n| n as usize))
            }
        }
    }
}

/// Splits a text into words, each with its own span, even if the text runs over several lines.
pub(super) fn words<'t>(spec: &'t Spec, node: &'t Node, text: &'t str) -> impl Iterator<Item = Node> + 't {
    let mut from = Span { end: node.span.start, ..node.span };
    text.split_whitespace().map(move |word| {
        from = spec.sources.find_after(from, word).unwrap_or(from);
        Node::from_text(word, from)
    })
}

fn even_strip(symbols: Vec<Symbol>) -> Reel {
    Reel::Strip(Strip { weights: Weights::even(symbols.len()), symbols })
}
