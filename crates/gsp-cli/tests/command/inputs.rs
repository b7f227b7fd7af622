//! The flags that say how to read a file, and files that come through a pipe.

use crate::{Folder, rows, signal};

/// With `sheet.csv`: the nodes and their values on two dates, under names of its own.
fn with_a_sheet() -> Folder {
    let folder = Folder::new();
    let nodes = folder.read("nodes.csv");
    let sites: Vec<&str> = nodes.lines().skip(1).collect();
    let row =
        |i: u32| format!("{},{},{},7", sites[i as usize % 36], i / 36, signal(i % 36, i / 36));
    folder.write("sheet.csv", &rows("Well,E,N,day,zinc,lead", 0..72, row));
    folder.write("signal.csv", &rows("id,value", 0..36, |i| format!("{i},{}", signal(i, 1))));
    folder
}

const FLAGS: &str = "--rename Well=id --rename E=x --rename N=y --column zinc";

#[test]
fn one_table_gives_what_two_clean_ones_do() {
    let folder = with_a_sheet();
    for command in
        ["estimate --readings", "next --allow-repeats --readings", "backtest --budget 4 --signal"]
    {
        let clean = folder.run(&format!("{command} signal.csv --nodes nodes.csv")).0;
        for nodes in ["", "--nodes nodes.csv", "--nodes ./sheet.csv"] {
            assert_eq!(
                folder.run(&format!("{command} sheet.csv {nodes} {FLAGS} --where day=1")).0,
                clean
            );
        }
    }
    assert!(
        folder.run(&format!("estimate --readings sheet.csv {FLAGS}")).1.contains("--where day=0")
    );
    folder.refuses(&format!("backtest --budget 4 --signal sheet.csv {FLAGS}"), "--where day=0");
    folder.refuses("next --count 2", "--nodes");
    folder.refuses("next --nodes nodes.csv --column zinc", "only with --readings");
    folder.refuses("next --nodes nodes.csv --rename Well", "its new name");
}

#[test]
#[cfg(unix)]
fn a_pipe_is_read_as_a_file_is_and_bad_bytes_merge_no_ids() {
    let folder = with_a_sheet();
    let flags = format!("{FLAGS} --where day=1");
    assert!(folder.shell(&format!("cat sheet.csv | gsp estimate --readings - {flags} > piped")).1);
    assert_eq!(
        folder.read("piped"),
        folder.run(&format!("estimate --readings sheet.csv {flags}")).0
    );

    let edges = r"printf 'Z\374rich,Gen\350ve\nZ\366rich,Gen\350ve\n'";
    assert!(folder.shell(&format!("{edges} | gsp graph --edges - --write-edges edges.csv")).1);
    assert!(
        folder.read("edges.csv").contains("Zürich") && folder.read("edges.csv").contains("Zörich")
    );
    for line in [
        r"printf '\357\273\277a\374,b\na\366,b\n' | gsp graph --edges -",
        r"printf 'time,Z\374rich,Gen\350ve\n1,2,3\n' | gsp track --edges edges.csv --stream -",
    ] {
        let (message, succeeded) = folder.shell(line);
        assert!(!succeeded && message.contains("UTF-8"), "{message}");
    }
}
