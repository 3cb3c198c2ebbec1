//! The distribution of every node on a lattice of amounts, up to a horizon.
//!
//! A *place* is an amount in steps of the lattice. A node's distribution is the series `f(z) = Σ P(place n) zⁿ`, cut
//! off at the horizon. A mixture has `f = Σ pᵢ fᵢ` and a sequence has `f = f₁ f₂`, and `circuit` solves those
//! equations.

use super::Graph;
use super::circuit::{self, Gate, Solved};
use super::linear::{Linear, Rows};
use crate::grammar::{Leaf, Node, NodeId};
use num_integer::Integer;
use parsheet_model::Ratio;
use parsheet_stats::Distribution;
use parsheet_stats::series::Series;
use std::rc::Rc;

/// Which way pays go where they lie between two places. Conditions are never rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rounding {
    /// Every pay is on the lattice.
    None,
    Down,
    Up,
}

/// The amounts `0, step, 2 · step, …` below `limit · step`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    /// The distance between places, in bets.
    pub step: Ratio,
    /// The horizon, in steps.
    pub limit: usize,
    pub rounding: Rounding,
}

/// What solving on a lattice takes, at most.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub multiplications: f64,
    pub numbers: f64,
}

/// The work at one node of following the starts of a round up to the cap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Descent {
    pub convolutions: f64,
    /// The series that are added up there.
    pub terms: f64,
}

/// What is known of a series before it is worked out.
#[derive(Clone, Copy, Default)]
struct Outline {
    /// Every place with some mass is a multiple of this.
    stride: usize,
    /// No place after this one has any mass.
    last: usize,
    /// At most this many places have some mass.
    atoms: f64,
}

impl Outline {
    fn places(&self, stride: usize) -> f64 {
        (self.last / stride.max(1) + 1) as f64
    }
}

impl Lattice {
    /// Returns the largest step of which every pay, and the cap, is a whole multiple.
    pub fn common_step(graph: &Graph, cap: Option<Ratio>) -> Option<Ratio> {
        let mut amounts = graph.leaves().filter(|(_, leaf)| leaf.law.atoms.is_some()).map(|(_, leaf)| {
            let gcd = |common: u64, number: &u64| if common == 1 { 1 } else { common.gcd(number) };
            let common = leaf.atoms().iter().map(|(number, _)| number).fold(0, gcd);
            leaf.scale.mul(Ratio::whole(common.try_into().ok()?))?.gcd(leaf.offset)
        });
        let step = amounts.try_fold(cap.unwrap_or_default(), |step, amount| step.gcd(amount?))?;
        Some(if step.is_zero() { Ratio::ONE } else { step })
    }

