//! What release 0.1.0 stored must keep opening. `tests/fixtures/README.md` describes the files.

use crate::support::{
    assert_close, in_repository, normals, readings_of, rmse, stream, survey, told,
};
use gsp_bayes::{
    Attribute, AutoOptions, Bounds, Campaign, Covariate, Missing, Observation, Options, Report,
};
use gsp_core::Reading;

use gsp_core::numeric::statistics::median;
use gsp_io::Network;
use gsp_robust::{FaultKind, Stamp, Tracker, TrackerState};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;

/// Leaves room for another processor's rounding, and for nothing else.
const TOLERANCE: f64 = 1e-8;
/// The default model may change, so it need only leave this share of the signal's deviation.
const LOOSE_ERROR: f64 = 0.5;
/// The stored campaigns that have past records, a covariate, costs and excluded nodes.
const WITH_OPTIONS: [&str; 2] = ["auto-random", "auto-costs"];

/// What 0.1.0 was told and what it answered.
#[derive(Deserialize)]
struct CampaignRecord {
    signal: Vec<f64>,
    readings: Vec<Reading>,
    opened: Answers,
    /// Told after the campaign was stored.
    further: Vec<Reading>,
    continued: Answers,
    #[serde(default)]
    excluded: Vec<usize>,
    /// These cost a millionth of the others. The excluded nodes cost less still.
    #[serde(default)]
    cheap: Vec<usize>,
}

#[derive(Deserialize)]
struct Answers {
    mean: Vec<f64>,
    sd: Vec<f64>,
    picks: Vec<usize>,
}

#[derive(Deserialize)]
struct TrackerRecord {
    opened: Estimate,
    /// Those that came after the state was stored.
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    readings: Vec<Reading>,
    estimate: Estimate,
}

#[derive(Deserialize)]
struct Estimate {
    mean: Vec<f64>,
    sd: Vec<f64>,
}

#[test]
fn paper_campaigns_go_on_exactly() {
    for name in ["paper-em", "paper-fixed"] {
        let record: CampaignRecord = record(name);
        for mut campaign in campaigns(name) {
            assert_eq!(readings_of(&campaign), record.readings);
            assert_answers(&mut campaign, &record.opened);
            assert_answers(&mut told(campaign, &record.further), &record.continued);
        }
    }
}

#[test]
fn auto_campaigns_keep_their_readings_and_go_on() {
    for name in ["auto-random", "auto-costs", "auto-graph"] {
        let record: CampaignRecord = record(name);
        for mut campaign in campaigns(name) {
            assert_eq!(readings_of(&campaign), record.readings);
            assert!(matches!(campaign.report().unwrap(), Report::Auto(_)));
            assert_near_signal(&mut campaign, &record.signal);

            let mut campaign = told(campaign, &record.further);
            let node = campaign.ask().unwrap();
            campaign.tell(node, record.signal[node]).unwrap();
            assert_eq!(campaign.len(), record.readings.len() + record.further.len() + 1);
            assert_near_signal(&mut campaign, &record.signal);
        }
    }
}

#[test]
fn past_records_and_the_covariate_survive() {
    for mut campaign in WITH_OPTIONS.into_iter().flat_map(campaigns) {
        let Report::Auto(report) = campaign.report().unwrap() else { panic!("another model") };
        assert!(report.history_share.is_some());
        let names: Vec<&str> = report.slopes.iter().map(|(name, _)| name.as_str()).collect();
        assert_eq!(names, ["elevation"]);
    }
}

#[test]
fn the_random_selector_and_its_seed_survive() {
    let record: CampaignRecord = record("auto-random");
    let count = record.opened.picks.len();
    for mut campaign in campaigns("auto-random") {
        assert_eq!(campaign.ask_many(count).unwrap(), record.opened.picks);
        let mut campaign = told(campaign, &record.further);
        assert_eq!(campaign.ask_many(count).unwrap(), record.continued.picks);
    }
}

#[test]
fn repeats_stay_allowed_and_never_reach_an_excluded_node() {
    let record: CampaignRecord = record("auto-random");
    for mut campaign in campaigns("auto-random") {
        let picks = campaign.ask_many(2 * record.signal.len()).unwrap();
        assert!(record.readings.iter().any(|reading| picks.contains(&reading.node)));
        assert!(record.excluded.iter().all(|node| !picks.contains(node)));
    }
}

