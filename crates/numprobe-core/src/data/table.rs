//! Rows of cells under a header, as spreadsheets and people write them.

use csv::StringRecord;

use super::answer::plain_number;
use super::layout::{self, RecordReader};
use super::value::{Value, same_name};
use super::{Columns, DecimalMark, quoted};
use crate::number::Number;
use crate::{Error, Result};

/// How far down the header may stand, below titles and notes.
pub(super) const HEADER_LINES: usize = 100;

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

/// What spreadsheets and data frames leave where a number could not be worked out.
const FAILURES: [&str; 11] = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "NaN", "nan", "inf", "-inf",
];

/// Takes each row, or what is wrong with it, and its line.
pub(super) type Visit<'a> = &'a mut dyn FnMut(Result<&StringRecord>, usize) -> Result<()>;

pub(super) struct Table {
    pub(super) header: StringRecord,
    answer_column: Option<usize>,
    /// Spreadsheets separate by semicolons where the comma is the decimal mark.
    pub(super) has_semicolons: bool,
}

impl Table {
    /// The table that `row` begins, and whether that row is its header.
    pub(super) fn begun_by(row: &StringRecord, columns: &Columns) -> Option<(Self, bool)> {
        let names: Vec<&str> = row.iter().collect();
        let Some(last) = columns.last_position() else {
            let answer_column = layout::answer_column(&names, columns);
            let table = Self { header: row.clone(), answer_column, has_semicolons: false };
            return layout::is_header(&names, columns).then_some((table, true));
        };
        // Data has a number or a sentence somewhere, and pandas heads its columns 0, 1, 2.
        let is_name = |cell: &&str| {
            !cell.contains(|c: char| c.is_numeric() || c == '?') && cell.split(' ').count() <= 3
        };
        let is_header = names.iter().all(is_name)
            || names.iter().zip(0..).all(|(name, at)| name.parse() == Ok(at));
        let name = |(at, name): (usize, &&str)| match is_header && is_name(name) {
            true => (*name).to_owned(),
            false => format!("column_{}", at + 1),
        };
        let header: StringRecord = names.iter().enumerate().map(name).collect();
        let answer_column = layout::answer_column(&header.iter().collect::<Vec<_>>(), columns);
        let is_filled = names.iter().filter(|name| !name.trim().is_empty()).count() > 1;
        (is_filled && names.len() >= last)
            .then_some((Self { header, answer_column, has_semicolons: false }, is_header))
    }

    /// `rows` goes through those below the header.
    pub(super) fn read(
        &self,
        rows: &dyn Fn(Visit) -> Result<()>,
        reader: &mut RecordReader,
    ) -> Result<()> {
        if reader.options.decimal_mark.is_none() {
            self.choose_decimal_mark(rows, reader)?;
        }
        rows(&mut |row, line| match row {
            Ok(row) if row.iter().all(|cell| cell.trim().is_empty()) => Ok(()),
            Ok(row) if row.iter().map(str::trim).eq(self.header.iter().map(str::trim)) => Ok(()),
            row => reader.read(row.and_then(|row| self.record(row)), &|| Some(line)),
        })
    }

    fn record(&self, row: &StringRecord) -> Result<Value> {
        let is_name =
            |cell: &str| !cell.is_empty() && self.header.iter().any(|name| same_name(name, cell));
        if row.iter().filter(|cell| is_name(cell)).count() > 1
            && self
                .answer_column
                .is_some_and(|at| row.iter().any(|cell| same_name(cell, &self.header[at])))
        {
            return Err(Error::new(
                "it repeats the header with other columns, or in another order: save each table as a file of its own",
            ));
        }
        let fields = self.header.iter().enumerate().map(|(column, name)| {
            let cell = row.get(column).unwrap_or_default();
            let is_answer = self.answer_column == Some(column);
            Ok((
                name.to_owned(),
                if is_answer { answer_cell(cell)? } else { Value::Text(cell.to_owned()) },
            ))
        });
        fields.collect::<Result<_>>().map(Value::Object)
    }

    /// Lets the answers that can be read in one way only decide how to read the others.
    fn choose_decimal_mark(
        &self,
        rows: &dyn Fn(Visit) -> Result<()>,
        reader: &mut RecordReader,
    ) -> Result<()> {
        let Some(column) = self.answer_column else { return Ok(()) };
        let (mut point, mut comma, mut either) = (None, None, None);
        rows(&mut |row, line| {
            let cell = row.ok().and_then(|row| row.get(column)).unwrap_or_default();
            let signed = with_leading_sign(cell);
            let readings = MARKS.map(|m| plain_number(&signed, m));
            let example = match readings {
                [Some(_), None] => &mut point,
                [None, Some(_)] => &mut comma,
                [Some(a), Some(b)] if a != b => &mut either,
                _ => return Ok(()),
            };
            example.get_or_insert_with(|| {
                (format!("line {line}: the answer {}", quoted(cell)), cell.contains(','))
            });
            Ok(())
        })?;
        let advice = "add --decimal-mark point or --decimal-mark comma";
        match (point, comma, either) {
            (None, Some((comma, _)), Some((either, has_comma)))
                if has_comma || !self.has_semicolons =>
            {
                Err(Error::new(format_args!(
                    "{either} is ambiguous, as another may be a list or have a decimal comma ({comma}): {advice}"
                )))
            }
            (None, Some((example, _)), _) => {
                reader.decimal_mark = DecimalMark::Comma;
                if !self.has_semicolons {
                    reader.questions.warnings.push(format!(
                        "{example} is read with a decimal comma; --decimal-mark point keeps it as text"
                    ));
                }
                Ok(())
            }
            (None, None, Some((example, _))) if self.has_semicolons => {
                Err(Error::new(format_args!(
                    "{example} is ambiguous in a file with semicolons, as its separator may mark \
                 decimals or thousands: {advice}"
                )))
            }
            _ => Ok(()),
        }
    }
}

/// An answer as a spreadsheet shows it: perhaps as `1.5E+12`, or as a formula's failure.
fn answer_cell(cell: &str) -> Result<Value> {
    let trimmed = cell.trim();
    if FAILURES.contains(&trimmed) {
        return Err(Error::new(format_args!("it has no answer, only {trimmed}")));
    }
    let has_exponent = ["E+", "E-", "e+", "e-"].iter().any(|mark| cell.contains(mark));
    let scientific = has_exponent
        .then(|| trimmed.replace(',', "."))
        .filter(|text| text.parse::<Number>().is_ok());
    Ok(scientific.map_or_else(|| Value::Text(with_leading_sign(cell)), Value::Number))
}

/// Accounts write −12 as `(12)` or `12-`, and −$12 as `($12)`.
fn with_leading_sign(cell: &str) -> String {
    let trimmed = cell.trim();
    let bracketed = trimmed.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negative = bracketed.or(trimmed.strip_suffix('-')).map(|figure| format!("-{figure}"));
    let is_number = |text: &String| {
        let figure = text.replace(['$', '£', '€', '%'], "");
        MARKS.iter().any(|&mark| plain_number(&figure, mark).is_some())
    };
    negative.filter(is_number).unwrap_or_else(|| cell.to_owned())
}
