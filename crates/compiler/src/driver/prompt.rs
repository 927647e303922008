//! Takes one prompt from its plan to its program: expand, resolve, infer, lower, check.

use std::rc::Rc;

use prompt_core::codec::Codec as _;
use prompt_core::program::types::{Field, Type};
use prompt_core::program::{Body, Program};
use prompt_core::{Role, Value, limits, names};

#[cfg(feature = "reload")]
use super::overrides;
use super::reply::Call;
use super::{signature, untrusted};
use crate::compilation::{BuiltIn, Composed, Options, Prompt};
use crate::config::Config;
use crate::diagnostics::{Code, Problem, Report, Reported};
use crate::discover::plan::{Kind, Plan};
use crate::expand::{Document, Purpose, Templates};
use crate::formats::{Data, Reader};
use crate::loader::Loader;
use crate::lower::{Lowerer, Notes, Pieces};
use crate::naming::namespace::{Namespace, claim_fields};
use crate::resolve::{Fixed, Node, Resolver, Variables};
use crate::source::Span;
use crate::{checks, fingerprint, naming};

pub(crate) struct Builder<'b, 's> {
    pub(super) loader: &'b mut Loader<'s>,
    pub(super) config: &'b Config,
    pub(super) built_in: Option<&'b BuiltIn>,
    pub(super) options: &'b Options,

    editions: &'b [String],
    types: &'b mut Namespace,
    templates: Templates<'b>,
    suffix: Option<Rc<Document>>,
    size: SetSize,
}

/// What the prompts so far come to, in all their variants.
#[derive(Default)]
struct SetSize {
    parts: usize,
    bytes: usize,
    /// Once this is set, no more files are parsed.
    too_large: Option<Reported>,
}

impl SetSize {
    fn add(&mut self, parts: usize, bytes: usize, span: Span, report: &mut Report) -> Option<Reported> {
        (self.parts, self.bytes) = (self.parts.saturating_add(parts), self.bytes.saturating_add(bytes));
        if self.too_large.is_none() && (self.parts > limits::SET_PARTS || self.bytes > limits::SET_BYTES) {
            let message = format!(
                "with this prompt, the set has more than {} MiB or {} tags and names",
                limits::SET_BYTES >> 20,
                limits::SET_PARTS
            );
            self.too_large =
                Some(report.fail(Problem::new(Code::Limit, span, message, "divide it into several sets")));
        }
        self.too_large
    }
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

/// What lowering gives beside the program.
pub(super) struct Lowered {
    variants: Vec<Composed>,
    pieces: Pieces,
    pub(super) notes: Notes,
}

impl<'b, 's> Builder<'b, 's> {
    pub fn new(
        loader: &'b mut Loader<'s>,
        config: &'b Config,
        options: &'b Options,
        editions: &'b [String],
        types: &'b mut Namespace,
    ) -> Self {
        let built_in = options.built_in.as_deref();
        let templates = Templates::new(config, built_in.map(|built_in| &built_in.files));
        let suffix =
            config.suffix.as_ref().map(|(text, span)| templates.inline_document(loader, text, *span));
        Self {
            loader,
            config,
            built_in,
            options,

            editions,
            types,
            templates,
            suffix,
            size: SetSize::default(),
        }
    }

    pub(super) fn reader(&mut self) -> Reader<'_> {
        Reader { report: &mut self.loader.report, code: Code::Frontmatter }
    }

    /// The prompt's own file and its editions, each with its edition's number.
    fn documents(&mut self, plan: &Plan) -> Vec<(usize, Rc<Document>)> {
        let numbered = plan.editions.iter().filter_map(|(name, file)| {
            Some((self.editions.iter().position(|known| known == name)? + 1, *file))
        });
        let files: Vec<(usize, Span)> = plan.file.map(|file| (0, file)).into_iter().chain(numbered).collect();
        files
            .iter()
            .filter(|_| self.size.too_large.is_none())
            .map(|(number, file)| (*number, self.templates.document(self.loader, *file, Purpose::Prompt)))
            .collect()
    }

    /// Reports what an override needs and the program that it replaces does not have, and what it leaves out.
    #[cfg(feature = "reload")]
    fn check_override(&mut self, plan: &Plan, built: &Program, program: &Program, editions: &[Edition]) {
        overrides::report_new_uses(&mut self.loader.report, built, program, plan.file.unwrap_or(plan.span));
        for edition in editions {
            overrides::report_dropped(
                &mut self.loader.report,
                built,
                program,
                edition.number,
                edition.document.body,
            );
        }
    }

