//! The file of a tracker's state.

use crate::support::*;
use gsp_io::{Network, Stream};
use gsp_robust::{Tracker, TrackerState};
use tempfile::tempdir;

#[test]
fn a_version_one_state_opens_whole_and_any_damage_is_refused() {
    let fixture = |name: &str| in_repository("tests/fixtures").join(name);
    let network = Network::read(None, Some(&fixture("state-v1-edges.csv")), &[]).unwrap();
    let (names, graph, folder) = (network.names(), network.graph().unwrap(), tempdir().unwrap());
    let state: TrackerState =
        gsp_io::read_state(&fixture("state-v1.bin"), names, graph).unwrap().unwrap();
    let tracker = Tracker::resume(graph, state).unwrap();
    let last = Stream::open(&fixture("state-v1-last-estimate.csv"), names)
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert_close(
        &tracker.estimate().unwrap().mean,
        &last.readings.iter().map(|reading| reading.value).collect::<Vec<_>>(),
        1e-12,
    );

    let bytes = std::fs::read(fixture("state-v1.bin")).unwrap();
    for place in (0..bytes.len()).step_by(7) {
        let flipped = [&bytes[..place], &[bytes[place] ^ 1], &bytes[place + 1..]].concat();
        for damaged in [flipped, bytes[..place].to_vec()] {
            assert!(
                gsp_io::read_state::<TrackerState>(&file(&folder, "state", damaged), names, graph)
                    .is_err()
            );
        }
    }
    let message = gsp_io::read_state::<TrackerState>(
        &fixture("state-v1.bin"),
        names,
        &path(names.node_count()),
    )
    .unwrap_err()
    .to_string();
    assert!(message.contains("another graph"));
}

#[test]
fn any_damage_to_a_version_two_state_is_refused() {
    let fixture = |name: &str| in_repository("tests/fixtures").join(name);
    let network = Network::read(None, Some(&fixture("state-v1-edges.csv")), &[]).unwrap();
    let folder = tempdir().unwrap();
    let open = |bytes: Vec<u8>| {
        let path = file(&folder, "state", bytes);
        gsp_io::read_saved::<TrackerState>(&path, network.names(), network.graph().unwrap())
    };
    let bytes = std::fs::read(fixture("0.2.0/tracker.bin")).unwrap();
    assert!(open(bytes.clone()).is_ok());
    for place in (0..40).chain((40..bytes.len()).step_by(211)) {
        let flipped = [&bytes[..place], &[bytes[place] ^ 3], &bytes[place + 1..]].concat();
        assert!(open(flipped).is_err() && open(bytes[..place].to_vec()).is_err(), "{place}");
    }
}
