//! The embedded workflows, and a parameter struct for each.

use prompt_core::codec::Codec as _;
use prompt_core::names;
use prompt_core::program::workflow::{Param, ParamType, Workflow};

use super::Generator;
use super::docs::{code, doc};
use super::writer::{Writer as _, commas};
use crate::naming::field_name;

impl Generator<'_> {
    pub(super) fn workflows(&self, out: &mut String) {
        let library = &self.set.library;
        for (workflow, name) in library.workflows.iter().zip(&self.set.parameter_structs) {
            if let Some(name) = name {
                parameters(out, workflow, name);
            }
        }
        out.line("#[doc = \" The set's workflows and driver prompts.\"]");
        out.short_block(
            "#[must_use] pub fn workflows() -> __p::Workflows",
            format_args!("__p::Workflows::decode({:?})", library.encode()),
        );
    }
}

fn parameters(out: &mut String, workflow: &Workflow, name: &str) {
    let params = &workflow.params;
    let borrows = params.iter().any(|param| matches!(param.ty, ParamType::String | ParamType::Array));
    let field = |param: &Param| field_name(&names::normalize(&param.name));
    out.line(doc(None, &format!("The parameters of the workflow {}.", code(&workflow.id))));
    out.line("#[derive(Debug, Clone)]");
    if params.is_empty() {
        out.line(format_args!("pub struct {name};"));
    } else {
        out.block(format_args!("pub struct {name}{}", if borrows { "<'a>" } else { "" }), |out| {
            for param in params {
                out.line(doc(param.description.as_deref(), &format!("The parameter `{}`.", param.name)));
                out.line(format_args!("pub {}: {},", field(param), rust_type(param)));
            }
        });
    }
    out.block(format_args!("impl __p::Params for {name}{}", if borrows { "<'_>" } else { "" }), |out| {
        let values =
            commas(params.iter().map(|param| format!("({:?}, self.{}.into())", param.name, field(param))));
        out.line(format_args!("const WORKFLOW: &'static str = {:?};", workflow.id));
        out.short_block("fn into_json(self) -> __p::Json", format_args!("__p::params([{values}])"));
    });
}

fn rust_type(param: &Param) -> String {
    let ty = match param.ty {
        ParamType::String => "&'a str",
        ParamType::Integer => "i64",
        ParamType::Number => "f64",
        ParamType::Boolean => "bool",
        ParamType::Array => "&'a [__p::Json]",
        ParamType::Object | ParamType::Any => "__p::Json",
    };
    if param.required { ty.to_owned() } else { format!("__p::Option<{ty}>") }
}
