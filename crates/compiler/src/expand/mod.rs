//! Template files: each parsed once, with the files that it includes found and sized.
//!
//! After this stage the includes form no cycle and are within the limits, so later stages can follow
//! them without checks.

mod document;
mod foreign;
mod includes;

use std::collections::HashMap;
use std::rc::Rc;

use self::document::File;
pub(crate) use self::document::{Document, Purpose, dialect};
pub(crate) use self::includes::Extent;
use self::includes::Named;
use crate::config::Config;
use crate::diagnostics::Checked;
use crate::source::Span;
use crate::source::files::Memory;

/// The templates of one set.
pub(crate) struct Templates<'t> {
    config: &'t Config,
    /// The files that a binary holds, where the set's files are overrides of those.
    built_in: Option<&'t Memory>,
    /// By file.
    files: HashMap<u32, File>,
    /// By the span of the body, like `extents` and `named`.
    documents: HashMap<Span, Rc<Document>>,
    /// By the span of the tag that names it.
    partials: HashMap<Span, Checked<Rc<Document>>>,

    extents: HashMap<Span, Extent>,
    named: HashMap<Span, Vec<Named>>,
}

impl<'t> Templates<'t> {
    pub fn new(config: &'t Config, built_in: Option<&'t Memory>) -> Self {
        Self {
            config,
            built_in,
            files: HashMap::new(),
            documents: HashMap::new(),
            partials: HashMap::new(),
            extents: HashMap::new(),
            named: HashMap::new(),
        }
    }
}
