use std::fmt;

/// Why a call was refused. A refused call changes no run.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such workflow.
    UnknownWorkflow,
    /// There is no such driver version.
    UnknownVersion,
    /// There is no such run.
    UnknownRun,
    /// The run id is empty, too long, or has a character outside `A-Za-z0-9_.-`.
    InvalidRunId,
    /// Parameters are missing, unknown or mistyped.
    InvalidParams,
    /// The step is not the one that the run waits for.
    OutOfOrder,
    /// The snapshot fails the step's `success_schema`.
    InvalidSnapshot,
    /// A snapshot or the parameters are too large or too deep.
    Limit,
    /// The stored run cannot be read.
    DamagedRun,
    /// The workflow has changed since the run began, and the run is in format 1, which has no copy of it.
    WorkflowChanged,
    /// The store failed, as when a disk is full.
    Store,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
