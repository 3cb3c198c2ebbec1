//! Learns a plan. The pilot is played in passes, each under the plan that the passes before it have given.

mod chances;
mod judging;
mod mixture;
mod record;

use crate::Group;
use crate::paths::{Paths, Recorder, USUAL_WORK};
use crate::plan::{Goal, Plan};
use mixture::Mixture;
use parsheet_fast::Game;
use parsheet_model::Fault;
use parsheet_play::Rng;
use parsheet_play::simulate::{Control, Run};
use rayon::prelude::*;
use record::Record;

/// The share of the pilot's steps that each pass has. The early ones find the rare parts of the game.
const PASSES: [u64; 8] = [2, 2, 3, 4, 6, 9, 14, 24];
/// For the odds of the cap, the passes are alike and more, since each can raise the aim only so far.
const PASSES_FOR_CAP: [u64; 20] = [1; 20];
/// The aim is raised to the win that so many of a pass's paths have reached.
const PATHS_AT_AIM: usize = 60;
/// A pass is played in so many parts, for threads to share.
const PARTS: u64 = 4;
/// For each step of a pass, a pause may have so many draws recorded.
const DRAWS_PER_STEP: u64 = 10;
/// One more step is played for so many of the pilot, to measure what a round costs under the last plan.
const COSTING: u64 = 32;

/// Learns a plan from about `run.rounds` steps.
pub fn learn(game: &Game, goal: Goal, run: Run, control: &Control) -> Result<Plan, Fault> {
    let (mut plan, mut done) = (Plan::natural(game, goal), 0);
    let mut mixtures: Vec<Option<Mixture>> = game.pauses.iter().map(|_| None).collect();
    let passes: &[u64] = if matches!(plan.goal, Goal::Cap) { &PASSES_FOR_CAP } else { &PASSES };
    for (pass, share) in passes.iter().enumerate().take_while(|_| !control.is_cancelled()) {
        let steps = run.rounds * share / passes.iter().sum::<u64>();
        let play = |part: u64| {
            let mut record = Record::new(game.pauses.len(), (DRAWS_PER_STEP * steps / PARTS) as usize);
            let rng = Rng::new(run.seed, run.stream, pass as u64 * PARTS + part);
            Ok((play_steps(game, &plan, steps / PARTS, rng, &mut record)?, record))
        };
        let parts: Vec<Result<(Group, Record), Fault>> = (0..PARTS).into_par_iter().map(play).collect();
        let mut record = Record::new(game.pauses.len(), 0);
        for part in parts {
            let (group, more) = part?;
            plan.plays_past_cap &= !group.stops_at_cap;
            record.append(more);
        }
        if matches!(plan.goal, Goal::Cap) {
            raise_aim(game, &record, &mut plan);
        }
        record.steps.iter_mut().for_each(|step| step.score = plan.score(game, step.won) as f32);
        judging::improve(game, &record, &mut mixtures, pass + 3 >= passes.len(), &mut plan);
        done += steps;
        control.report(done, run.rounds);
    }
    let rng = Rng::new(run.seed, run.stream, passes.len() as u64 * PARTS);
    let costed = play_steps(game, &plan, run.rounds / COSTING, rng, &mut ())?;
    plan.steps_per_round = costed.work as f64 / (USUAL_WORK * costed.rounds) as f64;
    Ok(plan)
}

/// Raises the aim as far as enough paths have come. What was judged for the old aim is then forgotten.
fn raise_aim(game: &Game, record: &Record, plan: &mut Plan) {
    let mut wins: Vec<f64> = record.steps.iter().filter(|step| step.to.is_none()).map(|step| step.won[1]).collect();
    let place = wins.len().saturating_sub(PATHS_AT_AIM);
    let reached = if wins.is_empty() { 0.0 } else { *wins.select_nth_unstable_by(place, f64::total_cmp).1 };
    let aim = reached.min(game.slot.cap().map_or(f64::MAX, |cap| cap.to_f64()));
    if aim > 1.2 * plan.aim || aim > plan.aim && Some(aim) == game.slot.cap().map(|cap| cap.to_f64()) {
        plan.pauses.iter_mut().for_each(|pause| (pause.worth, pause.usual_shortfall) = (None, 0.0));
        plan.aim = aim;
    }
}

/// Plays rounds until they have taken the work of so many usual steps.
fn play_steps(game: &Game, plan: &Plan, steps: u64, rng: Rng, recorder: &mut impl Recorder) -> Result<Group, Fault> {
    let mut paths = Paths::new(game, plan, Group::new(game.slot), rng, false);
    while paths.group.work < USUAL_WORK * steps.max(1) {
        paths.splits_until = paths.group.work + USUAL_WORK * steps / 8;
        paths.play_round(recorder)?;
    }
    Ok(paths.group)
}
