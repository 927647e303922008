//! Says in generated code which part of a prompt each of the user's Rust names is from.
//!
//! The macro gives such code to rustc as a file. An error then shows its line, and so the comment there.

use prompt_core::program::own::Site;

use super::Generator;
use crate::reply::ReplyType;

/// `code` on a line of its own, with a comment that has the place of `site`.
pub(super) fn placed(code: &str, site: &Site) -> String {
    if site.place.is_empty() {
        return code.to_owned();
    }
    // A line break would end the comment, and rustc refuses a bidirectional control in one.
    let is_plain = |c: &char| *c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric();
    let place: String = site.place.chars().filter(is_plain).collect();
    let written: String = site.written.chars().filter(is_plain).take(60).collect();
    format!("\n{code} // {place}: {written}\n")
}

impl Generator<'_> {
    pub(super) fn reply_type(&self, ty: &ReplyType) -> ReplyType {
        if let ReplyType::Own(path) = ty { ReplyType::Own(self.own_type(path)) } else { ty.clone() }
    }

    /// A Rust type that a declaration names. A reply's may be inside a list or an `Option`.
    pub(super) fn own_type(&self, path: &str) -> String {
        let wrapped = path.trim_start_matches("__p::Vec<").trim_start_matches("__p::Option<");
        let named =
            [path, wrapped.trim_end_matches('>')].into_iter().find_map(|path| self.set.type_places.get(path));
        placed(
            path,
            &Site {
                written: "the declared type".to_owned(),
                place: named.cloned().unwrap_or_default(),
                ..Site::default()
            },
        )
    }
}
