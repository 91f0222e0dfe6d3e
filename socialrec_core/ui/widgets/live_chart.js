// Each frame arrives in a short-lived component of its own, and is drawn into the one lasting element.

const CLEAR = "rgba(0,0,0,0)";

const shared = (window.liveChart ??= {});

function load(address) {
  return new Promise((resolve, reject) => {
    const onload = () => resolve(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src: address, onload, onerror: reject }));
  });
}

async function findHost() {
  // Streamlit may draw it a moment after the first frame comes. On another page it never does.
  for (let tries = 0; tries < 600; tries++) {
    const host = document.querySelector(".live-chart");
    if (host) return host;
    await new Promise(requestAnimationFrame);
  }
}

function followSize(Plotly, host) {
  const observer = new ResizeObserver(() => {
    if (host.isConnected) return host.offsetWidth && Plotly.Plots.resize(host);
    observer.disconnect();
    Plotly.purge(host);
  });
  observer.observe(host);
}

function enlarged(layout, host) {
  // On a projector, text and the margins that hold it grow with the chart.
  const scale = Math.max(1, Math.min(host.offsetWidth / 1100, host.offsetHeight / 560, 1.4));
  const lengths = ["size", "l", "t", "b", "yshift"];
  return JSON.parse(JSON.stringify(layout), (key, value) => (lengths.includes(key) ? value * scale : value));
}

export default async function ({ data }) {
  shared.newest = data.figure;
  const Plotly = await (shared.library ??= load(data.library));
  const host = await findHost();
  // A slow browser skips to the newest frame.
  if (!host || !data.figure || shared.newest !== data.figure) return;
  // A script run may send its first frame twice, and drawing it again would hold up the next.
  const frame = JSON.stringify(data.figure);
  if (host.frame === frame) return;
  host.frame = frame;
  if (!host.data) followSize(Plotly, host);
  const theme = {
    font: { family: getComputedStyle(host).fontFamily },
    paper_bgcolor: CLEAR,
    plot_bgcolor: CLEAR,
    modebar: { bgcolor: CLEAR, color: "#858E99", activecolor: "#2B83C6" },
    xaxis: { showgrid: false },
    yaxis: { gridcolor: "rgba(133,142,153,0.25)" },
  };
  const { height, ...layout } = enlarged(data.figure.layout, host);
  Plotly.react(host, data.figure.data, { ...layout, autosize: true, template: { layout: theme } }, data.config);
}
