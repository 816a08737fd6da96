// xterm.js writes <style> elements and style attributes, which the Content-Security-Policy forbids.
// This sends both through the CSS object model, which it allows, so that it need not be loosened.

/** Stands in for a <style> element. */
class AdoptedStyle extends HTMLElement {
  #sheet = new CSSStyleSheet();

  set textContent(rules) {
    this.#sheet.replaceSync(rules);
  }

  connectedCallback() {
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, this.#sheet];
  }

  disconnectedCallback() {
    const others = document.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet);
    document.adoptedStyleSheets = others;
  }
}

let loading;

export function allowStyles() {
  return (loading ??= install());
}

function install() {
  customElements.define("vmq-style", AdoptedStyle);
  const create = document.createElement.bind(document);
  document.createElement = (tag, options) => create(tag === "style" ? "vmq-style" : tag, options);
  HTMLSpanElement.prototype.setAttribute = function (name, value) {
    if (name === "style") this.style.cssText = value;
    else Element.prototype.setAttribute.call(this, name, value);
  };
  const link = create("link");
  Object.assign(link, { rel: "stylesheet", href: "dashboard/libraries/xterm/css/xterm.css" });
  document.head.append(link);
  return new Promise((resolve) => (link.onload = link.onerror = resolve));
}
