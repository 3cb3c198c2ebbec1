//! A round's choices by their names, as vectors and books hold them and as a server's log gives them.
//!
//! Each kind has a list of its own, so a server needn't draw the kinds in our order.

use crate::mode_setup::ModeSetup;
use indexmap::IndexMap;
use parsheet_model::{BLANK, Becomes, Reel, Symbol, Weights};
use parsheet_play::{Chance, Rng, Site, only_possible};
use serde::Serialize;
use serde_json::Value;
use std::collections::VecDeque;

/// The names of the kinds of choice, in the order of [`kind_of`].
pub(super) const KINDS: [&str; 12] = [
    "entry",
    "reel_sets",
    "heights",
    "stops",
    "cells",
    "reveals",
    "values",
    "lands",
    "draws",
    "chances",
    "becomes",
    "others",
];

/// A choice that was made, as its site and the entry that was chosen. A choice whose odds vary has no site.
pub(super) type Pick = (Option<Site>, u64);

/// A choice as it is written in JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ChoiceName<'a> {
    Text(&'a str),
    Whole(u64),
    Number(f64),
    Flag(bool),
    Blank,
    /// The stops of one spin.
    List(Vec<u64>),
}

/// A round's choices, listed under the name of their kind.
pub(super) type Choices<'a> = IndexMap<&'static str, Vec<ChoiceName<'a>>>;

/// Returns whether a draw is recorded as a choice. A table of one entry is no choice, but a spin lists every stop.
#[inline]
pub(super) fn is_choice(site: Site, weights: &Weights) -> bool {
    weights.as_slice().len() > 1 || matches!(site, Site::Stop { .. } | Site::Top { .. })
}

fn kind_of(site: Option<Site>) -> usize {
    match site {
        Some(Site::Entry) => 0,
        Some(Site::ReelSet { .. }) => 1,
        Some(Site::Height { .. }) => 2,
        Some(Site::Stop { .. } | Site::Top { .. }) => 3,
        Some(Site::Cell { .. }) => 4,
        Some(Site::Reveal { .. }) => 5,
        Some(Site::Value { .. }) => 6,
        Some(Site::Land { .. }) => 7,
        Some(Site::Draw { .. }) => 8,
        Some(Site::Chance { .. }) => 9,
        Some(Site::Become { .. }) => 10,
        None => 11,
    }
}

impl<'a> ModeSetup<'a> {
    fn name(&self, (site, entry): Pick) -> Option<ChoiceName<'a>> {
        let (slot, at) = (self.slot, entry as usize);
        let symbol =
            |symbol: Symbol| if symbol == BLANK { ChoiceName::Blank } else { ChoiceName::Text(slot.name(symbol)) };
        let Some(site) = site else { return Some(ChoiceName::Whole(entry)) };
        Some(match site {
            Site::Entry | Site::Stop { .. } | Site::Top { .. } => ChoiceName::Whole(entry + 1),
            Site::ReelSet { stage } => {
                ChoiceName::Text(&slot.reel_sets[slot.stages[stage].as_spin()?.reels.entries[at]].name)
            }
            Site::Height { stage, reel } => {
                ChoiceName::Whole(slot.stages[stage].grid.heights[usize::from(reel)].entries[at].into())
            }
            Site::Cell { set, reel, .. } => match &slot.reel_sets[set].reels[usize::from(reel)] {
                Reel::Cells(table) => symbol(table.entries[at]),
                Reel::Strip(_) => return None,
            },
            Site::Reveal { stage, modifier } => match &slot.stages[stage].as_spin()?.modifiers[modifier] {
                parsheet_model::Modifier::Reveal { becomes, .. } => symbol(becomes.entries[at]),
                _ => return None,
            },
            Site::Value { table, .. } | Site::Draw { table, .. } => match slot.tables[table].entries[at] {
                value if slot.symbol_tables.contains(&table) => symbol(value.amount.floor() as Symbol),
                parsheet_model::Value { label: Some(label), .. } => ChoiceName::Text(&slot.labels[usize::from(label)]),
                value => value
                    .amount
                    .as_whole()
                    .and_then(|whole| whole.try_into().ok())
                    .map_or(ChoiceName::Number(value.amount.to_f64()), ChoiceName::Whole),
            },
            Site::Chance { .. } => ChoiceName::Flag(entry == 0),
            Site::Become { stage, at: place } => {
                let mut changes = slot.stages[stage].rules().filter_map(|rule| rule.change());
                let change = changes.find(|change| change.span.start == place)?;
                if let Some(Becomes::Drawn(table)) = &change.becomes { symbol(table.entries[at]) } else { return None }
            }
            Site::Land { stage, step, table, .. } => symbol(
                slot.stages[stage].as_hold()?.lands.at(step.into())?.tables[usize::from(table)].entries[at]
                    .unwrap_or(BLANK),
            ),
        })
    }

    /// Names the picks and lists them by kind. The stops of one spin are grouped into one list.
    pub(super) fn choices(&self, picks: &[Pick]) -> Choices<'a> {
        let (mut choices, mut latest) = (Choices::new(), usize::MAX);
        for &pick in picks {
            let list = choices.entry(KINDS[kind_of(pick.0)]).or_default();
            let reel = match pick.0 {
                Some(Site::Stop { reel, .. }) => reel.into(),
                Some(Site::Top { .. }) => usize::MAX - 1,
                _ => {
                    list.extend(self.name(pick));
                    continue;
                }
            };
            match list.last_mut() {
                Some(ChoiceName::List(stops)) if latest < reel => stops.push(pick.1 + 1),
                _ => list.push(ChoiceName::List(vec![pick.1 + 1])),
            }
            latest = reel;
        }
        choices
    }
}

