//! Conditioning the field on readings at m sites, with A = K_SS + D.
//!
//! | Sites | Field | Way | Evidence | Cost |
//! | --- | --- | --- | --- | --- |
//! | up to 512 | any | `exact`: a dense factor of A | exact | O(m³ + N m²) |
//! | more | positions | `tiles`: near readings singly, far ones pooled | `vecchia` | O(m + N) |
//! | more | graph | `precision`: a sparse factor of K⁻¹ + D⁻¹ | exact | one factor |
//!
//! `way` is the one place that chooses among them.

mod answers;
mod cells;
mod evidence;
mod exact;
mod factors;
mod pooling;
mod precision;
mod summary;
mod tiles;
mod vecchia;
mod way;

pub(super) use answers::Conditioned;
pub(super) use evidence::Evidence;
pub(super) use factors::{Factors, Key};
pub(super) use summary::Summary;
pub(super) use way::{condition, is_exact};
