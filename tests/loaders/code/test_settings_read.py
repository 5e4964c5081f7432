"""The keys, options, flags and environment variables that code reads."""

import random

import pytest

from tracegraph.loaders.code.contracts import add_contracts
from tracegraph.loaders.code.elements import Definitions
from tracegraph.loaders.code.languages import language_of
from tracegraph.loaders.code.settings import constants_in, reads_in, resolved


def parsed(path, text):
    language, definitions = language_of(path), Definitions(path, text)
    language.parse(definitions, definitions.source)
    add_contracts(definitions, language.name, language.parser)
    return reads_in(definitions, language.name), definitions.elements


def reads(files):
    found = [parsed(path, text) for path, text in files.items()]
    return resolved([read for some, _ in found for read in some], [each for _, some in found for each in some])


CASES = {
    "env.py": (
        """import os
from app.config.loader import load
NAME = "APP_" + "MODE"
a = os.environ["APP_HOME"], os.environ.get("APP_PORT", 80), os.getenv(NAME) or "dev"
b = os.getenv("APP_USER") or "root"
c = "APP_DEBUG" in os.environ
os.environ["WRITTEN"] = "1"
# os.getenv("IN_COMMENT")
text = "os.getenv('IN_STRING') and options.quoted"
""",
        'variable APP_HOME, variable APP_PORT=80, variable APP_MODE="dev", variable APP_USER="root", '
        "variable APP_DEBUG",
    ),
    "cli.py": (
        """parser.add_argument("-n", "--count", type=int, default=3, help="How many")
@click.option("--shout/--no-shout", envvar="APP_SHOUT")
def main(shout, **kwargs):
    subprocess.run(["git", "--no-pager"])
    if "--fast" in sys.argv or sys.argv[1] == "--slow":
        return kwargs.get("depth", 2), options.colour, options.merge()
""",
        "flag -n=3, flag --count=3, flag --shout, flag --no-shout, variable APP_SHOUT, flag --fast, flag --slow, "
        "option depth=2, option colour",
    ),
    "keys.py": (
        """def start(settings, row):
    c = load_config()
    return settings.getint("RETRIES", 2), c["main"].as_bool("vi"), row["name"], row.get("age"), settings.DEBUG
getattr(settings, "THEME", None), getattr(row, "height")
""",
        "key RETRIES=2, key vi, key DEBUG, key THEME=None",
    ),
    "ini.py": ('import configparser\nport = config.getint("net", "port", fallback=80)\n', "key port=80"),
    "cli.js": (
        """program.option('-p, --port <n>', 'The port', 80).option('--no-colour', 'Plain');
program.addOption(new Option('--size <s>').default('big').env('APP_SIZE'));
yargs.option('retries', { alias: 'r', type: 'number', default: 3 });
const { APP_HOME } = process.env, level = process.env.APP_LEVEL || 'info';
emitter.on('close', stop);
yargs.options({ 'dry-run': { alias: 'n', default: false } });
""",
        "flag -p=80, flag --port=80, flag --no-colour, flag --size='big', variable APP_SIZE, flag --retries=3, "
        "flag -r=3, variable APP_HOME, variable APP_LEVEL='info', flag --dry-run=false, flag -n=false",
    ),
    "server.ts": (
        """const defaultOptions = { strict: true };
function open(url, { tries = 3, signal: abort }: Options = {}) {}
function listen(options) {
  options = { backlog: 511, ...options };
  const { host = 'localhost' } = options;
  options.written = 1;
  return this.options.path ?? '/';
}
""",
        "option strict=true, option tries=3, option signal, option backlog=511, option host='localhost', "
        "option path='/'",
    ),
    "ServerConfig.java": (
        """class ServerConfig {
  static final String PREFIX = "shop.";
  static final String PORT = PREFIX + "port";
  static final int DEFAULT_PORT = 80;
  @Option(names = {"-v", "--verbose"}, description = "Say more") int verbose = 1;
  @Value("${shop.name:corner}") String name;
  void read(Properties p, Map<String, String> row, String key) {
    Integer.getInteger(PORT, DEFAULT_PORT); System.getenv("SHOP_HOME"); p.get("owner"); row.get("cell");
    System.setProperty("shop.written", "1");
    options.addOption("a", "all", false, "Everything");
    if (key.equals("dataDir") || "logDir".equals(key)) {}
    switch (key) {
      case "tick": break;
    }
  }
}""",
        "flag -v=1, flag --verbose=1, key shop.name=corner, key shop.port=80, variable SHOP_HOME, key owner, flag -a, "
        "flag --all, key dataDir, key logDir, key tick",
    ),
    "main.go": (
        """package main
const envHome = "APP_HOME"
type Config struct {
    Port int `yaml:"port" env:"APP_PORT"`
}
type Reply struct {
    Body string `json:"body"`
}
func main() {
    cmd.Flags().StringVarP(&out, "output", "o", "text", "The format")
    flag.Int("workers", 4, "How many")
    _ = &cli.BoolFlag{Name: "quiet", EnvVars: []string{"APP_QUIET"}}
    os.Getenv(envHome); viper.GetString("log.level"); os.Setenv("WRITTEN", "1")
    exec.Command("git", "--no-pager")
}""",
        'variable APP_PORT, key port, flag --output="text", flag -o="text", flag --workers=4, flag --quiet, '
        "variable APP_QUIET, variable APP_HOME, key log.level",
    ),
    "main.rs": (
        """struct Args {
    #[arg(short, long, aliases = ["runs"], default_value_t = 1, env = "APP_RUNS")]
    /// How many.
    pub max_runs: u8,
}
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Config { line_width: u8, #[serde(rename = "tabs")] hard_tabs: bool }
fn main() {
    Arg::new("style").long("style").short('s').default_value("auto");
    std::env::var("APP_HOME");
    Command::new("git").arg("--no-pager").env("WRITTEN", "1");
    match arg { "-h" | "--help" => help(), _ => () }
}""",
        "flag --runs=1, flag --max-runs=1, flag -m=1, variable APP_RUNS=1, key line-width, key tabs, "
        'flag --style="auto", flag -s="auto", variable APP_HOME, flag -h, flag --help',
    ),
    "main.c": (
        """#define HOME "APP_HOME"
static struct option longs[] = {{"jobs", required_argument, 0, 'j'}, {0, 0, 0, 0}};
int main(int argc, char **argv) {
  getopt_long(argc, argv, "j:v", longs, 0);
  if (!strcmp(argv[1], "--raw")) getenv(HOME);
#if 0
  getenv("DEAD");
#endif
}""",
        "flag --jobs, flag -j, flag -v, flag --raw, variable APP_HOME",
    ),
    "Main.cs": (
        """class Main { void Run() {
  Environment.GetEnvironmentVariable("APP_HOME"); var a = Configuration["Log:Level"];
  _config.GetValue<int>("Port", 80); new Option<bool>("--force");
} }""",
        "variable APP_HOME, key Log:Level, key Port=80, flag --force",
    ),
    "app.rb": (
        """ENV.fetch('APP_ENV', 'dev')
env['PATH_INFO']
options[:layout]
parser.on('-p port', '--[no-]lock') { }
""",
        "variable APP_ENV='dev', option layout, flag -p, flag --lock, flag --no-lock",
    ),
    "app.php": (
        "<?php getenv('APP_HOME'); $_ENV['APP_KEY']; env('APP_URL', 'x'); config('app.name'); $options['depth'];",
        "variable APP_HOME, variable APP_KEY, variable APP_URL='x', key app.name, option depth",
    ),
    "Main.kt": (
        'val count by option("-c", "--count").default(1)\nval home = System.getenv("APP_HOME") ?: "."\n',
        'flag -c=1, flag --count=1, variable APP_HOME="."',
    ),
    "Main.swift": (
        """struct Main {
  @Option(name: .shortAndLong, help: "How many") var maxCount: Int = 2
  @Flag var quiet = false
  let home = ProcessInfo.processInfo.environment["APP_HOME"]
}""",
        "flag --max-count=2, flag -m=2, flag --quiet=false, variable APP_HOME",
    ),
}


