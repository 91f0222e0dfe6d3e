// Pan, zoom, hover and click. The view outlives Streamlit's reruns, so nodes glide to their new places.

const GLIDE_MS = 320;
const EDGE_KINDS = ["similar", "declared"];

class View {
  constructor(root) {
    this.root = root;
    [this.stage, this.picture, this.focus, this.tip, this.legend] =
      [".stage", ".picture", ".focus", ".tip", ".legend"].map((name) => root.querySelector(name));
    this.hovered = -1;
    this.listen();
    this.watcher = new ResizeObserver(() => this.scene && this.draw());
    this.watcher.observe(this.stage);
  }

  show(scene, selected, hidden) {
    const last = this.scene;
    this.hidden = new Set(hidden.map((kind) => EDGE_KINDS.indexOf(kind)));
    if (last?.digest !== scene.digest) {
      const continued = last?.subject === scene.subject;
      const before = new Map(continued ? last.nodes.key.map((key, node) => [key, this.points[node]]) : []);
      if (!continued) Object.assign(this, { zoom: 1, panX: 0, panY: 0 });
      // A community may have been opened from a table further down the page.
      if (last && !continued) this.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
      const { key, marked, radius } = scene.nodes;
      this.scene = scene;
      this.starts = key.map((each) => before.get(each));
      this.began = continued && !matchMedia("(prefers-reduced-motion: reduce)").matches ? performance.now() : -Infinity;
      this.order = [...key.keys()].sort((a, b) => marked[b] - marked[a] || radius[b] - radius[a]);
      this.marks = marked.reduce((sum, each) => sum + each, 0);
      this.hovered = -1;
      this.tip.hidden = true;
      this.picture.setAttribute("aria-label", scene.summary);
    }
    // Writing it anew at every rerun would take the keyboard's focus from its buttons.
    if (last?.digest !== scene.digest) this.writeLegend();
    for (const entry of this.legend.querySelectorAll("button")) entry.ariaPressed = !hidden.includes(entry.className);
    this.selected = scene.nodes.key.indexOf(selected);
    this.draw();
    const [x, y] = this.points[this.selected] ?? [0, 0];
    if (selected !== this.lastSelected && (x < 0 || y < 0 || x > this.width || y > this.height))
      this.move(this.width / 2 - x, this.height / 2 - y);
    this.lastSelected = selected;
  }

  writeLegend() {
    this.root.style.setProperty("--swatch", this.scene.nodes.colour[this.order[0]]);
    this.legend.replaceChildren(...Object.entries(this.scene.legend).map(([kind, text]) => {
      const layer = EDGE_KINDS.indexOf(kind);
      const entry = Object.assign(document.createElement(layer < 0 ? "span" : "button"), { className: kind, textContent: text });
      if (layer >= 0) {
        entry.title = "Hide or show these edges";
        entry.onclick = () => {
          this.hidden.delete(layer) || this.hidden.add(layer);
          entry.ariaPressed = !this.hidden.has(layer);
          this.draw();
          this.onToggle([...this.hidden].map((each) => EDGE_KINDS[each]));
        };
      }
      return entry;
    }));
  }

  toScreen(x, y) {
    return [this.width / 2 + this.panX + (x - this.middle[0]) * this.scale, this.height / 2 + this.panY + (y - this.middle[1]) * this.scale];
  }

  // Whether a node's disc is large enough on screen for its marks to stand out.
  prominent(node) {
    return this.scene.discs[this.scene.nodes.disc[node]].radius * this.scale > 20;
  }

  radius(node) {
    const { nodes, map } = this.scene;
    if (map) return Math.max(nodes.radius[node] * this.scale, 3);
    const radius = Math.max(nodes.radius[node] * this.unit, 1.2);
    return nodes.marked[node] ? Math.max(1.35 * radius, this.marks < 200 && this.prominent(node) ? 9 : 3) : radius;
  }

  pen(canvas) {
    canvas.width = this.width * this.density;
    canvas.height = this.height * this.density;
    const pen = canvas.getContext("2d");
    pen.scale(this.density, this.density);
    return pen;
  }

