// Writes names beside points on a canvas so that none covers another.

const DIRECTIONS = [[1, 0], [-1, 0], [0, -1], [0, 1], [0.8, -0.8], [-0.8, 0.8], [0.8, 0.8], [-0.8, -0.8]];
// How far from its point a name may go, in pixels. Beyond the first distance a line leads to it.
const NEAR = [7], FAR = [9, 20, 34, 50, 68, 88, 110, 135];

class Labels {
  constructor(pen, look) {
    Object.assign(this, { pen, look, taken: [], written: [] });
  }

  keepClear(x, y, radius) {
    this.taken.push([x - radius, y - radius, x + radius, y + radius]);
  }

  isClear(x, y, radius) {
    return this.isFree([x - radius, y - radius, x + radius, y + radius]);
  }

  isFree([left, top, right, bottom]) {
    const inside = left >= 2 && top >= 2 && right <= this.look.width - 2 && bottom <= this.look.height - 2;
    return inside && !this.taken.some(([l, t, r, b]) => left < r && right > l && top < b && bottom > t);
  }

  // Returns whether there was room. A name that `insists` moves further away to find some.
  write(text, x, y, { insists = false, bold = false, colour = this.look.ink } = {}) {
    const { pen, look } = this;
    pen.font = `${bold ? 650 : 400} ${look.fontSize}px ${look.font}`;
    const halfWidth = pen.measureText(text).width / 2 + 2, halfHeight = look.fontSize * 0.6;
    for (const distance of insists ? FAR : NEAR)
      for (const [dx, dy] of DIRECTIONS) {
        const middleX = x + dx * distance + Math.sign(dx) * halfWidth;
        const middleY = y + dy * distance + Math.sign(dy) * halfHeight;
        const box = [middleX - halfWidth, middleY - halfHeight, middleX + halfWidth, middleY + halfHeight];
        if (!this.isFree(box)) continue;
        this.taken.push(box);
        this.written.push(text);
        if (distance > FAR[0]) this.lead(x, y, x + dx * distance, y + dy * distance);
        Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4 });
        Object.assign(pen, { strokeStyle: look.paper, fillStyle: colour, globalAlpha: 0.85 });
        pen.strokeText(text, middleX, middleY);
        pen.globalAlpha = 1;
        pen.fillText(text, middleX, middleY);
        return true;
      }
    return false;
  }

  lead(x, y, toX, toY) {
    Object.assign(this.pen, { strokeStyle: this.look.ink, lineWidth: 1, globalAlpha: 0.35 });
    this.pen.stroke(new Path2D(`M${x} ${y}L${toX} ${toY}`));
  }
}
