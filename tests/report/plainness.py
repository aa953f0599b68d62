"""What it means, for each format, that untrusted text stayed text."""

import re
from html.parser import HTMLParser

from markdown_it import MarkdownIt

AWKWARD_PIECES = (
    "<img src=x onerror=\"document.title='run'\">",
    "</script><script>document.title='run'</script>",
    "</details><!--",
    "]]>",
    "\x1b[31mred\x1b]0;title\x07",
    "\x00",
    "a | b |",
    "\n::error::forged",
    "\r::add-mask::x",
    "##[error]forged",
    "##vso[task.complete]",
    "[[ATTACHMENT|forged.txt]]",
    "![pixel](https://example.invalid/p.png)",
    "\n```\n# heading\n",
    "{{ 7 * 7 }}",
    "\ud800\uffff\u202e\x85",
)
AWKWARD = " ".join(AWKWARD_PIECES)


def assert_inert(text, *, commands=0):
    """Nothing in `text` steers a terminal, and only our own `commands` steer a CI runner."""
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]", text)
    assert "##[" not in text and "##vso[" not in text
    assert len(re.findall(r"^\s*::", text, re.MULTILINE)) == commands


class Page(HTMLParser):
    """The elements of some HTML, each as its name and attribute names, and its text."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.links, self.text = set(), set(), ""
        self.scripts = 0
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.add((tag, *(name for name, _ in attrs)))
        self.links.update(value for name, value in attrs if name in ("href", "src"))
        self.scripts += tag == "script"

    def handle_data(self, data):
        self.text += data


def rendered(markdown):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))
