"""Lists the salience features: the seven of Cao et al., and more that read a text's headings and sentences."""

import re

import numpy as np
import polars as pl
from scipy import sparse

from tracegraph.linking.mentions import Place
from tracegraph.linking.salience.corpus import SalienceCorpus, SalienceFeature
from tracegraph.linking.salience.paper_features import PAPER_FEATURES, is_member
from tracegraph.linking.vsm import Space, paired_products
from tracegraph.linking.words import words

_SENTENCE_OPENING = re.compile(r"(^|[.:!?]\s+|\n)((An?|The|This|Each|Use|Using)( \w+)? )?`?([\w.]+\.)?$")
_EXAMPLE = re.compile(r"(such as|for example|for instance|e\.g\.|like|see( also)?|including|than|instead of)\b[^.]*$")


def in_heading(corpus: SalienceCorpus) -> pl.Series:
    """Return the share of the name's words that are in the heading, or null if the text has no heading."""
    headings = [set(words(text.partition("\n")[0])) for text in corpus.texts]
    names = (set(words(name)) for name in corpus.of_element("name"))
    shares = (
        len(name & headings[text]) / max(len(name), 1) if headings[text] else None
        for text, name in zip(corpus.pairs["text"], names, strict=True)
    )
    return pl.Series(shares, dtype=pl.Float32)


def in_prose(corpus: SalienceCorpus) -> pl.Expr:
    return pl.col("place").list.eval(pl.element() != int(Place.CODE_BLOCK)).list.sum()


def in_code(corpus: SalienceCorpus) -> pl.Expr:
    return pl.col("place").list.count_matches(int(Place.CODE_BLOCK))


def standalone_mentions(corpus: SalienceCorpus) -> pl.Expr:
    return pl.col("alone").list.sum()


def sentences(corpus: SalienceCorpus) -> pl.Series:
    return pl.Series(map(len, corpus.naming_sentences))


def density(corpus: SalienceCorpus) -> pl.Series:
    counts = pl.Series(map(len, corpus.sentences)).gather(corpus.pairs["text"])
    return sentences(corpus) / (counts + 1)


def earliness(corpus: SalienceCorpus) -> pl.Series:
    """Return 1/n if the nth sentence is the first to name the element, and 0 if none does."""
    return pl.Series(1 / (1 + numbers[0]) if numbers else 0.0 for numbers in corpus.naming_sentences)


def order(corpus: SalienceCorpus) -> pl.Expr:
    """Return 1 for the first element that the text names, 1/2 for the second, and so on."""
    return 1 / pl.col("start").list.min().rank("dense").over("text")


def centrality(corpus: SalienceCorpus) -> pl.Series:
    """Sum the cosines with the whole text of the sentences that name the element, which is their degree centrality."""
    space = Space({"sentence": [each.words.split() for text in corpus.sentences for each in text]})
    lengths = np.array([len(text) for text in corpus.sentences])
    owners, rows = np.repeat(np.arange(len(lengths)), lengths), np.arange(lengths.sum())
    holds = sparse.csr_matrix((np.ones(len(rows), np.float32), (owners, rows)), shape=(len(lengths), len(rows)))
    counts = space.counts["sentence"]
    cosines = paired_products(space.tfidf(counts), space.tfidf(holds @ counts), rows, owners)
    firsts = (np.cumsum(lengths) - lengths)[corpus.pairs["text"].to_numpy()]
    return pl.Series(
        float(cosines[first:][some].sum()) for first, some in zip(firsts, corpus.naming_sentences, strict=True)
    )


def name_word_share(corpus: SalienceCorpus) -> pl.Series:
    """Return the share of sentences with a word of the name, averaged over its words.

    This finds that a text on dialogs is about `AlertDialog`.
    """
    shares = []
    for text, name in zip(corpus.pairs["text"], corpus.of_element("name"), strict=True):
        stems, prose = words(name), corpus.sentences[text]
        hits = sum(f" {stem} " in sentence.words for stem in stems for sentence in prose)
        shares.append(hits / max(len(stems), 1) / (len(prose) + 1))
    return pl.Series(shares)


