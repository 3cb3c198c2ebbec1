//! The mean before the cap as a fraction, where all the odds kept theirs.

use super::Graph;
use crate::grammar::{Node, NodeId, big_odds};
use dashu_int::ops::BitTest;
use dashu_ratio::RBig;

/// A fraction is dropped once its denominator has this many bits, since so long a one helps no reader.
pub(crate) const MOST_BITS: usize = 600;
const MOST_NODES: usize = 50_000;

/// Returns each node's mean in bets. The equations are those of `moments`, but a cycle is solved only if its feedback
/// is a single node.
pub(crate) fn exact_means(graph: &Graph) -> Vec<Option<RBig>> {
    let mut means: Vec<Option<RBig>> = vec![None; graph.size()];
    for component in graph.components().iter().take(MOST_NODES) {
        let (members, feedback) = (&component.members, &component.feedback[..]);
        let mut pass = |held: Option<RBig>| {
            feedback.iter().for_each(|&node| means[node as usize].clone_from(&held));
            let mut fed = None;
            for &member in members {
                let mean = mean(graph, member, &means).filter(|mean| mean.denominator().bit_len() < MOST_BITS);
                *(if feedback.contains(&member) { &mut fed } else { &mut means[member as usize] }) = mean;
            }
            fed
        };
        match feedback {
            [] => _ = pass(None),
            // One pass gives `c + a·x`; two of them give `c` and `a`, and then `x = c / (1 − a)`.
            [_] => {
                let line = pass(Some(RBig::ZERO))
                    .zip(pass(Some(RBig::ONE)))
                    .map(|(constant, at_one)| (RBig::ONE - at_one + &constant, constant));
                pass(line.filter(|(rest, _)| *rest > RBig::ZERO).map(|(rest, constant)| constant / rest));
            }
            _ => {}
        }
    }
    means
}

fn mean(graph: &Graph, id: NodeId, means: &[Option<RBig>]) -> Option<RBig> {
    let of = |node: NodeId| means[node as usize].as_ref();
    match *graph.grammar.node(id) {
        Node::Nothing => Some(RBig::ZERO),
        Node::Cut | Node::Unknown(_) => None,
        Node::Pay(leaf) => {
            let leaf = &graph.grammar.leaves[leaf];
            Some(leaf.law.exact_mean.as_ref()? * leaf.scale.to_big() + leaf.offset.to_big())
        }
        Node::Mix(ref options) => {
            options.iter().try_fold(RBig::ZERO, |sum, &(odds, option)| Some(sum + big_odds(odds)? * of(option)?))
        }
        Node::Then(first, second) => Some(of(first)? + of(second)?),
        Node::Visit(_, body) => of(body).cloned(),
    }
}
