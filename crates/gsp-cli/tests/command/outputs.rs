//! No output destroys anything, whatever it is called.
#![cfg(unix)]

use crate::{Folder, rows};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

impl Folder {
    /// Standard error of a line of the shell, in which `gsp` is the command, and whether it succeeded.
    pub fn shell(&self, line: &str) -> (String, bool) {
        let line = format!("gsp() {{ \"$0\" \"$@\"; }}; {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_gsp")]).current_dir(self.0.path());
        let output = shell.output().unwrap();
        (String::from_utf8(output.stderr).unwrap(), output.status.success())
    }
}

#[test]
fn an_input_is_safe_under_every_name() {
    let folder = Folder::new();
    let readings = folder.read("readings.csv");
    assert!(folder.shell("ln readings.csv hard; ln -s readings.csv soft; ln -s . here").1);
    for flags in [
        "--readings readings.csv --report hard",
        "--readings readings.csv --report soft",
        "--readings soft --report here/readings.csv",
        "--readings - --report readings.csv < readings.csv",
        "--readings /dev/stdin --report readings.csv < readings.csv",
        "--readings readings.csv --report /dev/stdout >> readings.csv",
        "--readings readings.csv >> readings.csv",
        "--readings readings.csv --report /dev/fd/3 3>> readings.csv",
    ] {
        let (message, succeeded) = folder.shell(&format!("gsp estimate --nodes nodes.csv {flags}"));
        assert!(!succeeded && message.contains("would lose data"), "{flags}: {message}");
        assert_eq!(folder.read("readings.csv"), readings);
    }
}

#[test]
fn two_outputs_cannot_share_a_file_but_can_share_a_device() {
    let folder = Folder::new();
    folder.write("stream.csv", "time,0,1\n1,2,3\n");
    symlink("new.csv", folder.0.path().join("link")).unwrap();
    let track = "track --nodes nodes.csv --stream stream.csv";
    folder.refuses(&format!("{track} --sd new.csv --outliers link"), "two outputs");
    folder.run(&format!("{track} --sd /dev/null --outliers /dev/null"));
}

#[test]
fn a_file_that_the_caller_opened_is_added_to() {
    for redirection in
        ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "log >> log"]
    {
        let folder = Folder::new();
        folder.write("log", "earlier\n");
        assert!(
            folder.shell(&format!("gsp graph --nodes nodes.csv --write-edges {redirection}")).1
        );
        assert!(folder.read("log").starts_with("earlier\nsource,target"), "{redirection}");
    }
    let folder = Folder::new();
    folder.shell("gsp graph --nodes nodes.csv --write-edges /dev/stdout > both");
    let both = folder.read("both");
    assert!(both.starts_with("source,target") && both.contains("nodes: 36"));
}

#[test]
fn links_stay_links_and_modes_stay_modes() {
    let folder = Folder::new();
    let path = |name: &str| folder.0.path().join(name);
    let mode = |name: &str| path(name).metadata().unwrap().permissions().mode() & 0o777;
    let write = "graph --nodes nodes.csv --write-edges first";
    assert!(folder.shell("mkdir far; ln -s far/second first; ln -s ../real far/second").1);
    folder.run(write);
    assert!(path("first").is_symlink() && path("far/second").is_symlink());
    assert_eq!(mode("real"), mode("nodes.csv"));

    folder.shell("chmod 640 real");
    folder.run(write);
    assert_eq!(mode("real"), 0o640);
    folder.shell("chmod 440 real");
    folder.refuses(write, "read-only");
    folder.shell("ln -s circle circle");
    folder.refuses("graph --nodes nodes.csv --write-edges circle", "cannot be written");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_under_dev_is_a_file() {
    let folder = Folder(tempfile::tempdir_in("/dev/shm").unwrap());
    folder.write("edges.csv", "1,2\n");
    folder.write("old.csv", "old");
    let at = folder.0.path().display();
    let graph = format!("graph --edges {at}/edges.csv --write-edges {at}");
    folder.refuses(&format!("{graph}/edges.csv"), "would lose data");
    // A file that is replaced in one step leaves its other names with the old content.
    folder.shell("ln old.csv other.csv");
    folder.run(&format!("{graph}/old.csv"));
    assert_eq!(folder.read("other.csv"), "old");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_that_is_killed_leaves_nothing_behind() {
    use std::io::Read;
    let folder = Folder::new();
    folder
        .write("stream.csv", &rows("time,0,1", 0..20_000, |t| format!("{t},{},{}", t % 5, t % 7)));
    let count = || folder.0.path().read_dir().unwrap().count();
    let before = count();
    let mut command = folder.command("track --nodes nodes.csv --stream stream.csv --sd sd.csv");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    // The side file is open by now, and the run cannot end while its output is not read.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(count(), before);
}
