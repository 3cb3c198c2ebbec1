//! The choices that a log or a user gives for one round, and how far they went.
//!
//! Each kind has a list of its own, so a server needn't draw the kinds in our order.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use std::collections::VecDeque;

/// The kinds of choice in a slot.
pub(crate) const OF_SLOTS: [&str; 13] = [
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
    "decisions",
];
/// The kinds of choice in an instant game, in the order of `DrawKind`.
pub(crate) const OF_INSTANT_GAMES: [&str; 12] =
    ["bounces", "picks", "balls", "roll", "number", "hazards", "turned", "lanes", "cards", "buttons", "bust", "point"];

/// A choice as it is written in JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ChoiceName<'a> {
    Text(&'a str),
    /// The option that the player took.
    Option(String),
    Whole(u64),
    Number(f64),
    Flag(bool),
    Blank,
    /// The stops of one spin.
    List(Vec<u64>),
}

/// A round's choices, listed under the name of their kind.
pub(crate) type Choices<'a> = IndexMap<&'static str, Vec<ChoiceName<'a>>>;

/// Reads a number of a log, which some servers write as text.
pub(crate) fn number_in(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// The given choices of a round, which are used up as it is played.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    /// The choices that are left of each kind that is kept. A kind without an entry isn't kept.
    lists: Vec<(&'static str, VecDeque<Value>)>,
    /// The kinds of which a choice had to be drawn, because none was given.
    pub drawn: Vec<&'static str>,
    /// A description of the first given choice that isn't possible.
    pub mistake: Option<String>,
    /// The first kind that is kept, but has too few choices.
    pub ran_out: Option<&'static str>,
    /// Whether a choice that may steer the round was of a kind that isn't kept. Choices after a mistake, or after a list
    /// ran out, don't count.
    pub has_guessed: bool,
}

impl Given {
    /// Returns the list of this kind, which from now on is kept.
    pub fn list(&mut self, kind: &'static str) -> &mut VecDeque<Value> {
        let at = self.lists.iter().position(|(known, _)| *known == kind).unwrap_or(self.lists.len());
        self.lists.resize(self.lists.len().max(at + 1), (kind, VecDeque::new()));
        &mut self.lists[at].1
    }

    /// Returns the choices of a round that has been played, as a log would give them.
    pub fn of(choices: &Choices) -> Given {
        let values = |name: &ChoiceName| match name {
            ChoiceName::List(stops) => stops.iter().map(|&stop| stop.into()).collect(),
            name => vec![serde_json::json!(name)],
        };
        choices.iter().fold(Given::default(), |given, (kind, names)| given.with(kind, names.iter().flat_map(values)))
    }

    pub fn with(mut self, kind: &'static str, choices: impl IntoIterator<Item = impl Into<Value>>) -> Given {
        self.list(kind).extend(choices.into_iter().map(Into::into));
        self
    }

    pub fn keeps(&self, kind: &str) -> bool {
        self.lists.iter().any(|(known, _)| *known == kind)
    }

    /// Whether every choice so far that may steer the round was given, and was possible.
    pub fn is_on_track(&self) -> bool {
        self.mistake.is_none() && self.ran_out.is_none() && !self.has_guessed
    }

    /// Returns the first kind that has choices left, with their number.
    pub fn unused(&self) -> Option<(&'static str, usize)> {
        self.lists.iter().find(|(_, left)| !left.is_empty()).map(|(kind, left)| (*kind, left.len()))
    }

    /// Takes the next choice of a kind, as `find` reads it. If there is none, or it isn't possible, the caller must draw
    /// one. `place` goes into the description of a mistake.
    pub fn take<T>(
        &mut self,
        kind: &'static str,
        place: impl Fn() -> String,
        find: impl Fn(&Value) -> Option<T>,
    ) -> Option<T> {
        let list = self.lists.iter_mut().find(|(known, _)| *known == kind);
        let is_kept = list.is_some();
        let Some(name) = list.and_then(|(_, list)| list.pop_front()) else {
            self.drawn.extend((!self.drawn.contains(&kind)).then_some(kind));
            // A cell's value often makes no difference, which the caller can find out by drawing it again.
            if kind != "values" && self.mistake.is_none() && self.ran_out.is_none() {
                self.has_guessed |= !is_kept;
                self.ran_out = is_kept.then_some(kind);
            }
            return None;
        };
        let found = find(&name);
        if found.is_none() && self.mistake.is_none() {
            self.mistake = Some(format!("{name} in `{kind}` isn't possible{}", place()));
        }
        found
    }
}
