// Texts and labels reach the page only as text nodes and attribute values, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const colour = (share) => `rgba(${share < 0 ? "58,130,214" : "235,120,22"},${Math.abs(share)})`;
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-9);

function drawText(text, index) {
  const card = add(document.getElementById("texts"), "article", { class: "card" });
  const none = text.labels.some((label) => label.predicted) ? "" : ": no label predicted";
  add(card, "p", { class: "note" }, `Text ${text.id}${none}`);
  const picker = add(card, "div", { role: "group", "aria-label": "Label to explain" });
  const paragraph = add(card, "p", { class: "text", dir: "auto" });
  // The parts alternate between a gap and a word.
  const words = text.parts
    .map((part, at) => add(paragraph, at % 2 ? "mark" : "span", {}, part))
    .filter((_, at) => at % 2);
  if (text.parts.at(-1).trim()) {
    paragraph.lastChild.style.color = "#8b95a3";
    add(card, "p", { class: "note" }, "The model did not read the grey end of this text.");
  }

  // One scale for the whole text, so that an unlikely label does not look well supported.
  const scale = largest(text.labels.flatMap((label) => label.weights));
  const buttons = text.labels.map((label) => {
    const caption = `${label.name} ${label.score.toFixed(2)}`;
    const button = add(picker, "button", { class: label.predicted ? "predicted" : "" }, caption);
    button.onclick = () => {
      for (const other of picker.children) other.setAttribute("aria-pressed", other === button);
      const top = label.predicted ? largest(label.weights) : scale;
      words.forEach((word, at) => {
        word.style.background = colour((0.7 * label.weights[at]) / top);
        word.title = label.weights[at];
      });
    };
    return button;
  });
  buttons[0].click();

  const details = add(card, "details");
  add(details, "summary", { class: "note" }, "Token-label heat map");
  details.addEventListener("toggle", () => drawHeatMap(details, text, words), { once: true });
  details.open = index === 0;
}

function drawHeatMap(parent, text, words) {
  const table = add(parent, "table", { class: "heat" });
  const header = add(add(table, "thead"), "tr");
  add(header, "th");
  for (const word of words) add(add(header, "th"), "span", {}, word.textContent);
  const values = text.labels.flatMap((label) => label.heat);
  const low = Math.min(...values);
  const range = Math.max(...values) - low || 1;
  const body = add(table, "tbody");
  for (const label of text.labels) {
    const row = add(body, "tr");
    add(row, "th", { scope: "row" }, label.name);
    for (const value of label.heat) {
      add(row, "td", { title: value }).style.background = colour((value - low) / range);
    }
  }
}

function drawGraph({ names, links }) {
  const svg = document.getElementById("graph");
  const angle = (node) => (2 * Math.PI * node) / names.length;
  const point = (node) => [100 * Math.cos(angle(node)), 100 * Math.sin(angle(node))];
  const strongest = largest(links.map((link) => link[2]));
  for (const [a, b, weight] of links) {
    const share = weight / strongest;
    const style = { fill: "none", stroke: colour(share), "stroke-width": 4 * Math.abs(share) };
    const path = add(svg, "path", { d: `M${point(a)}Q0,0 ${point(b)}`, ...style });
    add(path, "title", {}, `${names[a]} – ${names[b]}: ${weight.toFixed(2)}`);
  }
  names.forEach((name, node) => {
    const [cx, cy] = point(node);
    const left = cx < -1;
    const turn = (angle(node) * 180) / Math.PI + (left ? 180 : 0);
    add(svg, "circle", { cx, cy, r: 4, fill: "currentColor" });
    const place = { x: left ? -109 : 109, transform: `rotate(${turn})` };
    const letters = [...name];
    const short = letters.length > 20 ? `${letters.slice(0, 19).join("")}…` : name;
    const label = add(svg, "text", { ...place, "text-anchor": left ? "end" : "start" }, short);
    add(label, "title", {}, name);
  });
  const { x, y, width, height } = svg.getBBox();
  const reach = Math.max(180, -x, -y, x + width, y + height);
  svg.setAttribute("viewBox", [-reach, -reach, 2 * reach, 2 * reach].join(" "));
}

data.texts.forEach(drawText);
drawGraph(data.graph);
