use super::*;
use parsheet_analysis::{analyze_exactly, focus};

#[test]
fn intervals_cover_the_exact_odds_at_their_stated_rate() {
    let game = model(SMALL);
    let truth =
        value(&ask(&game, |engines| analyze_exactly(engines, &[0]).unwrap()).modes["base"].labels["Grand"].hits);
    assert!(truth < 1e-6);
    let seeds = std::env::var("FOCUS_SEEDS").map_or(24, |count| count.parse().unwrap());
    let misses = (1..=seeds).map(|seed| {
        let focus =
            focus(&Engines::new(&game, &Settings { seed, ..Settings::default() }), &[0], "Grand", 0.02, 1_000_000)
                .unwrap();
        let hits = focus.modes["base"].figures.labels["Grand"].hits.clone().unwrap();
        assert!(focus.modes["base"].converged && hits.error() <= 0.02 * hits.value);
        (hits.value - truth) / hits.error()
    });
    let (misses, count): (Vec<f64>, _) = (misses.collect(), seeds as f64);
    for (z, rate) in [(1.0, 0.6827), (1.96, 0.95), (4.0, 0.999_94)] {
        let covered = misses.iter().filter(|miss| miss.abs() <= z).count() as u64;
        println!("{covered} of {seeds} within {z} standard errors");
        assert!(
            parsheet_stats::significance::binomial(covered, seeds, rate) > 0.01,
            "{covered} within {z}: {misses:?}"
        );
    }
    assert!(misses.iter().sum::<f64>().abs() < 3.0 * count.sqrt(), "biased: {misses:?}");
}

#[test]
fn a_rare_coin_is_found_in_natural_and_in_bought_rounds() {
    let game = model(SMALL);
    let (exact, focus) = ask(&game, |engines| {
        (analyze_exactly(engines, &[0]).unwrap(), focus(engines, &[0, 1], "Major", 0.02, 1_000_000).unwrap())
    });
    assert_eq!(focus.modes.keys().collect::<Vec<_>>(), ["base"]);
    agrees(&focus.modes["base"].figures.labels["Major"].rtp, &exact.modes["base"].labels["Major"].rtp);
    let (exact, focus) = ask(&game, |engines| {
        (
            analyze_exactly(engines, &[2]).unwrap(),
            parsheet_analysis::focus(engines, &[2], "Grand", 0.02, 1_000_000).unwrap(),
        )
    });
    agrees(&focus.modes["coins"].figures.labels["Grand"].hits, &exact.modes["coins"].labels["Grand"].hits);
}

#[test]
fn pools_of_spins_give_the_odds_of_a_cap_that_takes_several_spins_and_their_bombs() {
    let cascade = "cascade: {remove: [ways], max_drops: 3, final_multiplier: 'max(1, total(C))'}";
    let game = model(
        &SMALL
            .replace("max_win: 400", "max_win: 150")
            .replace("multiplier: 2, max_spins", &format!("{cascade}, max_spins"))
            .replace("1: 900, 4: 99", "1: 900, 9: 30")
            .replace(", {when: empty == 0, pay: 300, label: Grand}", ""),
    );
    let (exact, focus) = ask(&game, |engines| {
        (analyze_exactly(engines, &[0]).unwrap(), focus(engines, &[0], "max_win", 0.1, 1_000_000).unwrap())
    });
    assert!(focus.modes["base"].converged && value(&exact.modes["base"].cap_probability) < 1e-5);
    agrees(&focus.modes["base"].figures.cap_probability, &exact.modes["base"].cap_probability);
}

#[test]
fn the_largest_win_of_a_cascade_is_estimated_with_a_cap_or_without() {
    let cascade = "{format: 1, name: T, bet: 1, grid: {reels: 3, rows: 1}, symbols: [A, N], reels: {r: [{cells: {A: 1, N: 3}}, {cells: {A: 1, N: 3}}, {cells: {A: 1, N: 3}}]},
        wins: {p: {type: anywhere, pays: {A: {3: 1}}}}, stages: {base: {reels: r, cascade: {remove: [p], max_drops: 3, multiplier: [1, 2, 3, 4]}}}}";
    for (cap, most, boards) in [("", 10.0, 4), ("max_win: 5,", 5.0, 3)] {
        let focus = ask(&model(&cascade.replace("bet: 1,", &format!("bet: 1, {cap}"))), |engines| {
            focus(engines, &[0], "max_win", 0.1, 1_000_000).unwrap()
        });
        assert_eq!(value(&focus.modes["base"].figures.max_win), most);
        agrees(&focus.modes["base"].figures.max_win_probability, &Some(Figure::exact(64f64.powi(-boards))));
    }
}
