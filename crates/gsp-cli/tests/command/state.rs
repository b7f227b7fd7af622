//! `track --state` on frames that come twice and on a network that changes.

use crate::{Folder, column, rows, signal};
use std::ops::Range;

const TRACK: &str = "track --nodes nodes.csv --stream stream.csv";

/// Hourly from the first of March, with gaps.
fn stream(hours: Range<u32>, nodes: Range<u32>) -> String {
    let cell = |node: u32, hour: u32| match (node + hour) % 5 {
        0 => ",".into(),
        _ => format!(",{}", signal(node, hour)),
    };
    let header: String = nodes.clone().map(|node| format!(",{node}")).collect();
    rows(&format!("time{header}"), hours, |hour| {
        let cells: String = nodes.clone().map(|node| cell(node, hour)).collect();
        format!("2024-03-{:02} {:02}:00{cells}", 1 + hour / 24, hour % 24)
    })
}

#[test]
fn frames_fed_twice_are_skipped_with_a_count() {
    let folder = Folder::new();
    let run = |hours, flags: &str| {
        folder.write("stream.csv", &stream(hours, 0..30));
        folder.run(&format!("{TRACK} {flags}"))
    };
    let (whole, _) = run(0..60, "");
    let (first, _) = run(0..40, "--state state");
    let (second, notes) = run(25..60, "--state state");
    assert_eq!(first + second.split_once('\n').unwrap().1, whole);
    assert!(notes.contains("15 frames"), "{notes}");
}

#[test]
fn sensors_are_added_and_retired_but_another_network_is_refused() {
    let folder = Folder::new();
    let table = folder.read("nodes.csv");
    let lines = Vec::from_iter(table.lines());
    let run = |hours, nodes: Range<u32>| {
        folder.write(
            "nodes.csv",
            &rows(lines[0], nodes.clone(), |node| lines[1 + node as usize].into()),
        );
        folder.write("stream.csv", &stream(hours, nodes));
        folder.run(&format!("{TRACK} --state state"))
    };
    run(0..50, 0..34);
    let (table, notes) = run(50..51, 1..36);
    assert!(notes.contains("added: 2; retired: 1"), "{notes}");
    // Node 10 is not read in that frame.
    let estimate: f64 = column(&table, 10)[0].parse().unwrap();
    assert!((estimate - signal(10, 50)).abs() < 0.1);

    let saved = std::fs::read(folder.0.path().join("state")).unwrap();
    folder.write(
        "nodes.csv",
        &rows("id,x,y", 0..40, |node| format!("{node},{},{}", node * 17 % 41, node * node % 37)),
    );
    folder.refuses(&format!("{TRACK} --state state"), "another graph");
    assert_eq!(std::fs::read(folder.0.path().join("state")).unwrap(), saved);
}
