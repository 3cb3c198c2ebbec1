//! Cascades and clusters tie the reels together, so their law comes from playing every spin of the cycle.

use super::board_pay::{BoardPay, round_fine_pays};
use super::class::{Chain, Class, SpinLaw};
use super::counts::SpinCounts;
use super::key::{LawKey, with_values_of};
use super::lister::odds_of;
use super::scan::{MOST_FOLLOWED, MOST_OUTCOMES, PackedSpin, Scan, interrupted, too_varied};
use super::scenario::{TotalWeight, draws_of_spin};
use crate::effort::{Attempt, Budget, NEEDS_CELLS, OutOfReach, too_fine};
use crate::odds::{Groups, Odds};
use parsheet_model::{Modifier, Ratio, Reel, Slot, SpinStage, Strip, Table};
use parsheet_play::plain::{Kept, Spin, SpinSetting, Spinner};
use parsheet_play::simulate::Control;
use parsheet_play::{Board, Kernel, Round, Walk};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A spin by the plain player costs about as much as this many spins by a kernel.
const PLAIN_COST: f64 = 100.0;
const ENDLESS_SHOWN: usize = 10;

/// Plays every spin, with a kernel if one fits and else with the plain player. `allowance` is in spins of a kernel.
pub(super) fn enumerate(
    slot: &Slot,
    terms: &LawKey,
    kept: &Kept,
    allowance: &mut f64,
    control: &Control,
) -> Attempt<SpinLaw> {
    let LawKey { id, ref spec, .. } = *terms;
    let stage = slot.stages[id].as_spin().expect("only spin stages spin");
    let landings = landings(slot, stage);
    let has_room_for_hits = spec.measures.is_empty() || stage.wins.len() <= Kernel::MOST_COUNTED_RULES;
    let cycles = if landings <= *allowance && spec.tied.is_empty() && has_room_for_hits {
        Cycle::all(slot, stage)
    } else {
        None
    };
    let Some(cycles) = cycles else {
        return if landings * PLAIN_COST <= *allowance {
            walk(slot, terms, kept, allowance, control)
        } else {
            Err(too_long(landings).into())
        };
    };
    *allowance -= landings;
    let mut law = SpinLaw { endless: Some(0.0), ..SpinLaw::default() };
    let (control, done) = (control.doing(format!("enumerating {}", slot.stages[id].name)), AtomicU64::new(0));
    for cycle in &cycles {
        cycle.add_to(&mut law, slot, terms, &|spins| {
            control.report(done.fetch_add(spins, Relaxed) + spins, landings as u64);
            !control.is_cancelled()
        })?;
    }
    law.endless_stops.truncate(ENDLESS_SHOWN);
    Ok(law)
}

fn too_long(landings: f64) -> OutOfReach {
    OutOfReach(format!(
        "its wins can only be counted by playing every spin of its cycle, which has {landings:.1e} or more"
    ))
}

/// Counts the ways in which the reels can land and the mysteries can be revealed.
pub fn landings(slot: &Slot, stage: &SpinStage) -> f64 {
    let of_reel = |(source, heights): (&Reel, &Table<u8>)| -> f64 {
        let at_height = |(&height, _): (&u8, u64)| match source {
            Reel::Strip(strip) => strip.symbols.len() as f64,
            Reel::Cells(table) => (table.possible().count() as f64).powi(height.into()),
        };
        heights.possible().map(at_height).sum()
    };
    let of_set = |(&set, _): (&usize, u64)| {
        let set = &slot.reel_sets[set];
        let leaders =
            set.reels.iter().zip(&slot.grid.heights).enumerate().filter(|&(reel, _)| set.leader(reel) == reel);
        leaders.map(|(_, reel)| of_reel(reel)).product::<f64>()
            * set.top.as_ref().map_or(1.0, |top| top.strip.symbols.len() as f64)
    };
    let mysteries = stage.modifiers.iter().map(|modifier| match modifier {
        Modifier::Reveal { becomes, .. } => becomes.possible().count() as f64,
        Modifier::Expand(_) | Modifier::Stick(_) => 1.0,
    });
    stage.reels.possible().map(of_set).sum::<f64>() * mysteries.product::<f64>()
}

/// The weighted chains for each tally and pay after the cascade. The map is sorted, so that sums are taken in one order
/// however the work was split.
type ChainsByTally = BTreeMap<(SpinCounts, u64), Vec<(Chain, f64)>>;

fn classes(outcomes: ChainsByTally, odds: Odds, total: TotalWeight, unit: Ratio) -> Attempt<Vec<Class>> {
    let class = |((tally, once), chains): ((SpinCounts, u64), _)| {
        Some(Class::of_chains(odds, total, tally, unit.mul(Ratio::whole(once as i64))?, unit, chains))
    };
    Ok(outcomes.into_iter().map(class).collect::<Option<_>>().ok_or_else(too_fine)?)
}

