"""The pack multi, read from its folder in the repository. The sentences are model-written."""

import pytest

import twinarc
from twinarc.evaluation.assessment import assess
from twinarc.model.defaults import MULTI_LANGUAGES
from twinarc.model.language_codes import english_names

from support import EWT, ROOT, needs_shared

FOLDER = ROOT / "packs/multi/twinarc_model_multi"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the source distribution has no packs")
HEBREW = pytest.mark.xfail(reason="one Hebrew word in ten is cut wrongly", strict=True)

# Two sentences, and the root and subject of the first.
PARAGRAPHS = {
    "ar": ("اشترى المعلم سيارة جديدة. سافر إلى المدينة في الصباح.", "اشترى", "المعلم"),
    "cs": ("Moje sestra koupila nové auto. Zítra s ním pojede k moři.", "koupila", "sestra"),
    "da": ("Min søster købte en ny bil. Hun kører ud til havet i weekenden.", "købte", "søster"),
    "de": ("Meine Schwester kaufte ein Auto. Morgen fährt sie weg.", "kaufte", "Schwester"),
    "el": ("Η αδελφή μου αγόρασε ένα αυτοκίνητο. Αύριο θα φύγει.", "αγόρασε", "αδελφή"),
    "en": ("My sister bought a new car. Tomorrow she is driving to the sea.", "bought", "sister"),
    "es": ("Mi hermana compró un coche nuevo. Mañana se va a la playa.", "compró", "hermana"),
    "fa": ("معلم یک ماشین جدید خرید. او فردا به تهران می\u200cرود.", "خرید", "معلم"),
    "fi": ("Opettaja osti uuden auton. Huomenna hän ajaa meren rannalle.", "osti", "Opettaja"),
    "fr": ("Ma sœur a acheté une voiture. Demain, elle part à la mer.", "acheté", "sœur"),
    "he": ("המורה קנתה מכונית חדשה. מחר היא נוסעת לים.", "קנתה", "מורה"),
    "hi": ("शिक्षक ने नई गाड़ी खरीदी। वह कल दिल्ली जाएगा।", "खरीदी", "शिक्षक"),
    "hr": ("Moja sestra je kupila novi auto. Sutra će putovati na more.", "kupila", "sestra"),
    "id": ("Kakak saya membeli mobil baru. Besok dia akan pergi ke pantai.", "membeli", "Kakak"),
    "it": ("Mia sorella ha comprato una macchina. Domani parte presto.", "comprato", "sorella"),
    "ja": ("先生が新しい車を買った。明日は海へ行く予定だ。", "買っ", "先生"),
    "ko": ("언니가 새 자동차를 샀다. 내일은 바다에 간다.", "샀다", "언니가"),
    "nl": ("Mijn zus kocht een nieuwe auto. Morgen rijdt ze naar zee.", "kocht", "zus"),
    "no": ("Læreren kjøpte en ny bil. Hun skal kjøre til sjøen etter jobb.", "kjøpte", "Læreren"),
    "pl": ("Moja siostra kupiła nowy samochód. Jutro jedzie nad morze.", "kupiła", "siostra"),
    "pt": ("A minha irmã comprou um carro novo. Amanhã vai viajar com ele.", "comprou", "irmã"),
    "ro": ("Sora mea a cumpărat o mașină nouă. Mâine pleacă la mare.", "cumpărat", "Sora"),
    "ru": ("Моя сестра купила новую машину. Завтра она поедет на море.", "купила", "сестра"),
    "sk": ("Moja sestra kúpila nové auto. Zajtra s ním pôjde k moru.", "kúpila", "sestra"),
    "sl": ("Moja sestra je kupila nov avto. Jutri se bo peljala domov.", "kupila", "sestra"),
    "sv": ("Min syster köpte en ny bil. I morgon åker hon till havet.", "köpte", "syster"),
    "tr": ("Öğretmen yeni bir araba aldı. Yarın denize gidecek.", "aldı", "Öğretmen"),
    "uk": ("Моя сестра купила нову машину. Завтра вона поїде на море.", "купила", "сестра"),
    "vi": ("Tôi mua một chiếc xe mới. Ngày mai tôi sẽ đi biển.", "mua", "Tôi"),
    "zh": ("老师买了一辆新车。他明天要去海边。", "买", "老师"),
}


@pytest.fixture(scope="module")
def multi():
    return twinarc.load(FOLDER, threads=1)


def test_it_is_small_and_has_the_languages_that_messages_promise(multi):
    assert max(file.stat().st_size for file in FOLDER.iterdir()) < 100_000_000
    assert "simplemma" in (FOLDER.parent / "pyproject.toml").read_text("utf-8")
    assert len(multi.spec.treebanks) == len(MULTI_LANGUAGES)
    assert sorted(multi.languages) == MULTI_LANGUAGES == sorted(PARAGRAPHS)
    assert multi.spec.tree.calibration.is_fitted


