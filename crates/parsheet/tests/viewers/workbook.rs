//! What a lab does: change an input, recalculate, and compare with the model changed the same way.

use crate::{models, report};
use calamine::{Data, Range, Reader, Xlsx, open_workbook};
use parsheet::{Game, Options};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

const ALWAYS_RECALCULATE: &str = r#"<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load"><prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>
</oor:items>"#;

struct Workbook {
    path: PathBuf,
    sheets: Vec<(String, Range<Data>)>,
}

impl Workbook {
    fn open(path: PathBuf) -> Workbook {
        Workbook { sheets: open_workbook::<Xlsx<_>, _>(&path).unwrap().worksheets(), path }
    }

    fn sheet(&self, name: &str) -> &Range<Data> {
        &self.sheets.iter().find(|sheet| sheet.0 == name).unwrap().1
    }

    /// The first row that starts with the last of these, each being looked for below the one before.
    fn row(&self, sheet: &str, starts: &[&str]) -> usize {
        starts.iter().fold(0, |from, start| {
            let mut rows = self.sheet(sheet).rows().enumerate().skip(from);
            rows.find(|(_, row)| row[0].to_string().eq(start)).unwrap_or_else(|| panic!("no row {start}")).0
        })
    }

    fn number(&self, sheet: &str, starts: &[&str]) -> f64 {
        self.sheet(sheet)[(self.row(sheet, starts), 1)].to_string().parse().unwrap()
    }

