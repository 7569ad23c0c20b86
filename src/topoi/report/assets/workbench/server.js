// Requests to the workbench's own server. Each carries the key in the page's address.

const key = new URLSearchParams(location.search).get("key");

export const addressOf = (route, settings = {}) => `/${route}?${new URLSearchParams({ key, ...settings })}`;

/** With a body, it is a POST. A refusal becomes an error with the server's words. */
export async function ask(route, body, settings) {
  const options =
    body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(addressOf(route, settings), options).catch(() => {
    throw new Error("The workbench has stopped. Your steps are saved: run topoi open again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const askFor = async (route, body, settings) => (await ask(route, body, settings)).json();

export const servedTexts = {
  search: (phrases, place) => askFor("search", { phrases, place }),
  async read(rows) {
    const { texts, fields } = await askFor("read", { rows });
    return texts.map((text, i) => ({ text, fields: fields[i] }));
  },
};