    /// Returns the place and chance of each atom of a pay, however far beyond the horizon it is.
    pub fn places<'a>(&self, leaf: &'a Leaf) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
        let wide = |ratio: Ratio| (i128::from(ratio.numerator()), i128::from(ratio.denominator()));
        let ((a, b), (c, d), (e, f)) = (wide(leaf.scale), wide(leaf.offset), wide(self.step));
        // The place is `(number·a/b + c/d) / (e/f)`. Where even 128 bits don't hold that, it is taken in floats and
        // moved to the safe side.
        let exact = (|| Some(((a * d).checked_mul(f)?, (c * b).checked_mul(f)?, (b * d).checked_mul(e)?)))();
        let (up, step) = (self.rounding == Rounding::Up, self.step.to_f64());
        leaf.atoms().iter().map(move |&(number, chance)| {
            let whole = exact
                .and_then(|(slope, base, below)| Some((slope.checked_mul(number.into())?.checked_add(base)?, below)));
            let place = match whole {
                Some((above, below)) => {
                    (if up { Integer::div_ceil(&above, &below) } else { above / below }).min(1 << 60) as usize
                }
                None => ((leaf.bets(number as f64) / step + if up { 1.5 } else { -0.5 }) as usize).min(1 << 60),
            };
            (place, chance)
        })
    }

    /// Estimates the work of solving on this lattice. `descents` has each node's work of splitting what is paid under
    /// the cap among stages and labels, or is empty if that isn't wanted.
    pub fn cost(&self, graph: &Graph, descents: &[Descent]) -> Cost {
        let (mut outlines, mut cost) = (vec![Outline::default(); graph.size()], Cost::default());
        let (last, limit) = (self.limit - 1, self.limit as f64);
        for component in graph.components() {
            let cyclic = !component.feedback.is_empty();
            let children = component.members.iter().flat_map(|&id| graph.grammar.node(id).children());
            let stride = children.fold(0, |stride: usize, (child, _)| stride.gcd(&outlines[child as usize].stride));
            for &id in component.members.iter().filter(|_| cyclic) {
                // A cycle that pays nothing stays at place 0.
                outlines[id as usize] = Outline { stride, last: if stride == 0 { 0 } else { last }, atoms: limit };
            }
            for &id in &component.members {
                let (node, descent) = (graph.grammar.node(id), descents.get(id as usize).copied().unwrap_or_default());
                let parts = node.children().map(|(child, _)| outlines[child as usize]);
                let mut outline = match *node {
                    Node::Pay(leaf) => {
                        let places = self.places(&graph.grammar.leaves[leaf]).map(|(place, _)| place);
                        places.take_while(|&place| place <= last).fold(Outline::default(), |all, place| Outline {
                            stride: all.stride.gcd(&place),
                            last: place,
                            atoms: all.atoms + 1.0,
                        })
                    }
                    Node::Then(first, second) => {
                        let [one, other] = [first, second].map(|part| outlines[part as usize]);
                        let sparse = (one.atoms * other.places(stride)).min(other.atoms * one.places(stride));
                        cost.multiplications +=
                            if cyclic { 1.5 * one.places(stride) * other.places(stride) } else { 0.6 * sparse };
                        let shifted = if cyclic { 1.5 * limit } else { 0.6 * one.atoms };
                        cost.multiplications += descent.convolutions * shifted * limit;
                        Outline { stride, last: (one.last + other.last).min(last), atoms: one.atoms * other.atoms }
                    }
                    _ => Outline {
                        stride,
                        last: parts.clone().map(|part| part.last).max().unwrap_or(0),
                        atoms: parts.clone().map(|part| part.atoms).sum::<f64>().max(1.0),
                    },
                };
                outline = if cyclic { outlines[id as usize] } else { outline };
                outline.atoms = outline.atoms.min(outline.places(outline.stride));
                // Adding runs at the speed of memory, far below that of convolving.
                cost.multiplications +=
                    8.0 * (parts.map(|part| part.places(part.stride)).sum::<f64>() + descent.terms * limit);
                cost.numbers += if graph.leaf(id).is_some() {
                    outline.atoms
                } else {
                    outline.places(outline.stride) * (1.0 + f64::from(cyclic))
                };
                cost.numbers += (descent.convolutions + descent.terms).min(1.0) * limit;
                outlines[id as usize] = outline;
            }
        }
        cost
    }
}

/// The distribution of each node on one lattice.
pub(crate) struct Distributions {
    pub lattice: Lattice,
    /// Each node's masses below the horizon. A pay has them only where a sequence needs them.
    pub(super) below: Solved,
    /// Each node's mass at the horizon and beyond, or NaN where that is unknown.
    pub(super) beyond: Vec<f64>,
}

