//! Playing a server's log again by the plain rules, a round at a time.

use crate::choices::{KINDS, LoggedChance};
use crate::logged_rounds::{LoggedRound, Unread, read};
use crate::mode_setup::{ModeSetup, set_up_mode};
use crate::trace::Trace;
use parsheet_analysis::{Engines, Identity};
use parsheet_load::read_index;
use parsheet_model::{Fault, Ratio};
use parsheet_play::Player;
use serde::Serialize;
use std::path::Path;

const MOST_SHOWN: usize = 5;
/// If a log lacks only the cells' values, they are drawn this many times. The round is judged only if every draw gives
/// the same win.
const FILLINGS: u64 = 8;

/// How a log is to be read.
#[derive(Clone, Debug)]
pub struct LogTerms {
    /// The mode of any round that names none.
    pub mode: usize,
    /// The number that the log gives to the first stop of a strip.
    pub first_stop: u64,
    /// The stake of any round that gives none, in the unit of its win. Without a stake, wins are in bets.
    pub stake: Option<f64>,
}

/// The result of checking a log against the model.
#[derive(Clone, Debug, Serialize)]
pub struct Verification<'a> {
    #[serde(flatten)]
    pub identity: Identity,
    pub rounds: u64,
    pub agreed: u64,
    pub disagreed: u64,
    /// The number of rounds whose wins depend on choices that the log doesn't have.
    pub unchecked: u64,
    /// The kinds of choice that those rounds lack.
    pub missing_choices: Vec<&'static str>,
    /// The keys or columns of the log that weren't read.
    pub unread: Vec<String>,
    pub first_disagreements: Vec<Disagreement<'a>>,
}

/// A round on which the log and the model differ.
#[derive(Clone, Debug, Serialize)]
pub struct Disagreement<'a> {
    pub line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub cause: String,
    /// The win that the log gives, in bets.
    pub logged_win: f64,
    pub round: Trace<'a>,
}

/// Checks every round at `path`, which is a log or an exported folder.
pub fn verify<'a>(engines: &Engines<'a>, path: &Path, terms: &LogTerms) -> Result<Verification<'a>, Fault> {
    let setups: Vec<ModeSetup> = engines
        .select(None)?
        .into_iter()
        .map(|mode| set_up_mode(engines, mode, "checked"))
        .collect::<Result<_, _>>()?;
    if let Some(setup) = setups
        .iter()
        .find(|setup| setup.slot.carries_state(&parsheet_model::Mode { fresh: false, ..setup.mode.clone() }))
    {
        return Err(parsheet_analysis::usage(
            format!("rounds of `{}` depend on those before them, so one can't be checked on its own", setup.name),
            "check a variant without `state` or `jackpots`",
        ));
    }
    let mut players: Vec<Player> = setups.iter().map(ModeSetup::player).collect();
    let (rounds, agreed, disagreed, unchecked, missing_choices, unread, first_disagreements) = Default::default();
    let mut found = Verification {
        identity: engines.identity(),
        rounds,
        agreed,
        disagreed,
        unchecked,
        missing_choices,
        unread,
        first_disagreements,
    };
    let books = |mode: parsheet_load::IndexedMode| Ok((path.join(mode.events), engines.select(Some(&mode.name))?[0]));
    let logs = match path.is_dir() {
        true => read_index(path)?.into_iter().map(books).collect::<Result<_, Fault>>()?,
        false => vec![(path.to_owned(), terms.mode)],
    };
    let mut unread = Unread::default();
    for (log, usual) in logs {
        read(&log, &mut unread, &mut |entry| {
            let line = entry.line;
            let at_line = |mut fault: Fault| {
                if fault.span.is_none() {
                    fault.message = format!("{}, line {line}: {}", log.display(), fault.message);
                }
                fault
            };
            let named = entry.mode.as_ref().map(|name| engines.select(Some(name))).transpose().map_err(at_line)?;
            let mode = named.map_or(usual, |modes| modes[0]);
            judge_round(engines, &setups[mode], &mut players[mode], entry, terms, &mut found).map_err(at_line)?;
            Ok(!engines.settings.control.is_cancelled())
        })?;
    }
    Ok(Verification { identity: engines.identity(), unread: unread.into_names(), ..found })
}

/// Replays one logged round, and counts it as agreed, disagreed or unchecked.
fn judge_round<'a>(
    engines: &Engines<'a>,
    setup: &ModeSetup<'a>,
    player: &mut Player,
    entry: LoggedRound,
    terms: &LogTerms,
    found: &mut Verification<'a>,
) -> Result<(), Fault> {
    let stake = if entry.is_in_bets { None } else { entry.stake.or(terms.stake) };
    let bet = stake.map_or(1.0, |stake| stake / setup.mode.cost.to_f64());
    // A wallet pays whole coins.
    let wallet = if stake.is_some() { engines.model.wallet.as_ref() } else { None };
    let coin = wallet.and_then(|wallet| Ratio::from_decimal(wallet.coin)).map_or(0.0, Ratio::to_f64);
    let mut replay = |filling: u64| {
        let mut chance = LoggedChance::new(setup, entry.given.clone(), terms.first_stop, setup.rng(4, filling));
        player.play(&mut chance, &mut ()).map(|round| (setup.bets(round.win), round.void, chance))
    };
    let (win, is_void, chance) = replay(0)?;
    if chance.ran_out == Some("stops") && !entry.names_stops {
        let help = "each line is like {\"stops\": [[3, 17, 5, 22, 9]], \"win\": 2.5}";
        return Err(parsheet_analysis::usage("it has no `stops`", help));
    }
    let lacking: Vec<&'static str> =
        KINDS.iter().zip(chance.drawn).filter(|(_, drawn)| *drawn > 0).map(|(kind, _)| *kind).collect();
    let unused = KINDS.iter().zip(&chance.given).find(|(_, left)| !left.is_empty());
    let is_over_cap = setup.slot.max_win.is_some_and(|cap| entry.win > cap.to_f64() * bet * (1.0 + 1e-9) + coin);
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
        (_, Some("stops"), _) => "the model plays more spins than the log has; those below were drawn at random".into(),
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
        let round = setup.trace(player, &chance.picks)?;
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
