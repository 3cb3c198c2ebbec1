//! Holding a game's figures against its targets, and against the limits of profiles.

use crate::Engine;
use parsheet_model::{Measure, Modes, Part, Profile, Range, Ratio, Target};
use parsheet_stats::{Figure, ModeFigures};
use serde::Serialize;

/// A simulated figure counts as known to within so many standard errors.
const STANDARD_ERRORS: f64 = 3.0;

#[derive(Clone, Debug, Serialize)]
pub struct Limits {
    /// `targets` for the model's own, and else the profile's.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certainty: Option<String>,
    pub tests: Vec<LimitTest>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LimitTest {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// In words.
    pub figure: String,
    #[serde(skip)]
    pub measure: Measure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub below: Option<f64>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Met,
    Missed,
    /// The figure is missing, or its error reaches across the limit.
    Undecided,
}

impl Limits {
    pub fn all_met(all: &[Limits]) -> bool {
        all.iter().flat_map(|limits| &limits.tests).all(|test| test.outcome == Outcome::Met)
    }
}

/// A figure in words, with the least and the most that it may truly be.
struct Reading {
    name: String,
    figure: Option<Figure>,
    span: (f64, f64),
}

fn span_of(figure: &Figure) -> (f64, f64) {
    let error = figure.error() * if figure.is_simulated() { STANDARD_ERRORS } else { 1.0 };
    ((figure.value - error).max(0.0), figure.value + error)
}

impl Reading {
    fn of(name: impl Into<String>, figure: Option<Figure>) -> Reading {
        Reading { name: name.into(), span: figure.as_ref().map_or((0.0, f64::INFINITY), span_of), figure }
    }

    /// A figure that is at a limit, to within the precision of an exact one, is taken to be on it.
    fn outcome(&self, range: Range) -> Outcome {
        let under = |limit: Ratio| limit.to_f64() - 1e-12 * limit.to_f64().abs();
        let over = |limit: Ratio| limit.to_f64() + 1e-12 * limit.to_f64().abs();
        let is_high_enough = |value: f64| range.at_least.is_none_or(|least| value >= under(least));
        let is_low_enough = |value: f64| {
            range.at_most.is_none_or(|most| value <= over(most)) && range.below.is_none_or(|below| value < under(below))
        };
        match self.span {
            (least, most) if is_high_enough(least) && is_low_enough(most) => Outcome::Met,
            (least, most) if is_high_enough(most) && is_low_enough(least) => Outcome::Undecided,
            _ => Outcome::Missed,
        }
    }
}

/// A pay that the game shows.
struct Award {
    name: String,
    bets: f64,
    /// Per round.
    hits: Option<Figure>,
}

impl Engine<'_> {
    pub(crate) fn has_limits(&self) -> bool {
        !self.model.targets.is_empty() || !self.settings.profiles.is_empty()
    }

    /// Those that are about other modes than these are left out.
    pub(crate) fn limits(&self, modes: &[usize], all: &[ModeFigures]) -> Vec<Limits> {
        let tests = |targets: &[Target]| self.tests_of(targets, modes, all);
        let own = Limits { name: "targets".into(), source: None, certainty: None, tests: tests(&self.model.targets) };
        let of_profile = |Profile { name, source, certainty, limits }: &Profile| Limits {
            name: name.clone(),
            source: Some(source.clone()),
            certainty: Some(certainty.clone()),
            tests: tests(limits),
        };
        [own]
            .into_iter()
            .chain(self.settings.profiles.iter().map(of_profile))
            .filter(|limits| !limits.tests.is_empty())
            .collect()
    }

    pub(crate) fn tests_of(&self, targets: &[Target], modes: &[usize], all: &[ModeFigures]) -> Vec<LimitTest> {
        targets.iter().flat_map(|target| self.tests(target, modes, all)).collect()
    }

    /// Those whose figures these need.
    pub(crate) fn modes_of(&self, targets: &[Target]) -> Vec<usize> {
        let is_needed =
            |&mode: &usize| targets.iter().any(|target| target.modes == Modes::Together || self.is_meant(target, mode));
        (0..self.model.modes().len()).filter(is_needed).collect()
    }

    fn is_meant(&self, target: &Target, mode: usize) -> bool {
        match &target.modes {
            Modes::Every => true,
            Modes::Base => mode == self.base_mode(),
            Modes::Named(name) => self.name(mode) == name,
            Modes::Together => false,
        }
    }

