"""Secrets here are put together at run time, so that no scanner takes this file for a leak."""

import json
import random
import re
import string
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_record.text.capping import CUT, cap
from agent_record.text.masking import MASK, mask

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"
URLSAFE = ALNUM + "_-"
BASE64 = ALNUM + "+/"


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{seed} {length}").choices(alphabet, k=length))


def tokens(seed=0):
    def n(length, alphabet=ALNUM):
        return noise(length, alphabet, seed)

    return {
        "anthropic": "sk-" + "ant-api03-" + n(95, URLSAFE),
        "openai": "sk-" + n(48),
        "openai project": "sk-" + "proj-" + n(120, URLSAFE),
        "deepseek": "sk-" + n(32, HEX),
        "xai": "xai-" + n(80),
        "groq": "gsk_" + n(52),
        "hugging face": "hf_" + n(34, string.ascii_letters),
        "github": "ghp_" + n(36),
        "github fine-grained": "github_" + "pat_" + n(22) + "_" + n(59),
        "gitlab": "glpat-" + n(20, URLSAFE),
        "slack": "xoxb-" + n(12, string.digits) + "-" + n(13, string.digits) + "-" + n(24),
        "aws": "AKIA" + n(16, UPPER),
        "aws pair": "AKIA" + n(16, UPPER) + "," + n(40, BASE64),
        "google": "AIza" + n(35, URLSAFE),
        "google oauth": "ya29." + n(100, URLSAFE),
        "stripe": "sk_" + "live_" + n(24),
        "stripe webhook": "whsec_" + n(32),
        "npm": "npm_" + n(36),
        "pypi": "pypi-" + "AgEIcHlwaS5vcmc" + n(70, URLSAFE),
        "docker": "dckr_" + "pat_" + n(27, URLSAFE),
        "digitalocean": "dop_" + "v1_" + n(64, HEX),
        "shopify": "shpat_" + n(32, HEX),
        "databricks": "dapi" + n(32, HEX),
        "twilio": "SK" + n(32, HEX),
        "sendgrid": "SG." + n(22, URLSAFE) + "." + n(43, URLSAFE),
        "vault": "hvs." + n(90, URLSAFE),
        "telegram": n(10, string.digits) + ":AA" + n(33, URLSAFE),
        "discord": "M" + n(25) + "." + n(6) + "." + n(38, URLSAFE),
        "terraform": n(14) + ".atlasv1." + n(67),
        "entra": n(3) + "8Q~" + n(34),
        "jwt": "eyJ" + n(17) + ".eyJ" + n(60, URLSAFE) + "." + n(43, URLSAFE),
        "jwt cut off": "eyJ" + n(33),
    }


SURROUNDINGS = [
    "{}",
    "use {} now",
    '"{}"',
    "é😀 ({})",
    "a\\n{}\\n",
    "x%3D{}&y",
    "\x1b[32m{}\x1b[0m",
]


@pytest.mark.parametrize("provider", tokens())
def test_a_providers_token_goes_whole(provider):
    for seed in range(20):
        for around in SURROUNDINGS:
            assert mask(around.format(tokens(seed)[provider])) == around.format(MASK)


