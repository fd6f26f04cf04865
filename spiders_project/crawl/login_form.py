"""Fills in a login form and sends it, as a browser would."""
from typing import Any, Container

from scrapy import FormRequest

from ..errors import UserError
from ..transports.messages import Answer, Download, Fetch
from ..web.http.verdict import fault_of
from ..web.urls import Origin, origin_of

_TYPE = "translate(@type, 'PASWORDTEXMIL', 'paswordtexmil')"
_PASSWORD = f"input[{_TYPE} = 'password' and @name]"
_NAME = f"input[@name and (not(@type) or {_TYPE} = 'text' or {_TYPE} = 'email' or @type = 'tel')]"
# A form with two passwords is for signing up, or for changing one.
_FORM = f"//form[count(.//{_PASSWORD}) = 1]"
_ASKED_FOR = {"dont_obey_robotstxt": True}


async def log_in(url: str, auth: str, origins: Container[Origin], download: Download) -> None:
    """Leaves the session's cookies in the jar. Raises UserError."""
    page = await download(Fetch(url, meta=_ASKED_FOR))
    forms = page.xpath(_FORM) if page.body else []
    if not forms:
        fault = fault_of(page.chain)
        why = (
            fault.detail if fault else "If scripts draw it, log in with a browser and use cookies."
        )
        raise UserError(f"No password form was found at {url}. {why}")
    password = forms[0].xpath(f".//{_PASSWORD}/@name").get()
    request = _filled_in(page, forms[0], password, auth)
    if request.origin not in origins and request.origin != origin_of(url):
        raise UserError(
            f"The form at {url} would send the password to {request.origin}."
            " If that is right, give its address there as login."
        )
    answer = await download(request)
    asks_again = answer.body and answer.xpath(f"{_FORM}//{_PASSWORD}[@name = $name]", name=password)
    if asks_again or answer.status in (400, 401, 403, 422):
        raise UserError(f"The login at {url} was refused: the user name or password may be wrong.")
    if (fault := fault_of(answer.chain)) and not answer.fetch.hops:
        raise UserError(f"The login at {url} failed. {fault.detail}")


def _filled_in(page: Answer, form: Any, password_field: str, auth: str) -> Fetch:
    user, _, password = auth.partition(":")
    names = form.xpath(f".//{_NAME} | .//{_PASSWORD}").xpath("@name").getall()
    before = names[: names.index(password_field)]
    values = {**dict.fromkeys(before[-1:], user), password_field: password}
    request = FormRequest.from_response(page, formxpath=f"({_FORM})[1]", formdata=values)
    if request.method != "POST":
        raise UserError(
            f"The form at {page.url} is sent by a script, or would put the password in a URL."
            " Log in with a browser, and use cookies."
        )
    request.headers.update({"Referer": page.url, "Origin": str(origin_of(page.url))})
    request.meta.update(_ASKED_FOR)
    return Fetch.of(request)
