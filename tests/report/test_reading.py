"""Reading, which is the same in the report, in two browsers, and in the workbench."""

import csv
import io
import re
from contextlib import ExitStack
from xml.etree import ElementTree

import browsing
import pytest
from browsing import CORPUS, MARKUP, fitted, number_of, saved, settled, visit
from playwright.sync_api import expect, sync_playwright

import topoi
from topoi import explore

MODES = {"chromium": "report", "firefox": "report", "served": "workbench"}


@pytest.fixture(scope="module", params=[pytest.param(mode, marks=pytest.mark.xdist_group(mode)) for mode in MODES])
def opened(request, tmp_path_factory):
    folder = browsing.write_results(tmp_path_factory.mktemp("results"))
    with ExitStack() as stack:
        browser = browsing.launch(stack.enter_context(sync_playwright()), request.param)
        address = (folder / "report.html").as_uri()
        if request.param == "served":
            address = stack.enter_context(browsing.serving(folder)).guard.address
        yield browser, address


@pytest.fixture
def page(opened):
    with browsing.watched(*opened) as page:
        yield page


def listed(page):
    return page.locator("article h3").all_text_contents()


def search(page, query, heading):
    page.get_by_role("searchbox").fill(query)
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("h1")).to_have_text(f"{heading} with {query} in the text")
    return listed(page)


def test_the_overview_counts_trends_and_rates_each_topic(page):
    table = fitted().passages()
    row = page.get_by_role("row").filter(has_text="Sky")
    count = (table["name"] == "Sky").sum()
    expect(row.get_by_role("cell")).to_have_text([re.compile(r"3\d%"), str(count), "3.00", re.compile("Highest in 1")])
    page.get_by_role("link", name="Mean rating").click()
    expect(page.locator("tbody a").first).to_contain_text(MARKUP)
    row.get_by_role("link", name=str(count), exact=True).click()
    expect(page.locator("h1")).to_have_text(f"{count} passages")


def test_the_overview_lists_topics_under_their_themes(opened, tmp_path):
    model = topoi.group_topics(fitted(), {f"Arts {MARKUP}": ["Sky", MARKUP]})
    arts = explore.summary(model, CORPUS, level="theme").set_index("name").loc[f"Arts {MARKUP}"]
    count = (model.passages()["theme"] == arts["theme"]).sum()
    topoi.write_report(model, CORPUS, tmp_path / "themes.html")
    with browsing.watched(opened[0], (tmp_path / "themes.html").as_uri()) as page:
        expect(page.locator("h1")).to_have_text("3 topics in 2 themes")
        page.get_by_role("link", name="Mean rating").click()
        rows = page.locator("tbody").first.locator("tr")
        expect(rows).to_contain_text([f"Theme {arts['theme']} Arts {MARKUP}", MARKUP, "Sky"])
        cells = [f"{arts['share_of_words']:.0%}", str(count), "4.00", re.compile("Highest in 1")]
        expect(rows.first.locator("td")).to_have_text(cells)
        assert browsing.serious_faults(page) == []


def test_filters_and_orders_give_the_rows_of_the_table(page):
    table = fitted().passages().join(CORPUS.metadata.drop(columns="name"))
    page.get_by_role("link", name="Documents").click()
    expect(page.locator("h1")).to_have_text(f"{len(table)} passages")
    page.get_by_role("link", name="Next page").click()
    expect(page.locator("article h3")).to_have_text(table["id"][20:40].tolist())
    for label, option, wanted in [
        ("Topic", str(number_of("Sky")), "name == 'Sky'"),
        ("party", "=Whig", "party == '=Whig'"),
        ("year", "1820s", "1820 <= year < 1830"),
    ]:
        table = table.query(wanted)
        page.get_by_label(label, exact=True).select_option(option)
        expect(page.locator("h1")).to_have_text(f"{len(table)} passages")
    assert sorted(listed(page)) == sorted(table["id"]) != []
    visit(page, "documents?sort=newest")
    assert listed(page)[0] == f"{MARKUP}#1"
    page.get_by_label("Novelty").select_option("0.95")
    expect(page.locator("h1")).to_have_text(f"{(fitted().passages()['novelty'].round(3) >= 0.95).sum()} passages")


