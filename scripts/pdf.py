"""Print the book's pages with Chromium, and bind them into one PDF with bookmarks."""

import io
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright
from pypdf import PdfWriter

from .render import PAGES, ROOT, find_chromium, render_stored

# Unfold the solutions, and drop links that would point into this machine's files.
PREPARE = """async () => {
  document.querySelectorAll(".tag_solution details").forEach((fold) => (fold.open = true));
  const local = [...document.links].filter((link) => link.protocol === "file:");
  local.forEach((link) => link.removeAttribute("href"));
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  document.querySelector("article h1 .headerlink").remove();
  return (document.title = document.querySelector("article h1").textContent);
}"""
MARGIN = {"top": "18mm", "bottom": "18mm", "left": "15mm", "right": "15mm"}
FOOTER = """<div style="font: 8px sans-serif; text-align: center; width: 100%">
<span class="title"></span> · <span class="pageNumber"></span></div>"""


def print_page(page: Page) -> tuple[str, io.BytesIO]:
    """Return the title of the page that is open, and its PDF."""
    title = page.evaluate(PREPARE)
    printed = page.pdf(
        format="A4",
        margin=MARGIN,
        scale=0.8,
        display_header_footer=True,
        header_template="<span></span>",
        footer_template=FOOTER,
    )
    return title, io.BytesIO(printed)


def print_book(browser: Browser, site: Path, output: Path, names: list[str] = PAGES) -> None:
    book, page = PdfWriter(), browser.new_page(color_scheme="light")
    for name in names:
        page.goto((site / f"{name}.html").as_uri())
        title, printed = print_page(page)
        book.append(printed, outline_item=title)
    page.close()
    book.write(output)


if __name__ == "__main__":
    chromium = find_chromium() or sys.exit("Install Chromium, or name a browser in CHROMIUM.")
    output = ROOT / "_build/idealobserver.pdf"
    output.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = render_stored(Path(folder))
        print_book(playwright.chromium.launch(executable_path=chromium), site, output)
    print(f"Wrote {output.relative_to(ROOT)}")
