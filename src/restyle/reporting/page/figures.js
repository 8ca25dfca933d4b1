// Enlarging and saving figures.

const enlarged = document.getElementById("enlarged");
enlarged.onclick = () => enlarged.close();

for (const button of document.querySelectorAll(".zoom")) {
  button.onclick = () => {
    enlarged.querySelector("img")?.remove();
    enlarged.append(button.querySelector("img").cloneNode());
    enlarged.showModal();
  };
}

async function offerPng(image) {
  await image.decode();
  const canvas = new OffscreenCanvas(2 * image.naturalWidth, 2 * image.naturalHeight);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const [href, svg] = [URL.createObjectURL(await canvas.convertToBlob()), image.closest("figure").querySelector("a")];
  const download = svg.download.replace(/svg$/, "png");
  svg.after(" ", Object.assign(document.createElement("a"), { textContent: "PNG", download, href }));
}

// Drawing a hundred PNGs takes seconds, so each waits until its figure is near the window.
const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((each) => each.isIntersecting)) {
      nearing.unobserve(target);
      offerPng(target);
    }
  },
  { rootMargin: "400%" },
);

// The file holds each picture once, and its link takes the address from there.
for (const link of document.querySelectorAll("a[data-shown]")) {
  const image = link.closest("figure").querySelector("img");
  link.href = image.src;
  if (link.download.endsWith(".svg")) nearing.observe(image);
}
