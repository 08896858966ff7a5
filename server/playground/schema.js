// The schema explorer: a page for each type, and a search over all of them.

export const INTROSPECTION = `{
  __schema {
    types {
      kind name description
      fields { name description type { ...Type } args { ...Input } }
      inputFields { ...Input }
      enumValues { name description }
    }
  }
}
fragment Input on __InputValue { name description defaultValue type { ...Type } }
fragment Type on __Type {
  kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name } } } } }
}`;

const ROOTS = ["Query", "Mutation", "Subscription"];
const MOST_MATCHES = 60;

/** Builds an element. A string among its children becomes text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null));
  return made;
}

export const note = (text) => element("p", { className: "quiet" }, text);

export const link = (text, onclick) => element("button", { className: "link", onclick }, text);

/** Descriptions put names in backticks. */
function description(text) {
  const parts = (text ?? "").split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  return element("p", { className: "quiet" }, parts);
}

const members = (type) => type.fields ?? type.inputFields ?? type.enumValues ?? [];

export function explore(allTypes, search, page) {
  const types = new Map(allTypes.filter(({ name }) => !name.startsWith("__")).map((type) => [type.name, type]));
  // The types that were opened, latest last. With none, the page shows the search or the index.
  const trail = [];

  function go(step) {
    step();
    draw();
    page.parentElement.scrollTop = 0;
    // The button that had the focus is gone.
    (page.querySelector("h2") ?? search).focus({ preventScroll: true });
  }

  const typeLink = (name) => link(name, () => go(() => trail.push(name)));

  function reference({ kind, name, ofType }) {
    if (kind === "NON_NULL") return [...reference(ofType), "!"];
    if (kind === "LIST") return ["[", ...reference(ofType), "]"];
    return [typeLink(name)];
  }

  function member(item, owner) {
    const signature = element(
      "code",
      {},
      owner ? [typeLink(owner.name), "."] : [],
      element("b", {}, item.name),
      item.type ? [": ", element("span", { className: "type" }, reference(item.type))] : [],
      item.defaultValue ? ` = ${item.defaultValue}` : null,
    );
    const inputs = owner ? [] : (item.args ?? []).map((input) => member(input));
    return element("div", { className: "member" }, signature, description(item.description), inputs);
  }

  const summary = (type) =>
    element("div", { className: "member" }, element("code", {}, typeLink(type.name)), description(type.description));

  function typePage(type) {
    const kind = element("small", { className: "quiet" }, type.kind.toLowerCase().replace("_", " "));
    return [
      link("← Back", () => go(() => trail.pop())),
      element("h2", { tabIndex: -1 }, `${type.name} `, kind),
      description(type.description),
      ...members(type).map((item) => member(item)),
    ];
  }

  function matches(term) {
    const entries = [...types.values()].flatMap((type) => [
      { item: type },
      ...members(type).map((item) => ({ item, owner: type })),
    ]);
    const rank = ({ item }) => {
      const name = item.name.toLowerCase();
      return [name === term, name.includes(term), item.description?.toLowerCase().includes(term)].indexOf(true);
    };
    const found = entries.filter((entry) => rank(entry) >= 0).sort((a, b) => rank(a) - rank(b));
    if (found.length === 0) return [note("No type, field or description has that text.")];
    const shown = found.slice(0, MOST_MATCHES).map(({ item, owner }) => (owner ? member(item, owner) : summary(item)));
    return found.length > shown.length ? [...shown, note(`The first ${shown.length} of ${found.length}.`)] : shown;
  }

  function index() {
    const others = [...types.keys()].filter((name) => !ROOTS.includes(name) && !/(Connection|Edge)$/.test(name));
    return [...ROOTS, ...others].map((name) => summary(types.get(name)));
  }

  function draw() {
    const term = search.value.trim().toLowerCase();
    if (trail.length > 0) page.replaceChildren(...typePage(types.get(trail.at(-1))));
    else page.replaceChildren(...(term ? matches(term) : index()));
  }

  search.oninput = () => {
    trail.length = 0;
    draw();
  };
  draw();
}
