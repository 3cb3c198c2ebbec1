//! The rounds of a server's log, from JSON Lines or from CSV. Any part of the log that isn't read is either refused or
//! named in the result.

use crate::choices::{GivenChoices, KINDS, number_in};
use crate::log::{Csv, Lines};
use indexmap::IndexSet;
use parsheet_model::{Fault, did_you_mean, limits};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::{Value, value::RawValue};
use std::path::Path;

const HELP: &str = "each line is like {\"stops\": [[3, 17, 5, 22, 9]], \"win\": 2.5}";
/// The keys under which vectors and books describe a round. They all follow from its choices, so they are skipped.
const DESCRIPTIONS: [&str; 5] = ["covers", "capped", "steps", "found", "events"];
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
    pub given: GivenChoices,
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

pub(super) fn read(path: &Path, unread: &mut Unread, each: Each) -> Result<(), Fault> {
    let mut lines = Lines::open(path)?;
    if !lines.advance()? {
        return Err(lines.mistake("the log is empty", "it needs JSON Lines, or CSV with a header"));
    } else if !lines.text.trim_start().starts_with('{') {
        return read_csv(Csv::under(lines), unread, each);
    }
    while each(of_json(&lines, unread)?)? && lines.advance()? {}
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
        ("entry" | "heights" | "stops" | "others", _) => {
            (value.as_u64().or(whole.map(|whole| whole as u64)).map(Value::from), "whole numbers")
        }
        ("chances", Value::String(text)) => {
            (text.to_lowercase().parse::<bool>().ok().map(Value::from), "`true` or `false`")
        }
        ("chances", _) => (value.as_bool().map(Value::from), "`true` or `false`"),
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

fn of_json(lines: &Lines, unread: &mut Unread) -> Result<LoggedRound, Fault> {
    let mut keys: JsonEntries = parse(&lines.text, lines)?;
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let mut round = LoggedRound {
        line: lines.number,
        id: keys.value("id", lines)?.map(text),
        mode: keys.value("mode", lines)?.map(text),
        stake: keys.amount(&["stake", "bet", "wager"], lines)?,
        ..LoggedRound::default()
    };
    if round.stake == Some(0.0) {
        return Err(zero_stake(lines));
    }
    (round.win, round.is_in_bets) = match keys.amount(&["win"], lines)? {
        Some(win) => (win, false),
        None => match keys.amount(&["payoutMultiplier"], lines)? {
            Some(hundredths) if hundredths.fract() == 0.0 => (hundredths / 100.0, true),
            Some(_) => return Err(lines.mistake("its `payoutMultiplier` isn't whole", "it is in hundredths of a bet")),
            None => return Err(lines.mistake("it has no `win`", HELP)),
        },
    };
    let mut choices = keys.take("choices", lines)?.map_or(Ok(JsonEntries(Vec::new())), |json| parse(json, lines))?;
    for (kind, given) in KINDS.into_iter().zip(&mut round.given) {
        let beside_choices = if kind == "stops" { keys.value(kind, lines)? } else { None };
        for (at, value) in choices.value(kind, lines)?.into_iter().chain(beside_choices).enumerate() {
            let mut list = Vec::new();
            add_choices(kind, value, &mut list, lines)?;
            if at > 0 && *given != list {
                return Err(lines.mistake("its `stops` differ from those under its `choices`", "give them once"));
            }
            *given = list.into();
            round.names_stops |= kind == "stops";
        }
    }
    if let Some((name, _)) = choices.0.first() {
        return Err(lines.mistake(&format!("`{name}` is no kind of choice"), &did_you_mean(name, KINDS)));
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
fn read_csv(mut csv: Csv, unread: &mut Unread, each: Each) -> Result<(), Fault> {
    let stops = stop_columns(&csv)?;
    let (win, id) = (csv.need(&["win", "payout", "paid"])?, csv.column(&["round", "roundid", "id"]));
    let (mode, stake) = (csv.column(&["mode"]), csv.column(&["stake", "bet", "wager"]));
    let read: Vec<usize> = [Some(win), id, mode, stake].into_iter().flatten().chain(stops.iter().copied()).collect();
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
    let kind = KINDS.iter().position(|kind| *kind == "stops").unwrap_or(0);
    let add_row = |csv: &Csv, open: Option<LoggedRound>| {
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
                LoggedRound { line, id, mode, stake, names_stops: true, ..LoggedRound::default() }
            }
        };
        round.win += csv.amount(win)?;
        for stop in stops.iter().flat_map(|&column| csv.text(column).split(marks)).filter(|stop| !stop.is_empty()) {
            let mistake = || csv.mistake(&format!("`{stop}` is not a stop"), "stops are whole numbers");
            round.given[kind].push_back(stop_in(stop).ok_or_else(mistake)?.into());
        }
        if round.given[kind].len() > 16 * limits::SPINS as usize {
            return Err(csv.mistake("this round never ends", "give each round an id of its own"));
        }
        Ok(round)
    };
    csv.read_rounds(id, add_row, each)
}
