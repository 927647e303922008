//! Finds each include's file, and sizes the result before anything is expanded.

use std::collections::HashSet;
use std::rc::Rc;

use prompt_core::limits;

use super::{Document, Purpose, Templates};
use crate::diagnostics::{Checked, Code, Problem, Reported};
use crate::loader::Loader;
use crate::source::{Span, paths};
use crate::syntax::{Include, Node};

/// A document with all that it includes.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub bytes: usize,
    levels: usize,
    pub error: Option<Reported>,
}

/// A path that a tag names, and the body of that file if it was found.
pub(super) struct Named {
    path: String,
    body: Option<Span>,
}

impl Templates<'_> {
    /// Loads all that `document` includes. `chain` holds the tags that lead to it.
    pub fn follow_includes(
        &mut self,
        loader: &mut Loader<'_>,
        document: &Document,
        chain: &mut Vec<Span>,
    ) -> Extent {
        let mut extent = Extent { bytes: document.body.range().len(), levels: 0, error: document.error };
        let mut tags = Vec::new();
        collect(&document.nodes, &mut tags);
        if tags.is_empty() {
            return extent;
        }
        if let Some(known) = self.extents.get(&document.body) {
            return *known;
        }
        for tag in tags {
            let path = self.locate(loader, tag);
            let purpose = if tag.is_partial { Purpose::Partial } else { Purpose::Include };
            let partial = loader
                .require(&self.config.root, &path, tag.span, chain)
                .map(|file| self.document(loader, file, purpose));
            let body = partial.as_ref().ok().map(|partial| partial.body);
            self.named.entry(document.body).or_default().push(Named { path, body });
            let inner = partial.clone().and_then(|partial| self.enter(loader, &partial, tag.span, chain));
            self.partials.insert(tag.span, inner.and(partial));
            match inner {
                Ok(inner) => {
                    extent.bytes = extent.bytes.saturating_add(inner.bytes);
                    extent.levels = extent.levels.max(inner.levels + 1);
                    extent.error = extent.error.or(inner.error);
                }
                Err(error) => extent.error = Some(error),
            }
        }
        self.extents.insert(document.body, extent);
        extent
    }

    /// The document that `tag` includes, or `None` where that is an error.
    pub fn partial(&self, tag: &Include) -> Option<Rc<Document>> {
        self.partials.get(&tag.span)?.clone().ok()
    }

    fn enter(
        &mut self,
        loader: &mut Loader<'_>,
        partial: &Document,
        tag: Span,
        chain: &mut Vec<Span>,
    ) -> Checked<Extent> {
        let way = [&chain[..], &[tag]].concat();
        if let Some(from) = way.iter().position(|earlier| earlier.file == partial.body.file) {
            let files: Vec<&str> =
                way[from..].iter().chain([&partial.body]).map(|span| loader.sources.path(*span)).collect();
            let message = format!("these files include one another: {}", files.join(" -> "));
            let problem = Problem::new(Code::IncludeCycle, tag, message, "remove one of the includes");
            return Err(loader.report.fail(problem.through(chain)));
        }
        chain.push(tag);
        let inner = (way.len() <= limits::NESTING).then(|| self.follow_includes(loader, partial, chain));
        chain.pop();
        inner
            .filter(|inner| way.len() + inner.levels <= limits::NESTING)
            .ok_or_else(|| loader.report.fail(Problem::too_deep(tag, "includes")))
    }

    /// Adds to `paths` every file that the document with this `body` includes, at any depth.
    pub fn included_paths(&self, body: Span, paths: &mut Vec<String>) {
        let (mut pending, mut seen) = (vec![body], HashSet::new());
        while let Some(body) = pending.pop() {
            for named in self.named.get(&body).into_iter().flatten().filter(|named| seen.insert(&named.path))
            {
                paths.push(named.path.clone());
                pending.extend(named.body);
            }
        }
    }

    fn locate(&self, loader: &mut Loader<'_>, tag: &Include) -> String {
        let from = loader.sources.path(tag.span);
        let dir = if from == crate::CONFIG_FILE { &self.config.root } else { paths::split(from).0 };
        let path = paths::join(dir, &tag.path);
        if paths::below(&self.config.root, &path).is_none() {
            return path;
        }
        let (dir, name) = paths::split(&path);
        let mut guesses = vec![path.clone()];
        if tag.is_partial {
            let stems = [name.to_owned(), format!("_{name}")];
            guesses.extend(stems.iter().flat_map(|stem| {
                paths::EXTENSIONS.map(|extension| paths::join(dir, &format!("{stem}.{extension}")))
            }));
        }
        guesses.iter().find_map(|guess| loader.find(guess)).unwrap_or(path)
    }
}

fn collect<'n>(nodes: &'n [Node], tags: &mut Vec<&'n Include>) {
    for node in nodes {
        if let Node::Include(tag) = node {
            tags.push(tag);
        }
        for inner in node.children() {
            collect(inner, tags);
        }
    }
}
