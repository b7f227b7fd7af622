//! The times that one label may stand for, as days on the spreadsheets' axis.

use crate::text::{as_number, as_whole};
use Notation::{DayFirst, MonthFirst, YearFirst};
use jiff::civil::{Date, Time, date};
use jiff::fmt::strtime::BrokenDownTime;
use std::ops::RangeInclusive;

/// Day zero of spreadsheets.
pub(super) const EPOCH: Date = date(1899, 12, 30);
const SECONDS_A_DAY: f64 = 86_400.0;
/// Longer than any time that is spelt out in full.
const LONGEST_LABEL: usize = 64;
/// `%Y` takes fewer than four digits too, which would make a year of any day.
const FIRST_YEAR: i16 = 1000;
/// The years in which digits alone may be a date: those of instruments and projections.
const COMPACT_YEARS: RangeInclusive<i16> = 1700..=2200;
/// With an hour they are as long as Unix times, which begin with 1950 only in the year 2031.
const COMPACT_YEARS_WITH_HOURS: RangeInclusive<i16> = 1950..=2200;

/// How a column's labels are to be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notation {
    DayFirst,
    MonthFirst,
    /// With a year of two digits. One of four is plain in every order.
    YearFirst,
    Number,
}

/// The notations of dates.
pub(super) const ORDERS: [Notation; 3] = [DayFirst, MonthFirst, YearFirst];
pub(super) const NOTATIONS: [Notation; 4] = [DayFirst, MonthFirst, YearFirst, Notation::Number];

/// Each form of a date, with the orders that have it. A slash stands for any of the [`MARKS`].
const DATES: [(&str, &[Notation]); 19] = [
    ("%Y/%m/%d", &ORDERS),
    ("%d/%m/%Y", &[DayFirst]),
    ("%m/%d/%Y", &[MonthFirst]),
    ("%d/%m/%y", &[DayFirst]),
    ("%m/%d/%y", &[MonthFirst]),
    ("%y/%m/%d", &[YearFirst]),
    ("%d/%b/%Y", &ORDERS),
    ("%d/%B/%Y", &ORDERS),
    ("%d/%b/%y", &ORDERS),
    ("%d%b%Y", &ORDERS),
    ("%b/%d/%Y", &ORDERS),
    ("%B/%d/%Y", &ORDERS),
    ("%b/%d,/%Y", &ORDERS),
    ("%B/%d,/%Y", &ORDERS),
    ("%Y/%b/%d", &ORDERS),
    ("%Y/%m", &ORDERS),
    ("%m/%Y", &ORDERS),
    ("%b/%Y", &ORDERS),
    ("%B/%Y", &ORDERS),
];
const MARKS: [char; 3] = ['-', '.', ' '];
const BEFORE_A_TIME: [char; 4] = ['T', ' ', '_', ','];
const TIMES_OF_DAY: [&str; 10] = [
    "%H:%M:%S%.f",
    "%H:%M",
    "%H.%M.%S",
    "%H.%M",
    "%I:%M:%S%.f %p",
    "%I:%M %p",
    "%I %p",
    "%H",
    "%H%M",
    "%H%M%S%.f",
];
const OFFSETS: [&str; 2] = ["%:::z", "%z"];
/// No zone is further from UTC, so more is the end of an interval.
const MOST_OFFSET: i32 = 14 * 3600;
/// The lengths of a zone's abbreviation, as in CET and CEST. Its clock is read as it stands.
const ZONE_LETTERS: RangeInclusive<usize> = 3..=4;

/// A label in every notation that can read it.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    /// The day in each of the [`ORDERS`].
    pub days: [Option<i32>; 3],
    /// What the time of day and the offset add to it.
    fraction: f64,
    number: Option<f64>,
}

impl Stamp {
    pub fn at(&self, notation: Notation) -> Option<f64> {
        match notation {
            Notation::Number => self.number,
            order => Some(f64::from(self.days[order as usize]?) + self.fraction),
        }
    }

    /// Whether any notation can read it.
    pub fn is_time(&self) -> bool {
        NOTATIONS.iter().any(|&notation| self.at(notation).is_some())
    }
}

/// Reads labels one after another. Trying every format is slow, and most labels share their date.
#[derive(Default)]
pub(super) struct Stamps {
    /// The last date that had a time of day, up to the mark between them, and its days.
    date: String,
    days: [Option<i32>; 3],
}

