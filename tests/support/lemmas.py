from twinarc import Sentence, Token
from twinarc.batch import Batch


def lemmas_of(task, words, scores):
    batch = Batch.of([Sentence([Token(word.form, [word]) for word in words])])
    return task.decode(scores, batch)["lemma"].values()
