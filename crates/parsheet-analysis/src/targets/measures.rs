//! Looks up the figure of one mode that a target names.

use super::awards::award_odds;
use super::measured::Measured;
use super::wins::{band, median_win};
use crate::Engines;
use parsheet_model::{Measure, Part, Ratio, SessionPart, SessionWish, VisitPart};
use parsheet_stats::{Figure, ModeFigures};
use std::borrow::Cow;

pub(super) struct ModeMeasurer<'m> {
    pub engines: &'m Engines<'m>,
    pub mode: usize,
    pub figures: &'m ModeFigures,
    pub errors: f64,
    pub is_smoothed: bool,
}

impl ModeMeasurer<'_> {
    fn named(&self, name: impl Into<String>, figure: Option<Figure>) -> Measured {
        Measured::of(name, figure, self.errors)
    }

    /// Returns one figure of something that has this RTP and these odds.
    fn part(&self, of: &str, part: Part, [rtp, odds]: [Option<Figure>; 2]) -> Measured {
        match part {
            Part::Rtp => self.named(format!("RTP of {of}"), rtp),
            Part::Odds => self.named(format!("Odds of {of}"), odds),
            Part::Share => {
                let whole = self.figures.rtp.as_ref().filter(|whole| whole.value > 0.0);
                self.named(format!("Share of the RTP from {of}"), rtp.zip(whole).map(|(part, whole)| part.over(whole)))
            }
        }
    }

    pub fn measure(&self, measure: &Measure) -> Measured {
        let (engines, figures) = (self.engines, self.figures);
        // A stage or a label that the mode can't reach has an RTP and odds of 0.
        let never = [0.0; 2].map(|zero| Some(Figure::exact(zero)));
        match measure {
            Measure::Rtp => self.named("RTP", figures.rtp.clone()),
            Measure::ResetRtp => self.named(
                "RTP from a reset",
                if engines.carries_state(self.mode) { &figures.state.reset_rtp } else { &figures.rtp }.clone(),
            ),
            Measure::HitRate => self.named("Hit rate", figures.hit_rate.clone()),
            Measure::StdDev => self.named("Standard deviation", figures.std_dev.clone()),
            Measure::MedianWin => self.named("Median win", median_win(figures, self.is_smoothed)),
            Measure::MaxWin | Measure::MaxWinProbability => self.largest_win(*measure == Measure::MaxWin),
            Measure::TopAward | Measure::RarestAward => {
                award_odds(self.engines, self.mode, self.figures, self.errors, *measure == Measure::TopAward)
            }
            Measure::Stage(name, part) => {
                let own = figures.stages.get(name).map(|stage| [stage.rtp.clone(), stage.trigger_probability.clone()]);
                self.part(&format!("stage {name}"), *part, own.unwrap_or(never))
            }
            Measure::Label(name, part) => self.part(
                name,
                *part,
                figures.labels.get(name).map_or(never, |label| [label.rtp.clone(), label.hits.clone()]),
            ),
            Measure::Symbol(name, part) => {
                self.part(&format!("symbol {name}"), *part, self.of_wins(|_, symbol| symbol == name))
            }
            Measure::WinRule(name, part) => {
                self.part(&format!("win rule {name}"), *part, self.of_wins(|rule, _| rule == name))
            }
            &Measure::Band(from, to, part) => {
                let name = match to {
                    None => format!("wins of {from} or more"),
                    Some(to) if from.is_zero() => format!("wins under {to}"),
                    Some(to) => format!("wins of {from} to {to}"),
                };
                self.part(&name, part, band(&self.within_cap(), from.to_f64(), to.map_or(f64::INFINITY, Ratio::to_f64)))
            }
            Measure::Visit(name, part) => self.of_visit(name, *part),
            &Measure::Session(wish, part) => self.of_session(wish, part),
            Measure::Cost => self.named("Cost", Some(Figure::exact(engines.cost(self.mode).to_f64()))),
            Measure::BestRtp => {
                let best = if figures.choices.strategy.is_some() { &figures.choices.best_rtp } else { &figures.rtp };
                self.named("RTP under the best play", best.clone())
            }
            &Measure::Risk(risk) => {
                let of_ticks =
                    engines.model.slot_of(self.mode).is_some_and(|slot| slot.amounts_are_whole && 10 % slot.ticks == 0);
                let is_rounded = engines.model.round_win().is_some_and(|rounding| rounding.places() <= 1);
                let (name, figure) = super::risk::measure(risk, &self.within_cap(), of_ticks || is_rounded);
                self.named(name, figure)
            }
            Measure::ModeSpread | Measure::BoughtModes | Measure::LeastCost | Measure::RtpFalls => {
                unreachable!("these are of the game as a whole")
            }
        }
    }

    /// Returns the figures with the cap as their largest win, if a simulation has only seen a smaller one.
    fn within_cap(&self) -> Cow<'_, ModeFigures> {
        let measured = self.largest_win(true);
        match measured.figure.filter(|most| most.is_simulated() && measured.span.1.is_finite()) {
            Some(_) => {
                Cow::Owned(ModeFigures { max_win: Some(Figure::exact(measured.span.1)), ..self.figures.clone() })
            }
            None => Cow::Borrowed(self.figures),
        }
    }

    /// Returns the largest win itself if `is_size`, and else its odds.
    fn largest_win(&self, is_size: bool) -> Measured {
        let (model, most) = (self.engines.model, self.figures.max_win.as_ref());
        let cap = model
            .slot_of(self.mode)
            .map_or(model.max_win(), |slot| slot.max_win.filter(|_| slot.jackpots.iter().all(|pot| !pot.outside_cap)));
        let is_only_seen =
            most.is_some_and(|most| most.is_simulated() && cap.is_none_or(|cap| most.value < cap.to_f64()));
        if is_size {
            let measured = self.named("Largest win", most.cloned());
            let top = if is_only_seen { cap.map_or(f64::INFINITY, Ratio::to_f64) } else { measured.span.1 };
            Measured { span: (measured.span.0, top), ..measured }
        } else if most.is_some_and(|most| most.value.is_infinite()) {
            // No round pays a win that has no limit.
            self.named("Odds of the largest win, which is unbounded", Some(Figure::exact(0.0)))
        } else {
            self.named("Odds of the largest win", self.figures.max_win_probability.clone().filter(|_| !is_only_seen))
        }
    }

    /// Adds up the RTP and the hits per round of the combinations that are chosen by their win rule and their symbol.
    fn of_wins(&self, is_chosen: impl Fn(&str, &str) -> bool) -> [Option<Figure>; 2] {
        let Some(slot) = self.engines.model.slot_of(self.mode) else { return [None, None] };
        let mut sums = [0.0; 2].map(|zero| Some(Figure::exact(zero)));
        for stage in slot.stages_of(&slot.modes[self.mode]).into_iter().map(|id| &slot.stages[id]) {
            let own = self.figures.stages.get(&stage.name);
            let spins = own.and_then(|own| Some(own.visits.as_ref()?.times(own.mean_spins.as_ref()?)));
            let is_played = own
                .is_none_or(|own| own.visits.as_ref().is_none_or(|visits| visits.value > 0.0 || visits.is_simulated()));
            for &rule in stage.as_spin().iter().flat_map(|spin| &spin.wins).filter(|_| is_played) {
                let (name, combinations) = (&slot.win_rules[rule].name, slot.combinations(rule).enumerate());
                for (at, _) in
                    combinations.filter(|(_, (combination, _))| is_chosen(name, &slot.combination_name(*combination)))
                {
                    let row = own.and_then(|own| own.wins.get(name)?.combinations.get(at));
                    let more = [
                        row.map(|row| row.rtp.clone()),
                        row.zip(spins.as_ref()).map(|(row, spins)| row.hits.times(spins)),
                    ];
                    sums.iter_mut()
                        .zip(more)
                        .for_each(|(sum, more)| *sum = sum.as_ref().zip(more).map(|(sum, more)| sum.plus(&more)));
                }
            }
        }
        sums
    }

    fn of_visit(&self, name: &str, part: VisitPart) -> Measured {
        let stage = self.figures.stages.get(name);
        match part {
            VisitPart::MeanWin => {
                self.named(format!("Mean win of stage {name}"), stage.and_then(|stage| stage.mean_win.clone()))
            }
            VisitPart::MeanSpins => {
                self.named(format!("Mean spins of stage {name}"), stage.and_then(|stage| stage.mean_spins.clone()))
            }
            VisitPart::Percentile(percent) => {
                let row = stage.and_then(|stage| {
                    stage.percentiles.iter().find(|row| (100.0 * row.level).round() == f64::from(percent))
                });
                let which = if percent == 50 { "Median win".into() } else { format!("Win at {percent}%") };
                self.named(format!("{which} of stage {name}"), row.map(|row| row.win.clone()))
            }
        }
    }

    fn of_session(&self, SessionWish { bankroll, rounds }: SessionWish, part: SessionPart) -> Measured {
        let session = self
            .figures
            .sessions
            .iter()
            .find(|(terms, _)| *terms == (bankroll.to_f64(), rounds))
            .map(|(_, session)| session);
        let (name, figure) = match part {
            SessionPart::MedianRounds => {
                (format!("Median rounds from {bankroll} bets"), session.map(|of| &of.median_rounds))
            }
            SessionPart::Ruin => {
                (format!("Ruin within {rounds} rounds from {bankroll} bets"), session.map(|of| &of.ruin_probability))
            }
            SessionPart::Profit => (format!("Ahead after {rounds} rounds"), session.map(|of| &of.profit_probability)),
        };
        self.named(name, figure.cloned().flatten())
    }
}
