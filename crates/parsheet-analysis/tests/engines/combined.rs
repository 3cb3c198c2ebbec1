//! Every figure of every command, on random models that combine the whole language.
//!
//! The truth comes from the rounds written out. Where those are too many, the exact figures stand in for it.

use crate::dice::Dice;
use crate::generator::{self, Size};
use crate::oracle::{Oracle, Sessions, Truth, Unwritten};
use crate::scorecard::Scorecard;
use crate::simulate;
use parsheet_analysis::{
    Engines, JsonFigure, SessionPlan, Settings, analyze, analyze_exactly, figures_in, focus, price, report,
    session_of_rounds,
};
use parsheet_estimate::{GROUPS, Goal, Group, learn, play_groups};
use parsheet_fast::Game;
use parsheet_load::{Model, Overrides, compile};
use parsheet_model::{Fault, Ratio};
use parsheet_play::simulate::{Control, Run};
use serde::Serialize;
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Mutex;

const ROUNDS: u64 = 3_000;
/// This is ample for a tiny model, and makes the exact engine give up soon on one that it can't solve.
const EFFORT: f64 = 0.02;

fn json(result: impl Serialize) -> Value {
    serde_json::to_value(result).unwrap()
}

/// This is one mode of one model, with what is known of it.
struct Case<'a> {
    seed: u64,
    model: &'a Model,
    mode: usize,
    oracle: Option<Oracle>,
    /// This holds the figures that the exact engine derives at the usual effort, by their names.
    derived: HashMap<String, (f64, f64)>,
    /// This holds the mistakes that the commands came to.
    mistakes: RefCell<Vec<Fault>>,
}

