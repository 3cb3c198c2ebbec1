use crate::browser::chromium;
use crate::{models, report};
use serde_json::Value;
use std::fs;

#[test]
#[ignore = "needs Chromium"]
fn the_page_fits_a_phone_and_clips_no_chart() {
    for name in ["hold-and-win", "cascade", "classic-stepper", "meter", "plinko", "hilo", "crash", "keno"] {
        let folder = report(&models().join(format!("{name}.yaml")));
        let harness = folder.path().join("inspect.html");
        fs::write(&harness, include_str!("inspect.html")).unwrap();
        let dom = chromium(&["--allow-file-access-from-files", "--dump-dom", harness.to_str().unwrap()]);
        let found = dom.split_once(r#"<pre id="found">"#).unwrap().1.split_once("</pre>").unwrap().0;
        for layout in serde_json::from_str::<[Value; 2]>(found).unwrap() {
            assert_eq!(layout["faults"], Value::Array(Vec::new()), "{name}");
            assert!(layout["charts"].as_u64() >= Some(3) && layout["sections"].as_u64() >= Some(4), "{name}: {layout}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_prints_on_a4() {
    let folder = report(&models().join("hold-and-win.yaml"));
    let (page, pdf) = (folder.path().join("par.html"), folder.path().join("par.pdf"));
    chromium(&[&format!("--print-to-pdf={}", pdf.display()), page.to_str().unwrap()]);
    let pdf = String::from_utf8_lossy(&fs::read(pdf).unwrap()).into_owned();
    let sizes = pdf.split("/MediaBox [0 0 ").skip(1).map(|rest| rest.split_once(']').unwrap().0);
    let sizes: Vec<Vec<f64>> = sizes.map(|size| size.split(' ').map(|side| side.parse().unwrap()).collect()).collect();
    assert!((5..40).contains(&sizes.len()), "{} pages", sizes.len());
    assert!(sizes.iter().all(|size| (size[0] - 595.3).abs() < 2.0 && (size[1] - 841.9).abs() < 2.0), "{sizes:?}");
}
