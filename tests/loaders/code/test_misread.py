"""Valid code that the grammars misread, or that keeps its contract in an unusual place."""

import pytest

from tests.loaders.code.graphs import Code
from tracegraph.versions.files import code_versions

WRITER = """namespace n {
class W { public:
  inline W(const struct iovec* iov, size_t count)
      : end_(iov + count),
#if !defined(NDEBUG)
        all_(iov),
#else
        few_(1),
#endif
        iov_(iov), out_(count ? reinterpret_cast<char*>(iov->base) : nullptr),
        left_(count ? iov->len : 0), limit_(-1) {
  }
  int end_, iov_;
  void All() {
#define REFILL() if (!Refill()) return;
    REFILL();
  }
  bool Refill() { return true; }
};
int Free() { return 1; }
}
"""
FILES = {
    "w.cc": WRITER,
    "names.cc": "API std::pair<A /* x */, B>\nLoad(int a) {}\nint Load(int a) {}\nint Q::\n  get() {}\n",
    "open.cc": "void f() {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}\nvoid g() {}\n",
    "a.go": "package a\ntype M struct {\nUp int // Deprecated: no.\nDown int\n}\n// DEPRECATED: no.\nfunc F() {}\n",
    "a.h": "enum E { OLD, ///< @deprecated\n NEW };\n",
    "a.ts": "export type O = B & {\n  /** @deprecated */\n  kill?: { inner: 1 };\n  stop: 1 };\nyargs().env('APP');\n",
}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    return Code(tmp_path_factory.mktemp("code"), FILES)


def ids(code, path):
    return {each.partition("::")[2] for each in code.elements if each.startswith(f"{path}::")}


def test_a_condition_among_initialisers_leaves_the_definitions_in_their_places(code):
    members = {"W.W(struct iovec,size_t)", "W.end_", "W.iov_", "W.All()", "W.All().REFILL", "W.Refill()"}
    assert ids(code, "w.cc") == {"W", *members, "Free()"}
    assert code.elements["w.cc::Free()"]["qualified_name"] == "n.Free"
    assert code.targets("W.All().REFILL") == {"W.Refill()"}


def test_a_branch_that_the_parser_skipped_counts_in_the_hash():
    before, after = (code_versions("w.cc", each) for each in (WRITER, WRITER.replace("few_(1)", "few_(2)")))
    assert {key for key in before if before[key].hash != after[key].hash} == {"", "::W", "::W.W(struct iovec,size_t)"}


def test_a_repaired_name_does_not_take_the_id_of_a_namesake(code):
    assert ids(code, "names.cc") == {"Load(int)", "Load(int)#2", "Q.get()"}
    assert code.elements["names.cc::Load(int)"]["start_line"] == 3


def test_a_file_whose_braces_do_not_pair_is_reported(code):
    assert code.layer.tables["Unread"]["path"].to_list() == ["open.cc"]


def test_deprecation_beside_a_field_and_in_a_type_alias(code):
    deprecated = {name for name, row in code.elements.items() if "deprecated" in (row["traits"] or ())}
    assert deprecated == {"a.go::M.Up", "a.go::F", "a.h::E.OLD", "a.ts::O.kill"}
    assert ids(code, "a.ts") == {"O", "O.kill", "O.stop"}
    assert code.layer.tables["Setting"].is_empty()
