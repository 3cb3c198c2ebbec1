//! One win rule, prepared for a kernel.

use super::boards::{BATCH_SPINS, BoardView, Boards, BySpin};
use super::groups::Groups;
use super::lines::{LineTable, Lines, Scratch};
use super::ways::Ways;
use super::whole_rule::WholeRule;
use fearless_simd::Simd;
use parsheet_model::{Ratio, Shape, Slot, WildMultiplier, WinRule};

/// One rule pays less than this many ticks on a board, so that the sums of a spin need no checks.
const MOST_TICKS: f64 = (1u64 << 44) as f64;

/// Scores one win rule, on a single board or on a batch.
pub(super) struct Scorer {
    shape: ByShape,
    /// The number of grains in the unit in which `shape` counts.
    pub grains: u64,
    /// A bound on what the rule pays on one board, in grains.
    most_grains: f64,
}

/// The scorer for each shape of win.
enum ByShape {
    Lines(Box<Lines>),
    LineTable(LineTable),
    Ways(Box<Ways>),
    Anywhere(Box<Groups>),
    Cluster(Box<Groups>),
}

impl Scorer {
    /// Returns `None` if the rule doesn't fit a kernel. `removing` says whether its winning cells cascade.
    pub fn new(slot: &Slot, rule: &WinRule, grain: i64, removing: bool) -> Option<Scorer> {
        let factors = rule.wilds.iter().map(|wild| match wild.multiplier {
            None => Some(None),
            Some(WildMultiplier::Fixed(factor)) => {
                factor.as_whole().filter(|&whole| whole > 0).map(|whole| Some(whole as u64))
            }
            Some(WildMultiplier::Value) => None,
        });
        let unit = rule.amounts().try_fold(Ratio::ZERO, Ratio::gcd).filter(|unit| !unit.is_zero())?;
        let whole = WholeRule { rule, unit, factors: factors.collect::<Option<_>>()? };
        let (reels, cells) = (slot.grid.reels(), slot.grid.most_cells() as usize);
        let ways: f64 = (0..reels).map(|reel| f64::from(slot.grid.most_rows(reel))).product();
        let (shape, most_wins, most_wilds) = match &rule.shape {
            Shape::Lines { lines, combos, direction } => {
                let vector = combos.is_empty().then(|| Lines::new(&whole, lines, *direction, removing)).flatten();
                let table =
                    || (!removing).then(|| LineTable::new(slot, &whole, lines)).flatten().map(ByShape::LineTable);
                (vector.map(|lines| ByShape::Lines(lines.into())).or_else(table)?, 2.0 * lines.len() as f64, reels)
            }
            Shape::Ways { direction } => (
                ByShape::Ways(Ways::new(slot, &whole, *direction, removing)?.into()),
                2.0 * ways * rule.pays.len() as f64,
                reels,
            ),
            Shape::Anywhere => {
                (ByShape::Anywhere(Groups::new(&whole, slot.symbols.len()).into()), rule.pays.len() as f64, cells)
            }
            Shape::Cluster => (ByShape::Cluster(Groups::new(&whole, slot.symbols.len()).into()), cells as f64, cells),
        };
        let most_ticks = slot
            .to_ticks(rule.amounts().max()?)?
            .mul(if rule.unit.is_zero() { Ratio::ONE } else { rule.unit })?
            .to_f64();
        let grains = slot.to_ticks(unit)?.mul(rule.unit)?.div(Ratio::whole(grain))?.as_whole()? as u64;
        let most_ticks = most_ticks * most_wins * whole.most_multiplied(most_wilds);
        (most_ticks < MOST_TICKS).then_some(Scorer { shape, grains, most_grains: most_ticks / grain as f64 })
    }

    /// Returns the most grains that a board can pay, if [`Scorer::score_batch`] can score this rule.
    pub fn most_if_batched(&self) -> Option<f64> {
        let can_batch = match &self.shape {
            ByShape::Lines(_) => true,
            ByShape::Ways(ways) => ways.can_batch,
            ByShape::Anywhere(groups) => groups.can_batch(),
            ByShape::LineTable(_) | ByShape::Cluster(_) => false,
        };
        (can_batch && self.grains > 0).then_some(self.most_grains)
    }

    /// Returns the rule, if its cascades can be played with a lane for each spin.
    pub fn as_chained(&self) -> Option<&Groups> {
        if let ByShape::Anywhere(groups) = &self.shape { groups.can_chain().then_some(groups) } else { None }
    }

    /// Adds what each board pays to `wins`, in grains, or else flags its spin as `UNSCORED`.
    #[inline(always)]
    pub fn score_batch<S: Simd>(
        &self,
        simd: S,
        boards: &Boards,
        scratch: &mut Scratch,
        wins: &mut BySpin<u32>,
        flags: &mut BySpin<u8>,
    ) {
        let mut paid = [0; BATCH_SPINS];
        match &self.shape {
            ByShape::Lines(lines) => lines.score_batch(simd, boards, scratch, &mut paid, flags),
            ByShape::Ways(ways) => ways.score_batch(boards, &mut paid),
            ByShape::Anywhere(groups) => groups.score_batch(boards, &mut paid),
            ByShape::LineTable(_) | ByShape::Cluster(_) => unreachable!("these are settled a spin at a time"),
        }
        for spin in 0..BATCH_SPINS {
            wins[spin] += paid[spin] * self.grains as u32;
        }
    }

    /// Returns what the board pays, in the rule's own unit. A cascading rule adds its winning cells to `gone`.
    #[inline(always)]
    pub fn score<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>, gone: &mut u64) -> u64 {
        match &self.shape {
            ByShape::Lines(lines) => lines.score(view, gone),
            ByShape::LineTable(table) => table.score(&view.columns[..REELS]),
            ByShape::Ways(ways) => ways.score(view, gone),
            ByShape::Anywhere(groups) => groups.anywhere(view, gone),
            ByShape::Cluster(groups) => groups.clusters(view, gone),
        }
    }
}
