// Taking photos. A file input opens the camera without HTTPS, which a live view would need.

import { $ } from "./parts.js";

// `send` is given a job's name and its files.
export function takePhotos(send) {
  const input = $("camera");
  let job = "";

  for (const button of document.querySelectorAll("[data-job]")) {
    button.onclick = () => {
      job = button.dataset.job;
      if ($("gallery").checked) input.removeAttribute("capture");
      else input.setAttribute("capture", "environment");
      input.accept = $("gallery").checked ? "image/*,application/pdf" : "image/*";
      input.multiple = job !== "box" && $("gallery").checked;
      input.click();
    };
  }
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // or choosing the same file again would be no change
    if (files.length) send(job, files);
  };
}