/// Without a cascade, the one pay goes where the chain would be.
fn chain_and_rest(cascades: bool, chain: Chain, once: u64) -> (Chain, u64) {
    if cascades { (chain, once) } else { (Chain::from_elem(once, 1), 0) }
}

/// Derives the law of any kind of spin, by running the plain player on every sequence of random draws.
fn walk(slot: &Slot, terms: &LawKey, kept: &Kept, allowance: &mut f64, control: &Control) -> Attempt<SpinLaw> {
    let LawKey { id, ref spec, .. } = *terms;
    let slot = with_values_of(slot, &spec.tied);
    let (round, mut visit) = (Round::default(), terms.setting.visit(&slot, id));
    let stage = slot.stages[id].as_spin().expect("only spin stages spin");
    let (spinner, mut board) = (Spinner::new(&slot, id, stage), Board::blank(&slot.grid.sure_rows));
    let (mut walk, mut spin) = (Walk::default(), Spin::default());
    let mut found: Groups<(SpinCounts, Ratio, Vec<Ratio>), f64> = Groups::default();
    let mut unit = Ratio::ZERO;
    loop {
        let mut kept = kept.clone();
        spinner.spin(
            SpinSetting { round: &round, visit: &mut visit, board: &mut board, kept: &mut kept, kept_if: None },
            &mut spin,
            &mut walk,
            &mut (),
        )?;
        kept.0.iter_mut().for_each(|cell| cell.value.label = None);
        kept.0.sort_unstable();
        let cells: SmallVec<[_; 64]> = board
            .cells()
            .map(|(reel, row)| (reel, row, (board.symbols[reel][row], board.values[reel][row].amount)))
            .collect();
        let of_wins =
            spec.measures.iter().map(|of| visit.latest.hits.get(of.rule()).copied().unwrap_or(0).into()).collect();
        let tally = SpinCounts { drops: spin.drops, of_wins, ..spec.measure(cells.iter().copied(), &[], &kept.0)? };
        for (pay, times) in spin.chain.iter_mut().zip(&spin.board_multipliers) {
            *pay = pay.mul(*times).ok_or_else(too_fine)?;
        }
        unit = spin.chain.iter().chain([&spin.once]).try_fold(unit, |unit, &pay| unit.gcd(pay)).ok_or_else(too_fine)?;
        *found.entry((tally, spin.once, spin.chain.clone())).or_default() += walk.probability();
        *allowance -= PLAIN_COST * f64::from(1 + spin.drops);
        if *allowance < 0.0 || walk.has_overrun() || found.len() > MOST_OUTCOMES / 2 {
            return Err(OutOfReach("its wins can go too many ways to play them all".into()).into());
        } else if control.is_cancelled() {
            return Err(interrupted().into());
        } else if !walk.advance() {
            break;
        }
    }
    let units = |ticks: &Ratio| ticks.div(unit).map_or(0, |units| units.numerator() as u64);
    let mut outcomes = ChainsByTally::new();
    for ((tally, once, chain), weight) in found {
        let (chain, once) = chain_and_rest(stage.cascade.is_some(), chain.iter().map(units).collect(), units(&once));
        outcomes.entry((tally, once)).or_default().push((chain, weight));
    }
    let unit = slot.to_bets(unit).ok_or_else(too_fine)?;
    let classes = classes(outcomes, Odds::ONE, TotalWeight::PROBABILITY, unit)?;
    Ok(SpinLaw { classes, is_walked: true, ..SpinLaw::default() })
}

/// Spins that the stops alone fix: one reel set at one set of heights, with its mysteries revealed.
struct Cycle {
    odds: Odds,
    kernel: Kernel,
    strips: Vec<Strip>,
    heights: Vec<u8>,
    /// If the kernel's pays are rounded, this is the least that one of those has become, in ticks.
    unsure_from: Option<u64>,
    cascades: bool,
}

