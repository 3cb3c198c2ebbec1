//! The true value of each figure of a mode, by its place in the JSON. A figure that isn't known here fails the test.

use super::rounds::{Event, Way, every_way, expectimax};
use super::{Oracle, Pots, Truth, quantile};
use parsheet_analysis::JsonFigure;
use parsheet_exact::without_ladders;
use parsheet_model::{Combination, Ratio, Slot};
use parsheet_play::Walk;
use serde_json::Value;

type Weighted<'a> = Vec<(f64, &'a Way)>;

fn mean(ways: &Weighted, of: impl Fn(&Way) -> f64) -> f64 {
    ways.iter().map(|(chance, way)| chance * of(way)).sum()
}

fn is_in_band(bets: f64, band: &Value) -> bool {
    match band["to"].as_f64() {
        Some(0.0) => bets == 0.0,
        to => bets > 0.0 && (band["from"].as_f64().unwrap()..to.unwrap_or(f64::INFINITY)).contains(&bets),
    }
}

impl Oracle {
    fn bets(&self, ticks: Ratio) -> f64 {
        self.slot.to_bets(ticks).map_or(ticks.to_f64() / self.slot.ticks as f64, Ratio::to_f64)
    }

    /// Gives the most by which a simulation rounds a win.
    fn rounding(&self) -> f64 {
        if self.slot.amounts_are_whole { 0.0 } else { 0.5 / self.slot.ticks as f64 }
    }

    /// Gives the mean of all that a round stakes. A game with stakes has just one state.
    fn cost(&self) -> f64 {
        self.mode.cost.to_f64() + mean(&self.in_state(0), |way| self.bets(way.round.staked))
    }

    fn stage(&self, name: &str) -> usize {
        self.slot.stages.iter().position(|stage| stage.name == name).unwrap()
    }

