// Describes a page as data, and changes only what differs, so that a refresh keeps the scroll, the
// focus, the selection and what is being typed. A string only ever becomes a text node.

const described = new WeakMap();

/** `h("a.quiet", { href }, "text")`. The attributes may be left out, and so may any falsy child. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasAttributes = rest[0]?.constructor === Object && !rest[0].tag;
  const attributes = hasAttributes ? rest.shift() : {};
  const className = [...classes, attributes.class].filter(Boolean).join(" ") || null;
  return { tag, attributes: { ...attributes, class: className }, children: flatten(rest) };
}

export function render(parent, ...children) {
  patchChildren(parent, flatten(children));
}

/** A falsy child becomes empty text, so that its siblings keep their places and are reused. */
function flatten(children) {
  return children.flat(Infinity).map((child) => {
    if (child?.tag) return child;
    return child || child === 0 ? String(child) : "";
  });
}

function patchChildren(parent, children) {
  const keys = new Set(children.map((child) => child.attributes?.key));
  for (const node of [...parent.childNodes]) {
    const key = described.get(node)?.attributes.key;
    if (key !== undefined && !keys.has(key)) node.remove();
  }
  children.forEach((child, index) => {
    let node = parent.childNodes[index];
    if (!node || !isSame(node, child)) {
      const made = child.tag ? document.createElement(child.tag) : document.createTextNode("");
      const isInsertion = !node || described.get(node)?.attributes.key !== undefined;
      if (isInsertion) parent.insertBefore(made, node ?? null);
      else node.replaceWith(made);
      node = made;
    }
    if (child.tag) patchElement(node, child);
    else if (node.data !== child) node.data = child;
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function isSame(node, child) {
  const old = described.get(node);
  return old?.tag === child.tag && old?.attributes.key === child.attributes?.key;
}

function patchElement(element, description) {
  const [old, wanted] = [described.get(element)?.attributes ?? {}, description.attributes];
  described.set(element, description);
  // A log stays at its end as it grows, unless the reader has scrolled up.
  const follows = wanted["data-follows"] && isAtEnd(element);
  patchChildren(element, description.children);
  for (const name of Object.keys({ ...old, ...wanted })) {
    if (name !== "key" && old[name] !== wanted[name]) setAttribute(element, name, wanted[name]);
  }
  if (follows) element.scrollTop = element.scrollHeight;
}

function isAtEnd({ scrollTop, scrollHeight, clientHeight }) {
  return scrollHeight - clientHeight - scrollTop < 5;
}

function setAttribute(element, name, value) {
  if (name.startsWith("on") || name === "checked") element[name] = value ?? null;
  else if (name === "value") element.value = value ?? "";
  // The Content-Security-Policy forbids the attribute, and allows the property.
  else if (name === "style") element.style.cssText = value ?? "";
  else if (value === null || value === undefined || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? "" : value);
}
