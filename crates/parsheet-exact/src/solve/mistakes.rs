//! Finds out whether a round can come to a mistake before the cap has ended it.

use super::Graph;
use super::extremes::iterate;
use crate::grammar::{Leaf, Node, NodeId};
use parsheet_model::{Fault, Ratio, Slot};
use rustc_hash::FxHashMap;

/// The least that a node pays, in bets. Every amount from the cap up counts as the cap, and so does never.
#[derive(Clone, Copy, PartialEq)]
struct LeastPay<'a> {
    /// The least that is paid on a path to the node's end.
    to_finish: Ratio,
    /// The least that is paid on a path to a mistake, which is then `mistake`.
    to_mistake: Ratio,
    mistake: Option<&'a Fault>,
}

/// Fails with a mistake that a round from one of the roots can come to with less than the cap, if there is one.
///
/// This is a shortest-path problem. A mixture takes the least of its options. The parts of a sequence are independent,
/// so each can pay its least in the same round: `finish = finish₁ + finish₂` and
/// `mistake = min(mistake₁, finish₁ + mistake₂)`.
pub(crate) fn refuse_mistakes(slot: &Slot, graph: &Graph, roots: &[NodeId]) -> Result<(), Fault> {
    let mistakes: FxHashMap<NodeId, &Fault> = graph.grammar.mistakes().collect();
    let Some(cap) = slot.max_win else { return Ok(()) };
    if mistakes.is_empty() {
        return Ok(());
    }
    let never = LeastPay { to_finish: cap, to_mistake: cap, mistake: None };
    let sum = |one: Ratio, other: Ratio| one.add(other).unwrap_or(one.max(other)).min(cap);
    let mut least = vec![never; graph.size()];
    for component in graph.components() {
        let mut update = |id: NodeId| {
            let of = |node: NodeId| least[node as usize];
            let new = match *graph.grammar.node(id) {
                _ if mistakes.contains_key(&id) => {
                    LeastPay { to_mistake: Ratio::ZERO, mistake: Some(mistakes[&id]), ..never }
                }
                // A visit that is out of reach may always pay the cap, so only play can show a mistake that follows it.
                Node::Unknown(_) => never,
                Node::Nothing | Node::Cut => LeastPay { to_finish: Ratio::ZERO, ..never },
                Node::Pay(leaf) => {
                    LeastPay { to_finish: least_pay(slot, &graph.grammar.leaves[leaf]).min(cap), ..never }
                }
                Node::Visit(_, body) => of(body),
                Node::Mix(ref options) => options.iter().fold(never, |so_far, &(_, option)| LeastPay {
                    to_finish: so_far.to_finish.min(of(option).to_finish),
                    ..sooner(so_far, of(option))
                }),
                Node::Then(first, second) => {
                    let (first, second) = (of(first), of(second));
                    let later = LeastPay { to_mistake: sum(first.to_finish, second.to_mistake), ..second };
                    LeastPay { to_finish: sum(first.to_finish, second.to_finish), ..sooner(first, later) }
                }
            };
            let old = std::mem::replace(&mut least[id as usize], new);
            (new.to_finish, new.to_mistake) != (old.to_finish, old.to_mistake)
        };
        if component.feedback.is_empty() {
            update(component.members[0]);
        } else {
            iterate(&component.members, update);
        }
    }
    match roots.iter().fold(never, |so_far, &root| sooner(so_far, least[root as usize])).mistake {
        Some(fault) => Err(fault.clone()),
        None => Ok(()),
    }
}

fn sooner<'a>(one: LeastPay<'a>, other: LeastPay<'a>) -> LeastPay<'a> {
    if other.to_mistake < one.to_mistake { other } else { one }
}

/// Gives the least that a pay counts towards the cap.
fn least_pay(slot: &Slot, leaf: &Leaf) -> Ratio {
    if slot.stages[leaf.stage].jackpot.is_some_and(|pot| slot.jackpots[pot].outside_cap) {
        return Ratio::ZERO;
    }
    let number = leaf.atoms().first().map_or(0, |&(number, _)| number.min(i64::MAX as u64));
    leaf.scale.mul(Ratio::whole(number as i64)).and_then(|bets| bets.add(leaf.offset)).unwrap_or(leaf.offset)
}
