//! A prompt's reply type and request, and their check against the APIs that it names.

use std::rc::Rc;

use prompt_core::program::{Node, Program};
use prompt_core::tokens::Tokenizer;
use prompt_core::{Api, Role};
use prompt_provider::SchemaMode;

use super::prompt::Builder;
use crate::compilation::Compilation;
use crate::diagnostics::{Code, Problem, Report, Reported};
use crate::discover::plan::Plan;
use crate::expand::Document;
use crate::formats::Data;
use crate::inputs::Inputs;
use crate::reply::{ReplyType, RequestOptions, TypeReader};
use crate::source::Span;

/// What a prompt's files say about calling a model with it.
pub(super) struct Call {
    pub reply: Option<ReplyType>,
    pub request: RequestOptions,
    pub error: Option<Reported>,
    /// Where the reply's type is given.
    span: Span,
}

impl Builder<'_, '_> {
    pub(super) fn call(&mut self, plan: &Plan, front: &Data, documents: &[(usize, Rc<Document>)]) -> Call {
        let written = self.reader().text_at(front, "output_schema").zip(front.get("output_schema"));
        let mut named = self.config.named_types.borrow_mut();
        let mut types = TypeReader {
            loader: self.loader,
            root: &self.config.root,
            named: &mut named,
            code: Code::Frontmatter,
        };
        let from_schema = match &plan.output_schema {
            Some(json) => Some(Ok(ReplyType::Schema { json: json.clone(), is_declared: false })),
            None => written.map(|(path, data)| types.schema_file(path, data.span)),
        };

        let declared =
            front.entry("reply").and_then(|entry| Some((types.reply_type(&entry.value)?, entry.key_span)));
        drop(named);
        let mut reader = self.reader();
        if let Some((_, span)) = declared.as_ref().filter(|_| from_schema.is_some()) {
            reader.raise(
                *span,
                format!("`{}` has both `reply` and an output schema", plan.id),
                "keep one of them",
            );
        }
        for (_, document) in documents.iter().skip(1) {
            let differs = |key: &&str| {
                document
                    .frontmatter
                    .get(key)
                    .is_some_and(|own| Some(own.spelt()) != front.get(key).map(Data::spelt))
            };
            for entry in ["reply", "request"]
                .into_iter()
                .filter(differs)
                .filter_map(|key| document.frontmatter.entry(key))
            {
                reader.raise(
                    entry.key_span,
                    format!("an edition cannot have its own `{}`", entry.key),
                    "set it in the prompt's own file, or make this another prompt",
                );
            }
        }
        let config = self.config;
        let mut request = config.request.under(&mut self.reader(), front, &config.tools);
        // `[request]` may name one summary for the whole set.
        request.settings.summary.take_if(|id| *id == plan.id);
        request.settings.tokenizer =
            (config.tokenizer != Tokenizer::ENCODINGS[0]).then(|| config.tokenizer.clone());

        let span = written
            .map(|(_, data)| data.span)
            .or(declared.as_ref().map(|(_, span)| *span))
            .unwrap_or(plan.span);
        Call {
            error: from_schema.as_ref().and_then(|found| found.as_ref().err().copied()),
            reply: from_schema.map_or(declared.map(|(ty, _)| ty), Result::ok),
            request,
            span,
        }
    }

    pub(super) fn check_apis(&mut self, plan: &Plan, call: &Call, program: &Program) {
        let RequestOptions { settings, apis, span, .. } = &call.request;
        if apis.is_empty() || self.built_in.is_some() {
            return;
        }
        let shapes =
            call.reply.as_ref().and_then(ReplyType::shapes).filter(|_| settings.schema == SchemaMode::Strict);
        let own = plan.file.map_or(plan.span, |file| file.at(0..0));
        for &api in apis {
            let (limits, at_settings) = (prompt_provider::limits(api), span.unwrap_or(own));
            self.unless_refused(api, "these settings", at_settings, limits.check(settings));
            for doubt in limits.doubts(settings, shapes.is_some()) {
                let help = "check your model's documentation, and then remove the setting or allow this lint";
                self.loader.report.raise(
                    Code::ModelDependent,
                    at_settings,
                    format!("on `{api}`, {doubt}"),
                    help,
                );
            }
            if let Some(shapes) = &shapes {
                let checked =
                    shapes.subset(&limits.dialect).and_then(|subset| limits.check_together(&[&subset]));
                self.unless_refused(api, "this reply type", call.span, checked);
            }
            for role in roles_with_media(program) {
                self.unless_refused(api, "this prompt", own, limits.check_media_role(role));
            }
        }
    }

    fn unless_refused<T>(
        &mut self,
        api: Api,
        what: &str,
        span: Span,
        outcome: Result<T, String>,
    ) -> Option<T> {
        let report = |cause: String| {
            let (message, help) = (
                format!("`{api}` would refuse {what}: {cause}"),
                format!("change it, or take `{api}` out of `apis`"),
            );
            self.loader.report.add(Problem::new(Code::UnsupportedByApi, span, message, help));
        };
        outcome.map_err(report).ok()
    }
}

/// Gives each tool the text of the prompt that describes it, unless that needs values.
pub(super) fn describe_tools(report: &mut Report, set: &mut Compilation) {
    for tool in &mut set.tools {
        let Some(id) = &tool.prompt else { continue };
        let Some(prompt) = set.prompts.iter().find(|prompt| prompt.program.id == *id) else {
            let help = report.hint(id, set.prompts.iter().map(|prompt| prompt.program.id.as_str()));
            report.raise(
                Code::Config,
                tool.span,
                format!("there is no prompt `{id}` to describe this tool"),
                help,
            );
            continue;
        };
        let inputs = prompt
            .program
            .bodies
            .first()
            .map(|body| Inputs { has_stand_ins: false, ..Inputs::example(body, &Vec::new()) });
        tool.description = inputs.and_then(|inputs| inputs.text(&prompt.program).ok()).unwrap_or_default();
    }
}

fn roles_with_media(program: &Program) -> Vec<Role> {
    let has_media = |node: &Node| node.contains(&|node| matches!(node, Node::Media(_)));
    let has = |role: &Role| {
        let is_its_message =
            |node: &Node| matches!(node, Node::Message(own, _) if own == role) && has_media(node);
        program.bodies.iter().any(|body| {
            body.nodes.iter().any(|node| {
                if body.role == Some(*role) { has_media(node) } else { node.contains(&is_its_message) }
            })
        })
    };
    Role::IN_TEMPLATES.into_iter().filter(has).collect()
}
