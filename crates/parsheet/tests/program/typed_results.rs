//! The library's typed results, which must say what the JSON says.

use parsheet::{Game, Method, Number, Options, SessionPlan, Verdict};

/// Two `A` come in 1 round of 4, and pay 3.
const GAME: &str = "{format: 1, name: T, bet: 1, grid: {reels: 2, rows: 1}, symbols: [A, B], reels: {base: [A B, A B]},
    stages: {base: {reels: base, each_spin: [{when: count(A) == 2, play: prize}]}, prize: {type: bonus, each_spin: [{pay: 3, label: Pair}]}},
    modes: {base: {}, buy: {cost: 4, play: prize}}}";

#[test]
fn derived_and_simulated_figures_are_found_by_their_names() {
    let (game, options) = (Game::from_yaml(GAME).unwrap(), Options::new().rounds(10_000));
    let derived = game.analyze(&options).unwrap().analysis().unwrap();
    let base = derived.mode("base").unwrap();
    let figures = [&base.rtp, &base.stage("prize").unwrap().visits, &base.label("Pair").unwrap().rtp];
    assert_eq!(figures.map(|figure| figure.as_ref().unwrap().value), [0.75, 0.25, 0.75]);
    assert_eq!((base.bands[0].probability.value, base.bands.last().unwrap().to), (0.75, None));
    assert!(derived.mode("bse").unwrap_err().to_string().contains("did you mean `base`"));

    let answer = game.simulate(&options).unwrap();
    let rtp = answer.analysis().unwrap().mode("base").unwrap().rtp.clone().unwrap();
    assert!(rtp.method == Method::Simulated && (0.012..0.014).contains(&rtp.error), "{rtp:?}");
    assert_eq!(answer.figure(&["modes", "base", "rtp"]), Some(rtp));
    assert!(answer.pricing().unwrap_err().to_string().contains("Game::price") && answer.session().is_err());
}

#[test]
fn prices_sessions_and_verdicts_have_types_too() {
    let (game, options, folder) =
        (Game::from_yaml(GAME).unwrap(), Options::new().rounds(10_000), tempfile::tempdir().unwrap());
    let half: Number = "50%".parse().unwrap();
    let pricing = game.price(half, None, &options.clone().mode("buy")).unwrap().pricing().unwrap();
    assert_eq!((pricing.price.value, pricing.current.rtp.value), (6.0, 0.75));

    let session = game.session(&SessionPlan::new(2), &options).unwrap().session().unwrap();
    assert!((session.profit_probability.unwrap().value - 7.0 / 16.0).abs() < 1e-9);
    assert!(session.median_rounds.unwrap().over);

    let reconciliation = game.report(folder.path(), &options).unwrap().reconciliation().unwrap();
    assert!(reconciliation.verdict == Verdict::Confirmed && reconciliation.weak);
    assert!(reconciliation.detectable_rtp_difference["base"] > 0.02);
}
