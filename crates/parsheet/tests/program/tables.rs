//! Strips, pays, lines and weights as spreadsheets keep them.

use parsheet::{Game, Options};
use serde_json::Value;
use std::fs;

const MODEL: &str = "format: 1
name: t
bet: 1
grid: {reels: 3, rows: 2, stop_row: 1}
symbols: [A, K, 7, 10, Étoile, BAR BAR]
tables:
  t: TABLE
reels:
  base: STRIPS
wins:
  line:
    type: lines
    lines: LINES
    pays: PAYS
stages: {base: {reels: base, vars: {x: 0}, each_spin: [{draw: {x: t}, pay: x}]}}
";
const WRITTEN: [(&str, &str); 4] = [
    ("STRIPS", "[[A, 7, Étoile, K, A], [K, A, 10, 7], [7, BAR BAR, A, A, Étoile]]"),
    ("PAYS", "{A: {2: 2.5, 3: 1200}, 7: {3: 77}}"),
    ("LINES", "[[1, 1, 1], [2, 1, 2], [1, 2, 2], [2, 2, 1]]"),
    ("TABLE", "{0: 1500, 0.5: 20, 4: 1}"),
];
const STRIPS: &str = "A,K,7\n7,A,BAR BAR\nÉtoile,10,A\nK,7,A\nA,,Étoile\n";

fn figures(key: &str, source: &str, file: &str, bytes: &[u8]) -> Result<Value, String> {
    let folder = tempfile::tempdir().unwrap();
    let model = WRITTEN.iter().fold(MODEL.replace(key, source), |model, (key, written)| model.replace(key, written));
    fs::write(folder.path().join("game.yaml"), model).unwrap();
    fs::write(folder.path().join(file), bytes).unwrap();
    let game = Game::load(folder.path().join("game.yaml")).map_err(|error| error.to_string())?;
    let answer = game.analyze(&Options::new().exact_only(true).threads(1)).unwrap();
    Ok(serde_json::from_str::<Value>(&answer.to_json()).unwrap()["modes"].take())
}

fn csv(key: &str, keys: &str, text: impl AsRef<[u8]>) -> Result<Value, String> {
    figures(key, &format!("{{file: f.csv, {keys}}}"), "f.csv", text.as_ref())
}

fn inline(key: &str, written: &str) -> Result<Value, String> {
    figures(key, written, "unused", b"")
}

fn clean() -> Result<Value, String> {
    Ok(inline("STRIPS", WRITTEN[0].1).unwrap())
}

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    STRIPS.lines().enumerate().map(|(row, line)| change(row, line) + "\n").collect()
}

