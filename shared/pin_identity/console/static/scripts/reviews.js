// Records a decision on one row of a review without leaving the page.
async function decideInPlace(form, verdict) {
  const body = new URLSearchParams([...new FormData(form), ["verdict", verdict]]);
  // A comment that was typed for the ticked rows is meant for this one too, if it is among them.
  const isTicked = form.closest("tr").querySelector("[form=ticked]").checked;
  if (isTicked) body.set("comment", document.getElementById("ticked").elements.comment.value);
  const response = await ask(form.action, { method: "POST", body });
  // A decision that is recorded leads to a page with only that row on it.
  if (!response.redirected) throw new Error("The decision was refused.");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = form.contains(document.activeElement) && document.activeElement.value;
  form.replaceChildren(...page.querySelector("[data-decide]").children);
  document.getElementById("progress").replaceChildren(...page.getElementById("progress").childNodes);
  if (focused) form.querySelector(`button[value="${focused}"]`).focus();
}

// Decisions are sent one after another, so the last that was pressed is the one that stands.
let decisions = Promise.resolve();

for (const form of all("[data-decide]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    const { name, value } = event.submitter;
    form.ariaBusy = "true";
    decisions = decisions
      .then(() => decideInPlace(form, value))
      .catch(() => {
        // Sent as an ordinary form, it ends on a page that says what is wrong.
        form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
        form.submit();
      })
      .finally(() => (form.ariaBusy = null));
  });
}
