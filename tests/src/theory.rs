//! The mean-square theory against its Kronecker form and against simulation.

use crate::support::*;
use faer::Mat;
use gsp_core::{Band, Noise};
use gsp_robust::{Error, Filter, FilterOptions, Loss, Start, Theory, sampling};
use gsp_sim::noise;
use proptest::prelude::*;

fn setting(
    bandwidth: usize,
    sensors: usize,
    impulses: f64,
    seed: u64,
) -> (Band, Vec<usize>, Noise) {
    let band = Band::lowest(&survey(50, seed).1, bandwidth).unwrap();
    let sensors = sampling::max_determinant(&band, sensors).unwrap();
    (
        band,
        sensors,
        noise::uneven(50, 0.01, &mut stream(seed)).unwrap().with_impulses(impulses, 1e4).unwrap(),
    )
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_closed_form_is_the_kronecker_form(width in 1..6usize, more in 0..6usize, impulses in 0.0..0.5f64, scale in 0.2..3.0f64, share in 0.01..1.0f64, seed: u64) {
        let (band, sensors, noise) = setting(width, width + more, impulses, seed);
        let theory = Theory::new(&band, &sensors, &noise, Loss::welsch(scale)?)?;
        let weighted = |weights: &[f64]| Mat::from_fn(width, width, |j, k| sensors.iter().map(|&i| weights[i] * band.row(i)[j] * band.row(i)[k]).sum::<f64>());
        let (h, g, step) = (weighted(theory.slopes()), weighted(theory.score_powers()), share * theory.largest_step());
        let contraction = Mat::<f64>::identity(width, width) - &h * step;
        let resolvent = inverse(&(Mat::<f64>::identity(width * width, width * width) - contraction.kron(&contraction)));
        let summed = times(&resolvent, &Vec::from_iter((0..width * width).map(|k| f64::from(u8::from(k % (width + 1) == 0)))));
        let msd = step * step * summed.iter().enumerate().map(|(k, entry)| g[(k / width, k % width)] * entry).sum::<f64>();
        assert_close(&[theory.steady_state_msd(step)?, theory.published_step_bound()], &[msd, 2.0 / eigenvalues(&h)[width - 1]], 1e-9);
        assert_close(&[theory.step_for(msd)?], &[step], 1e-7);
    }
}

#[test]
fn theory_meets_simulation_up_to_its_largest_step() {
    for (impulses, scale, at_limit) in [
        (0.0, 1.0, false),
        (0.05, 1.0, false),
        (0.05, 0.3, true),
        (0.5, 0.5, true),
        (0.0, 1.0, true),
    ] {
        let ((band, sensors, model), loss, mut stream) =
            (setting(10, 14, impulses, 1), Loss::welsch(scale).unwrap(), stream(2));
        let theory = Theory::new(&band, &sensors, &model, loss).unwrap();
        let (step, truth) =
            (if at_limit { theory.largest_step() } else { 0.06 }, vec![0.8 * scale; 10]);
        let (signal, mut simulated) = (band.inverse_transform(&truth).unwrap(), vec![0.0; 1200]);
        for _ in 0..200 {
            let mut filter = Filter::with_options(
                band.clone(),
                FilterOptions { loss, step: Some(step), start: Start::Zero, ..Default::default() },
            )
            .unwrap();
            for msd in &mut simulated {
                filter
                    .update(
                        &sensors
                            .iter()
                            .map(|&node| noise::read(&signal, node, &model, &mut stream).unwrap())
                            .collect::<Vec<_>>(),
                    )
                    .unwrap();
                *msd += 10.0 * rmse(filter.coefficients(), &truth).powi(2) / 200.0;
            }
        }
        let apart = |a: f64, b: f64| (10.0 * (a / b).log10()).abs();
        assert!(
            apart(
                simulated[800..].iter().sum::<f64>() / 400.0,
                theory.steady_state_msd(step).unwrap()
            ) < 0.3,
            "{impulses} {scale} {step}"
        );
        let predicted = theory.learning_curve(step, &truth, 1200).unwrap();
        assert!(
            simulated.iter().zip(predicted).all(|(&a, b)| apart(a, b) < 1.0),
            "{impulses} {scale} {step}"
        );
    }
}

#[test]
fn the_theory_says_where_it_does_not_apply() {
    let ((band, sensors, noise), loss) = (setting(10, 10, 0.5, 1), Loss::welsch(0.5).unwrap());
    assert_eq!(
        Theory::new(&band, &sensors[..7], &noise, loss).err(),
        Some(Error::BandNotSeen { seen: 7, bandwidth: 10 })
    );
    let theory = Theory::new(&band, &sensors, &noise, loss).unwrap();
    assert!(matches!(
        theory.steady_state_msd(0.8 * theory.published_step_bound()),
        Err(Error::BeyondTheory { .. })
    ));
    assert_eq!(theory.step_for(1e9), Ok(theory.largest_step()));
}
