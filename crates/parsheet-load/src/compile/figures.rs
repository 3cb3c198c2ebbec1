//! The figures that a target can name.

use super::reader::{Named, NodeReader, all};
use crate::read::Node;
use parsheet_model::{Game, Measure, Part, Ratio, Risk, SessionPart, SessionWish, Slot, Span, VisitPart};

pub(super) const OF_ROUND: [(&str, Measure); 17] = [
    ("rtp", Measure::Rtp),
    ("reset_rtp", Measure::ResetRtp),
    ("hit_rate", Measure::HitRate),
    ("std_dev", Measure::StdDev),
    ("median_win", Measure::MedianWin),
    ("max_win", Measure::MaxWin),
    ("max_win_probability", Measure::MaxWinProbability),
    ("top_award_probability", Measure::TopAward),
    ("rarest_award_probability", Measure::RarestAward),
    ("cost", Measure::Cost),
    ("best_rtp", Measure::BestRtp),
    ("tail_mean", Measure::Risk(Risk::TailMean)),
    ("tail_mean_in_bets", Measure::Risk(Risk::TailMeanInBets)),
    ("large_win_rtp", Measure::Risk(Risk::LargeWinRtp)),
    ("large_win_rtp_sum", Measure::Risk(Risk::LargeWinRtpSum)),
    ("large_win_sum_in_bets", Measure::Risk(Risk::LargeWinSumInBets)),
    ("off_tenths_probability", Measure::Risk(Risk::OffTenths)),
];
pub(super) const MOST_SESSION_ROUNDS: u32 = 100_000;
/// The levels at which every stage has the percentiles of a visit.
const LEVELS: [(&str, u32); 6] = [("10%", 10), ("25%", 25), ("50%", 50), ("75%", 75), ("90%", 90), ("99%", 99)];

/// A figure, with the keys that name it and the node of its range.
#[derive(Clone)]
pub(super) struct NamedFigure<'n> {
    pub keys: Vec<String>,
    pub span: Span,
    pub measure: Measure,
    pub range: &'n Node,
}

fn named<'n>(above: &[&Named], entry: &Named<'n>, measure: Measure) -> NamedFigure<'n> {
    let keys = above.iter().map(|outer| outer.name).chain([entry.name]).map(String::from).collect();
    NamedFigure { keys, span: entry.key.span, measure, range: entry.value }
}

/// Returns the keys of the parts of a figure, with `odds` as the key of how often it happens.
fn parts(odds: &str) -> [(&str, Part); 3] {
    [("rtp", Part::Rtp), ("rtp_share", Part::Share), (odds, Part::Odds)]
}

