//! The two ends of a distribution, each from a chain of its own: whether anything is paid, and the most that can be.

use super::Graph;
use super::linear::Linear;
use crate::grammar::{Node, NodeId};
use parsheet_model::{Ratio, Slot, StageId};

/// Updates the members of a cycle until `update` reports no change. Says whether that came within the limit on work.
pub(super) fn iterate(members: &[NodeId], mut update: impl FnMut(NodeId) -> bool) -> bool {
    (0..200_000_000 / members.len().max(200))
        .any(|_| !members.iter().fold(false, |changed, &member| update(member) | changed))
}

/// Returns each node's chance of paying anything, or NaN where that is unknown. A cap doesn't change it.
pub(crate) fn hit_rates(graph: &Graph) -> Vec<f64> {
    chances_of_any(graph, |node| match *node {
        Node::Unknown(_) => Some((f64::NAN, f64::NAN)),
        Node::Pay(leaf) => match &graph.grammar.leaves[leaf] {
            leaf if leaf.offset.is_zero() => Some((leaf.law.hit, leaf.law.zero)),
            _ => Some((1.0, 0.0)),
        },
        _ => None,
    })
}

/// Returns each node's chance of visiting `stage` before the cap is applied, or NaN where that is unknown.
pub(crate) fn trigger_rates(graph: &Graph, slot: &Slot, stage: StageId) -> Vec<f64> {
    chances_of_any(graph, |node| match *node {
        Node::Visit(visited, _) if visited == stage => Some((1.0, 0.0)),
        Node::Unknown(open) if slot.stages_from([open]).contains(&stage) => Some((f64::NAN, f64::NAN)),
        _ => None,
    })
}

/// Returns each node's chance `h` that an event happens at least once. `own` gives `h` and the opposite chance `z` for
/// the nodes that decide the event themselves.
///
/// A mixture averages both. A sequence has `h = h₁ + z₁ h₂` and `z = z₁ z₂`. A cycle is iterated from 0, which rises to
/// the least solution.
fn chances_of_any(graph: &Graph, own: impl Fn(&Node) -> Option<(f64, f64)>) -> Vec<f64> {
    // The chances of something and of nothing are both kept, so that neither is ever 1 minus the other.
    let mut chances = vec![(0.0, 0.0); graph.size()];
    for component in graph.components() {
        let mut update = |id: NodeId| {
            let of = |node: NodeId| -> (f64, f64) { chances[node as usize] };
            let node = graph.grammar.node(id);
            let new = own(node).unwrap_or_else(|| match *node {
                Node::Nothing | Node::Cut | Node::Unknown(_) | Node::Pay(_) => (0.0, 1.0),
                Node::Visit(_, body) => of(body),
                Node::Mix(ref options) => options.iter().fold((0.0, 0.0), |sum, &(odds, option)| {
                    (sum.0 + odds.value * of(option).0, sum.1 + odds.value * of(option).1)
                }),
                Node::Then(first, second) => match (of(first), of(second)) {
                    ((hit, 0.0), _) => (hit, 0.0),
                    ((hit, _), (sure, 0.0)) if hit.is_nan() && sure > 0.0 => (sure, 0.0),
                    ((hit, zero), second) => (hit + zero * second.0, zero * second.1),
                },
            });
            let old = std::mem::replace(&mut chances[id as usize], new);
            new.0 > old.0 || new.1 > old.1 || new.0.is_nan() != old.0.is_nan()
        };
        if component.feedback.is_empty() {
            update(component.members[0]);
        } else if !iterate(&component.members, update) {
            component.members.iter().for_each(|&member| chances[member as usize].0 = f64::NAN);
        }
    }
    chances.into_iter().map(|(hit, zero)| if zero == 0.0 && hit > 0.0 { 1.0 } else { hit }).collect()
}

/// The most that a node can pay, in bets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Largest {
    Exactly(Ratio),
    /// This much can be won, and perhaps more by a part that isn't known.
    AtLeast(Ratio),
    Unbounded,
}

impl Largest {
    fn join(self, other: Largest, of_amounts: impl Fn(Ratio, Ratio) -> Option<Ratio>) -> Largest {
        match (self, other) {
            (Largest::Unbounded, _) | (_, Largest::Unbounded) => Largest::Unbounded,
            (Largest::Exactly(a), Largest::Exactly(b)) => {
                of_amounts(a, b).map_or(Largest::AtLeast(a.max(b)), Largest::Exactly)
            }
            (Largest::Exactly(a) | Largest::AtLeast(a), Largest::Exactly(b) | Largest::AtLeast(b)) => {
                Largest::AtLeast(of_amounts(a, b).unwrap_or(a.max(b)))
            }
        }
    }

