from contextlib import contextmanager

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait

from monitor.reports.render import render_report
from monitor.reports.schedule import issue_due_reports
from tests.support.browser import emulate, start_browser
from tests.support.stocked import (
    BRIDGE,
    FEEDS,
    MARKUP,
    TODAY,
    YESTERDAY,
    at,
    dashboard,
    on_sqlite_only,
    publish_days,
    publish_event,
    publish_on,
    publish_verbatim,
    report_of,
    was_running,
)

pytestmark = on_sqlite_only

PAGES = (
    f"/ /trends /headlines /reports /reports/{YESTERDAY} /alerts /feeds /label /audit "
    "/audit/results /watchlists /watchlists/edit?q=سائق /silences /calm /events/1 "
    "/subject?q=سائق /headlines?q=سائق"
).split()


@pytest.fixture(scope="module")
def chromium():
    with start_browser() as browser:
        yield browser


class Reader:
    def __init__(self, browser, url):
        self.browser, self.url = browser, str(url).rstrip("/")

    def open(self, path):
        self.browser.get(self.url + path)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def ask(self, expression):
        return self.browser.execute_script(f"return {expression}")

    @contextmanager
    def turning_the_page(self):
        self.ask("window.turned = false")
        yield
        loaded = "window.turned !== false && document.readyState == 'complete'"
        WebDriverWait(self.browser, 30, 0.02).until(lambda _: self.ask(loaded))

    def click(self, selector):
        with self.turning_the_page():
            self.find(selector).click()

    def enter(self, selector, text):
        with self.turning_the_page():
            self.find(selector).send_keys(text + Keys.ENTER)

    def press(self, key):
        with self.turning_the_page():
            ActionChains(self.browser).send_keys(key).perform()


@pytest.fixture
def reader(chromium, newsroom):
    chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})
    chromium.get_log("browser")
    emulate(chromium, 1200)
    with dashboard(newsroom) as client:
        yield Reader(chromium, client.base_url)


@pytest.fixture
def busy(newsroom, tmp_path):
    watchlists = [{"name": "<i>roads</i>", "include": ["سائق"]}]
    newsroom.configure(feeds=FEEDS, watchlists=watchlists, reports={"folder": tmp_path})
    was_running(newsroom, at(newsroom, YESTERDAY, 3), newsroom.now)
    reports = [*BRIDGE, ("<b>An outlet with quite a long name</b>", "مصرع <i>سابع</i> في الجسر")]
    publish_event(newsroom, 1, at(newsroom, TODAY, 8), *reports)
    publish_days(newsroom, 7, 5, 10)
    publish_on(newsroom, YESTERDAY, 8, 12, about="زلزال")
    newsroom.publish(20, 5, outlet="<b>An outlet with quite a long name</b>")
    publish_verbatim(newsroom, MARKUP, "javascript:document.title=1")
    newsroom.feed_fails(1)
    newsroom.notices()
    issue_due_reports(newsroom.database, newsroom.config, newsroom.now)


@pytest.mark.parametrize(("language", "direction"), [("en", "ltr"), ("ar", "rtl")])
def test_every_page_fits_a_phone_and_keeps_outside_text_inert(busy, reader, language, direction):
    emulate(reader.browser, 360)
    reader.open(f"/label?lang={language}")
    reader.enter("[name=person]", "Sara")
    for path in PAGES:
        reader.open(path)
        assert reader.ask("document.dir") == direction, path
        assert reader.ask("document.documentElement.scrollWidth") <= 360, path
        assert not reader.all("main img, a[href^=javascript], bdi > *"), path
    assert reader.browser.get_log("browser") == []
    reader.open("/headlines")
    assert reader.find(".headline").text == MARKUP


@pytest.mark.parametrize("language", ["en", "ar"])
def test_every_tab_shows_on_a_laptop(newsroom, reader, language):
    newsroom.configure(web={"token": "a-long-shared-secret"})
    reader.open(f"/?lang={language}")
    reader.enter("[name=token]", "a-long-shared-secret")
    for width in (1024, 1200):
        emulate(reader.browser, width)
        tabs = reader.find(".top nav")
        assert tabs.get_property("scrollWidth") <= tabs.get_property("clientWidth")


