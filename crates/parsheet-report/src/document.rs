//! What is shown, apart from how.

use crate::number::Style;
use parsheet_stats::{Figure, Method};

#[derive(Default)]
pub struct Document {
    /// What sort of document it is, for a page's head.
    pub(crate) kind: &'static str,
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) sections: Vec<Section>,
    /// For the workbook alone.
    pub(crate) formulas: Vec<crate::audit::Sheet>,
}

#[derive(Clone, Default)]
pub(crate) struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone)]
pub(crate) enum Block {
    Heading(String),
    Text(String),
    Notice(Tone, String),
    Code(String),
    /// A title, and sentences, each with its depth.
    List(String, Vec<(u8, String)>),
    /// A few figures, large.
    Cards(Vec<(String, Cell)>),
    Table(Table),
    Chart(Chart),
    /// The height of each reel, and each line's row on it.
    Paylines(Vec<u8>, Vec<Vec<u8>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tone {
    Good,
    Warning,
    Bad,
}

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
    /// Long, and so closed until it is asked for.
    pub folded: bool,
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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Marks {
    Bars,
    Lines,
    /// Lines, on an axis that needn't start at 0.
    Trend,
    /// Five series, rising: the outer pairs are filled, and the middle one is a line.
    Fan,
    /// Four series: a band between the first two, then points, then a line.
    Funnel,
}

/// Each with the axis's title.
#[derive(Clone)]
pub(crate) enum Scale {
    Linear(&'static str),
    Percent(&'static str),
    Log(&'static str),
    /// Chances on a log axis, as "1 in N".
    Odds(&'static str),
    /// Points have the index of their name.
    Names(&'static str, Vec<String>),
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Document").field("title", &self.title).finish_non_exhaustive()
    }
}

impl Document {
    pub fn of_text(text: &str) -> Document {
        Document {
            sections: vec![Section { title: String::new(), blocks: vec![Block::Code(text.into())] }],
            ..Document::default()
        }
    }

    pub(crate) fn add(&mut self, title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) {
        let has_content = |block: &Block| match block {
            Block::Table(table) => !table.rows.is_empty(),
            Block::Chart(chart) => chart.series.iter().any(|series| series.points.len() > 1),
            Block::Text(text) => !text.is_empty(),
            _ => true,
        };
        let blocks: Vec<Block> = blocks.into_iter().filter(has_content).collect();
        if !blocks.is_empty() {
            self.sections.push(Section { title: title.into(), blocks });
        }
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }
}

impl Cell {
    pub fn of<'a>(figure: impl Into<Option<&'a Figure>>, style: Style) -> Cell {
        figure.into().map_or(Cell::Empty, |figure| Cell::Figure(figure.clone(), style))
    }

    pub fn count(count: impl TryInto<u64>) -> Cell {
        count.try_into().map_or(Cell::Empty, |count| Cell::Number(count as f64, Style::Plain))
    }

    pub fn method(&self) -> Option<Method> {
        if let Cell::Figure(figure, _) = self { Some(figure.method) } else { None }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell::Text(text.as_ref().into())
    }
}

pub(crate) fn method_name(method: Method) -> &'static str {
    match method {
        Method::Exact => "exact",
        Method::Bounded => "bounded",
        _ => "simulated",
    }
}

impl Table {
    /// A column in which every cell is empty is left out.
    pub fn new(
        title: impl Into<String>,
        columns: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Table {
        let rows: Vec<Vec<Cell>> = rows.into_iter().collect();
        let is_used = |column: &usize| rows.iter().any(|row| !matches!(row.get(*column), None | Some(Cell::Empty)));
        let used: Vec<usize> = (0..columns.len()).filter(is_used).collect();
        Table {
            title: title.into(),
            columns: used.iter().map(|&column| columns[column].as_ref().into()).collect(),
            rows: rows
                .iter()
                .map(|row| used.iter().map(|&column| row.get(column).cloned().unwrap_or(Cell::Empty)).collect())
                .collect(),
            ..Table::default()
        }
    }

    /// A row for each figure that is there, with its method in words.
    pub fn of_figures(title: impl Into<String>, rows: impl IntoIterator<Item = (impl Into<String>, Cell)>) -> Table {
        let present = rows.into_iter().filter(|(_, cell)| !matches!(cell, Cell::Empty));
        let row = |(name, cell): (_, Cell)| {
            let method = cell.method().map_or(Cell::Empty, |method| method_name(method).into());
            vec![Cell::Text(Into::into(name)), cell, method]
        };
        Table::new(title, &["Figure", "Value", "Method"], present.map(row))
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

    /// Those of its figures, each once.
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
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series {
            name: name.into(),
            points: points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect(),
        }
    }

    /// For an axis of names.
    pub fn of_values(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Series {
        Series::new(name, (0..).map(f64::from).zip(values))
    }
}

/// Users' text without the characters that would steer a terminal or break XML.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe = |letter: char| letter.is_control() && letter != '\n' || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.chars().map(|letter| if is_unsafe(letter) { '\u{fffd}' } else { letter }).collect()
}
