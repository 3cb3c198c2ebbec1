//! A slot's table that is given as a Plinko drop, a keno draw or a wheel.

use super::GAMES;
use crate::compile::reader::NodeReader;
use crate::read::{Node, NodeKind};
use dashu_ratio::RBig;
use parsheet_model::{InstantName, Ratio};
use std::collections::BTreeMap;

impl NodeReader {
    /// Writes out each named table that has a `game`, as its pays with their chances for weights.
    pub(in crate::compile) fn write_out_games(&self, root: &mut Node) -> Option<()> {
        let Some(Node { kind: NodeKind::Map(tables), .. }) = root.get_mut("tables") else { return Some(()) };
        let games = GAMES
            .iter()
            .filter(|game| matches!(game.name, InstantName::Plinko | InstantName::Keno | InstantName::Wheel));
        for (_, table) in tables {
            let word = table.get("game").and_then(Node::text).filter(|_| table.get("pays").is_some());
            let Some(syntax) = games.clone().find(|game| Some(game.word) == word) else { continue };
            let keys = [&["game"], syntax.of_game, syntax.of_setting].concat();
            let fields = self.fields(table, syntax.what, &keys)?;
            let (draw, _) =
                self.listed(syntax.name, &fields, fields.or("symmetric", false, |flag| self.flag(flag))?)?;
            let mut by_pay = BTreeMap::<Ratio, RBig>::new();
            draw.pays
                .iter()
                .zip(draw.odds.chances())
                .for_each(|(&pay, chance)| *by_pay.entry(pay).or_default() += chance);
            let entry = |(pay, chance): (&Ratio, &RBig)| {
                let chance =
                    Ratio::from_big(chance).map(|chance| format!("{}/{}", chance.numerator(), chance.denominator()));
                let chance =
                    chance.or_else(|| self.error(table.span, "these odds are too finely divided for a table"))?;
                Some((Node::from_text(&pay.to_string(), table.span), Node::from_text(&chance, table.span)))
            };
            table.kind = NodeKind::Map(by_pay.iter().map(entry).collect::<Option<_>>()?);
        }
        Some(())
    }
}
