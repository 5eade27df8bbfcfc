//! `numprobe perturb`: writes a perturbed dataset.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use numprobe_core::form::Form;
use numprobe_core::output::AtomicFile;
use numprobe_core::perturb::{GoldRule, Layout, Perturbation, Settings, write_dataset};

use super::data_args::DataArgs;

/// Write a dataset with its numbers changed and its answers worked out again
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  numprobe perturb svamp --perturb digits:+2 -o svamp-long.jsonl"
)]
pub(crate) struct Args {
    /// A file, - for standard input, `sample`, or a named dataset such as drop:dev
    data: String,

    /// none, add:N, factor:N, resample or digits:+K
    #[arg(long, value_name = "P")]
    perturb: Perturbation,

    /// derived recomputes each answer or refuses the item; paper perturbs it like the text
    #[arg(long, value_name = "G", default_value = "derived")]
    gold: GoldRule,

    /// Decides the digits that resample and digits:+K draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How the passage and the question write their numbers. Answers stay plain
    #[arg(long, value_name = "F", default_value = "original")]
    form: Form,

    #[arg(long, default_value = "jsonl")]
    format: Format,

    /// Where to write [default: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write a JSON line for each refused item, with the reason
    #[arg(long, value_name = "FILE")]
    refused: Option<PathBuf>,

    #[command(flatten)]
    reading: DataArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A line for each item, with its edits and derivation
    Jsonl,
    /// DROP's own JSON
    Drop,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let layout = match self.format {
            Format::Jsonl => Layout::JsonLines,
            Format::Drop => Layout::Drop,
        };
        let Self { perturb: perturbation, gold, seed, form, .. } = self;
        let settings = Settings { perturbation, gold, seed, form };
        let items = self.reading.load(&self.data)?;
        let mut file = self.output.as_deref().map(AtomicFile::create).transpose()?;
        let list = self.refused.as_deref().map(AtomicFile::create).transpose()?;
        let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let out: &mut dyn Write = if let Some(file) = &mut file { file } else { &mut stdout };
        let refused = write_dataset(&items, &settings, layout, out)?;
        out.flush()?;
        if let Some(mut list) = list {
            refused.iter().try_for_each(|item| item.write_line(&mut list))?;
            list.commit()?;
        }
        file.map(AtomicFile::commit).transpose()?;

        let hint = match (refused.len(), &self.refused) {
            (0, _) | (_, Some(_)) => "",
            _ => " --refused FILE lists them, and `numprobe audit` says why.",
        };
        let (all, refused) = (items.len(), refused.len());
        eprintln!("Kept {} of {all} items and refused {refused}.{hint}", all - refused);
        Ok(())
    }
}
