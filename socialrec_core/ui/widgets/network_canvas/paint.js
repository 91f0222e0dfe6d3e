// Draws a scene (see plots/network_scene.py) on a canvas. Users' text is only ever painted.

const TURN = 2 * Math.PI;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

const abbreviate = (name) => name.replace(/(?<=^.)\D+/, "");

function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
}

function paintDiscs(pen, view) {
  for (const disc of view.scene.discs) {
    circle(pen, ...view.toScreen(disc.x, disc.y), disc.radius * view.scale + 2);
    pen.fillStyle = disc.colour;
    pen.globalAlpha = 0.09 * view.progress;
    pen.fill();
  }
}

function paintEdge(pen, view, edge, alpha, width) {
  const { edges, nodes, directed } = view.scene;
  const from = edges.source[edge], to = edges.target[edge];
  const [x0, y0] = view.points[from], [x1, y1] = view.points[to];
  pen.globalAlpha = alpha;
  pen.lineWidth = width;
  pen.strokeStyle = pen.fillStyle = edges.declared[edge] ? view.ink : nodes.colour[from];
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
  pen.stroke();
  if (!directed) return;
  const angle = Math.atan2(y1 - y0, x1 - x0), back = view.radius(to) + 1;
  const x = x1 - back * Math.cos(angle), y = y1 - back * Math.sin(angle);
  const length = clamp(2 * view.unit, 4, 11) + width;
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [-0.4, 0.4]) pen.lineTo(x - length * Math.cos(angle + side), y - length * Math.sin(angle + side));
  pen.fill();
}

function paintEdges(pen, view, hurried) {
  const { edges, nodes, map } = view.scene;
  const count = edges.source.length;
  const declared = edges.declared.reduce((sum, each) => sum + each, 0);
  // The more edges of a kind, the fainter each; zooming in thins the crowd.
  const strength = (crowd) => clamp((14 * Math.sqrt(view.zoom)) / Math.sqrt(crowd + 1), 0.1, 0.7);
  const alphas = [Math.min(0.8, 2 * strength(count - declared)), 0.9 * strength(declared)];
  const stride = hurried ? Math.ceil(count / 2500) : 1;
  for (let edge = 0; edge < count; edge += stride) {
    if (view.hidden.has(edges.declared[edge])) continue;
    const inside = nodes.disc[edges.source[edge]] === nodes.disc[edges.target[edge]];
    const weight = edges.weight[edge];
    if (map) paintEdge(pen, view, edge, 0.1 + 0.2 * weight, 1 + 16 * weight);
    else {
      const alpha = alphas[edges.declared[edge]] * (inside ? 1 : clamp(1800 / count, 0.36, 1));
      paintEdge(pen, view, edge, alpha * (0.55 + 0.45 * weight), count < 600 ? 0.8 + 2 * weight : 1 / view.density);
    }
  }
}

function paintNode(pen, view, node) {
  const { nodes, map } = view.scene;
  const [x, y] = view.points[node], radius = view.radius(node);
  pen.globalAlpha = 1;
  pen.fillStyle = nodes.colour[node];
  pen.strokeStyle = view.paper;
  pen.lineWidth = Math.min(1.5, radius / 4);
  if (nodes.marked[node]) {
    pen.beginPath();
    for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(x + dx * radius, y + dy * radius);
    pen.closePath();
    pen.strokeStyle = view.ink;
    pen.lineWidth = clamp(radius / 4.5, 0.8, 2.5);
  } else circle(pen, x, y, radius);
  if (map) {
    pen.fillStyle = view.paper;
    pen.fill();
    pen.fillStyle = pen.strokeStyle = nodes.colour[node];
    pen.lineWidth = 2;
    pen.globalAlpha = 0.35;
  }
  pen.fill();
  pen.globalAlpha = 1;
  pen.stroke();
}

// Returns a function that writes a label unless it would cover an earlier one.
function labeller(pen, view) {
  const taken = [];
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return (text, x, y, { bold = false, room = 190, halo = true } = {}) => {
    if (x < 0 || y < 0 || x > view.width || y > view.height) return false;
    pen.font = `${bold ? 700 : 400} ${view.fontSize}px ${view.font}`;
    const fits = Math.floor((text.length * room) / pen.measureText(text).width);
    if (fits < text.length) text = text.slice(0, Math.max(fits - 1, 1)) + "…";
    const half = pen.measureText(text).width / 2 + 3;
    x = clamp(x, half, view.width - half);
    if (taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < view.fontSize + 2)) return false;
    taken.push({ x, y, half });
    pen.globalAlpha = 1;
    pen.lineWidth = 4;
    pen.strokeStyle = view.paper;
    pen.fillStyle = view.ink;
    if (halo) pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    return true;
  };
}

function nameNode(write, view, node, bold) {
  const { nodes, map } = view.scene;
  const [x, y] = view.points[node], radius = view.radius(node);
  if (!map) return write(nodes.name[node], x, y + radius + view.fontSize * 0.7, { bold });
  const notes = nodes.note[node].split("\n");
  const brief = [abbreviate(nodes.name[node]), ...(radius > 24 ? [notes.at(-1).split(", ")[0]] : [])];
  const lines = radius > 56 ? [nodes.name[node], ...notes] : brief;
  const top = y - ((lines.length - 1) * view.fontSize * 1.35) / 2;
  return radius > 12 && lines.map((line, row) =>
    write(line, x, top + row * view.fontSize * 1.35, { bold: !row, room: 1.85 * radius, halo: false }))[0];
}

function paintPicture(pen, view, hurried) {
  const { nodes, discs, map, nameMarked } = view.scene;
  paintDiscs(pen, view);
  paintEdges(pen, view, hurried);
  for (const node of view.order.toReversed()) paintNode(pen, view, node);
  const write = labeller(pen, view);
  for (const disc of view.progress < 1 ? [] : discs) {
    const [x, y] = view.toScreen(disc.x, disc.y), radius = disc.radius * view.scale;
    const label = radius > 42 ? disc.label : abbreviate(disc.label);
    if (radius > 20) write(label, x, y - radius - view.fontSize * 0.7, { bold: true });
  }
  // Names appear as zooming makes room for them, the most important first.
  let left = map || view.unit > 3.4 ? 120 : 0, marks = nameMarked ? 24 : 0;
  for (const node of view.order) {
    const prominent = nodes.marked[node] && marks > 0 && view.prominent(node);
    if ((prominent || left > 0) && nameNode(write, view, node, nodes.marked[node])) prominent ? marks-- : left--;
  }
}

function paintFocus(pen, view, node) {
  const { edges, map } = view.scene;
  const near = new Set();
  edges.source.forEach((from, edge) => {
    const to = edges.target[edge];
    if (map || (from !== node && to !== node)) return;
    near.add(from === node ? to : from);
    paintEdge(pen, view, edge, 0.8, 0.8 + 1.6 * edges.weight[edge]);
  });
  const shown = [node, ...view.order.filter((other) => near.has(other))];
  if (!map) for (const each of shown.toReversed()) paintNode(pen, view, each);
  circle(pen, ...view.points[node], view.radius(node) + 4);
  pen.globalAlpha = 1;
  pen.lineWidth = 2;
  pen.strokeStyle = view.ink;
  pen.stroke();
  const write = labeller(pen, view);
  if (!map) for (const each of shown.slice(0, 16)) nameNode(write, view, each, each === node);
}
