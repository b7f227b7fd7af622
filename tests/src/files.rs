//! Tables as people save them, and as nobody should.

use crate::support::*;
use gsp_io::{Network, Output, Stream, TableWriter};
use gsp_robust::{Tracker, TrackerState};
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
    Ok(format!("{network:?} {:?} {frames:?}", gsp_io::read_readings(&readings, network.names())?))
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
        (1, "id,value\n01001,warm", "line 2: \"warm\" is not a number"),
        (1, "id,value\n01001,inf", "line 2: \"inf\" is not a finite"),
        (1, "id,value\n01001,1,5", "line 2: \"5\" lies past"),
        (1, "id,value\n01001,\"1,234\"", "line 2: \"1,234\" may have"),
        (1, "id;value\n01001;1.234\n01001;2,5", "line 2: \"1.234\" may have"),
        (1, "id,a,b\n01001,1,2", "no column is named value"),
        (2, "time,01001,Paris\n", "2.csv, line 1: unknown id \"Paris\""),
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

const GRAPHML: &str = r#"<?xml version="1.0"?><graphml><key id="w" for="edge" attr.name="weight"/><graph><node id="01001"/><node id="Zürich"/><edge source="01001" target="Zürich"><data key="w">2</data></edge></graph></graphml>"#;
const SAMPLES: [&str; 7] = [
    NODES,
    READINGS,
    STREAM,
    EDGES,
    GRAPHML,
    "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1.5\n3 1 2\n",
    "# list\na b {'weight': 2}\nb c {}\n",
];

proptest! {
    #![proptest_config(cases(1500))]

    #[test]
    fn no_bytes_upset_a_reader(sample in 0..8usize, edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, prop_oneof![prop::collection::vec(any::<u8>(), 0..12), "[-,;.\"'#%{}<> \t\n0-9e]{0,20}".prop_map(String::into_bytes)]), 1..5)) {
        let mut bytes = SAMPLES.get(sample).copied().unwrap_or("").as_bytes().to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        let folder = tempdir()?;
        let (path, known) = (file(&folder, "any", bytes), Network::read(Some(&file(&folder, "nodes", NODES)), None, &[])?);
        let names = known.names();
        for network in [Network::read(Some(&path), None, &[]), Network::read(None, Some(&path), &[])].into_iter().flatten() {
            prop_assert!(network.names().node_count() <= 200_000 && network.listed().len() == network.names().node_count());
        }
        let mut readings = gsp_io::read_readings(&path, names).unwrap_or_default().0;
        readings.extend(Stream::open(&path, names).into_iter().flatten().map_while(Result::ok).flat_map(|frame| frame.readings).map(gsp_core::Observation::from));
        prop_assert!(readings.iter().all(|reading| reading.node < 3 && reading.value.is_finite()));
        prop_assert!(gsp_io::read_signal(&path, names, None, &[]).unwrap_or_default().iter().all(|value| value.is_finite()));
        prop_assert!(gsp_io::read_nodes_listed(&path, names).unwrap_or_default().iter().all(|&node| node < 3));
        prop_assert!(gsp_io::read_state::<TrackerState>(&path, names, &crate::support::path(3)).is_err());
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn written_tables_read_back_exactly_and_hold_no_formula(id in "[-=+@'<\",;a1#é]{1,6}", x in -1e100..1e100f64, y in -1e-5..1e-5f64) {
        let folder = tempdir()?;
        let path = folder.path().join("nodes.csv");
        let mut table = TableWriter::new(Output::replacing(&path)?, ["id", "x", "y"])?;
        table.row([&*id], [x, y])?;
        table.finish()?;
        let written = std::fs::read_to_string(&path)?;
        let row = written.lines().nth(1).unwrap();
prop_assert!(!row.strip_prefix('"').unwrap_or(row).starts_with(['=', '+', '-', '@']) || id.parse::<f64>().is_ok());
        let network = Network::read(Some(&path), None, &[])?;
        prop_assert_eq!((network.names().name(0), network.points().unwrap().coordinates()[0]), (&*id, [x, y, 0.0]));
    }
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

#[test]
fn a_version_one_state_opens_whole_and_any_damage_is_refused() {
    let fixture = |name: &str| in_repository("tests/fixtures").join(name);
    let network = Network::read(None, Some(&fixture("state-v1-edges.csv")), &[]).unwrap();
    let (names, graph, folder) = (network.names(), network.graph().unwrap(), tempdir().unwrap());
    let state: TrackerState =
        gsp_io::read_state(&fixture("state-v1.bin"), names, graph).unwrap().unwrap();
    let tracker = Tracker::resume(graph, state).unwrap();
    let last = Stream::open(&fixture("state-v1-last-estimate.csv"), names)
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert_close(
        &tracker.estimate().unwrap().mean,
        &last.readings.iter().map(|reading| reading.value).collect::<Vec<_>>(),
        1e-12,
    );

    let bytes = std::fs::read(fixture("state-v1.bin")).unwrap();
    for place in (0..bytes.len()).step_by(7) {
        let flipped = [&bytes[..place], &[bytes[place] ^ 1], &bytes[place + 1..]].concat();
        for damaged in [flipped, bytes[..place].to_vec()] {
            assert!(
                gsp_io::read_state::<TrackerState>(&file(&folder, "state", damaged), names, graph)
                    .is_err()
            );
        }
    }
    let message = gsp_io::read_state::<TrackerState>(
        &fixture("state-v1.bin"),
        names,
        &path(names.node_count()),
    )
    .unwrap_err()
    .to_string();
    assert!(message.contains("another graph"));
}
