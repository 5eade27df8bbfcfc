use std::io::{self, Write};

use numprobe_core::stats::{Histogram, Stats};

use super::{Section, histogram_title, notes, percent};

/// The columns that the bars of all datasets share.
const BARS_WIDTH: usize = 60;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn write_text(stats: &Stats, out: &mut impl Write) -> io::Result<()> {
    let is_numbered = stats.datasets.len() > 1;
    for (index, section) in stats.datasets.iter().map(Section::new).enumerate() {
        let number = if is_numbered { format!("[{}] ", index + 1) } else { String::new() };
        writeln!(out, "{number}{}: {}\n", section.name.escape_debug(), section.counted)?;
        if section.rows.len() > 1 {
            write_table(&section.rows, out)?;
        }
    }
    for note in notes(stats) {
        writeln!(out, "{}", note.escape_debug())?;
    }
    writeln!(out, "\n{}", histogram_title(stats))?;
    write_histogram(&stats.histograms.value, out)?;
    write_histogram(&stats.histograms.digits, out)
}

fn write_table(rows: &[Vec<String>], out: &mut impl Write) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    for row in rows {
        write!(out, "{:<1$}", row[0], width(0))?;
        for (column, cell) in row.iter().enumerate().skip(1) {
            write!(out, "  {cell:>0$}", width(column))?;
        }
        writeln!(out)?;
    }
    writeln!(out)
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
