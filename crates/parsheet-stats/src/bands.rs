//! The win bands that every table and test uses: nothing, under 1 bet, then 1, 2, 5, 10, 20, 50 … bets.

use crate::{Band, Figure};

/// Where each band from the third on starts, in bets.
pub const EDGES: [u32; 16] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000];
pub const COUNT: usize = EDGES.len() + 2;

/// Returns the index of the band that holds a win of `ticks`.
#[inline]
pub fn index(ticks: u64, ticks_per_bet: u64) -> usize {
    usize::from(ticks > 0) + EDGES.partition_point(|&edge| u64::from(edge) * ticks_per_bet <= ticks)
}

/// Where a band starts, in bets.
pub fn start(band: usize) -> f64 {
    band.checked_sub(2).map_or(0.0, |edge| EDGES[edge].into())
}

/// Gives each row its band's edges. A row is a probability with its RTP, and the last band is open at the top.
pub fn named(rows: Vec<(Figure, Option<Figure>)>) -> Vec<Band> {
    let last = rows.len().saturating_sub(1);
    let band = |(band, (probability, rtp))| {
        let to = (band < last || band == 0).then(|| start(band + 1));
        Band { from: start(band), to, probability, rtp }
    };
    rows.into_iter().enumerate().map(band).collect()
}
