// Draws one picture of the map of taste. `map.screen` holds x and y of each user, then of each item.

// A user's mark is one byte: a place in the palette, and two flags.
const COLOUR_BITS = 15, CORE = 16, LEADER = 32;
// With no more points than this, every one is named.
const FEW_POINTS = 40;
const PIXELS_PER_NAMED_ITEM = 19000;

const pointOf = (map, index) => [map.screen[2 * index], map.screen[2 * index + 1]];
const colourOf = (map, user) => map.cast.palette[map.marks[user] & COLOUR_BITS] ?? map.cast.grey;

function strokeLines(pen, lines, strokeStyle, globalAlpha, lineWidth) {
  Object.assign(pen, { strokeStyle, globalAlpha, lineWidth });
  // Many short strokes are far quicker than one long path that crosses itself.
  for (const [from, to] of lines) {
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }
}

function paintUser(pen, map, user, radius) {
  const [x, y] = pointOf(map, user), mark = map.marks[user];
  pen.beginPath();
  if (mark & CORE) {
    const reach = radius * (mark & LEADER ? 2.5 : 1.4) * (map.few ? 0.7 : 1);
    for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(x + dx * reach, y + dy * reach);
    pen.closePath();
  } else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colourOf(map, user);
  pen.fill();
  if (!(mark & CORE)) return;
  Object.assign(pen, { strokeStyle: map.look.ink, lineWidth: mark & LEADER ? 1.8 : 0.35 });
  pen.stroke();
}

function paintItem(pen, map, [x, y], half, fillStyle = map.look.ink) {
  pen.fillStyle = fillStyle;
  pen.fillRect(x - half, y - half, 2 * half, 2 * half);
}

function paintCrowd(pen, map, radius, strength) {
  const { cast, look } = map, users = [...Array(cast.users).keys()];
  const [x, y] = map.toScreen(0, 0);
  strokeLines(pen, [[[x, 0], [x, look.height]], [[0, y], [look.width, y]]], cast.grey, 0.22, 1);
  if (map.showsLinks) {
    const lines = map.drawnLinks.map((pair) => pair.map((user) => pointOf(map, user)));
    strokeLines(pen, lines, cast.grey, strength * clamp(4 / Math.sqrt(lines.length), 0.13, 0.5), 1);
  }
  if (map.before) {
    const moves = cast.names.map((_, at) => [map.toScreen(map.before[2 * at], map.before[2 * at + 1]), pointOf(map, at)]);
    strokeLines(pen, moves, look.accent, 0.9, 2);
    Object.assign(pen, { globalAlpha: 0.45, fillStyle: cast.grey });
    for (const [[fromX, fromY]] of moves) pen.fill(new Path2D(`M${fromX - 3} ${fromY}a3 3 0 1 0 0-.1`));
  }
  pen.globalAlpha = strength * (map.few ? 0.8 : 0.3);
  for (let item = cast.users; item < cast.names.length; item++) paintItem(pen, map, pointOf(map, item), radius * 0.65);
  for (const flags of [0, CORE, CORE | LEADER]) {
    pen.globalAlpha = strength * (flags || map.few ? 1 : 0.75);
    for (const user of users) if ((map.marks[user] & ~COLOUR_BITS) === flags) paintUser(pen, map, user, radius);
  }
}

function nameEveryone(labels, map, radius) {
  const { names, users } = map.cast;
  names.forEach((_, at) => labels.keepClear(...pointOf(map, at), radius));
  names.forEach((name, at) => labels.write(shortened(name, 18), ...pointOf(map, at), { insists: true, bold: at < users }));
}

function nameBestKnown(pen, labels, map, radius) {
  const { cast, look } = map, wanted = Math.round((look.width * look.height) / PIXELS_PER_NAMED_ITEM);
  map.marks.forEach((mark, user) => mark & LEADER && labels.keepClear(...pointOf(map, user), 2 * radius));
  // Items come best-known first.
  for (let item = cast.users; item < Math.min(cast.names.length, cast.users + 3 * wanted); item++) {
    const point = pointOf(map, item);
    if (labels.written.length >= wanted || !labels.isClear(...point, 2)) continue;
    if (!labels.write(shortened(cast.names[item], 24), ...point)) continue;
    paintItem(pen, map, point, radius * 0.95);
    labels.keepClear(...point, 5);
  }
}

function paintPerson(pen, labels, map, radius) {
  const { selected, cast, look } = map, home = pointOf(map, selected), friends = map.friendsOf(selected);
  const items = map.favourites.map(({ name, place }) => ({ name, point: map.toScreen(...place) }));
  strokeLines(pen, friends.map((friend) => [home, pointOf(map, friend)]), look.ink, 0.6, 1.3);
  pen.globalAlpha = 1;
  for (const friend of friends) paintUser(pen, map, friend, radius * 1.3);
  for (const { point } of items) paintItem(pen, map, point, 4.5, look.accent);
  paintUser(pen, map, selected, radius * 1.6);
  Object.assign(pen, { strokeStyle: look.ink, lineWidth: 2 });
  pen.stroke(new Path2D(`M${home[0] - 11} ${home[1]}a11 11 0 1 0 0-.1`));
  if (map.few) return;
  labels.keepClear(...home, 12);
  labels.write(shortened(cast.names[selected], 24), ...home, { insists: true, bold: true });
  for (const { name, point } of items) labels.write(shortened(name, 24), ...point, { insists: true, colour: look.accent });
  for (const friend of friends.slice(0, 8)) labels.write(shortened(cast.names[friend], 18), ...pointOf(map, friend));
}

// Returns the names that were written.
function paintMap(pen, map) {
  const { look, cast } = map, labels = new Labels(pen, look), chosen = map.selected >= 0;
  const radius = map.few ? 6 : clamp(Math.sqrt((look.width * look.height) / cast.users) / 5.5, 2.2, 5);
  paintCrowd(pen, map, radius, chosen ? 0.3 : 1);
  if (chosen) paintPerson(pen, labels, map, radius);
  if (map.few) nameEveryone(labels, map, radius);
  else if (!chosen) nameBestKnown(pen, labels, map, radius);
  return labels.written;
}
