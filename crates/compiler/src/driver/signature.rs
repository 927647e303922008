//! Which variables a prompt has, and whether its declarations and placeholders agree.

use std::collections::HashSet;
use std::rc::Rc;

use crate::types::members;
use prompt_core::names;
use prompt_core::program::Program;
use prompt_core::program::own::{OwnType, Site};
use prompt_core::program::shape::Shape;
use prompt_core::program::types::{Field, Type};

use crate::config::Config;
use crate::diagnostics::Code;
use crate::diagnostics::{Help, Problem, Report};
use crate::discover::plan::{Kind, Plan};
#[cfg(feature = "reload")]
use crate::driver::overrides;
use crate::expand::Document;
use crate::infer;
use crate::loader::Loader;
use crate::lower::{Signature, TypeOrigin};
use crate::naming;
use crate::resolve::{self, Mention, Node, Variable, Variables};

use crate::types::{Declaration, Declarer, Origin, derives, own};

/// The declarations of the registry and of every edition's frontmatter, as one table.
pub(super) fn declared(
    loader: &mut Loader<'_>,
    config: &Config,
    plan: &Plan,
    built: Option<&Program>,
    documents: &[(usize, Rc<Document>)],
    keeps_index: bool,
) -> Variables {
    let mut variables = Variables::default();
    variables.index = keeps_index.then(Default::default);
    let mut all = plan.declarations.clone().unwrap_or_default();
    variables.declared_at = plan.declarations.as_ref().map(|_| plan.span);
    let mut named = config.named_types.borrow_mut();
    let from_config = config.variables.get(&plan.id).map(|entry| (Code::Config, entry));
    let from_files = documents
        .iter()
        .filter_map(|(_, document)| Some((Code::Frontmatter, document.frontmatter.entry("variables")?)));
    for (code, entry) in from_config.into_iter().chain(from_files) {
        let mut declarer = Declarer::new(&mut loader.report, code, &mut named);
        let is_owner = own::is_owner(&entry.value);
        let owner = if is_owner { declarer.owner(&entry.value) } else { None };
        let is_mixed = if is_owner {
            variables.declared_at.is_some()
                || variables.owner.as_ref().is_some_and(|first| Some(first) != owner.as_ref())
        } else {
            variables.owner.is_some()
        };
        if is_mixed {
            declarer.reader.raise(
                entry.key_span,
                format!("`{}` takes its variables from one type, and has other declarations too", plan.id),
                "keep one of them",
            );
        } else if is_owner {
            variables.owner = owner;
        } else {
            all.extend(declarer.declarations(&entry.value));
            variables.declared_at.get_or_insert(entry.key_span);
        }
    }
    for (_, document) in documents {
        let mut declarer = Declarer::new(&mut loader.report, Code::Frontmatter, &mut named);
        if let Some(list) = document.frontmatter.get("customVariables").filter(|_| plan.kind != Kind::Folder)
        {
            all.extend(
                declarer
                    .declarations(list)
                    .into_iter()
                    .map(|declaration| Declaration { origin: Origin::Custom, ..declaration }),
            );
        }
    }
    #[cfg(feature = "reload")]
    if let Some(built) = built {
        variables.owner.clone_from(&built.owner);
        all = overrides::as_built(all, &built.variables, plan, config);
        variables.declared_at.get_or_insert(plan.span);
    }
    for declaration in all {
        if declaration.origin != Origin::Offered {
            variables.note_site(&declaration.written, declaration.span, true);
        }
        let Some(first) =
            variables.position(&declaration.name).map(|index| &mut variables.all[index].declaration)
        else {
            variables.add(declaration, true);
            continue;
        };
        if let Some((ours, theirs)) =
            first.ty.as_ref().zip(declaration.ty.as_ref()).filter(|(a, b)| !a.is_like(b))
        {
            let message = format!("`{}` is declared as `{theirs}` here, and as `{ours}` before", first.name);
            loader.report.add(
                Problem::new(Code::TypeMismatch, declaration.span, message, "give the type once")
                    .see(first.span, "first declared here"),
            );
        }
        first.complete(&declaration);
        if declaration.origin == Origin::Custom {
            first.origin = Origin::Custom;
        }
    }
    variables
}

