"""The three renderers and the splitter that they share."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.contract import HEADROOM
from channels.discord import markup as discord
from channels.slack import markup as slack
from channels.telegram import markup as telegram
from messages.address import Address
from messages.markdown import parse
from messages.outbound import Button, Media, Outbound
from tests.fakes.telegram_text import utf16_len, visible

TO = Address("any", "1")
FILE, VOICE = Media("1", "a.png"), Media("2", "a.ogg", voice=True)
each = pytest.mark.parametrize("markup", [telegram, slack, discord], ids=["telegram", "slack", "discord"])


def texts(markup, text, **more):
    """The parts, each checked against the platform's limit."""
    parts = [part.text for part in markup.split(Outbound(TO, text, **more))]
    for part in parts:
        assert part.strip()
        if markup is telegram:
            assert utf16_len(visible(part, "HTML", None)) <= 4096 - HEADROOM
        elif markup is slack:
            assert len(part.encode()) <= (3000 if more.get("buttons") else 4000) - HEADROOM
        else:
            assert utf16_len(part) <= 2000 - HEADROOM
    return parts


SHAPES = [
    "@ ", "@\n", "@\n\n", "**@** ", "*@* ", "~~@~~ ", "`@` ", "**@ ", "_@ ", "\n# @\n", "\n- @", "\n    - @", "\n7. @",
    "\n> @", "\n```py\n@ < & >\n", "\n```\n@ ", "\n``` @ @\n", "\n| @ | @ |\n|-|-|\n", "| @ | @ | @ |\n", "<@> ",
    '[@](https://e.com/@ "@") ', "[@](@) ", "![@](https://e.com/@) ", "https://e.com/@?a=1&b_c=2 ", "\n[@]: @\n",
    "👨‍👩‍👧 @ ", "&amp; @ ", "东京 @ ", "[@ ", "@ ](", "\\ @ ", "\n---\n@ ",
]  # fmt: skip


@each
@given(st.lists(st.tuples(st.sampled_from(SHAPES), st.sampled_from([1, 1, 1, 3, 130])), max_size=12), st.booleans())
def test_no_word_is_lost_and_no_part_is_too_long(markup, shapes, literal):
    numbers = iter(range(10**6))
    text = re.sub("@", lambda _: f"w{next(numbers)}w", "".join(shape * times for shape, times in shapes))
    shown = " ".join(texts(markup, text, literal=literal))
    assert set(re.findall(r"w\d+w", text)) <= set(re.findall(r"w\d+w", shown)), text[:300]


@each
@given(st.text("*_~`[]()<>&|#-\\@:/!1a \n\t\r\u200d🚀", max_size=60) | st.text(max_size=60), st.sampled_from([1, 90]))
def test_any_text_gives_parts_that_the_platform_takes(markup, text, times):
    assert bool(texts(markup, text * times)) == bool(text.strip())


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (telegram, '<b>done <i>now</i></b> <a href="https://e.com/a_b?x=1&amp;y">log</a> <code>a&lt;b</code>'),
        (slack, "*done _now_* <https://e.com/a_b?x=1&amp;y|log> `a&lt;b`"),
        (discord, "**done *now*** [log](<https://e.com/a_b?x=1&y>) `a<b`"),
    ],
)
def test_each_platform_gets_its_own_markup(markup, expected):
    assert texts(markup, "**done *now*** [log](https://e.com/a_b?x=1&y) `a<b`") == [expected]


@each
@pytest.mark.parametrize("literal", [False, True])
def test_a_bare_address_is_unchanged(markup, literal):
    assert "https://e.com/_x_/a_b_c?x_y=1" in texts(markup, "see https://e.com/_x_/a_b_c?x_y=1.", literal=literal)[0]


def test_literal_text_is_not_markup():
    text = "# *a* <b> [c](d)"
    assert texts(telegram, text, literal=True) == ["# *a* &lt;b&gt; [c](d)"]
    assert texts(discord, text, literal=True) == [r"\# \*a\* <b> \[c\](d)"]
    assert texts(slack, text, literal=True) == ["# `*a*` &lt;b&gt; [c](d)"]


@pytest.mark.parametrize("text", ["a_b_c", "2*3*4", "rm *.py *.txt", "~/a and ~/b", "f(*args, **kwargs)", "COUNT(*)"])
def test_marks_that_cannot_pair_reach_slack_untouched(text):
    assert texts(slack, text) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("edit __init__.py", "edit `__init__.py`"),
        ("ls src/*/tests/*", "ls `src/*/tests/*`"),
        ("*.py is **done**", "`*.py` is *done*"),
        ("[__init__.py](https://e.com)", "<https://e.com|__init__.py>"),
        ("run ``echo `date` ``", "run ```\necho `date` \n```"),
    ],
)
def test_what_slack_would_take_for_markup_goes_as_code(text, expected):
    assert texts(slack, text) == [expected]


@given(st.text("*_~a1./( \n", min_size=1, max_size=30).filter(str.strip))
def test_text_that_is_copied_from_slack_is_what_was_written(text):
    assert texts(slack, text, literal=True)[0].replace("`", "").strip() == text.strip()