    fn or(self, other: Largest) -> Largest {
        self.join(other, |a, b| Some(a.max(b)))
    }

    pub fn reaches(self, bets: Ratio) -> bool {
        match self {
            Largest::Exactly(most) | Largest::AtLeast(most) => most >= bets,
            Largest::Unbounded => true,
        }
    }

    pub fn is_positive(self) -> bool {
        !matches!(self, Largest::Exactly(Ratio::ZERO) | Largest::AtLeast(Ratio::ZERO))
    }
}

/// Returns the most that each node can pay before the cap and, where that is known exactly, the chance of just that.
///
/// A sequence adds its parts' largest pays and multiplies their chances. A mixture takes the largest of its options,
/// with the chance `Σ pᵢ · chanceᵢ` over the options that reach it. In a cycle, those chances are a linear system.
pub(crate) fn largest_wins(graph: &Graph) -> (Vec<Largest>, Vec<f64>) {
    const NONE: Largest = Largest::Exactly(Ratio::ZERO);
    let (mut largest, mut chances) = (vec![NONE; graph.size()], vec![1.0; graph.size()]);
    let mut place = vec![usize::MAX; graph.size()];
    for component in graph.components() {
        let members = &component.members;
        let children = |id: NodeId| graph.grammar.node(id).children().map(|(child, times)| (child as usize, times));
        if component.feedback.is_empty() {
            let id = members[0];
            (largest[id as usize], chances[id as usize]) = match *graph.grammar.node(id) {
                Node::Nothing => (NONE, 1.0),
                Node::Cut | Node::Unknown(_) => (Largest::AtLeast(Ratio::ZERO), f64::NAN),
                Node::Pay(leaf) => {
                    let leaf = &graph.grammar.leaves[leaf];
                    let top = leaf.atoms().last().and_then(|&(number, chance)| {
                        Some((
                            Largest::Exactly(leaf.scale.mul(Ratio::whole(number.try_into().ok()?))?.add(leaf.offset)?),
                            chance,
                        ))
                    });
                    // No pay is always below its mean, and this one is a whole number of its scale.
                    top.unwrap_or((
                        Largest::AtLeast(if leaf.law.mean > 0.0 { leaf.scale } else { Ratio::ZERO }),
                        f64::NAN,
                    ))
                }
                Node::Then(..) | Node::Visit(..) => children(id).fold((NONE, 1.0), |(most, chance), (child, _)| {
                    (most.join(largest[child], Ratio::add), chance * chances[child])
                }),
                Node::Mix(_) => {
                    let most = children(id).fold(NONE, |most, (child, _)| most.or(largest[child]));
                    let reaching = children(id).filter(|&(child, _)| largest[child] == most);
                    (most, reaching.map(|(child, odds)| odds * chances[child]).sum())
                }
            };
            continue;
        }
        // In a cycle, every member can come to every way out.
        // If one can also be paid on the way round, there is no limit.
        members.iter().enumerate().for_each(|(at, &member)| place[member as usize] = at);
        let outside = |id: NodeId| children(id).filter(|&(child, _)| place[child] == usize::MAX);
        let most = members.iter().flat_map(|&id| outside(id)).fold(NONE, |most, (child, _)| most.or(largest[child]));
        let sequences = || members.iter().copied().filter(|&id| matches!(graph.grammar.node(id), Node::Then(..)));
        let repeats = sequences().any(|id| outside(id).next().map_or(most, |(child, _)| largest[child]).is_positive());
        if !repeats && most.is_positive() {
            let inside = |&id: &NodeId| {
                let members = children(id).filter(|child| place[child.0] != usize::MAX);
                members.map(|(child, odds)| (place[child] as u32, odds)).collect()
            };
            let at_once = |&id: &NodeId| {
                outside(id).filter(|c| largest[c.0] == most).map(|(child, odds)| odds * chances[child]).sum()
            };
            let mut solved: Vec<f64> = members.iter().map(at_once).collect();
            Linear::new(members.iter().map(inside).collect(), 0..members.len() as u32).solve(&mut solved);
            members.iter().zip(solved).for_each(|(&member, chance)| chances[member as usize] = chance);
        }
        for &member in members {
            (largest[member as usize], place[member as usize]) =
                (if repeats { Largest::Unbounded } else { most }, usize::MAX);
        }
    }
    (largest, chances)
}