def test_search_finds_plurals_phrases_signs_and_chinese(page):
    assert search(page, "Tariffs", "2 passages") == search(page, "tariff", "2 passages") == ["d3#1", "d6#1"]
    expect(page.locator("#found-words h3").first).to_contain_text("tariff")
    assert search(page, "tariff*", "3 passages")[-1] == "d12#1"
    assert search(page, "civil rights", "3 passages") == ["d3#1", "d9#1", "d6#1"]
    assert search(page, '"civil right"', "2 passages") == ["d3#1", "d9#1"]
    assert search(page, "c++", "1 passage") == ["d3#1"]
    for query in "天气", "CAFÉ", "😀", "onerror=alert(1)":
        assert search(page, query, "1 passage") == ["d0#1"]
    assert (
        search(page, "ariff", "0 passages") == search(page, "气天", "0 passages") == search(page, "(* OR", "0 passages")
    )


def test_search_tells_ids_and_columns_from_text(page):
    assert search(page, "d7", "1 passage") == ["d12#1"]
    expect(page.locator("#found-ids a").first).to_have_text("d7#1")
    search(page, "zebra", "0 passages")
    page.get_by_role("link", name="with it in the columns").click()
    expect(page.locator("article").first).to_contain_text("name: Speech on zebras 20")


def test_a_passage_is_read_whole_with_its_neighbours_and_marks(page):
    search(page, '"civil rights"', "2 passages")
    page.get_by_role("link", name="d9#1").click()
    expect(page.locator("#text mark.hit")).to_have_text("civil rights")
    row = CORPUS.ids.index("d9#1")
    assert page.locator("#text").text_content() == CORPUS.texts[row].strip()
    assert page.locator(".neighbour p").all_text_contents() == [CORPUS.texts[row + 1].strip()]
    page.get_by_role("link", name="Previous").click()
    expect(page.locator("h1")).to_have_text("d3#1")
    page.get_by_role("link", name="The passage after").click()
    expect(page.locator(".neighbour")).to_have_count(2)
    words = explore.annotate(fitted(), CORPUS.texts[CORPUS.ids.index("d3#2")]).dropna()
    marks = page.locator("#text mark").evaluate_all(
        "marks => marks.map(mark => [mark.textContent, +mark.dataset.topic])"
    )
    assert marks == words[["word", "topic"]].to_numpy().tolist() != []
    visit(page, "document?id=d0%231")
    expect(page.locator("#text")).to_contain_text(MARKUP)


def test_points_of_charts_lead_to_their_documents(page):
    table = fitted().passages().join(CORPUS.metadata.drop(columns="name")).query("name == 'Sky'")
    for label, wanted in ("1820s:", "1820 <= year < 1830"), ("=Whig:", "party == '=Whig'"):
        visit(page, f"topic/{number_of('Sky')}")
        expect(page.get_by_role("heading", name="Over time (year, by decade)")).to_be_visible()
        page.get_by_role("link", name=label).click()
        expect(page.locator("h1")).to_have_text(f"{len(table.query(wanted))} passages")
    page.get_by_role("link", name="Simplex").click()
    expect(page.locator("svg").first).to_contain_text(f"{number_of('Sky')} · Sky")
    page.locator(".point").last.click()
    expect(page.locator("main")).to_contain_text("Mostly about 0 · ")
    assert set(listed(page)) <= set(fitted().passages().query("name == @MARKUP")["id"])
    assert listed(page)


def test_the_tree_leads_to_two_topics_side_by_side(page):
    page.get_by_role("link", name="Tree").click()
    (left,), (right,), _ = explore.topic_hierarchy(fitted()).iloc[0]
    page.get_by_role("link", name=f"Compare {left} and {right}").click()
    for topic in left, right:
        expect(page.get_by_role("group", name=f"Words of topic {topic}")).to_be_visible()
    page.get_by_label("The other").select_option(str(3 - left - right))
    expect(page.get_by_role("group", name=f"Words of topic {3 - left - right}")).to_be_visible()


