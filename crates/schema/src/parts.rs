//! The schemas that apply to one value, with `$ref` and `allOf` followed.

use prompt_core::Value;

use crate::Json;

/// Keywords that say nothing about which values fit.
const NOTES: [&str; 13] = [
    "title",
    "description",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "$comment",
    "$id",
    "$schema",
    "$defs",
    "definitions",
    "discriminator",
];
const UNIONS: [&str; 2] = ["oneOf", "anyOf"];
const OBJECT_KEYWORDS: [&str; 6] =
    ["properties", "required", "additionalProperties", "patternProperties", "minProperties", "maxProperties"];
const ARRAY_KEYWORDS: [&str; 3] = ["items", "prefixItems", "contains"];
const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];

#[derive(Clone, Default)]
pub(crate) struct Parts<'j> {
    pub all: Vec<&'j Json>,
    pub title: Option<&'j str>,
    pub description: Option<&'j str>,
    /// The lists of arms of which one has been chosen, and so is among `all`.
    pub chosen: Vec<&'j Json>,
    /// The one of several types that has been chosen.
    pub only: Option<&'static str>,
    pub excludes_null: bool,
    /// A reference that leads nowhere.
    pub dangling: Option<&'j str>,
}

/// The first `oneOf` or `anyOf` that is still to choose from.
pub(crate) struct Arms<'j> {
    pub list: &'j Json,
    /// Those that are not `null`.
    pub others: Vec<&'j Json>,
    pub has_null: bool,
    pub is_exclusive: bool,
}

