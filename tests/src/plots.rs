//! Plots are well-formed, finite and small, whatever is drawn.

use crate::support::*;
use gsp_plot::{Chart, Figure, NodeMap, Series, layout};
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn any_text_and_numbers_give_a_sound_svg(text in "[<>&\"'a-c\\x00-\\x1f]{0,12}", values in prop::collection::vec(prop_oneof![-1e100..1e100f64, -1e-200..1e-200f64, Just(1.0), Just(f64::NAN), Just(f64::INFINITY)], 30), graph in any_graph(1..30)) {
        let values = &values[..graph.node_count()];
        let map = NodeMap::new(&text, &layout(&graph)?).with_values(&text, values)?.with_edges(&graph)?.with_marks(&text, &[0])?.with_names(|_| &text);
        let chart = Chart::new(&text, &text, &text).with(Series::line(&text, values.iter().map(|&value| (value, value)))).log_y();
        let svg = Figure::new([map.into(), chart.into()]).to_svg();
        let document = roxmltree::Document::parse(&svg)?;
        let allowed = ["", "svg", "rect", "g", "text", "path", "circle", "title", "polyline"];
        prop_assert!(document.descendants().all(|node| allowed.contains(&node.tag_name().name())));
        prop_assert!(!svg.contains("NaN") && !svg.contains("inf"));
    }
}

#[test]
fn a_large_map_is_a_small_file() {
    let (points, graph, signal) = survey(100_000, 1);
    let map =
        NodeMap::new("", &points).with_values("", &signal).unwrap().with_edges(&graph).unwrap();
    assert!(
        Figure::new([map.with_marks("read", &Vec::from_iter(0..100_000)).unwrap().into()])
            .to_svg()
            .len()
            < 2_000_000
    );
}
