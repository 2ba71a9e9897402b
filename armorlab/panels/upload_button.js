// Sends the chosen file in parts that are well within what Jupyter's server takes in one message.
const PART = 2 ** 20;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: model.get("accept") });
  const button = el.appendChild(document.createElement("button"));
  button.className = "jupyter-widgets jupyter-button widget-button widget-upload";
  button.innerHTML = '<i class="fa fa-upload"></i>';
  button.append(model.get("description"));
  button.style.cssText = "display:block;width:calc(100% - 4px)"; // less its margins, as other buttons

  button.onclick = () => input.click();
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const nothing = new ArrayBuffer(0); // Python says why: the file is too large, or is not all there
    const data = file.size > model.get("most_bytes") ? nothing : await file.arrayBuffer().catch(() => nothing);
    input.value = ""; // so that the same file can be chosen again
    model.send({ step: "start" });
    for (let at = 0; at < data.byteLength; at += PART) {
      model.send({ step: "part" }, undefined, [data.slice(at, at + PART)]);
    }
    model.send({ step: "end", name: file.name, size: file.size });
  };
}

export default { render };
