//! Wins anywhere on the board, and clusters.

use super::{Found, Scoring};
use parsheet_play::bitboard::{cluster_of, seeds};
use parsheet_play::bits;

impl Scoring<'_> {
    #[inline(always)]
    pub(super) fn anywhere(&self, entries: u64, found: &mut Found) -> Option<()> {
        for entry in bits(entries).map(|index| &self.scorer.entries[index]) {
            self.add(self.group(entry, self.counting(entry))?, 0, found)?;
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn clusters(&self, found: &mut Found) -> Option<()> {
        let (entries, least) = (&self.scorer.entries, self.scorer.shortest.min(5) as u8);
        let (mut cells, mut starts) = ([0; 8], [0; 8]);
        for entries in entries.chunks(8) {
            cells.iter_mut().zip(entries).for_each(|(cells, entry)| *cells = self.counting(entry));
            match least {
                5 => starts = cells.map(|cells| seeds(cells, 5)),
                _ => starts.iter_mut().zip(cells).for_each(|(starts, cells)| *starts = seeds(cells, least)),
            }
            let seeded =
                starts[..entries.len()].iter().rev().fold(0, |seeded, &starts| seeded << 1 | u64::from(starts != 0));
            for index in bits(seeded) {
                let (entry, cells) = (&entries[index], cells[index]);
                // A list of wins is in the order of each cluster's first cell that may start one.
                let mut left = match &found.wins {
                    None => starts[index],
                    Some(_) if self.scorer.rule.options.wilds_need_no_symbol => cells,
                    Some(_) => self.real(entry),
                };
                while left != 0 {
                    let cluster = cluster_of(left, cells);
                    left &= !cluster;
                    self.add(self.group(entry, cluster)?, 0, found)?;
                }
            }
        }
        Some(())
    }
}
