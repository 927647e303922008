//! What each parser makes of the files in `tests/parsers/`, beside which the results are recorded.
//!
//! To add a case, add a file and run `INSTA_UPDATE=always cargo test -p prompt-compiler --lib`.

mod template;

use std::fmt::Write as _;
use std::path::Path;

use crate::diagnostics::{Code, Report};
use crate::formats::{self, Data, Kind};
use crate::source::{Sources, Span};
use crate::types::{Declarer, NamedTypes};

/// Records what `show` gives for each file in `folder`, followed by the file's diagnostics.
fn each_case(folder: &str, show: impl Fn(&str, Span, &Sources, &mut Report) -> String) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/parsers").join(folder);
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = names.filter(|name| !name.contains(".snap")).collect();
    assert!(!names.is_empty());
    for name in names {
        let text = std::fs::read_to_string(folder.join(&name)).unwrap();
        let (mut sources, mut report) = (Sources::default(), Report::default());
        let file = sources.add(&name, text.as_str().into());
        let mut shown = show(&text, file, &sources, &mut report);
        for diagnostic in report.finish(&sources) {
            write!(shown, "\n{}\n", diagnostic.render("", false)).unwrap();
        }
        insta::with_settings!({snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, shown);
        });
    }
}

fn position(sources: &Sources, span: Span) -> String {
    let place = sources.place(span);
    format!("{}:{}", place.line, place.column)
}

fn tree(data: &Data, sources: &Sources, depth: usize) -> String {
    let (at, indent) = (position(sources, data.span), "  ".repeat(depth + 1));
    match &data.kind {
        Kind::Scalar(text, true) => format!("bare {text} @{at}\n"),
        Kind::Scalar(text, false) => format!("{text:?} @{at}\n"),
        Kind::List(items) => {
            let items = items.iter().map(|item| format!("{indent}{}", tree(item, sources, depth + 1)));
            format!("list @{at}\n{}", items.collect::<String>())
        }
        Kind::Map(entries) => {
            let entry = |entry: &formats::Entry| {
                format!(
                    "{indent}{} @{} = {}",
                    entry.key,
                    position(sources, entry.key_span),
                    tree(&entry.value, sources, depth + 1)
                )
            };
            format!("map @{at}\n{}", entries.iter().map(entry).collect::<String>())
        }
    }
}

fn yaml_of(text: &str, file: Span, report: &mut Report) -> Option<Data> {
    let parsed = formats::yaml::parse(text, file, Code::Workflow, &mut 0);
    parsed.map_err(|problems| problems.into_iter().for_each(|problem| report.add(problem))).ok()
}

#[test]
fn yaml() {
    each_case("yaml", |text, file, sources, report| {
        yaml_of(text, file, report).map(|data| tree(&data, sources, 0)).unwrap_or_default()
    });
}

#[test]
fn json() {
    each_case("json", |text, file, sources, report| {
        formats::json::parse(text, file, Code::Registry, report)
            .map(|data| tree(&data, sources, 0))
            .unwrap_or_default()
    });
}

#[test]
fn toml() {
    each_case("toml", |text, file, sources, report| {
        formats::toml::parse(text, file, Code::Config, report)
            .map(|data| tree(&data, sources, 0))
            .unwrap_or_default()
    });
}

#[test]
fn frontmatter() {
    each_case("frontmatter", |text, file, sources, report| {
        let (data, body) = formats::frontmatter::split(text, file, report);
        format!("{}body {:?}\n", tree(&data, sources, 0), sources.text(body))
    });
}

#[test]
fn declarations() {
    each_case("declarations", |text, file, _, report| {
        let data = yaml_of(text, file, report).unwrap();
        let declarations =
            Declarer::new(report, Code::Frontmatter, &mut NamedTypes::default()).declarations(&data);
        let line = |each: &crate::types::Declaration| {
            let ty = each.ty.as_ref().map_or("(inferred)".to_owned(), ToString::to_string);
            let default = each.default.as_ref().map(|default| format!(" = {}", default.spelt().to_json()));
            format!(
                "{}: {ty}{}{}\n",
                each.name,
                if each.optional { " optional" } else { "" },
                default.unwrap_or_default()
            )
        };
        declarations.iter().map(line).collect()
    });
}
