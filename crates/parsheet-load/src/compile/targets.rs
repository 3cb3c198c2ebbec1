//! A model's `targets`, and profiles of limits.

use super::figures::{MOST_SESSION_ROUNDS, NamedFigure, OF_ROUND};
use super::reader::{Named, NodeReader, all};
use crate::read::{Node, NodeKind};
use crate::{Mistakes, Sources, Spec};
use parsheet_model::{Game, LargestBet, Measure, Modes, Part, Profile, Range, Ratio, Relation, Relative, Span, Target};

pub fn compile_profile(spec: &Spec) -> Result<Profile, Mistakes> {
    let reader = NodeReader::outside_model();
    let profile = reader.profile(&spec.root);
    let diagnostics = reader.into_mistakes();
    match profile {
        Some(profile) if diagnostics.is_empty() => Ok(profile),
        _ => Err(Mistakes { diagnostics, sources: spec.sources.clone() }),
    }
}

/// Compiles a mode's target from the text of a flag, such as `stages.hold.trigger_probability=1 in 90`. The text may
/// end with `±tolerance`.
///
/// By default, the mode's RTP may be off by 0.005 points, and any other figure by 1% of itself.
pub fn compile_target(text: &str, mode: &str, game: &Game) -> Result<Target, Mistakes> {
    let (reader, mut sources) = (NodeReader::default(), Sources::default());
    let span = Span::new(sources.add("--target", text), 0..text.len());
    let node = |text: &str| Node::from_text(text.trim(), span);
    let target = || {
        let (figure, value) = text
            .split_once('=')
            .or_else(|| reader.error(span, "write it like `hit_rate=30%` or `hit_rate=30%+-0.5%`"))?;
        let (value, tolerance) = value
            .split_once('±')
            .or(value.split_once("+-"))
            .map_or((value, None), |(value, tolerance)| (value, Some(tolerance)));
        let keys = keys_of(figure);
        let near = reader.limit(&node(value), false)?;
        let usual = if keys == ["rtp"] { Ratio::new(1, 20_000) } else { near.div(Ratio::whole(100)) };
        let range = Node::of_entries(
            [("near", node(value)), ("within", node(tolerance.unwrap_or(&usual.unwrap_or_default().to_string())))],
            span,
        );
        reader.of_modes(&under_keys(&keys, range), &["modes", mode], &Modes::Named(mode.into()), Some(game))?.pop()
    };
    let target = target();
    target.ok_or_else(|| Mistakes { diagnostics: reader.into_mistakes(), sources })
}

/// Splits a figure such as `stages.free.rtp` into its keys. The name in the middle may have dots of its own.
fn keys_of(figure: &str) -> Vec<&str> {
    let Some((kind, rest)) = figure.trim().split_once('.') else { return vec![figure.trim()] };
    match (rest.rsplit_once(".percentiles."), rest.rsplit_once('.')) {
        (Some((name, level)), _) => vec![kind, name, "percentiles", level],
        (None, Some((name, part))) => vec![kind, name, part],
        (None, None) => vec![kind, rest],
    }
}

fn under_keys(keys: &[&str], node: Node) -> Node {
    let span = node.span;
    keys.iter().rev().fold(node, |inner, key| Node::of_entries([(*key, inner)], span))
}

pub(super) fn mode_names(game: &Game) -> Vec<&String> {
    match game {
        Game::Slot(slot) => slot.modes.iter().map(|mode| &mode.name).collect(),
        Game::Instant(game) => game.modes.iter().map(|(name, _)| name).collect(),
    }
}

