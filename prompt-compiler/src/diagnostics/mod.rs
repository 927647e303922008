//! Problems: their codes, their collection during a run, and how users see them.

mod code;
pub(crate) mod diagnostic;
mod report;

pub use code::{Code, Level};
pub use diagnostic::Diagnostic;
pub(crate) use report::{Problem, Report};
