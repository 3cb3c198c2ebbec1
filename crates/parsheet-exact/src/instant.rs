//! The laws of instant games, in fractions.

use crate::odds::{Groups, Interner};
use crate::solve::MOST_BITS;
use dashu_int::{UBig, ops::BitTest};
use dashu_ratio::RBig;
use parsheet_model::{Crash, HiLo, HiLoBet, Instant, InstantKind, Ratio, Rounding, paid};
use parsheet_stats::{Distribution, Figure, ModeFigures, bands};
use std::collections::BTreeMap;

/// Each win in bets, with its chance.
pub type Outcomes = BTreeMap<RBig, RBig>;

/// The most cards that are turned in following one Hi-Lo strategy.
const MOST_TURNS: f64 = 2e7;

/// Makes an exact figure of a number, with its fraction unless that is too long.
pub fn figure(number: &RBig) -> Figure {
    let fraction = (number.denominator().bit_len() < MOST_BITS).then(|| number.to_string());
    Figure { fraction, ..Figure::exact(number.to_f64().value()) }
}

pub fn mean(outcomes: &Outcomes) -> RBig {
    outcomes.iter().fold(RBig::ZERO, |sum, (win, chance)| sum + win * chance)
}

/// Returns the figures of one mode. If the mode is out of reach, they hold only a cost and a note.
pub fn figures(game: &Instant, mode: usize, effort: f64) -> ModeFigures {
    let Some(outcomes) = outcomes(game, mode, effort) else {
        let note = "The strategy is out of exact reach: its calls can multiply to too many different payouts.";
        return ModeFigures { cost: Some(1.0), notes: vec![note.into()], ..ModeFigures::default() };
    };
    let mut figures = of_outcomes(&outcomes, game.cost(mode));
    let mean_win = mean(&outcomes);
    let moment = |power: isize| {
        let terms = outcomes.iter().map(|(win, chance)| (win - &mean_win).pow(power) * chance);
        terms.fold(RBig::ZERO, |sum, term| sum + term).to_f64().value()
    };
    figures.skewness = Some(moment(3) / moment(2).powf(1.5)).filter(|skewness| skewness.is_finite()).map(Figure::exact);
    figures.rtp_uncapped = figures.rtp.clone();
    if let Some(cap) = game.max_win {
        let uncapped = outcomes_under(game, None, mode, effort).map(|all| mean(&all));
        figures.rtp_uncapped = uncapped.as_ref().map(figure);
        figures.rtp_removed_by_cap = uncapped.map(|uncapped| figure(&(uncapped - mean(&outcomes))));
        figures.cap_probability = Some(figure(outcomes.get(&cap.to_big()).unwrap_or(&RBig::ZERO)));
    }
    figures
}

/// Returns the wins of a mode after the cap, with their chances, or `None` if they are out of reach.
pub fn outcomes(game: &Instant, mode: usize, effort: f64) -> Option<Outcomes> {
    outcomes_under(game, game.max_win, mode, effort)
}

/// Returns the wins that the mode would have under this cap.
fn outcomes_under(game: &Instant, cap: Option<Ratio>, mode: usize, effort: f64) -> Option<Outcomes> {
    let wins: Vec<(RBig, RBig)> = match &game.kind {
        InstantKind::Draws(draws) => {
            draws[mode].pays.iter().map(|pay| pay.to_big()).zip(draws[mode].odds.chances()).collect()
        }
        InstantKind::Ladders(ladders) => {
            let (ladder, steps) = (&ladders[mode], ladders[mode].steps(cap));
            vec![(ladder.pays[steps - 1].clone(), ladder.hazard.chances(steps).pop()?)]
        }
        InstantKind::HiLo(rules, bets) => hilo_wins(rules, bets[mode], cap, effort)?,
        InstantKind::Crash(rules, targets) => {
            let target = cap.map_or(targets[mode], |cap| cap.min(targets[mode]));
            vec![(target.to_big(), reaching(rules, target)?)]
        }
        InstantKind::Outcomes(lookups) => {
            let (wins, share) =
                (&lookups[mode].wins, |part: u64, whole: u64| RBig::from_parts(part.into(), whole.into()));
            let total = wins.iter().map(|&(_, weight)| weight).sum();
            wins.iter().map(|&(win, weight)| (share(win, 100), share(weight, total))).collect()
        }
    };
    Some(with_losses(wins.into_iter().map(|(win, chance)| (paid(&win, cap, game.round_win), chance)).collect()))
}

/// Merges equal wins, and gives whatever chance they leave to a win of nothing.
pub fn with_losses(wins: Vec<(RBig, RBig)>) -> Outcomes {
    let lost = wins.iter().fold(RBig::ONE, |rest, (_, chance)| rest - chance);
    let mut outcomes = Outcomes::new();
    for (win, chance) in wins.into_iter().chain([(RBig::ZERO, lost)]).filter(|(_, chance)| !chance.is_zero()) {
        *outcomes.entry(win).or_default() += chance;
    }
    outcomes
}

/// Returns the chance that the crash point is at least `target`, or `None` below the table of returns.
///
/// It is `min(1, return / x) · (1 − instant_bust)`, where `x` is the least point that is rounded to `target` or above.
pub fn reaching(rules: &Crash, target: Ratio) -> Option<RBig> {
    let least = rules.round_point.map_or(target.to_big(), |rounding| {
        let unit = RBig::ONE / RBig::from(10u64.pow(rounding.places()));
        let shown = RBig::from((target.to_big() / &unit).ceil()) * &unit;
        if matches!(rounding, Rounding::Nearest(_)) { shown - unit / RBig::from(2) } else { shown }
    });
    Some((rules.return_at(target)?.to_big() / least).min(RBig::ONE) * (RBig::ONE - rules.instant_bust.to_big()))
}

