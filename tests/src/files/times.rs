//! The times of a file's frames, and their order.

use super::*;
use crate::support::cases;
use proptest::prelude::*;

/// 2024-03-01, as a spreadsheet has it.
pub const MARCH: f64 = 45352.0;

fn read(labels: &[impl AsRef<str>]) -> Result<Drained, String> {
    Drained::file(&labelled(labels))
}

/// Days from the first of March.
#[track_caller]
fn assert_days(found: &Drained, days: &[f64]) {
    let times = Vec::from_iter(found.times().into_iter().flatten().map(|at| at - MARCH));
    assert_eq!(times.len(), days.len(), "{:?}", found.labels());
    let is_close = times.iter().zip(days).all(|(a, b)| (a - b).abs() < 1e-8);
    assert!(is_close, "{:?} are {times:?}", found.labels());
}

#[test]
fn every_form_of_a_time_lies_on_the_spreadsheets_axis() {
    for (labels, day) in [
        ("2024-03-01|2024/3/1|20240301|20240301.0|1 Mar 2024|01-MAR-24|01MAR2024", 0.0),
        ("March 1, 2024|1 March 2024|Mar 1 2024|2024-02-29 24:00|2024-03-01 12:00 AM", 0.0),
        ("2024-03|202403|Mar 2024|March 2024|03/2024|45352", 0.0),
        ("2024-03-13T18:00|2024-03-13 18:00:00|2024-03-13T18:00:00.000Z|2024-03-13 18", 12.75),
        ("2024-03-13 18:00 UTC|2024-03-13T19:30+01:30|2024-03-13 13:00:00 -0500", 12.75),
        ("2024-03-14T03:00+09|2024-03-13 19:00 GMT+01:00|45364,75|45364.75", 12.75),
        ("13/03/2024 18:00|13.3.2024 18:00|13-03-24 18:00|3/13/2024 6:00 PM|3/13/24 6 pm", 12.75),
        ("2024031318|202403131800|20240313180000|20240313T1800Z|2024031318:00", 12.75),
        ("2024-03-01 00:00:43.2|2024-03-01T00:00:43.200Z", 0.0005),
        ("2024-03-13 18:00:00 CET|Wed, 13 Mar 2024 18:00:00 GMT|Wed Mar 13 18:00:00 2024", 12.75),
        (
            "13.03.2024 18.00|2024-03-13 18:00:00,000|Wednesday, March 13, 2024 6:00\u{202f}PM",
            12.75,
        ),
        ("2024-03-01 130|2024-03-01 0130", 0.0625),
    ] {
        for label in labels.split('|') {
            assert_days(&read(&[label]).unwrap(), &[day]);
        }
    }
    assert_days(&Drained::file("yy,mm,dd,hh,A\n24,3,2,6,1\n").unwrap(), &[1.25]);
}

#[test]
fn digits_are_dates_only_where_the_column_shows_it() {
    assert_days(&read(&["20240228", "20240229", "20240301"]).unwrap(), &[-2.0, -1.0, 0.0]);
    for first in [200_001, 1_709_251_200, 1_801_011_200, 7] {
        let numbers = Vec::from_iter((first..first + 60).map(f64::from));
        let found = read(&Vec::from_iter(numbers.iter().map(f64::to_string))).unwrap();
        assert!(found.times().into_iter().flatten().eq(numbers));
    }
}

#[test]
fn labels_that_are_no_times_keep_their_order() {
    for labels in [
        ["tue", "mon", "mon", "7"],
        ["23:00", "23:30", "00:00", "00:30"],
        ["12-31T23:00", "01-01T00:00", "01-01T01:00", "01-01T02:00"],
        ["Mar 30", "Mar 31", "Apr 01", "Apr 02"],
    ] {
        let found = read(&labels).unwrap();
        assert_eq!((found.labels(), found.times()), (labels.into(), vec![None; 4]));
        assert_eq!(found.notes, [""; 0]);
    }
    assert_eq!(Drained::file("time (labels),A\n2,1\n1,1\n").unwrap().times(), [None; 2]);
}

