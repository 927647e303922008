//! Template files, and the partials that they include.

pub(crate) mod document;
pub(crate) mod includes;
