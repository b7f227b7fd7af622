//! Which notation a column of labels is in, judged from all that have been seen.

use super::stamp::Notation::{self, DayFirst, MonthFirst, Number, YearFirst};
use super::stamp::{NOTATIONS, ORDERS, Stamp};
use crate::vocabulary::has_word;
use indexmap::IndexSet;
use std::cmp::Reverse;

/// How many dates are kept to compare the orders by: a few months of days, or years of months.
const MOST_DATES: usize = 100;
/// Steps within this ratio are even. The months differ by 31 to 28.
const EVEN: f64 = 1.15;
/// Digits alone are dates if this share of them can be. The others are then mistyped.
const COMPACT_SHARE: f64 = 0.75;

/// What a column's name may hold to say that its labels are no times.
pub(super) const LABELS: &str = "labels";
/// What it may hold to declare an order, marks aside. The year's comes first: it ends as the month's.
const DECLARATIONS: [(&str, Notation); 3] =
    [("yymmdd", YearFirst), ("ddmm", DayFirst), ("mmdd", MonthFirst)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    /// They are no times.
    Labels,
    Certain(Notation),
    /// Another order can read them too, but makes less sense of them.
    Likely(Notation),
    /// There is only one date, so the order changes no step. This one can lose no later frame.
    Guessed(Notation),
    /// Day first and month first give other steps, and neither is better.
    Ambiguous,
}

#[derive(Default)]
pub(super) struct Evidence {
    pub is_declared_as_labels: bool,
    declared: Option<Notation>,
    labels: usize,
    /// How many of them each notation can read.
    read: [usize; 4],
    /// The first dates, in each order.
    dates: IndexSet<[Option<i32>; 3]>,
    do_orders_differ: bool,
    /// Hardly anybody who writes dots puts the month first.
    is_dotted: bool,
}

impl Evidence {
    /// `name` is the column's, and `known` the order if the columns show it.
    pub fn new(name: &str, known: Option<Notation>) -> Self {
        let letters = name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let declared = DECLARATIONS.iter().find(|(sign, _)| letters.contains(sign));
        Self {
            is_declared_as_labels: has_word(name, LABELS),
            declared: known.or(declared.map(|&(_, order)| order)),
            ..Self::default()
        }
    }

    pub fn add(&mut self, label: &str, stamp: &Stamp) {
        self.labels += 1;
        for notation in NOTATIONS {
            self.read[notation as usize] += usize::from(stamp.at(notation).is_some());
        }
        if stamp.days == [None; 3] {
            return;
        }
        self.do_orders_differ |= stamp.days != [stamp.days[0]; 3];
        self.is_dotted = label.matches('.').count() > 1;
        if self.dates.len() < MOST_DATES {
            self.dates.insert(stamp.days);
        }
    }

    /// Takes back labels that no notation could read.
    pub fn discount(&mut self, labels: usize) {
        self.labels -= labels;
    }

    /// `after` is the time that the stream is known to follow on.
    pub fn verdict(&self, after: Option<f64>) -> Verdict {
        let numbers = self.read(Number);
        let dates = ORDERS.map(|order| self.read(order)).into_iter().max().unwrap_or(0);
        let times = numbers.max(dates);
        if self.is_declared_as_labels || times == 0 || 2 * times < self.labels {
            return Verdict::Labels;
        }
        if (dates as f64) < COMPACT_SHARE * numbers as f64 {
            return Verdict::Certain(Number);
        }
        if self.declared.is_some() || !self.do_orders_differ {
            return Verdict::Certain(self.declared.unwrap_or(DayFirst));
        }
        let day = self.course(DayFirst);
        let month = self.course(MonthFirst);
        let year = self.course(YearFirst);
        let most_read = self.read(DayFirst).max(self.read(MonthFirst));
        let mut rivals = vec![day, month];
        rivals.retain(|rival| self.read(rival.order) == most_read);
        // Nearly any 01/02/03 can begin with the year, so that needs a reason of its own.
        let is_direct = rivals.iter().all(|rival| year.length() < rival.length());
        let years = self.read(YearFirst);
        if years > 2 * most_read || years >= most_read && is_direct && year.is_monotone() {
            return Verdict::Likely(YearFirst);
        }
        match &rivals[..] {
            [day, month] => self.between(day, month, after),
            _ => Verdict::Certain(rivals[0].order),
        }
    }

    fn between(&self, day: &Course, month: &Course, after: Option<f64>) -> Verdict {
        if day.days == month.days {
            return Verdict::Likely(DayFirst);
        }
        let merit = |it: &Course| (it.is_monotone(), it.even_steps(), Reverse(it.distance(after)));
        if merit(day) != merit(month) {
            return Verdict::Likely(if merit(day) > merit(month) { DayFirst } else { MonthFirst });
        }
        if let ([by_day], [by_month]) = (&day.days[..], &month.days[..]) {
            // A date that is too late would have a resumed run skip the frames up to it.
            let is_day_first = self.is_dotted || by_day < by_month;
            return Verdict::Guessed(if is_day_first { DayFirst } else { MonthFirst });
        }
        if !day.is_like(month) {
            return Verdict::Ambiguous;
        }
        Verdict::Likely(if day.length() <= month.length() { DayFirst } else { MonthFirst })
    }

    fn read(&self, notation: Notation) -> usize {
        self.read[notation as usize]
    }

    fn course(&self, order: Notation) -> Course {
        let days = self.dates.iter().filter_map(|days| days[order as usize]);
        Course { order, days: days.map(f64::from).collect() }
    }
}

/// A column's distinct dates as one order reads them, from top to bottom.
struct Course {
    order: Notation,
    days: Vec<f64>,
}

impl Course {
    fn length(&self) -> f64 {
        steps(&self.days).map(f64::abs).sum()
    }

    fn is_monotone(&self) -> bool {
        self.days.is_sorted() || self.days.iter().rev().is_sorted()
    }

    fn sorted_steps(&self) -> Vec<f64> {
        let mut days = self.days.clone();
        days.sort_by(f64::total_cmp);
        steps(&days).collect()
    }

    /// A day, if there is no step.
    fn least_step(&self) -> f64 {
        self.sorted_steps().into_iter().reduce(f64::min).unwrap_or(1.0)
    }

    fn even_steps(&self) -> usize {
        let longest = EVEN * self.least_step();
        self.sorted_steps().into_iter().filter(|&step| step <= longest).count()
    }

    /// The days from `after` to the nearest date. Those before it count double, since streams go on.
    fn distance(&self, after: Option<f64>) -> Option<i64> {
        let after = after?.floor();
        self.days.iter().map(|day| (day - after).max(2.0 * (after - day)) as i64).min()
    }

    /// Whether the two have the same steps, each in its own unit.
    fn is_like(&self, other: &Self) -> bool {
        let unit = self.least_step() / other.least_step();
        let mut pairs = steps(&self.days).zip(steps(&other.days));
        pairs.all(|(own, others)| (1.0 / EVEN..=EVEN).contains(&(own / others / unit)))
    }
}

fn steps(days: &[f64]) -> impl Iterator<Item = f64> {
    days.windows(2).map(|pair| pair[1] - pair[0])
}
