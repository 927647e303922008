//! Prompts edited on disk, in place of the embedded ones.

mod overlay;
#[doc(hidden)]
pub mod reflect;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

use prompt_compiler::{BuiltIn, Diagnostic, Disk, Options};
use prompt_core::catalog::contents;
use prompt_core::eval::bind::Arguments;
use prompt_core::eval::lazy::{Lazy, Tree};
use prompt_core::program::{Program, Variant};

use self::overlay::{Overlay, Snapshot};
use crate::{Catalog, Error, Message, Prompt, Value};

/// How long changed files must stay the same before they count as saved.
const SETTLE: Duration = Duration::from_millis(50);

/// Renders a set's structs from a folder laid out like the set. The generated `overrides()` returns one.
///
/// The folder need hold only the files that differ, and need not exist. It is read only by
/// [`reload`](Self::reload); until then the embedded prompts serve. Share the handle between threads freely.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("prompts"); }
/// let overrides = prompts::overrides("my-prompts");
/// for diagnostic in overrides.reload().diagnostics {
///     eprintln!("{diagnostic}");
/// }
/// assert_eq!(overrides.render(&prompts::FixIssue { issue_number: 7 }), "Fix issue #7.");
/// ```
pub struct Overrides {
    catalog: Catalog,
    disk: Disk,
    built_in: Arc<BuiltIn>,
    /// By id, the prompts that differ from the embedded ones.
    programs: RwLock<HashMap<String, Arc<Override>>>,
    /// What the last reload read, and found wrong. Its lock also keeps reloads in order.
    last: Mutex<Option<(Snapshot, Vec<ReloadDiagnostic>)>>,
    /// By id, the latest render since that reload in which an override could not serve.
    failures: Mutex<BTreeMap<&'static str, ReloadDiagnostic>>,
}

struct Override {
    program: Program,
    /// The prompt's own file.
    file: String,
}

/// What [`Overrides::reload`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use = "a refused file is otherwise unnoticed"]
pub struct ReloadReport {
    /// The ids of the prompts whose text this call changed.
    pub changed: Vec<String>,
    /// What is wrong with the folder now. A prompt with an error keeps its last good text.
    pub diagnostics: Vec<ReloadDiagnostic>,
}

/// A problem in an override. It displays as the compiler's diagnostics do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReloadDiagnostic {
    /// Whether it kept a file from being taken. Otherwise it is a warning.
    pub is_error: bool,
    /// Its code, such as `undeclared-variable`.
    pub code: &'static str,
    /// The file, relative to the folder. It may be a built-in one that includes an override.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// What is wrong, in one line.
    pub message: String,
    rendered: String,
}

#[doc(hidden)]
pub fn overrides(catalog: Catalog, files: &[(&str, &str)], folder: &Path) -> Overrides {
    let programs = contents::programs(&catalog).map(|program| (program.id.clone(), program)).collect();
    let built_in = Arc::new(BuiltIn {
        files: files.iter().copied().collect(),
        editions: contents::editions(&catalog),
        programs,
    });
    Overrides {
        catalog,
        disk: Disk::at(folder),
        built_in,
        programs: RwLock::default(),
        last: Mutex::default(),
        failures: Mutex::default(),
    }
}

impl Overrides {
    /// Reads the folder, and takes each prompt that compiles against its built-in variables and contract.
    ///
    /// With nothing changed it only compares files, so it can run before every request. After a
    /// change it blocks for 50 ms, and leaves files that are still being written to the next call.
    ///
    /// The report also has each override that could not take its values since the last call. The
    /// embedded text served in its place.
    pub fn reload(&self) -> ReloadReport {
        let mut report = self.read_folder();
        let failures = std::mem::take(&mut *self.failures.lock().unwrap_or_else(PoisonError::into_inner));
        report.diagnostics.extend(failures.into_values());
        report
    }

    fn read_folder(&self) -> ReloadReport {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.as_ref().map(|(_, diagnostics)| diagnostics.clone()).unwrap_or_default();
        let unchanged = ReloadReport { changed: Vec::new(), diagnostics: known };
        if last.as_ref().is_some_and(|(snapshot, _)| snapshot.is_current(&self.disk)) {
            return unchanged;
        }
        let overlay = Overlay::new(&self.disk, &self.built_in.files);
        let mut options = Options::default();
        options.built_in = Some(self.built_in.clone());
        options.levels.push((prompt_compiler::Code::UndeclaredVariable, prompt_compiler::Level::Deny));
        let set = prompt_compiler::compile(&overlay, &options);
        let snapshot = overlay.finish();
        if snapshot.overrides_anything() {
            std::thread::sleep(SETTLE);
            if !snapshot.is_current(&self.disk) {
                return unchanged;
            }
        }
        // Warnings about the embedded files were for the build to show.
        let relevant =
            set.diagnostics.iter().filter(|each| each.is_error || snapshot.overrides(&each.place.file));
        let diagnostics: Vec<ReloadDiagnostic> =
            relevant.map(|each| ReloadDiagnostic::new(each, &self.disk.shown(), &snapshot)).collect();
        let changed = self.take(
            set.prompts
                .into_iter()
                .filter(|prompt| !prompt.broken)
                .map(|prompt| Override { program: prompt.program, file: prompt.file }),
        );
        *last = Some((snapshot, diagnostics.clone()));
        ReloadReport { changed, diagnostics }
    }

