//! Writes the first strips and pays of a model that gives only their rules.

use super::pays::nearest_round;
use crate::strips::build_strip;
use parsheet_analysis::{Engines, Settings, analyze, usage};
use parsheet_load::{Mistakes, Model, NewKey, PayOrder, SetOrder, StripRules, as_yaml, compile_one, ordinary_symbols};
use parsheet_model::{Diagnostic, Fault, Measure, Modes, Part, Ratio, Slot, Symbol, Target};
use parsheet_play::Rng;
use std::ops::RangeInclusive;

/// The best symbol pays so many times what the lowest does, and each longer run so many times the one before.
const BEST_OVER_LOWEST: f64 = 8.0;
const PER_COUNT: f64 = 3.4;
const MOST_OVER_COUNTS: f64 = 100.0;
/// A strip that may have any length gets this one.
const USUAL_LENGTH: usize = 60;
/// The share of the RTP that a base game with features is first given.
const OF_BASE_GAME: f64 = 0.6;
const ROUNDS: u64 = 100_000;

pub(super) fn as_fault(mistakes: Mistakes) -> Fault {
    usage("the tuned model doesn't compile", mistakes.to_string())
}

/// Returns the pays of each rank by count, if the lowest is about so many steps.
fn pays(order: &PayOrder, lowest: f64) -> Vec<Vec<Ratio>> {
    let share = |at: usize, of: usize| if of > 1 { at as f64 / (of - 1) as f64 } else { 0.0 };
    let (ranks, counts, step) = (order.ranks.len(), order.counts.len(), order.step.to_f64());
    let over_counts = PER_COUNT.powi(counts as i32 - 1).min(MOST_OVER_COUNTS);
    // The high symbols are further apart than the low ones.
    let shape = |rank: usize, count: usize| {
        BEST_OVER_LOWEST.powf(share(ranks - 1 - rank, ranks).powf(1.4)) * over_counts.powf(share(count, counts))
    };
    let top = order.top.map(|top| top.to_f64() / step);
    let power = top.map_or(1.0, |top| (top / lowest).max(1.0).ln() / shape(0, counts - 1).max(1.01).ln());
    let of_rank = |rank: usize| {
        let of_count = |before: &mut f64, count: usize| {
            let most = top.map_or(f64::INFINITY, |top| top.floor() - (counts - 1 - count) as f64);
            *before = nearest_round(lowest * shape(rank, count).powf(power), order.step).max(*before + 1.0).min(most);
            order.top.filter(|_| (rank, count) == (0, counts - 1)).or(order.step.mul(Ratio::whole(*before as i64)))
        };
        (0..counts).scan(0.0, of_count).collect()
    };
    (0..ranks).map(of_rank).collect()
}

/// Returns how common each symbol is to be, relatively: high symbols are rarer than low ones, and special ones rarer still.
fn commonness(slot: &Slot) -> Vec<f64> {
    let worth = |symbol: Symbol| {
        slot.win_rules
            .iter()
            .filter_map(|rule| Some(rule.pays_of(symbol)?.0.last()?.1.to_f64() * rule.unit.to_f64()))
            .sum::<f64>()
    };
    let ordinary = ordinary_symbols(slot);
    let of_symbol = |symbol: Symbol| match ordinary.contains(&symbol) {
        true => {
            1.0 + 1.4 * ordinary.iter().filter(|&&other| worth(other) > worth(symbol)).count() as f64
                / ordinary.len() as f64
        }
        false if slot.win_rules.iter().any(|rule| rule.wild(symbol).is_some()) => 0.6,
        false if slot.tables_of(symbol).next().is_some() => 1.5,
        false if slot.is_read(symbol) || worth(symbol) > 0.0 => 0.45,
        false => 2.0,
    };
    (0..slot.symbols.len() as Symbol).map(of_symbol).collect()
}

/// Returns the rules with one count for each symbol, by giving each further stop to the symbol that lacks it most.
fn with_counts(length: &RangeInclusive<usize>, rules: &StripRules, commonness: &[f64]) -> StripRules {
    let stops = if *length.end() > 10 * USUAL_LENGTH.max(*length.start()) {
        USUAL_LENGTH.max(*length.start())
    } else {
        length.start().midpoint(*length.end())
    };
    let fits = |symbol: usize, count: usize| {
        count.div_ceil(*rules.stacks[symbol].end()) <= count / rules.stacks[symbol].start()
    };
    let next = |symbol: usize, least: usize| {
        (least..=least + 2 * rules.stacks[symbol].start())
            .find(|&count| fits(symbol, count))
            .filter(|count| count <= rules.counts[symbol].end())
    };
    let mut counts: Vec<usize> = rules
        .counts
        .iter()
        .enumerate()
        .map(|(symbol, range)| next(symbol, *range.start()).unwrap_or(*range.start()))
        .collect();
    loop {
        let room = stops.saturating_sub(counts.iter().sum());
        let larger = (0..counts.len()).filter_map(|symbol| {
            Some((symbol, next(symbol, counts[symbol] + 1).filter(|count| count - counts[symbol] <= room)?))
        });
        let need = |&(symbol, count): &(usize, usize)| (counts[symbol] + count) as f64 / commonness[symbol];
        let Some((symbol, count)) = larger.min_by(|one, other| need(one).total_cmp(&need(other))) else { break };
        counts[symbol] = count;
    }
    StripRules { counts: counts.into_iter().map(|count| count..=count).collect(), ..rules.clone() }
}