def test_the_map_zooms_keeps_its_place_and_opens_what_is_under_the_pointer(page):
    visit(page, "map")
    label = page.locator("#map .label", has_text="Sky")
    disc = page.locator(f"#map circle[data-topic='{number_of('Sky')}']")
    radius = float(disc.get_attribute("r"))
    around = disc.bounding_box()
    page.mouse.click(around["x"] + around["width"] / 2, around["y"] + around["height"] / 2)
    expect(page.locator("h1")).to_contain_text("Sky")
    page.go_back()
    expect(label).to_be_visible()
    for offset in range(25, 80, 3):  # Until the pointer meets a point.
        page.mouse.move(around["x"] + around["width"] / 2, around["y"] + around["height"] / 2 + offset)
        page.wait_for_timeout(40)
        if page.locator(".tip b").count():
            break
    id = page.locator(".tip b").text_content()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("h1")).to_have_text(id)
    assert fitted().passages().set_index("id")["name"][id] == "Sky"
    page.go_back()
    page.locator("#map").press("+")
    expect(page).to_have_url(re.compile("at=1.60"))
    page.reload()
    assert float(disc.get_attribute("r")) == pytest.approx(1.6 * radius)


def test_a_chart_is_saved_as_a_picture_and_as_data(page):
    visit(page, f"topic/{number_of('Sky')}")
    figure = page.get_by_role("figure").filter(has_text="By party")
    figure.get_by_text("Save").click()
    rows = list(csv.reader(io.StringIO(saved(page, figure.get_by_role("button", name="Data")).decode("utf-8-sig"))))
    expected = explore.profiles(fitted(), CORPUS, "party").query("name == 'Sky'").set_index("group")["share"]
    assert rows[0] == ["party", "mean share", "low", "high", "documents"]
    found = {row[0]: float(row[1]) for row in rows[1:]}
    assert found == pytest.approx({"'=Whig": expected["=Whig"], MARKUP: expected[MARKUP]}, rel=1e-3)
    svg = ElementTree.fromstring(saved(page, figure.get_by_role("button", name="SVG")))
    assert "By party" in list(svg.itertext()) and rows[1][1] in svg[0].text
    assert saved(page, figure.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
    visit(page, "map")
    page.get_by_text("Save").click()
    assert len(saved(page, page.get_by_role("button", name="PNG"))) > 20_000


def test_back_reload_and_a_link_restore_the_view_and_its_scroll(page, opened):
    visit(page, f"documents?topic={number_of('Sky')}&sort=longest&page=2")
    shown = listed(page)
    page.evaluate("scrollTo(0, 700)")
    expect(page).to_have_url(re.compile("y=700"))
    with browsing.watched(opened[0], page.url) as other:
        assert (listed(other), other.evaluate("scrollY")) == (shown, 700)
    page.reload()
    settled(page)
    assert (listed(page), page.evaluate("scrollY")) == (shown, 700)
    page.locator("article a").nth(9).dispatch_event("click")
    expect(page.locator("h1")).to_have_text(shown[9])
    page.go_back()
    expect(page.locator("article h3")).to_have_text(shown)
    assert page.evaluate("scrollY") == 700


def test_the_keyboard_reaches_a_document_and_a_control_keeps_the_focus(page):
    page.get_by_role("link", name="Topics", exact=True).press("Enter")
    expect(page.locator("h1")).to_be_focused()
    for key, weight in ("End", 1), ("Home", 0):
        page.locator("#relevance").press(key)
        wanted = explore.top_words(fitted(), 0, "relevance", n=1, weight=weight)["score"][0]
        first = page.locator("#words svg g g text").first.text_content()
        scores = explore.top_words(fitted(), 0, "relevance", n=15, weight=weight).set_index("word")["score"]
        assert scores[first] == pytest.approx(wanted, abs=1e-3)
    page.get_by_role("link", name="Documents", exact=True).press("Enter")
    expect(page.locator("h1")).to_contain_text("passages")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("Its share")).to_be_visible()
    expect(page.get_by_label("Topic", exact=True)).to_be_focused()
    for _ in range(7):
        page.keyboard.press("Tab")
    first = listed(page)[0]
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(first)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_no_view_has_a_serious_fault_of_access_or_is_too_wide(opened, scheme, width):
    if opened[0].browser_type.name == "firefox":
        pytest.skip("Chromium alone takes on a colour scheme")
    with browsing.watched(*opened, color_scheme=scheme, viewport={"width": width, "height": 800}) as page:
        views = [link.get_attribute("href") for link in page.locator("nav a").all()]
        for view in *views[::-1], "documents?q=tariff", "document?id=d3%232&q=bread":
            visit(page, view)
            assert browsing.serious_faults(page) == [], view
            assert page.evaluate("document.documentElement.scrollWidth") <= width, view
