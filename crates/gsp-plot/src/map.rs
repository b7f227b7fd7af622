//! Nodes in their places, coloured by a value.

use crate::axis::Axis;
use crate::canvas::{Canvas, INK, escaped};
use crate::{HEIGHT, WIDTH};
use gsp_core::numeric::check;
use gsp_core::{Error, Geometry, Graph, Points};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// The room for the nodes, which leaves the colour bar its own.
const LEFT: f64 = 20.0;
const TOP: f64 = 46.0;
const ROOM: [f64; 2] = [WIDTH - 150.0, HEIGHT - 62.0];
const SHADES: usize = 64;
/// More nodes than this are averaged in square cells, which bounds the size of the file.
const MOST_DOTS: usize = 12_000;
const CELL: f64 = 1.5;
const MOST_EDGES: usize = 30_000;
const MOST_NAMES: usize = 2000;
/// The outlines of the first, the second and the third set of marks.
const MARKS: [&str; 3] = ["#000000", "#d55e00", "#e0007a"];

/// A map of nodes. It keeps the aspect of the positions, at any number of nodes.
#[derive(Clone, Debug)]
pub struct NodeMap {
    title: String,
    points: Points,
    values: Option<(String, Vec<f64>)>,
    range: Option<[f64; 2]>,
    graph: Option<Graph>,
    marks: Vec<(String, Vec<usize>)>,
    names: Vec<String>,
}

impl NodeMap {
    /// Plain nodes. For a graph without positions, take them from [`layout`](crate::layout).
    pub fn new(title: impl Into<String>, points: &Points) -> Self {
        Self {
            title: title.into(),
            points: points.clone(),
            values: None,
            range: None,
            graph: None,
            marks: Vec::new(),
            names: Vec::new(),
        }
    }

    /// Colours the nodes, and adds a colour bar with this label. A value that is not finite is grey.
    pub fn with_values(self, label: impl Into<String>, values: &[f64]) -> Result<Self, Error> {
        check::length("the list of values", values.len(), self.points.node_count())?;
        Ok(Self { values: Some((label.into(), values.to_vec())), ..self })
    }

