//! Sparse systems `x = c + A x` with `A ≥ 0`, nearly all of whose graph is free of cycles.

use nalgebra::{DMatrix, DVector};

/// The matrix `A`. Each unknown has a row of the unknowns that it depends on, with their coefficients.
pub(super) type Rows = Vec<Vec<(u32, f64)>>;

/// A strongly connected component: unknowns that all depend on each other, or a single one.
pub(super) struct Component {
    /// The unknowns. Each comes after all that it depends on, apart from the feedback.
    pub members: Vec<u32>,
    /// Members such that every cycle passes through one of them. The list is empty if there is no cycle.
    pub feedback: Vec<u32>,
}

/// Returns the components that `roots` depend on, each after those that it depends on.
///
/// It uses Tarjan's method without recursion. The targets of the search's back edges become the feedback.
pub(super) fn components(rows: &Rows, roots: impl IntoIterator<Item = u32>) -> Vec<Component> {
    const UNSEEN: u32 = u32::MAX;
    const PLACED: u32 = u32::MAX - 1;
    let (mut low, mut on_path, mut is_feedback) =
        (vec![UNSEEN; rows.len()], vec![false; rows.len()], vec![false; rows.len()]);
    let (mut found, mut finished, mut count) = (Vec::new(), Vec::new(), 0);
    // An entry holds an unknown, its number, its next dependency to follow, and how many were finished before it.
    let mut path: Vec<(usize, u32, usize, usize)> = Vec::new();
    for root in roots {
        let mut entering = (low[root as usize] == UNSEEN).then_some(root as usize);
        loop {
            if let Some(node) = entering.take() {
                (low[node], on_path[node], count) = (count, true, count + 1);
                path.push((node, low[node], 0, finished.len()));
            }
            let Some(&mut (node, number, ref mut next, before)) = path.last_mut() else { break };
            if let Some(child) = rows[node].get(*next).map(|&(child, _)| child as usize) {
                if low[child] == UNSEEN {
                    entering = Some(child);
                } else {
                    is_feedback[child] |= on_path[child];
                    (low[node], *next) = (low[node].min(low[child]), *next + 1);
                }
                continue;
            }
            path.pop();
            on_path[node] = false;
            finished.push(node as u32);
            if low[node] == number {
                let members = finished.split_off(before);
                members.iter().for_each(|&member| low[member as usize] = PLACED);
                found.push(Component {
                    feedback: members.iter().copied().filter(|&member| is_feedback[member as usize]).collect(),
                    members,
                });
            }
        }
    }
    found
}

/// A system that is prepared once for `A`, and can then be solved for any `c`.
///
/// Components are solved in order. With a component's feedback held at `y`, one pass over its members gives the
/// feedback `f + B y`. So the solution has `y = (I − B)⁻¹ f`, and only the small matrix `B` is ever inverted.
pub(super) struct Linear {
    pub rows: Rows,
    pub components: Vec<Component>,
    /// How the feedback of each component is solved.
    closures: Vec<Closure>,
}

/// The sum `I + B + B² + …` over any number of turns round a component's cycles.
enum Closure {
    /// The component has no cycle.
    Acyclic,
    /// The sum is `(I − B)⁻¹`, where `B` is what the feedback gets from itself in one pass.
    Inverse(DMatrix<f64>),
    /// The sum is infinite.
    Diverges,
    /// The component is too large, or too near to diverging for the promised precision.
    Unsolved,
}

impl Linear {
    const MOST_FEEDBACK: usize = 1500;
    /// The largest row sum of an inverse that is trusted. The error of the inverse grows with that sum.
    const MOST_GAIN: f64 = 1e5;

    pub fn new(rows: Rows, roots: impl IntoIterator<Item = u32>) -> Linear {
        let components = components(&rows, roots);
        let mut scratch = vec![0.0; rows.len()];
        let closures = components.iter().map(|component| closure(&rows, component, &mut scratch)).collect();
        Linear { rows, components, closures }
    }

    /// Returns the components whose sums are infinite.
    pub fn diverging(&self) -> impl Iterator<Item = &Component> {
        self.components
            .iter()
            .zip(&self.closures)
            .filter(|(_, closure)| matches!(closure, Closure::Diverges))
            .map(|pair| pair.0)
    }

