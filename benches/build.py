#!/usr/bin/env python3
"""Build cost beside askama's, for the same templates.

usage: benches/build.py [first] [install] [cold] [stack] [rebuild[=REGEX]] [cli] [generated] [release] [growth]    (default: all)
"""
import json
import re
import shutil
import statistics
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from measure import ROOT, Cost, promptc, run
from rebuilds import NAMES, SHAPES, Shape, files, template

WORK = ROOT / "target/build-bench"
ROUNDS = 5
RUNTIME = f'prompt-runtime = {{ path = "{ROOT}/prompt-runtime"'
DEPENDENCIES = {"ours": RUNTIME + " }", "generated": RUNTIME + ", default-features = false }", "askama": 'askama = "0.16.1"'}
# What a Rust agent has before it has a template engine.
USUAL = 'serde = { version = "1", features = ["derive"] }\nserde_json = "1"\ntokio = { version = "1", features = ["macros", "rt"] }'
# Whole stacks that render a prompt and call a model.
STACKS = {
    "ours": RUNTIME + ', features = ["client"] }',
    "async-openai": DEPENDENCIES["askama"] + '\nasync-openai = { version = "0.43", features = ["chat-completion"] }',
    "rig": DEPENDENCIES["askama"] + '\nrig-core = "0.40"',
}
# Cargo builds a path dependency incrementally, which it never does for askama's crates, or for ours from git.
AS_PUBLISHED = '[profile.dev.package."*"]\nincremental = false'


def manifest(dependencies: str) -> str:
    return f'[package]\nname = "user"\nedition = "2024"\n[workspace]\n[dependencies]\n{dependencies}\n{AS_PUBLISHED}\n'


def empty_crate(engine: str, name: str) -> Path:
    """A crate that depends on `engine`, with nothing in `src` or `templates`."""
    folder = WORK / name
    for part in ["src", "templates"]:
        shutil.rmtree(folder / part, ignore_errors=True)
        (folder / part).mkdir(parents=True)
    (folder / "Cargo.toml").write_text(manifest(DEPENDENCIES[engine]))
    shutil.copy(ROOT / "Cargo.lock", folder)
    return folder


def crate(engine: str, count: int, reached: int | None = None, name: str | None = None) -> Path:
    """A binary of `count` prompts that renders the first `reached` of them."""
    folder = empty_crate(engine, name or engine)
    for number in range(count):
        (folder / f"templates/p{number}.md").write_text(template(number))
    if engine == "askama":
        fields = "".join(f"pub {name}: &'a str, " for name in NAMES)
        items = "".join(f"#[derive(askama::Template)] #[template(path = \"p{n}.md\", escape = \"none\")] pub struct P{n}<'a> {{ {fields} }}\n" for n in range(count))
        module, render = f"use askama::Template;\n#[allow(dead_code)] mod set {{ {items} }}", "render().unwrap()"
    elif engine == "generated":
        run([promptc(), "generate", "templates", "-o", "src/set.rs"], folder)
        module, render = "mod set;", "render()"
    else:
        module, render = 'mod set { prompt_runtime::prompts!("templates"); }', "render()"
    values = ", ".join(f"{name}: text" for name in NAMES)
    calls = "".join(f"|text| set::P{n} {{ {values} }}.{render},\n" for n in range(count if reached is None else reached))
    main = f'fn main() {{ let all: &[fn(&str) -> String] = &[{calls}]; for render in std::hint::black_box(all) {{ println!("{{}}", render("x")); }} }}'
    (folder / "src/main.rs").write_text(f"{module}\n{main}\n")
    run(["cargo", "fetch", "--quiet"], folder)
    return folder


def rebuilds(shape: Shape) -> list[float]:
    """Our median cost of a rebuild, and askama's. They take turns, so that a slow spell falls on both."""
    features = f", features = {json.dumps(shape.features())} }}"
    serde = '\nserde = { version = "1", features = ["derive"] }' * bool(shape.features())
    folders = [empty_crate(engine, f"rebuild-{engine}") for engine in ("ours", "askama")]
    for folder, dependency in zip(folders, (RUNTIME + features, DEPENDENCIES["askama"] + serde)):
        (folder / "Cargo.toml").write_text(manifest(dependency))
        shutil.rmtree(folder / "target/debug/incremental", ignore_errors=True)

    def rebuild(folder: Path, edit: int) -> float:
        for name, text in files(shape, folder is folders[0], edit).items():
            if not (folder / name).exists() or (folder / name).read_text() != text:
                (folder / name).write_text(text)
        return run(["cargo", shape.command, "--quiet"], folder).cpu

    _first, *rounds = [[rebuild(folder, edit) for folder in folders] for edit in range(1 + ROUNDS)]
    return [statistics.median(costs) for costs in zip(*rounds)]


