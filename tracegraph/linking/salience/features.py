"""The salience features: the paper's seven, and those that read a text's headings and sentences."""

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
    """The share of its name's words that the heading has, and null without a heading."""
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
    """1 in the first sentence, 1/2 in the second, and 0 if no sentence speaks of it."""
    return pl.Series(1 / (1 + numbers[0]) if numbers else 0.0 for numbers in corpus.naming_sentences)


def order(corpus: SalienceCorpus) -> pl.Expr:
    """1 for the first element that the text names, 1/2 for the second, and so on."""
    return 1 / pl.col("start").list.min().rank("dense").over("text")


def centrality(corpus: SalienceCorpus) -> pl.Series:
    """The sum, over its sentences, of each one's cosine with the whole text: its degree in the sentences' graph."""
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
    """The share of the sentences that have its name's words, in any order: a text on dialogs is about `AlertDialog`."""
    shares = []
    for text, name in zip(corpus.pairs["text"], corpus.of_element("name"), strict=True):
        stems, prose = words(name), corpus.sentences[text]
        hits = sum(f" {stem} " in sentence.words for stem in stems for sentence in prose)
        shares.append(hits / max(len(stems), 1) / (len(prose) + 1))
    return pl.Series(shares)


def opens_sentence(corpus: SalienceCorpus) -> pl.Series:
    """How often it is a sentence's subject, as far as position shows that."""
    return _count_after(_SENTENCE_OPENING, corpus)


def as_example(corpus: SalienceCorpus) -> pl.Expr:
    return _count_after(_EXAMPLE, corpus) / in_prose(corpus).clip(1)


def members_named(corpus: SalienceCorpus) -> pl.Series:
    pairs = corpus.pairs.select("text", source=corpus.of_element("id"))
    owners = pairs.join(corpus.relationships["CONTAINS"].select(owner="source", source="target"), on="source")
    counts = owners.group_by("text", source="owner").len()
    return pairs.join(counts, on=["text", "source"], how="left", maintain_order="left")["len"].fill_null(0)


def popularity(corpus: SalienceCorpus) -> pl.Series:
    """The share of the code that uses it. What everything uses is the background of most texts."""
    users = corpus.relationships["USES"].group_by("target").len()
    counts = corpus.of_element("id").replace_strict(users["target"], users["len"], default=0, return_dtype=pl.Int64)
    return counts / max(corpus.elements.height, 1000)


def competitors(corpus: SalienceCorpus) -> pl.Expr:
    return pl.len().over("text", pl.lit(is_member(corpus)))


def _count_after(pattern: re.Pattern[str], corpus: SalienceCorpus) -> pl.Series:
    return pl.Series(
        sum(bool(pattern.search(text, max(0, start - 60), start)) for start, _ in spans)
        for text, spans in corpus.prose_mentions
    )


_FOCUS = "The text dwells on it more than on other elements."
FEATURES = (
    *PAPER_FEATURES,
    SalienceFeature("heading", in_heading, "The heading speaks of it.", relative=True),
    SalienceFeature("in_prose", in_prose, _FOCUS, relative=True),
    SalienceFeature("in_code", in_code, "The code blocks use it.", relative=True),
    SalienceFeature("for_itself", standalone_mentions, _FOCUS, relative=True),
    SalienceFeature("sentences", sentences, _FOCUS, relative=True),
    SalienceFeature("density", density, _FOCUS),
    SalienceFeature("earliness", earliness, "The text names it early.", relative=True),
    SalienceFeature("order", order, "The text names it early."),
    SalienceFeature("centrality", centrality, "The text's central sentences speak of it.", relative=True),
    SalienceFeature("echo", name_word_share, "The words of its name run through the text.", relative=True),
    SalienceFeature("opens_sentence", opens_sentence, "It is the subject of a sentence.", relative=True),
    SalienceFeature("as_example", as_example, "", direction=-1),
    SalienceFeature("members", members_named, "The text names its members too.", relative=True),
    SalienceFeature("popularity", popularity, "", direction=-1),
    SalienceFeature("rivals", competitors, "The text names little else.", direction=-1),
)
COLUMNS = {f"{each.name}{form}": each for each in FEATURES for form in ("", "_share", "_lead")[: 1 + 2 * each.relative]}


def feature_table(corpus: SalienceCorpus) -> pl.DataFrame:
    """`text`, `element` and COLUMNS. A type's share is among the types, and a member's among the members."""
    table = corpus.pairs.with_columns(each.compute(corpus).cast(pl.Float32).alias(each.name) for each in FEATURES)
    values = pl.col(each.name for each in FEATURES if each.relative).cast(pl.Float64)
    return table.drop("start", "end", "place", "alone").with_columns(
        (values / values.sum().over("text", "type")).fill_nan(0).round(6).name.suffix("_share"),
        (values / values.max().over("text")).fill_nan(0).round(6).name.suffix("_lead"),
    )
