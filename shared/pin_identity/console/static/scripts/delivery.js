// Keeps the services' confirmations up to date. It stops when all have come, after about two
// minutes, or when the console does not answer. Then the link "Check again" takes over.
async function followDelivery(card) {
  const steps = card.querySelector("[aria-live]");
  const checkAgain = card.querySelector("[data-check-again]");
  const isSettled = () => Boolean(steps.querySelector("[data-settled]"));
  if (isSettled()) return;
  checkAgain.hidden = true;
  card.classList.add("following");
  try {
    for (let poll = 1; poll <= 30 && !isSettled(); poll++) {
      await new Promise((resolve) => setTimeout(resolve, Math.min(500 * poll, 5000)));
      const fresh = document.createElement("div");
      fresh.innerHTML = await (await ask(card.dataset.delivery)).text();
      // A screen reader reads out each replacement, so there is one only when there is news.
      if (fresh.textContent.trim() !== steps.textContent.trim()) steps.replaceChildren(...fresh.childNodes);
    }
  } finally {
    checkAgain.hidden = isSettled();
    card.classList.remove("following");
  }
}

for (const card of all("[data-delivery]")) followDelivery(card).catch(() => {});
