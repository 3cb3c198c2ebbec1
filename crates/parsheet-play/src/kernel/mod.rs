//! Plays spins in vector instructions, which are chosen at run time.
//!
//! A reel's cells are the bytes of one word, and money is a whole number of grains. A grain is the greatest number of
//! ticks that divides every pay of the stage. A stage that doesn't fit these shapes gets no kernel, and is played by
//! the plain rules. Kernels use integers only, so that every instruction set gives the same spin.
//!
//! A kernel has two ways to score. `batch` scores 256 spins at once, with a vector lane for each spin. `single_spin`
//! plays one spin in full, with a lane for each line or symbol, and takes the spins that a batch can't finish.
//! `spinner` joins the two for the player.

mod batch;
mod batch_scorer;
mod boards;
mod chains;
mod draw;
mod groups;
mod landing;
mod lines;
mod reels;
mod respins;
mod scorer;
mod single_spin;
mod sizes;
mod spinner;
mod thresholds;
mod ways;
mod whole_rule;

pub use batch_scorer::BatchScorer;
pub(crate) use respins::Respins;
use sizes::{Counts, FEWEST_REELS, LANES, MOST_ROWS, NO_SYMBOL};
pub use sizes::{MOST_REELS, Stops};
pub(crate) use spinner::{COUNTED_WINS, KernelSpinner};
pub(crate) use thresholds::Thresholds;

use crate::plain::WinFilter;
use crate::{BLANK, StopsGiven};
use fearless_simd::Level;
use parsheet_model::{
    Direction, Formula, Input, Modifier, Operation, Ratio, Reel, Slot, SpinStage, Stage, StageId, WinRule,
};
use reels::{PackedReel, PackedSet};
use scorer::Scorer;

/// A board as a kernel holds it, with what it has paid.
#[derive(Clone, Debug)]
pub struct Window {
    /// The symbols of each reel: a byte for each row from the top, and `BLANK` below the last row.
    pub columns: [u64; MOST_REELS],
    /// What the cascading rules paid on each board that won, in grains.
    pub chain: Vec<u64>,
    /// What the other rules paid on the final board, in grains.
    pub once: u64,
    pub drops: u32,
    /// If this is set, each board that wins in a cascade is added to it, as `columns` had it.
    pub winning_boards: Option<Vec<[u64; MOST_REELS]>>,
    /// The number of boards on which each of the first four scorers won, in sixteen bits each.
    hits: u64,
    heights: [u8; MOST_REELS],
    /// The topmost position that each reel's strip has shown so far.
    tops: Stops,
    /// The furthest position that the top reel's strip has shown so far.
    top_of_top: u32,
}

impl Window {
    /// Whether the last board still won, so that `max_drops` is what ended the chain.
    pub fn is_cut_short(&self) -> bool {
        self.chain.len() > self.drops as usize
    }
}

impl Default for Window {
    fn default() -> Window {
        let columns = [u64::from_le_bytes([BLANK; 8]); MOST_REELS];
        Window {
            columns,
            chain: Vec::new(),
            once: 0,
            drops: 0,
            winning_boards: None,
            hits: 0,
            heights: [0; MOST_REELS],
            tops: [0; MOST_REELS],
            top_of_top: 0,
        }
    }
}

/// The reels and win rules of one stage, laid out for vector instructions.
pub struct Kernel {
    level: Level,
    reels: usize,
    /// The height of the tallest reel.
    rows: usize,
    /// The reel sets, in the order of the stage's table of them.
    sets: Vec<PackedSet>,
    /// The win rule of each scorer: the cascading ones, then the others.
    rules: Vec<usize>,
    /// The scorers of the rules whose winning cells are removed in a cascade.
    removing: Vec<Scorer>,
    /// The scorers of the rules that pay once, on the final board.
    once: Vec<Scorer>,
    max_drops: u32,
    /// The number of ticks in a grain.
    pub grain: i64,
    /// Whether the stops alone fix the spin: one set of independent strips, fixed heights, and no modifier but
    /// `expand`.
    pub stops_fix_spin: bool,
    /// Whether every rule can be scored for many spins at once.
    can_batch: bool,
    /// Whether the stops for a `given` are drawn directly, as on stream 2, and not by trying spins until one fits.
    draws_given_directly: bool,
}

impl Kernel {
    /// A window has room for the hits of so many win rules.
    pub const MOST_COUNTED_RULES: usize = 4;

