const library = () =>
  new Promise((resolve) => {
    if (globalThis.workbenchPlotly) resolve(globalThis.workbenchPlotly);
    else addEventListener("workbench-plotly", () => resolve(globalThis.workbenchPlotly), { once: true });
  });

const CONFIG = { displaylogo: false, showSendToCloud: false, showTips: false };

function render({ model, el }) {
  const canvas = el.appendChild(document.createElement("div"));
  el.style.cssText = "width: 100%; min-width: 0; overflow: hidden; color: var(--jp-ui-font-color1, #7d848c)";
  let drawn = "";
  let drawing = false;

  // Draws the newest state only, and only while in sight, so updates never queue up behind a slow browser.
  async function draw() {
    if (drawing) return;
    drawing = true;
    try {
      const Plotly = await library();
      for (;;) {
        await new Promise((resolve) => setTimeout(resolve, 30));
        const [json, width, color] = [model.get("figure_json"), el.clientWidth, getComputedStyle(el).color];
        const wanted = [width, color, json].join();
        if (!json || !width || wanted === drawn) return;
        const { data, layout } = JSON.parse(json);
        await Plotly.react(canvas, data, { ...layout, width, font: { ...layout.font, color } }, CONFIG);
        canvas.removeAllListeners("plotly_click");
        canvas.on("plotly_click", ({ points: [point] }) => {
          if (point.customdata != null) model.send({ clicked: point.customdata });
        });
        drawn = wanted;
      }
    } finally {
      drawing = false;
    }
  }

  const resized = new ResizeObserver(draw);
  resized.observe(el);
  const themed = new MutationObserver(draw);
  themed.observe(document.body, { attributeFilter: ["data-jp-theme-name", "class"] });
  model.on("change:figure_json", draw);
  return () => {
    resized.disconnect();
    themed.disconnect();
    globalThis.workbenchPlotly?.purge(canvas);
  };
}

export default { render };
