//! Mines, towers and road crossings.

use super::Syntax;
use super::settings::{Bet, CASH_OUT};
use crate::compile::reader::{Fields, NodeReader};
use crate::read::Node;
use crate::{PayForm, PayTable};
use dashu_ratio::RBig;
use parsheet_model::{Hazard, InstantKind, InstantName, Ratio, Rounding, StepLadder, limits};

impl NodeReader {
    /// Reads the ladders. A setting without a cash-out becomes one setting for each step, in `bets` too.
    pub(super) fn ladders(
        &self,
        syntax: &Syntax,
        game: &Fields,
        bets: &mut Vec<Bet>,
        derived: Option<(Ratio, Option<Rounding>)>,
    ) -> Option<(InstantKind, Vec<PayTable>)> {
        let stops_at_cap =
            game.or("at_cap", true, |word| self.choice(word, "rule", &[("cash_out", true), ("play_on", false)]))?;
        if derived.is_none() {
            game.refuse("round_payout", "rounds the pays that `return` gives, and this game has no `return`");
        }
        let of_bet = |bet: &Bet, mode: &Fields| {
            let (hazard, steps) = self.hazard(syntax.name, mode)?;
            let pays = self.pays_of_steps(mode, &hazard, steps, derived)?;
            let one = |bet: Bet, cash_out: usize| {
                let table = derived.is_none().then(|| bet.pay_table(PayForm::EachStep(steps)));
                (bet, StepLadder { hazard: hazard.clone(), pays: pays[..cash_out].into(), stops_at_cap }, table)
            };
            if bet.is_setting && mode.get(CASH_OUT).is_none() {
                return Some((1..=steps).map(|step| one(bet.with_part(CASH_OUT, step.to_string()), step)).collect());
            }
            // Of a family's cash-outs, each setting has those that it has the steps for.
            let is_one_of_many = bet.setting.iter().any(|(key, _)| *key == CASH_OUT);
            let most = if is_one_of_many { limits::STEPS } else { steps as u32 };
            let cash_out = self.whole(mode.need(CASH_OUT)?, "`cash_out_after`", 1..=most)? as usize;
            Some(Vec::from_iter((cash_out <= steps).then(|| one(bet.clone(), cash_out))))
        };
        let read = self.each_bet(syntax, bets, of_bet)?.concat();
        let (span, message) = (bets[0].span, format!("a game has from 1 to {} settings", limits::SETTINGS));
        self.require((1..=limits::SETTINGS).contains(&read.len()), span, format!("{message}, and not {}", read.len()))?;
        let (mut ladders, mut tables) = (Vec::new(), Vec::new());
        bets.clear();
        for (bet, ladder, table) in read {
            let is_new = bets.iter().all(|known| known.name != bet.name);
            self.require(is_new, bet.span, format!("a mode is named `{}` already", bet.name))?;
            bets.push(bet);
            ladders.push(ladder);
            tables.extend(table);
        }
        Some((InstantKind::Ladders(ladders), tables))
    }

    /// Reads what can end a round, and returns it with the number of steps that there are.
    fn hazard(&self, name: InstantName, mode: &Fields) -> Option<(Hazard, usize)> {
        let whole = |key: &str, least: u32, most: u32| self.whole(mode.need(key)?, &format!("`{key}`"), least..=most);
        if name == InstantName::Road {
            let survive = |node: &Node| {
                let chance = self.chance(node)?;
                self.require(!chance.is_zero(), node.span, "no one can cross this lane").and(Some(chance))
            };
            let node = mode.need("survive")?;
            if node.items().is_none() {
                let lanes = vec![survive(node)?; whole("lanes", 1, limits::STEPS)? as usize];
                return Some((Hazard::Road(lanes.clone()), lanes.len()));
            }
            let lanes = self.list_of(node, "chances", survive)?;
            let count = mode.or("lanes", lanes.len(), |_| Some(whole("lanes", 1, limits::STEPS)? as usize))?;
            let count = count.min(limits::STEPS as usize);
            let message = format!("the road has {count} lanes, but this lists {} chances", lanes.len());
            return self.require(count == lanes.len(), node.span, message).and(Some((Hazard::Road(lanes), count)));
        }
        let tiles = whole("tiles", 2, limits::BALLS)?;
        if name == InstantName::Mines {
            let mines = whole("mines", 1, tiles - 1)?;
            return Some((Hazard::Mines { tiles, mines }, (tiles - mines) as usize));
        }
        let (traps, floors) = whole("traps", 1, tiles - 1).zip(whole("floors", 1, limits::STEPS))?;
        Some((Hazard::Tower { tiles, traps }, floors as usize))
    }

    /// Returns the pay after each step: the return over the chance of getting there, or else what is listed. Pays that
    /// aren't written yet are 0.
    fn pays_of_steps(
        &self,
        mode: &Fields,
        hazard: &Hazard,
        steps: usize,
        derived: Option<(Ratio, Option<Rounding>)>,
    ) -> Option<Vec<RBig>> {
        let Some((pays_back, rounding)) = derived else {
            return mode.or("pays", vec![RBig::ZERO; steps], |node| {
                let pays = self.list_of(node, "pays", |pay| self.at_least_zero(pay, "a pay").map(Ratio::to_big))?;
                let message = format!("this setting has {steps} steps, but lists {} pays", pays.len());
                self.require(pays.len() == steps, node.span, message).and(Some(pays))
            });
        };
        mode.refuse("pays", "doesn't go with `return`, from which the pays are derived");
        let chances = hazard.chances(steps);
        let is_held = chances[steps - 1].to_f64().value() > 1e-140;
        self.require(is_held, mode.span, "the last step is rarer than 1 in 1e140; give the game fewer steps")?;
        let pays = chances.iter().map(|chance| pays_back.to_big() / chance);
        Some(pays.map(|pay| rounding.map_or(pay.clone(), |rounding| rounding.of_fraction(&pay))).collect())
    }
}
