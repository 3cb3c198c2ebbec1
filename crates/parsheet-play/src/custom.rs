//! Hands a round to a user's own code.

use crate::round::{EarlyEnd, Flow};
use crate::{Chance, Observer, Player};
use parsheet_model::{Custom, Dealer, Diagnostic, LabelId, Ratio, StageId, limits};

/// What a custom game draws from and pays through.
struct CustomDealer<'p, 'a, C, O> {
    player: &'p mut Player<'a>,
    stage: StageId,
    chance: &'p mut C,
    observer: &'p mut O,
    /// Whether the round may go on, or why it has ended.
    flow: Flow,
}

impl<C: Chance, O: Observer> CustomDealer<'_, '_, C, O> {
    fn count_draw(&mut self) {
        self.player.turns = self.player.turns.saturating_add(1);
        if self.player.turns == limits::TURNS {
            self.refuse(format!("a round made more than {} draws", limits::TURNS));
        }
    }
}

impl<C: Chance, O: Observer> Dealer for CustomDealer<'_, '_, C, O> {
    fn below(&mut self, bound: u64) -> u64 {
        self.count_draw();
        self.chance.below(bound)
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        self.count_draw();
        self.chance.among(weights)
    }

    fn pay(&mut self, credits: Ratio, label: Option<LabelId>) {
        let (slot, share) = (self.player.slot, label.map(|label| (label, Ratio::ONE)));
        match credits.div(slot.bet).and_then(|bets| slot.to_ticks(bets)) {
            _ if self.flow.is_err() => {}
            Some(ticks) => self.flow = self.player.pay(self.stage, ticks, share.as_slice(), self.observer),
            None => self.refuse("a pay is too large to hold exactly".into()),
        }
    }

    fn refuse(&mut self, message: String) {
        if !matches!(self.flow, Err(EarlyEnd::Fault(_))) {
            self.flow = Err(EarlyEnd::Fault(Diagnostic::error(None, message).into()));
        }
    }

    fn is_over(&self) -> bool {
        // The exact engine takes the cap off, and must still come to the end of a round that waits for it.
        let is_at_cap = self.player.slot.cap().is_some_and(|cap| self.player.round.win >= cap);
        self.player.stopped_at_cap.set(self.player.stopped_at_cap.get() || is_at_cap);
        self.flow.is_err() || is_at_cap
    }
}

impl Player<'_> {
    pub(crate) fn play_custom(
        &mut self,
        custom: &Custom,
        stage: StageId,
        chance: &mut impl Chance,
        observer: &mut impl Observer,
    ) -> Flow {
        let (mode, labels) = (&self.mode.name, &self.slot.labels);
        let mut dealer = CustomDealer { player: self, stage, chance, observer, flow: Ok(()) };
        custom.0(mode, labels, &mut dealer);
        dealer.flow
    }
}
