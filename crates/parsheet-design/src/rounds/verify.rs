//! Playing a server's log again by the plain rules, a round at a time.

use super::Table;
use super::choices::{Given, KINDS, Logged};
use super::log::{Csv, Lines};
use super::trace::Trace;
use crate::{Engine, Identity};
use parsheet_model::{Fault, Ratio, read_index};
use parsheet_play::Player;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

const MOST_SHOWN: usize = 5;
/// Where a log lacks only the cells' values, so many draws of those must give one win for it to be judged.
const FILLINGS: u64 = 8;

#[derive(Clone, Debug)]
pub struct LogTerms {
    /// For rounds that name none.
    pub mode: usize,
    pub first_stop: u64,
    /// What a round that gives no stake was paid with, in the unit of its win. Without one, wins are in bets.
    pub stake: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Verification<'a> {
    #[serde(flatten)]
    pub identity: Identity,
    pub rounds: u64,
    pub agreed: u64,
    pub disagreed: u64,
    /// Their wins depend on choices that the log doesn't have, of these kinds.
    pub unchecked: u64,
    pub missing_choices: Vec<&'static str>,
    pub first_disagreements: Vec<Disagreement<'a>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Disagreement<'a> {
    pub line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub cause: String,
    /// In bets.
    pub logged_win: f64,
    pub round: Trace<'a>,
}

/// One round of a log.
#[derive(Default)]
struct Entry {
    line: u64,
    id: Option<String>,
    mode: Option<String>,
    stake: Option<f64>,
    win: f64,
    given: Given,
}

#[derive(Deserialize)]
struct Line {
    id: Option<Value>,
    mode: Option<String>,
    stake: Option<f64>,
    bet: Option<f64>,
    wager: Option<f64>,
    win: Option<f64>,
    #[serde(rename = "payoutMultiplier")]
    hundredths: Option<u64>,
    stops: Option<Value>,
    #[serde(default)]
    choices: Map<String, Value>,
}

fn kind(name: &str) -> Option<usize> {
    KINDS.iter().position(|kind| *kind == name)
}

fn of_json(lines: &Lines) -> Result<Entry, Fault> {
    const HELP: &str = "each line is like {\"stops\": [[3, 17, 5, 22, 9]], \"win\": 2.5}";
    let line: Line = serde_json::from_str(&lines.text).map_err(|error| {
        lines.mistake(&format!("it is not a round: {}", error.to_string().replace("line 1 ", "")), HELP)
    })?;
    let win = line
        .win
        .or(line.hundredths.map(|win| win as f64 / 100.0))
        .ok_or_else(|| lines.mistake("it has no `win`", HELP))?;
    let mut given = Given::default();
    for (name, list) in line.choices.into_iter().chain(line.stops.map(|stops| ("stops".into(), stops))) {
        let kind = kind(&name).ok_or_else(|| {
            lines.mistake(&format!("`{name}` is no kind of choice"), &parsheet_model::did_you_mean(&name, KINDS))
        })?;
        let items = |list: Value| if let Value::Array(items) = list { items } else { vec![list] };
        given[kind].extend(items(list).into_iter().flat_map(items));
    }
    let id = line.id.map(|id| id.as_str().map_or(id.to_string(), String::from));
    Ok(Entry { line: lines.number, id, mode: line.mode, stake: line.stake.or(line.bet).or(line.wager), win, given })
}

/// Rows in a row with one id are the spins of one round, whose wins add up.
fn read_csv(mut csv: Csv, each: &mut dyn FnMut(Entry) -> Result<bool, Fault>) -> Result<(), Fault> {
    let is_stop = |title: &str| {
        ["stop", "reel", "r"]
            .iter()
            .any(|word| title.strip_prefix(word).is_some_and(|number| number.parse::<u8>().is_ok()))
    };
    let mut stops: Vec<usize> = (0..csv.header.len()).filter(|&column| is_stop(&csv.header[column])).collect();
    stops.sort_by_key(|&column| csv.header[column].trim_start_matches(char::is_alphabetic).parse::<u8>().ok());
    let stops = if stops.is_empty() { vec![csv.need(&["stop1", "stops"])?] } else { stops };
    let (win, id) = (csv.need(&["win", "payout", "paid"])?, csv.column(&["round", "roundid", "id"]));
    let (mode, stake, mut open) = (csv.column(&["mode"]), csv.column(&["stake", "bet", "wager"]), None::<Entry>);
    while csv.advance()? {
        let text =
            |column: Option<usize>| column.map(|column| csv.text(column).to_owned()).filter(|text| !text.is_empty());
        if let Some(done) = open.take_if(|open| open.id.is_none() || open.id != text(id))
            && !each(done)?
        {
            return Ok(());
        }
        let paid = stake.filter(|_| open.is_none()).map(|stake| csv.amount(stake)).transpose()?;
        let entry = open.get_or_insert_with(|| Entry {
            line: csv.lines.number,
            id: text(id),
            mode: text(mode),
            stake: paid,
            ..Entry::default()
        });
        entry.win += csv.amount(win)?;
        for stop in stops
            .iter()
            .flat_map(|&column| csv.text(column).split([' ', ',', '|', '[', ']']))
            .filter(|stop| !stop.is_empty())
        {
            let stop: u64 =
                stop.parse().map_err(|_| csv.mistake(&format!("`{stop}` is not a stop"), "stops are whole numbers"))?;
            entry.given[kind("stops").unwrap_or(0)].push_back(stop.into());
        }
        if entry.given.iter().map(|list| list.len()).sum::<usize>() > 16 * parsheet_model::limits::SPINS as usize {
            return Err(csv.mistake("this round never ends", "give each round an id of its own"));
        }
    }
    open.map_or(Ok(()), |last| each(last).map(drop))
}

fn read(path: &Path, each: &mut dyn FnMut(Entry) -> Result<bool, Fault>) -> Result<(), Fault> {
    let mut lines = Lines::open(path)?;
    if !lines.advance()? {
        return Err(lines.mistake("the log is empty", "it needs JSON Lines, or CSV with a header"));
    } else if !lines.text.trim_start().starts_with('{') {
        return read_csv(Csv::under(lines), each);
    }
    while each(of_json(&lines)?)? && lines.advance()? {}
    Ok(())
}

impl<'a> Engine<'a> {
    /// `path` is a log, or an exported folder.
    pub fn verify(&self, path: &Path, terms: &LogTerms) -> Result<Verification<'a>, Fault> {
        let tables: Vec<Table> =
            self.select(None)?.into_iter().map(|mode| self.table(mode, "checked")).collect::<Result<_, _>>()?;
        if let Some(table) =
            tables.iter().find(|table| table.slot.carries(&parsheet_model::Mode { fresh: false, ..table.mode.clone() }))
        {
            return Err(crate::engine::usage(
                format!("rounds of `{}` depend on those before them, so one can't be checked on its own", table.name),
                "check a variant without `state` or `jackpots`",
            ));
        }
        let mut players: Vec<Player> = tables.iter().map(Table::player).collect();
        let (rounds, agreed, disagreed, unchecked, missing_choices, first_disagreements) = Default::default();
        let mut found = Verification {
            identity: self.identity(),
            rounds,
            agreed,
            disagreed,
            unchecked,
            missing_choices,
            first_disagreements,
        };
        let logs = match path.is_dir() {
            true => read_index(path)?
                .into_iter()
                .map(|mode| Ok((path.join(mode.events), self.select(Some(&mode.name))?[0])))
                .collect::<Result<_, Fault>>()?,
            false => vec![(path.to_owned(), terms.mode)],
        };
        for (log, usual) in logs {
            read(&log, &mut |entry| {
                let mode = entry.mode.as_ref().map_or(Ok(vec![usual]), |name| self.select(Some(name)));
                let mode = mode.map_err(|fault| parsheet_model::Diagnostic {
                    message: format!("{}, line {}: {}", log.display(), entry.line, fault.message),
                    ..*fault
                })?[0];
                self.judge(&tables[mode], &mut players[mode], entry, terms, &mut found)
                    .map(|()| !self.settings.control.is_cancelled())
            })?;
        }
        Ok(Verification { identity: self.identity(), ..found })
    }