TOKEN_PLACES = [
    "API_KEY=@@",
    "export GITHUB_TOKEN=@@ && make",
    "STRIPE_KEY='@@' ./run",
    'SECRET_KEY_BASE="@@"',
    "API_KEY_2=@@",
    "$env:ApiKey = '@@'",
    "token=@@",
    "apikey=@@",
    "aws_secret_access_key = @@",
    '{"access_token": "@@", "expires_in": 3600}',
    '{"clientSecret":"@@"}',
    "{'api_key': '@@'}",
    "auth:\n  token: @@\n  user: bob",
    "api-key: @@ # ours",
    "private_key: |\n  @@\nnext: 1",
    "- name: API_TOKEN\n  value: @@",
    '{"name": "API_TOKEN", "value": "@@"}',
    'const apiKey: string = "@@";',
    'token := "@@"',
    "'api_key' => '@@',",
    'os.environ["OPENAI_API_KEY"] = "@@"',
    'Client(api_key="@@", timeout=3)',
    "<apiKey>@@</apiKey>",
    "**API key:** `@@`",
    "//registry.example.com/:_authToken=@@",
    "https://example.com/v1?access_token=@@&page=2",
    "deploy --token @@ --yes",
    "deploy --api-key=@@",
    '["deploy", "--token", "@@"]',
    'curl -H "X-Api-Key: @@" example.com',
    'curl -H "Authorization: Bearer @@" example.com',
    "authorization: basic @@",
    '{"Authorization": "token @@"}',
    "curl -H 'PRIVATE-TOKEN: @@' example.com",
]
PASSWORD_PLACES = [
    "PGPASSWORD=@@ psql",
    "DB_PASS=@@",
    "MYSQL_PWD=@@",
    "docker run -e POSTGRES_PASSWORD=@@ postgres",
    "password=@@",
    "password: @@",
    "password = @@",
    "  db_password: '@@'",
    '{"password": "@@"}',
    "spring.datasource.password=@@",
    "Server=db;Password=@@;User Id=sa",
    "postgres://app:@@@db.example.com:5432/shop",
    "redis://:@@@localhost",
    "https://x-access-token:@@@example.com/repo.git",
    "https://me@example.com:@@@example.com/repo.git",
    "app:@@@tcp(db:3306)/shop",
    "login --password @@",
    "login --password='@@'",
    "keytool -storepass @@ -list",
    "mysql -u root -p@@ shop",
    "sshpass -p '@@' ssh host",
    "docker login -u me -p @@ example.com",
    "redis-cli -h db -a @@ ping",
    "curl -s -u admin:@@ example.com",
    "openssl rsa -passin pass:@@",
    "ALTER USER app WITH PASSWORD '@@';",
    "CREATE USER app IDENTIFIED BY '@@';",
    'the password is "@@"',
]
RANDOM_PLACES = [
    "key=@@",
    '{"key": "@@"}',
    '{"auth": "@@"}',
    '"api_keys": ["@@"]',
    "token:\n  @@",
    'os.getenv("API_KEY", "@@") or fail(code=1)',
    "my API key is @@, keep it",
    "use the token @@ for it",
    "aws configure set aws_secret_access_key @@",
    "machine example.com login me password @@",
    "send Bearer @@ with it",
    "Authorization: @@",
    "https://@@@example.com/repo.git",
    "https://example.com/blob?sv=1&sig=@@",
    "https://hooks.slack.com/services/@@",
]
RANDOM_VALUES = [noise(32), noise(40, HEX), "7" + noise(23, seed=1)]
TOKEN_VALUES = [*RANDOM_VALUES, "abc123def", noise(40, BASE64), noise(600), "deadbeefcafe"]
PASSWORD_VALUES = ["hunter2", "swordfish", "S3cr3t!#x", "p@ss/w0rd", "mysecretword9", "contraseña1"]


@pytest.mark.parametrize(
    ("place", "values"),
    [(place, TOKEN_VALUES) for place in TOKEN_PLACES]
    + [(place, PASSWORD_VALUES + RANDOM_VALUES) for place in PASSWORD_PLACES]
    + [(place, RANDOM_VALUES) for place in RANDOM_PLACES],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_value_goes_and_its_surroundings_stay(place, values):
    for value in values:
        assert mask(place.replace("@@", value, 1)) == place.replace("@@", MASK, 1)


@pytest.mark.parametrize("place", TOKEN_PLACES + PASSWORD_PLACES + RANDOM_PLACES)
def test_a_value_goes_from_json_inside_json(place):
    text = place.replace("@@", RANDOM_VALUES[0], 1)
    for _ in range(2):
        text = json.dumps({"text": text})
        assert RANDOM_VALUES[0] not in mask(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("password: correct horse battery\nuser: bob", "password: @\nuser: bob"),
        ('password="two \\" words" next', 'password="@" next'),
        ("PASSWORD='it'\\''s mine' run", "PASSWORD='@' run"),
        ('SECRET="never closed\nnext line here', 'SECRET="@\nnext line here'),
        ('SECRET="one\ntwo" run', 'SECRET="@" run'),
        ("secret: >-\n  one\n  two\nnext: 1", "secret: >-\n  @\nnext: 1"),
        ('"tokens": ["abcd1234", "efgh5678"], "n": 1', '"tokens": ["@"], "n": 1'),
        ("PASSWORD=${1:-hunter2} run", "PASSWORD=@} run"),
        ("password = my_secret_pw", "password = @"),
        ("{password: supersecret, user: bob}", "{password: @, user: bob}"),
        ("password='$ecretword'", "password='@'"),
        ("API_KEY: abcd", "API_KEY: @"),
        ("key: supersecretvalue", "key: @"),
        ("pass: hunter2", "pass: @"),
        ("FB_PAGE_TOKEN=abc123def456", "FB_PAGE_TOKEN=@"),
        ("ENV API_KEY abc123def456", "ENV API_KEY @"),
        ("next=login%3Fpassword%3Dhunter2", "next=login%3Fpassword%3D@"),
        ("echo hunter2 | docker login --password-stdin", "echo @ | docker login --password-stdin"),
        ("gh secret set DEPLOY --body hunter2", "gh secret set DEPLOY --body @"),
        ("the password is hunter2.", "the password is @."),
        ("-H 'Cookie: sid=abc; theme=dark' x", "-H 'Cookie: @' x"),
    ],
)
def test_where_a_value_ends(text, expected):
    assert mask(text) == expected.replace("@", MASK)


