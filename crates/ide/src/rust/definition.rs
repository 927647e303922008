//! All that is known of one struct or enum, and how sure that is.

use std::collections::HashMap;

use prompt_core::program::shape::{Definition, Layout, Member, Shape};

use super::index::{Impl, Item, TypeItem, TypeRef};
use super::resolve::Resolver;

/// Any type may have these, from a derive, a pointer round it, or a trait that is always in scope.
const COMMON_METHODS: [&str; 14] = [
    "clone",
    "to_owned",
    "to_string",
    "into",
    "try_into",
    "as_ref",
    "as_mut",
    "into_iter",
    "borrow",
    "deref",
    "into_owned",
    "to_mut",
    "source",
    "into_future",
];
/// An `impl` of one of these adds no other method that takes only `self`.
const PLAIN_TRAITS: [&str; 20] = [
    "Debug",
    "Display",
    "Clone",
    "Copy",
    "Default",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
    "From",
    "TryFrom",
    "FromStr",
    "AsRef",
    "Drop",
    "Send",
    "Sync",
    "IntoIterator",
    "Serialize",
    "Deserialize",
];
/// What we follow of serde's attributes, and those that change nothing in what it writes.
const FOLLOWED: [&str; 11] = [
    "rename",
    "rename_all",
    "rename_all_fields",
    "tag",
    "content",
    "skip",
    "skip_serializing",
    "skip_serializing_if",
    "default",
    "alias",
    "deny_unknown_fields",
];
/// Those whose effect on a JSON Schema we follow.
const FOLLOWED_IN_SCHEMA: [&str; 5] = ["rename", "rename_all", "rename_all_fields", "tag", "skip"];

