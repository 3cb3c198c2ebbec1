//! Finds how large a count over a round can be, such as that of a stage's visits.

use super::Graph;
use crate::grammar::{Node, NodeId};
use parsheet_stats::Extent;

/// Returns each node's mean of a count, and its limits. `own` holds what each node adds whenever it starts.
///
/// The mean and variance solve the same equations as those of a pay in `moments`, with `own` added to the mean.
pub(crate) fn count_extents(graph: &Graph, own: &[f64]) -> Vec<(f64, Extent)> {
    let (mut means, mut variances) = (own.to_vec(), vec![0.0; graph.size()]);
    graph.sums.solve(&mut means);
    for (id, node) in graph.nodes().filter(|(_, node)| matches!(node, Node::Mix(_))) {
        let mean = means[id as usize] - own[id as usize];
        let spread = |(option, chance): (NodeId, f64)| chance * (means[option as usize] - mean).powi(2);
        variances[id as usize] = node.children().map(spread).sum();
    }
    graph.sums.solve(&mut variances);
    let moments = means.into_iter().zip(variances);
    let of_node = |((mean, variance), most): ((f64, f64), f64)| {
        (mean, Extent::new(most, variance + mean * mean).and(Extent::up_to(most)))
    };
    moments.zip(largest_counts(graph, own)).map(of_node).collect()
}

/// Solves `largest = own + max(children)` for a mixture, and `largest = own + Σ children` for any other node.
fn largest_counts(graph: &Graph, own: &[f64]) -> Vec<f64> {
    let mut largest = vec![0.0; graph.size()];
    let once = |largest: &[f64], id: NodeId| {
        let node = graph.grammar.node(id);
        let of_children = node.children().map(|(child, _)| largest[child as usize]);
        own[id as usize] + if let Node::Mix(_) = node { of_children.fold(0.0, f64::max) } else { of_children.sum() }
    };
    for component in graph.components() {
        // Every member of a cycle can come to every way out. If a further turn can add to that, there is no limit.
        let members = &component.members;
        let most = members.iter().map(|&member| once(&largest, member)).fold(0.0, f64::max);
        members.iter().for_each(|&member| largest[member as usize] = most);
        if members.iter().any(|&member| once(&largest, member) > most) {
            members.iter().for_each(|&member| largest[member as usize] = f64::INFINITY);
        }
    }
    largest
}
