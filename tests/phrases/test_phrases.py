import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twinarc
from twinarc import Sentence, Token, Word

from support import EWT, needs_shared, rows, sentences_of

FIN, INF = "VerbForm=Fin", "VerbForm=Inf"
PART, PASS = "Tense=Past|VerbForm=Part", "Tense=Past|VerbForm=Part|Voice=Pass"
NEG, REL = "Polarity=Neg", "PronType=Rel"


def tree(text):
    """A sentence from words written as form/UPOS/head/relation, then FEATS or a NER mark."""
    words = []
    for number, item in enumerate(text.split(), 1):
        form, upos, head, deprel, *feats = item.split("/")
        feats = feats[0] if feats else None
        extra = {"misc" if feats and feats.startswith("NER=") else "feats": feats}
        words.append(Word(number, form, upos=upos, head=int(head), deprel=deprel, **extra))
    return Sentence([Token(word.form, [word]) for word in words])


def said(sentence):
    return [
        f"{t.subject or '-'}, {'NOT ' * t.negated}{t.verb or '-'}, {t.object or '-'}"
        for t in sentence.triples
    ]


CLAUSES = {
    "negation": (
        f"Bob/PROPN/4/nsubj did/AUX/4/aux not/PART/4/advmod/{NEG} eat/VERB/0/root cake/NOUN/4/obj",
        ["Bob, NOT eat, cake"],
    ),
    "negation without features": (
        "Jan/PROPN/2/nsubj eet/VERB/0/root geen/DET/4/det taart/NOUN/2/obj",
        ["Jan, NOT eet, geen taart"],
    ),
    "negation inside the verb": (
        f"Jan/PROPN/2/nsubj nespí/VERB/0/root/{NEG}",
        ["Jan, NOT nespí, -"],
    ),
    "a negative adjective": (
        f"Jan/PROPN/3/nsubj je/AUX/3/cop nemocný/ADJ/0/root/{NEG}",
        ["Jan, je, nemocný"],
    ),
    "no longer": (
        "It/PRON/4/nsubj no/ADV/3/advmod longer/ADV/4/advmod works/VERB/0/root",
        ["It, NOT works, -"],
    ),
    "not only": (
        "Bob/PROPN/4/nsubj not/PART/4/advmod only/ADV/4/advmod sang/VERB/0/root",
        ["Bob, sang, -"],
    ),
    "ne que": (
        f"Il/PRON/3/nsubj ne/ADV/3/advmod/{NEG} boit/VERB/0/root que/ADV/3/advmod/{NEG} "
        "ça/PRON/3/obj",
        ["Il, boit, ça"],
    ),
    "a negated conjunct": (
        "Bob/PROPN/2/nsubj ate/VERB/0/root cake/NOUN/2/obj not/PART/5/advmod pie/NOUN/3/conj",
        ["Bob, ate, cake", "Bob, NOT ate, pie"],
    ),
    "negation over or": (
        "Bob/PROPN/3/nsubj never/ADV/3/advmod eat/VERB/0/root or/CCONJ/5/cc drink/VERB/3/conj",
        ["Bob, NOT eat, -", "Bob, NOT drink, -"],
    ),
    "negation stops at but": (
        "It/PRON/4/nsubj is/AUX/4/cop not/PART/4/advmod cheap/ADJ/0/root but/CCONJ/7/cc "
        "very/ADV/7/advmod good/ADJ/4/conj",
        ["It, NOT is, cheap", "It, is, very good"],
    ),
    "passive": (
        "Cake/NOUN/3/nsubj:pass was/AUX/3/aux:pass eaten/VERB/0/root by/ADP/5/case "
        "Bob/PROPN/3/obl:agent",
        ["Bob, eaten, Cake"],
    ),
    "passive without agent": (
        "It/PRON/3/nsubj:pass was/AUX/3/aux:pass done/VERB/0/root by/ADP/5/case noon/NOUN/3/obl",
        ["-, done, It"],
    ),
    "passive by feature": (
        f"Kagen/NOUN/2/nsubj spises/VERB/0/root/{FIN}|Voice=Pass af/ADP/4/case Bo/PROPN/2/obl",
        ["Bo, spises, Kagen"],
    ),
    "passive participle tagged as adjective": (
        f"Dům/NOUN/3/nsubj:pass byl/AUX/3/aux:pass postaven/ADJ/0/root/{PASS} "
        "Janem/PROPN/3/obl:arg/Case=Ins",
        ["Janem, postaven, Dům"],
    ),
    "a passive subject on an active verb": (
        f"Bob/PROPN/2/nsubj:pass left/VERB/0/root/{FIN}",
        ["Bob, left, -"],
    ),
    "coordinated passives": (
        f"It/PRON/3/nsubj:pass was/AUX/3/aux:pass baked/VERB/0/root and/CCONJ/5/cc "
        f"iced/VERB/3/conj/{PART} by/ADP/7/case Ann/PROPN/5/obl:agent",
        ["Ann, baked, It", "Ann, iced, It"],
    ),
    "a passive and an active": (
        "He/PRON/3/nsubj:pass was/AUX/3/aux:pass caught/VERB/0/root and/CCONJ/5/cc "
        f"confessed/VERB/3/conj/{FIN}",
        ["-, caught, He", "He, confessed, -"],
    ),
    "coordinated arguments": (
        "Bob/PROPN/4/nsubj and/CCONJ/3/cc Ann/PROPN/1/conj like/VERB/0/root tea/NOUN/4/obj "
        "and/CCONJ/7/cc jam/NOUN/5/conj",
        ["Bob, like, tea", "Bob, like, jam", "Ann, like, tea", "Ann, like, jam"],
    ),
    "a shared object": (
        "Bob/PROPN/2/nsubj bought/VERB/0/root and/CCONJ/4/cc ate/VERB/2/conj it/PRON/2/obj",
        ["Bob, bought, it", "Bob, ate, it"],
    ),
    "an unshared object": (
        "Bob/PROPN/2/nsubj ate/VERB/0/root it/PRON/2/obj and/CCONJ/5/cc left/VERB/2/conj",
        ["Bob, ate, it", "Bob, left, -"],
    ),
    "subject control under negation": (
        "Bob/PROPN/3/nsubj never/ADV/3/advmod tried/VERB/0/root to/PART/5/mark eat/VERB/3/xcomp "
        "it/PRON/5/obj",
        ["Bob, NOT tried, -", "Bob, NOT eat, it"],
    ),
    "object control": (
        "Ann/PROPN/2/nsubj told/VERB/0/root Bob/PROPN/2/iobj to/PART/5/mark go/VERB/2/xcomp",
        ["Ann, told, Bob", "Bob, go, -"],
    ),
    "promise": (
        "We/PRON/2/nsubj promise/VERB/0/root Bob/PROPN/2/iobj to/PART/5/mark go/VERB/2/xcomp",
        ["We, promise, Bob", "We, go, -"],
    ),
    "control by a passive": (
        "Bob/PROPN/3/nsubj:pass was/AUX/3/aux:pass told/VERB/0/root to/PART/5/mark go/VERB/3/xcomp",
        ["-, told, Bob", "Bob, go, -"],
    ),
    "purpose": (
        f"Bob/PROPN/2/nsubj left/VERB/0/root to/PART/4/mark buy/VERB/2/advcl/{INF} tea/NOUN/4/obj",
        ["Bob, left, -", "Bob, buy, tea"],
    ),
    "relative pronoun": (
        f"Männer/NOUN/0/root die/PRON/4/nsubj/{REL} Tee/NOUN/4/obj trinken/VERB/1/acl",
        ["Männer, trinken, Tee"],
    ),
    "relative clause on one conjunct": (
        f"men/NOUN/0/root who/PRON/3/nsubj/{REL} left/VERB/1/acl:relcl and/CCONJ/5/cc "
        "women/NOUN/1/conj",
        ["men, left, -"],
    ),
    "relative clause on a negated predicate": (
        "I/PRON/4/nsubj am/AUX/4/cop not/PART/4/advmod someone/PRON/0/root "
        f"who/PRON/6/nsubj/{REL} lies/VERB/4/acl:relcl",
        ["I, NOT am, someone who lies", "someone, lies, -"],
    ),
    "object gap under an infinitive": (
        "books/NOUN/0/root I/PRON/3/nsubj want/VERB/1/acl:relcl to/PART/5/mark read/VERB/3/xcomp",
        ["I, want, -", "I, read, books"],
    ),
    "object gap with a dropped subject": (
        "libro/NOUN/0/root que/SCONJ/3/mark compré/VERB/1/acl:relcl/Person=1",
        ["-, compré, libro"],
    ),
    "stranded preposition": (
        "house/NOUN/0/root I/PRON/3/nsubj live/VERB/1/acl:relcl in/ADP/3/obl",
        ["I, live, -"],
    ),
    "circumstance": ("day/NOUN/0/root we/PRON/3/nsubj met/VERB/1/acl:relcl", ["we, met, -"]),
    "relative clause before its noun": (
        "本/NOUN/3/obj を/ADP/1/case 読む/VERB/4/acl 人/NOUN/0/root",
        ["人, 読む, 本"],
    ),
    "reduced passive": (f"cake/NOUN/0/root eaten/VERB/1/acl/{PART}", ["-, eaten, cake"]),
    "particle": (
        "Ann/PROPN/2/nsubj picked/VERB/0/root it/PRON/2/obj up/ADP/2/compound:prt",
        ["Ann, picked up, it"],
    ),
    "copula with a preposition": (
        "It/PRON/4/nsubj is/AUX/4/cop in/ADP/4/case Rome/PROPN/0/root",
        ["It, is, in Rome"],
    ),
    "no copula": ("Он/PRON/2/nsubj врач/NOUN/0/root", ["Он, -, врач"]),
    "a clause as predicate": (
        "Trouble/NOUN/5/nsubj:outer is/AUX/5/cop that/SCONJ/5/mark he/PRON/5/nsubj "
        "left/VERB/0/root",
        ["Trouble, is, that he left", "he, left, -"],
    ),
    "a state as object": (
        "Soup/NOUN/2/nsubj tasted/VERB/0/root awful/ADJ/2/xcomp",
        ["Soup, tasted, awful"],
    ),
    "a negative circumstance": (
        "By/ADP/3/case no/DET/3/det means/NOUN/5/obl Bob/PROPN/5/nsubj won/VERB/0/root",
        ["Bob, NOT won, -"],
    ),
    "a negative noun that denies nothing": (
        "Bob/PROPN/2/nsubj left/VERB/0/root for/ADP/5/case no/DET/5/det reason/NOUN/2/obl",
        ["Bob, left, -"],
    ),
    "perception under negation": (
        "I/PRON/3/nsubj never/ADV/3/advmod hear/VERB/0/root Bob/PROPN/3/obj sing/VERB/3/xcomp",
        ["I, NOT hear, Bob", "Bob, sing, -"],
    ),
    "failing": (
        "We/PRON/2/nsubj fail/VERB/0/root to/PART/4/mark pay/VERB/2/xcomp",
        ["We, fail, -", "We, NOT pay, -"],
    ),
    "not failing": (
        "We/PRON/3/nsubj never/ADV/3/advmod fail/VERB/0/root to/PART/5/mark pay/VERB/3/xcomp",
        ["We, NOT fail, -", "We, pay, -"],
    ),
    "preventing": (
        "We/PRON/2/nsubj stop/VERB/0/root Bob/PROPN/2/obj from/SCONJ/5/mark going/VERB/2/advcl",
        ["We, stop, Bob", "Bob, NOT going, -"],
    ),
    "a relative clause on a negative subject": (
        f"Nobody/PRON/4/nsubj who/PRON/3/nsubj/{REL} cheats/VERB/1/acl:relcl wins/VERB/0/root",
        ["Nobody, cheats, -", "Nobody, NOT wins, -"],
    ),
    "an infinitive whose object is the subject": (
        "It/PRON/3/nsubj is/AUX/3/cop easy/ADJ/0/root to/PART/5/mark use/VERB/3/advcl",
        ["It, is, easy to use", "-, use, It"],
    ),
    "a name among conjuncts": (
        "Acme/PROPN/6/nsubj and/CCONJ/3/cc Hill/PROPN/1/conj &/CCONJ/5/cc Dale/PROPN/1/conj "
        "sued/VERB/0/root",
        ["Acme, sued, -", "Hill & Dale, sued, -"],
    ),
    "a name by its singular verb": (
        "Hill/PROPN/4/nsubj and/CCONJ/3/cc Dale/PROPN/1/conj sues/VERB/0/root/Tense=Pres",
        ["Hill and Dale, sues, -"],
    ),
    "a noun's modifiers": (
        "kings/NOUN/4/nsubj of/ADP/3/case France/PROPN/1/nmod ruled/VERB/0/root",
        ["kings of France, ruled, -"],
    ),
    "an entity is one name": (
        "Hill/PROPN/4/nsubj/NER=B-ORG and/CCONJ/3/cc/NER=I-ORG Dale/PROPN/1/conj/NER=I-ORG "
        "sued/VERB/0/root Ann/PROPN/4/obj/NER=B-PER and/CCONJ/7/cc Bob/PROPN/5/conj/NER=B-PER",
        ["Hill and Dale, sued, Ann", "Hill and Dale, sued, Bob"],
    ),
    "an entity among conjuncts": (
        "Peru/PROPN/6/nsubj/NER=B-LOC and/CCONJ/3/cc Ur/PROPN/1/conj/NER=B-LOC "
        "and/CCONJ/5/cc/NER=I-LOC Ai/PROPN/1/conj/NER=I-LOC won/VERB/0/root",
        ["Peru, won, -", "Ur and Ai, won, -"],
    ),
    "an entity is whole": (
        "Moody/PROPN/3/nsubj/NER=B-ORG 's/PART/1/case/NER=I-ORG won/VERB/0/root",
        ["Moody 's, won, -"],
    ),
    "a bound on a number": (
        "at/ADP/2/case least/ADJ/3/nmod 9/NUM/4/nummod men/NOUN/5/nsubj left/VERB/0/root",
        ["at least 9 men, left, -"],
    ),
    "not everyone": (
        "Not/PART/2/advmod all/DET/3/nsubj left/VERB/0/root",
        ["Not all, NOT left, -"],
    ),
    "a clause inside a phrase": (
        "ways/NOUN/6/nsubj it/PRON/3/nsubj works/VERB/1/acl in/ADP/5/case Peru/PROPN/1/nmod "
        "vary/VERB/0/root",
        ["it, works, -", "ways it works in Peru, vary, -"],
    ),
    "have to is a modal": (
        "We/PRON/2/nsubj have/VERB/0/root to/PART/4/mark pay/VERB/2/xcomp",
        ["We, pay, -"],
    ),
    "yet to": (
        "We/PRON/2/nsubj have/VERB/0/root yet/ADV/2/advmod to/PART/5/mark pay/VERB/2/xcomp",
        ["We, have, -", "We, NOT pay, -"],
    ),
    "instead of": (
        "He/PRON/2/nsubj left/VERB/0/root instead/ADV/5/mark of/SCONJ/3/fixed paying/VERB/2/advcl",
        ["He, left, -", "He, NOT paying, -"],
    ),
    "too … to": (
        "He/PRON/4/nsubj is/AUX/4/cop too/ADV/4/advmod ill/ADJ/0/root to/PART/6/mark "
        "go/VERB/4/advcl",
        ["He, is, too ill to go", "He, NOT go, -"],
    ),
    "little did": (
        "Little/ADV/4/advmod did/AUX/4/aux he/PRON/4/nsubj know/VERB/0/root",
        ["he, NOT know, -"],
    ),
    "a doubt": (
        "I/PRON/4/nsubj do/AUX/4/aux not/PART/4/advmod think/VERB/0/root it/PRON/6/nsubj "
        "works/VERB/4/ccomp",
        ["I, NOT think, -", "it, NOT works, -"],
    ),
    "a surprise": (
        "I/PRON/4/nsubj can/AUX/4/aux not/PART/4/advmod believe/VERB/0/root it/PRON/6/nsubj "
        "works/VERB/4/ccomp",
        ["I, NOT believe, -", "it, works, -"],
    ),
    "nobody's belief": (
        "Nobody/PRON/2/nsubj think/VERB/0/root it/PRON/4/nsubj works/VERB/2/ccomp",
        ["Nobody, NOT think, -", "it, NOT works, -"],
    ),
    "nothing prevents": (
        "Nothing/PRON/2/nsubj stop/VERB/0/root Bob/PROPN/2/obj from/SCONJ/5/mark "
        "going/VERB/2/advcl",
        ["Nothing, NOT stop, Bob", "Bob, going, -"],
    ),
    "negation over infinitives with and": (
        "You/PRON/4/nsubj may/AUX/4/aux not/PART/4/advmod copy/VERB/0/root and/CCONJ/6/cc "
        f"sell/VERB/4/conj/{INF}",
        ["You, NOT copy, -", "You, NOT sell, -"],
    ),
    "a negator on the first infinitive alone": (
        "We/PRON/2/nsubj chose/VERB/0/root not/PART/5/advmod to/PART/5/mark go/VERB/2/xcomp "
        f"and/CCONJ/8/cc to/PART/8/mark rest/VERB/5/conj/{INF}",
        ["We, chose, -", "We, NOT go, -", "We, rest, -"],
    ),
    "rather than": (
        "We/PRON/2/nsubj ate/VERB/0/root cake/NOUN/2/obj rather/ADV/6/cc than/ADP/4/fixed "
        "pie/NOUN/3/conj",
        ["We, ate, cake", "We, NOT ate, pie"],
    ),
    "denying a deed": (
        "We/PRON/2/nsubj deny/VERB/0/root smoking/VERB/2/xcomp",
        ["We, deny, -", "We, NOT smoking, -"],
    ),
    "cannot help": (
        "I/PRON/4/nsubj can/AUX/4/aux not/PART/4/advmod help/VERB/0/root crying/VERB/4/xcomp",
        ["I, NOT help, -", "I, crying, -"],
    ),
    "cannot wait": (
        "I/PRON/4/nsubj can/AUX/4/aux not/PART/4/advmod wait/VERB/0/root to/PART/6/mark "
        "go/VERB/4/advcl",
        ["I, NOT wait, -", "I, go, -"],
    ),
    "impossible": (
        "It/PRON/3/expl is/AUX/3/cop impossible/ADJ/0/root to/PART/5/mark fix/VERB/3/csubj "
        "it/PRON/5/obj",
        ["to fix it, is, impossible", "-, NOT fix, it"],
    ),
    "not true": (
        "It/PRON/4/expl is/AUX/4/cop not/PART/4/advmod true/ADJ/0/root we/PRON/6/nsubj "
        "left/VERB/4/csubj",
        ["we left, NOT is, true", "we, NOT left, -"],
    ),
    "too … for someone to": (
        "It/PRON/4/nsubj is/AUX/4/cop too/ADV/4/advmod hot/ADJ/0/root for/SCONJ/8/mark "
        "me/PRON/8/nsubj to/PART/8/mark sleep/VERB/4/advcl",
        ["It, is, too hot", "me, NOT sleep, -"],
    ),
    "no right to": (
        "You/PRON/2/nsubj have/VERB/0/root no/DET/4/det right/NOUN/2/obj to/PART/6/mark "
        "copy/VERB/4/acl it/PRON/6/obj",
        ["You, NOT have, no right to copy it", "-, NOT copy, it"],
    ),
    "a forbidden purpose": (
        "You/PRON/4/nsubj may/AUX/4/aux not/PART/4/advmod use/VERB/0/root to/PART/6/mark "
        "spy/VERB/4/advcl",
        ["You, NOT use, -", "You, NOT spy, -"],
    ),
    "a rough number": (
        "almost/ADV/2/advmod ten/NUM/3/nsubj left/VERB/0/root",
        ["almost ten, left, -"],
    ),
    "no duty is no ban": (
        "We/PRON/3/nsubj never/ADV/3/advmod require/VERB/0/root you/PRON/3/obj to/PART/6/mark "
        "pay/VERB/3/xcomp",
        ["We, NOT require, you", "you, pay, -"],
    ),
    "control by an oblique": (
        "We/PRON/2/nsubj call/VERB/0/root on/ADP/4/case him/PRON/2/obl to/PART/6/mark "
        "go/VERB/2/xcomp",
        ["We, call, -", "him, go, -"],
    ),
    "what is seen, hung on its noun": (
        f"I/PRON/3/nsubj never/ADV/3/advmod see/VERB/0/root Bob/PROPN/3/obj go/VERB/4/acl/{INF}",
        ["I, NOT see, Bob", "Bob, go, -"],
    ),
    "a gap in two conjuncts": (
        "places/NOUN/0/root we/PRON/3/nsubj know/VERB/1/acl:relcl and/CCONJ/5/cc love/VERB/3/conj",
        ["we, know, places", "we, love, places"],
    ),
}


