//! The adaptive filters against their recursions written plainly.

use crate::support::*;
use faer::Mat;
use gsp_core::{Band, Laplacian, Noise, Reading, Spectrum};
use gsp_robust::{
    AdaptiveOptions, AdaptiveSampling, Error, Filter, FilterOptions, Loss, Rule, Start,
    Thresholding,
};
use proptest::prelude::*;

fn from_zero(band: &Band, loss: Loss, rule: Rule, step: Option<f64>) -> Filter {
    Filter::with_options(band.clone(), FilterOptions { loss, rule, step, start: Start::Zero })
        .unwrap()
}

fn frames(signal: &[f64], least: usize, count: usize, seed: u64) -> Vec<Vec<Reading>> {
    let mut stream = stream(seed);
    (0..count)
        .map(|_| {
            sample(signal, least + below(signal.len() - least + 1, &mut stream), 0.3, &mut stream)
        })
        .collect()
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn the_filter_is_recursion_nine_and_stays_in_the_band(graph in any_graph(4..40), share in 0.0..1.0f64, step in 0.01..1.9f64, scale in 0.3..3.0f64, seed: u64) {
        let nodes = graph.node_count();
        let band = Band::lowest(&graph, 1 + (share * nodes as f64) as usize)?;
        let projector = band.vectors() * band.vectors().transpose();
        let (mut filter, mut x) = (from_zero(&band, Loss::welsch(scale)?, Rule::Gradient, Some(step)), vec![0.0; nodes]);
        for frame in frames(&normals(nodes, &mut stream(seed)), 0, 12, seed) {
            let mut scores = vec![0.0; nodes];
            frame.iter().for_each(|r| scores[r.node] = (r.value - x[r.node]) * (-(r.value - x[r.node]).powi(2) / (2.0 * scale * scale)).exp());
            x.iter_mut().zip(times(&projector, &scores)).for_each(|(x, change)| *x += step * change);
            filter.update(&frame)?;
            assert_close(&filter.estimate(), &x, 1e-9);
            assert_close(&times(&projector, &filter.estimate()), &x, 1e-9);
        }
    }

    #[test]
    fn a_wide_welsch_loss_and_the_second_power_are_lms(graph in any_graph(4..30), seed: u64) {
        let band = Band::lowest(&graph, 3)?;
        let run = |loss| {
            let mut filter = from_zero(&band, loss, Rule::Gradient, Some(0.5));
            frames(&normals(graph.node_count(), &mut stream(seed)), 1, 20, seed).iter().for_each(|frame| filter.update(frame).unwrap());
            filter.estimate()
        };
        assert_close(&run(Loss::welsch(1e7)?), &run(Loss::SQUARED), 1e-10);
        assert_close(&run(Loss::power(2.0)?), &run(Loss::SQUARED), 1e-10);
    }

    #[test]
    fn one_reading_moves_the_estimate_by_a_bounded_amount(graph in any_graph(4..30), power in -2.0..90.0f64, step in 0.01..1.9f64, scale in 0.1..5.0f64) {
        let mut filter = from_zero(&Band::lowest(&graph, 3)?, Loss::welsch(scale)?, Rule::Gradient, Some(step));
        filter.update(&[Reading { node: 1, value: 10f64.powf(power) }])?;
        prop_assert!(filter.estimate().iter().map(|x| x * x).sum::<f64>().sqrt() <= step * scale * (-0.5f64).exp() * (1.0 + 1e-12));
    }

    #[test]
    fn the_normalised_and_recursive_rules_are_their_formulas(seed: u64, forgetting in 0.5..1.0f64) {
        let (_, graph, signal) = survey(30, seed);
        let (band, variances) = (Band::lowest(&graph, 4)?, Vec::from_iter((0..30).map(|node| 1.0 + f64::from(node % 3))));
        let mut nlms = from_zero(&band, Loss::SQUARED, Rule::Normalised, Some(0.4));
        let mut rls = from_zero(&band, Loss::SQUARED, Rule::Recursive { forgetting: Some(forgetting), variances: Some(variances.clone()) }, None);
        let (mut averaged, mut psi, mut sum) = (Mat::<f64>::zeros(4, 1), Mat::<f64>::zeros(4, 4), Mat::<f64>::zeros(4, 1));
        for frame in frames(&signal, 22, 6, seed) {
            let (rows, y) = (Mat::from_fn(frame.len(), 4, |i, j| band.row(frame[i].node)[j]), Mat::from_fn(frame.len(), 1, |i, _| frame[i].value));
            let weighted = Mat::from_fn(4, frame.len(), |j, i| rows[(i, j)] / variances[frame[i].node]);
            averaged = averaged * 0.6 + inverse(&(rows.transpose() * &rows)) * rows.transpose() * &y * 0.4;
            (psi, sum) = (psi * forgetting + &weighted * &rows, sum * forgetting + &weighted * &y);
            [&mut nlms, &mut rls].into_iter().try_for_each(|filter| filter.update(&frame))?;
            assert_close(nlms.coefficients(), averaged.col_as_slice(0), 1e-9);
            assert_close(rls.coefficients(), (inverse(&psi) * &sum).col_as_slice(0), 1e-9);
        }
    }

    #[test]
    fn untuned_filters_follow_any_unit_and_survive_thin_frames(seed: u64, rule in 0..3usize, loss in 0..3usize) {
        let (_, graph, signal) = survey(45, seed);
        let rule = [Rule::Gradient, Rule::Normalised, Rule::Recursive { forgetting: None, variances: None }][rule].clone();
        let options = FilterOptions { rule, loss: [Loss::default(), Loss::SQUARED, Loss::power(1.5)?][loss], ..FilterOptions::default() };
        let run = |scale: f64, shift: f64| {
            let mut filter = Filter::with_options(Band::lowest(&graph, 12).unwrap(), options.clone()).unwrap();
            for mut frame in [frames(&signal, 0, 10, seed), frames(&signal, 40, 10, seed)].concat() {
                frame.iter_mut().for_each(|reading| reading.value = scale * reading.value + shift);
                filter.update(&frame).unwrap();
            }
            filter.estimate().iter().map(|value| (value - shift) / scale).collect::<Vec<_>>()
        };
        assert_close(&run(1e6, 273.15e6), &run(1.0, 0.0), 1e-5);
        prop_assert!(rmse(&run(1.0, 0.0), &signal) < 0.6 * rmse(&[0.0; 45], &signal));
    }
}