    fn tests(&self, target: &Target, modes: &[usize], all: &[ModeFigures]) -> Vec<LimitTest> {
        let test = |mode: Option<usize>, reading: Reading| {
            let [at_least, at_most, below] =
                [target.range.at_least, target.range.at_most, target.range.below].map(|limit| limit.map(Ratio::to_f64));
            let (mode, outcome) = (mode.map(|mode| self.name(mode).into()), reading.outcome(target.range));
            LimitTest {
                mode,
                figure: reading.name,
                measure: target.measure.clone(),
                value: reading.figure,
                at_least,
                at_most,
                below,
                outcome,
            }
        };
        let together = match target.measure {
            Measure::ModeSpread => self.spread(modes, all),
            Measure::BoughtModes => {
                let bought: Vec<&str> = (0..self.model.modes().len())
                    .filter(|&mode| mode != self.base_mode() && self.is_bought(mode))
                    .map(|mode| self.name(mode))
                    .collect();
                let names = if bought.is_empty() { String::new() } else { format!(" ({})", bought.join(", ")) };
                Some(Reading::of(format!("Bought modes{names}"), Some(Figure::exact(bought.len() as f64))))
            }
            _ => None,
        };
        let by_mode = modes.iter().zip(all).filter(|(mode, _)| self.is_meant(target, **mode));
        let by_mode = by_mode.map(|(&mode, figures)| test(Some(mode), self.reading(&target.measure, mode, figures)));
        by_mode.chain(together.map(|reading| test(None, reading))).collect()
    }

    fn spread(&self, modes: &[usize], all: &[ModeFigures]) -> Option<Reading> {
        let base = modes
            .iter()
            .position(|&mode| mode == self.base_mode())
            .filter(|_| modes.len() == self.model.modes().len())?;
        let gap = |mode: usize| {
            let gap = all[mode].rtp.as_ref()?.minus(all[base].rtp.as_ref()?);
            Some(Figure { value: gap.value.abs(), ..gap })
        };
        let gaps: Option<Vec<Figure>> =
            (0..all.len()).map(|mode| if mode == base { Some(Figure::exact(0.0)) } else { gap(mode) }).collect();
        let widest = gaps.iter().flatten().max_by(|one, other| one.value.total_cmp(&other.value)).cloned();
        let mut reading = Reading::of("Widest gap to the base game's RTP", widest);
        reading.span = gaps
            .iter()
            .flatten()
            .map(span_of)
            .fold(reading.span, |(least, most), gap| (least.max(gap.0), most.max(gap.1)));
        Some(reading)
    }

    fn reading(&self, measure: &Measure, mode: usize, figures: &ModeFigures) -> Reading {
        let part = |of: String, part: Part, rtp: Option<&Figure>, odds: Option<&Figure>| match part {
            Part::Rtp => Reading::of(format!("RTP of {of}"), rtp.cloned()),
            Part::Odds => Reading::of(format!("Odds of {of}"), odds.cloned()),
            Part::Share => Reading::of(
                format!("Share of the RTP from {of}"),
                rtp.zip(figures.rtp.as_ref()).map(|(part, whole)| part.over(whole)),
            ),
        };
        // What a mode can't come to, it pays nothing by.
        let never = Figure::exact(0.0);
        let cap = self.model.slot_of(mode).map_or(self.model.max_win(), |slot| {
            slot.max_win.filter(|_| slot.jackpots.iter().all(|pot| !pot.outside_cap))
        });
        let is_only_seen = figures
            .max_win
            .as_ref()
            .is_some_and(|most| most.is_simulated() && cap.is_none_or(|cap| most.value < cap.to_f64()));
        match measure {
            Measure::Rtp => Reading::of("RTP", figures.rtp.clone()),
            Measure::ResetRtp => Reading::of(
                "RTP from a reset",
                if self.carries(mode) { &figures.state.reset_rtp } else { &figures.rtp }.clone(),
            ),
            Measure::HitRate => Reading::of("Hit rate", figures.hit_rate.clone()),
            Measure::StdDev => Reading::of("Standard deviation", figures.std_dev.clone()),
            Measure::MaxWin => {
                let reading = Reading::of("Largest win", figures.max_win.clone());
                Reading {
                    span: (
                        reading.span.0,
                        if is_only_seen { cap.map_or(f64::INFINITY, Ratio::to_f64) } else { reading.span.1 },
                    ),
                    ..reading
                }
            }
            // No round pays a win that has no limit.
            Measure::MaxWinProbability if figures.max_win.as_ref().is_some_and(|most| most.value.is_infinite()) => {
                Reading::of("Odds of the largest win, which is unbounded", Some(never))
            }
            Measure::MaxWinProbability => {
                Reading::of("Odds of the largest win", figures.max_win_probability.clone().filter(|_| !is_only_seen))
            }
            Measure::TopAward | Measure::RarestAward => {
                self.award_reading(*measure == Measure::TopAward, mode, figures)
            }
            Measure::Stage(name, which) => match figures.stages.get(name) {
                Some(stage) => {
                    part(format!("stage {name}"), *which, stage.rtp.as_ref(), stage.trigger_probability.as_ref())
                }
                None => part(format!("stage {name}"), *which, Some(&never), Some(&never)),
            },
            Measure::Label(name, which) => match figures.labels.get(name) {
                Some(label) => part(name.clone(), *which, label.rtp.as_ref(), label.hits.as_ref()),
                None => part(name.clone(), *which, Some(&never), Some(&never)),
            },
            Measure::ModeSpread | Measure::BoughtModes => unreachable!("these are of the game as a whole"),
        }
    }