impl NodeReader {
    fn profile(&self, root: &Node) -> Option<Profile> {
        let fields = self.fields(
            root,
            "a profile",
            &["format", "name", "source", "certainty", "limits", "risk_checks", "largest_bet"],
        )?;
        let format = fields.need("format").and_then(|format| self.find(format, "format", &["1"]));
        let [name, source, certainty] = ["name", "source", "certainty"]
            .map(|key| fields.need(key).and_then(|text| self.text(text, "a text")).map(String::from));
        let limits = fields.need("limits").and_then(|limits| self.targets(limits, None));
        let of_check = |check: &Named| Some((check.name.to_owned(), self.targets(check.value, None)?));
        let risk_checks = fields
            .or("risk_checks", Vec::new(), |checks| all(self.filled_map(checks, "checks")?.iter().map(of_check)))?;
        let largest_bet = fields.optional("largest_bet", |bet| self.largest_bet(bet, risk_checks.len()))?;
        format.and(Some(Profile {
            name: name?,
            source: source?,
            certainty: certainty?,
            limits: limits?,
            risk_checks,
            largest_bet,
        }))
    }

    fn largest_bet(&self, node: &Node, checks: usize) -> Option<LargestBet> {
        let fields = self.fields(node, "the largest bet", &["at_most", "exposure", "round_cost"])?;
        let by_failures = |key: &str| {
            let node = fields.need(key)?;
            let amounts = self.list_of(node, "amounts", |amount| self.above_zero(amount, "an amount"))?;
            let message = format!("this needs an amount for each number of failed checks, from 0 to {checks}");
            self.require(amounts.len() == checks + 1, node.span, message).and(Some(amounts))
        };
        let at_most = fields.need("at_most").and_then(|most| self.above_zero(most, "a bet"));
        let (exposure, round_cost) = (by_failures("exposure"), by_failures("round_cost"));
        Some(LargestBet { at_most: at_most?, exposure: exposure?, round_cost: round_cost? })
    }

    /// Reads a map of targets. A profile has no `game`, so its limits can't name a mode, a stage or a label.
    pub fn targets(&self, node: &Node, game: Option<&Game>) -> Option<Vec<Target>> {
        let keys = ["modes", "every_mode", "base_mode", "mode_spread", "bought_modes", "least_cost", "rtp_falls"];
        self.filled_map(node, "targets")?;
        let fields = self.fields(node, "the targets", &keys[usize::from(game.is_none())..])?;
        let together = |entry: &Named, measure: Measure| {
            let figure =
                NamedFigure { keys: vec![entry.name.into()], span: entry.key.span, measure, range: entry.value };
            Some(vec![self.target_of(figure, &Modes::Together, game)?])
        };
        let groups = fields.entries.iter().map(|entry| match entry.name {
            "every_mode" => self.of_modes(entry.value, &[entry.name], &Modes::Every, game),
            "base_mode" => self.of_modes(entry.value, &[entry.name], &Modes::Base, game),
            "mode_spread" => together(entry, Measure::ModeSpread),
            "bought_modes" => together(entry, Measure::BoughtModes),
            "least_cost" => together(entry, Measure::LeastCost),
            "rtp_falls" => together(entry, Measure::RtpFalls),
            _ => {
                let of_mode = |mode: &Named| {
                    if let Some(Game::Instant(instant)) = game
                        && let settings @ [_, ..] = &instant.settings_with(mode.name)[..]
                    {
                        return self.of_settings(mode, settings, game?);
                    }
                    let targets =
                        self.of_modes(mode.value, &["modes", mode.name], &Modes::Named(mode.name.into()), game);
                    self.find(mode.key, "mode", &mode_names(game?)).and(targets)
                };
                Some(all(self.filled_map(entry.value, "modes")?.iter().map(of_mode))?.concat())
            }
        });
        Some(all(groups)?.concat())
    }

    /// Reads the targets of all the settings that one name stands for. A list gives each of them a limit of its own.
    fn of_settings(&self, group: &Named, settings: &[usize], game: &Game) -> Option<Vec<Target>> {
        let of_setting = |(place, &mode): (usize, &usize)| {
            let own = self.item_of_each_list(group.value, place, settings.len())?;
            self.of_modes(&own, &["modes", group.name], &Modes::Named(mode_names(game)[mode].clone()), Some(game))
        };
        Some(all(settings.iter().enumerate().map(of_setting))?.concat())
    }

