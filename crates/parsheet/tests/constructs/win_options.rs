//! The ways in which a win rule may depart from the usual reading. Each is shown beside the usual one.

use crate::board_pays;

#[track_caller]
fn pays(reels: &[&str], rule: &str, credits: f64) {
    board_pays(reels, &format!("values: {{C: 7}}\nwins: {{win: {{{rule}}}}}"), "", credits);
}

const LINE: &str = "type: lines, lines: [[1, 1, 1]]";

#[test]
fn wilds_alone_may_win_as_a_symbol_with_their_multipliers() {
    let rule = format!("{LINE}, wilds: {{W: {{multiplier: 2}}}}, pays: {{A: {{3: 10}}, B: {{2: 3}}, W: {{3: 15}}}}");
    pays(&["W", "W", "W"], &rule, 15.0);
    pays(&["W", "W", "W"], &format!("{rule}, wilds_alone: multiplied"), 10.0 * 8.0);
    pays(&["W", "W", "K"], &format!("{rule}, wilds_alone: multiplied"), 3.0 * 4.0);
}

#[test]
fn a_whole_ways_win_is_multiplied_once() {
    let rule = "type: ways, wilds: {W: {multiplier: 3}}, pays: {A: {3: 1}}";
    // Of the four ways, one has no wild, two have one, and one has both.
    pays(&["AK", "AW", "AW"], rule, 1.0 + 3.0 + 3.0 + 9.0);
    pays(&["AK", "AW", "AW"], &format!("{rule}, multiply: whole_win"), 4.0 * 9.0);
    pays(&["AK", "AW", "AW"], &format!("{rule}, multiply: whole_win, wild_multipliers: sum"), 4.0 * 6.0);
    // The wild beside the only `A` is in no winning way.
    pays(&["AW", "WK", "WK"], &format!("{rule}, multiply: whole_win"), 9.0);
}

#[test]
fn a_combo_may_skip_its_wilds_multipliers() {
    let rule = |key: &str| {
        format!("{LINE}, wilds: {{W: {{multiplier: 5}}}}, combos: [{{match: [A, [A, W], B], pays: 4{key}}}]")
    };
    pays(&["A", "W", "B"], &rule(""), 20.0);
    pays(&["A", "W", "B"], &rule(", multiplied: false"), 4.0);
}

#[test]
fn only_the_better_side_is_paid() {
    let rule =
        |direction: &str| format!("{LINE}, wilds: [W], pays: {{A: {{2: 3}}, B: {{2: 8}}}}, direction: {direction}");
    pays(&["A", "W", "B"], &rule("both"), 11.0);
    pays(&["A", "W", "B"], &rule("better"), 8.0);
    pays(&["B", "W", "A"], &rule("better"), 8.0);
    let ways = "type: ways, pays: {A: {1: 5}}, direction: better";
    pays(&["AK", "KK", "AA"], ways, 10.0);
}

#[test]
fn a_line_may_be_paid_for_its_first_symbol() {
    let rule = format!("{LINE}, wilds: [W], pays: {{A: {{3: 4}}, W: {{2: 9}}}}");
    pays(&["W", "W", "A"], &rule, 9.0);
    pays(&["W", "W", "A"], &format!("{rule}, paid_by: first_symbol"), 4.0);
    pays(&["W", "W", "K"], &format!("{rule}, paid_by: first_symbol"), 9.0);
}

#[test]
fn a_tie_may_go_to_the_shorter_run() {
    let rule = |key: &str| format!("wins: {{win: {{{LINE}, wilds: [W], pays: {{A: {{3: 4}}, W: {{2: 4}}}}{key}}}}}");
    let count = "credit_wins: false, each_spin: [{for: {win: win}, pay: win_count}]";
    board_pays(&["W", "W", "A"], &rule(""), count, 2.0 * 3.0);
    board_pays(&["W", "W", "A"], &rule(", ties: shorter"), count, 2.0 * 2.0);
}

#[test]
fn a_multiplier_reel_multiplies_its_own_line_and_any_other_win_from_anywhere() {
    let multipliers = "pays: {A: {2: 4}}, multipliers: {X: 5, C: value}";
    pays(&["AA", "AA", "XK"], &format!("type: lines, lines: [[1, 1, 1], [2, 2, 2]], {multipliers}"), 20.0 + 4.0);
    pays(&["AK", "AK", "XC"], &format!("type: ways, {multipliers}"), 4.0 * 35.0);
    pays(&["AK", "AK", "XC"], &format!("type: anywhere, {multipliers}, wild_multipliers: sum"), 4.0 * 12.0);
}

#[test]
fn marks_multiply_each_way_through_them_or_the_whole_win() {
    let rule = |key: &str| format!("wins: {{win: {{type: ways, pays: {{A: {{2: 1}}}}, marks: product{key}}}}}");
    let stage = "on_land: [{for: any, where: row == 1, mark: reel + 1}]";
    board_pays(&["AA", "AA"], &rule(""), stage, (2.0 + 1.0) * (3.0 + 1.0));
    board_pays(&["AA", "AA"], &rule(", multiply: whole_win"), stage, 4.0 * 6.0);
}
