//! Lists of nodes.

use crate::text::{Header, Heading, Kind, Row};
use crate::vocabulary::ID;
use crate::{Error, Names, Reader};
use std::path::Path;

use super::keys::ValueTable;

struct List<'a>(ValueTable<'a>);

impl Kind for List<'_> {
    fn is_header(&self, line: &Heading) -> bool {
        line.header.has(ID) && self.0.is_header(line)
    }

    fn is_data(&self, header: &Header, row: &Row) -> bool {
        self.0.is_data(header, row)
    }

    fn needs_no_header(&self, _: &Row) -> bool {
        true
    }

    fn known(&self) -> Option<&Names> {
        self.0.known()
    }
}

impl Reader {
    /// The nodes in a file with an `id` column, or with one id on each line.
    pub fn nodes_listed(&self, path: &Path, names: &Names) -> Result<Vec<usize>, Error> {
        let mut table = self.table(path, &List(ValueTable { names, column: None }))?;
        let id = table.column(ID)?;
        table.skip_units(&[], |_| false)?;
        let mut nodes = Vec::new();
        while table.advance()? {
            let found = match id {
                Some(column) => names.find(table.row.get(column)),
                // A lone id may hold what looks like a separator.
                None => names.find(if table.row.len() == 1 { table.row.get(0) } else { table.text() }).map_err(|problem| {
                    format!("{problem} (put one id on each line, or name a column id, if need be with --rename)")
                }),
            };
            nodes.push(found.map_err(|problem| table.error(problem))?);
        }
        Ok(nodes)
    }
}

/// [`Reader::nodes_listed`], with nothing declared.
pub fn read_nodes_listed(path: &Path, names: &Names) -> Result<Vec<usize>, Error> {
    Reader::default().nodes_listed(path, names)
}