impl NodeReader {
    /// Reads the keys of one mode's targets. Without a `game`, they can't name any of its parts.
    pub(super) fn named_figures<'n>(&'n self, node: &'n Node, game: Option<&Game>) -> Option<Vec<NamedFigure<'n>>> {
        let slot = if let Some(Game::Slot(slot)) = game { Some(&**slot) } else { None };
        let of_slot = slot.into_iter().flat_map(|_| ["stages", "labels", "symbols", "wins"]);
        let keys: Vec<&str> = OF_ROUND.iter().map(|(key, _)| *key).chain(["bands", "session"]).chain(of_slot).collect();
        self.filled_map(node, "figures")?;
        let groups = self.fields(node, "a mode's targets", &keys)?.entries.into_iter().map(|section| {
            if let Some((_, measure)) = OF_ROUND.iter().find(|(key, _)| *key == section.name) {
                return Some(vec![named(&[], &section, measure.clone())]);
            } else if section.name == "session" {
                return self.of_session(&section);
            }
            let of_one = |one: &Named<'n>| match section.name {
                "stages" => self.of_stage(&section, one, slot?),
                _ => self.of_part(&section, one, slot),
            };
            Some(all(self.filled_map(section.value, section.name)?.iter().map(of_one))?.concat())
        });
        Some(all(groups)?.concat())
    }

    /// Reads the figures of one band, label, symbol or win rule.
    fn of_part<'n>(&self, section: &Named, one: &Named<'n>, slot: Option<&Slot>) -> Option<Vec<NamedFigure<'n>>> {
        let measure: Box<dyn Fn(Part) -> Measure> = match section.name {
            "bands" => self.band(one).map(|(from, to)| Box::new(move |part| Measure::Band(from, to, part)))?,
            "labels" => self
                .find(one.key, "label", &slot?.labels)
                .map(|_| Box::new(|part| Measure::Label(one.name.into(), part)))?,
            "symbols" => self
                .find(one.key, "symbol", &slot?.symbols)
                .map(|_| Box::new(|part| Measure::Symbol(one.name.into(), part)))?,
            _ => {
                let rules: Vec<&String> = slot?.win_rules.iter().map(|rule| &rule.name).collect();
                self.find(one.key, "win rule", &rules)
                    .map(|_| Box::new(|part| Measure::WinRule(one.name.into(), part)))?
            }
        };
        let parts = parts(if section.name == "bands" { "probability" } else { "hits" });
        let of_figure = |figure: &Named<'n>| {
            Some(named(&[section, one], figure, measure(self.choice(figure.key, "figure", &parts)?)))
        };
        all(self.filled_map(one.value, "figures")?.iter().map(of_figure))
    }

    /// Reads the name of a band as its ends, in bets.
    fn band(&self, band: &Named) -> Option<(Ratio, Option<Ratio>)> {
        let bets = |text: &str| Ratio::parse(text.trim()).filter(|bets| !bets.is_negative());
        let under = band.name.strip_prefix("under ").and_then(bets).map(|to| (Ratio::ZERO, Some(to)));
        let over = band.name.strip_suffix(" or more").and_then(bets).map(|from| (from, None));
        let between = band.name.split_once(" to ").and_then(|(from, to)| Some((bets(from)?, Some(bets(to)?))));
        let ends = under.or(over).or(between).filter(|(from, to)| to.is_none_or(|to| *from < to));
        ends.or_else(|| self.expected(band.key, "a band in bets, such as `under 1`, `5 to 20` or `1000 or more`"))
    }

    fn of_stage<'n>(&self, section: &Named, stage: &Named<'n>, slot: &Slot) -> Option<Vec<NamedFigure<'n>>> {
        self.find(stage.key, "stage", &slot.stages.iter().map(|stage| &stage.name).collect::<Vec<_>>())?;
        let of_visit = |part| Measure::Visit(stage.name.into(), part);
        let mut known: Vec<(&str, Measure)> =
            parts("trigger_probability").map(|(key, part)| (key, Measure::Stage(stage.name.into(), part))).into();
        let visits = [
            ("mean_win", VisitPart::MeanWin),
            ("mean_spins", VisitPart::MeanSpins),
            ("median_win", VisitPart::Percentile(50)),
        ];
        known.extend(visits.map(|(key, part)| (key, of_visit(part))));
        let keys: Vec<&str> = known.iter().map(|(key, _)| *key).chain(["percentiles"]).collect();
        let of_figure = |figure: &Named<'n>| match known.get(self.find(figure.key, "figure", &keys)?) {
            Some((_, measure)) => Some(vec![named(&[section, stage], figure, measure.clone())]),
            None => all(self.filled_map(figure.value, "levels, such as `90%`")?.iter().map(|level| {
                let percent = self.choice(level.key, "level", &LEVELS)?;
                Some(named(&[section, stage, figure], level, of_visit(VisitPart::Percentile(percent))))
            })),
        };
        Some(all(self.filled_map(stage.value, "figures")?.iter().map(of_figure))?.concat())
    }

    /// Reads a session and its figures. Its rounds are 0 where a median is asked for and they aren't given.
    fn of_session<'n>(&'n self, session: &Named<'n>) -> Option<Vec<NamedFigure<'n>>> {
        let parts = [
            ("median_rounds", SessionPart::MedianRounds),
            ("ruin_probability", SessionPart::Ruin),
            ("profit_probability", SessionPart::Profit),
        ];
        let keys = [&["bankroll", "rounds"][..], &parts.map(|(key, _)| key)].concat();
        let fields = self.fields(session.value, "a session", &keys)?;
        let bankroll = fields.need("bankroll").and_then(|bets| self.above_zero(bets, "the bankroll"));
        let rounds = fields.or("rounds", 0, |rounds| self.whole(rounds, "`rounds`", 1..=MOST_SESSION_ROUNDS));
        let wish = SessionWish { bankroll: bankroll?, rounds: rounds?.into() };
        let figures =
            all(parts.iter().filter_map(|&(key, part)| Some((fields.entry(key)?, part))).map(|(figure, part)| {
                self.require(
                    wish.rounds > 0 || part == SessionPart::MedianRounds,
                    figure.key.span,
                    "this needs the session's `rounds`",
                )?;
                Some(named(&[session], &figure, Measure::Session(wish, part)))
            }))?;
        self.require(!figures.is_empty(), session.key.span, "a session needs a figure, such as `median_rounds`")
            .and(Some(figures))
    }
}
