import re

from pin_identity.console.language import read_catalog
from tools.console_translations import in_use


def forms_of(text):
    return text if isinstance(text, tuple) else (text,)


def test_each_text_has_a_russian_translation_and_none_is_unused():
    def texts(catalog):
        return {(message.context, message.id) for message in catalog}

    assert texts(read_catalog("ru")) == texts(in_use())


def test_a_translation_has_every_plural_form_and_the_same_blanks():
    def blanks(text):
        return set(re.findall(r"%(?:\(\w+\))?.?", text))

    for message in list(read_catalog("ru"))[1:]:  # The first is the file's header.
        assert len(forms_of(message.string)) == (3 if message.pluralizable else 1), message.id
        for russian in forms_of(message.string):
            assert russian, message.id
            assert blanks(russian) == blanks(forms_of(message.id)[-1]), message.id
            # Jinja trusts a translation as it does a template.
            assert not re.search(r'[<>"]', russian), message.id
