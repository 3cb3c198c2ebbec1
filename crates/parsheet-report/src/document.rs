//! The content of a report, independent of the format that it is shown in.

use crate::number::{Style, method_name, show};
use parsheet_stats::{Figure, Method};

/// A result as sections of text, tables and charts. Its `Display` gives the text for a terminal.
#[derive(Default)]
pub struct Document {
    /// The sort of document, such as "PAR sheet", which an HTML page shows in its head.
    pub(crate) kind: &'static str,
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) sections: Vec<Section>,
    /// The audit sheets, which only the workbook shows.
    pub(crate) formulas: Vec<crate::audit::Sheet>,
}

/// A titled run of blocks. It becomes one sheet of a workbook.
#[derive(Clone, Default)]
pub(crate) struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

/// One piece of a section's content.
#[derive(Clone)]
pub(crate) enum Block {
    Heading(String),
    Text(String),
    Notice(Tone, String),
    Code(String),
    /// A title, and sentences that each come with their depth of indentation.
    List(String, Vec<(u8, String)>),
    /// A few named figures, which the HTML page shows in large type.
    Cards(Vec<(String, Cell)>),
    Table(Table),
    Chart(Chart),
    /// The height of each reel, and for each payline its row on each reel.
    Paylines(Vec<u8>, Vec<Vec<u8>>),
}

/// Whether a notice is good news, a warning or a failure.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tone {
    Good,
    Warning,
    Bad,
}

/// One cell of a table.
#[derive(Clone)]
pub(crate) enum Cell {
    Empty,
    Text(String),
    /// An input or a count, which has no method.
    Number(f64, Style),
    Figure(Figure, Style),
}

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub title: String,
    pub note: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Whether the table is long, so that the HTML page shows it closed and the terminal leaves it out.
    pub folded: bool,
    /// Whether a page gives the table its whole width, however few columns it has.
    pub wide: bool,
    /// Whether a page shades each number by its rank in the table. The terminal leaves such a table out.
    pub is_heat_map: bool,
}

#[derive(Clone)]
pub(crate) struct Chart {
    pub title: String,
    pub x: Scale,
    pub y: Scale,
    pub marks: Marks,
    pub series: Vec<Series>,
}

#[derive(Clone)]
pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// How a chart draws its series.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Marks {
    Bars,
    Lines,
    /// Lines on a vertical axis that needn't start at 0.
    Trend,
    /// Five series in rising order. The outer and inner pairs are filled as bands, and the middle one is a line.
    Fan,
    /// Four series. The first two bound a band, the third is drawn as dots, and the fourth as a line.
    Funnel,
}

