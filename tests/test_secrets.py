"""No secret reaches the graph, the cache or an export. Every value here is made up."""

import io
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repositories import write, write_lines
from tracegraph import Project
from tracegraph.graph_schema import TABLES
from tracegraph.loaders.secrets import MASK, SECRET_FILE, Syntax, masked, masked_patch, syntax_of

RANDOM = "canaryZq81Vx4Tn0pLm27RbYw93KdQe5HsJu"
KEY_LINE = f"{RANDOM}+{RANDOM[:27]}"
ARMOUR = "-----{} RSA PRIVATE " + "KEY-----"


def stored_bytes(project, cache, scratch):
    """All that a project keeps or exports, unpacked."""
    graph = project.tables()
    parts = [graph[name].write_json().encode() for name in TABLES]
    project.export(exported := io.BytesIO(), "graphml")
    project.export(scratch / "tables", "csv")
    for path in (*cache.iterdir(), *(scratch / "tables").iterdir(), *Path(project.location).glob("*/*")):
        parts.append(path.read_bytes())
    for path in cache.iterdir():
        with closing(sqlite3.connect(path)) as database:
            for [value] in database.execute("SELECT value FROM results"):
                with suppress(zlib.error):
                    parts.append(zlib.decompress(value))
    return b"\n".join([*parts, exported.getvalue()]).lower()


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", 'DB_PASSWORD = "canaryhorse"'),
        ("a.py", 'password: str = "canary horse battery"'),
        ("a.py", "os.environ['API_KEY'] = 'canary9horse'"),
        ("a.py", "# the admin password is canary9horse."),
        ("a.py", "url = 'postgres://app:canary%21@db/shop'"),
        ("a.py", f"SIGNING = '''{ARMOUR.format('BEGIN')}\n{KEY_LINE}\ncanaryA==\n{ARMOUR.format('END')}'''"),
        ("A.java", 'source.setPassword("canary9horse");'),
        ("A.java", 'props.put("db.password", "canary9horse");'),
        ("A.cs", 'Connect("Server=db;Password=canaryhorse;");'),
        ("a.c", '#define WIFI_PASSWORD "canary9horse"'),
        ("a.c", 'char secret[] = "canaryhorse";'),
        ("a.go", f'token := "{RANDOM}"'),
        ("a.rs", 'const API_KEY: &str = "canaryhorse";'),
        ("a.ts", f"headers.set('Authorization', 'Bearer {RANDOM}')"),
        ("a.js", "connect('gh" + f"p_{RANDOM}')"),
        ("a.js", "const id = 'AK" + "IACANARY234567ABCD'"),
        ("a.js", "use('s" + f"k-proj-{RANDOM}')"),
        ("a.sql", "CREATE USER app WITH PASSWORD 'canary9horse';"),
        ("a.sh", "export TOKEN=canaryhorse"),
        ("a.sh", "mysql --password=canaryhorse shop"),
        ("Dockerfile", "ENV DB_PASSWORD canary9horse"),
        ("a.yml", "  password: canaryhorse"),
        ("a.yml", "- name: DB_PASSWORD\n  value: canary9horse"),
        ("a.json", '{"client_secret": "canaryhorse"}'),
        ("a.ini", f"aws_secret_access_key = /{RANDOM}"),
        ("a.xml", "<password>canaryhorse</password>"),
        ("a.xml", '<property name="password" value="canary9horse"/>'),
        ("a.properties", "db.password=canaryhorse"),
        ("a.py", 'said = "got:\\ngh' + f'p_{RANDOM}"'),
        ("a.py", 'JWT_SECRET = (\n    "canary9horse"\n)'),
        ("a.py", 'CLIENT_SECRET = """canary9horse"""'),
        ("a.go", 'var dbPassword string = "canary9horse"'),
        ("a.go", 'var jwtSecret = []byte("canary9horse")'),
        ("a.go", 'sql.Open("mysql", "root:canaryhorse@tcp(localhost:3306)/db")'),
        ("a.rs", 'let password = String::from("canary9horse");'),
        ("a.rs", 'static SECRET: &\'static str = "canary9horse";'),
        ("A.java", 'String PASSWORD =\n    "canary9horse";'),
        ("a.js", "const secret = process.env.JWT_SECRET || 'canary9horse'"),
        ("A.cs", 'string ApiKey { get; set; } = "canary9horse";'),
        ("a.c", '#define WIFI_PASS "canary9horse"'),
        ("a.sh", "curl -u admin:canary9horse https://example.org"),
        ("a.config", '<add key="ApiKey" value="canary9horse"/>'),
        ("a.jsonl", '{"id": "S-1", "body": "It fails.\\nI set password=canaryhorse", "comments": ["token: canary9x"]}'),
        ("a.csv", 'S-1,"config {""password"": ""canary9horse""}"'),
        ("a.md", "| DB_PASSWORD | canary9horse |"),
        ("a.md", "**Password:** canary9horse, and the API key: canary8horse"),
        ("a.md", f"Open https://example.org/?access_token={RANDOM}&page=2."),
    ],
)
def test_a_secret_value_is_masked_and_the_lines_stay(path, line):
    clean = masked(line, syntax_of(path))
    assert ("canary" in clean.lower(), MASK in clean, clean.count("\n")) == (False, True, line.count("\n"))
    patch = "\n@@ -0,0 +1 @@\n+" + line.replace("\n", "\n+")
    assert b"canary" not in masked_patch(path, patch.encode()).lower()


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "connect(password=password, token=token2, secret=read_secret())"),
        ("a.py", 'PASSWORD_FIELD = "pwd1"; token = "identifier"; key = "user_42_name"; max_tokens = 100000'),
        ("a.py", 'password = os.environ["DB_PASSWORD"]; url = f"ftp://{user}:{password}@host"'),
        ("a.py", f"if text.startswith('{ARMOUR.format('BEGIN')}'): return parse_with_the_usual_reader(text)"),
        ("A.java", 'String KEY = "ssl.keyStore.password"; String PASSWORD = "password";'),
        ("a.ts", "function signIn(password: Base64String, label = { password: 'Enter your password' }) {}"),
        ("a.sh", 'export TOKEN="$GITHUB_TOKEN" PASSWORD=$1 KEY=/etc/app.key'),
        ("a.md", "The password is SHA-256 hashed. Password: required. The task-list-of-2024-and-2025-items is long."),
        ("a.md", "The password shall have 12 characters. A token is valid for 3600s. Secret: 256-bit."),
    ],
)
def test_what_only_speaks_of_secrets_stays(path, line):
    assert masked(line, syntax_of(path)) == line


