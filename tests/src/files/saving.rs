//! The same tables in every way of saving them.

use crate::support::*;
use gsp_io::{Network, Output, Stream, TableWriter};
use proptest::prelude::*;
use tempfile::tempdir;

const NODES: &str = "id,lat,lon\nZürich,47.25,8.5\nNew York,40.75,-74\n01001,32.5,-86.625\n";
const READINGS: &str = "id,value\nZürich,1.5\n01001,\nNew York,-2.25\nZürich,2\n";
const STREAM: &str = "time,Zürich,01001,New York\nmon,1.5,,3\ntue,,,\nwed,-2.25,4,5\n";
const EDGES: &str = "source,target,weight\nZürich,01001,0.5\nNew York,01001,2\n";

/// Everything that the four files say, or the first error.
fn read_all(files: [&[u8]; 4]) -> Result<String, gsp_io::Error> {
    let folder = tempdir().unwrap();
    let [nodes, readings, stream, edges] =
        [0, 1, 2, 3].map(|k| file(&folder, &format!("{k}.csv"), files[k]));
    let network = Network::read(Some(&nodes), Some(&edges), &[])?;
    let frames = Stream::open(&stream, network.names())?.collect::<Result<Vec<_>, _>>()?;
    let readings = gsp_io::read_readings(&readings, network.names())?;
    Ok(format!("{} {:?} {readings:?} {frames:?}", super::describe(&network), network.graph()))
}

fn by_rows(text: &str, change: impl Fn(Vec<&str>) -> String) -> String {
    text.lines().map(|line| change(line.split(',').collect()) + "\n").collect()
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let texts: [fn(&str) -> String; 15] = [
        |text| text.replace(',', ";"),
        |text| text.replace(',', "\t"),
        |text| text.replace(',', ";").replace('.', ","),
        |text| by_rows(text, |cells| format!("\"{}\"", cells.join("\",\""))).replace('.', ","),
        |text| by_rows(text, |cells| format!(" \"{}\" ", cells.join("\" , \""))),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.trim_end().into(),
        |text| text.replace('\n', ",,\n\n,,,\n"),
        |text| format!("Station list, January\n# by hand\n\n{text}# the end\n"),
        |text| format!("# {text}"),
        |text| by_rows(text, |cells| cells.into_iter().rev().collect::<Vec<_>>().join(",")),
        |text| {
            text.replace("id,", "ID,")
                .replace("lat,lon", "Latitude,LNG")
                .replace("value", "Value")
                .replace("source", "Source")
                .replace("time,Zürich", "Time,ZÜRICH")
        },
        |text| text.replace(",\n", ",NA\n").replace(",,", ",null,").replace(",,", ",NaN,"),
        |text| text.replace("-74", "286").replace("-86.625", "273.375"),
    ];
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    let clean = [NODES, READINGS, STREAM, EDGES];
    let expected = read_all(clean.map(str::as_bytes)).unwrap();
    assert!(expected.contains("value: -2.25") && expected.contains("tue"));
    for (change, encode) in texts.iter().flat_map(|change| encodings.map(|encode| (change, encode)))
    {
        let files = clean.map(|text| encode(&change(text)));
        assert_eq!(
            read_all(files.each_ref().map(Vec::as_slice)).map_err(|error| error.to_string()),
            Ok(expected.clone()),
            "{}",
            change(NODES)
        );
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_value() {
    for (which, text, expected) in [
        (0, "id,lat,lon\r\n\r\na,1,2\r\n\r\na,3,4\r\n", "0.csv, line 5: the id \"a\" is repeated"),
        (0, "id,lat,lon\na,105,2", "line 2: a latitude of 105"),
        (0, "id,x,y,X\na,1,2,3", "two columns are named x"),
        (0, "id,x,y,note\na,1,2,\"open\nb,3,4,\n", "line 2: a quote is opened"),
        (
            1,
            "title\nid,value\n1001,1",
            "1.csv, line 3: unknown id \"1001\"; ids are compared as text, and the network has \"01001\"",
        ),
        (1, "id,value\n01001,warm", "line 2: in the column \"value\", \"warm\" is not a number"),
        (1, "id,value\n01001,inf", "\"inf\" is not a finite"),
        (1, "id,value\n01001,1,5", "line 2: \"5\" lies past"),
        (1, "id,value\n01001,\"1,234\"", "line 2: \"1,234\" may have"),
        (1, "id;value\n01001;1.234\n01001;2,5", "line 2: \"1.234\" may have"),
        (1, "id,a,b\n01001,1,2", "no column is named value"),
        (2, "time,01001,Zurich\n", "2.csv, line 1: unknown id \"Zurich\""),
        (2, "time,01001,01001\n", "the id \"01001\" is repeated"),
        (2, "Zürich,01001\n1,2\n", "begins with a time column"),
        (
            3,
            "source,target,weight\nNew York,01001,-1",
            "3.csv, line 2: the edge from \"New York\" to \"01001\" has the negative weight -1",
        ),
    ] {
        let mut files = [NODES, READINGS, STREAM, EDGES];
        files[which] = text;
        let message = read_all(files.map(str::as_bytes)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn written_tables_read_back_exactly_and_hold_no_formula(id in "[-=+@'<\",;a1#é]{1,6}", x in -1e100..1e100f64, y in -1e-5..1e-5f64) {
        a_row_reads_back(&id, x, y)?;
    }
}

fn a_row_reads_back(id: &str, x: f64, y: f64) -> Result<(), gsp_io::Error> {
    let folder = tempdir().unwrap();
    let path = folder.path().join("nodes.csv");
    let mut table = TableWriter::new(Output::replacing(&path)?, ["id", "x", "y"])?;
    table.row([id], [x, y])?;
    table.finish()?;
    let written = std::fs::read_to_string(&path).unwrap();
    let row = written.lines().nth(1).unwrap();
    let is_formula = row.strip_prefix('"').unwrap_or(row).starts_with(['=', '+', '-', '@']);
    assert!(!is_formula || id.parse::<f64>().is_ok());
    let network = Network::read(Some(&path), None, &[])?;
    assert_eq!(
        (network.names().name(0), network.points().unwrap().coordinates()[0]),
        (id, [x, y, 0.0])
    );
    Ok(())
}

#[test]
fn an_unfinished_file_leaves_the_old_one() {
    let folder = tempdir().unwrap();
    let path = file(&folder, "kept.csv", "good");
    TableWriter::new(Output::replacing(&path).unwrap(), ["half"]).unwrap().flush().unwrap();
    assert_eq!(
        (
            std::fs::read_to_string(&path).unwrap().as_str(),
            folder.path().read_dir().unwrap().count()
        ),
        ("good", 1)
    );
}