#[test]
fn the_whole_column_settles_the_order_of_day_and_month() {
    for (labels, days) in [
        (&["01/03/2024", "02/04/2024", "13/04/2024"][..], &[0.0, 32.0, 43.0][..]),
        (&["03/01/2024", "04/02/2024", "04/13/2024"], &[0.0, 32.0, 43.0]),
        (&["01/03/2024", "02/03/2024", "05/03/2024"], &[0.0, 1.0, 4.0]),
        (&["03/05/24", "03/02/24", "03/01/24"], &[0.0, 1.0, 4.0]),
        (&["01/11/2023", "01/12/2023", "01/01/2024", "01/02/2024"], &[-121.0, -91.0, -60.0, -29.0]),
        (&["03/01/2024 23:00", "03/02/2024 00:00"], &[23.0 / 24.0, 1.0]),
        (&["30/03/24", "31/03/24", "01/04/24"], &[29.0, 30.0, 31.0]),
        (&["24/03/30", "24/03/31", "24/04/01"], &[29.0, 30.0, 31.0]),
        (&["01.03.2024 06:00", "01.03.2024 12:00"], &[0.25, 0.5]),
    ] {
        assert_days(&read(labels).unwrap(), days);
    }
    assert_noted(&read(&["01/03/2024", "02/03/2024"]).unwrap().notes, "with the day first");
}

#[test]
fn a_resumed_stream_keeps_its_order_of_day_and_month_over_any_short_gap() {
    for (last, first) in (1..9).flat_map(|last| (1..4).map(move |gap| (last, last + gap))) {
        let by_day = [first, first + 1].map(|day| format!("{day:02}/03/2024"));
        let by_month = [first, first + 1].map(|day| format!("03/{day:02}/2024"));
        for labels in [by_day, by_month] {
            let after = MARCH + f64::from(last - 1);
            let open = |path: &_| Drained::of(Stream::open(path, sites().names())?.after(after));
            let found = with_file(labelled(&labels), open).unwrap();
            assert_days(&found, &[f64::from(first - 1), f64::from(first)]);
        }
    }
}

#[test]
fn rows_in_a_form_that_is_not_read_are_never_lost_in_silence() {
    assert_refused(read(&["Sep 2024", "Nov 2024", "Dez 2024"]), "Dez 2024");
    assert_noted(&read(&["2024 KW 9", "2024 KW 8"]).unwrap().notes, "no form of time");
    let dry = "day,step,A\n2024-03-01,a,0\n2024-03-01,b,0\n2024-03-01,c,0\n";
    assert_eq!(Drained::file(dry).unwrap().labels().len(), 3);
    assert_days(&Drained::file("Datum;Uhrzeit;A\n13.03.2024;18:00;1\n").unwrap(), &[12.75]);
}

#[test]
fn dates_that_stay_ambiguous_are_refused_with_a_remedy() {
    let text = labelled(&["03/04/2024", "04/03/2024"]);
    assert_refused(Drained::file(&text), "--rename 'time=time (dd/mm)'");
    let open = |reader: Reader| with_file(&text, |path| reader.stream(path, sites().names()));
    for (name, values) in [("time (dd/mm)", "2; 1"), ("Date (MM/DD/YYYY)", "1; 2")] {
        let found = Drained::of(open(renaming(&[("time", name)])).unwrap()).unwrap();
        assert_eq!(found.values(), values);
    }
    assert!(
        with_file(&text, |path| Drained::of(Stream::open(path, sites().names())?.in_any_order()))
            .is_ok()
    );
}

#[test]
fn clocks_that_wrap_or_are_put_back_keep_the_files_order() {
    for labels in [
        "22 23 0 1 2",
        "9 12 15 9 12 15",
        "364 365 1 2",
        "50000 51000 52000 120 1120",
        "2024-10-27T02:00 2024-10-27T02:30 2024-10-27T02:00 2024-10-27T02:30 2024-10-27T03:00",
        "2024-11-03T00:00 2024-11-03T01:00 2024-11-03T01:00 2024-11-03T02:00",
        "29/12/68 30/12/68 31/12/68 01/01/69",
    ] {
        let labels = Vec::from_iter(labels.split(' '));
        let rows = Vec::from_iter((1..=labels.len()).map(|row| row.to_string()));
        assert_eq!(read(&labels).unwrap().values(), rows.join("; "), "{labels:?}");
    }
    let dry = Drained::file("hour,A\n0,0\n12,0\n0,0\n12,0\n").unwrap();
    assert_eq!(dry.labels(), ["0", "12", "0", "12"]);
    let newest_first = ["03:00", "02:40", "02:20", "02:00", "02:40", "02:20", "02:00", "01:40"];
    let found = read(&newest_first.map(|time| format!("2024-10-27 {time}"))).unwrap();
    assert_eq!(found.values(), "8; 7; 6; 5; 4; 3; 2; 1");
}

