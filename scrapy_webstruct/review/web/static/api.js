// Addresses are relative, so each carries the token of the page's own.

export const address = (name, parameters = {}) => `api/${name}?${new URLSearchParams(parameters)}`;

export async function request(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("The review's server does not answer. Start it again and open its new address.");
  }
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type") === "application/json";
  const message = isJson ? (await response.json()).error : await response.text();
  throw new Error(message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()));
}

export const get = async (name, parameters) => (await request(address(name, parameters))).json();

export async function post(name, values) {
  const options = { method: "POST", body: JSON.stringify(values) };
  return (await request(`api/${name}`, options)).json();
}
