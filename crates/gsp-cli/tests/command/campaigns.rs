//! `graph`, `next`, `estimate`, `backtest` and `place`.

use crate::{Folder, column, numbers, rows, signal};

#[test]
fn backtest_picks_as_next_does() {
    let folder = Folder::new();
    folder.write("signal.csv", &rows("id,value", 0..36, |i| format!("{i},{}", signal(i, 0))));
    for model in
        ["", "--model paper --alpha 0.01 --gamma 2 --beta 50", "--selector random --seed 3"]
    {
        let (steps, _) = folder
            .run(&format!("backtest --nodes nodes.csv --signal signal.csv --budget 9 {model}"));
        let picks: Vec<u32> = numbers(&steps, 1).iter().map(|&id| id as u32).collect();
        folder.write(
            "so-far.csv",
            &rows("id,value", picks[..8].iter().copied(), |i| format!("{i},{}", signal(i, 0))),
        );
        assert_eq!(
            numbers(
                &folder.run(&format!("next --nodes nodes.csv --readings so-far.csv {model}")).0,
                0
            ),
            [f64::from(picks[8])]
        );
    }
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let folder = Folder::new();
    let answers = || {
        ["estimate", "next --count 4"].map(|command| {
            folder.run(&format!("{command} --nodes nodes.csv --readings readings.csv")).0
        })
    };
    let before = answers();
    let reversed = |text: &str| {
        text.lines()
            .take(1)
            .chain(text.lines().skip(1).collect::<Vec<_>>().into_iter().rev())
            .map(|line| format!("{line}\n"))
            .collect::<String>()
    };
    ["nodes.csv", "readings.csv"]
        .into_iter()
        .for_each(|name| folder.write(name, &reversed(&folder.read(name))));
    assert_eq!(answers(), [reversed(&before[0]), before[1].clone()]);
}

#[test]
fn tiny_and_degenerate_networks_work() {
    let folder = Folder::new();
    folder.write("one.csv", "id,value\na,4\n");
    for nodes in [
        "id,x,y\na,1,1\n",
        "id,x,y\na,1,1\nb,1,1\n",
        "id,x,y\na,0,0\nb,1,1\nc,2,2\nd,2,2\n",
        "id,lat,lon\na,0,179.9\nb,0,-179.9\nc,90,0\n",
    ] {
        folder.write("nodes.csv", nodes);
        assert!(
            folder
                .run("graph --nodes nodes.csv --write-edges edges.csv --plot a.svg")
                .0
                .contains("components: 1 ")
        );
        assert!(
            numbers(&folder.read("edges.csv"), 2).iter().all(|weight| (0.1..=1.0).contains(weight))
        );
        for network in [
            "--nodes nodes.csv",
            "--nodes nodes.csv --edges edges.csv",
            "--nodes nodes.csv --model paper",
        ] {
            let (table, notes) = folder.run(&format!(
                "estimate {network} --readings one.csv --plot a.svg --report a.json"
            ));
            assert!(
                table.lines().skip(1).all(|row| row.contains(",4.0,inf,-inf,inf,,"))
                    && notes.contains("nothing tells the scale")
            );
            assert_eq!(
                column(
                    &folder
                        .run(&format!(
                            "next {network} --readings one.csv --allow-repeats --count 2"
                        ))
                        .0,
                    0
                )
                .len(),
                2
            );
        }
        assert_eq!(column(&folder.run("place --nodes nodes.csv --count 1").0, 0).len(), 1);
    }
}

#[test]
fn what_the_user_should_know_is_noted() {
    let folder = Folder::new();
    folder.write(
        "edges.csv",
        &(rows("source,target", 1..34, |i| format!("{},{i}", i - 1)) + "34,35\n5,5\n"),
    );
    folder.write("readings.csv", &(folder.read("readings.csv") + "1,NA\n2,-9999\n4,75\n"));
    let (table, notes) = folder.run(
        "estimate --edges edges.csv --readings readings.csv --report report.json --plot map.svg",
    );
    for note in
        ["1 self loops", "1 missing values", "34 with 1 more", "-9999 (once)", "75 at 4 looks wild"]
    {
        assert!(notes.contains(note), "{notes}");
    }
    assert!(numbers(&table, 1)[2] > 9.0 && folder.read("report.json").contains("\"id\": \"4\""));
    assert!(numbers(&table, 1)[4] > 70.0 && folder.read("map.svg").contains("in doubt"));
    let flagged = column(&table, 5).into_iter().enumerate().filter(|(_, flag)| !flag.is_empty());
    assert_eq!(Vec::from_iter(flagged), [(4, "contradicted by its neighbours")]);
    folder.run("estimate --edges edges.csv --readings readings.csv --report report.json --model paper --order 1");
    assert!(
        ["alpha", "gamma", "beta", "log_evidence", "converged"]
            .iter()
            .all(|key| folder.read("report.json").contains(key))
    );
}

