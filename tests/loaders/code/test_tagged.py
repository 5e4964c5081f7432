"""Each language that a query describes: definitions, inheritance, imports, and the calls that are sure."""

from tests.loaders.code.graphs import Code


def test_c(tmp_path):
    code = Code(
        tmp_path,
        {
            "include/list.h": "typedef struct { int size; } list;\nlist *make(void);",
            "list.c": '#include "list.h"\nstatic void tidy(void) {}\n/** A new list. */\nlist *make(void) { tidy(); }',
            "main.c": '#include "list.h"\nvoid run(void (*make)(void)) { make(); }\nint main() { make(); tidy(); }',
        },
    )
    assert code.elements["list.c::make"]["doc"] == "A new list."
    assert ("list", "list.size") in code.pairs("CONTAINS")
    assert code.pairs("IMPORTS") == {("list.c", "include/list.h"), ("main.c", "include/list.h")}
    assert code.pairs("CALLS") == {("make", "tidy"), ("main", "make")}


def test_cpp(tmp_path):
    code = Code(
        tmp_path,
        {
            "db.h": """namespace db { class Base { void log(int a) {} void log(int a, int b) {} void put(int) {}
                void put(char) {} }; class Table : public Base { void open(); }; }""",
            "db.cc": """#include "db.h"
                namespace db { void Table::open() { log(1); put(x); } }
                void use(Table *table) { table->open(); other->open(); }""",
        },
    )
    assert code.elements["db.cc::Table.open()"]["qualified_name"] == "db.Table.open"
    assert ("Table", "Table.open()") in code.pairs("CONTAINS")
    assert code.pairs("INHERITS") == {("Table", "Base")}
    assert code.pairs("CALLS") == {("Table.open()", "Base.log(int)"), ("use(Table)", "Table.open()")}


def test_csharp(tmp_path):
    code = Code(
        tmp_path,
        {
            "Core/Sink.cs": "namespace App.Core; interface ISink { void Emit(int e); } class Base { void Log() {} }",
            "Other/Base.cs": "namespace Other { class Base { void Log() {} } }",
            "File.cs": """using App.Core; namespace App.Files { class FileSink : Base, ISink {
                int Size { get; } void Emit(int e) { Log(); } void Copy(ISink to) { to.Emit(1); x.Emit(1); } } }""",
        },
    )
    assert code.elements["File.cs::FileSink.Size"]["qualified_name"] == "App.Files.FileSink.Size"
    assert code.layer.tables["INHERITS"]["target"].to_list() == ["Core/Sink.cs::Base"]
    assert code.pairs("IMPLEMENTS") == {("FileSink", "ISink")}
    assert code.pairs("IMPORTS") == {("File.cs", "Core/Sink.cs")}
    assert code.pairs("CALLS") == {("FileSink.Emit(int)", "Base.Log()"), ("FileSink.Copy(ISink)", "ISink.Emit(int)")}


def test_go(tmp_path):
    code = Code(
        tmp_path,
        {
            "store/base.go": "package store\ntype Base struct { n int }\nfunc (b *Base) Log() {}\nfunc tidy() {}",
            "store/db.go": """package store
// DB holds rows.
type DB struct { Base }
func (d *DB) Put() { d.Log(); tidy() }
func Open() {}""",
            "main.go": """package main
import ("example.org/app/store"; "os")
func main() { store.Open(); os.Open(); d := &store.DB{}; d.Put(); tidy() }""",
        },
    )
    assert code.elements["store/db.go::DB"]["doc"] == "DB holds rows."
    assert code.pairs("INHERITS") == {("DB", "Base")}
    assert code.pairs("IMPORTS") == {("main.go", "store")}
    assert code.pairs("CALLS") == {("DB.Put", "Base.Log"), ("DB.Put", "tidy"), ("main", "Open"), ("main", "DB.Put")}


def test_rust(tmp_path):
    code = Code(
        tmp_path,
        {
            "src/shapes/mod.rs": """pub trait Shape { fn area(&self); } pub struct Circle;
                impl Circle { pub fn new() {} } impl Shape for Circle { fn area(&self) { Self::new(); } }""",
            "src/tools.rs": "pub fn scale() {}",
            "src/main.rs": """use crate::shapes::{Circle as Round, Shape};
                fn main() { Round::new(); tools::scale(); Vec::new(); } fn show(c: &Round) { c.area(); }""",
        },
    )
    assert code.pairs("IMPLEMENTS") == {("Circle", "Shape")}
    assert code.targets("src/main.rs", "IMPORTS") == {"src/shapes/mod.rs", "Circle", "Shape"}
    assert code.pairs("CALLS") == {
        ("Circle.area", "Circle.new"),
        ("main", "Circle.new"),
        ("main", "scale"),
        ("show", "Circle.area"),
    }


def test_javascript(tmp_path):
    code = Code(
        tmp_path,
        {
            "lib/tools.js": "exports.trim = function (s) {}; function pad() {} class Base { log() {} }",
            "app.js": """const tools = require('./lib/tools'); const { pad: fill, Base } = require('./lib/tools');
                class App extends Base { run() { this.log(); tools.trim(); fill(); s.trim(); } }
                const hide = (fill) => fill();""",
        },
    )
    assert code.elements["app.js::hide"]["kind"] == "function"
    assert code.pairs("INHERITS") == {("App", "Base")}
    assert code.pairs("CALLS") == {("App.run", "Base.log"), ("App.run", "trim"), ("App.run", "pad")}


def test_typescript(tmp_path):
    code = Code(
        tmp_path,
        {
            "lib/shape.ts": "export interface Shape { area(): number }\n/** Doubles. */\nexport function scale() {}",
            "lib/index.ts": "export * from './shape.js';",
            "view.tsx": """import { Shape, scale as grow } from './lib';
                class Box implements Shape { area() { grow(); } } const View = (s: Shape) => <b>{s.area()}</b>;""",
        },
    )
    assert code.elements["lib/shape.ts::scale"]["doc"] == "Doubles."
    assert code.pairs("IMPLEMENTS") == {("Box", "Shape")}
    assert code.pairs("CALLS") == {("Box.area", "scale"), ("View", "Shape.area")}
