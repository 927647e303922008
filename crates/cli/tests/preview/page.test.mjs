// Drives the page in Chromium. PROMPTC names the program, and CHROMIUM the browser if it is not on the path.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const HTML = '<img src=x onerror="document.title=1"><b>bold</b>';
const REVIEW = `---
description: Reviews <i>one</i> change.
variables:
  title: str
  count: u64
  level: enum(low|high)
  urgent: bool
  files: [{path: str}]
  note: str?
reply: {verdict: enum(approve|reject)}
---
{% message "system" %}{% include "_rules.md" %}{% cache %}{% endmessage %}
{% message "user" %}
Review {{ title }}: {{ count }}, {{ level }}{% if urgent %}, now{% endif %}.
{% for file in files %}
- {{ file.path }}
{% endfor %}
{{ note | default("No note.") }}
{% endmessage %}
`;
const FILES = {
  "prompts.toml": 'models = ["big", "small"]\n[request]\nmodel = "m"\nmax_tokens = 99\n',
  "review.md": REVIEW,
  "_rules.md": 'Be exact.\n{% if model == "small" %}Be brief.{% else %}Be thorough.{% endif %}\n',
  "summary.md": "Sum up {{ text }}",
  "_examples/review.yml":
    "# Mine.\nusual:\n  vars: {title: Retry, count: 9007199254740993, level: low, urgent: false, files: [{path: a.rs}]}\n",
  "workflows/triage.yml": "steps:\n- {id: fetch, call: get}\n- {id: label, call: set, deps: [fetch]}\n",
};

const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

