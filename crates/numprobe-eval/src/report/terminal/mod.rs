//! The results as a terminal shows them.

mod studies;

use std::fmt;

use numprobe_core::form::Form;
use numprobe_core::output::printable;
use numprobe_core::perturb::Perturbation;

pub(super) use self::studies::differences;
use super::grid::{Grid, wrap};
use super::lines::with_reworded;
use crate::compare::{Column, Comparison, ReplyCounts, Results, Row, Scores, signed_points};

const COLUMNS: [Column; 3] = [Column::Number, Column::Date, Column::Others];
const NOTHING: &str = "-";

type Count = fn(ReplyCounts) -> usize;

const ODD_REPLIES: [(&str, Count); 5] = [
    ("Cut off", |side| side.cut_off),
    ("Unreadable", |side| side.unreadable),
    ("Too long", |side| side.overflow),
    ("Failed", |side| side.failed),
    ("Plain digits", |side| side.plain_digits),
];
/// Odd replies get a table once a kind makes up one in so many of a side's requests.
const ODD_ENOUGH: usize = 20;
/// Refusals get a note once they pass one in so many of the questions.
const OFTEN_REFUSED: usize = 4;

/// The verdict, one table and the warnings. The alternate form, `{:#}`, has every table.
impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", wrap(&self.headline, ""))?;
        let subject = match self.rows.iter().any(|row| row.telling_operands().is_some()) {
            true => "the questions whose operands moved",
            false => "all questions",
        };
        let title = format!("Exact score (%) on {}", with_reworded(subject, self.rows.iter()));
        write!(f, "\n{}\n{}", wrap(&title, ""), self.losses())?;
        self.write_studies(f)?;
        if f.alternate() {
            self.write_other_tables(f)?;
        }
        let most_refused = self.rows.iter().max_by_key(|row| row.refused);
        if let Some(row) = most_refused.filter(|row| row.refused * OFTEN_REFUSED > self.items) {
            let note = format!(
                "Under {}, {} of the {} questions are refused and count on neither side. \
                 `numprobe audit` says why.",
                row.perturbation, row.refused, self.items
            );
            writeln!(f, "\n{}", wrap(&note, ""))?;
        }
        if let Some(note) = self.derivation_sources.note() {
            writeln!(f, "\n{}", wrap(&printable(&note), ""))?;
        }
        self.warnings.iter().try_for_each(|warning| {
            writeln!(f, "\n{}", wrap(&format!("Warning: {}", warning.message), "  "))
        })
    }
}