impl Resolver<'_> {
    pub fn definition(&mut self, id: usize) -> Definition {
        let TypeItem { module, is_enum, item } = self.index.types[id].clone();
        let (root, attributes) = (self.index.modules[module].root, &item.attributes);
        let impls = self.impls_of(root, id, &item.name);
        let members: Vec<Member> =
            item.members.iter().map(|member| self.member(module, member, &item, is_enum)).collect();
        let inherent = impls.iter().filter(|each| each.trait_name.is_none() && each.is_sure);
        let methods = inherent.flat_map(|each| each.methods.iter().map(|method| (each.module, method)));
        let mut methods: Vec<Member> =
            methods.map(|(module, method)| self.member(module, method, method, false)).collect();
        // Two of one name are under `cfg`, or are for different type arguments.
        let names: Vec<String> = methods.iter().map(|method| method.name.clone()).collect();
        for method in
            methods.iter_mut().filter(|method| names.iter().filter(|name| **name == method.name).count() > 1)
        {
            method.shape = Shape::Unknown;
        }

        let own = &self.index.crates[&root];
        let implements = |name: &str| impls.iter().any(|each| each.trait_name.as_deref() == Some(name));
        let is_open = own.has_gaps
            || own.in_macros.contains(&item.name)
            || own.aliases.iter().any(|(alias, name)| *name == item.name && own.in_macros.contains(alias))
            || attributes.may_add_members()
            || implements("Deref");
        let adds_unknown = |each: &Impl| {
            each.is_open
                || each
                    .trait_name
                    .as_ref()
                    .is_some_and(|name| !PLAIN_TRAITS.contains(&name.as_str()) && !own.traits.contains(name))
        };
        let other_methods = (!is_open && !impls.iter().any(adds_unknown)).then(|| {
            let in_impls = impls.iter().flat_map(|each| {
                each.other_functions.iter().chain(each.methods.iter().map(|method| &method.name))
            });
            let in_traits = self.index.crates.values().flat_map(|each| &each.trait_methods);
            in_impls.chain(in_traits).cloned().chain(COMMON_METHODS.map(str::to_owned)).collect()
        });

        let parts: Vec<&Item> = item
            .members
            .iter()
            .flat_map(|member| [member].into_iter().chain(&member.members))
            .chain([&item])
            .collect();
        let derives = |name: &str| attributes.derives.iter().any(|derive| derive == name);
        let has_usual_test = |part: &&Item| {
            part.attributes
                .serde_text("skip_serializing_if")
                .is_none_or(|test| test.ends_with("::is_none") || test.ends_with("::is_empty"))
        };
        let is_followed = !implements("Serialize")
            && !attributes.may_be_rewritten
            && parts.iter().all(|part| part.attributes.has_only(&FOLLOWED) && has_usual_test(part));
        let layout = match attributes.serde_text("tag") {
            Some(tag) if is_followed && is_enum => Layout::Tagged {
                tag: tag.to_owned(),
                content: attributes.serde_text("content").map(str::to_owned),
            },
            None if is_followed => Layout::Usual,
            _ => Layout::Unknown,
        };
        let is_plain = |part: &&Item| {
            part.attributes.has_only(&FOLLOWED_IN_SCHEMA)
                && !part.attributes.has_schemars
                && !part.attributes.docs.starts_with('#')
        };
        let (variants, fields) = if is_enum { (members, Vec::new()) } else { (Vec::new(), members) };
        Definition {
            name: item.name.clone(),
            docs: attributes.docs.clone(),
            has_all_fields: !is_open,
            has_plain_schema: layout != Layout::Unknown
                && derives("JsonSchema")
                && derives("Deserialize")
                && attributes.serde_text("rename").is_none()
                && parts.iter().all(is_plain),
            may_be_extended: self.index.home.is_none_or(|home| self.index.crates[&home].has_imports_at_set),
            fields,
            methods,
            variants,
            is_enum,
            other_methods,
            layout,
        }
    }

    /// The `impl` blocks that are for the type `id`, or that may be.
    fn impls_of(&mut self, root: usize, id: usize, name: &str) -> Vec<Impl> {
        if self.index.crates[&root].impls_by_type.is_none() {
            let mut by_type: HashMap<Result<usize, String>, Vec<usize>> = HashMap::new();
            for (at, each) in self.index.crates[&root].impls.clone().iter().enumerate() {
                match (self.shape(each.module, &each.target, 0), &each.target) {
                    (Shape::Named(_, id), _) => by_type.entry(Ok(id)).or_default().push(at),
                    (_, TypeRef::Path(path, _)) => {
                        by_type.entry(Err(path.last().cloned().unwrap_or_default())).or_default().push(at)
                    }
                    _ => {}
                }
            }
            self.index.crates.entry(root).or_default().impls_by_type = Some(by_type);
        }
        let own = &self.index.crates[&root];
        let under = |key: Result<usize, String>| {
            let positions = own.impls_by_type.as_ref().and_then(|all| all.get(&key)).into_iter().flatten();
            positions.map(move |at| Impl { is_sure: key.is_ok(), ..own.impls[*at].clone() })
        };
        under(Ok(id)).chain(under(Err(name.to_owned()))).collect()
    }

    fn member(&mut self, module: usize, item: &Item, owner: &Item, is_variant: bool) -> Member {
        let Item { name, attributes, .. } = item;
        // A variant's fields go by its own rule, or else by the enum's rule for all fields.
        let mut as_owner = item.clone();
        if let Some(rule) = owner.attributes.serde.get("rename_all_fields") {
            as_owner.attributes.serde.entry("rename_all".to_owned()).or_insert(rule.clone());
        }
        let is_twice = owner.members.iter().filter(|other| other.name == *name).count() > 1;
        Member {
            name: name.clone(),
            key: attributes.key(name, owner.attributes.serde_text("rename_all"), is_variant),
            shape: if is_twice { Shape::Unknown } else { self.shape(module, &item.ty, 0) },
            written: item.written.clone(),
            docs: attributes.docs.clone(),
            file: item.file.clone(),
            range: item.range.clone(),
            fields: item.members.iter().map(|field| self.member(module, field, &as_owner, false)).collect(),
            is_skipped: ["skip", "skip_serializing"].iter().any(|key| attributes.serde.contains_key(*key)),
            is_skipped_if_empty: attributes.serde.contains_key("skip_serializing_if"),
        }
    }
}
