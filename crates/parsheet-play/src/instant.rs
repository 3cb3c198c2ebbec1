//! Playing instant games: balls bounce, cards are drawn, and a crash point is drawn.

use crate::Rng;
use crate::simulate::{Control, Run, Tally, in_batches};
use dashu_ratio::RBig;
use parsheet_model::{Button, Crash, Diagnostic, Fault, HiLo, HiLoBet, Instant, InstantKind, Ratio};
use rust_decimal::Decimal;
use rustc_hash::FxHashMap;

/// The number of ticks in a bet, where no fewer make every pay whole. Pays then go to the nearest tick.
const FINEST: i64 = 1_000_000_000;
/// The most runs of Hi-Lo calls whose payouts are remembered.
const MOST_RUNS: usize = 200_000;
/// A crash point is the return divided by a uniform number, which has this many values.
const UNIFORM_STEPS: u64 = 1_000_000_000_000_000_000;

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
    pub ticks_per_bet: u64,
    cap: Option<u64>,
    prepared: Prepared<'a>,
}

/// One mode of a game, prepared for play. Pays are in ticks, and are `None` where they are too large to tally.
enum Prepared<'a> {
    Plinko {
        right: Ratio,
        pays: Vec<Option<u64>>,
    },
    HiLo(HiLoDealer<'a>),
    Crash {
        rules: &'a Crash,
        target: Decimal,
        scaled_return: Decimal,
        pay: Option<u64>,
    },
    /// Each pay, with the sum of the weights up to and including its own.
    Outcomes(Vec<(u64, u64)>),
}

/// Rounds a pay to the nearest tick, though never to 0 unless it is 0.
fn to_ticks(bets: &RBig, ticks_per_bet: u64) -> Option<u64> {
    u64::try_from((bets * RBig::from(ticks_per_bet)).round()).ok().map(|ticks| ticks.max((!bets.is_zero()).into()))
}

fn quotient(number: Ratio) -> Decimal {
    Decimal::from(number.numerator()) / Decimal::from(number.denominator())
}

fn happens(chance: Ratio, rng: &mut Rng) -> bool {
    !chance.is_zero() && rng.below(chance.denominator() as u64) < chance.numerator() as u64
}