#[test]
fn costs_and_exclusions_survive() {
    let record: CampaignRecord = record("auto-costs");
    let eligible = record.signal.len() - record.readings.len() - record.excluded.len();
    for mut campaign in campaigns("auto-costs") {
        let picks = campaign.ask_many(eligible).unwrap();
        assert!(picks[..record.cheap.len()].iter().all(|node| record.cheap.contains(node)));
        assert!(record.excluded.iter().all(|node| !picks.contains(node)));
        assert!(campaign.ask_many(eligible + 1).is_err());
    }
}

#[test]
fn first_trackers_open_with_their_estimates_and_go_on_alike() {
    for name in ["tracker-whole", "tracker-patches"] {
        let record: TrackerRecord = record(name);
        let network = Network::read(None, Some(&fixture(name, "-edges.csv")), &[]).unwrap();
        let graph = network.graph().unwrap();
        let state: TrackerState =
            gsp_io::read_state(&fixture(name, ".bin"), network.names(), graph).unwrap().unwrap();
        let as_json = serde_json::from_value(serde_json::to_value(&state).unwrap()).unwrap();
        let migrated = Tracker::resume(graph, as_json).unwrap();
        assert_tracks(&migrated, &record.opened);
        // Saved again, it is in the present format.
        assert_ne!(migrated.state(), &state);
        let mut tracker = Tracker::resume(graph, migrated.state().clone()).unwrap();
        assert_tracks(&tracker, &record.opened);

        // What it has learned shows at the nodes that the next frame leaves out.
        let Frame { readings, estimate } = &record.frames[0];
        let distance = |tracker: &mut Tracker| {
            tracker.update(readings).unwrap();
            let mean = &tracker.estimate().unwrap().mean;
            let unread = (0..mean.len()).filter(|&node| readings.iter().all(|it| it.node != node));
            median(&mut Vec::from_iter(unread.map(|node| (mean[node] - estimate.mean[node]).abs())))
        };
        let distances = [&mut tracker, &mut Tracker::new(graph).unwrap()].map(distance);
        assert!(distances[0] < 0.5 * distances[1], "{name}: {distances:?}");
    }
}

/// A stream for the stored tracker of format 2: hourly, with noise, gaps, a daily cycle, a node that
/// is never read and one that is stuck from the frame 120 to the frame 160.
fn second_format_frame(time: usize) -> (Stamp, Vec<Reading>) {
    let noise = normals(7, &mut stream(time as u64));
    let wave = |node: usize| (std::f64::consts::TAU * time as f64 / 24.0 + node as f64 / 9.0).sin();
    let value = |node: usize| match (node, time) {
        (2, 120..160) => 10.0,
        _ => 10.0 + 3.0 * wave(node) + 0.2 * noise[node],
    };
    let read = (0..5).filter(|node| !(node + time).is_multiple_of(7));
    let stamp = Stamp::at(45_000.0 + time as f64 / 24.0).with_label(&format!("hour {time}"));
    (stamp, read.map(|node| Reading { node, value: value(node) }).collect())
}

#[test]
fn a_tracker_of_format_two_opens_with_its_time_its_faults_and_its_cycle() {
    let fixture = |name: &str| in_repository("tests/fixtures").join(name);
    let network = Network::read(None, Some(&fixture("state-v1-edges.csv")), &[]).unwrap();
    let (names, graph) = (network.names(), network.graph().unwrap());
    let state = gsp_io::read_state(&fixture("0.2.0/tracker.bin"), names, graph).unwrap().unwrap();
    let mut tracker = Tracker::resume(graph, state).unwrap();
    let record = std::fs::read(fixture("0.2.0/tracker-record.json")).unwrap();
    assert_tracks(&tracker, &serde_json::from_slice(&record).unwrap());
    assert_eq!(tracker.last_time(), Some(45_000.0 + 149.0 / 24.0));
    let [fault] = &tracker.estimate().unwrap().faults[..] else { panic!("one sensor is stuck") };
    assert_eq!((fault.node, fault.kind), (2, FaultKind::Stuck));
    assert!(fault.from.label.starts_with("hour 12"));

    let (stamp, readings) = second_format_frame(162);
    tracker.update_at(stamp, &[]).unwrap();
    let mean = &tracker.estimate().unwrap().mean;
    assert!(readings.iter().all(|reading| (mean[reading.node] - reading.value).abs() < 1.5));
}

