//! Probability masses at evenly spaced whole numbers, which are called places, and their convolution.
//!
//! Convolution is direct, never by FFT. Every term is positive, so even a mass of 1e-100 keeps its relative precision.
//! Sums run in one fixed order without fused multiply-adds, so every CPU gives the same bits.

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use num_integer::Integer;

/// Smaller masses are dropped, since their products would be subnormal, which is slow.
pub const SMALLEST: f64 = 1e-150;

const LANES: usize = 8;
const VECTORS: usize = 6;
const BLOCK: usize = LANES * VECTORS;

/// A distribution, or a part of one, in which `masses[i]` lies at the place `i * stride`. With one mass or none, the
/// stride is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    stride: usize,
    masses: Vec<f64>,
}

impl Series {
    /// Returns the series with all its mass at 0, which is the identity of convolution.
    pub fn one() -> Series {
        Series { stride: 0, masses: vec![1.0] }
    }

    pub fn new(stride: usize, mut masses: Vec<f64>) -> Series {
        masses.iter_mut().filter(|mass| **mass < SMALLEST).for_each(|mass| *mass = 0.0);
        masses.truncate(masses.iter().rposition(|&mass| mass > 0.0).map_or(0, |last| last + 1));
        masses.shrink_to_fit();
        Series { stride: if masses.len() > 1 { stride } else { 0 }, masses }
    }

    /// Adds up masses, given with their places in any order.
    pub fn from_atoms(atoms: impl Iterator<Item = (usize, f64)> + Clone) -> Series {
        let add_place = |(stride, last): (usize, usize), (place, _): (usize, f64)| {
            (if stride == 1 { 1 } else { stride.gcd(&place) }, last.max(place))
        };
        let (stride, last) = atoms.clone().fold((0, 0), add_place);
        let mut masses = vec![0.0; last / stride.max(1) + 1];
        atoms.for_each(|(place, mass)| masses[place / stride.max(1)] += mass);
        Series::new(stride, masses)
    }

    /// Returns the mixture `Σ weight · series`.
    pub fn weighted_sum<'a>(terms: impl Iterator<Item = (f64, &'a Series)> + Clone) -> Series {
        let stride = terms.clone().fold(0, |stride, (_, series)| stride.gcd(&series.stride)).max(1);
        let last = terms.clone().map(|(_, series)| series.last_place()).max().unwrap_or(0);
        let mut masses = vec![0.0; last / stride + 1];
        for (weight, series) in terms {
            let add = |(sum, mass): (&mut f64, &f64)| *sum += weight * mass;
            match series.stride / stride {
                0 | 1 => masses.iter_mut().zip(&series.masses).for_each(add),
                every => masses.iter_mut().step_by(every).zip(&series.masses).for_each(add),
            }
        }
        Series::new(stride, masses)
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    /// How many numbers it stores.
    pub fn size(&self) -> usize {
        self.masses.len()
    }

    pub fn last_place(&self) -> usize {
        self.masses.len().saturating_sub(1) * self.stride
    }

    /// Returns the places that have mass, in rising order, each with its mass.
    pub fn atoms(&self) -> impl DoubleEndedIterator<Item = (usize, f64)> + Clone {
        self.masses.iter().enumerate().filter(|(_, mass)| **mass > 0.0).map(|(at, &mass)| (at * self.stride, mass))
    }

    pub fn total(&self) -> f64 {
        self.masses.iter().sum()
    }

    /// Returns the masses at the first `length` multiples of `stride`, which must divide the series' own stride.
    pub fn spread(&self, stride: usize, length: usize) -> Vec<f64> {
        let mut masses = vec![0.0; length];
        masses.iter_mut().step_by((self.stride / stride).max(1)).zip(&self.masses).for_each(|(to, from)| *to = *from);
        masses
    }

    /// Estimates the multiplications of a convolution in which each atom of this series scales a copy of `dense`.
    fn cost_as_taps(&self, dense: &Series, limit: usize) -> f64 {
        let stride = self.stride.gcd(&dense.stride).max(1);
        let reach = |(place, _)| dense.last_place().min(limit.saturating_sub(place)) + BLOCK * stride;
        self.atoms().map(reach).sum::<usize>() as f64 / stride as f64
    }

    /// Returns the distribution of the sum of the two, at the places below `limit`:
    /// `sum[n] = Σ self[k] · other[n − k]`.
    pub fn convolve(&self, other: &Series, limit: usize) -> Series {
        let swap = other.cost_as_taps(self, limit) < self.cost_as_taps(other, limit);
        let (sparse, dense) = if swap { (other, self) } else { (self, other) };
        let stride = self.stride.gcd(&other.stride).max(1);
        let length = (self.last_place() + other.last_place() + 1).min(limit).div_ceil(stride);
        let taps: Vec<(usize, f64)> = sparse.atoms().map(|(place, mass)| (place / stride, mass)).collect();
        let mut padded = vec![0.0; BLOCK];
        padded.extend(dense.spread(stride, dense.last_place() / stride + 1 + BLOCK));
        let mut masses = vec![0.0; length.next_multiple_of(BLOCK)];
        dispatch!(Level::new(), simd => filter(simd, &taps, &padded, &mut masses));
        masses.truncate(length);
        Series::new(stride, masses)
    }

    /// Returns the mass that the sum of the two has at `limit` and above: `Σ self[k] · P(other ≥ limit − k)`.
    ///
    /// Every term is positive, so a tiny result keeps its precision.
    pub fn crossing(&self, other: &Series, limit: usize) -> f64 {
        let mut from_top = other.atoms().rev().peekable();
        let (mut tail, mut crossing) = (0.0, 0.0);
        for (place, mass) in self.atoms() {
            while let Some((_, more)) = from_top.next_if(|&(other_place, _)| place + other_place >= limit) {
                tail += more;
            }
            crossing += mass * tail;
        }
        crossing
    }
}