@pytest.mark.parametrize("name", CLAUSES)
def test_triples(name):
    words, expected = CLAUSES[name]
    assert said(tree(words)) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "John/PROPN/4/nmod:poss 's/PART/1/case old/ADJ/4/amod dog/NOUN/0/root of/ADP/6/case "
            "war/NOUN/4/nmod and/CCONJ/8/cc cat/NOUN/4/conj",
            ["John 's old dog", "war", "cat"],
        ),
        ("Hill/PROPN/0/root &/CCONJ/3/cc Dale/PROPN/1/conj", ["Hill & Dale"]),
        ("Barack/PROPN/0/root Obama/PROPN/1/flat", ["Barack Obama"]),
        (
            "une/DET/2/det auto/NOUN/0/root très/ADV/4/advmod rouge/ADJ/2/amod",
            ["une auto très rouge"],
        ),
        (
            "le/DET/2/det roi/NOUN/0/root de/ADP/4/case Rome/PROPN/2/nmod actuel/ADJ/2/amod",
            ["le roi", "Rome"],
        ),
        (
            "der/DET/5/det von/ADP/3/case ihm/PRON/4/obl gekaufte/ADJ/5/amod Wagen/NOUN/0/root",
            ["der von ihm gekaufte Wagen"],
        ),
        ("Whose/DET/3/det is/AUX/3/cop it/PRON/0/root", ["it"]),
        ("the/DET/3/det (/PUNCT/3/punct box/NOUN/0/root )/PUNCT/3/punct", ["the ( box )"]),
        ("There/PRON/2/expl are/VERB/0/root the/DET/4/det rich/ADJ/2/nsubj", ["the rich"]),
    ],
)
def test_noun_chunks(words, expected):
    assert [chunk.text for chunk in tree(words).noun_chunks] == expected