async function open(t, files = FILES, options = {}, flags = []) {
  const folder = mkdtempSync(join(tmpdir(), "preview-"));
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  Object.entries(files).forEach(([name, text]) => write(name, text));
  const server = spawn(process.env.PROMPTC, ["preview", ".", "--port", "0", "--no-open", ...flags], { cwd: folder });
  const url = String(await once(server.stdout, "data")).trim();
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  t.after(async () => {
    await context.close();
    server.kill();
    rmSync(folder, { recursive: true });
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  const shows = (text, selector = "#view") => page.locator(selector, { hasText: text }).first().waitFor();
  const field = (name) => page.getByLabel(name, { exact: true });
  const tab = (name) => page.getByRole("tab", { name }).click();
  return { page, folder, url, server, write, shows, field, tab };
}

test("the form follows the types, and values stay text", async (t) => {
  const { page, shows, field } = await open(t);
  await shows("Review Retry: 9007199254740993, low.");
  await field("title").fill(HTML);
  await field("level").selectOption("high");
  await field("urgent").check();
  await field("Add to files").click();
  await page.keyboard.type("b.rs");
  await field("Remove files[0]").click();
  await field("note is given").check();
  await field("note").fill("Mind the tests.");
  await shows("Mind the tests.");
  assert.equal(
    await page.locator(".message pre").nth(1).textContent(),
    `Review ${HTML}: 9007199254740993, high, now.\n- b.rs\nMind the tests.`,
  );
  assert.equal(await page.locator("main img, #view b, #heading i").count(), 0);
  await field("count").fill("many");
  await shows("`count`", ".failure");
  await shows("Mind the tests.");
  await field("Fill from").selectOption("(sample)");
  await shows("Review sample title: 3");
  await field("Fill from").selectOption("(typed)");
  assert.equal(await field("note").inputValue(), "Mind the tests.");
});

test("a pasted reply outlasts an edit on disk, and a look at an example", async (t) => {
  const { write, shows, field, tab } = await open(t, {
    "p.md": "---\nreply: {n: u8}\n---\nHi",
    "_examples/p.yml": "one: {vars: {}, reply: '{n: 1}'}",
  });
  await tab("Reply");
  await field("Reply").fill("{n: 2}");
  write("p.md", "---\nreply: {n: u8, b: bool?}\ndescription: Edited\n---\nHi");
  await shows("Edited", "#heading");
  await shows('"n": 2', "#parsed");
  await field("Fill from").selectOption("one");
  await shows('"n": 1', "#parsed");
  await field("Fill from").selectOption("(typed)");
  await shows('"n": 2', "#parsed");
});

test("what was typed comes back when a change of its type is undone", async (t) => {
  const { write, shows, field } = await open(t, { "p.md": "{{ who }}: {{ notes }}" });
  await field("notes").fill("My text");
  for (const [at, edit] of [
    "{% if notes %}x{% endif %}",
    '{{ notes | join(",") }}',
    "{{ notes.title }}",
    "",
  ].entries()) {
    write("p.md", `Edit ${at} {{ who }}: ${edit}`);
    await shows(`Edit ${at}`);
    await field("who").fill(`Name ${at}`);
    write("p.md", "{{ who }}: {{ notes }}");
    await shows(`Name ${at}: My text`);
  }
});

test("a fault in the values to be saved is named", async (t) => {
  const { page, shows, field } = await open(t, {
    "p.md": "---\nvariables: {labels: map(str)}\n---\n{{ labels | json }}",
    "_examples/p.yml": "one:\n  vars: {labels: {a: x, b: y}}\n",
  });
  await field("Key of labels[1]").fill("a");
  await field("Name of the new example").fill("two");
  await page.keyboard.press("Enter");
  await shows(/not saved: .*`a`/, ".save");
});

test("text that is not JSON yet is kept, and is not saved", async (t) => {
  const { page, folder, shows, field } = await open(t, {
    "p.md": "---\nvariables: {all: [crate::Own]}\n---\n{% for own in all %}{{ own.path }}{% endfor %}",
  });
  await field("all[0]").fill('{"path": "mine",}');
  await shows("`all[0]` is not JSON", ".failure");
  await page.reload();
  assert.equal(await field("all[0]").inputValue(), '{"path": "mine",}');
  await field("Name of the new example").fill("two");
  await page.keyboard.press("Enter");
  await shows("`all[0]` is not JSON", ".save");
  assert.ok(!existsSync(join(folder, "_examples")));
  await field("all[0]").fill('{"path": "mine"}');
  await shows("mine", ".message");
});

test("a new item of an own type starts as a copy of the last", async (t) => {
  const { shows, field } = await open(t, {
    "p.md": "---\nvariables: {all: [crate::Own]}\n---\n{% for own in all %}<{{ own.path }}>{% endfor %}",
    "_examples/p.yml": "one: {vars: {all: [{path: a}]}}",
  });
  await field("Add to all").click();
  await shows("<a><a>");
});

test("one example's reply is not saved into another", async (t) => {
  const { page, folder, shows, field } = await open(t, {
    "p.md": "---\nreply: {n: u8}\n---\n{{ a }}",
    "_examples/p.yml": "one: {vars: {a: x}, reply: '{n: 1}'}\ntwo: {vars: {a: y}}\n",
  });
  await field("Fill from").selectOption("two");
  await field("Name of the new example").fill("three");
  await page.keyboard.press("Enter");
  await shows("three", "#filled-from");
  assert.equal(readFileSync(join(folder, "_examples/p.yml"), "utf8").split("three:")[1], '\n  vars:\n    a: "y"\n');
});

test("the chosen example outlasts an error in its file", async (t) => {
  const examples = "one: {vars: {a: first}}\ntwo: {vars: {a: second}}\n";
  const { page, write, shows, field } = await open(t, { "p.md": "{{ a }}", "_examples/p.yml": examples });
  await field("Fill from").selectOption("two");
  write("_examples/p.yml", examples.replace("second", "[second"));
  await shows("_examples/p.yml", "#problems");
  assert.deepEqual([await field("Fill from").inputValue(), await field("a").inputValue()], ["two", "second"]);
  await field("Name of the new example").fill("three");
  await page.keyboard.press("Enter");
  await shows("`_examples/p.yml` has an error", ".save");
  write("_examples/p.yml", examples.replace("second", "mended"));
  await shows("mended");
});

test("a prompt that has never compiled is not said to lack variables", async (t) => {
  const { write, shows } = await open(t, { "p.md": "{{ x | uper }}" });
  await shows("once the prompt compiles", "#values");
  write("p.md", "Hi");
  await shows("has no variables", "#values");
});

test("a change to an example replaces nothing that was typed before", async (t) => {
  const { page, shows, field, tab } = await open(t, {
    "p.md": "---\nreply: {n: u8}\n---\n{{ a }}",
    "_examples/p.yml": "one: {vars: {a: x}}",
  });
  await field("a").fill("mine");
  await field("Fill from").selectOption("one");
  await tab("Reply");
  await field("Reply").fill("{n: 2}");
  await field("Fill from").selectOption("(typed)");
  assert.deepEqual([await field("a").inputValue(), await field("Reply").inputValue()], ["mine", ""]);
  await field("Fill from").selectOption("(typed 2)");
  await shows('"n": 2', "#parsed");
  for (const text of ["c", "d", "e", "f"]) {
    await field("Fill from").selectOption("one");
    await field("a").fill(text);
  }
  assert.deepEqual(await page.locator("#filled-from option").allTextContents(), [
    "one",
    "(sample)",
    ...[2, 3, 4, 5, 6].map((n) => `(typed ${n})`),
  ]);
});

test("two tabs share what is typed, and neither loses the other's", async (t) => {
  const { page, url, shows, field } = await open(t, {
    "p.md": "{{ a }} {{ b }}",
    "_examples/p.yml": "one: {vars: {a: A, b: B}}",
  });
  const other = await page.context().newPage();
  const inOther = (name) => other.getByLabel(name, { exact: true });
  const listed = (tab, name) => tab.locator("#filled-from option", { hasText: name }).waitFor({ state: "attached" });
  await other.goto(url);
  await listed(other, "one");
  await field("a").fill("first");
  await listed(other, "(typed)");
  await inOther("Fill from").selectOption("(sample)");
  await inOther("a").fill("second");
  await listed(page, "(typed 2)");
  await page.reload();
  await shows("first B");
  await inOther("Fill from").selectOption("(typed)");
  await inOther("b").fill("shared");
  await shows("first shared");
  assert.equal(await field("b").inputValue(), "shared");
  await page.reload();
  await shows("first shared");
  await field("Fill from").selectOption("(typed 2)");
  await shows("second sample b");
});

test("what an example leaves out stays out when another field is changed", async (t) => {
  const prompt =
    '---\nvariables:\n  a: str\n  note: str?\n  tone: {type: str, default: calm}\n---\n{{ a }}, {{ note | default("no note") }}, {{ tone }}.';
  const { page, shows, field } = await open(t, { "p.md": prompt, "_examples/p.yml": "one: {vars: {a: x}}" });
  await field("a").fill("mine");
  await shows("mine, no note, calm.");
  await page.reload();
  await shows("mine, ");
  assert.equal(await page.locator(".message pre").textContent(), "mine, no note, calm.");
});

test("an example that does not fit is said to be shown with stand-ins", async (t) => {
  const examples = "short: {vars: {ok: true}}\nwrong: {vars: {n: 1, ok: maybe}}\ngood: {vars: {n: 2, ok: true}}\n";
  const { page, shows, field } = await open(t, {
    "p.md": "---\nvariables: {n: u8, ok: bool}\n---\n{{ n }} {{ ok }}",
    "_examples/p.yml": examples,
  });
  await shows("“short” has missing or wrong values", "#misfit");
  await field("Fill from").selectOption("wrong");
  await shows("“wrong”", "#misfit");
  await field("Fill from").selectOption("good");
  await shows("2 true");
  assert.equal(await page.locator("#misfit").count(), 0);
});

test("typing keeps a value's line ends", async (t) => {
  const { page, shows, field } = await open(t, {
    "p.md": "<{{ a }}>",
    "_examples/p.yml": 'one: {vars: {a: "a\\r\\nb\\nc\\rd"}}',
  });
  for (const [typed, wanted] of [
    ["a\nb\nc\nd1", "a\r\nb\nc\rd1"],
    ["a\nnew\nb\nc\nd1", "a\r\nnew\r\nb\nc\rd1"],
    ["b\nc\nd1", "b\nc\rd1"],
  ]) {
    await field("a").fill(typed);
    await shows(`<${typed}>`);
    assert.equal(await page.locator(".message pre").textContent(), `<${wanted}>`);
  }
});

test("saving changes no other example", async (t) => {
  const kept = "one:\n  vars:\n    a: |+\n      x\n";
  const { page, folder, write, shows, field } = await open(t, { "p.md": "{{ a }}", "_examples/p.yml": kept });
  const save = async () => {
    await field("Name of the new example").fill("two");
    await page.keyboard.press("Enter");
  };
  await save();
  await shows("two", "#filled-from");
  assert.ok(readFileSync(join(folder, "_examples/p.yml"), "utf8").startsWith(`${kept}two:`));
  write("_examples/p.yml", "{flow: {vars: {a: x}}}");
  await shows("flow", "#filled-from");
  await save();
  await shows("would change its other examples", ".save");
});

test("messages show their values, sources, tokens and prefix", async (t) => {
  const { page, shows } = await open(t);
  await shows(/\d+ tokens \(\w+\).*\d+ tokens up to the last cache point/, "#totals");
  assert.deepEqual(await page.locator("pre .value").allTextContents(), [
    "Retry",
    "9007199254740993",
    "low",
    "a.rs",
    "No note.",
  ]);
  assert.equal((await page.locator("pre .cached").allTextContents()).join(""), "Be exact.\nBe thorough.");
  await page.getByText("Be thorough.").hover();
  await shows("_rules.md:2", "#source");
  await page.locator("pre .value", { hasText: "a.rs" }).hover();
  await shows("review.md:16- {{ file.path }}", "#source");
});

test("what the budget drops is greyed out", async (t) => {
  const block = (name) => `{% priority 1 %}${name}${" word".repeat(20)}{% endpriority %}`;
  const { page } = await open(t, {
    "p.md": `---\nrequest: {max_input_tokens: 40}\n---\n${block("First")} ${block("Last")} Why?`,
  });
  await page.getByText("dropped to fit 40 tokens").waitFor();
  assert.deepEqual(await page.locator("pre .dropped").allTextContents(), [`Last${" word".repeat(20)}`]);
});

test("it follows the disk, keeps what was typed, and keeps the last good text", async (t) => {
  const { page, server, write, shows, field } = await open(t);
  await field("title").fill("Typed");
  write("_rules.md", "Be kind to {{ title }}.");
  await shows("Be kind to Typed.");
  await page.keyboard.type("!");
  await shows("Be kind to Typed!.");
  write("_rules.md", "Be kind to {{ titel }}.");
  await shows("did you mean `title`?", "#problems");
  await shows("review1", "#list");
  await field("title").fill("Again");
  await shows("Be kind to Again.");
  write("prompts.toml", "models = [");
  await shows("prompts.toml", "#problems");
  await shows("Be kind to Again.");
  write("prompts.toml", FILES["prompts.toml"]);
  write("_rules.md", "Mended.");
  write("review.md", REVIEW.replace("note: str?", "note: str?\n  extra: str").replace("Review {{", "{{ extra }} {{"));
  await page.reload();
  await shows("sample extra Again");
  server.kill();
  await page.locator("#offline").waitFor();
});

test("an edition is not listed as a prompt while prompts.toml cannot be read", async (t) => {
  const { page, write, shows } = await open(t, {
    "prompts.toml": 'editions = ["brief"]',
    "a.md": "Long.",
    "a.brief.md": "Short.",
  });
  await shows("Long.");
  write("prompts.toml", "editions = [");
  await shows("prompts.toml", "#problems");
  await shows("Long.");
  assert.equal(await page.getByText("a.brief").count(), 0);
});

test("variants and HEAD are compared side by side", async (t) => {
  const { page, folder, write, shows, field, tab } = await open(t);
  await tab("Compare");
  await shows("Be thorough.", ".removed");
  await shows("Be brief.", ".added");
  await field("Compare with").selectOption("git HEAD");
  await shows("not in a git repository", ".failure");
  execFileSync(
    "sh",
    ["-c", "git init -q && git add . && git -c user.name=t -c user.email=t@localhost commit -qm first"],
    { cwd: folder },
  );
  write("_rules.md", "Be new.");
  await shows("Be new.", ".added");
  assert.equal(await page.locator(".removed").first().textContent(), "Be exact.");
  write("_rules.md", "Be new.\n" + "Stay.\n".repeat(30));
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-qam", "second"], {
    cwd: folder,
  });
  write("_rules.md", "Be newer.\n" + "Stay.\n".repeat(30));
  await shows("Be newer.", ".added");
  const kept = () => page.getByRole("cell", { name: "Stay." }).count();
  assert.equal(await kept(), 6);
  await page
    .getByRole("button", { name: /unchanged lines/ })
    .last()
    .click();
  assert.equal(await kept(), 60);
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-qam", "third"], {
    cwd: folder,
  });
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await shows("They are the same.");
  write("review.md", REVIEW.replaceAll("title", "heading"));
  await shows("HEAD has title with another name or type");
});

