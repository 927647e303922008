//! What each name in a template refers to.

use prompt_core::names::{self, STDIN, VARIABLE_PREFIX};
use prompt_core::program::LoopValue;

use super::{Expr, ExprKind, FieldName, Node, Resolver};
use crate::diagnostics::{Checked, Code, Problem};
use crate::discover::plan::Kind;
use crate::formats::Data;
use crate::source::Span;
use crate::types::{Declaration, Origin, literal_of};
use crate::{naming, syntax};

const LOOP_VALUES: [(&str, LoopValue); 5] = [
    ("index", LoopValue::Index),
    ("index0", LoopValue::Index0),
    ("first", LoopValue::First),
    ("last", LoopValue::Last),
    ("length", LoopValue::Length),
];

impl Resolver<'_, '_> {
    /// `this`, or the context `up` levels out.
    pub(super) fn this(&mut self, up: usize, span: Span) -> Checked<ExprKind> {
        match self.context(up) {
            Some(depth) => Ok(ExprKind::Item(depth)),
            None if up == 0 => self.name("this", span),
            None => self.invalid(span, "this is the whole context, which has no value", "name a variable"),
        }
    }

    /// `@index` and its like, `up` loops out.
    pub(super) fn loop_data(&mut self, up: usize, name: &syntax::Name, span: Span) -> Checked<ExprKind> {
        let value = match name.text.as_str() {
            "index" => LoopValue::Index0,
            "first" => LoopValue::First,
            "last" => LoopValue::Last,
            other => {
                let help = format!("use `@index`, `@first`, `@last` or `@root`\n{}", syntax::LITERAL_HELP);
                return self.invalid(name.span, &format!("`@{other}` is not supported"), &help);
            }
        };
        match self.loops.len().checked_sub(up + 1) {
            Some(depth) => Ok(ExprKind::Loop(depth, value)),
            None => self.invalid(span, "this has a value only inside a loop", "move it into `{{#each}}`"),
        }
    }

    /// The depth of the `{{#each}}` that is `up` levels out, or `None` for the prompt itself.
    fn context(&self, up: usize) -> Option<usize> {
        (0..self.loops.len()).rev().filter(|depth| self.loops[*depth].is_context).nth(up)
    }

    fn item(&self, name: &str) -> Option<usize> {
        self.loops.iter().rposition(|scope| scope.item.as_deref() == Some(name))
    }

    /// Whether `name` is a loop's item or a variable that someone declared.
    pub(super) fn declares(&self, name: &str) -> bool {
        let variable = self.variables.position(name).map(|index| &self.variables.all[index]);
        self.item(name).is_some()
            || variable.is_some_and(|variable| {
                variable.is_declared && variable.declaration.origin != Origin::BuiltIn
            })
    }

    pub(super) fn field(&mut self, base: &syntax::Expr, name: &str, span: Span) -> Checked<ExprKind> {
        let loop_value = LOOP_VALUES.into_iter().find(|(known, _)| *known == name).map(|(_, value)| value);
        match (&base.kind, self.loops.len().checked_sub(1), loop_value) {
            (syntax::ExprKind::Name(word), Some(depth), Some(value)) if word == "loop" => {
                Ok(ExprKind::Loop(depth, value))
            }
            (syntax::ExprKind::Name(word), Some(_), None) if word == "loop" && !self.declares(word) => self
                .invalid(
                    span,
                    &format!("`loop.{name}` is not supported"),
                    &names::hint(name, LOOP_VALUES.iter().map(|(known, _)| *known)),
                ),
            (syntax::ExprKind::Name(word), None, Some(_)) if word == "loop" && !self.declares(word) => {
                self.invalid(span, "`loop` has a value only inside a loop", "move it into `{% for %}`")
            }
            (syntax::ExprKind::Context(up), ..) if self.context(*up).is_none() => self.variable(name, span),
            _ if name.bytes().all(|byte| byte.is_ascii_digit()) => self.invalid(
                span,
                "indexing is not supported",
                "loop over the list, or pass the item as its own variable",
            ),
            _ => match naming::variable_name(name) {
                Some(normal) => Ok(ExprKind::Field(
                    self.boxed(base),
                    FieldName { name: normal, written: name.to_owned() },
                )),
                None => self.invalid(
                    span,
                    &format!("`{name}` cannot name a field"),
                    "use letters, digits, `_` and `-`",
                ),
            },
        }
    }

