//! Problems: their codes, their collection during a run, and how users see them.

mod code;
mod diagnostic;
mod report;

pub use code::{Code, Level};
pub use diagnostic::Diagnostic;
pub(crate) use report::{Checked, Problem, Report, Reported};
