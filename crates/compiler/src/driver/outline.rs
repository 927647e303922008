//! Gathers what the stages noted about a prompt.

use std::rc::Rc;

use prompt_core::names;
use prompt_core::program::types::Type;
use prompt_core::program::{Node, Program};

use super::prompt::{Builder, Edition};
use crate::config::Config;
use crate::diagnostics::{Code, Report};
use crate::discover::plan::{Kind, Plan};
use crate::expand::Document;
use crate::formats::Data;
use crate::lower::{Notes, ProbeKind, Signature};
use crate::outline::{AtCursor, Link, Outline, Probe, Site, Traced, Typed};
use crate::resolve::Variables;
use crate::source::{Sources, Span};
use crate::types::Declarer;

pub(super) fn struct_fields(sources: &Sources, config: &Config) -> Vec<Vec<Site>> {
    let site = |(written, span): &(String, Span)| Site {
        name: names::normalize(written),
        region: sources.region(sources.narrowed(*span, written, false)),
        is_declaration: true,
    };
    config
        .named_types
        .borrow()
        .written_structs
        .iter()
        .map(|fields| fields.iter().map(site).collect())
        .collect()
}

impl Builder<'_, '_> {
    pub(super) fn outline(
        &mut self,
        plan: &Plan,
        documents: &[(usize, Rc<Document>)],
        variables: &mut Variables,
        types: Vec<(Span, Type)>,
    ) -> Outline {
        if variables.index.is_none() {
            return Outline::default();
        }
        self.note_other_declarations(documents, variables);
        let (index, sources) = (variables.index.take().unwrap_or_default(), &self.loader.sources);
        let site = |site: crate::resolve::Site| Site {
            name: names::normalize(&site.name),
            region: sources.region(sources.narrowed(site.span, &site.name, !site.is_declaration)),
            is_declaration: site.is_declaration,
        };
        let type_at = |place: Option<Span>| {
            types.iter().find(|(span, _)| Some(*span) == place).map(|(_, ty)| ty.required().clone())
        };
        let at_cursor = AtCursor {
            locals: index.locals,
            context: type_at(index.context),
            subject: type_at(index.subject),
            members: index.members,
        };
        Outline {
            origin: Some(sources.region(plan.span)),
            declarations: variables.declared_at.map(|span| sources.region(span)),
            sites: index.sites.into_iter().map(site).collect(),
            links: index
                .links
                .into_iter()
                .map(|[from, to]| Link { from: sources.region(from), to: sources.region(to) })
                .collect(),
            shorthands: index.shorthands.into_iter().map(|span| sources.region(span)).collect(),
            types: types.into_iter().map(|(span, ty)| Typed { region: sources.region(span), ty }).collect(),
            at_cursor,
            may_read_stdin: matches!(plan.kind, Kind::Step { may_read_stdin: true, .. }),
        }
    }

    /// A variable is also named under `[types]`, in a partial's declarations, and as a key that `bind` reads.
    fn note_other_declarations(&mut self, documents: &[(usize, Rc<Document>)], variables: &mut Variables) {
        let typed =
            variables.all.iter().filter_map(|variable| self.config.types.get(&variable.declaration.name));
        let mut found: Vec<(String, Span)> =
            typed.map(|declaration| (declaration.written.clone(), declaration.span)).collect();
        for written in variables.partials.values().filter_map(|partial| partial.frontmatter.get("variables"))
        {
            let (mut reported_before, mut named) = (Report::default(), self.config.named_types.borrow_mut());
            let declared =
                Declarer::new(&mut reported_before, Code::Frontmatter, &mut named).declarations(written);
            found.extend(declared.into_iter().map(|declaration| (declaration.written, declaration.span)));
        }
        let keys = documents.iter().flat_map(|(_, document)| document.frontmatter.entries());
        found.extend(
            keys.filter(|entry| self.config.bind.contains(&names::normalize(&entry.key)))
                .map(|entry| (entry.key.clone(), entry.key_span)),
        );
        found.into_iter().for_each(|(written, span)| variables.note_site(&written, span, true));
    }

    /// Lowers the prompt once more, so that the probes can change nothing in its own program.
    pub(super) fn traced(
        &mut self,
        plan: &Plan,
        editions: &[Edition],
        signature: &Signature,
        program: &Program,
        front: &Data,
    ) -> Option<Traced> {
        let mut traced = Program { bodies: Vec::new(), ..program.clone() };
        let report = std::mem::take(&mut self.loader.report);
        let lowered = self.lower(
            plan,
            editions,
            signature,
            &mut traced,
            front,
            Notes { types: None, probes: Some(Vec::new()) },
        );
        let has_failed = std::mem::replace(&mut self.loader.report, report).any_error().is_some();
        let probe = |(span, kind)| Probe { region: self.loader.sources.region(span), kind };
        let mut probes: Vec<Probe> =
            lowered.notes.probes.filter(|_| !has_failed)?.into_iter().map(probe).collect();
        traced.bodies.iter().for_each(|body| mark_fixed_text(&body.nodes, &mut probes));
        Some(Traced { program: traced, probes })
    }
}

/// A placeholder that was filled in at build time, such as `REPLY_FORMAT`, is text like any other.
fn mark_fixed_text(nodes: &[Node], probes: &mut [Probe]) {
    for piece in nodes.chunk_by(|_, next| !matches!(next, Node::Probe(_))) {
        if let [Node::Probe(at), Node::Text(..)] = piece
            && probes[*at].kind == ProbeKind::Value
        {
            probes[*at].kind = ProbeKind::Text;
        }
    }
    nodes.iter().flat_map(Node::children).for_each(|inner| mark_fixed_text(inner, probes));
}
