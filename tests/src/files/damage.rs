//! Whatever is done to a file, each reader gives an error or a sound value.

use super::other_formats::{POINT, SHEET_OF_SITES, collection, sheet, workbook};
use super::*;
use crate::support::{cases, path};
use gsp_robust::TrackerState;
use proptest::prelude::*;
use proptest::sample::Index;

const TEXTS: [&str; 16] = [
    "",
    "id,lat,lon,value\n,deg,deg,m\nA,50.1,8.1,<1\n\"B\",50.2,8.3,\nA,50.1,8.1,2\n",
    "\"lat\" \"lon\" \"value\"\n\"A\" 50.1 8.1 1\n\"B\" 50.2 8.3 \n",
    "#id  town      lat  lon\n---  ---\nA    Bad Tölz  50.1 8.1\nB              50.2 8.3\n",
    "sep=;\nWKT;value;sd\nPOINT (8.1 50.1);1,5;1\n",
    "id,value\nA,1.5\nB,\nC,-2.25\n",
    ",date,time,A,B,remarks\n0,mon,1:00,1.5,,ok\n1,tue,2:00,,3,\n",
    "time,A,B\n02/03/24 1:00 PM,1,2\n01/03/24 24:00+01:00,3,\n1 Mar 2024,4,5\nTotal,8,7\n",
    "time;A\n20240301;1\n2024030112;2\n202402;3\n",
    "time,id,value\n2,A,1\n1,A,2\n2,B,3\n2,B,4\n1,Z,\n",
    "source,target,length\nA,B,0.5\nC,B,2\n",
    "% bip positive\n1 1 2 1000000000\n1 2 1 1000000001\n",
    "# list\na b {'length': 2}\nb c {'length': np.float64(1)}\n",
    "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1.5\n3 1 2\n",
    "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n",
    r#"<?xml version="1.0"?><!DOCTYPE graphml><graphml><key id="w" for="edge" attr.name="weight"/><key id="name" for="node"/><graph><node id="n0"><data key="name">A</data></node><node id="n1"><data key="name">B</data></node><edge source="n0" target="n1"><data key="w">2</data></edge></graph></graphml>"#,
];

/// Where, how many bytes go, and what comes instead.
type Edit = (Index, usize, Vec<u8>);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let likely = "[-,;|.\"'#%{}()<>=é \t\n0-9e]{0,20}".prop_map(String::into_bytes);
    let inserted = prop_oneof![prop::collection::vec(any::<u8>(), 0..12), likely];
    prop::collection::vec((any::<Index>(), 0..4usize, inserted), 1..5)
}

fn edited(content: impl Into<Vec<u8>>, edits: &[Edit]) -> Vec<u8> {
    let mut bytes = content.into();
    for (place, removed, inserted) in edits {
        let start = place.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + removed), inserted.iter().copied());
    }
    bytes
}

proptest! {
    #![proptest_config(cases(2500))]

    #[test]
    fn no_text_upsets_a_reader(text in prop::sample::select(&TEXTS), edits in edits()) {
        read_in_every_way(&edited(text, &edits));
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn no_workbook_or_geojson_upsets_a_reader(edits in edits()) {
        let rows = sheet(&format!("{SHEET_OF_SITES}\n@45352.5|1|2"));
        let damaged_rows = String::from_utf8_lossy(&edited(&*rows, &edits)).into_owned();
        read_in_every_way(&workbook(&[("S", damaged_rows)], ""));
        read_in_every_way(&edited(workbook(&[("S", rows)], ""), &edits));
        read_in_every_way(&edited(collection(&[(r#""properties": {"id": "A", "value": 1}"#, POINT)]), &edits));
    }
}

fn read_in_every_way(bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let any = file(&folder, "any", bytes);
    let reader = Reader::default();
    let known = sites();
    let names = known.names();
    let is_sound = |readings: &Readings, nodes: usize| {
        readings
            .observations
            .iter()
            .all(|reading| reading.node < nodes && reading.value.is_finite())
    };
    for network in [Network::read(Some(&any), None, &[]), Network::read(None, Some(&any), &[])]
        .iter()
        .flatten()
    {
        let count = network.names().node_count();
        assert!(count <= 200_000 && network.listed().len() == count);
    }
    if let Ok((network, readings)) = reader.survey(&any, None, Columns::default()) {
        assert!(is_sound(&readings, network.names().node_count()));
    }
    assert!(reader.readings(&any, &known).iter().all(|readings| is_sound(readings, 3)));
    let frames = reader.stream(&any, names).into_iter().flatten().map_while(Result::ok);
    assert!(frames.flat_map(|frame| frame.readings).all(|it| it.node < 3 && it.value.is_finite()));
    #[cfg(unix)]
    let _ = super::pipes::piped(bytes, |stream| stream);
    let signals = gsp_io::read_signals(&any, names).unwrap_or_default();
    assert!(signals.iter().flat_map(|(_, values)| values).all(|value| value.is_finite()));
    assert!(reader.nodes_listed(&any, names).unwrap_or_default().iter().all(|&node| node < 3));
    assert!(gsp_io::read_state::<TrackerState>(&any, names, &path(3)).is_err());
}
