//! Chooses the lattices on which the distributions are affordable.

use crate::grammar::NodeId;
use crate::solve::{Accounts, Descent, Distributions, Graph, Largest, Lattice, Rounding};
use parsheet_model::{Ratio, Slot};
use parsheet_stats::bands::EDGES;

/// These three budgets are in multiplications. They are for the figures after a cap, for the bands that every PAR sheet
/// has, and for the rest.
const FOR_CAP: f64 = 1.5e11;
const FOR_BANDS: f64 = 1e10;
const FOR_MORE: f64 = 4e8;
/// The share of those budgets that rough figures get.
const ROUGH: f64 = 0.006;
const MOST_NUMBERS: f64 = 6e7;
const MOST_PLACES: i64 = 1 << 24;
/// The win, in bets, up to which the bands get the larger budget.
const USUAL_HORIZON: u32 = 1000;

/// The distributions that were solved. A pass solves the whole grammar on one lattice.
#[derive(Default)]
pub(super) struct Passes {
    /// The pass on the lattice of the pays themselves.
    pub exact: Option<Distributions>,
    /// The passes with the pays rounded down and up, which are made where the exact pass stops short.
    pub rounded: Option<[Distributions; 2]>,
    /// Whether the exact pass has the cap as its horizon.
    pub exact_reaches_cap: bool,
    /// Whether the rounded passes have the cap as their horizon.
    pub rounded_reach_cap: bool,
}

/// Returns the cap, unless a round whose largest win is `largest` is known to stay below it.
pub(super) fn cap_matters(slot: &Slot, largest: Largest) -> Option<Ratio> {
    slot.max_win.filter(|&cap| !matches!(largest, Largest::Exactly(most) if most < cap))
}

impl Passes {
    /// Solves exactly up to the cap if that is affordable. Otherwise it solves exactly as far up as it can, and adds
    /// the finest affordable rounded passes if there is a cap or that falls short of the usual horizon.
    pub fn new(
        slot: &Slot,
        graph: &Graph,
        roots: &[NodeId],
        largest: &[Largest],
        wanted: Wanted,
        effort: f64,
    ) -> Passes {
        let (wanted, effort) =
            if wanted == Wanted::RoughMoments { (Wanted::Moments, ROUGH * effort) } else { (wanted, effort) };
        let capped: Vec<NodeId> =
            roots.iter().copied().filter(|&root| cap_matters(slot, largest[root as usize]).is_some()).collect();
        let cap = if capped.is_empty() { None } else { slot.max_win };
        let mut passes = Passes::default();
        if cap.is_none() && wanted == Wanted::Moments {
            return passes;
        }
        let affordable = |lattice: &Lattice, descents: &[Descent], budget: f64| {
            let cost = lattice.cost(graph, descents);
            cost.multiplications <= budget * effort && cost.numbers <= MOST_NUMBERS * effort.max(1.0)
        };
        let step = Lattice::common_step(graph, cap);
        let exact_to = |horizon: Ratio, extra: i64| {
            let limit =
                horizon.div(step?)?.ceil().checked_add(extra).filter(|limit| (1..=MOST_PLACES).contains(limit))?;
            Some(Lattice { step: step?, limit: limit as usize, rounding: Rounding::None })
        };
        let to_cap = cap.and_then(|cap| exact_to(cap, 0));
        if let Some(lattice) =
            to_cap.filter(|lattice| affordable(lattice, &Accounts::descents(graph, &capped, Rounding::None), FOR_CAP))
        {
            return Passes {
                exact: Some(Distributions::new(graph, lattice, roots)),
                exact_reaches_cap: true,
                ..passes
            };
        }

        let known =
            |&root: &NodeId| if let Largest::Exactly(most) = largest[root as usize] { Some(most) } else { None };
        let most = roots.iter().map(known).collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
        let top = cap.or(most);
        let whole = if cap.is_none() { most.and_then(|most| Some((exact_to(most, 1)?, most))) } else { None };
        let edges = EDGES.iter().rev().map(|&edge| Ratio::from(edge)).filter(|&edge| top.is_none_or(|top| edge < top));
        let mut choices = whole.into_iter().chain(edges.filter_map(|edge| Some((exact_to(edge, 0)?, edge))));
        let budget = |horizon: Ratio| {
            if horizon <= USUAL_HORIZON.into() || wanted == Wanted::Wins { FOR_BANDS } else { FOR_MORE }
        };
        let chosen =
            choices.find(|(lattice, horizon)| wanted != Wanted::Moments && affordable(lattice, &[], budget(*horizon)));
        passes.exact = chosen.map(|(lattice, _)| Distributions::new(graph, lattice, roots));

        let usual = top.map_or(USUAL_HORIZON.into(), |top| top.min(USUAL_HORIZON.into()));
        let Some(horizon) = cap.or(chosen.is_none_or(|(_, horizon)| horizon < usual).then_some(USUAL_HORIZON.into()))
        else {
            return passes;
        };
        let descents = Accounts::descents(graph, &capped, Rounding::Down);
        let places = [100_000, 50_000, 20_000, 10_000, 5_000, 2_000, 1_000, 500].into_iter();
        let mut lattices = places.filter_map(|limit| {
            Some(Lattice { step: horizon.div(Ratio::whole(limit as i64))?, limit, rounding: Rounding::Up })
        });
        if let Some(up) = lattices
            .find(|lattice| affordable(lattice, &descents, if cap.is_some() { FOR_CAP } else { FOR_BANDS } / 3.0))
        {
            passes.rounded = Some(
                [Lattice { rounding: Rounding::Down, ..up }, up]
                    .map(|lattice| Distributions::new(graph, lattice, roots)),
            );
            passes.rounded_reach_cap = cap.is_some();
        }
        passes
    }
}

/// How much is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Every figure is wanted.
    Everything,
    /// No distributions are wanted, unless the cap needs them.
    Moments,
    /// The distribution is wanted as far up as can be afforded.
    Wins,
    /// As `Moments`, but the cap gets so little work that its figures are mostly wide bounds.
    RoughMoments,
}
