//! What every fuzz target does with its files.

use prompt_compiler::codegen::{self, Features};
use prompt_compiler::{Memory, Options};
use prompt_core::Value;
use prompt_core::eval::bind::Extra;
use prompt_core::codec::Codec as _;
use prompt_core::program::{Program, Variant};
use prompt_core::program::types::Type;

/// Compiles, prints every diagnostic, generates Rust that must parse, and renders what is sound.
pub fn exercise(files: &[(&str, &[u8])]) {
    let set = prompt_compiler::compile(&files.iter().copied().collect::<Memory>(), &Options::default());
    set.diagnostics.iter().for_each(|diagnostic| assert!(!diagnostic.render("set", false).is_empty()));
    let code = codegen::generate(&set, Features { reload: true, workflow: true, reply: true, docs: true });
    // Parsing is slow, so only a sample of the inputs that fail to compile get it.
    if !set.has_errors() || code.len() % 8 == 0 {
        syn::parse_file(&code).unwrap();
    }
    for program in set.prompts.iter().filter(|prompt| !prompt.broken).map(|prompt| &prompt.program) {
        assert_eq!(Program::decode(&program.encode()).unwrap().encode(), program.encode());
        let arguments = program.bind(program.variables.iter().map(|field| (&field.name, sample(&field.ty))), Extra::Refuse).unwrap();
        // The sample for one of the user's types may not fit its uses.
        let Ok(messages) = program.messages(Variant::default(), &arguments) else { continue };
        let contents: Vec<String> = messages.into_iter().map(|message| message.content).collect();
        assert_eq!(program.render(Variant::default(), &arguments).unwrap(), contents.join("\n\n"));
    }
}

fn sample(ty: &Type) -> Value<'static> {
    match ty.required() {
        Type::List(item) | Type::Vec(item) => [sample(item)].into(),
        Type::Map(value) => Value::map([("a", sample(value))]),
        Type::Own(_) => Value::map([("a", Value::from([1, 2])), ("b", "é".into())]),
        Type::Struct(named) => Value::map(named.fields.iter().map(|field| (field.name.clone(), sample(&field.ty)))),
        Type::Enum(named) => named.values[0].clone().into(),
        Type::Bool => true.into(),
        number if number.is_number() => 1.into(),
        _ => " é\n".into(),
    }
}
