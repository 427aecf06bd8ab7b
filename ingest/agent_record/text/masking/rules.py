"""The table of what is masked. To add to it, add a line here and one to tests/text/secrets.txt."""

from agent_record.text.masking.kinds import Rule, after, around, keys, option, private_key
from agent_record.text.masking.names import NAME_CUES, named_value
from agent_record.text.masking.randomness import RANDOM_WORD_CUES, WORD_START, random_word
from agent_record.text.masking.values import Claim

GENERAL = [
    *(Rule(cue, named_value) for cue in NAME_CUES),
    *(Rule(cue, random_word) for cue in RANDOM_WORD_CUES),
    around(
        r"""(?:secret|token|api.?key) .*[ "'][0-9a-f]{32}\W""", r"\b([0-9a-f]{32})\W"
    ),  # no hash
    Rule("(?-i)PRIVATE KEY", private_key),
    after(  # a search of many files prints a .env's lines after its name
        r"(?:^|[\n/])\.env(?:rc|\.(?:local|dev|prod|stag|test|ci)\w*)*"
        r"[:-](?:\d+[:-])?(?:export )?\w+=",
        "",
    ),
]

_NOT_WORDS = r"(?!(?:[a-z]{1,15}\d{0,4}[_-]){2}[a-z]{2}|[a-z_-]{0,60}+(?![\w+/]))"
_NOT_A_NAME = r"(?![A-Z]?[a-z]{3,}+(?:[A-Z][a-z]++)++\b)"

