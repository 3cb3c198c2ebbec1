//! Draws the stops of a spin at their natural odds, given that it shows at least so many of some symbols.
//!
//! `chances[reel][need]` is the chance that the reels from `reel` on show `need` or more:
//!
//! `chances[reel][need] = sum over count of chance of count * chances[reel + 1][max(0, need - count)]`.
//!
//! Each reel draws its count in proportion to those terms, and then a stop with that count. A cell that is drawn on its
//! own counts as a reel here.

use crate::Rng;
use parsheet_model::Weights;

/// The stops of one reel that show the same count.
struct Showing {
    count: usize,
    chance: f64,
    stops: Vec<u32>,
    weights: Weights,
}

pub struct StopsGiven {
    reels: Vec<Vec<Showing>>,
    chances: Vec<Vec<f64>>,
}

impl StopsGiven {
    /// Each reel comes as the weight of every stop and the count that it shows. Returns `None` if no spin shows `least`.
    pub fn new(reels: &[Vec<(u64, usize)>], least: usize) -> Option<StopsGiven> {
        let of_reel = |all: &Vec<(u64, usize)>| {
            let total: u64 = all.iter().map(|stop| stop.0).sum();
            let of_count = |count: usize| {
                let showing = all.iter().zip(0..).filter(|(stop, _)| stop.1.min(least) == count);
                let (weights, stops): (Vec<u64>, Vec<u32>) = showing.map(|(&(weight, _), stop)| (weight, stop)).unzip();
                let weights = Weights::new(weights)?;
                Some(Showing { count, chance: weights.total() as f64 / total as f64, stops, weights })
            };
            (0..=least).filter_map(of_count).collect::<Vec<_>>()
        };
        let reels: Vec<_> = reels.iter().map(of_reel).collect();
        let mut chances = vec![(0..=least).map(|need| f64::from(need == 0)).collect::<Vec<_>>()];
        for reel in reels.iter().rev() {
            let of_need = |need| reel.iter().map(|showing| showing.term(need, &chances[0])).sum();
            chances.insert(0, (0..=least).map(of_need).collect());
        }
        (chances[0][least] > 0.0).then_some(StopsGiven { reels, chances })
    }

    /// Gives `land` each reel and its stop.
    pub fn draw(&self, rng: &mut Rng, mut land: impl FnMut(usize, u32)) {
        let mut need = self.chances[0].len() - 1;
        for (index, (reel, [own, later])) in self.reels.iter().zip(self.chances.array_windows()).enumerate() {
            let (mut left, mut drawn) = (rng.unit() * own[need], &reel[0]);
            // Rounding may leave something over, and the last possible count then stays drawn.
            for showing in reel.iter().filter(|showing| showing.term(need, later) > 0.0) {
                (left, drawn) = (left - showing.term(need, later), showing);
                if left < 0.0 {
                    break;
                }
            }
            land(index, drawn.stops[drawn.weights.owner(rng.below(drawn.weights.total()))]);
            need = need.saturating_sub(drawn.count);
        }
    }
}

impl Showing {
    /// Returns the chance of this count, with the later reels showing the rest of what is needed.
    fn term(&self, need: usize, later: &[f64]) -> f64 {
        self.chance * later[need.saturating_sub(self.count)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spin_that_shows_enough_comes_as_often_as_its_weight_says() {
        let reels = [
            vec![(2, 0), (1, 1), (0, 2), (3, 0)],
            vec![(1, 3), (4, 0), (2, 1), (1, 1)],
            vec![(5, 0), (1, 2), (1, 0), (2, 1)],
        ];
        for least in 1..=6 {
            let (given, mut rng, mut seen) = (StopsGiven::new(&reels, least).unwrap(), Rng::new(1, 0, 0), [0.0f64; 64]);
            for _ in 0..100_000 {
                let mut spin = 0;
                given.draw(&mut rng, |reel, stop| spin |= stop << (2 * reel));
                seen[spin as usize] += 1.0;
            }
            let weights: [u64; 64] = std::array::from_fn(|spin| {
                let stops = [0, 1, 2].map(|reel| reels[reel][spin >> (2 * reel) & 3]);
                let shows_enough = stops.iter().map(|stop| stop.1).sum::<usize>() >= least;
                stops.iter().map(|stop| stop.0).product::<u64>() * u64::from(shows_enough)
            });
            for (seen, weight) in seen.into_iter().zip(weights) {
                let expected = 1e5 * weight as f64 / weights.iter().sum::<u64>() as f64;
                assert!((seen - expected).abs() <= 4.5 * expected.sqrt(), "{seen} for {expected}");
            }
        }
        assert!(StopsGiven::new(&reels, 7).is_none());
    }
}
