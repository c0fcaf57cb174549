import pytest

from twinarc.formats.markup import visible_text


@pytest.mark.parametrize(
    ("html", "blocks"),
    [
        (
            "<h1>News</h1><p>It <b>rain</b>ed\n\n  today.<p>Next",
            ["News", "It rained today.", "Next"],
        ),
        ("<ul><li>One<li>Two<ol><li>Three</ol></ul>After", ["One", "Two", "Three", "After"]),
        ("<table><tr><th>A<td>B<tr><td>C</table>", ["A", "B", "C"]),
        ("AT&amp;T didn&#39;t &lt;b&gt; caf&eacute;", ["AT&T didn't <b> café"]),
        ("<title>T</title><style>p{}</style>A<script>x<y</script>B<!-- C -->", ["AB"]),
        ("Run <code>ls</code>:<pre>$ ls</pre>Done", ["Run ls:", "Done"]),
        ("<p hidden>A</p><p style='display: none'>B</p><template>C</template>D", ["D"]),
        ("One<br>two<br> <br>Three", ["One\ntwo", "Three"]),
        ("<p>&nbsp;</p><p>So.<sup><a href='#n1'>[1]</a></sup> E=mc<sup>2</sup>", ["So. E=mc2"]),
        ("<h2>Use<a href='#use'>¶</a></h2><a href='#use'>See it</a>", ["Use", "See it"]),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字", ["漢字"]),
        ("\ufeff<?xml version='1.0'?><!DOCTYPE html><html><body>Go", ["Go"]),
        ("<span>" * 5000 + "Deep", ["Deep"]),
        ("<frameset></frameset>", [""]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_html(html, blocks):
    assert visible_text(html, "html").split("\n\n") == blocks


@pytest.mark.parametrize(
    ("markdown", "blocks"),
    [
        (
            "# Use\nIt *is*\n**so**.\n- One\n- Two\n\n1. Three",
            ["Use", "It is so.", "One", "Two", "Three"],
        ),
        ("Title\r\n=====\r\n> Quoted &amp; `code`", ["Title", "Quoted & code"]),
        ("A\n```py\nx = 1\n```\nB\n\n    indented\n", ["A", "B"]),
        ("| a | b |\n|---|---|\n| c | d |", ["a", "b", "c", "d"]),
        ("[Docs](http://a.b) ![logo](l.png) <http://c.d> [r]\n\n[r]: /x", ["Docs http://c.d r"]),
        ("Go\0 on![arrow](a.png)now", ["Go on now"]),
        ("---\ntitle: x\n---\nText", ["Text"]),
        ("- [x] Done\n- [ ] ~~Not~~ yet, ~5 or ~6", ["Done", "Not yet, ~5 or ~6"]),
        ("So.[^1]\n\n[^1]: A note.", ["So.", "A note."]),
        ("> [!NOTE]\n> Take care.", ["Note", "Take care."]),
        ("<div align=center>Hi</div>\n\n<!-- no -->\n\\*real\\*", ["Hi", "*real*"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_markdown(markdown, blocks):
    assert visible_text(markdown, "markdown").split("\n\n") == blocks


def test_offsets_count_in_the_extracted_text(english):
    document = english("<h1>Rain</h1><p>It <i>fell</i> &amp; stopped.", input="html")
    assert [s.text for s in document.sentences] == ["Rain", "It fell & stopped."]
    assert [document.text[slice(*t.span)] for t in document.tokens] == [
        token.form for token in document.tokens
    ]
