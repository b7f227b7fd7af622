//! A file or standard input as UTF-8 with plain line feeds.

use crate::Error;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

/// The longest line, which is a frame of a few million nodes.
const LONGEST_LINE: usize = 64 << 20;
/// The largest file that is held in memory whole.
const LARGEST_FILE: u64 = 2 << 30;

pub(crate) struct Source {
    pub path: PathBuf,
    /// The size in bytes of a regular file; none for a pipe.
    pub size: Option<u64>,
    pub reader: Box<dyn BufRead>,
}

impl Source {
    /// For a file that is read into memory.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if let Some(size) =
            path.metadata().ok().map(|found| found.len()).filter(|&size| size > LARGEST_FILE)
        {
            return Err(Error::in_file(
                path,
                format!("it has {} MiB; the limit is {} MiB", size >> 20, LARGEST_FILE >> 20),
            ));
        }
        Self::open_stream(path)
    }

    /// For a file of any length; `-` is standard input.
    pub fn open_stream(path: &Path) -> Result<Self, Error> {
        Self::decode(path).map_err(|cause| Error::access(path, cause))
    }

    fn decode(path: &Path) -> io::Result<Self> {
        let (mut decoder, mut size) = (DecodeReaderBytesBuilder::new(), None);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let bytes: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
            if path.is_file() {
                while let chunk @ [_, ..] = file.fill_buf()? {
                    let length = chunk.len();
                    detector.feed(chunk, false);
                    file.consume(length);
                }
                size = Some(file.stream_position()?);
                file.rewind()?;
            }
            Box::new(file)
        };
        detector.feed(&[], true);
        let encoding = detector.guess(Some(b"fr"), Utf8Detection::Allow);
        let text = decoder.encoding(Some(encoding)).bom_override(true).strip_bom(true).build(bytes);
        let lines = LineFeeds { text, after_return: false, line_length: 0 }.chain(&b"\n"[..]);
        Ok(Self {
            path: path.into(),
            size,
            reader: Box::new(BufReader::with_capacity(1 << 16, lines)),
        })
    }

    /// Whether the text, after any blank space, begins with one of `starts` in any letter case.
    pub fn begins_with(&mut self, starts: &[&str]) -> Result<bool, Error> {
        let mut head = Vec::new();
        self.reader
            .by_ref()
            .take(256)
            .read_to_end(&mut head)
            .map_err(|cause| Error::access(&self.path, cause))?;
        let found = starts.iter().any(|start| {
            head.trim_ascii_start().to_ascii_lowercase().starts_with(start.as_bytes())
        });
        self.put_back(head);
        Ok(found)
    }

    pub fn put_back(&mut self, bytes: Vec<u8>) {
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(io::Cursor::new(bytes).chain(rest));
    }
}

/// Ends every line with one line feed, as soon as it has ended, and refuses an endless line.
struct LineFeeds<R> {
    text: R,
    after_return: bool,
    line_length: usize,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.text.read(buffer)?, 0);
            for place in 0..read {
                let byte = buffer[place];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(byte == b'\n' && self.after_return));
                self.after_return = byte == b'\r';
            }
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
