//! Which node a reading goes to, and which column and rows it comes from.

use super::*;

fn read_on(
    network: &Network,
    reader: &Reader,
    text: &str,
) -> Result<(String, Vec<String>), String> {
    let readings = with_file(text, |path| reader.readings(path, network))?;
    Ok((values(network, &readings), readings.notes))
}

fn read(text: &str) -> Result<String, String> {
    Ok(read_on(&sites(), &Reader::default(), text)?.0)
}

fn survey(reader: &Reader, text: &str) -> Result<(Network, Readings), String> {
    with_file(text, |path| reader.survey(path, None, Columns::default()))
}

#[test]
fn readings_find_their_nodes_in_any_layout() {
    for text in [
        "Site,Meuse\nYear,2024\n\nid,zinc\nC,2\nA,1\n",
        "id,zinc\n,mg/kg\nC,2\nA,1\n",
        "date,id,lat,lon,zinc\n2024,C,0,0,2\n2024,A,0,0,1\n",
        ",0\nC,2\nA,1\n",
        "\"value\"\n\"C\" 2\n\"A\" 1\n",
        "\"id\" \"zinc\"\n\"1\" \"C\" 2\n\"2\" \"A\" 1\n",
        "lon,lat,zinc\n8.2,50.4,2\n8.1,50.1,1\n",
        ",lat,lon,value\n0,50.4,8.2,2\n1,50.1,8.1,1\n",
        "B\t\nC\t2\nA\t1\n",
        "id,value\n#B,7\nC,2\nA,1\n",
        "# second site\nC 2\nB\nA 1\n",
        "station value note\nC 2\nB\nA 1 wet\n",
        "station value\nC  2\nA 1\n",
        "id value note\nC 2\nB\nA 1 wet\n",
        "A survey of zinc\nid,value\nC,2\nA,1\n",
        "id, note, value\nC, \"Mill, upper\", 2\n \"A\",  \"a, \"\"b\"\"\" , 1\n",
    ] {
        assert_eq!(read(text).as_deref(), Ok("A=1 C=2"), "{text}");
    }
}

#[test]
fn no_row_is_lost_without_a_word() {
    let notes = |text| read_on(&sites(), &Reader::default(), text).unwrap().1;
    assert_noted(&notes("name,id,value\n# 2 Well,A,1\n"), "line 2: this line and any like it");
    assert_noted(&notes("id,note,value\nA,\"old well,1\nB,pipe 5\",2\n"), "runs on to line 3");
    assert!(notes("id,value,note\nA,1,\"\nwet, \"\"very\"\"\nand cold\"\n").is_empty());
    for text in ["id,value,note\nA,1,\"\nB,2,\"\n", "id,day,value\nA,\",1\nB, \",2\n"] {
        assert_refused(read(text), "line 2: a quote stands alone");
    }
    assert_noted(&notes("id,value\nA,1\nid,value\nB,2\n"), "line 3: the header is repeated");
    assert_eq!(read("name,id,value\n\"# 2 Well\",A,1\n").as_deref(), Ok("A=1"));
    for header in ["id,value", "id,value,sd"] {
        assert_refused(read(&format!("A,1\nB,2\n{header}\nC,3\n")), "line 3");
    }
    for text in ["A\nB\nid,sd\nC,1\n", "A\nB\nid\tsd\nC\t1\n"] {
        let listed = with_file(text, |path| gsp_io::read_nodes_listed(path, sites().names()));
        assert_refused(listed, "line 3");
    }
    let first_day = Reader::default().with_condition("day", "1");
    let (found, notes) = read_on(&sites(), &first_day, "day,id,value\n1.0,A,1\n,B,2\n").unwrap();
    assert_eq!(found, "A=1");
    assert_noted(&notes, "1 rows are left out");
}

#[test]
fn rows_without_ids_never_go_to_the_wrong_nodes() {
    let numbered = nodes(&Reader::default(), "well,x,y\nA,0,0\nB,1,0\nC,0,1\n").unwrap();
    let read = |text| read_on(&numbered, &Reader::default(), text).map(|found| found.0);
    assert_eq!(read("value\n5\nNA\n7\n").as_deref(), Ok("1=5 3=7"));
    assert_refused(read("value\n5\n\n7\n"), "2 rows for 3 nodes");
    assert_refused(read("well,value\nC,5\nB,6\nA,7\n"), "no column is named id");
    assert_refused(read("well,value\n3,5\n2,6\n1,7\n"), "--rename well=id");
    assert_refused(read(",well,value\n1,C,5\n2,A,7\n"), "no column is named id");
    assert_refused(read(",well,value\n1,3,5\n2,1,7\n"), "--rename well=id");
    assert_refused(
        read("x,y,value\n2,2,1\n"),
        "add one with the nodes' ids or, if it is there, name it as in --rename COLUMN=id",
    );
    assert_refused(read("x,y,value\n0,0,5\n7,7,6\n0,1,7\n"), "line 3: no node is at this position");
}

