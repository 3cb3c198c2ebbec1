// Talks to the program. Every request that asks for anything to be done carries the token of this run.

// The token comes in the address that the program prints. It is kept, so that the bare address works afterwards.
function token() {
  if (location.hash.length > 1) {
    localStorage.setItem("token", location.hash.slice(1));
    history.replaceState(null, "", "/");
  }
  return localStorage.getItem("token") ?? "";
}
token();

/** @param {Response} response */
async function textOf(response) {
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

/** @param {string} path */
export async function get(path) {
  return textOf(await fetch(path));
}

/** @template Answer @param {string} action @param {object} details @returns {Promise<Answer>} */
export async function post(action, details = {}) {
  const request = { method: "POST", headers: { "X-Token": token() }, body: JSON.stringify({ action, ...details }) };
  return JSON.parse(await textOf(await fetch("/action", request)));
}