impl<'a> InstantPlayer<'a> {
    pub fn new(game: &'a Instant, mode: usize) -> InstantPlayer<'a> {
        let amounts = match &game.kind {
            InstantKind::Plinko(boards) => Some(boards[mode].pays.clone()),
            InstantKind::HiLo(rules, _) => {
                rules.round_payout.and_then(|to| Some(vec![Ratio::new(1, 10i128.pow(to.places()))?]))
            }
            InstantKind::Crash(_, targets) => Some(vec![targets[mode]]),
            InstantKind::Outcomes(_) => Ratio::new(1, 100).map(|hundredth| vec![hundredth]),
        };
        let tick = amounts.and_then(|all| all.into_iter().chain(game.max_win).try_fold(Ratio::ONE, Ratio::gcd));
        let ticks_per_bet = tick.map_or(FINEST, |tick| tick.denominator().min(FINEST)) as u64;
        let ticks = |bets: Ratio| to_ticks(&game.capped(bets).to_big(), ticks_per_bet);
        let prepared = match &game.kind {
            InstantKind::Plinko(boards) => Prepared::Plinko {
                right: boards[mode].right,
                pays: boards[mode].pays.iter().copied().map(ticks).collect(),
            },
            InstantKind::HiLo(rules, bets) => {
                Prepared::HiLo(HiLoDealer::new(rules, bets[mode], game.max_win, ticks_per_bet))
            }
            InstantKind::Crash(rules, targets) => {
                let target = game.capped(targets[mode]);
                let scaled_return =
                    quotient(rules.return_at(target).unwrap_or_default()) * Decimal::from(UNIFORM_STEPS);
                Prepared::Crash { rules, target: quotient(target), scaled_return, pay: ticks(target) }
            }
            InstantKind::Outcomes(lookups) => {
                let running =
                    |sum: &mut u64, &(win, weight): &(u64, u64)| Some((win, *sum + weight)).inspect(|row| *sum = row.1);
                Prepared::Outcomes(lookups[mode].wins.iter().scan(0, running).collect())
            }
        };
        InstantPlayer { ticks_per_bet, cap: game.max_win.and_then(ticks), prepared }
    }

    /// Plays a round, and returns its win in ticks.
    pub fn play(&mut self, rng: &mut Rng) -> Result<u64, Fault> {
        let win = match &mut self.prepared {
            Prepared::Plinko { right, pays } => pays[(1..pays.len()).filter(|_| happens(*right, rng)).count()],
            Prepared::HiLo(dealer) => dealer.play(rng),
            Prepared::Outcomes(rows) => {
                let ticket = rng.below(rows[rows.len() - 1].1);
                Some(rows[rows.partition_point(|row| row.1 <= ticket)].0)
            }
            Prepared::Crash { rules, .. } if happens(rules.instant_bust, rng) => Some(0),
            Prepared::Crash { rules, target, scaled_return, pay } => {
                let point = *scaled_return / Decimal::from(1 + rng.below(UNIFORM_STEPS));
                if rules.round_point.map_or(point, |rounding| rounding.of(point)) >= *target { *pay } else { Some(0) }
            }
        };
        win.ok_or_else(|| Diagnostic::error(None, "a win is too large to tally; set `max_win`").into())
    }
}

/// Plays Hi-Lo, and remembers the payout of each run of calls that it has met.
struct HiLoDealer<'a> {
    rules: &'a HiLo,
    bet: HiLoBet,
    cap: Option<Ratio>,
    ticks_per_bet: u64,
    /// The buttons that the strategy may press on each card, starting with the lowest card.
    choices: Vec<Vec<Button>>,
    /// Runs of winning calls: the product of their odds, and the pay if the player cashes out there.
    runs: Vec<(RBig, Option<Option<u64>>)>,
    /// The run that follows from a run and one more call, keyed by the run and the call's winning ranks.
    longer: FxHashMap<(usize, u32), usize>,
}

impl<'a> HiLoDealer<'a> {
    fn new(rules: &'a HiLo, bet: HiLoBet, cap: Option<Ratio>, ticks_per_bet: u64) -> HiLoDealer<'a> {
        let choices = (1..=rules.ranks).map(|card| rules.choices(bet.strategy, card)).collect();
        HiLoDealer {
            rules,
            bet,
            cap,
            ticks_per_bet,
            choices,
            runs: vec![(RBig::ONE, None)],
            longer: FxHashMap::default(),
        }
    }

    fn play(&mut self, rng: &mut Rng) -> Option<u64> {
        if self.runs.len() > MOST_RUNS {
            self.runs.truncate(1);
            self.longer.clear();
        }
        let ranks = u64::from(self.rules.ranks);
        let (mut card, mut run, mut calls) = (1 + rng.below(ranks) as u32, 0, 0);
        loop {
            let button = match &self.choices[card as usize - 1][..] {
                [] => None,
                [only] => Some(only),
                both => Some(&both[rng.below(2) as usize]),
            };
            card = 1 + rng.below(ranks) as u32;
            match button {
                None => continue,
                Some(button) if button.wins_on.contains(&card) => calls += 1,
                Some(_) => return Some(0),
            }
            run = self.lengthen(run, button?.winning_ranks(), calls);
            if let Some(pay) = self.runs[run].1 {
                return pay;
            }
        }
    }

    /// Returns the index of the run that one more winning call makes of `run`.
    fn lengthen(&mut self, run: usize, winning_ranks: u32, calls: u32) -> usize {
        *self.longer.entry((run, winning_ranks)).or_insert_with(|| {
            let product = &self.runs[run].0 * self.rules.stored_odds(winning_ranks);
            let win = self.bet.cash_out(calls, &self.rules.payout(&product), self.cap);
            self.runs.push((product, win.map(|win| to_ticks(&win, self.ticks_per_bet))));
            self.runs.len() - 1
        })
    }
}
