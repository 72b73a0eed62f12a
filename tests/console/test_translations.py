import re
from collections import defaultdict

from tools.console_translations import in_use, translated


def forms_of(text):
    return text if isinstance(text, tuple) else (text,)


def test_each_text_has_one_russian_translation_and_none_is_unused():
    files = defaultdict(list)
    for path, message in translated():
        files[message.context, message.id].append(path.name)

    assert set(files) == {(message.context, message.id) for message in in_use() if message.id}
    assert {text: names for text, names in files.items() if len(names) > 1} == {}


def test_a_translation_has_every_plural_form_and_the_same_blanks():
    def blanks(text):
        return set(re.findall(r"%(?:\(\w+\))?.?", text))

    for _path, message in translated():
        assert len(forms_of(message.string)) == (3 if message.pluralizable else 1), message.id
        for russian in forms_of(message.string):
            assert russian, message.id
            assert blanks(russian) == blanks(forms_of(message.id)[-1]), message.id
            # Jinja trusts a translation as it does a template.
            assert not re.search(r'[<>"]', russian), message.id
