//! A model's `targets`, and profiles of limits.

use super::reader::{Named, NodeReader, all};
use crate::read::Node;
use crate::{Mistakes, Sources, Spec};
use parsheet_model::{Game, Measure, Modes, Part, Profile, Range, Ratio, Span, Target};

const OF_MODE: [(&str, Measure); 8] = [
    ("rtp", Measure::Rtp),
    ("reset_rtp", Measure::ResetRtp),
    ("hit_rate", Measure::HitRate),
    ("std_dev", Measure::StdDev),
    ("max_win", Measure::MaxWin),
    ("max_win_probability", Measure::MaxWinProbability),
    ("top_award_probability", Measure::TopAward),
    ("rarest_award_probability", Measure::RarestAward),
];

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
        let keys: Vec<&str> =
            match figure.trim().split_once('.').and_then(|(kind, rest)| Some((kind, rest.rsplit_once('.')?))) {
                Some((kind, (name, part))) => vec![kind, name, part],
                None => vec![figure.trim()],
            };
        let near = reader.limit(&node(value))?;
        let usual = if keys == ["rtp"] { Ratio::new(1, 20_000) } else { near.div(Ratio::whole(100)) };
        let range = Node::of_entries(
            [
                ("near", node(&near.to_string())),
                ("within", node(tolerance.unwrap_or(&usual.unwrap_or_default().to_string()))),
            ],
            span,
        );
        let figures = keys.iter().rev().fold(range, |inner, key| Node::of_entries([(*key, inner)], span));
        reader.of_modes(&figures, &Modes::Named(mode.into()), Some(game))?.pop()
    };
    let target = target();
    target.ok_or_else(|| Mistakes { diagnostics: reader.into_mistakes(), sources })
}

impl NodeReader {
    fn profile(&self, root: &Node) -> Option<Profile> {
        let fields = self.fields(root, "a profile", &["format", "name", "source", "certainty", "limits"])?;
        let format = fields.need("format").and_then(|format| self.find(format, "format", &["1"]));
        let [name, source, certainty] = ["name", "source", "certainty"]
            .map(|key| fields.need(key).and_then(|text| self.text(text, "a text")).map(String::from));
        let limits = fields.need("limits").and_then(|limits| self.targets(limits, None));
        format.and(Some(Profile { name: name?, source: source?, certainty: certainty?, limits: limits? }))
    }

    /// Reads a map of targets. A profile has no `game`, so its limits can't name a mode, a stage or a label.
    pub fn targets(&self, node: &Node, game: Option<&Game>) -> Option<Vec<Target>> {
        let keys = ["modes", "every_mode", "base_mode", "mode_spread", "bought_modes"];
        self.filled_map(node, "targets")?;
        let fields = self.fields(node, "the targets", &keys[usize::from(game.is_none())..])?;
        let together = |entry: &Named, measure| Some(vec![self.range(entry, Modes::Together, measure)?]);
        let groups = fields.entries.iter().map(|entry| match entry.name {
            "every_mode" => self.of_modes(entry.value, &Modes::Every, game),
            "base_mode" => self.of_modes(entry.value, &Modes::Base, game),
            "mode_spread" => together(entry, Measure::ModeSpread),
            "bought_modes" => together(entry, Measure::BoughtModes),
            _ => {
                let known: Vec<&String> = match game? {
                    Game::Slot(slot) => slot.modes.iter().map(|mode| &mode.name).collect(),
                    Game::Instant(game) => game.modes.iter().map(|(name, _)| name).collect(),
                };
                let of_mode = |mode: &Named| {
                    self.find(mode.key, "mode", &known).and(self.of_modes(
                        mode.value,
                        &Modes::Named(mode.name.into()),
                        game,
                    ))
                };
                Some(all(self.filled_map(entry.value, "modes")?.iter().map(of_mode))?.concat())
            }
        });
        Some(all(groups)?.concat())
    }

