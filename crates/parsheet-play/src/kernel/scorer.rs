//! One win rule, prepared for a kernel.

use super::groups::Groups;
use super::lines::{LineTable, Lines, Scratch};
use super::screen::{AHEAD, Boards, BySpin};
use super::ways::Ways;
use super::{MOST_REELS, NO_SYMBOL};
use fearless_simd::{Simd, prelude::*, u8x32, u8x64, u64x8};
use parsheet_model::{Combine, Ratio, Shape, Slot, Symbol, WildMultiplier, WinRule};

/// One rule pays less than this many ticks on a board, so that the sums of a spin need no checks.
const MOST_TICKS: f64 = (1u64 << 44) as f64;

/// A board while it is scored. Sets of cells are words with a bit for each byte of `columns`.
pub(super) struct View<'a, S: Simd, const REELS: usize> {
    pub simd: S,
    pub columns: &'a [u64; MOST_REELS],
    /// By reel and symbol.
    pub counts: &'a [u8x32<S>; REELS],
    /// By symbol.
    pub totals: u8x32<S>,
}

impl<S: Simd, const REELS: usize> View<'_, S, REELS> {
    #[inline(always)]
    pub fn cells_of(&self, symbol: Symbol) -> u64 {
        let cells: u8x64<S> = u64x8::from_slice(self.simd, self.columns).bitcast();
        cells.simd_eq(symbol).to_bitmask()
    }
}

pub(super) struct Scorer {
    kind: Kind,
    /// Grains in the unit in which `kind` counts.
    pub grains: u64,
    /// On one board.
    most_grains: f64,
}

enum Kind {
    Lines(Box<Lines>),
    LineTable(LineTable),
    Ways(Box<Ways>),
    Anywhere(Box<Groups>),
    Cluster(Box<Groups>),
}

/// A win rule in whole numbers.
pub(super) struct WholeRule<'a> {
    pub rule: &'a WinRule,
    /// The greatest common divisor of its pays.
    pub unit: Ratio,
    /// In the order of the rule's wilds.
    pub factors: Vec<Option<u64>>,
}

impl WholeRule<'_> {
    pub fn pay(&self, symbol: Symbol, count: usize) -> u64 {
        let pay = self.rule.pays_of(symbol).and_then(|steps| steps.at(count as u32));
        pay.and_then(|pay| pay.div(self.unit)).map_or(0, |units| units.numerator() as u64)
    }

    pub fn largest_factor(&self) -> u64 {
        self.factors.iter().flatten().copied().max().unwrap_or(1)
    }

    /// The most that this many wilds can multiply one win.
    pub fn most_multiplied(&self, wilds: usize) -> f64 {
        let largest = self.largest_factor() as f64;
        match self.rule.wild_multipliers {
            _ if self.factors.iter().all(Option::is_none) => 1.0,
            Combine::Product => largest.powi(wilds as i32),
            Combine::Sum => largest * wilds as f64,
            Combine::Max => largest,
        }
    }

    /// For picking a wild's count out of the counts by symbol, in the lanes of the symbols that it stands for.
    pub fn stand_in_lanes<const LANES: usize>(
        &self,
        wild: Symbol,
        symbol_of: impl Fn(usize) -> Option<Symbol>,
    ) -> [u8; LANES] {
        let stands = |symbol| self.rule.pays_of(symbol).is_some() && self.rule.stand_in(wild, symbol).is_some();
        std::array::from_fn(|lane| if symbol_of(lane).is_some_and(stands) { wild } else { NO_SYMBOL })
    }
}

impl Scorer {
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
        let (kind, most_wins, most_wilds) = match &rule.shape {
            Shape::Lines { lines, combos, direction } => {
                let vector = combos.is_empty().then(|| Lines::new(&whole, lines, *direction, removing)).flatten();
                let table = || (!removing).then(|| LineTable::new(slot, &whole, lines)).flatten().map(Kind::LineTable);
                (vector.map(|lines| Kind::Lines(lines.into())).or_else(table)?, 2.0 * lines.len() as f64, reels)
            }
            Shape::Ways { direction } => (
                Kind::Ways(Ways::new(slot, &whole, *direction, removing)?.into()),
                2.0 * ways * rule.pays.len() as f64,
                reels,
            ),
            Shape::Anywhere => {
                (Kind::Anywhere(Groups::new(&whole, slot.symbols.len()).into()), rule.pays.len() as f64, cells)
            }
            Shape::Cluster => (Kind::Cluster(Groups::new(&whole, slot.symbols.len()).into()), cells as f64, cells),
        };
        let most_ticks = slot
            .to_ticks(rule.amounts().max()?)?
            .mul(if rule.unit.is_zero() { Ratio::ONE } else { rule.unit })?
            .to_f64();
        let grains = slot.to_ticks(unit)?.mul(rule.unit)?.div(Ratio::whole(grain))?.as_whole()? as u64;
        let most_ticks = most_ticks * most_wins * whole.most_multiplied(most_wilds);
        (most_ticks < MOST_TICKS).then_some(Scorer { kind, grains, most_grains: most_ticks / grain as f64 })
    }

    /// The most grains that a board can pay, if [`Scorer::screen`] can score this rule.
    pub fn most_screened(&self) -> Option<f64> {
        let can_screen = match &self.kind {
            Kind::Lines(_) => true,
            Kind::Ways(ways) => ways.can_screen,
            Kind::Anywhere(groups) => groups.can_screen(),
            Kind::LineTable(_) | Kind::Cluster(_) => false,
        };
        (can_screen && self.grains > 0).then_some(self.most_grains)
    }

    /// The rule, if its cascades can be played with a lane for each spin.
    pub fn as_chained(&self) -> Option<&Groups> {
        if let Kind::Anywhere(groups) = &self.kind { groups.can_chain().then_some(groups) } else { None }
    }

    /// Adds what each board pays, in grains, or else marks it as loud.
    #[inline(always)]
    pub fn screen<S: Simd>(
        &self,
        simd: S,
        boards: &Boards,
        scratch: &mut Scratch,
        wins: &mut BySpin<u32>,
        loud: &mut BySpin<u8>,
    ) {
        let mut paid = [0; AHEAD];
        match &self.kind {
            Kind::Lines(lines) => lines.screen(simd, boards, scratch, &mut paid, loud),
            Kind::Ways(ways) => ways.screen(boards, &mut paid),
            Kind::Anywhere(groups) => groups.screen(boards, &mut paid),
            Kind::LineTable(_) | Kind::Cluster(_) => unreachable!("these are settled a spin at a time"),
        }
        for spin in 0..AHEAD {
            wins[spin] += paid[spin] * self.grains as u32;
        }
    }

    /// What the board pays, in its own unit. A cascading rule adds its winning cells to `gone`.
    #[inline(always)]
    pub fn score<S: Simd, const REELS: usize>(&self, view: &View<S, REELS>, gone: &mut u64) -> u64 {
        match &self.kind {
            Kind::Lines(lines) => lines.score(view, gone),
            Kind::LineTable(table) => table.score(&view.columns[..REELS]),
            Kind::Ways(ways) => ways.score(view, gone),
            Kind::Anywhere(groups) => groups.anywhere(view, gone),
            Kind::Cluster(groups) => groups.clusters(view, gone),
        }
    }
}