def test_a_phrase_is_spelled_as_its_tokens_are():
    (sentence,) = sentences_of(
        rows(
            "1 l' _ DET _ _ 2 det _ SpaceAfter=No",
            "2 os _ NOUN _ _ 6 nsubj",
            "3-4 du",
            "3 de _ ADP _ _ 5 case",
            "4 le _ DET _ _ 5 det",
            "5 chien _ NOUN _ _ 2 nmod",
            "6 tombe _ VERB _ _ 0 root",
        )
    )
    assert [chunk.text for chunk in sentence.noun_chunks] == ["l'os", "le chien"]
    assert said(sentence) == ["l'os du chien, tombe, -"]
    assert sentence.noun_chunks[0].span is None


def test_phrases_of_parsed_text_point_into_it(english):
    text = "Hello.  The old dog's owner didn't pick the cake up."
    sentence = english(text).sentences[1]
    chunks = [(text[slice(*chunk.span)], chunk.root.form) for chunk in sentence.noun_chunks]
    assert chunks == [("The old dog's owner", "owner"), ("the cake", "cake")]
    (triple,) = sentence.triples
    assert [triple.subject, triple.object] == sentence.noun_chunks
    assert (triple.verb.lemma, triple.negated, triple.passive) == ("pick up", True, False)
    assert len({*sentence.triples, *sentence.triples}) == 1


