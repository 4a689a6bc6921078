// Saves figures, and hands text to the clipboard or to a file.
/* exported copyText, download, confirmOn */
"use strict";

const PIXELS_IN_A_POINT = 2.5;
// Browsers give an empty picture for a canvas much larger than this.
const MOST_PIXELS = 16e6;

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(blob) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Resolves to whether it worked. A frame, or a page that is served without TLS, has only the older way.
async function copyText(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isCopied || (navigator.clipboard?.writeText(text).then(() => true, () => false) ?? false);
}

function confirmOn(button, words) {
  button.dataset.label ??= button.textContent;
  button.textContent = words;
  setTimeout(() => (button.textContent = button.dataset.label), 2500);
}

async function asPng(picture) {
  const image = new Image();
  image.src = picture.src ?? `data:image/svg+xml,${encodeURIComponent(asSvg(picture))}`;
  await image.decode();
  const largest = Math.sqrt(MOST_PIXELS / (image.width * image.height));
  const scale = Math.min(picture.src ? 1 : PIXELS_IN_A_POINT, largest);
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width * scale, image.height * scale];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function asSvg(picture) {
  return new XMLSerializer().serializeToString(picture);
}

// Always the wide layout on white, whatever the screen shows.
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("figure button")) return;
  const [figure, format] = [target.closest("figure"), target.dataset.action];
  const picture = figure.querySelector(".wide > *");
  const blob = format === "svg" ? new Blob([asSvg(picture)], { type: "image/svg+xml" }) : await asPng(picture);
  download(`${figure.dataset.file}.${format}`, blob);
});