#[test]
fn estimates_come_with_their_positions() {
    let folder = Folder::new();
    folder.write("two.csv", "id,value\na,1\nb,-2\n");
    for (nodes, header, last) in [
        ("id,y,x\na,1,2\nb,3,4\n", "flag,x,y\n", ",4.0,3.0\n"),
        ("id,x,y,z\na,1,2,0\nb,3,4,5\n", "flag,x,y,z\n", ",3.0,4.0,5.0\n"),
        ("id,lon,lat\na,1,2\nb,3,4\n", "flag,lat,lon\n", ",4.0,3.0\n"),
    ] {
        folder.write("nodes.csv", nodes);
        let (table, _) = folder.run("estimate --nodes nodes.csv --readings two.csv");
        assert!(table.contains(&format!("id,estimate,sd,lower,upper,{header}")), "{table}");
        assert!(table.ends_with(last), "{table}");
    }
}

#[test]
fn bounds_are_declared_found_or_lifted() {
    let folder = Folder::new();
    let rain = |i: u32| format!("{i},{}", (signal(i, 0) - 11.2).max(0.0));
    folder.write("rain.csv", &rows("id,value", (0..36).step_by(2), rain));
    let range = |flags: &str| {
        let (table, notes) =
            folder.run(&format!("estimate --nodes nodes.csv --readings rain.csv {flags}"));
        let lowest = numbers(&table, 3).into_iter().fold(f64::INFINITY, f64::min);
        (lowest, numbers(&table, 4).into_iter().fold(0.0, f64::max), notes)
    };
    assert!(matches!(range(""), (0.0, 0.6.., notes) if notes.contains("--bounds none")));
    assert!(matches!(range("--bounds none"), (..0.0, _, notes) if notes.is_empty()));
    assert!(
        matches!(range("--bounds -0.01,0.5"), (-0.01, 0.5, notes) if notes.contains("outside"))
    );
    assert!(matches!(range("--bounds ,0.5"), (..0.0, 0.5, _)));
    let estimate = "estimate --nodes nodes.csv --readings rain.csv";
    folder.refuses(&format!("{estimate} --bounds 5"), "such as 0,100");
    folder.refuses(&format!("{estimate} --bounds 5,1"), "above the lower");
    folder.refuses(&format!("{estimate} --bounds 0,1 --model paper"), "do not apply");
}

#[test]
fn what_is_declared_missing_is_skipped_and_nothing_gives_no_estimate() {
    let folder = Folder::new();
    let estimate =
        |file: &str, flags: &str| format!("estimate --nodes nodes.csv --readings {file} {flags}");
    folder.write("marked.csv", &(folder.read("readings.csv") + "1,MM\n2,85\n"));
    let marked = folder.run(&estimate("marked.csv", "--missing MM --missing 85")).0;
    assert_eq!(marked, folder.run(&estimate("readings.csv", "")).0);
    for text in ["", "id,value\n", "id,value\n1,NA\n2,-9999\n"] {
        folder.write("none.csv", text);
        folder.refuses(&estimate("none.csv", ""), "no readings to estimate from");
        folder.run("next --nodes nodes.csv --readings none.csv --plot a.svg --report a.json");
    }
    assert!(folder.run(&estimate("none.csv", "--missing none")).0.contains("-9999.0"));
}

#[test]
fn excluded_and_kept_nodes_are_not_picked() {
    let folder = Folder::new();
    folder.write("bare.txt", &rows("0", 1..30, |i| i.to_string()));
    folder.write("kept.csv", "note,id\nold,30\n");
    let mut picks = numbers(&folder.run("place --nodes nodes.csv --count 5 --bandwidth 3 --exclude bare.txt --keep kept.csv").0, 0);
    picks.sort_by(f64::total_cmp);
    assert_eq!(picks, [31.0, 32.0, 33.0, 34.0, 35.0]);
    folder.refuses(
        "next --nodes nodes.csv --readings readings.csv --exclude bare.txt --count 5",
        "only 4 nodes",
    );
}

#[test]
fn ids_stay_text() {
    let folder = Folder::new();
    folder.write("nodes.csv", "id,x,y\n<b>,0,0\n=1+1,1,0\n01001,0,1\n1001,1,1\n");
    let (picks, _) = folder.run("next --nodes nodes.csv --count 4 --plot map.svg");
    assert!(
        picks.contains("\n'=1+1,")
            && folder.read("map.svg").contains("&lt;b&gt;")
            && !folder.read("map.svg").contains("<b>")
    );
    folder.write("picks.csv", &picks);
    folder.refuses("next --nodes nodes.csv --exclude picks.csv", "only 0 nodes");
}