impl Cycle {
    /// Splits a stage into cycles. Returns `None` if they are too many, or if some spin isn't fixed by its stops.
    fn all(slot: &Slot, stage: &SpinStage) -> Option<Vec<Cycle>> {
        let mysteries =
            stage.modifiers.iter().take_while(|modifier| matches!(modifier, Modifier::Reveal { .. })).count();
        let mut grids = vec![(Odds::ONE, Vec::new())];
        for heights in &slot.grid.heights {
            let extend = |(odds, grid): (Odds, Vec<u8>)| {
                odds_of(heights).map(move |(&rows, of_rows)| (odds * of_rows, [&grid[..], &[rows]].concat()))
            };
            grids = grids.into_iter().flat_map(extend).take(1001).collect();
        }
        let draws =
            draws_of_spin(stage, &mut Budget::new(1.0, "")).ok().filter(|draws| draws.len() * grids.len() <= 1000)?;
        let cycle = |((of_draw, set, revealed), (of_grid, rows)): (&(_, usize, Vec<u8>), &(_, Vec<u8>))| {
            let mut fixed = slot.clone();
            (fixed.grid.heights, fixed.grid.sure_rows) =
                (rows.iter().copied().map(Table::certain).collect(), rows.clone());
            let mut strips = Vec::new();
            for reel in &mut fixed.reel_sets[*set].reels {
                let Reel::Strip(strip) = reel else { return None };
                for (modifier, &becomes) in stage.modifiers[..mysteries].iter().zip(revealed) {
                    let hides = |shown: u8| matches!(*modifier, Modifier::Reveal { symbol, .. } if symbol == shown);
                    strip.symbols.iter_mut().filter(|shown| hides(**shown)).for_each(|shown| *shown = becomes);
                }
                strips.push(strip.clone());
            }
            let stage = SpinStage {
                reels: Table::certain(*set),
                modifiers: stage.modifiers[mysteries..].into(),
                ..stage.clone()
            };
            let unsure_from = round_fine_pays(&mut fixed, &stage).and_then(|least| slot.to_ticks(least));
            let kernel = Kernel::best(&fixed, &stage).filter(|kernel| kernel.stops_fix_spin)?;
            Some(Cycle {
                odds: *of_draw * *of_grid,
                kernel,
                strips,
                heights: rows.clone(),
                unsure_from: unsure_from.map(|ticks| ticks.floor() as u64),
                cascades: stage.cascade.is_some(),
            })
        };
        draws.iter().flat_map(|draw| grids.iter().map(move |grid| (draw, grid))).map(cycle).collect()
    }

    /// Adds this cycle's classes to `law`. `progress` takes a number of spins, and says whether to go on.
    fn add_to(
        &self,
        law: &mut SpinLaw,
        slot: &Slot,
        terms: &LawKey,
        progress: &(dyn Fn(u64) -> bool + Sync),
    ) -> Attempt<()> {
        let LawKey { id, ref spec, ref setting, .. } = *terms;
        let pay = Some(BoardPay { slot, id, setting, heights: &self.heights, unsure_from: self.unsure_from });
        let pay = pay.filter(BoardPay::is_needed);
        // Pays are in the kernel's grains, unless boards are paid apart from it. They are then in ticks.
        let (unit, in_grain) = if pay.is_some() { (1, self.kernel.grain as u64) } else { (self.kernel.grain, 1) };
        let total = TotalWeight::of_whole(self.strips.iter().map(|strip| strip.weights.total() as f64).product());
        let firsts: Vec<u32> = (0..self.strips[0].symbols.len() as u32).collect();
        let mut merged: Groups<PackedSpin, f64> = Groups::default();
        let scan = Scan::new(&self.kernel, &self.strips, &self.heights, spec, pay);
        // Only a few stops of the first reel are scanned at a time, which bounds the memory.
        for firsts in firsts.chunks(8) {
            for part in firsts.par_iter().map(|&first| scan.part(first, progress)).collect::<Vec<_>>() {
                let part = part?;
                if part.has_mistake {
                    return Err(NEEDS_CELLS);
                }
                part.outcomes.into_iter().for_each(|(outcome, weight)| *merged.entry(outcome).or_default() += weight);
                law.endless = if part.cut_short.len() <= MOST_FOLLOWED { law.endless } else { None };
                for (stops, weight) in part.cut_short {
                    let loops = self.kernel.loops(&stops);
                    law.endless = law
                        .endless
                        .zip(loops)
                        .map(|(sum, loops)| sum + f64::from(loops) * self.odds.value * weight / total.weight);
                    law.endless_stops.extend(
                        (loops == Some(true)).then(|| stops[..self.strips.len()].iter().map(|stop| stop + 1).collect()),
                    );
                    if law.endless.is_none() && (loops.is_none() || law.endless_stops.len() >= ENDLESS_SHOWN) {
                        break;
                    }
                }
            }
            if merged.len() > MOST_OUTCOMES {
                return Err(too_varied().into());
            }
        }
        let (mut outcomes, blank) = (ChainsByTally::new(), spec.measure(std::iter::empty(), &[], &[])?);
        for (outcome, weight) in merged {
            let (counts, rest) = outcome.split_at(spec.probes.len());
            let (hits, rest) = rest.split_at(spec.measures.len());
            let tally = SpinCounts {
                of_wins: hits.iter().map(|&hits| Ratio::whole(hits as i64)).collect(),
                counts: counts.iter().map(|&count| count as u16).collect(),
                drops: rest[0] as u32,
                ..blank.clone()
            };
            let (chain, once) = chain_and_rest(self.cascades, rest[2..].into(), rest[1] * in_grain);
            outcomes.entry((tally, once)).or_default().push((chain, weight));
        }
        law.classes.extend(classes(
            outcomes,
            self.odds,
            total,
            slot.to_bets(Ratio::whole(unit)).ok_or_else(too_fine)?,
        )?);
        Ok(())
    }
}
