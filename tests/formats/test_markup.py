from email.message import EmailMessage

import pytest
from selectolax.lexbor import LexborHTMLParser

from twinarc import InputError
from twinarc.formats.files import TextFile
from twinarc.formats.html_tags import rewrite_tags
from twinarc.formats.markup import read_visible_text, visible_text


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
        (
            "<pre>Hi all,\n\nThe build <a href=/a>broke</a>\r\nagain.\n\n$ ls -l\n\nBo</pre>",
            ["Hi all,", "The build broke\nagain.", "Bo"],
        ),
        ("<pre>It fails.\n\nfor x in range(9):\n  print(x)\n\nreturn x</pre>", ["It fails."]),
        ("<pre>See https://a.org/b--it's short.</pre>", ["See https://a.org/b--it's short."]),
        ("<pre>SELECT name FROM users</pre><pre>他今天很忙。</pre>", ["他今天很忙。"]),
        ("<pre><code>Not here.</code></pre><pre><span class=k>Nor</span> here.</pre>A", ["A"]),
        ("<p hidden>A</p><p style='display: none'>B</p><template>C</template>D", ["D"]),
        ("One<br>two<br> <br>Three", ["One\ntwo", "Three"]),
        ("<p>&nbsp;</p><p>So.<sup><a href='#n1'>[1]</a></sup> E=mc<sup>2</sup>", ["So. E=mc2"]),
        ("<h2>Use<a href='#use'>¶</a></h2><a href='#use'>See it</a>", ["Use", "See it"]),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字", ["漢字"]),
        ("\ufeff<?xml version='1.0'?><!DOCTYPE html><html><body>Go", ["Go"]),
        ("<span>" * 5000 + "Deep", ["Deep"]),
        ("<frameset></frameset>", [""]),
        ("<title/><p>A<script src='a>b'/><p>B<textarea /><iframe/><p>C", ["A", "B", "C"]),
        ("<svg><g/><svg/><text>No</text></svg><p hidden/>A<p>B", ["A", "B"]),
        ("<script>w('<script/>'); no()</script><!-- <style/> -->A", ["A"]),
        ("<p><![CDATA[1 < 2 > 0]]></p>", ["1 < 2 > 0"]),
        ("<p style='backface-visibility:hidden; --display:none'>A", ["A"]),
        ("<p style='display:none;display:block'>A<p style='DISPLAY:none !important'>B", ["A"]),
        ("<p style='visibility:hidden'>A <b style='visibility:visible'>B</b> C", ["B"]),
        ("<body style='display:none'>A <font hidden>B</font> <b class=none>C</b>", ["A C"]),
        ("Press <button>OK</button> or<button>No</button>.", ["Press OK or No."]),
        ("Agree?<button>Yes</button> <button>No</button>Thanks.", "Agree? Yes No Thanks.".split()),
        ("<button>OK</button> closes it.", ["OK closes it."]),
        ("<a href=/>Home</a><a href=/w>World</a><a href=#>UK</a>", ["Home", "World", "UK"]),
        ("<nav><a href=/a>Our team</a> <a href=/b>Jobs</a></nav>", ["Our team", "Jobs"]),
        ("<a href=/a>Kim</a> <a href=/b>left</a>", ["Kim left"]),
        ("See <a href=/a>one</a><a href=/b>two</a> now", ["See one two now"]),
        ("<a href=/a>Hel</a><a href=/a>lo</a> <a href=/b>dog</a>s", ["Hello dogs"]),
        ("<span>News</span><span>Sport</span><time>4 May</time>", ["News Sport 4 May"]),
        ("<span>Hel</span><span>lo, Mc</span>Coy <q>big<var>X</var></q>", ["Hello, McCoy bigX"]),
        ("我在<a href=/a>北京</a><a href=/b>大学</a>", ["我在北京大学"]),
        ("<span style='display:block'>One</span>Two", ["One", "Two"]),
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
        ("---\r\nTitle: A: b\r\ntags:\r\n- c\r\n\r\n# d\r\n...\r\nText", ["Text"]),
        ("+++\ntitle = 'x'\n[params]\n+++\nText", ["Text"]),
        ("---\n\nDear all.\n\nBye.\n\n---\nText", ["Dear all.", "Bye.", "Text"]),
        ("---\nNote: call me.\n\n---\nText", ["Note: call me.", "Text"]),
        ("---\n# Slide\n- One\n---\nText", ["Slide", "One", "Text"]),
        ("A <b>bold</b> <video src=a>no</video>b<br>c <i>open", ["A bold b\nc open"]),
        ("<script>\nno()\n\nno()\n</script>\n\nA <style>p{}</style>", ["A"]),
        ("<details>\n<summary>A</summary>\n\nB\n</details>", ["A", "B"]),
        ("<p><iframe src=a></p>\n\nA <video src=b> B\n\nC", ["A B", "C"]),
        ("<div>A <title> tag</div>\n\nB", ["A <title> tag", "B"]),
        ("\tDear *all*, it is off.\n\n\tRun(x);\n\nBye.", ["Dear all, it is off.", "Bye."]),
        ("```\nDone now.\n```\nA\n```py\nx = 1\n\nThe end came.", ["A", "The end came."]),
        ("| a |\n|---|\n| b | c |", ["a", "b | c"]),
        ("A\n\n[^1]: Unused.\n\nB[^2]\n\n[^2]: Used.", ["A", "Unused.", "B", "Used."]),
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


