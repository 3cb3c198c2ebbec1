//! Playing Hi-Lo.

use super::dealer::{DrawKind, InstantDealer, InstantStep};
use dashu_ratio::RBig;
use parsheet_model::{Button, HiLo, HiLoBet, Instant};
use rustc_hash::FxHashMap;

/// The most runs of calls whose payouts are remembered.
const MOST_RUNS: usize = 200_000;

/// Plays Hi-Lo, and remembers the payout of each run of calls that it has met.
pub(super) struct HiLoPlayer<'a> {
    game: &'a Instant,
    rules: &'a HiLo,
    bet: HiLoBet,
    /// The buttons that the strategy may press on each card, starting with the lowest card.
    choices: Vec<Vec<Button>>,
    /// Runs of winning calls: the product of their odds, and the pay in ticks if the player cashes out there.
    runs: Vec<(RBig, Option<Option<u64>>)>,
    /// The run that follows from a run and one more call, keyed by the run and the call's winning ranks.
    longer: FxHashMap<(usize, u32), usize>,
}

impl<'a> HiLoPlayer<'a> {
    pub fn new(game: &'a Instant, rules: &'a HiLo, bet: HiLoBet) -> HiLoPlayer<'a> {
        let choices = (1..=rules.ranks).map(|card| rules.choices(bet.strategy, card)).collect();
        HiLoPlayer { game, rules, bet, choices, runs: vec![(RBig::ONE, None)], longer: FxHashMap::default() }
    }

    /// Plays a round, and returns its win as `ticks` gives it for a payout.
    pub fn play(&mut self, dealer: &mut impl InstantDealer, ticks: impl Fn(&RBig) -> Option<u64>) -> Option<u64> {
        if self.runs.len() > MOST_RUNS {
            self.runs.truncate(1);
            self.longer.clear();
        }
        let (rules, ranks) = (self.rules, u64::from(self.rules.ranks));
        let (mut next, mut run, mut calls) = (1 + dealer.one_of(DrawKind::Cards, ranks, 0) as u32, 0, 0);
        loop {
            let card = next;
            let button = match &self.choices[card as usize - 1][..] {
                [] => None,
                [only] => Some(only),
                both => Some(&both[dealer.one_of(DrawKind::Buttons, 2, 0) as usize]),
            };
            next = 1 + dealer.one_of(DrawKind::Cards, ranks, 0) as u32;
            let Some(button) = button else {
                dealer.show(|| InstantStep::Skip { card });
                continue;
            };
            let call = |won: bool, pay: f64| InstantStep::Call { card, button: button.name, next, won, pay };
            if !button.wins_on.contains(&next) {
                dealer.show(|| call(false, 0.0));
                return Some(0);
            }
            calls += 1;
            run = *self.longer.entry((run, button.winning_ranks())).or_insert_with(|| {
                let product = &self.runs[run].0 * rules.stored_odds(button.winning_ranks());
                let win = self.bet.cash_out(calls, &rules.payout(&product), self.game.max_win);
                self.runs.push((product, win.as_ref().map(&ticks)));
                self.runs.len() - 1
            });
            dealer.show(|| call(true, self.game.paid(&rules.payout(&self.runs[run].0)).to_f64().value()));
            if let Some(pay) = self.runs[run].1 {
                return pay;
            }
        }
    }
}
