//! The kernels against the plain player, on every instruction set that this CPU has.

use crate::dice::Dice;
use crate::generator::{self, Size};
use crate::wide_slots::Shape;
use parsheet_load::Model;
use parsheet_model::{Entry, Ratio, Rule, Slot, Table, Weights};
use parsheet_play::simulate::{Control, Run, simulate};
use parsheet_play::{Chance, Kernels, Player, Rng, Site, instruction_sets};
use std::collections::HashMap;

/// A generator for each site, so that two players make the same choices whatever their order.
#[derive(Default)]
struct BySite(HashMap<Site, Rng>);

impl Chance for BySite {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        let stream =
            || format!("{site:?}").bytes().fold(0u64, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into()));
        self.0.entry(site).or_insert_with(|| Rng::new(1, stream(), 0)).pick(site, weights)
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.pick(Site::Entry, &Weights::even(bound as usize)) as u64
    }

    fn retries(&self) -> bool {
        false
    }
}

pub fn models(count: u64) -> impl Iterator<Item = (String, Model)> {
    crate::seeds(count).map(|seed| {
        let mut dice = Dice::new(seed);
        let (reels, most_rows, most_stops) =
            (dice.from(3, 8) as usize, dice.from(1, 7), [9, 70, 300][dice.from(0, 2) as usize]);
        let text = dice.model(&Shape { reels, most_rows, most_stops });
        let model = Model::from_text(&text).unwrap_or_else(|mistakes| panic!("{mistakes}"));
        (text, model)
    })
}

#[test]
fn on_the_same_choices_a_kernel_plays_the_same_round() {
    let combined = crate::seeds(400).map(|seed| generator::model(seed, Size::ForKernels));
    let combined = combined.filter_map(|text| match Model::from_text(&text) {
        Ok(model) => Some((text, model)),
        // The generator plants mistakes, and one that is a constant is found on loading.
        Err(mistakes) if mistakes.to_string().contains("can't be negative") => None,
        Err(mistakes) => panic!("{mistakes}"),
    });
    let mut with_kernel = 0;
    for (text, model) in models(200).chain(combined) {
        let slot = model.slot().unwrap();
        let rounds = |kernels: &Kernels| {
            let (mut player, mut chance) = (Player::new(slot, &slot.modes[0], kernels), BySite::default());
            (0..100).map(|_| player.play(&mut chance, &mut ()).cloned()).collect::<Vec<_>>()
        };
        // The others get a win filter.
        with_kernel += u32::from(Kernels::best(slot).of(0).is_some());
        let plain = rounds(&Kernels::none());
        for level in instruction_sets() {
            assert!(rounds(&Kernels::for_level(slot, level)) == plain, "on {level:?} in\n{text}");
        }
    }
    assert!(with_kernel > 140, "{with_kernel}");
}

#[test]
fn a_win_filter_loses_no_win_among_very_many_symbols() {
    let names: Vec<String> = (0..130).map(|symbol| format!("P{symbol}")).collect();
    let pays: Vec<String> = names.iter().zip(1..).map(|(name, pay)| format!("{name}: {{2: {pay}}}")).collect();
    let text = format!(
        "{{format: 1, name: t, bet: 1, grid: {{reels: 3, rows: 1}}, symbols: [{}], stages: {{base: {{reels: r}}}},
        reels: {{r: [&s P0 P1 P65 P70 P129, *s, *s]}},
        wins: {{w: {{type: lines, lines: [[1, 1, 1]], wilds: [P70], pays: {{{}}}}}}}}}",
        names.join(", "),
        pays.join(", ")
    );
    let model = Model::from_text(&text).unwrap();
    let slot = model.slot().unwrap();
    let [plain, filtered] = [Kernels::none(), Kernels::best(slot)]
        .map(|kernels| simulate(slot, &slot.modes[0], &kernels, Run::new(2_000, 1, 0), &Control::default()).unwrap());
    assert!(plain == filtered && plain.largest.0 == 130);
}