def test_secret_files_are_told_from_code_and_docs_about_secrets():
    secret = [".env", "app/.env.local", "prod.env", "tls/server.key", "id_rsa", ".aws/credentials", "db-secrets.yml"]
    others = [
        "secrets.py",
        "docs/credentials.md",
        "pkg/secrets/store.go",
        "rotate-secrets.sh",
        "id_rsa.pub",
        "keyboard.json",
    ]
    assert [name for name in secret + others if SECRET_FILE.search(name)] == secret
    assert b"canary" not in masked_patch("a.yml", f"\n@@ -2 +2 @@\n+  {KEY_LINE}".encode())
    assert b"canary" not in masked_patch("a.py", f"\n@@ -2 +2 @@ {KEY_LINE}\n+x\n@@ -9 +9 @@ canaryA==\n+y".encode())


@given(
    st.lists(st.sampled_from(["password", "TOKEN", "=", ": ", '"', " ", "\n", "é9x7ab", "İ", "://a:", "@b", RANDOM])),
    st.sampled_from(Syntax),
)
def test_masking_keeps_the_lines_and_a_second_time_changes_nothing(parts, syntax):
    clean = masked(text := "".join(parts), syntax)
    assert (clean.count("\n"), masked(clean, syntax)) == (text.count("\n"), clean)


def test_no_source_leaves_a_secret_anywhere(repository, location, name, tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
    code = 'def sign_in():\n    return connect(password="canary1code")\n\ndef old_way(): ...\n'
    files = {".env": "ANYTHING=canaryenv\n", "app.yml": "password: canaryconfig\n", "app.py": code}
    repository.commit("Begin, with password=canary2message", files | {"a.md": "# A\nSee `old_way`.\nTOKEN=canary3doc"})
    repository.git("mv", ".env", "old-settings")
    repository.commit("Tidy", {"app.py": code.replace("canary1", "canary4").replace("old_way", "other")})
    write(repository.path, {"mine.py": "canary_untracked = 1", "notes/mine.md": "canarynotes", "wiki/b.md": "Named"})
    issue = {"id": 1, "title": "Fails", "body": "I use api_key: canary5issue", "comments": [f"Bearer {RANDOM}"]}
    report = '<testsuite><testcase name="t"><failure message="ftp://a:canary6test@b"/></testcase></testsuite>'
    sources = {
        "issues": write_lines(tmp_path / "i.jsonl", [issue]),
        "tests": write(tmp_path, {"j.xml": report}) / "j.xml",
    }
    with Project(location, name) as project:
        notes = "\n".join(project.build(repository.path, docs=repository.path / "wiki", **sources).notes)
        assert [row["source"] for row in project.suspect()] == ["a.md#a"]
        assert b"canary" not in stored_bytes(project, tmp_path / "cache", tmp_path)
        assert "canary" not in repr(project.atlas().page(repository.git("rev-parse", "HEAD")))
        assert set(project.tables()["Doc"]["path"]) == {"a.md", "wiki/b.md"}
    for said in ("add` them: 1 (mine.py)", "add` them: 1 (notes/mine.md)", "values: 1 (app.py)", "kept: 1 (.env)"):
        assert said in notes


def test_a_named_folder_gives_its_untracked_files_but_no_secret_one(repository, tmp_path):
    repository.commit("Begin", {"spec/R-1.txt": "Stop."})
    write(repository.path, {"spec/R-2.txt": "Start.", "spec/passwords.txt": "canary"})
    with Project(tmp_path / "graph") as project:
        assert "secret files: 1" in project.ingest("requirements", repository.path / "spec").notes[0]
        assert project.tables()["Requirement"]["id"].to_list() == ["R-1", "R-2"]


def test_an_untracked_file_comes_in_when_it_is_added(repository, tmp_path):
    repository.commit("Begin", {"a.md": "A", "tracegraph.toml": 'exclude = "!*"'})
    write(repository.path, {"b.md": "B"})
    with Project(tmp_path / "graph") as project:
        assert project.build(repository.path).nodes["Doc"] == 1
        repository.git("add", "--intent-to-add", "b.md")
        assert project.build(repository.path).nodes["Doc"] == 2
