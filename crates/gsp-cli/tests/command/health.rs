//! `track` on sensors that fail.

use crate::{Folder, column, numbers, rows, signal};
use std::ops::Range;

/// Node 7 repeats its reading from 100 to 140, and node 20 from 150 on.
fn stream(frames: Range<u32>) -> String {
    let cell = |node: u32, time: u32| match (node, time) {
        (7, 100..140) => format!(",{}", signal(7, 99)),
        (20, 150..) => format!(",{}", signal(20, 149)),
        _ => format!(",{}", signal(node, time)),
    };
    let header: String = (0..36).map(|node| format!(",{node}")).collect();
    rows(&format!("time{header}"), frames, |time| {
        time.to_string() + &(0..36).map(|node| cell(node, time)).collect::<String>()
    })
}

#[test]
fn faults_are_listed_noted_and_left_out() {
    let folder = Folder::new();
    folder.write("stream.csv", &stream(0..180));
    let (table, notes) =
        folder.run("track --nodes nodes.csv --stream stream.csv --health health.csv");
    assert_eq!(folder.read("health.csv"), "id,fault,from,to\n7,stuck,100,140\n20,stuck,150,\n");
    assert!(notes.contains("the sensor 7 seems stuck since 100"), "{notes}");
    assert!((numbers(&table, 21)[179] - signal(20, 179)).abs() < 0.3);
    folder.refuses(
        "track --nodes nodes.csv --stream stream.csv --health h.csv --filter lms",
        "--health",
    );
    folder
        .refuses("track --nodes nodes.csv --stream stream.csv --health stream.csv", "an input too");
}

#[test]
fn a_live_run_logs_a_fault_when_it_is_found_and_when_it_ends() {
    let folder = Folder::new();
    for frames in [0..125, 125..180] {
        let mut command =
            folder.command("track --nodes nodes.csv --stream - --health health.csv --state state");
        let (reader, mut writer) = std::io::pipe().unwrap();
        let feeder = std::thread::spawn(move || {
            std::io::Write::write_all(&mut writer, stream(frames).as_bytes())
        });
        assert!(command.stdin(reader).output().unwrap().status.success());
        feeder.join().unwrap().unwrap();
    }
    let log = "id,fault,from,to\n7,stuck,100,\n7,stuck,100,140\n20,stuck,150,\n";
    assert_eq!(folder.read("health.csv"), log);
}

#[test]
fn estimates_keep_to_the_bounds() {
    let folder = Folder::new();
    folder.write("stream.csv", &stream(0..30));
    let (table, notes) = folder.run("track --nodes nodes.csv --stream stream.csv --bounds ,10.5");
    assert!(notes.contains("outside --bounds"));
    assert!(
        column(&table, 36).contains(&"10.5") && numbers(&table, 36).iter().all(|&it| it <= 10.5)
    );
}
