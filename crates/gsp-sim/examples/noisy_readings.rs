//! Draws the sampling paper's first graph, a signal on it, and a few readings at 15 dB.

use gsp_core::{Laplacian, Noise, Spectrum};
use gsp_sim::{Error, Purpose, Stream, graphs, noise, signals::Butterworth};

fn main() -> Result<(), Error> {
    let [mut for_graph, mut for_signal, mut for_noise] =
        [Purpose::Graph, Purpose::Signal, Purpose::Noise].map(|purpose| Stream::new(1, 0, purpose));
    let (graph, _) = graphs::connected(|| graphs::geometric(100, 0.2, 0.1, &mut for_graph))?;
    let spectrum = Spectrum::new(&graph, Laplacian::Combinatorial)?;
    let prior = Butterworth { order: 2.0, cutoff: 2.0, gain: 1.0 };
    let signal = prior.draw(&spectrum, &mut for_signal)?;
    let model = Noise::gaussian(vec![noise::variance_at_snr(prior.power(&spectrum)?, 15.0); 100])?;
    for node in 0..5 {
        println!(
            "node {node}: {:+.3} reads {:+.3}",
            signal[node],
            noise::read(&signal, node, &model, &mut for_noise)?.value
        );
    }
    Ok(())
}
