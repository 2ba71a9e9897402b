// Brings an element's content into line with some HTML. What is the same stays, so the browser need not lay it out again.
function patch(el, html) {
  patchChildren(el, Object.assign(document.createElement("template"), { innerHTML: html }).content);
}

function patchChildren(parent, wanted) {
  const [olds, news] = [[...parent.childNodes], [...wanted.childNodes]];
  for (const old of olds.splice(news.length)) old.remove();
  for (const [i, old] of olds.entries()) patchNode(old, news[i]);
  parent.append(...news.slice(olds.length));
}

function patchNode(old, wanted) {
  if (old.isEqualNode(wanted)) return;
  // A screen reader speaks an alert only if it is new.
  if (old.nodeName !== wanted.nodeName || old.role || wanted.role) return old.replaceWith(wanted);
  if (!old.attributes) return void (old.data = wanted.data);
  if (old.open) wanted.open = true; // what the reader has unfolded stays so
  for (const name of old.getAttributeNames()) if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  patchChildren(old, wanted);
}
