//! The rounds of a server's log, from JSON Lines or from CSV. Any part of the log that isn't read is either refused or
//! named in the result.

use crate::given::{Given, OF_INSTANT_GAMES, OF_SLOTS, number_in};
use crate::log::{Csv, Lines};
use crate::state::NamedState;
use indexmap::IndexSet;
use parsheet_load::Model;
use parsheet_model::{Fault, did_you_mean, limits};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::{Value, value::RawValue};
use std::path::Path;

const HELP: &str = "each line is like {\"stops\": [[3, 17, 5, 22, 9]], \"win\": 2.5}";
/// The keys under which vectors and books describe a round. They all follow from its choices, so they are skipped.
const DESCRIPTIONS: [&str; 7] = ["covers", "capped", "staked", "saturated", "steps", "found", "events"];
const MOST_UNREAD: usize = 50;

/// One round as the log gives it.
#[derive(Default)]
pub(super) struct LoggedRound {
    pub line: u64,
    pub id: Option<String>,
    pub mode: Option<String>,
    pub stake: Option<f64>,
    pub win: f64,
    /// Whether the win is in bets whatever the stake, as a book's is.
    pub is_in_bets: bool,
    /// Whether it has a key or a column for stops, even an empty one.
    pub names_stops: bool,
    /// Whether it was picked out, as a vector or a book is, so that its choices don't follow their odds.
    pub is_chosen: bool,
    /// Who played it, where the log says. Each player has a state of their own.
    pub player: Option<String>,
    /// The state and the pots at its start and at its end, as far as the log gives them.
    pub state: NamedState,
    pub state_after: NamedState,
    pub given: Given,
}

/// The names of the keys and columns that weren't read.
#[derive(Default)]
pub(super) struct Unread(IndexSet<String>);

impl Unread {
    fn note(&mut self, name: &str) {
        if self.0.len() < MOST_UNREAD && !self.0.contains(name) {
            self.0.insert(name.into());
        }
    }

    pub fn into_names(self) -> Vec<String> {
        self.0.into_iter().collect()
    }
}

/// A callback that is given each round, and says whether to go on.
type Each<'a> = &'a mut dyn FnMut(LoggedRound) -> Result<bool, Fault>;

/// The kind of game that a log is of, which decides what its keys mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LogKind {
    Slot,
    SlotWithState,
    Instant,
}

impl LogKind {
    pub fn of(model: &Model) -> LogKind {
        match model.slot() {
            None => LogKind::Instant,
            Some(slot) if slot.state.is_empty() && slot.jackpots.is_empty() => LogKind::Slot,
            Some(_) => LogKind::SlotWithState,
        }
    }
}

pub(super) fn read(path: &Path, kind: LogKind, unread: &mut Unread, each: Each) -> Result<(), Fault> {
    let mut lines = Lines::open(path)?;
    if !lines.advance()? {
        return Err(lines.mistake("the log is empty", "it needs JSON Lines, or CSV with a header"));
    } else if !lines.text.trim_start().starts_with('{') {
        return read_csv(Csv::under(lines), kind != LogKind::Instant, unread, each);
    }
    while each(of_json(&lines, kind, unread)?)? && lines.advance()? {}
    Ok(())
}