    /// Fixes the ends of the colour bar, so that maps can be compared.
    pub fn with_range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }

    /// Draws the edges, if they are few enough to be seen.
    pub fn with_edges(self, graph: &Graph) -> Result<Self, Error> {
        check::length("the graph", graph.node_count(), self.points.node_count())?;
        Ok(Self { graph: (graph.edge_count() <= MOST_EDGES).then(|| graph.clone()), ..self })
    }

    /// Outlines some nodes: the first set with rings, a second with diamonds, a third with triangles.
    pub fn with_marks(mut self, label: impl Into<String>, nodes: &[usize]) -> Result<Self, Error> {
        nodes.iter().try_for_each(|&node| check::node(node, self.points.node_count()))?;
        self.marks
            .push((if nodes.is_empty() { String::new() } else { label.into() }, nodes.to_vec()));
        Ok(self)
    }

    /// Shows a node's name when the pointer rests on it, on maps of up to 2000 nodes.
    pub fn with_names<'a>(self, name: impl Fn(usize) -> &'a str) -> Self {
        let count = self.points.node_count();
        Self {
            names: (0..if count <= MOST_NAMES { count } else { 0 })
                .map(|node| name(node).into())
                .collect(),
            ..self
        }
    }

    fn value(&self, node: usize) -> f64 {
        self.values.as_ref().map_or(f64::NAN, |(_, values)| values[node])
    }

    pub(crate) fn data(&self) -> Vec<(&str, &str, [f64; 3])> {
        let row = |node: usize| {
            [
                self.points.coordinates()[node][0],
                self.points.coordinates()[node][1],
                self.value(node),
            ]
        };
        let all = (0..self.points.node_count()).map(|node| {
            (&*self.title, self.values.as_ref().map_or("nodes", |(label, _)| label), row(node))
        });
        all.chain(self.marks.iter().flat_map(|(label, nodes)| {
            nodes.iter().map(|&node| (&*self.title, &**label, row(node)))
        }))
        .collect()
    }

    /// Each node's place on the canvas, and the area that they span.
    fn places(&self) -> (Vec<[f64; 2]>, f64) {
        let mut flat: Vec<[f64; 2]> =
            self.points.coordinates().iter().map(|&[x, y, _]| [x, y]).collect();
        if self.points.geometry() == Geometry::Geographic {
            // About the mean direction, so that a network across ±180° stays in one piece.
            let [cos, sin] = flat.iter().fold([0.0; 2], |[c, s], [lon, _]| {
                [c + lon.to_radians().cos(), s + lon.to_radians().sin()]
            });
            let (middle, lat) = (
                sin.atan2(cos).to_degrees(),
                flat.iter().map(|[_, lat]| lat).sum::<f64>() / flat.len() as f64,
            );
            flat.iter_mut().for_each(|[lon, _]| {
                *lon = (*lon - middle + 180.0).rem_euclid(360.0) * lat.to_radians().cos().max(0.2)
            });
        }
        let ends = [0, 1].map(|k| {
            flat.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], at| {
                [low.min(at[k]), high.max(at[k])]
            })
        });
        let [width, height] = ends.map(|[low, high]| high - low);
        let unit = (width / ROOM[0]).max(height / ROOM[1]).max(f64::MIN_POSITIVE);
        let [x0, y0] = ends.map(|[low, high]| 0.5 * (low + high));
        let place = |&[x, y]: &[f64; 2]| {
            [LEFT + 0.5 * ROOM[0] + (x - x0) / unit, TOP + 0.5 * ROOM[1] - (y - y0) / unit]
        };
        (flat.iter().map(place).collect(), (width / unit).max(20.0) * (height / unit).max(20.0))
    }

    /// Returns the height used.
    pub(crate) fn draw(&self, canvas: &mut Canvas) -> f64 {
        let ((places, area), count) = (self.places(), self.points.node_count());
        let known: Vec<f64> =
            self.range.map_or_else(|| (0..count).map(|node| self.value(node)).collect(), Vec::from);
        let axis = Axis::spanning(known.iter().copied(), false, 0.0);
        let shade = |value: f64| {
            value
                .is_finite()
                .then(|| ((axis.share(value) * SHADES as f64) as usize).min(SHADES - 1))
        };
        let fill = |shade: Option<usize>| {
            shade.map_or("#9aa5b1".into(), |shade| {
                format!("#{:x}", colorous::VIRIDIS.eval_rational(shade, SHADES))
            })
        };
        let radius = (0.4 * (area / count as f64).sqrt()).clamp(1.2, 6.5);

        canvas.title(&self.title);
        if let Some(graph) = &self.graph {
            let segment = |(i, j, _): (usize, usize, f64)| {
                format!(
                    "M{:.1} {:.1}L{:.1} {:.1}",
                    places[i][0], places[i][1], places[j][0], places[j][1]
                )
            };
            let (path, width) =
                (graph.edges().map(segment).collect::<String>(), (radius / 6.0).min(0.8));
            canvas.add(format_args!(
                r##"<path d="{path}" stroke="#bbb" stroke-width="{width:.2}"/>"##
            ));
        }
        if count <= MOST_DOTS {
            for (node, [x, y]) in places.iter().enumerate() {
                let name = self
                    .names
                    .get(node)
                    .map_or(String::new(), |name| format!("<title>{}</title>", escaped(name)));
                canvas.add(format_args!(
                    r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{}">{name}</circle>"#,
                    fill(shade(self.value(node)))
                ));
            }
        } else {
            let (mut cells, mut paths) = (BTreeMap::new(), BTreeMap::<_, String>::new());
            // Wide enough that evenly spread nodes leave few cells empty.
            let side = (2.0 * (area / count as f64).sqrt()).clamp(CELL, 4.0).round();
            for (node, [x, y]) in places.iter().enumerate() {
                let (sum, members) =
                    cells.entry(((x / side) as u16, (y / side) as u16)).or_insert((0.0, 0.0));
                (*sum, *members) = (*sum + self.value(node), *members + 1.0);
            }
            for ((column, row), (sum, members)) in cells {
                let _ = write!(
                    paths.entry(shade(sum / members)).or_default(),
                    "M{column} {row}h1v1h-1z"
                );
            }
            for (shade, path) in paths {
                canvas.add(format_args!(r#"<path d="{path}" transform="scale({side})" fill="{}" shape-rendering="crispEdges"/>"#, fill(shade)));
            }
        }
        for (set, (_, nodes)) in self.marks.iter().enumerate() {
            // Crowded marks shrink, and then thin out to one in each small square.
            let size = if nodes.len() > 300 {
                (0.12 * (area / nodes.len() as f64).sqrt()).clamp(0.4, radius)
            } else {
                radius.max(2.0) + 2.5
            };
            let mut taken = BTreeSet::new();
            let apart = nodes
                .iter()
                .map(|&node| places[node])
                .filter(|at| nodes.len() <= 300 || taken.insert(at.map(|v| (v / 5.0) as u16)));
            mark(canvas, set, size, apart);
        }
        if let (Some((label, _)), true) =
            (&self.values, known.iter().any(|value| value.is_finite()))
        {
            let (left, step) = (LEFT + ROOM[0] + 18.0, ROOM[1] / SHADES as f64);
            for shade in 0..SHADES {
                let top = TOP + ROOM[1] - (shade + 1) as f64 * step;
                canvas.add(format_args!(
                    r#"<rect x="{left}" y="{top:.2}" width="14" height="{:.2}" fill="{}"/>"#,
                    step + 0.5,
                    fill(Some(shade))
                ));
            }
            let ticks = axis.ticks();
            let widest = ticks.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0);
            for (share, text) in ticks {
                let y = TOP + (1.0 - share) * ROOM[1];
                canvas.line((left + 14.0, y), (left + 18.0, y), INK);
                canvas.text(left + 21.0, y + 5.0, "start", &text);
            }
            canvas.upright_text(
                (left + 42.0 + 8.0 * widest as f64).min(WIDTH - 6.0),
                TOP + 0.5 * ROOM[1],
                label,
            );
        }
        let labels: Vec<&str> = self.marks.iter().map(|(label, _)| &**label).collect();
        canvas.legend(HEIGHT, &labels, |canvas, set, x, y| {
            mark(canvas, set, 6.0, [[x + 8.0, y]].into_iter())
        })
    }
}

fn mark(canvas: &mut Canvas, set: usize, size: f64, places: impl Iterator<Item = [f64; 2]>) {
    let (across, reach) = (2.0 * size, 1.5 * size);
    let outline = |[x, y]: [f64; 2]| match set % MARKS.len() {
        0 => format!(
            "M{:.1} {y:.1}a{size:.1} {size:.1} 0 0 0 {across:.1} 0a{size:.1} {size:.1} 0 0 0-{across:.1} 0",
            x - size
        ),
        1 => format!(
            "M{:.1} {y:.1}l{reach:.1} {reach:.1} {reach:.1}-{reach:.1}-{reach:.1}-{reach:.1}z",
            x - reach
        ),
        _ => format!(
            "M{x:.1} {:.1}L{:.1} {:.1}H{:.1}z",
            y - across,
            x + 1.73 * size,
            y + size,
            x - 1.73 * size
        ),
    };
    let (path, width) = (places.map(outline).collect::<String>(), (size / 2.0).min(2.0));
    canvas.add(format_args!(
        r#"<path d="{path}" fill="none" stroke="{}" stroke-width="{width:.1}"/>"#,
        MARKS[set % MARKS.len()]
    ));
}
