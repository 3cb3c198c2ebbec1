//! Draws and ladders as formulas.

use super::{InstantSheets, Term, WinColumns, rounded};
use crate::number::Style;
use parsheet_model::{Draw, DrawOdds, Hazard, StepLadder};

/// Returns the ways to choose `count` of `all`, which are 0 if there are too few.
fn combinations(all: &Term, count: u32) -> Term {
    let ways = (0..count).fold(1.0, |ways, taken| ways * (all.value - f64::from(taken)) / f64::from(taken + 1));
    let ways = Term::call("COMBIN", &[all, &Term::number(count)], (ways, all))
        .moving_with([(all, ways * (0..count).map(|taken| 1.0 / (all.value - f64::from(taken) + 0.5)).sum::<f64>())]);
    Term::choose(format!("{}<{count}", all.text), all.value < count.into(), &Term::number(0), &ways)
}

impl InstantSheets {
    /// Returns the input of this name and value, and writes it only for the first mode that has it.
    fn shared_input(&mut self, name: &str, value: u32) -> Term {
        let write = || self.inputs.line(name).input(value.into());
        self.shared.entry(format!("{name} {value}")).or_insert_with(write).clone()
    }

    /// Returns the pay of a win with this chance, if pays are derived from a return.
    fn derived_pay(&self, chance: &Term) -> Option<Term> {
        self.derived.as_ref().map(|(pays_back, rounding)| rounded(pays_back.per(chance), *rounding))
    }

    pub(super) fn draw(&mut self, mode: &str, draw: &Draw) -> WinColumns {
        self.inputs.table(format!("Mode {mode}"), ["Input", "Value"]);
        let name = |outcome: usize| draw.odds.outcome_name(outcome);
        let chances: Vec<Term> = match draw.odds {
            DrawOdds::Plinko { rows, right } => {
                let right = self.inputs.line("Chance of going right").input(right.to_f64());
                let left = Term::number(1) - right.clone();
                (0..=rows).map(|bucket| Term::binomial(bucket, rows, &right, &left)).collect()
            }
            DrawOdds::Keno { balls, drawn, picks } => {
                let (balls, drawn) = (
                    self.shared_input("Balls, in every mode", balls),
                    self.shared_input("Drawn, in every mode", drawn),
                );
                let (left, all) = (balls.clone() - drawn.clone(), combinations(&balls, picks));
                (0..=picks)
                    .map(|hits| combinations(&drawn, hits) * combinations(&left, picks - hits) / all.clone())
                    .collect()
            }
            DrawOdds::Dice { sides, ref wins_on } => {
                let sides = self.shared_input("Sides, in every mode", sides);
                let won = self.inputs.line("Winning faces").input(wins_on.len() as f64) / sides;
                let pay = self.paid(self.derived_pay(&won).unwrap_or(Term::number(0)));
                return self.outcomes(mode, "Outcome", vec![(name(1), pay, won)]);
            }
            DrawOdds::Counted(ref counts) => {
                let count = |(outcome, &count): (usize, &u64)| {
                    self.inputs.line(format!("Count of {}", name(outcome))).input(count as f64)
                };
                let counts: Vec<Term> = counts.iter().enumerate().map(count).collect();
                counts.iter().map(|count| count.clone() / Term::sum_of(&counts)).collect()
            }
        };
        let row = |(outcome, chance): (usize, Term)| {
            let pay = self.inputs.line(format!("Pay for {}", name(outcome))).input(draw.pays[outcome].to_f64());
            (name(outcome), self.paid(pay), chance)
        };
        let rows = chances.into_iter().enumerate().map(row).collect();
        self.outcomes(mode, "Outcome", rows)
    }

    /// Writes one table of steps for each run of modes that differ only in their cash-out, and gives each mode its row.
    pub(super) fn ladders(&mut self, modes: Vec<(&str, &StepLadder)>) -> Vec<Option<WinColumns>> {
        let is_longer = |(_, one): &(&str, &StepLadder), (_, other): &(&str, &StepLadder)| {
            one.hazard == other.hazard && other.pays.starts_with(&one.pays)
        };
        let of_run = |run: &[(&str, &StepLadder)]| {
            let (wins, chances) = self.steps(run[run.len() - 1]);
            let row = |(_, ladder): &(&str, &StepLadder)| {
                Some((vec![wins[ladder.pays.len() - 1].clone()], vec![chances[ladder.pays.len() - 1].clone()]))
            };
            run.iter().map(row).collect::<Vec<_>>()
        };
        modes.chunk_by(is_longer).flat_map(of_run).collect()
    }

    /// Writes, for each step, what a player who means to stop there is paid, and the chance of that.
    fn steps(&mut self, (mode, ladder): (&str, &StepLadder)) -> WinColumns {
        self.inputs.table(format!("The steps up to mode {mode}"), ["Input", "Value"]);
        let steps = 0..ladder.pays.len() as u32;
        let survivals: Vec<Term> = match ladder.hazard {
            Hazard::Mines { tiles, mines } => {
                let (tiles, mines) =
                    (self.shared_input("Tiles, in every mode", tiles), self.inputs.line("Mines").input(mines.into()));
                let left = |step: u32| tiles.clone() - Term::number(step);
                steps.map(|step| Term::max(&[left(step) - mines.clone(), Term::number(0)]).per(&left(step))).collect()
            }
            Hazard::Tower { tiles, traps } => {
                let (tiles, traps) = (
                    self.inputs.line("Tiles on a floor").input(tiles.into()),
                    self.inputs.line("Traps on a floor").input(traps.into()),
                );
                steps.map(|_| (tiles.clone() - traps.clone()) / tiles.clone()).collect()
            }
            Hazard::Road(ref lanes) => {
                let lane = |step: u32| {
                    self.inputs.line(format!("Chance of lane {}", step + 1)).input(lanes[step as usize].to_f64())
                };
                steps.map(lane).collect()
            }
        };
        let columns =
            ["Step", "Chance of getting there", "Its pay", "Win of stopping there", "Chance of that win", "Odds"];
        self.odds.table(format!("The steps up to mode {mode}"), columns);
        let (mut reached, mut rows) = (Term::number(1), Vec::<(Term, Term)>::new());
        for (step, (survival, listed)) in (1..).zip(survivals.into_iter().zip(&ladder.pays)) {
            self.odds.next_row().count(step);
            reached = self.odds.formula(reached * survival, Style::Plain);
            let pay = self
                .derived_pay(&reached)
                .unwrap_or_else(|| self.inputs.line(format!("Pay after step {step}")).input(listed.to_f64().value()));
            let pay = self.odds.formula(pay, Style::Plain);
            let (mut win, mut chance) = (self.paid(pay), reached.clone());
            if let Some((cap, (won, earlier))) = self.cap.as_ref().filter(|_| ladder.stops_at_cap).zip(rows.last()) {
                let (test, has_ended) = (format!("{}>={}", won.text, cap.text), won.value >= cap.value);
                (win, chance) =
                    (Term::choose(test.clone(), has_ended, won, &win), Term::choose(test, has_ended, earlier, &chance));
            }
            rows.push((self.odds.formula(win, Style::Plain), self.odds.chance(chance)));
        }
        rows.into_iter().unzip()
    }
}
