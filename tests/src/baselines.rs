//! The three outside methods.

use crate::support::*;
use gsp_baselines::{Baseline, Method};
use gsp_core::{Band, Reading};
use proptest::prelude::*;

fn read(nodes: &[usize], signal: &[f64]) -> Vec<Reading> {
    nodes.iter().map(|&node| Reading { node, value: signal[node] }).collect()
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn selections_are_nested_and_reading_everything_recovers_everything(graph in any_graph(2..16), method in 0..3usize, seed: u64) {
        let baseline = Baseline::new(&graph, [Method::Anis2016, Method::Perraudin2018, Method::Sakiyama2019][method])?;
        let (nodes, signal) = (baseline.select(graph.node_count(), seed)?, normals(graph.node_count(), &mut stream(seed)));
        prop_assert_eq!(&baseline.select(2, seed)?, &nodes[..2]);
        assert_close(&baseline.recover(&read(&nodes, &signal))?, &signal, 1e-8);
    }

    #[test]
    fn anis_recovers_a_signal_below_its_cutoff(seed: u64) {
        let graph = survey(40, seed).1;
        let (baseline, signal) = (Baseline::new(&graph, Method::Anis2016)?, Band::lowest(&graph, 4)?.inverse_transform(&[1.0, -2.0, 3.0, 1.0])?);
        assert_close(&baseline.recover(&read(&baseline.select(14, 0)?, &signal))?, &signal, 1e-8);
    }
}

#[test]
fn perraudin_is_linear_on_a_path_and_sakiyama_spreads_out() {
    let straight = Baseline::new(&path(5), Method::Perraudin2018)
        .unwrap()
        .recover(&read(&[4, 0], &[0.0, 9.0, 9.0, 9.0, 8.0]))
        .unwrap();
    assert_close(&straight, &[0.0, 2.0, 4.0, 6.0, 8.0], 1e-10);
    let mut nodes = Baseline::new(&path(60), Method::Sakiyama2019).unwrap().select(10, 0).unwrap();
    nodes.sort_unstable();
    assert!(nodes.windows(2).all(|pair| pair[1] - pair[0] > 1));
}
