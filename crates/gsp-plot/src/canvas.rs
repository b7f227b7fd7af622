//! SVG elements.

use crate::WIDTH;
use std::fmt::{Arguments, Write};

pub(crate) const INK: &str = "#222";

#[derive(Default)]
pub(crate) struct Canvas(String);

impl Canvas {
    /// Markup that holds none of the user's text.
    pub fn add(&mut self, markup: Arguments) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "{markup}");
    }

    pub fn shifted<T>(&mut self, x: f64, y: f64, draw: impl FnOnce(&mut Self) -> T) -> T {
        self.add(format_args!(r#"<g transform="translate({x} {y})">"#));
        let result = draw(self);
        self.add(format_args!("</g>"));
        result
    }

    pub fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) {
        self.add(format_args!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{colour}"/>"#));
    }

    pub fn text(&mut self, x: f64, y: f64, anchor: &str, text: &str) {
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#,
            escaped(text)
        ));
    }

    /// Text that runs upwards, centred on a point.
    pub fn upright_text(&mut self, x: f64, y: f64, text: &str) {
        self.add(format_args!(r#"<text transform="translate({x:.1} {y:.1}) rotate(-90)" text-anchor="middle">{}</text>"#, escaped(text)));
    }

    pub fn title(&mut self, text: &str) {
        let size = (1.7 * (WIDTH - 20.0) / text.chars().count() as f64).clamp(8.0, 16.0);
        self.add(format_args!(
            r#"<text x="{}" y="24" text-anchor="middle" font-size="{size:.1}">{}</text>"#,
            WIDTH / 2.0,
            escaped(text)
        ));
    }

    /// Lays labels out in rows from `top`, each after a key drawn at a point. Returns the bottom.
    pub fn legend(
        &mut self,
        top: f64,
        labels: &[&str],
        mut key: impl FnMut(&mut Self, usize, f64, f64),
    ) -> f64 {
        const MARGIN: f64 = 40.0;
        let (mut x, mut y) = (MARGIN, top + 10.0);
        for (index, label) in labels.iter().enumerate().filter(|(_, label)| !label.is_empty()) {
            let width = 52.0 + 7.8 * label.chars().count() as f64;
            if x > MARGIN && x + width > WIDTH {
                (x, y) = (MARGIN, y + 20.0);
            }
            key(self, index, x + 14.0, y);
            self.text(x + 34.0, y + 5.0, "start", label);
            x += width;
        }
        if x == MARGIN { top } else { y + 20.0 }
    }

    pub fn finish(self, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"14\" fill=\"{INK}\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
            self.0
        )
    }
}

pub(crate) fn escaped(text: &str) -> String {
    let allowed =
        text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    allowed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
