//! Instant games. `settings` lists the modes, and the file of the game's shape reads each of them.

mod bonus;
mod draws;
mod hilo_and_crash;
mod ladders;
mod settings;

use super::reader::{Fields, NodeReader};
use crate::PayTable;
use crate::read::Node;
use parsheet_model::{Diagnostic, Instant, InstantName, Ratio, Rounding, limits};

/// An instant game, and the keys that it may have.
#[derive(PartialEq)]
pub(super) struct Syntax {
    pub word: &'static str,
    name: InstantName,
    /// What messages call such a game.
    pub what: &'static str,
    /// The keys that are of the game as a whole.
    of_game: &'static [&'static str],
    /// The keys that a mode or a setting may give. The game may give them too, for all of those.
    of_setting: &'static [&'static str],
}

const LADDER: &[&str] = &["return", "round_payout", "at_cap"];

#[rustfmt::skip]
pub(super) const GAMES: [Syntax; 11] = [
    Syntax { word: "plinko", name: InstantName::Plinko, what: "a Plinko game", of_game: &["symmetric"], of_setting: &["rows", "pays", "bias"] },
    Syntax { word: "keno", name: InstantName::Keno, what: "a keno game", of_game: &[], of_setting: &["balls", "drawn", "picks", "pays"] },
    Syntax { word: "dice", name: InstantName::Dice, what: "a dice game", of_game: &["return", "round_payout"], of_setting: &["sides", "under", "over"] },
    Syntax { word: "wheel", name: InstantName::Wheel, what: "a wheel", of_game: &[], of_setting: &["segments", "pays"] },
    Syntax { word: "scratch", name: InstantName::Scratch, what: "a scratch card", of_game: &[], of_setting: &["tickets", "pays"] },
    Syntax { word: "mines", name: InstantName::Mines, what: "a mines game", of_game: LADDER, of_setting: &["tiles", "mines", "cash_out_after", "pays"] },
    Syntax { word: "tower", name: InstantName::Tower, what: "a tower", of_game: LADDER, of_setting: &["floors", "tiles", "traps", "cash_out_after", "pays"] },
    Syntax { word: "road", name: InstantName::Road, what: "a road crossing", of_game: LADDER, of_setting: &["lanes", "survive", "cash_out_after", "pays"] },
    Syntax { word: "hilo", name: InstantName::HiLo, what: "a Hi-Lo game", of_game: &["ranks", "return", "round_odds", "round_payout"], of_setting: &["button", "calls", "cash_out_at"] },
    Syntax { word: "crash", name: InstantName::Crash, what: "a crash game", of_game: &["return", "instant_bust", "round_point"], of_setting: &["cash_out_at"] },
    Syntax { word: "limbo", name: InstantName::Limbo, what: "a limbo game", of_game: &["return", "round_point"], of_setting: &["target"] },
];

impl Syntax {
    pub fn keys(&self) -> Vec<&'static str> {
        [&["modes", "settings"], self.of_game, self.of_setting].concat()
    }
}

impl NodeReader {
    /// Reads an instant game, and says where the pays of each mode are written. That list is empty if they are derived.
    pub(super) fn instant(&self, syntax: &Syntax, fields: &Fields) -> Option<(Instant, Vec<PayTable>)> {
        use InstantName::*;
        let max_win = fields.optional("max_win", |cap| self.above_zero(cap, "`max_win`"));
        let round_win = self.round_win(fields);
        let mut bets = self.bets(syntax, fields)?;
        let is_derived =
            syntax.name == Dice || matches!(syntax.name, Mines | Tower | Road) && fields.get("return").is_some();
        let derived = if is_derived {
            let pays_back = fields.need("return").and_then(|share| self.pays_back(share));
            Some(pays_back.zip(fields.optional("round_payout", |node| self.rounding(node)))?)
        } else {
            None
        };
        let (kind, tables) = match syntax.name {
            Plinko | Keno | Dice | Wheel | Scratch => self.draws(syntax, fields, &bets, derived)?,
            Mines | Tower | Road => self.ladders(syntax, fields, &mut bets, derived)?,
            HiLo => (self.hilo(syntax, fields, &bets)?, Vec::new()),
            Crash | Limbo | Outcomes => (self.crash(syntax, fields, &bets)?, Vec::new()),
        };
        let (modes, settings) = bets.into_iter().map(|bet| ((bet.name, bet.span), bet.setting)).unzip();
        let game =
            Instant { name: syntax.name, max_win: max_win?, round_win: round_win?, modes, settings, derived, kind };
        Some((game, tables))
    }

    /// Reads how a round's win is rounded. The cap must need no rounding, so that their order makes no difference.
    pub(super) fn round_win(&self, fields: &Fields) -> Option<Option<Rounding>> {
        let rounding = fields.optional("round_win", |node| self.rounding(node))?;
        if let Some((rounding, node)) = rounding.zip(fields.get("max_win")) {
            let is_whole = self.number(node)?.div(rounding.unit()).and_then(Ratio::as_whole).is_some();
            let message = format!("with this `round_win`, `max_win` must be a multiple of {}", rounding.unit());
            self.require(is_whole, node.span, message)?;
        }
        Some(rounding)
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
