// Says so when a panel's kernel or server is gone. The panel would look as it did, though it could save nothing.
const ENDED = ["restarting", "autorestarting", "terminating", "dead"];
const SAVED = "All is saved";

function warning(ended, inApp) {
  const what = ended ? "This page has lost its link to armorlab." : "armorlab is not answering.";
  const again = inApp ? "reload this page" : "run the notebook's cells again";
  const remedy = ended ? `To go on, start armorlab if it was closed, and ${again}.` : `If it was closed, start it and ${again}.`;
  return `${what} Changes made now are not saved. ${remedy}`;
}

// Puts the warning at the top of `holder`, and withdraws every claim that all is saved, until `holder.armorlabRestore`.
function warn(holder, words) {
  const banner = document.createElement("div");
  banner.className = "armorlab-gone";
  banner.setAttribute("role", "alert");
  banner.textContent = words;
  banner.style.cssText = `position:sticky;top:0;z-index:10;margin:0 0 8px;padding:8px 12px;font-weight:600;
    border-left:4px solid #D55E00;background:var(--jp-layout-color2);color:var(--jp-ui-font-color0)`;
  const claims = new Map();
  const texts = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    if (texts.currentNode.data.includes(SAVED)) claims.set(texts.currentNode, texts.currentNode.data);
  }
  for (const text of claims.keys()) text.data = " Not saving.";
  holder.prepend(banner);
  holder.armorlabRestore = () => {
    banner.remove();
    for (const [text, data] of claims) text.data = data;
  };
}

function watchKernel(model, el) {
  const kernel = model.widget_manager?.kernel;
  if (!kernel?.statusChanged) return; // another program than JupyterLab or Voila shows the panel
  let ended = false;

  function show() {
    const app = document.querySelector(".armorlab-app");
    const holder = app ?? el.closest(".jp-OutputArea-output"); // panels that are shown together share one warning
    holder?.armorlabRestore?.();
    if (holder && (ended || kernel.connectionStatus !== "connected")) warn(holder, warning(ended, app));
  }

  function end() {
    ended = true; // for good: a restarted kernel knows nothing of this panel
    show();
  }

  kernel.connectionStatusChanged.connect(show);
  kernel.disposed.connect(end);
  kernel.statusChanged.connect((_, status) => ENDED.includes(status) && end());
  kernel.iopubMessage.connect((_, message) => message.header.msg_type === "shutdown_reply" && end());
}
