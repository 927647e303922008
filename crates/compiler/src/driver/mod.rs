//! Compiles a whole set: its options, what it holds, and each prompt.

mod contracts;
#[cfg(feature = "tools")]
mod examples;
#[cfg(feature = "tools")]
mod outline;
#[cfg(feature = "reload")]
mod overrides;
mod prompt;
mod reply;
mod signature;
mod summaries;
mod untrusted;

use std::collections::HashSet;

use prompt_core::program::types::Type;
use prompt_core::{limits, names};

use crate::REGISTRY_FILE;
use crate::compilation::{Compilation, Options};
use crate::config::{Config, Named};
use crate::diagnostics::Code;
use crate::diagnostics::Help;
use crate::discover::plan::Plan;
use crate::discover::{self, Found, folder, registry};
use crate::driver::prompt::Builder;
use crate::loader::Loader;
use crate::naming;
use crate::naming::namespace::Namespace;
use crate::source::files::Files;
use crate::source::paths;
use crate::workflow;

pub(crate) fn compile(files: &dyn Files, options: &Options) -> Compilation {
    let mut loader = Loader::new(files);
    loader.report.to_nfc = options.to_nfc;
    loader.cursor.clone_from(&options.cursor);
    loader.rust.clone_from(&options.rust);
    let config = Config::read(&mut loader);
    loader.report.levels.extend(&options.levels);
    let built_in = options.built_in.as_deref();
    let mut types = Namespace::default();
    let mut set = Compilation {
        models: config.models.clone(),
        tokenizer: config.tokenizer.clone(),
        root: config.root.clone(),
        is_config_unreadable: loader.report.is_closed,
        trims_blocks: matches!(config.whitespace, crate::syntax::Whitespace::Trim),
        include_paths: config.include_paths.clone(),
        completion_marker: config.completion_marker.clone(),
        is_owned: config.is_owned,
        functions: config.functions.keys().cloned().collect(),
        has_functions: !config.functions.is_empty(),
        derives: config.derives.clone(),
        tools: config.tools.clone(),
        ..Compilation::default()
    };
    claim_shared_types(&mut loader, &config, &mut types, &mut set);
    let (found, workflows) = find(&mut loader, &config, options.only_file.as_deref());
    set.editions = match built_in {
        Some(built_in) => {
            #[cfg(feature = "reload")]
            overrides::report_unmatched(&mut loader.report, built_in, &found.plans);
            built_in.editions.iter().map(|name| (*name).to_owned()).collect()
        }
        None => editions(&mut loader, &config, &found),
    };

    let mut builder = Builder::new(&mut loader, &config, options, &set.editions, &mut types);
    set.prompts = found.plans.iter().map(|plan| builder.prompt(plan)).collect();
    set.fallback = found.fallback.map(|file| builder.prompt(&Plan::for_unknown_ids(file)));
    set.has_functions |=
        set.prompts.iter().any(|prompt| matches!(prompt.reply, Some(crate::reply::ReplyType::Own(_))));

    for (id, span) in workflows.library.workflows.iter().map(|workflow| &workflow.id).zip(workflows.places) {
        let name = naming::struct_name(&format!("{id} params"));
        let free = types.claim_type(
            &name,
            &format!("the parameters of the workflow `{id}`"),
            span,
            &mut loader.report,
        );
        set.parameter_structs.push(free.then_some(name));
    }
    (set.library, set.transitions) = (workflows.library, found.transitions);
    if options.only_file.is_none() && !set.prompts.is_empty() {
        check_references(&mut loader, &config, &set);
        reply::describe_tools(&mut loader.report, &mut set);
        if built_in.is_none() {
            summaries::check(&mut loader.report, &set);
            set.unread_marks = untrusted::check_marks(&mut loader, &config, &set);
        }
    }
    #[cfg(feature = "tokens")]
    contracts::check_budgets(&mut loader.report, &set, &config.tokenizer);
    if set.prompts.is_empty()
        && set.library == Default::default()
        && set.transitions.is_empty()
        && loader.report.any_error().is_none()
    {
        let span = config.root_span.unwrap_or_else(|| loader.span_of_path(""));
        let help = "add a `.md` file, or check the path, and `root`, `include` and `exclude` in prompts.toml\n\
            for other files, spell out their extension: `include = [\"*.txt\"]`";
        loader.report.raise(Code::MissingFile, span, "the set has no prompts or workflows", help);
    }
    #[cfg(feature = "tools")]
    if let Some(check) = options.examples {
        examples::add(&mut loader, &mut set, check);
    }
    #[cfg(feature = "tools")]
    if options.outlines {
        set.struct_fields = outline::struct_fields(&loader.sources, &config);
    }
    let places = std::mem::take(&mut config.named_types.borrow_mut().own_spans).into_iter();
    set.type_places = places.map(|(path, span)| (path, loader.sources.position(span))).collect();
    set.files = loader
        .read
        .iter()
        .map(|(path, span)| (path.clone(), span.map(|span| loader.sources.whole(span))))
        .collect();
    set.diagnostics = loader.report.finish(&loader.sources);
    set
}

