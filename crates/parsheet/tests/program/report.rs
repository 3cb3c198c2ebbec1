use super::*;
use calamine::{Data, Reader, Xlsx, open_workbook};
use std::fs;

const HOSTILE: &str = r#"
format: 1
name: "<script>alert(1)</script>\e[31m"
bet: 1
grid: {reels: 2, rows: 1}
symbols: [A, "=1+1"]
reels: {"<b>": [[A, "=1+1"], [A, "=1+1"]]}
wins: {"</td>": {type: ways, pays: {"=1+1": {2: 1}}}}
stages:
  "<i>": {reels: "<b>", each_spin: [{when: count(A) == 2, pay: 2, label: "=SUM(A1)", play: "&"}]}
  "&": {reels: "<b>"}
modes: {"../<u>[x]": {}, "../<U>[x]": {play: "&", cost: 0.3}}
"#;

#[test]
fn users_text_stays_text_in_every_file() {
    let folder = tempfile::tempdir().unwrap();
    let (model, out) = (folder.path().join("model.yaml"), folder.path().join("out"));
    fs::write(&model, HOSTILE).unwrap();
    let ran = run("report {} --out {} --rounds 2e4", &[&model, &out]);
    assert!(ran.status == 0 && !ran.out.contains('\u{1b}'), "{}", ran.err);
    let charts = fs::read_dir(out.join("charts")).unwrap().map(|entry| entry.unwrap().path());
    let charts = charts.filter(|path| path.extension().unwrap() == "svg");
    for text in charts.chain([out.join("par.html")]).map(|path| fs::read_to_string(path).unwrap()) {
        assert!(
            text.contains("<svg")
                && ["<script", "<b>", "<i>", "<u>", "\u{1b}", "src=", "<link"]
                    .iter()
                    .all(|markup| !text.contains(markup))
        );
    }
    let mut workbook: Xlsx<_> = open_workbook(out.join("par.xlsx")).unwrap();
    let cells: Vec<Data> =
        workbook.worksheets().iter().flat_map(|(_, sheet)| sheet.used_cells().map(|cell| cell.2.clone())).collect();
    for expected in [Data::String("=1+1".into()), Data::String("=SUM(A1)".into()), Data::Float(0.8125)] {
        assert!(cells.contains(&expected), "{expected}");
    }
    let formulas: Vec<_> =
        workbook.sheet_names().iter().map(|name| workbook.worksheet_formula(name).unwrap()).collect();
    let formulas: Vec<&String> = formulas.iter().flat_map(|sheet| sheet.used_cells().map(|cell| cell.2)).collect();
    assert!(formulas.len() > 20);
    assert!(formulas.iter().all(|formula| ["1+1", "SUM(A1)", "<"].iter().all(|text| !formula.contains(text))));
}

