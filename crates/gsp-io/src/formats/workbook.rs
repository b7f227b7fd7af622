//! Excel's .xlsx. Cells are streamed, so one in a far corner costs nothing.

use super::{Lines, Transcript};
use crate::Error;
use crate::error::{Origin, listed, quoted};
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use std::io::{self, Read, Seek};
use std::path::Path;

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
        .take(MOST_SHEETS + 1)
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
        let mut transcript = Transcript::new(room);
        transcribe(&mut workbook, &name, &mut transcript).map_err(unreadable)?;
        room = transcript.room;
        sheets.push(transcript.into_lines(Origin::sheet(path, name)));
    }
    Ok(sheets)
}

/// How many sheets are searched for a table.
const MOST_SHEETS: usize = 64;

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

fn transcribe(
    workbook: &mut Xlsx<impl Read + Seek>,
    sheet: &str,
    transcript: &mut Transcript,
) -> Result<(), Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let mut digits = zmij::Buffer::new();
    let mut last = None;
    while let Some(cell) = cells.next_cell()? {
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        let (row, column) = cell.get_position();
        if last >= Some((row, column)) {
            return Err("its cells are out of order".into());
        }
        let (last_row, last_column) = last.replace((row, column)).unwrap_or_default();
        let passed = if row == last_row { column - last_column } else { column };
        transcript.push(&"\n".repeat((row - last_row) as usize))?;
        transcript.push(&",".repeat(passed as usize))?;
        match cell.get_value() {
            DataRef::Float(number) => {
                // An id such as 17 is stored as a fraction, too.
                let text = digits.format(*number);
                transcript.push(text.strip_suffix(".0").unwrap_or(text))
            }
            DataRef::Int(number) => transcript.push(&number.to_string()),
            DataRef::Bool(truth) => transcript.push(if *truth { "TRUE" } else { "FALSE" }),
            DataRef::DateTime(time) => transcript.push(&iso(time)),
            DataRef::Error(error) => transcript.push_quoted(&error.to_string()),
            DataRef::SharedString(text) => transcript.push_quoted(text),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                transcript.push_quoted(text)
            }
            DataRef::Empty => Ok(()),
        }?;
    }
    Ok(())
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
