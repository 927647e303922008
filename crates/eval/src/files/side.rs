//! One wording of a prompt on one model.

use prompt_call::{PrintedRequest, Request};
use prompt_compiler::{Compilation, Example, Inputs, Prompt};
use prompt_core::eval::bind::Extra;
use prompt_core::program::{Node, Variant};
use prompt_core::{Message, Role};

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

    /// The first request of `case`.
    pub fn first_request(&self, case: &Example) -> Result<PrintedRequest, String> {
        Ok(self.request(&self.inputs(case))?.history(&case.history))
    }

    /// This wording's own messages for `case`, or `None` if only the program can render them.
    pub fn messages(&self, case: &Example) -> Option<Vec<Message>> {
        Some(self.inputs(case).conversation(&self.prompt.program).ok()?.messages)
    }

    /// Whether the question of `case` stands in this wording as a worked example, so that passing it shows nothing.
    pub fn quotes(&self, case: &Example) -> bool {
        let is_answer = |node: &Node| matches!(node, Node::Message(Role::Assistant, _));
        let has_answers =
            self.prompt.program.body(self.variant).nodes.iter().any(|node| node.contains(&is_answer));
        let Some(messages) = has_answers.then(|| self.messages(case)).flatten() else { return false };
        let Some(asked) = messages.iter().rposition(|message| message.role == Role::User) else {
            return false;
        };
        let is_quotation = |pair: &[Message]| {
            (pair[0].role, pair[1].role) == (Role::User, Role::Assistant)
                && (&pair[0].content, &pair[0].media) == (&messages[asked].content, &messages[asked].media)
        };
        case.history.is_empty() && messages[..asked].windows(2).any(is_quotation)
    }

    /// A score for some other text than the program's would mislead.
    pub(crate) fn require_exact(&self) -> Result<(), String> {
        let offered = self.set.tools_of(self.prompt);
        let describing = offered.filter_map(|tool| self.set.prompt(tool.prompt.as_ref()?));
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
