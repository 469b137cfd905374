"""The languages in which respondents are addressed. Each but English is one `.po` file here.

The current language is a context variable. It is English unless `speaking` sets another, so the
console, reports and exports need do nothing to stay in English.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from functools import cache
from gettext import GNUTranslations, NullTranslations
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import Literal

from babel import Locale
from babel.lists import format_list
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal, get_decimal_symbol
from markupsafe import Markup, escape

FOLDER = Path(__file__).parent
ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(path.stem for path in FOLDER.glob("*.po")))

_TAG = re.compile(r"<[^>]*>")
_AFTER_JOINER = re.compile(r"(?<=[/_])(?=[^/_\s])")
_current = ContextVar("language", default=ENGLISH)


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """Word everything within in this language, or in English if it has no catalogue."""
    token = _current.set(language if language and language in LANGUAGES else ENGLISH)
    try:
        yield
    finally:
        _current.reset(token)


def current_language() -> str:
    return _current.get()


def name_of(language: str) -> str:
    """What a language calls itself, as in "Français"."""
    name = _locale(language).display_name or language
    return name[0].upper() + name[1:]


def text_direction() -> str:
    return _locale(current_language()).text_direction


def decimal_mark() -> str:
    return get_decimal_symbol(_locale(current_language()))


def _(message: str, /, **values: object) -> str:
    """A message in the current language, with its `{placeholders}` filled.

    If the message has tags or a value is `Markup`, the result is `Markup`, with the rest escaped.
    """
    return _filled(_catalogue(current_language()).gettext(message), values)


def ngettext(singular: str, plural: str, count: int | Decimal, /, **values: object) -> str:
    """Likewise for a message whose form depends on `{count}`."""
    language = current_language()
    # gettext knows only whole numbers, so a fraction takes the form of one that is like it.
    like = count if isinstance(count, int) else _like(count, language)
    return _filled(_catalogue(language).ngettext(singular, plural, like), values | {"count": count})


def plural_forms(singular: str, plural: str, /) -> dict[str, str]:
    """A message's unfilled forms by plural category, for a script's `Intl.PluralRules`."""
    language = current_language()
    return {
        category: _catalogue(language).ngettext(singular, plural, count)
        for category, count in _plural_examples(language).items()
    }


def listed(items: Iterable[str], style: Literal["standard", "or"] = "standard") -> Markup:
    """The items as in "a, b, and c"."""
    escaped = [escape(item) for item in items]
    return Markup(format_list(escaped, style, _locale(current_language())))


def quoted(name: str) -> Markup:
    """A class's name in quotation marks. Its direction of writing cannot affect the sentence."""
    return Markup('<span class="hm-class">{}</span>').format(
        _("“{name}”", name=Markup("<bdi>{}</bdi>").format(breakable(name)))
    )


def breakable(name: str) -> Markup:
    """A name as HTML that can wrap after each `/` and `_`."""
    return Markup("<wbr>").join(_AFTER_JOINER.split(name))


def plain(words: str) -> str:
    """The words as plain text."""
    return unescape(_TAG.sub("", str(words))) if isinstance(words, Markup) else words


def _filled(text: str, values: dict[str, object]) -> str:
    if "<" in text or any(isinstance(value, Markup) for value in values.values()):
        text = Markup(text)
    if not values:
        return text
    locale = _locale(current_language())
    numbers = {
        name: format_decimal(value, locale=locale, decimal_quantization=False)
        for name, value in values.items()
        if isinstance(value, int | Decimal)
    }
    return text.format(**values | numbers)


def _like(fraction: Decimal, language: str) -> int:
    return _plural_examples(language)[_locale(language).plural_form(fraction)]


@cache
def _plural_examples(language: str) -> dict[str, int]:
    """The least positive number in each of the language's plural categories."""
    category_of = _locale(language).plural_form
    return {"other": 2} | {category_of(count): count for count in range(100, 0, -1)}


@cache
def _locale(language: str) -> Locale:
    return Locale.parse(language, sep="-")


@cache
def _catalogue(language: str) -> NullTranslations:
    if language == ENGLISH:
        return NullTranslations()
    compiled = BytesIO()
    with (FOLDER / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    return GNUTranslations(BytesIO(compiled.getvalue()))
