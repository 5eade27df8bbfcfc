//! Parquet rows as records.

use bytes::Bytes;
use parquet::data_type::Decimal;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};

use super::layout::RecordReader;
use super::source::check_size;
use super::value::Value;
use crate::number::Number;
use crate::{Error, Result};

pub(super) fn read(content: &[u8], reader: &mut RecordReader) -> Result<()> {
    if content.len() < 12 || !content.ends_with(b"PAR1") {
        return Err(Error::new("the Parquet file is cut off: it lacks its footer"));
    }
    let file = SerializedFileReader::new(Bytes::copy_from_slice(content)).map_err(unreadable)?;
    let groups = file.metadata().row_groups().iter();
    let stated = groups.fold(0u64, |sum, group| sum.saturating_add(group.total_byte_size() as u64));
    let limit = reader.options.max_size;
    check_size(stated, limit)?;
    // A dictionary stores a repeated text once, so the stated size can be far too low.
    let mut size = 0;
    for row in file.get_row_iter(None).map_err(unreadable)? {
        let record = row.map_err(unreadable).map(|row| row_value(&row, &mut size));
        check_size(size, limit)?;
        reader.read(record, &|| None)?;
    }
    Ok(())
}

fn unreadable(cause: ParquetError) -> Error {
    Error::new(format_args!("the Parquet file cannot be read ({cause})"))
}

fn row_value(row: &Row, size: &mut u64) -> Value {
    let fields = row.get_column_iter().map(|(name, field)| (name.clone(), value(field, size)));
    Value::Object(fields.collect())
}

/// Adds the bytes that the field holds to `size`.
fn value(field: &Field, size: &mut u64) -> Value {
    let float =
        |finite: bool, shortest: String| if finite { Value::Number(shortest) } else { Value::Null };
    let value = match field {
        Field::Null => Value::Null,
        Field::Str(text) => Value::Text(text.clone()),
        Field::Bytes(bytes) => bytes.as_utf8().map_or(Value::Null, |text| Value::Text(text.into())),
        Field::Byte(_) | Field::Short(_) | Field::Int(_) | Field::Long(_) => {
            Value::Number(field.to_string())
        }
        Field::UByte(_) | Field::UShort(_) | Field::UInt(_) | Field::ULong(_) => {
            Value::Number(field.to_string())
        }
        Field::Float16(number) => float(number.is_finite(), number.to_string()),
        Field::Float(number) => float(number.is_finite(), number.to_string()),
        Field::Double(number) => float(number.is_finite(), number.to_string()),
        Field::Decimal(decimal) => Value::Number(decimal_text(decimal)),
        Field::Group(row) => row_value(row, size),
        Field::ListInternal(list) => {
            Value::List(list.elements().iter().map(|f| value(f, size)).collect())
        }
        Field::MapInternal(map) => {
            let entries = map.entries().iter().map(|(key, field)| {
                (value(key, size).to_text().unwrap_or_default(), value(field, size))
            });
            Value::Object(entries.collect())
        }
        Field::Bool(_) | Field::Date(_) => Value::Text(field.to_string()),
        // Times and timestamps are never a text or an answer, and not all can be written.
        _ => Value::Null,
    };
    *size +=
        if let Value::Text(text) | Value::Number(text) = &value { text.len() as u64 } else { 1 };
    value
}

/// A decimal is stored as a big-endian two's complement integer and a scale.
fn decimal_text(decimal: &Decimal) -> String {
    let is_negative = decimal.data().first().is_some_and(|&byte| byte >= 0x80);
    let append =
        |high: Number, &byte: &u8| high * Number::from(256) + Number::from(i64::from(byte));
    let unscaled = decimal.data().iter().fold(Number::from(-i64::from(is_negative)), append);
    unscaled.shifted(-decimal.scale()).to_string()
}
