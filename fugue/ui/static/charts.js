// The five charts. They are redrawn in place, which is quicker than a new chart and does not flicker.

import { element, swatch } from "./dom.js";

const GRID = "rgba(128,128,128,0.18)";
const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: false };
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const CATCHING_UP_MS = 150;
const boards = new Map();

let loading;

/** The player goes first, since reading Plotly holds up the page for a second. */
async function loadPlotly() {
  await import("./player.js");
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  await new Promise((onload) => {
    document.head.append(element("script", { src: new URL("plotly.js", import.meta.url), onload }));
  });
}

export default function mount({ data, parentElement }) {
  if (!boards.has(data.name)) boards.set(data.name, new Board(data.charts.length));
  const board = boards.get(data.name);
  if (!data.streaming && board.root.parentNode !== parentElement) parentElement.append(board.root);
  board.show(data);
}

class Board {
  constructor(count) {
    this.figures = Array.from({ length: count }, () => ({
      title: element("b"),
      distance: element("span", { title: "Distance from the piece: 0 is the same mix, 1 has nothing in common" }),
      plot: element("div", { className: "fs-plot" }),
      axis: element("span"),
    }));
    const cells = this.figures.map(({ title, distance, plot, axis }) =>
      element("figure", { className: "fs-chart" }, element("figcaption", {}, title, distance), plot, axis),
    );
    this.legend = element("div", { className: "fs-legend" });
    this.grid = element("div", { className: "fs-charts" }, ...cells);
    this.root = element("div", {}, this.legend, this.grid);
    new ResizeObserver(() => this.#resize()).observe(this.figures[0].plot);
  }

  async show(data) {
    if (data.streaming && data.feeds <= this.data?.feeds) return;
    this.data = data;
    this.grid.classList.toggle("fs-wide", data.wide);
    this.legend.replaceChildren(...[{ ...data.reference, isBar: true }, ...data.lines].map(legendItem));
    if (!window.Plotly) await (loading ??= loadPlotly());
    if (this.data === data) this.#draw();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.figures[0].plot;
    this.size = { width, height, family: getComputedStyle(this.root).fontFamily };
    this.#draw();
  }

  #draw() {
    if (!this.data || !window.Plotly || !this.size?.width) return;
    const { charts, reference, lines } = this.data;
    charts.forEach((chart, index) => {
      const figure = this.figures[index];
      figure.title.textContent = chart.title;
      figure.title.title = chart.help;
      figure.axis.textContent = chart.axis;
      const distances = chart.distances.map((text, line) => [lines.length > 1 ? swatch(lines[line].colour) : "", `${text} `]);
      figure.distance.replaceChildren(...distances.flat());
      plot(figure, traces(chart, reference, lines), layout(chart, figure, this.size));
    });
  }
}

/** If nothing but the takes has changed, their lines are moved at once. Plotly, which is slower, catches up for hovering. */
function plot(figure, [bars, ...lines], layout) {
  const frame = JSON.stringify([bars, layout, lines.map((line) => [line.name, line.line])]);
  clearTimeout(figure.catchingUp);
  if (frame === figure.frame) {
    figure.plot.querySelectorAll(".js-line").forEach((path, index) => path.setAttribute("d", outline(lines[index], layout)));
    const moved = { data: [{}, ...lines.map(({ y }) => ({ y }))] };
    const catchUp = () => Plotly.animate(figure.plot, moved, AT_ONCE).catch(() => {}); // A newer take came first.
    figure.catchingUp = setTimeout(catchUp, CATCHING_UP_MS);
  } else Plotly.react(figure.plot, [bars, ...lines], layout, CONFIG);
  figure.frame = frame;
}

/** The path that Plotly would draw for a line. */
function outline({ y: shares, line }, { width, height, margin, xaxis, yaxis }) {
  const x = (bin) => ((width - margin.l - margin.r) * (bin - xaxis.range[0])) / (xaxis.range[1] - xaxis.range[0]);
  const y = (share) => (height - margin.t - margin.b) * (1 - share / yaxis.range[1]);
  const step = (share, bin) => (line.shape === "hvh" ? `H${x(bin - 0.5)}V${y(share)}H${x(bin)}` : `L${x(bin)},${y(share)}`);
  return shares.map((share, bin) => (bin ? step(share, bin) : `M${x(0)},${y(share)}`)).join("");
}

function legendItem({ name, colour, dash, isBar }) {
  const pattern = { solid: "solid", dot: "dotted" }[dash] ?? "dashed";
  const style = isBar ? `background:${colour};opacity:.5` : `width:20px;border-top:2.5px ${pattern} ${colour}`;
  return element("span", {}, element("i", { className: isBar ? "fs-swatch" : "", style }), name);
}

function traces(chart, reference, lines) {
  const common = { x: [...chart.labels.keys()], customdata: chart.labels, hovertemplate: "%{customdata}: %{y:.1%}" };
  const spread = {
    array: chart.high.map((high, bin) => Math.max(0, high - chart.piece[bin])),
    arrayminus: chart.low.map((low, bin) => Math.max(0, chart.piece[bin] - low)),
    color: reference.colour,
    thickness: 1,
    width: 0,
  };
  const bars = { type: "bar", name: "Piece", y: chart.piece, marker: { color: `${reference.colour}66` }, error_y: spread };
  const drawn = lines.map(({ name, colour, dash }, index) => ({
    type: "scatter",
    mode: "lines",
    name,
    y: chart.lines[index],
    line: { color: colour, width: 2, dash, shape: lines.length > 2 ? "linear" : "hvh" },
  }));
  return [bars, ...drawn].map((trace) => ({ ...common, ...trace }));
}

function layout(chart, figure, { width, height, family }) {
  // The axis keeps its top while the takes fit it well, so that a change is seen in the line and not in the scale.
  const peak = Math.max(...chart.piece, ...chart.high, ...chart.lines.flat());
  if (!(peak <= figure.top && peak > 0.5 * figure.top)) figure.top = 1.2 * peak || 1;
  const fixed = { fixedrange: true, zeroline: false, automargin: false };
  const ticks = { tickvals: chart.ticks.map(([bin]) => bin), ticktext: chart.ticks.map(([, text]) => text) };
  return {
    width,
    height,
    font: { family, size: 11 },
    margin: { l: 30, r: 4, t: 6, b: 20 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
    hovermode: "x",
    bargap: 0.15,
    xaxis: { ...fixed, ...ticks, range: [-0.6, chart.labels.length - 0.4], showgrid: false, tickangle: 0 },
    yaxis: { ...fixed, range: [0, figure.top], tickformat: ".0%", nticks: 4, gridcolor: GRID },
  };
}