    fn judge(
        &self,
        table: &Table<'a>,
        player: &mut Player,
        entry: Entry,
        terms: &LogTerms,
        found: &mut Verification<'a>,
    ) -> Result<(), Fault> {
        let stake = entry.stake.or(terms.stake);
        let bet = stake.map_or(1.0, |stake| stake / table.mode.cost.to_f64());
        // A wallet pays whole coins.
        let coin = self
            .model
            .wallet
            .as_ref()
            .filter(|_| stake.is_some())
            .and_then(|wallet| Ratio::from_decimal(wallet.coin))
            .map_or(0.0, Ratio::to_f64);
        let mut replay = |filling: u64| {
            let mut chance = Logged::new(table, entry.given.clone(), terms.first_stop, table.rng(4, filling));
            player.play(&mut chance, &mut ()).map(|round| (table.bets(round.win), round.void, chance))
        };
        let (win, is_void, chance) = replay(0)?;
        let lacking: Vec<&'static str> =
            KINDS.iter().zip(chance.drawn).filter(|(_, drawn)| *drawn > 0).map(|(kind, _)| *kind).collect();
        let unused = KINDS.iter().zip(&chance.given).find(|(_, left)| !left.is_empty());
        let is_over_cap = table.slot.max_win.is_some_and(|cap| entry.win > cap.to_f64() * bet * (1.0 + 1e-9) + coin);
        let is_open = chance.has_guessed
            || chance.mistake.is_none()
                && lacking == ["values"]
                && (1..FILLINGS).any(|filling| replay(filling).map_or(true, |other| other.0 != win));
        found.rounds += 1;
        let cause = match (&chance.mistake, chance.ran_out, unused) {
            _ if is_open && is_over_cap => format!("the log pays {} bets, which is over the cap", entry.win / bet),
            _ if is_open => {
                found.unchecked += 1;
                found
                    .missing_choices
                    .extend(lacking.iter().filter(|kind| !found.missing_choices.contains(kind)).collect::<Vec<_>>());
                return Ok(());
            }
            (Some(mistake), ..) => format!("{mistake}; the one below was drawn at random"),
            _ if is_void => "its first spin doesn't meet the mode's `given`".into(),
            (_, Some("stops"), _) => {
                "the model plays more spins than the log has; those below were drawn at random".into()
            }
            (_, Some(kind), _) => {
                format!("the model needs more `{kind}` than the log has; those below were drawn at random")
            }
            (.., Some((kind, left))) => format!("the model's round ends with {} of its `{kind}` unused", left.len()),
            _ if (entry.win - win * bet).abs() <= 1e-9 * entry.win.max(bet) + 0.999_999 * coin => {
                found.agreed += 1;
                return Ok(());
            }
            _ => format!("the log pays {} bets, and the model {win}", entry.win / bet),
        };
        found.disagreed += 1;
        if found.first_disagreements.len() < MOST_SHOWN {
            let round = table.trace(player, &chance.picks)?;
            found.first_disagreements.push(Disagreement {
                line: entry.line,
                id: entry.id,
                cause,
                logged_win: entry.win / bet,
                round,
            });
        }
        Ok(())
    }
}
