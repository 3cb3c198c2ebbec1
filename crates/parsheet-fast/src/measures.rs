//! What can be measured of a paused round, for an estimator to judge what the rest of it is worth.

use crate::board::{EMPTY, place};
use crate::{Game, PauseId, Position, Step};
use parsheet_model::{Among, Expr, FIRST_SYMBOL_VAR, Mode, Ratio, Slot, StageId, Symbol};
use parsheet_play::bits;

/// A measure has a level below this.
pub const LEVELS: usize = 64;
/// The most variables, and the most counts of symbols, that are measured at one pause.
const MOST_OF_A_KIND: usize = 14;

/// A quantity of a paused round. Most are of the visit in progress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// What the round has won so far.
    Won,
    SpinsLeft,
    /// The spins that the visits which have played this one have left.
    CallersSpinsLeft,
    /// The spins so far, where those are limited or read.
    Spins,
    Var(usize),
    /// The rung of the cascade's ladder.
    Rung,
    MarkedCells,
    SumOfMarks,
    /// The cells that will be laid over the next spin.
    KeptCells,
    SumOfKeptValues,
    /// The reels of the visit that are held for the next spin.
    HeldReels(usize),
    /// The cells that show a symbol.
    Count(Symbol),
    /// The values on the board that have been drawn.
    SumOfValues,
    /// The cells on which something can land in a respin.
    FreeCells,
    Drops,
    /// What the cascade has paid so far.
    Chain,
    /// The cells that the next drop removes.
    Gaps,
    /// The marks on the reels that the next drop changes, down to their lowest gap.
    MarksAtGaps,
    /// The pairs of cells that stay, show one symbol and share a side.
    Pairs,
    /// The most cells that stay and show one symbol.
    CommonestSymbol,
}

/// Lists what may bear on the rest of a round at one pause. `symbols` are those that the stage's board can show.
pub(crate) fn measures(slot: &Slot, mode: &Mode, id: StageId, before: Step, symbols: &[Symbol]) -> Vec<Measure> {
    use Measure::*;
    let (stage, uses) = (&slot.stages[id], slot.uses_of_stage(id, &[]));
    let cascade = stage.as_spin().and_then(|spin| spin.cascade.as_ref());
    let sticks = stage.as_spin().is_some_and(|spin| {
        spin.modifiers.iter().any(|modifier| matches!(modifier, parsheet_model::Modifier::Stick(_)))
    });
    let is_called =
        slot.stages_of(mode).into_iter().any(|caller| slot.stages[caller].calls().any(|call| call.stage == id));
    let (has_board, is_drop, has_values) =
        (before != Step::Spin, before == Step::Drop, slot.values.iter().any(Option::is_some));
    let has_shape = |shape: fn(&parsheet_model::Shape) -> bool| {
        is_drop && cascade.is_some_and(|cascade| cascade.remove.iter().any(|&rule| shape(&slot.win_rules[rule].shape)))
    };
    let wanted = [
        (Won, true),
        (SpinsLeft, true),
        (CallersSpinsLeft, is_called),
        (Spins, stage.max_spins.is_some() || uses.reads(parsheet_model::Input::Spin)),
        (Rung, cascade.is_some_and(|cascade| cascade.keep_multiplier)),
        (MarkedCells, stage.needs.marks && before != Step::Respin),
        (SumOfMarks, stage.needs.marks && before != Step::Respin),
        (KeptCells, stage.needs.keeps || sticks),
        (SumOfKeptValues, (stage.needs.keeps || sticks) && has_values),
        (HeldReels(stage.needs.holds[0].unwrap_or(0)), stage.needs.holds[0].is_some()),
        (SumOfValues, before == Step::Respin || is_drop && has_values),
        (FreeCells, before == Step::Respin),
        (Drops, is_drop),
        (Chain, is_drop),
        (Gaps, is_drop),
        (MarksAtGaps, is_drop && stage.needs.marks),
        (Pairs, has_shape(|shape| matches!(shape, parsheet_model::Shape::Cluster))),
        (CommonestSymbol, has_shape(|shape| matches!(shape, parsheet_model::Shape::Anywhere))),
    ];
    let named = (0..stage.var_names.len()).filter(|var| uses.vars_read.contains(var));
    let vars = named.take(MOST_OF_A_KIND).map(Var);
    let wilds = stage.as_spin().into_iter().flat_map(|spin| &spin.wins).flat_map(|&rule| &slot.win_rules[rule].wilds);
    let of_loops = stage.rules().filter_map(|rule| rule.cells.as_ref()).filter(|cells| cells.among == Among::Cells);
    let of_formulas = stage
        .formulas()
        .chain(mode.entries.entries.iter().filter_map(|entry| entry.given.as_ref()))
        .flat_map(|formula| formula.expr.parts());
    let counted = of_formulas
        .filter_map(|part| if let Expr::Count(symbol) | Expr::Total(symbol) = *part { Some(symbol) } else { None });
    let of_loops =
        of_loops.filter_map(|cells| cells.symbols.as_deref()).filter(|symbols| symbols.len() <= 3).flatten().copied();
    let mut special: Vec<Symbol> = counted.chain(wilds.map(|wild| wild.symbol)).chain(of_loops).collect();
    special.retain(|&symbol| symbol < FIRST_SYMBOL_VAR && has_board && (is_drop || symbols.contains(&symbol)));
    // The symbols that are named most often come first.
    let times = |symbol: Symbol| special.iter().filter(|&&named| named == symbol).count();
    let mut distinct: Vec<Symbol> = (0..EMPTY).filter(|&symbol| times(symbol) > 0).collect();
    distinct.sort_by_key(|&symbol| std::cmp::Reverse(times(symbol)));
    let counts = distinct.into_iter().take(MOST_OF_A_KIND).map(Count);
    wanted
        .into_iter()
        .filter(|(_, is_wanted)| *is_wanted)
        .map(|(measure, _)| measure)
        .chain(vars)
        .chain(counts)
        .collect()
}

