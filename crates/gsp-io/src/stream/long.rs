//! The columns of a long stream, which has a row for each reading: `time,id,value`.

use super::clock::Clock;
use super::sensors::Sensors;
use crate::error::{flag_value, listed, quoted};
use crate::text::{Header, Heading, Kind, Row, Table, begins_like_number};
use crate::vocabulary::{ID, TIME, VALUE, begins_like_time};
use crate::{Error, Reader};

/// A time, an id and a value.
const LEAST_COLUMNS: usize = 3;

/// A stream of either layout.
pub(super) struct WideOrLong<'a> {
    pub sensors: &'a Sensors<'a>,
    pub reader: &'a Reader,
    pub is_live: bool,
}

impl WideOrLong<'_> {
    /// A wide stream may have a column that names its site too, but it has those of nodes beside it.
    pub fn is_long(&self, header: &Header) -> bool {
        let Some(id) = header.find(ID) else { return false };
        let value = self.named_values(header);
        let mut others = (0..header.len()).filter(|&column| column != id && Some(column) != value);
        header.len() >= LEAST_COLUMNS
            && others.all(|column| self.sensors.node(header.get(column)).is_none())
    }

    fn named_values(&self, header: &Header) -> Option<usize> {
        let asked_for = self.reader.column.as_ref().and_then(|name| header.asked_for(name).ok());
        asked_for.or_else(|| header.find(VALUE))
    }
}

impl Kind for WideOrLong<'_> {
    fn is_header(&self, line: &Heading) -> bool {
        let header = &line.header;
        let has_time = header.has(TIME) || header.iter().any(begins_like_time);
        let has_values = self.named_values(header).is_some();
        // A title may name a station and a date too, but then gives that date.
        let has_time = has_time && (has_values || !header.iter().any(begins_like_number));
        // A file may hold other tables with ids, and its header is guessed if no line is named so.
        let is_named = match self.is_live {
            true => has_time || has_values,
            false => has_time && (has_values || header.len() == LEAST_COLUMNS),
        };
        self.sensors.is_header(line) || is_named && self.is_long(header)
    }

    fn is_data(&self, header: &Header, row: &Row) -> bool {
        self.sensors.is_data(header, row)
    }
}

pub(super) struct Long {
    pub id: usize,
    pub value: usize,
    pub sensors: Sensors<'static>,
    reader: Reader,
}

impl Long {
    pub fn find(table: &mut Table, kind: &WideOrLong) -> Result<(Self, Clock), Error> {
        let id = table.column(ID)?.ok_or_else(|| table.lacks("column of ids"))?;
        let header = &table.header;
        let named = kind.named_values(header);
        let is_taken = Vec::from_iter((0..header.len()).map(|it| it == id || Some(it) == named));
        let first_free = is_taken.iter().position(|&is_taken| !is_taken);
        let clock = Clock::find(header, &is_taken, first_free).map_err(|why| table.error(why))?;
        let is_free = |column: &usize| !is_taken[*column] && !clock.columns.contains(column);
        let mut free = Vec::from_iter((0..header.len()).filter(is_free));
        free.retain(|&column| !header.get(column).is_empty());
        let value = match (named, &free[..]) {
            (Some(column), _) | (None, &[column]) => column,
            _ => {
                return Err(table.error(format!(
                    "no column is named value, nor for a node; {}; choose one, as in --column {}",
                    header.describe(),
                    flag_value(free.first().map_or("NAME", |&column| header.get(column)))
                )));
            }
        };
        free.retain(|&column| column != value);

        let mut notes = Vec::new();
        // The name may be meant for a table of readings beside this one.
        if let Some(name) = kind.reader.column.as_ref().filter(|it| header.asked_for(it).is_err()) {
            let own = quoted(header.get(value));
            notes.push(format!("there is no column {}, so the values are {own}", quoted(name)));
        }
        if !free.is_empty() {
            let names = listed(free.iter().map(|&column| header.get(column)));
            notes.push(format!("these columns are skipped: {names}"));
        }
        notes.into_iter().for_each(|note| table.note(note));
        Ok((Self { id, value, sensors: kind.sensors.owned(), reader: kind.reader.clone() }, clock))
    }

    /// The row's node, or else its id. Ids are renamed as the columns of a wide stream are.
    pub fn node<'a>(&'a self, row: &'a Row) -> Result<usize, &'a str> {
        let id = row.get(self.id);
        let id = self.reader.renamed(id).unwrap_or(id);
        self.sensors.node(id).ok_or(id)
    }
}
