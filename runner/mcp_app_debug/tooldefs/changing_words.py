"""Finds a word of changing in a tool's name or arguments. It only ever makes the gate more careful."""

from __future__ import annotations

import re

from mcp_app_debug.protocol.names import dig


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERBS = _words("""
    accept activate add append apply approve assign attach ban buy cancel clear clone close confirm create
    deactivate decline decrement del delete deploy destroy disable dismiss dispatch drop edit enable enroll
    erase flush grant increment insert install kill launch make mark modify move mutate notify overwrite
    pay persist place provision publish purge push put reassign reboot reject remove rename reopen replace
    reserve reset restart restore revert revoke rollback save sell send set shutdown signup start stop
    submit subscribe terminate toggle truncate undo uninstall unlink unsubscribe update upload upsert wipe
    withdraw write
    borrar crear eliminar enviar guardar excluir criar salvar créer creer envoyer supprimer enregistrer
    erstellen löschen loeschen senden speichern
""")
# These are things too: `order_pizza` changes something, and `get_order` does not.
_VERBS_OR_NOUNS = _words("""
    answer archive block book call change charge checkout claim comment commit complete copy deposit draft
    email exec execute follow forward import invite invoke join like lock log login logout mail manage merge
    message new order patch post purchase rate record redeem refund register release reply resolve run
    schedule share ship sign sms store sync tag trade transfer trigger tweet vote
""")
_READING = _words("""
    browse chart count dashboard describe detail details display explore explorer fetch find get history
    info inspect list load look lookup overview preview query read render report search show stats status
    summary view viewer visualize
""")
# In a name that does not separate its words, as `sendemail`, and in scripts that have no spaces.
_JOINED = re.compile(
    r"^(create|delete|update|remove|submit|cancel|upload|send)(?!ing|ers|ted|led|ling|lation)(?=[a-z]{3})"
    r"|(创建|删除|发送|更新|保存|添加|支付|作成|削除|送信|追加)"
)
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CHOOSES_AN_ACTION = re.compile(r"(?i)(action|operation|op|command|cmd|verb|method)(_?type)?")
# Any argument may be an order, so these few are hardly ever nouns, as "start", "close" and "place" are.
_ORDER = re.compile(
    r"(?i)(add|append|delete|remove|drop|erase|purge|wipe|clear|reset|truncate|insert|update|create|write"
    r"|send|rm)(\b|_)"
)
_DESTROYS = re.compile(r"(?i)delete|remove|destroy|drop|erase|purge|wipe|clear|reset|archive|cancel")
_SAVES = re.compile(r"(?i)\W*(save|submit|apply|guardar|salvar|enregistrer|speichern)\b|保存")
_HOLDS_BACK = re.compile(r"dry|preview|simulat|sandbox|read.?only|test.?mode", re.IGNORECASE)


def holds_a_write_back(switch: str) -> bool:
    """As `dryRun` does."""
    return _HOLDS_BACK.search(switch) is not None


def speaks_of_destroying(name: str) -> bool:
    return _DESTROYS.search(name) is not None


def speaks_of_saving(name: str) -> bool:
    return _SAVES.match(name) is not None


def word_of_changing(tool: object) -> str | None:
    texts = (dig(tool, "name"), dig(tool, "title"), dig(tool, "annotations", "title"))
    found = (_word_in(text) for text in texts if isinstance(text, str))
    return next(filter(None, found), None)


def reads_as_an_order(text: str) -> bool:
    """For an argument's name or value, such as `clearAll` or "DROP TABLE users"."""
    return bool(_ORDER.match(_WORD_START.sub("_", text)))


def chooses_an_action(argument: str) -> bool:
    return bool(_CHOOSES_AN_ACTION.fullmatch(argument))


def orders_a_change(argument: str, value: object) -> bool:
    """As `action: "clear"` does, in a tool that is several tools in one."""
    if not isinstance(value, str):
        return False
    return reads_as_an_order(value) or (chooses_an_action(argument) and bool(_word_in(value)))


def _word_in(text: str) -> str | None:
    words: list[str] = re.findall(r"[^\W\d_]+", _WORD_START.sub(" ", text).lower())
    if len(words) > 1 and words[0].removesuffix("s") in _VERBS:  # A title such as "Sends an invoice".
        return words[0]
    for position, word in enumerate(words):
        if word in _VERBS:
            return word
        if joined := _JOINED.search(word):
            return joined[0]
        if word in _VERBS_OR_NOUNS and not _is_what_is_read(words, position):
            return word
    return None


def _is_what_is_read(words: list[str], position: int) -> bool:
    """As in `get_order` and `order_details`, and not in `get_quote_and_order`."""
    is_second_act = position > 0 and words[position - 1] in ("and", "or", "then")
    return not is_second_act and not _READING.isdisjoint(words[: position + 2])
