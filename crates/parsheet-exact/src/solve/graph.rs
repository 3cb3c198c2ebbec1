//! The part of a grammar that some roots reach, in the order in which it is solved.

use super::linear::{Component, Linear, Rows};
use crate::grammar::{Grammar, Leaf, Node, NodeId};

/// The reachable nodes, as linear systems in the matrix `A` of how often each node is expected to run each child.
pub(crate) struct Graph<'a> {
    pub grammar: &'a Grammar,
    /// The system `x = own + A x`, which holds for any mean that adds up over a round.
    pub(super) sums: Linear,
    /// The system `x = own + Aᵀ x`, which carries expected starts from parents to children.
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

    /// Returns the reachable nodes. Children come before their parents, except within a cycle.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &'a Node)> + Clone {
        self.components().iter().flat_map(|component| &component.members).map(|&id| (id, self.grammar.node(id)))
    }

    pub fn leaves(&self) -> impl Iterator<Item = (NodeId, &'a Leaf)> + Clone {
        self.nodes().filter_map(|(id, _)| Some((id, self.leaf(id)?)))
    }

    pub fn leaf(&self, id: NodeId) -> Option<&'a Leaf> {
        if let Node::Pay(leaf) = *self.grammar.node(id) { Some(&self.grammar.leaves[leaf]) } else { None }
    }

    /// Says for each node whether a round from `root` can come to it.
    pub fn reached(&self, root: NodeId) -> Vec<bool> {
        let (mut reached, mut waiting) = (vec![false; self.size()], vec![root]);
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut reached[node as usize], true) {
                waiting.extend(self.sums.rows[node as usize].iter().map(|&(child, _)| child));
            }
        }
        reached
    }

    /// Returns how often each node is expected to start in a round from `root` without the cap, or NaN if that has no
    /// limit. It solves `starts = [1 at the root] + Aᵀ starts`.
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

    /// Returns the cycles whose expected length is infinite.
    pub fn runaways(&self) -> impl Iterator<Item = &[NodeId]> {
        self.sums.diverging().map(|component| &component.members[..])
    }
}
