"""Every screen, in every language: accessible, large enough to touch, and whole at 800×480.

With LAUGHLINE_SCREENSHOTS set to a folder, a picture of each is saved there.
"""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from laughline.device.kiosk.catalogue import LANGUAGES
from tests.device.kiosk.tour import Tour

TARGET_PX = 112  # 20 mm down the 7-inch Pi screen
LAYOUT_FAULTS = """([target, mayScroll]) => {
  const root = document.documentElement, faults = [];
  if (root.scrollWidth > innerWidth) faults.push("too wide");
  if (root.scrollHeight > innerHeight && !mayScroll) faults.push("too tall");
  for (const control of document.querySelectorAll("button, input, a")) {
    const {width, height} = control.getBoundingClientRect();
    if (control.checkVisibility() && Math.min(width, height) < target - 0.5) faults.push(control.outerHTML);
  }
  const notice = document.querySelector(".notice span");
  // Only a list of long names may be cut short.
  const isCut = notice && notice.scrollHeight > notice.clientHeight + 4;
  if (isCut && !mayScroll && !notice.innerText.includes("María")) faults.push(notice.innerText);
  return faults;
}"""
INSPECT = f"""(target) => [
  document.documentElement.lang,
  [...document.querySelectorAll("main *")].map((each) => [each.tagName, each.classList, each.open]) + "",
  document.querySelector("main").outerHTML,
  document.querySelector(".whose")?.innerText,
  ({LAYOUT_FAULTS})([target, false]),
]"""
# All in one task, so that the browser lays each screen out and paints none.
REFLOW = f"""([target, screens]) => Object.entries(screens).map(([name, html]) => {{
  document.querySelector("main").outerHTML = html;
  const dialog = document.querySelector("dialog[open]");
  dialog?.close();
  dialog?.showModal();
  return [name, ({LAYOUT_FAULTS})([target, true])];
}})"""
AXE = """async () => (await axe.run({rules: {"target-size": {enabled: true}}})).violations
  .map((violation) => [violation.id, violation.nodes.map((node) => node.html)])"""


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_screen_fits_reflows_and_has_no_axe_violations(
    page, serve, listener, state_dir, plug_stick, network_folder, language
):
    if is_audited := language == "en":
        page.add_init_script(Axe().axe_script)
    faults, screens, shapes = {}, {}, set()
    for name in Tour(page, serve, listener, state_dir, plug_stick, language):
        spoken, shape, screens[name], whose, faults[name] = page.evaluate(INSPECT, TARGET_PX)
        assert spoken == language
        assert whose or not name.startswith("check_"), f"{name} does not say whose check it is"
        if folder := os.environ.get("LAUGHLINE_SCREENSHOTS"):
            page.screenshot(path=Path(folder, language, f"{len(faults):03}-{name}.png"))
        if is_audited and shape not in shapes:  # screens that differ only in their words are audited once
            shapes.add(shape)
            faults[name] += page.evaluate(AXE)
    assert len(faults) > 100
    assert page.locator("main").get_attribute("data-screen") == "offline"
    page.set_viewport_size({"width": 320, "height": 256})
    for name, found in page.evaluate(REFLOW, [TARGET_PX, screens]):
        faults[f"{name}, zoomed in"] = found
    assert not any(faults.values()), "\n".join(f"{name}: {found}" for name, found in faults.items() if found)
