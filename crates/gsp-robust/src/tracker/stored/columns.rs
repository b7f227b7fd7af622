//! The columns of format 2: the name under which each thing is stored.
//!
//! The names and what they mean are the format; the fields on the right may move freely. A column
//! that a state lacks leaves its field as it is in a new tracker, so more can be added.

use super::numbers::Numbers;
use crate::tracker::memory::Memory;
use crate::tracker::model::Model;
use std::collections::BTreeMap;

pub(super) type Columns = BTreeMap<String, Vec<f64>>;

/// Defines `save` and `load` in a module, for fields of the `whole` and for fields of lists by node.
macro_rules! columns {
    (
        $module:ident for $whole:ty;
        once { $($name:literal => $($field:ident).+,)* }
        by_node { $($list_name:literal => $($list:ident).+[] $(.$part:ident)*,)* }
    ) => {
        pub(super) mod $module {
            use super::*;

            pub fn save(whole: &$whole, columns: &mut Columns) {
                $(write(columns, $name, [&whole.$($field).+]);)*
                $(write(columns, $list_name, whole.$($list).+.iter().map(|node| &(*node)$(.$part)*));)*
            }

            /// `now` gives the present number of each node that was saved, unless it is retired.
            pub fn load(whole: &mut $whole, columns: &Columns, _now: &[Option<usize>]) -> Option<()> {
                $(read(columns, $name, &[Some(0)], |_, value| whole.$($field).+ = value)?;)*
                $(read(columns, $list_name, _now, |node, value| whole.$($list).+[node]$(.$part)* = value)?;)*
                Some(())
            }
        }
    };
}

fn write<'a, T: Numbers + 'a>(
    columns: &mut Columns,
    name: &str,
    values: impl IntoIterator<Item = &'a T>,
) {
    let column = columns.entry(name.into()).or_default();
    for value in values {
        value.write(column);
    }
}

fn read<T: Numbers>(
    columns: &Columns,
    name: &str,
    places: &[Option<usize>],
    mut set: impl FnMut(usize, T),
) -> Option<()> {
    let Some(mut column) = columns.get(name).map(Vec::as_slice) else { return Some(()) };
    for place in places {
        let value = T::read(&mut column)?;
        if let Some(place) = *place {
            set(place, value);
        }
    }
    column.is_empty().then_some(())
}

columns! {
    memory for Memory;
    once {
        "clock.last" => clock.last,
        "clock.trusted" => clock.trusted,
        "clock.probation" => clock.probation,
        "clock.last_read" => clock.last_read,
        "clock.taken" => clock.taken,
        "clock.intervals" => clock.intervals,
        "clock.round" => clock.round,
        "clock.paces" => clock.paces,
        "kriging.scores" => evidence.scores,
        "kriging.count" => evidence.count,
    }
    by_node {}
}

columns! {
    model for Model;
    once {
        "first_spread" => first_spread,
        "frames" => frames,
        "steps" => steps,
        "unseen" => unseen,
        "motion.normal" => motion.normal,
        "motion.slopes" => motion.slopes,
        "period.moves" => cycle.search.moves,
        "period.batch" => cycle.search.batch,
        "period.products" => cycle.search.products,
        "period.steps" => cycle.search.steps,
        "cycle.period" => cycle.period,
        "cycle.found" => cycle.found,
        "cycle.place" => cycle.place,
        "cycle.turns" => cycle.turns,
        "cycle.agreements" => cycle.agreements,
        "scale.sample" => scale.sample,
        "scale.fresh" => scale.fresh,
        "scale.below" => scale.below,
        "custom.spell" => custom.spell,
        "custom.comes_back" => custom.comes_back,
        "custom.ties" => custom.ties,
        "verdicts.tallies" => verdicts.tallies,
        "verdicts.readings" => verdicts.readings,
    }
    by_node {
        "value" => values[],
        "stale" => stale[],
        "reach" => sensors[].reach,
        "move" => moves[],
        "velocity" => motion.velocities[],
        "usual" => motion.usual[],
        "cycle.level" => cycle.levels[],
        "cycle.this_turn" => cycle.nodes[].this_turn,
        "cycle.past" => cycle.nodes[].past,
        "cycle.used" => cycle.nodes[].used,
        "peers.nodes" => peers[].nodes,
        "peers.len" => peers[].len,
        "peers.offsets" => peers[].offsets,
        "peers.variances" => peers[].variances,
        "peers.counts" => peers[].counts,
        "peers.level" => peers[].level,
        "peers.levels" => peers[].levels,
        "peers.excess" => peers[].excess,
        "recent.count" => sensors[].recent.count,
        "recent.readings" => sensors[].recent.readings,
        "recent.departures" => sensors[].recent.departures,
        "recent.steps" => sensors[].recent.steps,
        "recent.beliefs" => sensors[].recent.beliefs,
        "recent.deviations" => sensors[].recent.size.deviations,
        "recent.is_beyond" => sensors[].recent.size.is_beyond,
        "recent.residual" => sensors[].recent.residual,
        "noise.changes" => sensors[].noise.changes,
        "noise.counts" => sensors[].noise.counts,
        "noise.error" => sensors[].noise.error,
        "noise.errors" => sensors[].noise.errors,
        "noise.variance" => sensors[].noise.variance,
        "noise.unproven" => sensors[].noise.unproven,
        "impulses" => sensors[].impulses,
        "health.variance" => sensors[].health.usual.variance,
        "health.step" => sensors[].health.usual.step,
        "health.count" => sensors[].health.usual.count,
        "health.lately" => sensors[].health.lately,
        "health.step_lately" => sensors[].health.step_lately,
        "health.ties" => sensors[].health.usual.ties,
        "health.repeats" => sensors[].health.repeats.length,
        "health.predicted" => sensors[].health.repeats.predicted,
        "health.spell" => sensors[].health.spell,
        "health.against" => sensors[].health.against,
        "health.fault" => sensors[].health.fault,
        "episode.has_leapt" => sensors[].health.episode.has_leapt,
        "episode.count" => sensors[].health.episode.count,
        "episode.means" => sensors[].health.episode.means,
        "episode.squares" => sensors[].health.episode.squares,
        "episode.products" => sensors[].health.episode.products,
    }
}
