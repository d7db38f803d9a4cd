import dataclasses

import pytest

from mltc_tf.corpus.corpus import Row
from mltc_tf.explain.explainer import explain
from mltc_tf.explain.page import Explanations

MARKUP = '</script><img src=x onerror="window.broken=1"> {{ 7*7 }} &amp;'
TEXT = f"😍 my password is wrong,\nsend a refund 阴沉 {MARKUP}"


@pytest.fixture(scope="module")
def explanations(hgcn_run):
    model = hgcn_run[1].model
    labels = [MARKUP if name == "urgent" else name for name in model.labels]
    model = dataclasses.replace(model, labels=labels)
    return Explanations(explain(model, [Row(MARKUP, TEXT), Row(2, "")]), model)


def strongest_word(card):
    marks = card.locator("mark").evaluate_all("all => all.map(m => [+m.title, m.textContent])")
    return max(marks)[1]


def test_the_page_shows_text_as_text_and_the_picker_moves_the_highlight(
    explanations, browser, tmp_path
):
    explanations.save_html(tmp_path / "why.html")
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.goto((tmp_path / "why.html").as_uri())
    card = page.locator("article").first
    assert card.locator("p.text").text_content() == TEXT
    for label, word in {"login": "password", "refund": "refund"}.items():
        card.get_by_role("button", name=label).click()
        assert strongest_word(card) == word
        colour = card.locator("mark", has_text=word).evaluate("m => m.style.background")
        assert colour.startswith("rgba(235, 120, 22, 0.")
    assert card.locator("td").count() == 12 * len(explanations[0].spans)
    assert page.locator("#graph circle").count() == 12
    assert page.locator("#graph path").count() == 24
    assert page.locator("img").count() == 0
    assert (len(requests), errors, page.evaluate("window.broken")) == (1, [], None)


def test_a_notebook_shows_the_same_page_in_a_frame(explanations, browser):
    page = browser.new_page()
    page.set_content(explanations._repr_html_())
    assert page.frame_locator("iframe").locator("p.text").first.text_content() == TEXT