    fn in_state(&self, state: usize) -> Weighted<'_> {
        self.rounds[state].iter().map(|way| (way.chance, way)).collect()
    }

    fn rtp_in_state(&self, state: usize) -> f64 {
        mean(&self.in_state(state), |way| self.bets(way.paid)) / self.cost()
    }

    fn mixed<'a>(&self, by_state: &'a [Vec<Way>]) -> Option<Weighted<'a>> {
        let shares = self.shares.as_ref().filter(|_| self.pots != Pots::ChangePlay)?;
        let states = shares.iter().zip(by_state).filter(|(share, _)| **share > 1e-200);
        Some(states.flat_map(|(share, ways)| ways.iter().map(move |way| (share * way.chance, way))).collect())
    }

    fn long_run(&self) -> Option<Weighted<'_>> {
        self.mixed(&self.rounds)
    }

    /// These are the rounds of the long run, each played on past the cap.
    fn before_cap(&self) -> Option<Weighted<'_>> {
        let walk = || {
            let slot = Slot { max_win: None, ..self.slot.clone() };
            self.states.iter().map(|state| every_way(&slot, &self.mode.in_state(state), Walk::default()).ok()).collect()
        };
        let ways = self.mixed(if self.slot.max_win.is_none() {
            &self.rounds
        } else {
            self.uncapped.get_or_init(walk).as_ref()?
        })?;
        // A pot that is won only past the cap is never emptied, so it has no size in the long run.
        let is_won = |ways: &Weighted, stage: usize| ways.iter().any(|(_, way)| way.round.stages[stage].1 > 0);
        let (capped, mut growing) = (self.long_run()?, self.slot.jackpots.iter().filter(|jackpot| jackpot.grows()));
        growing.all(|jackpot| is_won(&ways, jackpot.stage) == is_won(&capped, jackpot.stage)).then_some(ways)
    }

    /// Gives the part of the RTP that the pots of these stages return above their seeds.
    fn contributions(&self, counts: impl Fn(usize) -> bool) -> Option<f64> {
        let ways = self.long_run()?;
        let is_won = |stage: usize| ways.iter().any(|(_, way)| way.round.stages[stage].1 > 0);
        let won = self.slot.jackpots.iter().filter(|jackpot| counts(jackpot.stage) && is_won(jackpot.stage));
        Some(won.map(|jackpot| jackpot.contribution.to_f64()).sum())
    }

    fn rtp(&self, ways: &Weighted) -> Option<f64> {
        Some(mean(ways, |way| self.bets(way.paid)) / self.cost() + self.contributions(|_| true)?)
    }

    fn unrounded_rtp(&self, ways: &Weighted) -> Option<f64> {
        Some(mean(ways, |way| self.bets(way.round.win)) / self.cost() + self.contributions(|_| true)?)
    }

    fn added_by_rounding(&self) -> Option<f64> {
        Some(mean(&self.long_run()?, |way| self.bets(way.paid) - self.bets(way.round.win)) / self.cost())
    }

    fn moment(&self, ways: &Weighted, power: i32) -> f64 {
        let centre = mean(ways, |way| self.bets(way.paid));
        mean(ways, |way| (self.bets(way.paid) - centre).powi(power))
    }

    /// The rounds with their pots at the seeds have the true spread only if no growing pot is won.
    fn spread(&self) -> Option<Weighted<'_>> {
        self.long_run().filter(|_| self.contributions(|_| true) == Some(0.0))
    }

    /// `mode` is the JSON that holds the figure.
    pub fn truth(&self, mode: &Value, found: &JsonFigure) -> Truth {
        let (path, row) = (found.keys(), found.row);
        let win = |way: &Way| self.bets(way.paid);
        let value = match path[..] {
            ["rtp"] => self.rtp(&self.long_run()?)?,
            ["mean_stake"] => self.cost(),
            ["rtp_uncapped"] => self.unrounded_rtp(&self.before_cap()?)? + self.added_by_rounding()?,
            ["rtp_removed_by_cap"] => {
                self.unrounded_rtp(&self.before_cap()?)? - self.unrounded_rtp(&self.long_run()?)?
            }
            ["rtp_added_by_rounding"] => self.added_by_rounding()?,
            ["cap_probability"] => mean(&self.long_run()?, |way| way.round.capped.into()),
            ["hit_rate"] => mean(&self.long_run()?, |way| (win(way) > 0.0).into()),
            ["std_dev"] => self.moment(&self.spread()?, 2).sqrt() / self.cost(),
            ["skewness"] => self.moment(&self.spread()?, 3) / self.moment(&self.spread()?, 2).powf(1.5),
            ["max_win"] => {
                let most = self.long_run()?.iter().map(|(_, way)| win(way)).fold(0.0, f64::max);
                let most = if self.spread().is_some() { most } else { f64::INFINITY };
                // A simulation gives the largest win that it saw.
                return Some((if found.is_simulated() { 0.0 } else { most }, most));
            }
            ["max_win_probability"] => {
                let most = mode["max_win"]["value"].as_f64()?;
                mean(&self.spread()?, |way| ((win(way) - most).abs() <= 1e-9 * most + self.rounding()).into())
            }
            ["bands", _, "probability"] => mean(&self.spread()?, |way| is_in_band(win(way), row).into()),
            ["bands", _, "rtp"] => {
                mean(&self.spread()?, |way| f64::from(is_in_band(win(way), row)) * win(way)) / self.cost()
            }
            ["labels", name, figure] => self.of_label(&self.long_run()?, name, figure, true)?,
            ["stages", name, "rtp"] => {
                let id = self.stage(name);
                let paid = mean(&self.long_run()?, |way| self.bets(way.round.stages[id].0));
                paid / self.cost() + self.contributions(|stage| stage == id)?
            }
            ["stages", name, "visits"] => mean(&self.long_run()?, |way| way.round.stages[self.stage(name)].1.into()),
            ["stages", name, "trigger_probability"] => {
                mean(&self.long_run()?, |way| (way.round.stages[self.stage(name)].1 > 0).into())
            }
            ["stages", name, ref rest @ ..] => return self.of_stage_tables(self.stage(name), rest, found),
            ["ladder", figure] => self.of_ladder(figure)?,
            ["state", ref rest @ ..] => return self.of_state(mode, rest, found),
            ["jackpots", name, figure] => self.of_jackpot(name, figure)?,
            ["choices", figure] => self.of_choices(figure)?,
            _ => panic!("the oracle doesn't know the figure {path:?}"),
        };
        Some((value, value))
    }

    /// Gives the truth of a figure of `--focus`, whose rounds start from a reset.
    pub fn truth_from_reset(&self, mode: &Value, found: &JsonFigure) -> Truth {
        let (ways, win) = (self.in_state(0), |way: &Way| self.bets(way.paid));
        let value = match found.keys()[..] {
            ["labels", name, figure] => self.of_label(&ways, name, figure, false)?,
            ["cap_probability"] => mean(&ways, |way| way.round.capped.into()),
            ["max_win"] => return Some((0.0, ways.iter().map(|(_, way)| win(way)).fold(0.0, f64::max))),
            ["max_win_probability"] => {
                let most = mode["max_win"]["value"].as_f64()?;
                mean(&ways, |way| ((win(way) - most).abs() <= 1e-9 * most + self.rounding()).into())
            }
            ref path => panic!("the oracle doesn't know the figure {path:?} of a focused run"),
        };
        Some((value, value))
    }

    fn of_label(&self, ways: &Weighted, name: &str, figure: &str, with_growth: bool) -> Option<f64> {
        let id = self.slot.labels.iter().position(|label| label == name).unwrap();
        let growth = if with_growth { self.contributions(|stage| self.slot.stages[stage].name == name)? } else { 0.0 };
        Some(match figure {
            "rtp" => mean(ways, |way| self.bets(way.round.labels[id].0)) / self.cost() + growth,
            "hits" => mean(ways, |way| way.round.labels[id].1.into()),
            _ => panic!("the oracle doesn't know a label's {figure}"),
        })
    }

    fn of_stage_tables(&self, id: usize, path: &[&str], found: &JsonFigure) -> Truth {
        let (ways, row, stage) = (self.before_cap()?, found.row, &self.slot.stages[id]);
        let events = || {
            let all = ways.iter().flat_map(|(chance, way)| way.events.iter().map(move |event| (chance, event)));
            all.filter(|(_, event)| event.0 == id).map(|(chance, event)| (event.1, chance * event.2))
        };
        let sum = |of: &dyn Fn(Event) -> f64| events().map(|(event, weight)| weight * of(event)).sum::<f64>();
        let total = |wanted: Event| sum(&|event| (event == wanted).into());
        let visits = sum(&|event| matches!(event, Event::VisitWon(_)).into());
        let (spins, count) = (total(Event::Spin), row["count"].as_u64().unwrap_or(0) as u32);
        let wins = || {
            let has_no_pot = self.contributions(|pot| self.slot.stages_from([id]).contains(&pot))? == 0.0;
            let won = |(event, weight)| {
                if let Event::VisitWon(ticks) = event { Some((self.bets(ticks), weight)) } else { None }
            };
            has_no_pot.then(|| events().filter_map(won).collect::<Vec<(f64, f64)>>())
        };
        let rule = |name: &str| self.slot.win_rules.iter().position(|rule| rule.name == name).unwrap();
        let of_rule = |name: &str, event: fn(Combination) -> Event| {
            self.slot.combinations(rule(name)).map(|(combination, _)| total(event(combination))).sum::<f64>()
        };
        let combination = |name: &str, at: &str| self.slot.combinations(rule(name)).nth(at.parse().unwrap()).unwrap().0;
        let value = match *path {
            ["mean_spins"] => {
                sum(&|event| if let Event::VisitLasted(spins) = event { spins.into() } else { 0.0 }) / visits
            }
            ["mean_win"] if stage.jackpot.is_some() => {
                let jackpot = &self.slot.jackpots[stage.jackpot?];
                // Rounds that are played on past the cap find the pot at other times than those that empty it.
                let visits = mean(&ways, |way| way.round.stages[id].1.into());
                if jackpot.grows() && self.long_run()?.iter().any(|(_, way)| way.round.capped) {
                    return None;
                }
                jackpot.seed.to_f64()
                    + if jackpot.grows() { jackpot.contribution.to_f64() * self.cost() / visits } else { 0.0 }
            }
            ["mean_win"] => wins()?.iter().map(|(win, weight)| win * weight).sum::<f64>() / visits,
            ["bands", _, "probability"] => {
                wins()?.iter().filter(|(win, _)| is_in_band(*win, row)).map(|(_, weight)| weight).sum::<f64>() / visits
            }
            ["percentiles", _, "win"] => return quantile(wins()?, row["level"].as_f64()?, 1e-9),
            ["wins", name, "rtp"] => of_rule(name, Event::Paid) / self.cost(),
            // A stage that never spins has no figures per spin.
            ["wins", _, "line_hit_rate"] | ["wins", _, "combinations", _, "hits"] | ["cascade", ..] if spins == 0.0 => {
                return None;
            }
            ["wins", name, "line_hit_rate"] => {
                of_rule(name, Event::Hits) / spins / self.slot.win_rules[rule(name)].lines()?.len() as f64
            }
            ["wins", name, "combinations", at, "hits"] => total(Event::Hits(combination(name, at))) / spins,
            ["wins", name, "combinations", at, "rtp"] => total(Event::Paid(combination(name, at))) / self.cost(),
            ["wins", _, "spins"] => spins,
            ["wins", name, "combinations", at, "by_multiplier", _, key] => {
                let (wanted, pay) = self.slot.combinations(rule(name)).nth(at.parse().unwrap()).unwrap();
                let bets =
                    pay.to_f64() * self.slot.win_rules[wanted.rule].unit.to_f64() * row["multiplier"].as_f64()?;
                let is_of_row = |own, bits| own == wanted && (f64::from_bits(bits) / bets - 1.0).abs() < 1e-9;
                let hits = sum(&|event| matches!(event, Event::HitPaid(own, bits) if is_of_row(own, bits)).into());
                if key == "hits" { hits / spins } else { hits * bets / self.cost() }
            }
            ["hold_and_win", "starting_counts", _, "probability"] => total(Event::StartedWith(count)) / visits,
            ["hold_and_win", "final_counts", _, "probability"] => total(Event::EndedWith(count)) / visits,
            ["hold_and_win", "respins", _, "probability"] => total(Event::VisitLasted(count)) / visits,
            ["hold_and_win", "full_board"] => total(Event::FullBoard) / visits,
            ["cascade", "chain_lengths", _, "probability"] => total(Event::Drops(count)) / spins,
            ["cascade", "drop_rtps", drop] => total(Event::PaidAtDrop(drop.parse().unwrap())) / self.cost(),
            ["cascade", "max_drops_reached"] => {
                total(Event::Drops(stage.as_spin()?.cascade.as_ref()?.max_drops)) / spins
            }
            ["cascade", "cut_short"] => total(Event::CutShort) / spins,
            ["cascade", "ladder_top_reached"] => total(Event::LadderTop) / spins,
            // No round plays a chain past `max_drops`, and one that would never end is at least cut short there.
            ["cascade", "endless"] => return Some((0.0, total(Event::CutShort) / spins)),
            _ => panic!("the oracle doesn't know a stage's {path:?}"),
        };
        Some((value, value))
    }

    fn of_ladder(&self, figure: &str) -> Option<f64> {
        let walk = || Oracle::new(&without_ladders(&self.slot), &self.mode).ok().map(Box::new);
        let flat = self.without_ladders.get_or_init(walk).as_ref()?;
        let rtp = |oracle: &Oracle| oracle.rtp(&oracle.long_run()?);
        let std_dev = |oracle: &Oracle| Some(oracle.moment(&oracle.spread()?, 2).sqrt() / oracle.cost());
        match figure {
            "rtp_without" => rtp(flat),
            "rtp_added" => Some(rtp(self)? - rtp(flat)?),
            "std_dev_without" => std_dev(flat),
            "std_dev_added" => Some(std_dev(self)? - std_dev(flat)?),
            _ => panic!("the oracle doesn't know a ladder's {figure}"),
        }
    }

    /// Gives what a player who leaves at the best time gains from each state, by value iteration.
    fn advantages(&self) -> Option<Vec<f64>> {
        let (moves, all) = (self.moves(), 0..self.states.len());
        let profits = Vec::from_iter(all.clone().map(|state| (self.rtp_in_state(state) - 1.0) * self.cost()));
        let mut values = vec![0.0; profits.len()];
        for _ in 0..20_000 {
            let worth = |from: usize| profits[from] + all.clone().map(|to| moves[from][to] * values[to]).sum::<f64>();
            let next = Vec::from_iter(all.clone().map(|state| worth(state).max(0.0)));
            if next == values {
                return Some(values);
            }
            values = next;
        }
        None
    }

    fn of_state(&self, mode: &Value, path: &[&str], found: &JsonFigure) -> Truth {
        let place = |named: &Value| {
            let values = Vec::from_iter(self.slot.state.iter().map(|(name, _)| named[name].as_f64().unwrap()));
            self.states.iter().position(|state| state.iter().map(|value| value.to_f64()).eq(values.iter().copied()))
        };
        let state = || place(&found.row["state"]).expect("a state that is listed can be reached");
        let value = match *path {
            ["reset_rtp"] => self.rtp_in_state(0),
            ["reset_std_dev"] => self.moment(&self.in_state(0), 2).sqrt() / self.cost(),
            ["best_rtp"] if found.is_simulated() => self.rtp_in_state(place(&mode["state"]["best_state"])?),
            ["best_rtp"] => (0..self.states.len()).map(|state| self.rtp_in_state(state)).fold(0.0, f64::max),
            ["beatable_share"] => {
                let states = self.shares.as_ref()?.iter().zip(self.advantages()?);
                states.filter(|(_, advantage)| *advantage > 1e-12).map(|(share, _)| share).sum()
            }
            ["states", _, "share"] => self.shares.as_ref()?[state()],
            ["states", _, "rtp"] => self.rtp_in_state(state()),
            ["states", _, "advantage"] => self.advantages()?[state()],
            _ => panic!("the oracle doesn't know the state's {path:?}"),
        };
        Some((value, value))
    }

    fn of_jackpot(&self, name: &str, figure: &str) -> Option<f64> {
        let (id, ways) = (self.stage(name), self.long_run()?);
        let jackpot = &self.slot.jackpots[self.slot.stages[id].jackpot?];
        let above_seed = match figure {
            "mean_pot" => jackpot.contribution.to_f64() / mean(&ways, |way| way.round.stages[id].1.into()),
            "break_even_pot" => {
                (1.0 - self.rtp_in_state(0)) / mean(&self.in_state(0), |way| (way.round.stages[id].1 > 0).into())
            }
            _ => panic!("the oracle doesn't know a jackpot's {figure}"),
        };
        Some(jackpot.seed.to_f64() + above_seed * self.cost())
    }

    fn of_choices(&self, figure: &str) -> Option<f64> {
        let (better, max_win): (fn(f64, f64) -> f64, _) = match figure {
            "best_rtp" => (f64::max, self.slot.max_win),
            "worst_rtp" => (f64::min, self.slot.max_win),
            "best_rtp_uncapped" => (f64::max, None),
            "worst_rtp_uncapped" => (f64::min, None),
            _ => panic!("the oracle doesn't know the choices' {figure}"),
        };
        let slot = Slot { max_win, ..self.slot.clone() };
        let ways = every_way(&slot, &self.mode.at_reset(), Walk::with_decisions()).ok()?;
        Some(expectimax(&ways, 0, better) / slot.ticks as f64 / self.cost())
    }
}
