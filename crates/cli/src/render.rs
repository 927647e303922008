//! `promptc render` and `promptc --return`.

use std::io::{self, IsTerminal as _, Read as _};
use std::path::Path;

use clap::{Args, ValueEnum};
use prompt_compiler::{CONFIG_FILE, Disk, Inputs, Options, Prompt, REGISTRY_FILE, Values};
use prompt_core::eval::bind::Extra;
use prompt_core::names::STDIN;
use prompt_core::program::{Program, Variant, position};
use prompt_core::{ErrorKind, Value, names};
use prompt_runtime::request;

use crate::arguments::Filled;
use crate::output::{self, Failure, Outcome};
use crate::set::Set;

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub prompt: Filled,
    #[arg(long, value_enum, default_value_t)]
    pub format: RenderFormat,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum RenderFormat {
    #[default]
    Text,
    Messages,
    Openai,
    Anthropic,
    Gemini,
}

pub fn prompt(arguments: &Render, flags: Vec<(String, String)>) -> Outcome {
    let filled = &arguments.prompt;
    let set = open(&filled.set, filled.example.is_some())?;
    let Chosen { prompt, inputs } = choose(&set, filled, flags)?;
    print(&prompt.program, &inputs, arguments.format)
}

/// The set at `path`, with the types of its crate.
pub fn open(path: &Path, with_examples: bool) -> Outcome<Set> {
    let disk = Disk::open(path)?;
    let options =
        if with_examples { prompt_ide::options_with_examples } else { prompt_ide::options_with_types };
    Ok(Set::compile(&disk, &options(disk.folder())))
}

/// Adds those of `more` whose names `values` lacks.
pub fn complete(values: &mut Values, more: Values) {
    let given: Vec<String> = values.iter().map(|(name, _)| names::normalize(name)).collect();
    values.extend(more.into_iter().filter(|(name, _)| !given.contains(&names::normalize(name))));
}

/// What the arguments of `render` or `request` name.
pub struct Chosen<'s> {
    pub prompt: &'s Prompt,
    pub inputs: Inputs,
}

/// The flags come first, then `--vars`, then the example, and then a sample.
pub fn choose<'s>(set: &'s Set, filled: &Filled, flags: Vec<(String, String)>) -> Outcome<Chosen<'s>> {
    let prompt = find(set, &filled.id)?;
    let variant = Variant::named(
        filled.edition.as_deref(),
        filled.model.as_deref(),
        &set.compiled.editions,
        &set.compiled.models,
    )?;
    let program = &prompt.program;
    let mut values = from_flags(program, [filled.values.clone(), flags].concat());
    if let Some(path) = &filled.vars {
        complete(&mut values, from_file(program, path)?);
    }
    if let Some(name) = &filled.example {
        let example = prompt.examples.iter().find(|example| example.name == *name).ok_or_else(|| {
            drop(
                set.show(
                    set.compiled
                        .diagnostics
                        .iter()
                        .filter(|diagnostic| diagnostic.code == prompt_compiler::Code::Example),
                ),
            );
            let known = prompt.examples.iter().map(|example| example.name.as_str());
            let help = if prompt.examples.is_empty() {
                format!("add it to {}/{}.yml", prompt_compiler::EXAMPLES_FOLDER, program.id)
            } else {
                names::hint(name, known)
            };
            format!("`{}` has no example `{name}`; {help}", program.id)
        })?;
        complete(&mut values, example.values.clone());
    }
    if filled.sample {
        complete(&mut values, prompt_compiler::sample(program)?);
    }
    let inputs = Inputs {
        variant,
        values: with_stdin(program, values)?,
        extra: if filled.ignore_extra { Extra::Ignore } else { Extra::Refuse },
        has_stand_ins: filled.sample || filled.example.is_some(),
    };
    Ok(Chosen { prompt, inputs })
}

/// The prompt `id`, if it has no errors.
pub fn find<'s>(set: &'s Set, id: &str) -> Outcome<&'s Prompt> {
    let ids: Vec<&str> = set.compiled.prompts.iter().map(|prompt| prompt.program.id.as_str()).collect();
    // The set's errors may be why the id is unknown.
    let index = position(ErrorKind::UnknownPrompt, id, &ids).inspect_err(|_| drop(set.require_sound()))?;
    sound(set, &set.compiled.prompts[index]).map(|_| &set.compiled.prompts[index])
}

