"""Crates in the shapes that agents have, with us and with askama, and the edits that their authors make. `build.py` times them."""
import random
from dataclasses import dataclass, replace
from typing import Literal

SENTENCE = "read the code then make one small change and run every test before you report"
NAMES = ["topic", "goal", "owner", "notes", "deadline"]
EDITIONS = ["", "brief", "formal"]
TOOLS = 8
TASK = "#[derive(Default)] pub struct Task { " + "".join(f"pub {name}: String, " for name in NAMES) + "pub steps: Vec<String> }"
SERDE = "#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]"

Edit = Literal["wording", "partial", "new prompt", "rust"]


@dataclass(frozen=True)
class Shape:
    count: int
    command: str = "build"
    # Without it, the five values are strings of their own.
    has_own_type: bool = True
    has_loop: bool = True
    has_method: bool = False
    has_reply: bool = False
    has_budget: bool = False
    has_tools: bool = False
    has_editions: bool = False
    edit: Edit = "wording"

    def features(self) -> list[str]:
        return ["reply"] * (self.has_reply or self.has_tools) + ["tokens"] * self.has_budget


def at_sizes(name: str, shape: Shape) -> dict[str, Shape]:
    return {f"{name}, {count}": replace(shape, count=count) for count in (shape.count, 10)}


SHAPES = {
    **at_sizes("check, plain strings", Shape(1000, "check", has_own_type=False, has_loop=False)),
    **at_sizes("check, own type", Shape(1000, "check", has_loop=False)),
    **at_sizes("build, own type and a loop", Shape(100)),
    **at_sizes("build, with replies", Shape(100, has_reply=True)),
    **at_sizes("build, with budgets", Shape(100, has_reply=True, has_budget=True)),
    **at_sizes("build, with a method", Shape(100, has_method=True)),
    **at_sizes("build, with tools", Shape(100, has_tools=True)),
    **at_sizes("build, with editions", Shape(100, has_editions=True)),
    **at_sizes("build, a shared partial edited", Shape(100, edit="partial")),
    **at_sizes("build, a prompt added", Shape(100, edit="new prompt")),
    **at_sizes("build, only Rust edited", Shape(100, edit="rust")),
}


def template(number: int) -> str:
    """About 2 KB of its own words, with five variables."""
    words = random.Random(number).choices(SENTENCE.split(), k=400)
    return "".join(f"Part {number}.{at}: {' '.join(words[at * 80:][:80])} {{{{ {name} }}}}.\n\n" for at, name in enumerate(NAMES)).strip()


def text(shape: Shape, number: int) -> str:
    body = template(number).replace("{{ ", "{{ task.") if shape.has_own_type else template(number)
    body += "\n{% for step in task.steps %}- {{ step }}\n{% endfor %}" * shape.has_loop + "{{ task.summary() }}" * shape.has_method
    return body + '\n{% include "_rules.md" %} End.' * (shape.edit == "partial")


def files(shape: Shape, is_ours: bool, edit: int) -> dict[str, str]:
    """The crate's files after `edit` edits."""
    count = shape.count + edit * (shape.edit == "new prompt")
    # New prompts come first by name, so that every other one moves.
    names = [f"p{number}" if number < shape.count else f"a{number}" for number in range(count)]
    editions = EDITIONS if shape.has_editions else [""]
    head = "---\nreply: {summary: str, score: u32, is_done: bool}\n---\n" * (shape.has_reply and is_ours)
    found = {
        f"templates/{name}{'.' * bool(edition)}{edition}.md": head + text(shape, len(editions) * number + at)
        for number, name in enumerate(names)
        for at, edition in enumerate(editions)
    }
    if shape.edit == "wording":
        found["templates/p0.md"] = found["templates/p0.md"].replace("Part 0.0", "Part" + " edited" * edit)
    if shape.edit == "partial":
        found["templates/_rules.md"] = "Keep to the rules." + " Edited." * edit
    if is_ours:
        found["templates/prompts.toml"] = options(shape)
    items, calls = ours(shape, names) if is_ours else askama(shape, names)
    # The check rows measure the set alone, and the build rows a program that uses all of it.
    calls = calls if shape.command == "build" else calls[:1]
    summary = "impl Task { pub fn summary(&self) -> usize { self.steps.len() } }"
    main = f"let task = &std::hint::black_box(Task::default()); let text = \"{edit * (shape.edit == 'rust')}\"; print!(\"{{text}}\");"
    found["src/main.rs"] = f"#![allow(unused)]\n{TASK}\n{summary}\nmod set {{\n{items}\n}}\nfn main() {{\n{main}\n{chr(10).join(calls)}\n}}\n"
    return found


def options(shape: Shape) -> str:
    tools = [f"tool{number}" for number in range(TOOLS)] * shape.has_tools
    return (
        f"editions = {EDITIONS[1:]}\n" * shape.has_editions
        + '[types]\ntask = "crate::Task"\n' * shape.has_own_type
        + "[request]\n" * (shape.has_budget or shape.has_tools)
        + "max_input_tokens = 8000\n" * shape.has_budget
        + f"tools = {tools}\n" * shape.has_tools
        + "".join(f'[tools.{tool}]\ndescription = "Does one thing."\nparams = {{ path = "str", line = "u32" }}\n' for tool in tools)
    )


def values(shape: Shape) -> str:
    return "task" if shape.has_own_type else ", ".join(f"{name}: text" for name in NAMES)


def ours(shape: Shape, names: list[str]) -> tuple[str, list[str]]:
    chosen = ".edition(std::hint::black_box(set::Edition::Brief))" * shape.has_editions
    calls = [f'print!("{{}}", set::{name.upper()} {{ {values(shape)} }}{chosen}.render());' for name in names]
    return 'prompt_runtime::prompts!("templates");', calls


def askama(shape: Shape, names: list[str]) -> tuple[str, list[str]]:
    fields = "pub task: &'a crate::Task" if shape.has_own_type else "".join(f"pub {name}: &'a str, " for name in NAMES)
    items, calls = [], []
    for name in names:
        for edition in EDITIONS if shape.has_editions else [""]:
            struct, path = name.upper() + edition.title(), f"{name}{'.' * bool(edition)}{edition}.md"
            items.append(f"#[derive(askama::Template)] #[template(path = \"{path}\", escape = \"none\")] pub struct {struct}<'a> {{ {fields} }}")
            calls.append(f'print!("{{}}", askama::Template::render(&set::{struct} {{ {values(shape)} }}).unwrap());')
        items += [f"{SERDE} pub struct {name.upper()}Reply {{ pub summary: String, pub score: u32, pub is_done: bool }}"] * shape.has_reply
    if shape.has_tools:
        items += [f"{SERDE} pub struct Tool{number} {{ pub path: String, pub line: u32 }}" for number in range(TOOLS)]
        variants = "".join(f"Tool{number}(Tool{number}), " for number in range(TOOLS))
        items.append(f'{SERDE} #[serde(tag = "name", content = "arguments")] pub enum Call {{ {variants} }}')
    return "\n".join(items), calls