def test_a_triple_has_the_rest_of_its_clause():
    (triple,) = tree(
        "Ann/PROPN/3/nsubj must/AUX/3/aux send/VERB/0/root it/PRON/3/obj to/ADP/6/case "
        "Bob/PROPN/3/obl in/ADP/8/case Rome/PROPN/3/obl in/ADP/10/case 1990/NUM/8/nmod"
    ).triples
    assert (triple.modal, triple.recipient.text, triple.complement) == ("must", "Bob", None)
    found = [(each.role, each.preposition, each.phrase.text) for each in triple.modifiers]
    assert found == [("place", "in", "Rome"), ("time", "in", "1990")]
    assert dict(triple)["modifiers"] == "place: in Rome; time: in 1990"


MODIFIERS = {
    "a LOC is a place": (
        "We/PRON/2/nsubj send/VERB/0/root it/PRON/2/obj to/ADP/5/case Peru/PROPN/2/obl/NER=B-LOC",
        ["place: to Peru"],
    ),
    "a LOC that is no place": (
        "We/PRON/2/nsubj trade/VERB/0/root with/ADP/4/case Peru/PROPN/2/obl/NER=B-LOC",
        ["other: with Peru"],
    ),
    "a person is no place and no time": (
        "We/PRON/2/nsubj gained/VERB/0/root on/ADP/5/case Mrs/PROPN/5/compound/NER=B-PER "
        "May/PROPN/2/obl/NER=I-PER",
        ["other: on Mrs May"],
    ),
    "a lone day is a time, whatever its mark": (
        "We/PRON/2/nsubj met/VERB/0/root on/ADP/4/case Friday/PROPN/2/obl/NER=B-LOC",
        ["time: on Friday"],
    ),
    "from and to": (
        "It/PRON/2/nsubj ran/VERB/0/root from/ADP/4/case 1990/NUM/2/obl to/ADP/6/case "
        "1995/NUM/4/nmod",
        ["time: from 1990", "time: to 1995"],
    ),
    "a place under a date": (
        "He/PRON/2/nsubj died/VERB/0/root in/ADP/4/case 1791/NUM/2/obl in/ADP/6/case "
        "Vienna/PROPN/4/nmod",
        ["time: in 1791", "place: in Vienna"],
    ),
    "shared by two verbs": (
        "We/PRON/2/nsubj ate/VERB/0/root and/CCONJ/4/cc drank/VERB/2/conj at/ADP/6/case "
        "six/NUM/2/obl",
        ["time: at six"],
    ),
    "a relative pronoun": (
        f"Rome/PROPN/0/root in/ADP/3/case which/PRON/5/obl/{REL} we/PRON/5/nsubj "
        "live/VERB/1/acl:relcl",
        ["place: in Rome"],
    ),
    "a relative adverb": (
        f"Rome/PROPN/0/root where/ADV/4/advmod/{REL} we/PRON/4/nsubj live/VERB/1/acl:relcl",
        ["place: Rome"],
    ),
    "provided that": (
        "provided/VERB/6/advcl that/SCONJ/4/mark you/PRON/4/nsubj pay/VERB/1/ccomp "
        "you/PRON/6/nsubj stay/VERB/0/root",
        ["condition: provided that you pay"],
    ),
    "a rejected conjunct": (
        "He/PRON/2/nsubj died/VERB/0/root not/PART/5/advmod in/ADP/5/case Bonn/PROPN/2/obl "
        "but/CCONJ/8/cc in/ADP/8/case Rome/PROPN/5/conj",
        ["place: not in Bonn", "place: in Rome"],
    ),
    "not only denies no conjunct": (
        "He/PRON/2/nsubj sang/VERB/0/root not/PART/6/advmod only/ADV/6/advmod in/ADP/6/case "
        "Bonn/PROPN/2/obl but/CCONJ/9/cc in/ADP/9/case Rome/PROPN/6/conj",
        ["place: in Bonn", "place: in Rome"],
    ),
    "a deadline": (
        "We/PRON/2/nsubj pay/VERB/0/root no/ADV/4/advmod later/ADV/2/advmod than/ADP/6/case "
        "Friday/PROPN/4/obl",
        ["time: no later than Friday"],
    ),
}


