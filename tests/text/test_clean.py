import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.text.clean import MAX_TITLE_CHARACTERS, clean_title, plain_text, title_fault

TITLE = "وزير الصحة يفتتح مستشفى جديدا في جازان"
OWN = ["Al-Riyadh"]


@pytest.mark.parametrize(
    "raw",
    [
        "\u202b{}\u202c\u200f",
        "  {}\n\t",
        "<b>{}</b><br/>",
        "&lt;p&gt;{}&lt;/p&gt;",
        "&amp;lt;b&amp;gt;{}&amp;nbsp;",
        "<![CDATA[{}]]>",
        "{}<script>alert(1)</script>",
        "{}&#0;\x00",
        "\x1b[32m{}\x1b[0m",
        "{} - الرياض",
        "{} | جريدة الرياض",
        "{} – صحيفة الرياض الإلكترونية",
        "{} - alriyadh.com",
        "{} - BBC News عربي",
        "{} - سكاي نيوز عربية",
        "{} (رويترز)",
        "الرياض | {}",
        "بالفيديو.. {}",
        "بالفيديو والصور: {}",
        "بالصور {}",
        "شاهد | {}",
        "شاهد.. بالصور.. {}",
        "فيديو - {}",
        "فيديو حصري.. {}",
        "بالصور والوثائق.. {}",
        "إنفوجرافيك… {}",
        "[فيديو] {}",
        "{} (صور + فيديو)",
        "{}.. صور",
        "{} (وثيقة)",
        "{} (فيديو) - الرياض",
        "{}.. بقلم: سعد الحربي",
        "{} | بقلم د. سعد الحربي",
        "بقلم سعد الحربي: {}",
        "الرياض - واس: {}",
        "أبو ظبي (رويترز) - {}",
        "دبي - العربية.نت: {}",
        "جدة - «الرياض»: {}",
        "عام / {}",
    ],
)
def test_markup_and_decoration_are_removed(raw):
    assert clean_title(raw.format(TITLE), OWN) == TITLE


@pytest.mark.parametrize(
    "title",
    [
        "انطلاق اجتماع تركي - عراقي لبحث ملف المياه",
        "إغلاق طريق جدة - الرياض",
        "تدشين رحلات مكة المكرمة - الرياض",
        "حادث بطريق الدمام - الرياض",
        "تأجيل مباراة الهلال - الرياض",
        "جدة - الرياض",
        "تعادل في قمة الأهلي - الاتحاد",
        "شاهد عيان يروي تفاصيل حريق السوق",
        "شاهد: رأيت السائق يفر من المكان",
        "الشاهد: الحكومة باقية",
        "صور جوية تكشف حجم الفيضان",
        "صور: ثلاث غارات على أطراف المدينة",
        "ازدحام على طريق صيدا - صور",
        "غارات جديدة على (صور)",
        "وثيقة: الشركة علمت بالخلل منذ عام",
        "رويترز: استئناف المحادثات غدا",
        "وزير النقل في حديث لـ(واس)",
        "تونس - الوزير: لا زيادة في الأسعار",
        "مسؤول لـ«الشرق الأوسط»: الاتفاق قريبٌ جداً",
        "مصر.. اكتشاف مقبرة أثرية",
        "عاجل: إغلاق المطار",
        "رواية جديدة بقلم كاتب شاب",
        "أرباح AT&T و R&copy تتجاوز 5 < 7",
        "افتتاح مهرجان <ليالي الصيف>",
        "عائلة 👨\u200d👩\u200d👧 تفوز بالجائزة",
        "-5 درجات في طريف",
        "بالفيديو",
    ],
)
def test_real_wording_is_untouched(title):
    assert clean_title(title, OWN) == title


def test_a_name_that_is_also_a_place_is_a_suffix_only_on_its_own_feed():
    assert clean_title(f"{TITLE} - الرياض", ["Okaz"]) == f"{TITLE} - الرياض"


def test_an_unknown_outlet_is_recognised_by_its_feeds_title():
    assert clean_title(f"{TITLE} - نبض الساحل", ["Coast", "صحيفة نبض الساحل | رياضة"]) == TITLE


def test_presentation_forms_become_letters():
    assert clean_title("\ufee3\ufebc\ufeae") == "مصر"


def test_an_emoji_sent_as_two_references_is_joined():
    assert clean_title("فوز &#55357;&#56832; &#55357;") == "فوز 😀"


@pytest.mark.parametrize("raw", ["", " \u200f ", "<br>", "...", "&nbsp;"])
def test_a_title_with_no_words_is_empty(raw):
    assert clean_title(raw) == ""


def test_paragraphs_do_not_run_together():
    assert plain_text("<p>أولا</p><p>ثان<b>يا</b></p><style>p{}</style>") == "أولا ثانيا"


@pytest.mark.parametrize(
    "raw",
    [
        TITLE.encode().decode("cp1256"),
        TITLE.encode().decode("latin-1"),
        TITLE.encode("cp1256").decode("latin-1"),
        TITLE.encode("iso8859_6").decode("cp1256"),
        TITLE.encode("ascii", "replace").decode(),
        "وزير \ufffdلصحة",
    ],
)
def test_a_garbled_title_is_a_fault(raw):
    assert "garbled" in title_fault(raw)


@pytest.mark.parametrize("raw", ["ماذا حدث???", "«النفط» و«الحظ»", "Été à Béjaïa", "الضغط… والخط…"])
def test_unusual_signs_are_not_garbling(raw):
    assert title_fault(raw) is None


def test_the_title_limit_is_inclusive():
    assert title_fault("ب" * MAX_TITLE_CHARACTERS) is None
    assert "longer" in title_fault("ب" * (MAX_TITLE_CHARACTERS + 1))


PIECES = [*"&;#<>()[]|:-/ .\u200f\u200d\x00\ud83d", "amp", "lt", "b", "..", " - ", "الرياض", "صور"]
PIECES += ["بالفيديو", "واس", "بقلم", "طريق", "خبر", "&#x200f;", "\ufefb"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_cleaning_is_total_and_idempotent(raw):
    title = clean_title(raw, OWN)
    assert clean_title(title, OWN) == title
    assert b"\x00" not in title.encode()
