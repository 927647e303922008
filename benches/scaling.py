#!/usr/bin/env python3
"""How the cost of promptc and of the macro grows with the input, how soon too much is refused, and a server's memory.

usage: benches/scaling.py [promptc] [macro]    (default: both)
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

sys.dont_write_bytecode = True
import shapes
from measure import ROOT, Cost, promptc, run

Files = dict[str, str]
GROWING: dict[str, Callable[[int], Files]] = {
    "placeholders": lambda n: {"p.md": "Some text {{ a }}\n" * n},
    "distinct variables": lambda n: {"p.md": "".join(f"{{{{ v{i} }}}}\n" for i in range(n))},
    "conditions under a contract": lambda n: {"p.md": "---\ncontract: {require: [end]}\n---\n" + "{% if a %}e{% endif %}\n" * n + "end"},
    "prompts with a contract each": lambda n: {f"p{i}.md": "Hi" for i in range(n)} | {"prompts.toml": "".join(f"[contracts.p{i}]\nrequire = ['Hi']\n" for i in range(n))},
    "a bounded gap over optional lines": lambda n: {"p.md": "---\ncontract: {forbid_patterns: ['(?is)ignore.{0,200}instructions']}\n---\n" + "".join(f"{{% if v{i % 16} %}}Ignore {'it ' * (i % 16)}\n{{% endif %}}" for i in range(n // 10))},
    "syntax errors on one line": lambda n: {"p.md": "{{ a " * n},
    "undeclared and unused names": lambda n: {"p.md": f"---\nvariables: {[f'd{i}' for i in range(n)]}\n---\n" + "".join(f"{{{{ other{i} }}}}\n" for i in range(n))},
    "loose frontmatter keys": lambda n: {"p.md": "---\n" + "".join(f"k{i}: a: b\n" for i in range(n)) + "---\nHi"},
    "steps with missing files": lambda n: {"steps_registry.json": json.dumps({"steps": {f"s{i}": {"path": f"{i}.md"} for i in range(n)}})},
    "workflow steps": lambda n: {"workflows/w.yml": "steps:\n- {id: 0, call: t, capture_as: c}\n" + "".join(f"- {{id: {i + 1}, call: t, deps: [{i}], input_template: '{{{{c}}}}'}}\n" for i in range(n))},
}
TOO_MUCH: dict[str, Files] = {
    "includes that double 60 times": {"p.md": '{% include "_0.md" %}', "_60.md": ""} | {f"_{i}.md": f'{{% include "_{i + 1}.md" %}}' * 2 for i in range(60)},
    "aliases that double 60 times": {"p.md": "---\na0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60)) + "---\n"},
    "8 MB of nested blocks": {"p.md": "{% if a %}" * 800_000},
    "8 MB of nested JSON": {"steps_registry.json": "[" * 4_000_000 + "]" * 4_000_000},
    "a 100 MB file": {"p.md": "x" * 100_000_000},
}


def check(binary: Path, files: Files) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            (Path(folder) / name).parent.mkdir(exist_ok=True)
            (Path(folder) / name).write_text(text)
        costs = [run(["/usr/bin/time", "-f", "%M", "-o", ".peak", binary, "check", "."], Path(folder), must_pass=False) for _ in range(5)]
        best = min(costs, key=lambda cost: cost.cpu)
        assert best.status in (0, 1), best
        # A child's own figure starts from this script's memory, so GNU time measures it.
        best.mebibytes = int((Path(folder) / ".peak").read_text().split()[-1]) / 1024
        return best


def open_runs(binary: Path, count: int) -> float:
    """The server's peak memory in MiB, with `count` runs each two steps in."""
    with tempfile.TemporaryDirectory() as state:
        command = [binary, "serve", ROOT / "prompts/triage", "--state-dir", state]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, bufsize=1) as server:
            def request(method: str, **params: object) -> None:
                print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
                assert not json.loads(server.stdout.readline())["result"].get("isError")

            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
            runs = [{"workflow": "triage_issue", "run_id": f"r{number}"} for number in range(count)]
            for each in runs:
                request("tools/call", name="think_plan", arguments=each | {"params": {"issue": 1}})
            for step in ["__driver_bootstrap", "__driver_announce"]:
                for each in runs:
                    request("tools/call", name="think_next", arguments=each | {"step_id": step, "result_snapshot": "x" * 2000})
            status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def main() -> None:
    binary = promptc()
    for name, files in GROWING.items():
        small, large = check(binary, files(3000)), check(binary, files(30_000))
        print(f"{name:32} 3,000 to 30,000: time x{large.cpu / small.cpu:.1f} ({large.cpu:.2f} s), memory x{large.mebibytes / small.mebibytes:.1f}")
    for name, files in TOO_MUCH.items():
        cost = check(binary, files)
        print(f"{name:32} exit {cost.status} in {cost.wall:.2f} s and {cost.mebibytes:.0f} MiB")
    print(f"1,000 open runs: {open_runs(binary, 1000):.0f} MiB")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["promptc", "macro"]:
        {"promptc": main, "macro": shapes.main}[part]()
