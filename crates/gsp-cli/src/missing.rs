//! The flag that says what stands for "no reading".

use gsp_core::Missing;
use gsp_io::Reader;

/// The value of the flag that turns the recognition of codes off.
const NONE: &str = "none";
/// What follows a note on codes.
pub const CODES_ADVICE: &str = "; --missing none takes every number as read";

#[derive(clap::Args, Default)]
pub struct MissingFlags {
    /// A number or a word that means "no reading"; can be repeated. Codes such as -9999 are recognised where they stand apart from the other values, unless this is none
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, value_parser = declared, help_heading = "Options")]
    missing: Vec<String>,
}

impl MissingFlags {
    /// What the libraries take for "no reading".
    pub fn missing(&self) -> Missing {
        let is_off = self.missing.iter().any(|word| is_none(word));
        let recognised = if is_off { Missing::none() } else { Missing::default() };
        let numbers = self.words().filter_map(|word| word.parse().ok());
        numbers.filter(|number: &f64| number.is_finite()).fold(recognised, Missing::with_value)
    }

    /// A reader of files that knows the declared words and numbers.
    pub fn reader(&self) -> Reader {
        self.words().fold(Reader::default(), Reader::with_missing)
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.missing.iter().map(String::as_str).filter(|word| !is_none(word))
    }
}

fn is_none(word: &str) -> bool {
    word.eq_ignore_ascii_case(NONE)
}

/// Values such as `-3.4e+38` and `--` begin like flags, so a forgotten value has to be caught here.
fn declared(value: &str) -> Result<String, &'static str> {
    let is_flag =
        value.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic));
    if is_flag { Err("give a number or a word before the next flag") } else { Ok(value.into()) }
}