def after_edit(folders: list[Path], command: list[str]) -> list[Cost]:
    """Each crate's median cost of a rebuild. They take turns, so that a slow spell falls on all."""
    def rebuild(folder: Path, edit: int) -> Cost:
        (folder / "templates/p0.md").write_text(f"{template(0)} Edit {edit}.")
        return run(["cargo", *command, "--quiet"], folder)

    _first, *rounds = [[rebuild(folder, edit) for folder in folders] for edit in range(1 + ROUNDS)]
    return [sorted(costs, key=lambda cost: cost.cpu)[ROUNDS // 2] for costs in zip(*rounds)]


def cold_build(engine: str) -> float:
    folder = crate(engine, 1)
    shutil.rmtree(folder / "target/cold", ignore_errors=True)
    return run(["cargo", "build", "--quiet", "--target-dir", "target/cold"], folder).cpu


def usual_build(engine: str | None, dependencies: str = "") -> float:
    """A cold debug build of a crate with the usual dependencies, and one prompt if it has an `engine`."""
    folder = crate(engine or "askama", 1 if engine else 0, name=f"usual-{engine}")
    (folder / "Cargo.toml").write_text(manifest(f"{USUAL}\n{dependencies or DEPENDENCIES.get(engine or '', '')}"))
    if not engine:
        (folder / "src/main.rs").write_text("fn main() {}\n")
    run(["cargo", "fetch", "--quiet"], folder)
    shutil.rmtree(folder / "target", ignore_errors=True)
    return run(["cargo", "build", "--quiet"], folder).cpu


def in_askama_builds(case: str, command: list[str]) -> None:
    """One run of a cargo command in an empty target folder, between askama builds that give its scale."""
    before = [cold_build("askama") for _ in range(2)]
    shutil.rmtree(WORK / "empty", ignore_errors=True)
    ours = run(["cargo", *command, "--quiet", "--target-dir", WORK / "empty"], ROOT).cpu
    show(case, ours, statistics.median([*before, cold_build("askama")]))


def show(case: str, ours: float, theirs: float) -> None:
    print(f"{case:44} {ours:7.2f} s   askama {theirs:6.2f} s   ratio {ours / theirs:.3f}", flush=True)


def main(cases: list[str]) -> None:
    if "first" in cases:
        in_askama_builds("the README's first command", ["run", "-p", "quickstart"])
    if "install" in cases:
        in_askama_builds("cargo install of promptc", ["install", "--path", "crates/cli", "--locked", "--force", "--root", str(WORK / "installed")])
    if {"cold", "generated"} & set(cases):
        engines = [engine for case, engine in [("cold", "ours"), ("generated", "generated")] if case in cases]
        rounds = [{engine: usual_build(engine) for engine in [None, "askama", *engines]} for _ in range(ROUNDS)]
        for engine in engines:
            added = (statistics.median(each[name] - each[None] for each in rounds) for name in [engine, "askama"])
            show(f"added to a cold debug build, {engine}", *added)
    if "stack" in cases:
        bare = usual_build(None)
        added_by = {name: usual_build("ours" if name == "ours" else "askama", stack) - bare for name, stack in STACKS.items()}
        for peer in ("async-openai", "rig"):
            show(f"added by the client, over askama with {peer}", added_by["ours"], added_by[peer])
    for name, shape in SHAPES.items():
        if any(case == "rebuild" or (case.startswith("rebuild=") and re.search(case.removeprefix("rebuild="), name)) for case in cases):
            show(name, *rebuilds(shape))
    if "cli" in cases:
        askama = after_edit([crate("askama", 1000, 1)], ["check"])[0].cpu
        command, folder = [promptc(), "check", "--format", "json", "templates"], crate("ours", 1000, 1)
        show("promptc check, 1,000 prompts", statistics.median(run(command, folder).cpu for _ in range(ROUNDS)), askama)
    if "release" in cases:
        show("release build, 100 prompts", *(cost.cpu for cost in after_edit([crate("ours", 100), crate("askama", 100)], ["build", "--release"])))
    if "growth" in cases:
        small, large = after_edit([crate("ours", 1000, 1), crate("ours", 10_000, 1, "large")], ["check"])
        print(f"1,000 to 10,000 prompts: time x{large.cpu / small.cpu:.1f} ({large.cpu:.1f} s), peak memory x{large.mebibytes / small.mebibytes:.1f} ({large.mebibytes:.0f} MiB)")


if __name__ == "__main__":
    main(sys.argv[1:] or ["first", "install", "cold", "stack", "rebuild", "cli", "generated", "release", "growth"])
