//! What each stage and label is credited, with or without a cap.
//!
//! Under a cap that depends on order. So the grammar is run forwards: each node gets the expected number of times that
//! it starts with each total so far. A pay of `x` that starts with `r` left under the cap is credited `min(x, r)`.

use super::circuit::{self, Gate};
use super::{Distributions, Graph, Rounding};
use crate::grammar::{Leaf, Node, NodeId, label_of_stakes};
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

/// Whom a node pays.
#[derive(Clone, Copy, PartialEq)]
enum Payee {
    Nobody,
    /// The node pays only this stage, without labels or visits. Order then doesn't matter, and it counts as one pay.
    Stage(StageId),
    Several,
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

    /// Counts, for each node, from how many of `roots` [`Accounts::capped`] would follow it.
    pub fn descents(graph: &Graph, roots: &[NodeId], rounding: Rounding) -> Vec<f64> {
        let (payees, mut descents) = (payees(graph, rounding), vec![0.0; graph.size()]);
        for reached in roots.iter().map(|&root| graph.reached(root)) {
            (0..graph.size())
                .for_each(|node| descents[node] += f64::from(reached[node] && payees[node] == Payee::Several));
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
    /// A node's *arrivals* are a series: its expected starts at each total below the cap. The root arrives once, at 0.
    /// An option of a mixture gets its parent's arrivals times its odds. The first part of a sequence gets its parent's
    /// arrivals, and the second gets those convolved with the distribution of the first.
    ///
    /// Where pays are rounded, each keeps its true amount, and only the part that the cap lets through comes from the
    /// lattice. That part falls as any pay rises, so rounding down and up gives bounds.
    pub fn capped(slot: &Slot, graph: &Graph, distributions: &Distributions, root: NodeId) -> Accounts {
        let (lattice, size) = (distributions.lattice, graph.size());
        let (mut payees, reached) = (payees(graph, lattice.rounding), graph.reached(root));
        for (id, _) in graph.nodes().filter(|&(id, _)| distributions.series(id).is_none() && graph.leaf(id).is_none()) {
            payees[id as usize] = Payee::Several;
        }
        let mut sources: Vec<Vec<(u32, f64)>> = vec![Vec::new(); size];
        let mut extra = vec![Gate::Fixed(Series::one().into())];
        sources[root as usize].push((size as u32, 1.0));
        for (id, node) in graph.nodes().filter(|&(id, _)| reached[id as usize] && payees[id as usize] == Payee::Several)
        {
            for (at, (child, odds)) in
                node.children().enumerate().filter(|(_, (child, _))| payees[*child as usize] != Payee::Nobody)
            {
                let mut source = id;
                if let (&Node::Then(first, _), 1) = (node, at) {
                    extra.push(distributions.series(first).map_or(Gate::Unknown, |series| Gate::Fixed(series.clone())));
                    extra.push(Gate::Convolution(id, (size + extra.len() - 1) as u32));
                    source = (size + extra.len() - 1) as u32;
                }
                sources[child as usize].push((source, odds));
            }
        }
        let is_account = |id: NodeId, node: &Node| {
            !matches!(node, Node::Mix(_) | Node::Then(..)) || payees[id as usize] != Payee::Several
        };
        let accounted: Vec<_> =
            graph.nodes().filter(|&(id, node)| !sources[id as usize].is_empty() && is_account(id, node)).collect();
        let gates: Vec<Gate> = sources.into_iter().map(Gate::Sum).chain(extra).collect();
        let arrivals = circuit::solve(&gates, accounted.iter().map(|&(id, _)| id), lattice.limit);

        let mut accounts = Accounts::new(slot);
        for (id, node) in accounted {
            let credit = arrivals[id as usize].as_deref().map(|arrivals| Credit::new(arrivals, lattice.limit));
            let starts = credit.as_ref().map_or(f64::NAN, |credit| credit.starts);
            let share = |place: usize| credit.as_ref().map_or(f64::NAN, |credit| credit.share(place));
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