impl Case<'_> {
    /// Asks a question. Each multiple of the usual rounds has its own seed, and the models take the streams in turn.
    fn ask<T>(&self, effort: f64, multiple: u64, question: impl FnOnce(&mut Engines) -> Result<T, Fault>) -> Option<T> {
        let stream = Some(1 + (self.seed / 2 % 2) as u32);
        let settings = Settings { seed: 100 * self.seed + multiple, stream, effort, ..Settings::default() };
        question(&mut Engines::new(self.model, &settings)).map_err(|fault| self.mistakes.borrow_mut().push(fault)).ok()
    }

    fn with(&self, overrides: Overrides) -> Model {
        compile(&self.model.spec.with(overrides)).unwrap()
    }

    fn truth(&self, result: &Value, found: &JsonFigure) -> Truth {
        let walked = match found.keys()[..] {
            ["choices", "strategies", strategy, figure] => {
                let model = self.with(Overrides { strategy: Some(strategy.into()), ..Overrides::default() });
                let (slot, headline) = (model.slot_of(self.mode)?, JsonFigure { path: vec![figure.into()], ..*found });
                let oracle = self.oracle.as_ref().and_then(|_| Oracle::new(slot, &slot.modes[self.mode]).ok());
                oracle.and_then(|oracle| oracle.truth(result, &headline))
            }
            _ => self.oracle.as_ref().and_then(|oracle| oracle.truth(result, found)),
        };
        walked.or_else(|| self.derived_truth(result, found))
    }

    fn derived_truth(&self, result: &Value, found: &JsonFigure) -> Truth {
        let (low, high) = *self.derived.get(&found.name())?;
        // A simulation gives the largest win that it saw, and the best state that it met.
        match found.keys()[..] {
            ["max_win"] | ["state", "best_rtp"] if found.is_simulated() => Some((0.0, high)),
            ["max_win_probability"] if result["max_win"]["value"] != self.derived.get("max_win")?.0 => None,
            _ => Some((low, high)),
        }
    }

    /// With less effort, the figures are bounded or simulated in other ways. Without `plays`, nothing is simulated.
    fn check_analyze(&self, effort: f64, plays: bool, card: &mut Scorecard) {
        let (modes, truth) = (&[self.mode], |result: &Value, found: &JsonFigure| self.truth(result, found));
        let analyze = |multiple: u64| {
            self.ask(effort, multiple, |engines| match plays {
                true => analyze(engines, modes, Some(multiple * ROUNDS)),
                false => analyze_exactly(engines, modes),
            })
        };
        card.compare(
            &format!("analyze with effort {effort:e}"),
            |multiple| Some(json(&analyze(multiple)?.modes[0])),
            truth,
        );
    }

    fn check_simulate(&self, card: &mut Scorecard) {
        let (modes, truth) = (&[self.mode], |result: &Value, found: &JsonFigure| self.truth(result, found));
        let simulate = |multiple| self.ask(EFFORT, multiple + 1, |engines| simulate(engines, modes, multiple * ROUNDS));
        if card.compare("simulate", |multiple| Some(json(&simulate(multiple)?.modes[0])), truth).is_some() {
            card.count("simulations");
        }
    }

    /// Runs the estimator itself, since `analyze` would play whole rounds for so short a run.
    fn check_estimate(&self, card: &mut Scorecard) {
        let slot = self.model.slot_of(self.mode).unwrap();
        let (mode, goal) = (&slot.modes[self.mode], Goal::Rtp(vec![true; slot.stages.len()]));
        let (game, control) = (Game::with_pauses(slot, mode).unwrap(), Control::default());
        let estimate = |multiple: u64| {
            self.ask(EFFORT, multiple, |engines| {
                let run = |rounds, stream| Run::new(rounds, engines.settings.seed, stream);
                let plan = learn(&game, goal.clone(), run(4 * ROUNDS, 0), &control)?;
                let rounds = ((4 * multiple * ROUNDS / GROUPS as u64) as f64 / plan.steps_per_round).ceil() as u64;
                let mut groups = vec![Group::new(slot); GROUPS];
                play_groups(&game, &plan, (0, &mut groups), Run { batches: (0, 1), ..run(rounds, 1) }, 0, &control)?;
                Ok(json(engines.as_shown(self.mode, parsheet_estimate::figures(slot, mode, &goal, &groups).0)))
            })
        };
        if card.compare("estimate", estimate, |result, found| self.truth(result, found)).is_some() {
            card.count("estimates");
        }
    }

    /// A sound game must pass, and the sheet must say of every figure how it was checked.
    fn check_report(&self, card: &mut Scorecard) {
        let Some(sheet) = self.ask(EFFORT, 1, |engines| report(engines, &[self.mode], Some(4 * ROUNDS))) else {
            return;
        };
        let found = &sheet.reconciliation;
        card.count(&format!("sheets that are {:?}", found.verdict).to_lowercase());
        card.count("sheets");
        card.failures.extend(found.tests.iter().filter(|test| !test.passed).map(|test| format!("report: {test:?}")));
        let unreached = found.coverage.iter().filter(|group| group.reason == "No test reaches them.");
        card.failures.extend(unreached.map(|group| format!("report: no test reaches {:?}", group.kinds)));
    }

    fn check_session(&self, dice: &mut Dice, card: &mut Scorecard) {
        let cost = self.model.modes()[self.mode].2;
        let mut costs = |least: u64, most: u64| cost.mul(Ratio::new(dice.from(least, most).into(), 2).unwrap());
        let (bankroll, stop_loss, take_profit) = (costs(2, 6).unwrap(), costs(1, 8), costs(1, 8));
        let (rounds, streak, sessions) = (3, 2, None);
        let plan =
            SessionPlan { rounds, bankroll, stop_loss, take_profit, streak, sessions, ..SessionPlan::usual(cost) };
        let written_out = self.oracle.as_ref().and_then(|oracle| Sessions::new(oracle, &plan));
        let slot = self.model.slot_of(self.mode).unwrap();
        let truth = |session: &Value, found: &JsonFigure| match (&written_out, &found.keys()[..]) {
            (Some(sessions), _) => sessions.truth(session, found),
            (None, ["mean_result"]) if !slot.carries_state(&slot.modes[self.mode]) => {
                let ((low, high), stake) = (*self.derived.get("rtp")?, rounds as f64 * cost.to_f64());
                Some(((low - 1.0) * stake, (high - 1.0) * stake))
            }
            (None, _) => None,
        };
        let session = |multiple: u64| {
            let plan = SessionPlan { sessions: Some(multiple * ROUNDS / 3), ..plan.clone() };
            self.ask(EFFORT, multiple, |engines| session_of_rounds(engines, self.mode, &plan, multiple * ROUNDS))
                .map(json)
        };
        if card.compare("session", session, truth).is_some() {
            card.count("sessions");
        }
    }

    fn check_focus(&self, dice: &mut Dice, card: &mut Scorecard) {
        let slot = self.model.slot_of(self.mode).unwrap();
        let mode = &slot.modes[self.mode];
        let labels = slot.labels_of(mode).into_iter().map(|label| slot.labels[usize::from(label)].clone());
        let event = dice.pick_owned(&Vec::from_iter(labels.chain(["max_win".into()])));
        let truth = |result: &Value, found: &JsonFigure| {
            let (low, high) = match &self.oracle {
                Some(oracle) => oracle.truth_from_reset(result, found)?,
                None if slot.carries_state(mode) => return None,
                None => self.derived_truth(result, found)?,
            };
            Some((if result["notes"].to_string().contains("may be low") { 0.0 } else { low }, high))
        };
        let focus = |multiple: u64| {
            let (precision, rounds) = (0.05 / (multiple as f64).sqrt(), 3 * multiple * ROUNDS);
            Some(json(
                &self.ask(EFFORT, multiple, |engines| focus(engines, &[self.mode], &event, precision, rounds))?.modes
                    [0],
            ))
        };
        if card.compare(&format!("focus on {event}"), focus, truth).is_some() {
            card.count("focused runs");
        }
    }

    /// Holds the price, and a round price near it, against `analyze` of the model with that as its cost.
    fn check_price(&self, card: &mut Scorecard) {
        let target = Ratio::new(96, 100).unwrap();
        let analysis_at = |price: f64, multiple: u64| {
            let price = Ratio::new((price * 1e6).round() as i128, 1_000_000).filter(|price| !price.is_zero())?;
            let model = self.with(Overrides { parameters: vec![("price".into(), price)], ..Overrides::default() });
            let settings = Settings { seed: self.seed + multiple, effort: EFFORT, ..Settings::default() };
            analyze(&mut Engines::new(&model, &settings), &[self.mode], Some(multiple * ROUNDS)).ok()?.modes[0]
                .rtp
                .clone()
        };
        // Each gap should be 0, within the errors of the two figures together.
        let gaps = |multiple: u64| {
            let settings = Settings { seed: self.seed + 50 + multiple, effort: EFFORT, ..Settings::default() };
            let pricing =
                price(&mut Engines::new(self.model, &settings), self.mode, target, None, Some(multiple * ROUNDS))
                    .ok()?;
            let (price, option) = (&pricing.price, pricing.options.first()?);
            let miss = 0.96 * (price.error() + 1e-6) / price.value;
            let at_price = analysis_at(price.value, multiple)?.minus(&price.derive(0.96, miss));
            Some(
                serde_json::json!({"price": at_price, "option": analysis_at(option.price, multiple)?.minus(&option.rtp)}),
            )
        };
        if card.compare("price", gaps, |_, _| Some((-1e-9, 1e-9))).is_some() {
            card.count("prices");
        }
    }
}

