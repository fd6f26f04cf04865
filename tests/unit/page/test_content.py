"""A page's content text, and what stands for it."""
import random
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.page.extraction import Page
from spiders_project.page.visible import visible_text
from spiders_project.web.sketch import ALIKE, likeness, near_copies, sketch_of

from .test_facts import facts, served

ARTICLE = '<meta property="og:type" content="article">'
STORY = "<p>" + "The leaves are picked in May, steamed the same day, and rolled by hand. " * 4
MENU = '<a href="/">Home</a> <a href="/teas">All our teas</a>'
ALPHABETS = ["abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуя", "茶葉畑山雨春摘乾揉煎のはをにがで"]


def text(markup):
    return facts(markup, text=True)["text"]


@pytest.mark.parametrize(
    "around",
    [
        f"<nav>{MENU}</nav>@<footer>All rights reserved</footer>",
        "<header>Kettle Lane, the shop for all tea lovers</header>@<aside>More to read</aside>",
        f'<div id="topNav">{MENU}</div>@<div class="site-footer">All rights reserved</div>',
        '<div role="navigation">Menu</div>@<div role="contentinfo">Since 1900</div>',
        '@<div class="cookie-banner">We use cookies, and so do our many partners.</div>',
        f"<table><tr><td>{MENU}</table>@",
        "<div>Free delivery</div><main>@</main><div>Call us</div>",
        '<div>Free delivery</div><div id="content">@</div><div>Call us</div>',
        '<div class="content-sidebar-wrap">@<div class="sidebar">Archive</div></div>',
        '<div class="post tag-cookies has-sidebar">@</div>',
        "@<script>go()</script><style>p{}</style><noscript>Turn it on</noscript><!-- note -->",
        '@<p hidden>Not yet</p><div style="display: none">Later</div>',
        "@<svg><template><text>Drawn</text></template></svg><template>Row</template>",
        "@<p>Page generated in 0.023 seconds</p>",
        "<main></main>@",
    ],
)
def test_what_surrounds_the_content_is_left_out(around):
    assert text(around.replace("@", "<h1>Sencha</h1><p>A green tea.</p>")) == "Sencha A green tea."


@pytest.mark.parametrize(
    "markup, expected",
    [
        ("<p>un<b>brok</b>en<br>two</p><table><td>a<td>b</table>c", "unbroken two a b c"),
        ("<ul><li>a<ul><li>b</ul>c<li>d</ul>", "a b c d"),
        ("<p><ruby>茶<rt>ちゃ</rt></ruby>を\n飲む", "茶を飲む"),
        ("<p>a <span hidden>b</span> c&nbsp;&lt;d&gt;", "a c <d>"),
        ("<main><header><h1>Tea</h1>Fresh</header>Green</main>", "Tea Fresh Green"),
        ('<h1>Lunch</h1><ul class="menu"><li>Soup<li>Pie</ul>', "Lunch Soup Pie"),
        ('<h1>A long manual</h1><section id="cookie-jar">Jars</section>', "A long manual Jars"),
        ('<h1>Manual</h1><aside class="footnote">1</aside>', "Manual 1"),
        (f"<main><h1>Index</h1><ul><li>{MENU}</ul></main>", "Index Home All our teas"),
        ("<frameset></frameset>", ""),
    ],
)
def test_words_are_parted_and_kept_as_a_browser_shows_them(markup, expected):
    assert text(markup) == expected


def test_an_article_is_narrowed_to_its_paragraphs():
    body = f"""<h1>Sencha</h1><div>By Ann, in May</div><div>{STORY}<p><a href=/a>Read this too</a>
        <figure>A field</figure>{STORY}</div><div id=comments>{STORY * 5}</div>"""
    assert text(ARTICLE + body) == text(STORY * 2)


def test_a_product_and_a_list_of_posts_stay_whole():
    product = '<div itemscope itemtype="https://schema.org/Product"><h1>Tin</h1>£4'
    assert text(f"{ARTICLE}{product}<div>{STORY}</div>").startswith("Tin £4 The leaves")
    post = f"<article><h2><a href=/a>Harvest</a></h2>{STORY}</article>"
    for each in post, post.replace("article", "div"):
        assert text(ARTICLE + each * 3).count("Harvest") == 3


@pytest.mark.parametrize(
    "words, count",
    [
        ("", 0),
        ("it's a\xa0well-made pot", 4),
        ("緑茶とtea、2杯。", 6),
        ("зелёный чай", 2),
        ("tea - 🍵", 3),
        ("ชาเขียวญี่ปุ่น", 3),
    ],
)
def test_word_count(words, count):
    assert facts(f"<p>{words}")["word_count"] == count


def test_text_is_kept_only_on_request_and_needs_no_audit():
    page = f"{ARTICLE}<p>Top<div>{STORY}</div>"
    assert "text" not in facts(page)
    unaudited = facts(page, text=True, audit=False)
    assert unaudited["text"] == text(page) and "word_count" not in unaudited


def test_the_hash_changes_with_the_words_alone():
    def hashed(words, token):
        return facts(
            f'<script nonce="{token}">t={token}</script><input value="{token}">'
            f"<p>{words} /a?id={token}"
            f"<footer>Visit {token}</footer><div>{token} queries in 0.{token} s</div>"
        )["text_hash"]

    assert hashed("Green tea", 1) == hashed("Green\n <b>tea</b>", 2) != hashed("Black tea", 1)


def test_the_hash_ignores_clocks_and_tokens_on_any_line():
    def hashed(time, last="End"):
        lines = f"At 09:41:{time}", "Tea", f"Found in {time}.5 ms", f"{time * 9} {last}"
        return facts("".join(f"<p>{line}" for line in lines))["text_hash"]

    assert hashed("05") == hashed("17") != hashed("05", "More")


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_sketches_tell_an_edit_from_another_text(alphabet):
    def words(seed):
        chance = random.Random(seed)
        return ["".join(chance.choices(alphabet, k=5)) for _ in range(400)]

    def sketch(words):
        return sketch_of("".join(words).encode())

    one, other = words(1), words(2)
    assert likeness(sketch(one), sketch(one[:100] + other[:5] + one[105:])) >= ALIKE
    assert likeness(sketch(one), sketch(one[:200] + other[200:])) < 0.6


def test_near_copies_are_found_in_linear_time():
    same, started = sketch_of(STORY.encode()), time.process_time()
    sketches = [(str(number), same) for number in range(10_000)] + [("bad", "?"), ("none", None)]
    assert [original for _, original, _ in near_copies(sketches)] == ["0"] * 9_999
    assert time.process_time() - started < 3


@pytest.mark.parametrize("tag", ["<div class=menu><a href=x>a</a>", "<b>a", "<main>a"])
def test_deep_nesting_is_quick(tag):
    started = time.process_time()
    assert facts(tag * 5000 + "<br>")["word_count"] is not None
    assert time.process_time() - started < 5


PIECES = "<div> </div> <nav> </nav> <main> <h1> <p> <a href=x> </a> <svg> <template> <table> <td>"


@given(st.lists(st.sampled_from([*PIECES.split(), "<p hidden>", " tea ", ARTICLE, STORY])))
def test_content_is_visible_and_leaves_the_tree_alone(pieces):
    page = Page(served("".join(pieces)))
    before = [node.tag for node in page.tree.root.traverse(include_text=True)]
    visible = "".join(visible_text(page).split())
    assert [node.tag for node in page.tree.root.traverse(include_text=True)] == before
    letters = iter(visible)
    if "<p hidden>" not in pieces:  # a `main` is read even inside what is hidden
        assert all(letter in letters for letter in "".join(text("".join(pieces)).split()))
