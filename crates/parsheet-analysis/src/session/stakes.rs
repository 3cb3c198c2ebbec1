//! What rounding wins to whole coins costs the player, at each stake.

use super::player::RoundPlayer;
use super::{Ledger, SessionPlan, Wallet};
use crate::engines::usage;
use crate::{Engines, Stream};
use dashu_ratio::RBig;
use parsheet_load::Model;
use parsheet_model::{Fault, Ratio, Rounding, WalletTerms, WinRounding};
use parsheet_play::Rng;
use parsheet_stats::{Distribution, Figure, ModeFigures};
use rust_decimal::{Decimal, prelude::ToPrimitive};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// Wins less likely than this go into the error bound.
const NEGLIGIBLE: f64 = 1e-20;
/// The work spent on sampling wins where their distribution isn't derived, in base spins of a kernel.
const SAMPLE_SPINS: f64 = 1e7;
/// The most rounds in the sample ledger.
const LONGEST_LEDGER: u64 = 100_000;

/// What the wallet's rounding does at each of its stakes.
#[derive(Clone, Debug, Serialize)]
pub struct WalletFigures {
    pub coin: f64,
    pub rounding: &'static str,
    pub stakes: Vec<StakeRounding>,
    /// One session, played through the wallet.
    pub sample_ledger: Ledger,
}

/// The RTP that each way of rounding takes from the player. Rounding to nearest may give some.
#[derive(Clone, Debug, Serialize)]
pub struct StakeRounding {
    pub stake: f64,
    pub down: Figure,
    pub nearest: Figure,
    pub carry: Figure,
}

/// The rounding of wins to coins at one stake.
pub(crate) struct WinRounder {
    coins_in_bet: u64,
    rounding: Rounding,
}

impl WinRounder {
    fn new(terms: &WalletTerms, stake: Decimal, rounding: WinRounding) -> Option<WinRounder> {
        let coins_in_bet = stake.checked_div(terms.coin)?.to_u64().filter(|&coins| coins < u64::MAX / 100)?;
        Some(WinRounder { coins_in_bet, rounding: rounding.of_coins() })
    }

    pub fn of_stake(model: &Model, stake: Ratio) -> Result<WinRounder, Fault> {
        let help = "add one, as in `wallet: {stakes: [0.2, 1], coin: 0.01, rounding: down}`";
        let terms =
            model.wallet.as_ref().ok_or_else(|| usage("a stake needs a wallet, and the model has none", help))?;
        let listed = stake.to_decimal().filter(|stake| terms.stakes.contains(stake));
        listed.and_then(|stake| WinRounder::new(terms, stake, terms.rounding)).ok_or_else(|| {
            let stakes: Vec<String> = terms.stakes.iter().map(Decimal::to_string).collect();
            usage(
                format!("the wallet has no stake of {}", stake.to_f64()),
                format!("choose from {}", stakes.join(", ")),
            )
        })
    }

    /// Returns the unit of rounded wins, as the numerator and the denominator of a fraction of a bet.
    pub fn unit(&self) -> (u64, u64) {
        (1, self.coins_in_bet * 10u64.pow(self.rounding.places()))
    }

    /// Converts a win of `steps` steps to coins, before rounding and after. A step is `step.0 / step.1` bets.
    fn coins(&self, steps: u64, step: (u64, u64)) -> (RBig, RBig) {
        let coins =
            RBig::from(u128::from(steps) * u128::from(step.0)) * RBig::from(self.coins_in_bet) / RBig::from(step.1);
        let rounded = self.rounding.of_fraction(&coins);
        (coins, rounded)
    }

    /// Returns a win after rounding, as a number of `unit`s. Returns `u64::MAX` if it is too large.
    pub fn units(&self, steps: u64, step: (u64, u64)) -> u64 {
        (self.coins(steps, step).1 * RBig::from(10u64.pow(self.rounding.places())))
            .floor()
            .try_into()
            .unwrap_or(u64::MAX)
    }

    /// Returns what rounding takes from a win, in bets.
    fn loss(&self, steps: u64, step: (u64, u64)) -> f64 {
        let (coins, rounded) = self.coins(steps, step);
        (coins - rounded).to_f64().value() / self.coins_in_bet as f64
    }

