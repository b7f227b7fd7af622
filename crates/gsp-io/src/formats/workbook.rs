//! Excel's .xlsx. Only cells that hold something are kept, so one in a far corner costs nothing.

use super::{Lines, Transcript};
use crate::Error;
use crate::error::{Origin, listed, quoted};
use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;

/// How many sheets are searched for a table.
const MOST_SHEETS: usize = 64;

type Problem = Box<dyn std::error::Error>;

/// The file and the sheet in `book.xlsx#Sheet`, unless a file has that whole name.
pub(crate) fn split_sheet(path: &Path) -> (&Path, Option<&str>) {
    let text = path.to_str().filter(|_| !path.exists()).unwrap_or("");
    let mut splits =
        text.match_indices('#').map(|(at, _)| (Path::new(&text[..at]), &text[at + 1..]));
    splits
        .find(|(file, _)| file.is_file())
        .map_or((path, None), |(file, sheet)| (file, Some(sheet)))
}

/// The sheet that is `wanted`, or else all that can be seen.
pub(super) fn sheets(
    path: &Path,
    wanted: Option<&str>,
    mut bytes: impl Read + Seek,
) -> Result<Vec<Lines>, Error> {
    let unreadable = |problem: Problem| {
        Error::in_file(
            path,
            format!("this zip file cannot be read as an .xlsx workbook: {problem}"),
        )
    };
    check_size(&mut bytes).map_err(unreadable)?;
    let mut workbook = Xlsx::new(bytes).map_err(|error| unreadable(error.into()))?;
    let names: Vec<String> = (workbook.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .filter(|sheet| match wanted {
            Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
            None => sheet.visible == SheetVisible::Visible,
        })
        .map(|sheet| sheet.name.clone())
        .collect();
    if names.is_empty() || names.len() > MOST_SHEETS {
        let problem = wanted.map_or("name a sheet after #".into(), |name| {
            format!("there is no sheet {}", quoted(name))
        });
        let all = listed(workbook.sheet_names());
        return Err(Error::in_file(path, format!("{problem}; the sheets are {all}")));
    }
    let mut room = Transcript::LARGEST;
    let mut sheets = Vec::new();
    for name in names {
        let transcript =
            Sheet::read(&mut workbook, &name, room).and_then(|sheet| sheet.transcribe(room));
        let transcript = transcript.map_err(unreadable)?;
        room = transcript.room;
        sheets.push(transcript.into_lines(Origin::sheet(path, name)));
    }
    Ok(sheets)
}

/// Unpacks everything once, since the sizes that an archive declares may be false.
fn check_size(bytes: impl Read + Seek) -> Result<(), Problem> {
    let mut archive = zip::ZipArchive::new(bytes)?;
    let mut room = Transcript::LARGEST as u64;
    for index in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(index)?.take(room + 1), &mut io::sink())?;
        room = room.checked_sub(size).ok_or(Transcript::TOO_LARGE)?;
    }
    Ok(())
}

struct Sheet {
    /// The row and the column of each cell, and where it is in `texts`.
    cells: Vec<((u32, u32), Range<usize>)>,
    texts: Transcript,
}

impl Sheet {
    fn read(
        workbook: &mut Xlsx<impl Read + Seek>,
        name: &str,
        room: usize,
    ) -> Result<Self, Problem> {
        let merged = workbook.merge_cells_by_sheet_name(name)?;
        let mut sheet = Self { cells: Vec::new(), texts: Transcript::new(room) };
        let mut reader = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell()? {
            let start = sheet.texts.text.len();
            push_value(cell.get_value(), &mut sheet.texts)?;
            if sheet.texts.text.len() > start {
                sheet.cells.push((cell.get_position(), start..sheet.texts.text.len()));
            }
        }
        sheet.sort();
        sheet.fill_down(&merged)?;
        Ok(sheet)
    }

    fn sort(&mut self) {
        self.cells.sort_by_key(|&(place, _)| place);
        self.cells.dedup_by_key(|&mut (place, _)| place);
    }

    /// A cell that is merged with those below it, such as a date, speaks for each of their rows.
    fn fill_down(&mut self, merged: &[Dimensions]) -> Result<(), Problem> {
        let own = self.cells.len();
        for &Dimensions { start: start @ (top, column), end: (bottom, _) } in merged {
            let Ok(found) = self.cells[..own].binary_search_by_key(&start, |&(place, _)| place)
            else {
                continue;
            };
            let text = self.cells[found].1.clone();
            self.cells.extend((top + 1..=bottom).map(|row| ((row, column), text.clone())));
            if size_of_val(&self.cells[own..]) > Transcript::LARGEST {
                return Err(Transcript::TOO_LARGE.into());
            }
        }
        self.sort();
        Ok(())
    }

    fn transcribe(&self, room: usize) -> Result<Transcript, Problem> {
        let mut transcript = Transcript::new(room);
        let mut last = (0, 0);
        for &((row, column), ref text) in &self.cells {
            let (last_row, last_column) = last;
            transcript.push_many('\n', row - last_row)?;
            transcript
                .push_many(',', if row == last_row { column - last_column } else { column })?;
            transcript.push(&self.texts.text[text.clone()])?;
            last = (row, column);
        }
        Ok(transcript)
    }
}

fn push_value(value: &DataRef, texts: &mut Transcript) -> Result<(), &'static str> {
    match value {
        // An id such as 17 is stored as a fraction, too.
        DataRef::Float(number) => {
            texts.push(zmij::Buffer::new().format(*number).trim_end_matches(".0"))
        }
        DataRef::Int(number) => texts.push(&number.to_string()),
        DataRef::Bool(truth) => texts.push(if *truth { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(time) => texts.push(&iso(time)),
        DataRef::Error(error) => texts.push_quoted(&error.to_string()),
        DataRef::SharedString(text) => texts.push_quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            texts.push_quoted(text)
        }
        DataRef::Empty => Ok(()),
    }
}

/// A date at midnight has no time of day, and a time on the calendar's day zero has no date.
fn iso(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
    let clock = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
    match time.as_f64() {
        days if days < 1.0 => clock,
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {clock}"),
    }
}
