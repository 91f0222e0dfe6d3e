// Carries letters between the server and the playground. It lives in a fragment, so asking reruns only that.

const post = (window.socialrecPost ??= {});
// An answer that has not come by now never will, as when the connection dropped.
const UNANSWERED_MS = 3000;
// A request that reaches the server together with Back or a change of page would cancel it, so none is sent then.
const SILENCE_MS = 1000;

if (!post.watchesNavigation) {
  const hush = () => post.board?.root.isConnected && (post.silentUntil = performance.now() + SILENCE_MS);
  addEventListener("popstate", hush, true);
  addEventListener("click", ({ target }) => target.closest?.("a[href]:not([target=_blank])") && hush(), true);
  post.watchesNavigation = true;
}

export default function ({ data: letter, setTriggerValue }) {
  let answered = true;
  const later = (wait) => {
    clearTimeout(post.timer);
    post.timer = setTimeout(() => {
      answered = true;
      ask();
    }, wait);
  };
  const ask = () => {
    if (performance.now() < post.silentUntil) return later(post.silentUntil - performance.now());
    const wants = answered && !post.board?.waiting && post.board?.wants();
    if (!wants) return;
    answered = false;
    setTriggerValue("wants", wants);
    later(UNANSWERED_MS);
  };
  post.ask = ask;
  if (post.lastLetter !== letter.number) {
    post.lastLetter = letter.number;
    if (post.board?.root.isConnected) post.board.receive(letter);
    else post.unread = letter.scene ? [letter] : [...(post.unread ?? []), letter];
  }
  later(letter.wait);
  return () => {
    if (post.ask !== ask) return;
    clearTimeout(post.timer);
    post.ask = null;
  };
}