@pytest.mark.parametrize("name", MODIFIERS)
def test_modifiers(name):
    words, expected = MODIFIERS[name]
    assert list(map(str, tree(words).triples[-1].modifiers)) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("elect/VERB/0/root Ann/PROPN/4/compound mayor/NOUN/2/xcomp", ("Ann", "mayor")),
        ("name/VERB/0/root ships/NOUN/2/obj Ann/PROPN/3/appos", ("ships", "Ann")),
    ],
)
def test_a_verb_of_naming_has_an_object_and_a_complement(words, expected):
    (triple,) = tree(f"We/PRON/2/nsubj {words}").triples
    assert (triple.object.text, triple.complement.text) == expected


def test_long_lists_do_not_multiply_without_bound():
    subjects = "a/NOUN/41/nsubj" + " a/NOUN/1/conj" * 39
    (triple,) = tree(f"{subjects} ate/VERB/0/root b/NOUN/41/obj" + " b/NOUN/42/conj" * 39).triples
    assert (len(triple.subject.words), len(triple.object.words)) == (40, 40)


def test_english_prepositions_give_no_roles_in_another_language():
    sentence = tree("Er/PRON/2/nsubj kam/VERB/0/root in/ADP/4/case Eile/NOUN/2/obl")
    sentence.set_comment("lang", "de")
    assert [str(each) for each in sentence.triples[0].modifiers] == ["other: in Eile"]