#[test]
fn spins_scored_in_batches_tally_as_those_scored_one_by_one() {
    let mut in_bulk = 0;
    for (text, model) in models(400) {
        let mut slot = model.slot().unwrap().clone();
        if !Kernels::best(&slot).of(0).is_some_and(|kernel| kernel.stops_fix_spin) {
            continue;
        }
        in_bulk += 1;
        // Most of the random conditions can't be told from counts, and would leave no win-only spin.
        let is_by_counts = |rule: &Rule| {
            rule.when
                .as_ref()
                .is_some_and(|when| when.text.starts_with("count(S)") || when.text.starts_with("count(C)"))
        };
        slot.stages[..2].iter_mut().for_each(|stage| stage.each_spin.retain(is_by_counts));
        // Long visits of the free stage, under a cap that ends many of them part of the way through.
        let free = Entry { stage: 1, spins: Some(9), with: Vec::new(), given: None };
        slot.modes[1].entries = Table::certain(free);
        let tally = |slot: &Slot, mode: usize, kernels: &Kernels| {
            simulate(slot, &slot.modes[mode], kernels, Run::new(700, 1, 0), &Control::default())
        };
        slot.max_win = None;
        let mean_win = tally(&slot, 1, &Kernels::best(&slot)).map_or(0.0, |tally| tally.mean_win().value);
        slot.max_win = Some(Ratio::whole(mean_win as i64 + 1));
        let mut with_rule = slot.clone();
        with_rule.stages[..2].iter_mut().for_each(|stage| stage.each_spin.push(Rule::default()));
        for mode in 0..2 {
            let expected = tally(&with_rule, mode, &Kernels::best(&with_rule));
            for level in instruction_sets() {
                assert!(tally(&slot, mode, &Kernels::for_level(&slot, level)) == expected, "on {level:?} in\n{text}");
            }
        }
    }
    assert!(in_bulk > 60, "{in_bulk}");
}

/// One win rule on strips of many lengths, with nothing that would keep it from being scored in batches.
fn batch_scored_model(dice: &mut Dice) -> String {
    let (reels, rows, symbols) = (dice.from(3, 7), dice.from(2, 6), dice.from(3, 9));
    let strips = dice.list(reels as usize, |dice, _| {
        let stops = [dice.from(3, 64), dice.from(65, 128), dice.from(129, 400)][dice.from(0, 2) as usize];
        let stop =
            |dice: &mut Dice, _| if dice.from(0, 11) == 0 { "W".into() } else { format!("P{}", dice.from(0, symbols)) };
        format!("[{}]", dice.list(stops as usize, stop))
    });
    let (shape, least) = match dice.from(0, 1) {
        0 => ("type: anywhere".into(), reels * rows / symbols + 3),
        _ => {
            let count = dice.from(1, 40) as usize;
            let lines = dice.list(count, |dice, _| {
                format!("[{}]", dice.list(reels as usize, |dice, _| dice.from(1, rows).to_string()))
            });
            (format!("type: lines, direction: {}, lines: [{lines}]", dice.pick(&["left", "right", "both"])), 2)
        }
    };
    let pays = dice.list(symbols as usize + 1, |dice, at| {
        let (name, first) = (if at == 0 { "W".into() } else { format!("P{at}") }, least.min(reels * rows - 1));
        format!("{name}: {{{first}: {}, {}: {}}}", dice.from(1, 9), first + 1, dice.from(1, 700))
    });
    let cascade = format!("cascade: {{remove: [w], max_drops: {}, multiplier: [1, 2, 5]}}", dice.from(1, 12));
    format!(
        "format: 1\nname: T\nbet: 10\ngrid: {{reels: {reels}, rows: {rows}}}\nsymbols: [W, {}]\nreels: {{r: [{strips}]}}\n\
         wins: {{w: {{{shape}, wilds: [{}], pays: {{{pays}}}}}, s: {{type: anywhere, pays: {{P0: {{4: 3}}}}}}}}\n\
         stages: {{base: {{reels: r, each_spin: [{{when: count(P0) >= {}, pay: 7}}], {}}}}}",
        dice.list(symbols as usize + 1, |_, at| format!("P{at}")),
        dice.pick(&["", "W"]),
        least + 2,
        if dice.from(0, 2) > 0 { &cascade } else { "" },
    )
}

