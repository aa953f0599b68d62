"""The comparison itself, without a host: it must be able to fail."""

import pytest
from PIL import Image, ImageDraw

from tests.real_hosts import views
from tests.real_hosts.agreement import QUESTIONS, Fate, disagreements, table
from tests.real_hosts.watching import has_ink

WORKS = Fate(connects=True, draws=True, crashes=False)


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_answer_alone_is_a_disagreement(question):
    ours = Fate(**vars(WORKS) | {question: not getattr(WORKS, question)})

    assert disagreements(WORKS, ours) == [question]
    assert f"**no: {question}**" in table({"view": (WORKS, ours)})


def test_no_ruling_is_no_agreement():
    assert disagreements(WORKS, WORKS) == []
    assert disagreements(WORKS, Fate(connects=True, draws=None, crashes=False)) == ["draws"]


@pytest.mark.parametrize(("paper", "pen"), [("white", "black"), ("#1f1f1f", "#cccccc")])
def test_a_picture_has_ink_only_once_something_is_drawn_on_it(paper, pen):
    picture = Image.new("RGB", (120, 30), paper)
    assert not has_ink(picture)
    ImageDraw.Draw(picture).text((2, 2), "Tokyo: 21 C", fill=pen)
    assert has_ink(picture)


def test_every_view_has_a_name_of_its_own():
    assert len(set(views.names())) == len(views.names())
