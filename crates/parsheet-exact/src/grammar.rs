//! A round as a stochastic grammar. Each node stands for a random sequence of pays; a node may lead back to itself.

use crate::effort::{Reach, too_fine};
use crate::odds::{Groups, Mixture, Odds, add_to};
use dashu_ratio::RBig;
use parsheet_model::{Fault, LabelId, Ratio, Slot, Span, StageId};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(crate) type NodeId = u32;
/// Every grammar starts with `Node::Nothing` and `Node::Cut`, which have these two ids.
pub(crate) const NOTHING: NodeId = 0;
pub(crate) const CUT: NodeId = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// Pays nothing.
    Nothing,
    /// Stands for a remainder too unlikely to follow. Its chance goes into the error bounds.
    Cut,
    /// Makes one pay, given as an index into the grammar's leaves.
    Pay(usize),
    /// Runs one of these nodes at random. The odds add up to 1.
    Mix(Rc<[(Odds, NodeId)]>),
    /// Runs one node and then the other, independently.
    Then(NodeId, NodeId),
    /// Counts one visit to the stage, and runs that visit's body.
    Visit(StageId, NodeId),
    /// Stands for a visit that is out of reach.
    Unknown(StageId),
}

impl Node {
    /// Returns the node's children, each with the number of times that it is expected to run.
    pub fn children(&self) -> impl Iterator<Item = (NodeId, f64)> + Clone {
        let (mixed, sure): (&[_], _) = match *self {
            Node::Mix(ref options) => (options, [None, None]),
            Node::Then(first, second) => (&[], [Some(first), Some(second)]),
            Node::Visit(_, body) => (&[], [Some(body), None]),
            Node::Nothing | Node::Cut | Node::Pay(_) | Node::Unknown(_) => (&[], [None, None]),
        };
        mixed
            .iter()
            .map(|&(odds, child)| (child, odds.value))
            .chain(sure.into_iter().flatten().map(|child| (child, 1.0)))
    }
}

/// The distribution of a whole number. Whatever is out of reach is NaN or `None`.
pub(crate) struct Law {
    /// The possible numbers in rising order, each with its probability.
    pub atoms: Option<Vec<(u64, f64)>>,
    pub mean: f64,
    pub variance: f64,
    /// The chance of 0. It has a sum of its own, and isn't taken as 1 minus `hit`.
    pub zero: f64,
    /// The chance of more than 0.
    pub hit: f64,
    pub exact_mean: Option<RBig>,
}

impl Law {
    /// Makes a law of which nothing else is known.
    pub fn of_mean(mean: f64, variance: f64) -> Law {
        Law { atoms: None, mean, variance, zero: f64::NAN, hit: f64::NAN, exact_mean: None }
    }

    /// Makes a law from distinct numbers in rising order, each with its weight.
    pub fn new(weighted: Vec<(u64, f64)>, exact_mean: Option<RBig>) -> Law {
        let total: f64 = weighted.iter().map(|&(_, weight)| weight).sum();
        let atoms: Vec<_> = weighted.into_iter().map(|(number, weight)| (number, weight / total)).collect();
        let expect = |of: &dyn Fn(f64) -> f64| atoms.iter().map(|&(number, chance)| chance * of(number as f64)).sum();
        let mean: f64 = expect(&|number| number);
        Law {
            mean,
            variance: expect(&|number| (number - mean) * (number - mean)),
            zero: expect(&|number| (number == 0.0).into()),
            hit: expect(&|number| (number > 0.0).into()),
            exact_mean,
            atoms: Some(atoms),
        }
    }
}

/// A pay of `law · scale + offset` bets.
#[derive(Clone)]
pub(crate) struct Leaf {
    pub stage: StageId,
    pub law: Rc<Law>,
    pub scale: Ratio,
    pub offset: Ratio,
    pub shares: Vec<Share>,
}

