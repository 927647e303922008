//! `promptc check`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use prompt_compiler::{Code, Level};
use prompt_compiler::{Compilation, Diagnostic, Disk, Options, Place};
use serde_json::{Value, json};

use crate::output::{self, Failure, Outcome, counted};
use crate::set::Set;

#[derive(Args)]
pub struct Check {
    pub set: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    /// Silence a lint
    #[arg(long, value_name = "LINT", value_parser = Code::lint)]
    allow: Vec<Code>,
    /// Make a lint a warning
    #[arg(long, value_name = "LINT", value_parser = Code::lint)]
    warn: Vec<Code>,
    /// Make a lint an error
    #[arg(long, value_name = "LINT", value_parser = Code::lint)]
    deny: Vec<Code>,
    /// First correct the typos that can mean only one thing
    #[arg(long)]
    pub fix: bool,
    /// Check again whenever a file changes
    #[arg(long)]
    pub watch: bool,
    /// The levels above, in the order given.
    #[arg(skip)]
    pub levels: Vec<(Code, Level)>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    /// GitHub Actions annotations
    Github,
}

impl Check {
    /// Fills `levels` in the order of the command line, so that a later flag wins.
    pub fn order_levels(&mut self, matches: &clap::ArgMatches) {
        let flags = [
            ("allow", &self.allow, Level::Allow),
            ("warn", &self.warn, Level::Warn),
            ("deny", &self.deny, Level::Deny),
        ];
        let mut levels: Vec<(usize, (Code, Level))> = Vec::new();
        for (flag, codes, level) in flags {
            levels.extend(
                matches.indices_of(flag).into_iter().flatten().zip(codes.iter().map(|code| (*code, level))),
            );
        }
        levels.sort_by_key(|(position, _)| *position);
        self.levels = levels.into_iter().map(|(_, level)| level).collect();
    }
}

pub fn run(arguments: &Check) -> Outcome {
    let disk = match Disk::open(&arguments.set) {
        Ok(disk) => disk,
        // Whoever reads JSON or annotations expects a diagnostic, which compiling nothing gives.
        Err(_) if arguments.format != CheckFormat::Text && !arguments.set.exists() => {
            Disk::at(&arguments.set)
        }
        Err(cause) => return Err(cause.into()),
    };
    let mut options = prompt_ide::options_with_examples(disk.folder());
    options.levels.clone_from(&arguments.levels);
    if arguments.fix {
        crate::fix::run(&disk)?;
    }
    let mut set = Set::compile(&disk, &options);
    loop {
        match report(&set, arguments.format) {
            Ok(()) | Err(Failure::Reported) if arguments.watch => {
                set = next_change(&disk, &options, &set.compiled)
            }
            outcome => return outcome,
        }
    }
}

/// Compiling again is the one test that sees every file that matters, added ones included.
fn next_change(disk: &Disk, options: &Options, last: &Compilation) -> Set {
    const PAUSE: Duration = Duration::from_millis(200);
    const IDLE_SHARE: u32 = 10;
    output::log("watching for changes");
    loop {
        let began = std::time::Instant::now();
        let set = Set::compile(disk, options);
        if set.compiled.files != last.files || set.compiled.diagnostics != last.diagnostics {
            return set;
        }
        std::thread::sleep(PAUSE.max(began.elapsed() * IDLE_SHARE));
    }
}

fn report(set: &Set, format: CheckFormat) -> Outcome {
    let Compilation { diagnostics, prompts, library, .. } = &set.compiled;
    let printed = match format {
        CheckFormat::Json => {
            output::print_json(&json!({ "diagnostics": diagnostics.iter().map(as_json).collect::<Value>() }))
        }
        CheckFormat::Github => output::print(
            &diagnostics.iter().map(|diagnostic| annotation(diagnostic, &set.base)).collect::<String>(),
        ),
        CheckFormat::Text => {
            let shown = set.show(diagnostics);
            let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error).count();
            let workflows = if library.workflows.is_empty() {
                String::new()
            } else {
                format!(" and {}", counted(library.workflows.len(), "workflow"))
            };
            let (errors, warnings) =
                (counted(errors, "error"), counted(diagnostics.len() - errors, "warning"));
            let checked = if set.compiled.is_config_unreadable {
                format!("only {}", prompt_compiler::CONFIG_FILE)
            } else {
                counted(prompts.len(), "prompt") + &workflows
            };
            output::log(&format!("checked {checked}: {errors}, {warnings}"));
            shown
        }
    };
    if set.compiled.has_errors() { Err(Failure::Reported) } else { printed }
}

fn as_json(diagnostic: &Diagnostic) -> Value {
    let place = |place: &Place| json!({ "file": place.file, "line": place.line, "column": place.column });
    let with_message = |at: &Place, message: &str| {
        let mut json = place(at);
        json["message"] = message.into();
        json
    };
    let mut json = with_message(&diagnostic.place, &diagnostic.message);
    json["severity"] = diagnostic.severity().into();
    json["code"] = diagnostic.code.as_str().into();
    json["help"] = diagnostic.help.as_str().into();
    json["related"] = diagnostic.related.iter().map(|(at, part)| with_message(at, part)).collect();
    json["included_from"] = diagnostic.included_from.iter().map(place).collect();
    json
}

fn annotation(diagnostic: &Diagnostic, base: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let Diagnostic { place, code, message, help, .. } = diagnostic;
    let file = data(&place.path(base)).replace(':', "%3A").replace(',', "%2C");
    let text = data(&format!("{message}\nhelp: {help}"));
    format!(
        "::{} file={file},line={},col={},title={}::{text}\n",
        diagnostic.severity(),
        place.line,
        place.column,
        code.as_str()
    )
}
