//! What each name in a template refers to.

use prompt_core::names::{self, STDIN, VARIABLE_PREFIX};
use prompt_core::program::LoopValue;

use super::scope::Binding;
use super::{Expr, ExprKind, FieldName, Node, Resolver};
use crate::diagnostics::{Checked, Code, Help, Problem};
use crate::discover::plan::Kind;
use crate::formats::Data;
use crate::reply::ReplyType;
use crate::source::Span;
use crate::types::{Declaration, Origin, literal_of};
use crate::{naming, syntax};

pub(crate) const SUBTRACT: &str = "to subtract, put spaces round the `-`";

const REPLY_FORMAT: &str = "REPLY_FORMAT";

pub(crate) const LOOP_VALUES: [(&str, LoopValue); 5] = [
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
            Some(context) => Ok(context),
            None if up == 0 && self.declares("this") => self.name("this", span),
None if up == 0 => self.invalid(
span,
"`this` has a value only inside `{{#each}}`, `{{#with}}` or a partial that is given a context",
"name a variable; for one that is called `this`, declare it",
),
            None => self.invalid(span, "this is the whole context, which has no value", "name a variable"),
        }
    }

    /// `@index` and its like, `up` loops out.
    pub(super) fn loop_data(&mut self, up: usize, name: &syntax::Name, span: Span) -> Checked<ExprKind> {
        let value = match name.text.as_str() {
            "index" => Some(LoopValue::Index0),
            "first" => Some(LoopValue::First),
            "last" => Some(LoopValue::Last),
            "key" => None,
            other => {
                let help =
                    format!("use `@index`, `@key`, `@first`, `@last` or `@root`\n{}", syntax::LITERAL_HELP);
                return self.invalid(name.span, &format!("`@{other}` is not supported"), &help);
            }
        };
        self.keyed_loops.extend(self.enclosing_loop(up).filter(|_| value.is_none()));
        match self.enclosing_loop(up) {
            Some(depth) => Ok(value
                .map_or(ExprKind::Key { depth, implies_map: true }, |value| ExprKind::Loop(depth, value))),
            None => self.invalid(span, "this has a value only inside a loop", "move it into `{{#each}}`"),
        }
    }

    pub(super) fn enclosing_loop(&self, up: usize) -> Option<usize> {
        self.visible().filter_map(|frame| frame.loop_depth).nth(up)
    }

    /// The value of the `#each`, `#with` or partial that is `up` levels out, or `None` for the prompt itself.
    pub(super) fn context(&self, up: usize) -> Option<ExprKind> {
        self.visible().filter_map(|frame| frame.context.as_ref()).nth(up).cloned()
    }

    /// Whether `name` is in scope, or a variable that someone declared.
    pub(super) fn declares(&self, name: &str) -> bool {
        let variable =
            self.variables.position(&names::normalize(name)).map(|index| &self.variables.all[index]);
        self.lookup(name).is_some()
            || variable.is_some_and(|variable| {
                variable.is_declared && variable.declaration.origin != Origin::BuiltIn
            })
    }

    pub(super) fn field(
        &mut self,
        base: &syntax::Expr,
        name: &syntax::Name,
        span: Span,
    ) -> Checked<ExprKind> {
        if let Some(module) = self.module(base) {
            let binding = self.member(module, name)?;
            return self.binding_value(binding, &name.text, span);
        }
        if matches!(&base.kind, syntax::ExprKind::Name(word) if word == "loop")
            && let Some(value) = self.loop_value(&name.text, span)
        {
            return value;
        }
        if matches!(base.kind, syntax::ExprKind::Context(up) if self.context(up).is_none()) {
            return self.variable(&name.text, span);
        }
        if naming::variable_name(&name.text).is_none() {
            return self.invalid(
                span,
                &format!("`{}` cannot name a field", name.text),
                "use letters, digits, `_` and `-`",
            );
        }
        Ok(ExprKind::Field(self.boxed(base), FieldName::new(&name.text)))
    }

    /// `loop.name`, or `None` where that is a field of something that the template calls `loop`.
    fn loop_value(&mut self, name: &str, span: Span) -> Option<Checked<ExprKind>> {
        let value = LOOP_VALUES.into_iter().find(|(known, _)| *known == name).map(|(_, value)| value);
        match (self.enclosing_loop(0), value) {
            (Some(depth), Some(value)) => Some(Ok(ExprKind::Loop(depth, value))),
            (None, None) => None,
            _ if self.declares("loop") => None,
            (None, Some(_)) => {
                Some(self.invalid(span, "`loop` has a value only inside a loop", "move it into `{% for %}`"))
            }
            (Some(_), None) => {
                let help = match name {
                    "revindex" | "revindex0" => {
                        "write `loop.length - loop.index0`, or `loop.length - loop.index`".into()
                    }
                    "previtem" | "nextitem" => "index the list: `xs[loop.index0 + 1]`".into(),
                    _ if name.contains('-') => SUBTRACT.into(),
                    _ => Help::hint(name, LOOP_VALUES.iter().map(|(known, _)| *known)),
                };
                Some(self.invalid(span, &format!("`loop.{name}` is not supported"), help))
            }
        }
    }

    pub(super) fn name(&mut self, written: &str, span: Span) -> Checked<ExprKind> {
        let name = names::normalize(written);

        if let Some(binding) = self.lookup(written) {
            let defined_at = self.visible().find_map(|frame| frame.defined_at.get(written).copied());
            defined_at.into_iter().for_each(|to| self.variables.note_link(span, to));
            return self.binding_value(binding, written, span);
        }
        let is_global = written.starts_with(VARIABLE_PREFIX)
            || matches!(written, "STEP_ID" | "STEP_NAME")
            || (written == REPLY_FORMAT && self.fixed.reply.is_some())
            || name.is_empty();
        match self.context(0) {
            Some(kind) if !is_global => {
                Ok(ExprKind::Field(Box::new(Expr { span, kind }), FieldName::new(written)))
            }
            _ => {
                self.note_hyphen(written, span);
                self.variable(written, span)
            }
        }
    }

    /// `n-1` is one name. That is worth a word if `n` is one too, which may be known only later.
    fn note_hyphen(&mut self, written: &str, span: Span) {
        let Some((left, right)) = written.split_once('-').filter(|_| !written.starts_with(VARIABLE_PREFIX))
        else {
            return;
        };
        let is_known = |part: &&str| part.parse::<u128>().is_ok() || self.lookup(part).is_some();
        let unknown =
            [left, right].into_iter().filter(|part| !is_known(part)).map(names::normalize).collect();
        if !self.declares(written) {
            self.variables.hyphens.push((self.mention(written.to_owned(), span), unknown));
        }
    }

    fn binding_value(&mut self, binding: Binding, written: &str, span: Span) -> Checked<ExprKind> {
        match self.value_of(binding) {
            Some(value) => Ok(value),
            None => self.invalid(
                span,
                &format!("`{written}` is a macro or an imported file, which has no value"),
                "call the macro, with parentheses",
            ),
        }
    }

    fn variable(&mut self, written: &str, span: Span) -> Checked<ExprKind> {
        let name = names::normalize(written);
        self.variables.note_site(written, span, false);
        if let Some((_, data)) = self.fixed.bound.iter().find(|(bound, _)| *bound == name) {
            return self.bound(&name, data);
        }
        let known = self.variables.position(&name);
        if let Some(index) = known.filter(|index| self.variables.all[*index].is_declared) {
            return self.used(index, &name, span);
        }
        if let Some(reply) = self.fixed.reply.filter(|_| written == REPLY_FORMAT) {
            return Ok(reply_format(reply));
        }
        if let Some(error) = self.fixed.reply_error.filter(|_| written == REPLY_FORMAT) {
            return Err(error);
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
                let near = self.near_local(&name);
                self.variables.near_locals.extend(near.map(|near| (span, near)));
            }
            if self.loader.report.denies(Code::UndeclaredVariable) {
                return Ok(ExprKind::Undeclared);
            }
        }
        let index = known.unwrap_or_else(|| {
            let mut declaration = Declaration::new(name.clone(), span);
            // A Rust field is read by its own spelling.
            if self.variables.owner.is_some() && naming::is_identifier(written) {
                written.clone_into(&mut declaration.written);
            }
            self.variables.add(declaration, false)
        });
        self.used(index, &name, span)
    }

    fn near_local(&self, name: &str) -> Option<String> {
        // Many undeclared names among many locals would take quadratic time.
        const MOST_LOCALS: usize = 64;
        let few = self.visible().filter(|frame| frame.names.len() <= MOST_LOCALS);
        let mut locals: Vec<&str> = few.flat_map(|frame| frame.names.keys()).map(String::as_str).collect();
        locals.sort_unstable();
        names::closest(name, locals).map(str::to_owned)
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

/// The schema of the user's own type is known only at run time.
fn reply_format(reply: &ReplyType) -> ExprKind {
    match reply {
        ReplyType::Schema { json, .. } => {
            ExprKind::Literal(prompt_schema::Schema::read(json).format().into())
        }
        ReplyType::Own(path) => ExprKind::Function {
            name: REPLY_FORMAT.to_owned(),
            path: format!("__p::reply::format_of::<{path}>"),
            arguments: Vec::new(),
        },
    }
}