ALPHABETS = {
    "": ALNUM,
    "x": HEX,
    "u": UPPER,
    "l": ALNUM[:26] + ALNUM[52:],
    "w": URLSAFE,
    "b": BASE64,
}
EVERYDAY = [
    line.replace("¶", "\n")
    for line in Path(__file__).with_name("secrets.txt").read_text("utf-8").splitlines()
    if not line.startswith("#")
]


def leaks(line, seed):
    """The random parts of a line of secrets.txt that masking leaves."""
    parts = []

    def fill(match):
        parts.append(noise(int(match[2]), ALPHABETS[match[1]], f"{seed} {line} {len(parts)}"))
        return parts[-1]

    masked = mask(re.sub(r"§([a-z]?)(\d+)", fill, line))
    return [part for part in parts if len(part) > 5 and (part[:8] in masked or part[-8:] in masked)]


def test_everyday_secrets_go():
    """A short secret that only its randomness gives away can read as words by chance."""
    missed = Counter(line for line in EVERYDAY for seed in range(50) if leaks(line, seed))
    assert {line: times for line, times in missed.items() if times > 3} == {}
    assert missed.total() <= 0.003 * 50 * len(EVERYDAY)


def test_threads_mask_at_once():
    text = "word " * 20_000 + "password=hunter2"
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(mask, [text] * 100)) == {text.replace("hunter2", MASK)}


