//! What a schema asks of a value beyond its shape.

use prompt_core::Value;

use crate::parts::{Parts, entries, has_shapes, items};
use crate::read::Reader;
use crate::{Id, Json, Kind};

#[derive(Clone, Debug)]
pub enum Rule {
    Bound(Bound, Json),
    MultipleOf(Json),
    AtLeast(usize, Counted),
    AtMost(usize, Counted),
    Pattern(String),
    Unique,
    /// An `enum` with a list or an object in it.
    Among(Vec<Json>),
    /// The shapes of the first items, and that of the rest.
    Prefix(Vec<Id>, Id),
    Contains {
        item: Id,
        least: usize,
        most: usize,
    },
    Keys(Id),
    /// The shape of the values whose keys match each pattern, and of those that match none and are not `known`.
    Patterns {
        patterns: Vec<(String, Id)>,
        known: Vec<String>,
        rest: Id,
    },
    /// Where the key is present, so are the others.
    Needs(String, Vec<String>),
    /// Where the key is present, the whole object has the shape.
    Implies(String, Id),
    Not(Id),
    AnyOf {
        arms: Vec<Id>,
        is_exclusive: bool,
    },
    If {
        test: Id,
        then: Id,
        otherwise: Id,
    },
    /// Why no value can be shown to fit.
    Uncheckable(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Minimum,
    Maximum,
    Above,
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counted {
    Characters,
    Items,
    Keys,
}

impl Bound {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Minimum => "minimum",
            Self::Maximum => "maximum",
            Self::Above => "exclusiveMinimum",
            Self::Below => "exclusiveMaximum",
        }
    }
}

impl Counted {
    /// What follows `min` or `max` in its keywords.
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Characters => "Length",
            Self::Items => "Items",
            Self::Keys => "Properties",
        }
    }

    fn of(self, count: usize) -> String {
        let noun = match self {
            Self::Characters => "character",
            Self::Items => "item",
            Self::Keys => "key",
        };
        format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
    }
}

impl Rule {
    /// The rule in a few words, if it is simple enough.
    pub fn phrase(&self) -> Option<String> {
        Some(match self {
            Self::Bound(Bound::Minimum, limit) => format!("at least {}", limit.to_json()),
            Self::Bound(Bound::Maximum, limit) => format!("at most {}", limit.to_json()),
            Self::Bound(Bound::Above, limit) => format!("more than {}", limit.to_json()),
            Self::Bound(Bound::Below, limit) => format!("less than {}", limit.to_json()),
            Self::MultipleOf(step) => format!("a multiple of {}", step.to_json()),
            Self::AtLeast(count, counted) => format!("at least {}", counted.of(*count)),
            Self::AtMost(count, counted) => format!("at most {}", counted.of(*count)),
            Self::Pattern(pattern) => format!("a match for /{pattern}/"),
            Self::Unique => "no item twice".to_owned(),
            Self::Among(values) => format!("one of {}", Value::List(values.clone()).to_json()),
            Self::Needs(key, others) => format!("`{}` wherever there is `{key}`", others.join("` and `")),
            Self::Prefix(..)
            | Self::Contains { .. }
            | Self::Keys(_)
            | Self::Patterns { .. }
            | Self::Implies(..)
            | Self::Not(_)
            | Self::AnyOf { .. }
            | Self::If { .. }
            | Self::Uncheckable(_) => return None,
        })
    }
}

fn count(json: &Json) -> Option<usize> {
    match json {
        Value::Int(count) => usize::try_from(*count).ok(),
        Value::F64(count) => Some(*count as usize),
        // As Gemini's schemas have it.
        Value::Text(count) => count.parse().ok(),
        _ => None,
    }
}

fn is_number(json: &&Json) -> bool {
    matches!(json, Value::Int(_) | Value::F64(_))
}

impl<'j> Reader<'j> {
    pub(crate) fn rules(&mut self, parts: &Parts<'j>, kind: &Kind) -> Vec<Rule> {
        let mut rules = Vec::new();
        let is_any = matches!(kind, Kind::Any);
        rules.extend(
            parts
                .values()
                .filter(|_| is_any)
                .map(|values| Rule::Among(values.into_iter().cloned().collect())),
        );
        for part in &parts.all {
            if is_any || matches!(kind, Kind::Integer(_) | Kind::Number { .. } | Kind::Choice(_)) {
                number_rules(part, &mut rules);
            }
            if is_any || matches!(kind, Kind::Text | Kind::Choice(_)) {
                count_rules(part, Counted::Characters, &mut rules);
                rules.extend(
                    part.get("pattern")
                        .and_then(Value::as_str)
                        .map(|pattern| Rule::Pattern(pattern.to_owned())),
                );
            }
            if is_any || matches!(kind, Kind::List(_)) {
                self.list_rules(part, &mut rules);
            }
            if is_any || matches!(kind, Kind::Struct(_) | Kind::Map(_)) {
                self.object_rules(part, &mut rules);
            }
            self.conditions(part, &mut rules);
        }
        rules
    }

