//! Playing a server's log again by the plain rules, a round at a time.

use crate::frequencies::{Frequencies, FrequencyTests};
use crate::instant::InstantSetup;
use crate::logged_rounds::{LogKind, LoggedRound, Unread, read};
use crate::mode_setup::set_up_mode;
use crate::replay::{Replayed, Replayer, Setup};
use crate::state;
use crate::trace::Trace;
use parsheet_analysis::{Engines, Identity, usage};
use parsheet_load::read_index;
use parsheet_model::{Fault, Ratio};
use parsheet_play::Carried;
use std::collections::HashMap;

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
    /// The tests of how often each choice came up. They are absent if all the rounds were chosen ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequencies: Option<FrequencyTests>,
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

/// What the rounds so far have left. `None` stands for what an unchecked or a wrong round has left unknown.
#[derive(Default)]
struct Memory {
    /// The state of each player. One who is new starts from a reset.
    states: HashMap<Option<String>, Option<Vec<Ratio>>>,
    /// The pots, which all players share.
    pots: Option<Vec<Ratio>>,
}

/// A check of a log that is under way.
struct Checker<'c, 'a> {
    engines: &'c Engines<'a>,
    terms: &'c LogTerms,
    players: Vec<Replayer<'c, 'a>>,
    memory: Memory,
    frequencies: Frequencies,
    found: Verification<'a>,
}

/// Checks every round at `path`, which is a log or an exported folder.
pub fn verify<'a>(engines: &Engines<'a>, path: &Path, terms: &LogTerms) -> Result<Verification<'a>, Fault> {
    let set_up = |mode: usize| match InstantSetup::of(engines, mode) {
        Some(setup) => Ok(Setup::Instant(setup)),
        None => set_up_mode(engines, mode, "checked").map(|setup| Setup::Slot(setup.into())),
    };
    let setups: Vec<Setup> = engines.select(None)?.into_iter().map(set_up).collect::<Result<_, _>>()?;
    let (rounds, agreed, disagreed, unchecked, missing_choices, unread, first_disagreements, frequencies) =
        Default::default();
    let identity = engines.identity();
    let mut checker = Checker {
        engines,
        terms,
        players: setups.iter().map(Replayer::new).collect(),
        memory: Memory { pots: engines.model.slot().map(|slot| Carried::at_reset(slot).pots), ..Memory::default() },
        frequencies: Frequencies::default(),
        found: Verification {
            identity,
            rounds,
            agreed,
            disagreed,
            unchecked,
            missing_choices,
            unread,
            first_disagreements,
            frequencies,
        },
    };
    let books = |mode: parsheet_load::IndexedMode| Ok((path.join(mode.events), engines.select(Some(&mode.name))?[0]));
    let logs = match path.is_dir() {
        true => read_index(path)?.into_iter().map(books).collect::<Result<_, Fault>>()?,
        false => vec![(path.to_owned(), terms.mode)],
    };
    let modes: HashMap<&str, usize> = (0..setups.len()).map(|mode| (engines.name(mode), mode)).collect();
    let (mut unread, control) = (Unread::default(), engines.settings.control.doing("checking rounds"));
    for (log, usual) in logs {
        read(&log, LogKind::of(engines.model), &mut unread, &mut |entry| {
            let line = entry.line;
            let at_line = |mut fault: Fault| {
                if fault.span.is_none() {
                    fault.message = format!("{}, line {line}: {}", log.display(), fault.message);
                }
                fault
            };
            let named = |name: &String| {
                modes.get(&**name).map_or_else(|| engines.select(Some(name)).map(|modes| modes[0]), |&mode| Ok(mode))
            };
            let mode = entry.mode.as_ref().map_or(Ok(usual), named).map_err(at_line)?;
            checker.judge(mode, entry).map_err(at_line)?;
            Ok(!control.is_cancelled())
        })?;
    }
    let (identity, unread, frequencies) = (engines.identity(), unread.into_names(), checker.frequencies.tests());
    Ok(Verification { identity, unread, frequencies, ..checker.found })
}

impl Checker<'_, '_> {
    /// Sets the state that a round starts from: what the log gives, and for the rest what earlier rounds have left. Says
    /// whether all of it is known, and how it differs from what the same player's last round left.
    fn start(&mut self, mode: usize, entry: &LoggedRound) -> Result<(bool, Option<String>), Fault> {
        let Some(slot) =
            self.engines.model.slot_of(mode).filter(|_| LogKind::of(self.engines.model) == LogKind::SlotWithState)
        else {
            return Ok((true, None));
        };
        let reset = Carried::at_reset(slot);
        let (last, is_new) =
            self.memory.states.get(&entry.player).map_or((Some(&reset.state), true), |last| (last.as_ref(), false));
        let (last, pots) =
            if entry.is_chosen { (Some(&reset.state), Some(&reset.pots)) } else { (last, self.memory.pots.as_ref()) };
        let left = Carried { state: last.unwrap_or(&reset.state).clone(), pots: pots.unwrap_or(&reset.pots).clone() };
        let mut start = left.clone();
        state::apply(slot, &entry.state, &mut start).map_err(|(cause, help)| usage(cause, help))?;
        self.players[mode].start_from(&start);
        let given_pots = entry.state.keys().filter(|name| name.starts_with("pot(")).count();
        let is_known = (last.is_some() || entry.state.len() - given_pots == reset.state.len())
            && (pots.is_some() || given_pots == reset.pots.len());
        // A log that names its players has all their rounds. Pots grow with the play of others too.
        let follows = entry.player.is_some() && !is_new && last.is_some() && !entry.is_chosen;
        let jump = state::difference(slot, &Carried { pots: left.pots.clone(), ..start }, &left).filter(|_| follows);
        Ok((is_known, jump.map(|jump| format!("the log starts it with {jump}"))))
    }