    /// Changes one cell in the file, and leaves every stored result as it was.
    fn set(&self, sheet: &str, (row, column): (usize, usize), value: &str) {
        let part = format!("xl/worksheets/sheet{}.xml", 1 + self.sheets.iter().position(|it| it.0 == sheet).unwrap());
        let cell = format!(r#"<c r="{}{}""#, char::from(b'A' + column as u8), row + 1);
        let content = match value.parse::<f64>() {
            Ok(number) => format!("><v>{number}</v>"),
            Err(_) => format!(r#" t="inlineStr"><is><t>{value}</t></is>"#),
        };
        let mut old = zip::ZipArchive::new(std::io::Cursor::new(fs::read(&self.path).unwrap())).unwrap();
        let mut new = zip::ZipWriter::new(File::create(&self.path).unwrap());
        for index in 0..old.len() {
            let (mut file, mut text) = (old.by_index(index).unwrap(), String::new());
            file.read_to_string(&mut text).unwrap();
            let name = file.name().unwrap().to_string();
            if name == part {
                let start = text.find(&cell).unwrap() + cell.len();
                text.replace_range(start..start + text[start..].find("</c>").unwrap(), &content);
            }
            new.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            new.write_all(text.as_bytes()).unwrap();
        }
        new.finish().unwrap();
    }

    /// LibreOffice, with a profile of its own beside the workbook.
    fn office(&self) -> Command {
        let folder = self.path.parent().unwrap();
        let mut office = Command::new("soffice");
        office.arg(format!("-env:UserInstallation=file://{}/profile", folder.display()));
        office
    }

    /// Changes each yellow cell in turn, and returns a line for each. The profile must have been used once.
    fn with_each_input_changed(&self) -> String {
        let module = self.path.with_file_name("profile/user/basic/Standard/Module1.xba");
        let code = include_str!("change_each_input.bas").replace('<', "&lt;");
        let head = r#"<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">"#;
        fs::write(module, format!("{head}{code}</script:module>")).unwrap();
        let call = format!(r#"macro:///Standard.Module1.Main("{}")"#, self.path.display());
        assert!(self.office().args(["--headless", &call]).output().unwrap().status.success());
        fs::read_to_string(self.path.with_extension("xlsx.txt")).unwrap()
    }

    fn recalculated(&self) -> Workbook {
        let (folder, mut office) = (self.path.parent().unwrap(), self.office());
        fs::create_dir_all(folder.join("profile/user")).unwrap();
        fs::write(folder.join("profile/user/registrymodifications.xcu"), ALWAYS_RECALCULATE).unwrap();
        office.args(["--headless", "--convert-to", "xlsx", "--outdir"]).arg(folder.join("new")).arg(&self.path);
        assert!(office.output().expect("LibreOffice should be installed").status.success());
        Workbook::open(folder.join("new/par.xlsx"))
    }
}

/// A copy of a bundled model with one text replaced, and perhaps the first stop of its second reel.
fn changed(folder: &Path, name: &str, (old, new): (&str, &str), stop: Option<&str>) -> Game {
    let text = fs::read_to_string(models().join(format!("{name}.yaml"))).unwrap();
    assert!(text.contains(old), "{old}");
    fs::write(folder.join("model.yaml"), text.replacen(old, new, 1)).unwrap();
    fs::create_dir(folder.join("reels")).unwrap();
    for (set, path) in text.split_whitespace().filter(|word| word.ends_with(".csv")).enumerate() {
        let strips = fs::read_to_string(models().join(path)).unwrap();
        let mut rows: Vec<Vec<&str>> = strips.lines().map(|row| row.split(',').collect()).collect();
        if let Some(symbol) = stop.filter(|_| set == 0) {
            let second = rows[0].len() - 4;
            assert_ne!(std::mem::replace(&mut rows[1][second], symbol), symbol);
        }
        fs::write(folder.join(path), rows.iter().map(|row| row.join(",") + "\n").collect::<String>()).unwrap();
    }
    Game::load(folder.join("model.yaml")).unwrap()
}

struct Change<'a> {
    model: &'a str,
    in_model: (&'a str, &'a str),
    /// The way to its row of the inputs, and the numbers in it.
    in_inputs: (&'a [&'a str], f64, &'a str),
    stop: Option<&'a str>,
    mode: &'a str,
}

#[track_caller]
fn follows(Change { model, in_model, in_inputs: (starts, old, new), stop, mode }: Change) {
    let folder = report(&models().join(format!("{model}.yaml")));
    let before = Workbook::open(folder.path().join("par.xlsx"));
    let row = before.row("Inputs", starts);
    let column = before.sheet("Inputs").rows().nth(row).unwrap().iter().rposition(|cell| *cell == old).unwrap();
    before.set("Inputs", (row, column), new);
    stop.into_iter().for_each(|symbol| before.set("Strips", (3, 2), symbol));
    let after = before.recalculated();
    let errors =
        after.sheets.iter().flat_map(|sheet| sheet.1.used_cells()).filter(|cell| matches!(cell.2, Data::Error(_)));
    assert_eq!(errors.count(), 0);

    let game = changed(folder.path(), model, in_model, stop);
    let analysis = game.analyze(&Options::new().mode(mode).exact_only(true)).unwrap();
    let rtp = analysis.figure(&["modes", mode, "rtp_uncapped"]).unwrap().value;
    let is_capped = before.sheet("Returns").rows().any(|row| row[0] == "RTP before the cap");
    let place = [&*format!("Mode {mode}"), if is_capped { "RTP before the cap" } else { "RTP" }];
    assert!((after.number("Returns", &place) - rtp).abs() < 1e-10, "{} for {rtp}", after.number("Returns", &place));
    assert!((before.number("Returns", &place) - rtp).abs() > 1e-5, "the change should show");
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_slots_formulas_follow_a_pay_and_a_stop() {
    for (model, in_model, in_inputs, stop) in [
        ("hold-and-win", ("5: 400}", "5: 20}"), (&["CROWN"][..], 400.0, "20"), Some("C")),
        // Three wilds now pay more than five of most symbols, so the best win of many lines changes.
        ("lines-free-spins", ("{3: 90,", "{3: 200,"), (&["W"], 90.0, "200"), Some("S")),
        ("ways", ("4: 125,", "4: 300,"), (&["FOX"], 125.0, "300"), Some("OWL")),
        ("classic-stepper", ("pays: 1000", "pays: 3"), (&["W W W"], 1000.0, "3"), None),
    ] {
        follows(Change { model, in_model, in_inputs, stop, mode: "base" });
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn an_instant_games_formulas_follow_its_inputs() {
    for (model, in_model, in_inputs, mode) in [
        ("plinko", ("0.36, 0.5", "0.25, 0.5"), (&["Pay for bucket 4"][..], 0.36, "0.25"), "base"),
        ("hilo", ("return: 99%", "return: 95%"), (&["Return"], 0.99, "0.95"), "likelier"),
        ("crash", ("return: 97%", "return: 94%"), (&["Returns", "0"], 0.97, "0.94"), "five"),
        ("keno", ("0.9, 3.5, 10]", "0.9, 3.1, 10]"), (&["Pay for 2 hits"], 3.5, "3.1"), "low_picks_3"),
        ("mines", ("return: 98%", "return: 93%"), (&["Return"], 0.98, "0.93"), "mines_3_cash_out_after_5"),
    ] {
        follows(Change { model, in_model, in_inputs, stop: None, mode });
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn every_formula_gives_its_stored_result_and_every_yellow_cell_moves_one() {
    for (model, inputs) in [("../crates/parsheet-report/src/audit/every-construct.yaml", 90), ("crash.yaml", 4)] {
        let folder = report(&models().join(model));
        let stored = Workbook::open(folder.path().join("par.xlsx"));
        for ((name, before), (_, after)) in stored.sheets.iter().zip(&stored.recalculated().sheets) {
            for (row, column, cell) in before.used_cells() {
                let (Data::Float(stored), now) = (cell, &after[(row, column)]) else { continue };
                let is_same = matches!(now, Data::Float(now) if (now - stored).abs() <= 1e-9 * stored.abs() + 1e-13);
                assert!(is_same, "{model}, {name}, row {}, column {}: {now} for {stored}", row + 1, column + 1);
            }
        }
        let changes = stored.with_each_input_changed();
        assert!(changes.lines().count() >= inputs && !changes.contains("idle"), "{changes}");
    }
}