/// A source of chance that repeats the picks of a round that has been played already.
pub(super) struct ReplayChance<'p>(pub std::slice::Iter<'p, Pick>);

impl Chance for ReplayChance<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        if is_choice(site, weights) { self.below(0) as usize } else { 0 }
    }

    fn below(&mut self, _: u64) -> u64 {
        self.0.next().map_or(0, |pick| pick.1)
    }

    fn among(&mut self, _: &[u64]) -> usize {
        self.below(0) as usize
    }

    fn retries(&self) -> bool {
        false
    }
}

/// Reads a number of a log, which some servers write as text.
pub(super) fn number_in(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// The choices that a log or a user gives, with one queue for each of [`KINDS`].
pub(super) type GivenChoices = [VecDeque<Value>; KINDS.len()];

/// A source of chance that takes the choices that are given, and draws the others.
pub(super) struct LoggedChance<'a> {
    setup: &'a ModeSetup<'a>,
    pub given: GivenChoices,
    /// The number that the log gives to the first stop of a strip.
    first_stop: u64,
    rng: Rng,
    pub picks: Vec<Pick>,
    /// For each kind, how many choices had to be drawn because none was given.
    pub drawn: [u32; KINDS.len()],
    /// A description of the first given choice that isn't possible.
    pub mistake: Option<String>,
    /// The first kind that the log has, but too few of.
    pub ran_out: Option<&'static str>,
    /// Whether a choice that may steer the round was of a kind that the log doesn't keep. Choices after a mistake, or
    /// after the log ran out, don't count.
    pub has_guessed: bool,
    /// For each kind, whether the log keeps it. Stops always count as kept.
    is_kept: [bool; KINDS.len()],
}

impl<'a> LoggedChance<'a> {
    pub fn new(setup: &'a ModeSetup, given: GivenChoices, first_stop: u64, rng: Rng) -> LoggedChance<'a> {
        let is_kept = std::array::from_fn(|kind| KINDS[kind] == "stops" || !given[kind].is_empty());
        let (picks, drawn, mistake, ran_out, has_guessed) = Default::default();
        LoggedChance { setup, given, first_stop, rng, picks, drawn, mistake, ran_out, has_guessed, is_kept }
    }

    /// Makes one choice. `find` gives the entry that a name in the log means. `draw` gives a random entry, for when the
    /// log has no name or an impossible one.
    fn choose(
        &mut self,
        site: Option<Site>,
        find: impl Fn(&Value) -> Option<u64>,
        draw: impl Fn(&mut Rng) -> u64,
    ) -> u64 {
        let kind = kind_of(site);
        let given = self.given[kind].pop_front();
        self.drawn[kind] += u32::from(given.is_none());
        if given.is_none() && KINDS[kind] != "values" && self.mistake.is_none() && self.ran_out.is_none() {
            self.has_guessed |= !self.is_kept[kind];
            self.ran_out = self.is_kept[kind].then_some(KINDS[kind]);
        }
        let entry = given.as_ref().and_then(find).unwrap_or_else(|| {
            let place =
                if let Some(Site::Stop { reel, .. }) = site { format!(" on reel {}", reel + 1) } else { String::new() };
            let mistake = given.as_ref().map(|name| format!("{name} in `{}` isn't possible{place}", KINDS[kind]));
            self.mistake = self.mistake.take().or(mistake);
            draw(&mut self.rng)
        });
        self.picks.push((site, entry));
        entry
    }
}

impl LoggedChance<'_> {
    /// Makes a choice that the log gives by the name of its entry.
    fn choose_named(&mut self, site: Site, weights: &[u64]) -> usize {
        let (setup, first_stop, possible) =
            (self.setup, self.first_stop, |entry: &u64| weights.get(*entry as usize) > Some(&0));
        let is_near = |given: &Value, number: f64| {
            number_in(given).is_some_and(|given| (given - number).abs() <= 1e-9 * number.abs())
        };
        let is_named = |given: &Value, entry: u64| match (setup.name((Some(site), entry)), site) {
            (Some(ChoiceName::Text(name)), Site::Value { table: id, .. } | Site::Draw { table: id, .. })
                if !setup.slot.symbol_tables.contains(&id) =>
            {
                given == name || is_near(given, setup.slot.tables[id].entries[entry as usize].amount.to_f64())
            }
            (Some(ChoiceName::Text(name)), _) => {
                given == name || given.as_f64().is_some_and(|given| name.parse() == Ok(given))
            }
            (Some(ChoiceName::Whole(whole)), _) => number_in(given) == Some(whole as f64),
            (Some(ChoiceName::Number(number)), _) => is_near(given, number),
            (Some(ChoiceName::Flag(flag)), _) => *given == flag,
            _ => given.is_null() || given == "blank",
        };
        let find = |given: &Value| match site {
            Site::Stop { .. } | Site::Top { .. } => given.as_u64()?.checked_sub(first_stop).filter(possible),
            _ => (0..weights.len() as u64).filter(possible).find(|&entry| is_named(given, entry)),
        };
        self.choose(Some(site), find, |rng| if weights.len() > 1 { rng.among(weights) as u64 } else { 0 }) as usize
    }
}

impl Chance for LoggedChance<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        if is_choice(site, weights) { self.choose_named(site, weights.as_slice()) } else { 0 }
    }

    fn pick_varying(&mut self, site: Site, weights: &[u64]) -> usize {
        only_possible(weights).unwrap_or_else(|| self.choose_named(site, weights))
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.choose(None, |given| given.as_u64().filter(|&number| number < bound), |rng| rng.below(bound))
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        self.choose(
            None,
            |given| given.as_u64().filter(|&entry| weights.get(entry as usize) > Some(&0)),
            |rng| rng.among(weights) as u64,
        ) as usize
    }

    fn retries(&self) -> bool {
        false
    }
}
