//! All that is known before any reading, and the prior that it gives on the nodes or on more places.

use super::covariance::Family;
use super::covariates;
use super::design::{Column, Design, Group, Prior};
use super::floor::Signs;
use super::history::Past;
use super::space::Space;
use crate::diagnostic::{Diagnostic, Source};
use crate::{AutoOptions, Covariate, Error};
use gsp_core::numeric::check;
use gsp_core::{Attribute, Bounds, Domain, Missing, Points};
use std::sync::Arc;

const MOST_COVARIATES: usize = 10;

pub(super) struct Knowledge {
    space: Space,
    missing: Missing,
    /// Without their codes.
    covariates: Vec<Covariate>,
    past: Option<Past>,
    /// Those that the user declared.
    pub bounds: Option<Bounds>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Knowledge {
    pub fn new(domain: &Domain, options: &AutoOptions, missing: &Missing) -> Result<Self, Error> {
        check::count("the number of covariates", options.covariates.len(), 0, MOST_COVARIATES)?;
        let space = Space::new(domain);
        let past = options.history.as_ref().map(|history| Past::new(history, &space, missing));
        let past = past.transpose()?;
        let mut found =
            Vec::from_iter(past.as_ref().map(|past| (Source::History, past.codes.clone())));
        let mut sound = Vec::new();
        for Covariate { name, values } in &options.covariates {
            check::length("a covariate", values.node_count(), space.node_count())?;
            let codes = missing.among(covariates::numbers(values));
            sound.push(Covariate::new(name, covariates::without(values, &codes)));
            found.push((Source::Covariate(name.clone()), codes));
        }
        let diagnostics =
            found.into_iter().filter_map(|(source, codes)| Diagnostic::of_codes(source, codes));
        Ok(Self {
            space,
            missing: missing.clone(),
            covariates: sound,
            past,
            bounds: options.bounds,
            diagnostics: diagnostics.collect(),
        })
    }

    /// What past records say about a floor.
    pub fn signs(&self) -> Signs {
        self.past.as_ref().map(|past| past.signs).unwrap_or_default()
    }

    pub fn prior(&self) -> Result<Arc<Prior>, Error> {
        self.prior_on(&self.space, &[])
    }

    /// The prior on the nodes and then on `points`. On the nodes it is the same as without them.
    pub fn prior_with(&self, points: &Points, given: &[Covariate]) -> Result<Arc<Prior>, Error> {
        let Space::Positions(positions) = &self.space else { return Err(Error::NoPositions) };
        let at_points = |own: &Covariate| {
            let problem = "is not given for the places asked about".into();
            let absent = Error::Covariate { name: own.name.clone(), problem };
            let values = &given.iter().find(|other| other.name == own.name).ok_or(absent)?.values;
            check::length("a covariate", values.node_count(), points.node_count())?;
            let expected = covariates::numbers(&own.values);
            let codes = self.missing.among_expected(covariates::numbers(values), &expected);
            Ok(covariates::without(values, &codes))
        };
        let more = self.covariates.iter().map(at_points).collect::<Result<Vec<_>, Error>>()?;
        self.prior_on(&Space::Positions(positions.with_more(points)?), &more)
    }

    /// Each kind of knowledge fills its gaps with the prior of those before it.
    fn prior_on(&self, space: &Space, more: &[Attribute]) -> Result<Arc<Prior>, Error> {
        let family = Family::new(space)?;
        let assemble = |groups, baseline| {
            Arc::new(Prior::new(space, &family, Design::new(space.node_count(), groups, baseline)))
        };
        let mut groups = vec![(Group::Gradient, gradient(space))];
        let mut prior = assemble(groups.clone(), None);
        if !self.covariates.is_empty() {
            for (index, Covariate { name, values }) in self.covariates.iter().enumerate() {
                groups.push((
                    Group::Covariate,
                    covariates::columns(name, values, more.get(index), &prior)?,
                ));
            }
            prior = assemble(groups.clone(), None);
        }
        if let Some(past) = &self.past {
            let legacy = past.everywhere(&prior)?;
            groups.extend(legacy.groups);
            prior = assemble(groups, Some(legacy.baseline));
        }
        Ok(prior)
    }
}

/// East and north, which level off beyond the body of the network: nothing says that a gradient
/// goes on out to a stray node.
fn gradient(space: &Space) -> Vec<Column> {
    let Space::Positions(positions) = space else { return Vec::new() };
    let column = |(axis, &(least, most)): (usize, &(f64, f64))| {
        Column::from(Vec::from_iter(positions.iter().map(|at| at[axis].clamp(least, most))))
    };
    positions.frame.extent.iter().enumerate().map(column).collect()
}