    pub fn prompt(&mut self, plan: &Plan) -> Prompt {
        let start = self.loader.report.checkpoint();
        let built = self.built_in.and_then(|built_in| built_in.programs.get(&plan.id).copied());
        self.loader.report.prompt = Some(plan.id.clone());
        let documents = self.documents(plan);
        let none = Data::empty_map(plan.span);
        let front = documents.first().map_or(&none, |(_, document)| &*document.frontmatter);
        let call = self.call(plan, front, &documents);
        let reply_error = front.get("reply").and(self.loader.report.error_since(start));
        let mut program = bodiless(plan, front, &call);
        let struct_name = self
            .config
            .rename
            .get(&plan.id)
            .map_or_else(|| naming::struct_name(&plan.id), |(name, _)| name.clone());

        let mut variables =
            signature::declared(self.loader, self.config, plan, built, &documents, self.options.outlines);
        let fixed = Fixed {
            id: &plan.id,
            name: &program.name,
            kind: plan.kind,
            is_override: self.built_in.is_some(),
            reply: call.reply.as_ref(),
            reply_error,
            bound: Vec::new(),
        };
        let resolve = |(number, document): &(usize, Rc<Document>)| {
            self.resolve(&fixed, front, *number, document, &mut variables)
        };
        let editions: Vec<Edition> = documents.iter().map(resolve).collect();
        variables.incomplete = variables.incomplete.or(plan.file.err()).or(self.size.too_large);
        let trees: Vec<&[Node]> = editions
            .iter()
            .flat_map(|edition| [&edition.body[..], edition.suffix.as_deref().unwrap_or_default()])
            .collect();
        let mut signature =
            signature::settle(self.loader, self.config, plan, &struct_name, &variables, &trees);
        for document in documents.iter().map(|(_, document)| document).chain(variables.partials.values()) {
            untrusted::check_frontmatter(&mut self.loader.report, &document.frontmatter, &signature.fields);
        }
        let collides =
            plan.kind != Kind::UnknownIds && !self.claim_names(plan, &struct_name, &signature.fields);

        let notes = Notes { types: self.options.outlines.then(Vec::new), probes: None };
        let Lowered { mut variants, pieces, notes } =
            self.lower(plan, &editions, &signature, &mut program, front, notes);
        program.variables = if self.options.traces {
            signature.fields.clone()
        } else {
            std::mem::take(&mut signature.fields)
        };
        program.owner = variables.owner.clone();
        // Errors in files that an earlier prompt read are not reported again, but still count.
        let inherited = plan.error.or(variables.incomplete).or(call.error);
        let is_sound = inherited.or(self.loader.report.error_since(start)).is_none();
        let contracts = self.own_contracts(&editions);
        // A mistyped variable leaves the text whole, so it need not hide a broken contract.
        if variables.incomplete.or(plan.error).is_none() {
            self.check_contracts(plan, &program, &contracts, &editions, &variants, &pieces);
        }
        self.check_apis(plan, &call, &program);
        #[cfg(feature = "reload")]
        if let Some(built) = built
            && is_sound
        {
            self.check_override(plan, built, &program, &editions);
        }
        let broken = inherited.or(self.config.error).or(self.loader.report.error_since(start)).is_some();
        if broken {
            program.bodies.clear();
            variants.clear();
        }
        self.loader.report.prompt = None;
        #[cfg(feature = "tools")]
        let traced = (self.options.traces && !broken)
            .then(|| self.traced(plan, &editions, &signature, &program, front))
            .flatten();
        #[cfg(feature = "tools")]
        let outline = self.outline(plan, &documents, &mut variables, notes.types.unwrap_or_default());
        let file = self.loader.sources.path(plan.file.unwrap_or(plan.span)).to_owned();
        let mut sources = std::mem::take(&mut variables.sources);
        sources.push(file.clone());
        let Call { reply, request, .. } = call;
        Prompt {
            program,
            struct_name,
            file,
            variants,
            reply,
            settings: request.settings,
            has_own_model: front.get("request").is_some_and(|own| own.get("model").is_some()),
            summary_span: request.summary,
            budget: request
                .budget
                .map(|setting| [plan.file.map_or(plan.span, |file| file.at(0..0)), setting]),
            #[cfg(feature = "tools")]
            examples: Vec::new(),
            #[cfg(feature = "tools")]
            rows: Vec::new(),
            #[cfg(feature = "tools")]
            outline,
            #[cfg(feature = "tools")]
            traced,
            broken,
            collides,
            #[cfg(feature = "tools")]
            variable_spans: (variables.all.iter().filter(|_| self.options.examples.is_some()))
                .map(|variable| (variable.declaration.name.clone(), variable.declaration.span))
                .collect(),
            sources,
        }
    }

