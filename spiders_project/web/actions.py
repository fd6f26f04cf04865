"""Links that do something when a logged-in visitor follows them, and the pages of a login."""
import re
from urllib.parse import unquote

from .urls import target_of

_LOG_OUT = r"(?:log|sign)[-_ ]?(?:out|off)|(?:end|kill|destroy)[-_]?session|abmelden|deconnexion"
_ACTS = (
    rf"{_LOG_OUT}|delete|del|remove|destroy|trash|purge|unsubscribe|deactivate|disable|revoke"
    r"|cancel|approve|unapprove|reject|spam|ban|(?:empty|clear)[-_]?cart"
    r"|(?:add|remove)[-_]?(?:to|from)[-_]?(?:cart|basket|wishlist)"
    r"|(?:delete|remove|cancel|close)[-_]?(?:account|item|user|order|post|comment)"
)
_DELETING = r"(?:delete|remove)[-_]?\w+"
_UNSAFE_TARGET = re.compile(
    rf"/(?:do)?(?:{_LOG_OUT})(?:servlet|action|handler)?(?:[/?;]|$)|/{_DELETING}/[0-9]+(?:[/?]|$)"
    rf"|[?&](?:{_DELETING}=|(?:action|act|do|op|cmd|task)={_DELETING})|"
    rf"/(?:(?:\w+[-_:])?(?:{_LOG_OUT})|{_ACTS})(?:\.(?:php|aspx?|jsp|do|action|cgi))?(?:[/?;]|$)"
    rf"|/(?:{_LOG_OUT})\.html?(?:\?|$)|/cart/(?:add|clear|change)\b"
    rf"|[?&](?:(?:{_ACTS})(?:[=&]|$)|(?:action|act|do|op|cmd|task|mode|route|title)=(?:\w+[./:])?"
    rf"(?:user|customer-)?(?:{_ACTS})(?:&|$)|(?:_wpnonce|sesskey|_?csrf\w*|authenticity_token)=)",
    re.I,
)
_UNSAFE_TEXT = re.compile(
    r"\W*(?:(?:log|sign)[- ]?(?:me )?(?:out|off)(?: now| \(.*\))?|delete(?: my)?(?: account)?"
    r"|remove|unsubscribe|add to (?:cart|basket|bag)|abmelden|ausloggen"
    r"|(?:se )?déconne(?:xion|cter)|cerrar sesión|sair|esci|uitloggen|wyloguj(?: się)?"
    r"|выйти|выход|ログアウト|サインアウト|退出(?:登录)?|登出|注销|로그아웃)\W*",
    re.I,
)
_LOGIN_PATH = re.compile(r"log[-_]?[io]n|sign[-_]?in|auth|sso|session", re.I)
_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]{0,1000}?\btype\s*=\s*["']?password""", re.I)


def is_unsafe_url(url: str) -> bool:
    return _UNSAFE_TARGET.search(unquote(target_of(url))) is not None


def is_unsafe_text(link_text: str) -> bool:
    return len(link_text) < 60 and _UNSAFE_TEXT.fullmatch(link_text) is not None


def looks_like_login(location: str) -> bool:
    return _LOGIN_PATH.search(location) is not None


def has_password_field(body: bytes | None) -> bool:
    return _PASSWORD_FIELD.search(body or b"") is not None
