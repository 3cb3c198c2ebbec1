//! The generator, and unbiased draws from it. Tests pin its output: a seed must give the same rounds in every release.

use rand_core::Rng as _;
use rand_pcg::Pcg64Mcg;

#[derive(Clone, Debug, PartialEq)]
pub struct Rng(Pcg64Mcg);

/// The finalizer of SplitMix64: a bijection in which every bit of the input affects every bit of the output.
fn scramble(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

impl Rng {
    /// Returns the generator of one batch. Each starts at a scattered place in a period of 2^126, so they don't meet.
    ///
    /// `stream` keeps apart the runs that share a seed but must be independent.
    pub fn new(seed: u64, stream: u64, batch: u64) -> Rng {
        let run = scramble(scramble(seed) ^ stream);
        let high = scramble(run ^ scramble(batch));
        let low = scramble(high ^ seed);
        Rng(Pcg64Mcg::new(u128::from(high) << 64 | u128::from(low)))
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Returns a uniform number in `0..bound`, by Lemire's multiply-and-reject.
    ///
    /// The result is the high word of `word * bound`. A product whose low word is below `2^64 mod bound` is drawn
    /// again.
    #[inline(always)]
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.word()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// Returns a uniform number in `[0, 1)`, in steps of 2^-53.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// A source of uniform whole numbers, which may be a user's own.
pub trait Uniform {
    /// Returns a number in `0..bound`. The bound is above 0.
    fn number_below(&mut self, bound: u64) -> u64;
}

impl Uniform for Rng {
    #[inline]
    fn number_below(&mut self, bound: u64) -> u64 {
        self.below(bound)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_pinned() {
        let mut rng = Rng::new(1, 0, 0);
        assert_eq!([(); 4].map(|()| rng.below(1_000_000)), [2333, 681_820, 157_025, 684_892]);
    }

    #[test]
    fn a_bound_near_the_word_size_is_unbiased() {
        // Without rejection, multiples of 3 would come half of the time.
        let mut rng = Rng::new(2, 0, 0);
        let multiples = (0..30_000).filter(|_| rng.below(3 << 62).is_multiple_of(3)).count();
        assert!((9_600..10_400).contains(&multiples), "{multiples}");
    }
}
