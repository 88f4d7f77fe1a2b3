"""Move every control of every figure that moves, in Chromium with the network blocked."""

import json
import re

import nbformat
import pytest
from scipy.stats import norm

from idealobserver.notebook import VEGA_LITE
from scripts.render import PAGES, ROOT


def code_cells(name):
    path = ROOT / f"{name}.ipynb"
    cells = nbformat.read(path, 4).cells if path.exists() else []
    return [cell for cell in cells if cell.cell_type == "code"]


def outputs(cell, kind):
    return [output.data[kind] for output in cell.outputs if kind in output.get("data", {})]


def charts(name):
    if name == "book/index":  # it borrows the first chapter's first
        return charts("book/posterior/ideal_observer")[:1]
    return [chart for cell in code_cells(name) for chart in outputs(cell, VEGA_LITE)]


MOVING = [name for name in PAGES if charts(name)]
each_page = pytest.mark.parametrize("name", MOVING)
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "color_scheme": "dark"}

# What is drawn, once Vega has caught up: its words, and the geometry and colour of its shapes.
DRAWN = """async (figure) => {
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const all = (selector) => [...figure.querySelectorAll(`.role-mark ${selector}`)];
  const describe = (node) => ["d", "transform", "fill"].map((a) => node.getAttribute(a)).join();
  return {
    words: all(":is(text, tspan)").filter((n) => !n.children.length).map((n) => n.textContent),
    shapes: all(":is(path, line)").map(describe).sort(),
  };
}"""


@pytest.fixture
def figures_on(browser, site):
    """Open a page and return its live figures. A request or an error fails the test."""
    pages, faults = [], []

    def open_page(name, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.route(re.compile("^(https?|wss?):"), lambda route: route.abort())
        page.route(re.compile("mathjax", re.I), lambda route: route.fulfill(body=""))  # it is slow
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.on("pageerror", lambda error: "THEBE" in error.message or faults.append(error.message))
        page.goto((site / f"{name}.html").as_uri())
        page.wait_for_function("!document.querySelector('.moving:not(.is-live)')")
        figures = page.locator(".moving").all()
        assert len(figures) == len(charts(name))
        return figures

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def by_keyboard(control):
    """Take a control to its first setting and then through the rest, yielding at each."""
    inputs = control.locator("input, select")
    first = inputs.first.element_handle()  # a locator would search the page again at each step
    if (kind := first.get_attribute("type")) == "radio":
        first.press("Space")
        yield
        for _ in range(inputs.count() - 1):
            control.page.keyboard.press("ArrowDown")
            yield
        return
    first.press("Home")
    before = None
    while (value := first.input_value()) != before:
        yield
        before = value
        control.page.keyboard.press("ArrowRight" if kind == "range" else "ArrowDown")


def faults_of(figure, control):
    """List what is wrong with the pictures that a control gives."""
    tables = json.loads(figure.locator("script").text_content())["datasets"].values()
    computed = "\n".join(map(str, tables))
    node = figure.element_handle()
    seen = [node.evaluate(DRAWN) for _ in by_keyboard(control)]
    words = [set(picture["words"]) for picture in seen]
    changing = set.union(*words) - set.intersection(*words)
    found = {
        "no words change": not changing,
        "no shapes change": all(picture["shapes"] == seen[0]["shapes"] for picture in seen),
        "a setting has no reading": changing and not all(each & changing for each in words),
        "a number is missing": re.search("NaN|undefined", str(seen)),
        "Python did not write the words": any(line not in computed for line in changing),
    }
    return [fault for fault, is_there in found.items() if is_there]


def test_at_least_five_pages_move():
    assert len(MOVING) >= 5


@each_page
def test_a_chart_is_small_and_nbval_has_numbers_to_compare_beside_it(name):
    cells = code_cells(name)
    for i, cell in enumerate(cells):
        for chart in outputs(cell, VEGA_LITE):
            assert len(json.dumps(chart)) < 250_000
            assert outputs(cell, "image/png")
            beside = [*cells[i - 1 : i], *cells[i + 1 : i + 3]]
            texts = [o.get("text", "") for near in beside for o in near.outputs]
            texts += [t for near in beside for t in outputs(near, "text/markdown")]
            texts += [t for near in beside for t in outputs(near, "text/html")]
            assert re.search(r"\d", "".join(texts)), cell.id


@each_page
def test_the_keyboard_reaches_every_setting_and_print_shows_the_still(figures_on, name):
    for figure in figures_on(name):
        controls = figure.locator(".vega-bind").all()
        assert controls
        for control in controls:
            assert faults_of(figure, control) == [], control.inner_text()
        assert figure.locator("[aria-live]").text_content()
        assert len(figure.locator(".moving-chart").get_attribute("aria-label")) > 20

        still, chart = figure.locator("img"), figure.locator("svg.marks")
        for media, expected in {"print": (True, False), "screen": (False, True)}.items():
            figure.page.emulate_media(media=media)
            assert (still.is_visible(), chart.is_visible()) == expected
        assert figure.locator("xpath=ancestor::figure//figcaption").inner_text()


@each_page
def test_a_figure_fits_a_dark_phone_and_answers_a_tap(figures_on, name):
    for figure in figures_on(name, **PHONE):
        svg = figure.locator("svg.marks")
        box = svg.bounding_box()
        assert box["x"] + box["width"] <= 390
        assert box["width"] / float(svg.get_attribute("width")) > 0.8  # so its text can be read
        card = figure.locator(".moving-card")
        colours = card.evaluate("n => (s => [s.color, s.backgroundColor])(getComputedStyle(n))")
        assert colours == ["rgb(34, 34, 34)", "rgb(255, 255, 255)"]
        for control in figure.locator(".vega-bind:has(input)").all():
            pictures = []
            for end, share in [
                (control.locator("input").first, 0.1),
                (control.locator("input").last, 0.9),
            ]:
                size = end.bounding_box()
                assert size["height"] >= 24
                end.tap(position={"x": share * size["width"], "y": size["height"] / 2})
                pictures.append(figure.evaluate(DRAWN))
            assert pictures[0] != pictures[1], control.inner_text()


def test_the_threshold_gives_the_right_rates_and_survives_turning_the_phone(figures_on):
    (figure,) = figures_on("book/posterior/ideal_observer")
    figure.get_by_label("Threshold").first.fill("0.5")
    expected = f"Sensitivity {norm.cdf(1):.0%}, specificity {norm.cdf(0.5):.0%}"
    assert expected in figure.evaluate(DRAWN)["words"]
    figure.page.set_viewport_size(PHONE["viewport"])
    figure.page.wait_for_function(
        "document.querySelector('svg.marks')?.getAttribute('width') < 400"
    )
    assert expected in figure.evaluate(DRAWN)["words"]
    assert figure.locator("input[type=range]").input_value() == "0.5"


def test_a_control_that_does_nothing_is_caught(figures_on):
    (figure,) = figures_on("book/posterior/ideal_observer")
    control = figure.locator(".vega-bind:has([type=radio])")
    control.evaluate("node => node.replaceWith(node.cloneNode(true))")  # without its listeners
    assert faults_of(figure, control) == ["no words change", "no shapes change"]


def test_only_pages_that_move_load_vega(site):
    loading = [name for name in PAGES if "vega.js" in (site / f"{name}.html").read_text("utf-8")]
    assert loading == MOVING