test("each body can be copied, and a reply is parsed", async (t) => {
  const { page, shows, field, tab } = await open(t);
  await tab("Request");
  for (const [api, key] of [
    ["openai", "response_format"],
    ["openai-responses", '"input"'],
    ["anthropic", "cache_control"],
    ["gemini", "contents"],
  ]) {
    await field("API").selectOption(api);
    await shows(key, "#body");
  }
  await page.getByRole("button", { name: "Copy" }).click();
  assert.equal(
    JSON.parse(await page.evaluate(() => navigator.clipboard.readText())).generationConfig.maxOutputTokens,
    99,
  );
  await tab("Reply");
  await field("Reply").fill("{verdict: 'Approve'");
  await shows("stops before its end", ".failure");
  await field("Why the model stopped").selectOption("finished");
  await shows('"verdict": "approve"', "#parsed");
  await shows("added the closing brackets");
  await field("Name of the new example").fill("open");
  await page.keyboard.press("Enter");
  await shows("which an example does not record", ".save");
  await field("Reply").fill('{"verdict": "maybe"}');
  await shows("maybe", ".failure");
  assert.equal(await page.locator("#parsed").count(), 0);
});

test("keys keep their order and numbers their digits, in maps and in own types", async (t) => {
  const { shows, field } = await open(t, {
    "p.md":
      "---\nvariables: {labels: map(str), own: crate::Own}\n---\n{% for k, v in labels %}{{ k }}={{ v }} {% endfor %}{{ own | json }}",
    "_examples/p.yml": 'one: {vars: {labels: {z: a, "2": b, "1": c}, own: {"9": 9007199254740993, "1": 0}}}',
  });
  await shows('z=a 2=b 1=c {"9":9007199254740993,"1":0}');
  await field("Key of labels[0]").fill("7");
  await shows("7=a 2=b 1=c");
});

