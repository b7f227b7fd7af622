//! Smooths a spike on 90,000 points without a spectrum, then finds the lowest frequencies.

use gsp_core::{Band, Chebyshev, Error, Graph, Laplacian, Neighbourhood, Points};

fn main() -> Result<(), Error> {
    let lattice: Vec<[f64; 2]> = (0..90_000).map(|k| [k % 300, k / 300].map(f64::from)).collect();
    let graph = Graph::from_points(&Points::planar(&lattice)?, Neighbourhood::Adaptive)?;
    let laplacian = graph.laplacian(Laplacian::Combinatorial);

    let mut spike = vec![0.0; graph.node_count()];
    spike[45_150] = 1.0;
    let heat =
        Chebyshev::new(|frequency| (-3.0 * frequency).exp(), laplacian.eigenvalue_bound(), 30)?;
    let spread = heat.filter(&laplacian, &spike)?;
    println!(
        "total variation {:.4} before, {:.4} after",
        graph.total_variation(&spike)?,
        graph.total_variation(&spread)?
    );
    println!("lowest frequencies {:?}", Band::lowest(&graph, 4)?.frequencies());
    Ok(())
}
