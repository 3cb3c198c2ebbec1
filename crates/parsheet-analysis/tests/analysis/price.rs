use super::*;
use parsheet_analysis::{analyze_exactly, price};
use parsheet_model::Ratio;

fn number(text: &str) -> Ratio {
    Ratio::parse(text).unwrap()
}

#[test]
fn a_feature_worth_95_bets_costs_98_96_at_96_percent() {
    let game = model("{format: 1, name: T, bet: 1, grid: {reels: 1, rows: 1}, symbols: [S, N], reels: {r: [{cells: {S: 1, N: 99}}]},
        stages: {base: {reels: r, each_spin: [{when: count(S) == 1, play: bonus}]}, bonus: {reels: r, each_spin: [{pay: 95}]}},
        modes: {base: {}, buy: {cost: 120, play: bonus}}}");
    let pricing = ask(&game, |engines| price(engines, 1, number("96%"), None, None).unwrap());
    assert_eq!((pricing.expected_win.value, format!("{:.2}", pricing.price.value)), (95.0, "98.96".into()));
    assert_eq!(
        pricing.options.iter().map(|option| (option.price, option.diverges)).collect::<Vec<_>>(),
        [(90.0, true), (95.0, true), (98.0, false), (99.0, false), (100.0, false)]
    );
    assert!(pricing.current.diverges && pricing.comparison.unwrap().stage == "bonus");
}

#[test]
fn solved_weights_meet_the_target_once_pasted() {
    let game = model(SMALL);
    let worth = |model: &Model, mode: usize| {
        ask(model, |engines| analyze_exactly(engines, &[mode]).unwrap()).modes.swap_remove_index(0).unwrap().1
    };
    for (mode, factor) in [(1, 1.5), (1, 0.7), (2, 1.1), (2, 0.97), (3, 1.3), (3, 0.8)] {
        let now = worth(&game, mode);
        let price = number(&format!("{:.2}", value(&now.rtp) * now.cost.unwrap() * factor / 0.96));
        let solved = ask(&game, |engines| {
            parsheet_analysis::price(engines, mode, number("96%"), Some((price, None)), None).unwrap()
        })
        .reweighting
        .unwrap();
        assert!(solved.meets_target, "{solved:?}");
        let pasted = model(&format!("{}{}", &SMALL[..SMALL.find("modes:").unwrap()], solved.yaml.unwrap()));
        assert!((value(&worth(&pasted, 0).rtp) - 0.96).abs() < 1e-5);
    }
    let beyond = ask(&game, |engines| price(engines, 3, number("96%"), Some((number("1000"), None)), None).unwrap())
        .reweighting
        .unwrap();
    assert!(!beyond.meets_target && beyond.yaml.is_none() && beyond.note.contains("richer"));
}

#[test]
fn an_ante_is_not_made_dearer_by_more_base_spins() {
    let game = model(&format!("{SMALL}  ante: {{cost: 1.25}}\n"));
    let pricing = ask(&game, |engines| price(engines, 4, number("96%"), Some((number("2"), None)), None).unwrap());
    let solved = pricing.reweighting.unwrap();
    assert!(solved.yaml.is_none() && solved.note.contains("`--parameter`"), "{solved:?}");
}
