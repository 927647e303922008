//! Takes one prompt from its plan to its program: compose, infer, lower, check.

use super::signature;

use std::rc::Rc;

use prompt_core::program::{Body, Program};
use prompt_core::{Role, names};

use crate::Composed;
use crate::Prompt;
use crate::checks::structure;
use crate::config::Config;
use crate::diagnostics::Code;
use crate::discover::plan::{Kind, Plan};
use crate::driver::overrides;
use crate::expand::document::Document;
use crate::fingerprint;
use crate::formats::{Data, Reader};
use crate::loader::Session;
use crate::lower::{Lowerer, Pieces};
use crate::naming;
use crate::naming::namespace::Namespace;
use crate::resolve::{Composer, Fixed, Includes, Variables};
use crate::schema;
use crate::source::Span;
use crate::source::files;
use crate::syntax::Node;

pub(crate) struct Builder<'b, 's> {
    pub(super) session: &'b mut Session<'s>,
    pub(super) config: &'b Config,
    editions: &'b [String],
    types: &'b mut Namespace,
    includes: Includes,
    suffix: Option<Rc<Document>>,
}

/// One file of a prompt, with its partials and the suffix in place.
pub(super) struct Edition {
    /// 0 for the prompt's own file, and otherwise as in `Variant`.
    pub(super) number: usize,
    pub(super) document: Rc<Document>,
    body: Vec<Node>,
    suffix: Option<Vec<Node>>,
    tests_model: bool,
    has_messages: bool,
}

impl<'b, 's> Builder<'b, 's> {
    pub fn new(
        session: &'b mut Session<'s>,
        config: &'b Config,
        editions: &'b [String],
        types: &'b mut Namespace,
    ) -> Self {
        let suffix = config.suffix.as_ref().map(|(text, span)| session.inline_document(text, *span, config));
        Self { session, config, editions, types, includes: Includes::default(), suffix }
    }

