//! `prompts!`, which tells the compiler this crate's features.
//!
//! The macro crate's own features would not do: cargo builds it once for both a build script and its
//! crate, which may turn on different ones.

/// Takes the features to look for, and defines `prompts!` with those that are on. `$d` is a dollar sign.
macro_rules! define {
    ($d:tt [$($on:literal)*] $feature:literal $($rest:literal)*) => {
        #[cfg(feature = $feature)]
        define! { $d [$($on)* $feature] $($rest)* }
        #[cfg(not(feature = $feature))]
        define! { $d [$($on)*] $($rest)* }
    };
    ($d:tt [$($on:literal)*]) => {
        /// Compiles a set of prompts into `pub` items, in place.
        ///
        /// The argument is a folder, its `steps_registry.json`, or a `prompts.toml`, relative to the
        /// crate's `Cargo.toml`. `$NAME` in it expands from the build's environment. Every option lives in
        /// the set's `prompts.toml`. Give each set a module of its own.
        ///
        /// | Item | What it is |
        /// |---|---|
        /// | a struct for each prompt | its variables as fields, with `render()`, `Display` and [`Prompt`](crate::Prompt) |
        /// | `StepId`, `Edition`, `Model` | enums with `ALL`, `as_str()` and `FromStr` |
        /// | `catalog()` | a [`Catalog`](crate::Catalog), to render by id |
        /// | `COMPLETION_MARKER` | the set's `completion_marker`, if it has one |
        /// | `request()`, `parse()` and `parser()` on the structs, and the modules `replies` and `tools` | under the `reply` feature |
        /// | `overrides(folder)` | under the `reload` feature |
        /// | `workflows()`, and a `…Params` struct for each | under the `workflow` feature |
        #[macro_export]
        macro_rules! prompts {
            ($d path:literal $d(,)?) => {
                #[cfg(doc)]
                $crate::__v4::expand! { $crate "doc" $($on)*; $d path }
                #[cfg(not(doc))]
                $crate::__v4::expand! { $crate $($on)*; $d path }
            };
        }

        /// Compiles one short prompt that needs no file.
        ///
        /// ```
        /// prompt_runtime::prompt! { pub struct Greet = "Hello, {{ name }}."; }
        /// assert_eq!(Greet { name: "Ada" }.render(), "Hello, Ada.");
        /// ```
        ///
        /// The text is what a prompt's file would hold, with frontmatter if you like. It can include no file.
        #[macro_export]
        macro_rules! prompt {
            ($d($d item:tt)*) => {
                $crate::__v4::expand_inline! { $crate $($on)*; $d($d item)* }
            };
        }
    };
}

define! { $ [] "reload" "workflow" "reply" "schemars" }
