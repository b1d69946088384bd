"use strict";

// Text from the trace only ever becomes text nodes.
const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("data").textContent);
const lastStep = trace.decisions.length - 1;
const firstReasons = 8;
let step = 0;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// The scene. Each view returns a function that brings it to the current step.

function addPane(kind, title, items) {
  const pane = make("div", `pane ${kind}`);
  for (const item of items) pane.append(item);
  byId("scene").append(make("section", "", ...(title ? [make("h2", "", title)] : []), pane));
}

// A click goes to the next of these decisions.
function link(element, steps) {
  if (!steps?.length) return;
  element.classList.add("linked");
  element.onclick = () => show(steps.find((each) => each > step) ?? steps[0]);
}

// Unlike scrollIntoView, this leaves the page, and a notebook around it, where they are.
function reveal(element) {
  if (!element) return;
  const pane = element.parentElement;
  const top = element.offsetTop - pane.scrollTop;
  if (top < 0 || top + element.offsetHeight > pane.clientHeight) {
    pane.scrollTop = element.offsetTop - pane.clientHeight / 2;
  }
}

function followFocus(elements) {
  const steps = [];
  trace.decisions.forEach(({ focus }, index) => focus !== null && (steps[focus] ??= []).push(index));
  elements.forEach((element, index) => link(element, steps[index]));
  let current;
  return () => {
    current?.classList.remove("current");
    current = elements[trace.decisions[step]?.focus];
    current?.classList.add("current");
    reveal(current);
  };
}

function tokensView() {
  const tokens = trace.source.map(([text]) =>
    make("div", "token", make("span", "word", text), make("span", "mark"), make("span", "order")),
  );
  addPane("tokens", "", tokens);
  const moveFocus = followFocus(tokens);
  const hues = new Map();
  for (const [, text] of trace.marks) {
    if (!hues.has(text)) hues.set(text, 215 + 137.5 * hues.size);
  }
  return () => {
    const latest = [];
    for (const mark of trace.marks) if (mark[2] <= step) latest[mark[0]] = mark;
    tokens.forEach(({ children: [, mark, order] }, index) => {
      const [, text, since] = latest[index] ?? [index, "", null];
      mark.textContent = text;
      mark.style.setProperty("--hue", hues.get(text) ?? 0);
      order.textContent = since === null ? "" : since < 0 ? "given" : since + 1;
    });
    moveFocus();
  };
}

function addOutline(title, lines) {
  const elements = lines.map(([text, depth, isMarkup]) => {
    const element = make("div", isMarkup ? "line markup" : "line", text);
    element.style.paddingLeft = `${0.4 + 1.1 * depth}em`;
    return element;
  });
  if (lines.length) addPane("outline", title, elements);
  return elements;
}

function outlinesView() {
  const moveFocus = followFocus(addOutline(trace.titles[0], trace.source));
  const lines = addOutline(trace.titles[1], trace.target);
  const births = trace.target.map(([, , , since]) => since);
  lines.forEach((line, index) => link(line, [births[index]]));
  return () => {
    let newest = 0;
    lines.forEach((line, index) => {
      line.hidden = births[index] > step;
      line.classList.toggle("current", births[index] === step);
      if (!line.hidden && births[index] >= births[newest]) newest = index;
    });
    moveFocus();
    reveal(lines[newest]);
  };
}

// Each text of the target is a value, and the elements above it are its path.
function listValues() {
  const path = [];
  const steps = [];
  for (const [text, depth, isMarkup, since] of trace.target) {
    path.length = depth;
    if (isMarkup) {
      path.push(text);
      continue;
    }
    const button = make("button", "value", make("span", "path", path.join("/")), make("b", "", text));
    button.onclick = () => show(since);
    byId("values").append(button);
    steps.push(since);
  }
  if (!steps.length) byId("values").append(make("div", "note", "None"));
  byId("left-out").textContent = trace.remark;
  if (trace.remark) {
    byId("result").open = true;
    byId("found").append(byId("result"));
  }
  byId("found").hidden = false;
  return steps;
}

// The decision

function signed(amount) {
  if (amount === null) return "n/a";
  const size = Math.abs(amount);
  return (amount < 0 ? "\u2212" : "+") + (size < 1000 ? size.toFixed(2) : size.toExponential(0));
}

