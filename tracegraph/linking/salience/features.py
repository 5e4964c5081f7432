"""The salience features: the paper's seven, and those that read a text's headings and sentences."""

import re

import polars as pl

from tracegraph.linking.salience.paper_features import PAPER_FEATURES, Feature, Setting
from tracegraph.linking.words import words

_SENTENCE_OPENING = re.compile(r"(^|[.:!?]\s+|\n)((An?|The|This|Each|Use|Using)( \w+)? )?`?([\w.]+\.)?$")
_EXAMPLE = re.compile(r"(such as|for example|for instance|e\.g\.|like|see( also)?|including|than|instead of)\b[^.]*$")


def in_heading(setting: Setting) -> pl.Series:
    """The share of its name's words that the heading has. "Shape drawables" is about `ShapeDrawable`."""
    headings = [set(words(text.partition("\n")[0])) for text in setting.texts]
    names = (set(words(name)) for name in setting.of_element("name"))
    return pl.Series(
        len(name & headings[text]) / max(len(name), 1) for text, name in zip(setting.pairs["text"], names, strict=True)
    )


def in_prose(setting: Setting) -> pl.Series:
    return pl.Series(len(spans) for _, spans in setting.prose_mentions())


def earliness(setting: Setting) -> pl.Series:
    """1 at the very start, and 0 if the prose never names it."""
    return pl.Series(1 / (1 + spans[0][0] / 200) if spans else 0.0 for _, spans in setting.prose_mentions())


def order(setting: Setting) -> pl.Expr:
    """1 for the first element that the text names, 1/2 for the second, and so on."""
    return 1 / pl.col("start").list.min().rank("dense").over("text")


def opens_sentence(setting: Setting) -> pl.Series:
    """How often it is a sentence's subject, as far as position shows that."""
    return _count_after(_SENTENCE_OPENING, setting)


def as_example(setting: Setting) -> pl.Series:
    return _count_after(_EXAMPLE, setting) / in_prose(setting).clip(1)


def members_named(setting: Setting) -> pl.Series:
    pairs = setting.pairs.select("text", source=setting.of_element("id"))
    owners = pairs.join(setting.relationships["CONTAINS"].select(owner="source", source="target"), on="source")
    counts = owners.group_by("text", source="owner").len()
    return pairs.join(counts, on=["text", "source"], how="left", maintain_order="left")["len"].fill_null(0)


def popularity(setting: Setting) -> pl.Series:
    """The share of the code that uses it. What everything uses is the background of most texts."""
    users = setting.relationships["USES"].group_by("target").len()
    counts = setting.of_element("id").replace_strict(users["target"], users["len"], default=0, return_dtype=pl.Int64)
    return counts / max(setting.elements.height, 1000)


def _count_after(pattern: re.Pattern[str], setting: Setting) -> pl.Series:
    return pl.Series(
        sum(bool(pattern.search(text, max(0, start - 60), start)) for start, _ in spans)
        for text, spans in setting.prose_mentions()
    )


FEATURES = (
    *PAPER_FEATURES,
    Feature("heading", in_heading, "The heading speaks of it."),
    Feature("in_prose", in_prose, "The prose dwells on it more than on other elements."),
    Feature("earliness", earliness, "The text names it early."),
    Feature("order", order, "The text names it early."),
    Feature("opens_sentence", opens_sentence, "It is the subject of a sentence."),
    Feature("as_example", as_example, "", direction=-1),
    Feature("members", members_named, "The text names its members too."),
    Feature("popularity", popularity, "", direction=-1),
)


def feature_table(setting: Setting) -> pl.DataFrame:
    """`text`, `element`, each feature, and as `NAME_share` its share of its sum over the text."""
    names = [feature.name for feature in FEATURES]
    table = setting.pairs.with_columns(each.compute(setting).cast(pl.Float32).alias(each.name) for each in FEATURES)
    shares = (pl.col(names) / pl.col(names).cast(pl.Float64).sum().over("text")).fill_nan(0).round(6)
    return table.drop("start", "end", "place").with_columns(shares.name.suffix("_share"))
