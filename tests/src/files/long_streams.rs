//! Streams with a row for each reading.

use super::*;
use crate::support::cases;
use proptest::prelude::*;

fn read(reader: &Reader, text: &str) -> Result<Drained, String> {
    with_file(text, |path| Drained::of(reader.stream(path, sites().names())?))
}

#[test]
fn the_columns_may_have_any_order_and_the_usual_names() {
    let plain = Reader::default();
    for (reader, head, row) in [
        (&plain, "time,id,value", "{t},{id},{v}"),
        (&plain, "Reading;Station ID;Timestamp;flag", "{v};{id};{t};ok"),
        (&plain, "sensor,day,value", "{id},{t},{v}"),
        (&plain, "An export\ndate,site,temp\n,,degC", "{t},{id},{v}"),
        (&plain.clone().with_column("rh"), "time,id,temp,rh", "{t},{id},0,{v}"),
        (&renaming(&[("where", "id"), ("T", "value")]), "when,where,T", "{t},{id},{v}"),
    ] {
        let rows = [["1", "B", "2"], ["1", "a", "1"], ["2", "C", "NA"], ["3", "C", "3"]];
        let fill = |[time, id, value]: [&str; 3]| {
            row.replace("{t}", time).replace("{id}", id).replace("{v}", value) + "\n"
        };
        let found = read(reader, &format!("{head}\n{}", rows.map(fill).concat())).unwrap();
        assert_eq!(found.values(), "1 2; ; 3", "{head}");
    }
    assert_refused(Drained::file("time,id,temp,rh\n1,A,2,3\n"), "--column temp");
    assert_eq!(Drained::file("time,site,A,B\n1,farm,2,3\n").unwrap().values(), "2 3");
}

#[test]
fn unknown_ids_are_as_unknown_columns() {
    let text = "time,id,value\n1,A,1\n1,Paris,warm\n1,B_Avg,2\n";
    assert_refused(Drained::file(text), "--rename B_Avg=B");
    let found = read(&renaming(&[("B_Avg", "B")]), text).unwrap();
    assert_eq!(found.values(), "1 2");
    assert_noted(&found.notes, "\"Paris\"");
    assert_refused(Drained::file("time,id,value\n1,Paris,1\n"), "no row is a node's");
}

#[test]
fn an_id_twice_at_one_time_is_not_lost() {
    let found = Drained::file("time,id,value\n1,A,1\n1,A,5\n1,B,2\n2,A,3\n2,A,3\n").unwrap();
    assert_eq!(found.values(), "1 2; 5; 3");
    assert_noted(&found.notes, "several values at \"1\"");
    assert_noted(&found.notes, "1 frame was skipped");
}

#[test]
fn labels_that_show_no_order_must_come_time_by_time() {
    let by_time = "time,id,value\nmon,A,1\nmon,B,2\ntue,A,3\ntue,B,4\n";
    assert_eq!(Drained::file(by_time).unwrap().values(), "1 2; 3 4");
    let by_id = "time,id,value\nmon,A,1\ntue,A,3\nmon,B,2\ntue,B,4\n";
    assert_refused(Drained::file(by_id), "sort the rows by time");
    let hours = "hour,id,value\n23,A,1\n23,B,2\n0,A,3\n0,B,4\n1,A,5\n1,B,6\n";
    assert_eq!(Drained::file(hours).unwrap().values(), "1 2; 3 4; 5 6");
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_long_file_gives_the_wide_ones_frames(
        cells in Just(Vec::from_iter(0..36)).prop_shuffle(),
        count in 1..36usize,
        is_by_id: bool,
    ) {
        check_against_wide(cells[..count].into(), is_by_id);
    }
}

/// Each of the `cells` is a time and one of three nodes, and its own reading.
fn check_against_wide(mut cells: Vec<usize>, is_by_id: bool) {
    if is_by_id {
        cells.sort_by_key(|cell| (cell % 3, cell / 3));
    }
    let label =
        |time: usize| if is_by_id { time.to_string() } else { format!("2024-03-{}", time + 1) };
    let mut long = String::from("time,id,value\n");
    for cell in &cells {
        long += &format!("{},{},{cell}\n", label(cell / 3), ["A", "B", "C"][cell % 3]);
    }
    let mut wide = String::from("time,A,B,C\n");
    for time in (0..12).filter(|&time| cells.iter().any(|cell| cell / 3 == time)) {
        let text = |cell: usize| if cells.contains(&cell) { cell.to_string() } else { "".into() };
        wide +=
            &format!("{},{}\n", label(time), [0, 1, 2].map(|node| text(3 * time + node)).join(","));
    }
    assert_eq!(Drained::file(&long).unwrap().frames, Drained::file(&wide).unwrap().frames);
}
