//! What a parameter, a pay or a stop is worth.

use crate::evaluator::{Evaluator, play_paired};
use indexmap::IndexMap;
use parsheet_analysis::{Analysis, Engines, Identity, analyze, usage};
use parsheet_load::{Model, compile_one, stacks_of};
use parsheet_model::{Fault, Game, Ratio, Reel, Slot, Strip, Symbol, Weights, did_you_mean};
use parsheet_stats::Figure;
use rayon::prelude::*;
use serde::Serialize;

/// The game analyzed at each of several values of one parameter.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    #[serde(flatten)]
    pub identity: Identity,
    pub parameter: String,
    /// One analysis for each value. Its identity holds that value of the parameter.
    pub points: Vec<Analysis>,
}

/// What a small change to each pay and each strip is worth. Each figure is a change in the mode's RTP.
#[derive(Clone, Debug, Serialize)]
pub struct Worth {
    #[serde(flatten)]
    pub identity: Identity,
    pub mode: String,
    /// Whether the game has a cap that these figures leave out.
    pub before_cap: bool,
    pub pays: Vec<PayWorth>,
    /// The worth of one more stop, by reel set, symbol and reel. It is `None` for a reel that has no strip of its own,
    /// or where the change can't be measured.
    pub stops: IndexMap<String, IndexMap<String, Vec<Option<Figure>>>>,
}

/// The worth of raising one pay of a paytable.
#[derive(Clone, Debug, Serialize)]
pub struct PayWorth {
    pub rule: String,
    pub symbol: String,
    pub count: u32,
    pub pay: f64,
    /// The RTP that one more credit adds, or one more bet if the rule pays in bets.
    pub one_more: Figure,
}

/// Returns the strip with one more stop of `symbol`. The stop goes between two stacks, as far from other stops of that
/// symbol as it can, and has the strip's mean weight.
fn with_one_more(strip: &Strip, symbol: Symbol) -> Strip {
    let stops = strip.symbols.len();
    let shows = |stop: usize| strip.symbols[stop % stops] == symbol;
    let room = |at: usize| {
        (0..stops.min(20)).take_while(|&step| !shows(at + step) && !shows(at + 2 * stops - 1 - step)).count()
    };
    let at = stacks_of(&strip.symbols).into_iter().map(|stack| stack.1).max_by_key(|&at| room(at)).unwrap_or(0);
    let (mut symbols, mut weights) = (strip.symbols.clone(), strip.weights.as_slice().to_vec());
    symbols.insert(at, symbol);
    weights.insert(at, (strip.weights.total() / stops as u64).max(1));
    Strip { symbols, weights: Weights::new(weights).unwrap_or_else(|| Weights::even(stops + 1)) }
}

/// Compiles and analyzes the model again for each of the parameter's values.
pub fn sweep(
    engines: &Engines,
    modes: &[usize],
    parameter: &str,
    values: &[Ratio],
    rounds: Option<u64>,
) -> Result<Sweep, Fault> {
    let known = engines.model.parameters.iter().map(|(name, _)| name.as_str());
    if known.clone().all(|name| name != parameter) {
        return Err(usage(format!("the model has no parameter `{parameter}`"), did_you_mean(parameter, known)));
    }
    let mut points = Vec::new();
    for &value in values.iter().take_while(|_| !engines.settings.control.is_cancelled()) {
        let mut overrides = engines.model.spec.overrides.clone();
        overrides.parameters.push((parameter.into(), value));
        let at_value = |fault: parsheet_model::Diagnostic| {
            Fault::from(parsheet_model::Diagnostic {
                message: format!("{}, with {parameter} = {value}", fault.message),
                ..fault
            })
        };
        let model = compile_one(&engines.model.spec.with(overrides))
            .map_err(|mut mistakes| at_value(mistakes.diagnostics.remove(0)))?;
        points.push(
            analyze(&mut Engines::new(&model, engines.settings), modes, rounds).map_err(|fault| at_value(*fault))?,
        );
    }
    Ok(Sweep { identity: engines.identity(), parameter: parameter.into(), points })
}

