//! Problems: their codes, their collection during a run, and how users see them.

mod code;
mod diagnostic;
mod fix;
mod help;
mod report;

pub use code::{Code, Level};
pub use diagnostic::Diagnostic;
pub use fix::Fix;
pub(crate) use help::Help;
pub(crate) use report::{Checked, Problem, Report, Reported};
