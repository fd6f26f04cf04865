"""What a browser can connect to is not broken, and certificates are still checked strictly."""
import socket
import ssl
from datetime import datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec

from ..servers import HANG_UP, head, html, page, raw, reply


class Certificate:
    """One that says where its issuer's can be fetched, which trustme's cannot."""

    def __init__(self, name, issuer=None, issuer_url=None):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        issuer, now, day = issuer or self, datetime.utcnow(), timedelta(days=1)
        extensions = [x509.BasicConstraints("." not in name, None)]
        extensions += [x509.SubjectAlternativeName([x509.DNSName(name)])] * ("." in name)
        if issuer_url:
            method = x509.AuthorityInformationAccessOID.CA_ISSUERS
            way = x509.AccessDescription(method, x509.UniformResourceIdentifier(issuer_url))
            extensions.append(x509.AuthorityInformationAccess([way]))
        builder = x509.CertificateBuilder(
            issuer.name, self.name, self.key.public_key(), 1, now - day, now + day
        )
        for extension in extensions:
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        signed = builder.sign(issuer.key, hashes.SHA256())
        self.pem = signed.public_bytes(forms.Encoding.PEM)
        self.route = reply(signed.public_bytes(forms.Encoding.DER), content_type=None)

    def context(self, folder):
        key = self.key.private_bytes(
            forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()
        )
        (folder / "server.pem").write_bytes(key + self.pem)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "server.pem")
        return context


def reasons(scrapy, urls, **values):
    values = {"file": "-", "trust": "ca.pem", "allow_private": True, **values}
    rows = scrapy.rows("urls", stdin="\n".join(urls), **values)
    return [rows[url]["reason"] for url in urls]


def test_old_ciphers(scrapy, serve, certify):
    urls = []
    for cipher in "AES128-GCM-SHA256", "AES128-SHA", "ECDHE-RSA-AES128-SHA":
        context = certify("a.test")
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(cipher)
        urls.append(serve({"/": page("Old")}, name="a.test", tls=context).url)
    assert reasons(scrapy, urls) == [None] * 3


def test_an_underscore_is_covered_by_its_own_wildcard_only(scrapy, serve, certify):
    site = serve({"/": page("Home")}, tls=certify("*.a.test"))
    hosts = "my_shop.a.test", "my_shop.b.test", "my_shop.x.a.test"
    urls = [f"https://{host}:{site.port}/" for host in hosts]
    assert reasons(scrapy, urls) == [None, "tls", "tls"]


def test_a_missing_intermediate_is_fetched_and_never_trusted_by_itself(scrapy, serve, tmp_path):
    store, urls = serve(), []
    trusted, stranger = Certificate("Root"), Certificate("Stranger")
    (tmp_path / "ca.pem").write_bytes(trusted.pem)
    good = Certificate("Good", trusted)
    bad = Certificate("Bad", stranger, f"{store.url}stranger")
    store.routes.update({"/good": good.route, "/bad": bad.route, "/stranger": stranger.route})
    for host, name, issuer, path in [
        ("a.test", "a.test", good, "good"),
        ("b.test", "elsewhere.test", good, "good"),
        ("c.test", "c.test", bad, "bad"),
        ("d.test", "d.test", stranger, "stranger"),
        ("e.test", "e.test", good, "gone"),
    ]:
        context = Certificate(name, issuer, store.url + path).context(tmp_path)
        urls.append(serve({"/": page("Home")}, name=host, tls=context).url)
    assert reasons(scrapy, urls) == [None, "tls", "tls", "tls", "tls"]
    store.seen.clear()
    values = dict(url=urls[0], trust="ca.pem", exclude="/good", status=1)
    assert scrapy.rows("site", **values)[urls[0]]["reason"] == "tls" and not store.seen


def test_resolve_keeps_the_real_name(scrapy, serve, certify):
    context, names = certify("gone.test"), []
    context.sni_callback = lambda connection, name, context: names.append(name)
    site = serve({"/": page("Staging")}, name="gone.test", tls=context)
    assert scrapy.site(site, trust="ca.pem", resolve="gone.test:127.0.0.1")["/"]["status"] == 200
    assert set(names) == {"gone.test"}
    assert {seen.headers["host"] for seen in site.seen} == {f"gone.test:{site.port}"}


def test_a_dead_first_address_falls_to_the_next(scrapy, serve, certify):
    good, bad = (serve({"/": page("Home")}, tls=certify(name)) for name in ("a.test", "x.test"))
    urls = [f"https://a.test:{site.port}/" for site in (good, bad)]
    with socket.socket() as one, socket.socket() as other:
        one.bind(("127.0.0.2", good.port))  # and neither listens
        other.bind(("127.0.0.2", bad.port))
        for first, second in (1, 2), (2, 1):
            resolve = f"a.test:127.0.0.{first} a.test:127.0.0.{second}"
            assert reasons(scrapy, urls, resolve=resolve) == [None, "tls"]


def test_a_large_https_page_keeps_its_end_when_the_server_closes(scrapy, serve, certify):
    body = (html("Large", body="<p>text" * 200_000) + "<a href=/end>End</a>").encode()
    route = raw(head(200, content_type="text/html", connection="close"), body, HANG_UP)
    site = serve({"/": route}, name="a.test", tls=certify("a.test"))
    rows = scrapy.site(site, trust="ca.pem")
    assert rows["/"]["size"] == len(body) and "/end" in rows


@pytest.mark.parametrize("no_proxy, is_proxied", [("10.0.0.0/8", True), ("127.0.0.0/8", False)])
def test_all_proxy_and_ranges_in_no_proxy(scrapy, serve, no_proxy, is_proxied):
    site, proxy = serve({"/": page("Direct")}), serve({"/": page("Proxied")})
    scrapy.environment.update(ALL_PROXY=proxy.origin, no_proxy=f"b.test, {no_proxy}")
    assert scrapy.site(site)["/"]["title"] == ("Proxied" if is_proxied else "Direct")


def test_resolve_is_not_undone_by_a_proxy(scrapy, serve):
    site, proxy = serve({"/": page("Staging")}, name="a.test"), serve({"/": page("Production")})
    scrapy.environment["http_proxy"] = proxy.origin
    assert scrapy.site(site, resolve="a.test:127.0.0.1")["/"]["title"] == "Staging"


def test_a_title_at_the_end_of_the_body_is_read(scrapy, serve):
    late = '<title>Late</title><meta name=description content="Streamed">'
    routes = {"/late": reply("<head></head><body>" + "<p>text" * 50_000 + late)}
    routes.update({f"/{n}": page(n, body="<p>text" * 100_000) for n in range(20)})
    rows = scrapy.urls(serve(routes), DOWNLOAD_TIMEOUT=10, RETRY_TIMES=0)
    assert rows.column("title", "description")["/late"] == ("Late", "Streamed")
    assert set(rows.column("outcome").values()) == {"ok"}
