//! Writing a document to a folder, in every format.

use crate::document::{Block, Document};
use crate::render::{chart, png, xlsx};
use parsheet_load::{Draft, unwritable};
use parsheet_model::Fault;
use rayon::prelude::*;
use serde_json::Value;
use std::{fs, io, path::Path};

/// Writes `stem.html`, `stem.xlsx`, `stem.json` and the charts.
///
/// No file is replaced until all are on the disk, so a failure leaves the earlier ones as they were.
pub fn write_sheet(document: &Document, json: &Value, folder: &Path, stem: &str) -> Result<(), Fault> {
    let (earlier, charts) = (earlier_charts(folder, stem), folder.join("charts"));
    let files = files(document, json, stem).map_err(|error| unwritable(folder, error))?;
    fs::create_dir_all(&charts).map_err(|error| unwritable(&charts, error))?;
    Draft::publish_all(
        files.iter().map(|(name, bytes)| Draft::of(&folder.join(name), bytes)).collect::<Result<_, _>>()?,
    )?;
    let stale = earlier.iter().filter(|old| files.iter().all(|(name, _)| name != *old)).map(|old| folder.join(old));
    stale
        .filter(|path| path.exists())
        .try_for_each(|path| fs::remove_file(&path).map_err(|error| unwritable(&path, error)))
}

/// Renders every file in memory, and returns each with its path within the folder.
fn files(document: &Document, json: &Value, stem: &str) -> io::Result<Vec<(String, Vec<u8>)>> {
    let charts = document.blocks().filter_map(|block| if let Block::Chart(chart) = block { Some(chart) } else { None });
    let charts: Vec<_> = charts.collect();
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    for chart in &charts {
        let mut names = (1..).map(|copy| {
            format!(
                "charts/{}{}.svg",
                slug(&format!("{stem} {}", chart.title)),
                if copy > 1 { format!("-{copy}") } else { String::new() }
            )
        });
        let name = names.find(|name| files.iter().all(|(taken, _)| taken != name)).unwrap_or_default();
        files.push((name, chart::svg(chart).map_err(io::Error::other)?.into()));
    }
    let page = document.to_html().map_err(io::Error::other)?;
    let mut json = json.clone();
    json["charts"] = files.iter().map(|(name, _)| name.as_str()).collect();
    let png = |(chart, (name, _)): (&&_, &(String, _))| Ok((name.replace(".svg", ".png"), png::picture(chart)?));
    let bitmaps = || charts.par_iter().zip(&files).map(png).collect::<Result<Vec<_>, String>>();
    let (workbook, bitmaps) = rayon::join(|| xlsx::workbook(document), bitmaps);
    files.extend(bitmaps.map_err(io::Error::other)?);
    files.push((format!("{stem}.html"), page.into()));
    files.push((format!("{stem}.xlsx"), workbook.map_err(io::Error::other)?));
    files.push((format!("{stem}.json"), format!("{json:#}\n").into()));

    Ok(files)
}

/// Returns the chart files that the report being replaced lists in its JSON. No other file is ever removed.
fn earlier_charts(folder: &Path, stem: &str) -> Vec<String> {
    let json = fs::read(folder.join(format!("{stem}.json")))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let is_ours = |name: &&str| {
        name.strip_prefix("charts/").and_then(|name| name.strip_suffix(".svg")).is_some_and(|name| slug(name) == name)
    };
    let charts = json.iter().filter_map(|json| json["charts"].as_array()).flatten().filter_map(Value::as_str);
    charts.filter(is_ours).flat_map(|name| [name.into(), name.replace(".svg", ".png")]).collect()
}

/// Turns a title into a name for a file or a folder, made of lower-case ASCII letters, digits and hyphens.
pub fn slug(title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(100).collect();
    // Windows keeps these names for devices.
    let is_port =
        name.len() == 4 && ["com", "lpt"].contains(&name.trim_end_matches(|last: char| last.is_ascii_digit()));
    if is_port || ["con", "prn", "aux", "nul"].contains(&&*name) { name + "-1" } else { name }
}

#[test]
fn no_name_is_a_device_of_windows() {
    assert_eq!(["CON", "com1", "com", "Aux 2"].map(slug), ["con-1", "com1-1", "com", "aux-2"]);
}
