"""The built-in rules of `check`, each with the sentence that describes it."""

RULES = {
    "unimplemented": "A requirement has no declared or confirmed link to what implements it.",
    "unverified": "A requirement has no test, or one of its tests has no result.",
    "failing": "A test of a requirement failed.",
    "stale": "A test of a requirement ran before the test or the code changed.",
    "undated": "A test report has neither a stamp nor a time, so its results may be of other code.",
    "untraced": "A function, a file, a test or a lower requirement serves no requirement.",
    "broken-link": "A link names something that does not exist, an outdated revision, or a type that is not needed.",
    "unread": "Something in a source of requirements, links or test results could not be read.",
    "empty": "A requirement has no text.",
    "suspect": "What a link rests on changed after it was declared or confirmed. As a note, a doc is worth reading.",
    "removed": "A doc names code, a file or a setting that was removed or moved.",
    "outdated": "A doc has parameters or values that no longer fit the code, or uses what is now deprecated.",
    "disputed": "Two people decided differently, neither having seen the other's decision.",
}