#[test]
fn lines_and_cascades_in_lanes_tally_as_those_settled_one_by_one() {
    for text in crate::seeds(150).map(|seed| batch_scored_model(&mut Dice::new(seed))) {
        let slot = Model::from_text(&text).unwrap_or_else(|mistakes| panic!("{mistakes}")).slot().unwrap().clone();
        let tally = |slot: &Slot, kernels: &Kernels| {
            simulate(slot, &slot.modes[0], kernels, Run::new(1500, 1, 0), &Control::default()).unwrap()
        };
        let mut with_rule = slot.clone();
        with_rule.stages[0].each_spin.push(Rule::default());
        let expected = tally(&with_rule, &Kernels::best(&with_rule));
        for level in instruction_sets() {
            assert!(tally(&slot, &Kernels::for_level(&slot, level)) == expected, "on {level:?} in\n{text}");
        }
    }
}

#[test]
fn rounds_that_are_known_tally_as_those_played_in_full() {
    let mut compared = 0;
    for text in crate::seeds(60).map(|seed| known_rounds_model(&mut Dice::new(seed))) {
        let slot = Model::from_text(&text).unwrap_or_else(|mistakes| panic!("{mistakes}")).slot().unwrap().clone();
        // A rule that reads one cell, and changes nothing, keeps every round from being known.
        let in_full = text.replace("each_spin: [", "each_spin: [{when: 'count(S, 1) > 50', end: true}, ");
        let [known, in_full] = [&slot, Model::from_text(&in_full).unwrap().slot().unwrap()].map(|slot| {
            simulate(slot, &slot.modes[0], &Kernels::best(slot), Run::new(6_000, 1, 0), &Control::default())
        });
        compared += usize::from(known.is_ok());
        assert!(known.ok() == in_full.ok(), "{text}");
    }
    assert_eq!(compared, crate::seeds(60).count());
}

/// A meter, a pot and a gamble in any combination, on reels that are scored in batches.
fn known_rounds_model(dice: &mut Dice) -> String {
    let strips =
        dice.list(3, |dice, _| format!("[{}]", dice.list(12, |dice, _| dice.pick(&["A", "A", "B", "S", "C"]).into())));
    let rules = [
        "{set: {g: g + count(S)}}, {when: g >= 7, set: {g: g - 7}, play: free}",
        "{when: count(C) >= 3, play: Pot}",
        "{when: win > 0, play: gamble, with: {x: win}}",
        "{when: count(B) == 2, pay: (1 + g) / 7, label: Pair}",
        "{when: count(A) == 3, chance: 1/3, pay: total(C)}",
        "{when: count(S) == 1 and win == 0, pay: total(C), label: Cash}",
    ];
    let rules =
        Vec::from_iter(rules.into_iter().filter(|_| dice.one_in(2)).chain(["{when: count(S) > 5, pay: 1}"])).join(", ");
    format!(
        "{{format: 1, name: T, bet: 2, max_win: {}, grid: {{reels: 3, rows: 2}}, symbols: [A, B, S, C], reels: {{r: [{strips}]}},
          values: {{C: {}}}, state: {{g: 0}}, jackpots: {{Pot: {{seed: 3, contribution: 1.5%, outside_cap: {}}}}},
          wins: {{w: {{type: lines, lines: [[1, 1, 1], [2, 1, 2]], pays: {{A: {{2: 1, 3: 4}}, B: {{3: 9}}}}}}}},
          stages: {{base: {{reels: r, {} each_spin: [{rules}]}}, free: {{reels: r, spins: 2}},
            gamble: {{type: bonus, vars: {{x: 0}}, start: [{{when: x > 1, draw: {{x: {{0: 1, 6: 1}}}}}}], finish: [{{pay: x}}]}}}}}}",
        dice.pick(&["4", "500"]),
        dice.pick(&["2", "{1: 2, 5: 1}"]),
        dice.one_in(2),
        dice.pick(&["", "multiplier: 1 + g,", "credit_wins: false,", "cascade: {remove: [w], max_drops: 2},"]),
    )
}