#[test]
fn overlapping_exports_count_once() {
    let text = "time,A\n0,5\n1,6\n2,7\n3,8\ntime,A\n1,6\n2,7\n3,9\n4,1\n";
    let found = Drained::file(text).unwrap();
    assert_eq!(found.values(), "5; 6; 7; 8; 9; 1");
    assert_noted(&found.notes, "2 frames were skipped for repeating");
    assert_noted(&found.notes, "not in order of time");
    assert_eq!(read(&["1", "0", "2", "4", "3"]).unwrap().values(), "2; 1; 3; 5; 4");
}

#[test]
fn a_footer_is_skipped_and_a_mistyped_time_is_an_error() {
    let found = Drained::file("time,A\n2024-03-01,1\nTotal,n=1\nMean,1\n,3\n").unwrap();
    assert_eq!(found.values(), "1");
    assert_noted(&found.notes, "line 3: \"Total\" is no time");
    for typo in ["2024-03-O2", "2024-02-30", "", "lost"] {
        let text = labelled(&["2024-03-01", typo, "2024-03-03"]);
        assert_refused(Drained::file(&text), "line 3");
        let history =
            |path: &Path| Drained::of(Stream::open(path, sites().names())?.in_any_order());
        assert_eq!(with_file(text, history).unwrap().frames.len(), 3);
    }
    assert_refused(read(&["28/02/24", "29/02/24", "30/02/24", "02/03/24"]), "line 4");
    assert_refused(read(&["20240227", "20240228", "20240229", "20240230"]), "line 5");
}

#[test]
fn a_resumed_file_skips_what_is_not_later() {
    let after = |labels: &[&str], time| {
        let open = |path: &Path| Drained::of(Stream::open(path, sites().names())?.after(time));
        with_file(labelled(labels), open).unwrap()
    };
    let found = after(&["2024-03-02", "2024-03-01", "2024-03-03"], MARCH + 1.0);
    assert_days(&found, &[2.0]);
    assert_noted(&found.notes, "2 frames were skipped for not being later");
    assert_days(&after(&["02/03/2024"], MARCH), &[1.0]);
    assert_days(&after(&["03/02/2024"], MARCH), &[1.0]);
    assert_days(&after(&["01/04/2024", "01/05/2024"], MARCH), &[31.0, 61.0]);
    assert_eq!(after(&["22", "23", "0", "1"], 23.0).frames.len(), 4);
    assert_eq!(after(&["mon", "tue"], MARCH).frames.len(), 2);
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn rows_in_any_order_give_the_same_frames(
        hours in Just(Vec::from_iter(0..80)).prop_shuffle(),
        count in 1..80usize,
        form in 0..4usize,
    ) {
        check_sorting(&hours[..count], form);
    }

    #[test]
    fn no_label_upsets_the_reader(
        labels in prop::collection::vec("([0-9]{1,4}|[-/.:+ T]|24|2024|Mar|PM|Z|é|e99){0,12}", 1..6),
    ) {
        check_soundness(&labels);
    }
}

/// The `hours` count from the 13th of March.
fn check_sorting(hours: &[u32], form: usize) {
    let label = |&hours: &u32| {
        let (day, hour) = (13 + hours / 24, hours % 24);
        match form {
            0 => format!("2024-03-{day}T{hour:02}:00Z"),
            1 => format!("{day}.03.2024 {hour}:00"),
            2 => format!("202403{day}{hour:02}"),
            _ => (MARCH + 12.0 + f64::from(hours) / 24.0).to_string(),
        }
    };
    let mut days = Vec::from_iter(hours.iter().map(|&hour| 12.0 + f64::from(hour) / 24.0));
    days.sort_by(f64::total_cmp);
    assert_days(&read(&Vec::from_iter(hours.iter().map(label))).unwrap(), &days);
}

fn check_soundness(labels: &[String]) {
    let Ok(found) = read(labels) else { return };
    let times = found.times();
    assert!(times.iter().all(Option::is_none) || times.iter().all(|at| at.unwrap().is_finite()));
}
