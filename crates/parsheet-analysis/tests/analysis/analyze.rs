use super::*;
use parsheet_analysis::{analyze, analyze_exactly, check};
use parsheet_stats::Method;

#[test]
fn only_the_part_out_of_reach_is_simulated() {
    let exact =
        ask(&model(SMALL), |engines| analyze_exactly(engines, &[0]).unwrap()).modes.swap_remove("base").unwrap();
    // A variable that never repeats changes no pay, but leaves the free spins with too many states.
    let growing = "vars: {m: 0}, each_spin: [{set: {m: 3 * m + count(A)}}, {when: m < 0, pay: 1}, ";
    let hard = model(
        &SMALL
            .replace("each_spin: [{when: count(S) >= 3, add", &format!("{growing}{{when: count(S) >= 3, add"))
            .replace("max_win: 400\n", ""),
    );
    let settings = Settings { effort: 0.01, ..Settings::default() };
    let partial = &analyze_exactly(&mut Engines::new(&hard, &settings), &[0]).unwrap().modes["base"];
    assert!(partial.rtp.is_none() && partial.notes[0].contains("`free` is out of exact reach"), "{partial:?}");

    let whole = &analyze(&mut Engines::new(&hard, &settings), &[0], Some(300_000)).unwrap().modes["base"];
    for kept in [
        &whole.stages["base"].rtp,
        &whole.stages["hold"].rtp,
        &whole.stages["free"].visits,
        &whole.labels["Grand"].hits,
    ] {
        assert_eq!(kept.as_ref().unwrap().method, Method::Exact);
    }
    agrees(&whole.stages["free"].rtp, &exact.stages["free"].rtp);
    agrees(&whole.stages["free"].mean_spins, &exact.stages["free"].mean_spins);
    agrees(&whole.rtp, &exact.rtp_uncapped);
}

#[test]
fn the_tables_of_a_mechanic_agree_with_watching_it_played() {
    let text = SMALL.replace("blank: 499", "blank: 9").replace(
        "    reels: base\n",
        "    reels: base\n    cascade: {remove: [ways], max_drops: 1, multiplier: [1, 3]}\n",
    );
    let (game, idle) = (model(&text), Settings { effort: 0.0, ..Settings::default() });
    let exact = &ask(&game, |engines| analyze_exactly(engines, &[0]).unwrap()).modes["base"];
    let seen = &analyze(&mut Engines::new(&game, &idle), &[0], Some(200_000)).unwrap().modes["base"];
    let ([cascade, true_cascade], [hold, true_hold]) = (
        [seen, exact].map(|all| &all.stages["base"].cascade),
        [seen, exact].map(|all| &all.stages["hold"].hold_and_win),
    );
    for (seen, exact) in [
        (&cascade.chain_lengths, &true_cascade.chain_lengths),
        (&hold.starting_counts, &true_hold.starting_counts),
        (&hold.final_counts, &true_hold.final_counts),
        (&hold.respins, &true_hold.respins),
    ] {
        assert!(seen.len() >= 2);
        for row in seen {
            agrees(
                &Some(row.probability.clone()),
                &exact.iter().find(|other| other.count == row.count).map(|other| other.probability.clone()),
            );
        }
    }
    (0..2).for_each(|drop| agrees(&cascade.drop_rtps.get(drop).cloned(), &true_cascade.drop_rtps.get(drop).cloned()));
    assert!(value(&true_cascade.cut_short) > 1e-3);
    agrees(&cascade.cut_short, &true_cascade.cut_short);
    agrees(&cascade.ladder_top_reached, &true_cascade.ladder_top_reached);
    agrees(&hold.full_board, &true_hold.full_board);
    agrees(&seen.ladder.rtp_added, &exact.ladder.rtp_added);
    agrees(&seen.ladder.std_dev_added, &exact.ladder.std_dev_added);
}

