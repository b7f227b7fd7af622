//! Curves and node maps as SVG, with no fonts or other files needed.
//!
//! ```
//! use gsp_plot::{Chart, Figure, Series};
//!
//! let errors = (1..=20).map(|readings| (f64::from(readings), 1.0 / f64::from(readings)));
//! let chart = Chart::new("A campaign", "Readings", "Error (°C)").with(Series::line("ours", errors));
//! let svg = Figure::new([chart.into()]).to_svg();
//! assert!(svg.starts_with("<svg"));
//! ```
//!
//! Colours are Okabe and Ito's for curves and viridis for maps, which colour-blind readers can tell
//! apart. Legends stand below the axes. Text is always escaped.

mod axis;
mod canvas;
mod chart;
mod layout;
mod map;

pub use chart::{Chart, Series};
pub use layout::layout;
pub use map::NodeMap;

use canvas::Canvas;

/// The size of a panel, without its legend.
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 400.0;

/// One picture of a [`Figure`].
#[derive(Clone, Debug)]
pub enum Panel {
    /// Curves on axes.
    Chart(Chart),
    /// Nodes in their places.
    Map(NodeMap),
}

impl From<Chart> for Panel {
    fn from(chart: Chart) -> Self {
        Self::Chart(chart)
    }
}

impl From<NodeMap> for Panel {
    fn from(map: NodeMap) -> Self {
        Self::Map(map)
    }
}

/// Panels in a grid: three across if their number divides by three, and otherwise two.
#[derive(Clone, Debug)]
pub struct Figure(Vec<Panel>);

impl Figure {
    /// Takes the panels row by row.
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        Self(panels.into_iter().collect())
    }

    /// The figure as a standalone SVG document.
    pub fn to_svg(&self) -> String {
        let across = if self.0.len().is_multiple_of(3) { 3 } else { self.0.len().min(2) };
        let (mut canvas, mut top) = (Canvas::default(), 0.0);
        for row in self.0.chunks(across) {
            let draw = |(column, panel): (usize, &Panel)| {
                canvas.shifted(column as f64 * WIDTH, top, |canvas| match panel {
                    Panel::Chart(chart) => chart.draw(canvas),
                    Panel::Map(map) => map.draw(canvas),
                })
            };
            top += row.iter().enumerate().map(draw).fold(0.0, f64::max);
        }
        canvas.finish(across as f64 * WIDTH, top)
    }

    /// The numbers drawn, as (panel, series, x, y, z). A curve's z is the half-width of its band. A
    /// map's x and y are a node's position and its z the value. NaN stands for none.
    pub fn data(&self) -> Vec<(&str, &str, [f64; 3])> {
        self.0
            .iter()
            .flat_map(|panel| match panel {
                Panel::Chart(chart) => chart.data(),
                Panel::Map(map) => map.data(),
            })
            .collect()
    }
}
