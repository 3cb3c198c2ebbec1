//! Plinko, Hi-Lo and crash.

use super::reader::{Fields, NodeReader, all};
use crate::read::Node;
use dashu_ratio::RBig;
use parsheet_model::{Crash, Diagnostic, HiLo, HiLoBet, Instant, InstantKind, Pegs, Ratio, Rounding, Strategy, limits};

pub(super) const PLINKO_KEYS: &[&str] = &["modes"];
pub(super) const HILO_KEYS: &[&str] = &["ranks", "return", "round_odds", "round_payout", "modes"];
pub(super) const CRASH_KEYS: &[&str] = &["return", "instant_bust", "round_point", "modes"];

impl NodeReader {
    pub fn plinko(&self, fields: &Fields) -> Option<Instant> {
        let boards = self.bets(fields, &["rows", "pays", "bias"], |mode| {
            let rows = mode.need("rows").and_then(|rows| self.whole(rows, "`rows`", 1..=limits::PEG_ROWS));
            let right = mode.or("bias", Ratio::new(1, 2)?, |bias| self.chance(bias));
            let node = mode.need("pays")?;
            let (pays, rows) = (self.list_of(node, "pays", |pay| self.at_least_zero(pay, "a pay"))?, rows? as usize);
            let message = format!("{rows} rows have {} buckets, but this lists {} pays", rows + 1, pays.len());
            self.require(pays.len() == rows + 1, node.span, message)?;
            Some(Pegs { pays, right: right? })
        });
        self.instant(fields, boards.map(InstantKind::Plinko))
    }

    pub fn hilo(&self, fields: &Fields) -> Option<Instant> {
        let ranks = fields.or("ranks", 13, |ranks| self.whole(ranks, "`ranks`", 2..=limits::RANKS));
        let pays_back = fields.need("return").and_then(|share| self.pays_back(share));
        let [odds, payout] = ["round_odds", "round_payout"].map(|key| fields.optional(key, |node| self.rounding(node)));
        let game = (|| Some(HiLo { ranks: ranks?, pays_back: pays_back?, round_odds: odds?, round_payout: payout? }))();
        let bets = self.bets(fields, &["button", "calls", "cash_out_at"], |mode| {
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
        self.instant(fields, game.zip(bets).map(|(game, bets)| InstantKind::HiLo(game, bets)))
    }

    pub fn crash(&self, fields: &Fields) -> Option<Instant> {
        let returns = fields.need("return").and_then(|node| Some((self.returns(node)?, node.span)));
        let instant_bust = fields.or("instant_bust", Ratio::ZERO, |chance| self.chance(chance));
        let round_point = fields.optional("round_point", |node| self.rounding(node));
        let game = returns.and_then(|(returns, returns_span)| {
            Some(Crash { returns, returns_span, instant_bust: instant_bust?, round_point: round_point? })
        });
        let cap = fields.get("max_win").and_then(|cap| self.number(cap));
        let targets = self.bets(fields, &["cash_out_at"], |mode| {
            let node = mode.need("cash_out_at")?;
            let target = self.target(node)?;
            let is_priced = game.as_ref()?.return_at(cap.map_or(target, |cap| cap.min(target))).is_some();
            self.require(is_priced, node.span, "`return` has no entry for a target this low").and(Some(target))
        });
        self.instant(fields, game.zip(targets).map(|(game, targets)| InstantKind::Crash(game, targets)))
    }

    fn instant(&self, fields: &Fields, kind: Option<InstantKind>) -> Option<Instant> {
        let max_win = fields.optional("max_win", |cap| self.above_zero(cap, "`max_win`"));
        let (kind, modes) = (kind?, self.map(fields.get("modes")?, "modes")?);
        let modes = modes.iter().map(|mode| (mode.name.into(), mode.key.span)).collect();
        Some(Instant { max_win: max_win?, modes, kind })
    }

    /// Reads each of the game's `modes` with `read`. A mode may have only these `keys`.
    fn bets<T>(&self, fields: &Fields, keys: &[&str], read: impl Fn(&Fields) -> Option<T>) -> Option<Vec<T>> {
        let modes = self.filled_map(fields.need("modes")?, "modes")?;
        all(modes.iter().map(|mode| read(&self.fields(mode.value, "a mode", keys)?.named_at(mode.key.span))))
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

    /// Reads a return as a share of the stake. A share above 2 is refused, since its `%` was probably forgotten.
    fn pays_back(&self, node: &Node) -> Option<Ratio> {
        let share = self.above_zero(node, "the return")?;
        if share <= limits::RTP {
            return Some(share);
        }
        let help = format!("did you mean `{}%`?", node.text()?.trim_end_matches('%'));
        let mistake = Diagnostic::error(node.span, "this return is more than twice the stake");
        self.report(if node.text()?.ends_with('%') { mistake } else { mistake.help(help) })
    }

    fn chance(&self, node: &Node) -> Option<Ratio> {
        let chance = self.number(node)?;
        let is_chance = (Ratio::ZERO..=Ratio::ONE).contains(&chance);
        self.require(is_chance, node.span, "a chance is from 0 to 100%").and(Some(chance))
    }

    fn rounding(&self, node: &Node) -> Option<Rounding> {
        let fields = self.fields(node, "a rounding", &["down", "nearest"])?;
        let is_single = node.entries().is_some_and(|entries| entries.len() == 1);
        self.require(is_single, node.span, "a rounding is `{down: places}` or `{nearest: places}`")?;
        let entry = fields.entries.first()?;
        let places = self.whole(entry.value, "the places", 0..=Rounding::MOST_PLACES)?;
        Some(if entry.name == "down" { Rounding::Down(places) } else { Rounding::Nearest(places) })
    }
}