/// Measures the change in RTP from raising each pay, and from adding a stop of each symbol to each reel.
///
/// The change is derived if the exact engine can reach it. Otherwise the game is played with and without the edit
/// on common random numbers, and the error comes from the spread of the differences over independent parts.
pub fn worth(engines: &Engines, mode: usize, rounds: Option<u64>) -> Result<Worth, Fault> {
    let slot = engines.model.slot_of(mode).filter(|slot| !slot.is_custom());
    let slot = slot.ok_or_else(|| usage("only a slot has pays and stops to weigh", "name a parameter to vary"))?;
    engines.require_one_price(mode, "the worth of each pay and stop")?;
    let (own, settings, cost) = (engines.model, engines.settings, engines.cost(mode).to_f64());
    let rtp_by = |evaluator: Evaluator, model: &Model| {
        Ok::<_, Fault>(evaluator.figures(model, settings, &[mode])?.remove(0).rtp)
    };
    let mut evaluators = Evaluator::for_changes(own, rounds)
        .into_iter()
        .filter(|evaluator| matches!(evaluator, Evaluator::Means | Evaluator::Exact));
    let exact = evaluators.find_map(|evaluator| Some((evaluator, rtp_by(evaluator, own).ok()??)));
    let parts_of = |model: &Model| {
        let parts = play_paired(&Engines::new(model, settings), mode, rounds)?;
        Ok::<Vec<f64>, Fault>(parts.iter().map(|part| part.mean_win().value / cost).collect())
    };
    let before = if exact.is_some() { Vec::new() } else { parts_of(own)? };
    let change = |edit: &(dyn Fn(&mut Slot) + Sync)| {
        let mut edited = Box::new(slot.clone());
        edit(&mut edited);
        let model = own.clone().with_game(Game::Slot(edited));
        if let Some((evaluator, before)) = &exact {
            return Some(rtp_by(*evaluator, &model).ok()??.minus(before));
        }
        let gains: Vec<f64> =
            parts_of(&model).ok()?.iter().zip(&before).map(|(after, before)| after - before).collect();
        Some(Figure::sample_mean(gains.iter().sum(), gains.iter().map(|gain| gain * gain).sum(), gains.len() as u64))
    };
    let spins: Vec<_> =
        slot.stages_of(&slot.modes[mode]).into_iter().filter_map(|id| slot.stages[id].as_spin()).collect();
    let rules = (0..slot.win_rules.len()).filter(|rule| spins.iter().any(|spin| spin.wins.contains(rule)));
    let of_pay = |(combination, pay): (parsheet_model::Combination, Ratio)| {
        let rule = &slot.win_rules[combination.rule];
        let step = rule.amounts().try_fold(Ratio::ZERO, Ratio::gcd)?;
        let raised = pay.add(step)?;
        let one_more =
            change(&|slot| slot.win_rules[combination.rule].set_pay(combination, raised))?.scaled(1.0 / step.to_f64());
        Some(PayWorth {
            rule: rule.name.clone(),
            symbol: slot.combination_name(combination),
            count: combination.count,
            pay: pay.to_f64(),
            one_more,
        })
    };
    let pays =
        rules.flat_map(|rule| slot.combinations(rule)).collect::<Vec<_>>().into_par_iter().filter_map(of_pay).collect();
    let mut stops = IndexMap::new();
    for (index, set) in slot
        .reel_sets
        .iter()
        .enumerate()
        .filter(|(index, _)| spins.iter().any(|spin| spin.reels.entries.contains(index)))
    {
        let of_stop = |symbol: Symbol, reel: usize| {
            let Reel::Strip(strip) = &set.reels[reel] else { return None };
            set.linked.iter().all(|group| !group.contains(&reel)).then_some(())?;
            change(&|slot| slot.reel_sets[index].reels[reel] = Reel::Strip(with_one_more(strip, symbol)))
        };
        let shown = (0..slot.symbols.len() as Symbol)
            .filter(|symbol| set.reels.iter().any(|reel| reel.symbols().contains(symbol)));
        let by_reel = |symbol: Symbol| {
            (
                slot.name(symbol).to_owned(),
                (0..set.reels.len()).into_par_iter().map(|reel| of_stop(symbol, reel)).collect(),
            )
        };
        stops.extend((!set.reels.is_empty()).then(|| (set.name.clone(), shown.map(by_reel).collect())));
    }
    let before_cap = slot.max_win.is_some() && exact.is_some_and(|(evaluator, _)| evaluator == Evaluator::Means);
    Ok(Worth { identity: engines.identity(), mode: engines.name(mode).into(), before_cap, pays, stops })
}
