const PALETTE = ["#3b7dea", "#e8833a", "#22a884", "#c965c0", "#d9534f", "#8d7be0", "#b39b1e", "#3aa9c9", "#a9785a", "#8a94a3"];
const FAMILIES = ["classical", "ensemble", "rnn", "transformer"];
const colour = (index) => PALETTE[index % PALETTE.length];
const style = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
const percent = (thousandths) => thousandths.map((value) => value / 10);

// Plotly obeys tags in any label, so names pass through here. The isolates keep a right-to-left
// name from reordering the figures beside it.
function label(name, length = 120) {
  const letters = [...new Intl.Segmenter().segment(name)].map((part) => part.segment);
  const short = letters.length > length ? letters.slice(0, length - 1).join("") + "…" : name;
  return `\u2068${short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}\u2069`;
}

const axis = (text, more) => ({
  title: { text, standoff: 8 }, gridcolor: style("--line"), zeroline: false, automargin: true, fixedrange: true, ...more,
});
const share = (text) => axis(text, { range: [-2, 102] });
const names = (text, ticktext, more) => axis(text, { tickvals: ticktext.map((_, i) => i), ticktext, showgrid: false, ticks: "", ...more });
const diagonal = () => ({
  x: [0, 100], y: [0, 100], mode: "lines", hoverinfo: "skip", showlegend: false, line: { color: style("--muted"), width: 1, dash: "dot" },
});
const heatmap = (more) => ({
  type: "heatmap", showscale: false, xgap: 2, ygap: 2, hoverinfo: "text", texttemplate: "%{text}", textfont: { color: style("--ink"), size: 11 }, ...more,
});

function costs(points, title) {
  if (!points.length) return null;
  const best = points.filter((point) => point.frontier).sort((a, b) => a.x - b.x);
  const families = [...new Set([...FAMILIES, ...points.map((point) => point.family)])];
  const xy = (some) => ({ x: some.map((point) => point.x), y: some.map((point) => point.y) });
  const dots = families.map((family, index) => {
    const own = points.filter((point) => point.family === family);
    return {
      ...xy(own), mode: "markers", name: label(family, 20), hoverinfo: "text",
      hovertext: own.map((p) => `${label(p.name)}<br>macro-F1 ${p.y.toFixed(1)}<br>${p.x.toLocaleString("en")} ${title}`),
      marker: { color: colour(index), size: own.map((p) => (p.frontier ? 12 : 8)), opacity: own.map((p) => (p.frontier ? 1 : 0.6)), line: { width: 0 } },
    };
  });
  const line = { ...xy(best), mode: "lines", hoverinfo: "skip", showlegend: false, line: { color: style("--muted"), width: 1.5 } };
  const logs = points.map((point) => Math.log10(point.x));
  const range = [Math.min(...logs) - 0.25, Math.max(...logs) + 0.25];
  const steps = range[1] - range[0] > 2 ? [1] : [1, 2, 5];
  const tickvals = Array.from({ length: 18 }, (_, power) => steps.map((step) => step * 10 ** (power - 7))).flat();
  const ticktext = tickvals.map(new Intl.NumberFormat("en", { notation: "compact" }).format);
  const xaxis = axis(`${title} (log scale)`, { type: "log", range, tickvals, ticktext });
  const top = best.reduce((a, b) => (b.y > a.y ? b : a));
  const xanchor = Math.log10(top.x) < (range[0] + range[1]) / 2 ? "left" : "right";
  const annotations = [{ x: Math.log10(top.x), y: top.y, text: label(top.name, 28), showarrow: false, xanchor, yshift: 16, font: { color: style("--ink") } }];
  return [[line, ...dots], { xaxis, yaxis: axis("macro-F1"), annotations, showlegend: true }];
}

function curves(data, model, kind) {
  return model.curves.flatMap((curve, index) => !curve ? [] : {
    x: percent(curve[kind][0]), y: percent(curve[kind][1]), mode: "lines", name: label(data.classes[index], 20),
    line: { color: colour(index), width: 2, dash: index < PALETTE.length ? "solid" : "dash" },
    hoverinfo: "x+y+text", hovertext: label(data.classes[index]),
  });
}

