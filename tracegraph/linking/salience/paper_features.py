"""Computes the seven salience features of Cao et al., section 3.2."""

import re

import numpy as np
import polars as pl

from tracegraph.linking.mentions import Place
from tracegraph.linking.salience.corpus import SalienceCorpus, SalienceFeature
from tracegraph.linking.vsm import Space, as_matrix, paired_products
from tracegraph.linking.words import words

_NEARBY = 60
_SPECIAL_WORDS = re.compile(
    r"\b(us(e[sd]?|ing)|choose|try|call(ing)?|creat(e|ing)|extend|implement|subclass|override|need|should|must|can"
    r"|provides?|allows?|lets|recommend(ed)?|prefer(red)?|best|better|easiest|useful|valuable|important|instead)\b",
    re.IGNORECASE,
)


def tfidf(corpus: SalienceCorpus) -> pl.Expr:
    """Compute equation 1, (1 + log tf) x log(N / df), divided by log N so that it suits a corpus of any size."""
    texts = len(corpus.texts) + corpus.other_texts + 1
    elsewhere = pl.Series([corpus.named_elsewhere.get(each, 0) for each in corpus.of_element("id")], dtype=pl.Int64)
    return (1 + pl.col("start").list.len().log()) * (texts / (pl.len().over("element") + elsewhere)).log(texts)


def location(corpus: SalienceCorpus) -> pl.Expr:
    """Return 0 if only code blocks name the element, 1 if only the prose does, and 2 if both do."""
    places = pl.col("place")
    return (places.list.min() < Place.CODE_BLOCK).cast(pl.Int8) * (1 + (places.list.max() == Place.CODE_BLOCK))


def special_words(corpus: SalienceCorpus) -> pl.Series:
    return pl.Series(
        sum(len(_SPECIAL_WORDS.findall(text, max(0, start - _NEARBY), end + _NEARBY)) for start, end in spans)
        for text, spans in corpus.prose_mentions
    )


def comment_similarity(corpus: SalienceCorpus) -> pl.Series:
    elements, rows = np.unique(corpus.pairs["element"].to_numpy(), return_inverse=True)
    comments = corpus.elements[elements].select("name", pl.col("doc").fill_null("").str.head(3000)).iter_rows()
    bags = [" ".join(sentence.words for sentence in each).split() for each in corpus.sentences]
    space = Space({"text": bags, "comment": [words(" ".join(row)) for row in comments]})
    texts, comments = (space.tfidf(space.counts[view]) for view in ("text", "comment"))
    return pl.Series(paired_products(texts, comments, corpus.pairs["text"].to_numpy(), rows))


def is_member(corpus: SalienceCorpus) -> pl.Series:
    return corpus.of_element("kind").is_in(["method", "function", "field"])


def relations(corpus: SalienceCorpus) -> pl.Series:
    """Count the text's other elements that the code relates this one to. A type's count includes its members'."""
    links = pl.concat([table.select("source", "target") for table in corpus.relationships.values()])
    pairs = corpus.pairs.select("text", source=corpus.of_element("id"))
    members = corpus.relationships["CONTAINS"].select(owner="source", source="target")
    lifted = links.join(members.filter(pl.col("owner").str.contains("::")), on="source").select(
        source="owner", target="target"
    )
    named = pairs["source"].unique().implode()
    links = pl.concat([links, lifted]).filter(pl.all().is_in(named), pl.col("source") != pl.col("target"))
    links = pl.concat([links, links.select(source="target", target="source")]).unique()
    counts = (
        pairs.join(links, on="source")
        .join(pairs, left_on=["text", "target"], right_on=["text", "source"], how="semi")
        .group_by("text", "source")
        .len()
    )
    return pairs.join(counts, on=["text", "source"], how="left", maintain_order="left")["len"].fill_null(0)


def distance(corpus: SalienceCorpus) -> pl.Series:
    """Return the distance from the element's code vector to the mean vector of the text's elements."""
    vectors = as_matrix(corpus.of_element("embedding"))
    _, firsts, texts, counts = np.unique(
        corpus.pairs["text"].to_numpy(), return_index=True, return_inverse=True, return_counts=True
    )
    centres = np.add.reduceat(vectors, firsts) / counts[:, None]
    return pl.Series(np.linalg.norm(vectors - centres[texts], axis=1))


PAPER_FEATURES = (
    SalienceFeature("tfidf", tfidf, "This text names the element often, and few other texts do.", relative=True),
    SalienceFeature("location", location, "The element is named in the prose, not only in a code block."),
    SalienceFeature("expwords", special_words, "Words such as 'use' or 'create' are near the mention.", relative=True),
    SalienceFeature(
        "doccos", comment_similarity, "The element's name and doc comment resemble the text.", relative=True
    ),
    SalienceFeature(
        "type", is_member, "Texts are often about methods, functions or fields like this one.", direction=0
    ),
    SalienceFeature(
        "relation", relations, "In the code, the element is related to others that the text names.", relative=True
    ),
    SalienceFeature(
        "distance",
        distance,
        "The element's code vector is central among those of the text's elements.",
        direction=-1,
        relative=True,
    ),
)
