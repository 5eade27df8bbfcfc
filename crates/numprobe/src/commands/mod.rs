//! The command line: one file for each command.

mod audit;
mod data_args;
mod export_args;
#[cfg(feature = "nn")]
mod local_model;
mod model_args;
mod numbers;
mod perturb;
mod predict;
mod probe;
mod prompt_args;
mod recode;
mod report;
mod score;
mod server_args;
mod stats;

use clap::{Parser, Subcommand};
use numprobe_core::form::Form;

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
    Perturb(perturb::Args),
    Audit(audit::Args),
    Report(report::Args),
    Predict(predict::Args),
    Score(score::Args),
    /// Rewrite the numbers of standard input in a surface form, line by line
    #[command(after_help = "Example:\n  echo 'He ran 270 yards.' | numprobe encode --form e-digit")]
    Encode(recode::Args),
    /// Rewrite the numbers of standard input from a surface form in plain digits, line by line
    #[command(after_help = "Example:\n  echo '2 e 2 7 e 1 0 e 0' | numprobe decode --form e-digit")]
    Decode(recode::Args),
    Numbers(numbers::Args),
    Stats(stats::StatsArgs),
}

impl Cli {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Probe(args) => args.run(),
            Command::Perturb(args) => args.run(),
            Command::Audit(args) => args.run(),
            Command::Report(args) => args.run(),
            Command::Predict(args) => args.run(),
            Command::Score(args) => args.run(),
            Command::Encode(args) => args.run(Form::encode),
            Command::Decode(args) => args.run(Form::decode),
            Command::Numbers(args) => args.run(),
            Command::Stats(args) => args.run(),
        }
    }
}
