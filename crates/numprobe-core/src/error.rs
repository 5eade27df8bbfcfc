use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words for the user: the file, the record and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
}

impl Error {
    pub fn new(cause: impl Display) -> Self {
        Self { message: cause.to_string() }
    }

    /// Says where it happened. Each call goes in front: `dev.json: record 3: no answer`.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message) }
    }
}

/// For anything stored whose version is not the `known` one.
pub fn unknown_format(found: impl Display, known: impl Display) -> Error {
    Error::new(format_args!(
        "it has format {found}, and this numprobe reads format {known}: a newer one may read it"
    ))
}
