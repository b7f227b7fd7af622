//! A range of values with round ticks.

pub(crate) struct Axis {
    low: f64,
    high: f64,
    logarithmic: bool,
}

impl Axis {
    /// Spans the values that can be drawn, with a share of the range as a `margin` on each side.
    pub fn spanning(values: impl Iterator<Item = f64>, logarithmic: bool, margin: f64) -> Self {
        let placed = values
            .map(|value| if logarithmic { value.log10() } else { value })
            .filter(|value| value.is_finite());
        let (low, high) = placed.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
        let size = low.abs().max(high.abs());
        let pad = if high - low > 1e-12 * size + 1e-300 {
            margin * (high - low)
        } else if size > 1e-290 {
            0.05 * size
        } else {
            1.0
        };
        Self { low: low - pad, high: high + pad, logarithmic }
    }

    /// Where a value lies, from 0 to 1; not finite if it cannot be drawn.
    pub fn share(&self, value: f64) -> f64 {
        (if self.logarithmic { value.log10() } else { value } - self.low) / (self.high - self.low)
    }

    /// The share and the label of each tick.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let range = self.high - self.low;
        let labelled = |value: f64, unit: f64| (self.share(value), label(value, unit));
        let mut ticks: Vec<_> = if self.logarithmic && range > 0.6 {
            let multiples: &[f64] = if range < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let decades = (self.low.floor() as i32..=self.high as i32)
                .step_by(1 + range as usize / 8)
                .map(|power| 10f64.powi(power));
            decades
                .flat_map(|decade| {
                    multiples.iter().map(move |multiple| labelled(multiple * decade, decade))
                })
                .collect()
        } else {
            let [low, high] = [self.low, self.high]
                .map(|end| if self.logarithmic { 10f64.powf(end) } else { end });
            let unit = 10f64.powf(((high - low) / 7.0).log10().floor());
            let step = [1.0, 2.0, 5.0]
                .into_iter()
                .map(|multiple| multiple * unit)
                .find(|step| (high - low) / step <= 7.0);
            let (step, unit) = step.map_or((10.0 * unit, 10.0 * unit), |step| (step, unit));
            (0..9)
                .map(|k| labelled(((low / step).floor() + f64::from(k)) * step + 0.0, unit))
                .collect()
        };
        ticks.retain(|(share, _)| (-1e-9..=1.0 + 1e-9).contains(share));
        ticks
    }
}

/// A value with digits down to `unit`.
fn label(value: f64, unit: f64) -> String {
    let last = unit.log10().round();
    let text = if value == 0.0 {
        "0".into()
    } else if (1e-4..1e7).contains(&value.abs()) {
        format!("{value:.*}", (-last).max(0.0) as usize)
    } else {
        format!("{value:.*e}", ((value.abs().log10() + 1e-9).floor() - last).max(0.0) as usize)
    };
    text.replace('-', "−")
}
