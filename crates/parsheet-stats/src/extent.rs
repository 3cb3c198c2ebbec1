//! How large a quantity of one round can be. A test of its mean needs that from the game, since a sample may hide it.

/// Upper limits on a quantity that is never negative. A limit is infinite where none is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// A limit on the quantity itself.
    pub most: f64,
    /// A limit on the mean of its square.
    pub mean_square: f64,
}

impl Extent {
    pub const UNKNOWN: Extent = Extent::up_to(f64::INFINITY);

    /// A limit that is NaN is taken as unknown.
    pub fn new(most: f64, mean_square: f64) -> Extent {
        Extent { most: most.min(f64::INFINITY), mean_square: mean_square.min(f64::INFINITY) }
    }

    pub const fn up_to(most: f64) -> Extent {
        Extent { most, mean_square: most * most }
    }

    /// Gives the limits of a quantity that is at most `factor` times this one.
    pub fn times(self, factor: f64) -> Extent {
        if factor == 0.0 || self.most == 0.0 {
            return Extent::up_to(0.0);
        }
        Extent::new(self.most * factor, self.mean_square * factor * factor)
    }

    /// Gives the limits of a sum, however its parts depend on each other. This is Minkowski's inequality.
    pub fn plus(self, other: Extent) -> Extent {
        Extent::new(self.most + other.most, (self.mean_square.sqrt() + other.mean_square.sqrt()).powi(2))
    }

    /// Gives the limits of a quantity that is within both.
    pub fn and(self, other: Extent) -> Extent {
        Extent::new(self.most.min(other.most), self.mean_square.min(other.mean_square))
    }
}

/// What the exact engine knows of a mode's rounds before the cap, beyond their figures.
#[derive(Clone, Debug, PartialEq)]
pub struct RoundExtents {
    /// The limits of a round's win, in bets.
    pub win: Extent,
    /// The limits of each stage, in the order of the model's stages.
    pub stages: Vec<StageExtents>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StageExtents {
    /// The mean number of visits in a round, or NaN where it is unknown.
    pub mean_visits: f64,
    pub visits: Extent,
    /// The limits of the number of spins or respins in all the visits of a round.
    pub spins: Extent,
    pub derived_by: DerivedBy,
}

/// The implementation of the rules that a stage's derived figures rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DerivedBy {
    ExactEngine,
    /// The plain player was walked through every spin, and the exact engine read the rules around the spins.
    PlainSpins,
    /// The plain player was walked through whole visits.
    PlainPlayer,
}