#[test]
fn what_the_cap_removes_is_simulated_where_it_is_out_of_reach() {
    let (game, idle) =
        (model(&SMALL.replace("max_win: 400", "max_win: 6")), Settings { effort: 0.0, ..Settings::default() });
    let exact = &ask(&game, |engines| analyze_exactly(engines, &[0]).unwrap()).modes["base"];
    let seen = &analyze(&mut Engines::new(&game, &idle), &[0], Some(2_000_000)).unwrap().modes["base"];
    assert!(value(&exact.rtp_removed_by_cap) > 10.0 * seen.rtp_removed_by_cap.as_ref().unwrap().error());
    agrees(&seen.rtp_removed_by_cap, &exact.rtp_removed_by_cap);
    agrees(&seen.rtp_uncapped, &exact.rtp_uncapped);
}

#[test]
fn sticky_wilds_keep_their_mean_when_their_law_is_out_of_reach() {
    let game = model("{format: 1, name: T, bet: 2, grid: {reels: 3, rows: 3}, symbols: [W, A, K], values: {W: {1: 2, 3: 1}},
        reels: {r: [A K A A K, W A K K A K, K A W K A A K]},
        wins: {p: {type: lines, lines: [[1, 1, 1], [1, 2, 3]], wilds: {W: {multiplier: value}}, pays: {A: {2: 1, 3: 4}, K: {3: 3}}}},
        stages: {free: {reels: r, spins: 5, multiplier: spin, modifiers: [{stick: W}]}}}");
    let at = |effort| {
        analyze_exactly(&mut Engines::new(&game, &Settings { effort, ..Settings::default() }), &[0])
            .unwrap()
            .modes
            .swap_remove("base")
            .unwrap()
    };
    let (whole, means) = (at(1.0), at(0.002));
    assert!(whole.std_dev.is_some() && means.std_dev.is_none() && means.rtp_removed_by_cap.is_none());
    assert!((value(&means.rtp) / value(&whole.rtp) - 1.0).abs() < 1e-12);
}

#[test]
fn landing_odds_may_differ_by_reel_and_by_cell() {
    // With one respin, the first column fills only if both of its cells land at once, or one and then the other.
    let game = |lands: &str| {
        let hold = format!(
            "{{type: hold_and_win, hold: [C], respins: 1, lands: {lands}, finish: [{{when: 'count(C, 1) == 2', pay: 1}}]}}"
        );
        let text = format!(
            "{{format: 1, name: T, bet: 1, grid: {{reels: 2, rows: 2}}, symbols: [C], stages: {{hold: {hold}}}}}"
        );
        value(&ask(&model(&text), |engines| analyze_exactly(engines, &[0]).unwrap()).modes["base"].rtp)
    };
    let (half, tenth, never) = ("{C: 1, blank: 1}", "{C: 1, blank: 9}", "{blank: 1}");
    assert!((game(&format!("{{by_reel: [{half}, {never}]}}")) - (0.25 + 0.5 * 0.5)).abs() < 1e-15);
    assert!(
        (game(&format!("{{by_cell: [[{half}, {tenth}], [{never}, {never}]]}}")) - (0.05 + 0.45 * 0.1 + 0.05 * 0.5))
            .abs()
            < 1e-15
    );
}

#[test]
fn the_bundled_slots_are_tuned() {
    for (name, least, most) in [
        ("classic-stepper", 0.93, 0.94),
        ("lines-free-spins", 0.96, 0.961),
        ("ways", 0.96, 0.961),
        ("hold-and-win", 0.96, 0.97),
    ] {
        let model = bundled(name);
        let (check, analysis) = ask(&model, |engines| {
            (check(engines, None).unwrap(), analyze_exactly(engines, &engines.select(None).unwrap()).unwrap())
        });
        assert_eq!(check.findings, [], "{name}");
        assert!(analysis.modes.values().all(|figures| (least..most).contains(&value(&figures.rtp))), "{name}");
    }
}