def test_a_word_heads_a_phrase():
    sentence = tree(
        "kings/NOUN/0/root of/ADP/3/case Rome/PROPN/1/nmod ,/PUNCT/7/punct and/CCONJ/7/cc "
        "old/ADJ/7/amod ones/NOUN/1/conj (/PUNCT/9/punct two/NUM/7/appos )/PUNCT/9/punct "
        "./PUNCT/1/punct"
    )
    assert [sentence[place].phrase.text for place in (0, 2, 6, 10)] == [
        "kings of Rome , and old ones ( two )",
        "of Rome",
        "old ones ( two )",
        ".",
    ]
    assert sentence[6].phrase.root is sentence[6]


def test_phrases_need_a_tree():
    (sentence,) = sentences_of(rows("1 Go"))
    with pytest.raises(twinarc.UsageError, match="tree"):
        _ = sentence.triples


RELATIONS = (
    "nsubj nsubj:pass nsubj:outer csubj obj iobj obl obl:agent nmod nmod:poss det amod compound "
    "conj cc cop aux advmod xcomp ccomp advcl acl acl:relcl case mark punct"
).split()
ANY_WORD = st.tuples(
    st.sampled_from(["A", "not", "or", "&", "to", '"', "(", "that"]),
    st.sampled_from(["NOUN", "PROPN", "PRON", "VERB", "ADJ", "ADP"]),
    st.integers(0, 8),
    st.sampled_from(RELATIONS),
    st.sampled_from([FIN, PASS, REL, NEG, "NER=I-LOC", "NER=I-LOC"]),
)