/// The entries of a JSON object with their values unparsed. Unlike a map, it keeps a key that is repeated.
struct JsonEntries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for JsonEntries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(JsonEntries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for JsonEntries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl<'a> JsonEntries<'a> {
    /// Removes the key and returns its value, or `None` if the key is missing or `null`.
    fn take(&mut self, key: &str, lines: &Lines) -> Result<Option<&'a str>, Fault> {
        let mut values = self.0.extract_if(.., |(name, _)| name == key).map(|(_, value)| value.get());
        match (values.next(), values.next()) {
            (_, Some(_)) => Err(lines.mistake(&format!("`{key}` is given twice"), "give each key once")),
            (value, None) => Ok(value.filter(|value| *value != "null")),
        }
    }

    fn value(&mut self, key: &str, lines: &Lines) -> Result<Option<Value>, Fault> {
        self.take(key, lines)?.map(|json| parse(json, lines)).transpose()
    }

    /// Removes and returns the amount under the first of these keys that has a value.
    fn amount(&mut self, keys: &[&str], lines: &Lines) -> Result<Option<f64>, Fault> {
        for key in keys {
            if let Some(value) = self.value(key, lines)? {
                let cause = || format!("{value} under `{key}` is not an amount");
                let amount = number_in(&value).filter(|amount| *amount >= 0.0);
                return amount
                    .map(Some)
                    .ok_or_else(|| lines.mistake(&cause(), "write it like 12.5, with no sign or currency"));
            }
        }
        Ok(None)
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str, lines: &Lines) -> Result<T, Fault> {
    serde_json::from_str(json).map_err(|error| {
        lines.mistake(&format!("it is not a round: {}", error.to_string().replace("line 1 ", "")), HELP)
    })
}

/// Adds the choices of one kind to `list`, however they are grouped. Each must be of a type that the kind can have.
fn add_choices(kind: &str, value: Value, list: &mut Vec<Value>, lines: &Lines) -> Result<(), Fault> {
    if let Value::Array(items) = value {
        return items.into_iter().try_for_each(|item| add_choices(kind, item, list, lines));
    }
    let whole = number_in(&value).filter(|number| *number >= 0.0 && number.fract() == 0.0);
    let (choice, expected) = match (kind, &value) {
        ("bounces", Value::String(path)) if path.chars().all(|side| "LRlr".contains(side)) => {
            list.extend(path.to_uppercase().chars().map(|side| side.to_string().into()));
            return Ok(());
        }
        ("bounces", _) => (None, "`L` or `R`"),
        ("point", _) => (number_in(&value).filter(|point| *point >= 0.0).map(Value::from), "multipliers, such as 2.5"),
        (
            "entry" | "heights" | "stops" | "others" | "picks" | "balls" | "roll" | "number" | "hazards" | "turned"
            | "cards" | "buttons",
            _,
        ) => (value.as_u64().or(whole.map(|whole| whole as u64)).map(Value::from), "whole numbers"),
        ("chances" | "lanes" | "bust", Value::String(text)) => {
            (text.to_lowercase().parse::<bool>().ok().map(Value::from), "`true` or `false`")
        }
        ("chances" | "lanes" | "bust", _) => (value.as_bool().map(Value::from), "`true` or `false`"),
        (_, Value::String(_) | Value::Number(_)) | ("cells" | "reveals" | "lands" | "becomes", Value::Null) => {
            list.push(value);
            return Ok(());
        }
        _ => (None, "names or numbers"),
    };
    let mistake = || lines.mistake(&format!("{value} can't be one of the `{kind}`"), &format!("those are {expected}"));
    list.push(choice.ok_or_else(mistake)?);
    Ok(())
}

pub(super) fn of_json(lines: &Lines, kind: LogKind, unread: &mut Unread) -> Result<LoggedRound, Fault> {
    let mut keys: JsonEntries = parse(&lines.text, lines)?;
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let mut round = LoggedRound {
        line: lines.number,
        id: keys.value("id", lines)?.map(text),
        mode: keys.value("mode", lines)?.map(text),
        stake: keys.amount(&["stake", "bet", "wager"], lines)?,
        player: keys.value("player", lines)?.map(text),
        is_chosen: keys.0.iter().any(|(key, _)| key == "covers" || key == "payoutMultiplier"),
        ..LoggedRound::default()
    };
    if round.stake == Some(0.0) {
        return Err(zero_stake(lines));
    }
    // In any other game, these keys are the server's own.
    for (key, state) in [("state", &mut round.state), ("state_after", &mut round.state_after)]
        .into_iter()
        .filter(|_| kind == LogKind::SlotWithState)
    {
        *state = keys.take(key, lines)?.map_or(Ok(NamedState::new()), |json| parse(json, lines))?;
    }
    let is_of_slot = kind != LogKind::Instant;
    (round.win, round.is_in_bets) = match keys.amount(&["win"], lines)? {
        Some(win) => (win, false),
        None => match keys.amount(&["payoutMultiplier"], lines)? {
            Some(hundredths) if hundredths.fract() == 0.0 => (hundredths / 100.0, true),
            Some(_) => return Err(lines.mistake("its `payoutMultiplier` isn't whole", "it is in hundredths of a bet")),
            None => return Err(lines.mistake("it has no `win`", HELP)),
        },
    };
    let mut choices = keys.take("choices", lines)?.map_or(Ok(JsonEntries(Vec::new())), |json| parse(json, lines))?;
    let kinds: &[&str] = if is_of_slot { &OF_SLOTS } else { &OF_INSTANT_GAMES };
    for &kind in kinds {
        let beside_choices = if kind == "stops" || !is_of_slot { keys.value(kind, lines)? } else { None };
        let mut lists = Vec::new();
        for value in choices.value(kind, lines)?.into_iter().chain(beside_choices) {
            lists.push(Vec::new());
            add_choices(kind, value, lists.last_mut().expect("one was just added"), lines)?;
            round.names_stops |= kind == "stops";
        }
        if lists.first() != lists.last() {
            return Err(lines.mistake(&format!("its `{kind}` differ from those under its `choices`"), "give them once"));
        } else if let Some(list) = lists.pop().filter(|list| !list.is_empty()) {
            round.given.list(kind).extend(list);
        }
    }
    if let Some((name, _)) = choices.0.first() {
        return Err(
            lines.mistake(&format!("`{name}` is no kind of choice"), &did_you_mean(name, kinds.iter().copied()))
        );
    }
    keys.0.iter().filter(|(name, _)| !DESCRIPTIONS.contains(&name.as_str())).for_each(|(name, _)| unread.note(name));
    Ok(round)
}

fn zero_stake(lines: &Lines) -> Fault {
    lines.mistake("the stake is 0", "a round's stake is what it cost, and its free spins are part of it")
}

/// Returns a column for each reel, in the reels' order, or else the one column that has all the stops.
fn stop_columns(csv: &Csv) -> Result<Vec<usize>, Fault> {
    for word in ["stop", "reel", "r"] {
        let number = |title: &str| title.strip_prefix(word)?.parse::<u8>().ok();
        let mut numbered: Vec<(u8, usize)> =
            csv.header.iter().enumerate().filter_map(|(column, title)| Some((number(title)?, column))).collect();
        numbered.sort_unstable();
        if !numbered.is_empty() {
            return Ok(numbered.into_iter().map(|(_, column)| column).collect());
        }
    }
    Ok(vec![csv.need(&["stop1", "stops"])?])
}

/// Reads a stop such as `4`, `4.0` or `4,00`. Exactly three zeros are refused, since they may be thousands.
fn stop_in(text: &str) -> Option<u64> {
    let (digits, zeros) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0') { digits.parse().ok() } else { None }
}

/// Reads the rounds of a CSV log. Consecutive rows with one id are the spins of one round, whose wins add up.
fn read_csv(mut csv: Csv, is_of_slot: bool, unread: &mut Unread, each: Each) -> Result<(), Fault> {
    let stops = if is_of_slot { stop_columns(&csv)? } else { Vec::new() };
    let kinds = OF_INSTANT_GAMES.into_iter().filter(|_| !is_of_slot);
    let kinds: Vec<(&str, usize)> = kinds.filter_map(|kind| Some((kind, csv.column(&[kind])?))).collect();
    let (win, id) = (csv.need(&["win", "payout", "paid"])?, csv.column(&["round", "roundid", "id"]));
    let player = csv.column(&["player"]);
    let (mode, stake) = (csv.column(&["mode"]), csv.column(&["stake", "bet", "wager"]));
    let read: Vec<usize> = [Some(win), id, mode, stake, player]
        .into_iter()
        .flatten()
        .chain(stops.iter().copied())
        .chain(kinds.iter().map(|kind| kind.1))
        .collect();
    for (column, title) in csv.header.iter().enumerate() {
        if read.iter().any(|&other| other != column && csv.header[other] == *title) {
            return Err(
                csv.mistake(&format!("two columns are titled `{title}`"), "remove one, or give it another title")
            );
        } else if !read.contains(&column) && !csv.text(column).is_empty() {
            unread.note(csv.text(column));
        }
    }
    // In a reel's own column, a comma can only be a decimal mark.
    let marks: &[char] = if stops.len() == 1 { &[' ', '|', '[', ']', ','] } else { &[' ', '|', '[', ']'] };

    let mut choices = 0;
    let add_row = |csv: &Csv, open: Option<LoggedRound>| {
        choices = if open.is_some() { choices } else { 0 };
        let text =
            |column: Option<usize>| column.map(|column| csv.text(column).to_owned()).filter(|text| !text.is_empty());
        let mut round = match open {
            Some(round) => {
                if text(mode).is_some() && text(mode) != round.mode {
                    unread.note("mode, after a round's first row");
                }
                let is_other =
                    |column: usize| !csv.amount(column).is_ok_and(|paid| paid == 0.0 || Some(paid) == round.stake);
                if text(stake).is_some() && stake.is_some_and(is_other) {
                    unread.note("stake, after a round's first row");
                }
                round
            }
            None => {
                let stake = stake.map(|column| csv.amount(column)).transpose()?;
                if stake == Some(0.0) {
                    return Err(zero_stake(&csv.lines));
                }
                let (line, id, mode) = (csv.lines.number, text(id), text(mode));
                LoggedRound { line, id, mode, stake, player: text(player), names_stops: true, ..LoggedRound::default() }
            }
        };
        round.win += csv.amount(win)?;
        for stop in stops.iter().flat_map(|&column| csv.text(column).split(marks)).filter(|stop| !stop.is_empty()) {
            let mistake = || csv.mistake(&format!("`{stop}` is not a stop"), "stops are whole numbers");
            round.given.list("stops").push_back(stop_in(stop).ok_or_else(mistake)?.into());
            choices += 1;
        }
        for &(kind, column) in &kinds {
            let (mut list, text) = (Vec::new(), csv.text(column));
            if kind == "point" && !text.is_empty() {
                list.push(csv.amount(column)?.into());
            }
            for word in text.split([' ', '|', '[', ']', ',']).filter(|word| kind != "point" && !word.is_empty()) {
                add_choices(kind, word.into(), &mut list, &csv.lines)?;
            }
            choices += list.len();
            list.into_iter().for_each(|choice| round.given.list(kind).push_back(choice));
        }
        if choices > 16 * limits::SPINS as usize {
            return Err(csv.mistake("this round never ends", "give each round an id of its own"));
        }
        Ok(round)
    };
    csv.read_rounds(id, add_row, each)
}
