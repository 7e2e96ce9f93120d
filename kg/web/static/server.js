// Requests to the server.

import { fill, h, problem } from "./dom.js";
import { keptInTab } from "./storage.js";

export const token = keptInTab("token", "");

export async function request(path, options) {
  const response = await fetch(`/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is `cookgraph serve` running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const message = isJson ? (await response.json()).error : await response.text();
  throw Object.assign(new Error(message.trim()), { status: response.status });
}

export async function get(name, parameters = {}, signal = undefined) {
  return (await request(`api/${name}?${new URLSearchParams(parameters)}`, { signal })).json();
}

export async function post(name, body, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  return (await request(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}

/** A request that needs the token. Call it within `attempt`. */
export async function write(method, name, body) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token.get()}` };
  const response = await request(`api/${name}`, { method, headers, body: body && JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

/** Do some work that writes. Its error, or a form for a missing token, goes in `trouble`. */
export async function attempt(trouble, work) {
  fill(trouble).setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    fill(trouble, error.status === 401 ? tokenForm(() => attempt(trouble, work)) : problem(error));
    trouble.querySelector("input")?.focus();
  }
  trouble.removeAttribute("aria-busy");
}

function tokenForm(retry) {
  const box = h("input", { type: "password", required: true, pattern: " *[!-~]+ *", autocomplete: "off" });

  function keep(event) {
    event.preventDefault();
    token.set(box.value.trim());
    retry();
  }

  const label = token.get() ? "That token is not this server's. Try another:" : "To save, give the server's token:";
  return h("form", { class: "row", onsubmit: keep }, h("label", {}, label, box), h("button", {}, "Save"));
}