impl Results {
    fn write_other_tables(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "\nScores (%) on all kept questions, before -> after\n{}",
            self.by_perturbation()
        )?;
        if self.original.len() > 1 {
            write!(f, "\nScores (%) by form and answer type: EM, F1, exact\n{}", self.by_form())?;
        }
        if !self.splits.is_empty() {
            write!(
                f,
                "\nFresh digits or range? Exact score (%) on those that both kept\n{}",
                self.steps()
            )?;
        }
        write!(f, "\nWrong replies by kind, before -> after\n{}", self.errors())?;
        if self.rows.iter().any(|row| !row.by_steps.after.is_empty()) {
            write!(f, "\nExact score (%) by the steps that the answer takes\n{}", self.by_steps())?;
        }
        self.write_odd_replies(f)
    }

    /// Calls `fill` for each form, under a subheading unless the form goes without saying.
    fn grid(&self, header: &[&str], fill: impl Fn(&mut Grid, usize, Form)) -> Grid {
        let mut grid = Grid::new(header);
        for (index, baseline) in self.original.iter().enumerate() {
            if self.original.len() > 1 || baseline.form != Form::Original {
                grid.push([format!("form {}", baseline.form)]);
            }
            fill(&mut grid, index, baseline.form);
        }
        grid
    }

    fn rows_in(&self, form: Form) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.form == form)
    }

    fn losses(&self) -> Grid {
        let unfinished = |row: &Row| {
            let replies = row.decisive_replies();
            [replies.before, replies.after]
                .map(|side| side.unfinished + side.failed + side.overflow)
        };
        let any_unfinished = self.rows.iter().any(|row| unfinished(row) != [0, 0]);
        let mut header =
            vec!["Perturbation", "Questions", "Before", "After", "Change", "95% interval", "Stale"];
        header.extend(any_unfinished.then_some("Unfinished"));
        self.grid(&header, |grid, _, form| {
            for row in self.rows_in(form) {
                let cells = loss_cells(row.perturbation.to_string(), row.decisive());
                let [before, after] = unfinished(row);
                let last = any_unfinished.then(|| format!("{before} -> {after}"));
                grid.push(cells.into_iter().chain([percent(row.decisive().stale)]).chain(last));
            }
        })
    }

    /// The paper's Table 1.
    fn by_perturbation(&self) -> Grid {
        let [em, f1, exact] = ["EM", "F1", "Exact"].map(|metric| format!("{metric:^12}"));
        let header = ["Perturbation", "Questions", "Refused", "Failed", &em, &f1, &exact, "Change"];
        self.grid(&header, |grid, index, form| {
            let original = self.original[index].all;
            let counts = [original.count, 0, self.items - original.count].map(|n| n.to_string());
            let scores =
                each(original.scores).map(|score| format!("{:>5}{:9}", percent(score), ""));
            grid.push(["original".to_owned()].into_iter().chain(counts).chain(scores));
            for row in self.rows_in(form) {
                let counts = [row.all.count, row.refused, row.failed].map(|n| n.to_string());
                let scores = each(row.all.before).into_iter().zip(each(row.all.after));
                let scores =
                    scores.map(|(old, new)| format!("{} -> {:>5}", percent(old), percent(new)));
                let cells = [row.perturbation.to_string()].into_iter().chain(counts).chain(scores);
                grid.push(cells.chain([signed(row.all.change)]));
            }
        })
    }

    /// The paper's Table 3.
    fn by_form(&self) -> Grid {
        let [number, date, others, all] =
            ["Number", "Date", "Others", "All"].map(|name| format!("{name:^16}"));
        let mut grid = Grid::new(&["Form", &number, &date, &others, &all]);
        let line = |form: Form, by_type: [Option<Scores>; 3], all: Scores| {
            let cell = |scores: Option<Scores>| {
                let scores = scores.map_or([None; 3], each);
                scores.map(|score| format!("{:>6}", percent(score))).concat()
            };
            [form.to_string()].into_iter().chain(by_type.map(cell)).chain([cell(Some(all))])
        };
        grid.push(["unperturbed".to_owned()]);
        for baseline in &self.original {
            let by_type = COLUMNS.map(|column| Some(baseline.by_type.get(&column)?.scores));
            grid.push(line(baseline.form, by_type, baseline.all.scores));
        }
        for first in self.rows_in(self.original[0].form) {
            grid.push([format!("after {}", first.perturbation)]);
            for row in self.rows.iter().filter(|row| row.perturbation == first.perturbation) {
                let by_type = COLUMNS.map(|column| Some(row.by_type.get(&column)?.after));
                grid.push(line(row.form, by_type, row.all.after));
            }
        }
        grid
    }

    fn steps(&self) -> Grid {
        let header = ["Step", "Questions", "Before", "After", "Change", "95% interval"];
        self.grid(&header, |grid, _, form| {
            for split in self.splits.iter().filter(|split| split.form == form) {
                let steps = split.operands.as_ref().unwrap_or(&split.all);
                let (control, longer) = (Perturbation::Resample, &split.perturbation);
                let fresh = format!("fresh digits: original -> {control}");
                grid.push(loss_cells(fresh, &steps.fresh_digits));
                grid.push(loss_cells(format!("range: {control} -> {longer}"), &steps.range));
            }
        })
    }

    /// Nothing if there are none, a line if there are few, and else a table of those that occur.
    fn write_odd_replies(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = || self.rows.iter().flat_map(|row| [row.replies.before, row.replies.after]);
        let most = |count: Count| sides().map(count).max().unwrap_or(0);
        let kinds: Vec<_> = ODD_REPLIES.into_iter().filter(|(_, count)| most(*count) > 0).collect();
        let is_common =
            |count: Count| sides().any(|side| count(side) * ODD_ENOUGH >= side.requests.max(1));
        if kinds.is_empty() {
            return Ok(());
        }
        if !kinds.iter().any(|(_, count)| is_common(*count)) {
            let phrase =
                |(name, count): &(&str, Count)| format!("{} {}", most(*count), name.to_lowercase());
            let phrases = kinds.iter().map(phrase).collect::<Vec<_>>().join(", ");
            return writeln!(f, "\nReplies counted apart: at most {phrases} on a side of any row.");
        }
        let header: Vec<_> =
            ["Perturbation"].into_iter().chain(kinds.iter().map(|k| k.0)).collect();
        let grid = self.grid(&header, |grid, _, form| {
            for Row { perturbation, replies, .. } in self.rows_in(form) {
                let cell = |(_, count): &(&str, Count)| {
                    format!("{} -> {}", count(replies.before), count(replies.after))
                };
                grid.push([perturbation.to_string()].into_iter().chain(kinds.iter().map(cell)));
            }
        });
        write!(f, "\nReplies counted apart, before -> after\n{grid}")
    }
}

fn loss_cells(name: String, compared: &Comparison) -> [String; 6] {
    [
        name,
        compared.count.to_string(),
        percent(compared.before.exact),
        percent(compared.after.exact),
        signed(compared.change),
        interval(compared.interval),
    ]
}

fn interval(ends: Option<[f64; 2]>) -> String {
    ends.map_or_else(|| NOTHING.to_owned(), |[low, high]| format!("{low:+.1} to {high:+6.1}"))
}

fn each(scores: Scores) -> [Option<f64>; 3] {
    [scores.em, scores.f1, scores.exact]
}

fn percent(score: Option<f64>) -> String {
    score.map_or_else(|| NOTHING.to_owned(), |score| format!("{score:.1}"))
}

fn signed(change: Option<f64>) -> String {
    change.map_or_else(|| NOTHING.to_owned(), signed_points)
}