#[test]
fn the_same_inputs_give_the_same_bytes_and_only_stale_charts_are_removed() {
    let [one, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    json("report models/crash.yaml --rounds 1e4 --out {}", &[other.path()]);
    fs::write(other.path().join("charts/mine.svg"), "kept").unwrap();
    for (folder, threads) in [(&one, 1), (&other, 3)] {
        let sheet = json(
            &format!("report models/classic-stepper.yaml --rounds 1e5 --threads {threads} --out {{}}"),
            &[folder.path()],
        );
        assert_eq!(sheet["reconciliation"]["verdict"], "confirmed");
    }
    for name in ["par.html", "par.xlsx", "par.json"] {
        assert!(fs::read(one.path().join(name)).unwrap() == fs::read(other.path().join(name)).unwrap(), "{name}");
    }
    let charts = |folder: &Path| fs::read_dir(folder.join("charts")).unwrap().count();
    assert_eq!((charts(other.path()), other.path().join("charts/mine.svg").exists()), (charts(one.path()) + 1, true));
}

#[test]
fn a_session_can_be_written_with_its_charts() {
    let folder = tempfile::tempdir().unwrap();
    json("session models/plinko.yaml --rounds 100 --bankroll 20 --out {}", &[folder.path()]);
    let page = fs::read_to_string(folder.path().join("session.html")).unwrap();
    assert!(page.contains("18.3659%") && page.matches("<figure").count() == 2);
    assert!(folder.path().join("charts/session-survival-from-20-bets-base.svg").exists());
}

fn has_exact_figures_of(kept: &Value, now: &Value, folder: &Path) {
    match now {
        Value::Object(figure) if figure.get("method").is_some_and(|method| method == "exact") => {
            let [kept, now] = [kept, now].map(|figure| figure["value"].as_f64().unwrap_or(f64::MAX));
            assert!((kept - now).abs() <= 1e-9 * now.abs(), "{folder:?} has {kept} for {now}");
        }
        Value::Object(parts) => parts.iter().for_each(|(key, part)| has_exact_figures_of(&kept[key], part, folder)),
        Value::Array(parts) => (0..parts.len()).for_each(|at| has_exact_figures_of(&kept[at], &parts[at], folder)),
        _ => {}
    }
}

#[test]
fn the_kept_reports_are_those_of_the_bundled_models() {
    let mut kept = 0;
    for folder in fs::read_dir(root().join("reports")).unwrap().map(|entry| entry.unwrap().path()) {
        let model = root().join("models").join(folder.file_name().unwrap()).with_extension("yaml");
        // Users' own reports land here too.
        if let Some(bytes) = fs::read(folder.join("par.json")).ok().filter(|_| model.exists()) {
            let sheet: Value = serde_json::from_slice(&bytes).unwrap();
            let now = json("analyze {} --exact-only", &[&model]);
            assert_eq!(sheet["model_hash"], now["model_hash"], "{folder:?} is out of date");
            assert_eq!(sheet["version"], now["version"], "{folder:?} is out of date");
            has_exact_figures_of(&sheet["modes"], &now["modes"], &folder);
            kept += 1;
        }
    }
    assert!(kept > 0);
}

#[test]
fn the_first_page_has_the_display_names_and_the_json_keeps_its_keys() {
    let folder = tempfile::tempdir().unwrap();
    let (model, page) = (folder.path().join("model.yaml"), folder.path().join("par.html"));
    let game = "{format: 1, name: Named, bet: 1, grid: {reels: 3, rows: 1}, symbols: [A, S], reels: {r: [A S A A, A S, S A A]},
        names: {symbols: {S: Star}, stages: {free: Free Games}, modes: {base: Main Game}}, parameters: {pay: 1},
        wins: {w: {type: anywhere, pays: {A: {2: pay, 3: 2}}}, v: {type: anywhere, pays: {S: {1: 0.25}}}}, variants: {low: {parameters: {pay: 0.5}}},
        stages: {base: {reels: r, each_spin: [{when: count(S) >= 3, play: free, spins: 'nth(count(S) - 2, 2, 5)'}]}, free: {reels: r}}}";
    fs::write(&model, game).unwrap();
    let sheet = json("report {} --variant low --rounds 4e5 --out {}", &[&model, folder.path()]);
    let page = fs::read_to_string(page).unwrap();
    let (first, rest) = page.split_once(r#"<section id="s2">"#).unwrap();
    for text in [
        "RTP split and features of Main Game",
        "<td>Free Games</td>",
        "Versions side by side",
        "How long 100 bets last",
    ] {
        assert!(first.contains(text), "{text}");
    }
    assert!(!first.contains("pay = ") && rest.contains("2 if the number of Star is 3") && !page.contains("nth("));
    // The reels show S with the chances 1/4, 1/2 and 1/3. Two wins coincide where just one of them does.
    let spin = &sheet["spins"]["base"];
    let value = |figure: &Value| figure["probability"]["value"].as_f64().unwrap();
    assert!(
        (value(&spin["near_misses"][0]) - 6.0 / 24.0).abs() < 1e-12
            && (value(&spin["totals"][1]) - 11.0 / 24.0).abs() < 1e-12,
        "{spin}"
    );
    assert!(
        (value(&spin["wins_at_once"][1]) - 11.0 / 24.0).abs() < 0.015
            && sheet["volatility"]["base"]["kurtosis"]["method"] == "exact"
    );
    assert!(
        sheet["modes"]["base"]["stages"]["free"].is_object() && run("analyze {}", &[&model]).out.contains("Free Games")
    );
    fs::write(&model, game.replace("Star", "A")).unwrap();
    assert!(run("check {}", &[&model]).err.contains("symbol `A` is shown under this name too"));
}
