//! The words and numbers that the user has declared to mean "no reading".

use gsp_core::Missing;

#[derive(Clone, Debug)]
pub(crate) struct Markers {
    words: Vec<String>,
    /// A declared number counts in any spelling: `85` is also `85.0` and `85,0`.
    numbers: Missing,
}

impl Default for Markers {
    fn default() -> Self {
        Self { words: Vec::new(), numbers: Missing::none() }
    }
}

impl Markers {
    pub fn declare(&mut self, word: &str) {
        let word = word.trim();
        self.words.push(word.into());
        if let Ok(number) = word.parse() {
            self.numbers = self.numbers.clone().with_value(number);
        }
    }

    pub fn has_word(&self, cell: &str) -> bool {
        self.words.iter().any(|word| word.eq_ignore_ascii_case(cell))
    }

    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.declares(value)
    }
}
