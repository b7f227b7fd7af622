//! What an experiment gives, and how it is written down.

use anyhow::Result;
use gsp_io::{Output, TableWriter};
use gsp_plot::{Figure, Panel};
use std::path::Path;

pub struct Claim {
    said: String,
    measured: String,
    holds: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// Each with its caption.
    pub figures: Vec<(String, Figure)>,
    pub claims: Vec<Claim>,
}

impl Outcome {
    pub fn figure<P: Into<Panel>>(
        &mut self,
        caption: impl Into<String>,
        panels: impl IntoIterator<Item = P>,
    ) {
        self.figures.push((caption.into(), Figure::new(panels.into_iter().map(Into::into))));
    }

    /// What is `said`, with the test in brackets; what was `measured`; and whether the test passed.
    pub fn claim(&mut self, said: impl Into<String>, measured: impl Into<String>, holds: bool) {
        self.claims.push(Claim { said: said.into(), measured: measured.into(), holds });
    }
}

pub fn save(figure: &Figure, folder: &Path, name: &str) -> Result<()> {
    Output::replacing(&folder.join(format!("{name}.svg")))?.finish(figure.to_svg().as_bytes())?;
    let mut table = TableWriter::new(
        Output::replacing(&folder.join(format!("{name}.csv")))?,
        ["panel", "series", "x", "y", "band_or_value"],
    )?;
    figure
        .data()
        .into_iter()
        .try_for_each(|(panel, series, numbers)| table.row([panel, series], numbers))?;
    Ok(table.finish()?)
}

pub fn table(claims: &[(String, Claim)]) -> String {
    let row = |(figures, Claim { said, measured, holds }): &(String, Claim)| {
        format!(
            "| {figures} | {said} | {measured} | {} |\n",
            if *holds { "holds" } else { "**does not hold**" }
        )
    };
    "| Figures | The paper says (our test) | Measured | Verdict |\n| --- | --- | --- | --- |\n"
        .to_owned()
        + &claims.iter().map(row).collect::<String>()
}
