// Small helpers for building pages. Text only ever enters as text, so users' names cannot act as markup.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const reducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The elements under `root` that have a data-part attribute, by its value.
const partsOf = (root) =>
  Object.fromEntries([...root.querySelectorAll("[data-part]")].map((node) => [node.dataset.part, node]));

// Whether `state` differs from what `node` was last drawn from. Rebuilding a button would lose a click on it.
function changed(node, state) {
  const text = JSON.stringify(state);
  return node.drawnFrom !== text && Boolean((node.drawnFrom = text));
}

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

// A frame of the map arrives as 16-bit whole numbers and one scale: x and y of each user, then of each item.
const placesOf = (frame) =>
  (frame.places ??= Float32Array.from(new Int16Array(bytesOf(frame.xy).buffer), (each) => each * frame.scale));
