// Values that outlive a reload or a closed tab. Where a browser forbids that, nothing is kept.

const PREFIX = "hedgemeter:";

export function recall(key) {
  return ifAllowed(() => JSON.parse(localStorage.getItem(PREFIX + key)));
}

export function keep(key, value) {
  ifAllowed(() => localStorage.setItem(PREFIX + key, JSON.stringify(value)));
}

export function forget(key) {
  ifAllowed(() => localStorage.removeItem(PREFIX + key));
}

export function keysEndingIn(ending) {
  const keys = ifAllowed(() => Object.keys(localStorage)) ?? [];
  const found = keys.filter((key) => key.startsWith(PREFIX) && key.endsWith(ending));
  return found.map((key) => key.slice(PREFIX.length));
}

function ifAllowed(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
