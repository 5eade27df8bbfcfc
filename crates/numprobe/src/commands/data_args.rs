//! The flags that say how to read `DATA`, for every command that takes it.

use std::io;
use std::path::Path;

use anyhow::bail;
use clap::Args;
use numprobe_core::data::{
    self, ByteSize, Columns, Dataset, DecimalMark, Encoding, Item, ReadOptions,
};
use numprobe_core::form::Form;
use numprobe_eval::datasets::{NAMED_DATASETS, NamedDataset};

const SAMPLE: &[u8] = include_bytes!("../../data/sample.jsonl");

const HEADING: &str = "Reading data";

#[derive(Args)]
pub(crate) struct DataArgs {
    /// The column that holds the question [default: question]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    question_column: Option<String>,

    /// The column that holds the answer [default: answer]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    answer_column: Option<String>,

    /// The column that holds the passage [default: passage or context]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    passage_column: Option<String>,

    /// The column that holds the id [default: id]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    id_column: Option<String>,

    /// The column that holds the working, such as "76 - 25" [default: derivation]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    derivation_column: Option<String>,

    /// The encoding of a file that is not Unicode, such as windows-1251 or shift_jis
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    encoding: Option<Encoding>,

    /// Whether answers write one and a half as 1.5 or as 1,5
    #[arg(long, help_heading = HEADING, value_name = "point|comma")]
    decimal_mark: Option<DecimalMark>,

    /// The most that a dataset may hold after decompression
    #[arg(long, help_heading = HEADING, value_name = "SIZE", default_value = "2GB")]
    max_size: ByteSize,
}

impl DataArgs {
    /// The items of `source`, whose numbers must be readable: not rewritten in a surface form.
    pub(crate) fn load(&self, source: &str) -> anyhow::Result<Vec<Item>> {
        let dataset = self.read(source)?;
        if !matches!(dataset.form, Form::Original | Form::Plain | Form::Grouped) {
            bail!(
                "{source}: its numbers are written in the form {}, so they would be misread; use \
                 a file that was written without --form",
                dataset.form
            );
        }
        Ok(dataset.items)
    }

    /// Reads a file, `-`, `sample` or a named dataset, and prints the warnings. A file that has
    /// a dataset's name comes first.
    pub(crate) fn read(&self, source: &str) -> anyhow::Result<Dataset> {
        let (path, options) = (Path::new(source), self.options());
        let is_file = path.metadata().is_ok_and(|found| !found.is_dir());
        let dataset = match (source, NamedDataset::find(source)) {
            ("-", _) => data::read_stream("standard input", io::stdin().lock(), &options)?,
            ("sample", _) if !is_file => data::read_bytes(source, SAMPLE, &options)?,
            (_, Some(named)) if !is_file => named.read(&options)?,
            _ if path.is_dir() => bail!("{source}: this is a folder; name a file in it"),
            _ if matches!(path.try_exists(), Ok(false)) => {
                let names: Vec<_> = NAMED_DATASETS.iter().map(|dataset| dataset.name).collect();
                bail!("{source}: no such file, and not one of sample, {}", names.join(", "));
            }
            _ => data::read(path, &options)?,
        };
        for warning in &dataset.warnings {
            eprintln!("warning: {warning}");
        }
        Ok(dataset)
    }

    fn options(&self) -> ReadOptions {
        let columns = Columns {
            id: self.id_column.clone(),
            passage: self.passage_column.clone(),
            question: self.question_column.clone(),
            answer: self.answer_column.clone(),
            derivation: self.derivation_column.clone(),
        };
        let Self { max_size, encoding, decimal_mark, .. } = *self;
        ReadOptions { columns, max_size, encoding, decimal_mark }
    }
}
