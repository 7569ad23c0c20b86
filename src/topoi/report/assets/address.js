// The address holds the view: #name/topic?setting=value. Its `y` is the scroll position.

export function here() {
  const [path, query] = location.hash.slice(1).split(/\?(.*)/s);
  const [view, topic] = path.split("/");
  return { path, view, topic, settings: Object.fromEntries(new URLSearchParams(query)) };
}

/** Settings that are empty are left out. */
export function to(path, settings = {}) {
  const given = Object.entries(settings).filter(([, value]) => value || value === 0);
  return given.length ? `#${path}?${new URLSearchParams(given)}` : `#${path}`;
}

export function changed(changes) {
  const { path, settings } = here();
  return to(path, { ...settings, ...changes });
}

export function go(address) {
  location.hash = address;
}

/** Change the address with no step for Back, and no drawing. */
export function amend(changes) {
  const address = changed(changes);
  if (address !== (location.hash || "#")) history.replaceState(null, "", address);
}
