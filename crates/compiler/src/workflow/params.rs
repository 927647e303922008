//! A workflow's parameters: as declared, or else as used.

use std::collections::HashMap;

use prompt_core::program::workflow::{Param, ParamType};

use super::Draft;
use crate::diagnostics::Code;
use crate::diagnostics::Help;
use crate::diagnostics::Problem;
use crate::formats::{Data, Entry, Reader};
use crate::naming;
use crate::naming::namespace::Namespace;
use crate::source::Span;

const TYPES: [(&str, ParamType); 13] = [
    ("string", ParamType::String),
    ("integer", ParamType::Integer),
    ("number", ParamType::Number),
    ("boolean", ParamType::Boolean),
    ("array", ParamType::Array),
    ("object", ParamType::Object),
    ("any", ParamType::Any),
    ("str", ParamType::String),
    ("int", ParamType::Integer),
    ("float", ParamType::Number),
    ("bool", ParamType::Boolean),
    ("list", ParamType::Array),
    ("map", ParamType::Object),
];

pub(super) fn read(reader: &mut Reader<'_>, top: &Data, drafts: &[Draft]) -> Vec<Param> {
    let block = top.entry("params");
    let mut params: Vec<(Param, Span)> =
        reader.map_at(top, "params").iter().map(|entry| (declared(reader, entry), entry.key_span)).collect();
    let mut positions: HashMap<String, Option<usize>> =
        params.iter().enumerate().map(|(at, (param, _))| (param.name.clone(), Some(at))).collect();
    for reference in drafts.iter().flat_map(|draft| &draft.references) {
        let [root, name, rest @ ..] = reference.path.as_slice() else { continue };
        match (root == "params", positions.get(name), block) {
            (false, ..) | (true, Some(_), Some(_)) => {}
            (true, None, Some(block)) if reader.report.denies(Code::UndeclaredVariable) => {
                positions.insert(name.clone(), None);
                undeclared(reader, name, reference.span, block, &params);
            }
            (true, known, _) => {
                let at = known.copied().flatten().unwrap_or(params.len());
                if at == params.len() {
                    if let Some(block) = block {
                        undeclared(reader, name, reference.span, block, &params);
                    }
                    positions.insert(name.clone(), Some(at));
                    params.push((
                        Param {
                            name: name.clone(),
                            description: None,
                            required: false,
                            default: None,
                            ty: ParamType::Any,
                        },
                        reference.span,
                    ));
                }
                params[at].0.required |= !reference.has_default || !rest.is_empty();
            }
        }
    }
    let mut fields = Namespace::default();
    params.retain(|(param, span)| match naming::variable_name(&param.name) {
        Some(field) => fields.claim(
            &field,
            &format!("the parameter `{}`", param.name),
            *span,
            "spell it one way throughout",
            reader.report,
        ),
        None => {
            reader.raise(
                *span,
                format!("`{}` cannot name a parameter", param.name),
                "use letters, digits, `_` and `-`",
            );
            false
        }
    });
    params.into_iter().map(|(param, _)| param).collect()
}

fn undeclared(reader: &mut Reader<'_>, name: &str, span: Span, block: &Entry, params: &[(Param, Span)]) {
    let help = match reader.report.closest(name, params.iter().map(|(param, _)| param.name.as_str())) {
        Some(near) => Help::near(name, near).reworded(|_| format!("did you mean `params.{near}`?")),
        None => format!("declare `{name}` under `params`").into(),
    };
    let help = help.or_declare(name);
    let problem =
        Problem::new(Code::UndeclaredVariable, span, format!("the parameter `{name}` is not declared"), help);
    reader.report.add(problem.see(block.key_span, "the parameters are declared here"));
}

fn declared(reader: &mut Reader<'_>, entry: &Entry) -> Param {
    if !entry.value.is_null() && !entry.value.is_map() {
        reader.raise(
            entry.value.span,
            format!("the parameter `{}` must be a map", entry.key),
            "write `{desc: …, required: true, type: string}`",
        );
    }
    let data = &reader.correct_keys(&entry.value, &["desc", "description", "required", "default", "type"]);
    let ty = reader.text_at(data, "type").zip(data.get("type")).and_then(|(name, data)| {
        let found = TYPES.into_iter().find(|(known, _)| *known == name);
        if found.is_none() {
            reader.raise(
                data.span,
                format!("unknown parameter type `{name}`"),
                Help::hint(name, TYPES[..7].iter().map(|(known, _)| *known)),
            );
        }
        found
    });
    let ty = ty.map_or(ParamType::Any, |(_, ty)| ty);
    let default = data.get("default").map(|data| {
        let value = if ty == ParamType::String { data.spelt() } else { data.typed() };
        if !ty.accepts(&value) {
            reader.raise(
                data.span,
                format!("the default of `{}` is not of type `{}`", entry.key, ty.name()),
                "change the default or the type",
            );
        }
        value
    });
    Param {
        name: entry.key.clone(),
        description: reader
            .text_at(data, "desc")
            .or_else(|| reader.text_at(data, "description"))
            .map(str::to_owned),
        required: reader.flag_at(data, "required").unwrap_or(false) && default.is_none(),
        default,
        ty,
    }
}
