// A form made from a prompt's types.

import { element, fill, select } from "./dom.js";

/** @import { Field, Type, Values } from "./api.js" */
/** @typedef {(value: unknown) => void} Change */

/**
 * @param {unknown} value
 * @returns {value is Values}
 */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * `value` if it can be of the type, and otherwise a blank one. An edit may have changed the type.
 * @param {Type} type
 * @param {unknown} value
 * @returns {unknown}
 */
export function fitted(type, value) {
  switch (type.kind) {
    case "optional":
      return value === null || value === undefined ? null : fitted(type.inner, value);
    case "list":
      return Array.isArray(value) ? value.map((item) => fitted(type.inner, item)) : [];
    case "map":
      return (Array.isArray(value) ? value.filter(Array.isArray) : []).map(([key, item]) => [
        String(key),
        fitted(type.inner, item),
      ]);
    case "struct": {
      // A field that has gone keeps its value, in case it comes back.
      const known = isObject(value) ? value : {};
      return {
        ...known,
        ...Object.fromEntries(type.inner.map((field) => [field.name, fitted(field.type, known[field.name])])),
      };
    }
    case "choice":
      return type.inner.find((choice) => choice === value) ?? type.inner[0];
    case "flag":
      return value === true || value === "true";
    case "number":
      return typeof value === "object" || value === undefined ? "0" : String(value);
    case "text":
      return typeof value === "object" || value === undefined ? "" : value;
    case "json":
      return typeof value === "string" ? value : "null";
  }
}

/**
 * A text area turns every line end into LF. This gives `typed` those of `before` again: the lines above and
 * below the change keep their own, and the others get that of the first line.
 * @param {string} typed
 * @param {string} before
 */
function withLineEnds(typed, before) {
  const ends = before.match(/\r\n?|\n/g) ?? [];
  const [old, lines] = [before.split(/\r\n?|\n/), typed.split("\n")];
  const firstChanged = lines.findIndex((line, at) => line !== old[at]);
  const added = lines.length - old.length;
  /** @param {number} at */
  const endOf = (at) => {
    const oldAt = firstChanged < 0 || at < firstChanged ? at : at - added;
    return (at < firstChanged || oldAt >= firstChanged ? ends[oldAt] : undefined) ?? ends[0] ?? "\n";
  };
  return lines.map((line, at) => (at < lines.length - 1 ? line + endOf(at) : line)).join("");
}

/**
 * The controls change `values` in place, and then call `changed`.
 * @param {Field[]} fields
 * @param {Values} values
 * @param {string} path
 * @param {() => void} changed
 * @param {Values} unticked By label, the value of each optional that is not given now.
 * @returns {HTMLElement}
 */
export function form(fields, values, path, changed, unticked) {
  const rows = fields.map((field) => {
    /** @type {Change} */
    const change = (value) => {
      values[field.name] = value;
      changed();
    };
    const about = [field.description, field.default && `Default: ${field.default}`].filter(Boolean).join(" ");
    const type = field.type.name.length < 40 && element("code", {}, field.type.name);
    const name = element("div", {}, element("span", { className: "name" }, field.name), type);
    return element(
      "div",
      { className: "field" },
      name,
      about && element("small", {}, about),
      control(field.type, values[field.name], path + field.name, change, unticked, field.initial),
    );
  });
  return element("div", { className: "fields" }, rows);
}

/**
 * @param {Type} type
 * @param {unknown} value
 * @param {string} label
 * @param {Change} change
 * @param {Values} unticked
 * @param {unknown} initial What an optional starts from, once it is given.
 * @returns {HTMLElement}
 */