@pytest.mark.parametrize("path", ["/trends", "/subject?q=نفط"])
def test_a_range_keeps_what_was_typed(newsroom, reader, path):
    newsroom.publish(6, 14)
    reader.open(path)
    reader.find("[name=q]").clear()
    reader.find("[name=q]").send_keys("ميناء")
    reader.click("#presets a")
    filled = [reader.find(f"[name={name}]").get_property("value") for name in ("q", "from", "to")]
    assert filled == ["ميناء", str(TODAY), str(TODAY)]


def test_the_theme_follows_the_system_until_it_is_chosen(reader):
    def is_dark():
        colour = reader.ask("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    reader.open("/")
    assert not is_dark()
    emulate(reader.browser, 1200, "dark")
    assert is_dark()
    emulate(reader.browser, 1200, "light")
    reader.click(".theme")
    reader.open("/feeds")
    assert is_dark()


def test_a_column_is_as_tall_as_its_share_and_leads_to_its_headlines(busy, reader):
    reader.open("/trends")
    column = "tr:nth-last-child(2)"
    bar, whole = (reader.find(f".chart {column} {part}").rect for part in (".sadness", ".hit"))
    assert reader.find(".axis :last-child").get_attribute("textContent") == "100%"
    assert bar["height"] / whole["height"] == pytest.approx(8 / 20, abs=0.01)
    reader.click(f".chart {column} a")
    assert len(reader.all(".headline")) == 8

    reader.open(f"/reports/{YESTERDAY}")
    reader.click(".chart tr:nth-child(15) a")
    assert [each.text[-5:-3] for each in reader.all(".source")] == ["14", "14"]


def test_now_opens_with_the_top_event_which_leads_to_its_page(busy, reader):
    reader.open("/")
    top, share = reader.find(".news .headline"), reader.find(".hero").rect
    assert top.text == BRIDGE[0][1]
    assert top.rect["x"] < share["x"] and top.rect["y"] < share["y"] + share["height"]
    reader.click(".news .headline")
    assert reader.find("h1").text == BRIDGE[0][1]
    first, second = reader.all(".outlets > .card")[:2]
    assert (first.text[0], second.text[0], first.rect["y"]) == ("B", "A", second.rect["y"])
    dots = [dot.rect["x"] for dot in reader.all(".spread i")]
    assert dots[0] < dots[2] < dots[3] < dots[1], "B's second headline came after A's and C's"


def test_search_and_the_calm_feed_s_choices_work_as_typed(busy, reader):
    reader.open("/headlines")
    reader.enter("[name=q]", "زِلزال")
    reader.click(".chip:has(.sadness)")
    assert len(reader.all(".headline")) == 8

    reader.open("/calm")
    reader.click("[value=sadness]")
    assert reader.find("#address").get_attribute("value").endswith("without=anger,disgust,fear")


def test_keys_label_skip_and_go_back(newsroom, reader):
    newsroom.publish(0, 3)
    reader.open("/label")
    reader.enter("[name=person]", "سارة")
    first = reader.find(".question .headline").text
    reader.press("s")
    second = reader.find(".question .headline").text
    reader.press("1")
    assert {each.title: each.emotion for each in newsroom.headlines()}[second] == "anger"
    assert reader.find(".question .headline").text not in (first, second)
    reader.press("u")
    reader.press(Keys.NUMPAD7)
    assert {each.title: each.emotion for each in newsroom.headlines()}[second] == "happiness"


def test_a_double_click_makes_one_label_which_can_be_removed(newsroom, reader):
    def click_an_answer(count):
        box = reader.find(".answers .fear").rect
        place = {"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": count}
        for kind in ("mousePressed", "mouseReleased"):
            reader.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, **place})

    newsroom.publish(0, 3)
    reader.open("/label")
    reader.enter("[name=person]", "Sara")
    with reader.turning_the_page():
        click_an_answer(1)
    reader.ask("addEventListener('submit', () => (window.sent = true))")
    click_an_answer(2)
    assert not reader.ask("window.sent")
    assert [each.emotion for each in newsroom.headlines()].count("fear") == 1
    reader.press("u")
    reader.click("[name=remove]")
    assert {each.emotion for each in newsroom.headlines()} == {"neutral"}


