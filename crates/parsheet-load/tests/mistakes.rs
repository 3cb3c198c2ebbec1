//! Each mistake is reported with its cause, at its own text.

use parsheet_load::Model;

const SLOT: &str = "format: 1
name: Test
bet: 10
grid: {reels: 3, rows: 2}
symbols: [W, S, C, 7]
tables:
  coins: {1: 5, Mini: {value: 20, weight: 1}}
values: {C: coins}
reels:
  base: [W 7*2 S C, [7, S, C], {cells: {7: 2, W: 1}}]
wins:
  line:
    type: lines
    lines: [[1, 1, 1], [1, 2, 1]]
    wilds: [W]
    pays:
      7: {2: 5, 3: 50}
stages:
  base:
    reels: base
    each_spin:
      - when: count(S) >= 2
        play: free
        spins: 3
  free:
    reels: base
    vars: {m: 1}
    each_spin:
      - set: {m: m + count(7)}
        pay: total(C) * m
modes:
  base: {}
  buy: {cost: 20, play: free}
";
const FAMILY: &str = "format: 1
name: Family
parameters: {p: 2, q: 1}
variants: {rich: {parameters: {p: 3}}}
bet: 1
grid: {reels: 2, rows: 1}
symbols: [A, B]
tables: {mix: {A: 1, B: 2}}
reels: {loose: {cells: mix}, twin: {strips: [A B, B A], linked: [[1, 2]]}}
jackpots: {Pot: {seed: 5, contribution: 1%}}
stages:
  base:
    reels: twin
    vars: {x: 0}
    on_land: [{for: A, become: B}]
    each_spin:
      - {take: {x: {1: 2, 2: 1}}, pay: x * p}
      - {when: count(A) == 2, play: Pot}
      - {choose: c, options: {more: [{pay: 1}], less: []}}
  free: {extends: base, reels: loose}
strategies: {usual: {c: more}}
";
const PLINKO: &str = "format: 1\nname: P\ngame: plinko\nmodes: {base: {rows: 2, pays: [2, 0, 2]}}\nwallet: {stakes: [5], coin: 1, rounding: carry}\n";
const HILO: &str =
    "format: 1\nname: H\ngame: hilo\nreturn: 99%\nround_odds: {down: 2}\nmodes: {base: {button: 12, cash_out_at: 9}}\n";
const CRASH: &str = "format: 1\nname: C\ngame: crash\nreturn: {1.5: 97%}\nmodes: {base: {cash_out_at: 2}}\n";

/// Each mistake as the text that it underlines, and its message with its help.
fn mistakes(text: &str) -> Vec<(&str, String)> {
    let found = Model::from_text(text).err().map(|mistakes| mistakes.diagnostics).unwrap_or_default();
    let underlined =
        |span: Option<parsheet_model::Span>| span.map_or("", |span| &text[span.start as usize..span.end as usize]);
    found
        .into_iter()
        .map(|mistake| (underlined(mistake.span), format!("{} {}", mistake.message, mistake.help.unwrap_or_default())))
        .collect()
}

