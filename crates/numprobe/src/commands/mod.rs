//! The command line: one file for each command.

mod data_args;
#[cfg(feature = "nn")]
mod local_model;
mod model_args;
mod numbers;
mod predict;
mod probe;
mod prompt_args;
mod server_args;
mod stats;

use clap::{Parser, Subcommand};

/// Tells whether a question-answering model computes, or has only seen that number.
#[derive(Parser)]
#[command(name = "numprobe", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Probe(probe::Args),
    Predict(predict::Args),
    Numbers(numbers::Args),
    Stats(stats::StatsArgs),
}

impl Cli {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Probe(args) => args.run(),
            Command::Predict(args) => args.run(),
            Command::Numbers(args) => args.run(),
            Command::Stats(args) => args.run(),
        }
    }
}
