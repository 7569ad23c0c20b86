// Keeping the page at the server's revision, and showing what the server is doing.

import { go, here } from "topoi/address.js";
import { button, byId, fill, make } from "topoi/dom.js";
import { redraw, study } from "topoi/page_state.js";
import { askFor, servedTexts } from "topoi/workbench/server.js";

const LOOK_WHEN_BUSY = 250; // Milliseconds.
const LOOK_WHEN_IDLE = 1500;
let isWaiting = false; // For work that this tab asked for.
let lastProblem = null;

export async function connect() {
  study.texts = servedTexts;
  await load();
  setTimeout(watch, LOOK_WHEN_IDLE);
  setInterval(() => isWaiting && look().catch(() => {}), LOOK_WHEN_BUSY);
}

/** Ask for work, with progress. `then` is given the answer, if the work was done. */
export async function work(what, request, then) {
  if (isWaiting) return;
  isWaiting = true;
  showProgress(what);
  const answer = await request().catch((error) => ({ message: error.message, has_failed: true }));
  await catchUp().catch(() => {}); // The watch will tell if the server is gone.
  isWaiting = false;
  say(answer.message, answer.has_failed ? "error" : "");
  if (!answer.has_failed && !answer.is_cancelled) then?.(answer);
}

/** The server refuses it unless this tab has seen the latest step. */
export function change(what, route, body, then) {
  return work(what, () => askFor(route, { revision: study.workbench.revision, ...body }), then);
}

/** Undo or redo. If the topics change, a number in the address may no longer mean the same one. */
export function move(what, position) {
  const before = study.data.model;
  return change(what, "move", { position }, ({ topic }) => {
    const isOnTopic = ["topic", "compare"].includes(here().view);
    if (isOnTopic && study.data.model !== before) go(topic === null ? "#overview" : `#topic/${topic}`);
  });
}

async function load() {
  const { data, catalogue, workbench } = await askFor("study");
  Object.assign(study, { data, catalogue, workbench });
  if (!data) return;
  const { position, steps } = workbench;
  const moveTo = (label, wanted, step) => {
    const properties = { id: label.toLowerCase(), disabled: !(wanted in steps), title: steps[step] ?? "" };
    return button(label, () => move(label, wanted), properties);
  };
  const focused = document.activeElement.id;
  fill(byId("tools"), moveTo("Undo", position - 1, position), moveTo("Redo", position + 1, position + 1));
  byId(focused)?.focus({ preventScroll: true });
}

async function catchUp() {
  const { revision } = await askFor("status");
  if (revision === study.workbench.revision) return;
  await load();
  redraw();
}

async function look() {
  const status = await askFor("status");
  if (status.doing && (!isWaiting || byId("doing"))) showProgress(status.doing);
  if (!status.doing && !isWaiting && byId("doing")) say("");
  if (status.problem && status.problem !== lastProblem) say(status.problem, "error");
  lastProblem = status.problem;
  return status;
}

/** For the steps of other tabs. It ends with the server. */
async function watch() {
  try {
    if (!document.hidden && !isWaiting) {
      const { revision } = await look();
      if (revision !== study.workbench.revision && !isWaiting) await catchUp();
    }
    setTimeout(watch, LOOK_WHEN_IDLE);
  } catch (error) {
    say(error.message, "error");
  }
}

function showProgress(doing) {
  if (!byId("doing")) {
    const cancel = button("Cancel", () => askFor("cancel", {}));
    fill(byId("status"), make("progress", { ariaLabel: "Working" }), make("span", { id: "doing" }), cancel);
  }
  byId("doing").textContent = `${doing}…`;
}

function say(message, className = "") {
  const text = make("span", { className, dir: "auto" }, message);
  const close = button("×", () => fill(byId("status")), { ariaLabel: "Close" });
  fill(byId("status"), message && [text, close]);
  if (className !== "error") setTimeout(() => text.isConnected && fill(byId("status")), 8000);
}
