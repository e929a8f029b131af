async function loadPlotly(model) {
  const source = (await model.widget_manager.get_model(model.get("library_id"))).get("text");
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  await import(url);
  URL.revokeObjectURL(url);
  return globalThis.Plotly;
}

const CONFIG = { displaylogo: false, showSendToCloud: false, showTips: false };

async function render({ model, el }) {
  const feed = await model.widget_manager.get_model(model.get("feed_id"));
  const canvas = el.appendChild(document.createElement("div"));
  el.style.cssText = "width: 100%; min-width: 0; overflow: hidden; color: var(--jp-ui-font-color1, #7d848c)";
  let Plotly;
  let drawn = "";
  let drawing = false;

  // Draws the newest state only, and only while in sight, so updates never queue up behind a slow browser.
  async function draw() {
    if (drawing) return;
    drawing = true;
    try {
      for (;;) {
        await new Promise((resolve) => setTimeout(resolve, 30));
        const [json, width, color] = [feed.get("text"), el.clientWidth, getComputedStyle(el).color];
        const wanted = [width, color, json].join();
        if (!json || !width || wanted === drawn) return;
        Plotly = await (globalThis.workbenchPlotly ??= loadPlotly(model));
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
  feed.on("change:text", draw);
  return () => {
    resized.disconnect();
    themed.disconnect();
    feed.off("change:text", draw);
    Plotly?.purge(canvas);
  };
}

export default { render };
