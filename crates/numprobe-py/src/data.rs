//! Datasets and answers as Python hands them over.

use std::path::PathBuf;

use numprobe::{Data, Error, ReadOptions, Result};
use numprobe_core::data::answer_spans;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Given {
    source: Source,
    question_column: Option<String>,
    answer_column: Option<String>,
    passage_column: Option<String>,
    id_column: Option<String>,
    derivation_column: Option<String>,
    encoding: Option<String>,
    decimal_mark: Option<String>,
    max_size: Option<String>,
}

enum Source {
    Content(Vec<u8>),
    Name(PathBuf),
}

impl<'py> FromPyObject<'_, 'py> for Source {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match given.extract::<PyBackedBytes>() {
            Ok(content) => Ok(Self::Content(content.to_vec())),
            Err(_) => given.extract().map(Self::Name),
        }
    }
}

impl Given {
    pub(crate) fn read(self) -> Result<Data> {
        let mut options = ReadOptions::default();
        options.question_column = self.question_column;
        options.answer_column = self.answer_column;
        options.passage_column = self.passage_column;
        options.id_column = self.id_column;
        options.derivation_column = self.derivation_column;
        options.encoding = self.encoding;
        options.decimal_mark = self.decimal_mark;
        options.max_size = self.max_size;
        match self.source {
            Source::Content(content) => Data::parse(content, &options),
            Source::Name(name) => Data::open(name, &options),
        }
    }
}

/// Reads a string, a number or a list of spans as a `cmd:` model's is read.
pub(crate) fn spans(json: &str) -> Result<Vec<String>> {
    answer_spans(serde_json::from_str(json).map_err(Error::new)?)
}
