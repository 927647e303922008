#!/usr/bin/env python3
"""Build cost beside askama's, for the same templates.

usage: benches/build.py [first] [install] [cold] [check] [own] [cli] [generated] [release] [growth]    (default: all)
"""
import random
import shutil
import statistics
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from measure import ROOT, Cost, promptc, run

WORK = ROOT / "target/build-bench"
ROUNDS = 5
NAMES = ["topic", "goal", "owner", "notes", "deadline"]
RUNTIME = f'prompt-runtime = {{ path = "{ROOT}/prompt-runtime"'
DEPENDENCIES = {"ours": RUNTIME + " }", "generated": RUNTIME + ", default-features = false }", "askama": 'askama = "0.16.1"'}
# What a Rust agent has before it has a template engine.
USUAL = 'serde = { version = "1", features = ["derive"] }\nserde_json = "1"\ntokio = { version = "1", features = ["macros", "rt"] }'
# Cargo builds a path dependency incrementally, which it never does for askama's crates, or for ours from git.
AS_PUBLISHED = '[profile.dev.package."*"]\nincremental = false'


def template(number: int) -> str:
    """About 2 KB of its own words, with five variables."""
    words = random.Random(number).choices("read the code then make one small change and run every test before you report".split(), k=400)
    return "".join(f"Part {number}.{at}: {' '.join(words[at * 80:][:80])} {{{{ {name} }}}}.\n\n" for at, name in enumerate(NAMES)).strip()


def empty_crate(engine: str, name: str) -> Path:
    """A crate that depends on `engine`, with nothing in `src` or `templates`."""
    folder = WORK / name
    for part in ["src", "templates"]:
        shutil.rmtree(folder / part, ignore_errors=True)
        (folder / part).mkdir(parents=True)
    (folder / "Cargo.toml").write_text(f'[package]\nname = "user"\nedition = "2024"\n[workspace]\n[dependencies]\n{DEPENDENCIES[engine]}\n{AS_PUBLISHED}\n')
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


def own_crate(engine: str, count: int) -> Path:
    """The same prompts, each reading its five values from a struct of the user's."""
    folder = crate(engine, count, 0, f"own-{engine}")
    for number in range(count):
        (folder / f"templates/p{number}.md").write_text(own_template(number))
    task = "pub struct Task { " + "".join(f"pub {name}: String, " for name in NAMES) + "}"
    if engine == "askama":
        derive = '#[derive(askama::Template)] #[template(path = "p{0}.md", escape = "none")]'
        items = "".join(f"{derive.format(n)} pub struct P{n}<'a> {{ pub task: &'a crate::Task }}\n" for n in range(count))
    else:
        (folder / "templates/prompts.toml").write_text('[types]\ntask = "crate::Task"')
        items = 'prompt_runtime::prompts!("templates");'
    (folder / "src/main.rs").write_text(f"#![allow(dead_code)]\n{task}\nmod set {{ {items} }}\nfn main() {{}}\n")
    return folder


def own_template(number: int) -> str:
    return template(number).replace("{{ ", "{{ task.")


def after_edit(folders: list[Path], command: list[str], text: str = template(0)) -> list[Cost]:
    """Each crate's median cost of a rebuild. They take turns, so that a slow spell falls on all."""
    def rebuild(folder: Path, edit: int) -> Cost:
        (folder / "templates/p0.md").write_text(f"{text} Edit {edit}.")
        return run(["cargo", *command, "--quiet"], folder)

    _first, *rounds = [[rebuild(folder, edit) for folder in folders] for edit in range(1 + ROUNDS)]
    return [sorted(costs, key=lambda cost: cost.cpu)[ROUNDS // 2] for costs in zip(*rounds)]


def cold_build(engine: str) -> float:
    folder = crate(engine, 1)
    shutil.rmtree(folder / "target/cold", ignore_errors=True)
    return run(["cargo", "build", "--quiet", "--target-dir", "target/cold"], folder).cpu


def usual_build(engine: str | None) -> float:
    """A cold debug build of a crate with the usual dependencies, and one prompt if it has an `engine`."""
    folder = crate(engine or "askama", 1 if engine else 0, name=f"usual-{engine}")
    manifest = (folder / "Cargo.toml").read_text().replace("[dependencies]", f"[dependencies]\n{USUAL}")
    if not engine:
        manifest = manifest.replace(DEPENDENCIES["askama"], "")
        (folder / "src/main.rs").write_text("fn main() {}\n")
    (folder / "Cargo.toml").write_text(manifest)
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
    if {"check", "cli"} & set(cases):
        ours, askama = (cost.cpu for cost in after_edit([crate("ours", 1000, 1), crate("askama", 1000, 1)], ["check"]))
        show("cargo check after an edit, 1,000 prompts", ours, askama)
        if "cli" in cases:
            command = [promptc(), "check", "--format", "json", "templates"]
            show("promptc check, 1,000 prompts", statistics.median(run(command, WORK / "ours").cpu for _ in range(ROUNDS)), askama)
    if "own" in cases:
        costs = after_edit([own_crate("ours", 1000), own_crate("askama", 1000)], ["check"], own_template(0))
        show("the same with the user's own type", *(cost.cpu for cost in costs))
    if "release" in cases:
        show("release build, 100 prompts", *(cost.cpu for cost in after_edit([crate("ours", 100), crate("askama", 100)], ["build", "--release"])))
    if "growth" in cases:
        small, large = after_edit([crate("ours", 1000, 1), crate("ours", 10_000, 1, "large")], ["check"])
        print(f"1,000 to 10,000 prompts: time x{large.cpu / small.cpu:.1f} ({large.cpu:.1f} s), peak memory x{large.mebibytes / small.mebibytes:.1f} ({large.mebibytes:.0f} MiB)")


if __name__ == "__main__":
    main(sys.argv[1:] or ["first", "install", "cold", "check", "own", "cli", "generated", "release", "growth"])
