//! Vector operations that the ways of scoring a batch share.

use super::Lookup;
use fearless_simd::{Simd, prelude::*, u8x16, u8x64, u32x16};

/// The number of spins in one vector.
pub(super) const SPINS: usize = 64;

/// Returns the table's entry for the index in each lane.
#[inline(always)]
pub(in crate::kernel) fn look_up<S: Simd>(table: &Lookup, indices: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(indices.simd, table)).swizzle_dyn_within_blocks(indices)
}

/// Stores the sums in the order of the spins. `sums[k]` holds the spins whose index is `k` modulo 4.
#[inline(always)]
pub(super) fn store_in_order<S: Simd>(sums: [u32x16<S>; 4], paid: &mut [u32]) {
    let (even, odd) = (sums[0].interleave(sums[2]), sums[1].interleave(sums[3]));
    let (front, back) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    for (sums, paid) in [front.0, front.1, back.0, back.1].iter().zip(paid.chunks_exact_mut(16)) {
        sums.store_slice(paid);
    }
}
