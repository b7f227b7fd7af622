//! Edge lists, Matrix Market and GraphML.

use crate::support::*;
use gsp_io::Network;

/// The edges by name, then the notes; or the error.
fn read(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    Network::read(None, Some(&file(&folder, "graph", text)), &[]).map_or_else(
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
        "source target weight\n1 2 0.5\n3 2 2\n",
        "1 2 {'colour': 'red', 'weight': 0.5}\n3 2 {'weight': np.float64(2.0), 'k': 1}\n",
        "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 .5\n3 2 2e0\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 4\n2 1 .5\n3 2 2\n1 2 .5\n2 3 2\n",
        "%%MatrixMarket matrix array real general\n3 3\n0\n.5\n0\n.5\n0\n2\n0\n2\n0\n",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n.5\n0\n0\n2\n0\n",
        &graphml("undirected", edges),
    ] {
        assert_eq!(read(text), "3 nodes 1-2:0.5 2-3:2 ", "{text}");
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
        ("a,b,1\nb,a,3\n".into(), "a-b:3 1 edges are listed more than once with different weights"),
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
        ("target,weight\na,0.5\n".into(), "needs both a source and a target"),
        (String::new(), "no nodes"),
    ] {
        assert!(read(&text).contains(expected), "{}", read(&text));
    }
}