pub(crate) fn entries(json: &Json) -> &[(std::borrow::Cow<'static, str>, Json)] {
    if let Value::Map(entries) = json { entries } else { &[] }
}

pub(crate) fn items(json: &Json) -> &[Json] {
    if let Value::List(items) = json { items } else { &[] }
}

/// Whether the arms differ in shape. If not, as with a choice of `required` keys, they are only a rule.
pub(crate) fn has_shapes(arms: &Json) -> bool {
    let keywords = ["type", "properties", "items", "const", "enum", "$ref", "allOf", "anyOf", "oneOf"];
    items(arms).iter().any(|arm| keywords.iter().any(|key| arm.get(key).is_some()))
}

impl<'j> Parts<'j> {
    pub fn of(root: &'j Json, schemas: impl IntoIterator<Item = &'j Json>) -> Self {
        let mut parts = Self::default();
        schemas.into_iter().for_each(|schema| parts.add(root, schema));
        parts
    }

    fn add(&mut self, root: &'j Json, schema: &'j Json) {
        let (mut pending, mut seen) = (vec![schema], Vec::new());
        while let Some(part) = pending.pop() {
            if seen.iter().chain(&self.all).any(|other| std::ptr::eq(*other, part)) {
                continue;
            }
            seen.push(part);
            self.title = self.title.or(part.get("title").and_then(Value::as_str));
            self.description = self.description.or(part.get("description").and_then(Value::as_str));
            pending.extend(part.get("allOf").map_or(&[][..], items).iter().rev());
            if let Some(reference) = part.get("$ref").and_then(Value::as_str) {
                let target = follow(root, reference);
                self.dangling = self.dangling.or(target.is_none().then_some(reference));
                // A definition's name is as good as a title, unless the compiler made it up.
                let name = reference
                    .rsplit_once('/')
                    .map(|(_, name)| name)
                    .filter(|name| !name.starts_with("recursive"));
                self.title = self.title.or(target.and_then(|target| target.get("title")?.as_str())).or(name);
                pending.extend(target);
            }
            if self.has_effect(part) {
                self.all.push(part);
            }
        }
    }

    fn has_effect(&self, part: &Json) -> bool {
        let counts = |key: &str, value: &Json| {
            !NOTES.contains(&key) && key != "$ref" && key != "allOf" && !self.is_chosen(value)
        };
        *part == Value::Bool(false) || entries(part).iter().any(|(key, value)| counts(key, value))
    }

    fn is_chosen(&self, list: &Json) -> bool {
        self.chosen.iter().any(|chosen| std::ptr::eq(*chosen, list))
    }

    /// These parts with `arm` chosen from `list`.
    pub fn with_arm(&self, root: &'j Json, list: &'j Json, arm: &'j Json) -> Self {
        let mut parts = Self { title: None, description: None, ..self.clone() };
        parts.chosen.push(list);
        parts.all = self.all.iter().copied().filter(|part| parts.has_effect(part)).collect();
        if parts.all.is_empty() {
            // It is then the same shape as wherever else the arm is referred to.
            parts.chosen.clear();
            parts.excludes_null = false;
        }
        parts.add(root, arm);
        parts
    }

    /// The value of `keyword` in each part that has it.
    pub fn each<'p>(&'p self, keyword: &'p str) -> impl Iterator<Item = &'j Json> + 'p {
        self.all.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn arms(&self) -> Option<Arms<'j>> {
        let lists =
            UNIONS.into_iter().flat_map(|keyword| self.each(keyword).map(move |list| (keyword, list)));
        let (keyword, list) =
            lists.into_iter().find(|(_, list)| has_shapes(list) && !self.is_chosen(list))?;
        let is_null = |arm: &&Json| {
            arm.get("type").and_then(Value::as_str) == Some("null") || arm.get("const") == Some(&Value::None)
        };
        let (nulls, others): (Vec<&Json>, Vec<&Json>) = items(list).iter().partition(is_null);
        Some(Arms { list, others, has_null: !nulls.is_empty(), is_exclusive: keyword == "oneOf" })
    }

    /// The types that every part allows, if any part names some.
    pub fn types(&self) -> Option<Vec<&'static str>> {
        let known = |name: &Json| {
            TYPES.into_iter().find(|ty| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case(ty)))
        };
        let named = self
            .each("type")
            .map(|names| -> Vec<&str> { items(names).iter().chain([names]).filter_map(known).collect() });
        let lists = named.filter(|names| !names.is_empty()).chain(self.only.map(|only| vec![only]));
        lists.reduce(|ours, theirs| {
            let common = |ty: &'static str| match ty {
                _ if theirs.contains(&ty) => Some(ty),
                "number" | "integer" if theirs.contains(&"number") || theirs.contains(&"integer") => {
                    Some("integer")
                }
                _ => None,
            };
            ours.into_iter().filter_map(common).collect()
        })
    }

    /// The type that the keywords are for, where none is named.
    pub fn implied_type(&self) -> Option<&'static str> {
        let has_any = |keywords: &[&str]| keywords.iter().any(|keyword| self.each(keyword).next().is_some());
        [("object", &OBJECT_KEYWORDS[..]), ("array", &ARRAY_KEYWORDS)]
            .into_iter()
            .find(|(_, keywords)| has_any(keywords))
            .map(|(ty, _)| ty)
    }

    /// The values that every `const` and `enum` allows, if there is any.
    pub fn values(&self) -> Option<Vec<&'j Json>> {
        let lists = self
            .each("const")
            .map(|value| vec![value])
            .chain(self.each("enum").filter_map(Value::as_list).map(|list| list.iter().collect()));
        lists.reduce(|ours, theirs| ours.into_iter().filter(|value| theirs.contains(value)).collect())
    }

    pub fn allows_null(&self) -> bool {
        let verdicts = [
            self.types().map(|types| types.contains(&"null")),
            self.values().map(|values| values.contains(&&Value::None)),
            self.arms().map(|arms| arms.has_null),
        ];
        let is_listed = verdicts.contains(&Some(true)) && !verdicts.contains(&Some(false));
        !self.excludes_null && (is_listed || self.each("nullable").any(|flag| *flag == Value::Bool(true)))
    }

    /// Text that is the same for the same shape. References have been inlined by the time that a
    /// schema gets here, so a titled part is known by its contents, and any other by its address.
    pub fn identity(&self) -> String {
        let of_part = |part: &&Json| match part.get("title") {
            Some(_) => {
                let kept = entries(part).iter().filter(|(key, _)| key != "description" && key != "default");
                Value::Map(kept.cloned().collect()).to_json()
            }
            None => format!("{:p}", *part),
        };
        let parts: Vec<String> = self.all.iter().map(of_part).collect();
        format!("{parts:?} {} {:?} {} {:?}", self.chosen.len(), self.only, self.excludes_null, self.dangling)
    }
}

fn follow<'j>(root: &'j Json, reference: &str) -> Option<&'j Json> {
    let pointer = reference.strip_prefix('#')?;
    pointer.split('/').skip(1).try_fold(root, |json, step| {
        let key = prompt_core::names::percent_decoded(step).replace("~1", "/").replace("~0", "~");
        json.get(&key).or_else(|| items(json).get(key.parse::<usize>().ok()?))
    })
}