# Many would also pass for long and random, but must not depend on that.
PROVIDERS = [
    *keys(  # prefixes that start nothing else
        "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1- sk-lf- ghp_ gho_ ghu_ ghs_ ghr_"
        " github_pat_ glpat- glptt- gldt- glrt- glcbt- gloas- glsoat- glagent- glft- GR1348941"
        " xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxp- xoxr- xoxs- xapp- GOCSPX- ya29. whsec_ pypi-Ag"
        " dckr_pat_ dckr_oat_ AGE-SECRET-KEY-1 sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ FLWSECK"
        " sm_pat_ rzp_live_ pat-na1- pat-eu1- ucat_ cfut_ cfat_ waka_ ATCTT",
        r"(?a)(?![xX]{6})[\w+/%-]{12,}+(?:\.[\w-]{2,}+)*+=*",
    ),
    *keys(  # prefixes that could start a name made of words
        "sk- AIza nvapi- tskey- sb_secret_ figd_ pscale_ sq0atp- sq0csp- wandb_v1_ tgp_v1_ hvs."
        " hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_eyJ fm2_ fo1_ 1//0 ATATT ATBB ABSK LTAI SG."
        " HRKU- sha256~ EAAA AKCp dt0c01. sgp_ shippo_ duffel_ s-s4t2 v1.0- CFPAT- CCIPAT_ pdl_"
        " amzn.mws. tk-us- sl.u. A3- rdme_ CLOJARS_ NRAK- NRII- NRAA- access_token$production$"
        " xaat- xapt- tr_prod_ tr_dev_ signkey-prod- bedrock-api-key- tfp_ ckey_ pplx-",
        rf"(?a){_NOT_WORDS}(?=[\w+/=.$-]{{20}})[\w+/=$-]++(?:\.[\w-]{{16,}}+)*+",
    ),
    *keys(  # prefixes that could start any name, so an unbroken run has to follow
        "hf_ npm_ gsk_ r8_ sk_ sbp_ sbp_v0_ sbp_oauth_ fw_ pcsk_ nfp_ rnd_ ntn_"
        " dop_v1_ doo_v1_ dor_v1_ rubygems_ shpat_ shpca_ shppa_ shpss_ lsv2_pt_ lsv2_sk_ ls__"
        " glsa_ glc_ sntrys_ sntryu_ vcp_ vck_ api_org_ napi_ bkua_ bkaa_ sqa_ sqp_ squ_ xai- tvly-"
        " tvly-dev- csk- fc- pul- key- xkeysib- xsmtpsib- PMAK- API- api- dapi pnu_ phx_ p8e-"
        " ico- jina_ apify_api_ oy2 e2b_ EZAK EZTK mlsn. dtn_ bkct_ esecret_ pat_ rk_"
        " live_ pk1_ sk1_ hcaik_ tok_ secret_ lin_api_ lin_oauth_",
        rf"(?a){_NOT_A_NAME}[A-Za-z0-9]{{24,}}+[\w+/=-]*+",
    ),
    *keys(  # an AWS key's id, and the secret that often stands beside it with no name
        "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16,}(?:[\s,:|]{1,4}[A-Za-z0-9+/]{40}(?![\w+/]))?"
    ),
    *keys("eyJ", r"(?a)[\w-]{8,}+(?:(?:\.[\w-]*+){0,3}\.[\w-]++|(?<=[\w-]{20}))"),  # a JWT
    *keys("SK", r"[0-9a-f]{32}\b"),  # Twilio
    *keys("ck_ cs_ pk_", r"(?:[0-9a-f]{34,40}|\d+_[A-Z\d]{32})\b"),  # WooCommerce, Klaviyo, ClickUp
    *keys("test_", r"[0-9a-f]{35}\b"),  # Lob
    *keys("u+", r"[\w+-]{18}(?![\w+-])"),  # PagerDuty
    *keys("access-production- access-sandbox-", r"[0-9a-f-]{36}"),  # Plaid
    around(  # an id, then its secret: Asana, fal, Ghost
        r"[0-9a-f]{12}:[0-9a-f]{32}", r"[0-9a-f]{12}:([0-9a-f]{32}|[0-9a-f]{64})\b(?!:)"
    ),
    around(r"[0-9a-f]{32}\.\w{16}", r"\b([0-9a-f]{32}\.(?![a-z]{16})[A-Za-z\d]{16})\b"),  # Z.ai
    around(r"\w{32}-\w{8}-\w{8}", r"\b([0-9a-f]{32}(?:-[0-9a-f]{8}){2})\b"),  # Mailgun
    around(r"(?-i)pat\w{14}\.[0-9a-f]", r"(pat\w{14}\.[0-9a-f]{64})"),  # Airtable
    around(r"-us\d", r"([0-9a-f]{32}-us\d\d?)\b"),  # Mailchimp
    around(r":fx\b", r"([0-9a-f-]{36}:fx)"),  # DeepL
    around(r"\d:AA", rf"{WORD_START}((?:bot)?\d{{8,10}}:AA[\w-]{{30,}})"),  # Telegram
    around(r"\dQ~", r"([\w~.-]{3}\dQ~[\w~.-]{31,})"),  # Microsoft Entra
    around(r"\.atlasv1\.", r"([A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,})"),  # Terraform
]

_GIVEN = r"""[\\"'\]]{0,8} ?(?:[:=]>?|(?<=["']),)[ \t]{0,8}[\\"'`]{0,8}"""
_CREDENTIAL = r"(?P<secret>[\w.~+/=:|%-]{3,}+)(?!\()"
_SCHEME = r"(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|ssws) ++(?!auth|header|scheme|\.)"
_COOKIES = r"""(?=[\w.-]{1,80}=[^\s$])(?P<secret>(?:[^\n"'\\]|(?<==)"[^\s"]*")+)"""
_NO_PORT = r"""(?!\d{1,5}(?:[\\/?"',]|#(?![^\s/]{1,99}@)))"""
_UP_TO_HOST = r"""(?P<secret>[^\s/"]{1,300}(?=@[\w-]{1,63}[.:])|[^\s"]{1,200})@(?!sha256:)"""

