//! What is wanted of one mode of an instant game, and how far a table of pays is from that.

use parsheet_analysis::{Engines, modes_of_target};
use parsheet_model::{Instant, Measure, Part, Ratio, Rounding, Target};

/// The least and the most that a figure may be.
pub(super) type Limits = (f64, f64);

/// The targets of one mode that its pays are aimed at. Any others are only tested afterwards.
#[derive(Clone)]
pub(super) struct Aims {
    targets: Vec<(Measure, Limits)>,
    cap: f64,
    round_win: Option<Rounding>,
}

impl Aims {
    pub fn of_modes(engines: &Engines, game: &Instant, targets: &[Target]) -> Vec<Aims> {
        let cap = game.max_win.map_or(f64::INFINITY, Ratio::to_f64);
        let mut all = vec![Aims { targets: Vec::new(), cap, round_win: game.round_win }; game.modes.len()];
        for target in targets.iter().filter(|target| target.relation.is_none()) {
            let below = target.range.below.map(|below| below.to_f64() * (1.0 - 1e-9));
            let most = target.range.at_most.map(Ratio::to_f64).or(below).unwrap_or(f64::INFINITY);
            let limits = (target.range.at_least.map_or(0.0, Ratio::to_f64), most);
            for (mode, _) in modes_of_target(engines, target) {
                all[mode].targets.push((target.measure.clone(), limits));
            }
        }
        all
    }

    /// Returns the range that all the targets on this figure leave, if there are any.
    pub fn limits(&self, measure: &Measure) -> Option<Limits> {
        let own = self.targets.iter().filter(|(known, _)| known == measure).map(|(_, limits)| *limits);
        own.reduce(|one, other| (one.0.max(other.0), one.1.min(other.1)))
    }

    /// Returns the RTP to aim at: the middle of its range, or its one limit.
    pub fn rtp(&self) -> Option<f64> {
        self.limits(&Measure::Rtp).map(|(least, most)| match (least > 0.0, most.is_finite()) {
            (true, true) => least.midpoint(most),
            (true, false) => least,
            (false, _) => most,
        })
    }

    pub fn cap(&self) -> f64 {
        self.cap
    }

    /// Returns what a round is paid for this pay.
    pub fn paid(&self, pay: f64) -> f64 {
        let capped = pay.min(self.cap);
        self.round_win.map_or(capped, |rounding| {
            let (unit, half) =
                (rounding.unit().to_f64(), if matches!(rounding, Rounding::Down(_)) { 0.0 } else { 0.5 });
            (capped / unit + half + 1e-9).floor() * unit
        })
    }

    /// Returns how far these wins with their chances are from the targets. It is 0 if they meet all. Each miss counts as
    /// a share of its limit, and that of the RTP ten times over.
    pub fn miss(&self, wins: &[(f64, f64)]) -> f64 {
        let sum = |of: &dyn Fn(f64) -> f64| wins.iter().map(|&(win, chance)| of(win) * chance).sum::<f64>();
        let (rtp, top) =
            (sum(&|win| win), wins.iter().filter(|win| win.1 > 0.0).fold(0.0, |top: f64, win| top.max(win.0)));
        let of_target = |(measure, (least, most)): &(Measure, Limits)| {
            let value = match *measure {
                Measure::Rtp => rtp,
                Measure::HitRate => sum(&|win| f64::from(win > 0.0)),
                Measure::StdDev => (sum(&|win| win * win) - rtp * rtp).max(0.0).sqrt(),
                Measure::MaxWin => top,
                Measure::MaxWinProbability | Measure::TopAward => sum(&|win| f64::from(win == top)),
                Measure::Band(from, to, part) => {
                    let is_in = |win: f64| {
                        win > 0.0 && win >= from.to_f64() - 1e-9 && to.is_none_or(|to| win < to.to_f64() - 1e-9)
                    };
                    let paid = sum(&|win| if is_in(win) { win } else { 0.0 });
                    match part {
                        Part::Odds => sum(&|win| f64::from(is_in(win))),
                        Part::Rtp => paid,
                        Part::Share => paid / rtp,
                    }
                }
                _ => return 0.0,
            };
            let gap = (value.max(1e-300) / value.clamp(*least, most.max(*least)).max(1e-300)).ln().abs().min(10.0);
            if gap < 1e-13 { 0.0 } else { gap * if *measure == Measure::Rtp { 10.0 } else { 1.0 } }
        };
        self.targets.iter().map(of_target).sum()
    }
}
