"""Keeps passwords and keys out of whatever is logged or printed."""
import logging
import re

from scrapy.settings import Settings

_SECRET_NAME = re.compile(
    r"SECRET|PASS(?:WORD|WD)?\b|PASS_|TOKEN|(?<![A-Z])KEY|APIKEY|CREDENTIAL|AUTH|COOKIE\b|DSN"
)
_PASSWORD_IN_URL = re.compile(r"(?<=://)[^\s/@:]*:(?:[^\s/]*|(?<=[A-Z0-9]{16}:)\S*)@")
_SHORTEST = 4


def is_secret(name: str, value: object) -> bool:
    is_flag = str(value).lower() in ("0", "1", "true", "false")
    return not is_flag and bool(
        _SECRET_NAME.search(name.upper()) or _PASSWORD_IN_URL.search(str(value))
    )


def without_passwords(text: str) -> str:
    return _PASSWORD_IN_URL.sub("USER:PASSWORD@", text)


class Redactor(logging.Filter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        given = {name: settings[name] for name in settings if settings.getpriority(name)}
        self._secrets = [
            value
            for name, value in given.items()
            if isinstance(value, str) and len(value) >= _SHORTEST and _SECRET_NAME.search(name)
        ]

    def filter(self, record: logging.LogRecord) -> bool:
        message = original = record.getMessage()
        for secret in self._secrets:
            message = message.replace(secret, "…")
        if (message := without_passwords(message)) != original:
            record.msg, record.args = message, ()
        return True