/// Returns the level of a count. Those up to 15 have their own, and larger ones share.
#[inline(always)]
fn level_of_count(count: u32) -> u8 {
    if count < 16 {
        count as u8
    } else {
        (((count as f32).to_bits() >> 21) - (131 << 2) + 16).min(LEVELS as u32 - 1) as u8
    }
}

/// Returns the level of an amount. Each level starts at about 1.4 times the one before, from 1/16 up.
#[inline(always)]
fn level_of_amount(amount: f32) -> u8 {
    (amount.max(0.0).to_bits() >> 22).saturating_sub((123 << 1) - 1).min(LEVELS as u32 - 1) as u8
}

#[inline(always)]
fn rough(amount: Ratio) -> f32 {
    if amount.denominator() <= 1 { amount.numerator() as f32 } else { amount.to_f64() as f32 }
}

impl Position<'_> {
    /// Writes the level of each of the pause's measures. A higher level is a larger quantity.
    #[inline]
    pub fn measure(&self, game: &Game, pause: PauseId, levels: &mut [u8]) {
        let pause = &game.pauses[pause];
        let (frame, per_tick) = (&self.frames[pause.stage], 1.0 / game.slot.ticks as f32);
        let (visit, board, gone) = (&frame.visit, &frame.board, frame.spin.cells.gone);
        let sum_of_marks =
            |cells: u64| bits(visit.marks.set & cells).map(|cell| rough(visit.marks.amounts[cell])).sum();
        let staying = || board.showing[..game.slot.symbols.len()].iter().map(|cells| cells & !gone);
        for (level, measure) in levels.iter_mut().zip(&pause.measures) {
            *level = match *measure {
                Measure::Won => level_of_amount(rough(self.progress.round.win) * per_tick),
                Measure::SpinsLeft => level_of_count(visit.counts.spins_left),
                Measure::CallersSpinsLeft => {
                    let callers = self.visiting.iter().rev().skip(1).map(|&stage| &self.frames[stage].visit.counts);
                    level_of_count(callers.fold(0, |sum, counts| sum.saturating_add(counts.spins_left)))
                }
                Measure::Spins => level_of_count(visit.counts.spin),
                Measure::Var(var) => match visit.vars[var].amount {
                    amount if amount.denominator() == 1 => {
                        level_of_count(amount.numerator().clamp(0, u32::MAX.into()) as u32)
                    }
                    amount => level_of_count(rough(amount).ceil() as u32),
                },
                Measure::Rung => level_of_count(visit.counts.rung),
                Measure::MarkedCells => level_of_count(visit.marks.set.count_ones()),
                Measure::SumOfMarks => level_of_amount(sum_of_marks(u64::MAX)),
                Measure::KeptCells => level_of_count((visit.carried.len() + visit.stuck.len()) as u32),
                Measure::SumOfKeptValues => {
                    let values = visit.carried.iter().map(|kept| kept.2).chain(visit.stuck.iter().map(|stuck| stuck.2));
                    level_of_amount(values.map(|value| rough(value.amount)).sum())
                }
                Measure::HeldReels(first) => {
                    let saved = &visit.vars[first..first + game.slot.stages[pause.stage].grid.reels()];
                    saved.iter().filter(|position| !position.amount.is_zero()).count() as u8
                }
                Measure::Count(symbol) => level_of_count(board.counts[place(symbol)].into()),
                Measure::SumOfValues => {
                    level_of_amount(bits(board.valued).map(|cell| rough(board.values[cell].amount)).sum())
                }
                Measure::FreeCells => level_of_count(visit.counts.free.count_ones()),
                Measure::Drops => level_of_count(board.drops),
                Measure::Chain => {
                    level_of_amount(rough(frame.spin.pays.chain) * rough(frame.spin.pays.multiplier) * per_tick)
                }
                Measure::Gaps => level_of_count(gone.count_ones()),
                Measure::MarksAtGaps => {
                    let rise = |cells: u64, _| cells | (cells & !game.layout.top_row) >> 1;
                    level_of_amount(sum_of_marks((1..game.layout.stride).fold(gone, rise)))
                }
                Measure::Pairs => {
                    let (stride, not_last) = (game.layout.stride, !game.layout.last_row);
                    let [down, across] = staying().fold([0, 0], |[down, across], cells| {
                        [down | cells & not_last & cells >> 1, across | cells & cells >> stride]
                    });
                    level_of_count(u64::count_ones(down) + u64::count_ones(across))
                }
                Measure::CommonestSymbol => level_of_count(staying().map(u64::count_ones).max().unwrap_or(0)),
            };
        }
    }
}
