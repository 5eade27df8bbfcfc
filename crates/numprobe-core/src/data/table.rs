//! CSV as spreadsheets and people save it.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::answer::plain_number;
use super::layout::{self, RecordReader};
use super::value::Value;
use super::{Columns, DecimalMark, quoted};
use crate::number::Number;
use crate::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

/// What spreadsheets and data frames leave where a number could not be worked out.
const FAILURES: [&str; 11] = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "NaN", "nan", "inf", "-inf",
];

/// How far down the header may stand, below titles and notes.
const HEADER_LINES: usize = 100;

struct Table<'a> {
    header: StringRecord,
    /// The text below the header, and the line on which it begins.
    body: &'a str,
    first_line: usize,
    separator: u8,
    answer_column: Option<usize>,
}

pub(super) fn read(text: &str, reader: &mut RecordReader) -> Result<()> {
    let text = text.trim_end_matches('\u{1a}').replace("\r\n", "\n");
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
    let table = Table::find(&text, &reader.options.columns)?;
    if reader.options.decimal_mark.is_none() {
        table.choose_decimal_mark(reader)?;
    }
    table.for_each_row(|row, line| {
        reader.read(row.and_then(|row| table.record(row)), &|| Some(line))
    })
}

fn rows(text: &str, separator: u8, trim: Trim) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(trim);
    builder.from_reader(text.as_bytes())
}

impl<'a> Table<'a> {
    /// The header is the first line that names the needed columns, under any separator.
    fn find(text: &'a str, columns: &Columns) -> Result<Self> {
        let mut end = 0;
        for (index, line) in text.split_inclusive('\n').take(HEADER_LINES).enumerate() {
            end += line.len();
            for separator in SEPARATORS {
                let first = rows(line, separator, Trim::None).into_records().next();
                let Some(Ok(header)) = first else { continue };
                let names: Vec<&str> = header.iter().collect();
                if layout::is_header(&names, columns) {
                    let answer_column = layout::answer_column(&names, columns);
                    let (body, first_line) = (&text[end..], index + 2);
                    return Ok(Self { header, body, first_line, separator, answer_column });
                }
            }
        }
        Err(Error::new(format_args!(
            "not JSON or Parquet, and no line is a CSV header with {} (the file begins {})",
            layout::needed_columns(columns),
            quoted(text.trim_start().lines().next().unwrap_or_default())
        )))
    }

    /// Calls `visit` with each row that holds data, or with what is wrong with it, and its line.
    fn for_each_row(
        &self,
        mut visit: impl FnMut(Result<&StringRecord>, usize) -> Result<()>,
    ) -> Result<()> {
        // Spaces in a cell are text, unless the header shows that they are padding.
        let is_padded = self.header.iter().any(|name| name != name.trim());
        let mut rows =
            rows(self.body, self.separator, if is_padded { Trim::All } else { Trim::None });
        let mut row = StringRecord::new();
        let (mut start, mut line) = (0, self.first_line);
        while rows.read_record(&mut row).map_err(Error::new)? {
            let source = &self.body[start..rows.position().byte() as usize];
            start += source.len();
            let blank_lines = source.len() - source.trim_start_matches('\n').len();
            let is_header = row.iter().map(str::trim).eq(self.header.iter().map(str::trim));
            if !is_header && row.iter().any(|cell| !cell.trim().is_empty()) {
                let whole = self.check_row(&row, source, start == self.body.len());
                visit(whole.map(|()| &row), line + blank_lines)?;
            }
            line += source.matches('\n').count();
        }
        Ok(())
    }

    fn check_row(&self, row: &StringRecord, source: &str, is_last: bool) -> Result<()> {
        let (cells, columns) = (row.len(), self.header.len());
        // An open quote swallows whatever follows it.
        let has_open_quote =
            || rows(&format!("{source}\nend"), self.separator, Trim::None).records().count() == 1;
        if is_last && has_open_quote() {
            Err(Error::new(
                "a quote is never closed: the file is cut off, or the quote is a stray one",
            ))
        } else if is_last && cells < columns && !source.ends_with('\n') {
            Err(Error::new(format_args!("the file is cut off after {cells} of {columns} cells")))
        } else if row.iter().skip(columns).any(|cell| !cell.trim().is_empty()) {
            Err(Error::new(format_args!(
                "it has {cells} cells and the header {columns}: put a text that holds {:?} in quotes",
                self.separator as char
            )))
        } else {
            Ok(())
        }
    }

    fn record(&self, row: &StringRecord) -> Result<Value> {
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
    fn choose_decimal_mark(&self, reader: &mut RecordReader) -> Result<()> {
        let Some(column) = self.answer_column else { return Ok(()) };
        let (mut point, mut comma, mut either) = (None, None, None);
        self.for_each_row(|row, line| {
            let cell = row.ok().and_then(|row| row.get(column)).unwrap_or_default();
            let signed = with_leading_sign(cell);
            let readings = MARKS.map(|m| plain_number(&signed, m));
            let example = match readings {
                [Some(_), None] => &mut point,
                [None, Some(_)] => &mut comma,
                [Some(a), Some(b)] if a != b => &mut either,
                _ => return Ok(()),
            };
            example.get_or_insert_with(|| format!("line {line}: the answer {}", quoted(cell)));
            Ok(())
        })?;
        // Spreadsheets separate by semicolons where the comma is the decimal mark.
        let has_semicolons = self.separator == b';';
        match (point, comma, either) {
            (None, Some(example), _) => {
                reader.decimal_mark = DecimalMark::Comma;
                if !has_semicolons {
                    reader.questions.warnings.push(format!(
                        "{example} is read with a decimal comma; --decimal-mark point keeps it as text"
                    ));
                }
                Ok(())
            }
            (None, None, Some(example)) if has_semicolons => Err(Error::new(format_args!(
                "{example} is ambiguous in a file with semicolons, as its separator may mark \
                 decimals or thousands: add --decimal-mark point or --decimal-mark comma"
            ))),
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

/// Accounts write −12 as `(12)` or `12-`.
fn with_leading_sign(cell: &str) -> String {
    let trimmed = cell.trim();
    let bracketed = trimmed.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negative = bracketed.or(trimmed.strip_suffix('-')).map(|figure| format!("-{figure}"));
    let is_number = |text: &String| MARKS.iter().any(|&mark| plain_number(text, mark).is_some());
    negative.filter(is_number).unwrap_or_else(|| cell.to_owned())
}