#[test]
fn a_mistake_is_underlined_and_explained() {
    for (model, right, wrong, underlined, cause) in [
        (SLOT, "wilds:", "wild:", "wild", "did you mean `wilds`?"),
        (SLOT, "play: free\n", "play: fre\n", "fre", "did you mean `free`?"),
        (SLOT, "count(S)", "count(s)", "s", "did you mean `S`?"),
        (SLOT, "m + count", "n + count", "n", "`m`"),
        (SLOT, "total(C)", "total(S)", "total(S) * m", "`S` has no values"),
        (SLOT, "[1, 2, 1]", "[1, 3, 1]", "3", "row"),
        (SLOT, "bet: 10", "bet: 10\nbet: 20", "bet", "twice"),
        (SLOT, "bet: 10", "bet: ten", "ten", "not a number"),
        (SLOT, "3: 50}", "3: 5,000}", "000", "comma"),
        (SLOT, "3: 50}", "3:50}", "3:50", "space"),
        (SLOT, "{1: 5,", "{1: 5, 1.0: 2,", "1.0", "this value already"),
        (SLOT, "    wilds:", "\twilds:", "", "tab"),
        (SLOT, "[1, 2, 1]", "[0, 1, 1]", "0", "from 1"),
        (SLOT, "m + count(7)}", "max(m, 2)}", "", "quote"),
        (SLOT, "cost: 20", "cost: 0", "0", "above 0"),
        (SLOT, "7*2 S", "7*2 Z", "Z", "unknown symbol"),
        (SLOT, "{7: 2, W: 1}", "{7: 0, W: 0}", "", "all 0"),
        (SLOT, "pay: total(C) * m", "play: base", "", "circle"),
        (SLOT, "when: count(S) >= 2", "when: count(S) + 2", "", "test"),
        (SLOT, "format: 1", "format: 2", "2", "format"),
        (FAMILY, "{parameters: {p: 3}}", "{parameters: {pp: 3}}", "pp", "did you mean `p`?"),
        (FAMILY, "{p: 2,", "{p: q,", "q", "earlier in `parameters`"),
        (FAMILY, "{extends: base,", "{extends: free,", "free", "extend itself"),
        (FAMILY, "{1: 2, 2: 1}", "{1: 0.5, 2: 1}", "0.5", "pieces"),
        (FAMILY, "play: Pot}", "play: Pot, spins: 2}", "spins", "jackpot"),
        (FAMILY, "less: []", "random: []", "random", "strategies use it"),
        (FAMILY, "{c: more}", "{c: mor}", "mor", "did you mean `more`?"),
        (FAMILY, "{for: A, become: B}", "{become: B}", "become", "needs a `for`"),
        (FAMILY, "become: B}", "become: B, pay: 1}", "pay", "put it in `each_spin`"),
        (FAMILY, "[[1, 2]]", "[[2, 1]]", "", "from the left"),
        (FAMILY, "{mix: {A", "{twin: {A: 1}, mix: {A", "twin", "reel set"),
        (FAMILY, "seed: 5", "seed: 0", "0", "above 0"),
        (PLINKO, "rows: 2", "rows: 3", "", "4 buckets"),
        (PLINKO, "[5]", "[5.5]", "5.5", "whole number of coins"),
        (PLINKO, "carry", "cary", "cary", "did you mean `carry`?"),
        (HILO, "99%", "99", "99", "did you mean `99%`?"),
        (HILO, "button: 12", "button: 13", "13", "from 1 to 12"),
        (HILO, "12, cash_out_at: 9", "1, calls: 300", "base", "1e300"),
        (HILO, "down: 2", "down: 0", "9", "may never get there"),
        (CRASH, "cash_out_at: 2", "cash_out_at: 1.2", "1.2", "no entry"),
    ] {
        assert_eq!(mistakes(model), []);
        let text = model.replacen(right, wrong, 1);
        let found = mistakes(&text);
        assert!(
            matches!(&found[..], [(at, message)] if (underlined.is_empty() || *at == underlined) && message.contains(cause)),
            "{wrong}: {found:?}"
        );
    }
}

#[test]
fn a_bom_crlf_anchors_and_merge_keys_simply_work() {
    let merged = SLOT.replace("  base:\n    reels: base", "  base:\n    <<: &usual {reels: base}");
    let merged = merged.replace("  free:\n    reels: base", "  free:\n    <<: *usual");
    assert_eq!(merged.matches("<<").count(), 2);
    assert_eq!(mistakes(&format!("\u{feff}{}", merged.replace('\n', "\r\n"))), []);
}

#[test]
fn all_mistakes_are_reported_at_once_with_their_lines() {
    let text = SLOT.replace("bet: 10", "bet: -1").replace("type: lines", "type: line").replace("cost: 20", "cots: 20");
    let shown = Model::from_text(&text).unwrap_err().to_string();
    for expected in ["model.yaml:3:6", "model.yaml:13:11", "model.yaml:33:9", "^^^^", "3 mistakes"] {
        assert!(shown.contains(expected), "{expected} is not in\n{shown}");
    }
}

#[test]
fn mangled_text_gives_a_model_or_mistakes_that_can_be_shown() {
    let scraps = [
        "",
        "0",
        "-1",
        "1e400",
        "99999999999999999999",
        "1/0",
        "[",
        "}",
        "*a",
        "&a",
        ": ",
        "\n",
        "\t",
        "é€",
        "~",
        "'",
        "(",
        "[]",
        "{}",
        "\0",
        "!!x",
    ];
    let (mut valid, mut refused) = (0, 0);
    for model in [SLOT, PLINKO, HILO, CRASH] {
        for (at, scrap) in (0..model.len()).flat_map(|at| scraps.map(|scrap| (at, scrap))) {
            match Model::from_text(&[&model[..at], scrap, &model[at + 1..]].concat()) {
                Ok(_) => valid += 1,
                Err(mistakes) => {
                    assert!(mistakes.to_string().starts_with("error"));
                    refused += 1;
                }
            }
        }
    }
    assert!(valid > 100 && refused > 10_000, "{valid} valid, {refused} refused");
}

#[test]
fn text_that_would_exhaust_the_machine_is_refused() {
    let aliases: String = (1..40).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1)).collect();
    let nested = SLOT.replace("count(S)", &format!("{}1{}", "(".repeat(900), ")".repeat(900)));
    for text in [format!("k0: &k0 [1]\n{aliases}"), "[".repeat(100_000), nested, SLOT.replace("7*2", "7*4000000000")] {
        assert!(!mistakes(&text).is_empty());
    }
}
