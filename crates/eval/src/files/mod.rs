//! The cases in a set's files. The compiler reads them and checks their types, and this module runs and grades them.

mod cases;
mod differences;
mod grading;
pub mod recorded;
mod requests;
mod run;
mod rust;
mod side;

pub use self::cases::Cases;
pub use self::differences::Differences;
pub use self::requests::{request_of, schema_of};
pub use self::side::Side;

/// The most times that one case can be asked.
pub const MOST_REPEATS: u32 = 100;
