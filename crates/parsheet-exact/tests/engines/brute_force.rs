//! The exact engine against the plain player, walked through every sequence of choices.

use crate::random::{Dice, Shape};
use parsheet_exact::{Exact, Scope};
use parsheet_model::{Mode, Model, Ratio, Slot, Table};
use parsheet_play::simulate::Control;
use parsheet_play::{Kernels, Player, Round, Walk};
use parsheet_stats::{Figure, ModeFigures};

pub const MOST_ROUNDS: usize = 30_000;

/// `None` if there are too many, or the mode's `given` can't hold.
fn every_round(slot: &Slot, mode: &Mode) -> Option<Vec<(f64, Round)>> {
    let (kernels, mut all) = (Kernels::none(), Vec::new());
    for (entry, weight) in mode.entries.possible() {
        let single = Mode { entries: Table::certain(entry.clone()), ..mode.clone() };
        let (mut player, mut walk, mut rounds) = (Player::new(slot, &single, &kernels), Walk::default(), Vec::new());
        loop {
            let round = player.play(&mut walk, &mut ()).unwrap().clone();
            rounds.push((walk.probability(), round));
            (rounds.len() < MOST_ROUNDS).then_some(())?;
            if !walk.advance() {
                break;
            }
        }
        rounds.retain(|(_, round)| !round.void);
        let total =
            rounds.iter().map(|(chance, _)| chance).sum::<f64>() * mode.entries.weights.total() as f64 / weight as f64;
        (total > 0.0).then_some(())?;
        all.extend(rounds.into_iter().map(|(chance, round)| (chance / total, round)));
    }
    Some(all)
}

/// Gives the number of figures that were there to compare.
fn compare(slot: &Slot, mode: &Mode, rounds: &[(f64, Round)], figures: &ModeFigures, text: &str) -> usize {
    let (cost, mut compared) = (mode.cost.to_f64(), 0);
    let bets = |ticks: Ratio| ticks.to_f64() / slot.ticks as f64;
    let mean = |of: &dyn Fn(&Round) -> f64| rounds.iter().map(|(chance, round)| chance * of(round)).sum::<f64>();
    let mut check = |name: &str, figure: Option<&Figure>, truth: f64| {
        if let Some(figure) = figure {
            let slack =
                figure.error() + 1e-9 * truth.abs() + if matches!(name, "std_dev" | "skewness") { 1e-9 } else { 0.0 };
            assert!((figure.value - truth).abs() <= slack, "{}.{name}: {figure:?} for {truth} in\n{text}", mode.name);
            compared += 1;
        }
    };
    let (win, most) = (mean(&|round| bets(round.win)), rounds.iter().map(|(_, round)| round.win).max().unwrap());
    check("rtp", figures.rtp.as_ref(), win / cost);
    check("std_dev", figures.std_dev.as_ref(), mean(&|round| (bets(round.win) - win).powi(2)).sqrt() / cost);
    let moment = |power: i32| mean(&|round| (bets(round.win) - win).powi(power));
    check("skewness", figures.skewness.as_ref(), moment(3) / moment(2).powf(1.5));
    check("hit_rate", figures.hit_rate.as_ref(), mean(&|round| (!round.win.is_zero()).into()));
    check("max_win", figures.max_win.as_ref(), bets(most));
    check("max_win_probability", figures.max_win_probability.as_ref(), mean(&|round| (round.win == most).into()));
    check("cap_probability", figures.cap_probability.as_ref(), mean(&|round| round.capped.into()));
    for band in figures.bands.iter().skip(1) {
        let inside = |round: &Round| {
            f64::from(!round.win.is_zero() && (band.from..band.to.unwrap_or(f64::MAX)).contains(&bets(round.win)))
        };
        check("band", Some(&band.probability), mean(&inside));
        check("band rtp", band.rtp.as_ref(), mean(&|round| inside(round) * bets(round.win)) / cost);
    }
    for (id, stage) in
        slot.stages.iter().enumerate().filter_map(|(id, stage)| Some((id, figures.stages.get(&stage.name)?)))
    {
        check("stage rtp", stage.rtp.as_ref(), mean(&|round| bets(round.stages[id].0)) / cost);
        check("visits", stage.visits.as_ref(), mean(&|round| round.stages[id].1.into()));
        check("trigger", stage.trigger_probability.as_ref(), mean(&|round| (round.stages[id].1 > 0).into()));
        let pays_only_wins = slot.stages[id].rules().all(|rule| rule.pay.is_none())
            && slot.stages[id].as_spin().is_some_and(|spin| spin.credit_wins);
        if slot.max_win.is_none() && pays_only_wins && !stage.wins.is_empty() {
            let by_rules = Figure::sum(stage.wins.values().map(|wins| wins.rtp.as_ref().unwrap()));
            check("combinations", Some(&by_rules), mean(&|round| bets(round.stages[id].0)) / cost);
        }
    }
    for (id, label) in slot.labels.iter().enumerate().filter_map(|(id, label)| Some((id, figures.labels.get(label)?))) {
        check("label rtp", label.rtp.as_ref(), mean(&|round| bets(round.labels[id].0)) / cost);
        check("label hits", label.hits.as_ref(), mean(&|round| round.labels[id].1.into()));
    }
    compared
}

/// Gives the number of modes that were walked, and of those that were solved.
fn search(models: u64, write: fn(&mut Dice) -> String, effort: impl Fn(&mut Dice) -> f64) -> (u32, u32) {
    let (mut walked, mut solved) = (0, 0);
    for seed in crate::seeds(models) {
        let mut dice = Dice::new(seed);
        let text = write(&mut dice);
        let model = Model::from_text(&text).unwrap_or_else(|mistakes| panic!("{mistakes}"));
        let slot = model.slot().unwrap();
        for (mode, rounds) in slot
            .modes
            .iter()
            .map(Mode::at_reset)
            .filter_map(|mode| every_round(slot, &mode).map(|rounds| (mode, rounds)))
        {
            let figures = Exact::new(slot, effort(&mut dice)).figures(
                std::slice::from_ref(&mode),
                Scope::Everything,
                &Control::default(),
            );
            let figures = figures.unwrap_or_else(|fault| panic!("{fault:?} in\n{text}"));
            walked += 1;
            solved += u32::from(compare(slot, &mode, &rounds, &figures[0], &text) > 8);
        }
    }
    (walked, solved)
}

fn core(dice: &mut Dice) -> String {
    let shape = Shape { reels: dice.from(2, 3) as usize, most_rows: 2, most_stops: 3, varied_values: true };
    dice.model(&shape)
}

#[test]
fn cell_rules_overlaid_strips_and_choices_match_the_rounds_written_out() {
    let write = |dice: &mut Dice| {
        let (reels, plain) = (dice.from(2, 3) as usize, dice.one_in(4));
        dice.model_beyond(reels, 3, plain)
    };
    let (walked, solved) = search(400, write, |_| 1.0);
    assert!(walked > 400 && solved * 100 > walked * 90, "{solved} solved of {walked}");
}

#[test]
fn every_exact_figure_matches_the_rounds_written_out() {
    let (walked, solved) = search(400, core, |_| 1.0);
    assert!(walked > 400 && solved * 100 > walked * 98, "{solved} solved of {walked}");
}

#[test]
fn with_too_little_effort_figures_are_bounded_or_missing_but_never_wrong() {
    let (walked, solved) = search(300, core, |dice| 10f64.powf(-3.0 - dice.from(0, 40) as f64 / 10.0));
    assert!(solved > walked / 10 && solved < walked * 9 / 10, "{solved} solved of {walked}");
}