def test_its_card_credits_a_treebank_of_each_language():
    card = (FOLDER / "MODEL_CARD.md").read_text("utf-8")
    for code in MULTI_LANGUAGES:
        names = (name.removeprefix("modern ").title() for name in english_names()[code])
        assert any(f"UD_{name}-" in card for name in names), code


@pytest.mark.parametrize(
    "language", [pytest.param(code, marks=HEBREW if code == "he" else ()) for code in PARAGRAPHS]
)
def test_it_finds_the_language_the_sentences_and_who_did_what(multi, language):
    text, root, subject = PARAGRAPHS[language]
    first, second = multi(text).sentences
    assert first.language == second.language == language
    assert first.root.form == root
    assert [word.form for word in first.root.children if word.deprel == "nsubj"] == [subject]


def test_a_mix_of_its_own_languages_is_not_called_foreign(multi):
    assert not multi("\n\n".join(text for text, _, _ in PARAGRAPHS.values())).notices


def test_each_paragraph_is_parsed_as_if_it_stood_alone(multi):
    texts = [text for text, _, _ in PARAGRAPHS.values()]

    def analysis(sentences):
        return [(s.language, [(w.form, w.lemma, w.head) for w in s.words]) for s in sentences]

    alone = [sentence for text in texts for sentence in multi(text).sentences]
    assert analysis(multi("\n\n".join(texts)).sentences) == analysis(alone)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("de", "Der Hund liegt im Garten.", "Der Hund liegt in dem Garten ."),
        ("de", "Wir fahren aufs Land.", "Wir fahren auf das Land ."),
        ("de", "Er mag z.B. Äpfel.", "Er mag z.B. Äpfel ."),
        ("fr", "Il parle du film aux amis.", "Il parle de le film à les amis ."),
        ("es", "Vengo del mercado.", "Vengo de el mercado ."),
        ("es", "Dámelo ahora.", "Da me lo ahora ."),
        ("pt", "Disse-lhe a verdade no carro.", "Disse lhe a verdade em o carro ."),
        ("it", "Il dott. Rossi è nella stanza.", "Il dott. Rossi è in la stanza ."),
        ("es", "Llámame con el pañuelo.", "Llama me con el pañuelo ."),
        ("it", "Chiamami domani.", "Chiama mi domani ."),
        ("de", "Sie feiert ihren 18. Geburtstag.", "Sie feiert ihren 18. Geburtstag ."),
        ("he", "הכלב רץ בגינה.", "ה כלב רץ ב גינה ."),
        pytest.param("he", "הילד ישן בבית.", "ה ילד ישן ב בית .", marks=HEBREW),
        ("zh", "妹妹想买西瓜。", "妹妹 想 买 西瓜 。"),
        ("en", "She didn't go.", "She did n't go ."),
    ],
)
def test_contractions_and_abbreviations_follow_the_language(multi, language, text, words):
    (sentence,) = multi(text, language=language).sentences
    assert [word.form for word in sentence.words] == words.split()


@pytest.mark.parametrize(
    ("language", "text", "form", "lemma"),
    [
        ("de", "Seid ihr fertig?", "Seid", "sein"),
        ("es", "Hierve el agua.", "Hierve", "hervir"),
        ("fi", "Avain on kädessä.", "kädessä", "käsi"),
        ("pt", "Eu durmo cedo.", "durmo", "dormir"),
        ("ru", "Я пью во\u0301ду.", "во\u0301ду", "вода"),
        ("tr", "Dün Bursa'ya gittik.", "Bursa'ya", "Bursa"),
    ],
)
def test_lemmas_of_everyday_speech_are_real_words(multi, language, text, form, lemma):
    assert {w.form: w.lemma for w in multi(text, language=language).words}[form] == lemma


def test_a_closing_quotation_mark_stays_with_its_chinese_sentence(multi):
    sentences = multi("他说：“我明天去北京。”大家都很高兴。", language="zh").sentences
    assert [sentence.text for sentence in sentences] == ["他说：“我明天去北京。”", "大家都很高兴。"]


@needs_shared
@pytest.mark.parametrize(("treebank", "floor"), [("en_ewt", 85), ("pt_bosque", 85), ("vi_vtb", 60)])
def test_it_keeps_its_floor_on_a_tenth_of_dev(multi, treebank, floor):
    sentences = twinarc.read(EWT.parent / treebank / "dev.conllu.gz").sentences[::10]
    assert assess(multi.in_language(treebank), sentences, raw=False)["LAS"].f1 >= floor
