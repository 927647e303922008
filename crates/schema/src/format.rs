//! `REPLY_FORMAT`: a schema as a model reads it best, in the manner of a TypeScript type.

use prompt_core::{Value, limits};

use crate::{Id, Kind, ROOT, Rule, Schema};

/// Past this, a struct or union is written once under a name, since shared shapes can multiply.
const MOST_INLINE_BYTES: usize = 64 << 10;

struct Writer<'s> {
    schema: &'s Schema,
    out: String,
    /// The shapes that are referred to by name.
    named: Vec<Id>,
}

impl Schema {
    pub fn format(&self) -> String {
        let mut writer =
            Writer { schema: self, out: "Answer in JSON of this shape:\n".to_owned(), named: Vec::new() };
        if let Some(description) = &self[ROOT].description {
            writer.comment(description, 0);
        }
        writer.shape(ROOT, 0, 0);
        let mut written = 0;
        while let Some(&id) = writer.named.get(written) {
            writer.out += &format!("\n\nwhere {} is ", writer.name(written));
            writer.definition(id, 0, 0);
            written += 1;
        }
        writer.out
    }
}

impl Writer<'_> {
    fn name(&self, at: usize) -> String {
        let title = |id: &Id| self.schema[*id].title.as_deref();
        let own = title(&self.named[at]);
        match own.filter(|_| self.named[..at].iter().all(|other| title(other) != own)) {
            Some(title) => title.to_owned(),
            None => format!("Part{}", at + 1),
        }
    }

    fn comment(&mut self, text: &str, indent: usize) {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            self.out += &format!("{:indent$}// {line}\n", "");
        }
    }

    fn shape(&mut self, id: Id, indent: usize, depth: usize) {
        let shape = &self.schema[id];
        if shape.is_recursive
            || depth > limits::NESTING
            || (shape.kind.is_compound() && self.out.len() > MOST_INLINE_BYTES)
        {
            let at = self.named.iter().position(|known| *known == id).unwrap_or(self.named.len());
            self.named.extend((at == self.named.len()).then_some(id));
            self.out += &self.name(at);
        } else {
            self.definition(id, indent, depth);
        }
    }

    fn definition(&mut self, id: Id, indent: usize, depth: usize) {
        let shape = &self.schema[id];
        let prefix = shape
            .rules
            .iter()
            .find_map(|rule| if let Rule::Prefix(first, _) = rule { Some(first) } else { None });
        match &shape.kind {
            Kind::Any => self.out += "any",
            Kind::Never => self.out += "never",
            Kind::Null => self.out += "null",
            Kind::Bool => self.out += "boolean",
            Kind::Integer(_) => self.out += "integer",
            Kind::Number { .. } => self.out += "number",
            Kind::Text => self.out += "string",
            Kind::Choice(values) => {
                self.out += &values.iter().map(Value::to_json).collect::<Vec<String>>().join(" | ")
            }
            Kind::Nullable(inner) => self.joined(["", "", " | null"], &[*inner], indent, depth),
            Kind::List(item) => match prefix {
                Some(first) => self.joined(["[", ", ", "]"], first, indent, depth),
                None => self.joined(["Array<", "", ">"], &[*item], indent, depth),
            },
            Kind::Map(value) => self.joined(["{ [key]: ", "", " }"], &[*value], indent, depth),
            Kind::Union(union) => self.joined(["", " | ", ""], &union.arms, indent, depth),
            Kind::Struct(object) => {
                self.out += "{\n";
                let inner = indent + 2;
                for field in &object.fields {
                    let shared = self.schema[self.schema.present(field.shape)].description.as_ref();
                    if let Some(description) = field.description.as_ref().or(shared) {
                        self.comment(description, inner);
                    }
                    let key = Value::from(&*field.key).to_json();
                    self.out += &format!("{:inner$}{key}{}: ", "", if field.is_required { "" } else { "?" });
                    self.shape(field.shape, inner, depth + 1);
                    self.out.extend(
                        field.default.iter().map(|default| format!(" (default {})", default.to_json())),
                    );
                    self.out += ",\n";
                }
                if let Some(extra) = object.extra {
                    self.joined([&format!("{:inner$}[key]: ", ""), "", ",\n"], &[extra], inner, depth);
                }
                self.out += &format!("{:indent$}}}", "");
            }
        }
        let format = shape.format.clone().filter(|_| matches!(shape.kind, Kind::Text));
        let phrases: Vec<String> =
            format.into_iter().chain(shape.rules.iter().filter_map(Rule::phrase)).collect();
        if !phrases.is_empty() {
            self.out += &format!(" ({})", phrases.join(", "));
        }
    }

    fn joined(&mut self, [open, separator, close]: [&str; 3], ids: &[Id], indent: usize, depth: usize) {
        self.out += open;
        for (at, id) in ids.iter().enumerate() {
            self.out += if at == 0 { "" } else { separator };
            self.shape(*id, indent, depth + 1);
        }
        self.out += close;
    }
}
