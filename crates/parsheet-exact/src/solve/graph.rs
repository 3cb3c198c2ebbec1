//! The part of a grammar that some roots reach, in the order in which it is solved.

use super::linear::{Component, Linear, Rows};
use crate::grammar::{Grammar, Leaf, Node, NodeId};

pub(crate) struct Graph<'a> {
    pub grammar: &'a Grammar,
    /// A quantity that adds up over a round is its own part plus its children's.
    pub(super) sums: Linear,
    reversed: Linear,
}

impl<'a> Graph<'a> {
    pub fn new(grammar: &'a Grammar, roots: &[NodeId]) -> Graph<'a> {
        let mut rows: Rows = vec![Vec::new(); grammar.nodes.len()];
        let mut parents = rows.clone();
        let (mut reached, mut waiting) = (vec![false; rows.len()], roots.to_vec());
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut reached[node as usize], true) {
                rows[node as usize] = grammar.node(node).children().collect();
                for &(child, times) in &rows[node as usize] {
                    parents[child as usize].push((node, times));
                    waiting.push(child);
                }
            }
        }
        let reversed = Linear::new(parents, (0..rows.len() as NodeId).filter(|&node| reached[node as usize]));
        Graph { grammar, sums: Linear::new(rows, roots.iter().copied()), reversed }
    }

    pub fn size(&self) -> usize {
        self.grammar.nodes.len()
    }

    pub(super) fn components(&self) -> &[Component] {
        &self.sums.components
    }

    /// Children first, but for cycles.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &'a Node)> + Clone {
        self.components().iter().flat_map(|component| &component.members).map(|&id| (id, self.grammar.node(id)))
    }

    pub fn leaves(&self) -> impl Iterator<Item = (NodeId, &'a Leaf)> + Clone {
        self.nodes().filter_map(|(id, _)| Some((id, self.leaf(id)?)))
    }

    pub fn leaf(&self, id: NodeId) -> Option<&'a Leaf> {
        if let Node::Pay(leaf) = *self.grammar.node(id) { Some(&self.grammar.leaves[leaf]) } else { None }
    }

    /// By node: whether a round from `root` can come to it.
    pub fn reached(&self, root: NodeId) -> Vec<bool> {
        let (mut reached, mut waiting) = (vec![false; self.size()], vec![root]);
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut reached[node as usize], true) {
                waiting.extend(self.sums.rows[node as usize].iter().map(|&(child, _)| child));
            }
        }
        reached
    }

    /// By node: how often it is expected to start in a round from `root`, if there is no cap. NaN if without limit.
    pub fn starts(&self, root: NodeId) -> Vec<f64> {
        let mut starts = vec![0.0; self.size()];
        starts[root as usize] = 1.0;
        let reached = self.reached(root);
        // A cycle that this root never comes to mustn't spoil the nodes that it shares with it.
        if self.sums.diverging().next().is_some() {
            let from_root =
                |row: &Vec<(u32, f64)>| row.iter().copied().filter(|&(parent, _)| reached[parent as usize]).collect();
            Linear::new(self.reversed.rows.iter().map(from_root).collect(), self.nodes().map(|(id, _)| id))
                .solve(&mut starts);
        } else {
            self.reversed.solve(&mut starts);
        }
        starts
    }

    /// The cycles whose expected length is infinite.
    pub fn runaways(&self) -> impl Iterator<Item = &[NodeId]> {
        self.sums.diverging().map(|component| &component.members[..])
    }
}
