from twinarc.backends import open_backend
from twinarc.engine.loading import load_supplier
from twinarc.formats.text import Passage


def test_a_bundled_supplier_opens_its_encoder_only_to_tag():
    opened = []

    def backend_of(folder):
        opened.extend(folder.spec.networks)
        return open_backend(folder)

    supplier = load_supplier("en-fast", backend_of)
    batch, _ = supplier.segment([Passage("Dogs bark.", 0, 1, None, True)])
    assert sorted(opened) == ["breaks", "segmenter"]

    tags = supplier.tags(batch, "upos", trust_given=False).values()
    assert tags == ["NOUN", "VERB", "PUNCT"]
    assert sorted(opened) == sorted(supplier.spec.networks)
