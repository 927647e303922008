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
                .require(self.folder_of(&path), &path, tag.span, chain)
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

    /// The folder that `path` must lie in: one of `include_paths` that holds it, or else the root.
    fn folder_of(&self, path: &str) -> &str {
        self.config
            .include_paths
            .iter()
            .find(|folder| paths::below(folder, path).is_some())
            .unwrap_or(&self.config.root)
    }

    /// The first file that `tag` can mean, or else the path beside the tag's own file.
    fn locate(&self, loader: &mut Loader<'_>, tag: &Include) -> String {
        let from = loader.sources.path(tag.span).to_owned();
        let beside = if from == crate::CONFIG_FILE { &self.config.root } else { paths::split(&from).0 };
        let allowed = paths::searched(beside, &self.config.root, &self.config.include_paths)
            .map(|folder| paths::join(folder, &tag.path))
            .filter(|path| paths::below(self.folder_of(path), path).is_some());
        // A file that extends or wraps one of its own name means the next one.
        let mut found =
            allowed.flat_map(|path| spellings(&path, &from)).filter_map(|guess| loader.find(&guess));
        let first = found.next();
        let other =
            first.as_ref().filter(|first| **first == from).and_then(|_| found.find(|path| *path != from));
        other.or(first).unwrap_or_else(|| paths::join(beside, &tag.path))
    }
}

/// `path`, and then what it may be short for: with an extension, and with a `_` before its name.
fn spellings(path: &str, from: &str) -> Vec<String> {
    let (dir, name) = paths::split(path);
    // The including file's own extension may be one that only an `include` glob names.
    let own = paths::split(from).1.split_once('.').map(|(_, extensions)| extensions);
    let extensions = paths::EXTENSIONS.into_iter().chain(own);
    let longer = ["", "_"]
        .into_iter()
        .flat_map(|mark| extensions.clone().map(move |extension| format!("{mark}{name}.{extension}")));
    [path.to_owned()].into_iter().chain(longer.map(|name| paths::join(dir, &name))).collect()
}

fn collect<'n>(nodes: &'n [Node], tags: &mut Vec<&'n Include>) {
    for node in nodes {
        if let Node::Include(tag) | Node::Extends(tag) | Node::Import { file: tag, .. } = node {
            tags.push(tag);
        }
        for inner in node.children() {
            collect(inner, tags);
        }
    }
}