    pub(super) fn reader(&mut self) -> Reader<'_> {
        Reader { report: &mut self.session.report, code: Code::Frontmatter }
    }

    pub fn prompt(&mut self, plan: &Plan) -> Prompt {
        let errors = self.session.report.errors;
        self.session.report.prompt = Some(plan.id.clone());
        let numbered = plan.editions.iter().filter_map(|(name, file)| {
            Some((self.editions.iter().position(|known| known == name)? + 1, *file))
        });
        let files: Vec<(usize, Span)> = plan.file.map(|file| (0, file)).into_iter().chain(numbered).collect();
        let documents: Vec<(usize, Rc<Document>)> =
            files.iter().map(|(number, file)| (*number, self.session.document(*file, self.config))).collect();
        let none = Data::empty_map(plan.span);
        let front = documents.first().map_or(&none, |(_, document)| &document.frontmatter);
        let text_at = |key: &str| front.get(key).and_then(Data::text).map(|text| text.trim().to_owned());
        let mut program = Program {
            id: plan.id.clone(),
            name: plan.name.clone().or_else(|| text_at("name")).unwrap_or_else(|| plan.id.clone()),
            description: plan.description.clone().or_else(|| text_at("description")),
            frontmatter: front.spelt(),
            output_schema: plan.output_schema.clone().or_else(|| self.output_schema(front)),
            ..Program::default()
        };
        let struct_name = self
            .config
            .rename
            .get(&plan.id)
            .map_or_else(|| naming::struct_name(&plan.id), |(name, _)| name.clone());

        let mut variables = signature::declared(self.session, self.config, plan, &documents);
        let compose = |(number, document): &(usize, Rc<Document>)| {
            self.compose(plan, &program.name, front, *number, document, &mut variables)
        };
        let editions: Vec<Edition> = documents.iter().map(compose).collect();
        variables.incomplete |= plan.file.is_none();
        let trees: Vec<&[Node]> = editions
            .iter()
            .flat_map(|edition| [&edition.body[..], edition.suffix.as_deref().unwrap_or_default()])
            .collect();
        let signature =
            signature::settle(&mut self.session.report, self.config, plan, &struct_name, &variables, &trees);
        let collides =
            plan.kind != Kind::UnknownIds && !self.claim_names(plan, &struct_name, &signature.fields);

        let (mut variants, pieces) = self.lower(plan, &editions, &signature, &mut program, front);
        program.variables = signature.fields;
        let is_sound = self.session.report.errors == errors && !plan.broken;
        let contracts = self.own_contracts(&editions);
        // A mistyped variable leaves the text whole, so it need not hide a broken contract.
        if !variables.incomplete && !plan.broken {
            self.check_contracts(plan, &program, &contracts, &editions, &variants, &pieces);
        }
        if is_sound {
            for edition in &editions {
                overrides::report_dropped(self.session, &program, edition.number, edition.document.body);
            }
        }
        let broken = plan.broken || self.config.broken || self.session.report.errors > errors;
        if broken {
            program.bodies.clear();
            variants.clear();
        }
        self.session.report.prompt = None;
        let file = self.session.sources.path(plan.file.unwrap_or(plan.span)).to_owned();
        let mut sources = std::mem::take(&mut variables.sources);
        sources.push(file.clone());
        Prompt { program, struct_name, file, variants, broken, collides, sources }
    }

    fn output_schema(&mut self, front: &Data) -> Option<String> {
        let written = self.reader().text_at(front, "output_schema")?;
        let span = front.get("output_schema")?.span;
        let (file, name) =
            written.split_once('#').map_or((written, None), |(file, name)| (file, Some((name, span))));
        let beside = files::join(files::split(self.session.sources.path(span)).0, file);
        let from_root = files::join(&self.config.root, file);
        let path = if self.session.find(&beside).is_none() && self.session.find(&from_root).is_some() {
            from_root
        } else {
            beside
        };
        schema::embed(self.session, &self.config.root, (&path, span), name)
    }

    /// Frontmatter of an edition's file, falling back on that of the prompt's own.
    fn setting<'d>(own: &'d Data, document: &'d Document, key: &str) -> &'d Data {
        if document.frontmatter.get(key).is_some() { &document.frontmatter } else { own }
    }

    fn compose(
        &mut self,
        plan: &Plan,
        name: &str,
        own: &Data,
        number: usize,
        document: &Rc<Document>,
        variables: &mut Variables,
    ) -> Edition {
        let wants_suffix =
            self.reader().flag_at(Self::setting(own, document, "suffix"), "suffix").unwrap_or(true);
        let suffix = self.suffix.clone().filter(|_| wants_suffix);
        let bound = |variable: &'b String| {
            let mut entries = document.frontmatter.entries().iter().chain(own.entries());
            let entry =
                entries.find(|entry| !entry.value.is_null() && names::normalize(&entry.key) == *variable)?;
            Some((variable.as_str(), &entry.value))
        };
        let fixed = Fixed {
            id: &plan.id,
            name,
            kind: plan.kind,
            bound: self.config.bind.iter().filter_map(bound).collect(),
        };
        let mut composer = Composer::new(self.session, self.config, &mut self.includes, variables, fixed);
        let body = composer.compose(document);
        let suffix = suffix.map(|suffix| composer.compose(&suffix));
        let tests_model = composer.tests_model;
        let has_messages = structure::check(
            &body,
            suffix.as_deref(),
            self.config.completion_marker.as_deref(),
            self.session,
        );
        Edition { number, document: document.clone(), body, suffix, tests_model, has_messages }
    }

    fn claim_names(
        &mut self,
        plan: &Plan,
        struct_name: &str,
        fields: &[prompt_core::program::types::Field],
    ) -> bool {
        let report = &mut self.session.report;
        let mut own = Vec::new();
        fields.iter().for_each(|field| naming::own_types(&field.ty, &mut own));
        self.types.claim_type(struct_name, &format!("`{}`", plan.id), plan.span, report)
            && own.iter().all(|ty| {
                self.types.claim_type(
                    naming::type_name(ty),
                    &format!("a type in `{}`", plan.id),
                    plan.span,
                    report,
                )
            })
    }

    fn lower(
        &mut self,
        plan: &Plan,
        editions: &[Edition],
        signature: &crate::lower::Signature,
        program: &mut Program,
        own: &Data,
    ) -> (Vec<Composed>, Pieces) {
        let mut lowerer =
            Lowerer::new(&self.session.sources, &mut self.session.report, signature, &self.config.models);
        let mut variants = Vec::new();
        for edition in editions {
            let written = Self::setting(own, &edition.document, "role").get("role").and_then(Data::text);
            let chosen = Role::ALL
                .into_iter()
                .find(|role| written.is_some_and(|text| text.eq_ignore_ascii_case(role.as_str())));
            let role = chosen.unwrap_or(if plan.id == "system" { Role::System } else { Role::User });
            let models: Vec<Option<usize>> = if edition.tests_model {
                (0..self.config.models.len()).map(Some).collect()
            } else {
                vec![None]
            };
            for model in models {
                let nodes = lowerer.body(
                    &edition.body,
                    edition.suffix.as_deref(),
                    edition.has_messages,
                    model.unwrap_or(0),
                );
                let template = fingerprint::template(&nodes, &lowerer.text, &signature.fields);
                let role = (!edition.has_messages).then_some(role);
                program.bodies.push(Body {
                    edition: edition.number,
                    model,
                    role,
                    fingerprint: fingerprint::fingerprint(&template),
                    nodes,
                });
                variants.push(Composed {
                    edition: edition.number.checked_sub(1).map(|index| self.editions[index].clone()),
                    model: model.map(|index| self.config.models[index].clone()),
                    file: self.session.sources.path(edition.document.body).to_owned(),
                    template,
                });
            }
        }
        program.text = lowerer.text.into();
        (variants, lowerer.pieces)
    }
}
