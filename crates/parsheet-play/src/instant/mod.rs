//! Playing instant games: balls bounce or are drawn, tiles and cards are turned, and a crash point is drawn.
//!
//! Nothing here reads the chance of an outcome, so a simulation is a second reading of the rules.

mod dealer;
mod hilo;

pub use dealer::{DrawKind, InstantDealer, InstantStep};

use crate::simulate::{Control, Run, Tally, in_batches};
use dashu_ratio::RBig;
use dealer::{listed, several};
use hilo::HiLoPlayer;
use parsheet_model::{Crash, Diagnostic, DrawOdds, Fault, Hazard, Instant, InstantKind, Ratio, Rounding, StepLadder};
use rust_decimal::Decimal;

/// The number of ticks in a bet, where no fewer make every pay whole. Pays then go to the nearest tick.
const FINEST: i64 = 1_000_000_000;

/// Plays the rounds of one mode on all threads, and tallies their wins.
pub fn simulate(game: &Instant, mode: usize, run: Run, control: &Control) -> Result<Tally, Fault> {
    let empty = Tally::new(InstantPlayer::new(game, mode).ticks_per_bet, 0, 0);
    let workers = in_batches(
        run,
        control,
        || (InstantPlayer::new(game, mode), empty.clone()),
        |(player, tally), rng, rounds| {
            (0..rounds).try_for_each(|_| {
                let win = player.play(rng)?;
                tally.add_wins(win, Some(win) == player.cap, 1)
            })
        },
    )?;
    workers.iter().try_fold(empty.clone(), |sum, (_, tally)| sum.merged(tally))
}

/// Plays the rounds of one mode of an instant game.
pub struct InstantPlayer<'a> {
    game: &'a Instant,
    pub ticks_per_bet: u64,
    /// The cap, in ticks.
    pub cap: Option<u64>,
    prepared: Prepared<'a>,
}

/// One mode of a game, prepared for play. Pays are in ticks, and are `None` where they are too large to tally.
enum Prepared<'a> {
    Draw {
        odds: &'a DrawOdds,
        pays: Vec<Option<u64>>,
    },
    Ladder {
        ladder: &'a StepLadder,
        steps: usize,
        pay: Option<u64>,
    },
    HiLo(HiLoPlayer<'a>),
    Crash {
        rules: &'a Crash,
        target: Decimal,
        pays_back: Decimal,
        pay: Option<u64>,
    },
    /// Each pay, with the sum of the weights up to and including its own.
    Outcomes(Vec<(u64, u64)>),
}

/// Returns what a round is paid for a pay, to the nearest tick, though never 0 unless it is paid nothing.
fn to_ticks(game: &Instant, bets: &RBig, ticks_per_bet: u64) -> Option<u64> {
    let paid = game.paid(bets);
    u64::try_from((&paid * RBig::from(ticks_per_bet)).round()).ok().map(|ticks| ticks.max((!paid.is_zero()).into()))
}

fn quotient(number: Ratio) -> Decimal {
    Decimal::from(number.numerator()) / Decimal::from(number.denominator())
}

/// Returns amounts of which each of the mode's wins is a sum, if there are any that fit.
fn amounts(game: &Instant, mode: usize) -> Option<Vec<Ratio>> {
    match &game.kind {
        _ if game.round_win.is_some() => game.round_win.map(|rounding| vec![rounding.unit()]),
        InstantKind::Draws(draws) => Some(draws[mode].pays.clone()),
        InstantKind::Ladders(ladders) => {
            Some(vec![Ratio::from_big(&game.paid(&ladders[mode].pays[ladders[mode].steps(game.max_win) - 1]))?])
        }
        InstantKind::HiLo(rules, _) => rules.round_payout.map(Rounding::unit).map(|unit| vec![unit]),
        InstantKind::Crash(_, targets) => Some(vec![targets[mode]]),
        InstantKind::Outcomes(_) => Ratio::new(1, 100).map(|hundredth| vec![hundredth]),
    }
}