/// The part of a pay that is credited to a label.
#[derive(Clone)]
pub(crate) struct Share {
    pub label: LabelId,
    /// For each atom of the law, the label's expected hits and its expected part of the pay.
    pub by_atom: Vec<(f64, f64)>,
}

/// Returns the label after the model's own, whose hits are the bets that rules stake.
pub(crate) fn label_of_stakes(slot: &Slot) -> LabelId {
    slot.labels.len() as LabelId
}

impl Leaf {
    /// Converts a number of the law to bets.
    pub fn bets(&self, number: f64) -> f64 {
        number * self.scale.to_f64() + self.offset.to_f64()
    }

    pub fn atoms(&self) -> &[(u64, f64)] {
        self.law.atoms.as_deref().unwrap_or_default()
    }
}

/// The pays of one rule in one situation, as they are collected.
#[derive(Default)]
pub(crate) struct Pays {
    amounts: Mixture<Ratio>,
    /// For each label and amount, the sums of the hits and of the parts, weighted by probability.
    shares: Groups<LabelId, FxHashMap<Ratio, (f64, f64)>>,
}

impl Pays {
    pub fn add(&mut self, odds: Odds, amount: Ratio, shares: &[(LabelId, f64, f64)]) {
        add_to(&mut self.amounts, amount, odds);
        for &(label, hits, part) in shares {
            let sums = self.shares.entry(label).or_default().entry(amount).or_default();
            *sums = (sums.0 + odds.value * hits, sums.1 + odds.value * part);
        }
    }

    pub fn odds(&self) -> Odds {
        self.amounts.values().copied().sum()
    }
}

pub(crate) fn big_odds(odds: Odds) -> Option<RBig> {
    odds.fraction().map(|(above, below)| RBig::from_parts(above.into(), below.into()))
}

/// The nodes of the rounds of some modes. A `NodeId` is an index into `nodes`.
pub(crate) struct Grammar {
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    /// Equal nodes are held once, so that situations that go on alike can be merged. Reserved nodes aren't among them.
    shared: FxHashMap<Node, NodeId>,
    /// For each node, whether it must keep its identity. Such a node is never copied or flattened into another.
    is_reserved: Vec<bool>,
    spin_leaves: FxHashMap<(StageId, *const Law, Ratio, Ratio), NodeId>,
    rule_leaves: FxHashMap<(StageId, Vec<u64>), NodeId>,
    stakes: FxHashMap<(StageId, Ratio), NodeId>,
    /// These nodes pay nothing, and mark where the rules come to a mistake. They are kept by its place and its words.
    mistakes: Groups<(Option<Span>, String), (NodeId, Fault)>,
    /// A rough count of the bytes in use, which is held against the limit on memory.
    pub size: usize,
}

impl Default for Grammar {
    fn default() -> Grammar {
        let (leaves, shared, spin_leaves, rule_leaves, stakes, mistakes) = Default::default();
        let (nodes, is_reserved) = (vec![Node::Nothing, Node::Cut], vec![false; 2]);
        Grammar { nodes, leaves, shared, is_reserved, spin_leaves, rule_leaves, stakes, mistakes, size: 0 }
    }
}

impl Grammar {
    /// Mixtures are flattened up to this many options. That collapses chains in which nothing is paid on the way.
    const FLAT: usize = 256;

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// Adds a node that may be referred to before it is defined. Cycles are made in this way.
    pub fn reserve(&mut self) -> NodeId {
        self.push(Node::Nothing, true)
    }

    /// Returns the node that marks this mistake, adding it if need be.
    pub fn mistake(&mut self, fault: Fault) -> NodeId {
        let key = (fault.span, fault.message.clone());
        if let Some(&(node, _)) = self.mistakes.get(&key) {
            return node;
        }
        let node = self.reserve();
        self.size += 500;
        self.mistakes.insert(key, (node, fault));
        node
    }

    pub fn mistakes(&self) -> impl Iterator<Item = (NodeId, &Fault)> {
        self.mistakes.values().map(|(node, fault)| (*node, fault))
    }

