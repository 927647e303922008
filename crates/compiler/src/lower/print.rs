//! Placeholders and filter blocks, and the rule that untrusted text is printed escaped.

use prompt_core::Value;
use prompt_core::filters::table::{
    ESCAPE_TAGS, FENCE, INDENT_PARTIAL, LIMIT, LIMIT_BLOCK, QUOTE, REVERSE_TEXT,
};
use prompt_core::program::own::Want;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, FilterCall, Node};
use prompt_core::value::scalar::AsScalar as _;

use super::Lowerer;
use super::builtins::filtered;
use super::escapes::{Printed, last_call};
use super::text::append;
use super::typed::{Trust, Typed};
use crate::builtins::{self, Operation};
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve::{self, Call};
use crate::source::Span;

const ESCAPE_LAST: &str = "move `fence`, `xml` or `json` to the end, since a later filter could undo it";

impl Lowerer<'_> {
    /// `next` is the template's text right after the placeholder.
    pub(super) fn print(&mut self, expr: &resolve::Expr, next: &str, out: &mut Vec<Node>) -> Checked<()> {
        // Such text goes straight to the output, so each of its values is checked where it stands.
        if let resolve::ExprKind::Block(nodes) = &expr.kind {
            let text = self.block(nodes, expr.span)?;
            self.write(text, out);
            return Ok(());
        }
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
        if value.trust == Trust::Unescaped && !self.output.is_kept {
            let written = self.sources.text(expr.span);
            let (message, help) = if has_filter_after_escape(&value.expr) {
                (format!("`{written}` changes untrusted text after it is escaped"), ESCAPE_LAST)
            } else {
                (
                    format!("`{written}` prints untrusted text unescaped"),
                    "end its filters with `fence`, `xml` or `json`, so that it cannot close its delimiters",
                )
            };
            self.fail_about(&value, Problem::new(Code::UnescapedUntrusted, expr.span, message, help));
        }
        if let Some(fixed) = value.expr.constant() {
            self.output.read(&fixed.scalar().printed());
            self.write(value.expr, out);
            return Ok(());
        }
        let printed = Printed { trust: value.trust, span: expr.span, last_filter: last_call(expr), next };
        let guards = self.place(&printed);
        self.write(guards.into_iter().fold(value.expr, filtered), out);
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

    pub(super) fn filter_block(&mut self, calls: &[Call], body: &[resolve::Node], next: &str) -> Node {
        let written: Vec<(FilterCall, Span)> =
            calls.iter().filter_map(|call| Some((self.block_filter(call).ok()?, call.span))).collect();
        let Some(first_escape) = written.iter().position(|(call, _)| call.filter.row.escapes) else {
            let body = self.filtered_body(&written, body);
            return Node::Filter(written.into_iter().map(|(call, _)| call).collect(), body);
        };
        let (body, inner) = self.kept(|lowerer| lowerer.filtered_body(&written[..first_escape], body));
        let (mut filters, spans): (Vec<FilterCall>, Vec<Span>) = written.into_iter().unzip();
        let trust = filters[first_escape..].iter().fold(inner, |trust, call| trust.after(call.filter));
        let span = spans[spans.len() - 1];
        if trust == Trust::Unescaped && !self.output.is_kept {
            let message = "this changes untrusted text after it is escaped";
            self.fail(Problem::new(Code::UnescapedUntrusted, span, message, ESCAPE_LAST));
        }
        if matches!(trust, Trust::Escaped(escapes) if escapes.json) {
            filters.push(FilterCall::bare(&ESCAPE_TAGS));
        }
        filters.extend(self.place(&Printed { trust, span, last_filter: calls.last(), next }));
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
