//! One wording of a prompt on one model.

use prompt_call::{PrintedRequest, Request};
use prompt_compiler::{Compilation, Example, Inputs, Prompt};
use prompt_core::eval::bind::Extra;
use prompt_core::program::Variant;

use super::request_of;

/// A prompt as it is sent.
#[derive(Clone, Copy, Debug)]
pub struct Side<'s> {
    /// The set that it is in.
    pub set: &'s Compilation,
    /// The prompt.
    pub prompt: &'s Prompt,
    /// Its edition, and which of the set's models it is rendered for.
    pub variant: Variant,
    /// The provider's name for the model, in place of the prompt's.
    pub model: Option<&'s str>,
}

impl Side<'_> {
    /// What renders this wording for `case`.
    pub fn inputs(&self, case: &Example) -> Inputs {
        // A baseline may lack some of today's variables.
        Inputs {
            variant: self.variant,
            values: case.values.clone(),
            extra: Extra::Ignore,
            has_stand_ins: false,
        }
    }

    pub(crate) fn request(&self, inputs: &Inputs) -> Result<PrintedRequest, String> {
        let request = request_of(self.set, self.prompt, inputs)?;
        Ok(self.model.into_iter().fold(request, Request::model))
    }

    /// A score for some other text than the program's would mislead.
    pub(crate) fn require_exact(&self) -> Result<(), String> {
        let offered = self.set.tools_of(self.prompt);
        let describing = offered.filter_map(|tool| {
            self.set.prompts.iter().find(|prompt| Some(&prompt.program.id) == tool.prompt.as_ref())
        });
        for Prompt { program, .. } in [self.prompt].into_iter().chain(describing) {
            if let Some(cause) = prompt_compiler::inexact_because(program) {
                return Err(format!(
                    "`{}` {cause}, so promptc cannot render it as your program does; score it in `cargo test`, with the `eval` feature",
                    program.id
                ));
            }
        }
        Ok(())
    }
}