// Each returns Plotly's traces and layout, or null if there is nothing to draw.
const OVERVIEW = {
  speed: (data) => costs(data.costs.texts_per_second, "texts/s"),
  size: (data) => costs(data.costs.size_mb, "MB"),
  pairs(data, _, room) {
    const all = data.models.map((model) => model.name);
    const cells = (cell) => all.map((_, a) => all.map((_, b) => cell(a, b, 100 * (data.f1[a] - data.f1[b]), data.p_values[a][b])));
    const signed = (gap) => (gap > 0 ? "+" : "") + gap.toFixed(1);
    const width = Math.max(room, 180 + 18 * all.length);
    const trace = heatmap({
      z: cells((a, b, gap, p) => (a === b ? null : p < data.alpha ? Math.sign(gap) : 0)), zmin: -1, zmax: 1, hoverongaps: false,
      colorscale: [[0, style("--cold")], [0.5, style("--line")], [1, style("--heat")]],
      text: cells((a, b, gap) => (a === b || width < 170 + 36 * all.length ? "" : signed(gap))),
      hovertext: cells((a, b, gap, p) => `${label(all[a])}<br>against ${label(all[b])}<br>${signed(gap)} points, p ${p ? `= ${p}` : "&lt; 0.001"}`),
    });
    return [[trace], {
      width, height: 50 + all.length * (all.length > 12 ? 20 : 34),
      xaxis: names("", all.map((_, i) => `${i + 1}`), { side: "top", tickangle: 0 }),
      yaxis: names("", all.map((name, i) => `${label(name, room < 600 ? 16 : 48)}  ${i + 1} `), { autorange: "reversed" }),
    }];
  },
};
const DETAIL = {
  confusion(data, model, room) {
    const ticks = data.classes.map((name) => label(name, 14));
    const cells = (cell) => model.confusion.map((row, a) => row.map((count, b) => cell(count, a, b)));
    const trace = heatmap({
      z: cells((count, a) => count / (model.support[a] || 1)), zmin: 0, zmax: 1,
      colorscale: [[0, style("--page")], [1, style("--heat")]], text: cells((count) => count.toLocaleString("en")),
      hovertext: cells((count, a, b) => `${count} rows of ${label(data.classes[a])}<br>predicted as ${label(data.classes[b])}`),
    });
    const least = 110 + 30 * ticks.length;
    return [[trace], { width: Math.max(room, least), height: Math.max(300, least), xaxis: names("predicted", ticks), yaxis: names("true", ticks, { autorange: "reversed" }) }];
  },
  roc: (data, model) => [[diagonal(), ...curves(data, model, "roc")], { xaxis: share("false positives, %"), yaxis: share("true positives, %") }],
  pr: (data, model) => [curves(data, model, "pr"), { xaxis: share("recall, %"), yaxis: share("precision, %") }],
  calibration(_, { calibration: [confidence, accuracy, rows] }) {
    const trace = {
      x: percent(confidence), y: percent(accuracy), mode: "lines+markers", hoverinfo: "x+y+text", hovertext: rows.map((count) => `${count} rows`),
      line: { color: colour(0) }, marker: { size: rows.map((count) => 5 + 11 * Math.sqrt(count / Math.max(...rows))), opacity: 1, line: { width: 0 } },
    };
    return [[diagonal(), trace], { xaxis: share("confidence, %"), yaxis: share("accuracy, %"), showlegend: false }];
  },
  learning(_, { learning }) {
    if (!learning.length) return null;
    const x = learning.map((_, epoch) => epoch + 1);
    return [[
      { x, y: learning.map(([, f1]) => f1 && 100 * f1), name: "validation macro-F1", line: { color: colour(0) } },
      { x, y: learning.map(([loss]) => loss), name: "training loss", yaxis: "y2", line: { color: colour(1) } },
    ], {
      xaxis: axis("epoch", { dtick: Math.ceil(x.length / 8) }), yaxis: axis("macro-F1"),
      yaxis2: axis("loss", { overlaying: "y", side: "right", showgrid: false, tickmode: "auto" }),
    }];
  },
};

function draw(section, data, charts) {
  const model = data.models[section.querySelector("select")?.selectedIndex];
  const boxes = [...section.querySelectorAll("[data-chart]")].filter((box) => box.dataset.chart in charts);
  // Hiding a chart widens its neighbour, so that is settled before any is measured.
  for (const box of boxes) box.parentElement.hidden = !charts[box.dataset.chart](data, model, 0);
  for (const box of boxes.filter((box) => !box.parentElement.hidden)) {
    const [traces, layout] = charts[box.dataset.chart](data, model, box.clientWidth);
    Plotly.react(box, traces, {
      width: box.clientWidth, height: 320, margin: { l: 8, r: 8, t: 8, b: 8 }, dragmode: false, hovermode: "closest",
      paper_bgcolor: style("--card"), plot_bgcolor: style("--card"),
      font: { family: style("font-family"), size: 12, color: style("--muted") },
      hoverlabel: { bgcolor: style("--card"), bordercolor: style("--muted"), font: { color: style("--ink") } },
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" }, ...layout,
    }, { displayModeBar: false });
  }
  if (model && charts === DETAIL) listClasses(section.querySelector(".classes tbody"), data, model);
}

function listClasses(body, data, model) {
  body.replaceChildren();
  body.parentElement.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  data.classes.forEach((name, index) => {
    const row = body.insertRow();
    const first = Object.assign(row.insertCell(), { className: "text" });
    first.append(Object.assign(document.createElement("bdi"), { textContent: name }));
    for (const score of ["precision", "recall", "f1"]) {
      row.insertCell().textContent = model.support[index] ? (model[score][index] / 10).toFixed(1) : "";
    }
    row.insertCell().textContent = model.support[index].toLocaleString("en");
  });
}

JSON.parse(document.getElementById("charts").textContent).forEach((data, index) => {
  const section = document.getElementById(`contest-${index}`);
  const drawAll = () => [OVERVIEW, DETAIL].forEach((charts) => draw(section, data, charts));
  let width = section.clientWidth;
  drawAll();
  section.querySelector("select")?.addEventListener("change", () => draw(section, data, DETAIL));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  new ResizeObserver(() => {
    if (width !== section.clientWidth) requestAnimationFrame(drawAll);
    width = section.clientWidth;
  }).observe(section);
});
