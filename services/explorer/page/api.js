// Calls the server's RPCs as JSON.

let loggingIn = null;

function logIn() {
  loggingIn ??= new Promise((resolve) => {
    const dialog = document.getElementById("login");
    const again = sessionStorage.getItem("token") ? "That token was not accepted. " : "";
    document.getElementById("login-note").textContent = `${again}Ask whoever runs the server for one. It is kept in this tab only.`;
    dialog.onclose = () => {
      sessionStorage.setItem("token", dialog.querySelector("input").value.trim());
      dialog.querySelector("form").reset();
      loggingIn = null;
      resolve();
    };
    dialog.showModal();
  });
  return loggingIn;
}

async function post(method, request) {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`exnav.v1.${method}`, { method: "POST", headers, body: JSON.stringify(request) }).catch(() => {
    throw new Error("The server cannot be reached. Check that ExNav is running, then try again.");
  });
  if (response.status === 401) return logIn().then(() => post(method, request));
  return response;
}

function unwrap(message) {
  if (message.error) throw Object.assign(new Error(message.error.message), message.error);
  return message;
}

const service = (name) => async (method, request = {}) => unwrap(await (await post(`${name}/${method}`, request)).json());
export const corpora = service("CorpusService");
export const explorer = service("ExplorationService");

/** Every entry of a paged list. */
export async function all(call, method, field, request = {}) {
  const page = await call(method, { pageSize: 1000, ...request });
  const rest = page.nextPageToken ? await all(call, method, field, { ...request, pageToken: page.nextPageToken }) : [];
  return [...page[field], ...rest];
}

export async function exportFile(request) {
  const lines = (await (await post("ExplorationService/Export", request)).text()).split("\n").filter(Boolean);
  return new Blob(lines.map((line) => Uint8Array.from(atob(unwrap(JSON.parse(line)).data), (byte) => byte.charCodeAt(0))));
}

/** A file as the `Content` of an image. */
export function imageContent(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ image: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