/// Reports names that are undeclared or unused, and gives each remaining variable its type.
pub(super) fn settle(
    loader: &mut Loader<'_>,
    config: &Config,
    plan: &Plan,
    struct_name: &str,
    variables: &Variables,
    trees: &[&[Node]],
) -> Signature {
    let Loader { report, sources, .. } = loader;
    let start = report.checkpoint();
    let misspelt = report_undeclared(report, plan, variables);
    let mut signature = Signature { undeclared: report.error_since(start), ..Signature::default() };
    let is_stand_in = matches!(plan.kind, Kind::Step { uses_fallback: true, .. });
    for variable in variables.all.iter().filter(|variable| {
        !variable.used && !variable.bound && variable.declaration.origin != Origin::Offered
    }) {
        let Declaration { name, span, .. } = &variable.declaration;
        if variables.incomplete.is_none() && !is_stand_in && !misspelt.contains(name.as_str()) {
            let problem = Problem::new(
                Code::UnusedVariable,
                *span,
                format!("`{}` never uses `{name}`", plan.id),
                format!("write `{{{{ {name} }}}}` in the prompt, or remove the declaration"),
            );
            let elsewhere = plan.file.ok().filter(|file| file.file != span.file);
            report.add(problem.see_if(elsewhere.map(|file| file.at(0..0)), "the prompt's file"));
        }
    }

    let complete = |variable: &Variable| {
        let mut declaration = variable.declaration.clone();
        if let Some(owner) = &variables.owner {
            let is_named =
                owner.untrusted_fields.iter().any(|field| names::normalize(field) == declaration.name);
            let shared = config.types.get(&declaration.name).and_then(|shared| shared.ty.as_ref());
            let (written, span) = (declaration.written.clone(), declaration.span);
            let shape = members::field(&owner.site.shape, &written, span).unwrap_or_else(|problem| {
                report.add(*problem);
                Shape::Unknown
            });
            let own = OwnType {
                site: Site { written, place: sources.position(span), shape },
                path: String::new(),
                is_untrusted: owner.is_untrusted || is_named || shared.is_some_and(Type::has_untrusted),
                ..owner.clone()
            };
            declaration.ty = Some(Type::Own(own.into()));
        }
        if declaration.ty.is_none()
            && let Some(shared) = config.types.get(&declaration.name)
        {
            declaration.complete(shared);
        }
        declaration
    };
    let mut declarations: Vec<Declaration> = variables.all.iter().map(complete).collect();
    keep_untrusted(report, config, variables, &mut declarations);

    for ((variable, declaration), infer::Inferred { ty, because, is_tested_text }) in
        variables.all.iter().zip(&declarations).zip(infer::types(&declarations, trees, sources, report))
    {
        let is_field = variable.used || !(variable.bound || declaration.origin == Origin::Offered);
        signature.slots.push(is_field.then_some(signature.fields.len()));
        if is_field {
            let mut field = Field { is_tested_text, ..declaration.field(ty, report) };
            naming::name_types(&mut field.ty, &|| format!("{struct_name}{}", naming::pascal(&field.name)));
            if plan.kind != Kind::UnknownIds {
                derives::check(&config.derives, config.is_owned, &field, declaration.span, report);
            }
            signature.fields.push(field);
            let from_config =
                config.types.get(&declaration.name).filter(|_| variable.declaration.ty.is_none());
            let span = because.or(from_config.map(|shared| shared.span)).unwrap_or(declaration.span);
            signature.origins.push(TypeOrigin { span, is_inferred: because.is_some() });
        }
    }
    report_text_like_placeholders(report, variables, &signature);
    signature
}

