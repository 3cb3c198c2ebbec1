//! Draws the stops of a whole batch. Half a random word gives several stops, as the digits of a number of mixed radix.
//!
//! A stop has as many tickets as its weight. For a reel with `n` tickets and 32 random bits `x`, the product `x * n`
//! has the ticket in its high half, and the bits for the next reel in its low half. Bits whose last low half is below
//! `2^32 mod cycle` are drawn again, where the cycle is the product of the `n`. That makes the tickets exactly uniform.

use super::boards::{BATCH_SPINS, BySpin};
use crate::Rng;
use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16, u64x8};
use parsheet_model::{Reel, Weights};
use std::ops::Range;

/// Reels share half a word while their cycle is at most this, so that fewer than one draw in 128 is repeated.
const LONGEST_CYCLE: u64 = 1 << 25;

/// Draws the stops of one reel set.
pub(super) struct StopDrawer {
    /// The number of each reel's tickets, and the weights that map them to stops unless each stop has just one.
    tickets: Vec<(u64, Option<Weights>)>,
    /// The runs of reels that share half a word, each with its cycle.
    groups: Vec<(Range<usize>, u64)>,
}

impl StopDrawer {
    pub fn new(reels: &[Reel]) -> StopDrawer {
        let tickets = reels.iter().map(|reel| match reel {
            Reel::Strip(strip) if strip.weights.is_even() => (strip.symbols.len() as u64, None),
            Reel::Strip(strip) => (strip.weights.total(), Some(strip.weights.clone())),
            Reel::Cells(_) => (1, None),
        });
        let mut drawer = StopDrawer { tickets: tickets.collect(), groups: Vec::new() };
        for (reel, &(count, _)) in drawer.tickets.iter().enumerate() {
            match drawer.groups.last_mut().filter(|(_, cycle)| cycle.saturating_mul(count) <= LONGEST_CYCLE) {
                Some((reels, cycle)) => (reels.end, *cycle) = (reel + 1, *cycle * count),
                None => drawer.groups.push((reel..reel + 1, count)),
            }
        }
        drawer
    }

    /// Fills `stops`, which has an entry for each reel.
    pub fn draw(&self, level: Level, rng: &mut Rng, stops: &mut [BySpin<u32>]) {
        for (reels, cycle) in &self.groups {
            let (tickets, stops) = (&self.tickets[reels.clone()], &mut stops[reels.clone()]);
            if let ([(_, Some(weights))], true) = (tickets, *cycle > LONGEST_CYCLE) {
                stops[0].fill_with(|| weights.owner(rng.below(*cycle)) as u32);
                continue;
            }
            dispatch!(level, simd => draw_tickets(simd, tickets, *cycle, rng, stops));
            for (weights, stops) in
                tickets.iter().zip(stops).filter_map(|((_, weights), stops)| Some((weights.as_ref()?, stops)))
            {
                stops.iter_mut().for_each(|stop| *stop = weights.owner((*stop).into()) as u32);
            }
        }
    }
}

/// Returns the next digit, and what is left of the random bits.
#[inline(always)]
fn digit(bits: u32, radix: u64) -> (u32, u32) {
    let product = u64::from(bits) * u64::from(radix as u32);
    ((product >> 32) as u32, product as u32)
}

#[inline(always)]
fn draw_tickets<S: Simd>(
    simd: S,
    tickets: &[(u64, Option<Weights>)],
    cycle: u64,
    rng: &mut Rng,
    drawn: &mut [BySpin<u32>],
) {
    const LOW: u64 = u32::MAX as u64;
    let (mut words, mut rests, mut local) = ([0; BATCH_SPINS / 2], [0u32; BATCH_SPINS], rng.clone());
    words.fill_with(|| local.word());
    *rng = local;
    // The two halves of a word stay in its lane, which takes no shuffles.
    for (words, first) in words.chunks_exact(8).zip((0..).step_by(16)) {
        let words = u64x8::from_slice(simd, words);
        let (mut even, mut odd) = (words, words >> 32);
        for (&(count, _), drawn) in tickets.iter().zip(drawn.iter_mut()) {
            (even, odd) = ((even & LOW) * (count & LOW), (odd & LOW) * (count & LOW));
            (even >> 32 | odd & !LOW).bitcast::<u32x16<S>>().store_slice(&mut drawn[first..first + 16]);
        }
        (even & LOW | odd << 32).bitcast::<u32x16<S>>().store_slice(&mut rests[first..first + 16]);
    }
    // Bits that leave less than this are drawn again, which makes the tickets exactly uniform.
    let threshold = ((1 << 32) % cycle) as u32;
    for first in (0..BATCH_SPINS).step_by(16) {
        if rests[first..first + 16].iter().fold(false, |any, &rest| any | (rest < threshold)) {
            for spin in first..first + 16 {
                while rests[spin] < threshold {
                    rests[spin] = rng.word() as u32;
                    for (&(count, _), drawn) in tickets.iter().zip(drawn.iter_mut()) {
                        (drawn[spin], rests[spin]) = digit(rests[spin], count);
                    }
                }
            }
        }
    }
}