    /// Makes a reserved node behave like `same_as`.
    pub fn define(&mut self, reserved: NodeId, same_as: NodeId) {
        self.nodes[reserved as usize] = match self.node(same_as) {
            node @ Node::Mix(_) if !self.is_reserved[same_as as usize] => node.clone(),
            _ => Node::Mix([(Odds::ONE, same_as)].into()),
        };
    }

    /// Makes a reserved node lead to another, which may yet change.
    pub fn point(&mut self, reserved: NodeId, to: NodeId) {
        self.nodes[reserved as usize] = Node::Mix([(Odds::ONE, to)].into());
    }

    pub fn push(&mut self, node: Node, reserved: bool) -> NodeId {
        self.size += 100 + 32 * node.children().count();
        self.nodes.push(node);
        self.is_reserved.push(reserved);
        self.nodes.len() as NodeId - 1
    }

    /// Returns the id of an equal node if there is one, and else adds the node.
    pub fn share(&mut self, node: Node) -> NodeId {
        self.shared.get(&node).copied().unwrap_or_else(|| {
            let id = self.push(node.clone(), false);
            self.shared.insert(node, id);
            id
        })
    }

    pub fn then(&mut self, first: NodeId, second: NodeId) -> NodeId {
        match (first, second) {
            (NOTHING, only) | (only, NOTHING) => only,
            _ => self.share(Node::Then(first, second)),
        }
    }

    /// Returns the sum of the options' odds, and a node that picks an option in proportion to its odds.
    pub fn mix(&mut self, options: impl IntoIterator<Item = (Odds, NodeId)>) -> (Odds, NodeId) {
        let mut mixture = Mixture::default();
        options.into_iter().for_each(|(odds, node)| add_to(&mut mixture, node, odds));
        let total = mixture.values().copied().sum();
        if mixture.len() > 1 {
            mixture = self.flattened(&mixture).unwrap_or(mixture);
        }
        mixture.retain(|_, odds| odds.value > 0.0);
        if mixture.len() <= 1 {
            return (total, mixture.first().map_or(NOTHING, |(&only, _)| only));
        }
        (total, self.share(Node::Mix(mixture.into_iter().map(|(node, odds)| (odds / total, node)).collect())))
    }

    /// Replaces each inner mixture with its options. Returns `None` if that gives more than `FLAT` of them.
    fn flattened(&self, mixture: &Mixture<NodeId>) -> Option<Mixture<NodeId>> {
        let mut flat = Mixture::default();
        for (&node, &odds) in mixture {
            match self.node(node) {
                Node::Mix(inner) if !self.is_reserved[node as usize] && inner.len() <= Self::FLAT => {
                    inner.iter().for_each(|&(of_inner, node)| add_to(&mut flat, node, odds * of_inner));
                }
                _ => add_to(&mut flat, node, odds),
            }
            if flat.len() > Self::FLAT {
                return None;
            }
        }
        Some(flat)
    }

    fn leaf(&mut self, leaf: Leaf) -> NodeId {
        self.leaves.push(leaf);
        self.size += 200;
        self.push(Node::Pay(self.leaves.len() - 1), false)
    }

    /// Returns a node for what the win rules pay in a spin, which is `law · scale + offset` bets.
    pub fn spin_pay(&mut self, stage: StageId, law: &Rc<Law>, scale: Ratio, offset: Ratio) -> Reach<NodeId> {
        if scale.is_zero() || law.mean == 0.0 {
            return self.sure_pay(stage, offset);
        }
        let key = (stage, Rc::as_ptr(law), scale, offset);
        Ok(self.spin_leaves.get(&key).copied().unwrap_or_else(|| {
            let node = self.leaf(Leaf { stage, law: law.clone(), scale, offset, shares: Vec::new() });
            self.spin_leaves.insert(key, node);
            node
        }))
    }

