//! A construct that is misused gets an error that names the mend.

use parsheet::{Game, Options};

/// Asserts that a stage with these keys is refused, on loading or in play, with these words.
#[track_caller]
fn is_refused(keys: &str, words: &str) {
    let text = format!(
        "format: 1\nname: Test\nbet: 1\nsymbols: [A, B]\ngrid: {{reels: 2, rows: 1}}\nreels: {{one: [A B, A B], two: [A, A]}}
wins: {{w: {{type: ways, pays: {{A: {{2: 1}}}}}}}}\nstages:\n  base: {{vars: {{g: 0}}, {keys}}}\n  other: {{type: bonus}}"
    );
    let played = Game::from_yaml(&text).and_then(|game| game.simulate(&Options::new().rounds(100).threads(1)));
    let error = played.err().unwrap_or_else(|| panic!("`{keys}` is accepted")).to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn a_key_in_the_wrong_place_says_where_it_belongs() {
    for (keys, words) in [
        ("reels: one, each_spin: [{nudge: 1}]", "needs `for: reels`"),
        ("reels: one, each_spin: [{for: reel, nudge: 1}]", "write `for: reels`"),
        ("reels: one, each_spin: [{for: w, pay: 1}]", "write `for: {win: rule}`"),
        ("reels: one, each_spin: [{for: reels, become: A}]", "needs a `for` over cells"),
        ("reels: one, each_spin: [{for: neighbours, become: A}]", "under the `do` of a `for`"),
        ("reels: one, each_spin: [{pay: win_pay}]", "add `for: {win: rule}`"),
        ("reels: one, on_land: [{stake: 1}]", "put it in `each_spin`"),
        ("reels: one, each_spin: [{play: other, returns: {g: 2 * h}}]", "must be a variable of `other`"),
        ("reels: one, each_spin: [{for: A, size: 0}]", "from 1 to"),
        ("reels: one, open: symbol == A", "let a rule set a variable"),
        ("reels: one, multiplier: count(A)", "`final_multiplier`"),
        ("reels: 'if(g > 0, one, 3)'", "names of reel sets"),
        ("reels: one, each_spin: [{take: {g: {1: 6 * g, 2: 1}}}]", "`draw`"),
    ] {
        is_refused(keys, words);
    }
}

#[test]
fn what_would_never_end_is_an_error() {
    is_refused("reels: one, each_spin: [{while: g == 0, set: {g: 0}}]", "until its own actions make its test fail");
    is_refused(
        "reels: one, on_settle: [{for: A, become: blank}, {for: B, become: A}]",
        "must use up whatever sets them off",
    );
    is_refused("reels: one, min_win: 2", "lower `min_win`");
}

#[test]
fn weights_that_vary_must_make_a_table() {
    is_refused("reels: {one: g, two: 2 * g}", "are all 0");
    is_refused("reels: {one: g - 1, two: 1}", "can't be negative");
}
