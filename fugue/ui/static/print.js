// Opens the browser's print dialogue on the engraved edition, from a frame that is never seen.

let printed; // A component may be mounted twice for one click.

export default function mount({ data }) {
  if (data.job === printed) return;
  printed = data.job;
  document.getElementById("fs-edition")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { id: "fs-edition", srcdoc: data.page });
  frame.sandbox = "allow-same-origin allow-modals";
  frame.style.cssText = "position:fixed;width:0;height:0;border:0";
  frame.onload = () => frame.contentWindow.print();
  document.body.append(frame);
}
