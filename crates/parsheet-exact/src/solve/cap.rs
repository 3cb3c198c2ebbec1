//! What each stage and label is credited, with or without a cap.
//!
//! Under a cap that depends on order. So the grammar is run forwards: each node gets the expected number of times that
//! it starts with each total so far. A pay of `x` that starts with `r` left under the cap is credited `min(x, r)`.

use super::arrivals::{Arrivals, Payee};
use super::circuit::{self, Gate};
use super::{Descent, Distributions, Graph, Rounding};
use crate::grammar::{Leaf, Node, NodeId, label_of_stakes};
use crate::odds::Groups;
use parsheet_model::{Slot, StageId};
use parsheet_stats::series::Series;

/// The means per round of each stage and label, with money in bets. They are NaN where unknown.
#[derive(Clone)]
pub(crate) struct Accounts {
    /// What each stage pays, and its visits.
    pub stages: Vec<(f64, f64)>,
    /// What is paid under each label, and its hits. The last entry is that of `label_of_stakes`.
    pub labels: Vec<(f64, f64)>,
}

fn payees(graph: &Graph, rounding: Rounding) -> Vec<Payee> {
    let mut payees = vec![Payee::Nobody; graph.size()];
    for component in graph.components() {
        let own = component.members.iter().map(|&id| match *graph.grammar.node(id) {
            // A rounded pay must be told from its true amount, so each is taken on its own.
            Node::Pay(leaf) if graph.grammar.leaves[leaf].shares.is_empty() && rounding == Rounding::None => {
                Payee::Stage(graph.grammar.leaves[leaf].stage)
            }
            Node::Pay(_) | Node::Visit(..) | Node::Unknown(_) => Payee::Several,
            Node::Nothing | Node::Cut | Node::Mix(_) | Node::Then(..) => Payee::Nobody,
        });
        let children = component.members.iter().flat_map(|&id| graph.grammar.node(id).children());
        let payee =
            own.chain(children.map(|(child, _)| payees[child as usize])).fold(Payee::Nobody, |one, other| {
                match (one, other) {
                    (Payee::Nobody, payee) | (payee, Payee::Nobody) => payee,
                    _ if one == other => one,
                    _ => Payee::Several,
                }
            });
        component.members.iter().for_each(|&member| payees[member as usize] = payee);
    }
    payees
}

impl Accounts {
    fn new(slot: &Slot) -> Accounts {
        Accounts { stages: vec![(0.0, 0.0); slot.stages.len()], labels: vec![(0.0, 0.0); slot.labels.len() + 1] }
    }

    /// Returns the work that [`Accounts::capped`] would have at each node, for all these roots.
    pub fn descents(graph: &Graph, roots: &[NodeId], rounding: Rounding) -> Vec<Descent> {
        let (payees, mut descents) = (payees(graph, rounding), vec![Descent::default(); graph.size()]);
        for &root in roots {
            for (sum, more) in descents.iter_mut().zip(Arrivals::new(graph, &payees, root, |_| Gate::Unknown).work) {
                (sum.convolutions, sum.terms) = (sum.convolutions + more.convolutions, sum.terms + more.terms);
            }
        }
        descents
    }

    /// Credits each pay with its mean times its expected starts.
    pub fn uncapped(slot: &Slot, graph: &Graph, starts: &[f64]) -> Accounts {
        let mut accounts = Accounts::new(slot);
        for (id, node) in graph.nodes().filter(|&(id, _)| starts[id as usize] != 0.0) {
            let starts = starts[id as usize];
            match *node {
                Node::Pay(leaf) => accounts.pay(&graph.grammar.leaves[leaf], starts, |_| starts),
                Node::Visit(stage, _) => accounts.stages[stage].1 += starts,
                Node::Unknown(stage) => accounts.leave_open(slot, stage),
                Node::Nothing | Node::Cut | Node::Mix(_) | Node::Then(..) => {}
            }
        }
        accounts
    }