    /// Reads a map from figures to ranges, as targets that apply to these `modes`.
    fn of_modes(&self, node: &Node, modes: &Modes, game: Option<&Game>) -> Option<Vec<Target>> {
        let slot = if let Some(Game::Slot(slot)) = game { Some(slot) } else { None };
        let keys: Vec<&str> =
            OF_MODE.iter().map(|(key, _)| *key).chain(slot.into_iter().flat_map(|_| ["stages", "labels"])).collect();
        self.filled_map(node, "figures")?;
        let groups = self.fields(node, "a mode's targets", &keys)?.entries.into_iter().map(|entry| {
            if let Some((_, measure)) = OF_MODE.iter().find(|(key, _)| *key == entry.name) {
                return Some(vec![self.range(&entry, modes.clone(), measure.clone())?]);
            }
            let (what, odds, known, measure): (_, _, Vec<&String>, fn(_, _) -> _) = match entry.name {
                "stages" => (
                    "stage",
                    "trigger_probability",
                    slot?.stages.iter().map(|stage| &stage.name).collect(),
                    Measure::Stage,
                ),
                _ => ("label", "hits", slot?.labels.iter().collect(), Measure::Label),
            };
            let parts = [("rtp", Part::Rtp), ("rtp_share", Part::Share), (odds, Part::Odds)];
            let of_one = |one: &Named| {
                self.find(one.key, what, &known)?;
                all(self.filled_map(one.value, "figures")?.iter().map(|figure| {
                    self.range(
                        figure,
                        modes.clone(),
                        measure(one.name.into(), self.choice(figure.key, "figure", &parts)?),
                    )
                }))
            };
            Some(all(self.filled_map(entry.value, entry.name)?.iter().map(of_one))?.concat())
        });
        Some(all(groups)?.concat())
    }

    fn range(&self, entry: &Named, modes: Modes, measure: Measure) -> Option<Target> {
        if entry.value.entries().is_none_or(<[_]>::is_empty) {
            return self.expected(entry.value, "a range, such as `{at_least: 85%}` or `{near: 96%, within: 0.1%}`");
        }
        let fields = self.fields(entry.value, "a range", &["at_least", "at_most", "below", "near", "within"])?;
        let [at_least, at_most, below] =
            ["at_least", "at_most", "below"].map(|key| fields.optional(key, |limit| self.limit(limit)));
        let mut range = Range { at_least: at_least?, at_most: at_most?, below: below? };
        if fields.get("near").or(fields.get("within")).is_some() {
            ["at_least", "at_most", "below"].iter().for_each(|key| fields.refuse(key, "doesn't go with `near`"));
            let [near, within] = ["near", "within"].map(|key| fields.need(key).and_then(|limit| self.limit(limit)));
            let (near, within) = near.zip(within)?;
            (range.at_least, range.at_most) = (near.sub(within), near.add(within));
            self.require(
                range.at_least.and(range.at_most).is_some(),
                entry.value.span,
                "these are too finely divided",
            )?;
        }
        let is_possible = range.at_least.is_none_or(|least| {
            range.at_most.is_none_or(|most| least <= most) && range.below.is_none_or(|below| least < below)
        });
        self.require(
            is_possible,
            entry.value.span,
            "nothing lies in this range; note that 1 in 100 is more than 1 in 200",
        )?;
        // A lower limit above this bound probably lacks its `%` or its `1 in`.
        let most = match measure {
            Measure::Rtp | Measure::ResetRtp | Measure::Stage(_, Part::Rtp) | Measure::Label(_, Part::Rtp) => 10,
            Measure::HitRate | Measure::MaxWinProbability | Measure::Stage(..) | Measure::Label(_, Part::Share) => 1,
            _ => i64::MAX,
        };
        self.require(
            range.at_least.is_none_or(|least| least <= Ratio::whole(most)),
            entry.value.span,
            "this is far too high; write a share like `30%` or `0.3`, and odds like `1 in 150`",
        )?;
        Some(Target { span: entry.key.span, modes, measure, range })
    }

    /// Reads a number, or odds such as `1 in 250`.
    fn limit(&self, node: &Node) -> Option<Ratio> {
        match node.text().and_then(|text| text.strip_prefix("1 in")) {
            Some(rounds) => Ratio::ONE.div(self.above_zero(&Node::from_text(rounds.trim(), node.span), "the odds")?),
            None => self.at_least_zero(node, "a limit"),
        }
    }
}
