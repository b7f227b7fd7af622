//! Streams that cannot be read ahead, and must go on.
#![cfg(unix)]

use super::times::MARCH;
use super::*;
use std::io::Write;
use std::os::fd::AsRawFd;

/// A stream of a pipe that has been sent `text`, which must fit its buffer, and the open end.
pub fn opened(
    text: impl AsRef<[u8]>,
) -> (impl FnOnce() -> Result<Stream, gsp_io::Error>, impl Write) {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(text.as_ref()).unwrap();
    let open = move || {
        Stream::open(Path::new(&format!("/dev/fd/{}", reader.as_raw_fd())), sites().names())
    };
    (open, writer)
}

pub fn piped(text: impl AsRef<[u8]>, adjust: fn(Stream) -> Stream) -> Result<Drained, String> {
    let (open, _) = opened(text);
    open().map(adjust).and_then(Drained::of).map_err(|error| error.to_string())
}

fn read(text: impl AsRef<[u8]>) -> Drained {
    piped(text, |stream| stream).unwrap()
}

#[test]
fn a_bad_cell_is_a_gap_and_a_bad_row_is_skipped() {
    for (row, values, shown) in [
        (&b"3,ERR,6"[..], "6; ", "\"ERR\" is not a number"),
        (b"3,5\xff,6", "6; ", "5\u{fffd}"),
        (b"3,\"5,000\",6", "6; ", "5,000"),
        (b"3,5,6,7", "", "\"3,5,6,7\" is skipped"),
        (b"3,\"5,6", "", "never closed"),
        (b"3\0?,5,6", "", "is not a time"),
        (b"time,A", "", "is not a time"),
    ] {
        let text = [b"time,A,B\n1,1,2\n2,3,4\n", row, b"\n4,7,8\n"].concat();
        let found = read(&text);
        assert_eq!(found.values(), format!("1 2; 3 4; {values}7 8"));
        assert_noted(&found.notes, shown);
        assert_noted(&found.notes, "line 4");
    }
    assert_eq!(read("time,A\n1,2,3\n2,4\n").values(), "4");
}

#[test]
fn notes_do_not_flood() {
    let rows = String::from_iter((0..300).map(|time| format!("{time},ERR,1\n")));
    let found = read(format!("time,A,B\n{rows}"));
    assert!(found.frames.len() == 300 && found.notes.len() < 10);
    assert_noted(&found.notes, "300 bad cells");
}

#[test]
fn another_header_ends_a_pipe() {
    for header in ["time,B,A", "time,A,C", "time,B", "time,A,B,C"] {
        let text = format!("time,A,B\n1,1,2\n{header}\n2,3,4\n");
        assert_refused(piped(text, |stream| stream), "line 3: the header");
    }
}

#[test]
fn repeated_frames_are_skipped_and_late_ones_answered() {
    let found = read("time,A\n1,5\n2,6\n1,5\n2,6\n4,7\n3,8\n2,9\n");
    assert_eq!(found.values(), "5; 6; 7; 8; 9");
    assert_eq!(found.notes.len(), 2);
    assert_noted(&found.notes, "2 frames were skipped");
    assert_noted(&found.notes, "steps back to \"3\"");
    assert_eq!(read("time,A\nmon,1\nmon,1\n").frames.len(), 2);
    assert_eq!(read("hour,A\n0,0\n12,0\n0,0\n12,0\n").frames.len(), 4);
}

#[test]
fn a_pipe_that_runs_newest_first_is_refused() {
    let text = labelled(&["2024-03-04", "2024-03-03", "2024-03-02", "2024-03-01"]);
    assert_refused(piped(&text, |stream| stream), "the newest frame comes first");
    assert_eq!(piped(&text, Stream::in_any_order).unwrap().frames.len(), 4);
}

#[test]
fn the_order_of_day_and_month_is_settled_as_the_rows_come() {
    let times = [None, None, Some(MARCH + 1.0), Some(MARCH + 12.0)];
    for labels in [
        ["01/03/2024 6:00", "01/03/2024 12:00", "02/03/2024 0:00", "13/03/2024 0:00"],
        ["03/01/2024 6:00", "03/01/2024 12:00", "03/02/2024 0:00", "03/13/2024 0:00"],
    ] {
        assert_eq!(read(labelled(&labels)).times(), times);
        let resumed = piped(labelled(&labels), |stream| stream.after(MARCH + 0.25)).unwrap();
        assert_eq!(resumed.times(), [Some(MARCH + 0.5), times[2], times[3]]);
    }
}

#[test]
fn a_resumed_pipe_skips_only_its_leading_frames() {
    let found = piped(labelled(&["1", "2", "3", "1"]), |stream| stream.after(2.0)).unwrap();
    assert_eq!(found.values(), "3; 4");
    assert_noted(&found.notes, "line 2: \"1\" is not later");
    assert_noted(&found.notes, "2 frames were skipped");
}

#[test]
fn a_long_frame_is_given_when_it_is_complete_or_the_next_begins() {
    let (open, mut input) = opened("time,id,value\n1,C,3\n1,Z,9\n1,A,1\n1,B,\n");
    let mut stream = open().unwrap();
    let mut next = || stream.next().map(|frame| frame.unwrap().readings.len());
    assert_eq!(next(), Some(2));
    input.write_all(b"1,A,1\n2,A,4\n3,A,5\n").unwrap();
    assert_eq!(next(), Some(1));
    drop(input);
    assert_eq!([next(), next()], [Some(1), None]);
    assert_noted(&stream.take_notes(), "unknown id \"Z\"");
}
