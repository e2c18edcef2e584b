//! Collects samples, and prints them as a Markdown table.

use std::{fmt, time::Instant};

pub const TROUPE: &str = "Troupe";

#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
}

struct Row {
    name: String,
    /// Troupe's, and those of whatever it is compared with.
    series: Vec<Series>,
}

struct Series {
    subject: &'static str,
    samples: Vec<f64>,
}

impl Report {
    /// Rows and subjects appear in the order of their first sample. A row's name ends with its unit.
    pub fn add(&mut self, row: &str, subject: &'static str, sample: f64) {
        let row = entry(
            &mut self.rows,
            |known| known.name == row,
            Row { name: row.to_owned(), series: Vec::new() },
        );
        let series =
            entry(&mut row.series, |known| known.subject == subject, Series { subject, samples: Vec::new() });
        series.samples.push(sample);
    }
}

fn entry<T>(list: &mut Vec<T>, fits: impl Fn(&T) -> bool, otherwise: T) -> &mut T {
    let index = list.iter().position(fits).unwrap_or_else(|| {
        list.push(otherwise);
        list.len() - 1
    });
    &mut list[index]
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "| Row | Subject | Median | Least to most | Samples | Troupe ÷ subject |")?;
        writeln!(formatter, "|---|---|--:|--:|--:|--:|")?;
        for Row { name, series } in &self.rows {
            let own = series.iter().find(|series| series.subject == TROUPE);
            for (index, Series { subject, samples }) in series.iter().enumerate() {
                let name = if index == 0 { name } else { "" };
                let [least, median, most] = [0.0, 0.5, 1.0].map(|share| percentile(samples, share));
                let ratio = own.filter(|_| *subject != TROUPE && median > 0.0);
                let ratio = ratio.map(|own| format!("{:.3}", percentile(&own.samples, 0.5) / median));
                let (count, ratio) = (samples.len(), ratio.unwrap_or_default());
                writeln!(
                    formatter,
                    "| {name} | {subject} | {median:.2} | {least:.2} to {most:.2} | {count} | {ratio} |"
                )?;
            }
        }
        Ok(())
    }
}

/// By nearest rank, so it is always a value that was measured.
pub fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (share * sorted.len() as f64).ceil() as usize;
    sorted[rank.saturating_sub(1)]
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_shows_medians_spread_and_the_ratio() {
        let mut report = Report::default();
        for sample in [9.0, 1.0, 2.0] {
            report.add("Start (ms)", TROUPE, sample);
        }
        report.add("Start (ms)", "Peer", 8.0);

        let rows = "| Start (ms) | Troupe | 2.00 | 1.00 to 9.00 | 3 |  |\n|  | Peer | 8.00 | 8.00 to 8.00 | 1 | 0.250 |\n";
        assert!(report.to_string().ends_with(rows), "{report}");
    }
}