test("a default is where its field starts, and only values are marked", async (t) => {
  const { page, shows, field } = await open(t, {
    "p.md":
      '---\nvariables: {tries: {type: u8, default: 3}}\n---\n{% macro say(a) %}Say {{ a }}{% endmacro %}{{ say("hi") }} {{ STEP_ID }} {{ tries }}',
    "_examples/p.yml": "one: {vars: {}}",
  });
  await shows("Say hi p 3");
  assert.deepEqual(await page.locator(".message .value").allTextContents(), ["3"]);
  await field("tries is given").check();
  assert.equal(await field("tries").inputValue(), "3");
});

test("a workflow shows its problems", async (t) => {
  const { shows } = await open(t, { "workflows/w.yml": "steps: [{id: a, call: x, deps: [zz]}]" });
  await shows("unknown-step", "#page");
  await shows("1", "#list a[aria-current] .badge");
});

test("the form is saved as an example, and only when asked", async (t) => {
  const { page, folder, shows, field } = await open(t);
  const saved = () => readFileSync(join(folder, "_examples/review.yml"), "utf8");
  await field("title").fill(`${HTML}\n"two": lines`);
  await shows("two");
  await field("Name of the new example").fill("usual");
  await page.keyboard.press("Enter");
  await shows("already an example", "output");
  assert.equal(saved(), FILES["_examples/review.yml"]);
  await field("Name of the new example").fill("with markup");
  await page.keyboard.press("Enter");
  await shows("with markup", "#values select");
  assert.ok(saved().startsWith(FILES["_examples/review.yml"]));
  assert.match(saved().split("with markup")[1], /title: \|-\n[^]*: 9007199254740993\b/);
  const rendered = execFileSync(process.env.PROMPTC, [
    "render",
    folder,
    "review",
    "--example",
    "with markup",
  ]).toString();
  assert.ok(rendered.includes(`${HTML}\n"two": lines: 9007199254740993`));
});

test("the keyboard searches, moves through the list and reaches a graph", async (t) => {
  const { page, shows } = await open(t);
  await shows("Review Retry");
  await page.keyboard.press("/");
  await page.keyboard.type("summ");
  await page.keyboard.press("Enter");
  await shows("Sum up sample text");
  await page.locator(".message pre").press("ArrowRight");
  await shows("summary.md:1", "#source");
  await page.getByRole("tab", { name: "Messages" }).press("ArrowRight");
  await shows("Compare with", "#controls");
  await page.locator("#search").fill("");
  for (let times = 0; times < 3; times += 1) await page.keyboard.press("ArrowDown");
  await shows("label", "svg");
  assert.deepEqual([await page.locator("svg rect").count(), await page.locator("svg .edge").count()], [2, 1]);
});

test("it suits a dark and narrow window", async (t) => {
  const { page, shows } = await open(t, FILES, { colorScheme: "dark", viewport: { width: 380, height: 700 } });
  await shows("Review Retry");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(21, 23, 28)");
});

test("a set of 1,000 prompts is listed and searched", async (t) => {
  const { page, shows } = await open(
    t,
    Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`p${n}.md`, `Number ${n}: {{ a }}`])),
  );
  await shows("Number 0");
  assert.equal(await page.locator("#list a").count(), 1000);
  await page.locator("#search").fill("p777");
  await page.keyboard.press("Enter");
  await shows("Number 777");
  await page.locator("#search").fill("NUMBER 555:");
  await shows("p555", "#list");
  assert.equal(await page.locator("#list a").count(), 1);
});