def test_nobody_is_pinged():
    assert texts(telegram, "@someone a@e.com [x](tg://user?id=1)") == [
        "<code>@someone</code> a@e.com x (tg://user?id=1)"
    ]
    assert "<" not in texts(slack, "<!channel> <@U1> `<!here>` [x](!here) <@U1|a>\n```\n<!here>\n```")[0]
    assert not re.search(r"@everyone|@here|(?<!\\)<@", texts(discord, "@everyone @here <@1> <@&2>")[0])


def test_slack_styles_inside_unspaced_text_get_an_edge():
    assert texts(slack, "请**注意**这") == ["请\u200b*注意*\u200b这"]


@each
def test_long_code_is_cut_between_lines_and_reopened(markup):
    lines = [f"    row{n} = a < b" for n in range(600)]
    parts = texts(markup, "Here:\n```py\n" + "\n".join(lines) + "\n```")
    fence = r'<pre><code class="language-py">(.*)</code></pre>$' if markup is telegram else r"```(?:py)?\n(.*)\n```$"
    assert parts[0].startswith("Here:") and len(parts) > 2
    assert html.unescape("\n".join(re.search(fence, part, re.S)[1] for part in parts)).split("\n") == lines


@pytest.mark.parametrize("markup", [slack, discord])
def test_a_fence_inside_code_does_not_close_it(markup):
    assert texts(markup, "````\n```py\nx\n```\n````")[0].count("```") == 2


@each
def test_prose_is_cut_between_sentences_and_keeps_its_style(markup):
    parts = texts(markup, "**" + "One more sentence goes here. " * 400 + "End.**")
    assert len(parts) > 2 and all(re.fullmatch(r"(<b>|\*+)One .*\.(</b>|\*+)", part) for part in parts)


def test_a_heading_stays_with_its_text():
    assert [part[:7] for part in texts(discord, f"{'a' * 1500}\n\n# Title\n\n{'b' * 1500}")] == ["a" * 7, "# Title"]


@each
@pytest.mark.parametrize("letter", ["🚀", "👨‍👩‍👧‍👦", "🇹🇷", "👍🏽", "e\u0301", "1️⃣"])
def test_what_looks_like_one_letter_is_never_cut(markup, letter):
    assert sum(part.count(letter) for part in texts(markup, "x" + letter * 2500)) == 2500


@each
def test_an_address_longer_than_a_message_arrives_in_pieces(markup):
    assert "".join(texts(markup, f"[here](https://e.com/{'z&' * 5000})")).count("z") == 5000


def test_telegram_gets_at_most_100_entities_and_32_kb():
    assert [part.count("<b>") for part in texts(telegram, "**a** b " * 250)] == [100, 100, 50]
    assert len(texts(telegram, f"[a](https://e.com/{'x' * 450}) " * 90)) == 2


def test_a_slack_part_with_buttons_fits_a_section():
    assert len(texts(slack, "word " * 700, buttons=(Button("Yes", "y"),))) == 2


@each
def test_the_link_goes_first_and_the_buttons_last(markup):
    buttons = (Button("Yes", "y"),)
    message = Outbound(TO, "word " * 2000, media=(FILE,), buttons=buttons, reply_to="5", replaces="6", options={"a": 1})
    file, first, *middle, last = markup.split(message)
    assert file == Outbound(TO, media=(FILE,), options={"a": 1})
    assert (first.reply_to, first.replaces, first.buttons, first.media) == ("5", "6", (), ())
    assert (last.reply_to, last.replaces, last.buttons) == ("", "", buttons)
    assert middle and not any(part.reply_to or part.buttons for part in middle)


@pytest.mark.parametrize(
    ("markup", "message", "expected"),
    [
        (telegram, Outbound(TO, "hi", media=(FILE, VOICE)), [(FILE, 0), (VOICE, 2)]),
        (telegram, Outbound(TO, "a" * 1500, media=(VOICE,)), [(VOICE, 0), (None, 1500)]),
        (telegram, Outbound(TO, "hi", media=(FILE,), replaces="3"), [(FILE, 0), (None, 2)]),
        (discord, Outbound(TO, "hi", media=(VOICE,)), [(VOICE, 0), (None, 2)]),
        (slack, Outbound(TO, "hi", media=(FILE,)), [(FILE, 2)]),
        (slack, Outbound(TO, media=(FILE, VOICE)), [(FILE, 0), (VOICE, 0)]),
        (slack, Outbound(TO, " "), []),
    ],
)
def test_text_is_a_caption_where_it_fits(markup, message, expected):
    assert [(*(part.media or [None]), len(part.text)) for part in markup.split(message)] == expected


@each
def test_a_preview_is_the_first_part_of_an_unfinished_answer(markup):
    text = "**Code**\n```py\n" + "x = 1\n" * 5000
    assert markup.preview(text) == texts(markup, text)[0]
    assert markup.preview("") == ""


@given(st.text("ab1 .,:/#>-+=|()!\t", min_size=1, max_size=30))
def test_the_shortcut_for_plain_lines_agrees_with_the_parser(text):
    assert [block.text for block in parse("a" + text)] == [block.text for block in parse(f"a{text}\n")]
