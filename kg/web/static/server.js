// Requests to the server.

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value) => sessionStorage.setItem("token", value),
};

export async function request(path, options) {
  const response = await fetch(`/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is `cookgraph serve` running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const message = isJson ? (await response.json()).error : await response.text();
  throw Object.assign(new Error(message), { status: response.status });
}

export async function get(name, parameters = {}, signal = undefined) {
  return (await request(`api/${name}?${new URLSearchParams(parameters)}`, { signal })).json();
}

export async function post(name, body, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  return (await request(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}

export function sendFeedback(body) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token.get() ?? ""}` };
  return request("api/feedback", { method: "POST", headers, body: JSON.stringify(body) });
}

let known;

/** What the server says of itself, asked once. */
export async function about() {
  return (known ??= await get("about"));
}
