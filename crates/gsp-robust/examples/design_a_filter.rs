//! Places sensors on a ring road, and finds the fastest step that meets a wanted error.

use gsp_robust::{Band, Error, Graph, Loss, Noise, Theory, sampling};

fn main() -> Result<(), Error> {
    let ring = Graph::from_edges(200, (0..200).map(|node| (node, (node + 1) % 200, 1.0)))?;
    let band = Band::lowest(&ring, 7)?;
    let noise = Noise::gaussian(vec![0.01; 200])?.with_impulses(0.05, 1e4)?;
    for count in [7, 14, 28] {
        let sensors = sampling::max_determinant(&band, count)?;
        let theory = Theory::new(&band, &sensors, &noise, Loss::welsch(0.5)?)?;
        let step = theory.step_for(0.01)?;
        println!(
            "{count:2} sensors: step {step:.3}, settling over {:.0} frames",
            theory.time_constant(step)?
        );
    }
    Ok(())
}