    /// Returns the node with each list replaced by its item at `place`. Every list must have `count` items.
    fn item_of_each_list(&self, node: &Node, place: usize, count: usize) -> Option<Node> {
        if let Some(items) = node.items() {
            let message = format!("these targets are for {count} settings, but this lists {} limits", items.len());
            return self.require(items.len() == count, node.span, message).map(|()| items[place].clone());
        }
        let mut own = node.clone();
        if let NodeKind::Map(entries) = &mut own.kind {
            for (_, value) in entries {
                *value = self.item_of_each_list(value, place, count)?;
            }
        }
        Some(own)
    }

    /// Reads a map from figures to ranges, as targets that apply to these `modes`. `keys` lead to that map.
    fn of_modes(&self, node: &Node, keys: &[&str], modes: &Modes, game: Option<&Game>) -> Option<Vec<Target>> {
        all(self.named_figures(node, game)?.into_iter().map(|mut figure| {
            figure.keys.splice(..0, keys.iter().map(|key| (*key).into()));
            self.target_of(figure, modes, game)
        }))
    }

    /// Reads a figure that is written with dots, as in `stages.free.rtp`.
    pub fn dotted_figure(&self, text: &str, span: Span, game: Option<&Game>) -> Option<Measure> {
        let node = under_keys(&keys_of(text), Node::from_text("", span));
        Some(self.named_figures(&node, game)?.pop()?.measure)
    }

    /// Reads what `times` or `above` names: a mode, a figure, or a mode and a figure with a dot between them.
    fn relation(&self, kind: Relative, node: &Node, own: &Measure, game: Option<&Game>) -> Option<Relation> {
        let (text, modes) = (self.text(node, "a mode or a figure")?, game.map(mode_names).unwrap_or_default());
        if modes.iter().any(|mode| *mode == text) {
            return Some(Relation { kind, mode: Some(text.into()), measure: own.clone() });
        }
        let of_mode = |mode: &&String| Some((Some((*mode).clone()), text.strip_prefix(&format!("{mode}."))?));
        let (mode, figure) = modes.iter().find_map(of_mode).unwrap_or((None, text));
        if !text.contains('.') {
            let figures = OF_ROUND.iter().map(|(key, _)| *key);
            self.find(
                node,
                "mode or figure",
                &modes.iter().map(|mode| mode.as_str()).chain(figures).collect::<Vec<_>>(),
            )?;
        }
        Some(Relation { kind, mode, measure: self.dotted_figure(figure, node.span, game)? })
    }

