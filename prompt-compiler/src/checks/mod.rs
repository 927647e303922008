//! Rules that a well-typed prompt can still break.

pub(crate) mod structure;
