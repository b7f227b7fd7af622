//! From bytes to lines of text. Workbooks and GeoJSON are written out as CSV, so that every table
//! goes through the one reader.

mod features;
mod lines;
mod workbook;

pub(crate) use lines::Lines;
pub(crate) use workbook::split_sheet;

use crate::Error;
use crate::error::Origin;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

/// The largest file that is held in memory whole.
const LARGEST_FILE: u64 = 2 << 30;
const BUFFER: usize = 1 << 16;
/// Enough bytes to tell formats apart.
const OPENING: usize = 256;
/// How a zip archive, and so a workbook, begins.
const ZIP: &[u8] = b"PK\x03\x04";

/// How much of an input must be there before any of it is used.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// All of it, so a pipe is as good as a file.
    Whole,
    /// A line. A file may be of any length, and a pipe is live.
    ByLine,
}

/// The text of a file, or of each sheet of a workbook; `-` is standard input.
pub(crate) fn open(path: &Path, pace: Pace) -> Result<Vec<Lines>, Error> {
    let (path, sheet) = split_sheet(path);
    let failed = |cause| Error::access(path, cause);
    let too_large = || Error::in_file(path, "it is larger than the limit of 2 GiB");
    let pipe: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(failed)?;
        let found = file.metadata().map_err(failed)?;
        if pace == Pace::Whole && found.len() > LARGEST_FILE {
            return Err(too_large());
        }
        if found.is_file() {
            return by_content(path, sheet, BufReader::with_capacity(BUFFER, file));
        }
        Box::new(file)
    };
    if pace == Pace::ByLine {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(pipe);
        return Ok(vec![Lines::new(Origin::text(path), text).live()]);
    }
    let mut bytes = Vec::new();
    pipe.take(LARGEST_FILE + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(too_large());
    }
    by_content(path, sheet, Cursor::new(bytes))
}

fn by_content(
    path: &Path,
    sheet: Option<&str>,
    mut bytes: impl BufRead + Seek + 'static,
) -> Result<Vec<Lines>, Error> {
    let failed = |cause| Error::access(path, cause);
    if bytes.fill_buf().map_err(failed)?.starts_with(ZIP) {
        return workbook::sheets(path, sheet, bytes);
    }
    if sheet.is_some() {
        return Err(Error::in_file(
            path,
            "this is no workbook, so it has no sheets to name after #",
        ));
    }
    let mut text = decoded(bytes).map_err(failed)?;
    let mut opening = Vec::new();
    text.by_ref().take(OPENING as u64).read_to_end(&mut opening).map_err(failed)?;
    let is_json = features::is_json(&opening);
    let text = Cursor::new(opening).chain(text);
    // JSON is not read by lines, since it is often all on one.
    let lines = match is_json {
        true => {
            features::table(path, &io::read_to_string(text.take(LARGEST_FILE)).map_err(failed)?)?
        }
        false => Lines::new(Origin::text(path), text),
    };
    Ok(vec![lines])
}

fn decoded(mut bytes: impl BufRead + Seek) -> io::Result<impl Read> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    while let chunk @ [_, ..] = bytes.fill_buf()? {
        let length = chunk.len();
        detector.feed(chunk, false);
        bytes.consume(length);
    }
    bytes.rewind()?;
    detector.feed(&[], true);
    let encoding = detector.guess(Some(b"fr"), Utf8Detection::Allow);
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .strip_bom(true)
        .build(bytes))
}

/// CSV that is written in memory, one row to a line.
struct Transcript {
    text: String,
    /// The bytes that may still be written. A small file can stand for a huge table.
    room: usize,
}

impl Transcript {
    /// The most text that a workbook or a GeoJSON file may stand for.
    const LARGEST: usize = 512 << 20;
    const TOO_LARGE: &str = "it unpacks to more than the limit of 512 MiB; save the table as CSV";

    fn new(room: usize) -> Self {
        Self { text: String::new(), room }
    }

    fn push(&mut self, text: &str) -> Result<(), &'static str> {
        self.room = self.room.checked_sub(text.len()).ok_or(Self::TOO_LARGE)?;
        self.text.push_str(text);
        Ok(())
    }

    fn push_many(&mut self, mark: char, count: u32) -> Result<(), &'static str> {
        self.room = self.room.checked_sub(count as usize).ok_or(Self::TOO_LARGE)?;
        self.text.extend(std::iter::repeat_n(mark, count as usize));
        Ok(())
    }

    fn push_quoted(&mut self, text: &str) -> Result<(), &'static str> {
        self.push("\"")?;
        self.push(&text.replace(['\r', '\n'], " ").replace('"', "\"\""))?;
        self.push("\"")
    }

    fn into_lines(self, origin: Origin) -> Lines {
        Lines::new(origin, Cursor::new(self.text)).with_separator(b',')
    }
}