fn strips(model: &Model, slot: &Slot, set: &SetOrder, seed: u64) -> Result<Option<NewKey>, Fault> {
    let of_reel = |((length, rules), reel): (&(RangeInclusive<usize>, StripRules), u64)| {
        let built =
            build_strip(&with_counts(length, rules, &commonness(slot)), &slot.symbols, &mut Rng::new(seed, 0, reel));
        let built = built.and_then(|stops| {
            if length.contains(&stops.len()) { Ok(stops) } else { Err("its stacks don't add up to its length".into()) }
        });
        let stops = built.map_err(|why| {
            Fault::from(Diagnostic::error(set.span, format!("reel {reel} of `{}` has no strip: {why}", set.name)))
        })?;
        let words: Vec<&str> = stops.into_iter().map(|symbol| slot.name(symbol)).collect();
        let is_plain = words.iter().all(|word| as_yaml(word) == *word && !word.contains(' '));
        Ok(if is_plain {
            words.join(" ")
        } else {
            format!("[{}]", words.into_iter().map(as_yaml).collect::<Vec<_>>().join(", "))
        })
    };
    let lines: Vec<String> = set.reels.iter().zip(1..).map(of_reel).collect::<Result<_, Fault>>()?;
    let keys = model.spec.keys_to("reels", &set.name, "length");
    Ok(keys.map(|keys| ([keys, vec!["strips".into()]].concat(), format!("[\n{}]", lines.join(",\n")))))
}

/// Returns the RTP that the first stage of the base game is to pay, as far as the targets say.
fn wanted_rtp(model: &Model, targets: &[Target], stage: &str, has_features: bool) -> f64 {
    let is_base = |target: &&Target| {
        target.relation.is_none()
            && [Modes::Base, Modes::Every, Modes::Named(model.modes()[model.base_mode()].0.into())]
                .contains(&target.modes)
    };
    let middle = |measure: Measure| {
        let range = targets.iter().filter(is_base).find(|target| target.measure == measure)?.range;
        let ends: Vec<f64> =
            [range.at_least, range.at_most, range.below].into_iter().flatten().map(Ratio::to_f64).collect();
        Some(ends.iter().sum::<f64>() / ends.len() as f64)
    };
    let share =
        middle(Measure::Stage(stage.into(), Part::Share)).unwrap_or(if has_features { OF_BASE_GAME } else { 1.0 });
    middle(Measure::Stage(stage.into(), Part::Rtp)).unwrap_or(share * middle(Measure::Rtp).unwrap_or(0.96))
}

/// Returns the model with strips and pays for all its orders. The pays are scaled until the base game pays about its share.
pub(super) fn first_draft(model: &Model, settings: &Settings, targets: &[Target]) -> Result<Model, Fault> {
    let Some(slot) = model.slot() else { return Ok(model.clone()) };
    let compiled = |keys: &[NewKey]| model.spec.with_keys(keys).and_then(|spec| compile_one(&spec)).map_err(as_fault);
    let paytables = |lowest: f64| {
        let mut keys = Vec::new();
        for (order, place) in model
            .orders
            .paytables
            .iter()
            .filter_map(|order| Some((order, model.spec.keys_to("wins", &order.name, "pay_order")?)))
        {
            for (symbols, pays) in order.ranks.iter().zip(pays(order, lowest)) {
                let row: Vec<String> =
                    order.counts.iter().zip(pays).map(|(count, pay)| format!("{count}: {pay}")).collect();
                keys.extend(symbols.iter().map(|&symbol| {
                    (
                        [&place[..], &["pays".into(), slot.name(symbol).into()]].concat(),
                        format!("{{{}}}", row.join(", ")),
                    )
                }));
            }
        }
        keys
    };
    let (ranked, mut sets) = (compiled(&paytables(1.0))?, Vec::new());
    for (set, number) in model.orders.sets.iter().zip(0..) {
        sets.extend(strips(model, ranked.slot().unwrap_or(slot), set, settings.seed.wrapping_add(number))?);
    }
    let (base, mut lowest) = (model.base_mode(), 1.0);
    let (first_stage, stages) =
        (&slot.stages[slot.modes[base].entries.entries[0].stage].name, slot.stages_of(&slot.modes[base]).len());
    let quick = Settings { effort: 0.0, ..settings.clone() };
    for _ in 0..if model.orders.paytables.is_empty() { 0 } else { 3 } {
        let draft = compiled(&[paytables(lowest), sets.clone()].concat())?;
        let analysis = analyze(&mut Engines::new(&draft, &quick), &[base], Some(ROUNDS)).ok();
        let Some(paid) = analysis
            .and_then(|mut analysis| analysis.modes.pop()?.1.stages.swap_remove(first_stage)?.rtp)
            .filter(|rtp| rtp.value > 0.0)
        else {
            break;
        };
        lowest = (lowest * wanted_rtp(model, targets, first_stage, stages > 1) / paid.value).clamp(0.5, 1e6);
    }
    let draft = compiled(&[paytables(lowest), sets].concat())?;
    let unwritten = draft.orders.refusal().map(|refusal| {
        usage(refusal.message, "write its rules in the set or the win rule itself, and not through an alias")
    });
    unwritten.map_or(Ok(draft), Err)
}
