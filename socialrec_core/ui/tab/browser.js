// Names this browser tab to the server, and keeps the browser's history to one entry for each action.

const TOKEN_KEY = "socialrec-tab";

function token() {
  const random = [...crypto.getRandomValues(new Uint32Array(6))].map((part) => part.toString(36)).join("-");
  try {
    // Session storage belongs to one tab and outlasts a reload.
    if (!sessionStorage.getItem(TOKEN_KEY)) sessionStorage.setItem(TOKEN_KEY, random);
    return sessionStorage.getItem(TOKEN_KEY);
  } catch {
    return random;
  }
}

function keepOneEntryPerAction() {
  // Streamlit adds an entry at every change of the address. Filling in a link's defaults would add one too,
  // and Back would then lead to the bare link, or be sent forward again.
  let acted = false;
  for (const type of ["pointerdown", "keydown", "click", "input", "drop"]) {
    addEventListener(type, (event) => (acted ||= !event.repeat), true);
  }
  addEventListener("popstate", () => (acted = false));
  const push = history.pushState;
  history.pushState = function (...entry) {
    (acted ? push : history.replaceState).apply(history, entry);
    acted = false;
  };
}

export default function ({ data, setStateValue }) {
  if (!window.socialrecTab) {
    window.socialrecTab = token();
    keepOneEntryPerAction();
  }
  // The data names the server's session. Each one is told once, because every telling reruns the page.
  if (window.socialrecSession !== data.session) setStateValue("token", window.socialrecTab);
  window.socialrecSession = data.session;
}