    /// Returns `None` if the stage's grid, modifiers or win rules don't fit a kernel.
    pub fn new(slot: &Slot, stage: &SpinStage, level: Level) -> Option<Kernel> {
        let reels = slot.grid.reels();
        let rows = (0..reels).map(|reel| slot.grid.most_rows(reel).into()).max()?;
        let fits = (FEWEST_REELS..=MOST_REELS).contains(&reels) && rows <= MOST_ROWS;
        // Values are drawn last and only if they are read, which is right unless they are copied or kept.
        let values_independent = stage.modifiers.iter().all(|modifier| match *modifier {
            Modifier::Expand(symbol) | Modifier::Stick(symbol) => slot.values[usize::from(symbol)].is_none(),
            Modifier::Reveal { .. } => true,
        });
        let is_plain_rule = |rule: &WinRule| {
            (!rule.unit.is_zero() || stage.wins.len() <= 4)
                && rule.multiplied
                && rule.marks.is_none()
                && rule.is_usual()
                && rule.direction() != Some(Direction::Any)
        };
        let is_plain = stage.pay_first.is_empty()
            && stage.board_rules().next().is_none()
            && stage.wins.iter().all(|&rule| is_plain_rule(&slot.win_rules[rule]))
            && !slot.is_bonus(stage);
        if !fits || !is_plain || !values_independent || slot.symbols.len() >= LANES {
            return None;
        }
        let rules = || stage.wins.iter().map(|&rule| &slot.win_rules[rule]);
        let ticks = rules().flat_map(|rule| rule.amounts().map(|pay| slot.to_ticks(pay)?.mul(rule.unit)));
        let grain = ticks.into_iter().try_fold(Ratio::ZERO, |grain, pay| grain.gcd(pay?))?.as_whole()?.max(1);
        let scorer = |rule: usize, removing| Scorer::new(slot, &slot.win_rules[rule], grain, removing);
        // On a fixed grid, what `expand` makes of each stop can be worked out in advance.
        let expand = |modifier: &Modifier| if let Modifier::Expand(symbol) = *modifier { Some(symbol) } else { None };
        let expanding: Option<Vec<_>> = stage.modifiers.iter().map(expand).collect();
        let is_simple = stage.reels.entries.iter().all(|&set| slot.reel_sets[set].is_simple());
        let expanding = if slot.grid.is_fixed() && is_simple { expanding } else { None };
        let packed = |&set: &usize| PackedSet::new(slot, set, expanding.as_deref().unwrap_or_default());
        let sets: Vec<_> = stage.reels.entries.iter().map(packed).collect();
        let removing: Vec<_> = stage.removing().iter().map(|&rule| scorer(rule, true)).collect::<Option<_>>()?;
        let once: Vec<_> = stage.paid_once().map(|rule| scorer(rule, false)).collect::<Option<_>>()?;
        let most_grains: Option<f64> = removing.iter().chain(&once).map(Scorer::most_if_batched).sum();
        Some(Kernel {
            can_batch: most_grains.is_some_and(|most| most < u32::MAX.into()),
            draws_given_directly: false,
            level,
            reels,
            rows,
            rules: stage.removing().iter().copied().chain(stage.paid_once()).collect(),
            removing,
            once,
            max_drops: stage.cascade.as_ref().map_or(0, |cascade| cascade.max_drops),
            grain,
            stops_fix_spin: matches!(&sets[..], [only] if only.all_strips) && expanding.is_some(),
            sets,
        })
    }

    /// Whether a kernel's spin gives all that the stage's rules need of it. If not, the plain rules play it.
    pub fn serves(slot: &Slot, id: StageId) -> bool {
        use {Input::*, Operation::*};
        let uses = slot.uses_of_stage(id, &slot.modes);
        let has_room = slot.stages[id].as_spin().is_some_and(|spin| spin.wins.len() <= Kernel::MOST_COUNTED_RULES);
        let can_read = |input| match input {
            Variable | State | SymbolInVariable | Count | Total | Win | Drops | Spin | RoundWin | Pot => true,
            CellPosition | CellSymbol | CellValue | CellMark | EveryCell => true,
            Hits => has_room,
            Landed | Paid | Empty | Input::Respins | CellIsNew | CellIsWinning | CellSize | SingleWins => false,
        };
        uses.is_within(can_read, |operation| match operation {
            Chance | Repeat | For | Pick | Order | Limit | Draw | Take | Set | ChangeState => true,
            Become | Value | Mark | Move | Pay | AddSpins | Play | Choose | Do | End => true,
            While | ForOthers | VaryWeights | Stake | Returns | MinWin => true,
            Keep | Operation::Respins | CustomCode | Size | Cover | Nudge | Hold => false,
            VaryLanding | Open | Settle | BoardMultiplier | FinalMultiplier => false,
        })
    }

    /// Returns each win rule, with the number of boards of this spin on which it won.
    pub fn hits(&self, window: &Window) -> impl Iterator<Item = (usize, u32)> {
        self.rules.iter().zip([0, 16, 32, 48]).map(|(&rule, shift)| (rule, u32::from((window.hits >> shift) as u16)))
    }

