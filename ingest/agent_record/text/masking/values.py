"""Where a value ends, and whether it is a secret or only code about one."""

from enum import IntEnum
from functools import lru_cache

from agent_record.text.masking.randomness import is_random
from agent_record.text.masking.scan import Span, compiled


class Claim(IntEnum):
    """What the text before a value says about it."""

    NOTHING = 0
    MAYBE = 1  # `key`, `tokens`: a secret if it looks made up
    MAYBE_PASSWORD = 2  # `pass`, "the password is": if it is quoted, or is not a plain word
    TOKEN = 3  # `api_key`, `token`: unless it looks like code or prose
    PASSWORD = 4  # as TOKEN, but it may be short, or made of words
    CERTAIN = 5  # `mysql -p`, `API_KEY=`: unless it is a reference


_QUOTED = r"""(?x)
    (?P<list>\[\s{0,40}+)? [bfruN$@]? (?P<quote>\"\"\"|\\{0,7}["'`])
    (?P<value>
        (?: '\\'' | '"'"' | ''(?=\w)  # a quote inside, as the shell and SQL write one
          | (?P=quote)(?=\w[^\s"'`,]{0,40}+(?P=quote)(?![\w$]))  # or as people do
          | (?!(?P=quote))(?:\\(?!\\)(?P=quote)(?=.{0,80}(?P=quote))|.) )*+
        (?: (?:\n[\ \t]*+(?:(?!(?P=quote))\S)*+)++ (?=(?P=quote)) )?  # a line break inside
    )
"""
_REST_OF_LIST = r"""(?:[\\"']{1,8}+,\s{0,40}+[\\"']{1,8}+[^\s\\"']++)*+"""
_YAML_BLOCK = r"[|>][+-]?\r?((?:\n|\\{1,4}n)[ \t]{1,80}+)(?P<value>(?:\1|(?!\\{1,4}n).)++)"
# A password may hold any mark, so one ends the value only where it plainly starts something else.
_BARE = r"""(?x)
    (?: [^\s"'`\\;&,<]++ | ["'`](?=\w) | <(?!/)
      | [;&,](?![&"']|[A-Za-z]\w{0,30}(?:\ \w{1,30})?=)
      | \\(?![\\"'\n]|[rn](?![a-z0-9]))\ ? )++
"""
_REST_OF_PHRASE = r"(?: (?!#)\S++){0,12}+(?=\r?\n|\Z| +#)"
_PROSE = r" ?[a-z]+ [a-z-]+ "
_LONGEST_JUDGED = 128  # only a value that is masked is read to its end, and so only once
_CLOSING = ",;.:)]}"

_NO_SECRET = r"""(?x)
    (?i:(?:bearer|basic|token)\ )?
    (?: \[m?a?s?k?e?d?\W* | \[masked\].*  # a mask, even one cut short
      | \$\((?:[a-z<][a-z\d_./-]*(?:[\ )].*)?|\W\ .*)  # references
      | \$\{(?!\w*:[-=][^}$])(?:[\w.]+(?:[}:(\[\ ]|[\#%].*\}).*|[\w.]*|\{.*)
      | \$(?:[A-Z_][A-Z\d_]*|\d|env:\w+|[a-z_]*(?i:key|token|secret|pass|pw|auth)[a-z_]*)
      | [\#%]?\{[A-Za-z_.\[\]()]*\} | \{\{(?:[\ .].*|[a-z_.]+(?:\}\}.*)?) | %[A-Z_]+% | %[svq]
      | <[A-Za-z_\ .-]*> | <[a-z_-]+ | [\W_]{0,3} | [*.•…xX_\#-]+ | (?i:\W?redacted\W?)  # blanks
      | [\w-]{0,12}(?:\.\.\.|…) | [a-z]{2,4}(?:-[a-z]{2,4})?[_-] | \w{1,8}[_.-][xX]{3,}
      | (?i:your)[_-][A-Za-z_-]+ )
    | (?:~|\.\.?|\$[A-Z_]+|[A-Z]:)[/\\][\w./\\\ -]*  # paths, though not an AWS secret
    | (?!(?=.*[A-Z])[A-Za-z0-9/]{40}$)/(?:[a-z0-9_.-]{2,20}|Users)/[\w./-]*
    | [\w./-]+\.(?:pem|key|json|txt|crt|pub|p12|env|ya?ml|py|[jt]sx?|md|rs|go|zip)(?::\d+)*
    | (?i: null|none|nil|undefined|true|false|yes|no|on|off|required|optional|invalid|missing
         |&?str|string|int|number|bool(?:ean)?|bytes|any|unknown|text|secretstr|varchar|uint8array
         |await|new|lambda|function|async|typeof|range|not|if|self|this|write|read|inherit|include
         |omit|the|an?|is|it|your?|use|and|or|to|flag|options?|bearer|basic|token )
"""
# A call, an index or a generic type; a bracketed part of one; a dotted name.
_EXPRESSION = r"""(?x)
    [!&*(+]{0,2} [A-Za-z_]\w*+ (?:(?:[?!]?\.|::|->)[A-Za-z_]\w*+)*+
    (?: (?:!|\?\.)?[(\[{](?![\w!@\#$%^&*]*+[!@\#$%^&*]\w) | <[A-Za-z(]\w*+[>,<:\[] | ::< ) .*
    | \([a-z]\w*[,:)]* | [({\[]["'].* | \{[A-Za-z_.]*\}?,? | &?\[\w*[\];].*
    | [&*!+]?[a-z]\w*+(?:(?:[?!]?\.|::)[A-Za-z_]\w*+)++!?[,;)}]*
"""
_VARIABLE = r"""(?x)
    (?!my|super|top)\w*(?i:key|token|secret|pass(?:word)?)
    | [A-Za-z]{1,5}?[a-z\d]+(?:[A-Z][a-z]+\d*)+
"""
_SNAKE_CASE = r"[a-z]*(?:_[a-z]+)+|pwd|passwd"
# Letters and digits that are no name, version or address, or a word that calls itself secret.
_MADE_UP = r"""(?x)
    (?=.*[A-Za-z])(?=.*\d)(?!.*[A-Z][a-z]{2,}[A-Z][a-z]{2}|.*\w[_.:/-]\w+[_.:/-]|v?\d+[.:]|0x)
    [^\s()\[\]{}<>]{8,}
    | [a-z]*(?:[a-z]secret|secret[a-z]{2})[a-z]*
"""
_NO_PLAIN_WORD = r"[A-Za-z].*[\d!@#$%^&]|[\d!@#$%^&].*[A-Za-z]"
_HASH_IN_NAME = r"(?:[A-Za-z.]{1,15}\d{0,4}[_.:/-]+){2}|v\d:"