    /// Takes `c`, and leaves `x`. What can't be solved becomes NaN.
    pub fn solve(&self, values: &mut [f64]) {
        for (component, closure) in self.components.iter().zip(&self.closures) {
            let inverse = match closure {
                Closure::Acyclic => {
                    let node = component.members[0] as usize;
                    values[node] += row_sum(&self.rows[node], values);
                    continue;
                }
                Closure::Inverse(inverse) => inverse,
                Closure::Diverges | Closure::Unsolved => {
                    component.members.iter().for_each(|&member| values[member as usize] = f64::NAN);
                    continue;
                }
            };
            let constants: Vec<f64> = component.members.iter().map(|&member| values[member as usize]).collect();
            let fed = pass(&self.rows, component, &constants, &DVector::zeros(component.feedback.len()), values);
            pass(&self.rows, component, &constants, &(inverse * fed), values);
        }
    }
}

fn row_sum(row: &[(u32, f64)], values: &[f64]) -> f64 {
    row.iter().map(|&(child, coefficient)| coefficient * values[child as usize]).sum()
}

/// With the feedback held at `held`, works out the other members, and gives what the feedback would become.
fn pass(
    rows: &Rows,
    component: &Component,
    constants: &[f64],
    held: &DVector<f64>,
    values: &mut [f64],
) -> DVector<f64> {
    component.feedback.iter().zip(held).for_each(|(&node, &value)| values[node as usize] = value);
    let (mut fed, mut next) = (held.clone(), 0);
    for (&member, constant) in component.members.iter().zip(constants) {
        let value = constant + row_sum(&rows[member as usize], values);
        if component.feedback.get(next) == Some(&member) {
            (fed[next], next) = (value, next + 1);
        } else {
            values[member as usize] = value;
        }
    }
    fed
}

/// Finds `B` with one pass for each of its columns, and inverts `I − B`.
///
/// LU alone would give a runaway retrigger a negative length. But `B ≥ 0` has spectral radius below 1 exactly if
/// `(I − B)⁻¹ 1` exists and is positive, so that is tested first.
fn closure(rows: &Rows, component: &Component, scratch: &mut [f64]) -> Closure {
    let size = component.feedback.len();
    let edges: usize = component.members.iter().map(|&member| rows[member as usize].len()).sum();
    if size == 0 {
        return Closure::Acyclic;
    } else if size > Linear::MOST_FEEDBACK || size * edges > 1 << 30 {
        return Closure::Unsolved;
    }
    let (identity, zeros) = (DMatrix::identity(size, size), vec![0.0; component.members.len()]);
    let columns: Vec<_> =
        identity.column_iter().map(|unit| pass(rows, component, &zeros, &unit.into(), scratch)).collect();
    component.members.iter().for_each(|&member| scratch[member as usize] = 0.0);
    let Some(inverse) = (identity - DMatrix::from_columns(&columns)).lu().try_inverse() else {
        return Closure::Diverges;
    };
    let gains = inverse.column_sum();
    match (gains.min(), gains.max()) {
        (least, most) if least <= 0.0 || most > 1e13 => Closure::Diverges,
        (_, most) if most > Linear::MOST_GAIN => Closure::Unsolved,
        _ => Closure::Inverse(inverse.map(|entry| entry.max(0.0))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tangled_cycles_match_plain_iteration() {
        let mut rng = parsheet_play::Rng::new(1, 0, 0);
        for size in 1..40 {
            let mut row = || (0..rng.below(4)).map(|_| (rng.below(size) as u32, rng.unit() * 0.3)).collect();
            let rows: Rows = (0..size).map(|_| row()).collect();
            let constants: Vec<f64> = (0..size).map(|_| rng.unit()).collect();
            let mut expected = constants.clone();
            for _ in 0..600 {
                expected =
                    rows.iter().zip(&constants).map(|(row, constant)| constant + row_sum(row, &expected)).collect();
            }
            let mut found = constants;
            Linear::new(rows, 0..size as u32).solve(&mut found);
            assert!(found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 1e-12), "{size}");
        }
    }

    #[test]
    fn a_runaway_is_not_given_a_negative_length() {
        for gain in [1.0, 1.2] {
            assert_eq!(Linear::new(vec![vec![(0, gain)]], [0]).diverging().count(), 1);
        }
    }
}