  // A hurried frame leaves out most edges; a full one follows when the movement stops.
  draw(hurried = false) {
    clearTimeout(this.settling);
    cancelAnimationFrame(this.frame);
    const style = getComputedStyle(this.root), { nodes, bounds: [left, top, right, bottom] } = this.scene;
    Object.assign(this, { ink: style.color, paper: style.backgroundColor, font: style.fontFamily });
    Object.assign(this, { width: this.stage.clientWidth || 100, height: this.stage.clientHeight || 100, density: devicePixelRatio });
    this.fontSize = this.height > 640 ? 15 : 13;
    this.middle = [(left + right) / 2, (top + bottom) / 2];
    this.scale = this.zoom * Math.min((this.width - 32) / (right - left), (this.height - 52) / (bottom - top));
    // Nodes grow more slowly than the distances between them, so zooming in opens up a crowd.
    this.unit = Math.min(this.scale / this.zoom, 7) * this.zoom ** 0.55;
    this.progress = clamp((performance.now() - this.began) / GLIDE_MS, 0, 1);
    const remaining = (1 - this.progress) ** 3;
    this.points = nodes.x.map((x, node) =>
      this.toScreen(x, nodes.y[node]).map((end, axis) => end + ((this.starts[node]?.[axis] ?? end) - end) * remaining));
    paintPicture(this.pen(this.picture), this, hurried || this.progress < 1);
    this.drawFocus();
    if (this.progress < 1) this.frame = requestAnimationFrame(() => this.draw());
    else if (hurried) this.settling = setTimeout(() => this.draw(), 120);
    else this.root.dataset.drawn = this.scene.digest;
  }

  drawFocus() {
    const node = this.hovered >= 0 ? this.hovered : this.selected, pen = this.pen(this.focus);
    this.picture.classList.toggle("dimmed", this.selected >= 0);
    if (node >= 0) paintFocus(pen, this, node);
  }

  nodeAt(x, y) {
    let found = -1, least = 5;
    this.points.forEach(([nodeX, nodeY], node) => {
      const distance = Math.hypot(nodeX - x, nodeY - y) - this.radius(node);
      if (distance < least) [found, least] = [node, distance];
    });
    return found;
  }

  hover(node, x, y) {
    this.tip.hidden = node < 0;
    this.stage.classList.toggle("pointing", node >= 0);
    if (node >= 0) {
      this.tip.firstChild.textContent = this.scene.nodes.name[node];
      this.tip.lastChild.textContent = this.scene.nodes.note[node];
      this.tip.style.left = `${clamp(x + 14, 0, this.width - this.tip.offsetWidth - 4)}px`;
      this.tip.style.top = `${y > this.height / 2 ? y - this.tip.offsetHeight - 14 : y + 18}px`;
    }
    if (node === this.hovered) return;
    this.hovered = node;
    this.drawFocus();
  }

  move(dx, dy) {
    this.panX += dx;
    this.panY += dy;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw(true));
  }

  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const ratio = clamp(this.zoom * factor, 1, 40) / this.zoom;
    this.zoom *= ratio;
    if (this.zoom < 1.001) this.move(-this.panX, -this.panY);
    else this.move((ratio - 1) * (this.panX + this.width / 2 - x), (ratio - 1) * (this.panY + this.height / 2 - y));
  }

  listen() {
    const surface = this.focus;
    let last = null, travelled = 0;
    surface.onpointerdown = (event) => {
      [last, travelled] = [event, 0];
      surface.setPointerCapture(event.pointerId);
    };
    surface.onpointermove = (event) => {
      if (!last) return this.hover(this.nodeAt(event.offsetX, event.offsetY), event.offsetX, event.offsetY);
      const dx = event.clientX - last.clientX, dy = event.clientY - last.clientY;
      travelled += Math.hypot(dx, dy);
      last = event;
      if (travelled > 4) this.move(dx, dy);
    };
    surface.onpointerup = (event) => {
      if (last && travelled <= 4) this.onPick(this.scene.nodes.key[this.nodeAt(event.offsetX, event.offsetY)] ?? -1);
      last = null;
    };
    surface.onpointercancel = () => (last = null);
    surface.onpointerleave = () => this.hover(-1);
    surface.addEventListener("wheel", (event) => {
      // With nothing left to zoom out of, the wheel scrolls the page.
      if (event.deltaY > 0 && this.zoom < 1.001) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    }, { passive: false });
    for (const button of this.root.querySelectorAll("[data-zoom]")) button.onclick = () => this.zoomBy(+button.dataset.zoom);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".network");
  root.view ??= new View(root);
  root.view.onPick = (key) => setTriggerValue("picked", { key });
  root.view.onToggle = (hidden) => setTriggerValue("toggled", { hidden });
  root.view.stage.style.height = data.height ? `${data.height}px` : "";
  root.view.show(data.scene, data.selected, data.hidden);
}