test("another page cannot use the server", async (t) => {
  const { url } = await open(t);
  const post = async (headers) => (await fetch(`${url}api/set`, { method: "POST", body: "{}", headers })).status;
  const json = { "Content-Type": "application/json" };
  assert.deepEqual(
    [await post(json), await post({ ...json, Origin: "http://elsewhere.example" }), await post({})],
    [200, 403, 405],
  );
});

const git = (folder, command) =>
  execFileSync("sh", ["-c", command.replaceAll("git ", "git -c user.name=t -c user.email=t@localhost ")], {
    cwd: folder,
    stdio: "pipe",
  });

test("Compare counts tokens, and sees every change to what is sent", async (t) => {
  const prompt = (types) =>
    `---\nvariables: {n: ${types}}\nreply: {a: u8}\n---\n{% include "_link.md" %} {% include "_sub/part.md" %} {{ n | json }}`;
  const files = {
    "p.md": prompt("u8"),
    "_real.md": "Linked.",
    "_sub/part.md": "Shared.",
    "prompts.toml": "[request]\ntemperature = 0.1",
    ".gitmodules": "",
  };
  const { folder, write, shows, tab } = await open(t, files);
  symlinkSync("_real.md", join(folder, "_link.md"));
  git(
    folder,
    "(cd _sub && git init -q && git add . && git commit -qm sub) && git init -q && git add . && git commit -qm first",
  );
  await shows("Linked. Shared.");
  await tab("Compare");
  await shows(/HEAD \d+ tokens/, "th");
  const edits = [
    ["_real.md", "Edited link."],
    ["_sub/part.md", "Edited submodule."],
    ["prompts.toml", "[request]\ntemperature = 0.9", "0.9"],
    ["p.md", prompt("u8").replace("a: u8", "renamed: u8"), "renamed"],
  ];
  for (const [name, text, shown = text] of edits) {
    await shows("They are the same.");
    write(name, text);
    await shows(shown, ".added");
    write(name, files[name]);
  }
  write("p.md", prompt("[str]"));
  await shows("HEAD has n with another name or type");
});

test("a prompt that is only a system message has a body for every API", async (t) => {
  const { shows, field, tab } = await open(t, { "system.md": "Be kind." });
  await tab("Request");
  for (const [api, key] of [
    ["anthropic", '"system": "Be kind."'],
    ["gemini", "systemInstruction"],
  ]) {
    await field("API").selectOption(api);
    await shows(key, "#body");
    await shows("no user message, so a stand-in");
  }
});

test("typed values outlast a redrawn form, a renamed field, a long value and a double click", async (t) => {
  const prompt = (name) =>
    `---\nvariables: {note: str?, who: {${name}: str, age: u8}, long: str, xs: [str]}\n---\n${name}={{ who.${name} }} {{ who.age }} {{ note | default("-") }} {{ long | length }} {{ xs | length }} left`;
  const { page, write, shows, field } = await open(t, { "p.md": prompt("name") });
  await field("note").fill("My note");
  await field("who.name").fill("Ann");
  await field("note is given").uncheck();
  write("p.md", prompt("nick"));
  await shows("nick=");
  await field("who.age").fill("7");
  write("p.md", prompt("name"));
  await shows("name=Ann 7 -");
  await field("note is given").check();
  await shows("My note");
  await field("Remove xs[0]").dblclick();
  await shows("1 left");
  await field("long").evaluate((area) => {
    area.hidden = true;
    area.value = "a".repeat(3_000_000);
    area.dispatchEvent(new Event("input"));
  });
  await field("who.name").fill("Bo");
  await shows("name=Bo 7 My note 3000000");
  await page.reload();
  await shows("name=Bo 7 My note 3000000");
});

test("the template's own text in a filter block is not a value, and has its own line", async (t) => {
  const { page, shows } = await open(t, {
    "p.md": "Start.\n{% filter upper | indent(2) %}\nfirst\nsecond {{ a }}\nthird\n{% endfilter %}",
  });
  await shows("SECOND SAMPLE A");
  assert.deepEqual(await page.locator(".message .value").allTextContents(), ["SAMPLE A"]);
  for (const [word, line] of [
    ["FIRST", 3],
    ["SECOND", 4],
    ["THIRD", 5],
  ]) {
    assert.equal(await page.locator(".message span", { hasText: word }).getAttribute("data-place"), `p.md:${line}`);
  }
});

