//! `track` on a pipe: its state, its lock and its side files.
#![cfg(unix)]

use crate::streams::stream;
use crate::{Folder, column};
use std::io::{BufRead, BufReader, Lines, Write};
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::Duration;

const TRACK: &str = "track --nodes nodes.csv --state state --stream";

/// A run whose pipe stays open.
struct Live {
    child: Child,
    input: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Folder {
    fn start(&self) -> Live {
        let mut command = self.command(&format!("{TRACK} -"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = child.stdin.take().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        Live { child, input, answers }
    }

    /// A run that has answered these frames.
    fn answering(&self, frames: Range<u32>) -> Live {
        let mut live = self.start();
        live.input.write_all(stream(frames.clone()).as_bytes()).unwrap();
        assert!(live.answers.nth(frames.len()).is_some());
        live
    }

    fn state(&self) -> Vec<u8> {
        std::fs::read(self.0.path().join("state")).unwrap_or_default()
    }

    /// The notes of a run on a pipe that ends after `text`, and whether it succeeded.
    fn pipe(&self, text: &str, flags: &str) -> (String, bool) {
        self.write("sent.csv", text);
        self.shell(&format!("cat sent.csv | gsp {TRACK} - {flags}"))
    }
}

/// What a file of these frames leaves.
fn state_after(frames: Range<u32>) -> Vec<u8> {
    let folder = Folder::new();
    folder.write("stream.csv", &stream(frames));
    folder.run(&format!("{TRACK} stream.csv"));
    folder.state()
}

#[test]
fn a_silent_pipes_state_catches_up_and_is_locked_until_a_kill() {
    let folder = Folder::new();
    let mut live = folder.answering(0..12);
    let expected = state_after(0..12);
    // The limit only keeps a failure from hanging.
    let has_caught_up = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        folder.state() == expected
    });
    assert!(has_caught_up);

    folder.write("sd.csv", "earlier\n");
    folder.shell("ln -s state link");
    for state in ["state", "link"] {
        let line = format!("track --nodes nodes.csv --stream - --sd sd.csv --state {state}");
        folder.refuses(&line, "another process is using this state");
    }
    assert_eq!(folder.read("sd.csv"), "earlier\n");
    live.child.kill().unwrap();
    live.child.wait().unwrap();
    assert!(folder.pipe(&stream(12..14), "").1);
}

#[test]
fn a_signal_saves_the_state_and_then_ends_the_run() {
    for number in [2, 15] {
        let folder = Folder::new();
        let mut live = folder.answering(0..12);
        assert!(folder.shell(&format!("kill -{number} {}", live.child.id())).1);
        assert_eq!(live.child.wait().unwrap().signal(), Some(number));
        assert!(folder.state() == state_after(0..12));
    }
}

#[test]
fn the_state_is_saved_when_the_reader_goes_away() {
    let folder = Folder::new();
    let Live { mut child, mut input, answers } = folder.answering(0..12);
    drop(answers);
    // A process that another test is starting may hold the reader's end for a moment.
    let mut sent = 12;
    while child.try_wait().unwrap().is_none() {
        let _ = writeln!(input, "{}", stream(sent..sent + 1).lines().last().unwrap());
        sent += 1;
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(child.wait().unwrap().code(), Some(141));
    assert!((13..=sent).any(|end| folder.state() == state_after(0..end)));
}

#[test]
fn a_resumed_run_adds_to_its_side_files() {
    let flags = "--sd sd.csv --outliers wild.csv --wanted next.csv";
    let files = |folder: &Folder| ["sd.csv", "wild.csv", "next.csv"].map(|name| folder.read(name));
    let whole = Folder::new();
    whole.pipe(&stream(0..50), flags);
    let parts = Folder::new();
    parts.write("sd.csv", &whole.read("sd.csv"));
    parts.pipe(&stream(0..30), flags);
    parts.write("next.csv", parts.read("next.csv").trim_end());
    parts.pipe(&stream(30..50), flags);
    assert_eq!(files(&parts), files(&whole));
}

#[test]
fn a_side_file_with_other_columns_is_kept_beside_the_new_one() {
    let folder = Folder::new();
    folder.write("sd.1.csv", "taken");
    folder.pipe("time,0,1\n1,5,6\n", "--sd sd.csv");
    let first = folder.read("sd.csv");
    let (notes, _) = folder.pipe("time,1,0\n2,6,5\n", "--sd sd.csv");
    assert!(notes.contains("sd.2.csv"), "{notes}");
    assert_eq!([folder.read("sd.1.csv"), folder.read("sd.2.csv")], ["taken", &first]);
    let second = folder.read("sd.csv");
    assert!(second.starts_with("time,1,0,") && column(&second, 0) == ["2"]);
}

#[test]
fn a_failed_start_leaves_the_side_files() {
    let folder = Folder::new();
    folder.write("sd.csv", "earlier\n");
    for text in ["time,wind\n1,2\n", "time,0,1\ntime,1,0\n"] {
        assert!(!folder.pipe(text, "--sd sd.csv").1);
        assert_eq!(folder.read("sd.csv"), "earlier\n");
    }
}

#[test]
fn an_error_saves_what_was_answered() {
    let folder = Folder::new();
    assert!(!folder.pipe(&(stream(0..12) + "when,1,2\n"), "").1);
    assert!(folder.state() == state_after(0..12));
}

#[test]
fn a_note_does_not_wait_for_the_next_frame() {
    let folder = Folder::new();
    let mut command = folder.command("track --nodes nodes.csv --stream -");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"time,0\n1,5\n2,6,7\n").unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("\"2,6,7\" is skipped"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_history_may_come_newest_first_from_a_pipe() {
    let folder = Folder::new();
    folder.write("past.csv", "time,0,1\n5,1,2\n4,2,4\n3,1,3\n2,5,6\n1,2,2\n");
    let (notes, succeeded) = folder.shell("cat past.csv | gsp next --nodes nodes.csv --history -");
    assert!(succeeded, "{notes}");
}
