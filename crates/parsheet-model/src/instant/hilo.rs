//! The rules of Hi-Lo. Ranks count from 1, the lowest.

use crate::{Ratio, Rounding};
use dashu_ratio::RBig;
use std::ops::RangeInclusive;

/// A game in which the player calls whether the next card is higher or lower, and may cash out after each win.
#[derive(Clone, Debug)]
pub struct HiLo {
    pub ranks: u32,
    /// The share of the product of the odds that is paid.
    pub pays_back: Ratio,
    pub round_odds: Option<Rounding>,
    pub round_payout: Option<Rounding>,
}

/// A way to play Hi-Lo. The player cashes out at whichever limit comes first, and at least one limit is set.
#[derive(Clone, Copy, Debug)]
pub struct HiLoBet {
    pub strategy: Strategy,
    /// The number of winning calls after which the player cashes out.
    pub calls: Option<u32>,
    /// The payout, in bets, from which the player cashes out.
    pub cash_out_at: Option<Ratio>,
}

/// How the player picks between the two buttons of a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Likelier,
    Unlikelier,
    Random,
    /// The player takes the button with the lower house edge over one call.
    Cheapest,
    /// The player takes the button with the higher house edge over one call.
    Dearest,
    /// The player skips cards until a button with this many winning ranks shows.
    Winning(u32),
}

impl Strategy {
    pub const NAMED: [(&str, Strategy); 5] = [
        ("likelier", Strategy::Likelier),
        ("unlikelier", Strategy::Unlikelier),
        ("random", Strategy::Random),
        ("cheapest", Strategy::Cheapest),
        ("dearest", Strategy::Dearest),
    ];
}

/// A call that the player can make, with the ranks of the next card on which it wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Button {
    pub name: &'static str,
    pub wins_on: RangeInclusive<u32>,
}

impl Button {
    pub fn winning_ranks(&self) -> u32 {
        self.wins_on.end() - self.wins_on.start() + 1
    }
}

impl HiLo {
    /// Returns the two buttons that a card offers, with the higher call first.
    pub fn buttons(&self, card: u32) -> [Button; 2] {
        let button = |name, wins_on| Button { name, wins_on };
        match card {
            1 => [button("higher", 2..=self.ranks), button("same", 1..=1)],
            _ if card == self.ranks => [button("same", card..=card), button("lower", 1..=card - 1)],
            _ => [button("higher or same", card..=self.ranks), button("lower or same", 1..=card)],
        }
    }

    pub fn chance(&self, winning_ranks: u32) -> RBig {
        RBig::from(winning_ranks) / RBig::from(self.ranks)
    }

    /// Returns the odds by which a winning call multiplies the product. They are the fair odds, after `round_odds`.
    pub fn stored_odds(&self, winning_ranks: u32) -> RBig {
        let fair = RBig::ONE / self.chance(winning_ranks);
        self.round_odds.map_or(fair.clone(), |rounding| rounding.of_fraction(&fair))
    }

    /// Returns the payout for a product of stored odds, in bets and before any cap.
    pub fn payout(&self, product: &RBig) -> RBig {
        let payout = product * self.pays_back.to_big();
        self.round_payout.map_or(payout.clone(), |rounding| rounding.of_fraction(&payout))
    }

    /// Returns the house edge of one call that is followed by a cash-out.
    pub fn edge(&self, winning_ranks: u32) -> RBig {
        RBig::ONE - self.chance(winning_ranks) * self.payout(&self.stored_odds(winning_ranks))
    }

    /// Returns the buttons among which the strategy picks evenly on this card. If there are none, it skips the card.
    pub fn choices(&self, strategy: Strategy, card: u32) -> Vec<Button> {
        let mut buttons = self.buttons(card).to_vec();
        // The sorts are stable, so a tie goes to the likelier button, and then to the higher one.
        buttons.sort_by_key(|button| std::cmp::Reverse(button.winning_ranks()));
        match strategy {
            Strategy::Random => return buttons,
            Strategy::Likelier => {}
            Strategy::Unlikelier => buttons.sort_by_key(Button::winning_ranks),
            Strategy::Cheapest => buttons.sort_by_key(|button| self.edge(button.winning_ranks())),
            Strategy::Dearest => buttons.sort_by_key(|button| -self.edge(button.winning_ranks())),
            Strategy::Winning(ranks) => buttons.retain(|button| button.winning_ranks() == ranks),
        }
        buttons.truncate(1);
        buttons
    }
}

impl HiLoBet {
    /// Returns what the player leaves with after this many winning calls, or `None` if the round goes on. The cap ends
    /// a round too.
    pub fn cash_out(&self, calls: u32, payout: &RBig, cap: Option<Ratio>) -> Option<RBig> {
        let reaches = |limit: &Ratio| *payout >= limit.to_big();
        match cap.filter(reaches) {
            Some(cap) => Some(cap.to_big()),
            None => (self.calls == Some(calls) || self.cash_out_at.iter().any(reaches)).then(|| payout.clone()),
        }
    }
}
