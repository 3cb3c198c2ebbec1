//! Published figures for Hi-Lo, Plinko and crash.

use super::*;
use crate::simulate;
use parsheet_analysis::{HiLoTables, ReferenceTables, analyze_exactly};

fn percent(figure: &Figure, places: usize) -> String {
    format!("{:.places$}", 100.0 * figure.value)
}

fn tables(model: &Model) -> ReferenceTables {
    ask(model, |engines| analyze_exactly(engines, &[0]).unwrap()).reference.unwrap()
}

fn hilo(pays_back: &str) -> HiLoTables {
    let text = format!(
        "{{format: 1, name: H, game: hilo, return: {pays_back}, round_odds: {{down: 2}}, round_payout: {{down: 2}}, modes: {{a: {{button: 1, calls: 1}}}}}}"
    );
    if let ReferenceTables::HiLo(tables) = tables(&model(&text)) { tables } else { panic!() }
}

fn cards(tables: &HiLoTables, cheaper: &str) -> Vec<u32> {
    tables.cards.iter().filter(|card| card.cheaper == cheaper).map(|card| card.rank).collect()
}

#[test]
fn hilo_at_99_percent() {
    let tables = hilo("99%");
    let mut buttons = tables.buttons.clone();
    buttons.sort_by(|one, other| one.edge.value.total_cmp(&other.edge.value));
    assert_eq!((percent(&buttons[0].edge, 2), buttons[0].payout), ("1.00".into(), 12.87));
    assert_eq!((percent(&buttons[11].edge, 2), buttons[11].payout), ("2.15".into(), 1.06));
    assert_eq!(percent(&tables.buttons[6].lost_to_rounding, 4), "0.3846");
    let edges = &tables.strategy_edges;
    assert_eq!(
        (percent(&edges["random"], 2), percent(&edges["likelier"].minus(&edges["cheapest"]), 2)),
        ("1.52".into(), "0.57".into())
    );
    assert_eq!(
        (cards(&tables, "unlikelier").len(), cards(&tables, "likelier"), cards(&tables, "tie")),
        (10, vec![6, 8], vec![7])
    );

    let run = |ranks, calls| tables.ladder.iter().find(|row| (row.winning_ranks, row.calls) == (ranks, calls)).unwrap();
    let shown = |ranks, calls| {
        (run(ranks, calls).payout, percent(&run(ranks, calls).probability, 2), percent(&run(ranks, calls).edge, 2))
    };
    assert_eq!(shown(12, 10), (2.13, "44.91".into(), "4.33".into()));
    assert_eq!(shown(12, 60), (100.24, "0.82".into(), "17.72".into()));
    assert_eq!((1.0 / run(7, 10).probability.value).round(), 488.0);
}

#[test]
fn calling_same_keeps_exactly_one_percent_at_any_length() {
    for calls in [1, 7, 40, 200] {
        let text = format!(
            "{{format: 1, name: H, game: hilo, return: 99%, round_odds: {{down: 2}}, round_payout: {{down: 2}}, modes: {{a: {{button: 1, calls: {calls}}}}}}}"
        );
        assert_eq!(
            ask(&model(&text), |engines| analyze_exactly(engines, &[0]).unwrap()).modes["a"]
                .rtp
                .clone()
                .unwrap()
                .fraction
                .unwrap(),
            "99/100"
        );
    }
}

#[test]
fn hilo_at_98_5_percent() {
    let tables = hilo("98.5%");
    assert_eq!((cards(&tables, "likelier"), cards(&tables, "tie")), (vec![], vec![4, 6, 7, 8, 10]));
}

#[test]
fn the_reference_plinko() {
    let game = bundled("plinko");
    assert_eq!(
        ask(&game, |engines| analyze_exactly(engines, &[0]).unwrap()).modes["base"]
            .rtp
            .clone()
            .unwrap()
            .fraction
            .unwrap(),
        "311/320"
    );
    let ReferenceTables::Plinko(modes) = tables(&game) else { panic!() };
    let at_five = &modes["base"][2].stakes[0];
    assert_eq!((at_five.stake, at_five.gross, at_five.net), (5.0, 2.5, -2.5));
    assert_eq!(modes["leaning"][6].probability.fraction.as_deref(), Some("1771561/64000000"));
}

#[test]
fn crash_at_97_percent() {
    let ReferenceTables::Crash(tables) = tables(&bundled("crash")) else { panic!() };
    let at = |target: f64| tables.targets.iter().find(|row| row.target == target).unwrap();
    assert_eq!([2.0, 5.0, 10.0].map(|target| percent(&at(target).hit_rate, 1)), ["48.5", "19.4", "9.7"]);
    assert_eq!(format!("{:.4}", at(2.0).break_even_multiplier.value), "1.0309");
    assert!(
        tables
            .targets
            .windows(2)
            .all(|pair| pair[0].rtp == pair[1].rtp && pair[0].std_dev.value < pair[1].std_dev.value)
    );
}

#[test]
fn really_playing_agrees_with_every_law() {
    let odd_hilo = "{format: 1, name: H, game: hilo, ranks: 6, return: 97%, round_odds: {nearest: 1}, max_win: 12,
        modes: {a: {button: random, calls: 4}, b: {button: dearest, cash_out_at: 9}, c: {button: 3, calls: 5, cash_out_at: 7}}}";
    let odd_crash = "{format: 1, name: C, game: crash, return: 90%, instant_bust: 5%, round_point: {nearest: 0}, modes: {a: {cash_out_at: 1}, b: {cash_out_at: 2.2}}}";
    for game in ["plinko", "hilo", "crash", "crash-96-5", "crash-sliding"]
        .map(bundled)
        .into_iter()
        .chain([odd_hilo, odd_crash].map(model))
    {
        let sheet = ask(&game, |engines| {
            (
                analyze_exactly(engines, &engines.select(None).unwrap()).unwrap(),
                simulate(engines, &engines.select(None).unwrap(), 100_000).unwrap(),
            )
        });
        for (exact, played) in sheet.0.modes.values().zip(sheet.1.modes.values()) {
            agrees(&played.rtp, &exact.rtp);
            agrees(&played.hit_rate, &exact.hit_rate);
        }
    }
}
