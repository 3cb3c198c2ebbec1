//! Results and models under the names that people are shown. The JSON keeps the model's own names.

use indexmap::IndexMap;
use parsheet_analysis::{Analysis, Limits, ParSheet, Pricing, Session};
use parsheet_load::Model;
use parsheet_model::{DisplayNames, Game, Measure, Slot};
use parsheet_stats::ModeFigures;

/// Words that the JSON has in its texts, each with the trade's word for the same thing.
const TRADE_WORDS: [(&str, &str); 11] = [
    ("Hit rate", "Hit frequency"),
    ("hit rate", "hit frequency"),
    ("Largest win", "Max win"),
    ("largest win", "max win"),
    ("Mean win of stage", "Average win of"),
    ("Mean spins of stage", "Average spins of"),
    ("Odds of stage", "Trigger odds of"),
    ("RTP of stage", "RTP of"),
    ("a visit", "a feature"),
    ("visits with", "features with"),
    ("visits of", "triggers of"),
];

/// Puts the name of a figure, as the JSON has it, in the trade's words.
pub(super) fn in_trade_words(name: &str) -> String {
    TRADE_WORDS.iter().fold(name.to_owned(), |name, (ours, theirs)| name.replacen(ours, theirs, 1))
}

/// A result that can be put under the model's display names.
pub(super) trait Renamed: Clone {
    fn rename(&mut self, names: &DisplayNames);

    fn shown(&self, names: &DisplayNames) -> Self {
        let mut shown = self.clone();
        shown.rename(names);
        shown
    }
}

fn rename_keys<T>(map: &mut IndexMap<String, T>, shown: impl Fn(&str) -> String) {
    *map = std::mem::take(map).into_iter().map(|(name, value)| (shown(&name), value)).collect();
}

impl<T: Renamed> Renamed for IndexMap<String, T> {
    /// The keys are the names of modes.
    fn rename(&mut self, names: &DisplayNames) {
        rename_keys(self, |name| names.mode(name).into());
        self.values_mut().for_each(|value| value.rename(names));
    }
}

impl Renamed for ModeFigures {
    fn rename(&mut self, names: &DisplayNames) {
        rename_keys(&mut self.stages, |name| names.stage(name).into());
        rename_keys(&mut self.jackpots, |name| names.stage(name).into());
        let rows =
            self.stages.values_mut().flat_map(|stage| stage.wins.values_mut()).flat_map(|wins| &mut wins.combinations);
        rows.for_each(|row| row.symbol = names.symbol(&row.symbol).into());
    }
}

impl Renamed for Analysis {
    fn rename(&mut self, names: &DisplayNames) {
        // The settings of a family are looked up by their names, which are made of their keys.
        if self.family.is_none() {
            self.modes.rename(names);
        }
    }
}

impl Renamed for Pricing {
    fn rename(&mut self, names: &DisplayNames) {
        (self.mode, self.base_mode) = (names.mode(&self.mode).into(), names.mode(&self.base_mode).into());
        let stages = self
            .features
            .iter_mut()
            .map(|feature| &mut feature.stage)
            .chain(self.comparison.iter_mut().map(|one| &mut one.stage));
        stages.for_each(|stage| *stage = names.stage(stage).into());
    }
}

impl Renamed for Session {
    fn rename(&mut self, names: &DisplayNames) {
        self.mode = names.mode(&self.mode).into();
        rename_keys(&mut self.waits, |name| names.stage(name).into());
    }
}

impl Renamed for Vec<Limits> {
    fn rename(&mut self, names: &DisplayNames) {
        for test in self.iter_mut().flat_map(|limits| {
            limits.tests.iter_mut().chain(limits.risk_checks.iter_mut().flat_map(|check| &mut check.tests))
        }) {
            test.mode = test.mode.as_deref().map(|mode| names.mode(mode).into());
            let (name, shown) = match &test.measure {
                Measure::Stage(stage, _) | Measure::Visit(stage, _) => (stage, names.stage(stage)),
                Measure::Symbol(symbol, _) => (symbol, names.symbol(symbol)),
                _ => continue,
            };
            test.figure =
                test.figure.strip_suffix(name.as_str()).map_or(test.figure.clone(), |words| format!("{words}{shown}"));
        }
    }
}

impl Renamed for ParSheet {
    fn rename(&mut self, names: &DisplayNames) {
        if self.analysis.family.is_some() {
            return;
        }
        self.analysis.rename(names);
        self.simulation.rename(names);
        self.prices.rename(names);
        self.sessions.rename(names);
        self.limits.rename(names);
        rename_keys(&mut self.volatility, |name| names.mode(name).into());
        rename_keys(&mut self.reconciliation.detectable_rtp_difference, |name| names.mode(name).into());
        rename_keys(&mut self.spins, |name| names.stage(name).into());
        for miss in self.spins.values_mut().flat_map(|spin| &mut spin.near_misses) {
            (miss.symbol, miss.stage) = (names.symbol(&miss.symbol).into(), names.stage(&miss.stage).into());
        }
        self.others.iter_mut().for_each(|other| other.analysis.rename(&other.analysis.identity.names.clone()));
    }
}

impl Renamed for Slot {
    fn rename(&mut self, names: &DisplayNames) {
        self.symbols.iter_mut().for_each(|symbol| *symbol = names.symbol(symbol).into());
        self.stages.iter_mut().for_each(|stage| stage.name = names.stage(&stage.name).into());
        self.modes.iter_mut().for_each(|mode| mode.name = names.mode(&mode.name).into());
    }
}

impl Renamed for Model {
    fn rename(&mut self, names: &DisplayNames) {
        if let Game::Slot(slot) = &mut self.game {
            self.mode_slots.iter_mut().flatten().chain([&mut **slot]).for_each(|slot| slot.rename(names));
        }
    }
}
