//! The ways in which a round of an instant game can go, and the choices that lead to each.

use super::InstantSetup;
use crate::given::Given;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use parsheet_analysis::usage;
use parsheet_exact::instant::{outcomes, reaching};
use parsheet_model::{Crash, DrawOdds, Fault, Hazard, HiLo, HiLoBet, InstantKind, Ratio, Rounding};
use parsheet_play::Rng;

/// The most states of Hi-Lo for which the calls that lead there are kept.
const MOST_STATES: usize = 300_000;

/// One way in which a round can go. The cases of a mode leave out no round, and share none.
pub(crate) struct Case {
    pub name: String,
    /// The round's win, in bets.
    pub win: RBig,
    pub chance: f64,
    /// The index of a draw's outcome, or the steps that are survived, or 1 if a target is reached.
    number: usize,
    /// For Hi-Lo, the choices of one round that goes so.
    example: Option<Given>,
}

/// Which of a case's rounds is wanted. A server's mistakes are mostly at the ends of a range of numbers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Variety {
    Lowest,
    Highest,
    Any,
}

/// Returns the numbers from 1 to `count` in a random order.
fn shuffled(count: u32, rng: &mut Rng) -> Vec<u64> {
    shuffle((1..=count.into()).collect(), rng)
}

fn shuffle<T>(mut items: Vec<T>, rng: &mut Rng) -> Vec<T> {
    (1..items.len()).rev().for_each(|last| items.swap(last, rng.below(last as u64 + 1) as usize));
    items
}

impl Variety {
    /// Returns one of so many numbers from `first` on.
    fn of(self, first: u64, count: u64, rng: &mut Rng) -> u64 {
        match self {
            Variety::Lowest => first,
            Variety::Highest => first + count - 1,
            Variety::Any => first + rng.below(count),
        }
    }
}

impl InstantSetup<'_> {
    /// Lists the cases that can happen.
    pub fn cases(&self) -> Result<Vec<Case>, Fault> {
        let (game, mode) = (self.game, self.mode);
        let case = |name: String, pay: &RBig, chance: RBig, number: usize| {
            (!chance.is_zero()).then(|| Case {
                name,
                win: game.paid(pay),
                chance: chance.to_f64().value(),
                number,
                example: None,
            })
        };
        Ok(match &game.kind {
            InstantKind::Draws(draws) => {
                let of_outcome = |(outcome, chance)| {
                    case(draws[mode].odds.outcome_name(outcome), &draws[mode].pays[outcome].to_big(), chance, outcome)
                };
                draws[mode].odds.chances().into_iter().enumerate().filter_map(of_outcome).collect()
            }
            InstantKind::Ladders(ladders) => {
                let (ladder, steps) = (&ladders[mode], ladders[mode].steps(game.max_win));
                let reached = [vec![RBig::ONE], ladder.hazard.chances(steps)].concat();
                let lost = (0..steps).map(|step| {
                    case(format!("a loss at step {}", step + 1), &RBig::ZERO, &reached[step] - &reached[step + 1], step)
                });
                lost.chain([case("the cash-out".into(), &ladder.pays[steps - 1], reached[steps].clone(), steps)])
                    .flatten()
                    .collect()
            }
            InstantKind::Crash(rules, targets) => {
                let target = game.capped(targets[mode]);
                let (bust, won) = (rules.instant_bust.to_big(), reaching(rules, target).unwrap_or_default());
                let lost = case("a point below the target".into(), &RBig::ZERO, RBig::ONE - &bust - &won, 0);
                let won = case("a point that reaches the target".into(), &target.to_big(), won, 1);
                [lost, won, case("an instant bust".into(), &RBig::ZERO, bust, 2)].into_iter().flatten().collect()
            }
            InstantKind::HiLo(rules, bets) => {
                let help = "make fewer calls, or keep to one button";
                let out_of_reach = || {
                    usage(
                        format!("the calls of `{}` can multiply to too many different payouts to list", self.name),
                        help,
                    )
                };
                let mut examples = self.examples(rules, bets[mode]).ok_or_else(out_of_reach)?;
                let of_win = |(win, chance): (RBig, RBig)| {
                    let name = format!("a win of {}", win.to_f64().value());
                    Some(Case { example: examples.swap_remove(&win), ..case(name, &win, chance, 0)? })
                };
                outcomes(game, mode, 1.0).ok_or_else(out_of_reach)?.into_iter().filter_map(of_win).collect()
            }
            InstantKind::Outcomes(_) => Vec::new(),
        })
    }

    /// Returns the choices of one round of Hi-Lo for each win that it can be cashed out at.
    fn examples(&self, rules: &HiLo, bet: HiLoBet) -> Option<IndexMap<RBig, Given>> {
        let choices: Vec<_> = (1..=rules.ranks).map(|card| rules.choices(bet.strategy, card)).collect();
        let playable = || (1..=rules.ranks).filter(|&card| !choices[card as usize - 1].is_empty());
        let mut layer: IndexMap<(RBig, u32), Given> =
            playable().map(|card| ((RBig::ONE, card), Given::default().with("cards", [card]))).collect();
        let (mut examples, mut states) = (IndexMap::new(), 0);
        for calls in (1..).take_while(|_| !self.control.is_cancelled()) {
            let mut next = IndexMap::new();
            for ((product, card), so_far) in &layer {
                let buttons = &choices[*card as usize - 1];
                for (button, number) in buttons.iter().zip(1..) {
                    let product = product * rules.stored_odds(button.winning_ranks());
                    let pressed = || so_far.clone().with("buttons", (buttons.len() > 1).then_some(number));
                    if let Some(win) = bet.cash_out(calls, &rules.payout(&product), self.game.max_win) {
                        examples
                            .entry(self.game.paid(&win))
                            .or_insert_with(|| pressed().with("cards", [*button.wins_on.start()]));
                        continue;
                    }
                    for won_on in button.wins_on.clone() {
                        let after_skip = choices[won_on as usize - 1].is_empty().then(|| playable().next()).flatten();
                        let state = (product.clone(), after_skip.unwrap_or(won_on));
                        next.entry(state)
                            .or_insert_with(|| pressed().with("cards", [won_on].into_iter().chain(after_skip)));
                    }
                }
            }
            states += next.len();
            if states > MOST_STATES {
                return None;
            } else if next.is_empty() {
                break;
            }
            layer = next;
        }
        Some(examples)
    }

    /// Returns the choices of a round of this case.
    pub fn choices_for(&self, case: &Case, variety: Variety, rng: &mut Rng) -> Result<Given, Fault> {
        Ok(match &self.game.kind {
            InstantKind::Draws(draws) => of_draw(&draws[self.mode].odds, case.number, variety, rng),
            InstantKind::Ladders(ladders) => {
                of_ladder(&ladders[self.mode].hazard, case.number, ladders[self.mode].steps(self.game.max_win), rng)
            }
            InstantKind::Crash(rules, targets) => {
                of_crash(rules, self.game.capped(targets[self.mode]), case.number, variety, rng)
            }
            InstantKind::HiLo(..) | InstantKind::Outcomes(_) => match &case.example {
                Some(example) if case.chance < 0.01 => example.clone(),
                _ => self.natural_choices_for(case, rng)?,
            },
        })
    }

    /// Plays natural rounds until one has the win of this common case.
    fn natural_choices_for(&self, case: &Case, rng: &mut Rng) -> Result<Given, Fault> {
        let (mut player, win) = (self.player(), case.win.to_f64().value());
        loop {
            let round = self.play(&mut player, &mut Given::default(), rng)?;
            if (round.win - win).abs() <= 2e-9 * win.max(1.0) {
                return Ok(Given::of(&round.choices));
            }
        }
    }
}

