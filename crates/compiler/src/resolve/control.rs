//! Conditions, loops and `with`. A `match` and an `if let` become plain conditions.

use super::scope::Binding;
use super::{Branch, Expr, ExprKind, IfForm, Loop, LoopKind, Node, Resolver};
use crate::diagnostics::{Code, Problem};
use crate::source::Span;
use crate::syntax::{self, Arm, Pattern, PatternKind, With};

impl Resolver<'_, '_> {
    pub(super) fn conditions(
        &mut self,
        branches: &[syntax::Branch],
        otherwise: &[syntax::Node],
        out: &mut Vec<Node>,
    ) {
        let mut subjects = Vec::new();
        let has_elif_let = branches.iter().skip(1).any(|branch| branch.pattern.is_some());
        let form = if has_elif_let { IfForm::ElifLet } else { IfForm::Plain };
        self.push_if(form, out, |resolver| resolver.branches(branches, otherwise, &mut subjects));
        out.splice(out.len() - 1..out.len() - 1, subjects);
    }

    /// The value that an `if let` tests must be kept first, in `before`. So one after the first
    /// branch starts an `if` of its own, inside `else`.
    fn branches(
        &mut self,
        branches: &[syntax::Branch],
        otherwise: &[syntax::Node],
        before: &mut Vec<Node>,
    ) -> (Vec<Branch>, Vec<Node>) {
        let mut resolved = Vec::new();
        for (at, branch) in branches.iter().enumerate() {
            resolved.push(match &branch.pattern {
                None => Branch { test: self.expr(&branch.test), body: self.block(&branch.body) },
                Some(pattern) if at == 0 => {
                    let subject = self.subject(&branch.test, before);
                    self.arm(&subject, std::slice::from_ref(pattern), &branch.body)
                }
                Some(pattern) => {
                    let rest = self.deeper(pattern.span, |resolver, out| {
                        resolver.conditions(&branches[at..], otherwise, out)
                    });
                    return (resolved, rest);
                }
            });
        }
        (resolved, self.block(otherwise))
    }

    /// `expr`, kept so that it is evaluated once.
    fn subject(&mut self, expr: &syntax::Expr, out: &mut Vec<Node>) -> Expr {
        let value = self.expr(expr);
        Expr { span: expr.span, kind: ExprKind::Local(self.keep(value, out)) }
    }

    pub(super) fn arms(&mut self, span: Span, subject: &syntax::Expr, arms: &[Arm], out: &mut Vec<Node>) {
        let subject = self.subject(subject, out);
        let is_rest = |arm: &Arm| {
            arm.patterns.is_empty()
                || arm.patterns.iter().any(|each| matches!(each.kind, PatternKind::Wildcard))
        };
        if let Some(unreachable) = arms.iter().skip_while(|arm| !is_rest(arm)).nth(1) {
            let span = unreachable.patterns.first().map_or(span, |pattern| pattern.span);
            self.fail(Problem::new(
                Code::Syntax,
                span,
                "an earlier arm takes every value",
                "move `when _` to the end",
            ));
        }
        let patterns =
            arms.iter().filter(|arm| !is_rest(arm)).flat_map(|arm| arm.patterns.iter().cloned()).collect();
        out.push(Node::Exhaustive {
            span,
            subject: subject.clone(),
            patterns,
            is_open: arms.iter().any(is_rest),
        });
        let whens = arms.iter().map_while(|arm| Some(arm.patterns.first()?.span)).collect();
        self.push_if(IfForm::Match(whens), out, |resolver| {
            let mut branches: Vec<Branch> =
                arms.iter().map(|arm| resolver.arm(&subject, &arm.patterns, &arm.body)).collect();
            // Since the arms cover every value, the last takes whatever is left.
            let last = branches.pop();
            (branches, last.map(|last| last.body).unwrap_or_default())
        });
    }

    fn arm(&mut self, subject: &Expr, patterns: &[Pattern], body: &[syntax::Node]) -> Branch {
        let mut payloads = Vec::new();
        for pattern in patterns {
            let PatternKind::Variant { bindings, .. } = &pattern.kind else { continue };
            for syntax::Binding { field, name, is_shorthand } in bindings {
                if *is_shorthand && let Some(index) = &mut self.variables.index {
                    index.shorthands.push(name.span);
                }
                if patterns.len() > 1 {
                    self.fail(Problem::new(
                        Code::Syntax,
                        name.span,
                        "patterns that share an arm cannot name fields",
                        "give each its own `when`",
                    ));
                }
                let payload =
                    ExprKind::Payload(Box::new(subject.clone()), Box::new(pattern.clone()), field.clone());
                payloads.push((name, payload));
            }
        }
        let body = self.with_values(payloads, |resolver| resolver.block(body));
        let matches = |pattern: &Pattern| {
            subject.clone().wrap(|subject| ExprKind::Matches(subject, Box::new(pattern.clone())))
        };
        let test = match patterns {
            [only] => matches(only),
            _ => Expr { span: subject.span, kind: ExprKind::Any(patterns.iter().map(matches).collect()) },
        };
        Branch { test, body }
    }

    pub(super) fn each(&mut self, each: &syntax::Loop) -> Loop {
        let kind = match each.names.len() {
            _ if each.is_context => LoopKind::Values,
            2 => LoopKind::Entries,
            _ => LoopKind::Items,
        };
        let list = self.expr(if kind == LoopKind::Entries { without_items(&each.list) } else { &each.list });
        let depth = self.loops;
        let (item, key) = (ExprKind::Item(depth), ExprKind::Key { depth, implies_map: false });
        self.loops += 1;
        let (test, body) = self.nested(|resolver| {
            let values = if kind == LoopKind::Entries { [key, item.clone()] } else { [item.clone(), key] };
            for (name, value) in each.names.iter().zip(values) {
                resolver.define(name, Binding::Value(value));
            }
            // `loop` counts the items that pass the test, so the test cannot use it.
            let test = each.test.as_ref().map(|test| resolver.expr(test));
            resolver.current().loop_depth = Some(depth);
            resolver.current().context = each.is_context.then_some(item);
            (test, resolver.block(&each.body))
        });
        self.loops -= 1;
        let reads_key = self.keyed_loops.remove(&depth) || each.names.len() > 1;
        Loop {
            list,
            kind,
            reads_key,
            test,
            body,
            otherwise: self.nested(|resolver| resolver.block(&each.otherwise)),
        }
    }

    pub(super) fn with(&mut self, with: &With, out: &mut Vec<Node>) {
        let Some(context) = &with.context else {
            return self.nested(|resolver| {
                for syntax::Argument { name, value } in &with.values {
                    let value = resolver.expr(value);
                    name.iter().for_each(|name| resolver.set(name, value.clone(), out));
                }
                out.extend(resolver.block(&with.body));
            });
        };
        let test = self.subject(&context.value, out);
        self.push_if(IfForm::Plain, out, |resolver| {
            let body = resolver.nested(|resolver| {
                resolver.current().context = Some(test.kind.clone());
                if let Some(name) = &context.name {
                    resolver.define(name, Binding::Value(test.kind.clone()));
                }
                resolver.block(&with.body)
            });
            (vec![Branch { test, body }], resolver.block(&with.otherwise))
        });
    }
}

/// The map in `map | items` or `map.items()`.
fn without_items(list: &syntax::Expr) -> &syntax::Expr {
    if let syntax::ExprKind::Filter(map, call) | syntax::ExprKind::Method(map, call) = &list.kind
        && call.name.text == "items"
        && call.arguments.is_empty()
    {
        return map;
    }
    list
}