    /// Says how the state that the log gives for a round's end differs from the model's.
    fn wrong_end(&self, mode: usize, entry: &LoggedRound, carried: &Carried) -> Result<Option<String>, Fault> {
        let Some(slot) = self.engines.model.slot_of(mode).filter(|_| !entry.state_after.is_empty()) else {
            return Ok(None);
        };
        let mut logged = carried.clone();
        state::apply(slot, &entry.state_after, &mut logged).map_err(|(cause, help)| usage(cause, help))?;
        Ok(state::difference(slot, &logged, carried).map(|difference| format!("the log leaves {difference}")))
    }

    /// Replays one logged round, and counts it as agreed, disagreed or unchecked.
    fn judge(&mut self, mode: usize, entry: LoggedRound) -> Result<(), Fault> {
        let (engines, first_stop) = (self.engines, self.terms.first_stop);
        let stake = if entry.is_in_bets { None } else { entry.stake.or(self.terms.stake) };
        let bet = stake.map_or(1.0, |stake| stake / engines.cost(mode).to_f64());
        // A wallet pays whole coins.
        let wallet = if stake.is_some() { engines.model.wallet.as_ref() } else { None };
        let coin = wallet.and_then(|wallet| Ratio::from_decimal(wallet.coin)).map_or(0.0, Ratio::to_f64);
        let (has_state, wrong_start) = self.start(mode, &entry)?;
        self.frequencies.mode = (mode + 1, engines.slot_number(mode) > 0);
        let (player, frequencies) =
            (&mut self.players[mode], (has_state && !entry.is_chosen).then_some(&mut self.frequencies));
        let Replayed { win, is_void, given, carried, round } =
            player.replay(entry.given.clone(), first_stop, 0, frequencies)?;
        if given.ran_out == Some("stops") && !entry.names_stops {
            return Err(usage("it has no `stops`", "each line is like {\"stops\": [[3, 17, 5, 22, 9]], \"win\": 2.5}"));
        }
        let slot = engines.model.slot_of(mode);
        let cap = slot.map_or(engines.model.max_win(), |slot| {
            slot.max_win.filter(|_| slot.jackpots.iter().all(|pot| !pot.outside_cap))
        });
        let is_over_cap = cap.is_some_and(|cap| entry.win > cap.to_f64() * bet * (1.0 + 1e-9) + coin);
        let mut differs = |filling: u64| {
            player
                .replay(entry.given.clone(), first_stop, filling, None)
                .map_or(true, |other| other.win != win || other.carried != carried)
        };
        let is_open = !has_state
            || given.has_guessed
            || given.mistake.is_none() && given.drawn == ["values"] && (1..FILLINGS).any(&mut differs);
        let wrong_end = self.wrong_end(mode, &entry, &carried)?;
        if LogKind::of(engines.model) == LogKind::SlotWithState && !entry.is_chosen {
            let is_followed = !is_open && given.is_on_track() && given.unused().is_none();
            self.memory
                .states
                .insert(entry.player.clone(), (is_followed || carried.state.is_empty()).then_some(carried.state));
            self.memory.pots = (is_followed || carried.pots.is_empty()).then_some(carried.pots);
        }
        let found = &mut self.found;
        found.rounds += 1;
        let cause = match (&given.mistake, given.ran_out, given.unused(), wrong_start) {
            _ if is_open && is_over_cap => format!("the log pays {} bets, which is over the cap", entry.win / bet),
            _ if is_open => {
                let lacking = if has_state { given.drawn } else { vec!["state"] };
                found.unchecked += 1;
                found.missing_choices.extend(
                    lacking.into_iter().filter(|kind| !found.missing_choices.contains(kind)).collect::<Vec<_>>(),
                );
                return Ok(());
            }
            (.., Some(wrong_start)) => wrong_start,
            (Some(mistake), ..) => format!("{mistake}; the one below was drawn at random"),
            _ if is_void => "its first spin doesn't meet the mode's `given`".into(),
            (_, Some("stops"), ..) => {
                "the model plays more spins than the log has; those below were drawn at random".into()
            }
            (_, Some(kind), ..) => {
                format!("the model needs more `{kind}` than the log has; those below were drawn at random")
            }
            (_, _, Some((kind, left)), _) => format!("the model's round ends with {left} of its `{kind}` unused"),
            _ if (entry.win - win * bet).abs() > 1e-9 * entry.win.max(bet) + 0.999_999 * coin => {
                format!("the log pays {} bets, and the model {win}", entry.win / bet)
            }
            _ if let Some(wrong_end) = wrong_end => wrong_end,
            _ => {
                found.agreed += 1;
                return Ok(());
            }
        };
        found.disagreed += 1;
        if found.first_disagreements.len() < MOST_SHOWN {
            let round = self.players[mode].trace(round)?;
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