    /// Returns a node that pays as `node` does on average and as often, but whose distribution is unknown. `variance` is 0
    /// if the node's own is right, and else NaN.
    pub fn of_unknown_shape(&mut self, stage: StageId, variance: f64, node: NodeId) -> NodeId {
        let law = Law { zero: 1.0, hit: 0.0, ..Law::of_mean(0.0, variance) }.into();
        let unknown = self.leaf(Leaf { stage, law, scale: Ratio::ONE, offset: Ratio::ZERO, shares: Vec::new() });
        // It comes first, so that what a cap leaves of the pays inside is unknown too.
        self.then(unknown, node)
    }

    pub fn sure_pay(&mut self, stage: StageId, bets: Ratio) -> Reach<NodeId> {
        let mut pays = Pays::default();
        pays.add(Odds::ONE, bets, &[]);
        self.rule_pay(stage, pays)
    }

    /// Returns a node that stakes so many bets. It is a pay of nothing, with that many hits of [`label_of_stakes`].
    pub fn stake(&mut self, slot: &Slot, stage: StageId, bets: Ratio) -> NodeId {
        if bets.is_zero() {
            return NOTHING;
        }
        self.stakes.get(&(stage, bets)).copied().unwrap_or_else(|| {
            let shares = vec![Share { label: label_of_stakes(slot), by_atom: vec![(bets.to_f64(), 0.0)] }];
            let law = Law::new(vec![(0, 1.0)], Some(RBig::ZERO)).into();
            let node = self.leaf(Leaf { stage, law, scale: Ratio::ONE, offset: Ratio::ZERO, shares });
            self.stakes.insert((stage, bets), node);
            node
        })
    }

    /// Returns a node for one pay that is drawn from `pays`. Its scale is the greatest common divisor of the amounts.
    pub fn rule_pay(&mut self, stage: StageId, mut pays: Pays) -> Reach<NodeId> {
        let scale =
            pays.amounts.keys().try_fold(Ratio::ZERO, |scale, &amount| scale.gcd(amount)).ok_or_else(too_fine)?;
        if scale.is_zero() {
            return Ok(NOTHING);
        }
        let total = pays.odds();
        pays.amounts.retain(|_, odds| odds.value > 0.0);
        pays.amounts.sort_unstable_keys();
        let atom =
            |(amount, odds): (&Ratio, &Odds)| Some((amount.div(scale)?.numerator() as u64, odds.value / total.value));
        let atoms: Vec<_> = pays.amounts.iter().map(atom).collect::<Option<_>>().ok_or_else(too_fine)?;
        let share = |(&label, sums): (&LabelId, &FxHashMap<Ratio, (f64, f64)>)| {
            let of_atom = |(amount, odds): (&Ratio, &Odds)| {
                sums.get(amount).map_or((0.0, 0.0), |s| (s.0 / odds.value, s.1 / odds.value))
            };
            Share { label, by_atom: pays.amounts.iter().map(of_atom).collect() }
        };
        let shares: Vec<Share> = pays.shares.iter().map(share).collect();

        let mut key = vec![scale.numerator() as u64, scale.denominator() as u64, atoms.len() as u64];
        key.extend(atoms.iter().flat_map(|&(number, chance)| [number, chance.to_bits()]));
        for share in &shares {
            key.push(share.label.into());
            key.extend(share.by_atom.iter().flat_map(|&(hits, part)| [hits.to_bits(), part.to_bits()]));
        }
        let key = (stage, key);
        if let Some(&node) = self.rule_leaves.get(&key) {
            return Ok(node);
        }
        let mut terms = atoms.iter().zip(pays.amounts.values());
        let exact_mean = big_odds(total).and_then(|total| {
            Some(
                terms.try_fold(RBig::ZERO, |sum, (&(number, _), &odds)| {
                    Some(sum + big_odds(odds)? * RBig::from(number))
                })? / total,
            )
        });
        self.size += 16 * key.1.len();
        let node =
            self.leaf(Leaf { stage, law: Law::new(atoms, exact_mean).into(), scale, offset: Ratio::ZERO, shares });
        self.rule_leaves.insert(key, node);
        Ok(node)
    }
}
