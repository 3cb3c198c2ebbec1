//! Means and variances before the cap. Both add up along a sequence, so both solve the same linear system.

use super::Graph;
use crate::grammar::{Leaf, Node};

/// The mean and variance of each node's pay, in bets. They are NaN where unknown or infinite.
pub(crate) struct Moments {
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
}

/// Solves these equations, where `of_leaf` gives the mean `m` and variance `v` of a pay:
///
/// - A sequence has `m = m₁ + m₂` and `v = v₁ + v₂`.
/// - A mixture has `m = Σ pᵢ mᵢ` and `v = Σ pᵢ (vᵢ + (mᵢ − m)²)`.
pub(crate) fn moments(graph: &Graph, of_leaf: impl Fn(&Leaf) -> (f64, f64)) -> Moments {
    let (mut means, mut variances) = (vec![0.0; graph.size()], vec![0.0; graph.size()]);
    for (id, node) in graph.nodes() {
        (means[id as usize], variances[id as usize]) = match *node {
            Node::Pay(leaf) => of_leaf(&graph.grammar.leaves[leaf]),
            Node::Unknown(_) | Node::Cut => (f64::NAN, f64::NAN),
            Node::Nothing | Node::Mix(_) | Node::Then(..) | Node::Visit(..) => (0.0, 0.0),
        };
    }
    graph.sums.solve(&mut means);
    // A mixture adds the spread of its options' means. Taken this way, nothing is subtracted from a square.
    for (id, node) in graph.nodes().filter(|(_, node)| matches!(node, Node::Mix(_))) {
        let spread = |(option, chance): (u32, f64)| chance * (means[option as usize] - means[id as usize]).powi(2);
        variances[id as usize] = node.children().map(spread).sum();
    }
    graph.sums.solve(&mut variances);
    Moments { means, variances }
}

/// Returns each node's third moment `t` about its mean.
///
/// A sequence has `t = t₁ + t₂`. A mixture has `t = Σ pᵢ (tᵢ + 3 dᵢ vᵢ + dᵢ³)`, where `dᵢ = mᵢ − m`.
pub(crate) fn third_moments(graph: &Graph, Moments { means, variances }: &Moments) -> Vec<f64> {
    let mut thirds = vec![0.0; graph.size()];
    for (id, node) in graph.nodes() {
        let mean = means[id as usize];
        let of_option = |(option, chance): (u32, f64)| {
            let gap = means[option as usize] - mean;
            chance * gap * (gap * gap + 3.0 * variances[option as usize])
        };
        thirds[id as usize] = match graph.leaf(id) {
            Some(leaf) if leaf.law.atoms.is_none() => f64::NAN,
            Some(leaf) => {
                leaf.atoms().iter().map(|&(number, chance)| chance * (leaf.bets(number as f64) - mean).powi(3)).sum()
            }
            None if matches!(node, Node::Mix(_)) => node.children().map(of_option).sum(),
            None if mean.is_nan() => f64::NAN,
            None => 0.0,
        };
    }
    graph.sums.solve(&mut thirds);
    thirds
}