test("a graph shows every transition and whole names, and no arrow runs behind a step", async (t) => {
  const [a, b, c] = ["a", "b", "c"].map((end) => `a_name_that_is_long_and_differs_only_in_${end}`);
  const step = (transitions) => ({
    path: "p.md",
    name: "Careful triage",
    transitions: Object.fromEntries(Object.entries(transitions).map(([on, target]) => [on, { target }])),
  });
  const steps = {
    [a]: step({ next: b, retry: b, skip: c, repeat: a }),
    [b]: step({ next: c }),
    [c]: step({ back: a }),
  };
  const { page, shows } = await open(t, { "steps_registry.json": JSON.stringify({ steps }), "prompts/p.md": "Go." });
  for (const words of ["careful", "prompts/p.md"]) {
    await page.locator("#search").fill(words);
    await page.waitForFunction(() => document.querySelectorAll("#list a").length === 3);
  }
  await page.locator("#search").fill("");
  await page.getByRole("link", { name: "transitions" }).click();
  for (const text of [a, b, c, "retry"]) await shows(text, "svg text");
  const { paths, hidden } = await page.evaluate(() => {
    const [edges, boxes] = [
      [...document.querySelectorAll(".edge")],
      [...document.querySelectorAll("svg rect")].map((box) => box.getBBox()),
    ];
    const points = edges.flatMap((edge) =>
      Array.from({ length: 50 }, (_, at) => edge.getPointAtLength((edge.getTotalLength() * at) / 50)),
    );
    const isHidden = ({ x, y }) =>
      boxes.some((box) => x > box.x + 2 && x < box.x + box.width - 2 && y > box.y + 2 && y < box.y + box.height - 2);
    return { paths: new Set(edges.map((edge) => edge.getAttribute("d"))).size, hidden: points.filter(isHidden).length };
  });
  assert.deepEqual([paths, hidden], [6, 0]);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

test("a small laptop shows an error's first line and a parsed reply, and a save's message ends", async (t) => {
  const { page, write, shows, field, tab } = await open(
    t,
    { "p.md": "---\nreply: {xs: [u8]}\n---\n{{ a }}" },
    { viewport: { width: 1366, height: 650 } },
  );
  await tab("Reply");
  await field("Reply").fill(JSON.stringify({ xs: Array(40).fill(1) }, null, 1));
  await shows("xs", "#parsed");
  assert.ok((await page.locator("#view").boundingBox()).height > 15 * 20);
  for (const [name, said] of [
    ["one", "Saved in"],
    ["one", "already an example"],
  ]) {
    await field("Name of the new example").fill(name);
    await page.keyboard.press("Enter");
    await shows(said, "#saved");
    await shows("one", "#values select");
    await field("a").fill(said);
    assert.equal(await page.locator("#saved").textContent(), "");
  }
  write("p.md", `{% ${"long_".repeat(60)} %}`);
  await shows("syntax", ".problem");
  assert.ok(
    await page
      .locator(".problem")
      .first()
      .evaluate((problem) => problem.scrollWidth <= problem.clientWidth),
  );
});

test("after a restart, an open tab says what to do, and the new URL has what was typed", async (t) => {
  const { page, folder, url, server, shows, field } = await open(t, { "p.md": "{{ a }}" });
  await field("a").fill("Mine");
  await shows("Mine");
  server.kill();
  await once(server, "exit");
  const again = spawn(process.env.PROMPTC, ["preview", ".", "--port", new URL(url).port, "--no-open"], { cwd: folder });
  t.after(() => again.kill());
  const fresh = String(await once(again.stdout, "data")).trim();
  await shows("Open the new URL", "#offline");
  await page.goto(fresh);
  await shows("Mine");
});

test("Run sends the prompt only when asked, and shows the reply as text", async (t) => {
  let posts = 0;
  const event = (delta, reason) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`;
  const model = createServer((_, response) => {
    posts += 1;
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    response.write(event({ content: '{"answer": "<b>Ye' }));
    setTimeout(() => response.end(`${event({ content: 's</b>"}' }, "stop")}data: [DONE]\n\n`), 600);
  }).listen(0, "127.0.0.1");
  t.after(() => model.close());
  await once(model, "listening");
  const flags = [
    "--api",
    "openai-compatible",
    "--api-model",
    "m",
    "--url",
    `http://127.0.0.1:${model.address().port}/v1`,
  ];
  const { page, shows, tab } = await open(t, { "p.md": "---\nreply: {answer: str}\n---\nWell?" }, {}, flags);
  await tab("Run");
  assert.equal(posts, 0);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await shows('"<b>Ye"', "#said");
  await shows("in 1 request", "#usage");
  await shows('"<b>Yes</b>"', "#said");
  assert.equal(posts, 1);
});

test("Evals plots the recorded scores, and shows each changed reply as text", async (t) => {
  const model = createServer(async (request, response) => {
    const isOld = (await text(request)).includes("Old");
    response.writeHead(200, { "Content-Type": "application/json" });
    response.end(JSON.stringify({ choices: [{ message: { content: isOld ? HTML : "yes" }, finish_reason: "stop" }] }));
  }).listen(0, "127.0.0.1");
  t.after(() => model.close());
  await once(model, "listening");
  const rows = Array.from({ length: 8 }, (_, at) => `${at},${at < 6 ? "yes" : "no"}\n`).join("");
  const files = {
    "prompts.toml": 'editions = ["old"]',
    "p.md": "New {{ text }}",
    "p.old.md": "Old {{ text }}",
    "_examples/p.csv": `text,expect\n${rows}`,
  };
  const { page, folder, shows, tab, field } = await open(t, files);
  await tab("Evals");
  await shows("no recordings for its 8 cases");
  const flags = ["--api", "openai", "--api-model", "m", "--url", `http://127.0.0.1:${model.address().port}/v1`];
  await once(spawn(process.env.PROMPTC, ["eval", folder, "--against-edition", "old", ...flags]), "exit");
  await tab("Messages");
  await tab("Evals");
  await shows("better: 6 fixed, 0 broken, p = 0.031", "#verdict");
  await page.getByRole("img", { name: "default · m: 0.75 (0.41 to 0.93)" }).waitFor();
  // One evaluation, since the page may draw the plot again at any time.
  const share = await page.evaluate(() => {
    const [whole, point] = [".track", ".point"].map((selector) =>
      document.querySelector(selector).getBoundingClientRect(),
    );
    return (point.x + point.width / 2 - whole.x) / whole.width;
  });
  assert.ok(Math.abs(share - 0.75) < 0.01, String(share));
  assert.ok((await page.locator("td.removed").first().textContent()).startsWith(HTML));
  assert.equal(await page.locator("#view img, #view b").count(), 0);
  await field("Baseline").selectOption("default · m");
  await shows("unclear: 0 fixed", "#verdict");
});

/** A stand-in model that gives `answer(body)` after `delay`. It keeps the bodies that it is sent. */
async function standIn(t, answer, delay = 0) {
  const bodies = [];
  const model = createServer(async (request, response) => {
    const body = await text(request);
    bodies.push(body);
    await new Promise((done) => setTimeout(done, delay));
    response.writeHead(200, { "Content-Type": "application/json" });
    response.end(JSON.stringify({ choices: [{ message: answer(body), finish_reason: "stop" }] }));
  }).listen(0, "127.0.0.1");
  t.after(() => model.close());
  await once(model, "listening");
  return {
    bodies,
    flags: ["--api", "openai", "--api-model", "m", "--url", `http://127.0.0.1:${model.address().port}/v1`],
  };
}

test("an example's history is shown, sent and saved, also once a value is typed", async (t) => {
  const { bodies, flags } = await standIn(t, () => ({ content: "Fine." }));
  const history = "[{role: user, content: I have a tortoise.}, {role: assistant, content: Nice.}]";
  const { page, folder, shows, field, tab } = await open(
    t,
    { "p.md": "{{ a }}", "_examples/p.yml": `one: {vars: {a: Which}, history: ${history}}\n` },
    {},
    flags,
  );
  await field("a").fill("Which pet?");
  await shows("Which pet?");
  assert.deepEqual(await page.locator(".message pre").allTextContents(), ["I have a tortoise.", "Nice.", "Which pet?"]);
  await tab("Request");
  await shows("tortoise", "#body");
  await tab("Run");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await shows("Fine.", "#said");
  await field("Name of the new example").fill("two");
  await page.keyboard.press("Enter");
  await shows("Saved in", "#saved");
  const printed = execFileSync(process.env.PROMPTC, [
    "request",
    folder,
    "p",
    "--example",
    "two",
    "--api",
    "openai",
    "--api-model",
    "m",
  ]);
  assert.deepEqual(
    [JSON.parse(printed).messages, JSON.parse(printed).messages.length],
    [JSON.parse(bodies[0]).messages, 3],
  );
});

test("Messages gives the budget's count, and Copy gives only what is sent now", async (t) => {
  const prompt =
    "---\nvariables: {n: u8, docs: [str]}\nrequest: {max_input_tokens: 12}\n---\nAsk {{ n }}{% for doc in docs %}{% priority 1 %} {{ doc }}{% endpriority %}{% endfor %}";
  const { page, shows, field } = await open(t, {
    "p.md": prompt,
    "_examples/p.yml": "one: {vars: {n: 1, docs: [a b c, d e f, g h i]}}",
  });
  await shows("10 of 12 tokens, 2 blocks dropped", "#totals");
  await page.getByRole("button", { name: "Copy" }).click();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "Ask 1 a b c");
  await field("n").fill("many");
  await shows("`n`", ".failure");
  assert.ok(await page.getByRole("button", { name: /Cop/ }).isDisabled());
});