def opens_sentence(corpus: SalienceCorpus) -> pl.Series:
    """Count the mentions at the start of a sentence, where the element is probably the subject."""
    return _count_after(_SENTENCE_OPENING, corpus)


def as_example(corpus: SalienceCorpus) -> pl.Expr:
    return _count_after(_EXAMPLE, corpus) / in_prose(corpus).clip(1)


def members_named(corpus: SalienceCorpus) -> pl.Series:
    pairs = corpus.pairs.select("text", source=corpus.of_element("id"))
    owners = pairs.join(corpus.relationships["CONTAINS"].select(owner="source", source="target"), on="source")
    counts = owners.group_by("text", source="owner").len()
    return pairs.join(counts, on=["text", "source"], how="left", maintain_order="left")["len"].fill_null(0)


def popularity(corpus: SalienceCorpus) -> pl.Series:
    """Return the share of the code that uses the element. A widely used element is seldom a text's subject."""
    users = corpus.relationships["USES"].group_by("target").len()
    counts = corpus.of_element("id").replace_strict(users["target"], users["len"], default=0, return_dtype=pl.Int64)
    return counts / max(corpus.elements.height + corpus.other_elements, 1000)


def competitors(corpus: SalienceCorpus) -> pl.Expr:
    """Count the elements of the same sort that the text names. Members are one sort, and all else is the other."""
    return pl.len().over("text", pl.lit(is_member(corpus)))


def _count_after(pattern: re.Pattern[str], corpus: SalienceCorpus) -> pl.Series:
    return pl.Series(
        sum(bool(pattern.search(text, max(0, start - 60), start)) for start, _ in spans)
        for text, spans in corpus.prose_mentions
    )


_FOCUS = "The text says more about this element than about others."
FEATURES = (
    *PAPER_FEATURES,
    SalienceFeature("heading", in_heading, "The heading has words of the element's name.", relative=True),
    SalienceFeature("in_prose", in_prose, _FOCUS, relative=True),
    SalienceFeature("in_code", in_code, "The text's code blocks use the element.", relative=True),
    SalienceFeature("for_itself", standalone_mentions, _FOCUS, relative=True),
    SalienceFeature("sentences", sentences, _FOCUS, relative=True),
    SalienceFeature("density", density, _FOCUS),
    SalienceFeature("earliness", earliness, "The text names the element early.", relative=True),
    SalienceFeature("order", order, "The text names the element early."),
    SalienceFeature("centrality", centrality, "The text's most typical sentences name the element.", relative=True),
    SalienceFeature("echo", name_word_share, "Words of the element's name recur in the text.", relative=True),
    SalienceFeature("opens_sentence", opens_sentence, "A sentence starts with the element.", relative=True),
    SalienceFeature("as_example", as_example, "", direction=-1),
    SalienceFeature("members", members_named, "The text also names the element's members.", relative=True),
    SalienceFeature("popularity", popularity, "", direction=-1),
    SalienceFeature("rivals", competitors, "The text names few other elements.", direction=-1),
)
COLUMNS = {f"{each.name}{form}": each for each in FEATURES for form in ("", "_share", "_lead")[: 1 + 2 * each.relative]}


def feature_table(corpus: SalienceCorpus) -> pl.DataFrame:
    """Return `text`, `element` and COLUMNS. A member's share is taken among members, and a type's among types."""
    table = corpus.pairs.with_columns(each.compute(corpus).cast(pl.Float32).alias(each.name) for each in FEATURES)
    values = pl.col(each.name for each in FEATURES if each.relative).cast(pl.Float64)
    return table.drop("start", "end", "place", "alone").with_columns(
        (values / values.sum().over("text", "type")).fill_nan(0).round(6).name.suffix("_share"),
        (values / values.max().over("text")).fill_nan(0).round(6).name.suffix("_lead"),
    )