    /// Frontmatter of an edition's file, falling back on that of the prompt's own.
    fn setting<'d>(own: &'d Data, document: &'d Document, key: &str) -> &'d Data {
        if document.frontmatter.get(key).is_some() { &document.frontmatter } else { own }
    }

    fn resolve(
        &mut self,
        fixed: &Fixed<'_>,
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
        let fixed = Fixed { bound: self.config.bind.iter().filter_map(bound).collect(), ..*fixed };
        let mut expand =
            |document: &Document| self.templates.follow_includes(self.loader, document, &mut Vec::new());
        let (extent, suffix_extent) = (expand(document), suffix.as_deref().map(expand));
        let mut resolver = Resolver::new(self.loader, self.config, &self.templates, variables, fixed);
        let mut body = resolver.document(document, extent);
        let suffix = suffix.zip(suffix_extent).map(|(suffix, extent)| resolver.document(&suffix, extent));
        let Resolver { tests_model, parts, bytes, .. } = resolver;
        let variants = if tests_model { self.config.models.len() } else { 1 };
        // A prompt that is too large by itself has its error, and was never expanded.
        let (parts, bytes) = if body.is_empty() { (0, 0) } else { (parts * variants, bytes * variants) };
        if self.size.add(parts, bytes, document.body.at(0..0), &mut self.loader.report).is_some() {
            body.clear();
        }
        let has_messages =
            checks::edition(&body, suffix.as_deref(), self.config.completion_marker.as_deref(), self.loader);
        Edition { number, document: document.clone(), body, suffix, tests_model, has_messages }
    }

    fn claim_names(&mut self, plan: &Plan, struct_name: &str, fields: &[Field]) -> bool {
        let report = &mut self.loader.report;
        let mut own = Vec::new();
        fields.iter().for_each(|field| naming::generated_types(&field.ty, &mut own));
        let structs = own
            .iter()
            .filter_map(|ty| if let Type::Struct(named) = ty { Some(&named.fields[..]) } else { None });
        let mut all_fields = [fields].into_iter().chain(structs);
        all_fields
            .all(|fields| claim_fields(fields.iter().map(|field| (field.name.as_str(), plan.span)), report))
            && self.types.claim_type(struct_name, &format!("`{}`", plan.id), plan.span, report)
            && own.iter().all(|ty| {
                self.types.claim_type(
                    naming::type_name(ty),
                    &format!("a type in `{}`", plan.id),
                    plan.span,
                    report,
                )
            })
    }

    pub(super) fn lower(
        &mut self,
        plan: &Plan,
        editions: &[Edition],
        signature: &crate::lower::Signature,
        program: &mut Program,
        own: &Data,
        notes: Notes,
    ) -> Lowered {
        let mut lowerer =
            Lowerer::new(&self.loader.sources, &mut self.loader.report, signature, &self.config.models);
        lowerer.notes = notes;
        lowerer.text.keeps_ends = self.config.keeps_ends;
        let mut variants = Vec::new();
        for edition in editions {
            let written = Self::setting(own, &edition.document, "role").get("role").and_then(Data::text);
            let chosen = Role::IN_TEMPLATES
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
                let mut template = fingerprint::template(&nodes, &lowerer.text.all, &signature.fields);
                if self.config.keeps_ends {
                    template.push_str("{% trim_ends false %}");
                }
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
                    file: self.loader.sources.path(edition.document.body).to_owned(),
                    template,
                });
            }
        }
        program.locals = lowerer.slots;
        program.text = lowerer.text.all.into();
        Lowered { variants, pieces: lowerer.text.pieces, notes: lowerer.notes }
    }
}

/// A program with all that the frontmatter says, and no variables or text yet.
fn bodiless(plan: &Plan, front: &Data, call: &Call) -> Program {
    let text_at = |key: &str| front.get(key).and_then(Data::text).map(|text| text.trim().to_owned());
    Program {
        id: plan.id.clone(),
        name: plan.name.clone().or_else(|| text_at("name")).unwrap_or_else(|| plan.id.clone()),
        description: plan.description.clone().or_else(|| text_at("description")),
        frontmatter: front.spelt(),
        output_schema: call.reply.as_ref().and_then(crate::reply::ReplyType::json).map(Value::to_json),
        settings: if call.request.settings == Default::default() {
            String::new()
        } else {
            call.request.settings.encode()
        },
        ..Program::default()
    }
}
