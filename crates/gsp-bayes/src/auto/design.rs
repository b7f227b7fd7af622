//! What is known of each node before any reading: its row of X, and its usual level and spread.

use super::covariance::Family;
use super::space::Space;
use faer::Mat;
use foldhash::HashMap;
use gsp_core::Transform;
use std::hash::BuildHasher;

/// All that a fit starts from.
pub(super) struct Prior {
    pub space: Space,
    pub family: Family,
    pub design: Design,
    /// For each node, the first that the model cannot tell from it.
    twins: Vec<usize>,
}

pub(super) struct Design {
    /// X, divided by each node's relative spread. The first column is the constant.
    pub columns: Mat<f64>,
    /// The variance of each entry of X, if some are only estimates.
    pub gaps: Option<Mat<f64>>,
    /// For each column after the constant, its place among `groups`.
    pub group_of: Vec<usize>,
    pub groups: Vec<Group>,
    pub effects: Vec<Effect>,
    pub baseline: Option<Baseline>,
}

/// Columns whose slopes share one prior variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    /// A steady gradient. Allowing for one also keeps the first picks from shunning the border.
    Gradient,
    Covariate,
    /// Ways in which the whole network has varied in the past.
    Patterns,
    /// Ways in which its regions have departed from those.
    Regions,
    /// The nodes' past levels, whose contrast may be stronger or weaker than it was.
    Contrast,
}

/// A column whose slope is worth reporting.
#[derive(Clone)]
pub(super) struct Effect {
    pub name: String,
    pub column: usize,
    /// The change in the column for one unit of the covariate.
    pub unit: f64,
}

/// What past records say of each node, under their transform.
pub(super) struct Baseline {
    pub transform: Transform,
    pub levels: Vec<f64>,
    pub spreads: Vec<f64>,
    pub typical_spread: f64,
    /// The variance of each node's level, where records are few or none.
    pub level_variances: Vec<f64>,
    /// The variance of a whole frame's level, in units of the typical spread squared.
    pub frame_variance: f64,
}

/// A column of X.
#[derive(Clone)]
pub(super) struct Column {
    pub values: Vec<f64>,
    /// The variance of each value, if some are only estimates.
    pub variances: Option<Vec<f64>>,
    /// What to call its slope, and the change in the column for one unit of that.
    pub effect: Option<(String, f64)>,
}

impl From<Vec<f64>> for Column {
    fn from(values: Vec<f64>) -> Self {
        Self { values, variances: None, effect: None }
    }
}

impl Design {
    pub fn new(
        nodes: usize,
        mut groups: Vec<(Group, Vec<Column>)>,
        baseline: Option<Baseline>,
    ) -> Self {
        groups.retain(|(_, columns)| !columns.is_empty());
        let constant = Column::from(vec![1.0; nodes]);
        let all: Vec<&Column> =
            [&constant].into_iter().chain(groups.iter().flat_map(|(_, columns)| columns)).collect();
        let factor = |node: usize| match &baseline {
            Some(baseline) => baseline.typical_spread / baseline.spreads[node],
            None => 1.0,
        };
        let gap = |i: usize, j: usize| match &all[j].variances {
            Some(variances) => variances[i] * factor(i).powi(2),
            None => 0.0,
        };
        let has_gaps = all.iter().any(|column| column.variances.is_some());
        let effect = |(column, entries): (usize, &&Column)| {
            let (name, unit) = entries.effect.clone()?;
            Some(Effect { name, column, unit })
        };
        let members =
            |(index, (_, columns)): (usize, &(Group, Vec<Column>))| vec![index; columns.len()];
        Self {
            columns: Mat::from_fn(nodes, all.len(), |i, j| all[j].values[i] * factor(i)),
            gaps: has_gaps.then(|| Mat::from_fn(nodes, all.len(), gap)),
            group_of: groups.iter().enumerate().flat_map(members).collect(),
            effects: all.iter().enumerate().filter_map(effect).collect(),
            groups: groups.iter().map(|(group, _)| *group).collect(),
            baseline,
        }
    }

    pub fn has_history(&self) -> bool {
        self.baseline.is_some()
    }

    pub fn level(&self, node: usize) -> f64 {
        self.baseline.as_ref().map_or(0.0, |baseline| baseline.levels[node])
    }

    pub fn spread(&self, node: usize) -> f64 {
        self.baseline.as_ref().map_or(1.0, |baseline| baseline.spreads[node])
    }

    /// The variance that the node's row and level leave open, in units of its spread squared, if
    /// the slopes have these mean squares.
    pub fn open_variance(&self, node: usize, slope_squares: &[f64]) -> f64 {
        let of_level =
            |baseline: &Baseline| baseline.level_variances[node] / baseline.spreads[node].powi(2);
        let of_row = |gaps: &Mat<f64>| -> f64 {
            gaps.row(node).iter().zip(slope_squares).map(|(gap, square)| gap * square).sum()
        };
        self.baseline.as_ref().map_or(0.0, of_level) + self.gaps.as_ref().map_or(0.0, of_row)
    }
}

impl Prior {
    pub fn new(space: &Space, family: &Family, design: Design) -> Self {
        let twins = match space {
            Space::Positions(positions) => twins(positions, &design),
            Space::Graph(graph) => (0..graph.node_count()).collect(),
        };
        Self { space: space.clone(), family: family.clone(), design, twins }
    }

    /// The node that stands for all those with this one's position, covariates and past.
    pub fn twin(&self, node: usize) -> usize {
        self.twins[node]
    }

    pub fn all_nodes(&self) -> Vec<usize> {
        (0..self.twins.len()).collect()
    }
}

fn twins(positions: &[[f64; 3]], design: &Design) -> Vec<usize> {
    let describe = |node: usize, bits: &mut Vec<u64>| {
        let past = [design.level(node), design.spread(node)];
        let row = design.columns.row(node).iter();
        bits.clear();
        bits.extend(positions[node].iter().chain(&past).chain(row).map(|number| number.to_bits()));
    };
    let hasher = foldhash::quality::FixedState::default();
    let mut firsts = HashMap::with_capacity_and_hasher(positions.len(), Default::default());
    let mut own = Vec::new();
    let mut other = Vec::new();
    let mut twins = Vec::with_capacity(positions.len());
    for node in 0..positions.len() {
        describe(node, &mut own);
        let first = *firsts.entry(hasher.hash_one(&own)).or_insert(node);
        describe(first, &mut other);
        twins.push(if own == other { first } else { node });
    }
    twins
}
