//! Mistakes and mishaps.

use crate::{Folder, rows};

#[test]
fn mistakes_are_refused_with_the_reason() {
    let folder = Folder::new();
    folder.write("stream.csv", "time,0\n1,2\n");
    folder.write("long.csv", &rows("source,target", 1..20_000, |i| format!("{},{i}", i - 1)));
    let readings = folder.read("readings.csv");
    for (line, reason) in [
        ("next --nodes nodes.csv --count 37", "only 36 nodes"),
        ("place --nodes nodes.csv --count 37", "only 36"),
        ("place --nodes nodes.csv --count 3 --bandwidth 37", "from 1 to 36"),
        ("place --nodes nodes.csv --count 3 --share 0.5", "only with --strategy partial"),
        ("next --nodes nodes.csv --order 2", "only with --model paper"),
        ("next --nodes nodes.csv --model paper --history stream.csv", "do not apply"),
        ("next --nodes nodes.csv --model paper --order -1", "the order is -1"),
        ("next --nodes nodes.csv --width 2", "only with --neighbours or --radius"),
        ("next --nodes nodes.csv --cost price", "no column \"price\""),
        ("next --nodes nodes.csv --cost x", "must be positive"),
        ("next --nodes absent.csv", "absent.csv"),
        ("next --edges long.csv --model paper", "needs 16.0 GB"),
        ("track --nodes nodes.csv --stream stream.csv --filter lms --step 2", "below 2"),
        (
            "track --nodes nodes.csv --stream stream.csv --step 0.5",
            "--step does not apply to --filter auto",
        ),
        (
            "track --nodes nodes.csv --stream stream.csv --filter lms --sd sd.csv",
            "--sd does not apply",
        ),
        (
            "estimate --nodes nodes.csv --readings readings.csv --report ./readings.csv",
            "would lose data",
        ),
        ("estimate --nodes nodes.csv --readings readings.csv --plot map.png", "writes SVG"),
    ] {
        folder.refuses(line, reason);
    }
    assert_eq!(folder.read("readings.csv"), readings);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let output = folder
        .command("next --nodes nodes.csv --readings readings.csv")
        .stdout(writer)
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(141)
            && !String::from_utf8(output.stderr).unwrap().contains("error:")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    Folder::new().refuses("graph --nodes nodes.csv --write-edges /dev/full", "No space left");
}
