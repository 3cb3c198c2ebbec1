//! Hi-Lo, crash and limbo.

use super::Syntax;
use super::settings::Bet;
use crate::compile::reader::{Fields, NodeReader, all};
use crate::read::Node;
use dashu_ratio::RBig;
use parsheet_model::{Crash, HiLo, HiLoBet, InstantKind, Ratio, Strategy, limits};

impl NodeReader {
    pub(super) fn hilo(&self, syntax: &Syntax, fields: &Fields, bets: &[Bet]) -> Option<InstantKind> {
        let ranks = fields.or("ranks", 13, |ranks| self.whole(ranks, "`ranks`", 2..=limits::RANKS));
        let pays_back = fields.need("return").and_then(|share| self.pays_back(share));
        let [odds, payout] = ["round_odds", "round_payout"].map(|key| fields.optional(key, |node| self.rounding(node)));
        let game = (|| Some(HiLo { ranks: ranks?, pays_back: pays_back?, round_odds: odds?, round_payout: payout? }))();
        let bets = self.each_bet(syntax, bets, |_, mode| {
            let strategy = mode.need("button").and_then(|button| match self.is_number(button).then_some(()) {
                Some(_) => self.whole(button, "a button's winning ranks", 1..=ranks? - 1).map(Strategy::Winning),
                None => self.choice(button, "button", &Strategy::NAMED),
            });
            let calls = mode.optional("calls", |calls| self.whole(calls, "`calls`", 1..=limits::CALLS));
            let cash_out_at = mode.optional("cash_out_at", |target| self.above_zero(target, "the target"));
            let bet = HiLoBet { strategy: strategy?, calls: calls?, cash_out_at: cash_out_at? };
            let has_limit = bet.calls.is_some() || bet.cash_out_at.is_some();
            if !mode.misspelt("calls") && !mode.misspelt("cash_out_at") {
                self.require(has_limit, mode.span, "a Hi-Lo mode needs `calls` or `cash_out_at`")?;
            }
            let game = game.as_ref()?;
            let pressed = (1..=game.ranks).flat_map(|card| game.choices(bet.strategy, card));
            let odds: Vec<RBig> = pressed.map(|button| game.stored_odds(button.winning_ranks())).collect();
            let digits = odds.iter().max()?.to_f64().value().log10() * f64::from(bet.calls.unwrap_or(0));
            let fits = digits < 300.0 || bet.cash_out_at.is_some() || fields.get("max_win").is_some();
            self.require(fits, mode.span, "so many calls can pay more than 1e300 bets; make fewer, or set `max_win`")?;
            let stalls = odds.contains(&RBig::ONE);
            let message = "a call here has its odds rounded to 1, so the payout may never get there; add `calls`";
            self.require(
                !stalls || bet.calls.is_some(),
                mode.get("cash_out_at").map_or(mode.span, |node| node.span),
                message,
            )?;
            Some(bet)
        });
        Some(InstantKind::HiLo(game?, bets?))
    }

    pub(super) fn crash(&self, syntax: &Syntax, fields: &Fields, bets: &[Bet]) -> Option<InstantKind> {
        let returns = fields.need("return").and_then(|node| Some((self.returns(node)?, node.span)));
        let instant_bust = fields.or("instant_bust", Ratio::ZERO, |chance| self.chance(chance));
        let round_point = fields.optional("round_point", |node| self.rounding(node));
        let game = returns.and_then(|(returns, returns_span)| {
            Some(Crash { returns, returns_span, instant_bust: instant_bust?, round_point: round_point? })
        });
        let cap = fields.get("max_win").and_then(|cap| self.number(cap));
        let targets = self.each_bet(syntax, bets, |_, mode| {
            let node = mode.need(syntax.of_setting[0])?;
            let target = self.target(node)?;
            let is_priced = game.as_ref()?.return_at(cap.map_or(target, |cap| cap.min(target))).is_some();
            self.require(is_priced, node.span, "`return` has no entry for a target this low").and(Some(target))
        });
        Some(InstantKind::Crash(game?, targets?))
    }

    /// Reads a crash game's `return` as pairs of a cash-out target and the return from that target up, in rising order.
    fn returns(&self, node: &Node) -> Option<Vec<(Ratio, Ratio)>> {
        if node.entries().is_none() {
            return Some(vec![(Ratio::ZERO, self.pays_back(node)?)]);
        }
        let entries = self.filled_map(node, "targets with returns")?;
        let mut steps = all(entries.iter().map(|entry| self.target(entry.key).zip(self.pays_back(entry.value))))?;
        steps.sort();
        let distinct = steps.windows(2).all(|pair| pair[0].0 != pair[1].0);
        self.require(distinct, node.span, "this table gives one target twice").and(Some(steps))
    }

    fn target(&self, node: &Node) -> Option<Ratio> {
        let target = self.number(node)?;
        self.require(target >= Ratio::ONE, node.span, "a target is at least 1").and(Some(target))
    }
}
