//! How often each node starts with each total below the cap, as equations among series.
//!
//! The root arrives once, at 0. An option of a mixture gets its parent's arrivals times its odds. The first part of a
//! sequence gets its parent's arrivals, and the second gets those convolved with the distribution of the first. Most
//! nodes so get multiples of a few series, and are given just those multiples.

use super::Graph;
use super::circuit::Gate;
use super::lattice::Descent;
use crate::grammar::{Node, NodeId};
use crate::odds::Groups;
use parsheet_model::StageId;
use parsheet_stats::series::Series;

/// A node whose arrivals are a sum of more series than this gets a series of its own.
const MOST_TERMS: usize = 12;

/// Whom a node pays.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Payee {
    Nobody,
    /// The node pays only this stage, without labels or visits. Order then doesn't matter, and it counts as one pay.
    Stage(StageId),
    Several,
}

pub(super) struct Arrivals {
    pub gates: Vec<Gate>,
    /// For each node, some of those gates with their weights.
    pub terms: Vec<Groups<u32, f64>>,
    /// The work that each node has added.
    pub work: Vec<Descent>,
}

impl Arrivals {
    /// Follows the nodes that pay several. `distribution` gives the gate of a node's own series.
    pub fn new(graph: &Graph, payees: &[Payee], root: NodeId, distribution: impl Fn(NodeId) -> Gate) -> Arrivals {
        let (terms, work) = (vec![Groups::default(); graph.size()], vec![Descent::default(); graph.size()]);
        let mut all = Arrivals { gates: vec![Gate::Fixed(Series::one().into())], terms, work };
        let (reached, mut convolved) = (graph.reached(root), Groups::<(u32, NodeId), u32>::default());
        all.terms[root as usize].insert(0, 1.0);
        for component in graph.components().iter().rev().filter(|component| reached[component.members[0] as usize]) {
            let is_followed = payees[component.members[0] as usize] == Payee::Several;
            let is_cycle = is_followed && !component.feedback.is_empty();
            let mut summed = Vec::new();
            for &id in &component.members {
                let node = graph.grammar.node(id);
                let is_shifted = |first: NodeId| payees[first as usize] != Payee::Nobody;
                let shifting = if let Node::Then(first, _) = *node {
                    Some(first).filter(|&first| is_shifted(first))
                } else {
                    None
                };
                let most = if shifting.is_some() && is_followed { 1 } else { MOST_TERMS };
                let own: Vec<(u32, f64)> = if is_cycle || all.terms[id as usize].len() > most {
                    summed.push((id, all.add(Gate::Unknown)));
                    vec![(summed[summed.len() - 1].1, 1.0)]
                } else {
                    all.terms[id as usize].iter().map(|(&gate, &weight)| (gate, weight)).collect()
                };
                let children =
                    node.children().enumerate().filter(|(_, (child, _))| payees[*child as usize] != Payee::Nobody);
                for ((at, (child, odds)), &(gate, weight)) in
                    children.filter(|_| is_followed).flat_map(|child| own.iter().map(move |term| (child, term)))
                {
                    let gate = match shifting.filter(|_| at == 1) {
                        Some(first) => *convolved.entry((gate, first)).or_insert_with(|| {
                            all.work[id as usize].convolutions += 1.0;
                            let first = all.add(distribution(first));
                            all.add(Gate::Convolution(gate, first))
                        }),
                        None => gate,
                    };
                    *all.terms[child as usize].entry(gate).or_default() += weight * odds;
                }
            }
            for (id, gate) in summed {
                let terms = std::mem::replace(&mut all.terms[id as usize], Groups::from_iter([(gate, 1.0)]));
                all.work[id as usize].terms += terms.len() as f64;
                all.gates[gate as usize] = Gate::Sum(terms.into_iter().collect());
            }
        }
        all
    }

    fn add(&mut self, gate: Gate) -> u32 {
        self.gates.push(gate);
        self.gates.len() as u32 - 1
    }
}
