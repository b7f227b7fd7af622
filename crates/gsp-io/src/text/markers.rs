//! The words and numbers that the user has declared to mean "no reading".

use gsp_core::Missing;

pub(crate) struct Markers {
    words: Vec<String>,
    /// A declared number counts in any spelling: `85` is also `85.0` and `85,0`.
    numbers: Missing,
}

impl Markers {
    pub fn new(declared: &[&str]) -> Self {
        let words: Vec<String> = declared.iter().map(|word| word.trim().into()).collect();
        let numbers = words.iter().filter_map(|word| word.parse().ok());
        Self { numbers: numbers.fold(Missing::none(), Missing::with_value), words }
    }

    pub fn has_word(&self, cell: &str) -> bool {
        self.words.iter().any(|word| word.eq_ignore_ascii_case(cell))
    }

    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.declares(value)
    }
}