test("Evals says that an edited wording has no score, and scores no faulty file", async (t) => {
  const { flags } = await standIn(t, () => ({ content: "yes" }));
  const files = {
    "prompts.toml": 'editions = ["a", "b"]',
    "p.md": "{{ x }}",
    "p.a.md": "A {{ x }}",
    "p.b.md": "B {{ x }}",
    "_examples/p.csv": "x,expect\n1,yes\n",
  };
  const { page, folder, write, shows, tab } = await open(t, files);
  for (const edition of ["a", "b"])
    await once(spawn(process.env.PROMPTC, ["eval", folder, "--against-edition", edition, ...flags]), "exit");
  await tab("Evals");
  await shows("unclear", "#verdict");
  write("p.md", "Edited {{ x }}");
  await shows("default · m: 1 of 1 case have no score", ".missing");
  assert.equal(await page.locator("#verdict").count(), 0);
  write("_examples/p.csv", "x,expect\n1,yes\n2,\n");
  await shows("p.csv:3", "#view .failure");
  assert.equal(await page.locator("#plot").count(), 0);
});

test("Compare shows no old text for a broken edit, and no other file for a new edition", async (t) => {
  const { page, folder, write, shows, field, tab } = await open(t, {
    "prompts.toml": 'editions = ["brief"]',
    "p.md": "Committed.",
  });
  const git = (...words) =>
    execFileSync(
      "git",
      ["-c", "user.name=ci", "-c", "user.email=ci@localhost", "-c", "commit.gpgsign=false", ...words],
      { cwd: folder },
    );
  for (const words of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "One"],
  ])
    git(...words);
  await tab("Compare");
  await shows("They are the same.");
  write("p.md", "{{ broken");
  await shows("has errors now", "#view .failure");
  write("p.md", "Committed.");
  write("p.brief.md", "Brief.");
  await field("Edition and model").selectOption("brief");
  await field("Compare with").selectOption("git HEAD");
  await shows("Brief.", "td.added");
  assert.equal(await page.locator("td.removed").count(), 0);
});

test("ticking a value again never brings back that of another item or example", async (t) => {
  const examples = "one: {vars: {note: Mine, all: [{tag: first}, {tag: second}]}}\ntwo: {vars: {all: []}}";
  const { field } = await open(t, {
    "p.md": "---\nvariables: {note: 'str?', all: [{tag: 'str?'}]}\n---\n{{ note | json }}{{ all | json }}",
    "_examples/p.yml": examples,
  });
  for (const name of ["note", "all[0].tag", "all[1].tag"]) await field(`${name} is given`).uncheck();
  await field("Remove all[0]").click();
  await field("all[0].tag is given").check();
  assert.equal(await field("all[0].tag").inputValue(), "second");
  await field("Fill from").selectOption("two");
  await field("note is given").check();
  assert.equal(await field("note").inputValue(), "");
});

