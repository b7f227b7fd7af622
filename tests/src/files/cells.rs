//! What a cell may say besides a number: a declared gap, a limit, an error or a class.

use super::assert_refused;
use crate::support::*;
use gsp_core::{Attribute, Observation};
use gsp_io::{Columns, Network, Output, Reader, Readings, TableWriter};
use tempfile::tempdir;

fn reader() -> Reader {
    Reader::default().with_missing("MM").with_missing("85")
}

/// A network of the nodes d, c, b and a, in that order, with the given `cells` in the column `more`.
fn network(cells: [&str; 4], columns: Columns) -> Result<Network, String> {
    let [d, c, b, a] = cells;
    let text = format!("id,x,y,more\nd,85,0,{d}\nc,0,1,{c}\nb,1,0,{b}\na,1,1,{a}\n");
    let folder = tempdir().unwrap();
    let path = file(&folder, "nodes.csv", text);
    reader().network(Some(&path), None, columns).map_err(|error| error.to_string())
}

fn plain_network() -> Network {
    network([""; 4], Columns::default()).unwrap()
}

fn attribute(cells: [&str; 4]) -> Result<Attribute, String> {
    let columns = Columns { attributes: &["more"], ..Columns::default() };
    Ok(network(cells, columns)?.attributes()[0].clone())
}

fn readings(text: &str) -> Result<Readings, String> {
    let folder = tempdir().unwrap();
    let path = file(&folder, "readings.csv", text);
    reader().readings(&path, &plain_network()).map_err(|error| error.to_string())
}

#[test]
fn declared_cells_are_gaps_in_readings_streams_and_signals() {
    let found = readings("id;value\na;mm\nb;85,0\nc;85\nd;8,5\n").unwrap();
    assert_eq!((found.observations, found.missing), (vec![Observation::new(3, 8.5)], 3));
    assert_refused(readings("id,value\na,ERR\n"), "--missing");

    let folder = tempdir().unwrap();
    let network = plain_network();
    let path = file(&folder, "stream.csv", "time,a,b,c\n85,MM,85.0,1\n");
    let mut stream = reader().stream(&path, network.names()).unwrap();
    let frame = stream.next().unwrap().unwrap();
    assert_eq!((&*frame.time, frame.readings.len()), ("85", 1));

    let path = file(&folder, "signal.csv", "id,value\na,1\nb,85\nc,2\nd,3\n");
    let signal = reader().readings(&path, &network).unwrap().to_signal(network.names());
    assert_refused(signal.map_err(|error| error.to_string()), "\"b\" has no value");
}

#[test]
fn limits_are_read_in_every_spelling() {
    let below = Observation::new(0, 0.5).below();
    let above = Observation::new(0, 85.0).above();
    for (cell, expected) in [
        ("<0.5", below),
        ("< 0,5", below),
        ("<=0.5", below),
        ("≤0.5", below),
        (">85", above),
        (">= 85", above),
        ("≥85", above),
    ] {
        assert_eq!(readings(&format!("id;value\na;{cell}\n")).unwrap().observations, [expected]);
    }
    for cell in ["<", "<LOD", "<NA", "<<1"] {
        assert_refused(readings(&format!("id,value\na,{cell}\n")), "gives no limit");
    }
}

#[test]
fn own_errors_are_read_in_any_order_of_rows() {
    let mut rows = ["a,1,0.5", "a,1,", "a,<1,0.5", "a,1,0.25"];
    let read = |rows: &[&str]| readings(&format!("id,value,sd\n{}", rows.join("\n"))).unwrap();
    let forwards = read(&rows);
    rows.reverse();
    assert_eq!(forwards.observations, read(&rows).observations);
    let errors: Vec<_> = forwards.observations.iter().map(|found| found.sd).collect();
    assert_eq!(errors, [Some(0.25), Some(0.5), None, Some(0.5)]);
    assert_refused(readings("id,value,sd\na,1,2\nb,1,-2\n"), "line 3: the sd -2 is negative");
}

#[test]
fn the_deviation_that_next_prints_is_not_a_readings_error() {
    for text in ["id,sd,value\na,2,1\nb,3,4\n", "id,value,sd\na,1,2\nb,4,inf\n"] {
        let found = readings(text).unwrap();
        assert_eq!(found.observations, [Observation::new(0, 1.0), Observation::new(1, 4.0)]);
        assert!(found.notes_on_values()[0].contains("is ignored"));
    }
    assert_refused(readings("id,sd\na,2\n"), "no column is named value");
}

#[test]
fn a_column_holds_numbers_or_classes_with_gaps() {
    let numbers = Attribute::Numbers(vec![None, None, None, Some(1.5)]);
    assert_eq!(attribute(["1.5", "", "MM", "85"]), Ok(numbers));
    let labels = [Some("none"), Some("2"), None, Some("clay")];
    let classes = Attribute::Classes(labels.map(|label| label.map(String::from)).into());
    assert_eq!(attribute(["clay", "NA", "2", "none"]), Ok(classes));
}

#[test]
fn a_typo_does_not_turn_numbers_into_classes() {
    assert_refused(attribute(["1", "2", "3O", "4"]), "line 4: \"3O\" is not a number");
    assert_refused(attribute(["12", "?", "?", "?"]), "--missing");
}

#[test]
fn costs_stay_strictly_numeric() {
    let columns = Columns { numbers: &["more"], ..Columns::default() };
    assert_eq!(network(["85", "1", "2", "3"], columns).unwrap().columns()[0][3], 85.0);
    assert_refused(network(["MM", "1", "2", "3"], columns), "is not a number");
    assert_refused(network(["", "1", "2", "3"], columns), "is missing");
}

#[test]
fn a_row_may_alternate_texts_and_numbers() -> Result<(), gsp_io::Error> {
    let folder = tempdir().unwrap();
    let path = folder.path().join("table.csv");
    let mut table = TableWriter::new(Output::replacing(&path)?, ["id", "estimate", "flag", "x"])?;
    table.texts(["a"])?;
    table.numbers([1.5])?;
    table.row(["wild"], [f64::NAN])?;
    table.finish()?;
    assert_eq!(std::fs::read_to_string(path).unwrap(), "id,estimate,flag,x\na,1.5,wild,\n");
    Ok(())
}
