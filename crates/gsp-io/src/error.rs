//! What can go wrong with a file.

use std::path::{Path, PathBuf};

/// How many names a message lists. Agencies' tables have some thirty columns.
const MOST_LISTED: usize = 40;

/// A file that could not be read, understood or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused.
    #[error("{file}: {cause}")]
    Access {
        /// The file's name.
        file: String,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The file's content is wrong or ambiguous.
    #[error("{file}{}: {problem}", line.map_or(String::new(), |line| format!(", line {line}")))]
    Content {
        /// The file's name.
        file: String,
        /// The line, counted from one, where the problem has one.
        line: Option<usize>,
        /// What is wrong, and what to do.
        problem: String,
    },
}

impl Error {
    pub(crate) fn access(path: &Path, cause: impl Into<std::io::Error>) -> Self {
        Self::Access { file: name_of(path), cause: cause.into() }
    }

    pub(crate) fn in_file(path: &Path, problem: impl ToString) -> Self {
        Self::Content { file: name_of(path), line: None, problem: problem.to_string() }
    }
}

/// Where a table comes from, for messages that point into it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    path: PathBuf,
    form: Form,
}

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Text,
    /// Its lines are the rows of this sheet.
    Sheet(String),
    /// Its lines are a header and then the features.
    Features,
}

impl Origin {
    pub fn text(path: &Path) -> Self {
        Self { path: path.into(), form: Form::Text }
    }

    pub fn sheet(path: &Path, name: String) -> Self {
        Self { path: path.into(), form: Form::Sheet(name) }
    }

    pub fn features(path: &Path) -> Self {
        Self { path: path.into(), form: Form::Features }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn sheet_name(&self) -> Option<&str> {
        if let Form::Sheet(name) = &self.form { Some(name) } else { None }
    }

    pub fn access(&self, cause: std::io::Error) -> Error {
        Error::access(&self.path, cause)
    }

    pub fn error(&self, line: Option<usize>, problem: impl ToString) -> Error {
        let (place, line) = match (&self.form, line) {
            (Form::Text, line) => (String::new(), line),
            (Form::Sheet(name), None) => (format!(", sheet {}", quoted(name)), None),
            (Form::Sheet(name), Some(row)) => {
                (format!(", sheet {}, row {row}", quoted(name)), None)
            }
            (Form::Features, None | Some(..=1)) => (String::new(), None),
            (Form::Features, Some(line)) => (format!(", feature {}", line - 1), None),
        };
        Error::Content { file: name_of(&self.path) + &place, line, problem: problem.to_string() }
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// A user's text in quotes, short enough for a message and harmless on a terminal.
pub(crate) fn quoted(text: &str) -> String {
    let short: String =
        text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{short}{}\"", if text.chars().nth(60).is_some() { "…" } else { "" })
}

/// Texts in quotes, one after another.
pub(crate) fn listed(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut texts = texts.into_iter();
    let shown: Vec<String> =
        texts.by_ref().take(MOST_LISTED).map(|text| quoted(text.as_ref())).collect();
    match texts.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A flag's value that is safe to paste into a shell, though it comes from a file.
pub(crate) fn flag_value(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "=_-./:#".contains(c);
    if text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace(char::is_control, " ").replace('\'', r"'\''"))
}