function makeRow(tag, name, amount, bar) {
  const cells = [make("span", "name", name), make("span", "axis", bar)];
  return make(tag, "row", ...cells, make("span", "amount", signed(amount)));
}

function barRows(tag, entries) {
  const low = entries.reduce((least, [, amount]) => Math.min(least, amount), 0);
  const high = entries.reduce((most, [, amount]) => Math.max(most, amount), 0);
  const share = (amount) => `${(100 * amount) / (high - low || 1)}%`;
  return entries.map(([name, amount]) => {
    const bar = make("span", amount < 0 ? "bar negative" : "bar");
    bar.style.marginLeft = share(Math.min(amount, 0) - low);
    bar.style.width = share(Math.abs(amount));
    return makeRow(tag, name, amount, bar);
  });
}

// Candidate 0 is the chosen one, with its own score. The others are compared with it.
function explain(index, nShown = firstReasons) {
  const { candidates } = trace.decisions[step];
  const { action, reasons, rest } = candidates[index];
  const chosen = make("b", "", candidates[0].action);
  const heading = index ? ["Why ", chosen, " and not ", make("b", "", action)] : ["Score of ", chosen];
  byId("comparison").replaceChildren(...heading);
  [...byId("candidates").children].forEach((row, at) => row.setAttribute("aria-pressed", at === index));
  if (!reasons?.length) {
    const note = reasons ? "No feature weighs in here." : "Searn's classifiers give only scores.";
    byId("reasons").replaceChildren(make("div", "note", note));
    return;
  }
  const named = reasons.slice(0, nShown).map(([name, amount]) => [trace.names[name], amount]);
  const rows = barRows("div", named);
  const folded = reasons.slice(nShown);
  const count = rest[0] + folded.length;
  if (count) {
    // It has no bar, which would dwarf the others.
    const total = folded.reduce((sum, [, amount]) => sum + amount, rest[1]);
    const name = `${count} other feature${count > 1 ? "s" : ""}`;
    const row = makeRow(folded.length ? "button" : "div", name, total, "");
    row.classList.add("rest");
    row.onclick = () => explain(index, Infinity);
    rows.push(row);
  }
  byId("reasons").replaceChildren(...rows);
}

function showDecision() {
  const { subject, candidates, remark } = trace.decisions[step];
  byId("subject").replaceChildren(`Decision ${step + 1}: `, make("b", "", subject));
  const rows = barRows("button", candidates.map(({ action, score }) => [action, score]));
  rows[0].classList.add("chosen");
  candidates.forEach(({ place }, index) => {
    if (place) rows[index].append(make("span", "place", place));
    rows[index].onclick = () => explain(index);
  });
  byId("remark").textContent = remark;
  byId("candidates").replaceChildren(...rows);
  explain(Math.min(1, candidates.length - 1));
}

// Stepping

const updateScene = trace.target ? outlinesView() : tokensView();
const valueSteps = trace.has_values ? listValues() : [];

function show(wanted) {
  step = Math.min(Math.max(wanted, 0), lastStep);
  byId("slider").value = step;
  byId("counter").textContent = `${step + 1} of ${lastStep + 1}`;
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", step <= 0);
  for (const id of ["next", "last"]) byId(id).setAttribute("aria-disabled", step === lastStep);
  valueSteps.forEach((each, at) => byId("values").children[at].classList.toggle("current", each === step));
  updateScene();
  if (step >= 0) showDecision();
}

const moves = {
  first: () => show(0),
  back: () => show(step - 1),
  next: () => show(step + 1),
  last: () => show(lastStep),
};
const keys = { Home: moves.first, ArrowLeft: moves.back, ArrowRight: moves.next, End: moves.last };
const opening = (valueSteps[0] ?? 0) + 1;
const followAddress = () => show((parseInt(location.hash.slice(1), 10) || opening) - 1);

for (const [id, move] of Object.entries(moves)) byId(id).onclick = move;
byId("slider").max = lastStep;
byId("slider").oninput = (event) => show(Number(event.target.value));
document.onkeydown = (event) => {
  if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
};
window.onhashchange = followAddress;

document.title = byId("title").textContent = trace.title;
byId("output").textContent = trace.output;
byId("decision").hidden = lastStep < 0;
followAddress();
