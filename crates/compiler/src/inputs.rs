//! The one way in which a tool renders a compiled prompt.

use prompt_core::eval::bind::{Arguments, Extra};
use prompt_core::output::chat::Rendered;
use prompt_core::program::{Body, Program, Variant};
use prompt_core::{Error, Value};

/// Values by name, as a person gave them.
pub type Values = Vec<(String, Value<'static>)>;

/// All that a render needs beside the program.
#[derive(Clone)]
pub struct Inputs {
    /// The edition and the model.
    pub variant: Variant,
    /// The variables' values.
    pub values: Values,
    /// What to do about a value that the prompt has no variable for.
    pub extra: Extra,
    /// Whether a call of the user's Rust function gives a stand-in. Otherwise it is an error.
    pub has_stand_ins: bool,
}

impl Inputs {
    /// The inputs that render `body` with an example's values.
    pub fn example(body: &Body, values: &Values) -> Self {
        let variant = Variant { edition: body.edition, model: body.model.unwrap_or(0) };
        Self { variant, values: values.clone(), extra: Extra::Refuse, has_stand_ins: true }
    }

    /// The whole text of `program`.
    pub fn text(&self, program: &Program) -> Result<String, Error> {
        program.render(self.variant, &self.bound(program)?)
    }

    /// The messages of `program`, and the place of its history.
    pub fn conversation(&self, program: &Program) -> Result<Rendered, Error> {
        program.conversation(self.variant, &self.bound(program)?)
    }

    fn bound<'p>(&self, program: &'p Program) -> Result<Arguments<'p>, Error> {
        let given = Value::map(self.values.clone());
        #[cfg(feature = "tools")]
        let given = program.owner.as_ref().map_or(given.clone(), |owner| owner.site.shape.as_rust(&given));
        let mut arguments =
            program.bind(if let Value::Map(values) = given { values } else { Vec::new() }, self.extra)?;
        arguments.has_stand_ins = self.has_stand_ins;
        Ok(arguments)
    }
}
