//! Files that are either whole or absent, and text that is safe in a terminal.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

const TEMPORARY: &str = ".numprobe-";
/// The file that [`lock_folder`] leaves in a folder.
pub const LOCK: &str = ".lock";

/// A file that takes its name on [`commit`](Self::commit). Dropped before that, it leaves
/// whatever stood there untouched.
pub struct AtomicFile {
    writer: BufWriter<File>,
    temporary: Option<TempPath>,
    path: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|cause| cannot_write(path, cause))
    }

    fn open(path: &Path) -> io::Result<Self> {
        // A rename would replace a pipe or a device such as /dev/null instead of writing to it.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let writer = BufWriter::new(File::create(path)?);
            return Ok(Self { writer, temporary: None, path: path.to_owned() });
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let (file, temporary) = tempfile::Builder::new()
            .prefix(TEMPORARY)
            .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name))?
            .into_parts();
        Ok(Self { writer: BufWriter::new(file), temporary: Some(temporary), path })
    }

    pub fn commit(mut self) -> Result<()> {
        let done = self.writer.flush().and_then(|()| match self.temporary.take() {
            Some(temporary) => {
                self.writer.get_ref().sync_all()?;
                Ok(temporary.persist(&self.path)?)
            }
            None => Ok(()),
        });
        done.map_err(|cause| cannot_write(&self.path, cause))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer
            .write(bytes)
            .map_err(|cause| io::Error::new(cause.kind(), cannot_write(&self.path, cause)))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes).map_err(Error::new)?;
    file.commit()
}

/// Whether a file is the half-written [`AtomicFile`] of a killed process.
pub fn is_leftover(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(TEMPORARY.as_bytes())
}

/// Keeps other processes out of `folder` until the file is closed, however this one ends.
pub fn lock_folder(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK);
    let file = File::create(&path).map_err(|cause| cannot_write(&path, cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::new(format_args!(
            "{} is locked by another numprobe process: wait for it, or choose another --out",
            folder.display()
        ))),
        Err(TryLockError::Error(cause)) => Err(Error::new(format_args!(
            "cannot lock {}: {cause}; put --out on a file system that has locks",
            path.display()
        ))),
    }
}

/// `text` with its control characters escaped, bar line breaks and tabs.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

fn cannot_write(path: &Path, cause: io::Error) -> Error {
    Error::new(cause).at(format_args!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uncommitted_file_leaves_the_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        write_atomically(&path, b"old").unwrap();
        let mut file = AtomicFile::create(&path).unwrap();
        file.write_all(b"half").unwrap();
        drop(file);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
