"""The Open Graph and Twitter tags, from which a shared link's preview is made."""
from ...web.text import collapse
from ..elements import SOCIAL_IMAGES
from ..extraction import Fields, Page, extractor, in_audits
from .markup import noted

_PREFIXES = ("og:", "twitter:", "article:", "product:")


@extractor("social", "markup", when=in_audits)
def social(page: Page) -> Fields:
    tags: dict[str, str] = {}
    images: dict[str | None, None] = {}
    for name, attributes, _ in page.metas:
        for key in {name: None, (attributes.get("property") or "").strip().lower(): None}:
            if key.startswith(_PREFIXES):
                content = collapse(attributes.get("content") or "")
                tags.setdefault(key, content)
                if content and key in SOCIAL_IMAGES:
                    images[page.resolve(content)] = None
    urls = " ".join(filter(None, images))
    return {"social": tags, "markup": noted(page, {"social-images": urls} if urls else {})}
