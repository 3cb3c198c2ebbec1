//! Hi-Lo and crash as formulas.

use super::{InstantSheets, Term, WinColumns, rounded};
use crate::number::Style;
use parsheet_model::{Crash, HiLo, HiLoBet, Ratio, Rounding, Strategy};

impl InstantSheets {
    /// Writes the inputs of crash. Returns the cell of the instant bust, followed by each target and its return in
    /// turn.
    pub(super) fn returns_table(&mut self, rules: &Crash) -> Vec<Term> {
        let mut cells = vec![self.inputs.line("Instant bust").input(rules.instant_bust.to_f64())];
        self.inputs.table("Returns", ["From target", "Return"]);
        for (from, share) in &rules.returns {
            cells.extend([self.inputs.next_row().input(from.to_f64()), self.inputs.input(share.to_f64())]);
        }
        cells
    }

    /// Writes one mode of crash, which wins with the chance `(1 − instant bust) × min(1, return / crash point)`.
    /// `shared` holds the cells from [`InstantSheets::returns_table`].
    pub(super) fn crash(&mut self, mode: &str, rules: &Crash, target: Ratio, shared: &[Term]) -> WinColumns {
        let target = self.inputs.next_row().line(format!("Target of mode {mode}")).input(target.to_f64());
        let target = self.capped(target);
        let [froms, returns] = [1, 2].map(|first| Vec::from_iter(shared[first..].iter().step_by(2).cloned()));
        let found = &returns[froms.partition_point(|from| from.value <= target.value).saturating_sub(1)];
        let share = Term::of_text(
            format!("LOOKUP({},{},{})", target.text, Term::range(&froms), Term::range(&returns)),
            found.value,
        )
        .moving_with([(found, 1.0)]);
        // `least` is the lowest crash point that is shown as the target or more.
        let least = rules.round_point.map_or(target.clone(), |rounding| {
            let unit = 10f64.powi(rounding.places() as i32);
            let shown = Term::call(
                "ROUNDUP",
                &[&target, &Term::number(rounding.places())],
                ((target.value * unit * (1.0 - 1e-13)).ceil() / unit, &target),
            );
            shown - Term::number(if matches!(rounding, Rounding::Nearest(_)) { 0.5 / unit } else { 0.0 })
        });
        let chance = (share / least).min(&Term::number(1)) * (Term::number(1) - shared[0].clone());
        self.outcomes(mode, "Round", vec![("Reaches the target".into(), self.paid(target), chance)])
    }

    /// Writes the table of one Hi-Lo call. Returns the cell of the return, followed by the chance and the stored odds
    /// of each number of winning ranks in turn.
    pub(super) fn calls(&mut self, rules: &HiLo) -> Vec<Term> {
        let mut cells = vec![self.inputs.line("Return").input(rules.pays_back.to_f64())];
        self.odds.table("One call", ["Winning ranks", "Chance", "Stored odds", "Payout", "Edge"]);
        for winning in 1..rules.ranks {
            let count = self.odds.next_row().count(winning);
            let chance = self.odds.formula(count.clone() / Term::number(rules.ranks), Style::Percent(4));
            let odds = self.odds.formula(rounded(Term::number(rules.ranks) / count, rules.round_odds), Style::Plain);
            let payout = self.odds.formula(rounded(odds.clone() * cells[0].clone(), rules.round_payout), Style::Plain);
            self.odds.formula(Term::number(1) - chance.clone() * payout, Style::Percent(4));
            cells.extend([chance, odds]);
        }
        cells
    }

    /// Writes one mode of Hi-Lo. `shared` holds the cells from [`InstantSheets::calls`].
    ///
    /// Returns `None` if only the engine can follow the mode: it makes several calls that differ, or it doesn't cash
    /// out within 1,000 calls.
    pub(super) fn hilo(&mut self, mode: &str, rules: &HiLo, bet: HiLoBet, shared: &[Term]) -> Option<WinColumns> {
        let of_call = |winning: u32| (shared[2 * winning as usize - 1].clone(), shared[2 * winning as usize].clone());
        let payout = |odds: Term| rounded(odds * shared[0].clone(), rules.round_payout);
        let rows = match bet.strategy {
            Strategy::Winning(winning) => {
                let (chance, odds) = of_call(winning);
                let cash_out = bet.cash_out_at.map(|limit| Term::number(limit.to_f64()));
                let limits: Vec<Term> = cash_out.into_iter().chain(self.cap.clone()).collect();
                let stops = |calls: u32| {
                    Some(calls) == bet.calls
                        || limits.iter().any(|limit| payout(odds.power(calls)).value >= limit.value)
                };
                let calls = (1..=1000).find(|&calls| stops(calls))?;
                self.odds
                    .note(format!("Mode {mode} cashes out after {calls} calls, which the engine's inputs decide."));
                vec![(format!("{calls} won"), self.paid(payout(odds.power(calls))), chance.power(calls))]
            }
            _ if bet.calls == Some(1) => {
                let of_card = |card: u32| {
                    let buttons = rules.choices(bet.strategy, card);
                    let share = Term::number(1) / Term::number(rules.ranks * buttons.len() as u32);
                    buttons.into_iter().map(move |button| {
                        (format!("{card}, {}", button.name), of_call(button.winning_ranks()), share.clone())
                    })
                };
                (1..=rules.ranks)
                    .flat_map(of_card)
                    .map(|(name, (chance, odds), share)| (name, self.paid(payout(odds)), share * chance))
                    .collect()
            }
            _ => return None,
        };
        Some(self.outcomes(mode, "Calls", rows))
    }
}
