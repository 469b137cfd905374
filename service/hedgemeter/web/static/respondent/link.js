// What the page's own address says: the id of a session or a study, and the token that opens it.

// Mail programs add punctuation to a link's end, and some escape its `#`.
const PARTS = /([\w-]+)(?:#|%23)\/?([\w-]+)/;

/** The id and the token in a link's path and fragment. */
export const partsOf = (link) => PARTS.exec(link)?.slice(1) ?? [];

export const [id, token] = partsOf(location.pathname + location.hash);

export const query = new URLSearchParams(location.search);

/** The address of one of the service's paths. It is relative, and so right under any prefix. */
export const address = (path) => new URL(`../${path}`, location.href).href;

/** Open another page in place of this one, so that "Back" does not return. The language stays. */
export function leaveFor(path, parameters = {}) {
  const url = new URL(address(path));
  const language = query.has("language") ? { language: query.get("language") } : {};
  url.search = new URLSearchParams({ ...language, ...parameters });
  location.replace(url);
}

// Pasting the whole link over one that was cut short changes only the fragment.
addEventListener("hashchange", () => location.reload());