    /// Returns a test that is false only for stops on whose spin the condition can't hold. Returns `None` unless the
    /// counts of the symbols that land can tell that.
    pub fn test_of_stops(&self, condition: &Formula) -> Option<impl Fn(&Stops) -> bool> {
        let stops_fix_counts = self.stops_fix_spin && self.removing.is_empty();
        let thresholds = if stops_fix_counts { Thresholds::of([Some(condition)])? } else { return None };
        Some(move |stops: &Stops| {
            let mut counts = [0u8; LANES];
            for (reel, &stop) in self.sets[0].reels.iter().zip(stops) {
                counts.iter_mut().zip(reel.counts[stop as usize]).for_each(|(count, more)| *count += more);
            }
            counts.iter().zip(thresholds.0).fold(false, |reaches, (&count, least)| reaches | (count >= least))
        })
    }

    /// Returns a way to draw among some spins that include all which reach the thresholds, if the stops fix the counts.
    fn stops_given(&self, slot: &Slot, thresholds: &Thresholds) -> Option<StopsGiven> {
        (self.stops_fix_spin && self.removing.is_empty()).then_some(())?;
        let counted = |counts: &Counts| {
            counts
                .iter()
                .zip(thresholds.0)
                .filter(|(_, least)| *least < u8::MAX)
                .map(|(&count, _)| usize::from(count))
                .sum()
        };
        let of_reel = |(reel, packed): (&Reel, &PackedReel)| match reel {
            Reel::Strip(strip) => {
                Some(strip.weights.as_slice().iter().copied().zip(packed.counts.iter().map(counted)).collect())
            }
            Reel::Cells(_) => None,
        };
        let reels: Option<Vec<_>> =
            slot.reel_sets[self.sets[0].set].reels.iter().zip(&self.sets[0].reels).map(of_reel).collect();
        StopsGiven::new(&reels?, thresholds.0.into_iter().min()?.into())
    }

    /// Whether it scores its spins 256 at a time.
    pub fn plays_batches(&self) -> bool {
        self.stops_fix_spin && self.can_batch
    }

    /// Builds the kernel for the best instruction set that this CPU has.
    pub fn best(slot: &Slot, stage: &SpinStage) -> Option<Kernel> {
        Kernel::new(slot, stage, Level::new())
    }
}

/// The fast paths that a player may use for one slot.
#[derive(Default)]
pub struct Kernels {
    /// The kernel of each stage that has one.
    kernels: Vec<Option<Kernel>>,
    /// The fast path of each hold-and-win stage that has one.
    pub(crate) respins: Vec<Option<Respins>>,
    /// The filter of each win rule that has one. The stages that have no kernel use them.
    pub(crate) win_filters: Vec<Option<WinFilter>>,
}

impl Kernels {
    /// Returns no fast paths at all, which gives the plain player.
    pub fn none() -> Kernels {
        Kernels::default()
    }

    /// Returns only the win filters, with which every board and every choice is that of the plain rules.
    pub fn win_filters_only(slot: &Slot) -> Kernels {
        let win_filters = slot.win_rules.iter().map(|rule| WinFilter::new(rule, slot)).collect();
        Kernels { win_filters, ..Kernels::none() }
    }

    pub fn best(slot: &Slot) -> Kernels {
        Kernels::for_level(slot, Level::new())
    }

    pub fn for_level(slot: &Slot, level: Level) -> Kernels {
        let kernel = |(id, stage): (StageId, &Stage)| {
            let spin = stage.as_spin()?;
            if Kernel::serves(slot, id) { Kernel::new(&slot.on_grid_of(id), spin, level) } else { None }
        };
        Kernels {
            kernels: slot.stages.iter().enumerate().map(kernel).collect(),
            respins: slot.stages.iter().map(Respins::new).collect(),
            ..Kernels::win_filters_only(slot)
        }
    }

    /// Returns the same kernels for this random stream.
    pub fn on_stream(mut self, stream: u32) -> Kernels {
        self.kernels.iter_mut().flatten().for_each(|kernel| kernel.draws_given_directly = stream > 1);
        self
    }

    /// Whether this stage has a fast path, or has no reels and so needs none.
    pub fn cover(&self, slot: &Slot, id: StageId) -> bool {
        let is_bonus = slot.stages[id].as_spin().is_some_and(|spin| slot.is_bonus(spin));
        is_bonus || self.of(id).is_some() || self.respins.get(id).is_some_and(Option::is_some)
    }

    pub fn of(&self, stage: StageId) -> Option<&Kernel> {
        self.kernels.get(stage)?.as_ref()
    }
}

/// Every instruction set that this CPU can run, down to the portable one.
pub fn instruction_sets() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend([best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)].into_iter().flatten());
    levels
}