/// A partial's declarations play no part, except that including it must not launder untrusted text.
fn keep_untrusted(
    report: &mut Report,
    config: &Config,
    variables: &Variables,
    declarations: &mut [Declaration],
) {
    let mut partials: Vec<&Rc<Document>> = variables.partials.values().collect();
    partials.sort_unstable_by_key(|partial| partial.body);
    for written in partials.into_iter().filter_map(|partial| partial.frontmatter.get("variables")) {
        if own::is_owner(written) {
            let theirs =
                Declarer::new(report, Code::Frontmatter, &mut config.named_types.borrow_mut()).owner(written);
            if theirs.as_ref().is_some_and(OwnType::has_untrusted) && theirs != variables.owner {
                report.raise(
                    Code::TypeMismatch,
                    written.span,
                    "a prompt includes this partial, and does not mark the same values untrusted",
                    "give the prompt the partial's `variables`",
                );
            }
            continue;
        }
        let declared = Declarer::new(report, Code::Frontmatter, &mut config.named_types.borrow_mut())
            .declarations(written);
        for theirs in declared {
            let Some((ty, index)) =
                theirs.ty.filter(Type::has_untrusted).zip(variables.position(&theirs.name))
            else {
                continue;
            };
            let ours = &mut declarations[index];
            let own_type = ours.ty.get_or_insert_with(|| ty.clone());
            let is_all_marked = matches!(own_type, Type::Own(own) if own.is_untrusted);
            if !is_all_marked && !own_type.required().is_like(ty.required()) {
                let message =
                    format!("`{}` is a `{own_type}` here, but a partial declares it as `{ty}`", theirs.name);
                let problem =
                    Problem::new(Code::TypeMismatch, ours.span, message, "give it the partial's type");
                report.add(problem.see(theirs.span, "the partial declares it here"));
            }
        }
    }
}

fn report_text_like_placeholders(report: &mut Report, variables: &Variables, signature: &Signature) {
    let field = |name: &str| Some(&signature.fields[signature.slots[variables.position(name)?]?]);
    for (Mention { name, span, chain }, parts) in &variables.hyphens {
        if parts.iter().all(|part| variables.position(part).is_some()) {
            let message = format!("`{name}` is one name here, and no subtraction");
            report.add(Problem::new(Code::ForeignSyntax, *span, message, resolve::SUBTRACT).through(chain));
        }
    }
    for Mention { name, span, chain } in &variables.actions {
        if field(name).is_some_and(|field| matches!(field.ty.required(), Type::Struct(_))) {
            let message = format!(
                "`{name}` is a variable, but after `$` this is a GitHub Actions expression, which is text"
            );
            let help = format!("declare `{name}` to fill it in, or put it in `{{% raw %}}` if it is text");
            report.add(Problem::new(Code::SingleBrace, *span, message, help).through(chain));
        }
    }
    for Mention { name, span, chain } in &variables.single_braces {
        if field(name).is_some() {
            let help =
                format!("write `{{{{ {name} }}}}` to fill it in, or put it in `{{% raw %}}` if it is text");
            report.add(
                Problem::new(
                    Code::SingleBrace,
                    *span,
                    format!("`{name}` is a variable, but single braces are text"),
                    help,
                )
                .through(chain),
            );
        }
    }
}

/// Returns the declared names that the undeclared ones misspell.
fn report_undeclared<'v>(report: &mut Report, plan: &Plan, variables: &'v Variables) -> HashSet<&'v str> {
    let declared = || variables.all.iter().take_while(|variable| variable.is_declared);
    let unused: Vec<&str> = declared()
        .filter(|variable| !variable.used)
        .map(|variable| variable.declaration.name.as_str())
        .collect();
    let mut misspelt = HashSet::new();
    for Mention { name, span, chain } in &variables.undeclared {
        let known = declared().map(|variable| variable.declaration.name.as_str());
        let near = report
            .closest(name, unused.iter().copied())
            .or(variables.near_locals.get(span).map(String::as_str))
            .or_else(|| report.closest(name, known.clone()));
        misspelt.extend(near.filter(|_| report.denies(Code::UndeclaredVariable)));
        let help = match (near, names::listed(known)) {
            (Some(near), _) => Help::near(name, near),
            _ if name == "reply_format" => {
                "`REPLY_FORMAT` needs a `reply` in the frontmatter; or else declare it".into()
            }
            (None, none) if none.is_empty() => "declare it; the prompt has no variables yet".into(),
            (None, some) => format!("declare it, or use one of {some}").into(),
        };
        let help = help.or_declare(name);
        let (place, part) = match near.and_then(|near| variables.position(near)) {
            Some(index) => (
                variables.all[index].declaration.span,
                format!("`{}` declares `{}` here", plan.id, variables.all[index].declaration.name),
            ),
            None => (
                variables.declared_at.unwrap_or(plan.span),
                format!("`{}` declares its variables here", plan.id),
            ),
        };
        report.add(
            Problem::new(Code::UndeclaredVariable, *span, format!("`{name}` is not declared"), help)
                .see(place, part)
                .through(chain),
        );
    }
    misspelt
}
