//! Text as numbered lines, with a look ahead.

use super::{BUFFER, OPENING};
use crate::Error;
use crate::error::Origin;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

/// The longest line, which is a frame of a few million nodes.
const LONGEST_LINE: usize = 64 << 20;

pub(crate) struct Lines {
    pub origin: Origin,
    /// Whether lines may still be on their way, so that looking ahead would wait.
    pub is_live: bool,
    /// What parts the cells, where the format says.
    pub separator: Option<u8>,
    /// The lines taken so far.
    pub taken: usize,
    reader: Box<dyn BufRead>,
    ahead: VecDeque<String>,
}

impl Lines {
    pub(super) fn new(origin: Origin, text: impl Read + 'static) -> Self {
        let text = LineFeeds { text, after_return: false, line_length: 0 };
        Self {
            origin,
            is_live: false,
            separator: None,
            taken: 0,
            reader: Box::new(BufReader::with_capacity(BUFFER, text)),
            ahead: VecDeque::new(),
        }
    }

    pub(super) fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    pub(super) fn with_separator(self, separator: u8) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The line that comes `index` lines after the next.
    pub fn peek(&mut self, index: usize) -> Result<Option<&str>, Error> {
        while self.ahead.len() <= index {
            let mut line = String::new();
            if !self.read_onto(&mut line)? {
                return Ok(None);
            }
            if line.contains('\0') {
                return Err(self.origin.error(None, NOT_TEXT));
            }
            self.ahead.push_back(line);
        }
        Ok(Some(&self.ahead[index]))
    }

    /// The lines that have been looked at and not taken.
    pub fn ahead(&self) -> impl ExactSizeIterator<Item = &str> {
        self.ahead.iter().map(String::as_str)
    }

    /// The first line that is not blank, in lower case, without taking it.
    pub fn opening(&mut self) -> Result<String, Error> {
        for index in 0..OPENING {
            match self.peek(index)?.map(str::trim) {
                Some("") => {}
                Some(line) => return Ok(line[..line.floor_char_boundary(OPENING)].to_lowercase()),
                None => break,
            }
        }
        Ok(String::new())
    }

    /// Adds the next line to `text`, without its ending; false at the end.
    pub fn take_onto(&mut self, text: &mut String) -> Result<bool, Error> {
        match self.ahead.pop_front() {
            Some(line) => text.push_str(&line),
            None if self.read_onto(text)? => {}
            None => return Ok(false),
        }
        self.taken += 1;
        Ok(true)
    }

    /// Takes lines that have been looked at.
    pub fn pass(&mut self, count: usize) {
        self.ahead.drain(..count);
        self.taken += count;
    }

    /// All that is left.
    pub fn rest(&mut self) -> Result<String, Error> {
        let mut text = String::new();
        while self.take_onto(&mut text)? {
            text.push('\n');
        }
        Ok(text)
    }

    fn read_onto(&mut self, text: &mut String) -> Result<bool, Error> {
        let start = text.len();
        let length = self.reader.read_line(text).map_err(|cause| self.origin.access(cause))?;
        if length > 0 && text.ends_with('\n') {
            text.pop();
        }
        // Files that are joined end to end keep their byte-order marks.
        if text[start..].starts_with('\u{feff}') {
            text.remove(start);
        }
        Ok(length > 0)
    }
}

const NOT_TEXT: &str = "this is neither text nor an .xlsx workbook; unpack it, or save it as CSV";

/// Ends every line with one line feed, as soon as it has ended, and refuses an endless line.
struct LineFeeds<R> {
    text: R,
    after_return: bool,
    line_length: usize,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            let kept = self.mend_endings(&mut buffer[..read]);
            let last_end = buffer[..kept].iter().rposition(|&byte| byte == b'\n');
            self.line_length = last_end.map_or(self.line_length + kept, |end| kept - end);
            if self.line_length > LONGEST_LINE {
                return Err(io::Error::other("a line is longer than 64 MiB"));
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

impl<R> LineFeeds<R> {
    /// Returns how many bytes are left.
    fn mend_endings(&mut self, bytes: &mut [u8]) -> usize {
        if !self.after_return && !bytes.contains(&b'\r') {
            return bytes.len();
        }
        let mut kept = 0;
        for place in 0..bytes.len() {
            let byte = bytes[place];
            bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += usize::from(!(byte == b'\n' && self.after_return));
            self.after_return = byte == b'\r';
        }
        kept
    }
}
