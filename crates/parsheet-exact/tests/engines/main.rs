//! The three readings of the rules, held against each other on random models. A failure prints its model.

mod beyond;
mod brute_force;
mod kernels;
mod players;
mod random;
mod retriggers;

/// `MODELS=20000 cargo test --release --test engines` searches further.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("MODELS").map_or(usual, |count| count.parse().unwrap())
}
