//! A source of chance that takes a slot's choices from a log, and draws those that the log lacks.

use crate::choices::{Pick, is_choice, kind_of};
use crate::frequencies::Frequencies;
use crate::given::{ChoiceName, Given, number_in};
use crate::mode_setup::ModeSetup;
use parsheet_model::Weights;
use parsheet_play::{Chance, Offer, Site, Uniform, only_possible, owner};
use serde_json::Value;
use std::cell::Cell;

pub(super) struct LoggedChance<'a> {
    setup: &'a ModeSetup<'a>,
    pub given: Given,
    /// The number that the log gives to the first stop of a strip.
    first_stop: u64,
    random: &'a mut dyn Uniform,
    pub picks: Vec<Pick>,
    /// Where the given choices are counted, if they are.
    pub frequencies: Option<&'a mut Frequencies>,
    /// The number of picks that came before the mode's `given` was tried, once it has been.
    pub before_given: Option<usize>,
    is_trying_given: bool,
    /// The first decision that wasn't given: its name, its options, and the number of picks before it.
    pub undecided: Option<(String, Vec<String>, usize)>,
    /// A flag that is cleared at that decision, for a source of numbers that is to be spared the rest of the round.
    pub wants_numbers: Option<&'a Cell<bool>>,
}

impl<'a> LoggedChance<'a> {
    /// Stops always count as kept, so a round that has none has too few.
    pub fn new(
        setup: &'a ModeSetup,
        mut given: Given,
        first_stop: u64,
        random: &'a mut dyn Uniform,
    ) -> LoggedChance<'a> {
        given.list("stops");
        let (picks, frequencies, before_given, is_trying_given, undecided, wants_numbers) = Default::default();
        LoggedChance {
            setup,
            given,
            first_stop,
            random,
            picks,
            frequencies,
            before_given,
            is_trying_given,
            undecided,
            wants_numbers,
        }
    }

    /// Makes one choice, and says whether it is to be counted. `find` gives the entry that a name in the log means. `draw`
    /// gives a random entry, for when the log has no name or an impossible one.
    fn choose(
        &mut self,
        site: Option<Site>,
        find: impl Fn(&Value) -> Option<u64>,
        draw: impl Fn(&mut dyn Uniform) -> u64,
    ) -> (u64, bool) {
        let place =
            || if let Some(Site::Stop { reel, .. }) = site { format!(" on reel {}", reel + 1) } else { String::new() };
        let given = self.given.take(kind_of(site), place, find);
        let entry = given.unwrap_or_else(|| draw(self.random));
        self.picks.push((site, entry));
        // The draws of a spin that must meet a `given` don't follow their tables.
        (entry, given.is_some() && self.given.is_on_track() && !self.is_trying_given)
    }

    fn count(&mut self, site: Option<Site>, weights: &[u64], (entry, is_counted): (u64, bool)) -> usize {
        if let Some(frequencies) = self.frequencies.as_mut().filter(|_| is_counted) {
            frequencies.count_in_slot(self.setup, site, weights, entry as usize);
        }
        entry as usize
    }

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
        let chosen =
            self.choose(Some(site), find, |random| if weights.len() > 1 { by_weight(weights, random) } else { 0 });
        self.count(Some(site), weights, chosen)
    }

    /// Makes a choice that the log gives by the number of its entry, under `others`.
    fn choose_numbered(&mut self, weights: &[u64]) -> (u64, bool) {
        let find = |given: &Value| given.as_u64().filter(|&entry| weights.get(entry as usize) > Some(&0));
        self.choose(None, find, |random| by_weight(weights, random))
    }
}

fn by_weight(weights: &[u64], random: &mut dyn Uniform) -> u64 {
    owner(weights, random.number_below(weights.iter().sum())) as u64
}

impl Chance for LoggedChance<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        if is_choice(site, weights) { self.choose_named(site, weights.as_slice()) } else { 0 }
    }

    fn pick_varying(&mut self, site: Site, weights: &[u64]) -> usize {
        only_possible(weights).unwrap_or_else(|| self.choose_named(site, weights))
    }

    fn below(&mut self, bound: u64) -> u64 {
        let find = |given: &Value| given.as_u64().filter(|&number| number < bound);
        let (number, is_counted) = self.choose(None, find, |random| random.number_below(bound));
        if let Some(frequencies) = self.frequencies.as_mut().filter(|_| is_counted) {
            frequencies.count_uniform("random neighbours and options", bound, number, None);
        }
        number
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        let chosen = self.choose_numbered(weights);
        self.count(None, weights, chosen)
    }

    fn among_at(&mut self, site: Site, weights: &[u64]) -> usize {
        let chosen = self.choose_numbered(weights);
        self.count(Some(site), weights, chosen)
    }

    fn decide_on(&mut self, offer: &Offer) -> Option<usize> {
        let is_named = |given: &Value, option: usize| {
            given.as_str().map_or_else(|| given.to_string(), String::from) == (offer.name)(option)
        };
        let find = |given: &Value| (0..offer.options).find(|&option| is_named(given, option));
        let place = || format!(" for `{}`", offer.choice);
        let option = if self.given.keeps("decisions") { self.given.take("decisions", place, find) } else { None };
        match option {
            Some(option) if self.undecided.is_none() => self.picks.push((Some(Site::Decision), option as u64)),
            _ => {
                self.wants_numbers.iter().for_each(|flag| flag.set(false));
                self.undecided.get_or_insert_with(|| {
                    (offer.choice.into(), (0..offer.options).map(offer.name).collect(), self.picks.len())
                });
                return None;
            }
        }
        option
    }

    fn conditioning(&mut self, on: bool) {
        self.is_trying_given = on;
        self.before_given.get_or_insert(self.picks.len());
    }

    fn retries(&self) -> bool {
        false
    }
}
