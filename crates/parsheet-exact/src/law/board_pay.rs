//! What a board of a cascade pays where a kernel alone can't say: under a multiplier that is read on that board, or by
//! pays that are too finely divided for a kernel.
//!
//! The kernel is then given those pays rounded up, so that it removes the same cells. Any board that may hold one of
//! them is scored again by the plain rules.

use super::key::OnLandScope;
use parsheet_model::{Ratio, Shape, Slot, SpinStage, StageId, WinRule};
use parsheet_play::plain::score;
use parsheet_play::{Board, Env, MOST_REELS, Round, Visit};

/// A kernel holds the pay of a line in so many of its rule's unit.
const MOST_UNITS: f64 = u16::MAX as f64;

/// Rounds up the pays of a cascade's payline rules where they don't fit a kernel. Returns the least that a rounded pay
/// has become, in bets, if there is one.
pub(super) fn round_fine_pays(slot: &mut Slot, stage: &SpinStage) -> Option<Ratio> {
    stage.removing().iter().filter_map(|&rule| round_rule(&mut slot.win_rules[rule])).min()
}

fn round_rule(rule: &mut WinRule) -> Option<Ratio> {
    // Multiplied wilds could make another win the best of a line once the pays have moved.
    let is_plain = rule.combos().is_empty() && rule.wilds.iter().all(|wild| wild.multiplier.is_none());
    let mut pays: Vec<Ratio> = rule.amounts().filter(|pay| !pay.is_zero()).collect();
    let most = pays.iter().max().filter(|_| is_plain && matches!(rule.shape, Shape::Lines { .. }))?.to_f64();
    pays.sort_by_key(|pay| (pay.denominator(), *pay));
    pays.dedup();
    let fits = |unit: &Ratio| most / unit.to_f64() < MOST_UNITS - 1.0;
    let unit = pays.iter().fold(Ratio::ZERO, |unit, &pay| unit.gcd(pay).filter(fits).unwrap_or(unit));
    let rounded = |pay: Ratio| unit.mul(Ratio::whole(pay.div(unit)?.ceil()));
    let mut after: Vec<Ratio> = pays.iter().map(|&pay| rounded(pay)).collect::<Option<_>>()?;
    let least = after.iter().zip(&pays).filter(|(after, before)| after != before).map(|(&after, _)| after).min()?;
    after.sort_unstable();
    (rule.wilds.is_empty() || after.array_windows().all(|[lower, higher]| lower < higher)).then_some(())?;
    for (_, pay) in rule.pays.iter_mut().flat_map(|(_, steps)| &mut steps.0) {
        *pay = rounded(*pay)?;
    }
    least.mul(rule.unit)
}

/// Works out the true pay of the boards of one cycle.
pub(super) struct BoardPay<'a> {
    pub slot: &'a Slot,
    pub id: StageId,
    pub setting: &'a OnLandScope,
    pub heights: &'a [u8],
    /// A board that the kernel has paid so many ticks is scored again.
    pub unsure_from: Option<u64>,
}

impl BoardPay<'_> {
    pub fn is_needed(&self) -> bool {
        self.unsure_from.is_some()
            || self.stage().cascade.as_ref().is_some_and(|cascade| cascade.board_multiplier.is_some())
    }

    fn stage(&self) -> &SpinStage {
        self.slot.stages[self.id].as_spin().expect("only spin stages spin")
    }

    /// Returns the working memory that [`BoardPay::ticks`] needs.
    pub fn scene(&self) -> (Visit, Board) {
        (self.setting.visit(self.slot, self.id), Board::blank(self.heights))
    }

    /// Returns the pay of a board that has won at this drop, or `None` if that is a mistake or no whole number of ticks.
    pub fn ticks(
        &self,
        columns: &[u64; MOST_REELS],
        drop: u32,
        paid: u64,
        (visit, board): &mut (Visit, Board),
    ) -> Option<u64> {
        let (slot, stage, is_unsure) = (self.slot, self.stage(), self.unsure_from.is_some_and(|least| paid >= least));
        let multiplier = stage.cascade.as_ref()?.board_multiplier.as_ref();
        if !is_unsure && multiplier.is_none() {
            return Some(paid);
        }
        for (cells, column) in board.symbols.iter_mut().zip(columns) {
            cells[..size_of::<u64>()].copy_from_slice(&column.to_le_bytes());
        }
        board.drops = drop;
        let of_rule = |sum: Ratio, &rule: &usize| {
            let rule = &slot.win_rules[rule];
            sum.add(slot.to_ticks(score(rule, board, &[], &mut |_| {})?.mul(rule.unit)?)?)
        };
        let paid =
            if is_unsure { stage.removing().iter().try_fold(Ratio::ZERO, of_rule)? } else { Ratio::whole(paid as i64) };
        let round = Round::default();
        let times =
            multiplier.map_or(Ok(Ratio::ONE), |times| times.amount(&Env::new(slot, &round, visit, board))).ok()?;
        paid.mul(times)?.as_whole().map(|ticks| ticks as u64)
    }
}
