//! What the project's other crates read from a [`Catalog`]. These are not methods, so users cannot call them.

use super::Catalog;
use super::embedded::Entry;
use crate::eval::bind::Arguments;
use crate::program::{Program, Variant, position};
use crate::{Error, ErrorKind, Value};

/// The prompt `id`.
pub fn entry(catalog: &Catalog, id: &str) -> Result<&'static Entry, Error> {
    let ids = || catalog.ids().collect::<Vec<&str>>();
    let index = catalog.index(id).or_else(|_| position(ErrorKind::UnknownPrompt, id, &ids()))?;
    Ok(catalog.entries[index])
}

/// Every prompt, sorted by id.
pub fn programs(catalog: &Catalog) -> impl Iterator<Item = &'static Program> + use<> {
    catalog.entries.iter().map(|entry| entry.program())
}

/// The names of the set's editions.
pub fn editions(catalog: &Catalog) -> &'static [&'static str] {
    catalog.set.editions
}

/// Whether `entry` is from the catalog's set.
pub fn owns(catalog: &Catalog, entry: &Entry) -> bool {
    std::ptr::eq(catalog.set, entry.set)
}

/// The edition and model that have been chosen.
#[inline]
pub fn variant(catalog: &Catalog) -> Result<Variant, Error> {
    let Catalog { edition, model, set, .. } = catalog;
    if edition.is_none() && model.is_none() {
        return Ok(Variant::default());
    }
    Variant::named(edition.as_deref(), model.as_deref(), set.editions, set.models)
}

/// `values` for `program`, with the set's functions.
#[inline]
pub fn bind<'a, K: AsRef<str>, V: Into<Value<'a>>>(
    catalog: &Catalog,
    program: &'a Program,
    values: impl IntoIterator<Item = (K, V)>,
) -> Result<Arguments<'a>, Error> {
    let mut arguments = program.bind(values, catalog.extra)?;
    arguments.functions = catalog.functions;
    Ok(arguments)
}
