"""All that a respondent reads is in the catalogues, and each catalogue is whole."""

import re
import shutil
import subprocess
import sys
from decimal import Decimal

import lxml.html
import pytest
from babel.messages import Catalog
from markupsafe import Markup

from hedgemeter import languages
from hedgemeter.api.routes.pages import PAGES
from hedgemeter.languages import FOLDER, LANGUAGES, _, ngettext, plain, quoted, speaking
from hedgemeter.web.templating import STATIC, render
from tests.support.api import answer, as_respondent, body, finish, start
from tests.web import catalogues

PARTS = re.compile(r"\{\w+\}|</?\w+>")


@pytest.fixture(scope="module")
def messages():
    return [message for message in catalogues.source_messages() if message.id]


def forms(text):
    return (text,) if isinstance(text, str) else text


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_message_is_translated_and_keeps_its_placeholders(messages, language):
    catalogue = catalogues.read(FOLDER / f"{language}.po")
    assert {each.id for each in catalogue if each.id} == {each.id for each in messages}, (
        "Run `make catalogues`."
    )
    for source in messages:
        message = catalogue[source.id]
        assert not message.fuzzy, source.id
        assert len(forms(message.string)) == (catalogue.num_plurals if source.pluralizable else 1)
        wanted = sorted(PARTS.findall(forms(source.id)[-1]))
        optional = [sorted(PARTS.findall(form)) for form in forms(source.id)]
        for translation in forms(message.string):
            assert translation, source.id
            assert sorted(PARTS.findall(translation)) in optional, translation
        assert sorted(PARTS.findall(forms(message.string)[-1])) == wanted


@pytest.fixture
def wordless(messages, tmp_path, monkeypatch):
    """Speak a language with no letters, so that any word that shows has escaped the catalogues."""
    catalogue = Catalog("nl", fuzzy=False)
    for message in messages:
        blanked = tuple(" ".join([*PARTS.findall(form), "·"]) for form in forms(message.id))
        catalogue.add(message.id, blanked if message.pluralizable else blanked[0])
    catalogues.write(tmp_path / "nl.po", catalogue)
    monkeypatch.setattr(languages, "FOLDER", tmp_path)
    monkeypatch.setattr(languages, "LANGUAGES", ("en", "nl"))
    monkeypatch.setattr("hedgemeter.api.routes.sessions.LANGUAGES", ("en", "nl"))
    yield {"Accept-Language": "nl"}
    languages._catalogue.cache_clear()


def words_in(text):
    return set(re.findall(r"[^\W\d_]{3,}", PARTS.sub("", text)))


def words_on(html):
    tree = lxml.html.fromstring(html)
    labels = "//@alt | //@title | //@aria-label | //@placeholder"
    return words_in(
        " ".join(tree.xpath(f"//text()[not(parent::style | parent::script)] | {labels}"))
    )


def test_no_word_of_a_page_escapes_the_catalogues(wordless):
    with speaking("nl"):
        for template in PAGES.values():
            assert words_on(render(template)) == {"English", "Nederlands"}


def test_no_script_holds_a_sentence():
    for script in (STATIC / "respondent").glob("*.js"):
        code = re.sub(r"//.*|/\*\*.*?\*/", "", script.read_text("utf-8"))
        assert not re.findall(r"""["`][A-Z][a-z]+[ .]""", code), script.name


@pytest.mark.parametrize("options", [{}, {"builder": "greedy"}, {"builder": "scenario"}])
def test_no_word_of_a_question_or_a_result_escapes_them(client, dataset, wordless, options):
    session = start(client, dataset_id=dataset["id"], seed=1, **options)
    url, uploaded = f"/v1/sessions/{session['id']}", {*dataset["classes"], "row", "length"}
    assert words_on(client.get(f"{url}/question.html", headers=wordless).text) <= uploaded
    assert words_in(client.get(f"{url}/question.txt", headers=wordless).text) <= uploaded
    finish(client, session, 1.9)
    result = body(client.get(url, headers=wordless))["result"]
    assert result["rates"]
    assert words_in(" ".join(result["sentences"] + result["notes"])) <= uploaded
    for given in body(client.get(f"{url}/answers", headers=wordless))["answers"]:
        assert words_in(given["question"]["trade"]["sentence"]) <= uploaded


@pytest.mark.parametrize(
    ("accepted", "option", "expected"),
    [
        (None, None, "en"),
        ("fr-CH, en;q=0.5", None, "fr"),
        ("ja, pt-BR;q=0.8, de;q=0.9", None, "de"),
        ("ja, es;q=0", None, "en"),
        ("de", "es", "es"),
        ("de", "en", "en"),
    ],
)
def test_the_option_wins_and_then_the_browser(client, accepted, option, expected):
    session = start(client, builder="scenario", language=option)
    headers = as_respondent(session) | ({"Accept-Language": accepted} if accepted else {})
    url = f"/v1/sessions/{session['id']}"
    assert f'lang="{expected}"' in client.get(f"{url}/question.html", headers=headers).text
    sentence = body(client.get(f"{url}/question", headers=headers))["trade"]["sentence"]
    assert {"en": "misses", "fr": "manque", "de": "verfehlt", "es": "falla"}[expected] in sentence
    assert body(client.get(url, headers=headers))["question"]["trade"]["sentence"] == sentence


def test_reports_and_exports_stay_in_english(client):
    session = start(client, builder="scenario", language="de")
    body(answer(client, session, "a"))
    for path in (f"/v1/sessions/{session['id']}/report", "/v1/export/answers"):
        text = client.get(path, headers={"Accept-Language": "de"}, buffered=True).text
        assert "misses" in text
        assert "verfehlt" not in text


@pytest.mark.parametrize(
    ("language", "count", "expected"),
    [
        ("en", 1, "1 option"),
        ("en", Decimal("1.5"), "1.5 options"),
        ("en", 1200, "1,200 options"),
        ("fr", Decimal("1.5"), "1,5 option"),
        ("fr", 1200, "1\u202f200 options"),
        ("de", 1200, "1.200 Optionen"),
        ("es", Decimal("0.4"), "0,4 opciones"),
        ("pt", 2, "2 opções"),
    ],
)
def test_numbers_and_plurals(language, count, expected):
    with speaking(language):
        assert ngettext("{count} option", "{count} options", count) == expected


def test_a_name_stays_text_in_a_message():
    name = "<b>{name}&amp;_%s"
    said = _("True answer: <b>{name}</b>", name=quoted(name))
    assert isinstance(said, Markup)
    assert plain(said) == lxml.html.fromstring(said).text_content() == f"True answer: “{name}”"


def test_another_language_is_one_more_file(tmp_path):
    shutil.copytree(FOLDER, tmp_path / "languages")
    (tmp_path / "languages" / "pl.po").write_text(
        'msgid ""\nmsgstr "Language: pl\\n"\n\n'
        'msgid "{count} option"\nmsgid_plural "{count} options"\n'
        'msgstr[0] "{count} opcja"\nmsgstr[1] "{count} opcje"\nmsgstr[2] "{count} opcji"\n'
    )
    program = """from languages import *
with speaking("pl"):
    print(*(ngettext("{count} option", "{count} options", n) for n in (1, 22, 25)))"""
    said = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert said == "1 opcja 22 opcje 25 opcji\n"
