//! What each name in a template refers to.

use prompt_core::names::{self, STDIN, VARIABLE_PREFIX};
use prompt_core::program::LoopValue;

use super::Composer;
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::discover::plan::Kind;
use crate::formats::Data;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, FilterCall, FilterKind, Node};
use crate::types::{Declaration, Origin, literal_of};

const LOOP_VALUES: [(&str, LoopValue); 5] = [
    ("index", LoopValue::Index),
    ("index0", LoopValue::Index0),
    ("first", LoopValue::First),
    ("last", LoopValue::Last),
    ("length", LoopValue::Length),
];

impl Composer<'_, '_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Expr {
        let span = expr.span;
        let kind = match &expr.kind {
            ExprKind::Name(written) => self.name(written, span),
            ExprKind::Context(0) if self.context(0).is_none() => self.name("this", span),
            ExprKind::Context(up) => match self.context(*up) {
                Some(depth) => ExprKind::Item(depth),
                None => {
                    self.invalid(span, "this is the whole context, which has no value", "name a variable")
                }
            },
            ExprKind::LoopData(up, value) => match self.loops.len().checked_sub(up + 1) {
                Some(depth) => ExprKind::Loop(depth, *value),
                None => self.invalid(span, "this has a value only inside a loop", "move it into `{{#each}}`"),
            },
            ExprKind::Field(base, name) => self.field(base, name, span),
            ExprKind::Filter(value, call) => {
                let value = self.boxed(value);
                let kind = match &call.kind {
                    FilterKind::Default(fallback) => FilterKind::Default(self.expr(fallback)),
                    other => other.clone(),
                };
                ExprKind::Filter(value, Box::new(FilterCall { span: call.span, kind }))
            }
            ExprKind::Defined(of) => ExprKind::Defined(self.boxed(of)),
            ExprKind::Not(of) => ExprKind::Not(self.boxed(of)),
            ExprKind::All(parts) => ExprKind::All(parts.iter().map(|part| self.expr(part)).collect()),
            ExprKind::Any(parts) => ExprKind::Any(parts.iter().map(|part| self.expr(part)).collect()),
            ExprKind::Compare(left, comparison, right) => {
                ExprKind::Compare(self.boxed(left), *comparison, self.boxed(right))
            }
            ExprKind::In(part, whole) => ExprKind::In(self.boxed(part), self.boxed(whole)),
            resolved => resolved.clone(),
        };
        Expr { span, kind }
    }

    fn boxed(&mut self, expr: &Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn invalid(&mut self, span: Span, message: &str, help: &str) -> ExprKind {
        self.raise(Problem::new(Code::Syntax, span, message, help));
        self.variables.incomplete = true;
        ExprKind::Invalid
    }

    /// The depth of the `{{#each}}` that is `up` levels out, or `None` for the prompt itself.
    fn context(&self, up: usize) -> Option<usize> {
        (0..self.loops.len()).rev().filter(|depth| self.loops[*depth].is_none()).nth(up)
    }

    fn item(&self, name: &str) -> Option<usize> {
        self.loops.iter().rposition(|item| item.as_deref() == Some(name))
    }

    /// Whether `name` is a loop's item or a variable that someone declared.
    pub(super) fn declares(&self, name: &str) -> bool {
        let variable = self.variables.position(name).map(|index| &self.variables.all[index]);
        self.item(name).is_some()
            || variable.is_some_and(|variable| {
                variable.is_declared && variable.declaration.origin != Origin::BuiltIn
            })
    }

    fn field(&mut self, base: &Expr, name: &str, span: Span) -> ExprKind {
        let loop_value = LOOP_VALUES.into_iter().find(|(known, _)| *known == name).map(|(_, value)| value);
        match (&base.kind, self.loops.len().checked_sub(1), loop_value) {
            (ExprKind::Name(word), Some(depth), Some(value)) if word == "loop" => {
                ExprKind::Loop(depth, value)
            }
            (ExprKind::Name(word), Some(_), None) if word == "loop" && !self.declares(word) => self.invalid(
                span,
                &format!("`loop.{name}` is not supported"),
                &names::hint(name, LOOP_VALUES.iter().map(|(known, _)| *known)),
            ),
            (ExprKind::Name(word), None, Some(_)) if word == "loop" && !self.declares(word) => {
                self.invalid(span, "`loop` has a value only inside a loop", "move it into `{% for %}`")
            }
            (ExprKind::Context(up), ..) if self.context(*up).is_none() => self.variable(name, span),
            _ if name.bytes().all(|byte| byte.is_ascii_digit()) => self.invalid(
                span,
                "indexing is not supported",
                "loop over the list, or pass the item as its own variable",
            ),
            _ => match crate::naming::variable_name(name) {
                Some(name) => ExprKind::Field(self.boxed(base), name),
                None => self.invalid(
                    span,
                    &format!("`{name}` cannot name a field"),
                    "use letters, digits, `_` and `-`",
                ),
            },
        }
    }

    fn name(&mut self, written: &str, span: Span) -> ExprKind {
        if self.loops.is_empty() {
            return self.variable(written, span);
        }
        let name = names::normalize(written);
        let is_global = written.starts_with(VARIABLE_PREFIX)
            || matches!(written, "STEP_ID" | "STEP_NAME")
            || name.is_empty();
        match (self.item(&name), self.context(0)) {
            (Some(depth), _) => ExprKind::Item(depth),
            (None, Some(depth)) if !is_global => {
                ExprKind::Field(Box::new(Expr { span, kind: ExprKind::Item(depth) }), name)
            }
            _ => self.variable(written, span),
        }
    }

    fn variable(&mut self, written: &str, span: Span) -> ExprKind {
        let name = names::normalize(written);
        if let Some((_, data)) = self.fixed.bound.iter().find(|(bound, _)| *bound == name) {
            return self.bound(&name, data);
        }
        let known = self.variables.position(&name);
        if let Some(index) = known.filter(|index| self.variables.all[*index].is_declared) {
            return self.used(index, &name, span);
        }
        let may_be_inferred = match (written, self.fixed.kind) {
            ("STEP_ID" | "STEP_NAME", Kind::UnknownIds) => true,
            ("STEP_ID", _) => return ExprKind::Literal(self.fixed.id.to_owned().into()),
            ("STEP_NAME", _) => return ExprKind::Literal(self.fixed.name.to_owned().into()),
            _ if name == "model" && !self.config.models.is_empty() => {
                self.tests_model = true;
                return ExprKind::Model;
            }
            _ if name.is_empty() => {
                return self.invalid(
                    span,
                    &format!("`{written}` cannot name a variable"),
                    "a name needs a letter",
                );
            }
            (_, Kind::Step { .. }) if name == STDIN && self.session.options.built_in.is_none() => true,
            _ => self.variables.declared_at.is_none(),
        };
        if !may_be_inferred {
            if self.variables.mentioned.insert((span.file, name.clone())) {
                self.variables.undeclared.push((name.clone(), span, self.chain.clone()));
            }
            if self.session.report.denies(Code::UndeclaredVariable) {
                return ExprKind::Invalid;
            }
        }
        let index = known.unwrap_or_else(|| self.variables.add(Declaration::new(name.clone(), span), false));
        self.used(index, &name, span)
    }

    fn used(&mut self, index: usize, name: &str, span: Span) -> ExprKind {
        let variable = &mut self.variables.all[index];
        let is_first_use = !std::mem::replace(&mut variable.used, true);
        if is_first_use
            && name == STDIN
            && !variable.is_declared
            && matches!(self.fixed.kind, Kind::Step { may_read_stdin: false, .. })
        {
            let message = format!("`{}` uses `{STDIN}` without `useStdin`", self.fixed.id);
            let problem =
                Problem::new(Code::StdinNotDeclared, span, message, "add `\"useStdin\": true` to the step");
            self.raise(
                self.variables
                    .declared_at
                    .into_iter()
                    .fold(problem, |problem, step| problem.see(step, "the step is here")),
            );
        }
        ExprKind::Variable(index)
    }

    fn bound(&mut self, name: &str, data: &Data) -> ExprKind {
        let declared =
            self.variables.position(name).and_then(|index| self.variables.all[index].declaration.ty.as_ref());
        let value = match declared.or_else(|| self.config.types.get(name)?.ty.as_ref()) {
            Some(ty) => literal_of(&data.spelt(), ty.required()),
            None if data.is_map() => None,
            None => Some(data.flag_or_integer().unwrap_or_else(|| data.spelt())),
        };
        value.map(ExprKind::Literal).unwrap_or_else(|| {
            let help = "give text, a number, a boolean or a list of those, of the variable's type";
            self.session.report.raise(
                Code::Frontmatter,
                data.span,
                format!("this value cannot fill in `{name}`"),
                help,
            );
            ExprKind::Invalid
        })
    }

    pub(super) fn brace(&mut self, braces: Span) -> Node {
        let span = braces.at(braces.start as usize + 1..braces.end as usize - 1);
        let written = self.session.sources.text(span).to_owned();
        let name = names::normalize(&written);
        let is_custom = self
            .variables
            .position(&name)
            .is_some_and(|index| self.variables.all[index].declaration.origin == Origin::Custom);
        if written.starts_with(VARIABLE_PREFIX)
            || is_custom
            || (written == STDIN && matches!(self.fixed.kind, Kind::Step { .. }))
        {
            return Node::Print(Expr { span, kind: self.variable(&written, span) });
        }
        self.variables.single_braces.push((name, braces, self.chain.clone()));
        Node::Text(braces)
    }
}
