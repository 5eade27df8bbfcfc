//! Checks on the files that a command is told to write.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;

/// Flags that cannot stand together.
pub(super) fn conflict(cause: &str) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{cause}\n")).into()
}

/// Refuses an output that would replace an input or another output, or that is named `-`.
pub(super) fn check(inputs: &[&Path], outputs: &[Option<&Path>]) -> anyhow::Result<()> {
    let mut taken: Vec<PathBuf> =
        inputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for output in outputs.iter().flatten() {
        if output.as_os_str() == "-" {
            return Err(conflict("this output needs the name of a file, not -"));
        }
        let path = output.canonicalize().or_else(|_| std::path::absolute(output))?;
        // A device such as /dev/null loses nothing.
        let is_file = path.metadata().map_or(true, |found| found.is_file());
        if is_file && taken.contains(&path) {
            return Err(conflict(&format!(
                "{} is named twice, and would be overwritten",
                output.display()
            )));
        }
        taken.push(path);
    }
    Ok(())
}