@pytest.mark.parametrize("path", CASES)
def test_the_usual_ways_of_each_language_are_read(path):
    text, expected = CASES[path]
    found = [f"{each.kind} {each.name}{f'={each.default}' if each.default else ''}" for each in reads({path: text})]
    assert found == expected.split(", ")


KEYS = """class Keys {
  static final String PORT = "shop.port";
  static final String UNUSED_PROPERTY = "shop.unused";
  static final String CONFIG_FILE = "shop.xml";
  static final int FIRST = 80;
}"""
SERVER = (
    "class Server {\n  void start(String any) {\n    Long.getLong(Keys.PORT, Keys.FIRST); Long.getLong(any);\n  }\n}"
)


def test_a_name_and_a_default_are_followed_to_constants_in_another_file():
    other = 'class Other { static final String PORT = "other.port"; }'
    assert reads({"a/Keys.java": KEYS, "b/Other.java": other, "b/Server.java": SERVER}) == [
        ("shop.port", "key", "b/Server.java::Server.start(String)", 3, "80", True),
        ("shop.unused", "key", "a/Keys.java::Keys.UNUSED_PROPERTY", 3, None, False),
    ]
    assert constants_in(parsed("b/Server.java", SERVER)[0]) >= {"PORT", "FIRST"}


def test_a_read_belongs_to_the_method_around_it_even_where_that_defines_a_field():
    text = """class Shop:
    home = os.getenv("HOME")
    def __init__(self):
        c = load_config()
        self.port = c["port"]
        print(c["owner"])
os.getenv("USER")
"""
    assert [(each.name, each.element) for each in reads({"a.py": text})] == [
        ("HOME", "a.py::Shop.home"),
        ("port", "a.py::Shop.__init__"),
        ("owner", "a.py::Shop.__init__"),
        ("USER", "a.py"),
    ]


def test_a_constant_in_the_family_of_the_keys_that_are_read_is_a_key():
    text = 'LATE = "shop.late"\nOTHER = "text.plain"\n' + "".join(f'conf["shop.k{at}"]\n' for at in range(5))
    assert [each.name for each in reads({"a.py": text}) if not each.is_read] == ["shop.late"]


def test_constants_that_refer_to_each_other_name_nothing():
    assert reads({"a.py": "A = B + B\nB = A + A\nos.getenv(A, A)\n"}) == []


def test_broken_code_is_read_without_an_error():
    chance = random.Random(7)
    for path, (text, _) in CASES.items():
        for _ in range(20):
            start = chance.randrange(len(text))
            broken = text[:start] + chance.choice(["", "é", "(", '"', "{"]) + text[start + chance.randrange(30) :]
            assert all(1 <= each.line <= broken.count("\n") + 1 for each in reads({path: broken}))