/// The scale of a chart's axis. Each variant holds the axis's title.
#[derive(Clone)]
pub(crate) enum Scale {
    Linear(&'static str),
    Percent(&'static str),
    Log(&'static str),
    /// A log axis of chances, which are labelled as "1 in N".
    Odds(&'static str),
    /// An axis of names. A point's coordinate is the index of its name.
    Names(&'static str, Vec<String>),
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Document").field("title", &self.title).finish_non_exhaustive()
    }
}

impl Document {
    /// Returns a document that shows this text as it is.
    pub fn of_text(text: &str) -> Document {
        Document {
            sections: vec![Section { title: String::new(), blocks: vec![Block::Code(text.into())] }],
            ..Document::default()
        }
    }

    /// Adds a section. Empty tables, charts and texts are left out, and so is a section that has nothing else.
    pub(crate) fn add(&mut self, title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) {
        let blocks: Vec<Block> = blocks.into_iter().filter(Block::has_content).collect();
        if !blocks.is_empty() {
            self.sections.push(Section { title: title.into(), blocks });
        }
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }
}

impl Block {
    pub fn has_content(&self) -> bool {
        match self {
            Block::Table(table) => !table.rows.is_empty(),
            Block::Chart(chart) => chart.series.iter().any(|series| series.points.len() > 1),
            Block::Text(text) => !text.is_empty(),
            _ => true,
        }
    }

    /// Returns just the tables among these blocks, closed, and with the name of what they are about in their titles.
    pub fn folded(blocks: impl IntoIterator<Item = Block>, subject: &str) -> Vec<Block> {
        let tables =
            blocks.into_iter().filter_map(|block| if let Block::Table(table) = block { Some(table) } else { None });
        tables.map(|table| Table { title: format!("{subject}: {}", table.title), ..table }.folded().block()).collect()
    }
}

impl Scale {
    pub fn title(&self) -> &'static str {
        let (Scale::Linear(title)
        | Scale::Percent(title)
        | Scale::Log(title)
        | Scale::Odds(title)
        | Scale::Names(title, _)) = self;
        title
    }
}

impl Cell {
    /// Returns the cell of a figure, or an empty cell if the figure is missing.
    pub fn of<'a>(figure: impl Into<Option<&'a Figure>>, style: Style) -> Cell {
        figure.into().map_or(Cell::Empty, |figure| Cell::Figure(figure.clone(), style))
    }

    pub fn count(count: impl TryInto<u64>) -> Cell {
        count.try_into().map_or(Cell::Empty, |count| Cell::Number(count as f64, Style::Plain))
    }

    pub fn method(&self) -> Option<Method> {
        if let Cell::Figure(figure, _) = self { Some(figure.method) } else { None }
    }

    /// Returns the text of the cell's value, and that of its error if it has one.
    pub fn parts(&self) -> (String, Option<String>) {
        match self {
            Cell::Empty => (String::new(), None),
            Cell::Text(text) => (printable(text), None),
            Cell::Number(value, style) => show(&Figure::exact(*value), *style),
            Cell::Figure(figure, style) => show(figure, *style),
        }
    }

    pub fn text(&self) -> String {
        let (value, error) = self.parts();
        error.map_or(value.clone(), |error| format!("{value} {error}"))
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell::Text(text.as_ref().into())
    }
}

impl Table {
    /// Makes a table, leaving out each column in which every cell is empty.
    pub fn new(
        title: impl Into<String>,
        columns: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Table {
        let rows: Vec<Vec<Cell>> = rows.into_iter().collect();
        let is_used = |column: &usize| rows.iter().any(|row| !matches!(row.get(*column), None | Some(Cell::Empty)));
        let used: Vec<usize> = (0..columns.len()).filter(is_used).collect();
        let cells =
            |row: &Vec<Cell>| used.iter().map(|&column| row.get(column).cloned().unwrap_or(Cell::Empty)).collect();
        let columns = used.iter().map(|&column| columns[column].as_ref().into()).collect();
        Table { title: title.into(), columns, rows: rows.iter().map(cells).collect(), ..Table::default() }
    }

    /// Makes a table with a row for each cell that isn't empty: its name, its value and its method.
    pub fn of_figures(title: impl Into<String>, rows: impl IntoIterator<Item = (impl Into<String>, Cell)>) -> Table {
        let present = rows.into_iter().filter(|(_, cell)| !matches!(cell, Cell::Empty));
        let row = |(name, cell): (_, Cell)| {
            let method = cell.method().map_or(Cell::Empty, |method| method_name(method).into());
            vec![Cell::Text(Into::into(name)), cell, method]
        };
        Table::new(title, &["Figure", "Value", "Method"], present.map(row))
    }

    /// Does what [`Table::of_figures`] does, without the column of methods. An error shows a figure's method too.
    pub fn of_values(title: impl Into<String>, rows: impl IntoIterator<Item = (String, Cell)>) -> Table {
        let present = rows.into_iter().filter(|(_, cell)| !matches!(cell, Cell::Empty));
        Table::new(title, &["Figure", "Value"], present.map(|(name, cell)| vec![name.into(), cell]))
    }

    pub fn note(self, note: impl Into<String>) -> Table {
        Table { note: note.into(), ..self }
    }

    pub fn folded(self) -> Table {
        Table { folded: true, ..self }
    }

    pub fn block(self) -> Block {
        Block::Table(self)
    }

    /// Returns the distinct methods of the table's figures, in order.
    pub fn methods(&self) -> Vec<Method> {
        let mut methods: Vec<Method> = self.rows.iter().flatten().filter_map(Cell::method).collect();
        methods.sort();
        methods.dedup();
        methods
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Cell::Number(..) | Cell::Figure(..)))
    }
}

impl Chart {
    pub fn block(
        title: impl Into<String>,
        marks: Marks,
        x: Scale,
        y: Scale,
        series: impl IntoIterator<Item = Series>,
    ) -> Block {
        Block::Chart(Chart { title: title.into(), x, y, marks, series: series.into_iter().collect() })
    }
}

impl Series {
    /// Makes a series, leaving out the points that aren't finite.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series {
            name: name.into(),
            points: points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect(),
        }
    }

    /// Makes a series for an axis of names, with one value for each name.
    pub fn of_values(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Series {
        Series::new(name, (0..).map(f64::from).zip(values))
    }
}

/// Replaces the characters of a user's text that would control a terminal or break XML.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe = |letter: char| letter.is_control() && letter != '\n' || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.chars().map(|letter| if is_unsafe(letter) { '\u{fffd}' } else { letter }).collect()
}

/// Makes a row, or a list of titles, from its first item and the rest.
pub(crate) fn led_by<T>(first: impl Into<T>, rest: impl IntoIterator<Item = T>) -> Vec<T> {
    [first.into()].into_iter().chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_shows_its_method_and_only_the_digits_it_has_earned() {
        for (figure, style, text) in [
            (Figure::exact(0.971875), Style::Percent(4), "97.1875%"),
            (Figure::simulated(0.960_234_56, 0.003_1), Style::Percent(4), "96.02% ± 0.31"),
            (Figure::within(0.960_234_56, 2e-9), Style::Percent(4), "96.0235% [± 2e-7]"),
            (Figure::exact(2.1e-9), Style::Percent(4), "2.10e-7%"),
            (Figure::exact(1.0 / 1_234_567.0), Style::OneIn, "1 in 1,234,567"),
            (Figure::simulated(1.0 / 1_234_567.0, 0.01 / 1_234_567.0), Style::OneIn, "1 in 1,235,000 ± 12,000"),
            (Figure::exact(0.0), Style::OneIn, "never"),
            (Figure::sample_share(1, 1000), Style::OneIn, "1 in 1,000 seldom seen"),
            (Figure::between(0.0, 1.4e-13), Style::Percent(4), "under 2e-11% [bound]"),
            (Figure::sample_share(0, 100), Style::OneIn, "none seen"),
            (Figure::simulated(1200.5, 0.0), Style::Plain, "1,200.5 seen"),
            (Figure::exact(f64::INFINITY), Style::Plain, "unbounded"),
            (Figure::exact(0.0).cut_off_at(1000.0), Style::Fixed(0), "over 1,000"),
            (Figure::exact(-0.0123), Style::Points, "−1.23 pt"),
        ] {
            assert_eq!(Cell::Figure(figure, style).text(), text);
        }
    }
}
