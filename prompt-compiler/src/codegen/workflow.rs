//! The embedded workflows, and a parameter struct for each.

use prompt_core::codec::Codec as _;
use prompt_core::names;
use prompt_core::program::workflow::{ParamType, Workflow};

use super::{Generator, code, doc, emit};
use crate::naming::field_name;

impl Generator<'_> {
    pub(super) fn workflows(&self, out: &mut String) {
        let library = &self.set.library;
        for (workflow, name) in library.workflows.iter().zip(&self.set.parameter_structs) {
            name.iter().for_each(|name| parameters(out, workflow, name));
        }
        emit!(
            *out,
            "/// The set's workflows and driver prompts.\n#[must_use] pub fn workflows() -> __p::Workflows {{ __p::Workflows::decode({:?}) }}\n",
            library.encode()
        );
    }
}

fn parameters(out: &mut String, workflow: &Workflow, name: &str) {
    let (mut fields, mut values, mut borrows) = (String::new(), String::new(), false);
    for param in &workflow.params {
        let ty = match param.ty {
            ParamType::String => "&'a str",
            ParamType::Integer => "i64",
            ParamType::Number => "f64",
            ParamType::Boolean => "bool",
            ParamType::Array => "&'a [__p::Json]",
            ParamType::Object | ParamType::Any => "__p::Json",
        };
        borrows |= ty.starts_with('&');
        let ty = if param.required { ty.to_owned() } else { format!("__p::Option<{ty}>") };
        let field = field_name(&names::normalize(&param.name));
        emit!(
            fields,
            "{} pub {field}: {ty},\n",
            doc(param.description.as_deref(), &format!("The parameter `{}`.", param.name))
        );
        emit!(values, "({:?}, self.{field}.into()), ", param.name);
    }
    emit!(
        *out,
        "{} #[derive(Debug, Clone)] pub struct {name}{} {}
        impl __p::Params for {name}{} {{
            const WORKFLOW: &'static str = {:?};
            fn into_json(self) -> __p::Json {{ __p::params([{values}]) }}
        }}\n",
        doc(None, &format!("The parameters of the workflow {}.", code(&workflow.id))),
        if borrows { "<'a>" } else { "" },
        if fields.is_empty() { ";".to_owned() } else { format!("{{ {fields} }}") },
        if borrows { "<'_>" } else { "" },
        workflow.id,
    );
}
