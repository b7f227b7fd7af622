//! Recovers a smooth signal on a road from a fifth of its nodes, by each method.

use gsp_baselines::{Baseline, Error, Method};
use gsp_core::{Graph, Reading};

fn main() -> Result<(), Error> {
    let road = Graph::from_edges(60, (1..60).map(|node| (node - 1, node, 1.0)))?;
    let truth = |node: usize| (node as f64 / 10.0).cos();
    for method in [Method::Anis2016, Method::Perraudin2018, Method::Sakiyama2019] {
        let baseline = Baseline::new(&road, method)?;
        let readings: Vec<_> = baseline
            .select(12, 0)?
            .into_iter()
            .map(|node| Reading { node, value: truth(node) })
            .collect();
        let misses = baseline
            .recover(&readings)?
            .into_iter()
            .enumerate()
            .map(|(node, found)| (found - truth(node)).abs());
        println!("{method:?}: worst error {:.3}", misses.fold(0.0, f64::max));
    }
    Ok(())
}
