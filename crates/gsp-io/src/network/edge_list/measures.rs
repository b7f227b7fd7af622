//! Where an edge's row has its weight or its length.

use crate::error::{listed, quoted};
use crate::network::links::{Links, Measure, is_unix_time};
use crate::text::Table;
use crate::vocabulary::{WEIGHT, begins_like_time, is_length, is_named};
use crate::{Error, Reader};

/// What SNAP and others call a time, besides words that begin like one.
const TIMES: [&str; 4] = ["ts", "unixts", "t", "year"];
const MIXED: &str = "some edges have a length and others a weight or neither; give all the same";

pub(super) struct Measures {
    /// None without a header, where any third cell is the number.
    pub column: Option<usize>,
    /// KONECT's third cell is a weight, and its fourth a time.
    is_konect: bool,
    has_met_a_time: bool,
}

impl Measures {
    /// Also settles what the numbers of the `links` measure, if the header says.
    pub fn find(
        table: &mut Table,
        ends: [usize; 2],
        is_konect: bool,
        links: &mut Links,
    ) -> Result<Self, Error> {
        let header = &table.header;
        let is_other = |column: &usize| !ends.contains(column) && !header.get(*column).is_empty();
        let others: Vec<usize> = (0..header.len()).filter(is_other).collect();
        let lengths = others.iter().copied().filter(|&column| is_length(header.get(column)));
        let length = lengths.min_by_key(|&column| !header.is_renamed(column));
        let is_length_asked_for = length.is_some_and(|column| header.is_renamed(column));
        let weight = table
            .column(WEIGHT)?
            .filter(|&column| header.is_renamed(column) || !is_length_asked_for);
        let is_time =
            |name: &str| begins_like_time(name) || TIMES.iter().any(|time| is_named(name, time));
        let mut measures = Self { column: None, is_konect, has_met_a_time: false };
        match (weight, length, &others[..]) {
            (Some(column), ..) => measures.column = Some(column),
            (None, Some(column), _) => {
                measures.column = Some(column);
                links.measure = Measure::Length;
                table.note(Measure::note_on_lengths(header.get(column)));
            }
            // A list with a remark above it is a list still, whose third cell is the weight.
            (None, None, &[column])
                if table.is_headed_by_a_remark && !is_time(header.get(column)) =>
            {
                measures.column = Some(column);
                links.measure = Measure::Unnamed;
            }
            (None, None, &[first, ..]) => {
                let names = listed(others.iter().map(|&column| header.get(column)));
                let [weight, length] = ["weight", "length"]
                    .map(|name| header.advise_renaming(name, |column| column == first));
                table.note(format!(
                    "the edges' columns {names} are not used, and every edge has weight 1; to use one, add {weight} or {length}"
                ));
            }
            (None, None, []) => {}
        }
        Ok(measures)
    }

    /// The row's weight or length; one if it has none.
    pub fn read(
        &mut self,
        table: &mut Table,
        reader: &Reader,
        links: &mut Links,
    ) -> Result<f64, Error> {
        if let Some(column) = self.column {
            return table.required_number(column, links.measure.name());
        }
        let row = &table.row;
        if row.len() == 2 || table.has_header() {
            return Ok(1.0);
        }
        if row.get(2).starts_with('{') {
            return among_attributes(table, reader, links);
        }
        if row.len() > 3 {
            if row.len() > 4 || !(self.is_konect || row.get(3).parse().is_ok_and(is_unix_time)) {
                return Err(table.error(
                    "this row has more than three cells; if it is one edge, add a header that names source, target and weight",
                ));
            }
            if !self.has_met_a_time {
                self.has_met_a_time = true;
                table.note("the fourth column is taken for times, and ignored");
            }
        }
        links.measure = if self.is_konect { Measure::Weight } else { Measure::Unnamed };
        table.required_number(2, "weight")
    }
}

/// The weight among NetworkX's attributes, such as `{'weight': 0.5}`, or else the length.
fn among_attributes(table: &mut Table, reader: &Reader, links: &mut Links) -> Result<f64, Error> {
    let text = table.text();
    let text = &text[text.find('{').unwrap_or(0)..];
    let mut pairs = text.split(',').filter_map(|pair| {
        let (name, value) = pair.split_once(':')?;
        Some((name.trim_matches(['{', ' ', '\'', '"']), value))
    });
    let Some(((name, value), measure)) = Measure::among(pairs.clone(), reader) else {
        links.unused.extend(pairs.next().map(|(name, _)| name.to_string()));
        return if links.measure == Measure::Length { Err(table.error(MIXED)) } else { Ok(1.0) };
    };
    // NumPy 2 writes its numbers as np.float64(0.5).
    let digits =
        value.trim_end_matches(['}', ')', ' ', '"']).rsplit(['(', ' ']).next().unwrap_or("");
    let Some(number) = digits.parse().ok().filter(|number: &f64| number.is_finite()) else {
        return Err(table.error(format!("the {name} in {} is not a finite number", quoted(text))));
    };
    if measure != links.measure {
        if links.count() > 0 {
            return Err(table.error(MIXED));
        }
        links.measure = measure;
        table.note(Measure::note_on_lengths(name));
    }
    Ok(number)
}
