class StarChart {
  stars = Array.from({ length: 500 }, (_, n) => ({ label: `HD ${n}`, x: (n * 37) % 600, y: (n * 91) % 400 }));
  camera = { zoom: 1 };

  constructor(canvas) {
    this.pen = canvas.getContext("2d");
    this.draw();
  }

  plot(label, x = 300, y = 20 * (this.stars.length % 20) + 20) {
    this.stars.push({ label, x, y });
    this.draw();
  }

  draw() {
    this.pen.reset();
    this.pen.scale(this.camera.zoom, this.camera.zoom);
    for (const { label, x, y } of this.stars) this.pen.fillText(`✶ ${label}`, x, y);
  }
}

const root = document.getElementById("app");
root.innerHTML = '<input><canvas width="600" height="400"></canvas>';
const chart = new StarChart(root.lastChild);

root.firstChild.addEventListener("change", ({ target }) => {
  chart.plot(target.value);
  target.value = "";
});