def key_block(kind="RSA "):
    lines = [noise(64, BASE64, seed) for seed in range(4)] + [noise(10) + "=="]
    begin, end = (f"-----{edge} {kind}PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
    return [begin, *lines, end]


@pytest.mark.parametrize("kind", ["", "RSA ", "OPENSSH ", "ENCRYPTED "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n    ", "\n+", "\n   12→", " "])
@pytest.mark.parametrize("kept", [slice(None), slice(0, 3), slice(0, -1), slice(2, None)])
def test_a_private_key_goes_whole_or_cut_off(kind, newline, kept):
    block = newline.join(key_block(kind)[kept])
    assert mask(f"It reads: {block}, and so on.") == f"It reads: {MASK}, and so on."


READABLE = [
    "docker run -u node -p 127.0.0.1:8080:80/tcp --user 1000:1000 app; journalctl -u web -p err",
    "grep -A 3 x; the password for each user is hashed, so log in as admin with care",
    "git push origin fix-auth-01HZX3K9ZQW1ERTY5V8BNM2C4D claude/fix-login-011CUp3xK9zQw1ErTy5UiOp",
    "kubectl get secret db-token-x7k2p; stripe get pi_3MtwBwLkdIwHu7ix28a3tqPa",
    'echo "checking" | grep login',
    "--- PASS: TestDecodeV2LSRefsHeadSymref (0.00s)\nAll tests pass: `go test ./...`",
    "const secret = this.configService.get<string>('JWT_SECRET');",
    "+  privateKey: Uint8Array;\n+    let signing_key = SigningKey::from_bytes(&okm);",
    'expect(page.getByTestId("user-menu")).toBeVisible() // after login',
    '"input_tokens": float64(170000), auth := BasicAuth{Username: user, Password: pass}',
    'echo "=== reviews ==="; gh api pulls/1/reviews | jq .[].user.login',
    "export OPENAI_API_KEY=sk-... GH_TOKEN=ghp_xxxxxxxxxxxx",
    '"integrity": "sha512-' + noise(86, BASE64) + '=="',
    "golang.org/x/oauth2 v0.1.0 h1:" + noise(43, BASE64) + "=",
    "https://docs.example.com/document/d/" + noise(44) + "/edit",
    "git checkout " + noise(40, HEX),
    "commit " + noise(40, HEX) + "\nAuthor: A <a@example.com>",
    "session: 375196ec-9fa7-4ed6-900d-49e8f6905a4d",
    "image@sha256:" + noise(64, HEX),
    "toolu_01" + noise(22),
    "/home/dev/src/auth/token_store.py:12: error: bad token",
    "cat: /etc/passwd: Permission denied",
    "PWD=/home/dev/shop",
    "TOKEN_FILE=/run/secrets/token",
    "ssh_key: ~/.ssh/id_ed25519",
    "openssl req --key server.pem",
    'export API_KEY="$OTHER_KEY" TOKEN=$(cat token.txt) SECRET=${SECRET}',
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=<your-key>",
    'curl -H "Authorization: Bearer $TOKEN" http://localhost:3000/@vite/client',
    "postgres://app:${DB_PASSWORD}@db/shop",
    "git clone ssh://git@example.com:22/a/b.git",
    'api_key = os.environ["API_KEY"]',
    "const token = await getToken();",
    "token = lexer.next_token()",
    "self.password = password",
    "connect(user=user, password=password, token=self.token)",
    "def login(password: str, token: Optional[str] = None):",
    "interface User { password: string; apiKey?: string }",
    "{ token: accessToken, secret: process.env.SECRET }",
    'password = input("Password: ") + "!"',
    'grep -rn "password=" src --include "*.py"',
    "sorted(rows, key=lambda row: row.id)",
    '<li key={item.id} onKeyDown="go">',
    '{"key": "Enter", "sort_key": "created_at", "max_tokens": 4096, "input_tokens": 123456789}',
    'if token == "while":',
    "if not token:\n    return None",
    "SyntaxError: Unexpected token: identifier",
    "Refresh the token: it expires after an hour.",
    "The password is stored as a hash, and the bearer token is checked.",
    "PASS: test_totals\n12 passed, bypass=always, monkey=banana42x, author: Somebody",
    "docker login --password-stdin -u me; mkdir -p out; docker run -p 3306:3306 mysql",
    "docker run --name mongo -p 80:80 -p 443:443 -p 8080:80 -p 27017:27017",
    "pip install sk-learn-extras-for-pipelines task-runner-with-a-long-name",
    "It starts with -----BEGIN PRIVATE " + "KEY----- on a line of its own.",
    "-----BEGIN PUBLIC KEY-----\n" + noise(64) + "\n-----END PUBLIC KEY-----",
]


@pytest.mark.parametrize("text", READABLE)
def test_ordinary_text_stays(text):
    assert mask(text) == text


PIECES = [
    *("token", "password", "key", "Bearer", "Authorization", "cookie", "curl", "mysql", "value"),
    *("-p", "-u", "--token", "://", '\\"', "is", "x", "hunter2", "eyJ", "sk-", "AKIA"),
    *"@=:\"'\\`,;&${}[]()<>|/.-_…é\ud800",
    " ",
    "\n",
    "\n  ",
    MASK,
    noise(24),
    *key_block()[::6],
]
fragments = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@settings(max_examples=300)
@given(fragments | st.text())
def test_masking_twice_changes_nothing(text):
    once = mask(text)
    assert mask(once) == once


@pytest.mark.parametrize("place", TOKEN_PLACES + PASSWORD_PLACES + RANDOM_PLACES)
def test_a_cap_that_falls_inside_the_mask_leaves_nothing_to_mask(place):
    text = mask(place.replace("@@", RANDOM_VALUES[0], 1))
    for kept in range(1, len(MASK)):
        head = text[: text.index(MASK) + kept]
        capped = cap(text + " and so on" * 50, 2 * len(head) + len(CUT.encode()))
        assert capped.startswith(head + CUT)
        assert mask(capped) == capped


@given(fragments, st.sampled_from(sorted(tokens())), st.integers(0, 999), fragments)
def test_no_surroundings_hide_a_token(before, provider, seed, after):
    token = tokens(seed)[provider]
    assert token[-12:] not in mask(f"{before} {token} {after}")


@pytest.mark.parametrize(
    "place",
    ["PASSWORD='@'", '{"password": "@"}', "mysql -p'@'", "curl -u 'me:@'", 'the password is "@"'],
)
def test_a_quoted_password_goes_whatever_its_symbols(place):
    for seed in range(300):
        password = noise(16, ALNUM + "!@#$%^&*()-_=+[]{};:,.<>?/|~ ", seed)
        assert mask(place.replace("@", password)) == place.replace("@", MASK)


@given(fragments, st.text(ALNUM + "!#%^*+=@/ ", min_size=4), fragments)
def test_no_surroundings_hide_a_quoted_password(before, password, after):
    password = f"a1{password}Z9"
    assert password not in mask(f'{before}\n\nthen {{"password": "{password}"}} {after}')


@pytest.mark.parametrize(
    "unit",
    ["token=", "key=", 'key="', "key=a.", "eyJ-", "://a:", "curl -u ", "--key-", "a_", "password "]
    + ["sk--u-", "-phtpasswd -b ", "a1Bz" + "_" * 99 + "x9Qk "]
    + [line + "\n" for line in key_block()[::6]],
)
def test_repetitive_text_is_masked_to_its_end(unit):
    """A quadratic pattern would take many minutes on these."""
    token = tokens()["github"]
    assert token not in mask(unit * (100_000 // len(unit)) + " " + token)
