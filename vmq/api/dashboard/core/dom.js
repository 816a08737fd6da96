// Describes a page as data, and changes only what differs, so that a refresh keeps the scroll, the
// focus, the selection and what is being typed. A string only ever becomes a text node.
//
// Three attributes are special. `key` tells siblings apart. `onmount` is called with a new element
// once it is in the page. `props` is handed to a custom element, which draws its own children.

const described = new WeakMap();
const onceMounted = [];

/** `h("a.quiet", { href }, "text")`. The attributes may be left out, and so may any falsy child. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasAttributes = rest[0]?.constructor === Object && !rest[0].tag;
  const attributes = hasAttributes ? rest.shift() : {};
  const className = [...classes, attributes.class].filter(Boolean).join(" ") || null;
  return { tag, attributes: { ...attributes, class: className }, children: flatten(rest) };
}

export function render(parent, ...children) {
  const [focusPath, first] = [ancestry(document.activeElement), onceMounted.length];
  patchChildren(parent, flatten(children));
  for (const callback of onceMounted.splice(first)) callback();
  if (document.activeElement === document.body) refocus(focusPath);
}

/** A falsy child becomes empty text, so that its siblings keep their places and are reused. */
function flatten(children) {
  return children.flat(Infinity).map((child) => {
    if (child?.tag) return child;
    return child || child === 0 ? String(child) : "";
  });
}

function patchChildren(parent, children) {
  const old = [...parent.childNodes];
  const keyed = new Map(old.map((node) => [keyOf(node), node]));
  const unkeyed = old.filter((node) => keyOf(node) === undefined);
  const nodes = children.map((child) => {
    const key = child.attributes?.key;
    const node = key === undefined ? unkeyed.shift() : keyed.get(key);
    return node && described.get(node)?.tag === child.tag ? node : create(child);
  });
  const kept = new Set(nodes);
  for (const node of old) if (!kept.has(node)) node.remove();
  nodes.forEach((node, index) => {
    const child = children[index];
    if (child.tag) patchElement(node, child);
    else if (node.data !== child) node.data = child;
    const inItsPlace = parent.childNodes[index] ?? null;
    if (inItsPlace !== node) parent.insertBefore(node, inItsPlace);
  });
}

const keyOf = (node) => described.get(node)?.attributes.key;

function create({ tag, attributes }) {
  if (!tag) return document.createTextNode("");
  const element = document.createElement(tag);
  if (attributes.onmount) onceMounted.push(() => attributes.onmount(element));
  return element;
}

function patchElement(element, description) {
  const [old, wanted] = [described.get(element)?.attributes ?? {}, description.attributes];
  described.set(element, description);
  if (!wanted.props) patchChildren(element, description.children);
  for (const name of Object.keys({ ...old, ...wanted })) {
    const value = wanted[name];
    // A person changes these two, so they are compared with the element.
    if (name === "checked") element.checked = Boolean(value);
    else if (name === "value") setValue(element, String(value ?? ""));
    else if (old[name] !== value) setAttribute(element, name, value);
  }
}

function setValue(element, value) {
  if (element.value !== value) element.value = value;
}

function setAttribute(element, name, value) {
  if (name === "key" || name === "onmount") return;
  if (name === "props" || name.startsWith("on")) element[name] = value ?? null;
  // The Content-Security-Policy forbids the attribute, and allows the property.
  else if (name === "style") element.style.cssText = value ?? "";
  else if (value === null || value === undefined || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
}

function ancestry(element) {
  return element && element !== document.body ? [element, ...ancestry(element.parentElement)] : [];
}

/** If what had the focus has gone, the keyboard goes on from where it was. */
function refocus(focusPath) {
  const nearest = focusPath.find((element) => element.isConnected);
  if (!nearest) return;
  if (nearest.tabIndex < 0) nearest.tabIndex = -1;
  nearest.focus({ preventScroll: true });
}
