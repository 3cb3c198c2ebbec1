//! Plinko, Hi-Lo and crash as formulas.

use super::{RTP, Sheet, Term, check, confidence_table};
use crate::number::Style;
use parsheet_analysis::ParSheet;
use parsheet_model::{Crash, HiLo, HiLoBet, Instant, InstantKind, Pegs, Ratio, Rounding, Strategy};

/// Two columns of cells: each win in bets, and its chance.
type WinColumns = (Vec<Term>, Vec<Term>);

/// The sheets of an instant game while they are being written, with the cell of its cap.
struct InstantSheets {
    inputs: Sheet,
    odds: Sheet,
    cap: Option<Term>,
}

pub(super) fn sheets(game: &Instant, sheet: &ParSheet, mut inputs: Sheet, mut returns: Sheet) -> Vec<Sheet> {
    inputs.table("The game", ["Input", "Value"]);
    let cap = game.max_win.map(|cap| inputs.line("Largest win, in bets").input(cap.to_f64()));
    let mut sheets = InstantSheets { inputs, odds: Sheet::new("Odds", "Each win with its chance."), cap };
    let shared = match &game.kind {
        InstantKind::Plinko(_) | InstantKind::Outcomes(_) => Vec::new(),
        InstantKind::HiLo(rules, _) => sheets.calls(rules),
        InstantKind::Crash(rules, _) => sheets.returns_table(rules),
    };
    for (index, (name, figures)) in game
        .modes
        .iter()
        .enumerate()
        .filter_map(|(index, (name, _))| Some((index, sheet.analysis.modes.get_key_value(name)?)))
    {
        let outcomes = match &game.kind {
            InstantKind::Plinko(boards) => Some(sheets.plinko(name, &boards[index])),
            InstantKind::HiLo(rules, bets) => sheets.hilo(name, rules, bets[index], &shared),
            InstantKind::Crash(rules, targets) => Some(sheets.crash(name, rules, targets[index], &shared)),
            InstantKind::Outcomes(_) => None,
        };
        let (Some(engine_rtp), Some(engine_deviation)) = (&figures.rtp, &figures.std_dev) else { continue };
        returns.table(format!("Mode {name}"), ["Figure", "By the formulas", "By the engine", ""]);
        let (rtp, deviation) = match outcomes {
            None => (
                returns.line("RTP").skip().constant(engine_rtp, RTP),
                returns.line("Standard deviation").skip().constant(engine_deviation, Style::Fixed(6)),
            ),
            Some((wins, chances)) => {
                let sum = |text: &str, of: fn(f64) -> f64| {
                    let value = wins.iter().zip(&chances).map(|(win, chance)| of(win.value) * chance.value).sum();
                    Term::of_text(
                        format!("SUMPRODUCT({},{})", text.replace("{}", &Term::range(&wins)), Term::range(&chances)),
                        value,
                    )
                };
                let rtp = check(&mut returns, "RTP", sum("{}", |win| win), Some(engine_rtp), RTP);
                check(
                    &mut returns,
                    "Hit rate",
                    sum("--({}>0)", |win| (win > 0.0).into()),
                    figures.hit_rate.as_ref(),
                    RTP,
                );
                let variance = Term::max(&[sum("{}^2", |win| win * win) - rtp.power(2), Term::number(0)]);
                (
                    rtp,
                    check(&mut returns, "Standard deviation", variance.sqrt(), Some(engine_deviation), Style::Fixed(6)),
                )
            }
        };
        confidence_table(&mut returns, name, &rtp, &deviation);
    }
    if matches!(game.kind, InstantKind::Outcomes(_)) {
        vec![returns]
    } else {
        vec![sheets.inputs, sheets.odds, returns]
    }
}

/// Rounds an amount as the game does. A spreadsheet holds 4.29 as a little less, so the amount is first rounded to
/// about twelve digits.
fn rounded(amount: Term, rounding: Option<Rounding>) -> Term {
    let Some(rounding) = rounding else { return amount };
    let (unit, places) = (10f64.powi(rounding.places() as i32), Term::number(rounding.places()));
    let digits = Term::number((11 - amount.value.max(1.0).log10() as i32).max(rounding.places() as i32 + 1));
    let (steadied, nudged) =
        (Term::call("ROUND", &[&amount, &digits], amount.value), amount.value * unit * (1.0 + 1e-13));
    match rounding {
        Rounding::Down(_) => Term::call("ROUNDDOWN", &[&steadied, &places], nudged.floor() / unit),
        Rounding::Nearest(_) => Term::call("ROUND", &[&steadied, &places], nudged.round() / unit),
    }
}

