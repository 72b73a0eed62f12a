// Keeps what was typed into a form through Back, a reload and a change of language.
const LONGEST_ADDRESS = 1800; // The console follows no longer address.

// The address that opens the form filled in as it is now, or null if that would be too long.
function refilled(form) {
  const fields = new URLSearchParams(new FormData(form));
  for (const name of ["csrf", "at"]) fields.delete(name);
  // An empty key tells the console that an unticked box is meant, and must not get its default.
  fields.set("key", "");
  const address = `${location.pathname}?${fields}`;
  return address.length <= LONGEST_ADDRESS ? address : null;
}

for (const form of all("form.form[method=post]")) {
  if (new URL(form.getAttribute("action"), location).pathname !== location.pathname) continue;
  // This also makes an ordinary page of one that was posted, which a browser refuses to go back to.
  const remember = () => refilled(form) && history.replaceState(null, "", refilled(form));
  if ("posted" in document.documentElement.dataset) remember();
  form.addEventListener("submit", remember);

  for (const link of all("footer a[lang]")) {
    link.addEventListener("click", () => {
      if (refilled(form)) link.search = new URLSearchParams({ next: refilled(form) });
    });
  }
}