@settings(max_examples=200, deadline=None)
@given(st.lists(ANY_WORD, min_size=1, max_size=8))
def test_any_heads_give_chunks_that_do_not_overlap(cells):
    """Also heads that make a cycle, as a file's may."""
    items = (f"{f}/{u}/{h % (len(cells) + 1)}/{d}/{feats}" for f, u, h, d, feats in cells)
    sentence = tree(" ".join(items))
    ids = [[word.id for word in chunk.words] for chunk in sentence.noun_chunks]
    assert all(run == list(range(run[0], run[-1] + 1)) for run in ids)
    flat = [id for run in ids for id in run]
    assert flat == sorted(set(flat))
    phrases = [p for t in sentence.triples for p in (t.subject, t.verb, t.object) if p]
    phrases += [word.phrase for word in sentence]
    assert all(phrase.root in phrase.words for phrase in [*phrases, *sentence.noun_chunks])


@needs_shared
def test_chunks_cover_the_arguments_of_ewt():
    covered = []
    for sentence in twinarc.read(EWT / "dev.conllu.gz").sentences:
        chunks = [{word.id for word in chunk.words} for chunk in sentence.noun_chunks]
        for word in sentence.words:
            is_argument = word.deprel.split(":")[0] in ("nsubj", "obj", "iobj", "obl")
            if is_argument and word.upos in ("NOUN", "PROPN", "PRON"):
                own = (w.id for w in word.children if w.deprel.split(":")[0] in ("det", "amod"))
                needed = {word.id, *own}
                covered.append(any(needed <= chunk for chunk in chunks))
    assert sum(covered) / len(covered) >= 0.99