    fn take(&self, compiled: impl Iterator<Item = Override>) -> Vec<String> {
        let same = |a: &Program, b: &Program| a.bodies == b.bodies && a.text == b.text;
        let mut programs = self.programs.write().unwrap_or_else(PoisonError::into_inner);
        let mut changed = Vec::new();
        for Override { program, file } in compiled {
            let Some(original) = self.built_in.programs.get(&program.id) else { continue };
            if !same(&program, programs.get(&program.id).map_or(original, |current| &current.program)) {
                changed.push(program.id.clone());
                if same(&program, original) {
                    programs.remove(&program.id)
                } else {
                    programs.insert(program.id.clone(), Arc::new(Override { program, file }))
                };
            }
        }
        changed
    }

    /// Whether an override now serves for the prompt `id`.
    pub fn is_overridden(&self, id: impl AsRef<str>) -> bool {
        self.programs.read().unwrap_or_else(PoisonError::into_inner).contains_key(id.as_ref())
    }

    /// The text of `prompt`, from its override if it has one.
    #[must_use]
    pub fn render(&self, prompt: &dyn Prompt) -> String {
        self.run(prompt, Program::render).unwrap_or_else(|| prompt.render())
    }

    /// The messages of `prompt`, from its override if it has one.
    #[must_use]
    pub fn messages(&self, prompt: &dyn Prompt) -> Vec<Message> {
        self.run(prompt, Program::messages).unwrap_or_else(|| prompt.messages())
    }

    /// The request of `prompt`, from its override if it has one.  It has the prompt's types.
    #[cfg(feature = "reply")]
    pub fn request<R>(&self, prompt: &(impl crate::Typed<R> + ?Sized)) -> R {
        use std::borrow::Cow;

        let request = |program: &Program, variant: Variant, arguments: &Arguments<'_>| {
            let rendered = program.conversation(variant, arguments)?;
            Ok(crate::reply::RequestData::built_in(prompt.__entry(), program, variant, rendered))
        };
        let request = self.run(prompt, request).unwrap_or_else(|| crate::prompt::request_data(prompt));
        let summary = |entry: &'static crate::__v4::Entry| {
            let programs = self.programs.read().unwrap_or_else(PoisonError::into_inner);
            let current = programs.get(entry.id).filter(|_| contents::owns(&self.catalog, entry));
            current.map_or(Cow::Borrowed(entry.program()), |current| Cow::Owned(current.program.clone()))
        };
        prompt.__typed(request.with_summary_from(prompt.__entry().set, prompt.__variant(), summary).into())
    }

    fn run<T>(
        &self,
        prompt: &(impl Prompt + ?Sized),
        run: impl Fn(&Program, Variant, &Arguments<'_>) -> Result<T, Error>,
    ) -> Option<T> {
        let entry = Some(prompt.__entry()).filter(|entry| contents::owns(&self.catalog, entry))?;
        let current = self.programs.read().unwrap_or_else(PoisonError::into_inner).get(entry.id)?.clone();
        let Override { program, file } = &*current;
        let lazy = Lazy::root(Tree::Variables);
        let values = if let Value::Map(values) = prompt.__values(&lazy) { values } else { Vec::new() };
        let arguments = contents::bind(&self.catalog.clone().ignore_extra(), program, values);
        let rendered = arguments.and_then(|mut arguments| {
            arguments.lazy = Some(&lazy);
            run(program, prompt.__variant(), &arguments)
        });
        match rendered {
            Ok(rendered) => Some(rendered),
            Err(error) => {
                let failure = ReloadDiagnostic::failed_render(file, &error);
                self.failures.lock().unwrap_or_else(PoisonError::into_inner).insert(entry.id, failure);
                None
            }
        }
    }
}

impl fmt::Debug for Overrides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Overrides").field("folder", &self.disk.folder()).finish_non_exhaustive()
    }
}

impl ReloadDiagnostic {
    fn failed_render(file: &str, error: &Error) -> Self {
        let code = prompt_compiler::Code::TypeMismatch.as_str();
        let problems: Vec<String> = error.problems().iter().map(ToString::to_string).collect();
        let cause = if problems.is_empty() { error.to_string() } else { problems.join("; ") };
        let message = format!("the embedded text served in place of this override: {cause}");
        let rendered = format!("error: {file}:1:1: {code}: {message}");
        Self { is_error: true, code, file: file.to_owned(), line: 1, column: 1, message, rendered }
    }

    fn new(diagnostic: &Diagnostic, base: &str, snapshot: &Snapshot) -> Self {
        let mut shown = diagnostic.clone();
        let related = shown.related.iter_mut().map(|(place, _)| place);
        for place in related.chain(&mut shown.included_from).chain([&mut shown.place]) {
            place.file = place.path(if snapshot.overrides(&place.file) { base } else { "<built-in>" });
        }
        Self {
            is_error: diagnostic.is_error,
            code: diagnostic.code.as_str(),
            file: diagnostic.place.file.clone(),
            line: diagnostic.place.line,
            column: diagnostic.place.column,
            message: diagnostic.message.clone(),
            rendered: shown.render("", false),
        }
    }
}

impl fmt::Display for ReloadDiagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}
