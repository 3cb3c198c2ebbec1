//! Finds clusters on a bitboard, which is a word with bit `8 * reel + row` set for each of its cells.

const TOP_ROW: u64 = 0x0101_0101_0101_0101;
const BOTTOM_ROW: u64 = TOP_ROW << 7;

/// The cells above, below, left and right of these.
#[inline(always)]
fn sides(cells: u64) -> [u64; 4] {
    [(cells & !TOP_ROW) >> 1, (cells & !BOTTOM_ROW) << 1, cells >> 8, cells << 8]
}

/// Returns the cluster of `cells` that holds the first of `seeds`.
#[inline(always)]
pub fn cluster_of(seeds: u64, cells: u64) -> u64 {
    let mut group = seeds & seeds.wrapping_neg();
    loop {
        // The group grows three steps between tests. Most groups are whole by then, so the branch is predictable.
        let before = grow(grow(group, cells), cells);
        group = grow(before, cells);
        if group == before {
            return group;
        }
    }
}

/// Returns those of `cells` that are in a cluster of at least `least` cells.
pub(crate) fn clustered(cells: u64, least: u32) -> u64 {
    let (mut seeds, mut found) = (seeds(cells, least.min(5) as u8), 0);
    while seeds != 0 {
        let group = cluster_of(seeds, cells);
        (seeds, found) = (seeds & !group, if group.count_ones() >= least { found | group } else { found });
    }
    found
}

#[inline(always)]
fn grow(group: u64, within: u64) -> u64 {
    let [up, down, left, right] = sides(group);
    (group | up | down | left | right) & within
}

/// Returns cells from which to grow clusters. Every cluster of `least` or more cells has at least one of them.
#[inline(always)]
pub fn seeds(cells: u64, least: u8) -> u64 {
    /// The cells that have at least one, two and three neighbours among `of`.
    #[inline(always)]
    fn neighbours(of: u64) -> [u64; 3] {
        let [a, b, c, d] = sides(of);
        [a | b | c | d, (a | b) & (c | d) | a & b | c & d, a & b & (c | d) | c & d & (a | b)]
    }
    let [one, two, three] = neighbours(cells).map(|having| having & cells);
    // A group without a fork is a path or a ring, and its inner cells are those with two neighbours.
    match least {
        ..=1 => cells,
        2 => one,
        3 => two,
        4 => three | two & neighbours(two)[0],
        _ => three & neighbours(two)[0] | cells & neighbours(two)[1] | four_way(cells),
    }
}

/// Returns the cells that have all four neighbours among `cells`.
#[inline(always)]
fn four_way(cells: u64) -> u64 {
    sides(cells).into_iter().fold(cells, |centres, side| centres & side)
}
