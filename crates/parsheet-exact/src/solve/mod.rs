//! The solvers, which turn a grammar into numbers.
//!
//! Each quantity has an equation for each kind of node. Nodes are solved children first, and a cycle as one system.
//! Start with `graph` and `moments`, which are the simplest. `lattice` gives distributions, and `cap` applies the cap.

mod arrivals;
mod cap;
mod circuit;
mod counts;
mod extremes;
mod fraction;
mod graph;
mod lattice;
mod linear;
mod markov;
mod mistakes;
mod moments;

pub(crate) use cap::Accounts;
pub(crate) use counts::count_extents;
pub(crate) use extremes::{Largest, hit_rates, largest_wins, trigger_rates};
pub(crate) use fraction::{MOST_BITS, exact_means};
pub(crate) use graph::Graph;
pub(crate) use lattice::{Descent, Distributions, Lattice, Rounding};
pub(crate) use markov::{advantages, stationary};
pub(crate) use mistakes::refuse_mistakes;
pub(crate) use moments::{Moments, moments, third_moments};