/// Sets `out[n]` to the sum of `mass * dense[n - place]` over the taps, which are in rising order of place. `padded` is
/// `dense` with a block of zeros at each end.
#[inline(always)]
fn filter<S: Simd>(simd: S, taps: &[(usize, f64)], padded: &[f64], out: &mut [f64]) {
    let dense = padded.len() - 2 * BLOCK;
    for (block, out) in out.chunks_exact_mut(BLOCK).enumerate() {
        let start = block * BLOCK;
        let first = taps.partition_point(|&(place, _)| place + dense <= start);
        let end = taps.partition_point(|&(place, _)| place < start + BLOCK);
        let mut sums = [f64x8::splat(simd, 0.0); VECTORS];
        for &(place, mass) in &taps[first..end] {
            let window = &padded[BLOCK + start - place..][..BLOCK];
            for (sum, lanes) in sums.iter_mut().zip(window.chunks_exact(LANES)) {
                *sum += f64x8::from_slice(simd, lanes) * mass;
            }
        }
        for (sum, out) in sums.iter().zip(out.chunks_exact_mut(LANES)) {
            sum.store_slice(out);
        }
    }
}

/// The dot product of two slices of one length.
pub fn dot(one: &[f64], other: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot_in_lanes(simd, one, other))
}

#[inline(always)]
fn dot_in_lanes<S: Simd>(simd: S, one: &[f64], other: &[f64]) -> f64 {
    let (ones, others) = (one.chunks_exact(4 * LANES), other.chunks_exact(4 * LANES));
    let rest: f64 = ones.remainder().iter().zip(others.remainder()).map(|(a, b)| a * b).sum();
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (one, other) in ones.zip(others) {
        for (sum, (a, b)) in sums.iter_mut().zip(one.chunks_exact(LANES).zip(other.chunks_exact(LANES))) {
            *sum += f64x8::from_slice(simd, a) * f64x8::from_slice(simd, b);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).as_slice().iter().sum::<f64>() + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(stride: usize, count: usize, gaps: usize) -> Series {
        Series::from_atoms((0..count).filter(|i| i % 7 >= gaps).map(|i| (i * stride, 0.7f64.powi(i as i32))))
    }

    #[test]
    fn convolution_and_crossing_match_the_double_loop() {
        let samples = [sample(1, 200, 0), sample(3, 130, 4), sample(6, 50, 0), sample(4, 2, 1), Series::one()];
        for (one, other) in samples.iter().flat_map(|one| samples.iter().map(move |other| (one, other))) {
            for limit in [1, 47, 48, 301, 1000] {
                let mut expected = vec![0.0; limit + 1];
                for ((a, p), (b, q)) in one.atoms().flat_map(|a| other.atoms().map(move |b| (a, b))) {
                    expected[(a + b).min(limit)] += p * q;
                }
                let mut found = one.convolve(other, limit).spread(1, limit);
                found.push(one.crossing(other, limit));
                for (found, expected) in found.iter().zip(&expected) {
                    assert!((found - expected).abs() <= 1e-13 * expected, "{found} for {expected}");
                }
            }
        }
    }

    #[test]
    fn dot_takes_in_the_remainder() {
        let numbers: Vec<f64> = (1..=100).map(f64::from).collect();
        assert_eq!(dot(&numbers, &numbers), 338_350.0);
    }
}
