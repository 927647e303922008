"""Sets whose build through the macro could grow faster than their size. `scaling.py` runs them."""
import statistics
from dataclasses import dataclass
from pathlib import Path

from build import empty_crate
from measure import Cost, run
from rebuilds import NAMES, template

ROUNDS = 3


@dataclass
class Source:
    files: dict[str, str]
    # The body of `main`, which must reach all that the shape is about.
    main: str


@dataclass
class Shape:
    name: str
    command: list[str]
    small: Source
    large: Source


def variants(tests_model: bool) -> Source:
    """20 prompts of 2 KB, each in 5 editions, for 10 models."""
    editions = ["", ".b", ".c", ".d", ".e"]
    test = '{% if model == "m3" %}Be brief.{% endif %}' if tests_model else ""
    files = {f"p{n}{edition}.md": template(5 * n + at) + test for n in range(20) for at, edition in enumerate(editions)}
    files["prompts.toml"] = f"editions = ['b', 'c', 'd', 'e']\nmodels = {[f'm{n}' for n in range(10)]}"
    values = ", ".join(f'{name}: "x"' for name in NAMES)
    choices = "let (edition, model) = std::hint::black_box((set::Edition::ALL[0], set::Model::ALL[0]));"
    return Source(files, choices + "".join(f'print!("{{}}", set::P{n} {{ {values} }}.edition(edition).model(model));' for n in range(20)))


def patterns(count: int) -> Source:
    """100 prompts of 6 KB, under one contract of `count` patterns."""
    files = {f"p{n}.md": "\n\n".join(template(3 * n + part) for part in range(3)) for n in range(100)}
    forms = [r"(?i)\bsecret[-_ ]?{}\b", r"(?i)(ignore|skip) (all|every) rules? {}", r"token{}=[0-9a-f]{{8,}}", r"(?s)report.{{0,40}}TODO-{}"]
    listed = ", ".join(f"'{forms[n % len(forms)].format(n)}'" for n in range(count))
    return Source(files | {"prompts.toml": f"[contracts.'*']\nforbid_patterns = [{listed}]"}, "")


def loops(count: int) -> Source:
    """One prompt of `count` loops."""
    text = "".join(f"Part {n}:\n{{% for item in items %}}- {{{{ item.id }}}}: {{{{ item.title }}}} ({n})\n{{% endfor %}}" for n in range(count))
    files = {"p.md": "---\nvariables: {items: [{id: u32, title: str}]}\n---\n" + text}
    return Source(files, 'print!("{}", set::P { items: std::hint::black_box(&[]) });')


SHAPES = [
    Shape("a test of `model`, over none", ["build", "--release"], variants(False), variants(True)),
    Shape("100 `forbid_patterns`, over 1", ["check"], patterns(1), patterns(100)),
    Shape("400 loops, over 40", ["check"], loops(40), loops(400)),
    Shape("400 loops, over 40", ["build"], loops(40), loops(400)),
    Shape("400 loops, over 40", ["build", "--release"], loops(40), loops(400)),
]


def build(source: Source, command: list[str]) -> Cost:
    """A build of the user's crate alone, with nothing kept from the last."""
    folder: Path = empty_crate("ours", "shapes")
    with (folder / "Cargo.toml").open("a") as manifest:
        manifest.write("[profile.dev]\nincremental = false\n")
    for name, text in source.files.items():
        (folder / "templates" / name).write_text(text)
    (folder / "src/main.rs").write_text(f'mod set {{ prompt_runtime::prompts!("templates"); }}\nfn main() {{ {source.main} }}\n')
    return run(["cargo", *command, "--quiet"], folder)


def main() -> None:
    for shape in SHAPES:
        build(shape.small, shape.command)
        rounds = [[build(source, shape.command) for source in (shape.small, shape.large)] for _ in range(ROUNDS)]
        small, large = (statistics.median(cost.cpu for cost in costs) for costs in zip(*rounds))
        peak = max(cost.mebibytes for _, cost in rounds)
        print(f"{shape.name:32} cargo {' '.join(shape.command):16} time x{large / small:.1f} ({large:.2f} s), {peak:.0f} MiB", flush=True)
