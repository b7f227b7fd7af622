//! Losses, by their scores φ: the derivative that the update (9) applies to each residual.

use crate::Error;
use gsp_core::numeric::check;
use gsp_core::welsch_weight;

/// Welsch's scale in robust deviations of the residuals. It is wide, since what lies outside the
/// band leaves lasting residuals at some nodes, which must not be shut out.
pub(crate) const WELSCH_DEVIATIONS: f64 = 4.0;

/// How much a residual e counts. The default is Welsch's loss with a scale from the residuals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loss(pub(crate) Kind);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    SelfScaling,
    Welsch(f64),
    Power(f64),
    Squared,
}

impl Loss {
    /// φ(e) = e: least mean squares.
    #[doc(alias = "LMS")]
    pub const SQUARED: Self = Self(Kind::Squared);

    /// The power for least mean p-th power if the user gives none: near the robust end.
    pub const DEFAULT_POWER: f64 = 1.2;

    /// φ(e) = e · exp(−e² / 2c²), with `scale` c: the paper's WL-G.
    pub fn welsch(scale: f64) -> Result<Self, Error> {
        check::that(scale.is_normal() && scale > 0.0, "the scale", scale, "positive and finite")?;
        Ok(Self(Kind::Welsch(scale)))
    }

    /// φ(e) = sign(e) |e|^(p−1), with `power` p from 1 to 2: least mean p-th power. At 1 it is the
    /// sign algorithm.
    #[doc(alias = "LMP")]
    pub fn power(power: f64) -> Result<Self, Error> {
        check::that((1.0..=2.0).contains(&power), "the power", power, "from 1 to 2")?;
        Ok(Self(Kind::Power(power)))
    }

    /// φ(e). The default loss takes the residuals' deviation to be one.
    #[inline(always)]
    pub fn score(self, residual: f64) -> f64 {
        match self.0 {
            Kind::Squared => residual,
            Kind::SelfScaling => residual * welsch_weight(residual, WELSCH_DEVIATIONS),
            Kind::Welsch(scale) => residual * welsch_weight(residual, scale),
            Kind::Power(_) if residual == 0.0 => 0.0,
            Kind::Power(power) => residual.abs().powf(power - 1.0).copysign(residual),
        }
    }

    /// Replaces each residual e with `unit` · φ(e / `unit`).
    #[inline(always)]
    pub(crate) fn score_all(self, residuals: &mut [f64], unit: f64) {
        let scale = match self.0 {
            Kind::Squared => return,
            Kind::Welsch(scale) => scale,
            Kind::SelfScaling => WELSCH_DEVIATIONS * unit,
            Kind::Power(_) => {
                return residuals.iter_mut().for_each(|e| *e = unit * self.score(*e / unit));
            }
        };
        let per_scale = scale.recip();
        for residual in residuals {
            *residual *= welsch_weight(*residual * per_scale, 1.0);
        }
    }

    /// Whether the loss needs the residuals' deviation as its unit. A power's step has a unit of its
    /// own, so it needs one only where no step is given.
    pub(crate) fn needs_unit(self, step: Option<f64>) -> bool {
        self.0 == Kind::SelfScaling || matches!(self.0, Kind::Power(_)) && step.is_none()
    }
}
