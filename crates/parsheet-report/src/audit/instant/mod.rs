//! Instant games as formulas.

mod draws_and_ladders;
mod hilo_and_crash;

use super::{Formulas, RTP, Sheet, Term, check, confidence_table};
use crate::number::Style;
use parsheet_analysis::ParSheet;
use parsheet_model::{Instant, InstantKind, Rounding};
use parsheet_stats::ModeFigures;
use std::collections::HashMap;

/// Two columns of cells: each win in bets, and its chance.
type WinColumns = (Vec<Term>, Vec<Term>);

/// The sheets of an instant game while they are being written.
struct InstantSheets {
    inputs: Sheet,
    odds: Sheet,
    cap: Option<Term>,
    round_win: Option<Rounding>,
    /// The cell of the return, and the rounding of the pays that are derived from it.
    derived: Option<(Term, Option<Rounding>)>,
    /// The inputs that several modes share, by their names and values.
    shared: HashMap<String, Term>,
}

pub(super) fn sheets(game: &Instant, sheet: &ParSheet, mut inputs: Sheet, mut returns: Sheet) -> Formulas {
    inputs.table("The game", ["Input", "Value"]);
    let cap = game.max_win.map(|cap| inputs.line("Max win, in bets").input(cap.to_f64()));
    let derived = game.derived.map(|(share, rounding)| (inputs.line("Return").input(share.to_f64()), rounding));
    let (odds, round_win) = (Sheet::new("Odds", "Each win with its chance."), game.round_win);
    let mut sheets = InstantSheets { inputs, odds, cap, round_win, derived, shared: HashMap::new() };
    let modes = game.modes.iter().enumerate();
    let modes: Vec<_> =
        modes.filter_map(|(index, (name, _))| Some((index, sheet.analysis.modes.get_key_value(name)?))).collect();
    let named = modes.iter().map(|&(index, (name, _))| (index, name.as_str()));
    let outcomes: Vec<Option<WinColumns>> = match &game.kind {
        InstantKind::Draws(draws) => named.map(|(index, name)| Some(sheets.draw(name, &draws[index]))).collect(),
        InstantKind::Ladders(ladders) => sheets.ladders(named.map(|(index, name)| (name, &ladders[index])).collect()),
        InstantKind::HiLo(rules, bets) => {
            let shared = sheets.calls(rules);
            named.map(|(index, name)| sheets.hilo(name, rules, bets[index], &shared)).collect()
        }
        InstantKind::Crash(rules, targets) => {
            let shared = sheets.returns_table(rules);
            named.map(|(index, name)| Some(sheets.crash(name, rules, targets[index], &shared))).collect()
        }
        InstantKind::Outcomes(_) => vec![None; modes.len()],
    };
    for (&(_, (name, figures)), outcomes) in modes.iter().zip(&outcomes) {
        // Of a family, only the settings whose volatility is shown get their limits.
        if let Some((rtp, deviation)) = write_returns(&mut returns, name, figures, outcomes.as_ref())
            && sheet.volatility.contains_key(name)
        {
            confidence_table(&mut returns, name, &rtp, &deviation);
        }
    }
    sheets.inputs.keep_live_inputs(&[&returns], &[]);
    let shares = modes
        .iter()
        .zip(&outcomes)
        .map(|((_, (name, _)), wins)| ((*name).clone(), f64::from(wins.is_some())))
        .collect();
    let has_inputs = !matches!(game.kind, InstantKind::Outcomes(_));
    Formulas { sheets: if has_inputs { vec![sheets.inputs, sheets.odds, returns] } else { vec![returns] }, shares }
}

/// Writes a mode's figures from its wins, beside the engine's. Returns the cells of its RTP and its deviation.
fn write_returns(
    returns: &mut Sheet,
    name: &str,
    figures: &ModeFigures,
    outcomes: Option<&WinColumns>,
) -> Option<(Term, Term)> {
    let (engine_rtp, engine_deviation) = figures.rtp.as_ref().zip(figures.std_dev.as_ref())?;
    returns.table(format!("Mode {name}"), ["Figure", "By the formulas", "By the engine", ""]);
    let Some((wins, chances)) = outcomes else {
        let rtp = returns.line("RTP").skip().constant(engine_rtp, RTP);
        return Some((rtp, returns.line("Standard deviation").skip().constant(engine_deviation, Style::Fixed(6))));
    };
    let sum = |text: &str, of: fn(f64) -> f64| {
        let value = wins.iter().zip(chances).map(|(win, chance)| of(win.value) * chance.value).sum();
        Term::of_text(format!("SUMPRODUCT({},{})", text.replace("{}", &Term::range(wins)), Term::range(chances)), value)
            .moving_with(
                wins.iter().zip(chances).flat_map(|(win, chance)| [(win, chance.value), (chance, of(win.value))]),
            )
    };
    let rtp = check(returns, "RTP", sum("{}", |win| win), Some(engine_rtp), RTP);
    check(returns, "Hit frequency", sum("--({}>0)", |win| (win > 0.0).into()), figures.hit_rate.as_ref(), RTP);
    let variance = Term::max(&[sum("{}^2", |win| win * win) - rtp.power(2), Term::number(0)]);
    Some((rtp, check(returns, "Standard deviation", variance.sqrt(), Some(engine_deviation), Style::Fixed(6))))
}

/// Rounds an amount as the game does. A spreadsheet holds 4.29 as a little less, so the amount is first rounded to
/// about twelve digits.
fn rounded(amount: Term, rounding: Option<Rounding>) -> Term {
    let Some(rounding) = rounding else { return amount };
    let (unit, places) = (10f64.powi(rounding.places() as i32), Term::number(rounding.places()));
    let digits = Term::number((11 - amount.value.max(1.0).log10() as i32).max(rounding.places() as i32 + 1));
    let (steadied, nudged) =
        (Term::call("ROUND", &[&amount, &digits], (amount.value, &amount)), amount.value * unit * (1.0 + 1e-13));
    match rounding {
        Rounding::Down(_) => Term::call("ROUNDDOWN", &[&steadied, &places], (nudged.floor() / unit, &amount)),
        Rounding::Nearest(_) => Term::call("ROUND", &[&steadied, &places], (nudged.round() / unit, &amount)),
    }
}

impl InstantSheets {
    fn capped(&self, win: Term) -> Term {
        self.cap.as_ref().map_or(win.clone(), |cap| win.min(cap))
    }

    /// Returns what a round is paid for this win, after the cap and the rounding.
    fn paid(&self, win: Term) -> Term {
        rounded(self.capped(win), self.round_win)
    }

    /// Writes a mode's table from rows of a name, a win and a chance.
    fn outcomes(&mut self, mode: &str, what: &str, rows: Vec<(String, Term, Term)>) -> WinColumns {
        self.odds.table(format!("Mode {mode}"), [what, "Win, in bets", "Chance", "Odds"]);
        rows.into_iter()
            .map(|(name, win, chance)| (self.odds.line(name).formula(win, Style::Plain), self.odds.chance(chance)))
            .unzip()
    }
}
