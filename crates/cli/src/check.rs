//! `promptc check`.

use std::time::Duration;

use prompt_compiler::{Compilation, Diagnostic, Disk, Options, Place};
use serde_json::{Value, json};

use crate::arguments::{Check, CheckFormat};
use crate::output::{self, Failure, Outcome, counted};
use crate::set::Set;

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
