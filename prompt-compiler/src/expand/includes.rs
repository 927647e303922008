//! Finds each include's file, and sizes the result before anything is expanded.

use std::collections::HashMap;
use std::rc::Rc;

use prompt_core::limits;

use crate::config::Config;
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::expand::document::Document;
use crate::loader::Session;
use crate::source::Span;
use crate::source::files;
use crate::syntax::{Include, Node};

#[derive(Default)]
pub(crate) struct Includes {
    /// By the span of the tag. A tag with an error is absent, so these never form a cycle.
    pub(crate) partials: HashMap<Span, Rc<Document>>,
    extents: HashMap<Span, Extent>,
    /// The paths that each body's tags name, found or not.
    named: HashMap<Span, Vec<(String, Option<Span>)>>,
}

/// A document with all that it includes.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub bytes: usize,
    levels: usize,
    pub damaged: bool,
}

impl Includes {
    /// `chain` holds the tags that lead to `document`.
    pub(crate) fn resolve(
        &mut self,
        session: &mut Session<'_>,
        config: &Config,
        document: &Document,
        chain: &mut Vec<Span>,
    ) -> Extent {
        let mut extent = Extent { bytes: document.body.range().len(), levels: 0, damaged: document.damaged };
        let mut tags = Vec::new();
        collect(&document.nodes, &mut tags);
        if tags.is_empty() {
            return extent;
        }
        if let Some(known) = self.extents.get(&document.body) {
            return *known;
        }
        for tag in tags {
            let path = locate(session, config, tag);
            let partial = session
                .require(&config.root, &path, tag.span, chain)
                .map(|file| session.document(file, config));
            self.named
                .entry(document.body)
                .or_default()
                .push((path, partial.as_ref().map(|partial| partial.body)));
            chain.push(tag.span);
            match partial.and_then(|partial| Some((self.enter(session, config, &partial, chain)?, partial))) {
                Some((inner, partial)) => {
                    self.partials.insert(tag.span, partial);
                    extent.bytes = extent.bytes.saturating_add(inner.bytes);
                    extent.levels = extent.levels.max(inner.levels + 1);
                    extent.damaged |= inner.damaged;
                }
                None => extent.damaged = true,
            }
            chain.pop();
        }
        self.extents.insert(document.body, extent);
        extent
    }

    fn enter(
        &mut self,
        session: &mut Session<'_>,
        config: &Config,
        partial: &Document,
        chain: &mut Vec<Span>,
    ) -> Option<Extent> {
        let (&tag, above) = chain.split_last()?;
        if let Some(from) = chain.iter().position(|earlier| earlier.file == partial.body.file) {
            let paths: Vec<&str> =
                chain[from..].iter().chain([&partial.body]).map(|span| session.sources.path(*span)).collect();
            let message = format!("these files include one another: {}", paths.join(" -> "));
            session.report.add(
                Problem::new(Code::IncludeCycle, tag, message, "remove one of the includes").through(above),
            );
            return None;
        }
        let inner = (chain.len() <= limits::NESTING).then(|| self.resolve(session, config, partial, chain));
        let inner = inner.filter(|inner| chain.len() + inner.levels <= limits::NESTING);
        if inner.is_none() {
            session.report.add(Problem::too_deep(tag, "includes"));
        }
        inner
    }

    /// Adds to `paths` every file that the document with this `body` includes, at any depth.
    pub(crate) fn paths(&self, body: Span, paths: &mut Vec<String>) {
        let (mut pending, mut seen) = (vec![body], std::collections::HashSet::new());
        while let Some(body) = pending.pop() {
            for (path, partial) in
                self.named.get(&body).into_iter().flatten().filter(|(path, _)| seen.insert(path))
            {
                paths.push(path.clone());
                pending.extend(partial);
            }
        }
    }
}

fn collect<'n>(nodes: &'n [Node], tags: &mut Vec<&'n Include>) {
    for node in nodes {
        match node {
            Node::Include(tag) => tags.push(tag),
            Node::Text(_) | Node::Print(_) => {}
            other => other.children().into_iter().for_each(|nodes| collect(nodes, tags)),
        }
    }
}

fn locate(session: &mut Session<'_>, config: &Config, tag: &Include) -> String {
    let from = session.sources.path(tag.span);
    let dir = if from == crate::CONFIG_FILE { &config.root } else { files::split(from).0 };
    let path = files::join(dir, &tag.path);
    if files::below(&config.root, &path).is_none() {
        return path;
    }
    let (dir, name) = files::split(&path);
    let mut guesses = vec![path.clone()];
    if tag.guess_name {
        let stems = [name.to_owned(), format!("_{name}")];
        guesses.extend(stems.iter().flat_map(|stem| {
            files::EXTENSIONS.map(|extension| files::join(dir, &format!("{stem}.{extension}")))
        }));
    }
    guesses.iter().find_map(|guess| session.find(guess)).unwrap_or(path)
}
