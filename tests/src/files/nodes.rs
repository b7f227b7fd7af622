//! Tables of nodes in the layouts of agencies, R and pandas.

use super::*;
use crate::support::cases;
use gsp_core::Geometry;
use proptest::prelude::*;

/// The three sites, each as `pattern` with its `{n}`, `{id}`, `{lat}` and `{lon}`.
fn rows(pattern: &str) -> String {
    let row = |[n, id, lat, lon]: [&str; 4]| {
        pattern.replace("{n}", n).replace("{id}", id).replace("{lat}", lat).replace("{lon}", lon)
            + "\n"
    };
    [["1", "A", "50.1", "8.1"], ["2", "B", "50.2", "8.3"], ["3", "C", "50.4", "8.2"]]
        .map(row)
        .concat()
}

fn read(text: &str) -> Result<String, String> {
    nodes(&Reader::default(), text).map(|network| describe(&network))
}

#[track_caller]
fn assert_sites(layouts: &[(&str, &str)]) {
    for (head, row) in layouts {
        let text = format!("{head}\n{}", rows(row));
        assert_eq!(read(&text).as_deref(), Ok(SITES), "{text}");
    }
}

#[test]
fn row_names_are_ids_unless_a_column_is() {
    assert_sites(&[
        (",lat,lon", "{id},{lat},{lon}"),
        (",id,lat,lon", "{n},{id},{lat},{lon}"),
        ("Unnamed: 0,lat,lon", "{id},{lat},{lon}"),
        (r#""","lat","lon""#, r#""{id}",{lat},{lon}"#),
        (r#""lat" "lon""#, r#""{id}" {lat} {lon}"#),
        (r#""lat","lon""#, r#""{id}",{lat},{lon}"#),
        ("lat\tlon", "{id}\t{lat}\t{lon}"),
        ("|    | lat | lon |", "| {id} | {lat} | {lon} |"),
        (" lat lon note", "{id} {lat} {lon} "),
        ("     lat  lon\nid", "{id}   {lat}  {lon}"),
        ("lat lon", "{id} {lat} {lon}"),
        ("  id  lat lon", "{n}  {id} {lat} {lon}"),
    ]);
}

#[test]
fn a_short_header_is_told_from_a_separator_at_the_end() {
    assert_sites(&[
        (r#""id" "lat" "lon" "note""#, r#""{n}" "{id}" {lat} {lon} """#),
        (r#""id" "lat" "lon" "note""#, r#""{n}" "{id}" {lat} {lon} "#),
        (r#""id","lat","lon","note""#, r#""{n}","{id}",{lat},{lon},"#),
        (r#""lat" "lon" "note""#, r#""{id}" {lat} {lon} "#),
        ("id,lat,lon", "{id},{lat},{lon},"),
        ("id lat lon", "{id} {lat} {lon} "),
        (r#""id", "lat", "lon""#, r#""{id}", {lat}, {lon}, "#),
        (r#""","lat","lon""#, r#""{id}",{lat},{lon},"#),
        (r#""id","lat","lon""#, r#""{id}",{lat},{lon},"#),
    ]);
    assert_refused(
        read(&format!("x y note\n{}", rows("{n} {lat} {lon} "))),
        "line 1: each row has one cell more",
    );
    let either = format!("\"h\",\"x\",\"y\",\"v\"\n{}", rows("\"{id}\",{n},{lat},{lon},"));
    assert_refused(read(&either), "line 1: each row has one cell more");
    assert_refused(
        read(&format!("id\tlat\tlon\n{}", rows("{id}\t{lat}\t{lon}\t7"))),
        "\"7\" lies past",
    );
}

#[test]
fn without_ids_the_rows_are_numbered() {
    for (head, row) in [
        ("lat,lon", "{lat},{lon}"),
        (",lat,lon", ",{lat},{lon}"),
        ("lat,lon,Well code", "{lat},{lon},{id}"),
    ] {
        let network = nodes(&Reader::default(), format!("{head}\n{}", rows(row))).unwrap();
        assert_eq!(describe(&network), "1 8.1 50.1; 2 8.3 50.2; 3 8.2 50.4");
        assert_noted(network.notes(), "numbered from 1");
    }
}

#[test]
fn the_header_is_found_among_titles_units_and_rules() {
    let plain = "{id},{lat},{lon}";
    assert_sites(&[
        ("id,lat,lon\n,deg,deg", plain),
        ("id,lat,lon\ntext,°N,°E\n,Avg,Avg", plain),
        ("id,lat,lon\n-,-,-", plain),
        ("id,lat,lon\n---,-----,-----", plain),
        ("# id -- the site, its lat, its lon\nid\tlat\tlon\n15s\t16n\t16n", "{id}\t{lat}\t{lon}"),
        ("#STN   LAT  LON\n#text  deg  deg", "{id}     {lat}  {lon}"),
        ("# Station lat lon depth", "      {id} {lat} {lon}  7"),
        ("id \"Local name\" lat lon", "{id}  Ulm          {lat} {lon}"),
        ("# STN | LAT | LON\n#", "{id}|{lat}|{lon}"),
        ("| id | lat | lon |\n|:---|---:|---:|", "| {id} | {lat} | {lon} |"),
        ("id,\"Latitude\n(deg)\",\"Longitude\r\n[°E]\"", plain),
        ("The lat and lon of each site\nSite,Meuse\n\nid,lat,lon", plain),
        ("# the \"old town\n\"Sites\nid,lat,lon\n# id, lat, lon as before\"", plain),
        ("sep=;\nid;lat;lon", "{id};{lat};{lon}"),
    ]);
    for header in ["id,lat,lon", "#id,lat,lon", "id,\"Latitude\n(deg)\",lon"] {
        assert_sites(&[(header, &format!("{plain}\n{header}"))]);
    }
    assert_sites(&[(&format!("{}id,lat,lon", "# USGS 01010000, a site\n".repeat(3000)), plain)]);
    // A node without a position is a mistake, not a row of units.
    for first in ["D,,", "D,NA,NA", "D,50°06'N,8°06'E", "D,north,8.5", "D,TBD,TBD", "D,-,-"] {
        assert_refused(read(&format!("id,lat,lon\n{first}\n{}", rows(plain))), "line 2");
    }
}

#[test]
fn a_refusal_lists_the_columns_and_its_advice_works() {
    let head = r#""Date","Well","Local Site Name","Site Latitude","Site Longitude""#;
    let text = format!(
        "Daily data\n{head}\n{}",
        rows(r#""01/02/2024","{id}","NORTH POND SITE {n}","{lat}","{lon}""#)
    );
    assert_refused(read(&text), &head.replace(',', ", "));
    assert_refused(read(&text), "--rename 'Site Latitude=lat' --rename 'Site Longitude=lon'");
    let reader = renaming(&[("well", "id"), ("Site Latitude", "lat"), ("Site Longitude", "lon")]);
    assert_eq!(describe(&nodes(&reader, &text).unwrap()), SITES);
}

#[test]
fn a_renamed_column_counts_before_one_that_has_the_name() {
    let text = format!("id,lat,lon,code,E,N\n{}", rows("{n},1,2,{id},{lon},{lat}"));
    let network = nodes(&renaming(&[("code", "id"), ("E", "x"), ("N", "y")]), text).unwrap();
    assert_eq!(
        (&*describe(&network), network.points().unwrap().geometry()),
        (SITES, Geometry::Cartesian)
    );
}

#[test]
fn rows_may_be_aligned_with_each_other_and_not_with_the_header() {
    let text = "Stations_id Hoehe Stationsname lat lon Abgabe\n\
        ----------- ----- ------------ --- --- ------\n\
        A   478 Au am Rh       50.1  8.1 Frei\n\
        B    44 Aachen         50.2  8.3\n\
        C  2964 Bad Tölz (Obb) 50.4  8.2 Frei\n";
    assert_eq!(read(text).as_deref(), Ok(SITES));
    assert_eq!(
        read("id h lat lon\nA 1 50.1 8.1\nB  50.2 8.3\nC 300 50.4 8.2\n").as_deref(),
        Ok(SITES)
    );
    assert_refused(
        read("id h lat lon d\nA 1 50.1 8.1 6\nB      50.2 8.3 6\n"),
        "line 3: this row has 4 cells",
    );
}

#[test]
fn a_name_keeps_its_first_word_beside_row_names_or_none() {
    for text in [
        "      id x y\n     Rye 1 2\nNew York 3 4\n",
        "         id  x  y\n0       Rye  1  2\n1  New York  3  4\n",
        "          x  y\nRye       1  2\nNew York  3  4\n",
    ] {
        assert_eq!(read(text).as_deref(), Ok("Rye 1 2; New York 3 4"), "{text}");
    }
}

#[test]
fn coordinates_come_in_pairs_of_names_that_go_together() {
    let position =
        |text: &str| nodes(&Reader::default(), text).unwrap().points().unwrap().coordinates()[0];
    assert_eq!(position("id,Y,Easting,Northing\nA,30,1,2\n"), [1.0, 2.0, 0.0]);
    assert_eq!(position("id,x,y,Z (m)\nA,1,2,3\n"), [1.0, 2.0, 0.0]);
    assert_eq!(position("id,x (m),y (m),z (m)\nA,1,2,3\n"), [1.0, 2.0, 3.0]);
}

#[test]
fn an_accent_is_the_same_in_either_encoding() {
    for [first, second] in [["Zürich", "Zu\u{308}rich"], ["Zu\u{308}rich", "Zürich"]] {
        let network =
            nodes(&Reader::default(), format!("id,x,y\n{first},1,2\nA,3,4\n{second},1,2\n"))
                .unwrap();
        assert_eq!(describe(&network), format!("{first} 1 2; A 3 4"));
        assert_eq!(network.names().node(second), Some(1));
    }
}

#[test]
fn a_node_may_repeat_if_its_rows_agree() {
    let twice = rows("{id},{lat},{lon},5").repeat(2);
    assert_eq!(read(&format!("id,lat,lon,cost\n{twice}")).as_deref(), Ok(SITES));
    let text = format!("id,lat,lon,cost\n{twice}A,50.1,8.1,6\n");
    for columns in [
        Columns { numbers: &["cost"], attributes: &[] },
        Columns { numbers: &[], attributes: &["cost"] },
    ] {
        let outcome = with_file(&text, |path| Reader::default().network(Some(path), None, columns));
        assert_refused(outcome, "line 8: the id \"A\" is repeated with another cost");
    }
}

#[test]
fn the_origin_is_noted_only_far_from_the_rest() {
    let notes = |text: String| nodes(&Reader::default(), text).unwrap().notes().to_vec();
    for head in ["id,lat,lon", "id,x,y"] {
        assert_noted(
            &notes(format!("{head}\n{}lost,0,0\n", rows("{id},{lat},{lon}"))),
            "0,0, far from the rest",
        );
        assert!(notes(format!("{head}\n{}corner,0,0\n", rows("{id},{n},1"))).is_empty());
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn no_blank_or_long_name_shifts_an_aligned_table(
        others in prop::collection::vec(["( ?[a-zß]{1,5}){0,3}", "[0-9]{0,4}", "[0-9]{0,4}"], 3),
        (gap, to_the_right) in prop_oneof![
            (2..4usize, any::<[bool; 6]>()),
            (Just(1), any::<bool>().prop_map(|side| [side; 6])),
        ],
    ) {
        an_aligned_table_is_read_right(&others, to_the_right, gap);
    }
}

fn an_aligned_table_is_read_right(others: &[[String; 3]], to_the_right: [bool; 6], gap: usize) {
    let mut table = vec![["id", "town", "height", "lat", "lon", "depth"]];
    let sites = [["A", "50.1", "8.1"], ["B", "50.2", "8.3"], ["C", "50.4", "8.2"]];
    for ([id, lat, lon], [town, height, depth]) in sites.into_iter().zip(others) {
        table.push([id, town.trim(), height, lat, lon, depth]);
    }
    let pad = |column: usize, cell: &str| {
        let width = table.iter().map(|row| row[column].chars().count()).max().unwrap();
        if to_the_right[column] { format!("{cell:>width$}") } else { format!("{cell:width$}") }
    };
    let line = |row: &[&str; 6]| {
        Vec::from_iter((0..6).map(|column| pad(column, row[column]))).join(&" ".repeat(gap))
    };
    let text = Vec::from_iter(table.iter().map(line)).join("\n");
    assert_eq!(read(&text).as_deref(), Ok(SITES), "\n{text}");
}