    /// Returns what rounding takes from a round on average, in bets.
    pub fn mean_loss(&self, wins: &Distribution) -> Figure {
        if self.loss(1, wins.step) == 0.0 {
            return Figure::exact(0.0);
        }
        let (likely, unlikely): (Vec<_>, Vec<_>) = wins.atoms.iter().partition(|(_, chance)| *chance > NEGLIGIBLE);
        let unknown: f64 = unlikely.iter().chain(&wins.tail).map(|(_, chance)| chance).sum();
        let loss = likely.iter().map(|&(steps, chance)| chance * self.loss(steps, wins.step)).sum();
        Figure::within(loss, unknown / self.unit().1 as f64)
    }

    /// Returns the distribution of the rounded wins, or `None` if a win is too large.
    pub fn distribution(&self, wins: &Distribution) -> Option<Distribution> {
        let round = |&(steps, chance): &(u64, f64)| {
            Some((self.units(steps, wins.step), chance)).filter(|&(units, _)| units < u64::MAX)
        };
        let tail = wins.tail.as_ref().map_or(Some(None), |tail| round(tail).map(Some))?;
        Some(Distribution { step: self.unit(), atoms: wins.atoms.iter().map(round).collect::<Option<_>>()?, tail })
    }
}

/// Returns the cost of each way of rounding at each stake, with a sample ledger, if the model has a wallet.
pub(super) fn wallet_figures(
    engines: &Engines,
    mode: usize,
    plan: &SessionPlan,
    round: &ModeFigures,
) -> Result<Option<WalletFigures>, Fault> {
    let Some(terms) = &engines.model.wallet else { return Ok(None) };
    let too_large =
        || usage("the wallet's amounts are too large to count in coins", "use a larger coin or smaller stakes");
    let ((mut rounds, ticks_per_bet), cost) =
        (RoundPlayer::new(engines.model, mode, engines.kernels(mode)), engines.cost(mode));
    let task = format!("wallet of {}", engines.name(mode));
    let (run, control) = engines.run(mode, Stream::Wallet, &task, engines.rounds_for(mode, SAMPLE_SPINS));
    let (mut rng, mut counts) = (Rng::new(run.seed, run.stream, 0), FxHashMap::<u64, u64>::default());
    for _ in (0..run.rounds).take_while(|_| round.distribution.is_none() && !control.is_cancelled()) {
        *counts.entry(rounds.play(&mut rng)?).or_default() += 1;
    }
    let taken = |stake: Decimal, rounding: WinRounding| {
        let rounder = WinRounder::new(terms, stake, rounding).ok_or_else(too_large)?;
        let sampled = || {
            let losses =
                counts.iter().map(|(&ticks, &rounds)| (rounder.loss(ticks, (1, ticks_per_bet)), rounds as f64));
            let (sum, squares) =
                losses.fold((0.0, 0.0), |sums, (loss, rounds)| (sums.0 + rounds * loss, sums.1 + rounds * loss * loss));
            Figure::sample_mean(sum, squares, counts.values().sum::<u64>().max(1))
        };
        let loss = round.distribution.as_ref().map_or_else(sampled, |wins| rounder.mean_loss(wins));
        Ok::<_, Fault>(loss.scaled(1.0 / cost.to_f64()))
    };
    let row = |&stake: &Decimal| {
        let [down, nearest, carry] = WinRounding::NAMED.map(|(_, rounding)| taken(stake, rounding));
        Ok::<_, Fault>(StakeRounding {
            stake: stake.to_f64().unwrap_or(f64::NAN),
            down: down?,
            nearest: nearest?,
            carry: carry?,
        })
    };
    let stakes = terms.stakes.iter().map(row).collect::<Result<_, _>>()?;

    let stake = plan.stake.and_then(Ratio::to_decimal).unwrap_or(terms.stakes[0]);
    let in_money = |above: u64, below: u64| Decimal::from(above).checked_mul(stake)?.checked_div(below.into());
    let price = in_money(cost.numerator() as u64, cost.denominator() as u64).ok_or_else(too_large)?;
    let mut wallet = Wallet::new(terms.clone());
    for _ in 0..plan.rounds.min(LONGEST_LEDGER) {
        if wallet.stake(price).or_else(|_| wallet.reset().and_then(|()| wallet.stake(price))).is_err() {
            break;
        }
        wallet
            .settle(in_money(rounds.play(&mut rng)?, ticks_per_bet).ok_or_else(too_large)?)
            .map_err(|_| too_large())?;
    }
    let rounding =
        WinRounding::NAMED.iter().find(|(_, rounding)| *rounding == terms.rounding).map_or("", |(name, _)| name);
    Ok(Some(WalletFigures {
        coin: terms.coin.to_f64().unwrap_or(f64::NAN),
        rounding,
        stakes,
        sample_ledger: wallet.ledger().clone(),
    }))
}