    pub(super) fn name(&mut self, written: &str, span: Span) -> Checked<ExprKind> {
        if self.loops.is_empty() {
            return self.variable(written, span);
        }
        let name = names::normalize(written);
        let is_global = written.starts_with(VARIABLE_PREFIX)
            || matches!(written, "STEP_ID" | "STEP_NAME")
            || name.is_empty();
        match (self.item(&name), self.context(0)) {
            (Some(depth), _) => Ok(ExprKind::Item(depth)),
            (None, Some(depth)) if !is_global => Ok(ExprKind::Field(
                Box::new(Expr { span, kind: ExprKind::Item(depth) }),
                FieldName { name, written: written.to_owned() },
            )),
            _ => self.variable(written, span),
        }
    }

    fn variable(&mut self, written: &str, span: Span) -> Checked<ExprKind> {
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
            ("STEP_ID", _) => return Ok(ExprKind::Literal(self.fixed.id.to_owned().into())),
            ("STEP_NAME", _) => return Ok(ExprKind::Literal(self.fixed.name.to_owned().into())),
            _ if name == "model" && !self.config.models.is_empty() => {
                self.tests_model = true;
                return Ok(ExprKind::Model);
            }
            _ if name.is_empty() => {
                return self.invalid(
                    span,
                    &format!("`{written}` cannot name a variable"),
                    "a name needs a letter",
                );
            }
            (_, Kind::Step { .. }) if name == STDIN && !self.fixed.is_override => true,
            _ => self.variables.declared_at.is_none(),
        };
        if !may_be_inferred {
            if self.variables.mentioned.insert((span.file, name.clone())) {
                self.variables.undeclared.push(self.mention(name.clone(), span));
            }
            if self.loader.report.denies(Code::UndeclaredVariable) {
                return Ok(ExprKind::Undeclared);
            }
        }
        let index = known.unwrap_or_else(|| self.variables.add(Declaration::new(name.clone(), span), false));
        self.used(index, &name, span)
    }

    fn used(&mut self, index: usize, name: &str, span: Span) -> Checked<ExprKind> {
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
            let problem = problem.see_if(self.variables.declared_at, "the step is here");
            self.loader.report.add(problem.through(&self.chain));
        }
        Ok(ExprKind::Variable(index))
    }

    fn bound(&mut self, name: &str, data: &Data) -> Checked<ExprKind> {
        let declared =
            self.variables.position(name).and_then(|index| self.variables.all[index].declaration.ty.as_ref());
        let value = match declared.or_else(|| self.config.types.get(name)?.ty.as_ref()) {
            Some(ty) => literal_of(&data.spelt(), ty.required()),
            None if data.is_map() => None,
            None => Some(data.flag_or_integer().unwrap_or_else(|| data.spelt())),
        };
        value.map(ExprKind::Literal).ok_or_else(|| {
            let message = format!("this value cannot fill in `{name}`");
            let help = "give text, a number, a boolean or a list of those, of the variable's type";
            self.loader.report.fail(Problem::new(Code::Frontmatter, data.span, message, help))
        })
    }

    pub(super) fn brace(&mut self, braces: Span) -> Node {
        let span = braces.at(braces.start as usize + 1..braces.end as usize - 1);
        let written = self.loader.sources.text(span).to_owned();
        let name = names::normalize(&written);
        let is_custom = self
            .variables
            .position(&name)
            .is_some_and(|index| self.variables.all[index].declaration.origin == Origin::Custom);
        if written.starts_with(VARIABLE_PREFIX)
            || is_custom
            || (written == STDIN && matches!(self.fixed.kind, Kind::Step { .. }))
        {
            return Node::Print(Expr {
                span,
                kind: self.variable(&written, span).unwrap_or_else(ExprKind::Error),
            });
        }
        self.variables.single_braces.push(self.mention(name, braces));
        Node::Text(braces)
    }
}