    /// Returns the accounts with the horizon of `distributions` as the cap.
    ///
    /// Where pays are rounded, each keeps its true amount, and only the part that the cap lets through comes from the
    /// lattice. That part falls as any pay rises, so rounding down and up gives bounds.
    pub fn capped(slot: &Slot, graph: &Graph, distributions: &Distributions, root: NodeId) -> Accounts {
        let (lattice, mut payees) = (distributions.lattice, payees(graph, distributions.lattice.rounding));
        for (id, _) in graph.nodes().filter(|&(id, _)| distributions.series(id).is_none() && graph.leaf(id).is_none()) {
            payees[id as usize] = Payee::Several;
        }
        let distribution = |id| distributions.series(id).map_or(Gate::Unknown, |series| Gate::Fixed(series.clone()));
        let Arrivals { gates, terms, .. } = Arrivals::new(graph, &payees, root, distribution);
        let is_account = |id: NodeId, node: &Node| {
            !matches!(node, Node::Mix(_) | Node::Then(..)) || payees[id as usize] != Payee::Several
        };
        let accounted: Vec<_> =
            graph.nodes().filter(|&(id, node)| !terms[id as usize].is_empty() && is_account(id, node)).collect();
        let wanted = || accounted.iter().flat_map(|&(id, _)| terms[id as usize].keys().copied());
        let (arrivals, mut credits) = (circuit::solve(&gates, wanted(), lattice.limit), Groups::default());
        for gate in wanted() {
            credits
                .entry(gate)
                .or_insert_with(|| arrivals[gate as usize].as_deref().map(|of| Credit::new(of, lattice.limit)));
        }

        let mut accounts = Accounts::new(slot);
        for &(id, node) in &accounted {
            let own: Vec<_> =
                terms[id as usize].iter().map(|(gate, &weight)| (credits[gate].as_ref(), weight)).collect();
            let share = |place: usize| -> f64 {
                own.iter().map(|(credit, weight)| credit.map_or(f64::NAN, |credit| weight * credit.share(place))).sum()
            };
            let starts = share(0);
            match (node, payees[id as usize]) {
                (&Node::Visit(stage, _), _) => accounts.stages[stage].1 += starts,
                (&Node::Unknown(stage), _) => accounts.leave_open(slot, stage),
                (&Node::Pay(leaf), _) => {
                    let leaf = &graph.grammar.leaves[leaf];
                    let places: Vec<usize> = lattice.places(leaf).map(|(place, _)| place).collect();
                    accounts.pay(leaf, starts, |atom| atom.map_or(f64::NAN, |atom| share(places[atom])));
                }
                (_, Payee::Stage(stage)) => {
                    let below = distributions.series(id).expect("what is unknown pays several").atoms();
                    let atoms = below.chain([(lattice.limit, distributions.beyond[id as usize])]);
                    let steps: f64 = atoms.map(|(place, chance)| chance * place as f64 * share(place)).sum();
                    accounts.stages[stage].0 += steps * lattice.step.to_f64();
                }
                _ => {}
            }
        }
        accounts
    }

    /// Credits one pay. `credited` gives how many whole times an atom is credited, or the pay if it has no atoms.
    fn pay(&mut self, leaf: &Leaf, starts: f64, credited: impl Fn(Option<usize>) -> f64) {
        if leaf.law.atoms.is_none() {
            self.stages[leaf.stage].0 += leaf.bets(leaf.law.mean) * credited(None);
        }
        for (atom, &(number, chance)) in leaf.atoms().iter().enumerate() {
            let bets = chance * leaf.bets(number as f64) * credited(Some(atom));
            self.stages[leaf.stage].0 += bets;
            for share in &leaf.shares {
                let ((hits, part), label) = (share.by_atom[atom], &mut self.labels[usize::from(share.label)]);
                *label = (label.0 + bets * part, label.1 + starts * chance * hits);
            }
        }
    }

    /// Marks as unknown all that may happen inside a visit that is out of reach.
    pub fn leave_open(&mut self, slot: &Slot, visited: StageId) {
        for id in slot.stages_from([visited]) {
            let stage = &slot.stages[id];
            self.stages[id] = (f64::NAN, if id == visited { self.stages[id].1 } else { f64::NAN });
            stage
                .rules()
                .flat_map(|rule| {
                    slot.labels_of_rule(stage, rule).into_iter().chain(rule.stake().map(|_| label_of_stakes(slot)))
                })
                .for_each(|label| self.labels[usize::from(label)] = (f64::NAN, f64::NAN));
        }
    }
}

/// What the cap lets through of a pay of `x` steps, which is `Σₜ arrivals[t] · min(x, limit − t)`.
struct Credit {
    starts: f64,
    /// A pay of up to this many steps is never cut.
    room: usize,
    /// The steps credited over all starts, for each size of pay from `room` up.
    above: Vec<f64>,
}

impl Credit {
    fn new(arrivals: &Series, limit: usize) -> Credit {
        let (starts, last) = (arrivals.total(), arrivals.last_place());
        let mut with_room = arrivals.spread(1, last + 1);
        (1..=last).for_each(|total| with_room[total] += with_room[total - 1]);
        let room = limit - last;
        let mut above = vec![starts * room as f64];
        with_room[..last].iter().rev().for_each(|starts| above.push(above[above.len() - 1] + starts));
        Credit { starts, room, above }
    }

    /// Returns the part of a pay of so many steps that is credited, summed over the starts.
    fn share(&self, steps: usize) -> f64 {
        if steps <= self.room {
            self.starts
        } else {
            self.above[(steps - self.room).min(self.above.len() - 1)] / steps as f64
        }
    }
}