/// A campaign with all that version 2 adds.
fn second_version_campaign() -> Campaign {
    let (points, _, signal) = survey(30, 1);
    let soil = (0..30).map(|node| ["clay", "sand"].get(node % 3).map(|&soil| soil.into()));
    let auto = AutoOptions::default()
        .with_bounds(Bounds::new(Some(-2.0), None).unwrap())
        .with_covariate(Covariate::new("soil", Attribute::Classes(soil.collect())))
        .with_covariate(Covariate::new("depth", [&signal[1..], &[f64::NAN]].concat()));
    let options =
        Options::default().with_model(auto).with_missing(Missing::none().with_value(85.0));
    let mut campaign = Campaign::on_points(&points, options).unwrap();
    for (node, &value) in signal[..16].iter().enumerate() {
        let reading = Observation::new(node, value);
        let kinds =
            [reading, reading.with_sd(0.5), reading, Observation::new(node, value + 0.3).below()];
        campaign.observe(kinds[node % kinds.len()]).unwrap();
    }
    campaign.tell(16, 85.0).unwrap();
    campaign
}

#[test]
fn version_two_opens_whole_as_it_was_stored_and_as_it_is_written() {
    let mut campaign = second_version_campaign();
    let stored =
        |ending| std::fs::read(in_repository(&format!("tests/fixtures/0.2.0/auto.{ending}")));
    let json = [stored("json").unwrap(), serde_json::to_vec(&campaign).unwrap()];
    let packed = [stored("postcard").unwrap(), postcard::to_stdvec(&campaign).unwrap()];
    let from_json = json.map(|bytes| serde_json::from_slice::<Campaign>(&bytes).unwrap());
    let from_postcard = packed.map(|bytes| postcard::from_bytes::<Campaign>(&bytes).unwrap());
    for mut opened in from_json.into_iter().chain(from_postcard) {
        assert_eq!(opened.len(), campaign.len());
        assert_close(&opened.mean().unwrap(), &campaign.mean().unwrap(), TOLERANCE);
        assert_eq!(opened.fit().unwrap().diagnostics(), campaign.fit().unwrap().diagnostics());
    }
}

fn fixture(name: &str, ending: &str) -> PathBuf {
    in_repository(&format!("tests/fixtures/0.1.0/{name}{ending}"))
}

fn bytes(name: &str, ending: &str) -> Vec<u8> {
    std::fs::read(fixture(name, ending)).unwrap()
}

fn record<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&bytes(name, "-record.json")).unwrap()
}

/// One campaign, opened from a format that names its fields and from one that does not.
fn campaigns(name: &str) -> [Campaign; 2] {
    let from_json = serde_json::from_slice(&bytes(name, ".json")).unwrap();
    let packed = bytes(name, ".postcard");
    let (from_postcard, rest) = postcard::take_from_bytes(&packed).unwrap();
    assert!(rest.is_empty(), "{name} has bytes that were not read");
    [from_json, from_postcard]
}

#[track_caller]
fn assert_answers(campaign: &mut Campaign, expected: &Answers) {
    let estimate = campaign.estimate().unwrap();
    assert_close(estimate.mean(), &expected.mean, TOLERANCE);
    assert_close(estimate.sd(), &expected.sd, TOLERANCE);
    assert_eq!(campaign.ask().unwrap(), expected.picks[0]);
    assert_eq!(campaign.ask_many(expected.picks.len()).unwrap(), expected.picks);
}

#[track_caller]
fn assert_near_signal(campaign: &mut Campaign, signal: &[f64]) {
    let level = signal.iter().sum::<f64>() / signal.len() as f64;
    let deviation = rmse(&vec![level; signal.len()], signal);
    let error = rmse(campaign.estimate().unwrap().mean(), signal);
    assert!(error < LOOSE_ERROR * deviation, "an error of {error} in a deviation of {deviation}");
}

#[track_caller]
fn assert_tracks(tracker: &Tracker, expected: &Estimate) {
    let tracked = tracker.estimate().unwrap();
    assert_close(&tracked.mean, &expected.mean, TOLERANCE);
    assert_close(&tracked.sd, &expected.sd, TOLERANCE);
}
