//! Figures 7 and 8, on the shipped stations or on the user's.

use super::Setting;
use crate::reproduce::Arguments;
use crate::reproduce::outcome::Outcome;
use anyhow::{Context, Result, ensure};
use gsp_core::{Geometry, Graph, Laplacian, Neighbourhood, Spectrum};
use gsp_io::Network;
use gsp_plot::{Chart, NodeMap, Panel, Series};
use gsp_sim::{noise, signals::power};

pub fn run(run: &Arguments) -> Result<Outcome> {
    let folder = run.data.clone().unwrap_or_else(|| crate::in_repository("data/us_daily_2025"));
    let network = Network::read(Some(&folder.join("nodes.csv")), None, &[])?;
    let (points, nodes) =
        (network.points().context("the nodes have no positions")?, network.names().node_count());
    ensure!(
        (10..=1200).contains(&nodes),
        "there are {nodes} nodes; the baselines take O(N⁴), so these figures are for 10 to 1200"
    );
    // The paper's width is in degrees, so it means nothing on a plane.
    let width = (points.geometry() == Geometry::Geographic).then_some(2.0);
    let graph = Graph::from_points(points, Neighbourhood::Nearest { count: 5, width })?;
    let (spectrum, most) =
        (Spectrum::new(&graph, Laplacian::Combinatorial)?, (7 * nodes / 10).min(200));
    let (unit, source) = match &run.data {
        None => ("°C", "The paper's 2020 readings from China are not available; these are the January and July means of 2025 at 144 US stations.".into()),
        Some(folder) => ("the data's unit", format!("The signals in {}, in place of the paper's.", folder.display())),
    };

    let (mut outcome, mut pictures, mut charts) =
        (Outcome::default(), Vec::<Panel>::new(), Vec::new());
    for (name, signal) in gsp_io::read_signals(&folder.join("signals.csv"), network.names())? {
        pictures.push(
            NodeMap::new(&name, points)
                .with_edges(&graph)?
                .with_values(format!("Value ({unit})"), &signal)?
                .into(),
        );
        let sizes = spectrum
            .frequencies()
            .iter()
            .copied()
            .zip(spectrum.transform(&signal)?.into_iter().map(f64::abs));
        pictures.push(
            Chart::new(
                format!("Spectrum of {name}"),
                "Eigenvalue λ",
                format!("Size of coefficient ({unit})"),
            )
            .with(Series::line("", sizes).bars())
            .into(),
        );
        let (noise_sd, signals) = (
            noise::variance_at_snr(power(&signal), 15.0).sqrt(),
            run.trials(20, |_| Ok(signal.clone()))?,
        );
        let setting = Setting {
            run,
            graph: &graph,
            order: 0.5,
            truth: None,
            signals,
            noise_sd,
            sizes: (2..=most).step_by(2).collect(),
        };
        charts.push(setting.against_baselines(&name, &mut outcome)?);
    }
    outcome.figure(&source, pictures);
    outcome.figure(format!("{source} Five neighbours, n = 1/2, noise at 15 dB."), charts);
    Ok(outcome)
}
