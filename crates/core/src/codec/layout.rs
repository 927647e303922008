//! The fields and tags of everything that is encoded.
//!
//! Stored runs hold a `Workflow` and all that it contains, so those parts are frozen, and `tests/compat`
//! holds them so. A variant may be added with a new tag.

use super::{Codec, Reader};
use crate::catalog::embedded::Tool;
use crate::filters::table;
use crate::program::own::{Access, Function, OwnOp, OwnType, Site, VariantPattern, View, Want};
use crate::program::types::{EnumType, Field, StructType, Type};
use crate::program::workflow::{Driver, Input, Library, Param, ParamType, Part, Placeholder, Step, Workflow};
use crate::program::{Body, Expr, FilterCall, LoopValue, Node, Program};
use crate::value::Object;
use crate::value::operation::Op;
use crate::value::scalar::Comparison;
use crate::{Role, Value};

macro_rules! structs {
    ($($ty:ty { $($field:ident),*  } $(without $($skipped:ident),+)?;)*) => {$(
        impl Codec for $ty {
            fn write(&self, out: &mut String) {
                $(self.$field.write(out);)*

            }
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                Some(Self {
                    $($field: Codec::read(input)?,)*

                    $($($skipped: Default::default()),+)?
                })
            }
        }
    )*};
}

structs! {
    // The text is embedded apart, where generated code shares it.
    Program { id, name, description, frontmatter, variables, output_schema, settings, bodies, locals, owner } without text;
    Tool { name, description, prompt, schema };
    Body { edition, model, role, fingerprint, nodes };
    Field { name, ty, default, description, volatile, is_tested_text, spelling };
    Object<'static> { shown, is_true, members } without ticket;
    OwnType { path, is_untrusted, untrusted_fields } without site;
    Access { op, operands, site };
    Site { written } without place, shape;
    VariantPattern { path, arity };
    Function { name, path, arguments };
    StructType { name, shared, fields };
    EnumType { name, shared, values };
    Library { workflows, drivers };
    Driver { version, hash, text };
    Workflow { id, name, description, version, driver_version, source, fingerprint, params, steps };
    Param { name, description, required, default, ty };
    Step { id, call, deps, input, capture_as, success_schema, rationale };
    Placeholder { written, path, default, reads_json };
}

// Tags are spelt out, so that renaming a variant leaves the encoding as it is.
macro_rules! enums {
    ($($ty:ty { $($tag:literal $variant:ident $(($($part:ident),*))?),* })*) => {$(
        impl Codec for $ty {
            fn write(&self, out: &mut String) {
                match self {$(
                    Self::$variant $(($($part),*))? => {
                        out.push_str(concat!($tag, " "));
                        $($($part.write(out);)*)?
                    }
                )*}
            }
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                match input.atom()? {
                    $($tag => {
                        $($(let $part = Codec::read(input)?;)*)?
                        Some(Self::$variant $(($($part),*))?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

enums! {
    Value<'static> {
        "None" None, "Bool" Bool(a), "Int" Int(a), "U128" U128(a), "F32" F32(a), "F64" F64(a), "Text" Text(a),
        "List" List(a), "Map" Map(a), "Object" Object(a)
    }
    Type {
        "Str" Str, "Untrusted" Untrusted, "String" String, "Display" Display, "Bool" Bool, "Int" Int(a),
        "F32" F32, "F64" F64, "List" List(a), "Optional" Optional(a), "Struct" Struct(a), "Enum" Enum(a),
        "Map" Map(a), "Vec" Vec(a), "Own" Own(a)
    }
    Role { "System" System, "User" User, "Assistant" Assistant, "Tool" Tool }
    Node {
        "Text" Text(a, b), "Print" Print(a), "If" If(a, b), "For" For(a, b, c), "Filter" Filter(a, b),
        "Trim" Trim(a), "Message" Message(a, b), "Suffix" Suffix(a), "Cache" Cache, "Let" Let(a, b),
        "History" History, "Media" Media(a), "Probe" Probe(a), "Priority" Priority(a, b)
    }
    Expr {
        "Const" Const(a), "Variable" Variable(a), "Item" Item(a), "Loop" Loop(a, b), "Field" Field(a, b, c),
        "Default" Default(a, b), "Length" Length(a), "Join" Join(a, b), "Json" Json(a), "Filter" Filter(a, b),
        "Defined" Defined(a), "Not" Not(a), "All" All(a), "Any" Any(a), "Compare" Compare(a, b, c), "In" In(a, b),
        "Local" Local(a), "Key" Key(a), "Block" Block(a), "Choose" Choose(a, b, c), "Or" Or(a, b), "And" And(a, b),
        "Apply" Apply(a, b), "Index" Index(a, b), "Slice" Slice(a, b, c), "Reverse" Reverse(a),
        "Select" Select(a, b), "Project" Project(a, b), "Own" Own(a)
    }
    OwnOp {
        "Field" Field(a), "Method" Method(a), "Unwrap" Unwrap, "Truth" Truth, "Scalar" Scalar(a), "Items" Items(a),
        "Length" Length, "Contains" Contains, "Index" Index, "Slice" Slice, "Serialize" Serialize, "Is" Is(a),
        "Payload" Payload(a, b), "Covers" Covers(a, b), "Call" Call(a)
    }
    Want { "Printable" Printable, "Text" Text, "Number" Number, "Flag" Flag }
    View { "Keys" Keys, "Values" Values, "Entries" Entries, "Keyed" Keyed }
    Op {
        "Add" Add, "Subtract" Subtract, "Multiply" Multiply, "Divide" Divide, "FloorDivide" FloorDivide,
        "Remainder" Remainder, "Abs" Abs, "Round" Round, "StartsWith" StartsWith, "EndsWith" EndsWith,
        "Character" Character, "Substring" Substring
    }
    LoopValue { "Index" Index, "Index0" Index0, "First" First, "Last" Last, "Length" Length }
    Comparison { "Eq" Eq, "Ne" Ne, "Lt" Lt, "Le" Le, "Gt" Gt, "Ge" Ge }

    ParamType {
        "Any" Any, "String" String, "Integer" Integer, "Number" Number, "Boolean" Boolean, "Array" Array,
        "Object" Object
    }
    Input { "Fixed" Fixed(a), "Template" Template(a, b), "List" List(a), "Map" Map(a) }
    Part { "Text" Text(a), "Placeholder" Placeholder(a) }
}

impl Codec for FilterCall {
    fn write(&self, out: &mut String) {
        out.push_str(self.filter.id);
        out.push(' ');
        self.arguments.write(out);
    }

    fn read(input: &mut Reader<'_>) -> Option<Self> {
        let id = input.atom()?;
        Some(Self {
            filter: table::ALL.iter().find(|filter| filter.id == id)?,
            arguments: Codec::read(input)?,
        })
    }
}