#[test]
fn every_ordinary_form_of_strips_is_the_same_game() {
    let beside = ["A,2", "K,1", "7,1", "10,0", "Étoile,1"];
    let texts = [
        STRIPS.into(),
        format!("Base game, version 3\n\n\nReel 1,Reel 2,Reel 3\n{STRIPS}\nchecked by the lab\n"),
        format!("Stop,R1,R2,R3\n{}", each_line(|row, line| format!("{row},{line}"))),
        each_line(|row, line| format!("{},{line}", row + 1)),
        format!("R1,R2,R3,,Symbol,Count\n{}", each_line(|row, line| format!("{line},,{}", beside[row]))),
        each_line(|row, line| format!("{line},{}", if row == 1 { "moved in v2" } else { "" })),
        "Reel 1,A,7,Étoile,K,A\nReel 2,K,A,10,7\nReel 3,7,BAR BAR,A,A,Étoile\n".into(),
        STRIPS.replace(',', ";").replace('\n', "\r\n"),
        STRIPS.replace(',', "\t").replace('\n', "\r"),
        format!("\u{feff}sep=;\n{}", STRIPS.replace(',', ";")),
        STRIPS.replace(',', " ,\u{a0}").replace("BAR BAR", "BAR\u{a0}BAR"),
        STRIPS.replace('\n', "\r\r\n"),
        STRIPS.replace(",,", ",-,"),
        format!("{}Total,5,4,5\n", each_line(|row, line| format!("{row},{line}"))),
        STRIPS.to_lowercase().replace('é', "e\u{301}"),
        STRIPS.replace('7', "7.0").replace("10", "\"10.0\""),
    ];
    for text in texts {
        assert_eq!(csv("STRIPS", "", &text), clean(), "{text}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{STRIPS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(csv("STRIPS", "", utf16), clean());
    assert_eq!(csv("STRIPS", "", STRIPS.chars().map(|letter| letter as u8).collect::<Vec<_>>()), clean());
    assert_eq!(
        inline("STRIPS", &format!("|\n{}", each_line(|_, line| format!("    {}", line.replace(',', "\t"))))),
        clean()
    );
    assert_ne!(csv("STRIPS", "", STRIPS.replace("K,7,A\nA,,", "A,7,A\nK,,")), clean());
}

#[test]
fn weights_may_have_columns_of_their_own() {
    let written =
        "[{strip: A K 7, weights: [1, 2000, 3]}, {strip: K A, weights: [4, 5]}, {strip: 7 A K, weights: [6, 8, 9]}]";
    let text = "R1;Weight;R2;Weight;R3;Weight\nA;1;K;4;7;6\nK;2 000;A;5;A;8\n7;3;;;K;9\n";
    let apart = "R1,R2,R3,,Weight 1,Weight 2,Weight 3\nA,K,7,,1,4,6\nK,A,A,,2000,5,8\n7,,K,,3,,9\n,,,,2004,9,23\n";
    for text in [text, apart, &text.replace("R1;", "Symbol;").replace("R2;", "Symbol;").replace("R3;", "Symbol;")] {
        assert_eq!(csv("STRIPS", "", text), Ok(inline("STRIPS", written).unwrap()));
    }
    for (text, cause) in [
        (text.replace("Weight", "Code"), "`weights: true`"),
        (text.replace("Weight", "Cumulative weight"), "doesn't hold weights"),
        (apart.replace("Weight ", "X"), "`weights: true`"),
    ] {
        assert!(csv("STRIPS", "", &text).expect_err(&text).contains(cause), "{text}");
    }
}

#[test]
fn every_ordinary_form_of_pays_lines_and_weights_is_the_same_game() {
    for (key, keys, text) in [
        ("PAYS", "", "Symbol,x1,x2,x3\nA,0,2.5,\"1,200\"\n7,-,,77\n"),
        ("PAYS", "", "Paytable\n\n;3 of a kind;2 of a kind\na;1.200x;2,5x\n7,0;77x;\n"),
        ("PAYS", "", "A,2,2.5\nA,3,1200\n7,3,77\n"),
        ("PAYS", "", "Symbol\tPay\tCount\nA\t1200\t3\n7\t77\t3\nA\t250 %\t2\n"),
        ("PAYS", "counts: [2, 3]", "A,2.5,1200\n7,,77\n"),
        ("PAYS", "only: [A, 7]", "Symbol,2,3\nA,2.5,1200\nK,1,5\n7,,77\n"),
        ("PAYS", "", "Symbol,2,3,RTP\nA,2.5,1200,0.4\n7,,77,0.1\n"),
        ("PAYS", "", "Count,Symbol,Hits,Pay\n2,A,900,2.5\n3,,30,1200\n3,7,8,77\n"),
        ("LINES", "", "Line,R1,R2,R3\n1,1,1,1\n2,2,1,2\n3,1,2,2\n4,2,2,1\n"),
        ("LINES", "rows_from: 0", "0;0;0\n1;0;1\n0;1;1\n1;1;0\n"),
        ("LINES", "lines_in: columns", "1 2 1 2\n1 1 2 2\n1 2 2 1\n"),
        ("TABLE", "", "Value;Weight\n0;1.500\n0,5;20\n4;1\n"),
        ("TABLE", "", "Weight,Value\n1500,0x\n20,0.5x\n1,4x\n"),
        ("TABLE", "", "Freq,Credits\n1500,0\n20,0.5\n1,4\n"),
        ("TABLE", "", "#,Value,Weight,Probability\n1,0,1500,0.98\n2,0.5,20,0.01\n3,4,1,0\nTotal,,1521,1\n"),
        ("TABLE", "", "Label,Value,Weight\n,0,1500\n,0.5,20\n,4,1\nAverage,0.009,1521\n"),
        ("TABLE", "weights_in: first", "Paino,Arvo\n1500,0\n20,0.5\n1,4\n"),
        ("TABLE", "", "Value,Weight,Note\n0,1500,\n0.5,20,checked\n4,1,checked\n"),
    ] {
        assert_eq!(csv(key, keys, text), clean(), "{text}");
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_cause() {
    for (key, text, cause) in [
        ("STRIPS", STRIPS.replace("7,A,BAR", "7,,BAR"), "reel 2 has a blank inside it"),
        ("STRIPS", STRIPS.replace("\nK,7", "\n\nK,7"), "has a blank inside it"),
        ("STRIPS", STRIPS.replace("K,7,A", "K,7,AA"), "f.csv:4:5"),
        ("STRIPS", format!("R2,R1,R3\n{STRIPS}"), "out of order"),
        ("STRIPS", each_line(|_, line| format!("{line},,{line}")), "`range`"),
        ("STRIPS", each_line(|row, line| format!("{line},{}", 50 - row)), "`weights: true`"),
        ("STRIPS", String::new(), "is empty"),
        ("PAYS", "Symbol;2;3\nA;2;1.200\n7;;77\n".into(), "`decimal: point` or `decimal: comma`"),
        ("PAYS", "A,2.5,1200\n7,,77\n".into(), "`counts: [3, 4, 5]`"),
        ("PAYS", "Symbol,1,2,3\nA,1,,1200\n".into(), "a pay is missing"),
        ("PAYS", "Symbol,2,3\nA,#REF!,1200\n".into(), "`#REF!` is not a number"),
        ("PAYS", "x2,Symbol,x3\n2.5,A,1200\n,7,77\n".into(), "left of the symbols"),
        ("STRIPS", "R1: A,7,K\nR2: K,A,10\nR3: 7,A,A\n".replace('\n', ",A,K\n"), "title and its first stop"),
        ("STRIPS", format!("R1,R2,R3\nAce,King,Seven\n{STRIPS}"), "none of the model's symbols"),
        ("STRIPS", format!("{STRIPS}\nKK\n"), "reel 1 has a blank inside it"),
        ("PAYS", "Symbol,2,3,v1\nA,2.5,1200,1\n".into(), "isn't like those of the other counts"),
        ("PAYS", "Symbol,Count,Hits\nA,2,900\nA,3,30\n".into(), "doesn't hold pays"),
        ("PAYS", "Symbol,1,2,3\nA,1,2,3\nA,4,5,6\n".into(), "has a row already"),
        ("TABLE", "Paino,Arvo\n1500,0\n20,0.5\n1,4\n".into(), "`weights_in: first`"),
        ("TABLE", "Value,1 in\n0,1.01\n4,1521\n".into(), "doesn't hold weights"),
        ("TABLE", "0,1500\n0.5,20\n4,1\n4.5,1521\n".into(), "the total of the weights"),
        ("TABLE", "#REF!,#REF!\n0.5,20\n4,1\n".into(), "`#REF!` is not a number"),
        ("LINES", "#N/A,#N/A,#N/A\n1,2,1\n".into(), "`#N/A` is not a number"),
        ("LINES", "0,0,0\n1,0,1\n".into(), "`rows_from: 0`"),
    ] {
        let said = csv(key, "", &text).expect_err(&text);
        assert!(said.contains(cause), "{text}\n{said}");
    }
}

#[test]
fn a_workbook_is_read_by_its_sheet_its_range_and_its_stored_values() {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "nothing here").unwrap();
    let sheet = book.add_worksheet().set_name("Reels").unwrap();
    for (line, row) in STRIPS.lines().zip(2..) {
        for (cell, column) in line.split(',').zip(1..).filter(|(cell, _)| !cell.is_empty()) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                Err(_) => sheet.write(row, column, rust_xlsxwriter::Formula::new("=Notes!Z9").set_result(cell)),
            }
            .and_then(|sheet| sheet.write(row, column + 4, "K"))
            .unwrap();
        }
    }
    let bytes = book.save_to_buffer().unwrap();
    let read = |keys: &str, bytes: &[u8]| figures("STRIPS", &format!("{{file: f.xlsx, {keys}}}"), "f.xlsx", bytes);
    assert_eq!(read("sheet: Reels, range: B3:D7", &bytes), clean());
    for (keys, cause) in [("", "sheet: …"), ("sheet: Reel", "`Reels`"), ("sheet: Reels", "`range`")] {
        let said = read(keys, &bytes).unwrap_err();
        assert!(said.contains(cause), "{said}");
    }
    assert!(read("sheet: Reels", &bytes[..bytes.len() / 2]).unwrap_err().contains("cannot read"));
}

#[test]
fn a_merged_cell_stands_for_all_that_it_covers() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let (sheet, plain) = (book.add_worksheet(), rust_xlsxwriter::Format::new());
    sheet.merge_range(0, 0, 0, 2, "Base game", &plain).unwrap();
    sheet.write_row_matrix(2, 0, [["A", "K", "7"], ["7", "A", "K"]]).unwrap();
    sheet.merge_range(4, 1, 5, 1, "10", &plain).unwrap();
    let read = figures("STRIPS", "f.xlsx", "f.xlsx", &book.save_to_buffer().unwrap());
    assert_eq!(read, Ok(inline("STRIPS", "[A 7, K A 10 10, 7 K]").unwrap()));
}

