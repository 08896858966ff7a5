// Sends the editor's query, and shows the answer as tables or as JSON.

import { examples } from "./examples.js";
import { INTROSPECTION, element, explore, link, note } from "./schema.js";

// Past these a page grows slow to lay out.
const MOST_ROWS = 500;
const MOST_JSON_CHARS = 1_000_000;
// Text longer than this wraps in its cell.
const PROSE_CHARS = 60;

const byId = (id) => document.getElementById(id);
const [query, variables, token, result, status] = ["query", "variables", "token", "result", "status"].map(byId);

let answer = null;
let showsJson = false;
let hasSchema = false;
/** The AbortController of the request in flight, if there is one. */
let running = null;

// Requests

const failure = (message) => ({ errors: [{ message }] });
const UNREACHABLE = failure("The server did not answer. Check that it is running, and try again.");

function authorization() {
  const secret = sessionStorage.getItem("token");
  return secret ? { Authorization: `Bearer ${secret}` } : {};
}

async function post(request, signal) {
  try {
    const headers = { "Content-Type": "application/json", ...authorization() };
    const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(request), signal });
    return await response.json();
  } catch {
    return UNREACHABLE;
  }
}

/** Shows each event as it comes, and resolves to the last. */
function subscribe(request, signal) {
  return new Promise((resolve) => {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/graphql`, "graphql-transport-ws");
    const send = (message) => socket.send(JSON.stringify(message));
    let last = null;
    signal.onabort = () => socket.close();
    socket.onopen = () => send({ type: "connection_init", payload: authorization() });
    socket.onclose = ({ reason }) => resolve(reason ? failure(reason) : UNREACHABLE);
    socket.onmessage = ({ data }) => {
      const { type, payload } = JSON.parse(data);
      if (type === "connection_ack") send({ type: "subscribe", id: "1", payload: request });
      if (type === "next") show((last = payload), "Listening…");
      if (type === "error" || type === "complete") {
        resolve(type === "error" ? { errors: payload } : (last ?? {}));
        socket.close();
      }
    };
  });
}

function setRunning(controller) {
  running?.abort();
  running = controller;
  byId("run").textContent = controller ? "Stop" : "Run";
  result.ariaBusy = String(controller !== null);
}

function stop() {
  setRunning(null);
  status.textContent = "Stopped waiting. A mutation still takes effect.";
}

async function run() {
  setRunning(null);
  const request = { query: query.value };
  try {
    request.variables = JSON.parse(variables.value.trim() || "{}");
  } catch (error) {
    show(failure(`The variables are not JSON: ${error.message}`), "Not sent");
    return;
  }
  setRunning(new AbortController());
  status.textContent = "Running…";
  const { signal } = running;
  const send = /^\s*subscription\b/.test(query.value.replace(/#.*/g, "")) ? subscribe : post;
  const started = performance.now();
  const received = await send(request, signal);
  if (signal.aborted) return;
  setRunning(null);
  const errors = received.errors?.length ?? 0;
  const outcome = errors === 0 ? "Answered" : `${errors} ${errors === 1 ? "error" : "errors"}`;
  show(received, `${outcome} in ${Math.round(performance.now() - started).toLocaleString("en")} ms`);
}

const needsToken = (received) => received?.errors?.some((error) => error.extensions?.code === "UNAUTHENTICATED");

function askForTokenIfRefused(received) {
  if (needsToken(received)) {
    byId("sign-in").hidden = false;
    token.focus();
  }
}

/** A plain link could not carry the token, but lets the browser stream the file where none is needed. */
async function download(path) {
  if (!sessionStorage.getItem("token")) {
    element("a", { href: path, download: "" }).click();
    return;
  }
  try {
    const response = await fetch(path, { headers: authorization() });
    if (!response.ok) {
      show(await response.json(), "Not downloaded");
      return;
    }
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  } catch {
    show(UNREACHABLE, "Not downloaded");
  }
}

// Results

const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const isPlain = (value) => (Array.isArray(value) ? value.every(isPlain) : !isObject(value));
const isNumber = (value) => !Array.isArray(value) && /^-?\d+(\.\d+)?$/.test(value);

function table(columns, allRows) {
  const rows = allRows.slice(0, MOST_ROWS);
  const classes = columns.map((_, at) => {
    const values = rows.map((row) => row[at]).filter((value) => value !== null);
    if (values.length > 0 && values.every(isNumber)) return "number";
    return values.some((value) => typeof value === "string" && value.length > PROSE_CHARS) ? "prose" : "";
  });
  const head = columns.map((name, at) => element("th", { className: classes[at], scope: "col" }, name));
  const body = rows.map((row) =>
    element("tr", {}, row.map((value, at) => element("td", { className: classes[at] }, view(value, columns[at])))),
  );
  const whole = element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, body));
  if (rows.length === allRows.length) return whole;
  return element("div", {}, whole, note(`The first ${rows.length} of ${allRows.length.toLocaleString("en")} rows.`));
}

/** A list that names its `columns`, as a table and the object's other fields. Otherwise null. */
function asTable({ columns, ...fields }) {
  const key = "rows" in fields ? "rows" : "nodes";
  const { [key]: items, ...rest } = fields;
  if (!Array.isArray(columns) || !isPlain(columns) || !Array.isArray(items)) return null;
  const others = isObject(items[0]) ? Object.keys(items[0]).filter((name) => name !== "values") : [];
  const values = (item) => (key === "rows" ? item : item?.values);
  if (!items.every((item) => Array.isArray(values(item)) && values(item).length === columns.length)) return null;
  const rows = items.map((item) => [...others.map((name) => item[name]), ...values(item)]);
  return { rest, grid: rows.length > 0 ? table([...others, ...columns], rows) : note("No rows.") };
}

function facts(entries) {
  const pair = ([name, value]) => [element("dt", {}, name), element("dd", {}, view(value, name))];
  return entries.length > 0 ? element("dl", {}, entries.flatMap(pair)) : null;
}

/** Any value, in the space of a cell. */
function view(value, name) {
  if (value === null) return element("span", { className: "quiet", title: "null" }, "–");
  if (/^(export|download)Url$/.test(name) && /^\/(export\?|download\/)/.test(value)) {
    return link("Download", () => download(value));
  }
  if (Array.isArray(value)) {
    if (value.length === 0) return note("None");
    if (isPlain(value)) return value.map((item) => item ?? "–").join(", ");
    const columns = Object.keys(value.find(isObject) ?? value.find((item) => !isPlain(item)));
    return table(columns, value.map((item) => columns.map((column) => item?.[column] ?? null)));
  }
  if (!isObject(value)) return String(value);
  const tabular = asTable(value);
  if (tabular) return element("div", {}, facts(Object.entries(tabular.rest)), tabular.grid);
  const entries = Object.entries(value);
  return entries.length === 1 ? view(entries[0][1], entries[0][0]) : (facts(entries) ?? "");
}

/** Nested objects follow one another under their paths, which leaves the full width to their tables. */
function sections(value, path) {
  const heading = path.length > 0 ? element("h2", {}, path.join(" › ")) : null;
  if (Array.isArray(value) && value.length === 1 && isObject(value[0])) return sections(value[0], path);
  if (!isObject(value)) return [heading, view(value)];
  const tabular = asTable(value);
  const entries = Object.entries(tabular?.rest ?? value);
  const own = [facts(entries.filter(([, field]) => isPlain(field))), tabular?.grid].filter(Boolean);
  const nested = entries.filter(([, field]) => !isPlain(field));
  return [...(own.length > 0 ? [heading, ...own] : []), ...nested.flatMap(([name, field]) => sections(field, [...path, name]))];
}

function goTo({ line, column }) {
  const before = query.value.split("\n").slice(0, line - 1);
  const at = before.reduce((sum, text) => sum + text.length + 1, column - 1);
  query.setSelectionRange(at, at + (query.value.slice(at).match(/^\w+/)?.[0].length ?? 1));
  query.focus();
}

function errorView({ message, extensions, locations }) {
  const place = locations?.[0];
  return element(
    "div",
    { className: "error", role: "alert" },
    extensions?.code ? element("code", {}, extensions.code) : null,
    element("p", {}, message),
    place?.line ? link(`Line ${place.line}, column ${place.column}`, () => goTo(place)) : null,
  );
}

function jsonView() {
  const text = JSON.stringify(answer, null, 2);
  const cut = text.length > MOST_JSON_CHARS ? note("The rest is left out. Ask for a smaller page, or an export.") : null;
  return [element("pre", {}, text.slice(0, MOST_JSON_CHARS)), cut];
}

function tableView() {
  const { data, errors = [] } = answer;
  const missing = data?.entity === null && errors.length === 0;
  return [
    ...errors.map(errorView),
    ...(data ? sections(data, []) : []),
    missing ? note("There is no such entity. The examples read the samples, which scripts/run loads.") : null,
  ];
}

function drawResult() {
  if (answer) result.replaceChildren(...(showsJson ? jsonView() : tableView()).filter(Boolean));
}

function show(received, summary) {
  answer = received;
  status.textContent = summary;
  result.ariaBusy = "false";
  drawResult();
  result.scrollTo(0, 0);
  askForTokenIfRefused(received);
}

// The page

async function loadSchema() {
  if (hasSchema) return;
  const page = byId("schema-page");
  page.replaceChildren(note("Loading…"));
  const received = await post({ query: INTROSPECTION });
  askForTokenIfRefused(received);
  hasSchema = Boolean(received.data);
  if (hasSchema) explore(received.data.__schema.types, byId("schema-search"), page);
  else page.replaceChildren(...(received.errors ?? []).map(errorView), link("Try again", loadSchema));
}

/** Two buttons of which one is pressed. `choose` is told whether that is the second. */
function tabs(ids, choose) {
  for (const id of ids) {
    byId(id).onclick = () => {
      for (const other of ids) byId(other).ariaPressed = String(other === id);
      choose(id === ids[1]);
    };
  }
}

/** The query in an address such as `#query=…&variables=…`, in the form of an example. */
function linkedExample() {
  const linked = new URLSearchParams(location.hash.slice(1));
  if (!linked.has("query")) return null;
  const text = linked.get("variables") ?? "";
  const example = { id: location.hash.slice(1), query: linked.get("query"), isLinked: true };
  try {
    return { ...example, variables: JSON.parse(text) };
  } catch {
    // Running it will say what is wrong with them.
    return { ...example, variablesText: text };
  }
}

const chosenExample = () => linkedExample() ?? examples.find(({ id }) => `#${id}` === location.hash) ?? examples[0];
const editsKey = () => `edits:${chosenExample().id}`;

/** Edits are kept for each example, so that looking at another loses nothing. */
function openExample() {
  const example = chosenExample();
  for (const item of byId("examples").children) item.ariaCurrent = String(item.hash === `#${example.id}`);
  const edits = JSON.parse(sessionStorage.getItem(editsKey()));
  const given = example.variables ? JSON.stringify(example.variables, null, 2) : example.variablesText;
  query.value = edits?.query ?? example.query;
  variables.value = edits?.variables ?? given ?? "";
  if (!edits && !example.isLinked) {
    run();
    return;
  }
  // An edited query may be a mutation, and any site can link to one, so it waits to be run.
  setRunning(null);
  answer = null;
  status.textContent = "";
  const restore = () => {
    sessionStorage.removeItem(editsKey());
    openExample();
  };
  const why = edits ? "Your edits were kept." : "This query came from a link.";
  result.replaceChildren(note(`${why} Run the query to see its result.`));
  if (edits) result.append(link("Restore the original", restore));
}

/** Tab is left alone, so that it still moves the focus. */
function keepIndent(event) {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  const line = event.target.value.slice(0, event.target.selectionStart).split("\n").at(-1);
  const indent = line.match(/^ */)[0] + (/[{[(]\s*$/.test(line) ? "  " : "");
  // Unlike setting the value, this can be undone.
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
}

function useToken() {
  // A header cannot hold other characters, and no token has them.
  if (/[^!-~]/.test(token.value.trim())) {
    show(failure("A token has only ASCII characters, and no spaces."), "Not sent");
    return;
  }
  sessionStorage.setItem("token", token.value.trim());
  if (!byId("schema").hidden) loadSchema();
  if (needsToken(answer)) run();
}

byId("examples").append(
  ...examples.map(({ id, title, about }) => {
    // Choosing the open example again changes no address, so nothing else would hear of it.
    const onclick = () => {
      if (location.hash === `#${id}`) openExample();
    };
    return element("a", { href: `#${id}`, onclick }, title, element("small", {}, about));
  }),
);
tabs(["show-examples", "show-schema"], (showsSchema) => {
  byId("examples").hidden = showsSchema;
  byId("schema").hidden = !showsSchema;
  if (showsSchema) loadSchema();
});
tabs(["show-table", "show-json"], (isJson) => {
  showsJson = isJson;
  drawResult();
});
for (const editor of [query, variables]) {
  editor.onkeydown = keepIndent;
  editor.oninput = () => sessionStorage.setItem(editsKey(), JSON.stringify({ query: query.value, variables: variables.value }));
}
byId("run").onclick = () => (running ? stop() : run());
byId("use-token").onclick = useToken;
token.value = sessionStorage.getItem("token") ?? "";
byId("sign-in").hidden = token.value === "";
token.onkeydown = (event) => {
  if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) useToken();
};
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
    event.preventDefault();
    run();
  }
});
addEventListener("hashchange", openExample);
openExample();