HTTP = [
    after("authorization", rf"{_GIVEN}{_SCHEME}{_CREDENTIAL}"),
    after("authorization", rf"{_GIVEN}(?=[a-z_-]{{0,60}}[\d+/])(?=\S{{12}}){_CREDENTIAL}"),
    after("bearer ", rf"(?=[a-z_.-]{{0,60}}\d|[a-z]{{16}})(?=\S{{8}}){_CREDENTIAL}"),
    after("(?-i)Basic ", r"(?=[a-z]{0,60}[\d=])(?P<secret>[a-z0-9+/]{16,}+=*+)(?![\w-])"),
    after("cookie", _GIVEN + _COOKIES),
    after(r":\\*/\\*/[^\s/:]*:", _NO_PORT + _UP_TO_HOST),  # scheme://user:password@host
    around(r"://[\w-]+@", r"://(?=[a-z_-]{0,40}\d)([\w-]{20,})@"),  # scheme://token@host
    around(r"@tcp\(", r":([^\s:]{1,100})@tcp\("),  # Go's user:password@tcp(host)
    after(r"hooks\.slack\.com/|/api/webhooks/|webhookb2/", r"\w+/(?P<secret>[\w/@-]{20,})"),
    after(r"[?&]sig=|signature=|[?&](?:code|appid)=", r"(?P<secret>[\w%+/=-]{16,})", Claim.MAYBE),
]

# `user:password`, which may be quoted as a whole or in part.
_USER = r"""\\?(?P<quote>["'])?[\w.@\\$+-]{0,100}"""
_THEIR_PASSWORD = (
    r"""(?P<secret>(?(quote)(?:(?!\\*(?P=quote)).)+|(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+))"""
)
_TAKES_A_SECRET = "d-stdin|passwd|secrets? |sudo -S|log[io]n|with-token|env add|passphrase|kinit"
_ECHOED = (
    r"""(?:echo|printf) (?:-[ne] |["']%s(?:\\n)?["'] )?\\?["']?"""
    r"""((?<=")[^"\n]+|(?<=')[^'\n]+|[^\s"']+)["']? ?\|(?! *(?:grep|rg|tee) )[^|\n;&]*"""
)

_USER_OPTION = r" (?:-[un]|--user(?:name)?|/u(?:ser)?)[ =:]"
_NO_ADDRESS = r"(?![\d.:]+(?:/\w+)?(?!\S))"  # as docker's -p takes
_UNDERSTOOD = Claim.MAYBE_PASSWORD  # for a place that only usually holds one

COMMANDS = [
    # In any program, a password follows its user.
    after(rf"{_USER_OPTION}\S+ +[-/]p[ :]", _NO_ADDRESS, _UNDERSTOOD),
    after(r" (?:--user|--auth|(?-i:-A))[ =]", r"""["']?[\w.@-]{1,80}:(?!/)""", _UNDERSTOOD),
    after(r" /user:", r"\S{1,80} (?!/)", _UNDERSTOOD),
    after(
        r"(?:cargo|wandb) login |bw unlock |operator unseal |smbpasswd -w ", "(?!-)", _UNDERSTOOD
    ),
    after(r"requirepass |masterauth |\.psk |pypi-token\.\w+ ", "", _UNDERSTOOD),
    after(r"http-basic\.\S+ |authenticate_user |user-secrets set ", r"\S{1,80} (?!-)"),
    after(r"mosquitto_passwd -b |mc alias set \S+ ", r"\S{1,200} \S{1,80} "),
    option("create secret ", r"""--from-literal[= ]["']?[\w.-]+=(?=[\w!@#]*\d)"""),
    option("kv put ", r"value="),
    option("signtool ", "/p "),
    option("supabase ", "-p "),
    after("bundle config ", r"(?:set |--\w+ ){0,2}\S+\.\w+ [\w.@-]+:", _UNDERSTOOD),
    option(
        "curl |(?-i:https?|xh) ",
        rf"(?:-[a-zA-Z]{{0,3}}[uU]|-a|--auth|--(?:proxy-)?user)[ =]?{_USER}:{_THEIR_PASSWORD}",
    ),
    option("curl ", r"""(?:-u|--user) ["']?(?P<secret>[\w-]{12,200}):["']?(?!\S)"""),  # -u KEY:
    option("curl ", r"(?:-b|--cookie) (?=\S{1,80}=)"),
    option("mysql|mariadb|7za? |rar ", "-p(?! )"),
    option(r"sshpass |login |mongo|cqlsh |cypher-shell |-keychain |useradd |usermod ", "-p[ =]?+"),
    option("sqlcmd |bcp |(?-i:zip) |ipmitool |mosquitto_|ssh-keygen |security import", "-P ?+"),
    option("ldap|-generic-password|-internet-password", "-w "),
    option("ssh-keygen ", "-N "),
    option("nuget push |codecov ", "-[kt] "),
    option("secrets set ", r"\w+="),
    option("redis-cli |valkey-cli ", r"(?:-a|(?i:auth|requirepass)(?: \w+(?= [^\s|&;]))?) "),
    option("openssl ", "(?:-[kK] |pass:)"),
    option("plink |pscp ", "-pw "),
    option("snmp", "-[cAX] "),
    option("smbclient |rpcclient |lftp ", rf"-[uU] ?{_USER}[%,]{_THEIR_PASSWORD}"),
    option("sqlplus |expdp |impdp |rman ", rf"{_USER}(?<=\w)/(?P<secret>[^\s@]+)"),
    option("htpasswd ", r"(?:-\w*n\w*b\w* |-\w*b\w*n\w* |-\w*b\w* (?:-\w+ ){0,4}\S+ )\S+ "),
    option("secret set |secrets? create |put-parameter ", "(?:-b|--body|--value)[ =]"),
    after("add_user |change_password |wpa_passphrase |net user ", r"\S{1,80} (?![/*])"),
    after("-setairportnetwork ", r"""\w+ (?:"[^"\n]{1,80}"|\S{1,80}) """),
    after("vault login |ConvertTo-SecureString ", "(?:-String )?+(?!-)", Claim.MAYBE_PASSWORD),
    around(r"(?:login|auth|auth init)(?: -t)?[ =][0-9a-f]{8}", r"[ =]([0-9a-f-]{32,64})(?!\S)"),
    option("-stdin|with-token|passwd|sudo -S|kinit ", "<<< ?"),
    around(rf"\| *[^|\n;&]*(?:{_TAKES_A_SECRET})", _ECHOED),  # echo SECRET | program
]

