//! Sampling strategies against brute force.

use crate::support::*;
use faer::Mat;
use gsp_core::Band;
use gsp_robust::sampling::{Placement, Strategy as Rule, place};
use gsp_robust::{Loss, Theory};
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn each_pick_is_the_best_by_brute_force(width in 1..8usize, rule in 0..3usize, noisy: bool, seed: u64) {
        let (band, loss) = (Band::lowest(&survey(25, seed).1, width)?, Loss::welsch(0.5)?);
        let noise = gsp_sim::noise::uneven(25, 0.5, &mut stream(seed))?;
        let theory = Theory::new(&band, &Vec::from_iter(0..25), &noise, loss)?;
        let strategy = [Rule::MaxDeterminant, Rule::MaxEigenvalue, Rule::MinMsd][rule];
        let weight = |i: usize| if !noisy { 1.0 } else if rule < 2 { theory.slopes()[i] } else { theory.slopes()[i].powi(2) / theory.score_powers()[i] };
        let merit = |set: &[usize]| {
            let h = Mat::from_fn(width, width, |j, k| set.iter().map(|&i| weight(i) * band.row(i)[j] * band.row(i)[k]).sum::<f64>());
            let values = eigenvalues(&h).split_off(width.saturating_sub(set.len()));
            [values.iter().product(), values[0], values.iter().map(|value| value.max(0.0).recip()).sum::<f64>().recip()][rule]
        };
        let mut set = vec![3];
        for node in place(&band, 12, &Placement { strategy, noise: noisy.then_some((noise.clone(), loss)), excluded: vec![0, 1], kept: set.clone(), seed })? {
            let best = (2..25).filter(|other| !set.contains(other)).map(|other| merit(&[&set[..], &[other]].concat())).fold(0.0, f64::max);
            prop_assert!(node > 1 && !set.contains(&node));
            set.push(node);
            prop_assert!(merit(&set) >= best * (1.0 - 1e-6));
        }
    }

    #[test]
    fn partial_greedy_on_every_node_is_greedy_and_all_rules_finish(graph in any_graph(6..30), width in 1..6usize, seed: u64) {
        let (band, count) = (Band::lowest(&graph, width)?, graph.node_count() - 3);
        let by = |strategy| place(&band, count, &Placement { strategy, excluded: vec![0, 2, 4], seed, ..Placement::default() });
        prop_assert_eq!(by(Rule::Partial { share: 1.0 })?, by(Rule::MaxDeterminant)?);
        for strategy in [Rule::Partial { share: 0.3 }, Rule::MaxEigenvalue, Rule::MinMsd, Rule::Random] {
            let mut chosen = by(strategy)?;
            chosen.sort_unstable();
            prop_assert_eq!(chosen, Vec::from_iter([1, 3].into_iter().chain(5..graph.node_count())));
        }
    }
}