test("a double click pays once, two tabs run at once, and an old reply is marked", async (t) => {
  const { bodies, flags } = await standIn(t, () => ({ content: "Done." }), 400);
  const { page, url, write, shows, tab } = await open(t, { "p.md": "Well?" }, {}, flags);
  const other = await page.context().newPage();
  await other.goto(url);
  await other.getByRole("tab", { name: "Run" }).click();
  await tab("Run");
  await page.getByRole("button", { name: "Run", exact: true }).dblclick();
  await other.getByRole("button", { name: "Run", exact: true }).click();
  for (const each of [page, other]) await each.locator("#said", { hasText: "Done." }).waitFor();
  assert.deepEqual([bodies.length, await page.locator("#old-reply").count()], [2, 0]);
  write("p.md", "And now?");
  await shows("have changed since this reply", "#old-reply");
});

const AGENT = {
  "prompts.toml": '[tools.read]\ndescription = "Reads."\nparams = {path = "str"}\n',
  "p.md": "---\nrequest: {tools: [read]}\n---\n{{ task }}",
};
const READ = { tool_calls: [{ id: "c1", function: { name: "read", arguments: '{"path": "a"}' } }] };

/** With SHOTS set to a folder, this keeps a picture of the page in each colour scheme, and in a narrow window. */
async function picture(page, name) {
  for (const [colorScheme, width] of process.env.SHOTS
    ? [
        ["light", 1200],
        ["dark", 420],
      ]
    : []) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.screenshot({ path: join(process.env.SHOTS, `${name}-${colorScheme}.png`), fullPage: true });
  }
}

test("Run holds a conversation, which outlasts a change of tab and can be saved as a case", async (t) => {
  const answer = (body) => (body.includes("tool_call_id") ? { content: HTML, reasoning: "I have it." } : READ);
  const { bodies, flags } = await standIn(t, answer);
  const { page, folder, shows, field, tab } = await open(t, AGENT, {}, flags);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await tab("Run");
  await press("Run");
  await field("Result of read").fill(HTML);
  await press("Send");
  await shows("I have it.", ".reasoning");
  await tab("Messages");
  await tab("Run");
  await shows(HTML, "#said");
  await shows("openai", "#usage");
  assert.equal(await page.locator("#run img, #run b").count(), 0);
  await field("Name of the new case").fill("kept");
  await press("Save as case");
  await shows("Saved in", "#case-saved");
  await picture(page, "run");
  assert.match(readFileSync(join(folder, "_examples/p.yml"), "utf8"), /tools:\n.*name: read.*output: "<img/);
  const [status] = await once(spawn(process.env.PROMPTC, ["eval", folder, "--min-score", "1", ...flags]), "exit");
  assert.equal(status, 0);
  await field("Next message").fill("And then?");
  await press("Send");
  await page.locator("#run article").nth(4).getByText("1 request").waitFor();
  assert.deepEqual(
    JSON.parse(bodies.at(-1)).messages.map(({ role }) => role),
    ["user", "assistant", "tool", "assistant", "user"],
  );
});

test("Stop ends a run, and an error keeps what was said", async (t) => {
  let posts = 0;
  const model = createServer((_, response) => {
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    response.write(`data: ${JSON.stringify({ choices: [{ delta: { content: "Once upon" } }] })}\n\n`);
    if (posts++ > 0) response.end();
  }).listen(0, "127.0.0.1");
  t.after(() => model.close());
  await once(model, "listening");
  const flags = ["--api", "openai", "--api-model", "m", "--url", `http://127.0.0.1:${model.address().port}/v1`];
  const { page, shows, tab } = await open(t, { "p.md": "Well?" }, {}, flags);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await tab("Run");
  await press("Run");
  await shows("Once upon", "#said");
  await press("Stop");
  await shows("Stopped.", "#run .failure");
  await press("Try again");
  await shows("broken-stream", "#run .failure");
  await shows("Once upon", "#said");
});

test("Evals goes from a failing case to a verdict against HEAD", async (t) => {
  const answer = (body) =>
    !body.includes("tool_call_id") ? READ : { content: body.includes("Mended") ? "yes" : HTML };
  const { bodies, flags } = await standIn(t, answer);
  const row = (at) =>
    JSON.stringify({ task: `task ${at}`, tools: [{ name: "read", output: HTML }], max_rounds: 3, expect: "yes" });
  const files = { ...AGENT, "_examples/p.jsonl": Array.from({ length: 7 }, (_, at) => row(at)).join("\n") };
  const { page, folder, write, shows, field, tab } = await open(t, files, {}, flags);
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...words], { cwd: folder });
  [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "First"],
  ].forEach((words) => git(...words));
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await tab("Evals");
  await press("Score this wording");
  await shows("This takes 7 to 21 calls", "#scoring");
  assert.equal(bodies.length, 0);
  await press("Start");
  await shows("7 failing cases");
  await shows(HTML, ".failed .result");
  assert.equal(await page.locator("#view img, #view b").count(), 0);
  await picture(page, "evals");
  await press("p.jsonl:3");
  assert.equal(await field("task").inputValue(), "task 2");

  write("p.md", AGENT["p.md"].replace("{{", "Mended {{"));
  await shows("7 of 7 cases have no score");
  await press("Score this wording");
  await press("Start");
  await shows("better: 7 fixed", "#verdict");
  assert.deepEqual([await field("Baseline").inputValue(), bodies.length], ["git HEAD · m", 28]);
});
