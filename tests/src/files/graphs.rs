//! Edge lists, Matrix Market and GraphML.

use super::{renaming, with_file};
use crate::support::*;
use gsp_io::{Columns, Network, Reader};

/// The edges by name, then the notes; or the error.
fn read(text: &str) -> String {
    read_with(&Reader::default(), text)
}

fn read_with(reader: &Reader, text: &str) -> String {
    with_file(text, |path| reader.network(None, Some(path), Columns::default())).map_or_else(
        |error| format!("error: {error}"),
        |network| {
            let (names, graph) = (network.names(), network.graph().unwrap());
            let edges: String = graph
                .edges()
                .map(|(i, j, weight)| format!("{}-{}:{weight} ", names.name(i), names.name(j)))
                .collect();
            format!("{} nodes {edges}{}", names.node_count(), network.notes().join("; "))
        },
    )
}

fn graphml(direction: &str, edges: &str) -> String {
    let keys = r#"<key id="d0" for="edge" attr.name="weight"><default>2</default></key><key id="d1" for="node" attr.name="Latitude"/><key id="d2" for="node" attr.name="Longitude"/>"#;
    let nodes: String = (1..=3)
        .map(|id| {
            format!(r#"<node id="{id}"><data key="d1">{id}</data><data key="d2">9</data></node>"#)
        })
        .collect();
    format!(
        r#"<?xml version='1.0'?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}<graph edgedefault="{direction}">{nodes}{edges}</graph></graphml>"#
    )
}

#[test]
fn every_format_gives_the_same_graph() {
    let edges = r#"<edge source="1" target="2"><data key="d0">0.5</data></edge><edge source="3" target="2"/>"#;
    for text in [
        "source,target,weight\n1,2,0.5\n3,2,2\n",
        "Weight;To;From\n0,5;2;1\n2;3;2\n0,5;1;2\n2;2;3\n",
        "1,2,0.5\n3,2,2\n3,2,2\n",
        "# Nodes: 3\r\n1\t2\t0.5\r\n3\t2\t2\r\n",
        "% list\n1  2 0,5\n3 2\t2\n",
        "1|2|0.5\n3|2|2\n",
        "sep=;\n1;2;0,5\n3;2;2\n",
        "u,v,w\n1,2,0.5\n3,2,2\n",
        "from,to,weight,source\n1,2,0.5,survey\n3,2,2,map\n",
        "start,end,u,v,w\n2001,2002,1,2,0.5\n2001,2003,3,2,2\n",
        "src,target,w\n1,2,0.5\n3,2,2\n",
        "# source to target\n1 2 0.5\n3 2 2\n",
        "# links from to\n1 2 0.5\n3 2 2\n",
        "1 2\t0.5\n3 2\t2\n",
        "\u{feff}1,2,0.5\n\u{feff}3,2,2\n",
        "# from to similarity\n1 2 0.5\n3 2 2\n",
        "# source target weight\n1 2  0.5\n3 2 2\n",
        "# source -> target\n1 2 0.5\n3 2 2\n",
        "# the \"old town\n1 2 0.5\n# and the rest\" of it\n3 2 2\n",
        "\"from\" \"to\" \"weight\"\n\"1\" 1 2 0.5\n\"2\" 3 2 2\n",
        "source target weight\n1 2 0.5\n3 2 2\n",
        "1 2 {'colour': 'red', 'weight': 0.5}\n3 2 {'weight': np.float64(2.0), 'k': 1}\n",
        "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 .5\n3 2 2e0\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 4\n2 1 .5\n3 2 2\n1 2 .5\n2 3 2\n",
        "%%MatrixMarket matrix array real general\n3 3\n0\n.5\n0\n.5\n0\n2\n0\n2\n0\n",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n.5\n0\n0\n2\n0\n",
        &graphml("undirected", edges),
    ] {
        let found = read(text);
        let notes = found
            .strip_prefix("3 nodes 1-2:0.5 2-3:2 ")
            .unwrap_or_else(|| panic!("{text}\n{found}"));
        assert!(
            notes.is_empty() || notes.contains("third column is taken as the weight"),
            "{notes}"
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let network =
        Network::read(None, Some(&file(&folder, "graph", graphml("undirected", edges))), &[])
            .unwrap();
    assert_eq!(network.points().unwrap().coordinates()[2], [9.0, 3.0, 0.0]);
}

#[test]
fn each_rule_is_stated_and_each_refusal_has_its_cause() {
    let matrix =
        |kind: &str, body: &str| format!("%%MatrixMarket matrix coordinate {kind}\n{body}");
    for (text, expected) in [
        (
            "u,v,w\na,b,1\nb,a,3\n".into(),
            "a-b:3 1 edges are listed more than once with different weights",
        ),
        ("a b\na a\n".into(), "a-b:1 1 self loops"),
        (
            matrix("pattern general", "3 3 1\n2 1\n"),
            "3 nodes 1-2:1 1 edges are listed in one direction only",
        ),
        (graphml("directed", r#"<edge source="1" target="2"/>"#), "made undirected"),
        (
            matrix("integer symmetric", "2 2 3\n1 1 4\n2 1 -4\n2 2 5\n"),
            "1-2:4 the matrix has a positive diagonal",
        ),
        (
            matrix("real general", "3 3 2\n1 2 1\n3 1 -1\n"),
            "line 4: the edge from \"3\" to \"1\" has the negative weight",
        ),
        (matrix("real general", "2 3 0\n"), "2 rows and 3 columns"),
        (matrix("complex general", "2 2 0\n"), "not a real, integer or pattern"),
        (matrix("pattern general", "2 2 1\n0 1\n"), "line 3: the index 0"),
        (matrix("pattern general", "2 2 99999999999\n2 1\n"), "the file ends after 1"),
        (matrix("pattern general", "40000000 40000000 1\n2 1\n"), "declares 40000000 rows"),
        ("left,right\n1,2\n2,3\n".into(), "line 1: this looks like a header"),
        (graphml("undirected", r#"<edge source="1" target="9"/>"#), "unknown id \"9\""),
        (format!("<graphml>{}", "<a>".repeat(100_000)), "not well-formed"),
        ("target,weight\na,0.5\n".into(), "a header of source and target"),
        (String::new(), "no nodes"),
    ] {
        assert!(read(&text).contains(expected), "{}", read(&text));
    }
}

#[track_caller]
fn assert_reads(examples: &[(&str, &str)]) {
    for (text, expected) in examples {
        assert!(read(text).contains(expected), "{text}\n{}", read(text));
    }
}

#[test]
fn a_header_is_never_an_edge_and_an_edge_never_a_header() {
    assert_reads(&[
        ("u,v\nmill,ford\nford,weir\n", "3 nodes"),
        ("Roads, 2024\nfrom,to\nmill,ford\n", "2 nodes"),
        ("source,target\nsource,a\na,target\n", "3 nodes a-source:1 a-target:1 "),
        ("a,b\nb,c\nc,start\nstart,end\nend,d\n", "6 nodes"),
        ("a b\nb c\n\nfrom to\n", "5 nodes"),
        ("a,b,1\nstart,end,2\n", "4 nodes"),
        ("a b {}\nstart end {}\n", "4 nodes"),
        ("a b\nc d\ne f\n", "6 nodes"),
        ("gi|1 gi|2\ngi|2 gi|3\n", "3 nodes"),
        ("u,v\nv,w\n", "line 1: this may be the header or an edge"),
        ("c,start\nstart,end\nend,d\n", "line 2: this may be the header or an edge"),
        ("up,down\nmill,ford\nford,weir\n", "line 1: this looks like a header"),
        ("By,me\nOn,Monday\nsource,target\n1,2\n", "line 3: this looks like a header"),
        ("up,down,flow\nmill,ford,2\n", "\"up\", \"down\", \"flow\" are the columns"),
    ]);
}

#[test]
fn ids_that_begin_like_a_comment_are_kept_or_the_file_is_refused() {
    assert_reads(&[
        ("source,target\n#a,b\nb,#c\n", "3 nodes"),
        ("# tags\n#a #b\n#b #c\n", "3 nodes"),
        ("b #c\n\"#a\" b\n", "3 nodes"),
        ("b #c\n#a b\n", "line 2: this may be a comment or an edge"),
        ("1 2\n#2 3\n", "line 2: this line and any like it are taken for comments"),
    ]);
}

#[test]
fn a_shorter_edge_is_heavier_in_every_format() {
    let edge = |ends, length| format!(r#"<edge {ends}><data key="d0">{length}</data></edge>"#);
    let edges = edge(r#"source="1" target="2""#, 10) + &edge(r#"source="2" target="3""#, 30);
    for text in [
        "source,target,length\n1,2,10\n2,3,30\n",
        "from,to,cost\n1,2,1\n2,3,3\n",
        "u;v;name;Distance (km)\n1;2;A1;0,25\n2;3;B2;0,75\n",
        "# from to length\n1 2 10\n2 3 30\n",
        "1 2 {'lanes': 2, 'length': 10.0}\n2 3 {'length': np.float64(30)}\n",
        &graphml("undirected", &edges).replace("\"weight\"", "\"length_m\""),
    ] {
        assert_reads(&[(text, "3 nodes 1-2:2 2-3:0.666"), (text, "each edge's length")]);
    }
    assert_reads(&[
        ("u,v,length\n1,2,0\n2,3,5\n", "1-2:1000 2-3:1 "),
        ("u,v,speed (km/h)\n1,2,50\n", "1-2:1 "),
        ("u,v,length,weight\n1,2,10,7\n", "1-2:7 "),
        ("u,v,length\n1,2,-1\n", "negative length"),
        ("1 2 {'length': 1}\n2 3 {}\n", "line 2: some edges have a length"),
    ]);
}

#[test]
fn a_renamed_column_counts_first_in_every_format() {
    let edge = |ends, minutes| {
        format!(
            r#"<edge {ends}><data key="d0">7</data><data key="minutes">{minutes}</data></edge>"#
        )
    };
    let edges = edge(r#"source="1" target="2""#, 10) + &edge(r#"source="2" target="3""#, 30);
    let xml = graphml("undirected", &edges)
        .replace("<graph ", r#"<key id="minutes" for="edge"/><graph "#);
    for text in [
        "u,v,weight,minutes\n1,2,7,10\n2,3,7,30\n",
        "u,v,km,minutes\n1,2,7,10\n2,3,7,30\n",
        "1 2 {'weight': 7, 'minutes': 10}\n2 3 {'weight': 7, 'minutes': 30}\n",
        &xml,
    ] {
        for (new, expected) in [("length", "1-2:2 2-3:0.666"), ("weight", "1-2:10 2-3:30 ")] {
            let found = read_with(&renaming(&[("minutes", new)]), text);
            assert!(found.contains(expected), "{text}\n{found}");
        }
    }
    let found = read_with(&renaming(&[("via", "source")]), "from,to,via\na,b,c\n");
    assert!(found.starts_with("2 nodes b-c:1"), "{found}");
}

#[test]
fn files_joined_end_to_end_keep_their_columns_or_are_refused() {
    for (first, second, expected) in [
        ("u,v,w\n1,2,3", "u,v,w\n2,3,4", "3 nodes 1-2:3 2-3:4 "),
        ("u,v\n1,2", "\u{feff}\"u\", \"v\"\n2,3", "3 nodes 1-2:1 2-3:1 "),
        ("#u,v\n1,2", "#u,v\n2,3", "3 nodes 1-2:1 2-3:1 "),
        ("u,v,w\n1,2,3", "w,u,v\n4,2,3", "line 3: the header is repeated here in another order"),
        (
            "# u v w\n1 2 3",
            "# w u v\n4 2 3",
            "line 3: the header is repeated here in another order",
        ),
    ] {
        assert_reads(&[(&format!("{first}\n{second}\n"), expected)]);
    }
}

#[test]
fn times_are_no_weights_and_nothing_is_dropped_without_a_note() {
    assert_reads(&[
        (
            "1 2 1082040961\n2 3 1082155839\n",
            "1-2:1 2-3:1 the edges' third column looks like times",
        ),
        ("u,v,w\n,,kg\n1,2,3\n", "1-2:3 "),
        ("u,v,w\na,b,lots\n1,2,3\n", "line 2: in the column"),
        ("# src dst time\n1 2 5\n", "\"time\" are not used"),
        ("source,target,flow\n1,2,5\n", "--rename flow=weight"),
        ("1 2 {'capacity': 5}\n", "whatever their \"capacity\""),
        ("% sym positive\n% 2 3 3\n1 2 3\t17\n2 3 1  18\n", "1-2:3 2-3:1 "),
        ("1,2,3,1289241911.7\n", "fourth column is taken for times"),
        ("1,2,0,5\n", "more than three cells"),
    ]);
}

#[test]
fn other_writers_graphs_are_read_or_named() {
    let node = |number, name, x| {
        format!(
            r#"<node id="n{number}"><data key="name">{name}</data><data key="x">{x}</data><data key="y">1</data></node>"#
        )
    };
    let igraph = |second| {
        let keys = r#"<key id="name" for="node"/><key id="x" for="node"/><key id="y" for="node"/>"#;
        let nodes = node(0, "A", "1") + &node(1, second, "NaN");
        format!(
            r#"<!DOCTYPE graphml><graphml>{keys}<graph>{nodes}<edge source="n0" target="n1"/></graph></graphml>"#
        )
    };
    assert_reads(&[
        (&igraph("B"), "2 nodes A-B:1 1 nodes have no position"),
        (&igraph("A"), "2 nodes n0-n1:1"),
        ("<!DOCTYPE graphml [<!ENTITY a \"b\">]><graphml/>", "defines entities"),
        (
            r#"<?xml version="1.0"?><gexf><graph><node id="1"/></graph></gexf>"#,
            "\"GEXF\", not GraphML",
        ),
        ("% bip unweighted\n1 1\n1 2\n", "3 nodes L1-R1:1 L1-R2:1 "),
        (
            "%%MatrixMarket matrix coordinate unsigned-integer symmetric\n2 2 2\n2 1 3\n2 1 4\n",
            "1-2:7 1 entries of the matrix are repeated",
        ),
    ]);
}