#[test]
fn frames_split_over_threads_add_up() {
    let (_, graph, signal) = survey(6000, 1);
    let band = Band::lowest(&graph, 30).unwrap();
    let mut filter = from_zero(&band, Loss::SQUARED, Rule::Gradient, Some(1.0));
    filter.update(&sample(&signal, 6000, 0.0, &mut stream(1))).unwrap();
    assert_close(filter.coefficients(), &band.transform(&signal).unwrap(), 1e-12);
}

#[test]
fn the_start_ignores_impulses_and_bad_input_changes_nothing() {
    let band = Band::lowest(&survey(60, 1).1, 6).unwrap();
    let truth = band.inverse_transform(&[2000.0, 9.0, -7.0, 5.0, 3.0, 1.0]).unwrap();
    let mut frame = sample(&truth, 40, 0.01, &mut stream(1));
    frame[..4].iter_mut().for_each(|reading| reading.value = -9999.0);
    let mut filter = Filter::new(band.clone(), Loss::welsch(0.1).unwrap(), 0.1).unwrap();
    assert_eq!(
        filter.update(&[frame[5], frame[6], frame[5]]),
        Err(Error::RepeatedNode(frame[5].node))
    );
    filter.update(&frame).unwrap();
    assert!(rmse(&filter.estimate(), &truth) < 0.02);
    assert_eq!(Filter::new(band, Loss::SQUARED, 2.0).err(), Some(Error::UnstableStep(2.0)));
}

#[test]
fn adaptive_sampling_finds_the_support_and_recovers_from_an_empty_one() {
    let (spectrum, mut stream) =
        (Spectrum::new(&survey(40, 2).1, Laplacian::Combinatorial).unwrap(), stream(2));
    let noise = Noise::gaussian(vec![1e-6; 40]).unwrap();
    for thresholding in [Thresholding::Hard, Thresholding::Soft, Thresholding::Garrote] {
        let options = AdaptiveOptions {
            loss: Loss::welsch(2.0).unwrap(),
            step: Some(0.9),
            threshold: Some(0.05),
            thresholding,
            start: Start::Zero,
        };
        let mut filter = AdaptiveSampling::new(&spectrum, options).unwrap();
        for support in [vec![0, 1, 2, 3], vec![], vec![2, 17, 30]] {
            let signal = spectrum
                .inverse_transform(&Vec::from_iter(
                    (0..40).map(|j| f64::from(u8::from(support.contains(&j)))),
                ))
                .unwrap();
            for _ in 0..150 {
                let frame: Vec<_> = filter
                    .wanted()
                    .unwrap()
                    .iter()
                    .map(|&node| gsp_sim::noise::read(&signal, node, &noise, &mut stream).unwrap())
                    .collect();
                filter.update(&frame).unwrap();
            }
            // Shrinking leaves a residual, which so few sensors may put down to a few more frequencies.
            let strong = Vec::from_iter((0..40).filter(|&j| filter.coefficients()[j].abs() > 0.3));
            assert_eq!(
                if thresholding == Thresholding::Hard { filter.support() } else { &strong },
                support,
                "{thresholding:?}"
            );
            let wanted = filter.wanted().unwrap().len();
            assert_eq!(wanted, if support.is_empty() { 40 } else { filter.support().len() });
        }
    }
    assert_eq!(
        [Thresholding::Hard, Thresholding::Soft, Thresholding::Garrote]
            .map(|rule| rule.apply(-2.0, 1.0)),
        [-2.0, -1.0, -1.5]
    );
}
