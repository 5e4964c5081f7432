# ruff: noqa: E501
import pytest

from tracegraph.versions.files import code_versions, doc_versions

REFORMATTED = [
    ("a.py", "def f(a,b): return {'k':a+b}", 'def f(\n    a,\n    b,\n):\n    """Doc."""\n    # Why\n    return {"k": (a + b)}\n'),
    ("a.py", "import b\nimport a\nfrom c import z, y\n", "import a\nimport b\nfrom c import (\n y,\n z,\n)\n"),
    ("a.py", "x = u'it\\'s ' 'here'; y = 0XFF + \\\n 1", 'x = "it\'s here"\ny = 0xff + 1'),
    ("a.py", "def f():\n\treturn (1, 2)\n", "def f():\n  return 1, 2\n"),
    ("a.py", """x: list[int] | None = f"{a['k']+1!r:>3}\"""", """x: (list[int] | None) = f'{a["k"] + 1!r:>3}'"""),
    ("A.java", "class A{int f(int a){if(a>0)return 1;return 0;}}", "package p;\nclass A {\n /** Doc */\n int f(int a) {\n if (a > 0) {\n return 1;\n }\n return 0;\n }\n}"),
    ("A.java", 'class A { String s = x + "ab" + y, t = "cd"; }', 'class A { String s = x + "a" + "b" + y, t = "c"\n + "d"; }'),
    ("a.h", "#if A\n#define B\n#endif\n", "#if A\n\n#  define B\n#endif\n"),
    ("a.h", 'API int f(A a) NONNULL(1) { g("ab"); }', 'API int\nf (A a)\nNONNULL (1) // Why\n{ g ("a"\n"b"); }'),
    ("a.js", "const f = x => g('a', [1,2])", 'const f = (x) =>\n  g("a", [\n 1,\n 2,\n]);'),
    ("a.ts", "interface A { a: string, b: number }", "interface A {\n  a: string;\n  b: number;\n}"),
    ("a.tsx", "const v = <p>Hi   there</p>", "const v = (\n<p>\n Hi there\n</p>\n);"),
    ("a.c", "#define M(a) (a+1)\nint*f(void){return 0;}", "#define M(a) \\\n (a + 1)\nint *f(void)\n{\n\treturn 0; /* none */\n}"),
    ("a.go", "package a\nfunc f(a int) int { return a+1 }", "package a\n\nfunc f(\n\ta int,\n) int {\n\treturn a + 1\n}\n"),
    ("a.rs", "use a::{c,b};fn f(a:u8)->u8{a}", "use a::{b, c};\n/// Doc\nfn f(\n a: u8,\n) -> u8 {\n a\n}"),
    ("a.cs", "class A{int F()=>1;}", "class A\n{\n    int F() => 1;\n}"),
    ("a.kt", "fun f(a:Int)=a+1", "fun f(a: Int) =\n    a + 1\n"),
]  # fmt: skip
CHANGED = [
    ("a.py", "x = (a + b) * c", "x = a + b * c"),
    ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
    ("a.py", "x = (a,)", "x = (a)"),
    ("a.py", "x, = a", "x = a"),
    ("a.py", "x = f()", "x = f"),
    ("a.py", "x = f(a, b)", "x = f((a, b))"),
    ("a.py", "x = f(g)(a)", "x = f(g(a))"),
    ("a.py", "x = 'a b'", "x = 'a  b'"),
    ("a.py", "x = '{a}'", "x = f'{a}'"),
    ("a.py", "x = '# a'", "x = '# b'"),
    ("a.py", "x = r'\\\"'", "x = r'\"'"),
    ("a.py", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("a.py", "x = f'{a}'", "x = f'{b}'"),
    ("a.js", "x = [a,,b]", "x = [a,b]"),
    ("a.js", "x = `a ${b}`", "x = `a  ${b}`"),
    ("a.c", "void f(){ if (a) b(); c(); }", "void f(){ if (a) { b(); c(); } }"),
    ("a.c", "void f(){ while (a); b(); }", "void f(){ while (a) b(); }"),
    ("a.c", "void f(){ for (;a;) b(); }", "void f(){ for (a;;) b(); }"),
    ("a.c", "char c = 'a';", 'char c = "a";'),
    ("a.c", "#define N 1\n#include <a.h>\n", "#include <a.h>\n#define N 1\n"),
    ("a.c", '#define N "a b"\n', '#define N "a  b"\n'),
    ("a.rs", "fn f() { g(); }", "fn f() { g() }"),
    ("a.rs", "fn f() { m!(a, b c) }", "fn f() { m!(a b, c) }"),
    ("a.kt", "val a = 1", "val a = -1"),
    ("a.sh", "echo '$a'", 'echo "$a"'),
]


def hash_of(path, text, key=""):
    return code_versions(path, text)[key].hash


@pytest.mark.parametrize(("path", "one", "other"), REFORMATTED)
def test_layout_leaves_no_trace(path, one, other):
    assert hash_of(path, one) == hash_of(path, other)


@pytest.mark.parametrize(("path", "one", "other"), CHANGED)
def test_meaning_does(path, one, other):
    assert hash_of(path, one) != hash_of(path, other)


def test_a_definition_has_the_same_hash_under_another_name_and_beside_other_code():
    one = hash_of("a.py", "def f(n):\n    return n * f(n - 1)", "::f")
    assert one == hash_of("b.py", "x = 1\ndef g(n):\n    return n * g(n - 1)", "::g")
    assert one != hash_of("a.py", "@cache\ndef f(n):\n    return n * f(n - 1)", "::f")


def test_a_section_has_the_same_hash_when_it_is_wrapped_and_marked_up_differently():
    one, other, changed = (
        doc_versions("a.md", text)["#a"].hash
        for text in (
            '# A\n\nAt most *5* "runs".',
            "A\n===\n\nAt most\n__5__ \u201cruns\u201d.",
            '# A\n\nAt most -5 "runs".',
        )
    )
    assert one == other != changed


def test_the_hashes_in_existing_decision_files_still_hold():
    """If a grammar's release changes one of these, every confirmed link in that language turns suspect."""
    pinned = "10ca2 01b4d 37baf 87d99 b7041 5b308 d3d6c f70e3 78b20 49905 a3f56 e4a51 cff9f e55e5 029ee af502 51e7d"
    assert [hash_of(path, text)[:5] for path, text, _ in REFORMATTED] == pinned.split()
