//! Equations among series: weighted sums and convolutions, which may form cycles.

use super::extremes::iterate;
use super::linear::{Component, Linear, Rows, components};
use num_integer::Integer;
use parsheet_stats::series::{SMALLEST, Series, dot};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The equation of one series, in terms of other series that are given by their index.
#[derive(Clone, Default)]
pub(super) enum Gate {
    #[default]
    Unknown,
    Fixed(Rc<Series>),
    Sum(Vec<(u32, f64)>),
    Convolution(u32, u32),
}

impl Gate {
    fn inputs(&self) -> Vec<(u32, f64)> {
        match *self {
            Gate::Unknown | Gate::Fixed(_) => Vec::new(),
            Gate::Sum(ref terms) => terms.clone(),
            Gate::Convolution(one, other) => vec![(one, 1.0), (other, 1.0)],
        }
    }
}

/// The series of each gate, or `None` where it rests on an unknown or wasn't solved.
pub(super) type Solved = Vec<Option<Rc<Series>>>;

/// Returns the least solution below `limit`, for the gates that `wanted` rest on.
pub(super) fn solve(gates: &[Gate], wanted: impl IntoIterator<Item = u32>, limit: usize) -> Solved {
    let rows: Rows = gates.iter().map(Gate::inputs).collect();
    let mut solved: Solved = vec![None; gates.len()];
    for component in components(&rows, wanted) {
        if component.feedback.is_empty() {
            let gate = component.members[0] as usize;
            solved[gate] = evaluate(&gates[gate], &solved, limit);
        } else if let Some(series) = solve_cycle(gates, &rows, &component, &solved, limit) {
            component
                .members
                .iter()
                .zip(series)
                .for_each(|(&member, series)| solved[member as usize] = Some(series.into()));
        }
    }
    solved
}

fn evaluate(gate: &Gate, solved: &Solved, limit: usize) -> Option<Rc<Series>> {
    match *gate {
        Gate::Unknown => None,
        Gate::Fixed(ref series) => Some(series.clone()),
        Gate::Sum(ref terms) if matches!(terms[..], [(_, 1.0)]) => solved[terms[0].0 as usize].clone(),
        Gate::Sum(ref terms) => {
            let terms = terms.iter().map(|&(term, weight)| Some((weight, solved[term as usize].as_deref()?)));
            Some(Series::weighted_sum(terms.collect::<Option<Vec<_>>>()?.into_iter()).into())
        }
        Gate::Convolution(one, other) => {
            Some(solved[one as usize].as_ref()?.convolve(solved[other as usize].as_ref()?, limit).into())
        }
    }
}

/// Solves the gates of a cycle one place at a time.
///
/// The masses at 0 solve a polynomial system, which is iterated from 0. At a place `n > 0`, a convolution `c = a * b`
/// has
///
/// `cₙ = b₀·aₙ + a₀·bₙ + Σ aₖ·bₙ₋ₖ`, with the sum over `0 < k < n`.
///
/// That sum needs only lower places, so each place is one linear system, always with the same matrix. The whole costs
/// no more than one convolution a gate.
fn solve_cycle(
    gates: &[Gate],
    rows: &Rows,
    component: &Component,
    solved: &Solved,
    limit: usize,
) -> Option<Vec<Series>> {
    // The members come first, and then their inputs from outside.
    let mut local: FxHashMap<u32, usize> = component.members.iter().copied().zip(0..).collect();
    let (count, mut outside) = (local.len(), Vec::new());
    for &(input, _) in component.members.iter().flat_map(|&member| &rows[member as usize]) {
        if !local.contains_key(&input) {
            local.insert(input, local.len());
            outside.push(solved[input as usize].as_deref()?);
        }
    }
    let stride = outside.iter().fold(0, |stride: usize, series| stride.gcd(&series.stride()));
    let length = if stride == 0 { 1 } else { limit.div_ceil(stride) };
    let mut masses = vec![vec![0.0; length]; count];
    masses.extend(outside.iter().map(|series| series.spread(stride.max(1), length)));
    let ends: Vec<usize> = std::iter::repeat_n(length, count)
        .chain(outside.iter().map(|series| series.last_place() / stride.max(1) + 1))
        .collect();
    let inputs: Vec<Vec<(usize, f64)>> = component
        .members
        .iter()
        .map(|&member| rows[member as usize].iter().map(|(input, weight)| (local[input], *weight)).collect())
        .collect();
    let is_product = |member: usize| matches!(gates[component.members[member] as usize], Gate::Convolution(..));

    let at_zero = |member: u32| {
        let (member, factors) =
            (member as usize, inputs[member as usize].iter().map(|&(input, weight)| weight * masses[input][0]));
        let new: f64 = if is_product(member) { factors.product() } else { factors.sum() };
        new > std::mem::replace(&mut masses[member][0], new)
    };
    iterate(&Vec::from_iter(0..count as u32), at_zero).then_some(())?;
    let slopes = |member: usize| match inputs[member][..] {
        [(one, _), (other, _)] if is_product(member) => vec![(one, masses[other][0]), (other, masses[one][0])],
        _ => inputs[member].clone(),
    };
    let slopes: Vec<Vec<(usize, f64)>> = (0..count).map(slopes).collect();
    let within = |row: &Vec<(usize, f64)>| {
        row.iter().filter(|term| term.0 < count && term.1 > 0.0).map(|&(input, slope)| (input as u32, slope)).collect()
    };
    let system = Linear::new(slopes.iter().map(within).collect(), 0..count as u32);

    // Reversed copies turn each place of a convolution into a dot product of two slices.
    let mut reversed: Vec<Vec<f64>> = masses.iter().map(|masses| masses.iter().rev().copied().collect()).collect();
    let mut values = vec![0.0; count];
    for place in 1..length {
        for (member, value) in values.iter_mut().enumerate() {
            *value = slopes[member]
                .iter()
                .filter(|term| term.0 >= count)
                .map(|&(input, slope)| slope * masses[input][place])
                .sum();
            if let ([(one, _), (other, _)], true) = (&inputs[member][..], is_product(member)) {
                let (short, long) = if ends[*one] <= ends[*other] { (*one, *other) } else { (*other, *one) };
                let end = place.min(ends[short]).max(1);
                // A square has each term twice, but for the middle one.
                let (end, twice) = if short == long { (place.div_ceil(2), true) } else { (end, false) };
                let sum = dot(&masses[short][1..end], &reversed[long][length - place..][..end - 1]);
                let middle = if twice && place % 2 == 0 { masses[short][place / 2].powi(2) } else { 0.0 };
                *value += if twice { 2.0 * sum + middle } else { sum };
            }
        }
        system.solve(&mut values);
        for (member, &value) in values.iter().enumerate() {
            let mass = if value < SMALLEST { 0.0 } else { (!value.is_nan()).then_some(value)? };
            (masses[member][place], reversed[member][length - 1 - place]) = (mass, mass);
        }
    }
    Some(masses.into_iter().take(count).map(|masses| Series::new(stride, masses)).collect())
}
