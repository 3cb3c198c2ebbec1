//! Strips as CSV.

/// Returns the strips as CSV, with a column for each reel. A name that a spreadsheet would take for a formula gets a
/// leading space, which is dropped when the file is read.
pub fn strips_as_csv(strips: &[Vec<String>]) -> String {
    let cell = |name: &String| if name.starts_with(['=', '+', '-', '@']) { format!(" {name}") } else { name.clone() };
    let header: Vec<String> = (1..=strips.len()).map(|reel| format!("Reel {reel}")).collect();
    let stops = (0..strips.iter().map(Vec::len).max().unwrap_or(0))
        .map(|stop| strips.iter().map(|strip| strip.get(stop).map(cell).unwrap_or_default()).collect());
    let mut writer = csv::Writer::from_writer(Vec::new());
    [header].into_iter().chain(stops).for_each(|row| writer.write_record(row).expect("the rows are of one length"));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
