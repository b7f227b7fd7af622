//! Writing files and tables.

use crate::Error;
use crate::destination::Destination;
use crate::text::is_formula;
use atomic_write_file::AtomicWriteFile;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Somewhere to write.
pub struct Output {
    path: PathBuf,
    target: Target,
}

enum Target {
    Whole(AtomicWriteFile),
    AsItComes(Box<dyn Write + Send>),
}

impl Target {
    fn as_it_comes(writer: impl Write + Send + 'static) -> Self {
        Self::AsItComes(Box::new(writer))
    }
}

impl Output {
    /// A file that replaces what is at `path` only when it is [finished](Self::finish). A device,
    /// a pipe, or a file that the caller holds open, such as standard output's, is added to instead.
    pub fn replacing(path: &Path) -> Result<Self, Error> {
        Self::open(path, |real| Ok(Target::Whole(AtomicWriteFile::open(real)?)))
    }

    /// As [`replacing`](Self::replacing), but others can read the file while it grows.
    pub fn growing(path: &Path) -> Result<Self, Error> {
        Self::open(path, |real| Ok(Target::as_it_comes(File::create(real)?)))
    }

    fn open(path: &Path, create: fn(PathBuf) -> io::Result<Target>) -> Result<Self, Error> {
        let target = Destination::of(path).and_then(|destination| match destination {
            Destination::File(real) => create(real),
            Destination::StandardOutput => Ok(Target::as_it_comes(io::stdout())),
            Destination::StandardError => Ok(Target::as_it_comes(io::stderr())),
            Destination::Open => File::options().append(true).open(path).map(Target::as_it_comes),
        });
        Ok(Self { path: path.into(), target: target.map_err(|cause| Error::access(path, cause))? })
    }

    /// A `file` that is open already.
    pub(crate) fn in_place(path: &Path, file: File) -> Self {
        Self { path: path.into(), target: Target::as_it_comes(file) }
    }

    /// Standard output.
    pub fn standard() -> Self {
        Self { path: "standard output".into(), target: Target::as_it_comes(io::stdout()) }
    }

    /// Writes the last `bytes` and puts the file in place.
    pub fn finish(mut self, bytes: &[u8]) -> Result<(), Error> {
        let written = self.write_all(bytes).and_then(|()| match self.target {
            Target::Whole(file) => file.commit(),
            Target::AsItComes(mut writer) => writer.flush(),
        });
        written.map_err(|cause| Error::access(&self.path, cause))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.target {
            Target::Whole(file) => file,
            Target::AsItComes(writer) => writer,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// A CSV table whose numbers read back exactly and whose text stays text in a spreadsheet.
pub struct TableWriter {
    path: PathBuf,
    writer: csv::Writer<Output>,
}

impl TableWriter {
    /// Writes the header.
    pub fn new<'a>(
        output: Output,
        header: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let mut table = Self::below_header(output);
        table.row(header, [])?;
        Ok(table)
    }

    /// For an output that has its header already.
    pub(crate) fn below_header(output: Output) -> Self {
        let path = output.path.clone();
        Self {
            path,
            writer: csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(output),
        }
    }

    /// Writes a row of texts and then numbers. NaN leaves its cell empty.
    pub fn row<'a>(
        &mut self,
        texts: impl IntoIterator<Item = &'a str>,
        numbers: impl IntoIterator<Item = f64>,
    ) -> Result<(), Error> {
        self.texts(texts)?;
        self.numbers(numbers)?;
        self.end_row()
    }

    /// Adds texts to a row that is written piece by piece, up to [`end_row`](Self::end_row).
    pub fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        for text in texts {
            let written = self.writer.write_field(&*as_text(text));
            written.map_err(|error| self.failure(error))?;
        }
        Ok(())
    }

    /// Adds numbers to the row. NaN leaves its cell empty.
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> Result<(), Error> {
        let mut digits = zmij::Buffer::new();
        for number in numbers {
            let cell = if number.is_nan() { "" } else { digits.format(number) };
            self.writer.write_field(cell).map_err(|error| self.failure(error))?;
        }
        Ok(())
    }

    /// Ends the row, which must be as long as the header.
    pub fn end_row(&mut self) -> Result<(), Error> {
        self.writer.write_record(None::<&[u8]>).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: csv::Error) -> Error {
        match error.into_kind() {
            csv::ErrorKind::Io(cause) => Error::access(&self.path, cause),
            _ => Error::in_file(&self.path, "a row is not as long as the header"),
        }
    }

    /// Passes on the rows so far.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(|cause| Error::access(&self.path, cause))
    }

    /// Ends the table and puts its file in place.
    pub fn finish(self) -> Result<(), Error> {
        self.writer
            .into_inner()
            .map_err(|error| Error::access(&self.path, error.into_error()))?
            .finish(&[])
    }
}

/// What a spreadsheet would run goes after an apostrophe.
fn as_text(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// A header as a [`TableWriter`] writes it, without the line's ending.
pub(crate) fn header_line(header: &[&str]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory does not fail.
    let _ = writer.write_record(header.iter().map(|name| as_text(name).into_owned()));
    let mut line = writer.into_inner().unwrap_or_default();
    line.pop();
    line
}
