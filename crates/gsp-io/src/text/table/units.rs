//! Rows between the header and the data.

use super::Table;
use crate::Error;
use crate::error::quoted;
use crate::text::row::Separator;
use crate::text::{Row, number};

/// Campbell's loggers write two, and a third does no harm.
const MOST_UNIT_ROWS: usize = 3;

impl Table {
    /// Passes over rows of units, and shows the first row of data in `row`, where the next advance
    /// leaves it. Units are words in the `numeric` columns of a row that `is_data` does not claim.
    pub fn skip_units(
        &mut self,
        numeric: &[usize],
        is_data: impl Fn(&Row) -> bool,
    ) -> Result<(), Error> {
        let mut more = self.advance()?;
        for _ in 0..MOST_UNIT_ROWS {
            let has_units = self.has_words_in(numeric) && !is_data(&self.row);
            if !(more
                && self.has_header()
                && (has_units || self.has_widths() || self.names_the_index()))
            {
                break;
            }
            self.note_here(format!("{} is taken for a part of the header", quoted(self.text())));
            more = self.advance()?;
        }
        if !more {
            self.row = Row::default();
        }
        self.held = Some(more);
        Ok(())
    }

    fn has_words_in(&self, columns: &[usize]) -> bool {
        let has_numbers =
            columns.iter().any(|&column| number::begins_like_number(self.row.get(column)));
        !has_numbers && !columns.iter().all(|&column| self.is_gap(column))
    }

    /// The USGS gives each column's width and type, as in `15s`.
    fn has_widths(&self) -> bool {
        let is_width = |cell: &str| {
            cell.strip_suffix(['s', 'd', 'n']).is_some_and(|width| width.parse::<u16>().is_ok())
        };
        self.row.len() > 1 && self.row.iter().all(is_width)
    }

    /// pandas prints the name of its index on a line of its own.
    fn names_the_index(&self) -> bool {
        let is_printed = matches!(self.splitter.separator, Separator::Aligned(_));
        is_printed && self.header.row_names().is_some() && self.row.len() == 1
    }
}
