//! Random graphs, signals and noise.

use crate::support::*;
use gsp_core::{Band, Laplacian, Noise, Spectrum};
use gsp_sim::{Purpose, Stream, graphs, noise, signals};

#[test]
fn generators_have_their_families_counts() {
    let small_world = graphs::watts_strogatz(2000, 6, 0.2, &mut stream(1)).unwrap();
    let far = small_world.edges().filter(|&(i, j, _)| (4..=1996).contains(&(j - i))).count();
    assert_eq!(small_world.edge_count(), 6000);
    assert!((far as f64 - 1200.0).abs() < 4.0 * (6000.0f64 * 0.2 * 0.8).sqrt());

    let tree = graphs::barabasi_albert(20_000, 1, &mut stream(1)).unwrap();
    assert_eq!((tree.edge_count(), tree.components().count()), (19_999, 1));
    // Preferential attachment leaves two thirds of the nodes with one edge; uniform would leave half.
    assert!(
        (tree.degrees().iter().filter(|&&degree| degree == 1.0).count() as f64 / 20_000.0
            - 2.0 / 3.0)
            .abs()
            < 0.015
    );

    let mut stream = stream(1);
    assert_eq!(
        graphs::connected(|| graphs::geometric(100, 0.15, 0.1, &mut stream))
            .unwrap()
            .0
            .components()
            .count(),
        1
    );
    assert!(graphs::connected(|| graphs::geometric(100, 0.01, 0.1, &mut stream)).is_err());
}

#[test]
fn signals_have_their_priors_spectrum() {
    let (spectrum, prior) = (
        Spectrum::new(&path(12), Laplacian::Combinatorial).unwrap(),
        signals::Butterworth { order: 1.5, cutoff: 1.0, gain: 2.0 },
    );
    let draws: Vec<_> = (0..4000)
        .map(|trial| {
            spectrum
                .transform(
                    &prior.draw(&spectrum, &mut Stream::new(0, trial, Purpose::Signal)).unwrap(),
                )
                .unwrap()
        })
        .collect();
    let variances: Vec<f64> =
        spectrum.frequencies().iter().map(|at| 4.0 / (1.0 + at.powi(3))).collect();
    for (j, variance) in variances.iter().enumerate() {
        assert!(
            (draws.iter().map(|draw| draw[j] * draw[j]).sum::<f64>() / 4000.0 / variance - 1.0)
                .abs()
                < 4.0 * (2.0f64 / 4000.0).sqrt()
        );
    }
    assert_close(
        &[noise::variance_at_snr(prior.power(&spectrum).unwrap(), 20.0)],
        &[variances.iter().sum::<f64>() / 1200.0],
        1e-12,
    );
    let limited =
        signals::bandlimited(&Band::lowest(&path(12), 3).unwrap(), &mut stream(1)).unwrap();
    assert!(
        spectrum.transform(&limited).unwrap()[3..].iter().all(|c| c.abs() < 1e-12)
            && signals::power(&limited) > 0.0
    );
}

#[test]
fn impulses_have_their_rate_and_streams_are_apart() {
    let (model, mut stream) =
        (Noise::gaussian(vec![1.0]).unwrap().with_impulses(0.05, 1e8).unwrap(), stream(1));
    let wild = (0..20_000)
        .filter(|_| noise::read(&[0.0], 0, &model, &mut stream).unwrap().value.abs() > 10.0)
        .count();
    assert!((wild as f64 - 1000.0).abs() < 4.0 * 950f64.sqrt());
    let first = |trial, purpose| Stream::new(3, trial, purpose).seed();
    assert!(
        first(0, Purpose::Noise) != first(1, Purpose::Noise)
            && first(0, Purpose::Noise) != first(0, Purpose::Signal)
    );
}
