//! Draws line charts as SVG, for reports, pages and Telegram.

pub mod series;
mod world_charts;

use std::fmt::{self, Write};

pub use world_charts::of_world;

pub const GOLD: &str = "#efc366";
pub const MUTED: &str = "#a29cb8";
pub const DANGER: &str = "#ff6b66";
pub const REALMS: [&str; crate::world::MAX_REALMS] =
    ["#35bfb8", "#ffb294", "#f590d0", "#7fb0ff", "#b4dc5a", "#f2e27a"];
const FAINT: &str = "#3a3558";

pub const SIZE: [f64; 2] = [480.0, 220.0];
/// The plot area: left, top, right, bottom.
const PLOT: [f64; 4] = [40.0, 32.0, 468.0, 184.0];

#[derive(Default)]
pub struct Chart {
    pub x: [f64; 2],
    pub y: [f64; 2],
    pub x_name: &'static str,
    pub y_name: &'static str,
    pub lines: Vec<ChartLine>,
    /// The height of a dashed reference line.
    pub level: Option<f64>,
    /// Years to point out, each with its colour.
    pub marks: Vec<(f64, &'static str)>,
}

#[derive(Default)]
pub struct ChartLine {
    pub name: String,
    pub color: &'static str,
    /// The curve, broken wherever a value is missing.
    pub runs: Vec<Vec<[f64; 2]>>,
    /// The shaded interval around the curve, as `[x, low, high]`.
    pub band: Vec<[f64; 3]>,
}

impl Chart {
    fn to_svg_coords(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let share =
            |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low).max(1e-9)).clamp(0.0, 1.0);
        [PLOT[0] + share(x, self.x) * (PLOT[2] - PLOT[0]), PLOT[3] - share(y, self.y) * (PLOT[3] - PLOT[1])]
    }

    fn points(&self, points: impl Iterator<Item = [f64; 2]>) -> String {
        points.map(|point| self.to_svg_coords(point)).map(|[x, y]| format!("{x:.1},{y:.1} ")).collect()
    }

    fn straight_line(
        &self,
        out: &mut dyn Write,
        ends: [[f64; 2]; 2],
        color: &str,
        dashes: &str,
    ) -> fmt::Result {
        let points = self.points(ends.into_iter());
        write!(
            out,
            r#"<polyline points="{points}" stroke="{color}" stroke-dasharray="{dashes}" opacity=".7"/>"#
        )
    }

    fn axes(&self, out: &mut dyn Write) -> fmt::Result {
        for y in (0..=4).map(|step| self.y[0] + (self.y[1] - self.y[0]) * f64::from(step) / 4.0) {
            self.straight_line(out, [[self.x[0], y], [self.x[1], y]], FAINT, "none")?;
            label(out, [PLOT[0] - 6.0, self.to_svg_coords([0.0, y])[1] + 4.0], "end", MUTED, &y.to_string())?;
        }
        let min_step = ((self.x[1] - self.x[0]) / 6.0).max(1.0);
        let power = 10_f64.powf(min_step.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|step| *step >= min_step)
            .unwrap_or(power * 10.0);
        for x in ((self.x[0] / step).ceil() as u32..=(self.x[1] / step) as u32)
            .map(|count| f64::from(count) * step)
        {
            label(out, [self.to_svg_coords([x, 0.0])[0], PLOT[3] + 16.0], "middle", MUTED, &x.to_string())?;
        }
        label(out, [PLOT[2], SIZE[1] - 5.0], "end", MUTED, self.x_name)?;
        label(out, [6.0, 16.0], "start", GOLD, self.y_name)
    }

    fn line(&self, out: &mut dyn Write, line: &ChartLine) -> fmt::Result {
        let (color, upper) = (line.color, line.band.iter().map(|[x, _, high]| [*x, *high]));
        let outline = self.points(upper.chain(line.band.iter().rev().map(|[x, low, _]| [*x, *low])));
        if !outline.is_empty() {
            write!(out, r#"<polygon points="{outline}" fill="{color}" opacity=".18"/>"#)?;
        }
        for run in &line.runs {
            // The last point is repeated, so that a run of one year is drawn as a dot.
            let points = self.points(run.iter().chain(run.last()).copied());
            write!(out, r#"<polyline points="{points}" stroke="{color}" stroke-width="1.7"/>"#)?;
        }
        Ok(())
    }
}

impl fmt::Display for Chart {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], name) = (SIZE, self.y_name);
        write!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" aria-label="{name}" "#
        )?;
        out.write_str(r#"fill="none" stroke-linejoin="round" stroke-linecap="round" font-family="sans-serif" font-size="12">"#)?;
        self.axes(out)?;
        self.level
            .map_or(Ok(()), |y| self.straight_line(out, [[self.x[0], y], [self.x[1], y]], MUTED, "3 4"))?;
        for (x, color) in &self.marks {
            self.straight_line(out, [[*x, self.y[0]], [*x, self.y[1]]], color, "1 3")?;
        }
        self.lines.iter().try_for_each(|line| self.line(out, line))?;
        write!(out, r#"<text x="{}" y="16" text-anchor="end">"#, PLOT[2])?;
        for line in &self.lines {
            write!(
                out,
                r#"<tspan fill="{}">&#160;&#160;&#160;— {}</tspan>"#,
                line.color,
                escaped(&line.name)
            )?;
        }
        out.write_str("</text></svg>")
    }
}

fn label(out: &mut dyn Write, [x, y]: [f64; 2], anchor: &str, color: &str, text: &str) -> fmt::Result {
    write!(
        out,
        r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{color}">{}</text>"#,
        escaped(text)
    )
}

fn escaped(text: &str) -> String {
    html_escape::encode_text(&gilded_void_text::one_line(text)).into_owned()
}
