import random

import pytest

from monitor.core.item import Item
from monitor.core.query import AllOf, AnyOf, Not, Words
from monitor.core.selection import Scope, Selection
from monitor.query.errors import Fault, QueryError
from monitor.query.forms import matches_in
from monitor.query.reading import read_query
from monitor.store.listing import newest_headlines
from monitor.store.pruning import prune
from monitor.store.tallies import counted
from monitor.wording.speaker import Speaker
from tests.support.newsroom import NOON, minutes

OIL, GAS, COAL = Words("نفط"), Words("غاز"), Words("فحم")


def found(newsroom, query, **period):
    with newsroom.database.read() as connection:
        selection = Selection(Scope(query=read_query(query)), **period)
        return {headline.title for headline in newest_headlines(connection, selection, 1_000)}


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("نفط غاز", AllOf((OIL, GAS))),
        ("نفط AND غاز", AllOf((OIL, GAS))),
        ("نفط و غاز", AllOf((OIL, GAS))),
        ("نفط أو غاز or فحم", AnyOf((OIL, GAS, COAL))),
        ("نفط غاز OR فحم", AnyOf((AllOf((OIL, GAS)), COAL))),
        ("نفط (غاز OR فحم)", AllOf((OIL, AnyOf((GAS, COAL))))),
        ("نفط -غاز", AllOf((OIL, Not(GAS)))),
        ("نفط –غاز", AllOf((OIL, Not(GAS)))),
        ("نفط −\u200fغاز", AllOf((OIL, Not(GAS)))),
        ("نفط،-غاز", AllOf((OIL, Not(GAS)))),
        ("(نفط)-غاز", AllOf((OIL, Not(GAS)))),
        ('"نفط"-غاز', AllOf((Words("نفط", quoted=True), Not(GAS)))),
        ("نفط AND NOT غاز", AllOf((OIL, Not(GAS)))),
        ("-(نفط غاز)", Not(AllOf((OIL, GAS)))),
        ("نفط - غاز ؟!", AllOf((OIL, GAS))),
        ("كوفيد-19", Words("كوفيد-19")),
        ("«نفط OR غاز»", Words("نفط OR غاز", quoted=True)),
        ("-“نفط”", Not(Words("نفط", quoted=True))),
        ("نفط -عبد الله", AllOf((OIL, Not(Words("عبد الله"))))),
    ],
)
def test_a_query_is_read_as_a_tree(text, tree):
    assert read_query(text) == tree


@pytest.mark.parametrize(
    ("text", "fault", "position"),
    [
        ("؟!", Fault.NO_WORD, 1),
        ('نفط "غاز', Fault.OPEN_QUOTE, 5),
        ("نفط (غاز OR فحم", Fault.OPEN_BRACKET, 5),
        ("نفط) غاز", Fault.STRAY_BRACKET, 4),
        ("OR نفط", Fault.NOTHING_BEFORE, 1),
        ("نفط OR AND غاز", Fault.NOTHING_BEFORE, 8),
        ("نفط ()", Fault.NOTHING_BEFORE, 6),
        ("نفط أو", Fault.NOTHING_AFTER, 5),
        ("ن" * 2_001, Fault.TOO_LONG, 2_001),
        ("(" * 900 + "نفط", Fault.TOO_DEEP, 11),
        ("NOT " * 400 + "نفط", Fault.TOO_DEEP, 41),
        ("مصر " * 400, Fault.TOO_MANY_FORMS, 1),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_unreadable_query_says_where_and_why_in_both_languages(text, fault, position):
    with pytest.raises(QueryError) as refused:
        read_query(text)
    error = refused.value
    assert (error.fault, error.position) == (fault, position)
    assert not Speaker("ar", None).gettext(fault.value, **error.values)[0].isascii()


def test_any_text_is_read_or_refused():
    chance, pieces = random.Random(1), [*'()"«»- \0،', "OR", "NOT", "AND", "و", "نفط", "عبد", " "]
    outcomes = set()
    for _ in range(3_000):
        try:
            outcomes.add(type(read_query("".join(chance.choices(pieces, k=chance.randrange(9))))))
        except QueryError as error:
            outcomes.add(error.fault)
    assert {Words, AllOf, Not, Fault.OPEN_BRACKET} <= outcomes


def test_a_pasted_headline_finds_itself(newsroom):
    titles = [
        "وزير النقل لـ«الصحيفة»: لا تأجيل.. والمشروع (قائم) 100%",
        'المدرب: "لن أستقيل - والفريق بخير رغم الخسارة',
        "خمس نصائح للسفر: 1) احجز مبكراً وقارن الأسعار",
        "Oil or gas? Aramco's chief does not say",
    ]
    newsroom.store(*map(Item, titles))
    for title in newsroom.titles():
        assert found(newsroom, title) == {title}


def test_matches_are_placed_in_the_text_as_it_is_written():
    text = "قال عبدُ الله إن الوفد القطريّ، لا النفط، وصل"
    matches = matches_in(read_query("عبدالله قطر -نفط"), text)
    assert [text[start:end] for start, end, _ in matches] == ["عبدُ الله", "القطريّ"]


MEANINGS = {
    "نفط": ["نفط", "بالنفط"],
    "ترامب": ["ترامب", "وترمب"],
    '"ترمب"': ["وترمب"],
    "قطر": ["قطر", "القطرية"],
    '"قطر"': ["قطر"],
    "عبدالله": ["عبد الله", "عبدالله"],
    '"ميناء جدة"': ["بميناء جدة"],
    "aramco": ["Aramco"],
    "غائب": [],
}


def random_query(chance, depth):
    """The text of a query, and a function that says whether it matches a set of pieces."""
    if not depth or chance.random() < 0.2:
        text = chance.choice(list(MEANINGS))
        return text, lambda pieces: not pieces.isdisjoint(MEANINGS[text])
    (left, is_left), (right, is_right) = (random_query(chance, depth - 1) for _ in range(2))
    return chance.choice(
        [
            (f"({left} {right})", lambda pieces: is_left(pieces) and is_right(pieces)),
            (f"({left} OR {right})", lambda pieces: is_left(pieces) or is_right(pieces)),
            (f"NOT {left}", lambda pieces: not is_left(pieces)),
        ]
    )


def test_the_database_agrees_with_plain_logic_even_after_pruning(newsroom):
    chance = random.Random(2)
    pieces = sorted({piece for meant in MEANINGS.values() for piece in meant})
    chosen = [chance.sample(pieces, chance.randrange(5)) for _ in range(60)]
    titles = [" ".join(["خبر جديد", *each, str(n)]) for n, each in enumerate(chosen)]
    newsroom.store(*(Item(title, published=NOON) for title in titles))
    expected = {}
    for number in range(120):
        text, matches = random_query(chance, 3)
        wanted = {title for title, each in zip(titles, chosen, strict=True) if matches(set(each))}
        assert found(newsroom, text, start=NOON if number % 2 else None) == wanted, text
        expected[Scope(query=read_query(text))] = len(wanted)
    assert sum(prune(newsroom.database, NOON + minutes(1), expected)) == len(titles)
    with newsroom.database.read() as connection:
        assert {each: len(counted(connection, Selection(each))) for each in expected} == expected
