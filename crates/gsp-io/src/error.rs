//! What can go wrong with a file.

use std::path::Path;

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

    pub(crate) fn at(path: &Path, line: usize, problem: impl ToString) -> Self {
        Self::Content { file: name_of(path), line: Some(line), problem: problem.to_string() }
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
