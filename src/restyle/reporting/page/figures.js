// Enlarging and saving figures.

for (const button of document.querySelectorAll(".zoom")) {
  button.onclick = () => button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") === "false");
}

function asPng(image) {
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [2 * image.naturalWidth, 2 * image.naturalHeight];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

// The page holds each picture once, so its link gets the address only when it is used.
for (const link of document.querySelectorAll("a[data-shown]")) {
  const image = link.closest("figure").querySelector("img");
  link.onclick = () => void (link.href = image.src);
  if (link.download.endsWith(".svg")) {
    const other = Object.assign(link.cloneNode(), { textContent: "PNG", download: link.download.replace(/svg$/, "png") });
    other.onclick = () => void (other.href = asPng(image));
    link.after(" ", other);
  }
}
