"""Weighs the evidence that a doc meant the very definition that has changed, and not a namesake."""

import re
from posixpath import dirname

from tracegraph.audit.drift.claims.meanings import Meaning
from tracegraph.audit.drift.code.sources import Definition
from tracegraph.audit.drift.docs.blocks import Kind
from tracegraph.audit.drift.docs.mentions import Mention, Setting
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.paths import is_product_file, is_tooling

_OPEN_TO_ALL = ("Python", "C", "JavaScript")
_NO_CODE = re.compile(
    r"^\s*(\$ |at \w+\.|File \"|\[[\w.]+\] )|\d\d:\d\d|\b(DEBUG|INFO|WARN(ING)?|ERROR)[:\] ]| --?[a-z]+ "
)
"""A sample without a language may be a log, a traceback or a command."""
_STANDARD = set(
    """
    Action Func Task EventArgs EventHandler IDisposable IEnumerable IList IDictionary Dictionary TimeSpan DateTime
    DateTimeOffset CancellationToken HttpClient StringBuilder TextWriter TextReader IServiceProvider ValueTask
    Object String Integer Boolean Number Array List Map Set Optional Stream Future Iterator Iterable Function Exception
    ArrayList HashMap HashSet InputStream OutputStream IOException RuntimeException CompletableFuture BigDecimal
    IllegalArgumentException IllegalStateException TimeUnit Duration Instant Date Error Promise Buffer Symbol RegExp
    TypeError RangeError SyntaxError EventEmitter EventTarget AbortController AbortSignal ArrayBuffer URLSearchParams
    FormData ReadableStream WritableStream setTimeout clearTimeout setInterval setImmediate addEventListener forEach
    ValueError KeyError RuntimeError AttributeError ImportError TimeoutError ConnectionError NotImplementedError
    OrderedDict StringIO BytesIO NamedTuple TypedDict DeprecationWarning StandardError ArgumentError
    DateTimeImmutable InvalidArgumentException Option Result Vec Box PathBuf BTreeMap PartialEq FromStr IntoIterator
    ResponseWriter WaitGroup toString valueOf hashCode to_string to_owned as_str as_ref size_t string_view unique_ptr
    shared_ptr push_back
    """.split()
)
"""The names from standard libraries that docs use most, and that a project may once have had as well."""


def may_be_meant(mention: Mention, namesake: Definition) -> bool:
    """Return whether a name that the doc gives no owner could stand for a definition at all."""
    is_private = namesake.contract.visibility == "private" and namesake.source.family not in _OPEN_TO_ALL
    if not is_for_readers(mention.page, namesake.path) or (is_private and mention.setting is Setting.SAMPLE):
        return False
    if not mention.is_compound and not _is_in_language(mention, namesake):
        return False
    is_own_type = namesake.is_type and mention.name not in ("Object", "String", "Exception", "Error")
    return mention.name not in _STANDARD or is_own_type or not namesake.owner or bool(mention.qualifier)


def is_for_readers(page: Page, path: str) -> bool:
    """Only a page beside a script, or one that names it, speaks of what it defines. None speaks of an example."""
    if is_product_file(path) and not is_tooling(path):
        return True
    is_beside = path.startswith(f"{dirname(page.path)}/") and is_tooling(page.path)
    return is_tooling(path) and (is_beside or path.rpartition("/")[2] in page.text)


def is_stated(mention: Mention, meaning: Meaning) -> bool:
    """Return whether the doc itself gives the owner or the module. The name of a variable only hints at it."""
    if not meaning.is_scoped or not any(is_for_readers(mention.page, each.path) for each in meaning.definitions):
        return False
    if is_output(mention):
        return False
    if meaning.is_member and not meaning.is_stated:
        is_member = mention.setting is Setting.API or mention.is_called or mention.is_member
        return mention.leads and is_member and not mention.qualifier
    return not (mention.qualifier and mention.qualifier[-1] in _STANDARD)


def is_distinctive(mention: Mention, definition: Definition) -> bool:
    """Return whether the spelling alone is good evidence: an unusual name of public code in the page's language."""
    is_marked = mention.setting is not Setting.PROSE or mention.is_called or bool(mention.qualifier)
    is_marked |= definition.is_type and len(re.findall("[A-Z][a-z]", mention.name)) > 2
    is_foreign = bool(mention.qualifier) and mention.qualifier[0] in mention.samples.imports and not definition.owner
    return (
        (mention.is_imported or (mention.is_compound and is_marked and not is_foreign))
        and mention.name not in _STANDARD
        and not is_output(mention)
        and definition.contract.visibility in ("public", "protected", None)
        and (definition.kind != "field" or mention.name.isupper())
        and definition.kind not in ("alias", "file")
        and is_for_readers(mention.page, definition.path)
        and _is_in_language(mention, definition)
    )


def is_used_directly(mention: Mention, definition: Definition) -> bool:
    """A member without an owner may be another library's, and a call in prose may be shorthand."""
    if mention.is_declaration:
        return True
    return not definition.owner and (mention.setting in (Setting.SAMPLE, Setting.API) or not mention.is_called)


def is_output(mention: Mention) -> bool:
    """Logs, tracebacks and comments in a sample name code without using it. A full name in quotes is meant for use."""
    is_full = len(mention.qualifier) > 1 and mention.page.text[mention.first - 1] in "\"'"
    if mention.block.kind is not Kind.SAMPLE or is_full:
        return False
    before, after = mention.page.line_around(mention.first)
    return mention.setting is Setting.PROSE or (not mention.block.label and bool(_NO_CODE.search(before + after)))


def _is_in_language(mention: Mention, definition: Definition) -> bool:
    languages = mention.samples.languages
    return not languages or definition.source.family in languages
