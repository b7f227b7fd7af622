//! `track`.

use crate::{Folder, column, numbers, rows, signal};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

/// Nodes 35 down to 1, with gaps, two empty frames at the start and one impulse.
pub fn stream(frames: std::ops::Range<u32>) -> String {
    let cell = |node: u32, time: u32| match (node, time) {
        (7, 40) => ",900".into(),
        _ if time < 2 || (node + time).is_multiple_of(5) => ",".into(),
        _ => format!(",{}", signal(node, time)),
    };
    let header: String = (1..36).rev().map(|node| format!(",{node}")).collect();
    rows(&format!("when{header}"), frames, |time| {
        format!("t{time}") + &(1..36).rev().map(|node| cell(node, time)).collect::<String>()
    })
}

#[test]
fn every_filter_fills_the_streams_layout() {
    let folder = Folder::new();
    folder.write("stream.csv", &stream(0..60));
    for filter in
        ["auto", "welsch", "lms", "lmp", "nlms --scale 1", "rls --scale 1", "ags --wanted next.csv"]
    {
        let (table, _) = folder.run(&format!(
            "track --nodes nodes.csv --stream stream.csv --plot last.svg --filter {filter}"
        ));
        assert!(
            table.starts_with("when,35,34,") && table.lines().next().unwrap().ends_with(",1,0")
        );
        assert_eq!(column(&table, 36)[..2], ["", ""]);
        let last: Vec<f64> = table
            .lines()
            .last()
            .unwrap()
            .split(',')
            .skip(1)
            .map(|cell| cell.parse().unwrap())
            .collect();
        assert!(
            last.iter()
                .zip((0..36).rev())
                .all(|(found, node)| (found - signal(node, 59)).abs() < 0.7),
            "{filter}"
        );
    }
}

#[test]
fn a_stream_cut_in_two_gives_the_same_output() {
    let folder = Folder::new();
    let run = |frames, state: &str| {
        folder.write("stream.csv", &stream(frames));
        let (table, _) = folder.run(&format!("track --nodes nodes.csv --stream stream.csv --sd sd.csv --outliers wild.csv --wanted next.csv --count 2 {state}"));
        [table, folder.read("sd.csv"), folder.read("wild.csv"), folder.read("next.csv")]
    };
    let (whole, first, second) =
        (run(0..60, ""), run(0..41, "--state state"), run(41..60, "--state state"));
    for part in 0..4 {
        assert_eq!(whole[part], first[part].clone() + second[part].split_once('\n').unwrap().1);
    }
    assert!(whole[2].contains("t40,7,900.0,") && numbers(&whole[3], 1).len() == 120);

    let saved = std::fs::read(folder.0.path().join("state")).unwrap();
    folder.refuses(
        "track --nodes nodes.csv --neighbours 3 --stream stream.csv --state state",
        "another graph",
    );
    folder.write("stream.csv", &(stream(60..62) + "t62,warm\n"));
    folder.refuses("track --nodes nodes.csv --stream stream.csv --state state", "line 4");
    assert_eq!(std::fs::read(folder.0.path().join("state")).unwrap(), saved);
}

#[test]
fn each_live_frame_is_answered_before_the_next_is_sent() {
    let folder = Folder::new();
    let mut child = folder
        .command("track --nodes nodes.csv --stream -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for line in stream(0..5).lines() {
        write!(input, "{line}\r\n").unwrap();
        assert_eq!(answers.next().unwrap().unwrap().split(',').next(), line.split(',').next());
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

/// The first line of the answer to a pipe that stays open after `text`; none if it is refused.
fn first_live_answer(text: &str) -> Option<String> {
    let folder = Folder::new();
    folder.write("nodes.csv", "id,x,y\nA,0,0\nB,1,0\nC,0,1\n");
    let mut command = folder.command("track --nodes nodes.csv --stream -");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(text.as_bytes()).unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let answer = answers.nth(1).map(Result::unwrap);
    drop(input);
    answers.for_each(drop);
    assert_eq!(child.wait().unwrap().success(), answer.is_some());
    answer
}

#[test]
fn a_live_stream_is_answered_or_refused_at_its_first_frame() {
    for head in [
        "\"Logger v1\ntime,A,B,rssi,batt",
        "Logger boot\n2024-03-01 12:00\nLatitude,50.1\nLongitude,8.1\ntime,A,B,rssi,batt",
        "#time,A,B,rssi,batt",
        "millis,A,B,rssi,batt",
    ] {
        let answer = first_live_answer(&format!("{head}\n1000,1.5,2.5,-70,3.3\n"));
        assert!(answer.unwrap().starts_with("1000,"), "{head}");
    }
    for text in ["time,wind,rain\n1000,1.5,2.5\n", "0,1.5,2.5\n1000,1.5,2.5\n"] {
        assert_eq!(first_live_answer(text), None);
    }
}

/// Nodes 0 to 35, with `gap` in the whole first frame and at node 7 from then on.
fn stream_with_gaps(gap: &str) -> String {
    let cell = |node: u32, time: u32| {
        if time == 0 || node == 7 { format!(",{gap}") } else { format!(",{}", signal(node, time)) }
    };
    let header: String = (0..36).map(|node| format!(",{node}")).collect();
    rows(&format!("time{header}"), 0..10, |time| {
        format!("t{time}") + &(0..36).map(|node| cell(node, time)).collect::<String>()
    })
}

#[test]
fn codes_and_declared_cells_are_gaps_to_every_filter() {
    let folder = Folder::new();
    for filter in ["auto", "welsch", "lms", "lmp", "nlms", "rls", "ags"] {
        let run = |gap: &str, flags: &str| {
            folder.write("stream.csv", &stream_with_gaps(gap));
            folder.run(&format!(
                "track --nodes nodes.csv --stream stream.csv --filter {filter} {flags}"
            ))
        };
        let (expected, plain_notes) = run("", "");
        let (table, notes) = run("-999.9", "");
        assert_eq!(table, expected, "{filter}");
        let (first, rest) = notes.split_once('\n').unwrap();
        assert!(first.contains("-999.9 (45 times)") && rest == plain_notes, "{notes}");

        assert_eq!(run("MM", "--missing -1e-3 --missing MM").0, expected);
        assert_eq!(run("-0.001", "--missing -1e-3 --missing none").0, expected);
        let (table, notes) = run("-999.9", "--missing none");
        assert!(table != expected && !notes.contains("-999.9"));
    }
    folder.write("stream.csv", &stream_with_gaps("MM"));
    folder.refuses("track --nodes nodes.csv --stream stream.csv", "--missing");
    folder.refuses("track --nodes nodes.csv --stream stream.csv --missing --seed=1", "next flag");
}

#[test]
fn a_long_stream_is_answered_as_the_wide_one() {
    let folder = Folder::new();
    folder.write("wide.csv", "time,7,3\n1,5,6\n2,,7\n3,6,8\n");
    folder.write("long.csv", "id,time,t,rh\n7,3,6,0\n7,1,5,0\n3,1,6,0\n3,2,7,0\n3,3,8,0\n");
    let track = "track --nodes nodes.csv --stream";
    let (wide, _) = folder.run(&format!("{track} wide.csv"));
    assert_eq!(folder.run(&format!("{track} long.csv --column t")).0, wide);
    folder.refuses(&format!("{track} wide.csv --column t"), "--column applies only");
}