@pytest.mark.parametrize(
    "sentence",
    [
        "Every page needs a <title> tag.",
        "Use a List<object> or a Map<String>.",
        "<title> is required.",
        "<script> tags load code.",
        "<textarea>",
        "<!-- opens a comment.",
        "Put it between <style> and </style> tags.",
        "Wrap it in a <div> element.",
        "Type <your name> or <plaintext>.",
    ],
)
def test_a_tag_that_markdown_only_mentions_is_text(sentence):
    found = visible_text(f"{sentence}\n\nEnd it with `</script>`.", "markdown")
    assert found == f"{sentence}\n\nEnd it with </script>."


def test_markdown_is_read_to_its_limit_of_nesting_and_refused_past_it():
    items = [f"{'  ' * depth}- Item" for depth in range(101)]
    assert visible_text("\n".join(items[:100]), "markdown").count("Item") == 100
    with pytest.raises(InputError, match=r"101: .*more than 100 deep"):
        visible_text("\n".join(items), "markdown")


def test_unclosed_formatting_is_not_repeated_in_each_paragraph():
    page = "".join(f"<p><font size={size}>x" for size in range(200))
    assert len(LexborHTMLParser(rewrite_tags(page)).css("*")) < 210
    assert visible_text(page, "html").split() == ["x"] * 200


def test_too_many_open_tags_are_refused():
    with pytest.raises(InputError, match="over 20,000 tags are left open"):
        visible_text("<div></span>" * 20_001, "html")


def read(folder, data, kind, **options):
    (folder / "in").write_bytes(data)
    return read_visible_text(TextFile(folder / "in", **options), kind)


@pytest.mark.parametrize(
    ("head", "saved", "named"),
    [
        ("<meta charset=iso-8859-1>", "cp1252", "utf-8"),
        ("<meta http-equiv=content-type content='text/html; charset=gbk'>", "gbk", "utf-8"),
        ('<?xml version="1.0" encoding="windows-1252"?>', "cp1252", "utf-8"),
        ("", "utf-16", "utf-8"),
        ("<meta charset=iso-8859-1>", "utf-8", "utf-8"),
        ("<meta charset=koi8-r>", "cp1252", "cp1252"),
    ],
)
def test_a_page_s_encoding(tmp_path, head, saved, named):
    assert read(tmp_path, f"{head}<p>Café’s".encode(saved), "html", encoding=named) == "Café’s"


@pytest.mark.parametrize("head", [b"", b"<meta charset=utf-8>", b"<meta charset=nonsense>"])
def test_bytes_that_a_page_does_not_explain_are_refused(tmp_path, head):
    with pytest.raises(InputError, match=r"in:2: byte 0xE9.*--encoding"):
        read(tmp_path, head + b"\n<p>Caf\xe9", "html")


def message(text, **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.com", "Café"
    mail.set_content(text, **options)
    return mail


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_mail_is_decoded(tmp_path, transfer, charset):
    text = "The café was shut. " * 9
    mail = message(text, cte=transfer, charset=charset)
    assert read(tmp_path, bytes(mail), "mail") == f"Café\n\n{text.strip()}"


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b" \t\n"])
def test_mail_with_other_line_ends(tmp_path, line_end):
    mail = bytes(message("Café" * 30, cte="quoted-printable")).replace(b"\n", line_end)
    assert read(tmp_path, mail, "mail") == "Café\n\n" + "Café" * 30


def test_mail_gives_each_text_once_and_no_attachment(tmp_path):
    mail = message("See <http://example.com>.")
    mail.add_alternative("<p>See <a href='http://example.com'>this</a>.", subtype="html")
    mail.add_attachment("Attached.", filename="a.txt")
    mail.add_attachment(b"\0\1", "image", "png", disposition="inline")
    mail.add_attachment("Yes.\n> Is it\n> so?\nBye.", disposition="inline")
    blocks = ["Café", "See this.", "Yes.", "Is it\nso?", "Bye."]
    assert read(tmp_path, bytes(mail), "mail").split("\n\n") == blocks


def test_mail_that_is_already_a_string_is_not_decoded_again():
    assert visible_text("Content-Type: text/plain; charset=latin-1\n\nCafé", "mail") == "Café"


def test_mail_in_a_wrong_charset_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read as 'utf-8'"):
        read(tmp_path, b"Content-Type: text/plain; charset=utf-8\n\nCaf\xe9", "mail")


SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}It was <i>in</i>\n\n"
    "2\n00:00:02,000 --> 00:00:03,000\n1984\n\n"
    "3\n00:00:09,000 --> 00:00:10,000\n- A & B?\n- 1 < 2 > 0.\n[door slams]\n"
)
VTT = (
    "WEBVTT\n\nNOTE no\n\nintro\n00:01.000 --> 00:02.000 align:start\n"
    "It was<00:01.500><c> in</c>\n\n"
    "00:02.000 --> 00:03.000\nIt was in\n1984\n\nNOTE no\n\n"
    "00:03.000 --> 00:04.000\n<v Kim>A &amp; B?\n<v Lee>1 &lt; 2 > 0.\n[door slams]\n"
)
SBV = (
    "0:00:01.000,0:00:02.000\nIt was in\n1984\n\n"
    "0:00:02.000,0:00:03.000\n>> A & B?\n>> 1 < 2 > 0.\n[door slams]\n"
)


@pytest.mark.parametrize("source", [SRT, "\ufeff\r\n" + SRT.replace("\n", " \r\n"), VTT, SBV])
def test_subtitles(source):
    blocks = ["It was in 1984", "A & B?", "1 < 2 > 0.", "[door slams]"]
    assert visible_text(source, "subtitles").split("\n\n") == blocks


def test_a_broken_subtitle_is_not_lost_in_silence():
    with pytest.raises(InputError, match="1 of the subtitles cannot be read"):
        visible_text(SRT.replace("00:00:09,000", "00:09"), "subtitles")
