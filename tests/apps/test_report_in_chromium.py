"""report.html as a browser lays it out."""

import html
import json
import re
import shutil
import subprocess
import sys
import unittest

from support.browser import CHROMIUM, browser_command
from support.command import CommandTest

# The report allows no script, so a page around it does the looking.
VIEWER = """<!DOCTYPE html><iframe src="out/report.html" width="1000" height="800"></iframe>
<output></output><script>
onerror = message => document.querySelector("output").textContent = message;
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
    && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  const found = {
    headings: all("h2").map(heading => heading.innerText),
    plots: all("svg").map(plot => plot.getBoundingClientRect().width),
    stray: all("path:not(.grid)").filter(path => !path.getTotalLength() && !path.matches(".dots")
      || !within(path.getBoundingClientRect(), path.parentNode.getBoundingClientRect())).length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    requests: frames[0].performance.getEntriesByType("resource").length,
    scripts: page.scripts.length,
    predictions: all("#predictions td:first-child").map(cell => cell.innerText),
    images: [],
  };
  const show = () => document.querySelector("output").textContent = JSON.stringify(found);
  for (const element of all("image")) {
    const image = new Image();
    image.onload = image.onerror = () => { found.images.push(image.naturalWidth); show(); };
    image.src = element.getAttribute("href");
  }
  show();
};
</script>"""
NAME = "<script>x</script>"


class InChromium(CommandTest):
    def test_the_page_is_drawn_whole_and_loads_nothing(self):
        self.solve("run", "laplace.rank=3", "mcmc.samples=20", f"predict.{NAME}=[{{domain: u}}]")
        self.write("viewer.html", VIEWER)
        command = browser_command(self.folder, "--allow-file-access-from-files", "--dump-dom",
                                  "--virtual-time-budget=5000",
                                  (self.folder / "viewer.html").as_uri())
        dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300,
                             check=True).stdout
        [text] = re.findall("<output>(.*)</output>", dom)
        self.assertTrue(text.startswith("{"), text)
        found = json.loads(html.unescape(text))
        self.assertEqual(len(found["headings"]), 9)
        self.assertGreater(min(found["plots"]), 200)
        self.assertEqual(len(found["images"]), 10)  # five maps with their colour bars
        self.assertGreater(min(found["images"]), 0)
        self.assertEqual(found["predictions"], [NAME])
        for fault in ("stray", "overflow", "requests", "scripts"):
            self.assertEqual(found[fault], 0, fault)


if __name__ == "__main__":
    if not shutil.which(CHROMIUM):
        print("SKIPPED: chromium is not installed")
        sys.exit(77)
    unittest.main()
