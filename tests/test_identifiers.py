import random
import string

import polars as pl
import pytest

from tracegraph.identifiers import POLARS_BOUNDARIES, is_compound, spaced, split


def split_in_polars(names):
    column = pl.Series(names)
    for boundary in POLARS_BOUNDARIES:
        column = column.str.replace_all(boundary, "$1 $2")
    return column.str.split(" ").to_list()


def random_words(chance):
    """Return capitalised words and acronyms. Two acronyms never meet, since nothing would show where."""
    words = []
    for _ in range(chance.randint(1, 5)):
        letters = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 7)))
        is_acronym = chance.random() < 0.3 and not (words and words[-1].isupper())
        words.append(letters.upper() if is_acronym else letters.capitalize())
    return words


def test_joined_words_are_found_again():
    chance = random.Random(0)
    samples = [random_words(chance) for _ in range(2000)]
    for words in samples:
        for name in ("".join(words), "_".join(words)):
            assert split(name) == words
            assert is_compound(name) == is_compound(name, digits=True) == (len(words) > 1)
    assert split_in_polars(["".join(words) for words in samples]) == samples


def test_any_letters_split_alike_in_python_and_polars():
    chance = random.Random(0)
    names = ["".join(chance.choices("abAB", k=chance.randint(1, 12))) for _ in range(2000)]
    assert [split(name) for name in names] == split_in_polars(names)
    assert ["".join(split(name)) for name in names] == names


def test_a_text_keeps_all_but_its_underscores():
    assert spaced("__init__ calls parseHTTP_url(x), twice.") == "init  calls parse HTTP url(x), twice."


def test_only_polars_splits_after_digits_and_in_other_alphabets():
    names = ["Base64Encoder", "größeÄndern"]
    assert [split(name) for name in names] == [[name] for name in names]
    assert split_in_polars(names) == [["Base64", "Encoder"], ["größe", "Ändern"]]


@pytest.mark.parametrize("word", ["URLs", "Server", "SHA256", "_private", "__init__", ""])
def test_single_words_are_not_compound(word):
    assert not is_compound(word, digits=True)


@pytest.mark.parametrize("word", ["utf_8", "Base64Encoder"])
def test_digits_count_only_on_request(word):
    assert is_compound(word, digits=True)
    assert not is_compound(word)
