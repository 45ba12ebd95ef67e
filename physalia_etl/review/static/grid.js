// Confirming many pictures at once.

import { $, $$, onClick, post, say } from "./page.js";

const boxes = $$(".tile input");

function go(address, message) {
  sessionStorage.message = message;
  location.assign(address);
  return new Promise(() => {}); // Stay busy until the new page is here.
}

onClick({
  all() {
    const isTicking = boxes.some((box) => !box.checked);
    boxes.forEach((box) => (box.checked = isTicking));
  },

  async confirm() {
    const seen = Object.fromEntries(boxes.filter((box) => box.checked).map((box) => [box.name, box.value]));
    const { message } = await post("/confirmations", { seen });
    await go($("#grid").dataset.next, message);
  },

  async undo() {
    const { message } = await post("/undo");
    await go(location.pathname, message);
  },
});

document.addEventListener("keydown", (event) => {
  const index = boxes.indexOf(event.target);
  const columns = boxes.filter((box) => box.parentNode.offsetTop === boxes[0].parentNode.offsetTop).length;
  const step = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: columns, ArrowUp: -columns }[event.key];
  if (index < 0 || !step) return;
  event.preventDefault();
  boxes[index + step]?.focus();
  document.activeElement.parentNode.scrollIntoView({ block: "nearest" });
});

say(sessionStorage.message ?? "");
sessionStorage.removeItem("message");
