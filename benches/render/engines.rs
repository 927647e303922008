//! The workloads in each engine. Every engine's values are built before the clock starts.

use askama::Template as _;
use minijinja::{Environment, context};
use prompt_runtime::{Message, Prompt as _, Role, Value};
use sailfish::Template as _;

use crate::inputs::{COUNT, Item, Random, Ticket};
use crate::peers::{with_askama, with_sailfish};
use crate::{Engine, ours};

mod own {
    prompt_runtime::prompts!("templates/own");
}

mod md {
    md_tmpl::include_template!("templates/md-tmpl/small.tmpl.md");
    md_tmpl::include_template!("templates/md-tmpl/system.tmpl.md");
    md_tmpl::include_template!("templates/md-tmpl/list.tmpl.md");
    md_tmpl::include_template!("templates/md-tmpl/big.tmpl.md");
}

pub fn jinja() -> Environment<'static> {
    let mut jinja = Environment::new();
    jinja.add_template("small", include_str!("../templates/jinja/small.md")).unwrap();
    jinja.add_template("system", include_str!("../templates/jinja/system.md")).unwrap();
    jinja.add_template("list", include_str!("../templates/jinja/list.md")).unwrap();
    jinja.add_template("big", include_str!("../templates/jinja/big.md")).unwrap();
    jinja
}

/// The same fields in our struct, askama's and sailfish's.
macro_rules! compiled {
    ($set:ident::$ours:ident, $name:ident, $inputs:expr, |$input:pat_param| { $($field:ident: $value:expr),* }) => {
        vec![
            Engine::new("ours", $inputs.map(|$input| $set::$ours { $($field: $value),* }).collect(), |prompt| prompt.render()),
            Engine::new("askama", $inputs.map(|$input| with_askama::$name { $($field: $value),* }).collect(), |template| template.render().unwrap()),
            Engine::new("sailfish", $inputs.map(|$input| with_sailfish::$name { $($field: $value),* }).collect(), |template| template.render().unwrap()),
        ]
    };
}

/// Those, md-tmpl, and the two engines that take run-time values by name.
macro_rules! engines {
    ($jinja:ident, $id:ident, $name:ident, $inputs:expr, |$input:pat_param| $fields:tt, md: $md:expr, ours: $ours:expr, jinja: $context:expr) => {{
        let catalog = |values: &Vec<(&str, Value<'_>)>| {
            ours::catalog().render(stringify!($id), values.iter().map(|(name, value)| (name, value))).unwrap()
        };
        let mut random = Random::new();
        let mut engines = compiled!(ours::$name, $name, $inputs, |$input| $fields);
        engines.extend([
            Engine::new("md-tmpl", $inputs.map(|$input| $md).collect(), |params| params.render().unwrap()),
            Engine::new("minijinja", $inputs.map(|$input| $context).collect(), move |context| {
                $jinja.get_template(stringify!($id)).unwrap().render(context.clone()).unwrap()
            }),
            Engine::new("catalog", $inputs.map(|$input| Vec::from($ours)).collect(), catalog),
            Engine::new(
                "catalog, any order",
                $inputs.map(|$input| random.shuffled(Vec::from($ours))).collect(),
                catalog,
            ),
        ]);
        engines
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
    engines!(jinja, list, List, lists.iter(), |&items| { items: items },
        md: md::list::Params {
            items: items.iter().map(|item| md::list::ParamsItemsItem { id: item.id.into(), title: item.title.into(), owner: item.owner.into() }).collect(),
        },
        ours: [("items", items.iter().map(|item| Value::map([("id", Value::from(item.id)), ("title", item.title.into()), ("owner", item.owner.into())])).collect::<Value<'_>>())],
        jinja: context!(items => items.iter().map(|item| context!(id => item.id, title => item.title, owner => item.owner)).collect::<Vec<_>>()))
}

pub fn tickets<'e>(inputs: &'e [Vec<Ticket>]) -> Vec<Engine<'e>> {
    let borrowed =
        |item: &'e Ticket| ours::TicketsItemsItem { id: item.id, title: &item.title, owner: &item.owner };
    let lists: Vec<&'e [ours::TicketsItemsItem<'e>]> =
        inputs.iter().map(|items| &*Vec::leak(items.iter().map(borrowed).collect())).collect();
    compiled!(ours::Tickets, Tickets, lists.iter(), |&items| { items: items })
}

pub fn own_types(inputs: &[Vec<Ticket>]) -> Vec<Engine<'_>> {
    compiled!(own::Tickets, OwnTickets, inputs.iter(), |items| { items: items })
}

pub fn short(inputs: &[Vec<String>]) -> Vec<Engine<'_>> {
    compiled!(ours::Short, Short, inputs.iter(), |texts| { name: &texts[0], owner: &texts[1], branch: &texts[2] })
}

pub fn filters(inputs: &[Vec<String>]) -> Vec<Engine<'_>> {
    compiled!(ours::Filters, Filters, inputs.iter(), |texts| { name: &texts[0], owner: &texts[1], branch: &texts[2] })
}

pub fn digits() -> Vec<Engine<'static>> {
    let mut random = Random::new();
    let inputs: Vec<[i64; 3]> = (0..COUNT).map(|_| [(); 3].map(|()| random.ten_digits())).collect();
    compiled!(ours::Digits, Digits, inputs.iter(), |&[run, began, bytes]| { run: run as u64, began: began, bytes: bytes as u64 })
}

/// The peers have no messages, so they render a template for each.
pub fn messages(inputs: &[Vec<String>]) -> Vec<Engine<'_, Vec<Message>>> {
    let inputs = || {
        inputs.iter().map(|texts| ([0, 1, 2, 3, 4, 5].map(|at| texts[at].as_str()), texts[0].len() % 2 == 0))
    };
    macro_rules! peer {
        ($label:literal, $peer:ident) => {{
            let both = inputs().map(|([name, repository, goal, notes, branch, owner], strict)| {
                ($peer::System { name, repository, goal, notes, strict }, $peer::Question { branch, owner })
            });
            Engine::new($label, both.collect(), |(system, question)| {
                vec![
                    Message::new(Role::System, system.render().unwrap()),
                    Message::new(Role::User, question.render().unwrap()),
                ]
            })
        }};
    }
    let chats = inputs().map(|([name, repository, goal, notes, branch, owner], strict)| own::Chat {
        name,
        repository,
        goal,
        notes,
        strict,
        branch,
        owner,
    });
    vec![
        Engine::new("ours", chats.collect(), own::Chat::messages),
        peer!("askama", with_askama),
        peer!("sailfish", with_sailfish),
    ]
}

pub fn big<'e>(jinja: &'e Environment<'_>, inputs: &'e [Vec<String>]) -> Vec<Engine<'e>> {
    engines!(jinja, big, Big, inputs.iter().map(|texts| texts[0].as_str()), |document| { document: document },
        md: md::big::Params { document: document.into() },
        ours: [("document", Value::from(document))],
        jinja: context!(document))
}
