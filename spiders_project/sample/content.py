"""What the sample shop and its neighbour answer."""
from typing import NamedTuple


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes = b""


def _page(
    title: str,
    description: str | None,
    body: str,
    codec: str = "utf-8",
    header: str | None = "utf-8",
    head: str = "",
    lang: str = "en",
) -> Reply:
    if description is not None:
        head += f'<meta name="description" content="{description}">'
    html = (
        f'<!DOCTYPE html><html lang="{lang}"><head>{head}<title>{title}</title>'
        '<meta name="viewport" content="width=device-width">'
        f'<link rel="stylesheet" href="/style.css"></head>'
        f'<body>{body}<p><a href="/">Kettle Lane</a></body></html>'
    )
    content_type = f"text/html; charset={header}" if header else "text/html"
    return Reply(200, {"Content-Type": content_type}, html.encode(codec))


def _file(content_type: str, text: str) -> Reply:
    return Reply(200, {"Content-Type": content_type}, text.encode())


def _moved(to: str, status: int = 301) -> Reply:
    return Reply(status, {"Location": to})


_PICTURE = _file("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"/></svg>')
NEIGHBOUR = {
    "/pots": _page("Pots and cups", None, "<h1>Pots and cups</h1>"),
    "/trade": Reply(403, {}),
}


def shop(address: str, neighbour: str) -> dict[str, Reply]:
    home = _page(
        "Kettle Lane Tea",
        "Loose-leaf tea from small gardens.",
        f"""<h1>Kettle Lane Tea</h1><img src="/garden.svg" alt="Rows of tea bushes on a hill">
        <ul><li><a href="/teas">Our teas</a><li><a href="/guide.html">Brewing guide</a>
        <li><a href="/ja/">日本語</a><li><a href="/zh/">中文</a><li><a href="/ru/">По-русски</a>
        <li><a href="/spring-sale.html">Spring sale</a>
        <li><a href="/account">Your account</a>
        <li><a href="/staff/rota.html">Staff rota</a>
        <li><a href="{neighbour}/pots">Pots next door</a>
        <li><a href="{neighbour}/trade">Trade prices</a>
        <li><a href="mailto:shop@example.com">Write to us</a></ul>""",
    )
    listed = ("/", "/teas/", "/brewing.html", "/gift-cards.html")
    entries = "".join(f"<url><loc>{address}{path}</loc></url>" for path in listed)
    return {
        "/": home,
        "/index.html": home,
        "/teas": _moved("/teas/"),
        "/guide.html": _moved("/how-to-brew.html"),
        "/how-to-brew.html": _moved("/brewing.html"),
        "/account": _moved("/account", 302),
        "/teas/": _page(
            "Our teas: green, oolong, black and white, from eleven gardens in four countries",
            "Every tea that we stock, with the garden that it comes from, the month in which it"
            " was picked, the way that it was dried, and our notes on how it tastes in the cup.",
            """<h1>Our teas</h1><a href="sencha.html">Sencha</a>
            <a href="oolong.html">Oolong</a>
            <a href="/spring-sale.html">This week's offers</a> <a href="/index.html">Home</a>""",
        ),
        "/teas/sencha.html": _page(
            "Sencha",
            "A tea from Kettle Lane.",
            '<h1>Sencha</h1><img src="/leaf.svg"><p>A steamed green tea, grassy and sweet.',
            head='<link rel="canonical" href="/guide.html">',
        ),
        "/teas/oolong.html": _page(
            "", "Loose-leaf tea from small gardens.", "<p>Rolled, then roasted."
        ),
        "/brewing.html": _page(
            "How to brew green tea",
            "Water, time and temperature.",
            "<h1>How to brew green tea</h1><p>Let the kettle cool to 70 °C. Steep for a minute.",
        ),
        "/gift-cards.html": _page("Gift cards", None, "<h1>Gift cards</h1>"),
        "/ja/": _page(
            "やかん通り茶舗",
            "小さな茶園のお茶をお届けします。",
            """<h1>やかん通り茶舗</h1><p>今年の新茶が入荷しました。
            <a href="hours.html">営業時間</a> <a href="letter.html">店主の便り</a>""",
            codec="cp932",
            header="shift_jis",
            lang="ja",
        ),
        "/ja/hours.html": _page(
            "営業時間のご案内",
            "朝十時から夕方六時まで。",
            "<h1>営業時間</h1><p>水曜日はお休みをいただきます。",
            codec="euc_jp",
            header=None,
            head='<meta charset="euc-jp">',
            lang="ja",
        ),
        "/ja/letter.html": _page(
            "店主の便り",
            "茶園を訪ねた日の話。",
            "<h1>店主の便り</h1><p>五月に静岡の茶園を訪ねました。",
            codec="iso2022_jp",
            header=None,
            lang="ja",
        ),
        "/zh/": _page(
            "水壶巷茶庄",
            "来自小茶园的好茶。",
            "<h1>水壶巷茶庄</h1><p>今年的新茶已经到店，欢迎大家前来品尝。",
            codec="gbk",
            header="iso-8859-1",
            lang="zh",
        ),
        "/ru/": _page(
            "Чайная лавка",
            "Листовой чай из небольших садов.",
            "<h1>Чайная лавка</h1><p>Новый урожай уже в продаже.",
            codec="cp1251",
            header="windows-1251",
            lang="ru",
        ),
        "/garden.svg": _PICTURE,
        "/leaf.svg": _PICTURE,
        "/style.css": _file("text/css", "body { font-family: serif }"),
        "/robots.txt": _file("text/plain", "User-agent: *\nDisallow: /staff/\n"),
        "/sitemap.xml": _file(
            "application/xml",
            f"<urlset>{entries}</urlset>",
        ),
    }