#[test]
fn a_workbook_that_unpacks_to_too_much_is_refused() {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive
        .start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default().compression_level(Some(1)))
        .unwrap();
    std::io::Write::write_all(&mut archive, &vec![b' '; 65 << 20]).unwrap();
    let bytes = archive.finish().unwrap().into_inner();
    let said = figures("STRIPS", "f.xlsx", "f.xlsx", &bytes).unwrap_err();
    assert!(said.contains("64 MiB"), "{said}");
}

#[test]
fn padding_quotes_brackets_and_offsets_are_read_where_they_have_one_meaning() {
    assert_eq!(csv("STRIPS", "", STRIPS.replace("A,,", "A,-1,")), clean());
    assert_eq!(csv("PAYS", "", "Symbol,x2,x3\n'A',2.5,1200\n'7',,77\n"), clean());
    assert_eq!(csv("LINES", "", format!("{}\n", WRITTEN[2].1.replace("], ", "],\n"))), clean());
    let offsets = "-1,-1,-1\n0,-1,0\n-1,0,0\n0,0,-1\n";
    assert!(csv("LINES", "", offsets).unwrap_err().contains("`rows_from: -1`"));
    assert_eq!(csv("LINES", "rows_from: -1", offsets), clean());
    assert!(csv("STRIPS", "", "A_1.0,K_2,A_1\nK_2.0,A_1,K_3\n").unwrap_err().contains("a column of their own"));

    let weighted = "Reel 1,Weight,Reel 2,Weight,Reel 3,Weight\nA,3,A,2,A,4\n7,4,K,3,7,2\n";
    let with_total = |sum: u32| csv("STRIPS", "", format!("{weighted}Total,{sum},Total,5,Total,6\n"));
    assert_eq!(with_total(7), Ok(csv("STRIPS", "", weighted).unwrap()));
    assert!(with_total(8).unwrap_err().contains("Total"));

    let rounded = csv("TABLE", "", "Value,Weight\n0,0.75\n1,0.249966666666667\n4,0.0000333333333333333\n");
    assert_eq!(rounded, Ok(inline("TABLE", "{0: 3/4, 1: 7499/30000, 4: 1/30000}").unwrap()));
}