/// Returns the wins of a Hi-Lo strategy with their chances, or `None` if they are out of reach.
///
/// The chain advances a call at a time. Its state is the card shown and the product of the odds so far, and a state's
/// chance is its whole weight over `total`. Each call multiplies `total` by `2 · ranks`, for the choice between up to
/// two buttons and for the next card. A state leaves the chain when the strategy cashes out.
pub fn hilo_wins(rules: &HiLo, bet: HiLoBet, cap: Option<Ratio>, effort: f64) -> Option<Vec<(RBig, RBig)>> {
    let choices: Vec<_> = (1..=rules.ranks).map(|card| rules.choices(bet.strategy, card)).collect();
    let odds: Vec<RBig> = (1..rules.ranks).map(|winning| rules.stored_odds(winning)).collect();
    // Skipping ends at a button with the wanted odds, and which card has it makes no difference.
    let after_skips = choices.iter().position(|buttons| !buttons.is_empty())?;
    let playable = |card: u32| if choices[card as usize - 1].is_empty() { after_skips } else { card as usize - 1 };
    let mut first = vec![UBig::ZERO; choices.len()];
    (1..=rules.ranks).for_each(|card| first[playable(card)] += UBig::ONE);
    let (mut layer, mut total) = (vec![(RBig::ONE, first)], UBig::from(rules.ranks));
    let (mut wins, mut turns) = (Vec::new(), MOST_TURNS * effort);
    for calls in 1.. {
        let (mut products, mut weights): (Interner<RBig>, Vec<Vec<UBig>>) = Default::default();
        for (product, by_card) in &layer {
            let mut known: Groups<u32, usize> = Groups::default();
            for (buttons, weight) in choices.iter().zip(by_card).filter(|(_, weight)| !weight.is_zero()) {
                let weight = weight * (2 / buttons.len());
                for button in buttons {
                    let winning = button.winning_ranks();
                    let multiplied = || products.insert_full(product * &odds[winning as usize - 1]).0;
                    let next = *known.entry(winning).or_insert_with(multiplied);
                    weights.resize_with(products.len(), || vec![UBig::ZERO; choices.len()]);
                    button.wins_on.clone().for_each(|card| weights[next][playable(card)] += &weight);
                    turns -= f64::from(winning + rules.ranks) * (1.0 + total.bit_len() as f64 / 512.0);
                }
            }
            (turns > 0.0).then_some(())?;
        }
        total *= 2 * rules.ranks;
        layer.clear();
        for (product, by_card) in products.into_iter().zip(weights) {
            match bet.cash_out(calls, &rules.payout(&product), cap) {
                Some(win) => wins.push((win, RBig::from_parts(by_card.iter().sum::<UBig>().into(), total.clone()))),
                None => layer.push((product, by_card)),
            }
        }
        if layer.is_empty() {
            break;
        }
    }
    Some(wins)
}

/// Returns the figures that follow from the wins and their chances, for a round that costs `cost` bets.
pub fn of_outcomes(outcomes: &Outcomes, cost: Ratio) -> ModeFigures {
    let (rtp, nothing) = (mean(outcomes), outcomes.get(&RBig::ZERO).cloned().unwrap_or_default());
    let square = outcomes.iter().fold(RBig::ZERO, |sum, (win, chance)| sum + win * win * chance);
    let mut by_band: Vec<(RBig, RBig)> = Vec::new();
    for (win, chance) in outcomes {
        let band = usize::from(!win.is_zero()) + bands::EDGES.partition_point(|&edge| RBig::from(edge) <= *win);
        by_band.resize(band + 1, Default::default());
        by_band[band].0 += chance;
        by_band[band].1 += win * chance / cost.to_big();
    }
    let top = outcomes.last_key_value();
    // A variance may be too large for a double while its root is not.
    let scale = top.map_or(RBig::ONE, |(most, _)| most.max(&RBig::ONE).clone());
    let std_dev = ((square - rtp.sqr()) / &scale).to_f64().value().sqrt() * scale.to_f64().value().sqrt();
    ModeFigures {
        cost: Some(cost.to_f64()),
        rtp: Some(figure(&(rtp / cost.to_big()))),
        hit_rate: Some(figure(&(RBig::ONE - nothing))),
        std_dev: Some(Figure::exact(std_dev / cost.to_f64())),
        max_win: top.map(|(win, _)| figure(win)),
        max_win_probability: top.map(|(_, chance)| figure(chance)),
        bands: bands::named(by_band.iter().map(|(chance, paid)| (figure(chance), Some(figure(paid)))).collect()),
        distribution: distribution(outcomes),
        ..ModeFigures::default()
    }
}

fn distribution(outcomes: &Outcomes) -> Option<Distribution> {
    let step = outcomes.keys().try_fold(Ratio::ONE, |step, win| step.gcd(Ratio::from_big(win)?))?;
    let atom = |(win, chance): (&RBig, &RBig)| {
        Some((u64::try_from((win / step.to_big()).floor()).ok()?, chance.to_f64().value()))
    };
    let atoms = outcomes.iter().map(atom).collect::<Option<_>>()?;
    Some(Distribution { step: (step.numerator() as u64, step.denominator() as u64), atoms, tail: None })
}