impl<'a> InstantPlayer<'a> {
    pub fn new(game: &'a Instant, mode: usize) -> InstantPlayer<'a> {
        let tick =
            amounts(game, mode).and_then(|all| all.into_iter().chain(game.max_win).try_fold(Ratio::ONE, Ratio::gcd));
        let ticks_per_bet = tick.map_or(FINEST, |tick| tick.denominator().min(FINEST)) as u64;
        let ticks = |bets: Ratio| to_ticks(game, &bets.to_big(), ticks_per_bet);
        let prepared = match &game.kind {
            InstantKind::Draws(draws) => {
                Prepared::Draw { odds: &draws[mode].odds, pays: draws[mode].pays.iter().copied().map(ticks).collect() }
            }
            InstantKind::Ladders(ladders) => {
                let (ladder, steps) = (&ladders[mode], ladders[mode].steps(game.max_win));
                Prepared::Ladder { ladder, steps, pay: to_ticks(game, &ladder.pays[steps - 1], ticks_per_bet) }
            }
            InstantKind::HiLo(rules, bets) => Prepared::HiLo(HiLoPlayer::new(game, rules, bets[mode])),
            InstantKind::Crash(rules, targets) => {
                let target = game.capped(targets[mode]);
                let pays_back = quotient(rules.return_at(target).unwrap_or_default());
                Prepared::Crash { rules, target: quotient(target), pays_back, pay: ticks(target) }
            }
            InstantKind::Outcomes(lookups) => {
                let running =
                    |sum: &mut u64, &(win, weight): &(u64, u64)| Some((win, *sum + weight)).inspect(|row| *sum = row.1);
                Prepared::Outcomes(lookups[mode].wins.iter().scan(0, running).collect())
            }
        };
        InstantPlayer { game, ticks_per_bet, cap: game.max_win.and_then(ticks), prepared }
    }

    /// Plays a round, and returns its win in ticks.
    pub fn play(&mut self, dealer: &mut impl InstantDealer) -> Result<u64, Fault> {
        let win = match &mut self.prepared {
            Prepared::Draw { odds, pays } => pays[draw(odds, dealer)],
            Prepared::Ladder { ladder, steps, pay } => {
                if climb(self.game, ladder, *steps, dealer) {
                    *pay
                } else {
                    Some(0)
                }
            }
            Prepared::HiLo(player) => player.play(dealer, |bets| to_ticks(self.game, bets, self.ticks_per_bet)),
            Prepared::Outcomes(rows) => {
                let ticket = dealer.one_of(DrawKind::Number, rows[rows.len() - 1].1, 0);
                Some(rows[rows.partition_point(|row| row.1 <= ticket)].0)
            }
            Prepared::Crash { rules, target, pays_back, pay } => {
                let is_bust = !rules.instant_bust.is_zero() && dealer.happens(DrawKind::Bust, rules.instant_bust);
                let point = if is_bust { Decimal::ZERO } else { dealer.crash_point(*pays_back, rules.round_point) };
                let number = |decimal: Decimal| f64::try_from(decimal).unwrap_or(f64::MAX);
                dealer.show(|| InstantStep::Point { point: number(point), target: number(*target) });
                if point >= *target { *pay } else { Some(0) }
            }
        };
        win.ok_or_else(|| Diagnostic::error(None, "a win is too large to tally; set `max_win`").into())
    }
}

/// Makes the game's draw, and returns the index of its outcome.
#[inline]
fn draw(odds: &DrawOdds, dealer: &mut impl InstantDealer) -> usize {
    match *odds {
        DrawOdds::Plinko { rows, right } => {
            let mut path = smallvec::SmallVec::<[bool; 32]>::new();
            path.extend((0..rows).map(|_| dealer.happens(DrawKind::Bounces, right)));
            let rights = path.iter().filter(|&&is_right| is_right).count();
            let letters = || path.iter().map(|&is_right| if is_right { 'R' } else { 'L' }).collect();
            dealer.show(|| InstantStep::Drop { path: letters(), bucket: rights + 1 });
            rights
        }
        DrawOdds::Keno { balls, drawn, picks } => {
            let picks = several(picks, |taken| dealer.pick(DrawKind::Picks, balls.into(), taken));
            let drawn = several(drawn, |taken| dealer.one_of(DrawKind::Balls, balls.into(), taken));
            dealer.show(|| InstantStep::Keno {
                picks: listed(picks),
                balls: listed(drawn),
                hits: listed(picks & drawn),
            });
            (picks & drawn).count_ones() as usize
        }
        DrawOdds::Dice { sides, ref wins_on } => {
            let roll = dealer.one_of(DrawKind::Roll, sides.into(), 0);
            let won = wins_on.contains(&(roll as u32));
            dealer.show(|| InstantStep::Roll { roll, won });
            won.into()
        }
        DrawOdds::Counted(ref counts) => {
            let of = counts.iter().sum();
            let number = dealer.one_of(DrawKind::Number, of, 0);
            dealer.show(|| InstantStep::Number { number: number + 1, of });
            crate::owner(counts, number)
        }
    }
}

/// Takes up to so many steps of a ladder, and says whether all were survived.
#[inline]
fn climb(game: &Instant, ladder: &StepLadder, steps: usize, dealer: &mut impl InstantDealer) -> bool {
    let (mut hazards, mut turned) = (0, 0);
    (0..steps).all(|step| {
        let (tile, safe) = match ladder.hazard {
            Hazard::Mines { tiles, mines: count } | Hazard::Tower { tiles, traps: count } => {
                if step == 0 || matches!(ladder.hazard, Hazard::Tower { .. }) {
                    (hazards, turned) =
                        (several(count, |taken| dealer.one_of(DrawKind::Hazards, tiles.into(), taken)), 0);
                    dealer.show(|| InstantStep::Hazards { tiles: listed(hazards), of: tiles });
                }
                let tile = dealer.pick(DrawKind::Turned, tiles.into(), turned);
                turned |= 1 << tile;
                (Some(tile + 1), hazards >> tile & 1 == 0)
            }
            Hazard::Road(ref lanes) => (None, dealer.happens(DrawKind::Lanes, lanes[step])),
        };
        let pay = || if safe { game.paid(&ladder.pays[step]).to_f64().value() } else { 0.0 };
        dealer.show(|| InstantStep::Climb { number: step + 1, tile, safe, pay: pay() });
        safe
    })
}
