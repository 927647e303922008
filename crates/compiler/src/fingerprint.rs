//! One spelling for each composed template, which fingerprints cover and `promptc diff` shows.
//!
//! Users store fingerprints, so this spelling must never change.

use std::collections::HashMap;
use std::fmt::Write as _;

use prompt_core::Value;
use prompt_core::filters::table::GUARDS;

use prompt_core::program::own::{OwnOp, View};
use prompt_core::program::types::{Field, Type};
use prompt_core::program::workflow::Workflow;
use prompt_core::program::{Expr, FilterCall, LoopValue, Node};
use prompt_core::value::operation::Op;
use prompt_core::value::scalar::Comparison;

pub(crate) fn fingerprint(text: &str) -> String {
    let digest: [u8; 32] = hmac_sha256::Hash::hash(text.as_bytes());
    let (halves, _) = digest.as_chunks::<16>();
    format!("sha256:{:032x}{:032x}", u128::from_be_bytes(halves[0]), u128::from_be_bytes(halves[1]))
}

/// What decides how a run goes. Comments, descriptions and layout do not.
pub(crate) fn workflow(workflow: &Workflow) -> String {
    let params = workflow.params.iter().map(|param| {
        Value::from([
            (&param.name).into(),
            param.ty.name().into(),
            param.required.into(),
            Value::from(param.default.as_ref()),
        ])
    });
    let steps = workflow.steps.iter().map(|step| {
        let (capture, schema) = (step.capture_as.as_ref().into(), step.success_schema.as_ref().into());
        Value::from([(&step.id).into(), (&step.call).into(), step.input.written(), capture, schema])
    });
    Value::from([params.collect::<Value<'_>>(), steps.collect()]).to_json()
}

pub(crate) fn template(nodes: &[Node], text: &str, variables: &[Field]) -> String {
    let mut printer = Printer {
        out: String::new(),
        fixed_from: 0,
        text,
        variables,
        items: Vec::new(),
        locals: HashMap::new(),
        outer: None,
    };
    printer.nodes(nodes);
    printer.tag(format_args!(""));
    printer.out
}

struct Printer<'p, 'o> {
    out: String,
    /// Where the fixed text since the last tag begins.
    fixed_from: usize,
    text: &'p str,
    variables: &'p [Field],
    /// The type of each enclosing loop's item, where it is stored in a field.
    items: Vec<Option<&'p Type>>,
    /// The same for each slot.
    locals: HashMap<usize, Option<&'p Type>>,
    outer: Option<&'o Printer<'p, 'o>>,
}

impl<'p> Printer<'p, '_> {
    /// A printer for what lies inside an expression.
    fn inner(&self) -> Printer<'p, '_> {
        Printer {
            out: String::new(),
            fixed_from: 0,
            items: self.items.clone(),
            locals: HashMap::new(),
            outer: Some(self),
            ..*self
        }
    }

    /// Writes a tag, first escaping any fixed text before it that would read as one.
    fn tag(&mut self, tag: std::fmt::Arguments<'_>) {
        let fixed = &self.out[self.fixed_from..];
        if fixed.contains('{') && (fixed.contains("{{") || fixed.contains("{%")) {
            let escaped = fixed.replace("{{", "{{ \"{{\" }}").replace("{%", "{{ \"{%\" }}");
            self.out.replace_range(self.fixed_from.., &escaped);
        }
        let _ = self.out.write_fmt(tag);
        self.fixed_from = self.out.len();
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(from, to) => self.out.push_str(&self.text[*from..*to]),
                Node::Print(expr) => self.tag(format_args!("{{{{ {} }}}}", self.expr(expr))),
                Node::If(branches, otherwise) => {
                    for (index, (test, body)) in branches.iter().enumerate() {
                        self.tag(format_args!(
                            "{{% {} {} %}}",
                            if index == 0 { "if" } else { "elif" },
                            self.expr(test)
                        ));
                        self.nodes(body);
                    }
                    self.end(otherwise, "if");
                }
                Node::For(list, body, otherwise) => {
                    self.tag(format_args!("{{% for item{} in {} %}}", self.items.len() + 1, self.expr(list)));
                    self.items.push(self.stored_type(list).and_then(Type::item));
                    self.nodes(body);
                    self.items.pop();
                    self.end(otherwise, "for");
                }
                Node::Filter(filters, body) => {
                    self.block("filter", &format!(" {}", self.filters(filters)), body)
                }
                Node::Trim(body) => self.nodes(body),
                Node::Message(role, body) => {
                    self.block("message", &format!(" \"{role}\""), body);
                    self.tag(format_args!("\n"));
                }
                Node::Suffix(body) => self.block("suffix", "", body),
                Node::Let(slot, value) => {
                    self.locals.insert(*slot, self.stored_type(value));
                    self.tag(format_args!("{{% set local{} = {} %}}", slot + 1, self.expr(value)));
                }
                Node::Priority(level, body) => {
                    self.block("priority", &format!(" {}", self.expr(level)), body)
                }
                Node::Cache => self.tag(format_args!("{{% cache %}}")),
                Node::Probe(_) => {}
                Node::History => self.tag(format_args!("{{% history %}}")),
                Node::Media(media) => self.tag(format_args!("{{% media {} %}}", self.expr(media))),
            }
        }
    }

    fn block(&mut self, name: &str, arguments: &str, body: &[Node]) {
        self.tag(format_args!("{{% {name}{arguments} %}}"));
        self.nodes(body);
        self.end(&[], name);
    }

    fn end(&mut self, otherwise: &[Node], name: &str) {
        if !otherwise.is_empty() {
            self.tag(format_args!("{{% else %}}"));
            self.nodes(otherwise);
        }
        self.tag(format_args!("{{% end{name} %}}"));
    }

    fn expr(&self, expr: &Expr) -> String {
        let operand = |inner: &Expr| match inner {
            Expr::Defined(_)
            | Expr::Not(_)
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::Compare(..)
            | Expr::In(..)
            | Expr::Choose(..)
            | Expr::Or(..)
            | Expr::And(..)
            | Expr::Apply(..) => format!("({})", self.expr(inner)),
            _ => self.expr(inner),
        };
        let joined =
            |parts: &[Expr], word: &str| parts.iter().map(operand).collect::<Vec<String>>().join(word);
        match expr {
            Expr::Const(value) => value.to_json(),
            Expr::Variable(index) => self.variables[*index].name.clone(),
            Expr::Item(depth) => format!("item{}", depth + 1),
            Expr::Loop(depth, value) => {
                let name = match value {
                    LoopValue::Index => "index",
                    LoopValue::Index0 => "index0",
                    LoopValue::First => "first",
                    LoopValue::Last => "last",
                    LoopValue::Length => "length",
                };
                format!("loop{}.{name}", depth + 1)
            }
            Expr::Field(base, _, name) => format!("{}.{name}", operand(base)),
            Expr::Default(value, fallback) => {
                format!("{} | default({})", operand(value), self.expr(fallback))
            }
            Expr::Length(of) => format!("{} | length", operand(of)),
            Expr::Join(list, separator) => {
                format!("{} | join({})", operand(list), Value::from(separator).to_json())
            }
            Expr::Json(of) => format!(
                "{} | json{}",
                operand(of),
                self.stored_type(of).map(respelt_keys).unwrap_or_default()
            ),
            Expr::Filter(of, filters) if filters.iter().all(|call| GUARDS.contains(&call.filter)) => {
                self.expr(of)
            }
            Expr::Filter(of, filters) => format!("{} | {}", operand(of), self.filters(filters)),
            Expr::Defined(of) => format!("{} is defined", operand(of)),
            Expr::Not(of) => format!("not {}", operand(of)),
            Expr::All(parts) => joined(parts, " and "),
            Expr::Any(parts) => joined(parts, " or "),
            Expr::Compare(left, comparison, right) => {
                let sign = match comparison {
                    Comparison::Eq => "==",
                    Comparison::Ne => "!=",
                    Comparison::Lt => "<",
                    Comparison::Le => "<=",
                    Comparison::Gt => ">",
                    Comparison::Ge => ">=",
                };
                format!("{} {sign} {}", operand(left), operand(right))
            }
            Expr::In(part, whole) => format!("{} in {}", operand(part), operand(whole)),
            Expr::Own(access) => match (&access.op, &access.operands[..]) {
                (OwnOp::Call(function), arguments) => {
                    format!("{}({})", function.name, joined(arguments, ", "))
                }
                // These say how a value is read, and not which.
                (
                    OwnOp::Unwrap
                    | OwnOp::Truth
                    | OwnOp::Scalar(_)
                    | OwnOp::Serialize
                    | OwnOp::Items(View::Keys),
                    [of],
                ) => self.expr(of),
                (op, [of]) => format!("{}{}", operand(of), op.key()),
                (op, operands) => format!("({}){}", joined(operands, ", "), op.key()),
            },
            Expr::Local(slot) => format!("local{}", slot + 1),
            Expr::Key(depth) => format!("key{}", depth + 1),
            Expr::Block(nodes) => {
                let mut inner = self.inner();
                inner.block("capture", "", nodes);
                inner.out
            }
            Expr::Choose(test, yes, no) => {
                format!("{} if {} else {}", operand(yes), operand(test), operand(no))
            }
            Expr::Or(first, second) => format!("{} or else {}", operand(first), operand(second)),
            Expr::And(first, second) => format!("{} and then {}", operand(first), operand(second)),
            Expr::Apply(op, operands) if operands.len() == 1 => {
                format!("{} {}", joined(operands, ""), operator(*op))
            }
            Expr::Apply(op, operands) => joined(operands, &format!(" {} ", operator(*op))),
            Expr::Index(of, key) => format!("{}[{}]", operand(of), self.expr(key)),
            Expr::Slice(of, from, to) => format!("{}[{}:{}]", operand(of), self.expr(from), self.expr(to)),
            Expr::Reverse(of) => format!("{} | reverse", operand(of)),
            Expr::Select(of, each) | Expr::Project(of, each) => {
                let mut inner = self.inner();
                inner.items.push(self.stored_type(of).and_then(Type::item));
                let name = if matches!(expr, Expr::Select(..)) { "select" } else { "map" };
                format!("{} | {name}({})", operand(of), inner.expr(each))
            }
        }
    }

    fn stored_type(&self, expr: &Expr) -> Option<&'p Type> {
        let ty = if let Expr::Variable(index) = expr {
            &self.variables[*index].ty
        } else if let Expr::Item(depth) = expr {
            (*self.items.get(*depth)?)?
        } else if let Expr::Local(slot) = expr {
            (*std::iter::successors(Some(self), |printer| printer.outer)
                .find_map(|printer| printer.locals.get(slot))?)?
        } else if let Expr::Choose(_, yes, no) = expr {
            self.stored_type(yes).or_else(|| self.stored_type(no))?
        } else if let Expr::Index(of, _) = expr {
            self.stored_type(of)?.item()?
        } else if let Expr::Field(base, index, _) = expr {
            let Type::Struct(named) = self.stored_type(base)? else { return None };
            &named.fields.get(*index)?.ty
        } else {
            // Whatever else gives a list or a struct takes it from its first operand.
            self.stored_type(expr.operands().first()?)?
        };
        Some(ty.required())
    }

    /// A filter's first argument is always spelt, and later ones up to the last that is not its default.
    /// So a filter can gain a parameter without changing any fingerprint.
    fn filters(&self, calls: &[FilterCall]) -> String {
        let spell = |call: &FilterCall| {
            let params = call.filter.row.signature.params;
            let differs =
                |at: &usize| *at == 0 || call.arguments[*at].constant() != Some(&params[*at].default.into());
            let Some(last) = (0..call.arguments.len()).rfind(differs) else {
                return call.filter.name().to_owned();
            };
            let arguments: Vec<String> =
                call.arguments[..=last].iter().map(|argument| self.expr(argument)).collect();
            format!("{}({})", call.filter.name(), arguments.join(", "))
        };
        calls
            .iter()
            .filter(|call| !GUARDS.contains(&call.filter))
            .map(spell)
            .collect::<Vec<String>>()
            .join(" | ")
    }
}

fn operator(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::FloorDivide => "//",
        Op::Remainder => "%",
        Op::Abs => "| abs",
        Op::Round => "rounded to",
        Op::StartsWith => "is startingwith",
        Op::EndsWith => "is endingwith",
        Op::Character => "at",
        Op::Substring => "..",
    }
}

/// The keys in `ty` that are not in snake case, each after a space. They are part of the text.
fn respelt_keys(ty: &Type) -> String {
    match (ty.required(), ty.required().item()) {
        (Type::Struct(named), _) => {
            let keys = |field: &Field| {
                field
                    .spelling
                    .iter()
                    .map(|key| format!(" {}", Value::from(key).to_json()))
                    .collect::<String>()
                    + &respelt_keys(&field.ty)
            };
            named.fields.iter().map(keys).collect()
        }
        (_, item) => item.map(respelt_keys).unwrap_or_default(),
    }
}