def secret_at(text: str, at: int, claim: Claim, before: str = "", sign: str = "=") -> Span | None:
    """The value at `at`, if it is a secret. `sign` is between it and its name, `before` that."""
    if quoted := compiled(_QUOTED).match(text, at):
        value, quote = quoted["value"][:_LONGEST_JUDGED], quoted["quote"]
        # As in input("Password: "), the quote may close the string that the name is in.
        is_closing = value[:1] in " ),;]}+\n" and quote not in sign and before.count(quote) % 2
        is_prose = (claim == Claim.TOKEN or quote == "`") and compiled(_PROSE).match(value)
        if (is_closing and not is_random(value)) or is_prose or not is_secret(value, claim):
            return None
        start, end = quoted.span("value")
        rest = quoted["list"] and compiled(_REST_OF_LIST).match(text, end)
        return start, rest.end() if rest else end
    if claim >= Claim.TOKEN and (block := compiled(_YAML_BLOCK).match(text, at)):
        return block.span("value") if is_secret(block["value"][:_LONGEST_JUDGED], claim) else None
    if not (bare := compiled(_BARE).match(text, at, at + _LONGEST_JUDGED)):
        return None
    value = bare[0].rstrip(_CLOSING)
    end = at + len(value)
    if not is_secret(value, claim) or _is_code_or_prose(bare[0], claim, sign, text[end : end + 2]):
        return None
    is_statement = "=" in sign and claim < Claim.CERTAIN and before.lstrip("+-").startswith("    ")
    if is_statement and compiled(_SNAKE_CASE).fullmatch(value):
        return None
    if len(bare[0]) == _LONGEST_JUDGED:
        return (compiled(_BARE).match(text, at) or bare).span()
    is_setting = claim == Claim.PASSWORD and not before.strip(" \t-") and sign in (": ", " = ")
    phrase = is_setting and compiled(_REST_OF_PHRASE).match(text, end)
    return at, phrase.end() if phrase else end


@lru_cache(maxsize=4096)
def is_secret(value: str, claim: Claim) -> bool:
    if claim == Claim.MAYBE and not compiled(_MADE_UP).fullmatch(value):
        if len(value) < 12 or compiled(_HASH_IN_NAME).match(value) or not is_random(value):
            return False
    elif len(value) < (4 if claim == Claim.TOKEN else 1):
        return False
    return not compiled(_NO_SECRET).fullmatch(value)


@lru_cache(maxsize=4096)
def _is_code_or_prose(word: str, claim: Claim, sign: str, after: str) -> bool:
    value = word.rstrip(_CLOSING)
    if claim == Claim.CERTAIN:
        return False
    is_spaced = " =" in sign or " :=" in sign
    is_noise = len(value) >= 8 and is_random(value)
    if compiled(_EXPRESSION).fullmatch(word) and (is_spaced or not is_noise):
        return True
    if claim == Claim.MAYBE or is_noise:
        return False
    if claim == Claim.MAYBE_PASSWORD:
        return len(value) < 6 or not compiled(_NO_PLAIN_WORD).search(value)
    is_in_code = is_spaced or after.startswith((",", ")", "}", " }")) or sign + after[:1] == ": ;"
    if is_in_code and compiled(_VARIABLE).fullmatch(value):
        return True
    if not value.replace("_", "").isalpha():
        return len(value) < (3 if claim == Claim.PASSWORD else 6)
    if is_in_code and sign in ("=", " := "):
        return True
    is_in_sentence = ":" in sign and after[:1] == " " and after[1:].isalpha()
    return claim == Claim.TOKEN and len(value) < (16 if is_in_sentence else 8)
