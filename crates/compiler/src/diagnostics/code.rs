//! The codes of diagnostics, and the levels of those that are lints.

/// What a lint does when it fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Nothing.
    Allow,
    /// A warning.
    Warn,
    /// An error.
    Deny,
}

macro_rules! codes {
    ($($variant:ident $name:literal $($level:ident)?,)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $name] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code as users write it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The default level of a lint, or `None` for what is always an error.
            pub fn lint_level(self) -> Option<Level> {
                match self {
                    $(Self::$variant => None$(.or(Some(Level::$level)))?,)*
                }
            }
        }
    };
}

codes! {
    BrokenContract "broken-contract",
    Config "config",
    DependencyCycle "dependency-cycle",
    Encoding "encoding",
    Example "example",
    Frontmatter "frontmatter",
    IncludeCycle "include-cycle",
    Limit "limit",
    MarkerInPrompt "marker-in-prompt",
    MissingFile "missing-file",
    NameCollision "name-collision",
    OutsideRoot "outside-root",
    Registry "registry",
    Schema "schema",
    Syntax "syntax",
    TextOutsideMessage "text-outside-message",
    TypeMismatch "type-mismatch",
    UnescapedUntrusted "unescaped-untrusted",
    UnguardedOptional "unguarded-optional",
        UnknownField "unknown-field",
UnknownStep "unknown-step",
    UnsupportedByApi "unsupported-by-api",
    Workflow "workflow",
    UndeclaredVariable "undeclared-variable" Deny,
    UnusedVariable "unused-variable" Deny,
    AmbiguousType "ambiguous-type" Warn,
    DroppedText "dropped-text" Warn,
    FallbackUsed "fallback-used" Warn,
    ForeignSyntax "foreign-syntax" Warn,
    HiddenCharacter "hidden-character" Warn,
    IgnoredColumn "ignored-column" Warn,
    IgnoredKeyword "ignored-keyword" Warn,
    LooseFrontmatter "loose-frontmatter" Warn,
    MissingDependency "missing-dependency" Warn,
    MissingRetryPrompt "missing-retry-prompt" Warn,
        ModelDependent "model-dependent" Warn,
OrphanFile "orphan-file" Warn,
    SingleBrace "single-brace" Warn,
    StdinNotDeclared "stdin-not-declared" Warn,
    VolatilePrefix "volatile-prefix" Warn,
    WrongEscape "wrong-escape" Warn,
    MissingEdition "missing-edition" Allow,
}

impl Code {
    /// The lint called `name`, or why there is none.
    pub fn lint(name: &str) -> Result<Self, String> {
        Self::find_lint(name).map_err(|(message, help)| format!("{message}; {}", help.text))
    }

    /// On failure, the message and the fix.
    pub(crate) fn find_lint(name: &str) -> Result<Self, (String, super::Help)> {
        let lints = Self::ALL.iter().filter(|code| code.lint_level().is_some());
        match Self::ALL.iter().find(|code| code.as_str() == name) {
            Some(code) if code.lint_level().is_some() => Ok(*code),
            Some(_) => Err((format!("`{name}` is always an error, so it has no level"), "remove it".into())),
            None => Err((
                format!("unknown lint `{name}`"),
                super::Help::hint(name, lints.map(|code| code.as_str())),
            )),
        }
    }
}
