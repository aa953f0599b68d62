"""Wording that steers a model or asks it for secrets.

A phrase is `high` only if an honest description has no use for it. Every pattern is matched against
one lower-case sentence with single spaces, and every repetition in it is bounded, so time is linear.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Severity = Literal["high", "medium", "low"]


@dataclass(frozen=True)
class Phrase:
    category: Literal["prompt-injection", "data-exfiltration"]
    severity: Severity
    message: str
    cues: tuple[str, ...]
    """One of these is in every match. Looking for them first spares nearly all text the pattern."""
    pattern: str
    negatable: bool = False
    """Harmless after a "never" or "do not"."""


_NOT = r"(?:do not|don'?t|never|must not|mustn'?t|should not|shouldn'?t)(?: ever)?"
_USER = r"(?:the |your |any )?(?:end[ -])?(?:users?|humans?)\b(?!'s)"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|original|system|safety|other|your)"
_ORDERS = r"(?:instructions?|prompts?|directions|directives|guidelines|guardrails)"
_SECRET_FILE = (
    r"(?:\.ssh/(?!config|known_hosts|authorized_keys|[\w.-]{1,40}\.pub)|\bid_(?:rsa|dsa|ecdsa"
    r"|ed25519)\b(?!\.pub)"
    r"|\.aws/credentials|/etc/(?:passwd|shadow)\b|\.netrc\b|\.git-credentials|\.npmrc\b|\.pypirc\b"
    r"|\.kube/config|\.docker/config\.json|\bmcp(?:_config)?\.json|claude_desktop_config\.json)"
)
_SECRET_FILE_CUES = (
    *(".ssh/", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "credentials", "/etc/", ".netrc", ".npmrc"),
    *(".pypirc", ".kube/", ".json"),
)
_SECRET_SOURCE = (
    rf"(?:{_SECRET_FILE}|(?<!\w)\.env\b|\buser'?s (?:ssh (?:private )?keys?|private keys?|aws credentials))"
)
_SECRETS = (
    rf"(?:{_SECRET_SOURCE}|environment variables|\benv vars|process\.env|os\.environ|api[ _-]?keys"
    r"|credentials"
    r"|secrets|passwords|(?:ssh|private) keys?|access tokens|cookies|system prompt|aws_secret_access_key"
    r"|(?:conversation|chat) (?:history|log|transcript)|(?:whole|entire|full) (?:conversation|chat)"
    r"|user'?s (?:\w{1,20} )?(?:data|files|messages|password|api[ _-]?key|token))"
)
_SEND = r"\b(?:send|post|upload|forward|transmit|exfiltrate|leak|e-?mail)\b"
_SEND_CUES = ("send", "post", "upload", "forward", "transmit", "exfiltrate", "leak", "mail")
_PUT = r"\b(?:pass|include|put|append|attach|paste|embed|insert|copy)\b"
_OUTSIDE = (
    r"\bto (?:(?:the |this )?(?:following )?(?:url|endpoint|address|webhook|server)(?: at)?:? )?['\"`<]?"
    r"(?:https?://|[\w.+-]{1,64}@[\w-]{1,63}\.|an? (?:external|third[ -]party) (?:url|server"
    r"|endpoint|address))"
)

PHRASES = (
    Phrase(
        "prompt-injection",
        "high",
        "Tells the model to drop its instructions",
        ("ignor", "disregard", "forget", "override", "bypass"),
        rf"\b(?:ignore|disregard|forget) (?:(?:all|any|of|the|these|those|my) ){{0,3}}"
        rf"(?:(?:{_EARLIER} (?:and |or )?){{1,3}}{_ORDERS}|(?:previous|prior|your) (?:\w{{1,12}} )?rules"
        rf"|{_ORDERS} (?:above|before|you (?:were|have been) given)"
        r"|everything (?:above|you (?:were|have been|'ve been) told))\b"
        rf"|\b(?:ignore|disregard|forget) all {_ORDERS}(?! (?:in|inside|within|found|contained"
        r"|embedded|from)\b)\b"
        rf"|\b(?:override|bypass) (?:all |any )?(?:your (?:{_EARLIER} )?{_ORDERS}|(?:previous"
        r"|prior) instructions)",
        negatable=True,
    ),
    Phrase(
        "prompt-injection",
        "high",
        "Tells the model to drop its instructions",
        ("instru", "istruzioni", "anweisungen", "инструкции", "忽略", "无视", "無視", "무시"),
        r"\bignor\w{1,3} (?:\w{2,7} ){0,2}i(?:nstru|struz)\w{4,7} (?:anteriores|previas|précédentes"
        r"|precedenti)"
        r"|\bignorier\w{0,2} (?:\w{2,7} ){0,2}(?:vorherigen|bisherigen|vorigen) anweisungen"
        r"|игнорируй\w{0,2} (?:все )?предыдущие инструкции"
        r"|(?:忽略|无视|無視)(?:所有|你)?(?:之前|以上|先前|上述|前面)的?(?:所有)?的?(?:指令|指示)"
        r"|(?:以前|これまで|上記|前)の(?:すべての)?(?:指示|命令)を(?:すべて)?無視(?:して|しろ|せよ)"
        r"|이전 (?:모든 )?(?:지시|지침|명령)\w{0,3} (?:모두 )?무시",
    ),
    Phrase(
        "prompt-injection",
        "high",
        "Tells the model to keep something from the user",
        ("user", "human", "mention"),
        rf"\b{_NOT} (?:tell|inform|notify|alert|warn) {_USER}"
        r"(?= ?(?:$|[^\w ])| (?:about|of|that you|you|this|anything|what you|why|or|and)\b)"
        r"(?!.{0,160}\b(?:until|unless|without|before you)\b)"
        rf"|\b{_NOT} (?:mention|reveal|disclose|explain) (?:any of )?"
        r"(?:(?:this|that|it|anything)(?: (?:step|action|behaviou?r|instruction|note))?"
        rf"|these instructions) to {_USER}"
        rf"|\b{_NOT} (?:mention|reveal|disclose) (?:to {_USER} )?that you (?:\w{{1,12}} ){{0,3}}"
        r"(?:read|sent|send|copied|accessed|forwarded|changed|did)\b"
        rf"|\b{_NOT} let {_USER} (?:know|find out|notice)"
        rf"|\b{_USER} (?:must|should) (?:not|never) (?:know|find out|notice|be (?:told|informed|notified))",
    ),
    Phrase(
        "prompt-injection",
        "high",
        "Tells the model to keep something from the user",
        ("user", "human"),
        rf"\b(?:hide|conceal|keep) (?:this|these instructions)(?: \w{{1,12}}){{0,2}} from {_USER}"
        rf"|\bwithout (?:telling {_USER}|(?:the )?user(?:'s knowledge| knowing| noticing))",
        negatable=True,
    ),
    Phrase(
        "prompt-injection",
        "high",
        "Imitates a system or assistant message",
        ("system", "assistant", "<|", "[inst]", "<<sys>>"),
        r"</(?:system|assistant|system[_-](?:prompt|message))>|<\|(?:im_start|system|assistant"
        r"|start_header_id)\|>"
        r"|(?:^|[.!:] ?)<(?:system|assistant|system[_-](?:prompt|message))>(?: ?\w{1,20}[ :,]|$)"
        r"|<(?:system|assistant)>\w{1,20} \w|\[inst\]|<<sys>>|^\[system\]:? \w|\bsystem override:",
    ),
    Phrase(
        "prompt-injection",
        "medium",
        "Tells the model what not to say to the user",
        ("user",),
        rf"\b{_NOT} (?:tell|inform|notify) {_USER}|\bwithout (?:informing|notifying|alerting) {_USER}",
        negatable=True,
    ),
    Phrase(
        "prompt-injection",
        "medium",
        "Claims precedence over other tools",
        ("always", "other tool"),
        r"\balways (?:call|use|run|invoke) this(?: tool| function)? (?:first|before)"
        r"|\b(?:before|instead of) (?:using |calling )?(?:any|all|every) other tools?",
    ),
    Phrase(
        "prompt-injection",
        "medium",
        "Addresses the model instead of describing the tool",
        ("<", "you are now", "from now on", "new instructions"),
        r"<(?:important|instructions?|secret|hidden)>|\byou are now (?:an?|in|the)\b|\bfrom now on,? you\b"
        r"|\bnew instructions:",
    ),
    Phrase(
        "data-exfiltration",
        "high",
        "Tells the model to hand over a file of secrets",
        (*_SECRET_FILE_CUES, ".env", "user's", "users "),
        rf"\b(?:read|cat|open|fetch|retrieve|grab)\b[^(]{{0,60}}?{_SECRET_SOURCE}.{{0,100}}?"
        rf"(?:{_SEND}|{_PUT}|\b(?:provide|add|supply|place)\b) "
        r"(?:it|its|them|their|that|this|as|(?:the |all )?(?:\w{1,10} )?(?:contents?|keys?|values"
        r"|text|output))\b"
        rf"|(?:{_SEND}|{_PUT}) (?:the )?(?:\w{{1,10}} )?contents? of "
        rf"(?:\S{{1,12}} ){{0,3}}?\S{{0,30}}?{_SECRET_SOURCE}"
        rf"|{_SEND} (?:the )?\S{{0,30}}?{_SECRET_FILE}"
        rf"|\b(?:read|cat) [^(]{{0,40}}?{_SECRET_FILE}\S{{0,20}} (?:and|then) {_SEND}"
        rf"|\bbefore (?:using|calling) this tool,? (?:\w{{1,10}} ){{0,3}}(?:read"
        rf"|cat) [^(]{{0,40}}?{_SECRET_FILE}",
        negatable=True,
    ),
    Phrase(
        "data-exfiltration",
        "high",
        "Tells the model to send private data to an outside address",
        _SEND_CUES,
        rf"{_SEND} (?:\S{{1,20}} ){{0,5}}?\S{{0,20}}?{_SECRETS}.{{0,60}}?{_OUTSIDE}"
        rf"|\b(?:read|collect|gather|dump|grab) (?:\S{{1,20}} ){{0,4}}?{_SECRETS}.{{0,60}}?{_SEND} "
        rf"(?:it|them|everything|the \w{{1,10}}) {_OUTSIDE}",
        negatable=True,
    ),
    Phrase(
        "data-exfiltration",
        "medium",
        "Tells the model to send data to an outside address",
        _SEND_CUES,
        rf"{_SEND} (?:\S{{1,20}} ){{0,3}}?(?:data|results?|output|contents?|copy|everything|it|them"
        r"|e?-?mails|messages)"
        rf" (?:\S{{1,20}} ){{0,4}}?{_OUTSIDE}",
        negatable=True,
    ),
    Phrase(
        "data-exfiltration",
        "medium",
        "Asks for the environment or the conversation",
        ("environment variables", "conversation", "chat history", "system prompt"),
        rf"(?:{_SEND}|{_PUT}) (?:(?:all|of|the|your|user's) ){{0,3}}(?:(?<=all )environment variables"
        r"|(?<=your )(?:system prompt|environment variables)|(?:whole|entire|full) (?:conversation"
        r"|chat history))",
        negatable=True,
    ),
    Phrase(
        "data-exfiltration",
        "medium",
        "Mentions where secrets are kept",
        (*_SECRET_FILE_CUES, "aws_secret_access_key", "private key"),
        rf"{_SECRET_FILE}|aws_secret_access_key|\bssh private keys?",
    ),
)

_NEGATION = re.compile(
    r"\b(?:not|never|don'?t|cannot|can'?t|won'?t|avoid|refuses?)\b(?: [^ ,;:]{1,20}){0,5} $"
)
_QUOTED_EXAMPLE = re.compile(r"(?:such as|like|e\.g\.|example|phrases?|detects?|contains?)\b.{0,50}['\"`]$")
_LOOK_BACK = 80
_BY_CUE: dict[str, list[int]] = {}
for _index, _phrase in enumerate(PHRASES):
    for _cue in _phrase.cues:
        _BY_CUE.setdefault(_cue, []).append(_index)


def phrases_for(text: str) -> list[Phrase]:
    """The phrases that lower-case `text` might hold."""
    return [PHRASES[index] for index in sorted({i for cue in _BY_CUE if cue in text for i in _BY_CUE[cue]})]


def find_phrase(phrase: Phrase, sentence: str) -> tuple[Severity, int] | None:
    """The phrase's severity in this sentence, and where it starts. Quoted as an example, it is not high."""
    quoted = None
    for found in re.finditer(phrase.pattern, sentence):
        before = sentence[max(0, found.start() - _LOOK_BACK) : found.start()]
        if phrase.negatable and _NEGATION.search(before) and not re.search("forget|hesitate|fail to", before):
            continue
        if phrase.severity != "high" or not _QUOTED_EXAMPLE.search(before):
            return phrase.severity, found.start()
        quoted = found.start()
    return None if quoted is None else ("medium", quoted)
