//! The files of the page, which are built into the program.

use serde_json::Value;

macro_rules! modules {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

/// The modules that play a game, each with its name.
pub const PLAYER: [(&str, &str); 8] =
    modules!["dom.js", "symbols.js", "frames.js", "board.js", "instant.js", "balance.js", "player.js", "shared.js"];
/// The further modules of the workbench.
#[cfg(feature = "page-server")]
pub const WORKBENCH: [(&str, &str); 9] = modules![
    "api.js",
    "workbench.js",
    "headlines.js",
    "sheet.js",
    "history.js",
    "spreadsheet.js",
    "tables.js",
    "tuning.js",
    "live.js",
];

/// Returns JSON that can stand inside a `script` element, whatever text it holds.
pub fn inside_script(json: &Value) -> String {
    json.to_string().replace('<', "\\u003c")
}

/// Returns a page that has nothing but its style and these elements. Its scripts build the rest.
pub fn html(style: &str, scripts: &str) -> String {
    const HEAD: &str = r#"<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,"><title>parsheet</title>"#;
    let player = include_str!("../../page/player.css");
    format!(
        "{HEAD}<style>{player}{style}</style><body><noscript>This page needs JavaScript.</noscript>{scripts}</body></html>"
    )
}