def test_a_watchlist_is_previewed_saved_and_deleted(newsroom, reader):
    newsroom.publish(2, 3)
    reader.open("/watchlists")
    reader.click(".masthead .button")
    reader.find("[name=name]").send_keys("الطرق")
    reader.enter("[name=query]", '"سائق')
    assert "never closed" in reader.find("[role=alert]").text
    reader.enter("[name=query]", Keys.END + '"')
    assert len(reader.all(".headlines .headline")) == 2
    reader.find("[name=alert]").click()
    reader.find("[name=person]").send_keys("Sara")
    reader.click("[value=save]")
    assert "Alerts on" in reader.find(".row").text
    reader.click(".row .button")
    reader.click("[value=delete]")
    assert reader.find(".empty").text == "There is no watchlist yet."


def test_an_alert_is_silenced_with_one_click_on_a_phone(busy, reader):
    emulate(reader.browser, 360)
    reader.open("/label")
    reader.enter("[name=person]", "Sara")
    reader.open("/alerts")
    reader.click("a[href^='/alerts/']")
    assert reader.ask("document.documentElement.scrollWidth") <= 360
    reader.click("[name=hours]")
    assert "Sara" in reader.find(".row").text
    reader.click("[name=end]")
    assert reader.all("[name=hours]")


def test_a_tap_shows_a_figure_whose_list_keeps_what_is_typed_and_leads_back(busy, reader):
    emulate(reader.browser, 360)
    reader.open("/subject?q=زلزال")
    column = reader.find(".chart tr:nth-last-child(2) a")
    reader.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", column)
    finger = ActionBuilder(reader.browser, mouse=PointerInput("touch", "finger"))
    finger.pointer_action.move_to(column).pointer_down().pointer_up()
    finger.perform()
    WebDriverWait(reader.browser, 30, 0.02).until(lambda _: reader.all(".readout"))
    assert "20 mentions" in reader.find(".readout").text
    reader.click(".readout a")
    assert reader.find("#size").text == "Stories: 20 · Headlines: 20"
    reader.find("[name=q]").send_keys(" مصرع")
    reader.click(".chip:has([value=negative])")
    reader.click(".theme")
    assert reader.find("[name=q]").get_attribute("value") == "زلزال مصرع"
    assert reader.find("#size").text == "Stories: 8 · Headlines: 8"
    reader.click("[rel=up]")
    assert reader.find("h1").text == "زلزال"


def test_the_token_is_asked_for_once(newsroom, reader):
    newsroom.configure(web={"token": "a-long-shared-secret"})
    reader.open("/trends?emotion=fear")
    reader.enter("[name=token]", "a guess")
    assert reader.find("[role=alert]").text == "That is not the token."
    reader.browser.refresh()
    reader.enter("[name=token]", "a-long-shared-secret")
    assert reader.browser.current_url == f"{reader.url}/trends?emotion=fear"
    reader.click(".switches button")
    assert reader.all("[name=token]") and not reader.all(".switches button")


def test_the_page_of_now_keeps_itself_current(newsroom, reader):
    reader.open("/")
    newsroom.publish(3, 9)
    reader.ask("document.dispatchEvent(new Event('visibilitychange'))")
    WebDriverWait(reader.browser, 30, 0.02).until(lambda _: reader.all(".hero .number"))
    assert reader.find(".hero .number").text == "25%"


def test_the_report_is_one_file_that_reads_on_a_phone(busy, newsroom, reader, tmp_path):
    path = tmp_path / "alone.html"
    path.write_bytes(render_report(report_of(newsroom), ".html", "ar"))
    emulate(reader.browser, 360, height=640)
    reader.browser.get(path.as_uri())
    assert reader.ask("performance.getEntriesByType('resource').length") == 0
    assert reader.ask("document.documentElement.scrollWidth") <= 360
    assert reader.ask("document.querySelector('.news li').getBoundingClientRect().bottom") < 640
    hours = reader.all(".chart tr")[:24]
    assert hours[0].rect["x"] > hours[-1].rect["x"], "time runs from the right"
    assert reader.browser.get_log("browser") == []


def test_the_back_button_shows_nothing_after_signing_out(newsroom, reader):
    newsroom.publish(1, 0)
    newsroom.configure(web={"token": "a token"})
    reader.open("/headlines")
    reader.enter("[name=token]", "a token")
    assert "مصرع سائق" in reader.find("main").text
    reader.click("form[action$='/sign-out'] button")
    reader.browser.back()
    WebDriverWait(reader.browser, 5).until(lambda _: reader.all("[name=token]"))
    assert reader.browser.current_url.endswith("/headlines")
    assert "مصرع سائق" not in reader.browser.page_source
