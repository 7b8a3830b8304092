// The link that replays the run, and the snippet that embeds it.
import { queryAll, getElement, createCheckbox, getDialog, getInput, getCheckedValues } from "./dom.js";
import { buildURL } from "./lab.js";

/** @import {Lab} from "./lab.js" */

/** @param {Lab} lab */
function describeLink(lab) {
  if (location.protocol === "file:") return "This lab is a file on this machine. Others can use a link once the file is on a host, with that address before the “?”.";
  if ([lab.getParameter("data"), lab.getParameter("model")].includes("own")) return "The link holds the settings only. Your files stay on this machine, so whoever opens it needs them too.";
  return "The link replays this run exactly, mid-run changes included.";
}

/** @param {Lab} lab */
export function mountShare(lab) {
  const lists = { hide: getElement("hidden-panels"), lock: getElement("locked-controls") };
  function updateSnippet() {
    const embedded = new URL(buildURL(lab.state?.sharedAddress ?? ""));
    for (const [name, list] of Object.entries(lists)) {
      if (getCheckedValues(list).join() !== lab.getParameter(name)) embedded.searchParams.set(name, getCheckedValues(list).join());
    }
    if (lab.getParameter("lesson") !== "off") embedded.searchParams.set("lesson", "off");
    const source = embedded.href.replaceAll("&", "&amp;");
    getInput("snippet").value = `<iframe src="${source}" title="FABIA Lab" width="960" height="600" allow="fullscreen" style="border:0;max-width:100%"></iframe>`;
  }
  /** @param {"hide" | "lock"} option @param {string[]} offered @param {string[]} suggested */
  function offerRestrictions(option, offered, suggested) {
    const chosen = [...lab.getParameter(option).split(",").filter(Boolean), ...suggested];
    queryAll(".row", lists[option])[0].replaceChildren(...[...new Set([...offered, ...chosen])].map((name) => createCheckbox(name, chosen.includes(name))));
    lists[option].onchange = updateSnippet;
  }
  getElement("open-share").onclick = () => {
    offerRestrictions("hide", lab.state?.hideable ?? [], ["header"]);
    offerRestrictions("lock", lab.state?.lockable ?? [], []);
    getInput("link").value = buildURL(lab.state?.sharedAddress ?? "");
    getElement("share-note").textContent = describeLink(lab);
    getElement("copied").textContent = "";
    updateSnippet();
    getDialog("share").showModal();
  };
  for (const button of queryAll("[data-copy]")) {
    button.onclick = async () => {
      const source = getInput(button.dataset.copy ?? "");
      source.select();
      try {
        await navigator.clipboard.writeText(source.value);
        getElement("copied").textContent = "Copied.";
      } catch {
        getElement("copied").textContent = "The browser did not allow that. The text is selected for you to copy.";
      }
    };
  }
}
