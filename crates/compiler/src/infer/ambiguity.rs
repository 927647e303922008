//! The `ambiguous-type` lint: types that the uses allow, but do not settle.

use prompt_core::program::types::Type;

use super::Inference;
use crate::diagnostics::Code;
use crate::source::Sources;

impl Inference<'_> {
    pub(super) fn report_ambiguous(&mut self, sources: &Sources) {
        for (at, shape) in self.shapes.iter().enumerate().filter(|(_, shape)| shape.declared.is_none()) {
            let is_undecided = shape.item.is_none() && !shape.is_single;
            let measured = shape
                .measured_at
                .filter(|_| is_undecided && shape.fields.is_empty() && shape.scalar.is_none());
            let only_length = shape
                .because
                .filter(|_| is_undecided && matches!(&shape.fields[..], [only] if only.name == "length"));
            let has_struct = || self.ty(at).contains(&|ty| matches!(ty, Type::Struct(_)));
            let (span, fault, example) = if let Some(span) = measured {
                (span, "could be a list or text, and is taken for text", "`[str]` or `str`")
            } else if let Some(span) = only_length {
                (span, "could be the length of a list, and is taken for a struct's field", "`[str]`")
            } else if let Some(span) = shape.serialized_at.filter(|_| has_struct()) {
                (
                    span,
                    "has only the fields that the template names, so `json` gives no others",
                    "`{name: str, size: u32}`",
                )
            } else {
                continue;
            };
            let help = format!("declare its type under `variables`, such as {example}");
            self.report.raise(Code::AmbiguousType, span, format!("`{}` {fault}", sources.text(span)), help);
        }
    }
}
