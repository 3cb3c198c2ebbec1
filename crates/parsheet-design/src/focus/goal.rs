//! The event that is sought, and a score of how near a round came to it.

use parsheet_model::{Comparison, Expr, Ratio, Rule, Slot, StageId};
use parsheet_play::{Env, Observer, Round};

pub(super) enum Goal {
    Label {
        label: usize,
        /// By stage: the calls that it takes to get to a rule that pays the label.
        calls_away: Vec<Option<u32>>,
    },
    /// A win of at least this much.
    Win { ticks: Ratio },
}

impl Goal {
    /// The cap. Without one it is out of all reach, until the search has found how far wins go.
    pub fn largest_win(slot: &Slot) -> Goal {
        Goal::Win { ticks: slot.cap().unwrap_or(Ratio::whole(i64::MAX)) }
    }

    pub fn label(slot: &Slot, label: usize) -> Goal {
        let mut calls_away = vec![None; slot.stages.len()];
        for _ in &slot.stages {
            for (id, stage) in slot.stages.iter().enumerate() {
                calls_away[id] =
                    stage.rules().filter_map(|rule| rule_distance(slot, id, rule, label, &calls_away)).min();
            }
        }
        Goal::Label { label, calls_away }
    }

    /// How often the event happened in the round, and the ticks that it paid.
    pub fn measure(&self, round: &Round) -> (f64, f64) {
        match *self {
            Goal::Label { label, .. } => (round.labels[label].1.into(), round.labels[label].0.to_f64()),
            Goal::Win { ticks } => ((round.win >= ticks).into(), (round.win >= ticks).into()),
        }
    }
}

fn rule_distance(slot: &Slot, stage: StageId, rule: &Rule, label: usize, calls_away: &[Option<u32>]) -> Option<u32> {
    if rule.pay.is_some() && slot.labels_of_rule(&slot.stages[stage], rule).contains(&(label as u16)) {
        return Some(0);
    }
    let inside = rule.lists().flatten().filter_map(|rule| rule_distance(slot, stage, rule, label, calls_away));
    inside.chain(rule.play.as_ref().and_then(|call| calls_away[call.stage])).min().map(|calls| calls + 1)
}

/// Watches a round for the rule on the way to the label that came nearest to firing.
pub(super) struct Scorer<'a> {
    slot: &'a Slot,
    goal: &'a Goal,
    nearest: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(slot: &'a Slot, goal: &'a Goal) -> Scorer<'a> {
        Scorer { slot, goal, nearest: f64::MIN }
    }

    /// Higher is nearer, and the event itself is infinite.
    pub fn score(&self, round: &Round) -> f64 {
        match self.goal {
            _ if self.goal.measure(round).0 > 0.0 => f64::INFINITY,
            Goal::Label { .. } => self.nearest,
            Goal::Win { .. } => round.win.to_f64(),
        }
    }
}

impl Observer for Scorer<'_> {
    fn rule(&mut self, stage: StageId, rule: &Rule, env: &Env) {
        let Goal::Label { label, calls_away } = self.goal else { return };
        if let Some(calls) = rule_distance(self.slot, stage, rule, *label, calls_away) {
            let short = rule.when.as_ref().map_or(0.0, |when| shortfall(&when.expr, true, env));
            self.nearest = self.nearest.max(-f64::from(calls) - short / (1.0 + short));
        }
    }
}

/// How far a test is from coming out as `wanted`; 0 if it does.
pub(crate) fn shortfall(test: &Expr, wanted: bool, env: &Env) -> f64 {
    match test {
        _ if test.try_value(env).is_some_and(|value| value.is_zero() != wanted) => 0.0,
        Expr::Not(inner) => shortfall(inner, !wanted, env),
        Expr::And(parts) | Expr::Or(parts) => {
            let each = parts.iter().map(|part| shortfall(part, wanted, env));
            if matches!(test, Expr::And(_)) == wanted { each.sum() } else { each.fold(f64::MAX, f64::min) }
        }
        Expr::Compare(comparison, sides)
            if *comparison != if wanted { Comparison::NotEqual } else { Comparison::Equal } =>
        {
            let [left, right] = sides.each_ref().map(|side| side.try_value(env).map_or(0.0, Ratio::to_f64));
            1.0 + (left - right).abs()
        }
        _ => 1.0,
    }
}
