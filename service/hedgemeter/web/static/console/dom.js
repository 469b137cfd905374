// Ways to make and change elements.

const NOTICE_MS = 6000;
const READERS_OWN = ["open", "tabindex"];

export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

let noticeTimer;

export function notify(text) {
  clearTimeout(noticeTimer);
  byId("notice").textContent = text;
  noticeTimer = setTimeout(() => (byId("notice").textContent = ""), NOTICE_MS + 40 * text.length);
}

/**
 * Make an element like a fresh one, by changing only what differs. So the focus, the place in the
 * page and open details all stay. The inside of an element with `data-own` is left to its script.
 */
export function morph(element, fresh) {
  for (const name of new Set([...element.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READERS_OWN.includes(name) || value === element.getAttribute(name)) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  if (element.hasAttribute("data-own")) return;
  const old = [...element.childNodes];
  for (const child of [...fresh.childNodes]) {
    const isTwin = (node) => node?.nodeName === child.nodeName && node.id === child.id;
    const place = child.id ? old.findIndex(isTwin) : isTwin(old[0]) ? 0 : -1;
    if (place < 0) {
      element.insertBefore(child, old[0] ?? null);
      continue;
    }
    for (const gone of old.splice(0, place)) gone.remove();
    const twin = old.shift();
    if (twin instanceof Element) morph(twin, child);
    else if (twin.data !== child.data) twin.data = child.data;
  }
  for (const gone of old) gone.remove();
}

/** Make a change. If it removes what has the focus, the nearest heading that is left takes it. */
export function keepingFocus(change) {
  const around = [];
  for (let each = document.activeElement; each; each = each.parentElement) around.push(each);
  change();
  if (around[0]?.isConnected) return;
  if (byId(around[0]?.id)) return byId(around[0].id).focus();
  const headings = around.map((each) => each.isConnected && each.querySelector("h1, h2"));
  focusOn(headings.find(Boolean));
}

export function focusOn(heading) {
  heading?.setAttribute("tabindex", "-1");
  heading?.focus();
}
