//! Progressive jackpots: those outside the cap, and what the contributions add in the long run.

use super::{Exact, Wanted};
use parsheet_model::{Fault, Jackpot, Mode, Slot};
use parsheet_play::simulate::Control;
use parsheet_stats::{Extent, Figure, LabelFigures, ModeFigures};

/// Returns the jackpots whose stages a mode can come to.
pub(super) fn of_mode<'a>(slot: &'a Slot, mode: &Mode) -> Vec<&'a Jackpot> {
    let stages = slot.stages_of(mode);
    slot.jackpots.iter().filter(|jackpot| stages.contains(&jackpot.stage)).collect()
}

impl Exact<'_> {
    /// Solves modes whose rounds are independent, with every pot at its seed.
    pub(super) fn solve_rounds(
        &mut self,
        slot: &Slot,
        modes: &[Mode],
        wanted: Wanted,
        control: &Control,
    ) -> Result<Vec<ModeFigures>, Fault> {
        if slot.max_win.is_none() || slot.jackpots.iter().all(|jackpot| !jackpot.outside_cap) {
            return self.solve(slot, modes, wanted, control);
        }
        // The cap sees the game without those jackpots, and how often they are won follows from that.
        let mut inside = slot.clone();
        slot.jackpots
            .iter()
            .filter(|jackpot| jackpot.outside_cap)
            .for_each(|jackpot| inside.stages[jackpot.stage].start.clear());
        let capped = self.solve(&inside, modes, Wanted::Moments, control)?;
        let open = self
            .solve(&Slot { max_win: None, ..slot.clone() }, modes, wanted, control)
            .unwrap_or_else(|_| vec![ModeFigures::default(); modes.len()]);
        let games = modes.iter().zip(capped).zip(open);
        Ok(games.map(|((mode, capped), open)| outside_cap(slot, mode, capped, open)).collect())
    }
}

/// Merges the figures of two games: `capped` leaves out the jackpots outside the cap, and `open` leaves out the cap.
fn outside_cap(slot: &Slot, mode: &Mode, mut capped: ModeFigures, open: ModeFigures) -> ModeFigures {
    if capped.cap_probability == Some(Figure::exact(0.0)) && open.cost.is_some() {
        return ModeFigures {
            cap_probability: capped.cap_probability,
            rtp_removed_by_cap: capped.rtp_removed_by_cap,
            ..open
        };
    }
    for jackpot in of_mode(slot, mode).into_iter().filter(|jackpot| jackpot.outside_cap) {
        let name = &slot.stages[jackpot.stage].name;
        let hits = capped.stages[name].visits.clone();
        let rtp = hits.as_ref().map(|hits| hits.scaled(jackpot.seed.to_f64() / mode.cost.to_f64()));
        capped.rtp = capped.rtp.as_ref().zip(rtp.as_ref()).map(|(rest, rtp)| rest.plus(rtp));
        capped.stages[name].rtp = rtp.clone();
        capped.labels.insert(name.clone(), LabelFigures { rtp, hits });
    }
    for (name, stage) in &mut capped.stages {
        let of_open = open.stages.get(name).cloned().unwrap_or_default();
        (stage.mean_win, stage.bands, stage.percentiles) = (of_open.mean_win, of_open.bands, of_open.percentiles);
    }
    let removed = open.rtp.as_ref().zip(capped.rtp.as_ref()).map(|(whole, kept)| {
        Figure::within((whole.value - kept.value).max(0.0), kept.bound() + super::bands::ROUNDING * whole.value)
    });
    if let Some(extents) = &mut capped.extents {
        extents.win = open.extents.map_or(Extent::UNKNOWN, |open| open.win);
    }
    capped.notes.push(OUTSIDE_CAP.into());
    ModeFigures {
        rtp_uncapped: open.rtp,
        rtp_removed_by_cap: removed,
        hit_rate: open.hit_rate,
        ..without_spread(capped)
    }
}

const OUTSIDE_CAP: &str = "A jackpot outside the cap leaves the spread of the wins out of exact reach.";

fn without_spread(figures: ModeFigures) -> ModeFigures {
    let (std_dev, skewness, max_win, max_win_probability, bands, distribution) = Default::default();
    ModeFigures { std_dev, skewness, max_win, max_win_probability, bands, distribution, ..figures }
}

/// Adds each growing pot's contribution to figures that have every pot at its seed. All that goes into a pot comes out
/// again, if it can be won at all.
pub(super) fn add_contributions(slot: &Slot, mode: &Mode, mut figures: ModeFigures) -> ModeFigures {
    for jackpot in of_mode(slot, mode).into_iter().filter(|jackpot| jackpot.grows()) {
        let name = &slot.stages[jackpot.stage].name;
        let visits = figures.stages[name].visits.clone();
        let is_won_without_cap = figures.stages[name].mean_win.is_some();
        if is_won_without_cap || visits != Some(Figure::exact(0.0)) {
            for id in slot.stages_of(mode).into_iter().filter(|&id| slot.stages_from([id]).contains(&jackpot.stage)) {
                let stage = &mut figures.stages[&slot.stages[id].name];
                (stage.mean_win, stage.bands, stage.percentiles) = Default::default();
            }
        }
        if visits == Some(Figure::exact(0.0)) {
            // A pot that only the cap keeps from being won grows for ever, so its worth without the cap has no limit.
            if is_won_without_cap {
                (figures.rtp_uncapped, figures.rtp_removed_by_cap) = (None, None);
            }
            continue;
        }
        figures = without_spread(figures);
        figures.max_win = visits.is_some().then(|| Figure::exact(f64::INFINITY));
        let share = visits.as_ref().map(|_| Figure::exact(jackpot.contribution.to_f64()));
        for rtp in
            [&mut figures.rtp, &mut figures.rtp_uncapped, &mut figures.stages[name].rtp, &mut figures.labels[name].rtp]
        {
            *rtp = rtp.as_ref().zip(share.as_ref()).map(|(at_seed, share)| at_seed.plus(share));
        }
        // A stage's mean win is taken without the cap, which is the mean pot only if the cap ends no round.
        let is_uncapped = slot.max_win.is_none() || figures.cap_probability == Some(Figure::exact(0.0));
        let stage = &mut figures.stages[name];
        let exactly =
            |figure: &Option<Figure>| figure.as_ref().filter(|figure| figure.error() == 0.0).map(|figure| figure.value);
        let both = if is_uncapped { exactly(&stage.rtp).zip(exactly(&visits)) } else { None };
        stage.mean_win = both.map(|(rtp, visits)| Figure::exact(rtp * mode.cost.to_f64() / visits));
        figures.notes.retain(|note| note != OUTSIDE_CAP);
        figures.notes.push("A pot that grows leaves the spread of the wins out of exact reach.".into());
    }
    figures.notes.dedup();
    figures
}
