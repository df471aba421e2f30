// Talking to the server.

export const url = (name, query = {}) => `api/${name}?${new URLSearchParams(query)}`;

const UNREACHABLE = "The viewer has stopped. Start “mscnet view” again, and open the address that it prints.";

export async function get(name, query, options = {}) {
  const response = await fetch(url(name, query), options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const post = (name, query, body, options = {}) => get(name, query, { method: "POST", body, ...options });

/** What does not change while the viewer runs: the run's name, columns and colours. */
export const about = await get("about");