impl Stamps {
    pub fn read(&mut self, label: &str) -> Stamp {
        // Adding zero makes one number of 0 and -0.
        let number = as_number(label).map(|number| number + 0.0);
        let mut stamp = Stamp { number, ..Stamp::default() };
        if label.len() > LONGEST_LABEL {
            return stamp;
        }
        if let Some((day, fraction)) = compact(as_whole(label)) {
            return Stamp { days: [Some(day); 3], fraction, number };
        }
        if number.is_some() {
            return stamp;
        }
        let label = without_weekday(label);
        let rest = label.strip_prefix(&self.date).filter(|_| !self.date.is_empty());
        if let Some(fraction) = rest.and_then(fraction_of_day) {
            return Stamp { days: self.days, fraction, number };
        }
        // C's `ctime` has the year last.
        if let Some(parts) = first_fit(&["%b %d %H:%M:%S %Y"], label) {
            return parts.to_datetime().map_or(stamp, |time| self.read(&time.to_string()));
        }
        let slashed = label.replace(MARKS, "/");
        let has_name = label.as_bytes().windows(3).any(|it| it.iter().all(u8::is_ascii_alphabetic));
        for (format, orders) in DATES {
            if !has_name && format.contains(['b', 'B']) {
                continue;
            }
            let Some((day, rest)) = dated(format, &slashed, label) else { continue };
            let Some(fraction) = fraction_of_day(rest) else { continue };
            stamp.fraction = fraction;
            for &order in orders {
                stamp.days[order as usize] = Some(day);
            }
            if rest.starts_with(BEFORE_A_TIME) {
                self.date = label[..=label.len() - rest.len()].into();
                self.days = stamp.days;
            }
            if orders == ORDERS {
                break;
            }
        }
        stamp
    }
}

/// The day and what follows it, if `label`, which is `slashed` but for its marks, has this format.
fn dated<'a>(format: &str, slashed: &str, label: &'a str) -> Option<(i32, &'a str)> {
    let (parts, length) = BrokenDownTime::parse_prefix(format, slashed).ok()?;
    let rest = label.get(length..)?;
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    // Two parts and a time, as in `2024-03 12`, are no month.
    if parts.day().is_none() && !rest.is_empty() {
        return None;
    }
    let year = parts.year().filter(|&year| year >= FIRST_YEAR)?;
    let date = Date::new(year, parts.month()?, parts.day().unwrap_or(1)).ok()?;
    Some((day_of(date), rest))
}

/// As `202403`, `20240301`, `2024030112` and `20240301T1200Z`.
fn compact(label: &str) -> Option<(i32, f64)> {
    let digits = label.bytes().take_while(u8::is_ascii_digit).count();
    let (date, rest) = match digits {
        6 if label.len() == digits => (Date::strptime("%Y%m%d", format!("{label}01")), ""),
        8 | 10 | 12 | 14 => (Date::strptime("%Y%m%d", &label[..8]), &label[8..]),
        _ => return None,
    };
    let years = if digits == 10 { COMPACT_YEARS_WITH_HOURS } else { COMPACT_YEARS };
    let date = date.ok().filter(|date| years.contains(&date.year()))?;
    Some((day_of(date), fraction_of_day(rest)?))
}

fn day_of(date: Date) -> i32 {
    (date.duration_since(EPOCH).as_secs_f64() / SECONDS_A_DAY) as i32
}

/// What follows a date, in days from its midnight in UTC.
fn fraction_of_day(text: &str) -> Option<f64> {
    let text = text.trim_start_matches(BEFORE_A_TIME);
    if text.is_empty() {
        return Some(0.0);
    }
    let (clock, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let clock = without_zone(clock);
    let offset = match without_zone(offset) {
        "" => 0,
        offset => first_fit(&OFFSETS, offset)?.offset()?.seconds(),
    };
    if offset.abs() > MOST_OFFSET {
        return None;
    }
    let seconds = if clock.is_empty() && offset == 0 { 0.0 } else { seconds_of(clock)? };
    Some((seconds - f64::from(offset)) / SECONDS_A_DAY)
}

fn without_zone(text: &str) -> &str {
    let text = text.trim_end();
    let bare = text.trim_end_matches(|c: char| c.is_ascii_uppercase());
    let is_zone = ZONE_LETTERS.contains(&(text.len() - bare.len())) || &text[bare.len()..] == "Z";
    if is_zone { bare.trim_end() } else { text }
}

/// Without a leading `Fri` or `Friday,`.
fn without_weekday(label: &str) -> &str {
    let Some((word, rest)) = label.split_once([' ', ',']) else { return label };
    let is_weekday =
        word.starts_with(char::is_alphabetic) && first_fit(&["%a", "%A"], word).is_some();
    if is_weekday { rest.trim_start() } else { label }
}

fn seconds_of(clock: &str) -> Option<f64> {
    let digits = clock.bytes().take_while(u8::is_ascii_digit).count();
    // Loggers write 9:30 as 930.
    if digits % 2 == 1 && digits > 1 {
        return seconds_of(&format!("0{clock}"));
    }
    // The end of a day, which is no hour to jiff.
    if let Some(rest) = clock.strip_prefix("24") {
        return Some(SECONDS_A_DAY + seconds_of(&format!("00{rest}"))?);
    }
    // Loggers part the fraction by a comma, and spreadsheets the PM by a narrow space.
    let time = first_fit(&TIMES_OF_DAY, clock)
        .or_else(|| first_fit(&TIMES_OF_DAY, &clock.replace(',', ".").replace('\u{202f}', " ")))?
        .to_time()
        .ok()?;
    Some(time.duration_since(Time::midnight()).as_secs_f64())
}

fn first_fit(formats: &[&str], text: &str) -> Option<BrokenDownTime> {
    formats.iter().find_map(|format| BrokenDownTime::parse(format, text).ok())
}
