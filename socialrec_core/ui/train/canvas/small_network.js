// What if: the user network on a ring. Nobody changes seats, so only edges and colours move.

// An edge is [one end, the other end, weight]. A weight that moves by less than this looks unchanged.
const NOTICEABLE_WEIGHT = 0.03;

const weightIn = (pairs, [a, b]) => pairs.find((pair) => pair[0] === a && pair[1] === b)?.[2];
const pairsOnlyIn = (pairs, others) => pairs.filter((pair) => weightIn(others, pair) == null);
const heavierIn = (pairs, others) => pairs.filter((pair) => pair[2] - weightIn(others, pair) > NOTICEABLE_WEIGHT);

// `picked` is the first of two people, and `pick` is called with whoever is clicked.
function drawNetwork(holder, data, shown, picked, pick) {
  const { before, users, cast } = data, { clientWidth: width, clientHeight: height } = holder;
  const seats = [...users.keys()].sort((a, b) => before.colours[a] - before.colours[b]);
  const place = (user) => {
    const angle = (2 * Math.PI * (seats.indexOf(user) + 0.5)) / users.length;
    return [width / 2 + (width / 2 - 42) * Math.sin(angle), height / 2 - (height / 2 - 14) * Math.cos(angle)];
  };
  // Edges bend toward the middle, so that none runs under a third person.
  const bend = (a, b) => place(a).map((end, axis) => 0.33 * (end + place(b)[axis]) + 0.34 * [width / 2, height / 2][axis]);
  const lines = (pairs, kind) => pairs.map(([a, b]) => svg("path", { class: kind, d: `M${place(a)}Q${bend(a, b)} ${place(b)}` }));
  const focused = holder.querySelector(":focus")?.dataset.user;
  holder.replaceChildren(
    svg("svg", { width, height, "aria-hidden": "true" },
      ...lines(heavierIn(shown.edges, before.edges), "stronger"),
      ...lines(heavierIn(before.edges, shown.edges), "weaker"),
      ...lines(shown.edges, "alike"),
      ...lines(shown.friendships, "friend"),
      ...lines(pairsOnlyIn(before.edges, shown.edges), "lost"),
      ...lines(pairsOnlyIn(before.friendships, shown.friendships), "lost friend"),
      ...lines(pairsOnlyIn(shown.edges, before.edges), "new"),
      ...lines(pairsOnlyIn(shown.friendships, before.friendships), "new friend")),
    ...users.map((name, user) => {
      const [x, y] = place(user), colour = cast.palette[shown.colours[user] % cast.palette.length] ?? cast.grey;
      const style = `left: ${x}px; top: ${y}px; --community: ${colour}`;
      return html("button", { style, "data-user": user, "aria-pressed": `${user === picked}`, "aria-label": name, onclick: () => pick(user) },
        `${shown.cores[user] ? "◆ " : ""}${shortened(name, 9)}`);
    }));
  holder.querySelector(`[data-user="${focused}"]`)?.focus();
}