#[test]
fn one_table_is_the_network_and_the_readings() {
    let text =
        "name,lat,lon,zinc,lead\nA,50.1,8.1,1,9\nB,50.2,8.3,,9\nC,50.4,8.2,2,9\nA,50.1,8.1,3,9\n";
    assert_refused(
        survey(&Reader::default(), text),
        "\"zinc\", \"lead\"; choose one, as in --column",
    );
    let (network, readings) = survey(&Reader::default().with_column("Zinc"), text).unwrap();
    assert_eq!((&*describe(&network), &*values(&network, &readings)), (SITES, "A=1 A=3 C=2"));
    assert!(readings.notes.is_empty());
    assert_refused(survey(&Reader::default(), "id,value\nA,1\n"), "or give --nodes");
}

#[test]
fn a_signal_is_the_named_column_or_the_only_one() {
    let signal =
        |text, column| with_file(text, |path| gsp_io::read_signal(path, sites().names(), column));
    let both = "id,zinc,lead\nC,3,6\nA,1,4\nB,2,5\n";
    assert_eq!(signal(both, Some("lead")), Ok(vec![4.0, 5.0, 6.0]));
    assert_eq!(signal("id,zinc\nC,3\nA,1\nB,2\n", None), Ok(vec![1.0, 2.0, 3.0]));
    assert_refused(signal(both, None), "choose one");
}

#[test]
fn a_height_that_is_the_value_is_no_coordinate() {
    let text = "x y z\n1 2 30\n4 5 60\n";
    assert_refused(survey(&Reader::default(), text), "--column z");
    let (network, readings) = survey(&Reader::default().with_column("z"), text).unwrap();
    assert_eq!(network.points().unwrap().coordinates(), [[1.0, 2.0, 0.0], [4.0, 5.0, 0.0]]);
    assert_eq!(readings.to_signal(network.names()).unwrap(), [30.0, 60.0]);
}

#[test]
fn dates_and_quantities_are_not_pooled_without_a_word() {
    let rows = "1,jan,Zn,A,1\n2,jan,Pb,A,2\n3,jul,Zn,A,3\n4,jul,Zn,B,4\n5,dec,Zn,A,5\n";
    let text = format!("serial,date,metal,id,value\n{rows}");
    let read = |conditions: &[(&str, &str)]| {
        let reader = conditions
            .iter()
            .fold(Reader::default(), |reader, (column, text)| reader.with_condition(column, text));
        read_on(&sites(), &reader, &text)
    };
    let (_, notes) = read(&[]).unwrap();
    assert_noted(&notes, "differ in \"metal\", \"date\", \"serial\"");
    assert_noted(&notes, "--where metal=Zn");
    assert_noted(&read(&[("metal", "Zn")]).unwrap().1, "--where date=jan");
    assert_eq!(read(&[("metal", "Zn"), ("date", "jul")]), Ok(("A=3 B=4".into(), Vec::new())));
    assert_eq!(read(&[("date", "dec"), ("date", "jul")]).unwrap().0, "A=3 A=5 B=4");
    assert_refused(read(&[("date", "may")]), "such as \"jan\", \"jul\", \"dec\"");

    let without_ids = "x,y,date,value\n0,0,jan,1\n1,1,jan,2\n0,0,jul,3\n";
    assert_noted(&survey(&Reader::default(), without_ids).unwrap().1.notes, "--where date=jan");
}

#[test]
fn the_advice_suits_the_cell() {
    for (cell, advice) in [
        ("n.d.", "as its limit"),
        ("BDL", "as its limit"),
        ("<LOD", "as in <0.5"),
        ("12 mg", "without a unit"),
        ("clay", "classes"),
    ] {
        let outcome = read(&format!("id,zinc\nA,{cell}\n"));
        assert_refused(outcome.clone(), "line 2: in the column \"zinc\"");
        assert_refused(outcome.clone(), advice);
        assert_eq!(outcome.unwrap_err().contains("--missing"), cell == "clay");
    }
}

#[test]
fn ids_that_begin_like_a_comment_are_kept() {
    let network =
        nodes(&Reader::default(), "id,x,y\n#1,0,0\n# old,5,5\n%2,1,1\n#remark\n#3 b,2,0\n")
            .unwrap();
    assert_eq!(describe(&network), "#1 0 0; %2 1 1; #3 b 2 0");
    for text in ["#1,5\n# by hand\n%2,6\n", "id,value\n#1,5\n%2,6\n", "#1 5\n%2 6\n"] {
        assert_eq!(read_on(&network, &Reader::default(), text).unwrap().0, "#1=5 %2=6");
    }
    let listed = |text| with_file(text, |path| gsp_io::read_nodes_listed(path, network.names()));
    assert_eq!(listed("# closed\n%2\n#1\n"), Ok(vec![1, 0]));
    assert_eq!(listed("#3 b\n#1\n"), Ok(vec![2, 0]));
    assert_refused(listed("#1\n#4\n"), "unknown id \"#4\"");
}
