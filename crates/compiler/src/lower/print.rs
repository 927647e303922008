//! Placeholders and filter blocks, and the rule that untrusted text is printed escaped.

use prompt_core::Value;
use prompt_core::filters::table::{
    ESCAPE_TAGS, FENCE, INDENT_PARTIAL, LIMIT, LIMIT_BLOCK, QUOTE, REVERSE_TEXT,
};
use prompt_core::program::own::Want;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, FilterCall, Node};

use super::Lowerer;
use super::text::append;
use super::typed::{Trust, Typed};
use crate::builtins::{self, Operation};
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve::{self, Call};
use crate::source::Span;

impl Lowerer<'_> {
    pub(super) fn print(&mut self, expr: &resolve::Expr, out: &mut Vec<Node>) -> Checked<()> {
        let value = self.expr(expr)?;
        if value.ty.is_media() {
            return self.mismatch(
                &value,
                expr.span,
                "printed",
                &format!("write `{{% media {} %}}`", self.sources.text(expr.span)),
            );
        }
        let value = self.single(value, Want::Printable, expr.span);
        self.printable(&value, expr.span)?;
        let trust =
            if self.in_escaping_block == Some(true) { value.trust.filtered(true) } else { value.trust };
        if let Some(captured) = &mut self.captured {
            *captured = trust.max(*captured);
        } else if trust == Trust::Unescaped {
            let written = self.sources.text(expr.span);
            let (message, help) = if has_filter_after_escape(&value.expr) {
                (
                    format!("`{written}` changes untrusted text after it is escaped"),
                    "move `fence`, `xml` or `json` to the end, since a later filter could undo it",
                )
            } else {
                (
                    format!("`{written}` prints untrusted text unescaped"),
                    "end its filters with `fence`, `xml` or `json`, so that it cannot close its delimiters",
                )
            };
            self.fail_about(&value, Problem::new(Code::UnescapedUntrusted, expr.span, message, help));
        }
        if value.trust != Trust::Trusted {
            self.untrusted_prints += 1;
            self.untrusted.insert(expr.span);
        }
        self.write(value.expr, out);
        Ok(())
    }

    pub(super) fn media(&mut self, expr: &resolve::Expr) -> Checked<Node> {
        let value = self.expr(expr)?;
        // A field of the user's type may be one too, which only rustc can tell.
        if !value.ty.is_media()
            && !matches!(&value.ty, prompt_core::program::types::Type::Own(own) if own.path.is_empty())
        {
            return self.mismatch(
                &value,
                expr.span,
                "sent as media",
                "declare it as `media`, or a list of them as `[media]`",
            );
        }
        let value = self.single(value, Want::Text, expr.span);
        self.require_present(&value, expr.span);
        Ok(Node::Media(value.expr))
    }

    /// Adds the nodes that print `expr`.
    fn write(&mut self, expr: Expr, out: &mut Vec<Node>) {
        let text = match expr.constant() {
            Some(fixed @ (Value::Int(_) | Value::Bool(_))) => fixed.to_json(),
            // A literal's own whitespace is deliberate, so one that has any at its ends stays a value.
            Some(Value::Text(text)) if !text.is_empty() && text.trim() == text => text.to_string(),
            _ => return out.push(Node::Print(expr)),
        };
        self.prefix.text(text.len());
        append(out, self.text.add(&text));
    }

    pub(super) fn printable(&mut self, value: &Typed, span: Span) -> Checked<()> {
        if value.is_test_only {
            let message = format!(
                "`{}` can only be tested, since its operands differ in type",
                self.sources.text(span)
            );
            return Err(self.fail(Problem::new(Code::TypeMismatch, span, message, "use `{% if %}`")));
        }
        if value.ty.is_scalar() {
            self.require_present(value, span);
            return Ok(());
        }
        let help = match &value.ty {
            Type::Struct(named) if matches!(self.sources.text(span), "this" | ".") => {
                let name = named.fields.first().map_or("name", |field| &field.name);
                format!(
                    "inside `#each`, a bare `{name}` is a field of the item; for the prompt's own variable, write `../{name}`"
                )
            }
            Type::Struct(_) => "print one of its fields, or use `| json`".to_owned(),
            _ => "loop over it, or use `| join(\", \")` or `| json`".to_owned(),
        };
        self.mismatch(value, span, "printed", &help)
    }

    pub(super) fn filter_block(&mut self, calls: &[Call], body: &[resolve::Node]) -> Node {
        let mut filters: Vec<FilterCall> =
            calls.iter().filter_map(|call| self.block_filter(call).ok()).collect();
        let outer = self.in_escaping_block;
        self.in_escaping_block.get_or_insert(filters.last().is_some_and(|last| last.filter.row.escapes));
        let untrusted_before = self.untrusted_prints;
        let body = self.nodes(body);
        self.in_escaping_block = outer;
        if self.untrusted_prints > untrusted_before {
            self.untrusted.extend(calls.last().map(|call| call.span));
            if filters.last().is_some_and(|last| *last.filter == QUOTE) {
                filters.push(FilterCall::bare(&ESCAPE_TAGS));
            }
        }
        Node::Filter(filters, body)
    }

    /// A partial with `prefix` before each line that it gives, those of its values included.
    pub(super) fn indented(&mut self, prefix: &str, body: &[resolve::Node], out: &mut Vec<Node>) {
        let body = self.nodes(body);
        let call =
            FilterCall { filter: &INDENT_PARTIAL, arguments: vec![Expr::Const(prefix.to_owned().into())] };
        if let Some((mut text, call)) = self.text.fixed(&body).zip(call.constant()) {
            call.apply(&mut text, 0);
            append(out, self.text.add(&text));
        } else if body.iter().any(|node| node.contains(&Node::is_mark)) {
            // These are positions in the output, which a filter would move.
            out.extend(body);
        } else {
            out.push(Node::Filter(vec![call], body));
        }
    }

    fn block_filter(&mut self, call: &Call) -> Checked<FilterCall> {
        let filter = match call.operation {
            Operation::Json => &QUOTE,
            Operation::Reverse => &REVERSE_TEXT,
            Operation::Text(filter) if *filter == LIMIT => &LIMIT_BLOCK,
            Operation::Text(filter) if *filter != FENCE => filter,
            Operation::Text(_)
            | Operation::Default
            | Operation::Join
            | Operation::Length
            | Operation::Apply(_)
            | Operation::Attribute
            | Operation::Keys
            | Operation::Values => {
                return Err(self.fail(builtins::not_for_blocks(call.span, self.sources.text(call.span))));
            }
        };
        let arguments = self.arguments(call)?;
        if let Some(untrusted) = arguments.iter().find(|argument| argument.trust != Trust::Trusted) {
            let help = "capture the block with `set`, and filter that value";
            return Err(self.fail_about(
                untrusted,
                Problem::new(
                    Code::UnescapedUntrusted,
                    call.span,
                    "a filter block cannot take untrusted text as an argument",
                    help,
                ),
            ));
        }
        let arguments = arguments
            .into_iter()
            .take(filter.row.signature.params.len())
            .map(|argument| argument.expr)
            .collect();
        Ok(FilterCall { filter, arguments })
    }
}

/// Whether `expr` escapes a value and then filters it, as `a | xml | upper` does.
fn has_filter_after_escape(expr: &Expr) -> bool {
    let Expr::Filter(input, calls) = expr else { return false };
    matches!(**input, Expr::Json(_)) || calls.iter().any(|call| call.filter.row.escapes)
}