/// `analyze` solves every strategy, so it also meets the mistakes of those that aren't in force.
fn another_strategy_may_fail(model: &Model, mode: usize) -> bool {
    model.slot_of(mode).unwrap().strategies.iter().any(|name| {
        let other =
            compile(&model.spec.with(Overrides { strategy: Some(name.clone()), ..Overrides::default() })).unwrap();
        let slot = other.slot_of(mode).unwrap();
        Oracle::new(slot, &slot.modes[mode]).is_err()
    })
}

fn check_mode(seed: u64, model: &Model, mode: usize, card: &mut Scorecard) {
    let (slot, mut dice) = (model.slot_of(mode).unwrap(), Dice::new(2 * seed + mode as u64));
    let exact = analyze_exactly(&mut Engines::new(model, &Settings { effort: EFFORT, ..Settings::default() }), &[mode]);
    let oracle = match (Oracle::new(slot, &slot.modes[mode]), &exact) {
        (Ok(oracle), Ok(_)) => Some(oracle),
        (Err(Unwritten::TooMany), Ok(_)) => None,
        (Ok(_), Err(_)) if another_strategy_may_fail(model, mode) => {
            return card.count("modes with a mistake in another strategy");
        }
        (Ok(_), Err(fault)) => return card.failures.push(format!("no round comes to this mistake: {fault:?}")),
        (Err(Unwritten::TooMany), Err(_)) => return card.count("modes with a mistake, too large to write out"),
        (Err(_), Err(_)) => return card.count("modes with a mistake that both find"),
        (Err(unwritten), Ok(analysis)) => {
            let fault =
                if let Unwritten::Mistake(fault) = unwritten { fault.message } else { "`given` can't hold".into() };
            return match &analysis.modes[0].rtp {
                Some(rtp) => card.failures.push(format!("the RTP is {rtp:?}, though {fault}")),
                None => card.count("modes with a mistake, out of exact reach"),
            };
        }
    };
    let figures = json(&exact.unwrap().modes[0]);
    card.count(if oracle.is_some() { "modes written out" } else { "modes too large to write out" });
    card.count(if figures["rtp"].is_object() { "modes with a derived RTP" } else { "modes with a simulated RTP" });
    if figures["rtp"].is_object() && oracle.as_ref().is_some_and(Oracle::pots_change_play) {
        card.failures.push("the RTP is derived with the pots at their seeds, though their size matters".into());
    }
    let range = |found: &JsonFigure| (found.name(), (found.value() - found.error(), found.value() + found.error()));
    let derived = figures_in(&figures).iter().map(range).collect();
    let case = Case { seed, model, mode, oracle, derived, mistakes: RefCell::default() };
    let low_effort = 10f64.powf(-3.0 - dice.from(0, 50) as f64 / 10.0);
    card.compare("analyze", |_| Some(figures.clone()), |result, found| case.truth(result, found));
    // Where rounds depend on each other, every run starts with a long warm-up, so those modes are played less often.
    // Playing takes most of the time, so past its first models a long run plays only every other one.
    let plays =
        (!slot.carries_state(&slot.modes[mode]) || dice.from(0, 19) == 0) && (seed < 7_000 || seed.is_multiple_of(2));
    case.check_analyze(low_effort, plays, card);
    if plays {
        case.check_simulate(card);
    }
    if plays && !slot.carries_state(&slot.modes[mode]) {
        case.check_estimate(card);
    }
    // A game that was neither written out nor solved may have a mistake, and so may one whose pots have grown.
    let is_sound = figures["rtp"].is_object() || case.oracle.as_ref().is_some_and(|oracle| !oracle.pots_change_play());
    let kind = dice.from(0, 39);
    if plays && case.mistakes.borrow().is_empty() {
        match (mode, kind) {
            (_, 0..=15) if slot.has_stakes(&slot.modes[mode]) => case.check_report(card),
            (0, _) if seed < 60 && seed.is_multiple_of(15) => case.check_report(card),
            (1, 0..=5) => case.check_price(card),
            (_, 6..=15) => case.check_session(&mut dice, card),
            // The search is slow on a game that is too large to write out.
            (_, 16..=21) if case.oracle.is_some() || kind == 16 && !slot.carries_state(&slot.modes[mode]) => {
                case.check_focus(&mut dice, card)
            }
            (_, 22..=24) => case.check_report(card),
            (_, 25..=31) => case.check_analyze(EFFORT, true, card),
            _ => {}
        }
    }
    match case.mistakes.borrow().first() {
        Some(fault) if is_sound => card.failures.push(format!("a command fails on a sound game: {fault:?}")),
        Some(_) => card.count("modes with a mistake that only play finds"),
        None => {}
    }
}

