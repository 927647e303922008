//! The four workloads in each engine. Every engine's values are built before the clock starts.

use askama::Template as _;
use minijinja::{Environment, context};
use prompt_runtime::Value;
use sailfish::Template as _;

use crate::Engine;
use crate::inputs::{COUNT, Item, Random};

mod ours {
    prompt_runtime::prompts!("benches/templates/jinja");
}

mod own {
    prompt_runtime::prompts!("benches/templates/own");
}

mod md {
    md_tmpl::include_template!("benches/templates/md-tmpl/small.tmpl.md");
    md_tmpl::include_template!("benches/templates/md-tmpl/system.tmpl.md");
    md_tmpl::include_template!("benches/templates/md-tmpl/list.tmpl.md");
    md_tmpl::include_template!("benches/templates/md-tmpl/big.tmpl.md");
}

mod with_askama {
    #[derive(askama::Template)]
    #[template(path = "small.md", escape = "none")]
    pub struct Small {
        pub iteration: u32,
        pub limit: u32,
        pub issue: u32,
    }

    #[derive(askama::Template)]
    #[template(path = "system.md", escape = "none")]
    pub struct System<'a> {
        pub name: &'a str,
        pub repository: &'a str,
        pub goal: &'a str,
        pub notes: &'a str,
        pub strict: bool,
    }

    #[derive(askama::Template)]
    #[template(path = "list.md", escape = "none")]
    pub struct List<'a> {
        pub items: &'a [super::ours::ListItemsItem<'a>],
    }

    #[derive(askama::Template)]
    #[template(path = "big.md", escape = "none")]
    pub struct Big<'a> {
        pub document: &'a str,
    }
}

mod with_sailfish {
    #[derive(sailfish::Template)]
    #[template(path = "small.stpl", escape = false)]
    pub struct Small {
        pub iteration: u32,
        pub limit: u32,
        pub issue: u32,
    }

    #[derive(sailfish::Template)]
    #[template(path = "system.stpl", escape = false)]
    pub struct System<'a> {
        pub name: &'a str,
        pub repository: &'a str,
        pub goal: &'a str,
        pub notes: &'a str,
        pub strict: bool,
    }

    #[derive(sailfish::Template)]
    #[template(path = "list.stpl", escape = false)]
    pub struct List<'a> {
        pub items: &'a [super::ours::ListItemsItem<'a>],
    }

    #[derive(sailfish::Template)]
    #[template(path = "big.stpl", escape = false)]
    pub struct Big<'a> {
        pub document: &'a str,
    }
}

pub fn jinja() -> Environment<'static> {
    let mut jinja = Environment::new();
    jinja.add_template("small", include_str!("../templates/jinja/small.md")).unwrap();
    jinja.add_template("system", include_str!("../templates/jinja/system.md")).unwrap();
    jinja.add_template("list", include_str!("../templates/jinja/list.md")).unwrap();
    jinja.add_template("big", include_str!("../templates/jinja/big.md")).unwrap();
    jinja
}

/// The same fields in each compiled engine's struct, and by name for the two that take run-time values.
macro_rules! engines {
    ($jinja:ident, $id:ident, $name:ident, $inputs:expr, |$input:pat_param| { $($field:ident: $value:expr),* }, md: $md:expr, ours: $ours:expr, jinja: $context:expr) => {{
        vec![
            Engine::new("ours", $inputs.map(|$input| ours::$name { $($field: $value),* }).collect(), |prompt| prompt.render()),
            Engine::new("catalog", $inputs.map(|$input| $ours).collect(), |values| ours::catalog().render(stringify!($id), values.iter().map(|(name, value)| (name, value))).unwrap()),
            Engine::new("askama", $inputs.map(|$input| with_askama::$name { $($field: $value),* }).collect(), |template| template.render().unwrap()),
            Engine::new("sailfish", $inputs.map(|$input| with_sailfish::$name { $($field: $value),* }).collect(), |template| template.render().unwrap()),
            Engine::new("md-tmpl", $inputs.map(|$input| $md).collect(), |params| params.render().unwrap()),
            Engine::new("minijinja", $inputs.map(|$input| $context).collect(), move |context| $jinja.get_template(stringify!($id)).unwrap().render(context.clone()).unwrap()),
        ]
    }};
}

pub fn small<'e>(jinja: &'e Environment<'_>) -> Vec<Engine<'e>> {
    let mut random = Random::new();
    let inputs: Vec<[u32; 3]> =
        (0..COUNT).map(|_| [random.number(), random.number(), random.number()]).collect();
    engines!(jinja, small, Small, inputs.iter(), |&[iteration, limit, issue]| { iteration: iteration, limit: limit, issue: issue },
        md: md::small::Params { iteration: iteration.into(), limit: limit.into(), issue: issue.into() },
        ours: [("iteration", Value::from(iteration)), ("limit", limit.into()), ("issue", issue.into())],
        jinja: context!(iteration, limit, issue))
}

pub fn system<'e>(jinja: &'e Environment<'_>, inputs: &'e [Vec<String>]) -> Vec<Engine<'e>> {
    let inputs =
        || inputs.iter().map(|texts| ([0, 1, 2, 3].map(|at| texts[at].as_str()), texts[0].len() % 2 == 0));
    engines!(jinja, system, System, inputs(), |([name, repository, goal, notes], strict)| { name: name, repository: repository, goal: goal, notes: notes, strict: strict },
        md: md::system::Params { name: name.into(), repository: repository.into(), goal: goal.into(), notes: notes.into(), strict },
        ours: [("name", Value::from(name)), ("repository", repository.into()), ("goal", goal.into()), ("strict", strict.into()), ("notes", notes.into())],
        jinja: context!(name, repository, goal, notes, strict))
}

pub fn list<'e>(jinja: &'e Environment<'_>, inputs: &'e [Vec<Item>]) -> Vec<Engine<'e>> {
    let borrowed =
        |item: &'e Item| ours::ListItemsItem { id: item.id, title: &item.title, owner: &item.owner };
    let lists: Vec<&'e [ours::ListItemsItem<'e>]> =
        inputs.iter().map(|items| &*Vec::leak(items.iter().map(borrowed).collect())).collect();
    let mut engines = engines!(jinja, list, List, lists.iter(), |&items| { items: items },
        md: md::list::Params {
            items: items.iter().map(|item| md::list::ParamsItemsItem { id: item.id.into(), title: item.title.into(), owner: item.owner.into() }).collect(),
        },
        ours: [("items", items.iter().map(|item| Value::map([("id", Value::from(item.id)), ("title", item.title.into()), ("owner", item.owner.into())])).collect::<Value<'_>>())],
        jinja: context!(items => items.iter().map(|item| context!(id => item.id, title => item.title, owner => item.owner)).collect::<Vec<_>>()));
    engines.push(Engine::new(
        "own types",
        inputs.iter().map(|items| own::Items { items }).collect(),
        own::Items::render,
    ));
    engines
}

pub fn big<'e>(jinja: &'e Environment<'_>, inputs: &'e [Vec<String>]) -> Vec<Engine<'e>> {
    engines!(jinja, big, Big, inputs.iter().map(|texts| texts[0].as_str()), |document| { document: document },
        md: md::big::Params { document: document.into() },
        ours: [("document", Value::from(document))],
        jinja: context!(document))
}
