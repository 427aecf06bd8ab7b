"""Secrets known by the name that they are given: `API_KEY=…`, `--password …`, "the token is …"."""

from functools import lru_cache
from string import ascii_letters, digits

from agent_record.text.masking.scan import Span, compiled
from agent_record.text.masking.values import Claim, secret_at

_PASSWORD = r"pass_?(?:word|wd|phrase|code)|secret|(?:_|store|key|db|root|admin|ssh)(?:pass|pwd?)"
_KIND_OF_KEY = "api|access|private|auth|master|license|app|account|signing|encryption|ssh"
_OTHER_KEY = (
    "sort|primary|foreign|partition|cache|pub(?:lic)?|object|row|hash|range|unique|index|group"
    "|lookup|query|idempotency|restore|storage"
)
_ABOUT_ONE = (
    "file|path|dir|ur[il]|endpoint|name|ids?|count|type|len(?:gth)?|size|limit|ttl|at|fd|usage"
    "|expiry|prefix|header|field|env|var|ref|arn|stdin|enabled|required|policy|format|label|budget"
    "|hash|store"
)
# What a name claims, once it is in snake case. The first that fits counts.
_CLAIMS = {
    r"secret_id$": Claim.PASSWORD,
    rf"_(?:{_ABOUT_ONE})$|(?:^|_)(?:{_OTHER_KEY})_keys?$": Claim.NOTHING,
    r"(?:^|_)(?:is|has|no|ask|first|last|next|max|per|unexpected|[eb]os|pad)_[a-z]+$": Claim.MAYBE,
    rf"(?:{_PASSWORD})(?:_key\w*)?$|^psk$|mnemonic$": Claim.PASSWORD,
    r"^(?:pass|pwd?)$": Claim.MAYBE_PASSWORD,
    rf"token$|(?:{_KIND_OF_KEY})_?key$": Claim.TOKEN,
    rf"{_PASSWORD}|token|apikey|(?:^|_)(?:keys?|auth|creds?|credentials?|pat)(?:_|$)": Claim.MAYBE,
}
_TELLING_VARIABLE = rf"(?i)(?:{_PASSWORD}|token)(?!s)|_(?:key|pat|auth|credentials?)$"

_STEM = r"(?:key|token|secret|pass|pw|psk|mnemonic|auth|cred|_pat)"
_CLOSER = r"""[\\"'`\]*]*"""
_TELLING = (
    rf"(?:token|secret(?:.?id|.?key\w*)?|pass(?:_?wo?r?d|phrase|code)|(?-i:[pP]ass|\wPASS)|pwd?|psk"
    rf"|mnemonic|(?:{_KIND_OF_KEY}).?key|(?-i:KEY|_PAT|_AUTH|CREDENTIALS?|(?:TOKEN|SECRET|PASSWORD|KEY)_\w+))"
)
_UNLIKE_A_WORD = (
    r"[\w+/!@#$%^&*~.-]*(?:[a-z]\d|\d[a-z]|[a-z][!@#$%^&*-]\d|secret[a-z]|(?-i:[a-z][A-Z]{2}[a-z]))"
)
# A telling name before any value; a vague one before an odd value; an option; a sentence.
NAME_CUES = [
    rf"{_TELLING}{_CLOSER}(?:[ \t]*[:?!]?[:=]|%3d|>\w|,?(?:\s|\\n)*{_CLOSER}value)|\bPASS=",
    rf"""{_STEM}[\w-]*(?:[\s\\"'`*:=,()|?>\[\]]|\\n|\s- | is | was | to )+{_UNLIKE_A_WORD}\w*\W""",
    r"""passw(?:or)?d(?: is| to)?:? \\*["'`]|-[a-z]*(?:key|token|secret|pass\w*)(?: |["'],)""",
    r"passw(?:or)?d (?:for|is|was|to) ",
]

_LAST_NAME = rf"(?is).*{_STEM}[\w-]*+(?=.)"
_NAME_CHARACTERS = ascii_letters + digits + "_.-"
# What may stand between a name and its value.
_SIGN = rf"""(?xi){_CLOSER}+
    (?: (?:,|(?<=\\)n)?\s{{0,40}}+{_CLOSER}value{_CLOSER}\ ?[:=][\ \t]*+  # name: X, value: Y
      | :\ [\w\[\]|&.\ ]{{1,30}}\ =\  # past a type
      | (?P<doubtful> (?:\)?,\ ?|\(|\)\.\w+\(|\ \|\|\ |\ \?\?\ )(?=[\\"'`])  # an argument
                    | :(?:\r?\n|\\+n)\s++(?:-\ )? )  # on the next line
      | [\ \t]*+(?:(?P<compared>[!=]==?)|=>|[:?]?=|:(?!:))(?:\*\*(?=\ ))?[\ \t]*+
      | %3d | (?<!")>(?=[^<>\s]{{1,999}}</)  # in a URL, in XML
      | (?P<spoken> (?:\ for\ [\w.@-]{{1,40}})?(?:\ is|\ was|\ to|\ \|)?
                    (?::\s++|\ ++(?:\\\n\s*+)?)(?!--|[-|>&]+[a-z]*\b(?!\S)|[|>&]+\s) ) )
"""


def named_value(text: str, at: int) -> Span | None:
    """The value of the last telling name before `at`."""
    head = compiled(_LAST_NAME).match(text, max(0, at - 120), at)
    if not head or not (sign := compiled(_SIGN).match(text, head.end())):
        return None
    line = text[max(0, sign.start() - 200) : sign.start()].rpartition("\n")[2]
    before = line.rstrip(_NAME_CHARACTERS)
    name = line[len(before) + before.endswith("\\") :]  # past an escape such as \n
    if len(name) < 6 and before.lower().endswith(("api ", "access ", "secret ", "unexpected ")):
        name = f"{before.split()[-1]} {name}"
    claim = _claim_of(name)
    if not claim or before.endswith(("://", "$", "${")):
        return None
    if name.lower() == "pass" and sign[0] != "=" and compiled(r"[a-z-] $").search(before):
        return None  # "all tests pass: …"
    if name.startswith("-"):
        pass  # an option's value may follow anything
    elif sign["spoken"]:
        if before.endswith("/") or sign[0][0] in "\"'":
            return None
        claim = Claim.MAYBE_PASSWORD if claim == Claim.PASSWORD else Claim.MAYBE
    elif sign["compared"]:
        claim = claim if claim == Claim.PASSWORD else Claim.MAYBE
    elif sign["doubtful"] or (before.endswith("/") and sign[0] != "="):
        claim = Claim.MAYBE
    elif name.isupper() and claim >= Claim.TOKEN:
        claim = Claim.CERTAIN if sign[0] == "=" else Claim.PASSWORD
    elif name.isupper() and " =" not in sign[0] and compiled(_TELLING_VARIABLE).search(name):
        claim = Claim.CERTAIN if sign[0] == "=" else Claim.TOKEN  # the environment means it
    return secret_at(text, sign.end(), claim, before, sign[0])


@lru_cache(maxsize=4096)
def _claim_of(name: str) -> Claim:
    snake = "_".join(compiled(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+").findall(name)).lower()
    return next((_CLAIMS[form] for form in _CLAIMS if compiled(form).search(snake)), Claim.NOTHING)
