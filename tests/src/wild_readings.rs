//! Wild readings are weighed down, and confirmed ones believed.

use crate::support::*;
use gsp_core::Reading;
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn wild_readings_do_no_more_harm_than_missing_ones(wild in 1..4usize, value in prop_oneof![Just(-9999.0), Just(-5555.0), Just(1e30)], count in prop_oneof![Just(50), Just(600)], by_position: bool, seed: u64) {
        let (points, graph, signal) = survey(2 * count, seed);
        let mut readings = sample(&signal, count, 0.2, &mut stream(seed));
        readings[..wild].iter_mut().for_each(|reading| reading.value = value);
        let campaign = |readings: &[Reading]| if by_position { on_points(&points, readings) } else { on_graph(&graph, readings) };
        let mut spoiled = campaign(&readings);
        prop_assert!(rmse(&spoiled.mean()?, &signal) < 1.1 * rmse(&campaign(&readings[wild..]).mean()?, &signal));
        let named: Vec<usize> = spoiled.wild_readings()?.iter().map(|wild| wild.node).collect();
        prop_assert_eq!(named, readings[..wild].iter().map(|reading| reading.node).collect::<Vec<_>>());
    }

    #[test]
    fn a_hot_spot_is_believed_once_it_is_confirmed(seed: u64) {
        let (points, _, signal) = survey(200, seed);
        let mut readings = sample(&signal, 60, 0.2, &mut stream(seed));
        let hot = readings[0].node;
        readings[0].value += 25.0;
        let at_hot = |readings: &[Reading]| on_points(&points, readings).mean().unwrap()[hot] - signal[hot];
        prop_assert!(at_hot(&readings) < 5.0);
        let beside = (0..200).filter(|&node| readings.iter().all(|r| r.node != node)).min_by(|&a, &b| points.distance(hot, a).total_cmp(&points.distance(hot, b))).unwrap();
        for witness in [Reading { node: hot, value: signal[hot] + 24.7 }, Reading { node: beside, value: signal[beside] + 20.0 }] {
            prop_assert!(at_hot(&[&readings[..], &[witness]].concat()) > 15.0);
        }
    }
}

#[test]
fn a_repeat_that_disagrees_is_the_wild_one() {
    let (points, _, signal) = survey(100, 1);
    let mut readings = sample(&signal, 40, 0.1, &mut stream(1));
    readings.push(Reading { value: 500.0, ..readings[0] });
    let mut campaign = on_points(&points, &readings);
    assert!((campaign.mean().unwrap()[readings[0].node] - readings[0].value).abs() < 0.3);
    assert_eq!(campaign.wild_readings().unwrap()[0].value, 500.0);
}

#[test]
fn a_rare_label_is_not_wild() {
    let readings: Vec<_> =
        (0..60).map(|node| Reading { node, value: f64::from(u8::from(node == 30)) }).collect();
    assert!(on_graph(&path(80), &readings).wild_readings().unwrap().is_empty());
}

#[test]
fn a_fault_code_is_wild_however_few_the_readings() {
    for values in [&[7.0, -9999.0][..], &[7.0, 6.0, -9999.0], &[7.0, 7.0, 7.0, 9999.0, 9999.0]] {
        let readings: Vec<_> =
            values.iter().enumerate().map(|(node, &value)| Reading { node, value }).collect();
        let mut campaign = on_graph(&path(9), &readings);
        assert!(campaign.mean().unwrap().iter().all(|value| (5.0..8.0).contains(value)));
        assert_eq!(campaign.has_scale().unwrap(), values[1] == 6.0);
        assert!(campaign.wild_readings().unwrap().iter().all(|wild| wild.value.abs() == 9999.0));
    }
    let prices = [9000.0, 9999.0, 12_000.0]
        .into_iter()
        .zip(0..)
        .map(|(value, node)| Reading { node, value });
    assert!(on_graph(&path(9), &Vec::from_iter(prices)).wild_readings().unwrap().is_empty());
}

#[test]
fn a_shower_among_dry_readings_is_not_wild() {
    let readings: Vec<_> = (0..12)
        .map(|k| Reading {
            node: 2 * k,
            value: if k == 3 {
                12.0
            } else if k == 9 {
                0.4
            } else {
                0.0
            },
        })
        .collect();
    assert!(on_graph(&path(30), &readings).wild_readings().unwrap().is_empty());
}