impl Distributions {
    pub fn new(graph: &Graph, lattice: Lattice, roots: &[NodeId]) -> Distributions {
        let limit = lattice.limit;
        let within = |leaf| lattice.places(leaf).take_while(move |&(place, _)| place < limit);
        let known = |id: NodeId| graph.leaf(id).filter(|leaf| leaf.law.atoms.is_some());
        let mut gates = vec![Gate::Unknown; graph.size()];
        let mut is_needed = vec![false; graph.size()];
        for (id, node) in graph.nodes().filter(|(_, node)| !matches!(node, Node::Pay(_))) {
            // A mixture takes the atoms of its pays as they are, so that those need no series of their own.
            let (pays, mut others): (Vec<_>, Vec<_>) =
                node.children().partition(|&(child, _)| matches!(node, Node::Mix(_)) && known(child).is_some());
            others.iter().for_each(|&(child, _)| is_needed[child as usize] = true);
            if !pays.is_empty() {
                let atoms = pays.iter().flat_map(|&(pay, odds)| {
                    known(pay).into_iter().flat_map(within).map(move |(place, chance)| (place, odds * chance))
                });
                others.push((gates.len() as u32, 1.0));
                gates.push(Gate::Fixed(Series::from_atoms(Vec::from_iter(atoms).into_iter()).into()));
            }
            gates[id as usize] = match *node {
                Node::Nothing | Node::Cut => Gate::Fixed(Series::one().into()),
                Node::Unknown(_) | Node::Pay(_) => Gate::Unknown,
                Node::Mix(_) | Node::Visit(..) => Gate::Sum(others),
                Node::Then(first, second) => Gate::Convolution(first, second),
            };
        }
        for (id, leaf) in graph.leaves().filter(|&(id, _)| is_needed[id as usize] && known(id).is_some()) {
            gates[id as usize] = Gate::Fixed(Series::from_atoms(within(leaf)).into());
        }
        let below = circuit::solve(&gates, roots.iter().copied(), limit);
        let beyond = beyond(graph, &lattice, &below);
        Distributions { lattice, below, beyond }
    }

    pub(super) fn series(&self, node: NodeId) -> Option<&Rc<Series>> {
        self.below[node as usize].as_ref()
    }

    /// Returns the distribution of a mixture of nodes. None of them may be a pay, and the weights must add up to 1.
    pub fn of(&self, mixture: &[(NodeId, f64)]) -> Option<Distribution> {
        let terms: Vec<_> =
            mixture.iter().map(|&(node, weight)| Some((weight, &**self.series(node)?))).collect::<Option<_>>()?;
        let beyond: f64 = mixture.iter().map(|&(node, weight)| weight * self.beyond[node as usize]).sum();
        let Lattice { step, limit, .. } = self.lattice;
        (!beyond.is_nan()).then(|| Distribution {
            step: (step.numerator() as u64, step.denominator() as u64),
            atoms: Series::weighted_sum(terms.into_iter())
                .atoms()
                .map(|(place, chance)| (place as u64, chance))
                .collect(),
            tail: (beyond > 0.0).then_some((limit as u64, beyond)),
        })
    }
}

/// Returns each node's chance `b` of paying at least the horizon.
///
/// A mixture has `b = Σ pᵢ bᵢ`. A sequence has
/// `b = b₁ + P(first is below) · b₂ + P(both are below, but not their sum)`. Every term is positive, where 1 minus the
/// masses below would lose a small chance altogether.
fn beyond(graph: &Graph, lattice: &Lattice, below: &Solved) -> Vec<f64> {
    let (mut rows, mut beyond): (Rows, _) = (vec![Vec::new(); graph.size()], vec![0.0; graph.size()]);
    let mut runs_away = vec![false; graph.size()];
    graph.runaways().flatten().for_each(|&node| runs_away[node as usize] = true);
    for (id, node) in graph.nodes() {
        let of = |node: NodeId| below[node as usize].as_deref();
        (rows[id as usize], beyond[id as usize]) = match (node, of(id)) {
            (&Node::Pay(leaf), _) if graph.grammar.leaves[leaf].law.atoms.is_some() => {
                let places = lattice.places(&graph.grammar.leaves[leaf]);
                (Vec::new(), places.filter(|&(place, _)| place >= lattice.limit).map(|(_, chance)| chance).sum())
            }
            (_, None) => (Vec::new(), f64::NAN),
            // What never ends pays without limit. Its chance is large, and its equation all but singular.
            (_, Some(series)) if runs_away[id as usize] => (Vec::new(), (1.0 - series.total()).max(0.0)),
            (&Node::Then(first, second), _) => {
                let (one, other) = of(first).zip(of(second)).expect("a known sequence has known parts");
                (vec![(first, 1.0), (second, one.total())], one.crossing(other, lattice.limit))
            }
            _ => (node.children().collect(), 0.0),
        };
    }
    Linear::new(rows, graph.nodes().map(|(id, _)| id)).solve(&mut beyond);
    beyond
}
