//! Plinko, keno, dice, wheels and scratch cards.

use super::Syntax;
use super::settings::Bet;
use crate::compile::reader::{Fields, NodeReader, all};
use crate::read::Node;
use crate::{PayForm, PayTable};
use parsheet_model::{Diagnostic, Draw, DrawOdds, InstantKind, InstantName, Ratio, Rounding, limits};

impl Bet {
    /// Says where the mode's pays are written, or where they belong.
    pub(super) fn pay_table(&self, form: PayForm) -> PayTable {
        let pays = self.keys.get("pays");
        let of_map = pays.and_then(Node::entries).into_iter().flatten().flat_map(|(prize, count)| [prize, count]);
        let nodes = pays.and_then(Node::items).into_iter().flatten().chain(of_map);
        let numbers = nodes.map(|node| (node.span, node.text().and_then(Ratio::parse))).collect();
        PayTable { keys: self.pays_at.clone(), span: self.span, form, numbers }
    }
}

impl NodeReader {
    pub(super) fn draws(
        &self,
        syntax: &Syntax,
        game: &Fields,
        bets: &[Bet],
        derived: Option<(Ratio, Option<Rounding>)>,
    ) -> Option<(InstantKind, Vec<PayTable>)> {
        let is_symmetric = game.or("symmetric", false, |flag| self.flag(flag))?;
        let read = self.each_bet(syntax, bets, |bet, mode| match derived {
            Some(derived) => Some((self.dice(mode, derived)?, None)),
            None => self.listed(syntax.name, mode, is_symmetric).map(|(draw, form)| (draw, Some(bet.pay_table(form)))),
        });
        let (draws, tables): (Vec<Draw>, Vec<_>) = read?.into_iter().unzip();
        Some((InstantKind::Draws(draws), tables.into_iter().flatten().collect()))
    }

    /// Reads a game whose pays are listed. Pays that aren't written yet are 0.
    pub(super) fn listed(&self, name: InstantName, mode: &Fields, is_symmetric: bool) -> Option<(Draw, PayForm)> {
        let whole =
            |key: &str, most: u32| mode.need(key).and_then(|node| self.whole(node, &format!("`{key}`"), 1..=most));
        let pays = |count: u32, needed: String| {
            mode.or("pays", vec![Ratio::ZERO; count as usize], |node| {
                let pays = self.list_of(node, "pays", |pay| self.at_least_zero(pay, "a pay"))?;
                let message = format!("{needed}, but this lists {} pays", pays.len());
                self.require(pays.len() == count as usize, node.span, message).and(Some(pays))
            })
        };
        match name {
            InstantName::Plinko => {
                let (rows, right) =
                    (whole("rows", limits::PEG_ROWS), mode.or("bias", Ratio::new(1, 2)?, |bias| self.chance(bias)));
                let (rows, half) = (rows?, rows? / 2 + 1);
                let (pays, form) = if is_symmetric {
                    let pays = pays(half, format!("{rows} rows have {half} buckets from the edge to the middle"))?;
                    ((0..=rows).map(|bucket| pays[bucket.min(rows - bucket) as usize]).collect(), PayForm::FromEdge)
                } else {
                    (pays(rows + 1, format!("{rows} rows have {} buckets", rows + 1))?, PayForm::EachOutcome)
                };
                Some((Draw { odds: DrawOdds::Plinko { rows, right: right? }, pays }, form))
            }
            InstantName::Keno => {
                let balls = whole("balls", limits::BALLS)?;
                let (drawn, picks) = whole("drawn", balls).zip(whole("picks", balls))?;
                let pays = pays(picks + 1, format!("0 to {picks} hits need {} pays", picks + 1))?;
                Some((Draw { odds: DrawOdds::Keno { balls, drawn, picks }, pays }, PayForm::EachOutcome))
            }
            InstantName::Wheel if mode.get("pays").is_none_or(|pays| pays.entries().is_none()) => {
                let listed = mode.get("pays").and_then(Node::items).filter(|_| mode.get("segments").is_none());
                let segments = listed.map_or_else(|| whole("segments", limits::STEPS), |all| Some(all.len() as u32))?;
                let pays = pays(segments, format!("the wheel has {segments} segments"))?;
                Some((Draw { odds: DrawOdds::Counted(vec![1; pays.len()]), pays }, PayForm::EachOutcome))
            }
            _ => {
                let key = if name == InstantName::Wheel { "segments" } else { "tickets" };
                Some((self.prizes(mode.get("pays"), whole(key, u32::MAX)?.into(), key)?, PayForm::Counts))
            }
        }
    }

    /// Reads a map from each prize to the number of `things` that pay it. The rest of `all_things` pay nothing.
    fn prizes(&self, node: Option<&Node>, all_things: u64, things: &str) -> Option<Draw> {
        let what = format!("prizes, each with its number of {things}");
        let entries = node.map_or(Some(Vec::new()), |node| self.filled_map(node, &what))?;
        let prizes = all(entries.iter().map(|entry| {
            self.refuse_thousands(entry)?;
            let count = self.whole(entry.value, &format!("a number of {things}"), 0..=u32::MAX);
            self.at_least_zero(entry.key, "a prize").zip(count.map(u64::from))
        }))?;
        let (mut pays, mut counts): (Vec<Ratio>, Vec<u64>) = prizes.into_iter().unzip();
        let listed: u64 = counts.iter().sum();
        if let Some(node) = node {
            self.require(
                listed <= all_things,
                node.span,
                format!("these are {listed} {things}, of only {all_things}"),
            )?;
            let message = format!("a table may have {} prizes", limits::STEPS);
            self.require(pays.len() <= limits::STEPS as usize, node.span, message)?;
        }
        pays.push(Ratio::ZERO);
        counts.push(all_things - listed);
        Some(Draw { odds: DrawOdds::Counted(counts), pays })
    }

    /// Reads a roll, which pays the return over its chance of winning.
    fn dice(&self, mode: &Fields, (pays_back, rounding): (Ratio, Option<Rounding>)) -> Option<Draw> {
        let sides = mode.need("sides").and_then(|sides| self.whole(sides, "`sides`", 2..=1_000_000_000))?;
        let wins_on = match (mode.get("under"), mode.get("over")) {
            (Some(under), None) => 0..self.whole(under, "`under`", 1..=sides - 1)?,
            (None, Some(over)) => self.whole(over, "`over`", 0..=sides - 2)? + 1..sides,
            _ => {
                let mistake = Diagnostic::error(mode.span, "a roll needs either `under` or `over`");
                return self.report(mistake.help("the faces count from 0, so of 100 sides `under: 50` wins on half"));
            }
        };
        let odds = DrawOdds::Dice { sides, wins_on };
        let pay = pays_back.to_big() / &odds.chances()[1];
        let pay = Ratio::from_big(&rounding.map_or(pay.clone(), |rounding| rounding.of_fraction(&pay)));
        let pay = pay.or_else(|| self.error(mode.span, "this pay is too finely divided; set `round_payout`"))?;
        Some(Draw { odds, pays: vec![Ratio::ZERO, pay] })
    }
}
