use super::*;
use parsheet_analysis::{SessionPlan, session, session_of_rounds};
use parsheet_model::Ratio;

fn plan(rounds: u64, bankroll: i64) -> SessionPlan {
    SessionPlan { rounds, bankroll: Ratio::whole(bankroll), ..SessionPlan::usual(Ratio::ONE) }
}

#[test]
fn the_reference_plinko_over_100_rounds() {
    let figures = ask(&bundled("plinko"), |engines| session(engines, 0, &plan(100, 20)).unwrap()).figures;
    assert_eq!(
        format!("{:.8} {:.8}", value(&figures.profit_probability), value(&figures.ruin_probability)),
        "0.39579917 0.18365940"
    );
}

#[test]
fn played_sessions_agree_with_derived_ones() {
    let game = model(&format!(
        "{}wallet: {{stakes: [2], coin: 1, rounding: down}}",
        SMALL.replace("blank: 499", "blank: 9").replace("cost: 5, play", "cost: 2.5, play")
    ));
    for (mode, stake) in [(0, None), (0, Some(Ratio::whole(2))), (1, None)] {
        let (stop_loss, take_profit) = (Ratio::parse("11.7"), Some(Ratio::whole(9)));
        let plan = SessionPlan { stop_loss, take_profit, stake, streak: 3, sessions: Some(10_000), ..plan(30, 12) };
        let derived = ask(&game, |engines| session(engines, mode, &plan).unwrap());
        let played = session_of_rounds(
            &mut Engines::new(&game, &Settings { effort: 0.0, ..Settings::default() }),
            mode,
            &plan,
            50_000,
        )
        .unwrap();
        assert_eq!((derived.simulated_sessions, played.simulated_sessions), (0, 10_000));
        let [played, derived] = [&played.figures, &derived.figures].map(|all| {
            [
                &all.profit_probability,
                &all.ruin_probability,
                &all.stop_loss_probability,
                &all.take_profit_probability,
                &all.mean_house_loss,
                &all.mean_result,
            ]
        });
        played.into_iter().zip(derived).for_each(|(played, derived)| agrees(played, derived));
    }
}

#[test]
fn rounding_wins_costs_what_the_buckets_say() {
    let wallet = ask(&bundled("plinko"), |engines| session(engines, 0, &plan(5_000, 20)).unwrap()).wallet.unwrap();
    // At 5 coins, 30 paths in 64 pay 2.5 and 20 pay 1.8. At 25, only the 12.5 isn't whole.
    let found: Vec<[f64; 3]> = wallet
        .stakes
        .iter()
        .map(|row| {
            [&row.down, &row.nearest, &row.carry].map(|lost| (lost.value * 64.0 * row.stake * 1e6).round() / 1e6)
        })
        .collect();
    assert_eq!(found, [[31.0, -19.0, 0.0], [15.0, -15.0, 0.0], [0.0; 3]]);
    let ledger = wallet.sample_ledger;
    assert_eq!(
        (ledger.rounds, ledger.opening + ledger.topped_up + ledger.won),
        (5_000, ledger.staked + ledger.balance + ledger.reserve)
    );
}

#[test]
fn the_wait_for_a_feature_is_geometric() {
    let wait = &ask(&model(SMALL), |engines| session(engines, 0, &plan(100, 20)).unwrap()).waits["free"];
    // Each reel shows its scatter at 2 stops of 10.
    assert_eq!(
        [&wait.mean, &wait.median, &wait.percentile_95].map(|rounds| rounds.value.round()),
        [125.0, 87.0, 373.0]
    );
    assert!((wait.never_probability.value - 0.992f64.powi(100)).abs() < 1e-12);
}

/// A coin that doubles the stake with this chance, and else loses it.
fn coin(wins: u32, losses: u32) -> Model {
    model(&format!(
        "{{format: 1, name: C, bet: 1, grid: {{reels: 1, rows: 1}}, symbols: [A, x], reels: {{r: {{cells: {{A: {wins}, x: {losses}}}}}}},
          wins: {{a: {{type: anywhere, pays: {{A: {{1: 2}}}}}}}}, stages: {{base: {{reels: r}}}}}}"
    ))
}

#[test]
fn a_median_that_the_horizon_cuts_off_is_only_over_it() {
    // From 2 bets with a chance of 2/5, 36% are ruined after 2 rounds, and 53.28% after 4.
    for effort in [1.0, 0.0] {
        let median = |rounds: u64| {
            let plan = SessionPlan { sessions: Some(20_000), ..plan(rounds, 2) };
            let (game, settings) = (coin(2, 3), Settings { effort, ..Settings::default() });
            let median =
                session_of_rounds(&mut Engines::new(&game, &settings), 0, &plan, 1000).unwrap().figures.median_rounds;
            let median = median.unwrap();
            assert_eq!(median.is_simulated(), effort == 0.0);
            (median.value, median.is_cut_off, median.error())
        };
        assert_eq!(median(2), (2.0, true, f64::INFINITY));
        assert_eq!(median(3), (3.0, true, f64::INFINITY));
        assert_eq!(median(4), (4.0, false, 0.0));
        assert_eq!(median(50), (4.0, false, 0.0));
    }
}

#[test]
fn a_streak_that_fills_the_session_is_only_over_it() {
    let streak = |losses: u32, rounds: u64| {
        let plan = SessionPlan { sessions: Some(2), ..plan(rounds, 5) };
        let median = ask(&coin(1, losses), |engines| session(engines, 0, &plan).unwrap()).figures.median_longest_streak;
        median.map(|median| (median.value, median.is_cut_off)).unwrap()
    };
    // 0.99^68 is just over a half, and 0.99^69 just under.
    assert_eq!(streak(99, 20), (20.0, true));
    assert_eq!(streak(99, 68), (67.0, true));
    assert_eq!(streak(99, 69), (68.0, false));
    assert_eq!(streak(9_999_999, 70_000), (65_535.0, true));
}
