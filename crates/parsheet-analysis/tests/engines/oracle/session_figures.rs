//! The true figures of a short session, from every sequence of its rounds.

use super::{Oracle, Pots, Truth, quantile};
use parsheet_analysis::{JsonFigure, SessionPlan};
use parsheet_model::Ratio;
use parsheet_stats::session::PERCENTILES;
use std::collections::BTreeMap;

const MOST_SESSIONS: usize = 20_000;

pub struct Sessions<'a> {
    oracle: &'a Oracle,
    plan: &'a SessionPlan,
    /// Each session comes with its chance. It lists its result in bets after each round, from 0 before the first.
    all: Vec<(f64, Vec<Ratio>)>,
}

/// This is how a session ends within its bankroll and its limits.
#[derive(Default)]
struct Ending {
    rounds: usize,
    is_ruined: bool,
    has_stopped_loss: bool,
    has_taken_profit: bool,
}

impl<'a> Sessions<'a> {
    /// Gives `None` if there are too many sessions, or if a pot grows.
    pub fn new(oracle: &'a Oracle, plan: &'a SessionPlan) -> Option<Sessions<'a>> {
        let mut all = vec![(1.0, vec![Ratio::ZERO], 0)];
        let mut outcomes = vec![BTreeMap::<(Ratio, usize), f64>::new(); oracle.states.len()];
        for (state, ways) in oracle.rounds.iter().enumerate() {
            for way in ways {
                let result = oracle.slot.to_bets(way.paid)?.sub(oracle.mode.cost)?;
                *outcomes[state].entry((result, oracle.state_after(way))).or_default() += way.chance;
            }
        }
        for _ in 0..plan.rounds {
            for (so_far, results, state) in std::mem::take(&mut all) {
                for (&(result, next), chance) in &outcomes[state] {
                    all.push((so_far * chance, [&results[..], &[results.last()?.add(result)?]].concat(), next));
                }
                if all.len() > MOST_SESSIONS || oracle.pots != Pots::AtTheirSeeds {
                    return None;
                }
            }
        }
        Some(Sessions { oracle, plan, all: all.into_iter().map(|(chance, results, _)| (chance, results)).collect() })
    }

    fn ending(&self, results: &[Ratio]) -> Ending {
        let (plan, mut ending) = (self.plan, Ending::default());
        for (round, &result) in results.iter().enumerate() {
            ending.rounds = round;
            ending.has_stopped_loss = plan.stop_loss.is_some_and(|loss| result.add(loss) <= Some(Ratio::ZERO));
            ending.has_taken_profit = plan.take_profit.is_some_and(|profit| result >= profit);
            ending.is_ruined = round + 1 < results.len() && result.add(plan.bankroll) < Some(self.oracle.mode.cost);
            if ending.has_stopped_loss || ending.has_taken_profit || ending.is_ruined {
                break;
            }
        }
        ending
    }

    fn longest_streak(&self, results: &[Ratio]) -> f64 {
        let pays: Vec<bool> =
            results.windows(2).map(|pair| pair[1].add(self.oracle.mode.cost) > Some(pair[0])).collect();
        pays.split(|&pays| pays).map(<[_]>::len).max().unwrap() as f64
    }

    pub fn truth(&self, session: &serde_json::Value, found: &JsonFigure) -> Truth {
        let (plan, row, cost) = (self.plan, found.row, self.oracle.mode.cost.to_f64());
        let mean = |of: &dyn Fn(&[Ratio]) -> f64| self.all.iter().map(|(chance, all)| chance * of(all)).sum::<f64>();
        let at_level = |level: f64, of: &dyn Fn(&[Ratio]) -> f64| {
            quantile(self.all.iter().map(|(chance, results)| (of(results), *chance)).collect(), level, 1e-9)
        };
        let result = |results: &[Ratio]| results[results.len() - 1].to_f64();
        let value = match found.keys()[..] {
            ["mean_result"] => mean(&result),
            ["profit_probability"] => mean(&|all| (result(all) > 0.0).into()),
            ["mean_house_loss"] => mean(&|all| result(all).max(0.0)) / mean(&|all| (result(all) > 0.0).into()),
            ["house_reserve"] => return at_level(plan.confidence, &|all| result(all).max(0.0)),
            ["percentiles", _, "result"] => return at_level(row["level"].as_f64()?, &result),
            ["percentiles", _, "rtp"] => {
                return at_level(row["level"].as_f64()?, &|all| 1.0 + result(all) / cost / plan.rounds as f64);
            }
            ["fan", point, "results", level] => {
                let rounds = session["fan"][point.parse::<usize>().unwrap()]["rounds"].as_u64()? as usize;
                return at_level(PERCENTILES[1 + level.parse::<usize>().unwrap()], &|all| all[rounds].to_f64());
            }
            ["ruin_probability"] => mean(&|all| self.ending(all).is_ruined.into()),
            ["stop_loss_probability"] => mean(&|all| self.ending(all).has_stopped_loss.into()),
            ["take_profit_probability"] => mean(&|all| self.ending(all).has_taken_profit.into()),
            ["median_rounds"] => return at_level(0.5, &|all| self.ending(all).rounds as f64),
            ["survival", _, "probability"] => {
                mean(&|all| (Some(self.ending(all).rounds as u64) >= row["rounds"].as_u64()).into())
            }
            ["bankroll_needed"] => {
                let needed = |all: &[Ratio]| cost - all[..all.len() - 1].iter().min().unwrap().to_f64();
                return at_level(1.0 - plan.risk, &needed);
            }
            ["streak_probability"] => mean(&|all| (self.longest_streak(all) >= plan.streak as f64).into()),
            ["median_longest_streak"] => return at_level(0.5, &|all| self.longest_streak(all)),
            ["waits", stage, figure] => return self.of_wait(stage, figure),
            ref path => panic!("the oracle doesn't know a session's {path:?}"),
        };
        Some((value, value))
    }

    fn of_wait(&self, stage: &str, figure: &str) -> Truth {
        let id = self.oracle.slot.stages.iter().position(|known| known.name == stage)?;
        let missing = self.oracle.rounds[0].iter().filter(|way| way.round.stages[id].1 == 0);
        let miss: f64 = missing.map(|way| way.chance).sum();
        let within = |level: f64| (1..1_000_000).find(|&rounds| 1.0 - miss.powi(rounds) >= level).map(f64::from);
        let value = match figure {
            "mean" => 1.0 / (1.0 - miss),
            "median" => return within(0.5 - 1e-9).zip(within(0.5 + 1e-9)),
            "percentile_95" => return within(0.95 - 1e-9).zip(within(0.95 + 1e-9)),
            "never_probability" => miss.powi(self.plan.rounds as i32),
            _ => panic!("the oracle doesn't know a wait's {figure}"),
        };
        Some((value, value))
    }
}