_SECOND_ARGUMENT = r"""[^,()\n]{1,80}, ?(?=\\?["'])"""

STATEMENTS = [
    after("identified ", r"""(?:with \w+ )?by (?=\\?['"])"""),
    after(r"auth ?= ?\(|db\.auth\(|BasicAuth\(|\.login\(|Credential\(", _SECOND_ARGUMENT),
    after("set password for ", r"""\S{1,80} ?= ?(?=\\?['"])"""),
    after("jdbc:oracle:", r"\w+:\w{1,80}/(?P<secret>[^\s@]{1,80})@"),
    after(r"""password:?\W*[;\n]\s*send """, r"""(?:-- )?\\?"(?P<secret>[^\s"\\]+)"""),  # expect
    after(r"""(?:define|setenv|fill|type)\([^,\n]*(?:password|secret)\W+,""", r""" ?(?=\\?["'])"""),
]

_ONE_WORD = r"""(?=["'`]?[\w!@#$%^&*]{6,}["'`]?[.,]?(?!\S))"""  # no path, version or call

SENTENCES = [
    after(
        r"pass(?:word|phrase) (?:for|of|to|on) ",
        rf"(?:[\w.@'-]{{1,40}} ){{0,5}}?[\w.@-]{{1,40}}(?: is| was| ->| =|:) {_ONE_WORD}",
        _UNDERSTOOD,
    ),
    after(r"(?:login|creds|credentials)(?::| is| are) ", rf"[\w.@-]+ / {_ONE_WORD}", _UNDERSTOOD),
    after(r"(?:log|sign) ?in (?:as|with) ", rf"[\w.@-]+ (?:with|and|/) {_ONE_WORD}", _UNDERSTOOD),
    after(r"user(?:name)?: ?\S+ pass: ?|password's ", _ONE_WORD, _UNDERSTOOD),
    around(  # it has a letter and a digit, and comes first
        r" (?:as|is) (?:the|my|your) (?:password|login)",
        r"""(?<![^\s:"'`])(?=\S*\d)(?=\S*[A-Za-z])([\w!@#$%^&*]{6,64})["'`]? [ai]s \w+ \w+""",
    ),
]

RULES = [*GENERAL, *PROVIDERS, *HTTP, *COMMANDS, *STATEMENTS, *SENTENCES]
