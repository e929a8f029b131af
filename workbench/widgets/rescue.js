// After a reload, JupyterLab looks for an output's widget for two seconds, and does not look again after its last sleep.
// On a busy machine all widgets can arrive during that sleep, and the output then says "model not found" for good.
const VIEW = "application/vnd.jupyter.widget-view+json";

async function drawLostOutputs(manager) {
  const shown = document.querySelectorAll(".jp-OutputArea-output");
  if (![...shown].some((output) => output.textContent.endsWith("model not found"))) return;
  for (const { outputs } of manager.context.model.cells) {
    for (let place = 0; place < (outputs?.length ?? 0); place++) {
      const id = outputs.get(place).data[VIEW]?.model_id;
      if (!manager.has_model(id)) continue;
      const { views } = await manager.get_model(id);
      if (!Object.keys(views).length) outputs.get(place).setData({});
    }
  }
}

function initialize({ model: { widget_manager: manager } }) {
  if (!manager.context) return; // Not a notebook of JupyterLab's.
  const afterThatSleep = () => setTimeout(drawLostOutputs, 500, manager);
  manager.restoredStatus ? afterThatSleep() : manager.restored.connect(afterThatSleep);
}

export default { initialize };
