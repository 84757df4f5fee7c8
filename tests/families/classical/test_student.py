import numpy as np

from benchmarks.api import Context, Examples
from families.classical.student import Student
from families.ensemble import STUDENT
from tests.samples import comments


def test_summing_by_word_equals_the_presence_matrix_on_any_text():
    rows = comments(120)
    classes, labels = np.unique(rows["label"], return_inverse=True)
    model = Student(STUDENT.params, Context(tuple(classes)))
    model.fit(Examples(rows["text"].tolist(), labels), Examples([], labels[:0]))
    texts = ["", "?!", *(f"{text} {text[1:]}x" for text in rows["text"][:40])]
    batch = model.features.lexicon.read(texts)
    plain = sum(
        part.block(batch).presence().times(model.layers[name])
        for name, part in model.features.parts.items()
    )
    assert batch.unseen
    np.testing.assert_allclose(model._sums(batch), plain, atol=1e-4)
    assert (model.predict_proba(rows["text"].tolist()).argmax(axis=1) == labels).mean() > 0.9
