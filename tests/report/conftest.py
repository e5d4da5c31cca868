import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

# Notes every error, the stretch that is played with its loudest sample, and the recording that is played from disk.
LISTEN = """<script>
window.faults = [];
onerror = onunhandledrejection = alert = (fault) => faults.push(String(fault.reason ?? fault));
const begin = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset, length) {
  const samples = this.buffer.getChannelData(0).slice(offset * 16000, (offset + length) * 16000);
  window.heard = { offset, length, peak: samples.reduce((a, b) => Math.max(a, b), 0) };
  begin.call(this, when, offset, length);
};
const play = Audio.prototype.play;
Audio.prototype.play = function () {
  window.audio = this;
  this.onseeked = () => (window.sought = this.currentTime);
  return play.call(this);
};
</script>"""


def find(*names):
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]}")
    return program


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = find("chromium", "chromium-browser", "google-chrome")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    for flag in ["headless", "no-first-run", *(f"disable-{each}" for each in quiet), *["no-sandbox"] * is_root]:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(find("chromedriver")))


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = find("firefox", "firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(find("geckodriver")))


@pytest.fixture(scope="module", params=[start_chromium, start_firefox], ids=["chromium", "firefox"])
def browser(request):
    with request.param() as driver:
        driver.set_window_size(1280, 900)
        yield driver


class Tab:
    """The few things that the tests do with a page. Each look waits until there is something to see."""

    def __init__(self, driver):
        self.driver = driver

    def wait(self, expression):
        return WebDriverWait(self.driver, 30, 0.02).until(lambda driver: driver.execute_script(f"return {expression}"))

    def all(self, selector):
        self.wait(f"document.querySelector({selector!r})")
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        return [each.get_property("textContent") for each in self.all(selector)]

    def shows(self, selector, text):
        return self.wait(f"document.querySelector({selector!r})?.textContent.includes({text!r})")

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def hear(self, selector, number=0):
        self.driver.execute_script("window.heard = null")
        self.all(selector)[number].click()
        return self.wait("window.heard")


@pytest.fixture
def show(browser, tmp_path):
    """Return a function that opens a report, which must raise no error."""

    def show(report, address=None):
        report.save(page := tmp_path / "report.html")
        page.write_text(page.read_text("utf-8").replace("<title>", f"{LISTEN}<title>", 1), "utf-8")
        browser.get("about:blank")
        browser.get(address or page.as_uri())
        return Tab(browser)

    yield show
    assert browser.execute_script("return window.faults") == []