/// Renders a file as its set would, if it has one that names it, and otherwise by itself.
pub fn file(path: &Path, flags: Vec<(String, String)>) -> Outcome {
    let unreadable = |cause: io::Error| format!("cannot open `{}`: {cause}", path.display());
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = path.metadata().and_then(|_| parent.canonicalize()).map_err(unreadable)?;
    let root = folder
        .ancestors()
        .find(|above| [CONFIG_FILE, REGISTRY_FILE].iter().any(|name| above.join(name).is_file()));
    let relative = folder.strip_prefix(root.unwrap_or(&folder))?.join(path.file_name().unwrap_or_default());
    let relative = relative.to_string_lossy().replace('\\', "/");
    let disk = Disk::at(root.unwrap_or(&folder));

    let whole = root.map(|_| Set::compile(&disk, &Options::default()));
    let named = whole.iter().flat_map(|set| &set.compiled.prompts).find_map(|prompt| {
        let (body, _) = prompt
            .program
            .bodies
            .iter()
            .zip(&prompt.variants)
            .find(|(_, variant)| variant.file == relative)?;
        Some((&prompt.program, Variant { edition: body.edition, model: 0 }))
    });
    let alone;
    let (program, variant) = match named {
        Some(found) => found,
        None => {
            let mut options = Options::default();
            options.only_file = Some(relative);
            options.levels.push((prompt_compiler::Code::UnusedVariable, prompt_compiler::Level::Allow));
            alone = Set::compile(&disk, &options);
            (
                sound(&alone, alone.compiled.prompts.first().ok_or("the file holds no prompt")?)?,
                Variant::default(),
            )
        }
    };
    let values = with_stdin(program, from_flags(program, flags))?;
    print(
        program,
        &Inputs { variant, values, extra: Extra::Ignore, has_stand_ins: false },
        RenderFormat::Text,
    )
}

fn sound<'s>(set: &'s Set, prompt: &'s Prompt) -> Outcome<&'s Program> {
    if !prompt.broken {
        return Ok(&prompt.program);
    }
    set.show(set.compiled.errors_in(prompt)).and_then(|()| set.require_sound())?;
    Err(Failure::Reported)
}

fn from_flags(program: &Program, flags: Vec<(String, String)>) -> Values {
    flags.into_iter().map(|(name, text)| (name.clone(), program.read_argument(&name, text.into()))).collect()
}

/// The text of a file that the user names.
pub fn read(path: &Path) -> Outcome<String> {
    let text = std::fs::read(path).map_err(|cause| cause.to_string()).and_then(prompt_compiler::decode);
    Ok(text.map_err(|cause| format!("cannot read `{}`: {cause}", path.display()))?)
}

fn from_file(program: &Program, path: &Path) -> Outcome<Values> {
    let fail = |cause: String| format!("cannot read `{}`: {cause}", path.display());
    let text = read(path)?;
    match program.values_from_json(&text).map_err(|cause| fail(format!("invalid JSON: {cause}")))? {
        Value::Map(values) => {
            Ok(values.into_iter().map(|(name, value)| (name.into_owned(), value)).collect())
        }
        _ => Err(fail("expected a JSON object of names and values".to_owned()).into()),
    }
}

/// `values`, with standard input for an `input_text` that they lack.
fn with_stdin(program: &Program, mut values: Values) -> Outcome<Values> {
    let wants_stdin = program.variables.iter().any(|field| field.name == STDIN && !field.ty.is_optional());
    if wants_stdin && values.iter().all(|(name, _)| names::normalize(name) != STDIN) {
        if io::stdin().is_terminal() {
            output::log("reading input_text from standard input; end it with Ctrl-D");
        }
        let mut text = String::new();
        io::stdin()
            .read_to_string(&mut text)
            .map_err(|cause| format!("cannot read input_text from standard input: {cause}"))?;
        values.push((STDIN.to_owned(), text.into()));
    }
    Ok(values)
}

fn print(program: &Program, inputs: &Inputs, format: RenderFormat) -> Outcome {
    let messages = || inputs.conversation(program).map(|conversation| conversation.messages);
    output::print_json(&match format {
        RenderFormat::Text => {
            return output::print(
                &(inputs.text(program)? + if io::stdout().is_terminal() { "\n" } else { "" }),
            );
        }
        RenderFormat::Messages => request::openai(&messages()?)["messages"].take(),
        RenderFormat::Openai => request::openai(&messages()?),
        RenderFormat::Anthropic => request::anthropic(&messages()?),
        RenderFormat::Gemini => request::gemini(&messages()?),
    })
}
