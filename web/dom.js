// Building and updating the page. Text only ever becomes text nodes, because models and users write it.

export const byId = (id) => document.getElementById(id);

// The reader and `command` set these, so an update knows nothing of them.
const KEPT_ATTRIBUTES = new Set(["open", "aria-busy"]);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element. Attributes and children that are null or false are left out. */
export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** The same, for SVG. */
export const svgEl = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** One of the icons that index.html defines. */
export const icon = (name) => svgEl("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
  svgEl("use", { href: `#icon-${name}` }));

/**
 * Gives `parent` these children by changing only what differs, so that focus, selections, scrolling and
 * open <details> survive. Children are paired by `data-key`, or else in order among those of one tag.
 */
export function patch(parent, ...children) {
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const spare = new Map();
  for (const node of parent.childNodes) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);

  const nodes = present(children).map((child) => {
    const wanted = child instanceof Node ? child : new Text(child);
    const existing = spare.get(keyOf(wanted))?.shift();
    if (existing && !existing.isEqualNode(wanted)) update(existing, wanted);
    return existing ?? wanted;
  });

  // Removing first means that the nodes which stay need not move, and moving a node drops its focus.
  for (const node of [...spare.values()].flat()) node.remove();
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function update(existing, wanted) {
  if (existing instanceof Text) {
    existing.data = wanted.data;
    return;
  }
  for (const name of existing.getAttributeNames()) {
    if (!KEPT_ATTRIBUTES.has(name) && !wanted.hasAttribute(name)) existing.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (existing.getAttribute(name) === value) continue;
    // The content security policy allows styles only through the style object.
    if (name === "style") existing.style.cssText = value;
    else existing.setAttribute(name, value);
  }
  patch(existing, ...wanted.childNodes);
}

/** Runs `change`, and then scrolls so that the first of `selector` in sight is where it was. */
export function keepingPlace(scroller, selector, change) {
  const top = scroller.getBoundingClientRect().top;
  const inSight = (element) => element.getBoundingClientRect().bottom > top;
  const anchor = scroller.scrollTop > 0 && [...scroller.querySelectorAll(selector)].find(inSight);
  const before = anchor && anchor.getBoundingClientRect().top;
  change();
  const shift = anchor?.isConnected ? anchor.getBoundingClientRect().top - before : 0;
  if (shift) scroller.scrollTop += shift;
}
