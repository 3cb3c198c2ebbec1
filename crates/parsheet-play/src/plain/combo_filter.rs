//! Finds the combos that a payline matches, without trying each in turn.

use crate::Board;
use parsheet_model::limits::SYMBOLS;
use parsheet_model::{Combo, Symbol};

/// The combos of one win rule as a tree, with a level for each reel. A node stands for the orders that still match.
pub(super) struct ComboFilter {
    /// For each node, the node that each symbol leads to. The last entry is for all symbols that no combo names.
    next: Vec<u32>,
    /// The number of entries that each node has in `next`.
    width: usize,
    /// For each node, the first combo that still matches, and the one after the last.
    matching: Vec<(u32, u32)>,
}

/// The node at which nothing matches any more. The root comes after it.
const NO_MATCH: usize = 0;
/// A tree that would have more entries than this is not built, and every combo is then tried.
const MOST_ENTRIES: usize = 1 << 20;

impl ComboFilter {
    /// Returns `None` if there are no combos.
    pub fn new(combos: &[Combo]) -> Option<ComboFilter> {
        let numbered =
            combos.iter().zip(0..).flat_map(|(combo, index)| combo.orders.iter().map(move |order| (order, index)));
        let orders: Vec<(&Vec<Option<Vec<Symbol>>>, u32)> = numbered.collect();
        let named = orders.iter().flat_map(|(order, _)| order.iter().flatten().flatten());
        let width = named.map(|&symbol| usize::from(symbol) + 2).max().unwrap_or(1).min(SYMBOLS + 1);
        let (reels, all) = (orders.first()?.0.len(), (0, combos.len() as u32));
        let mut filter = ComboFilter { next: vec![NO_MATCH as u32; width], width, matching: vec![(0, 0), all] };
        let mut level: Vec<Vec<usize>> = vec![(0..orders.len()).collect()];
        for reel in 0..reels {
            let (mut nodes, mut next_level) = (rustc_hash::FxHashMap::default(), Vec::new());
            for (alive, symbol) in
                level.iter().flat_map(|alive| (0..width).map(move |symbol| (alive, symbol as Symbol)))
            {
                let matches =
                    |&order: &usize| orders[order].0[reel].as_ref().is_none_or(|listed| listed.contains(&symbol));
                let left: Vec<usize> = alive.iter().copied().filter(matches).collect();
                let node = match (left.first(), left.last()) {
                    (Some(&first), Some(&last)) => *nodes.entry(left).or_insert_with_key(|left| {
                        next_level.push(left.clone());
                        filter.matching.push((orders[first].1, orders[last].1 + 1));
                        filter.matching.len() - 1
                    }),
                    _ => NO_MATCH,
                };
                filter.next.push(node as u32);
            }
            if filter.matching.len() * width > MOST_ENTRIES {
                return Some(ComboFilter { next: vec![1; 2], width: 1, matching: vec![all; 2] });
            }
            level = next_level;
        }
        Some(filter)
    }

    /// Returns the first combo that matches the line, and the one after the last. Those between them may match too.
    #[inline]
    pub fn matching(&self, board: &Board, line: &[u8]) -> (u32, u32) {
        self.matching[self.node_after(line.iter().zip(&board.symbols).map(|(&row, reel)| reel[usize::from(row)]))]
    }

    /// Whether a line may match a combo if it has these symbols on its first two reels.
    #[inline]
    pub fn may_start_with(&self, symbols: [Symbol; 2]) -> bool {
        self.node_after(symbols.into_iter()) != NO_MATCH
    }

    #[inline]
    fn node_after(&self, shown: impl Iterator<Item = Symbol>) -> usize {
        let next = |node: usize, symbol: Symbol| self.next[node * self.width + usize::from(symbol).min(self.width - 1)];
        shown.fold(NO_MATCH + 1, |node, symbol| next(node, symbol) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;
    use parsheet_model::Ratio;

    #[test]
    fn it_finds_the_first_and_the_last_combo_that_match() {
        let (mut rng, mut board, mut matched) = (Rng::new(1, 0, 0), Board::blank(&[1; 4]), 0);
        let place = |rng: &mut Rng| (rng.below(5) > 0).then(|| [0; 2].map(|_| rng.below(6) as Symbol).to_vec());
        let combo = |_| {
            let orders = (0..=rng.below(2)).map(|_| (0..4).map(|_| place(&mut rng)).collect()).collect();
            Combo { orders, pay: Ratio::ONE, multiplied: true }
        };
        let combos: Vec<Combo> = (0..40).map(combo).collect();
        let filter = ComboFilter::new(&combos).unwrap();
        for number in 0..8u32.pow(4) {
            let line = [0, 1, 2, 3].map(|reel| (number >> (3 * reel) & 7) as Symbol);
            board.symbols.iter_mut().zip(line).for_each(|(reel, symbol)| reel[0] = symbol);
            let fits = |order: &Vec<Option<Vec<Symbol>>>| {
                order.iter().zip(&line).all(|(listed, shown)| listed.as_ref().is_none_or(|all| all.contains(shown)))
            };
            let found: Vec<u32> = (0..40).filter(|&index| combos[index as usize].orders.iter().any(fits)).collect();
            let expected = found.first().zip(found.last()).map_or((0, 0), |(&first, &last)| (first, last + 1));
            assert_eq!(filter.matching(&board, &[0; 4]), expected, "{line:?}");
            matched += u32::from(found.len() > 1);
        }
        assert!(matched > 500, "{matched}");
    }
}
