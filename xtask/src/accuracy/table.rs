//! Averages the cases' figures into a Markdown table.

use gsp_core::numeric::statistics::mean;
use std::fmt;

/// One figure for each column. A share that does not apply is NaN.
pub type Figures = Vec<f64>;

#[derive(Clone, Copy)]
pub enum Column {
    /// An error or a score, or the ratio of two. Its geometric mean does not depend on units.
    Size(&'static str),
    /// A share, which may be zero and so takes the arithmetic mean.
    Share(&'static str),
}

pub struct Table {
    title: &'static str,
    caption: String,
    columns: &'static [Column],
    rows: Vec<(String, Vec<Average>)>,
}

impl Table {
    pub fn new(title: &'static str, caption: String, columns: &'static [Column]) -> Self {
        Self { title, caption, columns, rows: Vec::new() }
    }

    /// Adds a data set's row, unless it has no cases.
    pub fn add(&mut self, name: &str, cases: &[Figures]) {
        if !cases.is_empty() {
            self.rows.push((name.to_owned(), self.averages(cases)));
        }
    }

    fn averages(&self, cases: &[Figures]) -> Vec<Average> {
        let average = |(index, &column): (usize, &Column)| {
            Average::of(column, &cases.iter().map(|case| case[index]).collect::<Vec<_>>())
        };
        self.columns.iter().enumerate().map(average).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "## {}\n", self.title)?;
        if self.rows.is_empty() {
            return writeln!(out, "No data set suits this job.");
        }
        writeln!(out, "{}\n", self.caption)?;
        let titles = self.columns.iter().map(|(Column::Size(title) | Column::Share(title))| title);
        write_row(out, "Data", titles)?;
        write_row(out, "---", self.columns.iter().map(|_| "---:"))?;
        let mut by_set = Vec::new();
        for (name, averages) in &self.rows {
            write_row(out, name, averages)?;
            by_set.push(averages.iter().map(|average| average.value).collect());
        }
        write_row(out, "**Geometric mean** (shares: mean)", self.averages(&by_set))?;
        if self.rows.iter().flat_map(|(_, averages)| averages).any(|average| average.left_out > 0) {
            writeln!(
                out,
                "\nLeft out: figures that are zero or not finite, as when no two readings differ."
            )?;
        }
        Ok(())
    }
}

fn write_row(
    out: &mut fmt::Formatter,
    name: &str,
    cells: impl IntoIterator<Item = impl fmt::Display>,
) -> fmt::Result {
    write!(out, "| {name} |")?;
    for cell in cells {
        write!(out, " {cell} |")?;
    }
    writeln!(out)
}

struct Average {
    /// NaN if there was nothing to average.
    value: f64,
    /// How many sizes have no logarithm. They are counted, so that a failure cannot pass for a gain.
    left_out: usize,
}

impl Average {
    fn of(column: Column, figures: &[f64]) -> Self {
        match column {
            Column::Size(_) => {
                let logarithms = finite(figures.iter().map(|size| size.ln()));
                let left_out = figures.len() - logarithms.len();
                Self { value: mean_or_nan(&logarithms).exp(), left_out }
            }
            Column::Share(_) => {
                Self { value: mean_or_nan(&finite(figures.iter().copied())), left_out: 0 }
            }
        }
    }
}

impl fmt::Display for Average {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.value.is_nan() {
            write!(out, "{:.3}", self.value)?;
        }
        if self.left_out > 0 {
            write!(out, " ({} left out)", self.left_out)?;
        }
        Ok(())
    }
}

fn finite(values: impl Iterator<Item = f64>) -> Vec<f64> {
    values.filter(|value| value.is_finite()).collect()
}

fn mean_or_nan(values: &[f64]) -> f64 {
    if values.is_empty() { f64::NAN } else { mean(values) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_average_geometrically_and_shares_arithmetically() {
        let columns = &[Column::Size("Error"), Column::Share("Coverage")];
        let mut table = Table::new("Job", String::new(), columns);
        table.add("first", &[vec![1.0, 0.0], vec![4.0, 1.0], vec![f64::INFINITY, f64::NAN]]);
        table.add("empty", &[]);
        table.add("second", &[vec![8.0, f64::NAN]]);
        let text = table.to_string();
        assert!(text.contains("| first | 2.000 (1 left out) | 0.500 |\n| second | 8.000 |  |\n"));
        assert!(text.contains("mean) | 4.000 | 0.500 |"));
    }
}
