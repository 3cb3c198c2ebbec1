//! What a parameter, a pay or a stop is worth.

use crate::changes::{PairedModes, by_keys, change_between};
use crate::means::{before_cap, is_slow_to_solve};
use indexmap::IndexMap;
use parsheet_analysis::{Analysis, Engines, Identity, analyze, error_of_parts, paired, usage};
use parsheet_exact::Wanted;
use parsheet_load::{Model, compile_one, stacks_of};
use parsheet_model::{Fault, Game, Ratio, Reel, Slot, Strip, Symbol, Weights, did_you_mean};
use parsheet_stats::Figure;
use rayon::prelude::*;
use serde::Serialize;

/// The work of each change whose worth is simulated, in base spins of a kernel, and the parts that it is played in.
const WORTH_SPINS: f64 = 4e5;
const WORTH_PARTS: u64 = 20;

/// The game analyzed at each of several values of one parameter.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    #[serde(flatten)]
    pub identity: Identity,
    pub parameter: String,
    /// One analysis for each value. Its identity holds that value of the parameter.
    pub points: Vec<Analysis>,
    /// For each point and mode, the change in the RTP, the hit rate and the deviation since the first point.
    pub changes: Vec<IndexMap<String, IndexMap<String, Figure>>>,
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
    let (mut points, mut changes, mut first) = (Vec::<Analysis>::new(), Vec::new(), None);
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
        let analysis =
            analyze(&mut Engines::new(&model, engines.settings), modes, rounds).map_err(|fault| at_value(*fault))?;
        let own = PairedModes::play(&model, engines.settings, &analysis, rounds).map_err(|fault| at_value(*fault))?;
        let paired = first.as_ref().map(|first: &PairedModes| first.changes_to(&own)).unwrap_or_default();
        let [was, is] = [points.first().unwrap_or(&analysis), &analysis].map(|point| by_keys(&point.modes));
        let of_mode = |mode: &String| {
            let of_key = |key: &str| {
                let keys = vec![mode.clone(), key.into()];
                let change = change_between(was.get(&keys)?, is.get(&keys)?, paired.get(&keys));
                Some((key.into(), if points.is_empty() { Figure::exact(0.0) } else { change }))
            };
            (mode.clone(), ["rtp", "hit_rate", "std_dev"].into_iter().filter_map(of_key).collect())
        };
        changes.push(analysis.modes.keys().map(of_mode).collect());
        first = first.or(Some(own));
        points.push(analysis);
    }
    Ok(Sweep { identity: engines.identity(), parameter: parameter.into(), points, changes })
}

/// Measures the change in RTP from raising each pay, and from adding a stop of each symbol to each reel.
///
/// The change is derived if the exact engine can reach it. Otherwise the game is played with and without the edit
/// on common random numbers, and the error comes from the spread of the differences over independent parts.
pub fn worth(engines: &Engines, mode: usize, rounds: Option<u64>) -> Result<Worth, Fault> {
    let slot = engines.model.slot_of(mode).filter(|slot| !slot.is_custom());
    let slot = slot.ok_or_else(|| usage("only a slot has pays and stops to weigh", "name a parameter to vary"))?;
    engines.require_one_price(mode, "the worth of each pay and stop")?;
    let (own, settings) = (engines.model, engines.settings);
    let rtp_by = |is_before_cap: bool, model: &Model| {
        let with_cap = || Engines::without_kernels(model, settings, false).exact_figures(&[mode], Wanted::Moments);
        if is_before_cap { before_cap(model, settings, &[mode], true) } else { with_cap() }.ok()?.remove(0).rtp
    };
    let mut methods = [true, false].into_iter().filter(|_| !is_slow_to_solve(own));
    let exact = methods.find_map(|is_before_cap| Some((is_before_cap, rtp_by(is_before_cap, own)?)));
    let rounds = rounds.unwrap_or_else(|| engines.rounds_for(mode, WORTH_SPINS));
    let parts_of = |model: &Model| {
        let parts = paired(&Engines::new(model, settings), mode, rounds, WORTH_PARTS, false)?.parts;
        Ok::<Vec<f64>, Fault>(parts.iter().map(|part| part.rtp.as_ref().map_or(0.0, |rtp| rtp.value)).collect())
    };
    let before = if exact.is_some() { Vec::new() } else { parts_of(own)? };
    let change = |edit: &(dyn Fn(&mut Slot) + Sync)| {
        let mut edited = Box::new(slot.clone());
        edit(&mut edited);
        let model = own.clone().with_game(Game::Slot(edited));
        if let Some((is_before_cap, before)) = &exact {
            return Some(rtp_by(*is_before_cap, &model)?.minus(before));
        }
        let gains: Vec<f64> =
            parts_of(&model).ok()?.iter().zip(&before).map(|(after, before)| after - before).collect();
        Some(Figure::simulated(gains.iter().sum::<f64>() / gains.len() as f64, error_of_parts(&gains)))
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
    let before_cap = slot.max_win.is_some() && exact.is_some_and(|(is_before_cap, _)| is_before_cap);
    Ok(Worth { identity: engines.identity(), mode: engines.name(mode).into(), before_cap, pays, stops })
}