    fn list_rules(&mut self, part: &'j Json, rules: &mut Vec<Rule>) {
        count_rules(part, Counted::Items, rules);
        rules.extend((part.get("uniqueItems") == Some(&Value::Bool(true))).then_some(Rule::Unique));
        // Older drafts call them `items` and `additionalItems`.
        for (first, rest) in [("prefixItems", "items"), ("items", "additionalItems")] {
            if let Some(Value::List(first)) = part.get(first) {
                let first = first.iter().map(|item| self.of([item])).collect();
                rules.push(Rule::Prefix(first, self.of(part.get(rest))));
            }
        }
        if let Some(item) = part.get("contains") {
            let [least, most] =
                ["minContains", "maxContains"].map(|keyword| part.get(keyword).and_then(count));
            rules.push(Rule::Contains {
                item: self.of([item]),
                least: least.unwrap_or(1),
                most: most.unwrap_or(usize::MAX),
            });
        }
    }

    fn object_rules(&mut self, part: &'j Json, rules: &mut Vec<Rule>) {
        count_rules(part, Counted::Keys, rules);
        rules.extend(part.get("propertyNames").map(|keys| Rule::Keys(self.of([keys]))));
        if let Some(patterns) = part.get("patternProperties") {
            rules.push(Rule::Patterns {
                patterns: entries(patterns)
                    .iter()
                    .map(|(pattern, value)| (pattern.to_string(), self.of([value])))
                    .collect(),
                known: part
                    .get("properties")
                    .into_iter()
                    .flat_map(entries)
                    .map(|(key, _)| key.to_string())
                    .collect(),
                rest: self.of(part.get("additionalProperties")),
            });
        }
        let dependents = ["dependentRequired", "dependentSchemas", "dependencies"]
            .into_iter()
            .filter_map(|keyword| part.get(keyword));
        for (key, dependent) in dependents.flat_map(entries) {
            rules.push(match dependent {
                Value::List(others) => Rule::Needs(
                    key.to_string(),
                    others.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
                ),
                schema => Rule::Implies(key.to_string(), self.of([schema])),
            });
        }
    }

    fn conditions(&mut self, part: &'j Json, rules: &mut Vec<Rule>) {
        rules.extend(part.get("not").map(|schema| Rule::Not(self.of([schema]))));
        if let Some(test) = part.get("if") {
            rules.push(Rule::If {
                test: self.of([test]),
                then: self.of(part.get("then")),
                otherwise: self.of(part.get("else")),
            });
        }
        for keyword in ["anyOf", "oneOf"] {
            if let Some(list) = part.get(keyword).filter(|list| !has_shapes(list)) {
                let arms = items(list).iter().map(|arm| self.of([arm])).collect();
                rules.push(Rule::AnyOf { arms, is_exclusive: keyword == "oneOf" });
            }
        }
        let unknown = ["$dynamicRef", "$recursiveRef", "unevaluatedItems"]
            .into_iter()
            .find(|keyword| part.get(keyword).is_some());
        rules.extend(unknown.map(|keyword| Rule::Uncheckable(format!("`{keyword}` is not supported"))));
    }
}

fn number_rules(part: &Json, rules: &mut Vec<Rule>) {
    for (bound, exclusive) in [(Bound::Minimum, Bound::Above), (Bound::Maximum, Bound::Below)] {
        // Draft 4 and OpenAPI 3.0 have a flag beside the bound.
        let flagged =
            if part.get(exclusive.keyword()) == Some(&Value::Bool(true)) { exclusive } else { bound };
        for (keyword, bound) in [(bound.keyword(), flagged), (exclusive.keyword(), exclusive)] {
            rules.extend(part.get(keyword).filter(is_number).map(|limit| Rule::Bound(bound, limit.clone())));
        }
    }
    rules.extend(part.get("multipleOf").filter(is_number).cloned().map(Rule::MultipleOf));
}

fn count_rules(part: &Json, counted: Counted, rules: &mut Vec<Rule>) {
    let limit = |prefix: &str| part.get(&format!("{prefix}{}", counted.keyword())).and_then(count);
    rules.extend(limit("min").map(|count| Rule::AtLeast(count, counted)));
    rules.extend(limit("max").map(|count| Rule::AtMost(count, counted)));
}
