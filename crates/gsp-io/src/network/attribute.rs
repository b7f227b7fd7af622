//! A column of the nodes that may hold numbers or classes, which only its last row settles.

use crate::Error;
use crate::error::{Origin, quoted};
use crate::text::Table;
use foldhash::HashSet;
use gsp_core::Attribute;

/// The cells so far, read both ways.
pub(super) struct Cells {
    pub column: usize,
    numbers: Vec<Option<f64>>,
    labels: Vec<Option<String>>,
    /// The line of the first cell that is no number, and what is wrong with it.
    first_text: Option<(usize, String)>,
}

impl Cells {
    pub fn new(column: usize) -> Self {
        Self { column, numbers: Vec::new(), labels: Vec::new(), first_text: None }
    }

    /// Whether the row says the same of a node as its first did.
    pub fn agrees(&self, node: usize, table: &mut Table) -> bool {
        match table.parse(self.column) {
            Ok(number) => self.numbers[node] == number,
            Err(_) => self.labels[node].as_deref() == Some(table.row.get(self.column)),
        }
    }

    pub fn push(&mut self, table: &mut Table) {
        let parsed = table.parse(self.column);
        let cell = table.row.get(self.column);
        // Among numbers "none" is a gap, but among classes it is one of them.
        let is_none = cell.eq_ignore_ascii_case("none") && !table.is_declared(self.column);
        let is_gap = parsed == Ok(None) && !is_none;
        self.labels.push((!is_gap).then(|| cell.into()));
        self.numbers.push(parsed.unwrap_or_else(|problem| {
            self.first_text.get_or_insert((table.line, problem));
            None
        }));
    }

    /// Numbers if there is no text. Classes if text prevails; otherwise the text is a mistake.
    pub fn settle(self, origin: &Origin, name: &str) -> Result<Attribute, Error> {
        let Some((line, problem)) = &self.first_text else {
            return Ok(Attribute::Numbers(self.numbers));
        };
        if self.text_prevails() {
            return Ok(Attribute::Classes(self.labels));
        }
        let name = quoted(name);
        let problem = format!(
            "{problem}, though the column {name} holds numbers; correct it, declare it with --missing if it marks a gap, or put a letter in every cell if these are classes"
        );
        Err(origin.error(Some(*line), problem))
    }

    /// By cells and by distinct cells too, since one word for a gap may fill most of a column.
    fn text_prevails(&self) -> bool {
        let mut texts = Vec::new();
        let mut numerals = Vec::new();
        for (label, number) in self.labels.iter().zip(&self.numbers) {
            let kind = if number.is_some() { &mut numerals } else { &mut texts };
            kind.extend(label.as_deref());
        }
        let distinct = |cells: &[&str]| cells.iter().collect::<HashSet<_>>().len();
        texts.len() > numerals.len() && distinct(&texts) > distinct(&numerals)
    }
}
