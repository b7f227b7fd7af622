//! Readings at one site whose rows differ in something else, such as a date or a quantity. They
//! are pooled as repeats, which only the user can know to be right.

use crate::error::{flag_value, listed, quoted};
use crate::text::{Header, Row};
use foldhash::{HashMap, HashSet};
use std::hash::Hash;

/// How many of the columns that differ are named.
const MOST_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Repeats {
    columns: Vec<usize>,
    /// The cells of those columns, reading by reading.
    cells: csv::StringRecord,
}

impl Repeats {
    pub fn watching(columns: Vec<usize>) -> Self {
        Self { columns, ..Self::default() }
    }

    pub fn record(&mut self, row: &Row) {
        for &column in &self.columns {
            self.cells.push_field(row.get(column));
        }
    }

    /// `sites` has the site of each row that was recorded.
    pub fn describe<Site: Hash + Eq>(
        &self,
        header: &Header,
        sites: impl Iterator<Item = Site>,
    ) -> Option<String> {
        let width = Some(self.columns.len()).filter(|&width| width > 0)?;
        let mut firsts = HashMap::default();
        let pairs: Vec<(usize, usize)> = (sites.enumerate())
            .map(|(row, site)| (*firsts.entry(site).or_insert(row), row))
            .filter(|(first, row)| first != row)
            .collect();
        let cell = |row: usize, place: usize| &self.cells[row * width + place];
        let difference = |place: usize| {
            let mut texts =
                pairs.iter().map(|&(first, row)| [cell(first, place), cell(row, place)]);
            let example = texts.find(|[first, second]| first != second)?;
            let distinct =
                self.cells.iter().skip(place).step_by(width).collect::<HashSet<_>>().len();
            Some((distinct, header.get(self.columns[place]), example))
        };
        let mut differing: Vec<_> = (0..width).filter_map(difference).collect();
        // A date or a quantity has few values, and a serial number or another measurement many.
        differing.sort_by_key(|&(distinct, ..)| distinct);
        let &(_, name, [first, second]) = differing.first()?;
        Some(format!(
            "{} readings are pooled with others at the same site as repeats of one quantity, though their rows differ in {} ({} and {} in the first); if they are not, choose, as in --where {}",
            pairs.len(),
            listed(differing.iter().take(MOST_NAMED).map(|&(_, name, _)| name)),
            quoted(first),
            quoted(second),
            flag_value(&format!("{name}={first}")),
        ))
    }
}
