"""Users' own columns, selected by parsel."""
Columns = tuple[tuple[str, str], ...]  # (name, XPath)


def xpath_of(written: str) -> str:
    """Reads `css:…` or `xpath:…`. Raises ValueError for a selector that would fail on a page."""
    # parsel and lxml are slow to import, and most crawls have no columns.
    from cssselect import SelectorError
    from lxml import etree
    from parsel import Selector, css2xpath

    language, _, selector = written.partition(":")
    if language.strip().lower() not in ("css", "xpath"):
        raise ValueError("must begin with css: or xpath:")
    try:
        xpath: str = css2xpath(selector) if language.strip().lower() == "css" else selector
        etree.XPath(xpath)
        Selector(text="<p>").xpath(xpath)
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise ValueError(f"is not a valid selector ({error})") from None
    return xpath


def column_values(text: str, columns: Columns) -> dict[str, str | None]:
    from parsel import Selector

    page = Selector(text=text or "<html>")
    return {name: page.xpath(xpath).get() for name, xpath in columns}
