use std::io::{self, Write};

use numprobe_core::output::printable;
use numprobe_core::stats::{Histogram, Stats};

use super::{Section, histogram_title, notes, percent};
use crate::results::grid::Grid;

/// The columns that the bars of all datasets share.
const BARS_WIDTH: usize = 60;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn write_text(stats: &Stats, out: &mut impl Write) -> io::Result<()> {
    let is_numbered = stats.datasets.len() > 1;
    for (index, section) in stats.datasets.iter().map(Section::new).enumerate() {
        let number = if is_numbered { format!("[{}] ", index + 1) } else { String::new() };
        writeln!(out, "{number}{}: {}\n", printable(&section.name), section.counted)?;
        if !section.rows.is_empty() {
            let mut grid = Grid::new(&section.heading);
            section.rows.into_iter().for_each(|row| grid.push(row));
            writeln!(out, "{grid}")?;
        }
    }
    for note in notes(stats) {
        writeln!(out, "{}", printable(&note))?;
    }
    writeln!(out, "\n{}", histogram_title(stats))?;
    write_histogram(&stats.histograms.value, out)?;
    write_histogram(&stats.histograms.digits, out)
}

/// A row for each bin, and a column of bars for each dataset, all on one scale.
fn write_histogram(histogram: &Histogram, out: &mut impl Write) -> io::Result<()> {
    let shares: Vec<Vec<f64>> = histogram.series.iter().map(|series| series.shares()).collect();
    let longest = shares.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let width = (BARS_WIDTH / shares.len()).saturating_sub(8).clamp(6, 40);
    let indent = histogram.bins.iter().map(|bin| bin.label.chars().count()).max().unwrap_or(0);
    writeln!(out, "\n{}", histogram.axis)?;
    let mut write_row = |label: &str, cells: &mut dyn Iterator<Item = (String, String)>| {
        let cells: String =
            cells.map(|(figure, bar)| format!(" {figure:>6} {bar:<width$}")).collect();
        writeln!(out, "{label:>indent$}{}", cells.trim_end())
    };
    if shares.len() > 1 {
        write_row(
            "",
            &mut (1..=shares.len()).map(|number| (format!("[{number}]"), String::new())),
        )?;
    }
    for (index, bin) in histogram.bins.iter().enumerate() {
        let cell =
            |shares: &Vec<f64>| (percent(shares[index]), bar(shares[index] / longest, width));
        write_row(&bin.label, &mut shares.iter().map(cell))?;
    }
    Ok(())
}

fn bar(fraction: f64, width: usize) -> String {
    let eighths = (fraction * 8.0 * width as f64).ceil() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}