    fn award_reading(&self, is_top: bool, mode: usize, figures: &ModeFigures) -> Reading {
        let (awards, which) = (self.awards(mode, figures), if is_top { "top" } else { "rarest" });
        let odds = |award: &Award| award.hits.as_ref().map_or(-1.0, |hits| hits.value);
        let rarer = |one: &&Award, other: &&Award| odds(one).total_cmp(&odds(other));
        let found = match is_top {
            true => awards.iter().min_by(|one, other| other.bets.total_cmp(&one.bets).then(rarer(one, other))),
            false => awards.iter().min_by(rarer),
        };
        let Some(award) = found else { return Reading::of(format!("Odds of the {which} award"), None) };
        let mut reading = Reading::of(format!("Odds of the {which} award, {}", award.name), award.hits.clone());
        let rivals =
            awards.iter().filter(|rival| !is_top || rival.bets.is_infinite()).filter_map(|rival| rival.hits.as_ref());
        reading.span.0 = rivals.fold(reading.span.0, |least, hits| least.min(span_of(hits).0));
        reading
    }

    fn awards(&self, mode: usize, figures: &ModeFigures) -> Vec<Award> {
        let Some(slot) = self.model.slot_of(mode) else {
            let wins = figures
                .distribution
                .iter()
                .flat_map(|wins| wins.atoms.iter().map(|&(steps, chance)| (wins.bets(steps), chance)));
            return wins
                .filter(|&(bets, _)| bets > 0.0)
                .map(|(bets, chance)| Award { name: format!("{bets}×"), bets, hits: Some(Figure::exact(chance)) })
                .collect();
        };
        let mut awards: Vec<Award> = Vec::new();
        for (stage, of_stage) in slot
            .stages_of(&slot.modes[mode])
            .into_iter()
            .map(|id| (&slot.stages[id], &figures.stages[&slot.stages[id].name]))
        {
            let spins =
                of_stage.visits.as_ref().zip(of_stage.mean_spins.as_ref()).map(|(visits, spins)| visits.times(spins));
            for rule in stage
                .as_spin()
                .iter()
                .flat_map(|spin| &spin.wins)
                .copied()
                .filter(|&rule| !slot.win_rules[rule].unit.is_zero())
            {
                let rows = of_stage.wins.get(&slot.win_rules[rule].name).map_or(&[][..], |wins| &wins.combinations);
                for (at, (combination, pay)) in slot.combinations(rule).enumerate() {
                    let hits = rows.get(at).zip(spins.as_ref()).map(|(row, spins)| row.hits.times(spins));
                    let hits = hits.or_else(|| of_stage.visits.clone().filter(|visits| *visits == Figure::exact(0.0)));
                    let name = format!("{} × {}", combination.count, slot.combination_name(combination));
                    let bets = pay.to_f64() * slot.win_rules[rule].unit.to_f64();
                    match awards.iter_mut().find(|award| award.name == name && award.bets == bets) {
                        Some(award) => {
                            award.hits = award.hits.as_ref().zip(hits.as_ref()).map(|(one, other)| one.plus(other))
                        }
                        None => awards.push(Award { name, bets, hits }),
                    }
                }
            }
        }
        awards.extend(figures.labels.iter().map(|(name, label)| {
            // One that was never paid may be the largest.
            let mean = label.rtp.as_ref().zip(label.hits.as_ref().filter(|hits| hits.value > 0.0));
            let bets = mean.map_or(f64::INFINITY, |(rtp, hits)| rtp.value * figures.cost.unwrap_or(1.0) / hits.value);
            Award { name: name.clone(), bets, hits: label.hits.clone() }
        }));
        awards
    }
}