    fn target_of(&self, figure: NamedFigure, modes: &Modes, game: Option<&Game>) -> Option<Target> {
        let NamedFigure { keys, span, mut measure, range: node } = figure;
        if node.entries().is_none_or(<[_]>::is_empty) {
            return self.expected(node, "a range, such as `{at_least: 85%}` or `{near: 96%, within: 0.1%}`");
        }
        let known = ["at_least", "at_most", "below", "near", "within", "times", "above"];
        let fields = self.fields(node, "a range", &known[..if *modes == Modes::Together { 5 } else { 7 }])?;
        let relations = [("times", Relative::Times), ("above", Relative::Above)];
        let [times, above] =
            relations.map(|(key, kind)| fields.optional(key, |other| self.relation(kind, other, &measure, game)));
        let (times, above) = (times?, above?);
        self.require(times.is_none() || above.is_none(), node.span, "give `times` or `above`, and not both")?;
        let limit = |node: &Node| self.limit(node, above.is_some());
        let [at_least, at_most, below] = ["at_least", "at_most", "below"].map(|key| fields.optional(key, limit));
        let mut range = Range { at_least: at_least?, at_most: at_most?, below: below? };
        if fields.get("near").or(fields.get("within")).is_some() {
            ["at_least", "at_most", "below"].iter().for_each(|key| fields.refuse(key, "doesn't go with `near`"));
            let within = fields.need("within").and_then(|within| self.tolerance(within));
            let (near, (within, is_relative)) = fields.need("near").and_then(limit).zip(within)?;
            let within = if is_relative { within.mul(near.max(Ratio::ZERO.sub(near)?)) } else { Some(within) };
            (range.at_least, range.at_most) =
                (within.and_then(|within| near.sub(within)), within.and_then(|within| near.add(within)));
            self.require(range.at_least.and(range.at_most).is_some(), node.span, "these are too finely divided")?;
        }
        let largest = [range.at_least, range.at_most, range.below].into_iter().flatten().max();
        let largest =
            largest.or_else(|| self.error(node.span, "this range needs a limit, such as `near` with `within`"))?;
        let is_possible = range.at_least.is_none_or(|least| {
            range.at_most.is_none_or(|most| least <= most) && range.below.is_none_or(|below| least < below)
        });
        self.require(is_possible, node.span, "nothing lies in this range; note that 1 in 100 is more than 1 in 200")?;
        // A lower limit above this bound probably lacks its `%` or its `1 in`.
        let most = match measure {
            _ if times.is_some() => i64::MAX,
            Measure::HitRate
            | Measure::MaxWinProbability
            | Measure::Stage(_, Part::Odds)
            | Measure::Band(.., Part::Odds) => 1,
            _ if keys.last().is_some_and(|key| key == "rtp_share") => 1,
            Measure::Session(..) if measure.is_percent() => 1,
            _ if measure.is_percent() => 10,
            _ => i64::MAX,
        };
        self.require(
            range.at_least.is_none_or(|least| least <= Ratio::whole(most)),
            node.span,
            "this is far too high; write a share like `30%` or `0.3`, and odds like `1 in 150`",
        )?;
        let has_percent = |key: &str| Some(fields.get(key)?.text()?.contains('%'));
        let width = largest.sub(range.at_least.unwrap_or(largest)).unwrap_or_default().to_f64();
        let is_bare_tolerance = has_percent("near") == Some(true) && has_percent("within") == Some(false);
        let passes_zero = range.at_least.is_some_and(|least| least.is_negative() && width < 2.0 * largest.to_f64());
        let may_lack_unit = largest > Ratio::whole(most)
            || is_bare_tolerance && width >= 0.02
            || passes_zero && measure.is_odds() && above.is_none();
        // Without `rounds`, a session is followed until well past the median that is asked for.
        if let Measure::Session(wish, _) = &mut measure
            && wish.rounds == 0
        {
            wish.rounds = (largest.ceil().saturating_mul(3) / 2).clamp(10, MOST_SESSION_ROUNDS.into()) as u64;
        }
        Some(Target { span, keys, modes: modes.clone(), measure, relation: times.or(above), range, may_lack_unit })
    }

    /// Reads a tolerance, and says whether it is relative, as `2% of it` is.
    fn tolerance(&self, node: &Node) -> Option<(Ratio, bool)> {
        match node.text().and_then(|text| text.strip_suffix("of it")) {
            Some(share) => Some((self.at_least_zero(&Node::from_text(share.trim(), node.span), "a tolerance")?, true)),
            None => Some((self.limit(node, false)?, false)),
        }
    }

    /// Reads a number, or odds such as `1 in 250`.
    fn limit(&self, node: &Node, may_be_negative: bool) -> Option<Ratio> {
        match node.text().and_then(|text| text.strip_prefix("1 in")) {
            Some(rounds) => Ratio::ONE.div(self.above_zero(&Node::from_text(rounds.trim(), node.span), "the odds")?),
            None if may_be_negative => self.number(node),
            None => self.at_least_zero(node, "a limit"),
        }
    }
}
