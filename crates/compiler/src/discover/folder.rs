//! Folder sets: every template file is a prompt.

use std::collections::{HashMap, HashSet};

use prompt_core::limits;

use super::{Found, Kind, Plan};
use crate::config::Config;
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::loader::Loader;
use crate::source::Span;
use crate::source::paths;

pub(crate) fn find(loader: &mut Loader<'_>, config: &Config) -> Found {
    let relative = |path: &'_ str| paths::below(&config.root, path).unwrap_or(path).to_owned();
    let is_hidden = |path: &str| {
        let name = paths::split(path).1;
        name.starts_with(['_', '.']) && !config.include.iter().any(|glob| glob.names(name))
    };
    // Drivers and the fallback have been read by now, and are no prompts.
    let taken: HashSet<String> = loader.read.iter().map(|(path, _)| path.clone()).collect();
    let mut files = loader.walk(&config.root, &|dir| is_hidden(dir) || config.excludes(&relative(dir)));
    let split_edition = |id: &'_ str| {
        let (base, name) = id.rsplit_once('.')?;
        config.editions.iter().any(|(known, _)| known == name).then(|| (base.to_owned(), name.to_owned()))
    };
    let own_file = |edition: &str| {
        let stem = config.stem(edition)?;
        Some(split_edition(stem)?.0 + &edition[stem.len()..])
    };
    // Choosing `plan.md` chooses its editions too.
    let is_chosen = |path: &str| {
        config.chooses(path)
            || (!config.excludes(path) && own_file(path).is_some_and(|own| config.chooses(&own)))
    };
    files.retain(|path| {
        let is_readme = paths::split(path).1.eq_ignore_ascii_case("README.md");
        config.stem(path).is_some()
            && !is_hidden(path)
            && !is_readme
            && !taken.contains(path)
            && is_chosen(&relative(path))
    });
    let ids: Vec<String> = files.iter().map(|path| relative(config.stem(path).unwrap_or(path))).collect();
    let all_ids: HashSet<&str> =
        if config.editions.is_empty() { HashSet::new() } else { ids.iter().map(String::as_str).collect() };
    let edition_of = |id: &str| {
        split_edition(id).filter(|(base, _)| all_ids.contains(base.as_str()) && split_edition(base).is_none())
    };
    let (editions, own): (Vec<_>, Vec<_>) =
        files.iter().zip(&ids).partition(|(_, id)| edition_of(id).is_some());
    if let Some((path, _)) = own.get(limits::PROMPTS) {
        let span = loader.span_of_path(path);
        super::too_many(loader, span);
        return Found::default();
    }

    let mut plans: Vec<Plan> = Vec::new();
    let mut positions: HashMap<&str, usize> = HashMap::new();
    for (path, id) in own {
        let whole = loader.span_of_path(path);
        let file = loader.require(&config.root, path, whole, &[]);
        match positions.get(id.as_str()) {
            Some(first) => same_id(loader, id, whole, plans[*first].span),
            None => {
                report_misspelt_edition(loader, config, id, &all_ids, whole);
                positions.insert(id, plans.len());
                plans.push(Plan::new(id.clone(), whole, file, Kind::Folder));
            }
        }
    }
    for (path, id) in editions {
        let Some((plan, name)) = edition_of(id)
            .and_then(|(base, name)| Some((plans.get_mut(*positions.get(base.as_str())?)?, name)))
        else {
            continue;
        };
        let whole = loader.span_of_path(path);
        match (
            loader.require(&config.root, path, whole, &[]),
            plan.editions.iter().find(|(known, _)| *known == name),
        ) {
            (_, Some((_, first))) => same_id(loader, id, whole, first.at(0..0)),
            (Ok(file), None) => plan.editions.push((name, file)),
            (Err(error), None) => plan.error = Some(error),
        }
    }
    for plan in &plans {
        super::note_missing_editions(
            loader,
            plan,
            config.editions.iter().map(|(name, _)| name.as_str()),
            |name| format!("{}.{name}.md", plan.id),
        );
    }
    Found { plans, ..Found::default() }
}

fn report_misspelt_edition(
    loader: &mut Loader<'_>,
    config: &Config,
    id: &str,
    all_ids: &HashSet<&str>,
    span: Span,
) {
    let Some((base, name)) = id.rsplit_once('.').filter(|(base, _)| all_ids.contains(base)) else { return };
    let editions = config.editions.iter().map(|(known, _)| known.as_str());
    if let Some(near) = loader.report.closest(name, editions).filter(|near| *near != name) {
        let message = format!("`{name}` is no edition, so this file is a prompt of its own");
        loader.report.raise(Code::OrphanFile, span, message, format!("did you mean `{base}.{near}`?"));
    }
}

fn same_id(loader: &mut Loader<'_>, id: &str, later: Span, first: Span) {
    let problem = Problem::new(
        Code::NameCollision,
        later,
        format!("two files have the id `{id}`"),
        "rename one, or `exclude` it in prompts.toml; `[rename]` needs distinct ids",
    );
    loader.report.add(problem.see(first, "the other file"));
}