impl InstantSheets {
    fn capped(&self, win: Term) -> Term {
        self.cap.as_ref().map_or(win.clone(), |cap| win.min(cap))
    }

    /// Writes a mode's table from rows of a name, a win and a chance.
    fn outcomes(&mut self, mode: &str, what: &str, rows: Vec<(String, Term, Term)>) -> WinColumns {
        self.odds.table(format!("Mode {mode}"), [what, "Win, in bets", "Chance", "Odds"]);
        rows.into_iter()
            .map(|(name, win, chance)| (self.odds.line(name).formula(win, Style::Plain), self.odds.chance(chance)))
            .unzip()
    }

    fn plinko(&mut self, mode: &str, board: &Pegs) -> WinColumns {
        self.inputs.table(format!("Pays of mode {mode}, in bets"), ["Bucket", "Pay"]);
        let input = |(pay, bucket): (&Ratio, u32)| self.inputs.line(format!("Bucket {bucket}")).input(pay.to_f64());
        let pays: Vec<Term> = board.pays.iter().zip(1..).map(input).collect();
        let (right, rows) =
            (self.inputs.line("Chance of going right").input(board.right.to_f64()), pays.len() as u32 - 1);
        let left = Term::number(1) - right.clone();
        let row = |(pay, bucket): (Term, u32)| {
            (format!("Bucket {}", bucket + 1), self.capped(pay), Term::binomial(bucket, rows, &right, &left))
        };
        let rows = pays.into_iter().zip(0..).map(row).collect();
        self.outcomes(mode, "Bucket", rows)
    }

    /// Writes the inputs of crash. Returns the cell of the instant bust, followed by each target and its return in
    /// turn.
    fn returns_table(&mut self, rules: &Crash) -> Vec<Term> {
        let mut cells = vec![self.inputs.line("Instant bust").input(rules.instant_bust.to_f64())];
        self.inputs.table("Returns", ["From target", "Return"]);
        for (from, share) in &rules.returns {
            cells.extend([self.inputs.next_row().input(from.to_f64()), self.inputs.input(share.to_f64())]);
        }
        cells
    }

    /// Writes one mode of crash, which wins with the chance `(1 − instant bust) × min(1, return / crash point)`.
    /// `shared` holds the cells from [`InstantSheets::returns_table`].
    fn crash(&mut self, mode: &str, rules: &Crash, target: Ratio, shared: &[Term]) -> WinColumns {
        let target = self.inputs.next_row().line(format!("Target of mode {mode}")).input(target.to_f64());
        let target = self.capped(target);
        let [froms, returns] = [1, 2].map(|first| Vec::from_iter(shared[first..].iter().step_by(2).cloned()));
        let value = returns[froms.partition_point(|from| from.value <= target.value).saturating_sub(1)].value;
        let share =
            Term::of_text(format!("LOOKUP({},{},{})", target.text, Term::range(&froms), Term::range(&returns)), value);
        // `least` is the lowest crash point that is shown as the target or more.
        let least = rules.round_point.map_or(target.clone(), |rounding| {
            let unit = 10f64.powi(rounding.places() as i32);
            let shown = Term::call(
                "ROUNDUP",
                &[&target, &Term::number(rounding.places())],
                (target.value * unit * (1.0 - 1e-13)).ceil() / unit,
            );
            shown - Term::number(if matches!(rounding, Rounding::Nearest(_)) { 0.5 / unit } else { 0.0 })
        });
        let chance = (share / least).min(&Term::number(1)) * (Term::number(1) - shared[0].clone());
        self.outcomes(mode, "Round", vec![("Reaches the target".into(), target, chance)])
    }

    /// Writes the table of one Hi-Lo call. Returns the cell of the return, followed by the chance and the stored odds
    /// of each number of winning ranks in turn.
    fn calls(&mut self, rules: &HiLo) -> Vec<Term> {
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
    fn hilo(&mut self, mode: &str, rules: &HiLo, bet: HiLoBet, shared: &[Term]) -> Option<WinColumns> {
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
                vec![(format!("{calls} won"), self.capped(payout(odds.power(calls))), chance.power(calls))]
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
                    .map(|(name, (chance, odds), share)| (name, self.capped(payout(odds)), share * chance))
                    .collect()
            }
            _ => return None,
        };
        Some(self.outcomes(mode, "Calls", rows))
    }
}