function control(type, value, label, change, unticked, initial = null) {
  switch (type.kind) {
    case "json":
    case "text": {
      let text = String(value);
      const area = element("textarea", {
        ariaLabel: label,
        rows: type.kind === "json" ? 2 : 1,
        value: text,
        spellcheck: false,
      });
      area.oninput = () => change((text = withLineEnds(area.value, text)));
      return area;
    }
    case "number": {
      const input = element("input", {
        ariaLabel: label,
        inputMode: "decimal",
        value: String(value),
        oninput: () => change(input.value.trim()),
      });
      return input;
    }
    case "flag": {
      const box = element("input", {
        ariaLabel: label,
        type: "checkbox",
        checked: value === true,
        onchange: () => change(box.checked),
      });
      return box;
    }
    case "choice":
      return select(
        label,
        type.inner.map((choice) => [choice, choice]),
        String(value),
        change,
      );
    case "struct":
      return form(type.inner, /** @type {Values} */ (value), `${label}.`, () => change(value), unticked);
    case "optional":
      return optional(type.inner, value, label, change, unticked, initial);
    case "list":
      return items(
        type.inner,
        /** @type {unknown[]} */ (value).map((item) => ({ key: "", item })),
        true,
        label,
        change,
        unticked,
      );
    case "map":
      return items(
        type.inner,
        /** @type {[string, unknown][]} */ (value).map(([key, item]) => ({ key, item })),
        false,
        label,
        change,
        unticked,
      );
  }
}

/**
 * @param {Type} type
 * @param {unknown} value
 * @param {string} label
 * @param {Change} change
 * @param {Values} unticked
 * @param {unknown} initial
 */
function optional(type, value, label, change, unticked, initial) {
  // What was typed comes back if the box is ticked again.
  let kept = fitted(type, value ?? unticked[label] ?? initial);
  const inner = control(type, kept, label, (typed) => change((kept = typed)), unticked);
  inner.hidden = value === null;
  const box = element("input", { type: "checkbox", ariaLabel: `${label} is given`, checked: !inner.hidden });
  box.onchange = () => {
    inner.hidden = !box.checked;
    unticked[label] = box.checked ? null : kept;
    change(box.checked ? kept : null);
  };
  return element("div", { className: "items" }, element("label", { className: "faint" }, box, " given"), inner);
}

/**
 * Drops what was kept for the item at `removed`. The later items move up, and what was kept for them moves too.
 * @param {Values} unticked
 * @param {string} label
 * @param {number} removed
 */
function forgetItem(unticked, label, removed) {
  const inList = Object.entries(unticked).filter(([key]) => key.startsWith(`${label}[`));
  for (const [key] of inList) delete unticked[key];
  for (const [key, value] of inList) {
    const [at, end] = [parseInt(key.slice(label.length + 1)), key.indexOf("]", label.length)];
    if (at !== removed) unticked[`${label}[${at > removed ? at - 1 : at}${key.slice(end)}`] = value;
  }
}

/**
 * The items of a list, or the entries of a map.
 * @param {Type} type
 * @param {{key: string, item: unknown}[]} entries
 * @param {boolean} isList
 * @param {string} label
 * @param {Change} change
 * @param {Values} unticked
 */
function items(type, entries, isList, label, change, unticked) {
  const changed = () => change(entries.map(({ key, item }) => (isList ? item : [key, item])));
  const box = element("div", { className: "items" });
  const add = element("button", { type: "button", className: "quiet", ariaLabel: `Add to ${label}` }, "+ Add");
  const draw = () => {
    const rows = entries.map((entry, at) => {
      const own = `${label}[${at}]`;
      const key = element("input", { ariaLabel: `Key of ${own}`, value: entry.key });
      key.oninput = () => {
        entry.key = key.value;
        changed();
      };
      const remove = element("button", { type: "button", className: "quiet", ariaLabel: `Remove ${own}` }, "×");
      remove.onclick = (event) => {
        // The second click of a double one lands on the next item's button.
        if (event.detail > 1) return;
        entries.splice(at, 1);
        forgetItem(unticked, label, at);
        changed();
        draw();
        add.focus();
      };
      /** @type {Change} */
      const changeItem = (typed) => {
        entry.item = typed;
        changed();
      };
      const item = control(type, entry.item, own, changeItem, unticked);
      return element("div", { className: "item" }, !isList && key, item, remove);
    });
    fill(box, rows, add);
  };
  add.onclick = () => {
    let number = entries.length + 1;
    while (entries.some((entry) => entry.key === `key${number}`)) number += 1;
    // The page does not know the keys of the user's own type, so the item before shows them.
    entries.push({ key: `key${number}`, item: fitted(type, type.kind === "json" ? entries.at(-1)?.item : null) });
    changed();
    draw();
    /** @type {HTMLElement | null | undefined} */ (
      add.previousElementSibling?.querySelector("input, textarea, select")
    )?.focus();
  };
  draw();
  return box;
}
