//! Putting a file's rows in order of time, unless its clock has started again.

use super::rows::Entry;
use super::stamp::{EPOCH, Notation};
use foldhash::HashMap;
use jiff::Span;
use jiff::civil::Weekday;
use std::cmp::Ordering;

const HOUR: f64 = 1.0 / 24.0;
/// Far above the rounding of a time in days, and below the step of any logger.
const ROUNDING: f64 = 1e-9;
/// Clocks are put back on a Sunday of these months, the first two being the southern autumn.
const AUTUMN: [i8; 5] = [3, 4, 9, 10, 11];
/// The hour that is repeated has begun by then, in every zone.
const END_OF_NIGHT: f64 = 4.0 * HOUR;
/// Years of two digits fall back by a century, less a step, after 68. In days.
const NEARLY_A_CENTURY: f64 = 95.0 * 365.0;
/// Years, serial dates and Unix times are above this, and hours and days of the year below.
const LEAST_OF_A_CALENDAR: f64 = 1000.0;
/// A counter that starts again rises in this many steps for each fall; shuffled rows do in one.
const RISES_TO_A_FALL: usize = 3;

/// Where a row belongs: at its time, or, in an hour that is repeated, after the first one's end.
pub(super) type Place = [f64; 2];

/// Gives the places of rows that come one after another.
#[derive(Default)]
pub(super) struct Places {
    last: Option<f64>,
    /// The time from which the clock was put back, until it is passed again.
    peak: Option<f64>,
}

impl Places {
    pub fn next(&mut self, at: f64) -> Place {
        self.peak = self.peak.filter(|&peak| (peak - HOUR..=peak).contains(&at));
        self.peak = self.peak.or(self.last.filter(|&last| is_put_back(last, at)));
        self.last = Some(at);
        self.peak.map_or([at, f64::NEG_INFINITY], |peak| [peak, at])
    }
}

fn is_put_back(from: f64, to: f64) -> bool {
    if to >= from || from - to > HOUR - ROUNDING || to.fract() > END_OF_NIGHT {
        return false;
    }
    let date = Span::new().try_days(to as i64).and_then(|days| EPOCH.checked_add(days));
    date.is_ok_and(|date| date.weekday() == Weekday::Sunday && AUTUMN.contains(&date.month()))
}

/// Sorts the rows, oldest first. False if their times wrap or restart, so that they stay as they are.
pub(super) fn sort(entries: &mut Vec<Entry>, notation: Notation) -> bool {
    let series = longest_series(entries);
    let count =
        |way| series.windows(2).filter(|pair| pair[1].at().total_cmp(&pair[0].at()) == way).count();
    let rises = count(Ordering::Greater);
    let falls = count(Ordering::Less);
    let restarts = match notation {
        Notation::Number => rises > 0 && counter_restarts(&series, rises, falls),
        _ => falls == 1 && rises > 1 && series.windows(2).any(turns_the_century),
    };
    if restarts {
        return false;
    }
    // An hour that is repeated shows only when it is read forwards.
    let is_newest_first = falls > RISES_TO_A_FALL * rises;
    if is_newest_first {
        entries.reverse();
    }
    let mut places = Places::default();
    let mut placed = Vec::from_iter(entries.drain(..).map(|it| (places.next(it.at()), it)));
    placed.sort_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    entries.extend(placed.into_iter().map(|(_, entry)| entry));
    true
}

fn turns_the_century(pair: &[&Entry]) -> bool {
    pair[0].at() - pair[1].at() > NEARLY_A_CENTURY
}

/// All rows of a wide stream. Of a long one, whose times start again with each id, those of one node.
fn longest_series(entries: &[Entry]) -> Vec<&Entry> {
    let mut counts = HashMap::<usize, usize>::default();
    for node in entries.iter().filter_map(|entry| entry.node) {
        *counts.entry(node).or_default() += 1;
    }
    let node = counts.into_iter().max_by_key(|&(node, count)| (count, node)).map(|(node, _)| node);
    entries.iter().filter(|entry| entry.node == node).collect()
}

/// Whether plain numbers that are out of order count the hours of a day, or the time since a boot.
fn counter_restarts(series: &[&Entry], rises: usize, falls: usize) -> bool {
    let times = Vec::from_iter(series.iter().map(|entry| entry.at()));
    let least = times.iter().copied().fold(f64::INFINITY, f64::min);
    let most = times.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if falls == 0 || least >= LEAST_OF_A_CALENDAR && 2.0 * least > most {
        return false;
    }
    // A number that comes back has the same readings if exports overlap, and others if it wraps.
    let mut first = HashMap::<u64, &Entry>::default();
    let mut alike = 0;
    let mut unlike = 0;
    let mut returns = 0;
    for run in series.chunk_by(|a, b| a.at() == b.at()) {
        let Some(earlier) = first.insert(run[0].at().to_bits(), run[0]) else { continue };
        returns += 1;
        unlike += usize::from(earlier.frame.readings != run[0].frame.readings);
        alike +=
            usize::from(earlier.frame.readings == run[0].frame.readings && !run[0].frame.is_idle());
    }
    let is_one_correction = alike == 0 && unlike == 1;
    if returns > 0 && !is_one_correction {
        return unlike >= alike;
    }
    // A counter falls most of the way to zero, and does not leap back as after a row that is late.
    let starts_again = |row: usize| {
        let peak = times[row - 1];
        times[row] < peak.min(peak / 2.0) && times.get(row + 1).is_none_or(|&next| next < peak)
    };
    (falls == 1 || rises >= RISES_TO_A_FALL * falls) && (1..times.len()).any(starts_again)
}
