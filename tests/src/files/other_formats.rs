//! Workbooks, GeoJSON and well-known text.

use super::*;
use crate::support::cases;
use gsp_core::Geometry;
use proptest::prelude::*;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

/// A workbook of `sheets`, each a name and its XML. `shared` is its one shared string.
pub fn workbook(sheets: &[(&str, String)], shared: &str) -> Vec<u8> {
    let each = |item: fn(usize, &str) -> String| -> String {
        sheets.iter().enumerate().map(|(number, (name, _))| item(number, name)).collect()
    };
    let listed = each(|n, name| format!(r#"<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>"#));
    let related = each(|n, _| {
        format!(r#"<Relationship Id="r{n}" Type="x/worksheet" Target="worksheets/{n}.xml"/>"#)
    });
    let book =
        r#"<Relationship Id="b" Type="x/relationships/officeDocument" Target="xl/workbook.xml"/>"#;
    let styles =
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#;
    let mut parts = vec![
        ("_rels/.rels".to_string(), format!("<Relationships>{book}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="r"><sheets>{listed}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{related}</Relationships>")),
        ("xl/styles.xml".into(), styles.into()),
        ("xl/sharedStrings.xml".into(), format!("<sst><si><t>{shared}</t></si></sst>")),
    ];
    for (number, (_, content)) in sheets.iter().enumerate() {
        parts.push((
            format!("xl/worksheets/{number}.xml"),
            format!("<worksheet>{content}</worksheet>"),
        ));
    }
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Lines of cells parted by bars, from the cell B3 on. `@` marks a date.
pub fn sheet(text: &str) -> String {
    let mut xml = String::from("<sheetData>");
    for (line, row) in text.lines().zip(3..) {
        xml += &format!(r#"<row r="{row}">"#);
        for (cell, column) in line.split('|').zip('B'..).filter(|(cell, _)| !cell.is_empty()) {
            xml += &match (cell.strip_prefix('@'), cell.parse::<f64>()) {
                (Some(days), _) => format!(r#"<c r="{column}{row}" s="1"><v>{days}</v></c>"#),
                (_, Ok(_)) => format!(r#"<c r="{column}{row}"><v>{cell}</v></c>"#),
                _ => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
            };
        }
        xml += "</row>";
    }
    xml + "</sheetData>"
}

pub const SHEET_OF_SITES: &str =
    "Sites, \"old\" and new\nid|lat|lon\n|deg|deg\nA|50.1|8.1\nB|50.2|8.3\nC|50.4|8.2";

#[test]
fn each_table_is_found_on_its_sheet() {
    let bytes = workbook(
        &[
            ("About", sheet("Taken by|the survey\nin|spring")),
            ("Sites", sheet(SHEET_OF_SITES)),
            ("Lab #1", sheet("id|value\nC|2\nA|&lt;1")),
            ("Log", sheet("time|A|B\n@45352|1|\n@45352.25||2")),
        ],
        "",
    );
    let reader = Reader::default();
    let network = nodes(&reader, &bytes).unwrap();
    assert_eq!(describe(&network), SITES);
    let readings = |suffix: &str| {
        with_file(&bytes, |path| {
            reader.readings(Path::new(&format!("{}{suffix}", path.display())), &network)
        })
    };
    assert_refused(readings(""), "each of the sheets \"Sites\", \"Lab #1\" may be meant");
    assert_refused(readings("#Labs"), "there is no sheet \"Labs\"");
    assert_eq!(values(&network, &readings("#lab #1").unwrap()), "A=1 C=2");
    let frames: Result<Vec<_>, _> =
        with_file(&bytes, |path| reader.stream(path, network.names())?.collect());
    assert_eq!(
        Vec::from_iter(frames.unwrap().iter().map(|frame| (&*frame.time, frame.at))),
        [("2024-03-01", Some(45352.0)), ("2024-03-01 06:00:00", Some(45352.25))]
    );
}

#[test]
fn a_workbooks_numbers_are_ids_and_its_errors_have_rows() {
    let read = |text| nodes(&Reader::default(), workbook(&[("S", sheet(text))], ""));
    assert_eq!(describe(&read("id|x|y\n17|1.234|1e-7").unwrap()), "17 1.234 0.0000001");
    assert_refused(read("id|x|y\nA|1|2\nB|3|"), "sheet \"S\", row 5: the position is missing");
}

#[test]
fn a_merged_cell_speaks_for_its_rows_and_side_notes_for_none() {
    let rows = sheet("day|id|value\nmon|A|1|dry\n|B|2|wet\ntue|A|3|wet");
    let bytes =
        workbook(&[("S", rows + r#"<mergeCells><mergeCell ref="B4:B5"/></mergeCells>"#)], "");
    let reader = Reader::default().with_condition("day", "mon");
    let readings = with_file(bytes, |path| reader.readings(path, &sites())).unwrap();
    assert_eq!(values(&sites(), &readings), "A=1 B=2");
}

#[test]
fn a_small_workbook_cannot_stand_for_a_huge_table() {
    let read =
        |rows: String, shared: &str| nodes(&Reader::default(), workbook(&[("S", rows)], shared));
    let far_corner = r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>"#;
    let with_corner = sheet(SHEET_OF_SITES).replace("</sheetData>", far_corner);
    assert_eq!(describe(&read(with_corner, "").unwrap()), SITES);
    let merged = r#"<mergeCell ref="B6:B1048576"/>"#.repeat(1000);
    assert_refused(
        read(format!("{}<mergeCells>{merged}</mergeCells>", sheet(SHEET_OF_SITES)), ""),
        "limit of 512 MiB",
    );
    let copies =
        format!("<sheetData>{}</sheetData>", r#"<row><c t="s"><v>0</v></c></row>"#.repeat(1000));
    assert_refused(read(copies, &"a".repeat(1 << 20)), "limit of 512 MiB");

    // Each copy of a part that packs a thousand to one.
    let mut part = zip::ZipWriter::new(Cursor::new(Vec::new()));
    part.start_file("part", SimpleFileOptions::default()).unwrap();
    part.write_all(&vec![b' '; 32 << 20]).unwrap();
    let mut part = part.finish_into_readable().unwrap();
    let mut bomb =
        zip::ZipWriter::new_append(Cursor::new(workbook(&[("S", sheet(SHEET_OF_SITES))], "")))
            .unwrap();
    for copy in 0..300 {
        bomb.raw_copy_file_rename(part.by_index(0).unwrap(), format!("xl/{copy}.xml")).unwrap();
    }
    assert_refused(
        nodes(&Reader::default(), bomb.finish().unwrap().into_inner()),
        "limit of 512 MiB",
    );
}

pub fn collection(features: &[(&str, &str)]) -> String {
    let feature = |(members, geometry): &(&str, &str)| {
        format!(r#"{{"type": "Feature", {members}, "geometry": {geometry}}}"#)
    };
    format!(
        "\n{{\n\"type\": \"FeatureCollection\", \"features\": [{}]}}",
        Vec::from_iter(features.iter().map(feature)).join(",\n")
    )
}

pub const POINT: &str = r#"{"type": "Point", "coordinates": [8.1, 50.1, 120]}"#;

#[test]
fn features_are_rows_and_their_geometry_counts_before_any_property() {
    let text = collection(&[
        (
            r#""id": "A", "properties": {"lat": 0, "sd": 0.5, "value": 1, "note": "a, \"b\"\n"}"#,
            POINT,
        ),
        (
            r#""id": "B", "properties": null"#,
            r#"{"type": "MultiPoint", "coordinates": [[8.3, 50.2]]}"#,
        ),
        (
            r#""id": "C", "properties": {"value": "<2", "tags": [1]}"#,
            r#"{"type": "Point", "coordinates": [8.2, 50.4]}"#,
        ),
    ]);
    let (network, readings) =
        with_file(text, |path| Reader::default().survey(path, None, Columns::default())).unwrap();
    assert_eq!((&*describe(&network), &*values(&network, &readings)), (SITES, "A=1 C=2"));
    assert_eq!(readings.observations[0].sd, Some(0.5));

    let read = |geometry| {
        nodes(
            &Reader::default(),
            collection(&[(r#""id": 7, "properties": {"id": "A"}"#, geometry)]),
        )
    };
    let projected = read(r#"{"type": "Point", "coordinates": [181072, 333611]}"#).unwrap();
    assert_eq!(describe(&projected), "A 181072 333611");
    let declared = collection(&[(r#""properties": {}"#, POINT)]).replace(
        r#""features""#,
        r#""crs": {"properties": {"name": "urn:ogc:def:crs:EPSG::32618"}}, "features""#,
    );
    assert_eq!(
        nodes(&Reader::default(), declared).unwrap().points().unwrap().geometry(),
        Geometry::Cartesian
    );
    assert_refused(read("null"), "feature 1: the position is missing");
    assert_refused(
        read(r#"{"type": "LineString", "coordinates": [[0, 0], [1, 1]]}"#),
        "feature 1: this is a LineString",
    );
    assert_refused(read("{"), "not GeoJSON");
}

#[test]
fn well_known_text_is_in_degrees_if_it_can_be() {
    let text =
        "WKT,id\n\"POINT (8.1 50.1)\",A\nSRID=4326;POINT(8.3 50.2),B\nMultiPoint ((8.2 50.4)),C\n";
    for (reader, geometry) in [
        (Reader::default(), Geometry::Geographic),
        (renaming(&[("WKT", "planar")]), Geometry::Cartesian),
    ] {
        let network = nodes(&reader, text).unwrap();
        assert_eq!((&*describe(&network), network.points().unwrap().geometry()), (SITES, geometry));
    }
    let read = |cell: &str| nodes(&Reader::default(), format!("id;geometry\nA;{cell}\n"));
    assert_eq!(
        read("POINT Z (1000 2000 3)").unwrap().points().unwrap().coordinates(),
        [[1000.0, 2000.0, 3.0]]
    );
    assert_refused(read("POINT EMPTY"), "the position is missing");
    assert_refused(read("LINESTRING (0 0, 1 1)"), "is not a point");
    assert_refused(read(&"GEOMETRYCOLLECTION(".repeat(100_000)), "is not a point");
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn every_format_keeps_any_id_and_position(id in "[A-Za-zé#][a-z0-9é,;\"# ]{0,6}[a-z]", x in 400.0..1e9f64, y in -1e-3..1e-3f64) {
        prop_assume!(!id.trim_start_matches('#').starts_with(' ') && id.parse::<f64>().is_err());
        all_formats_agree(&id, x, y);
    }
}

fn all_formats_agree(id: &str, x: f64, y: f64) {
    let members = format!(r#""properties": {{"id": {}}}"#, serde_json::Value::from(id));
    let point = format!(r#"{{"type": "Point", "coordinates": [{x}, {y}]}}"#);
    for content in [
        workbook(&[("S", sheet(&format!("id|x|y\n{id}|{x}|{y}")))], ""),
        collection(&[(&members, &point)]).into(),
        format!("id,wkt\n\"{}\",POINT ({x} {y})", id.replace('"', "\"\"")).into(),
    ] {
        assert_eq!(describe(&nodes(&Reader::default(), content).unwrap()), format!("{id} {x} {y}"));
    }
}