fn of_draw(odds: &DrawOdds, outcome: usize, variety: Variety, rng: &mut Rng) -> Given {
    match *odds {
        DrawOdds::Plinko { rows, .. } => Given::default()
            .with("bounces", shuffled(rows, rng).into_iter().map(|row| if row <= outcome as u64 { "R" } else { "L" })),
        DrawOdds::Keno { balls, drawn, picks } => {
            let all = shuffled(balls, rng);
            let (picks, others) = all.split_at(picks as usize);
            let balls = shuffle([&picks[..outcome], &others[..drawn as usize - outcome]].concat(), rng);
            Given::default().with("picks", shuffle(picks.to_vec(), rng)).with("balls", balls)
        }
        DrawOdds::Dice { sides, ref wins_on } => {
            let losing = if wins_on.start == 0 { wins_on.end..sides } else { 0..wins_on.start };
            let faces = if outcome == 1 { wins_on } else { &losing };
            Given::default().with("roll", [variety.of(faces.start.into(), faces.len() as u64, rng)])
        }
        DrawOdds::Counted(ref counts) => Given::default()
            .with("number", [variety.of(counts[..outcome].iter().sum::<u64>() + 1, counts[outcome], rng)]),
    }
}

/// Returns the choices of a round that survives so many of its `steps`.
fn of_ladder(hazard: &Hazard, survived: usize, steps: usize, rng: &mut Rng) -> Given {
    let taken = steps.min(survived + 1);
    match *hazard {
        Hazard::Mines { tiles, mines } => {
            let all = shuffled(tiles, rng);
            let (mines, safe) = all.split_at(mines as usize);
            let turned = safe[..survived].iter().chain([&mines[rng.below(mines.len() as u64) as usize]]).take(taken);
            Given::default().with("hazards", mines.to_vec()).with("turned", turned.copied())
        }
        Hazard::Tower { tiles, traps } => (0..taken).fold(Given::default(), |given, floor| {
            let all = shuffled(tiles, rng);
            let tile = all[if floor < survived { traps.into() } else { rng.below(traps.into()) } as usize];
            given.with("hazards", all[..traps as usize].to_vec()).with("turned", [tile])
        }),
        Hazard::Road(_) => Given::default().with("lanes", (0..taken).map(|lane| lane < survived)),
    }
}

/// Returns the choices of a round that is lost, won or bust, for the `case` 0, 1 or 2.
fn of_crash(rules: &Crash, target: Ratio, case: usize, variety: Variety, rng: &mut Rng) -> Given {
    let given = Given::default().with("bust", (!rules.instant_bust.is_zero()).then_some(case == 2));
    let (places, pays_back) =
        (rules.round_point.unwrap_or(Rounding::Down(4)).places(), rules.return_at(target).unwrap_or_default());
    let units = 10f64.powi(places as i32);
    let reaching = target.mul(Ratio::whole(units as i64)).map_or(f64::MAX, |units| units.ceil() as f64);
    // One over a point is uniform.
    let (lowest, unit) = (pays_back.to_f64() * units, 1.0 - rng.unit());
    let point = match (case, variety) {
        (0, Variety::Highest) => reaching - 1.0,
        (0, _) => (1.0 / (unit / lowest + (1.0 - unit) / reaching)).floor().min(reaching - 1.0),
        (1, Variety::Lowest) => reaching,
        (1, _) => (reaching / unit).floor().min(1e14).max(reaching),
        _ => return given,
    };
    given.with("point", [point / units])
}