fn find(loader: &mut Loader<'_>, config: &Config, only_file: Option<&str>) -> (Found, workflow::Found) {
    let registry = loader.read(&paths::join(&config.root, REGISTRY_FILE));
    if let Some(path) = only_file {
        return (discover::single_file(loader, config, path), workflow::Found::default());
    }
    let fallback = config.fallback.as_ref().and_then(|(path, span)| {
        loader.require(&config.root, &paths::join(&config.root, path), *span, &[]).ok()
    });
    let workflows = workflow::find(loader, config);
    let mut found = match registry {
        Ok(Some(file)) => registry::find(loader, config, file, fallback),
        Ok(None) => folder::find(loader, config),
        Err(_) => Found::default(),
    };
    if found.plans.len() > limits::PROMPTS {
        discover::too_many(loader, found.plans[limits::PROMPTS].span);
        found.plans.clear();
    }
    (Found { fallback, ..found }, workflows)
}

fn claim_shared_types(
    loader: &mut Loader<'_>,
    config: &Config,
    types: &mut Namespace,
    set: &mut Compilation,
) {
    for (ty, span) in &config.shared_types {
        let mut all = vec![ty];
        if let Type::Struct(named) = ty {
            named.fields.iter().for_each(|field| naming::generated_types(&field.ty, &mut all));
        }
        let owner = format!("the type `{}`", naming::type_name(ty));
        all.retain(|ty| types.claim_type(naming::type_name(ty), &owner, *span, &mut loader.report));
        set.shared_types.extend(all.into_iter().cloned());
    }
}

/// `default`, then the editions that the set lists, then those that only files name.
fn editions(loader: &mut Loader<'_>, config: &Config, found: &Found) -> Vec<String> {
    let default: Named = ("default".to_owned(), loader.span_of_path(crate::CONFIG_FILE));
    let of_files = found.plans.iter().flat_map(|plan| &plan.editions);
    let (mut seen, mut variants) = (HashSet::new(), Namespace::default());
    let all = [&default].into_iter().chain(&config.editions).chain(&found.editions).chain(of_files);
    all.filter(|(name, span)| seen.insert(name) && variants.claim_variant(name, *span, &mut loader.report))
        .map(|(name, _)| name.clone())
        .collect()
}

/// Options that name nothing would otherwise do nothing, unnoticed.
fn check_references(loader: &mut Loader<'_>, config: &Config, set: &Compilation) {
    let report = &mut loader.report;
    let ids = set.prompts.iter().map(|prompt| prompt.program.id.as_str());
    let known: HashSet<&str> = if config.rename.is_empty() && config.variables.is_empty() {
        HashSet::new()
    } else {
        ids.clone().collect()
    };
    let renamed =
        config.rename.iter().filter(|(id, _)| !known.contains(id.as_str())).map(|(id, (_, span))| (id, span));
    let used: HashSet<usize> = ids.clone().flat_map(|id| config.contracted.matching(id)).collect();
    let contracted = config
        .contracts
        .iter()
        .enumerate()
        .filter(|(number, _)| !used.contains(number))
        .map(|(_, ((glob, span), _))| (glob, span));
    let declared = config
        .variables
        .iter()
        .filter(|(id, _)| !known.contains(id.as_str()))
        .map(|(id, entry)| (id, &entry.key_span));
    for (id, span) in renamed.chain(declared).chain(contracted) {
        let help = report.hint(id, ids.clone()).as_guess();
        report.raise(Code::Config, *span, format!("`{id}` matches no prompt's id"), help);
    }
    if config.types.is_empty() {
        return;
    }
    let variables = set
        .prompts
        .iter()
        .chain(&set.fallback)
        .flat_map(|prompt| &prompt.program.variables)
        .map(|field| field.name.as_str());
    let (typed, untyped): (Vec<&str>, Vec<&str>) =
        variables.partition(|name| config.types.contains_key(*name));
    let typed: HashSet<&str> = typed.into_iter().collect();
    let is_whole = set.prompts.iter().all(|prompt| !prompt.broken);
    for declaration in config.types.values().filter(|declaration| !typed.contains(declaration.name.as_str()))
    {
        let (name, others) = (&declaration.name, untyped.iter().copied().take(10_000));
        // A spare type does no harm, unless someone counts on it to protect a value.
        let help = if is_whole && declaration.ty.as_ref().is_some_and(Type::has_untrusted) {
            let near = names::closest(name, others).map(|near| Help::near(name, near).as_guess());
            near.or(Some("name a variable that a prompt has, or remove this".into()))
        } else {
            names::closest_within(name, others, 1)
                .filter(|_| name.len() > 4)
                .map(|near| Help::near(name, near).as_guess())
        };
        if let Some(help) = help {
            report.raise(Code::Config, declaration.span, format!("no prompt has a variable `{name}`"), help);
        }
    }
}