fn check_model(seed: u64) -> Scorecard {
    let (text, mut card) = (generator::model(seed, Size::Tiny), Scorecard::default());
    let model = match Model::from_text(&text).map_err(|mistakes| mistakes.to_string()) {
        Ok(model) => model,
        Err(mistakes) => {
            match ["can't be negative", "divides by zero", "may have no room"]
                .iter()
                .any(|words| mistakes.contains(words))
            {
                true => card.count("models that are rightly refused"),
                false => card.failures.push(format!("model {seed} doesn't compile: {mistakes}")),
            }
            return card;
        }
    };
    card.count("models");
    for mode in 0..model.modes().len() {
        let (mut of_mode, name) = (Scorecard::default(), model.modes()[mode].0);
        let check = std::panic::AssertUnwindSafe(|| check_mode(seed, &model, mode, &mut of_mode));
        if std::panic::catch_unwind(check).is_err() {
            of_mode.failures.push("it panics".into());
        }
        of_mode.failures.iter_mut().for_each(|failure| *failure = format!("model {seed}, mode {name}: {failure}"));
        card.merge(of_mode);
    }
    if !card.failures.is_empty() {
        let path = format!("{}/random-{seed}.yaml", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, &text).unwrap();
        println!("{}\nThe model is in {path}", card.failures.join("\n"));
    }
    card
}

#[test]
fn every_figure_of_every_command_is_true() {
    let (seeds, card) = (Mutex::new(crate::seeds(60)), Mutex::new(Scorecard::default()));
    let next_seed = || seeds.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads() {
            // Each model gets one thread, since its runs are too short to share.
            scope.spawn(|| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
                while let Some(seed) = next_seed() {
                    let of_model = pool.install(|| check_model(seed));
                    card.lock().unwrap().merge(of_model);
                }
            });
        }
    });
    let card = card.into_inner().unwrap();
    card.counts.iter().for_each(|(what, count)| println!("{count:>9} {what}"));
    for (kind, (covered, all)) in &card.coverage {
        println!("{:>8.1}% of {all} intervals cover the truth in {kind}", 100.0 * *covered as f64 / *all as f64);
    }
    assert!(card.failures.is_empty(), "{} figures are wrong; the first is {}", card.failures.len(), card.failures[0]);
    for (kind, &(covered, all)) in &card.coverage {
        // The figures of one run move together, so a small sample gets a wide margin.
        assert!(covered as f64 / all as f64 > 0.93 - 1.5 / (all as f64).sqrt(), "{covered} of {all} in {kind}");
    }
    let share = |what: &str| card.counts.get(what).map_or(0.0, |&count| count as f64) / card.counts["models"] as f64;
    assert!(share("modes written out") > 1.0 && share("modes with a derived RTP") > 1.3, "{:?}", card.counts);
    assert!(
        ["estimates", "prices", "sessions", "focused runs", "sheets"].iter().all(|what| share(what) > 0.03),
        "{:?}",
        card.counts
    );
}
