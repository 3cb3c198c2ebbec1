//! Solvers for a Markov chain over a few states, given as the matrix `P` of the chances of going from each to each.

use super::linear::{Rows, components};
use nalgebra::{DMatrix, DVector};

/// Returns each state's share of the long run, which solves `π = π P` with `Σ π = 1`. The result is `None` if the
/// shares depend on luck, since there are several closed classes, or if they overflow.
///
/// It uses the method of Grassmann, Taksar and Heyman, which never subtracts, so rare states keep their precision.
pub(crate) fn stationary(moves: &DMatrix<f64>) -> Option<Vec<f64>> {
    let size = moves.nrows();
    let rows: Rows = (0..size)
        .map(|from| (0..size).filter(|&to| moves[(from, to)] > 0.0).map(|to| (to as u32, 1.0)).collect())
        .collect();
    let mut closed =
        components(&rows, 0..size as u32).into_iter().map(|component| component.members).filter(|members| {
            members.iter().flat_map(|&member| &rows[member as usize]).all(|(to, _)| members.contains(to))
        });
    let (Some(members), None) = (closed.next(), closed.next()) else { return None };
    let mut chain = DMatrix::from_fn(members.len(), members.len(), |from, to| {
        moves[(members[from] as usize, members[to] as usize)]
    });
    for last in (1..members.len()).rev() {
        let leaving: f64 = (0..last).map(|to| chain[(last, to)]).sum();
        (0..last).for_each(|from| chain[(from, last)] /= leaving);
        for to in 0..last {
            let onwards = chain[(last, to)];
            (0..last).take_while(|_| onwards > 0.0).for_each(|from| chain[(from, to)] += chain[(from, last)] * onwards);
        }
    }
    let mut weights = vec![1.0];
    (1..members.len()).for_each(|to| weights.push((0..to).map(|from| weights[from] * chain[(from, to)]).sum()));
    let (total, mut shares) = (weights.iter().sum::<f64>(), vec![0.0; size]);
    members.iter().zip(weights).for_each(|(&member, weight)| shares[member as usize] = weight / total);
    total.is_finite().then_some(shares)
}

/// Returns the most that a player who may leave at any time can expect to gain from each state, or `None` if that has
/// no limit.
///
/// It solves the optimal stopping equation `v = max(0, profit + P v)`. The set `S` of states in which to stay only
/// grows, from those whose very next round has a profit. Each turn solves `v = profit + P v` on `S`, with `v = 0`
/// outside it.
pub(crate) fn advantages(moves: &DMatrix<f64>, profits: &[f64]) -> Option<Vec<f64>> {
    let (mut values, mut staying) = (vec![0.0; profits.len()], Vec::new());
    loop {
        let worth = |from: usize| {
            profits[from] + moves.row(from).iter().zip(&values).map(|(chance, value)| chance * value).sum::<f64>()
        };
        let more: Vec<usize> =
            (0..profits.len()).filter(|&state| values[state] == 0.0 && worth(state) > 1e-12).collect();
        if more.is_empty() {
            return Some(values);
        }
        staying.extend(more);
        let size = staying.len();
        let system = (DMatrix::identity(size, size)
            - DMatrix::from_fn(size, size, |from, to| moves[(staying[from], staying[to])]))
        .lu();
        // A stay of such a length is one without end, or too near to that to be solved precisely.
        system.solve(&DVector::repeat(size, 1.0)).filter(|rounds| rounds.min() > 0.0 && rounds.max() < 1e6)?;
        let solved = system.solve(&DVector::from_fn(size, |state, _| profits[staying[state]]))?;
        staying.iter().zip(&solved).for_each(|(&state, &value)| values[state] = value.max(f64::MIN_POSITIVE));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_match_plain_iteration() {
        let mut rng = parsheet_play::Rng::new(1, 0, 0);
        for size in 2..12 {
            let mut moves =
                DMatrix::from_fn(size, size, |_, to| if to == 0 || rng.below(2) == 0 { 0.1 + rng.unit() } else { 0.0 });
            moves.row_iter_mut().for_each(|mut row| row /= row.sum());
            let profits: Vec<f64> = (0..size)
                .map(|state| if state == 0 { -40.0 } else { 30.0 * rng.unit() - 29.0 + state as f64 })
                .collect();
            let (mut shares, mut values) =
                (DVector::from_fn(size, |state, _| f64::from(state == 0)), DVector::zeros(size));
            for _ in 0..3000 {
                shares = moves.transpose() * shares;
                values = (DVector::from_column_slice(&profits) + &moves * values).map(|value| value.max(0.0));
            }
            let is_near = |found: Vec<f64>, expected: &DVector<f64>| {
                found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-10)
            };
            assert!(
                is_near(stationary(&moves).unwrap(), &shares)
                    && is_near(advantages(&moves, &profits).unwrap(), &values),
                "{size}"
            );
        }
        assert_eq!(stationary(&DMatrix::identity(2, 2)), None);
        assert_eq!(advantages(&DMatrix::repeat(2, 2, 0.5), &[1.0, -0.5]), None);
    }
}
